//! `turnwise track`.

use std::path::PathBuf;

use anyhow::Context;

use super::calls::{Listener, calls};
use super::terminal::{print_json, read_text};
use crate::belief::Tracker;
use crate::corpus::replay;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listener: Listener,
    /// A model from `turnwise calibrate`; by default the domain's own, or else the shipped one
    #[arg(long, value_name = "FILE")]
    model: Option<PathBuf>,
    /// DSTC2 as published, or JSON Lines (gzipped if it ends in .gz)
    corpus: String,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut manager = args.listener.domain.agent()?.manager;
    if let Some(path) = &args.model {
        manager =
            manager.with_tracker(Tracker::from_json(&read_text(path)?).with_context(|| path.display().to_string())?);
    }
    for record in calls(&args.corpus, &manager.domain)? {
        let record = record?;
        let beliefs =
            replay::track(&manager, &record.call, args.listener.input).map_err(|error| record.error(error))?;
        #[derive(serde::Serialize)]
        struct Line<T> {
            id: String,
            turns: Vec<T>,
        }
        print_json(&Line {
            id: record.call.id,
            turns: beliefs.iter().map(|belief| belief.complete_marginals(&manager.domain)).collect(),
        })?;
    }
    Ok(())
}
