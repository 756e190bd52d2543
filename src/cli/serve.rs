//! `turnwise serve`.

use std::io::IsTerminal;
use std::net::{SocketAddr, ToSocketAddrs};
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use tokio::net::TcpSocket;
use tokio::signal::unix::{SignalKind, signal};

use super::database::Database;
use super::domain::DomainArgs;
use super::{Fault, demo};
use crate::api::{self, App, ChannelSettings, Limits};
use crate::domain::Folder;
use crate::service::{DomainSource, KeySources, Service, Settings};
use crate::store::Store;

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    /// Text on a terminal, and JSON elsewhere
    Auto,
    Text,
    Json,
}

/// Every flag is also a TURNWISE_* variable and a setting of the --config file, in that order of precedence.
#[derive(clap::Args)]
pub struct Args {
    /// A TOML file of settings, named like these flags with underscores
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Any address but a loopback one needs keys
    #[arg(long, default_value = "127.0.0.1:8080", value_name = "ADDR", value_parser = address)]
    listen: SocketAddr,
    #[command(flatten)]
    database: Database,
    #[command(flatten)]
    domain: DomainArgs,
    /// Add simulated callers, in a throwaway database
    #[arg(long)]
    demo: bool,

    /// Keys that can only send chat messages, for a web page to publish
    #[arg(long, value_delimiter = ',', value_name = "KEYS", help_heading = "Keys")]
    chat_keys: Vec<String>,
    /// Keys for front ends, separated by commas
    #[arg(long, value_delimiter = ',', value_name = "KEYS", help_heading = "Keys")]
    frontend_keys: Vec<String>,
    /// Keys that may also use /v1/admin
    #[arg(long, value_delimiter = ',', value_name = "KEYS", help_heading = "Keys")]
    admin_keys: Vec<String>,
    /// Named keys with their domains and rates; reloaded when it changes
    #[arg(long, value_name = "FILE", help_heading = "Keys")]
    keys_file: Option<PathBuf>,
    /// Requests a second for each key, on each replica
    #[arg(long, default_value = "100000", value_name = "N", help_heading = "Keys")]
    rate_limit: NonZeroU32,

    /// A dialogue expires after this long without a turn
    #[arg(long, default_value = "30m", value_parser = duration, value_name = "TIME", help_heading = "Times")]
    idle_timeout: Duration,
    /// How long an ended dialogue waits for its outcome before one is inferred
    #[arg(long, default_value = "2m", value_parser = duration, value_name = "TIME", help_heading = "Times")]
    outcome_window: Duration,
    /// How long what callers said is kept
    #[arg(long, default_value = "90d", value_parser = duration, value_name = "TIME", help_heading = "Times")]
    keep_dialogues: Duration,
    /// How long transitions and the audit trail are kept
    #[arg(long, default_value = "730d", value_parser = duration, value_name = "TIME", help_heading = "Times")]
    keep_transitions: Duration,
    /// How long to go on serving after SIGTERM with /readyz failing, for load balancers to notice
    #[arg(long, default_value = "0s", value_parser = duration, value_name = "TIME", help_heading = "Times")]
    drain: Duration,

    /// In each domain
    #[arg(long, default_value_t = 1_000_000, value_name = "N", help_heading = "Limits")]
    max_open_dialogues: u32,
    #[arg(long, default_value_t = 20_000, value_name = "N", help_heading = "Limits")]
    max_connections: u32,
    #[arg(long, default_value_t = 20_000, value_name = "N", help_heading = "Limits")]
    max_sockets: u32,
    /// Being handled at once
    #[arg(long, default_value_t = 4096, value_name = "N", help_heading = "Limits")]
    max_requests: u32,
    /// For a client to send a body, or take a WebSocket message
    #[arg(long, default_value = "10s", value_parser = duration, value_name = "TIME", help_heading = "Limits")]
    client_timeout: Duration,
    /// For a client to send its next request's headers; keep it above your load balancer's
    #[arg(long, default_value = "75s", value_parser = duration, value_name = "TIME", help_heading = "Limits")]
    keep_alive: Duration,

    #[command(flatten, next_help_heading = "Channels")]
    channels: ChannelSettings,

    /// A level, or a filter such as turnwise=debug
    #[arg(long, default_value = "info", value_name = "FILTER", help_heading = "Logs")]
    log: String,
    #[arg(long, default_value = "auto", value_name = "FORMAT", help_heading = "Logs")]
    log_format: LogFormat,
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.to_socket_addrs()
        .ok()
        .and_then(|found| found.min())
        .ok_or("expected an address and a port, such as 127.0.0.1:8080")
}

/// `90s` or `30m`; a bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).or_else(|_| humantime::parse_duration(&format!("{text}s")));
    time.ok().filter(|time| time.as_secs() < 1 << 34).ok_or("expected a time such as 500ms, 30s, 15m or 90d")
}

fn start_logging(args: &Args) -> anyhow::Result<()> {
    // Libraries' finer levels would log the messages on a socket, and so what callers said.
    let filter = tracing_subscriber::EnvFilter::try_new(format!(
        "{},tungstenite=warn,tokio_tungstenite=warn,sqlx=warn",
        args.log
    ))
    .context("--log")?;
    let is_terminal = std::io::stderr().is_terminal();
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).with_ansi(is_terminal);
    match args.log_format {
        LogFormat::Text => logs.init(),
        LogFormat::Auto if is_terminal => logs.init(),
        LogFormat::Auto | LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    Ok(())
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    start_logging(&args)?;
    let sources = KeySources {
        chat: args.chat_keys,
        frontend: args.frontend_keys,
        admin: args.admin_keys,
        file: args.keys_file,
        rate: Some(args.rate_limit),
    };
    let keys = sources.load()?;
    anyhow::ensure!(
        !keys.is_empty() || args.listen.ip().is_loopback(),
        "--listen {}: with no keys, only a loopback address is served; set TURNWISE_FRONTEND_KEYS, TURNWISE_ADMIN_KEYS or --keys-file",
        args.listen
    );
    anyhow::ensure!(
        !args.idle_timeout.is_zero() && !args.keep_dialogues.is_zero() && !args.keep_transitions.is_zero(),
        "--idle-timeout and --keep-*: expected a time above 0"
    );
    let source = match (&args.domain.domain, &args.domain.domains) {
        (Some(_), _) => DomainSource::Fixed(vec![args.domain.stored_folder()?]),
        (None, Some(root)) => DomainSource::Under(root.clone()),
        (None, None) => DomainSource::Fixed(Folder::bundled()),
    };
    let agents = source.load_all()?;
    let names: Vec<String> = agents.iter().map(|agent| agent.domain().name.clone()).collect();

    // The demo never sees the configured database, so it cannot touch a real policy.
    let throwaway = args.demo.then(tempfile::tempdir).transpose()?;
    let url = throwaway
        .as_ref()
        .map_or_else(|| args.database.url(), |folder| format!("sqlite://{}", folder.path().join("demo.db").display()));
    let store = Store::open(&url, true).await?;
    let settings = Settings {
        idle: args.idle_timeout,
        outcome_window: args.outcome_window,
        keep_dialogues: args.keep_dialogues,
        keep_episodes: args.keep_transitions,
        most_open_dialogues: args.max_open_dialogues.into(),
    };
    let agents = if args.demo { demo::prepare(agents)? } else { agents };
    let service = Service::start(store, settings, keys, agents).await?;
    service.follow(if args.demo { DomainSource::Fixed(Vec::new()) } else { source }, sources);

    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let socket = if args.listen.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    let listener = socket
        .bind(args.listen)
        .and_then(|()| socket.listen(4096))
        .map_err(|error| Fault(format!("--listen {}: {error}", args.listen)))?;
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    tracing::info!(url = format!("http://{}", listener.local_addr()?), domains = names.join(", "), "listening");

    let limits = Limits {
        connections: args.max_connections as usize,
        sockets: args.max_sockets as usize,
        requests: args.max_requests as usize,
        client_timeout: args.client_timeout,
        keep_alive: args.keep_alive,
    };
    let callers = args.demo.then(|| tokio::spawn(demo::keep_calling(Arc::clone(&service))));
    let shutdown = async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        tracing::info!("shutting down");
        service.drain();
        tokio::time::sleep(args.drain).await;
    };
    api::serve(App::new(Arc::clone(&service), limits, args.channels), listener, shutdown).await;
    callers.inspect(tokio::task::JoinHandle::abort);
    service.stop().await;
    Ok(())
}
