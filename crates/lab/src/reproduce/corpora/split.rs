//! A corpus in two parts, one to learn from and one to test on, with its domain.

use std::path::{Path, PathBuf};

use anyhow::Context;

use crate::assemble::Agent;
use crate::corpus::discover::HELD_OUT;
use crate::corpus::{self, Record};
use crate::dialogue::Manager;
use crate::domain::Folder;
use crate::reproduce::Run;

pub struct Split {
    pub manager: Manager,
    pub train: Vec<Record>,
    pub test: Vec<Record>,
}

fn part(folder: &Path, name: &str) -> Option<PathBuf> {
    ["", ".jsonl", ".jsonl.gz"]
        .map(|ending| folder.join(format!("{name}{ending}")))
        .into_iter()
        .find(|path| path.exists())
}

impl Split {
    /// A folder with a `train` and a `dev` corpus in it is split that way; of any other corpus, the end is held out.
    pub fn of(run: &Run) -> anyhow::Result<Self> {
        let path = run.corpus()?;
        let domain = run.domain.as_deref().context("this experiment needs --domain, for the corpus's slots")?;
        let manager = Agent::load(Folder::locate(domain)?)?.manager;
        let read =
            |path: &Path| -> Result<Vec<Record>, _> { corpus::read(path)?.take(run.size(200, usize::MAX)).collect() };
        let (train, test) = match part(path, "train").zip(part(path, "dev")) {
            Some((train, dev)) => (read(&train)?, read(&dev)?),
            None => {
                let mut train = read(path)?;
                let test = train.split_off(train.len() - train.len() / HELD_OUT);
                (train, test)
            }
        };
        let has_turns = |part: &[Record]| part.iter().any(|record| !record.call.turns.is_empty());
        anyhow::ensure!(has_turns(&train) && has_turns(&test), "{}: too few calls to hold some out", path.display());
        Ok(Self { manager, train, test })
    }
}
