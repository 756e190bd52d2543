//! Export format 2: what a call that Turnwise held has beyond its turns. With it, an import stores what was exported.
//!
//! These types are the format that `docs/retraining.md` describes. They must not follow changes to types in memory.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::domain::FormStatus;
use crate::learn::{Ending, Episode, Step};
use crate::policy::{Choices, Features};
use crate::service::Result;
use crate::service::saved::{DialogueSnapshot, LearningRecord};
use crate::store::{ArchivedEpisode, Event, EventKind, FormKey, Stored, StoredEpisode, Submission, decode, encode};

pub const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub format: u32,
    pub domain: String,
    /// In a string, since it is too large for some JSON readers.
    pub key: String,
    pub policy: i64,
    pub events: Vec<RecordedEvent>,
    pub episodes: Vec<RecordedEpisode>,
    pub submissions: Vec<RecordedForm>,
}

/// A structure that only Turnwise reads: its stored bytes, which begin with their version, in base 64.
pub struct Opaque<T>(pub T);

impl<T: Stored> Serialize for Opaque<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(encode(&self.0).map_err(ser::Error::custom)?))
    }
}

impl<'de, T: Stored> Deserialize<'de> for Opaque<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let bytes = BASE64_STANDARD.decode(String::deserialize(deserializer)?).map_err(de::Error::custom)?;
        decode(&bytes).map(Self).map_err(de::Error::custom)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedEvent {
    pub kind: EventKind,
    pub turn: u32,
    pub at: i64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reply: Option<Box<RawValue>>,
    pub state: Opaque<DialogueSnapshot>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learning: Option<Opaque<LearningRecord>>,
}

/// JSON text, checked and then kept as it is.
pub fn raw(json: Option<String>) -> serde_json::Result<Option<Box<RawValue>>> {
    json.map(RawValue::from_string).transpose()
}

fn text(json: Option<Box<RawValue>>) -> Option<String> {
    json.map(|json| Box::<str>::from(json).into())
}

impl RecordedEvent {
    pub fn of(event: Event) -> Result<Self> {
        Ok(Self {
            kind: event.kind,
            turn: event.turn as u32,
            at: event.at,
            request: raw(event.request)?,
            input: raw(event.input)?,
            reply: raw(event.reply)?,
            state: Opaque(decode(&event.head)?),
            learning: event.lesson.as_deref().map(decode).transpose()?.map(Opaque),
        })
    }

    pub fn into_stored(self) -> Result<Event> {
        Ok(Event {
            kind: self.kind,
            turn: self.turn.into(),
            at: self.at,
            request: text(self.request),
            input: text(self.input),
            reply: text(self.reply),
            head: encode(&self.state.0)?,
            lesson: self.learning.map(|learning| encode(&learning.0)).transpose()?,
        })
    }
}

/// A finished task as the learners see it.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedEpisode {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub part: u32,
    pub at: i64,
    pub policy: i64,
    pub live: bool,
    pub features: String,
    pub outcome: String,
    pub ending: RecordedEnding,
    pub steps: Vec<RecordedStep>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RecordedEnding {
    Bonus(f32),
    Estimate(f32),
}

impl From<Ending> for RecordedEnding {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Bonus(bonus) => Self::Bonus(bonus),
            Ending::Estimate(value) => Self::Estimate(value),
        }
    }
}

impl RecordedEpisode {
    pub fn of(ArchivedEpisode { task, stored }: ArchivedEpisode) -> Result<Self> {
        let episode = stored.episode()?;
        Ok(Self {
            task,
            part: stored.part as u32,
            at: stored.at,
            policy: stored.policy,
            live: stored.is_live,
            features: stored.features,
            outcome: stored.outcome,
            ending: episode.ending.into(),
            steps: episode.steps.iter().map(RecordedStep::of).collect(),
        })
    }

    pub fn episode(&self) -> Episode {
        let ending = match self.ending {
            RecordedEnding::Bonus(bonus) => Ending::Bonus(bonus),
            RecordedEnding::Estimate(value) => Ending::Estimate(value),
        };
        Episode { steps: self.steps.iter().map(RecordedStep::step).collect(), ending }
    }

    /// Its row, with the number left to fill in.
    pub fn into_stored(self, dialogue: i64, episode: &Episode) -> Result<ArchivedEpisode> {
        let stored = StoredEpisode {
            number: 0,
            dialogue,
            part: self.part.into(),
            at: self.at,
            policy: self.policy,
            is_live: self.live,
            features: self.features,
            outcome: self.outcome,
            bonus: if let Ending::Bonus(bonus) = episode.ending { Some(bonus.into()) } else { None },
            turns: episode.steps.len() as i64,
            body: encode(episode)?,
        };
        Ok(ArchivedEpisode { task: self.task, stored })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedStep {
    common: Vec<f32>,
    candidates: Vec<RecordedCandidate>,
    chosen: Option<u16>,
    probability: Option<f32>,
    variant: u32,
    reward: f32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct RecordedCandidate {
    kind: u16,
    offset: u16,
    features: Vec<f32>,
}

impl RecordedStep {
    pub fn of(step: &Step) -> Self {
        let candidate = |Features { kind, offset, own, .. }| RecordedCandidate {
            kind: kind as u16,
            offset: offset as u16,
            features: own.to_vec(),
        };
        Self {
            common: step.choices.common().to_vec(),
            candidates: step.choices.iter().map(candidate).collect(),
            chosen: step.chosen,
            probability: step.probability,
            variant: step.variant,
            reward: step.reward,
        }
    }

    fn step(&self) -> Step {
        let mut choices = Choices::new(self.common.clone());
        for candidate in &self.candidates {
            choices.push_placed(candidate.kind, candidate.offset, &candidate.features);
        }
        Step { choices, chosen: self.chosen, probability: self.probability, variant: self.variant, reward: self.reward }
    }
}

/// A submitted form, without its back end: a file must not decide where a server sends forms.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordedForm {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<String>,
    pub turn: i64,
    pub at: i64,
    pub body: Map<String, Value>,
    pub status: FormStatus,
    pub result: Option<crate::dialogue::SubmitResult>,
    pub late: bool,
}

impl RecordedForm {
    pub fn of(form: Submission) -> Result<Self> {
        Ok(Self {
            task: form.task,
            turn: form.key.turn,
            at: form.submitted_at,
            body: serde_json::from_str(&form.body)?,
            status: form.status,
            result: form.result.as_deref().map(serde_json::from_str).transpose()?,
            late: form.is_late,
        })
    }

    pub fn into_stored(self, dialogue: i64, domain: &str) -> Result<Submission> {
        Ok(Submission {
            key: FormKey { dialogue, turn: self.turn },
            domain: domain.to_owned(),
            task: self.task,
            body: serde_json::to_string(&self.body)?,
            status: self.status,
            result: self.result.as_ref().map(serde_json::to_string).transpose()?,
            note: None,
            attempts: 0,
            submitted_at: self.at,
            back_end: None,
            is_retried: false,
            is_late: self.late,
        })
    }
}
