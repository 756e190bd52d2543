//! A list of a language's phrases, and where one begins or ends among some words.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Deserializer};

use crate::domain::squeeze;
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

    /// How many of the first of `words` are the longest of the phrases that they begin with, and its number.
    #[inline]
    pub fn value_starting(&self, words: &[Word]) -> Option<(usize, i32)> {
        self.starts.may_hold(words.first()?.text.bytes()).then(|| self.longest_starting(words))?
    }

    fn longest_starting(&self, words: &[Word]) -> Option<(usize, i32)> {
        let (mut term, mut letters, mut found) = (Term::EMPTY, 0, None);
        for (count, word) in (1..).zip(words) {
            letters += word.text.len();
            if letters > self.most_letters {
                break;
            }
            term = term.and(&word.text);
            found = self.values.get(&term).map(|&value| (count, value)).or(found);
        }
        found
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
