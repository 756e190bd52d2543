//! `turnwise map`: suggests commands for each line of standard input, and never runs them.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use super::terminal::{answer_each_line, read_text};
use crate::map::Mapper;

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
