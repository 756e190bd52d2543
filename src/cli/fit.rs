//! `turnwise fit`.

use std::path::PathBuf;

use rand::SeedableRng;

use super::calibrate::{read_labelled, train};
use super::terminal::write_json;
use crate::belief::{Schedule, Tracker};
use crate::corpus::Source;
use crate::dialogue::Manager;
use crate::domain::{Folder, Kind};
use crate::policy::PolicyFile;
use crate::simulate::{Dice, fit};

#[derive(clap::Args)]
pub struct Args {
    /// Where to write tracker.json, search.json and form.json
    #[arg(long, default_value = "config/fitted", value_name = "DIR")]
    out: PathBuf,
    /// Real labelled calls for the tracker, beside the simulated ones. The policies never see them
    #[arg(long, requires_all = ["corpus_domain", "credit"], value_name = "CORPUS")]
    corpus: Option<PathBuf>,
    /// The domain of those calls
    #[arg(long, value_name = "DIR|NAME")]
    corpus_domain: Option<String>,
    /// Whose calls they are, to be recorded in the model
    #[arg(long)]
    credit: Option<String>,
    /// Simulated calls for the tracker, and for each round of policy iteration
    #[arg(long, default_value_t = 40_000, value_parser = clap::value_parser!(u32).range(100..))]
    calls: u32,
    #[arg(long, default_value_t = 6)]
    rounds: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

const SCHEDULE: Schedule = Schedule { epochs: 4, rate: 0.005, pull: 0.005 };

pub fn run(args: Args) -> anyhow::Result<()> {
    let calls = args.calls as usize;
    let blank = Tracker::untrained(&mut Dice::seed_from_u64(args.seed));
    let with = |managers: &[Manager], tracker: &Tracker| -> Vec<Manager> {
        managers.iter().map(|manager| manager.clone().with_tracker(tracker.clone())).collect()
    };
    let (searches, forms) =
        (fit::invent(Kind::Search, &blank, args.seed)?, fit::invent(Kind::Form, &blank, args.seed)?);
    let real =
        args.corpus_domain.as_deref().map(|domain| fit::blank_manager(Folder::locate(domain)?, &blank)).transpose()?;

    // Calls are held with the plain rule first, then with the first fit, whose questions are more like the final one's.
    let mut tracker = blank.clone();
    for round in 0..2 {
        let (searches, forms) = (with(&searches, &tracker), with(&forms, &tracker));
        let mut dialogues = fit::labelled(&searches, calls / (2 - round), args.seed + round as u64)?;
        dialogues.extend(fit::labelled(&forms, calls / 8, args.seed + round as u64)?);
        if let Some((manager, corpus)) = real.as_ref().zip(args.corpus.as_ref()) {
            dialogues.extend(read_labelled(manager, corpus, &[Source::Slu, Source::Asr, Source::Both])?);
        }
        tracker = train(&tracker, &dialogues, SCHEDULE, args.seed);
    }
    tracker.fitted_on =
        ["simulated calls".to_owned()].into_iter().chain(args.credit).collect::<Vec<_>>().join(", and ");
    std::fs::create_dir_all(&args.out)?;
    write_json(&args.out.join("tracker.json"), &tracker)?;

    for (name, managers, calls) in
        [("search", with(&searches, &tracker), calls), ("form", with(&forms, &tracker), calls / 2)]
    {
        let policy = fit::policy(&managers, args.rounds, calls, args.seed, |figures| {
            eprintln!(
                "{name}: reward {:.2}, success {:.3}, {:.2} turns",
                figures.reward, figures.success, figures.turns
            );
        })?;
        let mut parameters = policy.parameters();
        // Seven digits are plenty, and halve the file.
        for number in parameters.mean.iter_mut().chain(&mut parameters.covariance) {
            *number = format!("{number:.6e}").parse()?;
        }
        write_json(
            &args.out.join(format!("{name}.json")),
            &PolicyFile::new("ktd-q", &managers[0].task.layout().id, parameters),
        )?;
    }
    Ok(())
}
