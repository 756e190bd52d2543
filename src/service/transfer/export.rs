//! A domain's stored dialogues as corpus calls, a page at a time.

use jiff::Timestamp;
use rayon::prelude::*;

use super::record::{FORMAT, Record, RecordedEpisode, RecordedEvent, RecordedForm};
use crate::act::{Act, Hypothesis};
use crate::corpus::{Call, Exchange};
use crate::dialogue::{Input, SubmitResult};
use crate::domain::Domain;
use crate::service::released::TOWN_FINGERPRINT;
use crate::service::{Reply, Result, ServiceError, StartRequest};
use crate::store::{Archived, Sensitivity, Store};

const PAGE: i64 = 200;
const WITHHELD: &str = "[withheld]";

/// How far an export has come, with the last key that it has looked at.
#[derive(Clone, Copy)]
enum Stage {
    Dialogues(i64),
    Erased(i64),
    Done,
}

/// A call, and what was withheld from it that the operator should hear of.
struct Exported {
    call: Call,
    is_unknown: bool,
    undelivered_withheld: usize,
}

pub struct Exporter {
    store: Store,
    domain: String,
    /// Of the domain's files as they are now.
    version: u64,
    /// Whether a slot is sensitive now, or ever was.
    is_sensitive: bool,
    sensitivity: Option<Sensitivity>,
    trusts_unknown: bool,
    withheld_as_unknown: usize,
    undelivered_withheld: usize,
    unreadable: Vec<(String, ServiceError)>,
    stage: Stage,
}

impl Exporter {
    pub fn new(store: Store, domain: &Domain) -> Self {
        let is_sensitive = domain.sensitive_slots().next().is_some();
        Self {
            store,
            domain: domain.name.clone(),
            version: domain.fingerprint,
            is_sensitive,
            sensitivity: None,
            trusts_unknown: false,
            withheld_as_unknown: 0,
            undelivered_withheld: 0,
            unreadable: Vec::new(),
            stage: Stage::Dialogues(i64::MIN),
        }
    }

    /// Takes the operator's word that no slot was sensitive before the database kept a record of that.
    pub fn trusting_unknown(self, trusts_unknown: bool) -> Self {
        Self { trusts_unknown, ..self }
    }

    /// How many dialogues so far were withheld only because nothing tells whether they are sensitive.
    pub fn withheld_as_unknown(&self) -> usize {
        self.withheld_as_unknown
    }

    /// How many forms that their back end does not have yet were withheld, and so cannot be sent from an import.
    pub fn undelivered_withheld(&self) -> usize {
        self.undelivered_withheld
    }

    /// The ids of the dialogues so far that were left out because they cannot be read, each with the reason.
    pub fn unreadable(&self) -> &[(String, ServiceError)] {
        &self.unreadable
    }

    /// Whether it is older than the record of sensitive slots, and was held under files that we have not seen.
    fn is_unknown(&self, started_at: i64, events: &[RecordedEvent]) -> bool {
        let record = self.sensitivity.as_ref();
        if self.trusts_unknown || record.is_some_and(|record| record.covers(started_at)) {
            return false;
        }
        let seen = [Some(self.version), Some(TOWN_FINGERPRINT), record.map(|record| record.first_version)];
        !events.iter().all(|event| seen.contains(&Some(event.state.0.dialogue.domain_fingerprint())))
    }

    /// Every dialogue, and then the episodes of erased ones as calls with no turns. `None` at the end.
    pub async fn page(&mut self) -> Result<Option<Vec<Call>>> {
        let mut connection = self.store.read().await?;
        let dialogues = match self.stage {
            Stage::Dialogues(after) => {
                let page = connection.archive(&self.domain, after, PAGE).await?;
                self.stage = page.last_key.map_or(Stage::Erased(i64::MIN), Stage::Dialogues);
                // Read after the page, so that it has every slot that was sensitive when the page was stored.
                self.sensitivity = connection.status(&self.domain).await?.policy_state.sensitivity;
                self.is_sensitive |= self.sensitivity.as_ref().is_some_and(|record| !record.slots.is_empty());
                let mut dialogues = page.dialogues;
                // A dialogue that was erased between two queries has no events to show.
                let is_erased = |archived: &Archived| archived.events.first().is_none_or(|start| start.reply.is_none());
                dialogues.retain(|(_, read)| !read.as_ref().is_ok_and(is_erased));
                dialogues
            }
            Stage::Erased(after) => {
                let page = connection.archive_erased(&self.domain, after, PAGE).await?;
                self.stage = page.last_key.map_or(Stage::Done, Stage::Erased);
                page.dialogues
            }
            Stage::Done => return Ok(None),
        };
        let export = |read: crate::store::Result<Archived>| self.export(read?);
        let results: Vec<_> = dialogues.into_par_iter().map(|(id, read)| (id, export(read))).collect();
        let mut calls = Vec::new();
        for (id, result) in results {
            match result {
                Ok(exported) => {
                    self.withheld_as_unknown += usize::from(exported.is_unknown);
                    self.undelivered_withheld += exported.undelivered_withheld;
                    calls.push(exported.call);
                }
                Err(error) => self.unreadable.push((id, error)),
            }
        }
        Ok(Some(calls))
    }

    fn export(&self, archived: Archived) -> Result<Exported> {
        let start: Option<StartRequest> =
            archived.events.first().and_then(|start| start.request.as_deref()).map(serde_json::from_str).transpose()?;
        let start = start.unwrap_or_default();
        let (mut turns, mut last) = (Vec::new(), None);
        for event in archived.events.iter().filter(|event| event.kind.has_reply()) {
            let reply = Reply(event.reply.clone().unwrap_or_default()).view()?;
            if let Some(earlier) = last.replace(reply) {
                let mut input: Input = serde_json::from_str(event.real_input().unwrap_or_default())?;
                let (said, prompt) = input.said.take().map_or((earlier.act, Some(earlier.text)), |said| (said, None));
                turns.push(Exchange { said, prompt, input, label: None });
            }
        }
        let mut record = Record {
            format: FORMAT,
            domain: self.domain.clone(),
            key: archived.key.to_string(),
            policy: archived.policy,
            events: archived.events.into_iter().map(RecordedEvent::of).collect::<Result<_>>()?,
            episodes: archived.episodes.into_iter().map(RecordedEpisode::of).collect::<Result<_>>()?,
            submissions: archived.submissions.into_iter().map(RecordedForm::of).collect::<Result<_>>()?,
        };
        let mut call = Call {
            id: archived.id,
            started: Timestamp::from_millisecond(archived.started_at).ok(),
            learn: start.learn.unwrap_or(true),
            time_zone: start.time_zone,
            slots: start.slots,
            turns,
            last_said: last.map(|reply| reply.act),
            outcome: record.events.last().and_then(|event| event.state.0.outcome).map(|(outcome, _)| outcome),
            record: None,
        };
        let is_unknown = !self.is_sensitive && self.is_unknown(archived.started_at, &record.events);
        let mut undelivered_withheld = 0;
        if self.is_sensitive || is_unknown {
            record.events.clear();
            undelivered_withheld = record.submissions.drain(..).filter(|form| form.status.is_owed()).count();
            withhold(&mut call);
        }
        call.record = Some(serde_json::value::to_raw_value(&record)?);
        Ok(Exported { call, is_unknown, undelivered_withheld })
    }
}

/// A sensitive value may be in any sentence or key, and may be misheard into any slot and read back from there.
/// So the turns keep only their shape.
fn withhold(call: &mut Call) {
    let mask = |act: &mut Act| {
        act.items.iter_mut().filter_map(|item| item.value.as_mut()).for_each(|value| *value = WITHHELD.into())
    };
    call.slots.values_mut().for_each(|value| *value = WITHHELD.into());
    call.last_said.iter_mut().for_each(mask);
    for Exchange { said, prompt, input, .. } in &mut call.turns {
        mask(said);
        *prompt = None;
        let masked = |mut hypothesis: Hypothesis| {
            hypothesis.acts.iter_mut().flatten().for_each(mask);
            Hypothesis { text: hypothesis.text.map(|_| WITHHELD.into()), ..hypothesis }
        };
        let hypotheses = input.hypotheses.take().unwrap_or_default().into_iter().map(masked).collect();
        // A back end's data, choices and words may repeat any value.
        let result =
            input.result.take().map(|result| SubmitResult { slot: result.slot, ..SubmitResult::of(result.status) });
        *input = Input { result, scale: input.scale, ..Input::of(hypotheses) };
    }
}
