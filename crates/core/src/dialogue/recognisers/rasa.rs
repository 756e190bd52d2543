//! The output of Rasa's `/model/parse`, and the `/intent{"slot": "value"}` payloads of its buttons.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::duckling;
use super::intents::{Intent, readings};
use crate::act::{Hypothesis, Item, Score};

/// Rasa puts this first when it is unsure, with its threshold for a confidence.
const FALLBACK: &str = "nlu_fallback";

#[derive(Deserialize)]
#[serde(expecting = "the output of Rasa's /model/parse")]
pub(super) struct Parse {
    text: Option<String>,
    intent: Ranked,
    intent_ranking: Option<Vec<Ranked>>,
    entities: Option<Vec<Entity>>,
}

#[derive(Deserialize)]
#[serde(expecting = "an intent with a name and a confidence")]
struct Ranked {
    name: Option<String>,
    confidence: Option<Score>,
}

#[derive(Deserialize)]
#[serde(expecting = "an object with an entity and a value")]
struct Entity {
    entity: String,
    #[serde(default)]
    value: Value,
    /// Only Duckling gives it.
    additional_info: Option<Value>,
}

impl Entity {
    fn items(&self) -> Vec<Item> {
        match &self.additional_info {
            Some(reading) if self.entity == duckling::ENTITY => duckling::items(reading),
            _ => items(&self.entity, &self.value),
        }
    }
}

fn items(slot: &str, value: &Value) -> Vec<Item> {
    match value {
        Value::Null => vec![Item::bare(slot)],
        Value::String(text) => vec![Item::new(slot, text.as_str())],
        Value::Bool(truth) => vec![Item::new(slot, if *truth { "yes" } else { "no" })],
        Value::Number(number) => vec![Item::new(slot, number.to_string())],
        Value::Array(values) => values.iter().flat_map(|value| items(slot, value)).collect(),
        // An interval, which may be open at either end. A slot holds one value.
        Value::Object(interval) => {
            let end = ["value", "from", "to"].iter().find_map(|end| interval.get(*end).filter(|end| !end.is_null()));
            end.map_or_default(|end| items(slot, end))
        }
    }
}

pub(super) fn parsed(parse: Parse) -> Vec<Hypothesis> {
    let items: Vec<Item> = parse.entities.iter().flatten().flat_map(Entity::items).collect();
    let ranking = parse.intent_ranking.filter(|ranking| !ranking.is_empty()).unwrap_or_else(|| vec![parse.intent]);
    let named = ranking.iter().filter_map(|ranked| {
        let name = ranked.name.as_deref().filter(|&name| name != FALLBACK)?;
        Some((name, ranked.confidence.map(|score| score.0)))
    });
    let mut named = Vec::from_iter(named);
    if named.is_empty() {
        // The entities are good even where the intent is not.
        named.push((FALLBACK, None));
    }
    let intents = named.into_iter().map(|(name, score)| Intent { name, items: items.clone(), score });
    readings(parse.text.as_deref(), intents)
}

/// What a message means if it is `/intent`, perhaps with `@confidence`, perhaps with an object of entities.
pub fn payload(message: &str) -> Option<Hypothesis> {
    let payload = message.trim().strip_prefix('/')?;
    let (head, entities) = payload.split_at(payload.find('{').unwrap_or(payload.len()));
    let (name, confidence) = head.trim_end().split_once('@').unwrap_or((head.trim_end(), "1"));
    let score = confidence.parse().ok().filter(|score| (0.0..=1.0).contains(score))?;
    if name.is_empty() || name.contains(char::is_whitespace) {
        return None;
    }
    let entities: Map<_, _> = if entities.is_empty() { Map::new() } else { serde_json::from_str(entities).ok()? };
    let items = entities.iter().flat_map(|(slot, value)| items(slot, value)).collect();
    // The name of an intent that is no act may still be words that we know, as in `/start_over`.
    let hypothesis = Intent { name, items, score: Some(score) }.hypothesis(Some(&name.replace('_', " ")));
    Some(if hypothesis.acts.is_some() { Hypothesis { text: None, ..hypothesis } } else { hypothesis })
}
