//! A language's words for dates, times and names, and a cursor that reads them off a sentence.

use serde::Deserialize;

use super::phrases::Phrases;
use super::talk::TalkWords;
use super::value_words::ValueWords;
use crate::understand::entries::EntryWords;
use crate::understand::words::Word;

/// The contents of `forms.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cues {
    pub month_may_lead: bool,
    pub decimal_comma: bool,
    pub street_leads: bool,
    pub address_fields: Vec<String>,
    pub days: Phrases,
    pub weekdays: Phrases,
    pub months: Phrases,
    pub spans: Phrases,
    pub within: Phrases,
    pub from_now: Phrases,
    pub next: Phrases,
    pub links: Phrases,
    pub one: Phrases,
    pub until: Phrases,
    pub at: Phrases,
    pub hours: Phrases,
    pub oclock: Phrases,
    pub fractions: Phrases,
    pub minutes: Phrases,
    pub before_hour: Phrases,
    pub after_hour: Phrases,
    pub meridiems: Phrases,
    pub day_parts: Phrases,
    pub corrections: Phrases,
    pub quantity: Phrases,
    pub zero: Phrases,
    pub repeats: Phrases,
    pub point: Phrases,
    pub minus: Phrases,
    pub copulas: Phrases,
    pub introductions: Phrases,
    pub residences: Phrases,
    pub streets: Phrases,
    pub dwellings: Phrases,
    pub leads: Phrases,
    pub trailers: Phrases,
    pub questions: Phrases,
    pub objections: Phrases,
    pub hesitations: Phrases,
    pub particles: Phrases,
    pub as_in: Phrases,
    pub spelt: Phrases,
    pub space: Phrases,
    pub alphabet: Phrases,
    pub talk: TalkWords,
    pub entries: EntryWords,
    pub values: ValueWords,
    #[serde(default)]
    pub comparisons: super::comparisons::ComparisonWords,
    #[serde(default)]
    pub journeys: super::journeys::JourneyWords,
}

/// A place in a sentence. It is `Copy`, so a reading that fails costs nothing to abandon.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub words: &'a [Word],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn peek(self) -> Option<&'a Word> {
        self.words.get(self.at)
    }

    pub fn behind(self) -> &'a [Word] {
        &self.words[..self.at]
    }

    /// Whether the next word follows without a pause.
    pub fn runs_on(self) -> bool {
        self.peek().is_some_and(|word| !word.after_pause)
    }

    /// Whether the next word is the last of a longer phrase.
    pub fn is_at_end_of(self, phrases: &Phrases) -> bool {
        self.words.get(..=self.at).and_then(|words| phrases.ending(words)).is_some_and(|length| length > 1)
    }

    /// Passes the longest of the phrases that comes next, and gives its number.
    #[inline]
    pub fn take(&mut self, phrases: &Phrases) -> Option<i32> {
        let (count, value) = phrases.value_starting(self.words.get(self.at..)?)?;
        self.at += count;
        Some(value)
    }

    pub fn skip(&mut self, phrases: &Phrases) -> bool {
        self.take(phrases).is_some()
    }

    pub fn skip_while(&mut self, is_skipped: impl Fn(&Word) -> bool) {
        while self.peek().is_some_and(&is_skipped) {
            self.at += 1;
        }
    }

    /// Passes the next word if `read` makes something of it.
    pub fn word<T>(&mut self, read: impl FnOnce(&'a Word) -> Option<T>) -> Option<T> {
        read(self.peek()?).inspect(|_| self.at += 1)
    }

    /// Passes a whole number within `range`.
    pub fn number(&mut self, range: std::ops::RangeInclusive<i32>) -> Option<i32> {
        self.word(|word| word.stem.parse().ok().filter(|number| range.contains(number)))
    }

    /// Moves only if `read` succeeds.
    pub fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        read(&mut ahead).inspect(|_| *self = ahead)
    }
}

/// "3rd" as "3" and "rd", and "9:30pm" as "9" and ":30pm".
pub fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()))
}
