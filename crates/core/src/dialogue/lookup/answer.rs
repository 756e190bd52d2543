//! A back end's answer to a look-up, and what of it can be used.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::act::Text;
use crate::dialogue::InputError;
use crate::dialogue::result::{sayable, scalar};
use crate::domain::{Domain, Lookup, Measure, RowFormat};
use crate::task::{Choice, Offering};

/// A longer list is refused whole. If it were cut, a caller would be told that the rest cannot be had.
const MOST_CHOICES: usize = 200;
/// Of `data`, and of a row.
const MOST_COLUMNS: usize = 50;
const FIELDS: [&str; 7] = ["found", "failed", "data", "choices", "rows", "slot", "say"];

pub type Columns = BTreeMap<String, Value>;

/// The answer to a `lookup`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, expecting = r#"an object such as {"data": {"status": "sent"}}"#)]
pub struct LookupAnswer {
    /// False if there is no such thing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub found: Option<bool>,
    /// The back end could not be asked.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
    /// Texts, numbers or booleans, for the facts that the look-up tells or keeps.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub data: Columns,
    /// The values that its slot can have. With `"found": false`, values to try for `slot`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MOST_CHOICES))]
    pub choices: Option<Vec<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MOST_CHOICES))]
    pub rows: Option<Vec<Columns>>,
    /// With `"found": false`, the slot to ask for again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub slot: Option<String>,
    /// A sentence to say in place of ours.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub say: Option<String>,
}

/// What an answer comes to.
pub(super) enum Finding {
    Nothing,
    Something { facts: Vec<(Text, Text)>, offering: Option<Offering> },
}

impl LookupAnswer {
    pub fn failure() -> Self {
        Self { failed: true, ..Self::default() }
    }

    /// What a back end sent, less all that the look-up has no use for, which is therefore never stored.
    pub fn of_back_end(mut body: Value, domain: &Domain, lookup: &Lookup) -> Result<Self, String> {
        let fields = body.as_object_mut().ok_or("its answer is not a JSON object")?;
        fields.retain(|name, value| FIELDS.contains(&name.as_str()) && !value.is_null());
        // The parser's own message would quote the value.
        let mut answer: Self = serde_path_to_error::deserialize(body)
            .map_err(|error| format!("its \"{}\" is of the wrong type", error.path()))?;
        answer.data.retain(|name, _| lookup.told.iter().chain(&lookup.kept).any(|fact| fact == name));
        answer.check().map_err(|error| error.to_string())?;
        answer.finding(domain, lookup)?;
        Ok(answer)
    }

    pub fn check(&self) -> Result<(), InputError> {
        let rows = self.rows.as_deref().unwrap_or_default();
        if rows.len().max(self.choices.as_ref().map_or(0, Vec::len)) > MOST_CHOICES {
            return Err(InputError::at("lookup", format!("at most {MOST_CHOICES} choices or rows")));
        }
        if rows.iter().chain([&self.data]).any(|columns| columns.len() > MOST_COLUMNS) {
            return Err(InputError::at("lookup", format!("at most {MOST_COLUMNS} names in data, and in a row")));
        }
        Ok(())
    }

    /// The candidates that an identity asked for, or `None` if the look-up failed.
    pub(in crate::dialogue) fn candidates(&self) -> Option<&[Columns]> {
        match self.found {
            _ if self.failed => None,
            Some(false) => Some(&[]),
            _ => self.rows.as_deref(),
        }
    }

    pub(super) fn sentence(&self) -> Option<String> {
        self.say.as_deref().and_then(sayable).map(String::from)
    }

    /// Fails with what is wrong with the answer, in words that quote none of it.
    pub(super) fn finding(&self, domain: &Domain, lookup: &Lookup) -> Result<Finding, String> {
        if self.failed {
            return Err("it failed".into());
        }
        if self.found == Some(false) {
            return Ok(Finding::Nothing);
        }
        if domain.identity.is_some() {
            return self.rows.as_ref().map(|_| Finding::Nothing).ok_or_else(|| "its answer has no \"rows\"".into());
        }
        let wanted = || lookup.told.iter().chain(&lookup.kept);
        let fact = |name: &Text| Some((name.clone(), scalar(self.data.get(name.as_str())?)?));
        let facts = Vec::from_iter(wanted().filter_map(fact));
        let offering = lookup.chosen.map(|slot| self.offering(domain, slot, lookup.rows.as_ref())).transpose()?;
        match offering {
            Some(offering) if offering.choices.is_empty() => Ok(Finding::Nothing),
            None if facts.is_empty() && self.found.is_none() && self.sentence().is_none() => {
                let names = Vec::from_iter(wanted().map(Text::as_str)).join(", ");
                Err(format!("its answer has no \"found\", and no \"data\" with one of: {names}"))
            }
            offering => Ok(Finding::Something { facts, offering }),
        }
    }

    fn offering(&self, domain: &Domain, slot: usize, format: Option<&RowFormat>) -> Result<Offering, String> {
        let slot = &domain.slots[slot];
        let choices: Option<Vec<Choice>> = match format {
            Some(format) => {
                let rows = self.rows.as_ref().ok_or("its answer has no \"rows\"")?;
                rows.iter().map(|row| choice_of_row(domain, row, format)).collect()
            }
            None => {
                let values = self.choices.as_ref().ok_or("its answer has no \"choices\"")?;
                values.iter().map(|value| domain.choice(slot, &scalar(value)?)).collect()
            }
        };
        let choices = choices.ok_or_else(|| match format {
            Some(format) => format!("one of its rows lacks \"{}\", or a column of \"{}\"", format.key, format.say),
            None => format!("one of its choices is not a value of \"{}\"", slot.name),
        })?;
        Ok(Offering::of(slot.name.clone(), choices))
    }
}

fn choice_of_row(domain: &Domain, row: &Columns, format: &RowFormat) -> Option<Choice> {
    let cell = |column: &str| scalar(row.get(column)?);
    let mut pieces = format.say.split('{');
    let mut words = Text::from(pieces.next()?);
    for piece in pieces {
        let (column, rest) = piece.split_once('}')?;
        words.extend([&domain.spoken_fact(&cell(column)?), rest]);
    }
    let columns = row.keys().filter_map(|column| Some((sayable(column)?, cell(column)?))).collect();
    Some(Choice { value: cell(&format.key)?, words, columns })
}

impl Choice {
    /// Its date and time, or its number, where it has any.
    pub fn position(&self) -> Option<[f64; 2]> {
        let cells = || std::iter::once(&self.value).chain(self.columns.iter().map(|(_, cell)| cell));
        let read = |measure: Measure| cells().find_map(|cell| measure.read(cell));
        match (read(Measure::Date), read(Measure::Time)) {
            (None, None) => Measure::Number.read(&self.value).filter(|_| self.columns.is_empty()).map(|it| [0.0, it]),
            (date, time) => Some([date.unwrap_or_default(), time.unwrap_or_default()]),
        }
    }
}

impl Offering {
    pub(in crate::dialogue) fn of(slot: Text, listed: Vec<Choice>) -> Self {
        let mut choices: Vec<Choice> = Vec::new();
        for choice in listed {
            if choices.iter().all(|known| known.value != choice.value) {
                choices.push(choice);
            }
        }
        let is_ordered = choices.iter().all(|choice| choice.position().is_some());
        if is_ordered {
            choices.sort_by_cached_key(|choice| choice.position().unwrap_or_default().map(|size| (size * 1e3) as i64));
        }
        Self { slot, choices, is_ordered, shown: Vec::new(), heard: Vec::new() }
    }
}

impl Domain {
    pub(in crate::dialogue) fn choice(&self, slot: &crate::domain::Slot, written: &str) -> Option<Choice> {
        let value = self.canonical(slot, written)?;
        Some(Choice { words: self.spoken_value(&slot.name, &value).into(), value, columns: Vec::new() })
    }
}
