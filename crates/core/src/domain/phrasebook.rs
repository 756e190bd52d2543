//! The built-in wording of each language.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::language::PROMPTS_FILE;
use super::spelling::squeeze;
use super::spoken::Way;
use super::templates::Compiled;
use super::{Domain, DomainError, Kind, Language, Per};
use crate::act::{Op, Text};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct PromptsFile {
    prompts: BTreeMap<String, Vec<String>>,
    labels: BTreeMap<Text, Text>,
    words: Words,
    ways: Vec<Way>,
}

/// It is read once, and shared by the domains in its language.
pub(super) struct Phrasebook {
    pub prompts: Arc<Compiled>,
    labels: BTreeMap<Text, Text>,
    pub words: Arc<Words>,
    pub ways: Arc<[Way]>,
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
    pub but: Text,
    pub stated: Text,
    pub excluded: Text,
    pub neither: Text,
    pub ask: Text,
    pub any: Text,
    pub unknown: Text,
    pub whether: Text,
    pub subjects: Vec<Text>,
    pub nouns: Vec<Text>,
    pub unnamed: Text,

    pub modifiers: Vec<[Text; 2]>,
    pub links: Vec<Text>,
    pub relatives: Vec<Text>,
    pub beside: Text,
    pub articles: Vec<Vec<Text>>,
    pub genders: Vec<Vec<Text>>,
    pub units: Vec<Vec<Text>>,
    pub small_numbers: Vec<Text>,
    pub thousands: Text,
    pub decimal: Text,
    pub money: Text,
    pub per: BTreeMap<Per, Text>,
    pub entry: Text,
    pub entries: Text,
    pub about_entry: Text,
    pub spelt: Text,
    pub signs: BTreeMap<char, Text>,
    pub date: Text,
    pub day: Text,
    pub first_day: Text,
    pub time: Text,
    pub hour: Text,
    pub weekdays: [Text; 7],
    pub months: [Text; 12],
    pub bounds: BoundWords,
    pub ranges: RangeWords,
    pub moments: MomentWords,
    pub channels: ChannelWords,
}

/// What the channels say for themselves. These words are no act's, and so no prompt of a domain's.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChannelWords {
    pub yes: Text,
    pub no: Text,
    pub any: Text,
    pub trouble: Text,
    pub try_later: Text,
    pub go_ahead: Text,
    pub widget: WidgetWords,
}

/// The chat widget's labels and notices.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct WidgetWords {
    title: Text,
    close: Text,
    message: Text,
    send: Text,
    you: Text,
    bot: Text,
    restart: Text,
    ended: Text,
    no_answer: Text,
    retry: Text,
    too_fast: Text,
}

impl Domain {
    pub fn channel_words(&self) -> &ChannelWords {
        &self.prompts.words.channels
    }
}

impl Language {
    pub fn channel_words(&self) -> Result<ChannelWords, DomainError> {
        Ok(self.phrasebook()?.words.channels.clone())
    }

    /// What a domain of this kind is about, if it does not say.
    pub fn entity(&self, kind: Kind) -> Result<Text, DomainError> {
        Ok(self.phrasebook()?.entity(kind))
    }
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
    pub count: BTreeMap<Op, Text>,
    pub amount: BTreeMap<Op, Text>,
    pub time: BTreeMap<Op, Text>,
    pub date: BTreeMap<Op, Text>,
}

/// How a range with both its ends is said, from `{}` to `{last}`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RangeWords {
    pub number: Text,
    pub time: Text,
    pub date: Text,
}

impl Phrasebook {
    pub fn read(language: &Language) -> Result<Self, DomainError> {
        let PromptsFile { prompts, labels, words, ways } = language.read(PROMPTS_FILE)?;
        let prompts = Compiled::built_in(&prompts)
            .map_err(|error| DomainError::in_file(language.path_of(PROMPTS_FILE), error))?;
        let ways = ways.iter().zip(0..).map(|(way, rank)| way.prepared(rank)).collect();
        Ok(Self { prompts: prompts.into(), labels, words: words.into(), ways })
    }

    pub fn entity(&self, kind: Kind) -> Text {
        if kind == Kind::Form { self.words.form_entity.clone() } else { self.words.search_entity.clone() }
    }

    pub fn label(&self, name: &str) -> Text {
        self.labels.get(&squeeze(name)).cloned().unwrap_or_else(|| name.replace('_', " ").into())
    }
}
