//! How every command names its domain.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};

use crate::assemble::Agent;
use crate::domain::{DOMAIN_FILE, DomainError, Folder, read_toml};

#[derive(Clone, clap::Args)]
pub struct DomainArgs {
    /// A domain's folder, or the name of a domain that is in --domains or bundled
    #[arg(long, value_name = "DIR|NAME", global = true)]
    pub domain: Option<String>,
    /// A folder of domain folders, or one domain folder [default: the bundled domains]
    #[arg(long, env = "TURNWISE_DOMAINS", value_name = "DIR", global = true)]
    pub domains: Option<PathBuf>,
}

impl DomainArgs {
    /// The domain that `--domain` names, or else the only one in `--domains`.
    fn chosen(&self) -> anyhow::Result<Option<Folder>> {
        let Some(name) = &self.domain else {
            return Ok(<[Folder; 1]>::try_from(self.own_folders()?).ok().map(|[only]| only));
        };
        self.find(name).map(Some)
    }

    pub fn folder(&self) -> anyhow::Result<Folder> {
        self.chosen()?.context("--domain: expected the folder or the name of a domain")
    }

    pub fn folder_or(&self, default: &str) -> anyhow::Result<Folder> {
        self.chosen()?.map_or_else(|| self.find(default), Ok)
    }

    pub fn agent(&self) -> anyhow::Result<Agent> {
        Ok(Agent::load(self.folder()?)?)
    }

    /// Like `folder`, but a bundled domain never stands in for one that `--domains` lacks: stored calls
    /// would be read with the wrong slots, and the wrong idea of which are sensitive.
    pub fn stored_folder(&self) -> anyhow::Result<Folder> {
        match (self.folder()?, &self.domains) {
            (Folder::Memory { name, .. }, Some(root)) => Err(absent(&name, root, &self.own_names()?)),
            (folder, _) => Ok(folder),
        }
    }

    /// What a server calls the domain. It may serve one that is not on this machine.
    pub fn served_name_or(&self, default: &str) -> anyhow::Result<String> {
        match (self.folder_or(default), &self.domain) {
            (Ok(folder), _) => Ok(declared_name(&folder)?),
            (Err(_), Some(name)) => Ok(name.clone()),
            (Err(error), None) => Err(error),
        }
    }

    fn own_folders(&self) -> Result<Vec<Folder>, DomainError> {
        self.domains.as_deref().map_or(Ok(Vec::new()), Folder::all_under)
    }

    /// Looks in `--domains`, then for a folder, then among the bundled domains.
    fn find(&self, name: &str) -> anyhow::Result<Folder> {
        let own = self.own_folders()?;
        let is_called = |folder: &&Folder| declared_name(folder).is_ok_and(|declared| declared == name);
        if let Some(folder) = own.iter().find(is_called) {
            return Ok(folder.clone());
        }
        let is_folder = Path::new(name).join(DOMAIN_FILE).exists();
        let Some(root) = self.domains.as_ref().filter(|_| !is_folder) else { return Ok(Folder::locate(name)?) };
        // A domain whose name cannot be read is an error here, since it may be the one that is meant.
        let names = self.own_names()?;
        Folder::locate(name).map_err(|_| absent(name, root, &names))
    }

    fn own_names(&self) -> Result<Vec<String>, DomainError> {
        self.own_folders()?.iter().map(declared_name).collect()
    }
}

fn absent(name: &str, root: &Path, names: &[String]) -> anyhow::Error {
    anyhow!("{}: no domain is called \"{name}\"; expected one of: {}", root.display(), names.join(", "))
}

/// Reads no more than the name, since loading a domain indexes its whole catalog.
fn declared_name(folder: &Folder) -> Result<String, DomainError> {
    #[derive(serde::Deserialize)]
    struct Named {
        name: String,
    }
    let text = folder.read(DOMAIN_FILE)?;
    read_toml(&folder.path_of(DOMAIN_FILE), &text).map(|Named { name }| name)
}
