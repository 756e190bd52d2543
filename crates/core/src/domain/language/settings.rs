//! A language's `language.toml`: its locale, and how its words and numbers are built.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::act::Text;
use crate::domain::cells::SheetWords;
use crate::domain::fold;

/// The values that programs write, which every language reads.
const TRUTHS: [[&str; 2]; 2] = [["yes", "no"], ["true", "false"]];

/// The default language's file describes each entry.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LanguageSettings {
    pub base: Option<String>,
    pub locale: String,
    pub truths: Vec<[Text; 2]>,
    pub plurals: Vec<[Text; 2]>,
    pub singulars: Vec<[Text; 2]>,
    pub grammar: Grammar,
    pub numbers: NumberWords,
    #[serde(default)]
    pub sheets: SheetWords,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grammar {
    pub stemmer: Stemming,
    pub elides: bool,
    pub ampersand: Text,
    pub copula: Text,
    #[serde(default)]
    pub endings: Vec<Text>,
    #[serde(default)]
    pub compound_heads: Vec<Text>,
    #[serde(default)]
    pub not_compounds: Vec<Text>,
}

/// A Snowball stemmer's name, or nothing.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Stemming(pub Option<rust_stemmers::Algorithm>);

impl TryFrom<String> for Stemming {
    type Error = serde::de::value::Error;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let algorithm = || Deserialize::deserialize(serde::de::value::StrDeserializer::new(&name));
        (!name.is_empty()).then(algorithm).transpose().map(Self)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct NumberWords {
    pub reader: Text,
    pub respellings: Vec<[Text; 2]>,
    pub links: Vec<Text>,
    pub words: BTreeMap<Text, u64>,
    pub units_first: bool,
    pub ordinals: BTreeMap<Text, u64>,
    pub ordinal_suffixes: Vec<Text>,
    pub ordinal_mark: Text,
    pub before_dotted_ordinal: Vec<Text>,
}

/// With the first of these endings that it has, replaced.
fn with_ending(word: &str, endings: &[[Text; 2]]) -> Text {
    let replaced = |[old, new]: &[Text; 2]| Some(Text::from(word.strip_suffix(old.as_str())?) + new);
    endings.iter().find_map(replaced).unwrap_or_else(|| word.into())
}

impl LanguageSettings {
    /// The `de` of `de-AT`.
    pub fn code(&self) -> &str {
        self.locale.split('-').next().unwrap_or_default()
    }

    /// The ways to write yes and no.
    pub fn truths(&self) -> impl Iterator<Item = [&str; 2]> {
        TRUTHS.into_iter().chain(self.truths.iter().map(|[yes, no]| [yes.as_str(), no.as_str()]))
    }

    /// What a cell such as `yes` or `Non` says.
    pub fn truth(&self, value: &str) -> Option<bool> {
        let value = fold(value);
        self.truths().find_map(|pair| pair.iter().position(|word| fold(word) == value)).map(|place| place == 0)
    }

    pub fn plural(&self, word: &str) -> Text {
        with_ending(word, &self.plurals)
    }

    pub fn singular(&self, word: &str) -> Text {
        with_ending(word, &self.singulars)
    }
}
