//! What a front end may send, and the limits on it.

use std::collections::BTreeMap;
use std::fmt::Display;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::act::{Act, Hypothesis, Scale, Text, weigh};
use crate::domain::MOST_OPTIONS;

pub(super) const MOST_HYPOTHESES: usize = 100;
/// In one hypothesis, counting each act and each item.
const MOST_PARTS: usize = 100;
const LONGEST_TEXT: usize = Hypothesis::LONGEST_TEXT;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum InputError {
    #[error("{0}")]
    Invalid(String),
    #[error("result: expected the answer to the submit, such as {{\"accepted\": true}}")]
    ResultExpected,
    #[error("result: nothing has been submitted")]
    NothingSubmitted,
    #[error("lookup: expected the answer to the look-up, such as {{\"choices\": [\"09:00\"]}}")]
    AnswerExpected,
    #[error("lookup: nothing is being looked up")]
    NothingAsked,
}

impl InputError {
    pub fn at(field: impl Display, expected: impl Display) -> Self {
        Self::Invalid(format!("{field}: expected {expected}"))
    }
}

/// How a dialogue starts.
#[derive(Clone, Debug, Default)]
pub struct Opening {
    pub seed: u64,
    pub learn: bool,
    pub time_zone: Option<Text>,
    /// Values that the front end already knows. In a form, the caller still confirms them.
    pub prefill: BTreeMap<Text, Text>,
    pub transfer: super::Transfer,
}

/// One turn of the caller's. It has exactly one of `hypotheses`, `recognised`, `dtmf`, `result` and `lookup`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"hypotheses": [...]}"#)]
#[schemars(rename = "Turn")]
#[schemars(extend("examples" = [{"turn": 1, "hypotheses": [{"act": "inform(food=thai)", "score": 0.8}]}]))]
pub struct Input {
    /// The number that the reply will carry.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub turn: Option<u32>,
    /// An empty list is silence.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MOST_HYPOTHESES))]
    pub hypotheses: Option<Vec<Hypothesis>>,
    /// Another product's output, unchanged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recognised: Option<super::recognisers::Recognised>,
    /// The recogniser's sentences, when they were scored apart from the acts.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MOST_HYPOTHESES))]
    pub transcripts: Option<Vec<Hypothesis>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<Scale>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", pattern("^[0-9*#A-D]*$"), length(max = LONGEST_TEXT))]
    pub dtmf: Option<Text>,
    /// The answer to a `submit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<super::SubmitResult>,
    /// The answer to a `lookup`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lookup: Option<super::LookupAnswer>,
    /// What the back end told the server during this turn. It is stored with the turn, and cannot be sent.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 0))]
    pub looked_up: Vec<super::LookupAnswer>,
    /// What was really said before this, in place of our last reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub said: Option<Act>,
    /// The part of our last reply that was spoken before the caller cut in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub interrupted_after: Option<String>,
}

fn is_too_long(text: &str) -> bool {
    text.len() > LONGEST_TEXT && text.chars().count() > LONGEST_TEXT
}

/// Holds the acts of one hypothesis to their limits.
pub fn check_acts(field: impl Fn() -> String, acts: &[Act]) -> Result<(), InputError> {
    if acts.iter().map(|act| 1 + act.items.len()).sum::<usize>() > MOST_PARTS {
        return Err(InputError::at(field(), format!("at most {MOST_PARTS} acts and items")));
    }
    if acts.iter().flat_map(Act::statements).any(|options| options.len() > MOST_OPTIONS) {
        return Err(InputError::at(field(), format!("at most {MOST_OPTIONS} values joined by \"or\"")));
    }
    let items = acts.iter().flat_map(|act| &act.items).flat_map(|item| [&item.slot, &item.value]).flatten();
    if items.map(Text::as_str).chain(acts.iter().map(|act| act.kind.name())).any(is_too_long) {
        return Err(InputError::at(field(), format!("names and values of at most {LONGEST_TEXT} characters")));
    }
    Ok(())
}

impl Input {
    pub fn of(hypotheses: Vec<Hypothesis>) -> Self {
        Self { hypotheses: Some(hypotheses), ..Self::default() }
    }

    /// The weights of one of its lists, which an error calls `field`.
    pub(super) fn weights(&self, field: &str, list: &[Hypothesis]) -> Result<Vec<f32>, InputError> {
        weigh(list, self.scale.unwrap_or_default()).map_err(|error| InputError::Invalid(format!("{field}{error}")))
    }

    /// The hypothesis of most weight, and among equals the first.
    fn best(&self) -> Option<&Hypothesis> {
        let list = self.hypotheses.as_deref()?;
        if list.len() < 2 {
            return list.first();
        }
        let weights = self.weights("hypotheses", list).ok()?;
        list.iter().zip(weights).min_by(|a, b| b.1.total_cmp(&a.1)).map(|(best, _)| best)
    }

    /// The best hypothesis, if it is words alone.
    pub fn sentence(&self) -> Option<&str> {
        let top = self.best().filter(|top| top.acts.is_none())?;
        top.text.as_deref().filter(|text| !text.trim().is_empty())
    }

    /// Whether it has words for us to understand, in answer to our own reply.
    pub(super) fn is_spoken_to_us(&self) -> bool {
        self.hypotheses.iter().flatten().any(|it| it.acts.is_none()) && self.said.is_none()
    }

    /// Everything that can be checked without the dialogue.
    pub fn check(&self) -> Result<(), InputError> {
        let has_hypotheses = self.hypotheses.as_ref().is_some_and(|list| {
            !list.is_empty() || self.dtmf.is_none() && self.result.is_none() && self.lookup.is_none()
        });
        self.lookup.iter().chain(&self.looked_up).try_for_each(super::LookupAnswer::check)?;
        if [has_hypotheses, self.dtmf.is_some(), self.result.is_some(), self.lookup.is_some()]
            .iter()
            .filter(|&&given| given)
            .count()
            != 1
        {
            return Err(InputError::at(
                "hypotheses",
                "exactly one of hypotheses, dtmf, result and lookup (silence is \"hypotheses\": [])",
            ));
        }
        for (field, list) in [("hypotheses", &self.hypotheses), ("transcripts", &self.transcripts)] {
            let list = list.as_deref().unwrap_or_default();
            if list.len() > MOST_HYPOTHESES {
                return Err(InputError::at(field, format!("at most {MOST_HYPOTHESES}")));
            }
            for (index, hypothesis) in list.iter().enumerate() {
                if hypothesis.acts.is_none() && hypothesis.text.is_none() {
                    return Err(InputError::at(format!("{field}[{index}]"), "an act or a text"));
                }
                if hypothesis.text.as_deref().is_some_and(is_too_long) {
                    return Err(InputError::at(
                        format!("{field}[{index}].text"),
                        format!("at most {LONGEST_TEXT} characters"),
                    ));
                }
                check_acts(|| format!("{field}[{index}].act"), hypothesis.acts.as_deref().unwrap_or_default())?;
            }
        }
        let is_key = |key: char| matches!(key, '0'..='9' | '*' | '#' | 'A'..='D');
        if self.dtmf.as_ref().is_some_and(|keys| is_too_long(keys) || !keys.chars().all(is_key)) {
            return Err(InputError::at("dtmf", "keys from 0 to 9, *, # and A to D"));
        }
        check_acts(|| "said".into(), self.said.as_slice())
    }
}
