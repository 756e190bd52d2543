//! `turnwise retrain`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::database::{StoredTask, actor, require_one_policy};
use super::policy::read_policy;
use super::terminal::{print, print_json, progress, share, write_file};
use crate::assemble::Agent;
use crate::service::Registry;
use crate::service::retrain::{Options, Report, retrain};
use crate::store::{EpisodeFilter, Store};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: StoredTask,
    /// Make the result live, if it is shown to be no worse
    #[arg(long)]
    promote: bool,
    /// Only dialogues that ended on or after this day (UTC) or moment
    #[arg(long, value_name = "DATE", value_parser = |text: &str| moment(text, false))]
    since: Option<Timestamp>,
    /// Only dialogues that ended on or before this day (UTC) or moment
    #[arg(long, value_name = "DATE", value_parser = |text: &str| moment(text, true))]
    until: Option<Timestamp>,
    /// Only dialogues begun by this policy version or a later one; imported logs are version 0
    #[arg(long, value_name = "VERSION")]
    from_policy: Option<i64>,
    /// Only dialogues begun by this policy version or an earlier one
    #[arg(long, value_name = "VERSION")]
    to_policy: Option<i64>,
    /// Start from zero weights instead of the starting policy
    #[arg(long)]
    from_zero: bool,
    /// In place of the domain's λ
    #[arg(long, value_parser = share)]
    lambda: Option<f64>,
    /// Judge this policy file instead of fitting one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from_zero", "lambda"])]
    candidate: Option<PathBuf>,
    /// Also write the report as a page with plots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[arg(long)]
    json: bool,
}

/// A moment, or the start or end of a day.
fn moment(text: &str, is_end: bool) -> Result<Timestamp, &'static str> {
    let time = if is_end { jiff::civil::Time::MAX } else { jiff::civil::Time::MIN };
    let of_day =
        || TimeZone::UTC.to_timestamp(jiff::civil::Date::strptime("%Y-%m-%d", text).ok()?.to_datetime(time)).ok();
    text.parse()
        .ok()
        .or_else(of_day)
        .ok_or("expected a day such as 2027-01-31, or a moment such as 2027-01-31T09:00:00Z")
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (store, agent) = args.target.open().await?;
    if args.candidate.is_some() || args.report.is_some() {
        require_one_policy(&agent)?;
    }
    if !agent.tasks.is_empty() {
        return retrain_tasks(&args, &store, &agent).await;
    }
    let report = retrain_one(&args, &store, &agent).await?;
    if args.json { print_json(&report) } else { print(&report) }?;
    args.report.map_or(Ok(()), |path| write_file(&path, report.to_html()?))
}

/// A task that cannot be retrained does not hold up the others.
async fn retrain_tasks(args: &Args, store: &Store, bot: &Agent) -> anyhow::Result<()> {
    let mut reports = BTreeMap::new();
    let mut failures = Vec::new();
    for (task, agent) in bot.domain().tasks.iter().zip(&bot.tasks) {
        match retrain_one(args, store, agent).await {
            Ok(report) if args.json => drop(reports.insert(&task.name, report)),
            Ok(report) => print(format!("{report}\n"))?,
            Err(error) => failures.push(format!("{}: {error:#}", agent.domain().name)),
        }
    }
    if args.json {
        print_json(&BTreeMap::from([("tasks", reports)]))?;
    }
    anyhow::ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

async fn retrain_one(args: &Args, store: &Store, agent: &Agent) -> anyhow::Result<Report> {
    let filter = EpisodeFilter {
        ended: args.since.map_or(i64::MIN, Timestamp::as_millisecond)
            ..=args.until.map_or(i64::MAX, Timestamp::as_millisecond),
        policies: args.from_policy.unwrap_or(i64::MIN)..=args.to_policy.unwrap_or(i64::MAX),
    };
    let candidate = args.candidate.as_deref().map(read_policy).transpose()?;
    let options = Options { filter, from_zero: args.from_zero, lambda: args.lambda, candidate, promote: args.promote };
    let bar = progress("reading", 0);
    let show = move |doing, steps, done| {
        bar.set_prefix(doing);
        bar.set_length(steps);
        bar.set_position(done);
    };
    Ok(retrain(&Registry::new(store, agent, &actor()), options, Arc::new(show)).await?)
}
