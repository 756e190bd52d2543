//! Tells a file that is half written from one that is ready to go live.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::assemble::Agent;
use crate::domain::{Cut, Domain, DomainError, Outline};

/// One of `files` that another process has open for writing. Only Linux tells, and only of processes that we may see.
pub fn open_for_writing(files: &[PathBuf]) -> Option<PathBuf> {
    let files: Vec<PathBuf> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
    let is_another = |process: &fs::DirEntry| {
        process.file_name().to_string_lossy().parse::<u32>().is_ok_and(|id| id != std::process::id())
    };
    let processes = fs::read_dir("/proc").ok()?.flatten().filter(is_another);
    let descriptors = processes.filter_map(|process| fs::read_dir(process.path().join("fd")).ok()).flatten().flatten();
    descriptors.into_iter().find_map(|descriptor| {
        let file = fs::read_link(descriptor.path()).ok().filter(|file| files.contains(file))?;
        // The link's own permissions are the mode that the file was opened in.
        (!descriptor.metadata().ok()?.permissions().readonly()).then_some(file)
    })
}

/// The files that were held back for having lost their last lines, each with the time at which it was saved.
#[derive(Default)]
pub struct HeldBack(HashMap<String, (Outline, Option<SystemTime>)>);

impl HeldBack {
    /// Refuses a domain with a file that seems cut off. Saving the same text again shows that it is meant.
    pub fn check(&mut self, new: &Agent, serving: Option<&Agent>) -> Result<(), DomainError> {
        let domains = || new.with_tasks().map(Agent::domain);
        let earlier = |new: &Domain| serving?.with_tasks().map(Agent::domain).find(|old| old.name == new.name);
        // Every task is looked at, so that all which are held back can be saved again at once.
        let refusals = Vec::from_iter(domains().filter_map(|domain| self.refusal(domain, earlier(domain))));
        refusals.into_iter().next().map_or(Ok(()), Err)?;
        self.0.retain(|file, _| domains().flat_map(|domain| &domain.outlines).all(|outline| outline.file != *file));
        Ok(())
    }

    fn refusal(&mut self, new: &Domain, serving: Option<&Domain>) -> Option<DomainError> {
        let is_new = |cut: &DomainError| serving.is_none_or(|serving| serving.catalog.cut_row.as_ref() != Some(cut));
        let mut refusal = new.catalog.cut_row.clone().filter(is_new);
        for outline in &new.outlines {
            let earlier = serving.and_then(|serving| serving.outlines.iter().find(|old| old.file == outline.file));
            let message = match earlier.and_then(|earlier| outline.cut_from(earlier)) {
                Some(Cut::InALine) => {
                    "it has become shorter and stops in the middle of a line, as if half written; if it is whole, \
                     end it with a line break"
                }
                Some(Cut::BetweenLines) if !self.is_saved_again(outline) => {
                    "it has lost its last lines, as if half written; if that is meant, save it again or touch it"
                }
                _ => continue,
            };
            refusal.get_or_insert(DomainError::in_file(&outline.file, message));
        }
        refusal
    }

    fn is_saved_again(&mut self, outline: &Outline) -> bool {
        let saved_at = Path::new(&outline.file).metadata().and_then(|about| about.modified()).ok();
        match self.0.get(&outline.file) {
            Some((held, held_at)) if held == outline => *held_at != saved_at,
            _ => {
                self.0.insert(outline.file.clone(), (outline.clone(), saved_at));
                false
            }
        }
    }
}
