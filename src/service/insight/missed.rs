//! The sentences that were not understood, and are still worth teaching.

use std::cmp::Reverse;

use foldhash::HashMap;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::dialogue::Input;
use crate::domain::QUALIFIER;
use crate::service::lineup::Lineup;
use crate::service::saved::DialogueSnapshot;
use crate::service::teaching::{id_of, is_teachable};
use crate::service::{Access, Registry, Result, Served, Service, ServiceError, compute};
use crate::store::decode;
use crate::store::insight::MissedTurn;

pub(super) const TURNS_READ: i64 = 2000;
/// Also the most that are dismissed at once.
pub const SENTENCES_LISTED: usize = 100;

/// A sentence, with the last time that it was said.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "MissedSentence")]
pub struct Missed {
    id: i64,
    text: String,
    count: usize,
    #[schemars(with = "String", extend("format" = "date-time"))]
    at: Timestamp,
    /// In which it was last said.
    dialogue: String,
    turn: i64,
}

/// A sentence, with the input that it was last in and the dialogue before that.
struct Miss {
    listed: Missed,
    input: Input,
    head_before: Option<Vec<u8>>,
}

/// The commonest first. The turns come newest first.
fn by_sentence(turns: Vec<MissedTurn>, task: Option<&str>) -> Vec<Miss> {
    // A sentence is for whoever missed it to be taught: the bot, or one task. One that got a guess is not listed.
    let is_own_miss = |saved: DialogueSnapshot| saved.dialogue.has_missed() && saved.dialogue.task() == task;
    let mut sentences = HashMap::default();
    for MissedTurn { dialogue, turn, at, input, head, head_before, .. } in turns {
        let Ok(input) = serde_json::from_str::<Input>(&input) else { continue };
        let Some(text) = input.sentence().map(str::trim).filter(|text| is_teachable(text)) else { continue };
        if decode(&head).is_ok_and(is_own_miss) {
            let listed = Missed { id: id_of(text), text: text.into(), count: 0, at, dialogue, turn };
            sentences.entry(listed.id).or_insert(Miss { listed, input, head_before }).listed.count += 1;
        }
    }
    let mut sentences = Vec::from_iter(sentences.into_values());
    sentences.sort_by_key(|Miss { listed, .. }| Reverse((listed.count, listed.at, listed.turn)));
    sentences
}

impl Service {
    /// The commonest first, without those that were taught or dismissed, or that would be understood if clearly heard.
    pub async fn missed(&self, access: &Access, served: &Served) -> Result<Vec<Missed>> {
        let (domain, task) = served.name.split_once(QUALIFIER).map_or((&*served.name, None), |it| (it.0, Some(it.1)));
        let lineup = Lineup::of(&*self.domain(access, domain)?);
        let turns = self.store.read().await?.missed_turns(domain, TURNS_READ).await?;
        let task = task.map(str::to_owned);
        let mut misses = compute(move || Ok(by_sentence(turns, task.as_deref()))).await?;

        let ids = Vec::from_iter(misses.iter().map(|miss| miss.listed.id));
        let mut settled = self.store.read().await?.dismissed_among(&served.name, &ids).await?;
        settled.extend(self.store.read().await?.examples(&served.name).await?.iter().map(|example| example.id));
        misses.retain(|miss| !settled.contains(&miss.listed.id));
        compute(move || {
            let bot = lineup.bot(None);
            let is_still_missed = |miss: &Miss| {
                let before = miss.head_before.as_ref().and_then(|head| decode::<DialogueSnapshot>(head).ok());
                before.is_some_and(|before| bot.still_misses(&before.dialogue, &miss.input, miss.listed.at))
            };
            Ok(misses.into_iter().filter(is_still_missed).take(SENTENCES_LISTED).map(|miss| miss.listed).collect())
        })
        .await
    }
}

impl Registry<'_> {
    /// Only the ids are kept, so the words still go when their dialogues go.
    pub async fn dismiss_missed(&self, ids: &[i64]) -> Result<()> {
        if !(1..=SENTENCES_LISTED).contains(&ids.len()) {
            return Err(ServiceError::invalid("ids", format!("1 to {SENTENCES_LISTED} sentences")));
        }
        self.put_dismissed(ids, &format!("dismissed {} missed sentences", ids.len())).await
    }

    pub(super) async fn put_dismissed(&self, ids: &[i64], action: &str) -> Result<()> {
        let (mut connection, policy_state) = self.open().await?;
        for &id in ids {
            connection.dismiss_suggestion(self.name(), id).await?;
        }
        self.close(connection, &policy_state, action).await
    }
}
