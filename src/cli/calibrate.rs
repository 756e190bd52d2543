//! `turnwise calibrate`.

use std::path::{Path, PathBuf};

use rand::SeedableRng;

use super::calls::Listener;
use super::terminal::{progress, write_json};
use crate::assemble::TRACKER_FILE;
use crate::belief::{LabelledDialogue, Schedule, Tracker, calibrate};
use crate::corpus::{self, Source, replay};
use crate::dialogue::Manager;
use crate::simulate::{Dice, fit};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listener: Listener,
    /// Where to write the model; a domain uses the tracker.json in its folder
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Labelled calls: DSTC2 as published, or JSON Lines (gzipped if it ends in .gz)
    corpus: PathBuf,
}

/// A small corpus takes few steps, so it stays near the shipped model.
const SCHEDULE: Schedule = Schedule { epochs: 20, rate: 0.004, pull: 0.05 };
/// With this many calls, the model knows when to doubt even a clear hypothesis of this recogniser.
const ENOUGH_TO_OVERRULE: usize = 500;

pub fn read_labelled<'a>(
    manager: &'a Manager,
    corpus: &Path,
    sources: &[Source],
) -> anyhow::Result<Vec<LabelledDialogue<'a>>> {
    let mut dialogues = Vec::new();
    for record in corpus::read(corpus)? {
        let record = record?;
        for &source in sources {
            dialogues.push(replay::labelled(manager, &record.call, source).map_err(|error| record.error(error))?);
        }
    }
    anyhow::ensure!(!dialogues.is_empty(), "{}: there are no calls in it", corpus.display());
    Ok(dialogues)
}

pub fn train(start: &Tracker, dialogues: &[LabelledDialogue<'_>], schedule: Schedule, seed: u64) -> Tracker {
    let bar = progress("calibrating", schedule.epochs);
    calibrate(start, dialogues, schedule, &mut Dice::seed_from_u64(seed), |loss| {
        bar.set_message(format!("loss {loss:.3}"));
        bar.inc(1);
    })
}

pub fn run(args: Args) -> anyhow::Result<()> {
    // Not with the domain's own model, which may be the very thing that needs replacing.
    let manager = fit::blank_manager(args.listener.domain.folder()?, &Tracker::fitted()?)?;
    let dialogues = read_labelled(&manager, &args.corpus, &[args.listener.input])?;
    let mut start = Tracker::fitted()?;
    start.heeds_clear_words = dialogues.len() < ENOUGH_TO_OVERRULE;
    let mut tracker = train(&start, &dialogues, SCHEDULE, args.seed);
    tracker.fitted_on = format!("{} labelled calls, starting from a model of: {}", dialogues.len(), tracker.fitted_on);
    write_json(&args.out, &tracker)?;
    eprintln!(
        "Fitted to {} calls. To serve with it, put it in the domain's folder as {TRACKER_FILE}.",
        dialogues.len()
    );
    Ok(())
}
