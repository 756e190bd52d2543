//! Cuts a sentence into words, each with its stem and its place in the text.

use std::ops::Range;

use compact_str::format_compact;
use foldhash::HashMap;
use rust_stemmers::Stemmer;

use super::numerals::Numerals;
use super::recent::{self, Edition};
use crate::act::Text;
use crate::domain::{Grammar, Language, fold};

/// Words past this many are not heard, which bounds the work on any sentence.
pub const MOST_WORDS: usize = 100;
/// Anything longer, in bytes, is no word of a language: it is neither stemmed nor corrected.
pub const LONGEST_WORD: usize = 40;
/// "two thousand three hundred and forty five"
const LONGEST_NUMBER: usize = 7;
/// The fewest letters that are left of a word without its ending, or of a compound without its head.
const SHORTEST_ROOT: usize = 3;
/// They make an ordinal of the figures before them: "1.º".
const ORDINAL_INDICATORS: [char; 2] = ['º', 'ª'];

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

/// Where the clause begins that holds the word `at`.
pub fn clause_start(words: &[Word], at: usize) -> usize {
    words[..=at].iter().rposition(|word| word.after_pause).unwrap_or(0)
}

/// Where the next pause comes, from the word `from` on, or else the end.
pub fn clause_end(words: &[Word], from: usize) -> usize {
    (from..words.len()).find(|&at| words[at].after_pause).unwrap_or(words.len())
}

/// Whether nothing but fillers is left of the clause, from the word `from` on.
pub fn ends_clause(words: &[Word], from: usize) -> bool {
    words[from..clause_end(words, from)].iter().all(Word::is_filler)
}

/// The part of `sentence` that these words came from.
pub fn written<'a>(sentence: &'a str, words: &[Word]) -> &'a str {
    words.first().zip(words.last()).map_or("", |(first, last)| &sentence[first.span.start..last.span.end])
}

pub struct Splitter {
    grammar: Grammar,
    stemmer: Option<Stemmer>,
    numerals: Numerals,
    /// The language's everyday words, stemmed once.
    familiar: HashMap<Text, (Text, Familiarity)>,
    edition: Edition,
}

impl Splitter {
    pub fn new(language: &Language) -> Self {
        let mut grammar = language.grammar.clone();
        let lists = [&mut grammar.endings, &mut grammar.compound_heads, &mut grammar.not_compounds];
        for list in lists {
            list.iter_mut().for_each(|word| *word = fold(word));
            list.sort_by_key(|word| std::cmp::Reverse(word.len()));
        }
        let stemmer = grammar.stemmer.0.map(Stemmer::create);
        let numerals = Numerals::new(&language.numbers);
        Self { grammar, stemmer, numerals, familiar: HashMap::default(), edition: Edition::next() }
    }

    pub fn reads_numbers(&self) -> bool {
        self.numerals.is_usable()
    }

    /// The word without each ending that it has, the longest ending first.
    pub fn uninflected<'a>(&self, word: &'a str) -> impl Iterator<Item = &'a str> {
        let roots = self.grammar.endings.iter().filter_map(|ending| word.strip_suffix(ending.as_str()));
        roots.filter(|root| root.len() >= SHORTEST_ROOT)
    }

    /// Where the head of a compound begins in its written form: the "teil" of "Nordteil".
    fn head_of(&self, written: &str, word: &str) -> Option<usize> {
        let is_head = |head: &&Text| word.len() >= head.len() + SHORTEST_ROOT && word.ends_with(head.as_str());
        let head = self.grammar.compound_heads.iter().find(is_head)?;
        let is_whole = word.len() > LONGEST_WORD || self.grammar.not_compounds.iter().any(|whole| whole == word);
        written.char_indices().map(|(at, _)| at).find(|&at| !is_whole && fold(&written[at..]) == *head)
    }

    /// Makes the words of `text` at least this familiar.
    pub fn learn(&mut self, text: &str, familiarity: Familiarity) {
        for word in self.split(text) {
            self.familiar.insert(word.text, (word.stem, familiarity.min(word.familiarity)));
        }
        self.edition = Edition::next();
    }

    /// Whether a word turns up in any talk, as letters and numbers also do.
    pub fn is_everyday(&self, word: &str) -> bool {
        word.len() == 1 || self.familiar.contains_key(word) || (starts_with_digit(word) && word.parse::<f64>().is_ok())
    }

    /// Each word's place and folded text. "9:30" and "don't" are one word, and "l'adresse" is two.
    pub fn pieces(&self, text: &str) -> impl Iterator<Item = (Range<usize>, Text)> {
        let elides = self.grammar.elides;
        let mut head = None;
        let is_letter = |c: char| c.is_alphanumeric() || unicode_normalization::char::is_combining_mark(c);
        let mut characters = text.char_indices();
        std::iter::from_fn(move || {
            if head.is_some() {
                return head.take();
            }
            let (start, mut last) = characters.find(|&(_, c)| is_letter(c) || c == '&')?;
            let mut end = start + last.len_utf8();
            if last == '&' {
                return Some((start..end, self.grammar.ampersand.clone()));
            }
            let mut unsaid = None;
            for (at, c) in characters.clone() {
                let rest = &text[at + c.len_utf8()..];
                match c {
                    ':' | '.' | ',' | '/' | '-' if last.is_ascii_digit() && starts_with_digit(rest) => {}
                    '\'' | '’' if !elides && rest.starts_with(is_letter) => unsaid = Some('\''),
                    '.' if last.is_ascii_digit() && rest.starts_with(ORDINAL_INDICATORS) => unsaid = Some('.'),
                    _ if is_letter(c) => {}
                    _ => break,
                }
                (last, end) = (c, at + c.len_utf8());
                characters.next();
            }
            let mut word = fold(&text[start..end]);
            if let Some(mark) = unsaid {
                word.retain(|c| c != mark);
            } else if let Some(at) = self.head_of(&text[start..end], &word) {
                head = Some((start + at..end, fold(&text[start + at..end])));
                end = start + at;
                word = fold(&text[start..end]);
            }
            Some((start..end, word))
        })
    }

    pub fn stem(&self, word: &str) -> Text {
        match self.familiar.get(word) {
            Some((stem, _)) => stem.clone(),
            None if word.len() > LONGEST_WORD || starts_with_digit(word) => word.into(),
            None => self.numerals.figures(word).unwrap_or_else(|| {
                // A stemmer alone parts "modern" from "modernem".
                let root = self.uninflected(word).next().unwrap_or(word);
                self.stemmer.as_ref().map_or(root.into(), |stemmer| stemmer.stem(root).into())
            }),
        }
    }

    pub fn split(&self, sentence: &str) -> Vec<Word> {
        recent::words(self.edition, sentence, || self.split_anew(sentence))
    }

    fn split_anew(&self, sentence: &str) -> Vec<Word> {
        let mut words: Vec<Word> = Vec::with_capacity(16);
        for (mut span, text) in self.pieces(sentence).take(MOST_WORDS) {
            let gap = words.last().map_or("", |last| &sentence[last.span.end..span.start]);
            let (mut stem, familiarity) = self.familiar.get(&text).cloned().unwrap_or_else(|| {
                // Number words are known by their accents: "zéro", "deuxième".
                let written = Some(&sentence[span.clone()]).filter(|written| !written.is_ascii());
                let figures = written.and_then(|written| self.numerals.figures(written));
                (figures.unwrap_or_else(|| self.stem(&text)), Familiarity::Unknown)
            });
            let before = words.last().filter(|_| sentence[span.end..].starts_with('.'));
            if let Some(ordinal) = before.and_then(|before| self.numerals.dotted_ordinal(&before.text, &text)) {
                stem = ordinal;
                span.end += 1;
            }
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
                    |word: &&Word| !word.after_pause && (is_spelt(word) || self.numerals.is_link(&word.text));
                let run = words[start + 1..].iter().take(LONGEST_NUMBER - 1).take_while(continues).count();
                let mut ends = (start + 1..=start + run).rev().filter(|&last| is_spelt(&words[last]));
                let number = ends.find_map(|last| {
                    Some((last, self.numerals.figures(&written(sentence, &words[start..=last]).replace('-', " "))?))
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

    fn stems(language: &str, sentence: &str) -> Vec<Text> {
        Splitter::new(&Language::bundled(language).unwrap()).split(sentence).into_iter().map(|word| word.stem).collect()
    }

    #[test]
    fn times_and_contractions_stay_whole_and_elisions_do_not() {
        assert_eq!(stems("en", "Don’t, at 9:30."), ["dont", "at", "9:30"]);
        assert_eq!(stems("fr", "l'EST"), ["l", "est"]);
    }

    #[test]
    fn a_sentence_is_split_anew_in_another_language_and_after_a_word_is_learnt() {
        assert_eq!([stems("en", "once"), stems("es", "once")], [["onc"], ["11"]]);
        let mut splitter = Splitter::new(&Language::default());
        assert!(!splitter.split("erm")[0].is_filler());
        splitter.learn("erm", Familiarity::Filler);
        assert!(splitter.split("erm")[0].is_filler());
    }

    #[test]
    fn a_number_in_words_is_one_word() {
        assert_eq!(stems("en", "nine forty-five on the twenty first"), ["9", "45", "on", "the", "21st"]);
        assert_eq!(stems("fr", "vingt et un, zéro"), ["21", "0"]);
    }
}
