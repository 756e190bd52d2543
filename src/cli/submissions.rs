//! `turnwise submissions`.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use jiff::Timestamp;
use jiff::civil::Date;
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

use super::database::{StoredDomain, actor, task_index};
use super::draft::{self, Draft, Readers};
use crate::domain::{Domain, FormStatus};
use crate::service::FormSelection;
use crate::service::submissions::{BYTE_ORDER_MARK, FormTable};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: StoredDomain,
    /// Only the forms of one of a bot's tasks
    #[arg(long, value_name = "NAME")]
    task: Option<String>,
    /// Only those that are accepted, rejected, unconfirmed, taken, pending, failed or unanswered
    #[arg(long, value_parser = status)]
    status: Option<FormStatus>,
    /// From this day on, in the domain's time zone; or from a moment, such as 2030-03-14T09:00Z
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Before this day or moment
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// A table for a spreadsheet, in place of JSON Lines
    #[arg(long)]
    csv: bool,
    /// Instead of standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

fn status(name: &str) -> Result<FormStatus, Error> {
    FormStatus::deserialize(StrDeserializer::new(name))
}

fn moment(flag: &str, text: &str, domain: &Domain) -> anyhow::Result<Timestamp> {
    let midnight = |_| Ok(Date::strptime("%F", text)?.to_zoned_datetime(domain.time_zone.clone())?.timestamp());
    text.parse().or_else(midnight).map_err(|_: jiff::Error| {
        anyhow::anyhow!("{flag}: expected a day such as 2030-03-14, or a moment such as 2030-03-14T09:00Z")
    })
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (store, agent) = args.target.open(false).await?;
    let domain = agent.domain();
    args.task.as_deref().map(|task| task_index(&agent, task)).transpose()?;
    let selection = FormSelection {
        domain: domain.name.clone(),
        task: args.task,
        status: args.status,
        since: args.since.map(|text| moment("--since", &text, domain)).transpose()?,
        until: args.until.map(|text| moment("--until", &text, domain)).transpose()?,
    };
    let draft = args.out.as_deref().map(|path| Draft::new(path, Readers::Owner)).transpose()?;
    store.write().await?.record(&domain.name, &actor(), "listed the submissions").await?;
    let mut out: BufWriter<Box<dyn Write>> = BufWriter::new(match &draft {
        Some(draft) => Box::new(draft.file()),
        None => {
            draft::make_output_private();
            Box::new(std::io::stdout())
        }
    });
    if args.csv {
        let mut table = FormTable::default();
        selection.for_each(&store, Some(&agent), |form| anyhow::Ok(table.add(&form)?)).await?;
        if draft.is_some() {
            out.write_all(BYTE_ORDER_MARK.as_bytes())?;
        }
        table.write(&mut out)?;
    } else {
        let write = |form| anyhow::Ok(writeln!(out, "{}", serde_json::to_string(&form)?)?);
        selection.for_each(&store, Some(&agent), write).await?;
    }
    out.flush()?;
    drop(out);
    draft.map_or(Ok(()), Draft::finish)
}
