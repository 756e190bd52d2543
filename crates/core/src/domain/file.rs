//! `domain.toml` as it is written, with the place of everything that can be wrong.

use std::collections::BTreeMap;
use std::fmt::Display;

use jiff::civil::Weekday;
use serde::Deserialize;
use toml::Spanned;

use super::form_parts::{GroupEntry, When};
use super::shape::Shape;
use super::{DomainError, FieldType, Kind, Learning, Limits, Per, Reward, Webhook};
use crate::act::Text;

/// `domain.toml`, kept at hand to turn spans into lines.
pub struct Listing {
    pub path: String,
    pub text: String,
}

impl Listing {
    pub fn error<T>(&self, at: &Spanned<T>, message: impl Display) -> DomainError {
        DomainError::at_offset(&self.path, &self.text, at.span().start, message)
    }
}

pub type Named<T> = BTreeMap<Spanned<String>, T>;

/// The entries of a table in the order of the file.
pub fn in_order<T>(table: &Named<T>) -> Vec<(&Spanned<String>, &T)> {
    let mut entries: Vec<_> = table.iter().collect();
    entries.sort_by_key(|(name, _)| name.span().start);
    entries
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DomainFile {
    pub name: Spanned<String>,
    #[serde(default)]
    pub kind: Kind,
    pub entity: Option<Text>,
    pub language: Option<Spanned<String>>,
    pub time_zone: Option<Spanned<String>>,
    pub region: Option<Spanned<String>>,
    pub catalog: Option<Spanned<CatalogEntry>>,
    pub records: Option<super::identity::RecordsEntry>,
    #[serde(default)]
    pub slots: Named<SlotEntry>,
    /// Wording for the columns that are not slots.
    #[serde(default)]
    pub columns: Named<SlotEntry>,
    /// The fields of the form that a search leads into.
    #[serde(default)]
    pub form: Named<SlotEntry>,
    #[serde(default)]
    pub groups: Named<GroupEntry>,
    #[serde(default)]
    pub answers: Named<AnswerEntry>,
    #[serde(default)]
    pub prompts: Named<Wordings>,
    #[serde(default)]
    pub reward: Reward,
    #[serde(default)]
    pub limits: Limits,
    #[serde(default)]
    pub learning: Learning,
    #[serde(default)]
    pub understanding: super::understanding::UnderstandingEntry,
    pub webhook: Option<Webhook>,
    #[serde(default)]
    pub lookups: Named<super::lookup::LookupEntry>,
    /// Wording for the facts that look-ups tell.
    #[serde(default)]
    pub facts: Named<SlotEntry>,
    pub submit: Option<bool>,
    pub demo: Option<bool>,
    #[serde(default)]
    pub handoff: super::desk::DeskEntry,
    #[serde(default)]
    pub tasks: Named<super::tasks::TaskEntry>,
    #[serde(default)]
    pub shared: Vec<Text>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CatalogEntry {
    pub file: Spanned<String>,
    pub sheet: Option<String>,
    pub key: Spanned<String>,
    /// The column that tells apart rows with the same key.
    pub reference: Option<Spanned<String>>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SlotEntry {
    /// The catalog's heading, if it is not the entry's name.
    pub column: Option<Spanned<String>>,
    pub label: Option<Text>,
    pub aliases: Vec<Text>,
    pub say: Option<Phrases>,
    pub sensitive: Option<bool>,
    pub values: Vec<Scalar>,
    pub synonyms: Named<Vec<Text>>,
    #[serde(rename = "type")]
    pub kind: Option<FieldType>,
    pub pattern: Option<Shape>,
    pub bound: Option<Limit>,
    pub currency: Option<Text>,
    pub per: Option<Per>,
    pub unit: Option<Text>,
    pub list: bool,
    /// What cells that do not fit the type stand for.
    pub means: Named<Scalar>,
    pub optional: bool,
    pub min: Option<Spanned<Scalar>>,
    pub max: Option<Spanned<Scalar>>,
    pub future: bool,
    pub past: bool,
    pub after: Option<Spanned<String>>,
    pub closed_on: Vec<Day>,
    pub when: When,
    pub default: Option<Spanned<Scalar>>,
}

impl SlotEntry {
    pub fn has_field_settings(&self) -> bool {
        let has_bounds = self.min.is_some() || self.max.is_some();
        self.optional
            || has_bounds
            || self.future
            || self.past
            || self.after.is_some()
            || !self.closed_on.is_empty()
            || !self.when.is_empty()
            || self.default.is_some()
            || self.pattern.is_some()
    }
}

/// Which limit a bare value is.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Min,
    Max,
}

/// A value with or without quotes.
#[derive(Deserialize)]
#[serde(from = "toml::Value")]
pub struct Scalar(pub String);

impl From<toml::Value> for Scalar {
    fn from(value: toml::Value) -> Self {
        Self(match value {
            toml::Value::String(text) => text.trim().to_owned(),
            toml::Value::Datetime(datetime) => datetime.to_string(),
            other => other.to_string(),
        })
    }
}

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Day(pub Weekday);

impl TryFrom<String> for Day {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let mut week = Weekday::Monday.cycle_forward().take(7);
        let day = week.find(|day| format!("{day:?}").eq_ignore_ascii_case(name.trim()));
        day.map(Self).ok_or_else(|| format!("\"{name}\" is not a day; expected one such as \"sunday\""))
    }
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a phrase such as \"serves {} food\", or a table of phrases by value")]
pub enum Phrases {
    Every(Text),
    ByValue(BTreeMap<Text, Text>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AnswerEntry {
    pub label: Option<Text>,
    pub ask: Vec<String>,
    pub say: String,
}

/// A prompt's template, its rephrasings in order, or either of those by slot.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a template, a list of templates, or a table of those by slot")]
pub enum Wordings {
    One(String),
    Many(Vec<String>),
    BySlot(BTreeMap<String, Wordings>),
}
