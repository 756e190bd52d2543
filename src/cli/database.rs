//! The flags of the commands that work on stored calls.

use std::path::PathBuf;

use crate::assemble::Agent;
use crate::service::DomainSource;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Database {
    /// postgres://… or sqlite://…; DATABASE_URL works too [default: sqlite://turnwise.db]
    #[arg(long, env = "TURNWISE_DATABASE", hide_env_values = true, value_name = "URL", global = true)]
    database: Option<String>,
    /// A folder of domain folders, or one domain folder [default: the bundled domains]
    #[arg(long, env = "TURNWISE_DOMAINS", value_name = "DIR", global = true)]
    pub domains: Option<PathBuf>,
}

impl Database {
    pub fn url(&self) -> String {
        let from_platform = || std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty());
        self.database.clone().or_else(from_platform).unwrap_or_else(|| "sqlite://turnwise.db".into())
    }
}

#[derive(clap::Args)]
pub struct StoredDomain {
    /// The domain's name, or its folder
    #[arg(long, value_name = "NAME", global = true)]
    domain: Option<String>,
    #[command(flatten)]
    database: Database,
}

impl StoredDomain {
    /// A missing SQLite file is made only with `create`: otherwise it is likely a slip in the path.
    pub async fn open(&self, create: bool) -> anyhow::Result<(Store, Agent)> {
        let Some(name) = &self.domain else { anyhow::bail!("--domain: expected the name of a domain") };
        let agent = match &self.database.domains {
            None => Agent::load(crate::domain::Folder::locate(name)?)?,
            folder => DomainSource(folder.clone()).find(name)?,
        };
        Ok((Store::open(&self.database.url(), create).await?, agent))
    }
}

/// Who the audit trail names.
pub fn actor() -> String {
    std::env::var("USER").map_or("command line".into(), |user| format!("command line ({user})"))
}
