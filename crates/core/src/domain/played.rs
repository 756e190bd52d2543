//! A back end that is only played: the answers in a folder's `back_end.toml`.

use std::collections::BTreeMap;

use jiff::civil::Date;
use serde_json::{Map, Value};

use super::file::Day;
use super::{DomainError, Folder, fold, read_toml};
use crate::act::Text;

pub const PLAYED_FILE: &str = "back_end.toml";
/// The name of the answers to a submitted form.
pub const SUBMIT: &str = "submit";
const WHEN: &str = "when";
/// No letter here is mistaken for another, or for a digit.
const CODE_CHARACTERS: &[u8] = b"AHJKLQRWXY234679";
const CODE_LENGTH: usize = 4;

/// For each look-up, and for a submit, the answers in the order in which they are tried.
#[derive(Debug, Default)]
pub struct Played(BTreeMap<String, Vec<Map<String, Value>>>);

/// What a played answer may depend on.
pub struct Occasion<'a> {
    /// The slots that were sent, and the values of needed tasks.
    pub values: &'a [(Text, Text)],
    pub today: Date,
    pub seed: u64,
}

impl Occasion<'_> {
    fn meets(&self, when: &Map<String, Value>) -> bool {
        when.iter().all(|(name, wanted)| {
            let wanted = wanted.as_str().map_or_else(|| wanted.to_string(), str::to_owned);
            self.values.iter().any(|(known, value)| known == name && fold(value) == fold(&wanted))
        })
    }

    /// Puts a date for `{next monday}`, and a new reference for `{code}`.
    fn fill(&self, value: &mut Value) {
        match value {
            Value::Array(values) => values.iter_mut().for_each(|value| self.fill(value)),
            Value::Object(values) => values.values_mut().for_each(|value| self.fill(value)),
            Value::String(text) if text == "{code}" => {
                let character =
                    |place: usize| CODE_CHARACTERS[(self.seed >> (4 * place)) as usize % CODE_CHARACTERS.len()];
                *text = (0..CODE_LENGTH).map(character).map(char::from).collect();
            }
            Value::String(text) => {
                let day = text.strip_circumfix("{next ", '}');
                let day = day.and_then(|day| Day::try_from(day.to_owned()).ok());
                if let Some(date) = day.and_then(|day| self.today.nth_weekday(1, day.0).ok()) {
                    *text = date.to_string();
                }
            }
            _ => {}
        }
    }
}

impl Played {
    pub(super) fn load(folder: &Folder) -> Result<Self, DomainError> {
        let text = folder.read_if_present(PLAYED_FILE)?.unwrap_or_default();
        read_toml(&folder.path_of(PLAYED_FILE), &text).map(Self)
    }

    pub fn plays(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    /// Every answer, as written but for its condition.
    pub fn all(&self) -> impl Iterator<Item = (&str, Value)> {
        self.0
            .iter()
            .flat_map(|(name, answers)| answers.iter().map(move |answer| (name.as_str(), bare(answer.clone()))))
    }

    /// The first answer of this name whose `when` holds.
    pub fn answer(&self, name: &str, occasion: &Occasion<'_>) -> Option<Value> {
        self.0.get(name)?.iter().find_map(|answer| {
            let mut answer = Value::Object(answer.clone());
            occasion.fill(&mut answer);
            let applies = answer[WHEN].as_object().is_none_or(|when| occasion.meets(when));
            answer.as_object().filter(|_| applies).cloned().map(bare)
        })
    }
}

fn bare(mut answer: Map<String, Value>) -> Value {
    answer.remove(WHEN);
    answer.into()
}
