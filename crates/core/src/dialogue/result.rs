//! The back end's answer to a `submit`, and the reply to it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Dialogue, HandoffReason, InputError, lookup};
use crate::act::{Act, ActType, Item, Text};
use crate::belief::revise;
use crate::domain::{Domain, FormStatus, Manner, on_one_line};
use crate::task::{Offering, Utterance};

/// Of `data` and of `choices`. All of them are read out.
const MOST_ENTRIES: usize = 20;
/// In characters, for `say`, and for a name or value.
const LONGEST_TEXT: usize = 500;
/// A form remembers this many refused values of a slot.
const MOST_REFUSED: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written", into = "Written")]
#[schemars(with = "Written")]
pub struct SubmitResult {
    pub status: FormStatus,
    /// The slot to ask for again. A refusal without one is handed to a person.
    pub slot: Option<Text>,
    /// What the caller should know of a form that went through, such as its reference.
    pub data: BTreeMap<Text, Text>,
    /// The values that `slot` can have.
    pub choices: Vec<Text>,
    /// The back end's own sentence, in place of ours.
    pub say: Option<String>,
}

impl SubmitResult {
    pub fn of(status: FormStatus) -> Self {
        Self { status, slot: None, data: BTreeMap::new(), choices: Vec::new(), say: None }
    }

    /// A webhook's yes or no. What else it sends that cannot be used must not hide that.
    pub fn of_webhook(answer: &Value) -> Option<Self> {
        let status = if answer.get("accepted")?.as_bool()? { FormStatus::Accepted } else { FormStatus::Rejected };
        let data = answer["data"].as_object().into_iter().flatten();
        let data = data.filter_map(|(key, value)| Some((sayable(key)?, scalar(value)?)));
        Some(Self {
            status,
            slot: answer["slot"].as_str().and_then(sayable),
            data: data.take(MOST_ENTRIES).collect(),
            choices: answer["choices"].as_array().into_iter().flatten().filter_map(scalar).take(MOST_ENTRIES).collect(),
            say: answer["say"].as_str().and_then(sayable).map(String::from),
        })
    }

    /// Without a slot that the form does not have, which could not be asked for again.
    #[must_use]
    pub fn within(self, domain: &Domain) -> Self {
        Self { slot: self.slot.filter(|slot| domain.is_field(slot)), ..self }
    }

    pub(super) fn settle(&self, domain: &Domain, dialogue: &mut Dialogue) -> Result<Utterance, InputError> {
        let own_words = self.say.clone().map(Manner::Told);
        let Some(name) = self.slot.as_ref().filter(|_| self.status == FormStatus::Rejected) else {
            let is_finished = self.status.is_finished();
            dialogue.state.memory.form_mut().is_accepted = is_finished;
            dialogue.data = self.data.clone().into_iter().filter(|_| is_finished).collect();
            let act = match &dialogue.data[..] {
                [] if is_finished => Act::bare(ActType::Bye),
                [] if self.status == FormStatus::Rejected => Act::bare(dialogue.hand_off(HandoffReason::Refused)),
                [] => Act::bare(dialogue.hand_off(HandoffReason::BackEndFailed)),
                data => {
                    Act::new(ActType::Inform, data.iter().map(|(key, value)| Item::new(key.clone(), value.clone())))
                }
            };
            return Ok(Utterance { act, manner: own_words.unwrap_or(Manner::Submitted(self.status)) });
        };
        let slot = domain.slot_index(name).filter(|_| domain.is_field(name)).ok_or_else(|| {
            let names: Vec<&str> = domain.fields().map(|(slot, _)| domain.slots[slot].name.as_str()).collect();
            InputError::at("result.slot", format!("one of: {}", names.join(", ")))
        })?;
        let belief = &mut dialogue.state.belief.slots[slot];
        if let Some(refused) = belief.firm().cloned() {
            revise(&mut belief.denied, &refused, MOST_REFUSED, |_| 1.0);
        }
        belief.set(None);
        dialogue.state.memory.forget_assent(&belief.slot);
        let act = Act::request(belief.slot.clone());
        let mut manner = own_words.unwrap_or_else(|| Manner::Rejected(belief.slot.clone()));
        // A choice that the slot cannot hold would be offered, and then not understood.
        let choices =
            Vec::from_iter(self.choices.iter().filter_map(|choice| domain.canonical(&domain.slots[slot], choice)));
        if let Some(offering) = dialogue.state.findings.offering_mut(&belief.slot) {
            // These are read out with the question. With none, the refused value is left out of the earlier ones.
            if !choices.is_empty() && offering.choices.iter().all(|choice| choice.columns.is_empty()) {
                let choices = choices.iter().filter_map(|value| domain.choice(&domain.slots[slot], value));
                *offering = Offering::of(belief.slot.clone(), choices.collect());
            }
            return Ok(lookup::offer_again(domain, &mut dialogue.state, Utterance { act, manner }));
        }
        if !choices.is_empty() {
            manner = Manner::Told(format!(
                "{} {}",
                domain.preface(&manner, &act),
                domain.say_choices(&belief.slot, &choices)
            ));
        }
        Ok(Utterance { act, manner })
    }
}

/// On one line, unless it is empty or too long to say.
pub(super) fn sayable(text: &str) -> Option<Text> {
    Some(on_one_line(text)).filter(|line| (1..=LONGEST_TEXT).contains(&line.chars().count())).map(Text::from)
}

pub(super) fn scalar(value: &Value) -> Option<Text> {
    match value {
        Value::String(text) => sayable(text),
        Value::Number(_) | Value::Bool(_) => sayable(&value.to_string()),
        _ => None,
    }
}

/// The answer to a `submit`. A yes or a no is `accepted`, and anything in between is a `status`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"accepted": true}"#)]
#[schemars(rename = "SubmitResult")]
struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<FormStatus>,
    /// The slot to ask for again.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    slot: Option<Text>,
    /// Texts or numbers to tell the caller, such as a reference.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Value>")]
    data: BTreeMap<Text, Value>,
    /// The values that `slot` can have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<Value>,
    /// A sentence to say in place of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    say: Option<String>,
}

impl TryFrom<Written> for SubmitResult {
    type Error = String;

    fn try_from(Written { accepted, status, slot, data, choices, say }: Written) -> Result<Self, String> {
        let status = match (accepted, status) {
            (Some(true), None) => FormStatus::Accepted,
            (Some(false), None) => FormStatus::Rejected,
            (None, Some(status)) => status,
            _ => return Err("expected either accepted or status".into()),
        };
        let unsayable = |field| {
            format!("{field}: expected at most {MOST_ENTRIES} texts or numbers, of 1 to {LONGEST_TEXT} characters")
        };
        let data: Option<BTreeMap<_, _>> = data.iter().map(|(key, value)| sayable(key).zip(scalar(value))).collect();
        let choices: Option<Vec<_>> = choices.iter().map(scalar).collect();
        let say = say.map(|say| sayable(&say).ok_or(format!("say: expected 1 to {LONGEST_TEXT} characters")));
        Ok(Self {
            status,
            slot,
            data: data.filter(|data| data.len() <= MOST_ENTRIES).ok_or_else(|| unsayable("data"))?,
            choices: choices.filter(|choices| choices.len() <= MOST_ENTRIES).ok_or_else(|| unsayable("choices"))?,
            say: say.transpose()?.map(String::from),
        })
    }
}

impl From<SubmitResult> for Written {
    fn from(SubmitResult { status, slot, data, choices, say }: SubmitResult) -> Self {
        let is_yes_or_no = matches!(status, FormStatus::Accepted | FormStatus::Rejected);
        Self {
            accepted: is_yes_or_no.then_some(status == FormStatus::Accepted),
            status: (!is_yes_or_no).then_some(status),
            slot,
            data: data.into_iter().map(|(key, value)| (key, value.as_str().into())).collect(),
            choices: choices.iter().map(|choice| choice.as_str().into()).collect(),
            say,
        }
    }
}
