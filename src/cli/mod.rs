//! The command line: one file a command.

mod back_end;
mod calibrate;
mod calls;
mod chat;
mod check;
mod config;
mod database;
mod demo;
mod discover;
mod domain;
mod draft;
mod examples;
mod export;
mod fit;
mod help;
mod imitate;
mod import;
mod init;
mod load;
mod map;
mod migrate;
mod policy;
mod reproduce;
mod retrain;
mod serve;
mod simulate;
mod submissions;
mod terminal;
mod test;
mod track;
mod understand;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::service::ServiceError;
use crate::store::StoreError;

/// A dialogue manager for phone and chat bots that learns from every call.
#[derive(Parser)]
#[command(name = "turnwise", version)]
enum Command {
    // `--help` keeps this order, and `help::GROUPS` puts in the headings.
    /// Write a working domain from a catalog
    Init(init::Args),
    /// Check domains, and explain what is wrong by file and line
    Check(check::Args),
    /// Talk to a domain in the terminal
    Chat(chat::Args),
    /// Run scripted conversations
    Test(test::Args),
    /// Show what a domain makes of sentences
    Understand(understand::Args),
    /// Learn against simulated callers, then test
    Simulate(simulate::Args),
    /// Serve domains over HTTP and WebSocket, and learn from their calls
    Serve(Box<serve::Args>),
    /// Write the submitted forms as JSON Lines or CSV
    Submissions(submissions::Args),
    /// Bring a database's schema up to date, for servers whose role may not
    Migrate(migrate::Args),
    /// Drive whole dialogues at a server, and time them
    Load(load::Args),
    /// Fit a policy to the stored transitions, by LSPI
    Retrain(retrain::Args),
    /// List, compare, promote and roll back policies
    Policy(policy::Args),
    /// Write what a server was taught into the domain's folder
    Examples(examples::Args),
    /// Bring in a log of calls
    Import(import::Args),
    /// Write the stored dialogues and transitions as JSON Lines
    Export(export::Args),
    /// Replay a corpus and print the beliefs
    Track(track::Args),
    /// Fit the tracker to labelled dialogues
    Calibrate(calibrate::Args),
    /// Learn a simulated caller from a corpus
    Imitate(imitate::Args),
    /// Discover a corpus's dialogue states, and solve them as a POMDP
    Discover(discover::Args),
    /// Suggest commands for requests, from examples; never runs them
    Map(map::Args),
    /// Rerun the experiments of the papers
    Reproduce(reproduce::Args),
    /// Refit the tracker and the starting policies that ship with Turnwise
    Fit(fit::Args),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// A failure of the machine, or of a test, as against bad usage or input.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Fault(String);

fn parse() -> anyhow::Result<Command> {
    let read = |command: clap::Command| Command::from_arg_matches(&command.get_matches());
    let command = help::grouped(Command::command()).mut_subcommand("serve", config::with_variables);
    let parsed = read(command.clone())?;
    let (Command::Serve(args), Some(serve)) = (&parsed, command.find_subcommand("serve")) else { return Ok(parsed) };
    let Some(file) = &args.config else { return Ok(parsed) };
    let serve = config::with_file(serve.clone(), file)?;
    Ok(read(command.mut_subcommand("serve", |_| serve))?)
}

fn block_on(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    tokio::runtime::Runtime::new()?.block_on(work)
}

fn run() -> anyhow::Result<()> {
    match parse()? {
        Command::Serve(args) => block_on(serve::run(*args)),
        Command::Submissions(args) => block_on(submissions::run(args)),
        Command::Migrate(args) => block_on(migrate::run(args)),
        Command::Init(args) => init::run(args),
        Command::Check(args) => check::run(args),
        Command::Chat(args) => chat::run(args),
        Command::Test(args) => test::run(args),
        Command::Understand(args) => understand::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Retrain(args) => block_on(retrain::run(args)),
        Command::Policy(args) => block_on(policy::run(args)),
        Command::Examples(args) => block_on(examples::run(args)),
        Command::Import(args) => block_on(import::run(args)),
        Command::Export(args) => block_on(export::run(args)),
        Command::Track(args) => track::run(args),
        Command::Calibrate(args) => calibrate::run(args),
        Command::Imitate(args) => imitate::run(args),
        Command::Discover(args) => discover::run(args),
        Command::Map(args) => map::run(args),
        Command::Load(args) => load::run(args),
        Command::Reproduce(args) => reproduce::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "turnwise", &mut script);
            terminal::print(String::from_utf8(script)?)
        }
    }
}

fn is_fault(error: &anyhow::Error) -> bool {
    let store = error.downcast_ref::<StoreError>().is_some_and(|error| !matches!(error, StoreError::Url(_)));
    store
        || error.is::<Fault>()
        || error.downcast_ref::<ServiceError>().is_some_and(|error| error.status_and_code().0 >= 500)
}

pub fn main() -> ExitCode {
    let Err(error) = run() else { return ExitCode::SUCCESS };
    // A reader that has had enough, such as `head`, is no failure.
    if error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) {
        return ExitCode::SUCCESS;
    }
    eprintln!("error: {error:#}");
    ExitCode::from(if is_fault(&error) { 1 } else { 2 })
}
