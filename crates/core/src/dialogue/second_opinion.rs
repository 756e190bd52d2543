//! What a language model is asked about a turn that was not understood, and what is made of its answer.
//!
//! It picks one act from a list. That act joins the turn's hypotheses, so the turn itself stays pure.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Bot, Dialogue, Input};
use crate::act::{Act, ActType, Hypothesis, Score};
use crate::domain::{Domain, Endpoint, Kind, QUALIFIER};

/// The proposal's share of the turn. Below half, no rule acts on it, and a value, task or side question is checked.
const SHARE: f64 = 0.45;
const MOST_CHOICES: usize = 300;
const MOST_TOKENS: usize = 64;
const NONE: &str = "null()";
const INSTRUCTIONS: &str = "You label what a caller said to a phone service. Answer in JSON as {\"act\": ACT}, \
    with the one act from this list that the caller means. If none fits, answer null().";

pub struct Question<'a> {
    pub domain: &'a Domain,
    pub endpoint: &'a Endpoint,
    input: &'a Input,
    weights: Vec<f32>,
    sentence: &'a str,
    /// The label of the slot that was asked for.
    asked: Option<&'a str>,
    /// What it may propose, each with a hint of its meaning.
    choices: Vec<(Act, &'a str)>,
}

#[derive(Deserialize)]
struct Answer {
    act: String,
}

impl<'a> Bot<'a> {
    /// What to ask the domain's endpoint, if it has one, may hear this turn, and could add to it.
    pub fn question(&self, dialogue: &Dialogue, input: &'a Input, now: Timestamp) -> Option<Question<'a>> {
        let domain = self.speaking_domain(dialogue);
        let endpoint = domain.endpoint.as_ref()?;
        let hypotheses = input.hypotheses.as_deref()?;
        let is_words = input.transcripts.is_none() && hypotheses.iter().all(|hypothesis| hypothesis.acts.is_none());
        if !is_words || input.said.is_some() || self.is_private(dialogue) {
            return None;
        }
        let weights = input.weights("hypotheses", hypotheses).ok()?;
        let (likeliest, _) = hypotheses.iter().zip(&weights).min_by(|a, b| b.1.total_cmp(a.1))?;
        let sentence = likeliest.text.as_deref().filter(|text| text.contains(char::is_alphabetic))?;

        let mut trial = dialogue.clone();
        self.turn(&mut trial, input, now).ok()?;
        let is_missed = trial.misses > dialogue.misses || trial.speaking().misses > dialogue.speaking().misses;
        let asked = dialogue.speaking().reply.act.asked_slot().and_then(|slot| domain.attribute_index(slot));
        is_missed.then(|| Question {
            domain,
            endpoint,
            input,
            weights,
            sentence,
            asked: asked.map(|asked| domain.attributes[asked].label.as_str()),
            choices: self.choices(domain),
        })
    }

    /// Whether the answer to the last reply is nobody else's to hear, or to give.
    pub(super) fn is_private(&self, dialogue: &Dialogue) -> bool {
        let domain = self.speaking_domain(dialogue);
        let said = &dialogue.speaking().reply.act;
        // A slot that is secret in one task may be shared with another.
        let is_secret = |slot: &str| {
            let mut secrets = domain.sensitive_slots().chain(self.domain().sensitive_slots());
            secrets.any(|secret| secret.rsplit(QUALIFIER).next() == Some(domain.unnumbered(slot)))
        };
        let is_dictated = |slot: &str| domain.field_named(slot).is_some_and(|field| field.is_dictated());
        matches!(domain.kind, Kind::Identity | Kind::Tutor)
            || said.kind == ActType::Confirm
            || dialogue.is_taking_message()
            || said.items.iter().filter_map(|item| item.slot.as_deref()).any(|it| is_secret(it) || is_dictated(it))
    }

    fn choices(&self, domain: &'a Domain) -> Vec<(Act, &'a str)> {
        let first = |sentences: &'a [String]| sentences.first().map_or("", String::as_str);
        let tasks = self.domain().tasks.iter().filter(|task| task.is_offered);
        let tasks = tasks.map(|task| (Act::start(&*task.name), task.label.as_str()));
        let values = domain
            .few_values()
            .flat_map(|(slot, values)| values.iter().map(|value| (Act::inform(&*slot.name, &**value), "")));
        let columns = domain.told_columns().map(|column| (Act::request(&*column.name), column.label.as_str()));
        let answers = domain.answers.iter().map(|answer| (Act::request(&*answer.name), first(&answer.questions)));
        tasks.chain(values).chain(columns).chain(answers).take(MOST_CHOICES).collect()
    }
}

impl Question<'_> {
    /// The body of a request for a chat completion.
    pub fn request(&self) -> Value {
        let line =
            |(act, hint): &(Act, &str)| if hint.is_empty() { format!("\n{act}") } else { format!("\n{act}: {hint}") };
        let list: String = self.choices.iter().map(line).collect();
        let asked = self.asked.map_or_default(|label| format!("The service asked for the {label}. "));
        let acts = Vec::from_iter(self.choices.iter().map(|(act, _)| act.to_string()).chain([NONE.to_owned()]));
        let schema = json!({
            "type": "object",
            "properties": {"act": {"type": "string", "enum": acts}},
            "required": ["act"],
            "additionalProperties": false,
        });
        json!({
            "model": self.endpoint.model,
            "temperature": 0,
            "max_tokens": MOST_TOKENS,
            "messages": [
                {"role": "system", "content": format!("{INSTRUCTIONS}{list}")},
                {"role": "user", "content": format!("{asked}The caller said: {}", json!(self.sentence))},
            ],
            "response_format": {"type": "json_schema", "json_schema": {"name": "act", "strict": true, "schema": schema}},
        })
    }

    /// The turn with the act that a completion proposes, or none if it says that none fits.
    /// An error never quotes the completion, which may repeat the caller.
    pub fn input_with(&self, completion: &[u8]) -> Result<Option<Input>, &'static str> {
        let completion: Value = serde_json::from_slice(completion).map_err(|_| "its answer is not JSON")?;
        let content = completion["choices"][0]["message"]["content"].as_str().ok_or("its answer has no message")?;
        let Answer { act } = serde_json::from_str(content).map_err(|_| "its message does not follow the schema")?;
        if act == NONE {
            return Ok(None);
        }
        let chosen = self.choices.iter().find(|(choice, _)| choice.to_string() == act);
        let (act, _) = chosen.ok_or("it proposed an act that is not on the list")?;
        let lightened = |(hypothesis, &weight): (&Hypothesis, &f32)| Hypothesis {
            score: Some(Score(f64::from(weight) * (1.0 - SHARE))),
            ..hypothesis.clone()
        };
        let own = self.input.hypotheses.iter().flatten().zip(&self.weights).map(lightened);
        let proposal = Hypothesis::of_acts(vec![act.clone()], Some(SHARE));
        let hypotheses = own.take(super::input::MOST_HYPOTHESES - 1).chain([proposal]).collect();
        Ok(Some(Input { hypotheses: Some(hypotheses), scale: None, ..self.input.clone() }))
    }
}
