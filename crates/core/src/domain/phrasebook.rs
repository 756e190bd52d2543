//! The built-in wording of each language.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::spelling::squeeze;
use super::{DomainError, Kind, Language};
use crate::act::{Op, Text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Phrasebook {
    pub prompts: BTreeMap<String, Vec<String>>,
    labels: BTreeMap<Text, Text>,
    pub words: Words,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Words {
    search_entity: Text,
    form_entity: Text,
    pub search_task: Text,
    pub form_task: Text,
    pub and: Text,
    pub either: Text,
    pub stated: Text,
    pub excluded: Text,
    pub count: Text,
    pub any: Text,
    pub unknown: Text,
    pub yes: Text,
    pub no: Text,
    pub entry: Text,
    pub entries: Text,
    pub about_entry: Text,
    pub spelt: Text,
    pub signs: BTreeMap<char, Text>,
    pub date: Text,
    pub time: Text,
    pub weekdays: [Text; 7],
    pub months: [Text; 12],
    pub bounds: BoundWords,
    pub moments: MomentWords,
}

/// How a moment to come is said, with `{time}` and `{date}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MomentWords {
    pub today: Text,
    pub tomorrow: Text,
    pub later: Text,
}

/// How each comparison is said of each type. `{}` stands for the value.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct BoundWords {
    pub number: BTreeMap<Op, Text>,
    pub time: BTreeMap<Op, Text>,
    pub date: BTreeMap<Op, Text>,
}

impl Phrasebook {
    pub fn of(language: Language) -> Result<Self, DomainError> {
        let text = match language {
            Language::En => include_str!("../../config/languages/en/prompts.toml"),
            Language::Fr => include_str!("../../config/languages/fr/prompts.toml"),
        };
        toml::from_str(text).map_err(|error| DomainError::from_toml("prompts.toml", text, &error))
    }

    pub fn entity(&self, kind: Kind) -> Text {
        if kind == Kind::Form { self.words.form_entity.clone() } else { self.words.search_entity.clone() }
    }

    pub fn label(&self, name: &str) -> Text {
        self.labels.get(&squeeze(name)).cloned().unwrap_or_else(|| name.replace('_', " ").into())
    }
}
