//! The flags of the commands that work on stored calls.

use anyhow::{Context, ensure};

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

/// A domain, or one of a bot's tasks.
#[derive(clap::Args)]
pub struct StoredTask {
    #[command(flatten)]
    domain: StoredDomain,
    /// One of a bot's tasks; each has its own policy
    #[arg(long, value_name = "NAME", global = true)]
    task: Option<String>,
}

fn task_names(bot: &Agent) -> String {
    Vec::from_iter(bot.domain().tasks.iter().map(|task| task.name.as_str())).join(", ")
}

/// Which of a bot's tasks `--task` names.
pub fn task_index(agent: &Agent, task: &str) -> anyhow::Result<usize> {
    let name = &agent.domain().name;
    ensure!(!agent.tasks.is_empty(), "--task: \"{name}\" is no bot, and has no tasks");
    let unknown = || format!("--task: \"{name}\" has no task \"{task}\"; expected one of: {}", task_names(agent));
    agent.domain().task_index(task).with_context(unknown)
}

impl StoredTask {
    /// The task that is named, or else the whole domain.
    pub async fn open(&self) -> anyhow::Result<(Store, Agent)> {
        let (store, mut agent) = self.domain.open(false).await?;
        let Some(task) = &self.task else { return Ok((store, agent)) };
        let index = task_index(&agent, task)?;
        Ok((store, agent.tasks.swap_remove(index)))
    }
}

/// Refuses a bot where one policy is meant.
pub fn require_one_policy(agent: &Agent) -> anyhow::Result<()> {
    let name = &agent.domain().name;
    ensure!(
        agent.tasks.is_empty(),
        "--task: each task of \"{name}\" has its own policy; expected one of: {}",
        task_names(agent)
    );
    Ok(())
}

/// Who the audit trail names.
pub fn actor() -> String {
    std::env::var("USER").map_or("command line".into(), |user| format!("command line ({user})"))
}
