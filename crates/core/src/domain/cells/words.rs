//! The words of a language that spreadsheets use in cells and headings.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::act::Text;
use crate::domain::{Per, fold};

/// The `[sheets]` table of `language.toml`. The default language's file describes each entry.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SheetWords {
    pub yes: Vec<Text>,
    pub no: Vec<Text>,
    #[serde(deserialize_with = "folded")]
    pub per: BTreeMap<Per, Vec<Text>>,
    #[serde(deserialize_with = "folded")]
    pub currencies: BTreeMap<Text, Vec<Text>>,
    #[serde(deserialize_with = "folded")]
    pub units: BTreeMap<Text, Vec<Text>>,
    pub before_per: Vec<Text>,
    pub in_dates: Vec<Text>,
    pub in_times: Vec<Text>,
    pub at_once: Vec<Text>,
    pub no_rooms: Vec<Text>,
    pub idle_in_headings: Vec<Text>,
    pub idle_in_values: Vec<Text>,
    pub names: Vec<Text>,
    pub addresses: Vec<Text>,
    pub references: Vec<Text>,
    pub details: Vec<Text>,
    pub prices: Vec<Text>,
    pub dates: Vec<Text>,
    pub starts: Vec<Text>,
    pub capitalises_nouns: bool,
    pub booking: BTreeMap<Text, Text>,
}

fn folded<'de, D: Deserializer<'de>, K: Deserialize<'de> + Ord>(from: D) -> Result<BTreeMap<K, Vec<Text>>, D::Error> {
    let mut table = BTreeMap::<K, Vec<Text>>::deserialize(from)?;
    table.values_mut().flatten().for_each(|word| *word = fold(word));
    Ok(table)
}

/// The key under which a table lists a folded word.
pub(super) fn meaning<'a, K>(table: &'a BTreeMap<K, Vec<Text>>, word: &str) -> Option<&'a K> {
    table.iter().find(|(_, words)| words.iter().any(|known| known == word)).map(|(key, _)| key)
}
