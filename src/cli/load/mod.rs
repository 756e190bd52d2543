//! `turnwise load`.

mod caller;
mod line;

use std::sync::Arc;
use std::time::Duration;

use axum::http::Uri;
use serde::Serialize;
use tokio::time::Instant;

use self::caller::{Brief, Caller, Reply};
use self::line::{Line, Request};
use super::Fault;
use super::terminal::{print, print_json};

#[derive(Clone, clap::Args)]
pub struct Args {
    #[arg(long, default_value = "http://127.0.0.1:8080")]
    url: Uri,
    #[arg(long, default_value = "town", value_name = "NAME")]
    domain: String,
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
    /// Send sentences instead of acts
    #[arg(long)]
    words: bool,
    /// Leave each dialogue open after this many turns
    #[arg(long, value_name = "TURNS")]
    abandon_after: Option<u32>,
    /// First time /healthz for as long, as the ceiling
    #[arg(long)]
    healthz: bool,
    /// Start dialogues with "learn": false. Otherwise the server learns from these made-up calls
    #[arg(long)]
    no_learn: bool,
    #[arg(long, env = "TURNWISE_API_KEY", hide_env_values = true)]
    key: Option<String>,
    #[arg(long)]
    json: bool,
}

fn positive(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number| (1e-3..1e7).contains(number)).ok_or("expected a number above 0")
}

/// What one connection did.
#[derive(Default)]
struct Tally {
    /// Of each turn, in microseconds.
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

/// When one connection's turns are due.
struct Pace {
    next: Instant,
    gap: Option<Duration>,
    end: Instant,
}

impl Pace {
    /// Waits for the next turn, and returns when it was due, or `None` when time is up.
    async fn tick(&mut self) -> Option<Instant> {
        let now = Instant::now();
        let Some(gap) = self.gap else { return (now < self.end).then_some(now) };
        let due = self.next;
        self.next += gap;
        tokio::time::sleep_until(due.min(self.end)).await;
        // A timer wakes up to a millisecond late, which is not the server's doing; being behind already is.
        (due.max(now) < self.end).then(|| if due > now { Instant::now() } else { due })
    }
}

/// Holds one dialogue, and says whether there is time for another.
async fn converse(
    line: &mut Line,
    brief: &Brief,
    args: &Args,
    pace: &mut Pace,
    tally: &mut Tally,
) -> anyhow::Result<bool> {
    let start = format!(r#"{{"domain":{},"learn":{}}}"#, serde_json::to_string(&args.domain)?, !args.no_learn);
    let mut reply: Reply = serde_json::from_slice(&line.send(Request::Start, start).await?)?;
    let (mut caller, id) = (Caller::new(brief, args.words), std::mem::take(&mut reply.id));
    tally.dialogues += 1;
    while !reply.done {
        if args.abandon_after.is_some_and(|turns| reply.turn >= turns) {
            return Ok(Instant::now() < pace.end);
        }
        let Some(due) = pace.tick().await else { return Ok(false) };
        reply = serde_json::from_slice(&line.send(Request::Turn(&id), caller.answer(&reply)).await?)?;
        tally.latencies.push(due.elapsed().as_micros() as u32);
    }
    line.send(Request::Outcome(&id), format!(r#"{{"success":{}}}"#, caller.is_content())).await?;
    Ok(true)
}

async fn drive(mut line: Line, brief: Arc<Brief>, args: Arc<Args>, mut pace: Pace) -> Tally {
    let mut tally = Tally::default();
    // At a fixed rate, the connections do not all start their first dialogue at once.
    tokio::time::sleep_until(pace.next.min(pace.end)).await;
    pace.next += pace.gap.unwrap_or_default();
    loop {
        match converse(&mut line, &brief, &args, &mut pace, &mut tally).await {
            Ok(true) => {}
            Ok(false) => return tally,
            Err(error) => {
                (tally.errors, tally.last_error) = (tally.errors + 1, Some(format!("{error:#}")));
                tokio::time::sleep(Duration::from_millis(100)).await;
                if Instant::now() >= pace.end {
                    return tally;
                }
                line = Line::open(&args, args.websocket).await.unwrap_or(line);
            }
        }
    }
}

async fn open_lines(args: &Args, websocket: bool) -> anyhow::Result<Vec<Line>> {
    let mut lines = Vec::new();
    for _ in 0..args.connections {
        lines.push(Line::open(args, websocket).await.map_err(|error| Fault(format!("{}: {error}", args.url)))?);
    }
    Ok(lines)
}

async fn time_healthz(args: &Args) -> anyhow::Result<f64> {
    let (lines, end) = (open_lines(args, false).await?, Instant::now() + Duration::from_secs_f64(args.seconds));
    let probe = |mut line: Line| async move {
        let mut answers = 0.0;
        while Instant::now() < end && line.send(Request::Get("/healthz"), String::new()).await.is_ok() {
            answers += 1.0;
        }
        answers
    };
    let probes: tokio::task::JoinSet<f64> = lines.into_iter().map(probe).collect();
    Ok(probes.join_all().await.iter().sum::<f64>() / args.seconds)
}

async fn measure(args: Args) -> anyhow::Result<()> {
    anyhow::ensure!(args.url.scheme_str() == Some("http"), "--url: expected http://HOST:PORT");
    let mut first = Line::open(&args, false).await.map_err(|error| Fault(format!("{}: {error}", args.url)))?;
    let brief = Arc::new(Brief::of(&first.send(Request::Get("/v1/domains"), String::new()).await?, &args.domain)?);
    let healthz_per_second = if args.healthz { Some(time_healthz(&args).await?) } else { None };

    let (lines, args, began) = (open_lines(&args, args.websocket).await?, Arc::new(args), Instant::now());
    let gap = args.rate.map(|rate| Duration::from_secs_f64(f64::from(args.connections) / rate));
    let pace = |number| Pace {
        next: began + gap.unwrap_or_default() * number / args.connections,
        gap,
        end: began + Duration::from_secs_f64(args.seconds),
    };
    let drivers: tokio::task::JoinSet<Tally> = (0..)
        .zip(lines)
        .map(|(number, line)| drive(line, Arc::clone(&brief), Arc::clone(&args), pace(number)))
        .collect();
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
    let ceiling =
        report.healthz_per_second.map(|rate| format!("; /healthz answered {rate} a second")).unwrap_or_default();
    print(format!(
        "{turns_per_second} turns a second in {dialogues} dialogues; median {p50_ms} ms, p99 {p99_ms} ms; {errors} errors{ceiling}"
    ))
}

/// On one thread, to leave the rest of the machine to the server.
pub fn run(args: Args) -> anyhow::Result<()> {
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(measure(args))
}
