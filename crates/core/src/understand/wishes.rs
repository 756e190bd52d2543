//! Wishes that a search cannot take: comparisons, and words that stand where a value would and are none.

use std::ops::Range;

use serde::Deserialize;

use super::form::{ComparisonWords, Cursor, Phrases, is_priced};
use super::lexicon::{Match, Sense};
use super::mention::{Mention, Role};
use super::reader::Reader;
use super::words::{Familiarity, Word};

/// More unknown words in a row than this are talk, and no value.
const LONGEST_WISH: usize = 3;
/// The most words from a number to the end of a bound after it: "three stars or more".
const BOUND_REACH: usize = 4;
/// A number with fewer figures is more often a count or a day than a key.
const SHORTEST_CODE: usize = 3;

/// The `[wishes]` of `words.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WishWords {
    pub bounds_before: Phrases,
    pub bounds_after: Phrases,
    pub range_links: Phrases,
    #[serde(default)]
    pub second_choices: Phrases,
    #[serde(default)]
    wishing_verbs: Phrases,
    #[serde(default)]
    pub subjects: Phrases,
    #[serde(default)]
    ruling_out: Phrases,
    determiners: Phrases,
    openers: Phrases,
    prepositions: Phrases,
    possessives: Phrases,
    idle: Phrases,
    modifiers_follow: bool,
}

impl WishWords {
    /// Whether a word that may name a value is a verb here, as in "I fancy a pizza".
    pub fn is_verb(&self, words: &[Word], at: usize) -> bool {
        let is_adverb = |word: &&Word| word.is_filler() && !self.determiners.holds(word);
        let before = &words[..at - words[..at].iter().rev().take_while(is_adverb).count()];
        let has_object = words.get(at + 1).is_some_and(|next| self.determiners.holds(next) && !next.after_pause);
        let opens_clause = before.is_empty() || words[at].after_pause;
        self.wishing_verbs.holds(&words[at]) && (self.subjects.ending(before).is_some() || opens_clause && has_object)
    }

    /// Puts `negator` in place of each word for "no" that runs on into a phrase and so means "not".
    pub fn mark_negations(&self, words: &mut [Word], negator: &Word) {
        for end in 2..=words.len() {
            if self.ruling_out.ending(&words[..end]) == Some(2) && !words[end - 1].after_pause {
                let Word { span, after_pause, .. } = words[end - 2].clone();
                words[end - 2] = Word { span, after_pause, ..negator.clone() };
            }
        }
    }

    /// The words that make the number at `at` a bound, with the number itself.
    fn bound(
        &self,
        reader: &Reader<'_>,
        sentence: &str,
        words: &[Word],
        at: usize,
        is_unread: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        let own = &reader.pack.cues.comparisons;
        let number = Some(&words[at]).filter(|word| word.is_numeric() && !word.is_filler())?;
        let has_sign =
            sentence[..number.span.start].trim_end_matches([' ', '=', '£', '$', '€']).ends_with(['<', '>', '≤', '≥'])
                || sentence[number.span.end..].starts_with('+');
        let lead = own.lead(words, at);
        let before = self.bounds_before.ending(&words[..lead]).filter(|_| lead < at || !number.after_pause);
        let before = before.filter(|_| own.idioms.ending(&words[..lead]).is_none()).map(|count| count + at - lead);
        let after = (at + 2..=words.len().min(at + BOUND_REACH))
            .find(|&end| self.bounds_after.ending(&words[at + 1..end]).is_some_and(|count| end - count <= at + 2));
        // In "2 bedrooms, max 900", the bound is the next number's.
        let after = after.filter(|&end| is_unread(end - 1));
        let has_second =
            matches!(&words[at + 1..], [link, other, ..] if self.range_links.holds(link) && other.is_numeric());
        let mut end = Cursor { words, at: after.unwrap_or(if has_second { at + 3 } else { at + 1 }) };
        // Where prices are searched, every price is a bound.
        let domain = reader.setting.domain;
        let is_price = domain.constraints().iter().any(|slot| is_priced(&domain.attributes[slot.attribute]))
            && (own.price_after(sentence, &mut end).is_said()
                || ComparisonWords::price_before(sentence, number).is_said());
        (has_sign || is_price || before.is_some() || after.is_some()).then(|| at - before.unwrap_or(0)..end.at)
    }

    /// The first comparison that `is_unread`, with the attribute that it is about: "more than three stars".
    pub fn comparison(
        &self,
        reader: &Reader<'_>,
        sentence: &str,
        words: &[Word],
        is_unread: impl Fn(usize) -> bool,
    ) -> Option<Range<usize>> {
        (0..words.len()).find_map(|at| {
            let mut bound = self.bound(reader, sentence, words, at, &is_unread).filter(|_| is_unread(at))?;
            let matches = reader.setting.lexicon.matches(words);
            // A catalog may have "over 18" or "5+" for a value.
            let is_value = |found: &Match<'_>| {
                let is_signed = |sense: &Sense| {
                    reader.setting.spelling_of(*sense).is_some_and(|value| value.contains(['+', '<', '>']))
                };
                found.words.contains(&at)
                    && (found.words.len() > 1 && found.words.start <= bound.start && bound.end <= found.words.end
                        || found.senses.iter().any(is_signed))
            };
            if matches.iter().any(is_value) {
                return None;
            }
            for name in matches.iter().filter(|found| matches!(found.senses, [Sense::Attribute(_), ..])) {
                let between = words.get(name.words.end..bound.start);
                if name.words.start == bound.end {
                    bound.end = name.words.end;
                } else if between.is_some_and(|between| between.len() <= 1 && between.iter().all(Word::is_filler)) {
                    bound.start = name.words.start;
                }
            }
            Some(bound)
        })
    }
}

/// One sentence being searched for what it asks and the domain lacks.
pub struct Strays<'a> {
    pub reader: &'a Reader<'a>,
    pub sentence: &'a str,
    pub words: &'a [Word],
    pub mentions: &'a [Mention],
}

impl Strays<'_> {
    fn cues(&self) -> &WishWords {
        &self.reader.pack.wishes
    }

    fn is_strange(&self, at: usize) -> bool {
        let word = &self.words[at];
        word.familiarity == Familiarity::Unknown
            && !self.mentions.iter().any(|mention| mention.words.contains(&at))
            && !self.cues().idle.holds(word)
            && !self.reader.libraries.iter().any(|library| library.uses(word))
    }

    /// Each row of words that nothing accounts for.
    fn runs(&self) -> impl Iterator<Item = Range<usize>> {
        let continues = |at: usize| at > 0 && !self.words[at].after_pause && self.is_strange(at - 1);
        let starts = (0..self.words.len()).filter(move |&at| self.is_strange(at) && !continues(at));
        starts.map(move |start| {
            start
                ..(start + 1..self.words.len())
                    .find(|&at| !self.is_strange(at) || !continues(at))
                    .unwrap_or(self.words.len())
        })
    }

    fn has_value(&self, attribute: usize) -> bool {
        self.mentions.iter().any(|mention| mention.role == Role::Value && mention.referent.attribute == attribute)
    }

    fn ending_at(&self, end: usize) -> Option<&Mention> {
        self.mentions.iter().find(|mention| mention.words.end == end)
    }

    fn written(&self, at: usize) -> &str {
        &self.sentence[self.words[at].span.clone()]
    }

    /// What looks like a key, in a sentence that names no row.
    pub fn unknown_key(&self) -> Option<Range<usize>> {
        let figures = |run: &Range<usize>| {
            self.words[run.clone()].iter().flat_map(|word| word.stem.chars()).filter(char::is_ascii_digit).count()
        };
        let is_code = |at: usize| {
            let written = self.written(at);
            let has_figures = written.contains(char::is_numeric) || self.words[at].is_attached;
            let has_capitals = written.contains(char::is_uppercase) && !written.contains(char::is_lowercase);
            has_capitals && (has_figures || self.sentence.contains(char::is_lowercase))
        };
        let key = self.reader.setting.domain.catalog.key();
        self.runs()
            .find(|run| figures(run) >= SHORTEST_CODE || run.clone().any(is_code))
            .filter(|_| !self.has_value(key))
    }

    /// The first unknown words that their place shows to be a wish.
    pub fn unknown_wish(&self) -> Option<Range<usize>> {
        self.runs().filter(|run| run.len() <= LONGEST_WISH).find_map(|run| {
            self.modifier(&run).or_else(|| (self.is_object(&run) || self.is_answer(&run)).then_some(run))
        })
    }

    /// "Martian food" and "a Martian restaurant", but not "she loves Thai".
    fn modifier(&self, run: &Range<usize>) -> Option<Range<usize>> {
        let first = &self.words[run.start];
        let head = match self.cues().modifiers_follow && !first.is_numeric() {
            true => self.ending_at(run.start).filter(|_| !first.after_pause),
            false => self.mentions.iter().find(|head| head.words.start == run.end && !self.words[run.end].after_pause),
        }?;
        let opens_phrase = || {
            let is_opener = |word: &Word| self.cues().determiners.holds(word) || self.cues().openers.holds(word);
            let follows_value = self.ending_at(run.start).is_some_and(|before| before.role == Role::Value);
            follows_value || self.words[..run.start].last().is_none_or(is_opener)
        };
        let is_wish = match head.role {
            Role::Slot => !self.has_value(head.referent.attribute),
            Role::Value | Role::Redundant => !first.is_numeric() && (head.words.end == run.start || opens_phrase()),
            Role::Detail => first.is_numeric(),
            Role::Feature | Role::Field => false,
        };
        is_wish.then(|| run.start.min(head.words.start)..run.end.max(head.words.end))
    }

    /// "With a pool", "near the airport", "the address of the Golden Dragon".
    fn is_object(&self, run: &Range<usize>) -> bool {
        let cues = self.cues();
        let first = &self.words[run.start];
        let Some(lead) = self.words[..run.start].iter().rposition(|word| !cues.determiners.holds(word)) else {
            return false;
        };
        let is_name = cues.possessives.holds(&self.words[lead])
            && self.written(run.start).starts_with(char::is_uppercase)
            && self.ending_at(lead).is_some_and(|asked| asked.role == Role::Detail);
        !first.after_pause
            && !first.is_numeric()
            && (is_name || cues.prepositions.ending(&self.words[..=lead]).is_some())
    }

    /// "Martian, in the north", when the food was asked for.
    fn is_answer(&self, run: &Range<usize>) -> bool {
        run.start == 0
            && self.words.get(run.end).is_some_and(|next| next.after_pause)
            && self.reader.setting.asked.is_some_and(|asked| !self.has_value(asked))
            && self.mentions.iter().any(|mention| mention.role == Role::Value)
    }
}
