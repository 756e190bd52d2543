//! What the commands share: progress on standard error, results on standard output or in a file.

use std::io::{BufRead, Write};
use std::path::Path;

use anyhow::Context;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::draft::{Draft, Readers};
use crate::domain::decode;

/// A bar on standard error, which shows only on a terminal.
pub fn progress(doing: &'static str, steps: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {pos}/{len} {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(steps as u64).with_style(style).with_prefix(doing).with_finish(indicatif::ProgressFinish::AndClear)
}

/// Like `println!`, but a closed pipe is an error and not a panic.
pub fn print(line: impl std::fmt::Display) -> anyhow::Result<()> {
    Ok(writeln!(std::io::stdout(), "{line}")?)
}

pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    print(serde_json::to_string(value)?)
}

pub fn read_text(path: &Path) -> anyhow::Result<String> {
    let bytes = std::fs::read(path).with_context(|| path.display().to_string())?;
    Ok(decode(&path.display().to_string(), &bytes)?)
}

pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> anyhow::Result<()> {
    Draft::new(path, Readers::Anyone)?.write(contents.as_ref())
}

pub fn write_json(path: &Path, value: &impl Serialize) -> anyhow::Result<()> {
    write_file(path, serde_json::to_string(value)? + "\n")
}

/// Parses a share from 0 to 1.
pub fn share(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

/// Prints one line of JSON for each line of standard input, as it arrives.
pub fn answer_each_line<T: Serialize>(answer: impl Fn(&str) -> anyhow::Result<T>) -> anyhow::Result<()> {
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
