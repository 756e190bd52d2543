//! `turnwise load`.

mod answers;
mod api;
mod caller;
mod history;
mod line;
mod pace;
mod vendor;

use std::sync::Arc;
use std::time::Duration;

use axum::http::Uri;
use serde::Serialize;
use tokio::task::JoinSet;
use tokio::time::Instant;

use self::api::Api;
use self::caller::Brief;
use self::line::Http;
use self::pace::{LEAD, Pace};
use self::vendor::{Channel, Vendor};
use super::Fault;
use super::domain::DomainArgs;
use super::terminal::{print, print_json};

#[derive(Clone, clap::Args)]
pub struct Args {
    #[arg(long, default_value = "http://127.0.0.1:8080")]
    url: Uri,
    #[command(flatten)]
    domain: DomainArgs,
    #[arg(long, default_value_t = 64, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    connections: u32,
    #[arg(long, default_value_t = 10.0, value_name = "S", value_parser = positive)]
    seconds: f64,
    /// Turns a second, in all; latency then counts from when each was due. Without it, as fast as replies come
    #[arg(long, value_name = "N", value_parser = positive)]
    rate: Option<f64>,
    /// Over WebSockets instead of HTTP
    #[arg(long)]
    websocket: bool,
    /// Through a channel instead of /v1. The server must have no secret set for it
    #[arg(long, conflicts_with_all = ["websocket", "words", "abandon_after"])]
    channel: Option<Channel>,
    /// Send sentences instead of acts
    #[arg(long)]
    words: bool,
    /// What to say when asked for a slot, such as date=tomorrow; `task` is said first. Give one for each question
    #[arg(long, value_name = "SLOT=WORDS", value_parser = answers::parse, conflicts_with = "channel")]
    say: Vec<answers::Answer>,
    /// Leave each dialogue open after this many turns
    #[arg(long, value_name = "TURNS")]
    abandon_after: Option<u32>,
    /// First time /healthz for as long, as the ceiling
    #[arg(long)]
    healthz: bool,
    /// Let the live policy learn from these made-up calls. Use a database that you can throw away
    #[arg(long)]
    learn: bool,
    /// Teach nothing, which is the default
    #[arg(long, conflicts_with_all = ["learn", "as_real"])]
    no_learn: bool,
    /// Pass the calls off as real: they are learnt from, reported and exported, and their forms go to the webhook
    #[arg(long)]
    as_real: bool,
    #[arg(long, env = "TURNWISE_API_KEY", hide_env_values = true)]
    key: Option<String>,
    /// The server's --retell-secret, if it has one, for the URL of --channel retell
    #[arg(long, default_value = "none", hide_default_value = true, value_name = "SECRET")]
    retell_secret: String,
    #[arg(long)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (1e-3..1e7).contains(number)).ok_or("expected a number above 0")
}

/// What one connection did.
#[derive(Default)]
struct Tally {
    latencies: Vec<u32>,
    dialogues: usize,
    errors: usize,
    last_error: Option<String>,
}

#[derive(Serialize)]
struct Report {
    turns_per_second: f64,
    p50_ms: f64,
    p99_ms: f64,
    max_ms: f64,
    errors: usize,
    turns: usize,
    dialogues: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    healthz_per_second: Option<f64>,
}

enum FrontEnd {
    Api(Api),
    Vendor(Vendor),
}

impl FrontEnd {
    async fn open(args: &Args) -> anyhow::Result<Self> {
        Ok(match args.channel {
            Some(channel) => Self::Vendor(Vendor::open(args, channel).await?),
            None => Self::Api(Api::open(args).await?),
        })
    }

    async fn drive(mut self, brief: Arc<Brief>, args: Arc<Args>, mut pace: Pace) -> Tally {
        let mut tally = Tally::default();
        pace.await_start().await;
        while !pace.is_over() {
            let held = match &mut self {
                Self::Api(api) => api.converse(&brief, &args, &mut pace).await,
                Self::Vendor(vendor) => vendor.converse(&brief, &args, &mut pace).await,
            };
            tally.dialogues += usize::from(held.is_ok());
            if let Err(error) = held {
                (tally.errors, tally.last_error) = (tally.errors + 1, Some(format!("{error:#}")));
                tokio::time::sleep(Duration::from_millis(100)).await;
                self = Self::open(&args).await.unwrap_or(self);
            }
        }
        Tally { latencies: pace.latencies, ..tally }
    }
}

async fn open_each<T>(
    args: &Args,
    count: u32,
    open: impl AsyncFn(&Args) -> anyhow::Result<T>,
) -> Result<Vec<T>, Fault> {
    let mut opened = Vec::new();
    for _ in 0..count {
        opened.push(open(args).await.map_err(|error| Fault(format!("{}: {error}", args.url)))?);
    }
    Ok(opened)
}

async fn time_healthz(args: &Args) -> anyhow::Result<f64> {
    let lines = open_each(args, args.connections, Http::open).await?;
    let end = Instant::now() + Duration::from_secs_f64(args.seconds);
    let probe = |mut line: Http| async move {
        let mut answers = 0.0;
        while Instant::now() < end && line.get("/healthz").await.is_ok() {
            answers += 1.0;
        }
        answers
    };
    let probes: JoinSet<f64> = lines.into_iter().map(probe).collect();
    Ok(probes.join_all().await.iter().sum::<f64>() / args.seconds)
}

async fn measure(args: Args) -> anyhow::Result<()> {
    anyhow::ensure!(args.url.scheme_str() == Some("http"), "--url: expected http://HOST:PORT");
    let listing = open_each(&args, 1, Http::open).await?[0].get("/v1/domains").await?;
    let brief = Arc::new(Brief::of(&listing, &args.domain.served_name_or("town")?)?);
    let healthz_per_second = if args.healthz { Some(time_healthz(&args).await?) } else { None };

    let front_ends = open_each(&args, args.connections, FrontEnd::open).await?;
    let gap = args.rate.map(|rate| Duration::from_secs_f64(f64::from(args.connections) / rate));
    let (args, began) = (Arc::new(args), Instant::now() + gap.map_or(Duration::ZERO, |_| LEAD));
    let end = began + Duration::from_secs_f64(args.seconds);
    let drive = |(number, front_end): (u32, FrontEnd)| {
        let pace = Pace::new(began + gap.unwrap_or_default() * number / args.connections, gap, end);
        front_end.drive(Arc::clone(&brief), Arc::clone(&args), pace)
    };
    let drivers: JoinSet<Tally> = (0..).zip(front_ends).map(drive).collect();
    let tallies = drivers.join_all().await;
    let seconds = began.elapsed().as_secs_f64();

    let mut latencies: Vec<u32> = tallies.iter().flat_map(|tally| &tally.latencies).copied().collect();
    latencies.sort_unstable();
    let percentile = |share: f64| {
        latencies
            .get((latencies.len().saturating_sub(1) as f64 * share) as usize)
            .map_or(0.0, |&micros| f64::from(micros) / 1e3)
    };
    let report = Report {
        turns_per_second: (latencies.len() as f64 / seconds).round(),
        p50_ms: percentile(0.5),
        p99_ms: percentile(0.99),
        max_ms: percentile(1.0),
        errors: tallies.iter().map(|tally| tally.errors).sum(),
        turns: latencies.len(),
        dialogues: tallies.iter().map(|tally| tally.dialogues).sum(),
        healthz_per_second: healthz_per_second.map(f64::round),
    };
    tallies.iter().find_map(|tally| tally.last_error.as_ref()).inspect(|error| eprintln!("one of the errors: {error}"));
    if args.json {
        return print_json(&report);
    }
    let Report { turns_per_second, p50_ms, p99_ms, errors, dialogues, .. } = report;
    let ceiling = report.healthz_per_second.map_or_default(|rate| format!("; /healthz answered {rate} a second"));
    print(format!(
        "{turns_per_second} turns a second in {dialogues} dialogues; median {p50_ms} ms, p99 {p99_ms} ms; {errors} errors{ceiling}"
    ))
}

/// On one thread, to leave the rest of the machine to the server.
pub fn run(args: Args) -> anyhow::Result<()> {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measure(args))
}
