//! Words to N-best acts, by example. `docs/understanding.md` is the manual.

mod compose;
mod engine;
mod example;
mod jsonl;
mod language;
mod lexicon;
mod library;
mod mention;
mod near;
mod sentence;
mod settle;
mod template;
mod term;
mod words;

pub use example::Example;

use std::sync::Arc;

use jiff::civil::DateTime;

use crate::act::Act;
use crate::domain::{Domain, DomainError};
use language::Pack;
use lexicon::Lexicon;
use library::Library;
use mention::{Mention, Setting};
use sentence::Sentence;
use words::Word;

/// A composed reading that accounts for less of its sentence than this is no reading.
const LEAST_SHARE: f32 = 0.5;
/// A meaning lighter than this is not worth the tracker's time.
const LEAST_WEIGHT: f32 = 0.02;
/// What the second reading of an ambiguous value gets.
const RIVAL_SHARE: f32 = 0.45;

/// What a sentence is heard against.
pub struct Context<'a> {
    /// The system act that the caller is answering.
    pub said: &'a Act,
    /// The time on the caller's own clock.
    pub now: DateTime,
    /// Whether a form is being filled, so that its open slots are listened for.
    pub in_form: bool,
}

/// One meaning of a sentence. The weights of a sentence's meanings sum to at most 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub acts: Vec<Act>,
    pub weight: f32,
}

fn add_meaning(meanings: &mut Vec<Meaning>, acts: Vec<Act>, weight: f32) {
    match meanings.iter_mut().find(|known| known.acts == acts) {
        Some(known) => known.weight += weight,
        None => meanings.push(Meaning { acts, weight }),
    }
}

fn scaled(meanings: Vec<Meaning>, factor: f32) -> impl Iterator<Item = Meaning> {
    meanings.into_iter().map(move |meaning| Meaning { weight: meaning.weight * factor, ..meaning })
}

/// Equal meanings as one, best first.
fn ranked(meanings: impl IntoIterator<Item = Meaning>) -> Vec<Meaning> {
    let mut merged = Vec::new();
    for Meaning { acts, weight } in meanings.into_iter().filter(|meaning| !meaning.acts.is_empty()) {
        add_meaning(&mut merged, acts, weight);
    }
    merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    merged
}

/// Understands the callers of one domain, which every call must pass again. Clones share the indexes.
#[derive(Clone)]
pub struct Understander {
    pack: &'static Pack,
    lexicon: Arc<Lexicon>,
    own: Option<Arc<Library>>,
    taught: Option<Arc<Library>>,
}

impl Understander {
    pub fn new(domain: &Domain) -> Result<Self, DomainError> {
        Self::with_examples(domain, Vec::new())
    }

    /// As if the domain's folder held these examples too.
    pub fn with_examples(domain: &Domain, mut examples: Vec<Example>) -> Result<Self, DomainError> {
        let pack = Pack::of(domain.language)?;
        let built_in = Self { pack, lexicon: Arc::new(Lexicon::new(domain, pack)), own: None, taught: None };
        examples.extend(Example::of_domain(domain)?);
        Ok(Self { own: built_in.library(domain, examples), ..built_in })
    }

    /// With these examples in place of any taught before. Those that fail [`Example::checked`] are left out.
    #[must_use]
    pub fn taught(&self, domain: &Domain, examples: &[Example]) -> Self {
        let examples = examples.iter().filter_map(|example| example.clone().checked(domain).ok()).collect();
        Self { taught: self.library(domain, examples), ..self.clone() }
    }

    fn library(&self, domain: &Domain, examples: Vec<Example>) -> Option<Arc<Library>> {
        let setting = Setting { domain, lexicon: &self.lexicon, asked: None, in_form: domain.key_slot().is_none() };
        let parse = |text: &str| {
            let words = self.pack.splitter.split(text);
            Sentence::new(&words, self.mentions(&words, &setting))
        };
        (!examples.is_empty()).then(|| Arc::new(Library::new(examples, &setting, parse)))
    }

    /// What was taught overrides what the domain came with.
    fn libraries(&self) -> impl Iterator<Item = &Library> {
        self.taught.iter().chain(&self.own).map(Arc::as_ref)
    }

    fn mentions(&self, words: &[Word], setting: &Setting<'_>) -> Vec<Mention> {
        setting.mentions(words, &self.lexicon.matches(words))
    }

    fn setting<'a>(&'a self, domain: &'a Domain, context: &Context<'_>) -> Setting<'a> {
        let asked = context.said.asked_slot().and_then(|slot| domain.attribute_index(slot));
        Setting { domain, lexicon: &self.lexicon, asked, in_form: context.in_form }
    }

    /// The meanings of one sentence, best first; none when it is not understood.
    pub fn understand(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        let setting = self.setting(domain, context);
        let words = self.pack.splitter.split(sentence);
        let mut sentence = Sentence::new(&words, self.mentions(&words, &setting));
        let mut meanings = self.read(&sentence, &setting);
        if sentence.take_rival() {
            let rivals = scaled(self.read(&sentence, &setting), RIVAL_SHARE);
            meanings = scaled(meanings, 1.0 - RIVAL_SHARE).chain(rivals).collect();
        }
        let settled = |one: Meaning| Meaning { acts: settle::settle(one.acts, context.said, &setting), ..one };
        ranked(meanings.into_iter().filter(|meaning| meaning.weight >= LEAST_WEIGHT).map(settled))
    }

    /// The meanings of a recogniser's weighted alternatives, best first, with equal ones merged.
    pub fn understand_list(&self, domain: &Domain, sentences: &[(&str, f32)], context: &Context<'_>) -> Vec<Meaning> {
        ranked(sentences.iter().flat_map(|&(text, weight)| scaled(self.understand(domain, text, context), weight)))
    }

    /// The meanings of keys pressed on a keypad.
    pub fn understand_keys(&self, _domain: &Domain, _keys: &str, _context: &Context<'_>) -> Vec<Meaning> {
        Vec::new()
    }

    /// An example that fits exactly decides. Failing that, the nearest examples and the built-in phrases share.
    fn read(&self, sentence: &Sentence, setting: &Setting<'_>) -> Vec<Meaning> {
        let verbatim = self.libraries().find_map(|library| library.verbatim(sentence));
        if let Some(meanings) = verbatim.or_else(|| self.libraries().find_map(|one| one.same(sentence, setting))) {
            return meanings;
        }
        let (acts, share) = compose::compose(&self.pack.examples, sentence, setting);
        let share = if share < LEAST_SHARE { 0.0 } else { share };
        let nearest = self.libraries().filter_map(|library| library.alike(sentence, setting));
        let (alike, similarity) = nearest.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();

        let (composed, recalled) = ((COMPOSED * share).powi(RIVALRY), similarity.powi(RIVALRY));
        if composed + recalled == 0.0 {
            return Vec::new();
        }
        let scale = share.max(similarity.sqrt()) * sentence.certainty() / (composed + recalled);
        scaled(alike, recalled * scale).chain([Meaning { acts, weight: composed * scale }]).collect()
    }
}

/// The similarity at which a domain's example ties with built-in phrases that account for the whole sentence.
const COMPOSED: f32 = 0.8;
/// How sharply the better of those two readings wins.
const RIVALRY: i32 = 10;
