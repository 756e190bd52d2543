//! `turnwise discover`.

use std::path::PathBuf;

use anyhow::Context;
use clap::builder::RangedU64ValueParser;

use super::calls::calls;
use super::domain::DomainArgs;
use super::draft::{Draft, Readers};
use super::terminal::print;
use crate::corpus::Source;
use crate::corpus::discover::{Discovery, Hearing, REPORT_FILE, Settings, Trace};
use crate::domain::Kind;
use crate::task::discovered::{MODEL_FILE, Method};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    /// The folder for the model and its report, which can be served as a domain
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The most states to find
    #[arg(long, value_name = "N", default_value_t = Settings::default().states, value_parser = within(2..=100))]
    states: usize,
    /// What places a new turn in a state: svm, or nearest neighbours, such as 1-nn or 20-nn
    #[arg(long, default_value_t = Settings::default().classifier)]
    classifier: Method,
    /// The most beliefs to solve the POMDP at
    #[arg(long, value_name = "N", default_value_t = Settings::default().beliefs, value_parser = within(1..=10_000))]
    beliefs: usize,
    /// Listen to the understood acts (slu), the recognised words (asr), or both
    #[arg(long, default_value = "both")]
    input: Source,
    #[arg(long, value_name = "S", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Calls, with or without labels: a corpus, or the URL of a database
    corpus: String,
}

fn within(range: std::ops::RangeInclusive<u64>) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(range)
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let Args { out, states, classifier, beliefs, seed, .. } = args;
    let manager = args.domain.agent()?.manager;
    let domain = &*manager.domain;
    anyhow::ensure!(domain.kind != Kind::Tutor, "{}: expected a search or a form", domain.folder);
    let is_taken = out.join("domain.toml").exists() && !out.join(MODEL_FILE).exists();
    anyhow::ensure!(!is_taken, "{}: there is a domain here already; choose another --out", out.display());

    let mut traces = Vec::new();
    for record in calls(&args.corpus, domain)? {
        let record = record?;
        traces.push(Trace::of(&manager, &record.call, Hearing::Live(args.input)).map_err(|error| record.error(error))?);
    }
    let discovery = Discovery::new(domain, traces, Settings { states, classifier, beliefs, seed })?;
    std::fs::create_dir_all(&out).with_context(|| out.display().to_string())?;
    for (name, text) in discovery.files()? {
        // The report quotes callers. The rest is a domain, which a server may have to read as another user.
        let readers = if name == REPORT_FILE { Readers::Owner } else { Readers::Anyone };
        Draft::new(&out.join(name), readers)?.write(text.as_bytes())?;
    }
    eprintln!("Read {}, or try: turnwise chat --domain {}", out.join(REPORT_FILE).display(), out.display());
    print(discovery)
}
