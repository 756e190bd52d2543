//! The sentences that were not understood, and are still worth teaching.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::act::Text;
use crate::dialogue::Input;
use crate::domain::QUALIFIER;
use crate::service::saved::DialogueSnapshot;
use crate::service::teaching::id_of;
use crate::service::{Registry, Result};
use crate::store::decode;
use crate::store::insight::MissedTurn;

pub(super) const TURNS_READ: i64 = 2000;
const SENTENCES_LISTED: usize = 100;

/// A sentence, with the last time that it was said.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MissedSentence")]
pub struct Missed {
    #[schemars(with = "String")]
    text: Text,
    count: usize,
    #[schemars(with = "String", extend("format" = "date-time"))]
    at: Timestamp,
    /// In which it was last said.
    dialogue: String,
    turn: i64,
}

fn top_sentence(input: &str) -> Option<Text> {
    serde_json::from_str::<Input>(input).ok()?.hypotheses?.into_iter().next()?.text
}

impl Registry<'_> {
    /// The commonest first, without those that have been taught since.
    pub async fn missed(&self) -> Result<Vec<Missed>> {
        let taught: HashSet<i64> = self.examples().await?.iter().map(|example| example.id).collect();
        let (domain, task) =
            self.name().split_once(QUALIFIER).map_or((self.name(), None), |(bot, task)| (bot, Some(task)));
        let mut turns = self.store.read().await?.missed_turns(domain, TURNS_READ, false).await?;
        // A sentence is for whoever missed it to be taught: the bot, or one task. One that got a guess is not listed.
        let is_own_miss = |saved: DialogueSnapshot| saved.dialogue.has_missed() && saved.dialogue.task() == task;
        turns.retain(|turn| decode(&turn.head).is_ok_and(is_own_miss));
        let mut sentences = HashMap::default();
        for MissedTurn { dialogue, turn, at, input, .. } in turns {
            let Some(text) = top_sentence(&input) else { continue };
            sentences.entry(id_of(&text)).or_insert(Missed { text, count: 0, at, dialogue, turn }).count += 1;
        }
        sentences.retain(|id, _| !taught.contains(id));
        let mut sentences: Vec<Missed> = sentences.into_values().collect();
        sentences.sort_by_key(|missed| Reverse((missed.count, missed.at, missed.turn)));
        sentences.truncate(SENTENCES_LISTED);
        Ok(sentences)
    }
}
