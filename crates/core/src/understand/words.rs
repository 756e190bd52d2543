//! Cuts a sentence into words, each with its stem and its place in the text.

use std::ops::Range;

use compact_str::format_compact;
use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use crate::act::Text;
use crate::domain::{Language, fold};

/// Words past this many are not heard, which bounds the work on any sentence.
pub const MOST_WORDS: usize = 100;
/// Anything longer, in bytes, is no word of a language: it is neither stemmed nor corrected.
pub const LONGEST_WORD: usize = 40;
/// "two thousand three hundred and forty five"
const LONGEST_NUMBER: usize = 7;

/// How much a word says when no example or value accounts for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Familiarity {
    /// "the", "um": skipped when examples are matched.
    Filler,
    /// "is", "you": needed in a phrase, but little sign that two sentences are alike.
    Grammar,
    /// An everyday word, never a misspelt value.
    Common,
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Word {
    /// Its bytes in the sentence.
    pub span: Range<usize>,
    /// Without case, accents or apostrophes.
    pub text: Text,
    /// For a number in words, its figures: "twenty first" is one word, with the stem "21st".
    pub stem: Text,
    pub familiarity: Familiarity,
    /// Whether punctuation comes before it.
    pub after_pause: bool,
    /// Whether no space or pause comes before it, as for the figures in "AB-12".
    pub is_attached: bool,
}

impl Word {
    pub fn is_filler(&self) -> bool {
        self.familiarity == Familiarity::Filler
    }

    pub fn is_in_figures(&self) -> bool {
        starts_with_digit(&self.text)
    }

    pub fn is_numeric(&self) -> bool {
        starts_with_digit(&self.stem)
    }
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

/// The part of `sentence` that these words came from.
pub fn written<'a>(sentence: &'a str, words: &[Word]) -> &'a str {
    words.first().zip(words.last()).map_or("", |(first, last)| &sentence[first.span.start..last.span.end])
}

pub struct Splitter {
    language: Language,
    stemmer: Stemmer,
    numbers: text2num::Language,
    /// The language's everyday words, stemmed once.
    familiar: HashMap<Text, (Text, Familiarity)>,
}

impl Splitter {
    pub fn new(language: Language) -> Self {
        let (algorithm, numbers) = match language {
            Language::En => (Algorithm::English, text2num::Language::english()),
            Language::Fr => (Algorithm::French, text2num::Language::french()),
        };
        Self { language, stemmer: Stemmer::create(algorithm), numbers, familiar: HashMap::default() }
    }

    /// Makes the words of `text` at least this familiar.
    pub fn learn(&mut self, text: &str, familiarity: Familiarity) {
        for word in self.split(text) {
            self.familiar.insert(word.text, (word.stem, familiarity.min(word.familiarity)));
        }
    }

    /// Whether a word turns up in any talk, as letters and numbers also do.
    pub fn is_everyday(&self, word: &str) -> bool {
        word.len() == 1 || self.familiar.contains_key(word) || (starts_with_digit(word) && word.parse::<f64>().is_ok())
    }

    /// Each word's place and folded text. "9:30" and "don't" are one word, and "l'adresse" is two.
    pub fn pieces<'a>(&self, text: &'a str) -> impl Iterator<Item = (Range<usize>, Text)> + use<'a> {
        let elides = self.language == Language::Fr;
        let is_letter = |c: char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
        let mut characters = text.char_indices();
        std::iter::from_fn(move || {
            let (start, mut last) = characters.find(|&(_, c)| is_letter(c) || c == '&')?;
            let mut end = start + last.len_utf8();
            if last == '&' {
                return Some((start..end, Text::const_new(if elides { "et" } else { "and" })));
            }
            let mut has_apostrophe = false;
            for (at, c) in characters.clone() {
                let rest = &text[at + c.len_utf8()..];
                match c {
                    ':' | '.' | ',' | '/' | '-' if last.is_ascii_digit() && starts_with_digit(rest) => {}
                    '\'' | '’' if !elides && rest.starts_with(is_letter) => has_apostrophe = true,
                    _ if is_letter(c) => {}
                    _ => break,
                }
                (last, end) = (c, at + c.len_utf8());
                characters.next();
            }
            let mut word = fold(&text[start..end]);
            if has_apostrophe {
                word.retain(|c| c != '\'');
            }
            Some((start..end, word))
        })
    }

    fn figures(&self, written: &str) -> Option<Text> {
        // Typists leave the accent out of French ordinals.
        let accented = written.contains("ieme").then(|| written.replace("ieme", "ième"));
        text2num::text2digits(accented.as_deref().unwrap_or(written), &self.numbers)
            .ok()
            .filter(|figures| starts_with_digit(figures))
            .map(Text::from)
    }

    pub fn stem(&self, word: &str) -> Text {
        match self.familiar.get(word) {
            Some((stem, _)) => stem.clone(),
            None if word.len() > LONGEST_WORD || starts_with_digit(word) => word.into(),
            None => self.figures(word).unwrap_or_else(|| self.stemmer.stem(word).into()),
        }
    }

    pub fn split(&self, sentence: &str) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::with_capacity(16);
        for (span, text) in self.pieces(sentence).take(MOST_WORDS) {
            let gap = words.last().map_or("", |last| &sentence[last.span.end..span.start]);
            let (stem, familiarity) = self.familiar.get(&text).cloned().unwrap_or_else(|| {
                // Number words are known by their accents: "zéro", "deuxième".
                let written = Some(&sentence[span.clone()]).filter(|written| !written.is_ascii());
                let figures = written.and_then(|written| self.figures(written));
                (figures.unwrap_or_else(|| self.stem(&text)), Familiarity::Unknown)
            });
            let after_pause = gap.contains([',', '.', ';', '!', '?']);
            let is_attached = !words.is_empty() && !after_pause && !gap.contains(char::is_whitespace);
            words.push(Word { span, text, stem, familiarity, after_pause, is_attached });
        }
        self.join_numbers(sentence, &mut words);
        words
    }

    fn join_numbers(&self, sentence: &str, words: &mut Vec<Word>) {
        let is_spelt = |word: &Word| word.is_numeric() && !word.is_in_figures();
        let mut start = 0;
        while start < words.len() {
            if is_spelt(&words[start]) {
                let continues =
                    |word: &&Word| !word.after_pause && (is_spelt(word) || matches!(&*word.text, "and" | "et"));
                let run = words[start + 1..].iter().take(LONGEST_NUMBER - 1).take_while(continues).count();
                let mut ends = (start + 1..=start + run).rev().filter(|&last| is_spelt(&words[last]));
                let number = ends.find_map(|last| {
                    Some((last, self.figures(&written(sentence, &words[start..=last]).replace('-', " "))?))
                });
                if let Some((last, figures)) = number {
                    for word in words.drain(start + 1..=last).collect::<Vec<_>>() {
                        let first = &mut words[start];
                        (first.text, first.span.end) = (format_compact!("{}{}", first.text, word.text), word.span.end);
                    }
                    (words[start].stem, words[start].familiarity) = (figures, Familiarity::Unknown);
                }
            }
            start += 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stems(language: Language, sentence: &str) -> Vec<Text> {
        Splitter::new(language).split(sentence).into_iter().map(|word| word.stem).collect()
    }

    #[test]
    fn times_and_contractions_stay_whole_and_elisions_do_not() {
        assert_eq!(stems(Language::En, "Don’t, at 9:30."), ["dont", "at", "9:30"]);
        assert_eq!(stems(Language::Fr, "l'EST"), ["l", "est"]);
    }

    #[test]
    fn a_number_in_words_is_one_word() {
        assert_eq!(stems(Language::En, "nine forty-five on the twenty first"), ["9", "45", "on", "the", "21st"]);
        assert_eq!(stems(Language::Fr, "vingt et un, zéro"), ["21", "0"]);
    }
}
