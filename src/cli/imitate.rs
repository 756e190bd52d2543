//! `turnwise imitate`.

use std::path::PathBuf;

use anyhow::Context;

use super::calls::calls;
use super::domain::DomainArgs;
use super::terminal::{print, print_json, progress, write_json};
use crate::corpus::imitate::{Demonstrations, MOST_POLICIES, Mixer, Summary};
use crate::domain::Kind;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// Where to write the caller, for `simulate --caller`
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    #[arg(long, value_enum, default_value_t = Method::Blend)]
    method: Method,
    #[arg(long)]
    json: bool,
    /// Calls, with or without labels: a corpus, or the URL of a database
    corpus: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Method {
    /// The mixture of the learnt policies that is nearest to the corpus
    Blend,
    /// The one policy that is nearest
    Best,
    /// One policy a call, the nearer the likelier
    Gibbs,
    /// A baseline, which counts the answers to each act of the system's
    Bigram,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let manager = args.domain.agent()?.manager;
    let domain = &*manager.domain;
    anyhow::ensure!(matches!(domain.kind, Kind::Search | Kind::Form), "{}: expected a search or a form", domain.folder);
    let mut seen = Demonstrations::default();
    for record in calls(&args.corpus, domain)? {
        let record = record?;
        seen.add(&manager, &record.call).map_err(|error| record.error(error))?;
    }
    let mixer = match args.method {
        Method::Blend => Some(Mixer::Blend),
        Method::Best => Some(Mixer::Best),
        Method::Gibbs => Some(Mixer::Gibbs),
        Method::Bigram => None,
    };
    let (caller, fit) = match mixer {
        Some(mixer) => {
            let bar = progress("imitating", MOST_POLICIES);
            let study = seen.study(|margin| {
                bar.set_message(format!("margin {margin:.3}"));
                bar.inc(1);
            })?;
            (study.caller(mixer), Some(study.fit(mixer)))
        }
        None => (seen.bigram()?, None),
    };
    write_json(&args.out, &caller)?;
    let summary = Summary::new(&manager, &seen, &caller, fit).context("trying the caller out")?;
    if args.json { print_json(&summary) } else { print(summary) }
}
