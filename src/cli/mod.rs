//! The command line: one file a command.

mod calibrate;
mod calls;
mod chat;
mod check;
mod discover;
mod fit;
mod imitate;
mod map;
mod reproduce;
mod simulate;
mod terminal;
mod track;
mod understand;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

/// A dialogue manager for phone and chat bots that learns from every call.
#[derive(Parser)]
#[command(name = "turnwise", version)]
enum Command {
    /// Talk to a domain in the terminal
    Chat(chat::Args),
    /// Check domains, and explain what is wrong by file and line
    Check(check::Args),
    /// Learn against simulated callers, then test
    Simulate(simulate::Args),
    /// Replay a corpus and print the beliefs
    Track(track::Args),
    /// Fit the tracker to labelled dialogues
    Calibrate(calibrate::Args),
    /// Learn a simulated caller from a corpus
    Imitate(imitate::Args),
    /// Discover a corpus's dialogue states, and solve them as a POMDP
    Discover(discover::Args),
    /// Rerun the experiments of the papers
    Reproduce(reproduce::Args),
    /// Refit the tracker and the starting policies that ship with Turnwise
    Fit(fit::Args),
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
        Command::Chat(args) => chat::run(args),
        Command::Check(args) => check::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Track(args) => track::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Imitate(args) => imitate::run(args),
        Command::Discover(args) => discover::run(args),
        Command::Reproduce(args) => reproduce::run(args),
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
