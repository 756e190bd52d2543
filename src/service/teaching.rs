//! Teaching the understander while it runs. Examples live in the database, so every replica learns them.

use std::sync::Arc;

use jiff::Timestamp;

use super::{Registry, Result, ServiceError};
use crate::act::{Act, ActType, parse_acts, write_acts};
use crate::assemble::Agent;
use crate::belief::{Cue, Reading, Situation};
use crate::dialogue::{InputError, check_acts};
use crate::domain::{Domain, fingerprint, fold};
use crate::store::StoredExample;
use crate::understand::Example;

pub const LONGEST_SENTENCE: usize = 300;
/// Every replica reads them all again at each change.
const MOST_TAUGHT: i64 = 10_000;

/// The same for every spelling of a sentence, and small enough for JavaScript to hold.
pub fn id_of(sentence: &str) -> i64 {
    (fingerprint(&[fold(sentence).trim_end_matches(['.', '?', '!', ' '])]) >> 11) as i64
}

pub(super) fn is_teachable(sentence: &str) -> bool {
    (1..=LONGEST_SENTENCE).contains(&sentence.trim().chars().count()) && !sentence.contains(char::is_control)
}

/// Whether all of an act means something from a caller, after some question. `null()` is meant to mean nothing.
pub(super) fn has_effect(domain: &Domain, act: &Act) -> bool {
    let today = domain.time_zone.to_datetime(Timestamp::now()).date();
    let questions = domain.slots.iter().map(|slot| Act::request(slot.name.clone()));
    std::iter::once(Act::bare(ActType::Hello)).chain(questions).any(|said| {
        let situation = Situation { said: &said, offered: None };
        let mut noise = Vec::new();
        let reading = Reading::of(domain, situation, today, std::slice::from_ref(act), 1.0, &mut noise);
        let is_meant_as_nothing = matches!(act.kind, ActType::Null | ActType::Silence);
        noise.is_empty() && (!reading.has(Cue::Null) || reading.waits || is_meant_as_nothing)
    })
}

/// The bot, understanding these examples in place of any that it was taught before.
pub(super) fn apply(mut agent: Agent, examples: &[StoredExample]) -> Agent {
    // How its dialogues end is no measure of a meaning: "get me the boss" always ends in a handoff.
    let example = |stored: &StoredExample| {
        Some(Example { text: stored.text.clone(), acts: parse_acts(&stored.act).ok()?, weight: 1.0 })
    };
    let examples: Vec<Example> = examples.iter().filter_map(example).collect();
    agent.manager.understander = Arc::new(agent.manager.understander.taught(agent.domain(), &examples));
    agent
}

impl Registry<'_> {
    pub async fn examples(&self) -> Result<Vec<StoredExample>> {
        Ok(self.store.read().await?.examples(self.name()).await?)
    }

    pub async fn teach(&self, text: &str, notation: &str) -> Result<StoredExample> {
        let example = self.example(text, notation)?;
        self.put_examples(std::slice::from_ref(&example)).await?;
        Ok(example)
    }

    /// A sentence and its meaning, checked and ready to store.
    pub(super) fn example(&self, text: &str, notation: &str) -> Result<StoredExample> {
        if !is_teachable(text) {
            return Err(ServiceError::invalid(
                "text",
                format!("a sentence of 1 to {LONGEST_SENTENCE} characters on one line"),
            ));
        }
        let acts = parse_acts(notation).map_err(|error| InputError::Invalid(format!("act: {error}")))?;
        check_acts(|| "act".into(), &acts)?;
        let checked = Example { text: text.into(), acts, weight: 1.0 }.checked(self.agent.domain());
        let Example { acts, .. } = checked.map_err(InputError::Invalid)?;
        if let Some(idle) = acts.iter().find(|act| !has_effect(self.agent.domain(), act)) {
            let expected = "what a caller can mean, such as inform(slot=value) or request(slot)";
            return Err(ServiceError::invalid("act", format!("{expected}; {idle} would do nothing")));
        }
        let act = write_acts(&acts);
        Ok(StoredExample { id: id_of(text), text: text.trim().into(), act, successes: 0, failures: 0 })
    }

    pub(super) async fn put_examples(&self, examples: &[StoredExample]) -> Result<()> {
        let (mut connection, mut policy_state) = self.open().await?;
        for example in examples {
            connection.put_example(self.name(), example).await?;
        }
        // Counted afterwards, since a sentence that is taught again takes no more room.
        if connection.count_examples(self.name()).await? > MOST_TAUGHT {
            let why = format!("a domain may be taught up to {MOST_TAUGHT} sentences; remove some first");
            return Err(ServiceError::Refused(why));
        }
        policy_state.examples += 1;
        let ids = Vec::from_iter(examples.iter().map(|example| example.id.to_string())).join(", ");
        self.close(connection, &policy_state, &format!("taught example {ids}")).await
    }

    pub async fn unteach(&self, id: i64) -> Result<()> {
        let (mut connection, mut policy_state) = self.open().await?;
        if !connection.remove_example(self.name(), id).await? {
            return Err(ServiceError::NotFound("example with this id".into()));
        }
        policy_state.examples += 1;
        self.close(connection, &policy_state, &format!("removed example {id}")).await
    }
}
