//! One slot and its value, in words.

use jiff::civil::{Date, Time};

use super::{Domain, FieldType, NOT_AVAILABLE, fold};
use crate::act::{DONTCARE, Item, Text};

/// What a cell such as `yes` or `Non` says.
pub(super) fn truth(value: &str) -> Option<bool> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    if is_among(["yes", "oui", "true"]) { Some(true) } else { is_among(["no", "non", "false"]).then_some(false) }
}

/// An item in words.
pub(super) struct Spoken<'a> {
    pub item: &'a Item,
    pub label: &'a str,
    pub value: String,
    pub phrase: String,
}

impl Domain {
    pub(super) fn spoken<'a>(&'a self, item: &'a Item) -> Spoken<'a> {
        let words = &self.prompts.words;
        let slot = item.slot.as_deref().unwrap_or_default();
        let attribute = self.attribute_index(slot).map(|index| &self.attributes[index]);
        let label = attribute.map_or(slot, |attribute| &attribute.label);
        let written = item.value.as_deref().unwrap_or_default();
        let own_phrase = |value: &str| attribute?.phrases.iter().find(|(of, _)| of == value).map(|(_, phrase)| phrase);
        let pattern = match written {
            DONTCARE => &words.any,
            NOT_AVAILABLE => &words.unknown,
            _ => own_phrase(&fold(written)).or_else(|| own_phrase("")).unwrap_or(match truth(written) {
                Some(true) => &words.yes,
                Some(false) => &words.no,
                None if label.ends_with('s') && !label.ends_with("ss") && written.parse::<u8>().is_ok() => &words.count,
                None => &words.stated,
            }),
        };
        let value = self.spoken_value(slot, written);
        // The value goes in last, so that braces in it stay as they are.
        let phrase = pattern.replace("{label}", label).replace("{}", &value);
        Spoken { item, label, value, phrase }
    }

    /// Whether a value has been said in `spoken`, the folded beginning of a prompt.
    pub fn is_spoken_in(&self, slot: &str, value: &str, spoken: &str) -> bool {
        let item = Item::new(slot, value);
        let Spoken { value, phrase, .. } = self.spoken(&item);
        let has_words = |words: Text| {
            spoken.match_indices(words.as_str()).any(|(at, _)| {
                let beside = [spoken[..at].chars().next_back(), spoken[at + words.len()..].chars().next()];
                !beside.into_iter().flatten().any(char::is_alphanumeric)
            })
        };
        has_words(fold(&value)) || has_words(fold(&phrase))
    }

    /// A value as prompts say it: dates in words, digits one by one.
    fn spoken_value(&self, slot: &str, written: &str) -> String {
        let words = &self.prompts.words;
        let kind = self.slot_index(slot).and_then(|slot| self.slots[slot].field()).map(|field| field.kind);
        let spoken = match kind {
            _ if written == DONTCARE => None,
            Some(FieldType::Date) => written.parse::<Date>().ok().map(|date| {
                let weekday = &words.weekdays[date.weekday().to_monday_zero_offset() as usize];
                let month = &words.months[date.month() as usize - 1];
                date.strftime(&words.date.replace("{weekday}", weekday).replace("{month}", month)).to_string()
            }),
            Some(FieldType::Time) => {
                written.parse::<Time>().ok().map(|time| time.strftime(words.time.as_str()).to_string())
            }
            Some(FieldType::Digits) => Some(written.chars().map(String::from).collect::<Vec<_>>().join(" ")),
            _ => None,
        };
        spoken.unwrap_or_else(|| written.to_owned())
    }
}
