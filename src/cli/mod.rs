//! The command line: one file a command.

mod map;
mod understand;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A dialogue manager for phone and chat bots that learns from every call.
#[derive(Parser)]
#[command(name = "turnwise", version)]
enum Command {
    /// Show what a domain makes of sentences
    Understand(understand::Args),
    /// Suggest commands for requests, from examples; never runs them
    Map(map::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// A failure of the machine or the database, as against bad usage or input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Fault(String);

pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Understand(args) => understand::run(args),
        Command::Map(args) => map::run(args),
        Command::Completions { shell } => {
            clap_complete::generate(shell, &mut Command::command(), "turnwise", &mut std::io::stdout());
            Ok(())
        }
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    // A reader that has had enough, such as `head`, is no failure.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if error.is::<Fault>() { 1 } else { 2 })
}
