//! `turnwise import`.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::database::{StoredDomain, actor};
use super::terminal::{print, print_json};
use crate::corpus::{self, Source};
use crate::service::Registry;
use crate::service::transfer::archive;
use crate::store::Arrival;

const BATCH: usize = 200;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: StoredDomain,
    /// For another system's log: listen to its understood acts (slu), its recognised words (asr), or both
    #[arg(long, default_value = "both")]
    input: Source,
    #[arg(long)]
    json: bool,
    /// DSTC2 as published, or JSON Lines (gzipped if it ends in .gz)
    corpus: PathBuf,
}

#[derive(Default, Serialize)]
struct Report {
    imported: usize,
    already_there: usize,
    bad: usize,
    acts: usize,
    acts_without_counterpart: usize,
}

impl Report {
    fn refuse(&mut self, error: impl std::fmt::Display) {
        eprintln!("{error}");
        self.bad += 1;
    }
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let mut records = corpus::read(&args.corpus)?;
    let ((store, agent), actor) = (args.target.open(true).await?, actor());
    for learner in agent.with_tasks() {
        Registry::new(&store, learner, &actor).existing().await?;
    }
    store.note_sensitive_slots(agent.domain()).await?;
    let name = &agent.domain().name;
    let policies = agent.start_all();
    let mut report = Report::default();
    loop {
        let batch: Vec<_> = records.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            break;
        }
        let convert = |record: Result<corpus::Record, _>| {
            record.and_then(|record| match archive(&agent, &policies, &record.call, args.input) {
                Ok(imported) => {
                    Ok((imported.archived, (record.place, imported.acts, imported.acts_without_counterpart)))
                }
                Err(error) => Err(record.error(error)),
            })
        };
        let converted: Vec<_> = batch.into_par_iter().map(convert).collect();
        let good = converted.into_iter().filter_map(|converted| converted.map_err(|error| report.refuse(error)).ok());
        let (archived, details): (Vec<_>, Vec<_>) = good.unzip();
        for (arrival, (place, acts, without)) in store.import(name, &archived).await?.into_iter().zip(details) {
            match arrival {
                Arrival::New => report.imported += 1,
                Arrival::Known => report.already_there += 1,
                Arrival::IdTaken => {
                    report.refuse(format!("{place}: id: another dialogue has it; ids are shared by all domains"))
                }
            }
            report.acts += acts;
            report.acts_without_counterpart += without;
        }
    }
    let Report { imported, already_there, bad, acts, acts_without_counterpart } = report;
    if imported > 0 {
        store.write().await?.record(name, &actor, &format!("imported {imported} dialogues")).await?;
    }
    let share = 100.0 * acts_without_counterpart as f64 / acts.max(1) as f64;
    match args.json {
        true => print_json(&report)?,
        false => print(format!(
            "Imported {imported} dialogues; {already_there} were there already. {share:.1}% of the system's {acts} acts had no counterpart."
        ))?,
    }
    anyhow::ensure!(
        bad == 0,
        "{bad} records were not imported; mend them and import the file again, which adds only what is new"
    );
    Ok(())
}
