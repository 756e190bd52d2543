//! `turnwise test`.

use std::path::PathBuf;

use super::Fault;
use super::domain::DomainArgs;
use super::terminal::{print, read_text};
use crate::assemble::Agent;
use crate::authoring::Script;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    domain: DomainArgs,
    #[command(flatten)]
    back_end: super::back_end::BackEndArgs,
    /// Scripts, or folders of *.txt scripts [default: the domain's tests folder]
    scripts: Vec<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = args.domain.folder_or(".")?;
    let roots = if args.scripts.is_empty() { vec![folder.path_of("tests").into()] } else { args.scripts };
    let agent = Agent::load(folder)?;
    let mut scripts = Vec::new();
    for root in &roots {
        anyhow::ensure!(root.exists(), "{}: expected a script, or a folder of *.txt scripts", root.display());
        for entry in walkdir::WalkDir::new(root).sort_by_file_name() {
            let path = entry.map_err(|error| anyhow::anyhow!("{error}"))?.into_path();
            if path.is_file() && (path == *root || path.extension().is_some_and(|ending| ending == "txt")) {
                scripts.push(Script::parse(&path.display().to_string(), &read_text(&path)?)?);
            }
        }
    }
    anyhow::ensure!(!scripts.is_empty(), "{}: there are no *.txt scripts here", roots[0].display());

    let policies = agent.start_all();
    let bot = agent.bot(&policies);
    let back_end = args.back_end.open(&agent)?;
    let run = |script: &Script| script.run_with(&bot, &*back_end, jiff::Timestamp::now());
    let results: Vec<_> = scripts.iter().flat_map(run).collect();
    let failures: Vec<_> = results.iter().filter_map(|result| result.as_ref().err()).collect();
    failures.iter().try_for_each(print)?;
    print(format!("{} passed, {} failed", results.len() - failures.len(), failures.len()))?;
    if failures.is_empty() { Ok(()) } else { Err(Fault("not every dialogue went as scripted".into()).into()) }
}
