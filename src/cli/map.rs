//! `turnwise map`: suggests commands for each line of standard input, and never runs them.

use std::io::{BufRead, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Context as _;
use serde::Serialize;

use crate::domain::decode;
use crate::understand::Mapper;

#[derive(clap::Args)]
pub struct Args {
    /// Examples, as lines of {"text": ..., "command": ...}
    #[arg(long, value_name = "FILE.jsonl")]
    examples: PathBuf,
    /// The most commands to suggest for a request
    #[arg(long, value_name = "N", default_value = "3")]
    top: NonZeroUsize,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mapper = Mapper::from_jsonl(&args.examples.display().to_string(), &read_text(&args.examples)?)?;
    answer_each_line(|request| Ok(mapper.suggest(request, args.top.get())))
}

pub(super) fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode(&path.display().to_string(), &bytes)?)
}

/// Prints one line of JSON for each line of standard input, as it arrives.
pub(super) fn answer_each_line<T: Serialize>(answer: impl Fn(&str) -> anyhow::Result<T>) -> anyhow::Result<()> {
    let mut output = std::io::stdout().lock();
    for (number, line) in (1..).zip(std::io::stdin().lock().split(b'\n')) {
        let line = line?;
        let line = String::from_utf8_lossy(&line);
        let answer = answer(line.trim_start_matches('\u{feff}').trim());
        let answer = answer.with_context(|| format!("standard input, line {number}"))?;
        writeln!(output, "{}", serde_json::to_string(&answer)?)?;
    }
    Ok(())
}
