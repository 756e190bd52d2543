//! `turnwise examples`.

use std::path::PathBuf;

use anyhow::bail;

use super::database::{StoredDomain, actor};
use super::draft::{Draft, Readers};
use super::terminal::print;
use crate::act::{ActType, parse_acts, write_acts};
use crate::domain::{Domain, Folder};
use crate::service::sentence_id;
use crate::store::StoredExample;
use crate::understand::{EXAMPLES_FILE, Example};

/// An example has proved wrong once this many of its calls have failed, and they outnumber the rest by the second figure.
const LEAST_FAILURES: i64 = 3;
const FAILURES_A_SUCCESS: i64 = 2;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    target: StoredDomain,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Add what a server was taught to the examples.jsonl of the domain, and of each of a bot's tasks
    Export,
}

/// One folder's file, with the taught examples that it lacked.
struct Merged {
    path: PathBuf,
    text: String,
    added: usize,
    /// Each sentence that was left out, and why.
    left_out: Vec<String>,
}

/// A call that asks for a person or gives up is a failure however well it was understood.
fn has_proved_wrong(stored: &StoredExample, example: &Example) -> bool {
    let ends_call =
        example.acts.iter().any(|act| matches!(act.kind, ActType::Handoff | ActType::Cancel | ActType::Bye));
    !ends_call && stored.failures >= LEAST_FAILURES && stored.failures > FAILURES_A_SUCCESS * stored.successes
}

/// The line that an example adds to a file, if the file lacks it, or else why it must add none.
fn line_for(domain: &Domain, stored: &StoredExample, present: &[Example]) -> Result<Option<String>, String> {
    let acts = parse_acts(&stored.act).map_err(|error| error.to_string())?;
    let example = Example { text: stored.text.clone(), acts, weight: 1.0 }.checked(domain)?;
    let same_words = || present.iter().filter(|known| sentence_id(&known.text) == stored.id);
    if same_words().any(|known| known.acts == example.acts) {
        Ok(None)
    } else if let Some(known) = same_words().next() {
        Err(format!("it was taught as {}, but the file has it as {}", stored.act, write_acts(&known.acts)))
    } else if has_proved_wrong(stored, &example) {
        Err(format!("{} of its {} calls failed", stored.failures, stored.failures + stored.successes))
    } else {
        let quoted = |text: &str| serde_json::Value::from(text);
        Ok(Some(format!("{{\"text\": {}, \"act\": {}}}\n", quoted(&example.text), quoted(&write_acts(&example.acts)))))
    }
}

fn merge(domain: &Domain, taught: &[StoredExample]) -> anyhow::Result<Merged> {
    let Folder::Disk(folder) = &domain.folder else {
        bail!("--domain: \"{}\" is bundled, and has no folder to write to; expected a copy of it on disk", domain.name);
    };
    let text = domain.folder.read_if_present(EXAMPLES_FILE)?.unwrap_or_default();
    let present = Example::read_all(domain, &domain.folder.path_of(EXAMPLES_FILE), &text)?;
    let mut merged = Merged { path: folder.join(EXAMPLES_FILE), text, added: 0, left_out: Vec::new() };
    if !merged.text.is_empty() && !merged.text.ends_with('\n') {
        merged.text.push('\n');
    }
    for stored in taught {
        match line_for(domain, stored, &present) {
            Ok(None) => {}
            Ok(Some(line)) => {
                merged.text.push_str(&line);
                merged.added += 1;
            }
            Err(why) => merged.left_out.push(format!("Left out {:?}: {why}", stored.text)),
        }
    }
    Ok(merged)
}

/// A file that is there keeps its permissions.
fn draft_of(merged: &Merged) -> anyhow::Result<Draft> {
    let draft = Draft::new(&merged.path, Readers::Anyone)?;
    if let Ok(about) = merged.path.metadata() {
        draft.file().set_permissions(about.permissions())?;
    }
    Ok(draft)
}

pub async fn run(Args { action: Action::Export, target }: Args) -> anyhow::Result<()> {
    let (store, agent) = target.open(false).await?;
    // Every file is read and opened before any is replaced, so that a fault in one leaves all as they were.
    let mut files = Vec::new();
    for domain in std::iter::once(&agent).chain(&agent.tasks).map(|agent| agent.domain()) {
        let merged = merge(domain, &store.read().await?.examples(&domain.name).await?)?;
        files.push(((merged.added > 0).then(|| draft_of(&merged)).transpose()?, merged));
    }
    let mut added = 0;
    for (draft, merged) in files {
        merged.left_out.iter().for_each(|why| eprintln!("{}: {why}", merged.path.display()));
        if let Some(draft) = draft {
            draft.write(merged.text.as_bytes())?;
            eprintln!("{}: {} more", merged.path.display(), merged.added);
            added += merged.added;
        }
    }
    if added > 0 {
        store.write().await?.record(&agent.domain().name, &actor(), &format!("exported {added} examples")).await?;
    }
    print(format!("Added {added} examples."))
}
