//! Reads what the first release wrote: its snapshots, and export format 1.
//!
//! That format held snapshots, decisions and episodes as they lay in memory. The last two have not changed since.

use jiff::Timestamp;
use serde::Deserialize;

use super::transfer::record::{
    FORMAT, Opaque, Record, RecordedEpisode, RecordedEvent, RecordedForm, RecordedStep, raw,
};
use crate::dialogue::{DialogueV1, Outcome};
use crate::domain::{Domain, FormStatus};
use crate::learn::Episode;
use crate::service::saved::{Arm, DialogueSnapshot, Expiry, LearningRecord, Source};
use crate::service::{Result, ServiceError, submissions};
use crate::store::EventKind;

/// The bundled `town` as it was released. It had no sensitive slot, and its files are gone once the program is replaced.
pub const TOWN_FINGERPRINT: u64 = 0x00b7_01ad_80aa_5afd;

#[derive(Deserialize)]
pub struct SnapshotV1 {
    dialogue: DialogueV1,
    arm: Arm,
    policy: i64,
    expiry: Option<Expiry>,
    outcome: Option<(Outcome, Source)>,
    taught: Vec<i64>,
}

impl From<SnapshotV1> for DialogueSnapshot {
    fn from(SnapshotV1 { dialogue, arm, policy, expiry, outcome, taught }: SnapshotV1) -> Self {
        Self { expiry, outcome, taught, ..Self::new(dialogue.into(), arm, policy) }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordV1 {
    #[serde(rename = "format")]
    _format: u32,
    domain: String,
    key: String,
    policy: i64,
    events: Vec<EventV1>,
    transitions: Option<TransitionsV1>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EventV1 {
    kind: EventKind,
    at: i64,
    request: Option<String>,
    reply: Option<String>,
    head: SnapshotV1,
    lesson: Option<LearningRecord>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TransitionsV1 {
    at: i64,
    features: String,
    outcome: String,
    episode: Episode,
}

impl EventV1 {
    fn upgrade(self) -> Result<RecordedEvent> {
        let json = |text| raw(text).map_err(|_| ServiceError::invalid("record.events", "requests and replies in JSON"));
        let saved = DialogueSnapshot::from(self.head);
        Ok(RecordedEvent {
            kind: self.kind,
            turn: saved.dialogue.turn,
            at: self.at,
            request: json(self.request)?,
            input: None,
            reply: json(self.reply)?,
            state: Opaque(saved),
            learning: self.lesson.map(Opaque),
        })
    }
}

impl TransitionsV1 {
    fn upgrade(self, policy: i64) -> Result<RecordedEpisode> {
        if !self.episode.steps.iter().all(|step| step.choices.is_whole()) {
            return Err(ServiceError::invalid("record", "features as `turnwise export` wrote them"));
        }
        Ok(RecordedEpisode {
            task: None,
            part: 0,
            at: self.at,
            policy,
            live: true,
            features: self.features,
            outcome: self.outcome,
            ending: self.episode.ending.into(),
            steps: self.episode.steps.iter().map(RecordedStep::of).collect(),
        })
    }
}

/// The format held no forms, but a dialogue that still waits for its webhook shows one.
fn pending_form(id: &str, domain: &Domain, last: &RecordedEvent) -> Result<Option<RecordedForm>> {
    let saved = &last.state.0;
    if !saved.dialogue.awaits_result() || saved.is_done() || domain.webhook.is_none() {
        return Ok(None);
    }
    let at = Timestamp::from_millisecond(last.at).map_err(|_| ServiceError::invalid("record.events", "real times"))?;
    Ok(Some(RecordedForm {
        task: None,
        turn: last.turn.into(),
        at: last.at,
        body: serde_json::from_str(&submissions::body(id, domain, &saved.dialogue, &[], at))?,
        status: FormStatus::Pending,
        result: None,
        late: false,
    }))
}

impl RecordV1 {
    pub fn upgrade(self, id: &str, domain: &Domain) -> Result<Record> {
        let events = self.events.into_iter().map(EventV1::upgrade).collect::<Result<Vec<_>>>()?;
        let form = events.last().map(|last| pending_form(id, domain, last)).transpose()?.flatten();
        Ok(Record {
            format: FORMAT,
            domain: self.domain,
            key: self.key,
            policy: self.policy,
            events,
            episodes: Vec::from_iter(self.transitions.map(|it| it.upgrade(self.policy)).transpose()?),
            submissions: Vec::from_iter(form),
        })
    }
}
