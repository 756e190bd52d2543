//! Follows changes to domain folders and the key file. What cannot be loaded leaves the last good one serving.

mod unfinished;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use self::unfinished::{HeldBack, open_for_writing};
use super::{KeySources, Service, compute, webhook};
use crate::assemble::Agent;
use crate::domain::{DOMAIN_FILE, DomainError, Folder, Language, WORKBOOKS};

const LOOK_EVERY: Duration = Duration::from_millis(400);
/// Many folders are looked at less often, so that looking takes little of a core.
const LOOK_EVERY_PER_FOLDER: Duration = Duration::from_millis(5);
/// Some programs never close a file, so one is waited for only this long after its last change.
const WAIT_FOR_WRITER: Duration = Duration::from_secs(60);

const TEXT_ENDINGS: [&str; 6] = ["toml", "csv", "tsv", "txt", "json", "jsonl"];
/// A domain may keep files in a subfolder, and so may a bot's task.
const DEEPEST_SOURCE: usize = 3;

/// Where a server's domains come from.
#[derive(Clone)]
pub enum DomainSource {
    /// Whichever are in this folder at the time.
    Under(PathBuf),
    Fixed(Vec<Folder>),
}

fn load(folder: Folder) -> Result<Agent, DomainError> {
    let agent = Agent::load(folder)?;
    for domain in agent.with_tasks().map(Agent::domain) {
        for flaw in domain.flaws() {
            tracing::warn!(%flaw, "a domain has a flaw");
        }
        webhook::check(domain)?;
        super::language_model::check(domain)?;
    }
    Ok(agent)
}

fn clash(agent: &Agent, other: &Folder) -> DomainError {
    agent.domain().setting_error("name", format!("the domain in {other} has the same name"))
}

impl DomainSource {
    fn folders(&self) -> Result<Vec<Folder>, DomainError> {
        match self {
            Self::Under(root) => Folder::all_under(root),
            Self::Fixed(folders) => Ok(folders.clone()),
        }
    }

    pub fn load_all(&self) -> Result<Vec<Agent>, DomainError> {
        let mut agents: Vec<Agent> = Vec::new();
        for folder in self.folders()? {
            let agent = load(folder)?;
            if let Some(other) = agents.iter().find(|other| other.domain().name == agent.domain().name) {
                return Err(clash(&agent, &other.domain().folder));
            }
            agents.push(agent);
        }
        Ok(agents)
    }

    /// Each folder's files, and the key file, as they are now.
    fn stamps(&self, key_file: Option<&Path>) -> BTreeMap<PathBuf, Stamp> {
        let folders = self.folders().unwrap_or_default().into_iter().filter_map(|folder| match folder {
            Folder::Disk(path) => Some(path),
            Folder::Memory { .. } => None,
        });
        folders.chain(key_file.map(Path::to_owned)).map(|path| (path.clone(), stamp(&path))).collect()
    }
}

type Stamp = Vec<(PathBuf, u64, Option<SystemTime>)>;

/// Only the kinds of file that a domain is made of: the database may live in the same folder.
fn stamp(path: &Path) -> Stamp {
    let is_source = |file: &Path| {
        file == path
            || file.extension().is_some_and(|ending| {
                TEXT_ENDINGS.iter().chain(&WORKBOOKS).any(|known| ending.eq_ignore_ascii_case(known))
            })
    };
    let under = |root: &Path| {
        walkdir::WalkDir::new(root)
            .max_depth(DEEPEST_SOURCE)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter()
            .flatten()
    };
    let mut files: Vec<_> = under(path).collect();
    // A language's folder may be outside the domain's.
    let settings = files.iter().filter(|file| file.file_name() == DOMAIN_FILE);
    let languages: BTreeSet<PathBuf> = settings.filter_map(|file| Language::folder_named_in(file.path())).collect();
    files.extend(languages.iter().flat_map(|folder| under(folder)));
    let files = files.into_iter().filter(|file| file.file_type().is_file() && is_source(file.path()));
    files
        .filter_map(|file| file.metadata().ok().map(|about| (file.into_path(), about.len(), about.modified().ok())))
        .collect()
}

/// What the follower remembers from one look to the next.
#[derive(Default)]
struct Memory {
    held_back: HeldBack,
    /// The paths whose wait for a writer has been logged.
    waiting: BTreeSet<PathBuf>,
}

impl Memory {
    async fn is_being_written(&mut self, path: &Path, stamp: &Stamp) -> bool {
        let is_recent = |saved_at: &SystemTime| saved_at.elapsed().is_ok_and(|age| age < WAIT_FOR_WRITER);
        let recent = stamp.iter().filter(|(_, _, saved_at)| saved_at.as_ref().is_some_and(is_recent));
        let files: Vec<PathBuf> = recent.map(|(file, ..)| file.clone()).collect();
        let Ok(Some(file)) = compute(move || Ok(open_for_writing(&files))).await else {
            self.waiting.remove(path);
            return false;
        };
        if self.waiting.insert(path.to_owned()) {
            tracing::warn!(file = %file.display(), "not reloaded yet: a program has this file open for writing");
        }
        true
    }
}

impl Service {
    /// Starts following `source` and the key file.
    pub fn follow(self: &Arc<Self>, source: DomainSource, keys: KeySources) {
        let service = Arc::clone(self);
        let mut loaded = source.stamps(keys.file.as_deref());
        self.tasks.spawn(async move {
            let mut seen = loaded.clone();
            let mut memory = Memory::default();
            let mut rest = LOOK_EVERY;
            while service.pause(rest).await {
                let (source, key_file) = (source.clone(), keys.file.clone());
                let Ok(now) = compute(move || Ok(source.stamps(key_file.as_deref()))).await else { continue };
                rest = LOOK_EVERY.max(LOOK_EVERY_PER_FOLDER * if now == seen { now.len() as u32 } else { 0 });
                // A file is read only once it has stopped changing.
                for (path, stamp) in now.iter().filter(|(path, stamp)| seen.get(*path) == Some(stamp)) {
                    if loaded.get(path) == Some(stamp) || memory.is_being_written(path, stamp).await {
                        continue;
                    }
                    if service.reload(path, stamp, &keys, &mut memory.held_back).await {
                        loaded.insert(path.clone(), stamp.clone());
                    }
                }
                seen = now;
            }
        });
    }

    /// Returns false if it should be tried again although the files have not changed.
    async fn reload(self: &Arc<Self>, path: &Path, seen: &Stamp, keys: &KeySources, held_back: &mut HeldBack) -> bool {
        let result = if keys.file.as_deref() == Some(path) {
            keys.load().map(|keys| self.keys.store(Arc::new(keys)))
        } else {
            let root = path.to_owned();
            let reading = compute(move || Ok((load(Folder::Disk(root.clone())), stamp(&root))));
            let Some((loaded, _)) = reading.await.ok().filter(|(_, after)| after == seen) else { return false };
            match loaded.and_then(|agent| self.check_name(agent)).and_then(|agent| self.check_whole(agent, held_back)) {
                Ok(agent) => match self.install(agent).await {
                    Ok(()) => Ok(()),
                    Err(error) => {
                        self.trouble("reloading a domain", &error);
                        return false;
                    }
                },
                Err(error) => Err(error),
            }
        };
        match &result {
            Ok(()) => tracing::info!(path = %path.display(), "reloaded"),
            Err(error) => tracing::error!(%error, "not reloaded; the last good version goes on serving"),
        }
        self.metrics.reloads.with_label_values(&[if result.is_ok() { "done" } else { "failed" }]).inc();
        true
    }

    fn check_whole(&self, agent: Agent, held_back: &mut HeldBack) -> Result<Agent, DomainError> {
        let serving = self.domains.load().get(&agent.domain().name).map(|served| served.snapshot());
        held_back.check(&agent, serving.as_ref().map(|snapshot| &snapshot.agent))?;
        Ok(agent)
    }

    /// A copied folder must not take over the domain that it was copied from.
    fn check_name(&self, agent: Agent) -> Result<Agent, DomainError> {
        let serving =
            self.domains.load().get(&agent.domain().name).map(|served| served.snapshot().agent.domain().folder.clone());
        match serving.filter(|folder| *folder != agent.domain().folder && folder.read(DOMAIN_FILE).is_ok()) {
            Some(other) => Err(clash(&agent, &other)),
            None => Ok(agent),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_workbook_is_followed_and_a_database_is_not() {
        let folder = tempfile::tempdir().unwrap();
        ["flats.XLSX", "turnwise.db"].iter().for_each(|name| std::fs::write(folder.path().join(name), "").unwrap());
        let files = Vec::from_iter(stamp(folder.path()).into_iter().map(|(file, ..)| file));
        assert_eq!(files, [folder.path().join("flats.XLSX")]);
    }
}
