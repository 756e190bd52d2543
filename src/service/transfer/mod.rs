//! Stored dialogues to and from corpus calls.

mod export;
mod import;

pub use export::Exporter;
pub use import::{Imported, archive};

use serde::{Deserialize, Serialize};

use super::saved::{DialogueSnapshot, LearningRecord};
use crate::dialogue::SubmitResult;
use crate::domain::FormStatus;
use crate::learn::Episode;
use crate::store::EventKind;

/// What a call that Turnwise held has beyond its turns. With it, an import stores exactly what was exported.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    format: u32,
    domain: String,
    /// In a string, since it is too large for some JSON readers.
    key: String,
    policy: i64,
    events: Vec<RecordedEvent>,
    transitions: Option<Transitions>,
    /// The first release wrote none.
    submissions: Option<Vec<RecordedForm>>,
}

/// A submitted form, without its back end: a file must not decide where a server sends forms.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordedForm {
    turn: i64,
    at: i64,
    body: serde_json::Map<String, serde_json::Value>,
    status: FormStatus,
    result: Option<SubmitResult>,
    late: bool,
}

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordedEvent {
    kind: EventKind,
    at: i64,
    request: Option<String>,
    input: Option<String>,
    reply: Option<String>,
    #[serde(rename = "head")]
    saved: DialogueSnapshot,
    lesson: Option<LearningRecord>,
}

/// A finished dialogue as the learners see it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Transitions {
    at: i64,
    features: String,
    outcome: String,
    episode: Episode,
}
