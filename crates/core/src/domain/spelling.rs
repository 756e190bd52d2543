//! When two texts are the same.

use caseless::Caseless;
use foldhash::HashMap;
use sha2::{Digest, Sha256};
use unicode_normalization::UnicodeNormalization;

use crate::act::Text;

pub type ValueId = u32;

/// Text without case, accents or stray spaces.
pub fn fold(text: &str) -> Text {
    if text.bytes().all(|byte| byte.is_ascii_graphic()) {
        let mut word = Text::from(text);
        word.make_ascii_lowercase();
        return word;
    }
    let mut folded = Text::default();
    for word in text.split_whitespace() {
        if !folded.is_empty() {
            folded.push(' ');
        }
        if word.is_ascii() {
            let start = folded.len();
            folded.push_str(word);
            folded[start..].make_ascii_lowercase();
        } else {
            // Only the diacritics of Latin, Greek and Cyrillic go: in other scripts a mark makes another letter.
            let letters = word.nfkd().default_case_fold().filter(|c| !matches!(c, '\u{300}'..='\u{36f}'));
            folded.extend(letters.map(|c| if c == '’' { '\'' } else { c }));
        }
    }
    folded
}

/// The words of a text with one space between them, and no control characters.
pub fn on_one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}

/// A heading as a slot name: `Price Range` is `price_range`.
pub fn identifier(heading: &str) -> Text {
    let folded = fold(heading);
    let words: Vec<&str> = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { folded } else { words.join("_").into() }
}

/// What is left of a name when spacing does not count either: `Price Range` is `pricerange`.
pub fn squeeze(name: &str) -> Text {
    let mut name = fold(name);
    if !name.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        name.retain(char::is_alphanumeric);
    }
    name
}

/// A number for some texts run together, which is the same in every release.
pub fn fingerprint(texts: &[&str]) -> u64 {
    let digest = texts.iter().fold(Sha256::new(), Digest::chain_update).finalize();
    digest.iter().take(8).fold(0, |sum, &byte| sum << 8 | u64::from(byte))
}

/// A set of values, each found by any spelling or synonym and given back as first spelt.
#[derive(Debug, Default)]
pub struct Vocabulary {
    spellings: Vec<Text>,
    ids: HashMap<Text, ValueId>,
}

/// What all spellings of a value share. Some people end a cell with a full stop, and others do not.
/// A form is its own form, since a value is first looked for as it stands.
fn form(value: &str) -> Text {
    let mut form = fold(value);
    let length = form.trim_end_matches(['.', ' ']).len();
    if length > 0 {
        form.truncate(length);
    }
    form
}

impl Vocabulary {
    pub fn add(&mut self, value: &str) -> ValueId {
        if let Some(&id) = self.ids.get(value) {
            return id;
        }
        *self.ids.entry(form(value)).or_insert_with(|| {
            self.spellings.push(value.into());
            self.spellings.len() as ValueId - 1
        })
    }

    /// Fails with the other value if the synonym already means one.
    pub fn add_synonym(&mut self, synonym: &str, id: ValueId) -> Result<(), ValueId> {
        let known = *self.ids.entry(form(synonym)).or_insert(id);
        if known == id { Ok(()) } else { Err(known) }
    }

    pub fn find(&self, value: &str) -> Option<ValueId> {
        self.ids.get(value).or_else(|| self.ids.get(&form(value))).copied()
    }

    pub fn spelling(&self, id: ValueId) -> &Text {
        &self.spellings[id as usize]
    }

    pub fn spellings(&self) -> &[Text] {
        &self.spellings
    }

    /// Every folded spelling and synonym, in no fixed order.
    pub fn forms(&self) -> impl Iterator<Item = (&str, ValueId)> {
        self.ids.iter().map(|(form, &id)| (form.as_str(), id))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_spaces_and_a_full_stop_do_not_make_a_new_value() {
        let mut vocabulary = Vocabulary::default();
        let id = vocabulary.add("Café Noir");
        for spelling in ["CAFÉ NOIR", "Café Noir.", "Cafe\u{301} Noir", " cafe\u{a0} noir "] {
            assert_eq!(vocabulary.add(spelling), id);
        }
        assert_eq!(vocabulary.spellings(), ["Café Noir"]);
    }

    #[test]
    fn each_value_is_found_by_its_own_spelling_however_many_full_stops_end_it() {
        let mut vocabulary = Vocabulary::default();
        let spellings = ["etc.", "Etc", "etc..", "etc …", ".", ".."];
        let ids = spellings.map(|spelling| vocabulary.add(spelling));
        assert_eq!(ids, [0, 0, 0, 0, 1, 2]);
        assert_eq!(spellings.map(|spelling| vocabulary.find(spelling)), ids.map(Some));
    }

    #[test]
    fn marks_that_change_a_letter_are_kept() {
        assert_ne!(fold("かき"), fold("かぎ"));
    }
}
