//! `turnwise check`.

use std::path::{Path, PathBuf};

use super::domain::DomainArgs;
use super::terminal::print;
use crate::assemble::Agent;
use crate::authoring::misfits;
use crate::domain::Folder;

#[derive(clap::Args)]
pub struct Args {
    /// A domain folder, or a folder of them [default: --domains, or else the current folder]
    #[arg(conflicts_with = "domain")]
    folder: Option<PathBuf>,
    #[command(flatten)]
    domain: DomainArgs,
}

impl Args {
    fn folders(self) -> anyhow::Result<Vec<Folder>> {
        let root = match &self.domain.domain {
            None => self.folder.or(self.domain.domains).unwrap_or_else(|| ".".into()),
            Some(path) if self.domain.domains.is_none() && Path::new(path).is_dir() => path.into(),
            Some(_) => return Ok(vec![self.domain.folder()?]),
        };
        Ok(Folder::all_under(&root)?)
    }
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let mut broken = 0;
    for folder in args.folders()? {
        let errors = match Agent::load(folder)
            .map(|agent| (Vec::from_iter(agent.with_tasks().flat_map(|it| it.domain().flaws())), agent))
        {
            Ok((flaws, agent)) if flaws.is_empty() => {
                agent.with_tasks().map(describe).try_for_each(print)?;
                agent.with_tasks().flat_map(|it| misfits(it.domain())).for_each(|line| eprintln!("  {line}"));
                continue;
            }
            Ok((flaws, _)) => flaws,
            Err(error) => vec![error],
        };
        errors.iter().for_each(|error| eprintln!("{error}"));
        broken += 1;
    }
    anyhow::ensure!(broken == 0, "{broken} of the domains cannot be served as written");
    Ok(())
}

pub fn describe(agent: &Agent) -> String {
    let domain = agent.domain();
    let slot = |slot: &crate::domain::Slot| match domain.vocabulary(slot) {
        Some(vocabulary) => format!("{} ({})", slot.name, vocabulary.spellings().len()),
        None => slot.name.to_string(),
    };
    let rows = Some(domain.catalog.height()).filter(|&rows| rows > 0).map_or_default(|rows| format!(", {rows} rows"));
    format!("{}: ok{rows}; slots: {}", domain.name, domain.slots.iter().map(slot).collect::<Vec<_>>().join(", "))
}
