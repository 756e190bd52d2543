//! One slot and its value, in words.

use std::ops::Range;

use jiff::civil::{Date, Time};

use super::{Domain, FieldType, Measure, NOT_AVAILABLE, fold};
use crate::act::{Act, DONTCARE, Item, Text};

const DATE_LENGTH: usize = "2030-01-31".len();
const TIME_LENGTH: usize = "08:30".len();
const MINUTES_A_DAY: f64 = 24.0 * 60.0;

/// Where `words` stand whole in `text`. Both are folded.
fn find_words(text: &str, words: &str) -> Option<Range<usize>> {
    text.match_indices(words).map(|(at, _)| at..at + words.len()).find(|place| {
        let beside = [text[..place.start].chars().next_back(), text[place.end..].chars().next()];
        !beside.into_iter().flatten().any(char::is_alphanumeric)
    })
}

/// An item in words.
pub(super) struct Spoken<'a> {
    pub item: &'a Item,
    pub label: &'a str,
    pub value: String,
    pub phrase: String,
}

impl Domain {
    /// A month's name, counted from 1.
    pub fn month_name(&self, month: u8) -> &str {
        &self.prompts.words.months[usize::from(month) - 1]
    }

    pub(super) fn spoken<'a>(&'a self, item: &'a Item) -> Spoken<'a> {
        self.spoken_together(std::slice::from_ref(item))
    }

    /// One of an act's statements: an item, or the two bounds of a range.
    pub(super) fn spoken_together<'a>(&'a self, items: &'a [Item]) -> Spoken<'a> {
        let item = &items[0];
        let words = &self.prompts.words;
        let slot = item.slot.as_deref().unwrap_or_default();
        let attribute = self.attribute_index(slot).map(|index| &self.attributes[index]);
        let label = attribute.map_or(slot, |attribute| &attribute.label);
        let written = item.value.as_deref().unwrap_or_default();
        let own_phrase = |value: &str| attribute?.phrases.iter().find(|(of, _)| of == value).map(|(_, phrase)| phrase);
        // A phrase for every value says nothing of this one unless it has a place for it.
        let common_phrase = || own_phrase("").filter(|phrase| phrase.contains("{}"));
        let pattern = match written {
            _ if item.negated => &words.excluded,
            DONTCARE => &words.any,
            NOT_AVAILABLE => &words.unknown,
            // "It leaves at {}" has no room for "at or after".
            _ if item.op.is_some() && self.type_of(slot) != Some(FieldType::Number) => &words.stated,
            _ => own_phrase(&fold(written))
                .filter(|_| item.op.is_none() && items.len() == 1)
                .or_else(common_phrase)
                .unwrap_or(match self.language.truth(written) {
                    Some(true) => &words.yes,
                    Some(false) => &words.no,
                    None if label.ends_with('s')
                        && !label.ends_with("ss")
                        && !label.contains(' ')
                        && written.parse::<u8>().is_ok() =>
                    {
                        &words.count
                    }
                    None => &words.stated,
                }),
        };
        let values = items.iter().map(|item| self.spoken_bound(slot, item));
        let link = if items.iter().any(|item| item.or) { &words.either } else { &words.and };
        let value = self.prompts.join(&Vec::from_iter(values), link);
        // The value goes in last, so that braces in it stay as they are.
        let phrase = pattern.replace("{label}", label).replace("{}", &value);
        Spoken { item, label, value, phrase }
    }

    /// Whether a value has been said in `spoken`, the folded beginning of the folded prompt `whole`.
    pub fn is_spoken_in(&self, item: &Item, spoken: &str, whole: &str) -> bool {
        let Spoken { value, phrase, .. } = self.spoken(item);
        let phrase = fold(&phrase);
        // The value alone may be part of another, as 12 guests are of 12 Mill Road.
        let needs_phrase = whole.starts_with(spoken) && find_words(whole, &phrase).is_some();
        find_words(spoken, &phrase).is_some() || !needs_phrase && find_words(spoken, &fold(&value)).is_some()
    }

    /// A slot of `act` whose value `text` does not say. No words count for two values.
    pub(super) fn left_out_of<'a>(&'a self, text: &str, act: &'a Act) -> Option<&'a Text> {
        let mut rest = fold(text);
        let mut take = |words: &str| find_words(&rest, &fold(words)).map(|at| rest.replace_range(at, "|")).is_some();
        let stated = act.items.iter().filter(|item| item.stated().is_some_and(|(_, value)| value != DONTCARE));
        let mut unsaid: Vec<Spoken> = stated.map(|item| self.spoken(item)).collect();
        unsaid.retain(|spoken| !take(&spoken.phrase));
        unsaid.sort_by_key(|spoken| std::cmp::Reverse(spoken.value.len()));
        // "Please say yes or no" states no value.
        unsaid.retain(|spoken| {
            !(take(&spoken.value) && (self.language.truth(&spoken.value).is_none() || take(spoken.label)))
        });
        unsaid.first()?.item.slot.as_ref()
    }

    fn type_of(&self, slot: &str) -> Option<FieldType> {
        let slot = &self.slots[self.slot_index(slot)?];
        slot.field().map(|field| field.kind).or(slot.measure.map(Measure::field_type))
    }

    /// An item's value, with its comparison if it has one.
    fn spoken_bound(&self, slot: &str, item: &Item) -> String {
        let value = self.spoken_value(slot, item.value.as_deref().unwrap_or_default());
        let Some(op) = item.op else { return value };
        let bounds = &self.prompts.words.bounds;
        let patterns = match self.type_of(slot) {
            Some(FieldType::Time) => &bounds.time,
            Some(FieldType::Date) => &bounds.date,
            _ => &bounds.number,
        };
        patterns.get(&op).map_or_else(|| format!("{} {value}", op.sign()), |pattern| pattern.replace("{}", &value))
    }

    pub(super) fn spoken_date(&self, date: Date) -> String {
        let words = &self.prompts.words;
        let weekday = &words.weekdays[date.weekday().to_monday_zero_offset() as usize];
        let month = self.month_name(date.month() as u8);
        date.strftime(&words.date.replace("{weekday}", weekday).replace("{month}", month)).to_string()
    }

    pub(super) fn spoken_time(&self, time: Time) -> String {
        time.strftime(self.prompts.words.time.as_str()).to_string()
    }

    /// A value as prompts say it: dates in words, digits one by one.
    pub(crate) fn spoken_value(&self, slot: &str, written: &str) -> String {
        // A back end's facts have no declared type.
        let by_its_form = || match written.len() {
            _ if self.attribute_index(slot).is_some_and(|column| column < self.catalog.width()) => None,
            _ if self.slot_index(slot).is_some() => None,
            DATE_LENGTH => Some(FieldType::Date),
            TIME_LENGTH => Some(FieldType::Time).filter(|_| written.parse::<Time>().is_ok()),
            _ => None,
        };
        let spoken = match self.type_of(slot).or_else(by_its_form) {
            _ if written == DONTCARE => None,
            Some(FieldType::Date) => written.parse::<Date>().ok().map(|date| self.spoken_date(date)),
            Some(FieldType::Time) => {
                let on_the_clock =
                    Measure::Time.read(written).map(|minutes| Measure::Time.write(minutes % MINUTES_A_DAY));
                on_the_clock.and_then(|time| time.parse::<Time>().ok()).map(|time| self.spoken_time(time))
            }
            Some(FieldType::Digits) => Some(written.chars().map(String::from).collect::<Vec<_>>().join(" ")),
            Some(FieldType::Postcode | FieldType::Code | FieldType::Phone) => Some(self.in_groups(written)),
            Some(FieldType::Email) => Some(self.address_aloud(written)),
            Some(FieldType::Name) => self.with_spelling(written),
            _ => None,
        };
        spoken.unwrap_or_else(|| written.to_owned())
    }
}
