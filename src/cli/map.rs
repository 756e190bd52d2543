//! `turnwise map`: suggests commands for each line of standard input, and never runs them.

use std::io::{BufRead, Write};
use std::path::Path;

use anyhow::Context as _;
use serde::Serialize;

use crate::domain::decode;

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("not built yet")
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
