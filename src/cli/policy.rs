//! `turnwise policy`.

use std::path::{Path, PathBuf};

use anyhow::Context;

use super::database::{StoredTask, actor, require_one_policy};
use super::terminal::{print, print_json, read_text, write_json};
use crate::policy::PolicyFile;
use crate::service::{Registry, retrain};
use crate::store::{PolicyInfo, PolicyState};

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: StoredTask,
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// The stored versions, newest first
    List,
    /// One version, or the live one with its canary
    Show { version: Option<i64> },
    /// Estimate a version against another, or against the live one
    Compare { version: i64, other: Option<i64> },
    /// Write a version, or the live one, as a policy file
    Export {
        version: Option<i64>,
        /// Instead of standard output
        #[arg(long, value_name = "FILE")]
        out: Option<PathBuf>,
    },
    /// Add a policy file as a candidate
    Import { file: PathBuf },
    /// Make a version live, unless the log shows it to be worse
    Promote {
        version: i64,
        /// Even then
        #[arg(long)]
        force: bool,
    },
    /// Go back to a version, by default the one that was live before the last was chosen
    Rollback { version: Option<i64> },
    /// Stop online learning
    Freeze,
    /// Resume online learning
    Resume,
    /// Let a version hold a share of the dialogues
    Canary {
        version: i64,
        #[arg(long, default_value_t = 0.1)]
        share: f64,
    },
    /// Withdraw the canary
    Withdraw,
    /// The latest admin actions
    Audit,
}

pub fn read_policy(path: &Path) -> anyhow::Result<PolicyFile> {
    PolicyFile::from_json(&read_text(path)?).with_context(|| path.display().to_string())
}

fn show(as_json: bool, value: &impl serde::Serialize, text: String) -> anyhow::Result<()> {
    if as_json { print_json(value) } else { print(text) }
}

fn table(policies: &[PolicyInfo], policy_state: &PolicyState) -> String {
    let row = |info: &PolicyInfo| {
        let roles = [
            (Some(policy_state.live), "live"),
            (Some(policy_state.baseline), "baseline"),
            (policy_state.canary.map(|canary| canary.version), "canary"),
        ];
        let roles: Vec<&str> =
            roles.iter().filter(|(version, _)| *version == Some(info.version)).map(|(_, role)| *role).collect();
        let (origin, created) = (format!("{:?}", info.origin).to_lowercase(), info.created_at.strftime("%F %T"));
        format!(
            "\n{:>7}  {:14} {origin:10} {created}  {:>9}  {}",
            info.version,
            roles.join(","),
            info.dialogues_learnt,
            info.note
        )
        .trim_end()
        .to_owned()
    };
    format!(
        "version  role           origin     created (UTC)        dialogues  note{}",
        policies.iter().map(row).collect::<String>()
    )
}

pub async fn run(args: Args) -> anyhow::Result<()> {
    let (store, agent) = args.target.open().await?;
    // A bot has an audit trail of its own, for its exports, erasures and examples.
    if !matches!(args.action, Action::Audit) {
        require_one_policy(&agent)?;
    }
    let actor = actor();
    let registry = Registry::new(&store, &agent, &actor);
    let policy_state = registry.existing().await?;
    match args.action {
        Action::List => {
            let policies = registry.list().await?;
            return show(args.json, &policies, table(&policies, &policy_state));
        }
        Action::Show { version: Some(version) } => {
            return print(serde_json::to_string_pretty(&registry.stored(version).await?.0)?);
        }
        Action::Show { version: None } => return print(serde_json::to_string_pretty(&registry.overview().await?)?),
        Action::Compare { version, other } => {
            let comparison = retrain::compare(&registry, version, other.unwrap_or(policy_state.live)).await?;
            return show(args.json, &comparison, comparison.to_string());
        }
        Action::Export { version, out } => {
            let (_, file) = registry.stored(version.unwrap_or(policy_state.live)).await?;
            return out.map_or_else(|| print_json(&file), |path| write_json(&path, &file));
        }
        Action::Import { file } => {
            let info = registry.import(&read_policy(&file)?).await?;
            return show(
                args.json,
                &info,
                format!(
                    "Imported as version {}. It serves no one until it is promoted or made a canary.",
                    info.version
                ),
            );
        }
        Action::Audit => {
            let entries = registry.audit(None, None).await?.entries;
            let lines: Vec<String> = entries
                .iter()
                .map(|entry| format!("{}  {}: {}", entry.at.strftime("%F %T"), entry.actor, entry.action))
                .collect();
            return show(args.json, &entries, lines.join("\n"));
        }
        Action::Promote { version, force } => registry.promote(version, force).await?,
        Action::Rollback { version } => registry.roll_back(version).await?,
        Action::Freeze => registry.set_frozen(true).await?,
        Action::Resume => registry.set_frozen(false).await?,
        Action::Canary { version, share } => {
            registry.start_canary(version, share).await?;
            if let Some(replaced) = policy_state.canary {
                eprintln!("This ends the trial of version {}.", replaced.version);
            }
        }
        Action::Withdraw => registry.withdraw_canary().await?,
    }
    let now = registry.policy_state().await?;
    let canary = now
        .canary
        .map(|canary| format!(" Version {} is a canary for {}% of dialogues.", canary.version, 100.0 * canary.share));
    let text = format!(
        "Version {} is live, and {}.{}",
        now.live,
        if now.frozen { "frozen" } else { "learning" },
        canary.unwrap_or_default()
    );
    show(args.json, &registry.overview().await?, text)
}
