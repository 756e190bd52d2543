//! Which of a bot's tasks a sentence asks for, and where it points back at an earlier one.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use serde::Deserialize;

use super::Understander;
use super::form::Phrases;
use super::language::Pack;
use super::lexicon::Sense;
use super::term::Term;
use super::words::{Familiarity, Word};
use crate::domain::Domain;

/// What an everyday word counts for, against one that the language pack does not know.
const EVERYDAY: f32 = 0.5;
/// How many words ahead a "not" reaches.
const NEGATION_REACH: usize = 4;

/// The words with which callers move between tasks.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskCues {
    /// They mark a sentence as a new request, and not an answer.
    requests: Phrases,
    /// "The same day".
    same: Phrases,
    /// They make a task's name point at what it found: "the hotel".
    definite: Phrases,
}

/// How a sentence fits the nearest of a task's `ask` sentences.
#[derive(Clone, Copy, Debug, Default)]
pub struct TaskFit {
    /// The share of that sentence's telling words that this one has.
    pub coverage: f32,
    /// Their weight. A word counts for less the more tasks use it.
    pub evidence: f32,
    /// The index of the most telling of them.
    pub word: usize,
}

/// One way to ask for a task.
struct Asking {
    /// Its telling stems, each once, with their weights.
    stems: Vec<(Term, f32)>,
    is_negative: bool,
}

/// Each task's sentences.
#[derive(Default)]
pub struct TaskSentences(Vec<Vec<Asking>>);

fn is_telling(word: &Word) -> bool {
    word.familiarity > Familiarity::Grammar
}

impl TaskSentences {
    pub fn new(domain: &Domain, pack: &Pack) -> Self {
        let stems = |sentence: &str| -> BTreeMap<Term, f32> {
            let weight = |word: &Word| if word.familiarity == Familiarity::Common { EVERYDAY } else { 1.0 };
            let words = pack.splitter.split(sentence).into_iter().filter(is_telling);
            words.map(|word| (Term::of(&word.stem), weight(&word))).collect()
        };
        let mut tasks: Vec<Vec<_>> = Vec::new();
        for task in &domain.tasks {
            let own = [task.name.as_str(), task.label.as_str()].into_iter().filter(|_| task.is_offered);
            tasks.push(task.sentences.iter().map(String::as_str).chain(own).map(stems).collect());
        }
        let users = |stem: &Term| tasks.iter().filter(|task| task.iter().any(|words| words.contains_key(stem))).count();
        let asking = |stems: &BTreeMap<Term, f32>| Asking {
            stems: stems.iter().map(|(stem, weight)| (*stem, weight / users(stem).pow(2) as f32)).collect(),
            is_negative: pack.negators.iter().any(|negator| stems.contains_key(negator)),
        };
        Self(tasks.iter().map(|sentences| sentences.iter().map(asking).collect()).collect())
    }
}

impl Understander {
    /// One fit for each of the bot's tasks.
    pub fn task_fits(&self, sentence: &str) -> Vec<TaskFit> {
        let words = self.pack.splitter.split(sentence);
        let is_negated = |at: usize| {
            let pairs = words[..=at].windows(2).rev().take(NEGATION_REACH).take_while(|pair| !pair[1].after_pause);
            pairs.into_iter().any(|pair| self.pack.negators.contains(&Term::of(&pair[0].text)))
        };
        let said: HashMap<Term, (usize, bool)> =
            (0..words.len()).rev().map(|at| (Term::of(&words[at].stem), (at, is_negated(at)))).collect();
        let fit = |example: &Asking| {
            let (mut fit, mut whole, mut most_telling) = (TaskFit::default(), 0.0, 0.0);
            for (stem, weight) in &example.stems {
                whole += weight;
                // "I can't come" is itself a way to ask, so a "not" counts against a word only where the example has none.
                let found = said.get(stem).filter(|(_, is_negated)| example.is_negative || !is_negated);
                let Some(&(at, _)) = found else { continue };
                fit.evidence += weight;
                if (*weight, fit.word) > (most_telling, at) {
                    (most_telling, fit.word) = (*weight, at);
                }
            }
            TaskFit { coverage: fit.evidence / f32::max(whole, f32::EPSILON), ..fit }
        };
        let merit = |fit: &TaskFit| fit.coverage * fit.coverage * fit.evidence;
        let nearest = |examples: &Vec<_>| examples.iter().map(fit).max_by(|a, b| merit(a).total_cmp(&merit(b)));
        self.tasks.0.iter().map(|examples| nearest(examples).unwrap_or_default()).collect()
    }

    /// Whether the domain's own or taught examples could name a task that its sentences do not.
    pub fn has_examples_of_tasks(&self) -> bool {
        self.own.is_some() || self.taught.is_some()
    }

    /// How many of the domain's values a sentence plainly names.
    pub fn count_values(&self, sentence: &str) -> usize {
        let is_plain = |sense: &Sense| matches!(sense, Sense::Value { needs_cue: false, .. });
        let matches = self.lexicon.matches(&self.pack.splitter.split(sentence));
        matches.iter().filter(|found| !found.is_near_miss && found.senses.iter().any(is_plain)).count()
    }

    pub fn is_request(&self, sentence: &str) -> bool {
        self.pack.splitter.split(sentence).iter().any(|word| self.pack.tasks.requests.holds(word))
    }

    /// The bytes of each phrase such as "same day", with the attributes that it may name.
    pub fn sameness(&self, sentence: &str) -> Vec<(Range<usize>, Vec<usize>)> {
        let words = self.pack.splitter.split(sentence);
        if !words.iter().any(|word| self.pack.tasks.same.holds(word)) {
            return Vec::new();
        }
        let matches = self.lexicon.matches(&words);
        let phrase = |found: &super::lexicon::Match<'_>| {
            let same = words.get(found.words.start.checked_sub(1)?).filter(|word| self.pack.tasks.same.holds(word))?;
            let attribute =
                |sense: &Sense| if let Sense::Attribute(index) = *sense { Some(index as usize) } else { None };
            Some((
                same.span.start..words[found.words.end - 1].span.end,
                found.senses.iter().filter_map(attribute).collect(),
            ))
        };
        matches.iter().filter_map(phrase).collect()
    }

    /// The bytes of "the hotel", for the noun `hotel`.
    pub fn definite(&self, sentence: &str, noun: &str) -> Option<Range<usize>> {
        let words = self.pack.splitter.split(sentence);
        let noun = self.pack.splitter.split(noun);
        let is_noun = |rest: &[Word]| {
            !noun.is_empty() && rest.iter().map(|word| &word.text).eq(noun.iter().map(|word| &word.text))
        };
        let mut phrases = words.windows(1 + noun.len());
        let found = phrases.find(|phrase| self.pack.tasks.definite.holds(&phrase[0]) && is_noun(&phrase[1..]))?;
        Some(found[0].span.start..found[noun.len()].span.end)
    }

    /// Whether a sentence has a word of a name such as `booking_reference`.
    pub fn names(&self, sentence: &str, name: &str) -> bool {
        let words = self.pack.splitter.split(sentence);
        let parts = self.pack.splitter.split(name);
        parts.iter().filter(|part| is_telling(part)).any(|part| words.iter().any(|word| word.stem == part.stem))
    }
}
