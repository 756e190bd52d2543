//! A language's words for dates, times and names, and a cursor that reads them off a sentence.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer};

use super::talk::TalkWords;
use super::value_words::ValueWords;
use crate::domain::squeeze;
use crate::understand::entries::EntryWords;
use crate::understand::term::Term;
use crate::understand::words::Word;

/// Phrases, each with a number; written as a table, or as a list when the numbers do not matter.
#[derive(Default)]
pub struct Phrases {
    values: HashMap<Term, i32>,
    most_letters: usize,
    /// The first two bytes of each phrase, and the last two: nearly every word is ruled out by those.
    starts: Edges,
    ends: Edges,
}

/// A set of bytes and pairs of bytes, which may also seem to hold others.
#[derive(Default)]
struct Edges([u64; 4]);

impl Edges {
    /// The word and the bit for the first two of some bytes.
    fn place(mut bytes: impl Iterator<Item = u8>) -> (usize, u64) {
        let hash = bytes.next().unwrap_or(0).wrapping_mul(37).wrapping_add(bytes.next().unwrap_or(0));
        (usize::from(hash / 64), 1 << (hash % 64))
    }

    /// A phrase may begin with a word of one byte.
    fn add(&mut self, bytes: impl Iterator<Item = u8> + Clone) {
        for (word, bit) in [0, 1, 2].map(|length| Self::place(bytes.clone().take(length))) {
            self.0[word] |= bit;
        }
    }

    fn may_hold(&self, bytes: impl Iterator<Item = u8>) -> bool {
        let (word, bit) = Self::place(bytes);
        self.0[word] & bit != 0
    }
}

impl<'de> Deserialize<'de> for Phrases {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Written {
            List(Vec<String>),
            Table(BTreeMap<String, i32>),
        }
        let entries = match Written::deserialize(deserializer)? {
            Written::List(phrases) => phrases.into_iter().map(|phrase| (phrase, 0)).collect(),
            Written::Table(entries) => entries,
        };
        let mut phrases = Self::default();
        for (phrase, value) in entries {
            let letters = squeeze(&phrase);
            phrases.values.insert(Term::of(&letters), value);
            phrases.most_letters = phrases.most_letters.max(phrase.len());
            phrases.starts.add(letters.bytes());
            phrases.ends.add(letters.bytes().rev());
        }
        Ok(phrases)
    }
}

impl Phrases {
    pub fn get(&self, word: &str) -> Option<i32> {
        self.starts.may_hold(word.bytes()).then(|| self.values.get(&Term::of(word)).copied())?
    }

    pub fn holds(&self, word: &Word) -> bool {
        self.get(&word.text).is_some()
    }

    /// How many of the last of `words` are one of the phrases.
    pub fn ending(&self, words: &[Word]) -> Option<usize> {
        self.value_ending(words).map(|(count, _)| count)
    }

    /// The same, with that phrase's number.
    pub fn value_ending(&self, words: &[Word]) -> Option<(usize, i32)> {
        words.last().filter(|last| self.ends.may_hold(last.text.bytes().rev()))?;
        (1..=words.len().min(4)).rev().find_map(|count| {
            let phrase = Term::joined(words[words.len() - count..].iter().map(|word| &word.text));
            Some((count, *self.values.get(&phrase)?))
        })
    }
}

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
        phrases.starts.may_hold(self.peek()?.text.bytes()).then(|| self.take_longest(phrases))?
    }

    fn take_longest(&mut self, phrases: &Phrases) -> Option<i32> {
        let (mut term, mut letters, mut found) = (Term::EMPTY, 0, None);
        for (at, word) in self.words.iter().enumerate().skip(self.at) {
            letters += word.text.len();
            if letters > phrases.most_letters {
                break;
            }
            term = term.and(&word.text);
            if let Some(&value) = phrases.values.get(&term) {
                (self.at, found) = (at + 1, Some(value));
            }
        }
        found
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
