//! Corpora of real calls, in one form whatever their source.

pub mod discover;
mod dstc2;
pub mod imitate;
mod read;
pub mod replay;
#[cfg(test)]
mod testing;

pub use read::{CorpusError, Record, read};

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::act::{Act, Hypothesis, Text};
use crate::dialogue::{Input, Outcome};

/// One call. As JSON, this is a line of what `turnwise export` writes.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Call {
    pub id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started: Option<Timestamp>,
    #[serde(default = "yes")]
    pub learn: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_zone: Option<Text>,
    /// Values known before the call.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub slots: BTreeMap<Text, Text>,
    pub turns: Vec<Exchange>,
    /// The system's answer to the last turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_said: Option<Act>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
    /// What only a call that Turnwise held has: its replies' words, its decisions, and how it ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Box<serde_json::value::RawValue>>,
}

fn yes() -> bool {
    true
}

/// What the system said, and what came back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exchange {
    pub said: Act,
    /// The words of `said`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub input: Input,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<Label>,
}

/// The truth about one turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Label {
    /// Each slot's value, as far as the caller has given it.
    pub goal: BTreeMap<Text, Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub acts: Option<Vec<Act>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transcription: Option<String>,
}

/// Which of a recogniser's outputs to listen to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Source {
    #[default]
    Slu,
    Asr,
    Both,
}

impl std::str::FromStr for Source {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        match name {
            "slu" => Ok(Self::Slu),
            "asr" => Ok(Self::Asr),
            "both" => Ok(Self::Both),
            _ => Err("expected slu, asr or both"),
        }
    }
}

impl Exchange {
    /// The turn as a front end that has only `source` would send it, stating what was said before it.
    pub fn replay(&self, source: Source) -> Input {
        let mut input = Input { turn: None, said: Some(self.said.clone()), ..self.input.clone() };
        let hypotheses = input.hypotheses.iter_mut().flatten();
        match source {
            Source::Both => {}
            Source::Slu => {
                hypotheses.for_each(|hypothesis| {
                    *hypothesis =
                        Hypothesis { text: None, acts: hypothesis.acts.take().or(Some(Vec::new())), ..*hypothesis }
                });
                input.transcripts = None;
            }
            Source::Asr if input.transcripts.is_some() => input.hypotheses = input.transcripts.take(),
            Source::Asr => hypotheses.for_each(|hypothesis| {
                *hypothesis =
                    Hypothesis { acts: None, text: hypothesis.text.take().or(Some(Text::default())), ..*hypothesis }
            }),
        }
        input
    }
}
