//! The flags of the commands that work on stored calls.

use super::domain::DomainArgs;
use crate::assemble::Agent;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Database {
    /// postgres://… or sqlite://…; DATABASE_URL works too [default: sqlite://turnwise.db]
    #[arg(long, env = "TURNWISE_DATABASE", hide_env_values = true, value_name = "URL", global = true)]
    database: Option<String>,
}

impl Database {
    pub fn url(&self) -> String {
        let from_platform = || std::env::var("DATABASE_URL").ok().filter(|url| !url.is_empty());
        self.database.clone().or_else(from_platform).unwrap_or_else(|| "sqlite://turnwise.db".into())
    }
}

#[derive(clap::Args)]
pub struct StoredDomain {
    #[command(flatten)]
    domain: DomainArgs,
    #[command(flatten)]
    database: Database,
}

impl StoredDomain {
    /// A missing SQLite file is made only with `create`: otherwise it is likely a slip in the path.
    pub async fn open(&self, create: bool) -> anyhow::Result<(Store, Agent)> {
        let agent = Agent::load(self.domain.stored_folder()?)?;
        Ok((Store::open(&self.database.url(), create).await?, agent))
    }
}

/// Who the audit trail names.
pub fn actor() -> String {
    std::env::var("USER").map_or("command line".into(), |user| format!("command line ({user})"))
}
