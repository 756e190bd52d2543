//! Words to N-best acts, by example. `docs/understanding.md` is the manual.

mod browsing;
mod budget;
mod choosing;
mod clauses;
mod compose;
mod control;
mod dictation;
pub mod engine;
mod entries;
mod example;
mod form;
mod implied;
pub mod jsonl;
mod language;
mod lexicon;
mod library;
mod meaning;
mod mention;
mod near;
mod numerals;
mod openings;
mod paraphrase;
mod picking;
mod reader;
mod recent;
mod resemblance;
mod sentence;
mod settle;
mod tasks;
mod template;
pub mod term;
pub mod topics;
mod wishes;
pub mod words;

pub use dictation::Likeness;
pub use example::{EXAMPLES_FILE, Example};
pub use meaning::{Meaning, likely_has, ranked};
pub use picking::Pick;
pub(crate) use recent::forget_sentences;
pub use tasks::TaskFit;

#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::DateTime;
use smallvec::SmallVec;

use crate::act::{Act, ActType, Item};
use crate::belief::Belief;
use crate::domain::{Domain, DomainError, Kind};
use form::{Columns, Hearing};
use language::Pack;
use lexicon::Lexicon;
use library::Library;
use meaning::{alternatives, contested, scaled};
use mention::{Mention, Setting};
use reader::Reader;
use sentence::Sentence;
use wishes::Strays;
use words::{Word, written};

/// A meaning lighter than this is not worth the tracker's time.
const LEAST_WEIGHT: f32 = 0.02;

/// What a sentence is heard against.
pub struct Context<'a> {
    /// The system act that the caller is answering.
    pub said: &'a Act,
    /// The time on the caller's own clock.
    pub now: DateTime,
    /// Whether a form is being filled, so that its open slots are listened for.
    pub in_form: bool,
    /// What is believed so far, which tells what "the second one" is.
    pub belief: Option<&'a Belief>,
}

/// Understands the callers of one domain, which every call must pass again. Clones share the indexes.
#[derive(Clone)]
pub struct Understander {
    pack: Arc<Pack>,
    lexicon: Arc<Lexicon>,
    own: Option<Arc<Library>>,
    taught: Option<Arc<Library>>,
    tasks: Arc<tasks::TaskSentences>,
    /// The domain's own examples that name no value of theirs, kept to fit the classifier again when it is taught.
    whole_examples: Arc<[Example]>,
    topics: Option<Arc<topics::Topics>>,
    paraphrases: Option<Arc<paraphrase::Paraphrases>>,
}

impl Understander {
    pub fn new(domain: &Domain) -> Result<Self, DomainError> {
        Self::with_examples(domain, Vec::new())
    }

    /// As if the domain's folder held these examples too.
    pub fn with_examples(domain: &Domain, mut examples: Vec<Example>) -> Result<Self, DomainError> {
        let pack = Pack::of(&domain.language)?;
        let built_in = Self {
            lexicon: Arc::new(Lexicon::new(domain, &pack)),
            paraphrases: paraphrase::Paraphrases::of(domain, &pack)?,
            own: None,
            taught: None,
            tasks: Arc::new(tasks::TaskSentences::new(domain, &pack)),
            pack,
            whole_examples: Arc::new([]),
            topics: None,
        };
        // Within its task, a sentence that asks for it is only a greeting, unless it also gives a value.
        let openers = domain.openers.iter().filter(|sentence| built_in.count_values(sentence) == 0);
        let hello = |text: &String| Example { text: text.clone(), acts: vec![Act::bare(ActType::Hello)], weight: 1.0 };
        examples.extend(openers.map(hello));
        examples.extend(Example::of_domain(domain)?);
        let whole = examples.iter().filter(|example| built_in.is_whole(domain, example)).cloned();
        let whole_examples = Example::of_tasks(domain).chain(whole).collect();
        Ok(Self { own: built_in.library(domain, examples), whole_examples, ..built_in }.with_classifier(domain, &[]))
    }

    /// With these examples in place of any taught before. Those that fail [`Example::checked`] are left out.
    #[must_use]
    pub fn taught(&self, domain: &Domain, examples: &[Example]) -> Self {
        let mut examples = Vec::from_iter(examples.iter().filter_map(|example| example.clone().checked(domain).ok()));
        // One that has been written into the domain's folder counts once.
        examples.retain(|example| {
            let sentence = Sentence::new(&self.pack.splitter.split(&example.text), Vec::new());
            let known = self.own.as_ref().and_then(|own| own.verbatim(&sentence));
            !matches!(known.as_deref(), Some([only]) if only.acts == example.acts)
        });
        let is_unchanged = examples.is_empty() && self.taught.is_none();
        let fitted = if is_unchanged { self.clone() } else { self.clone().with_classifier(domain, &examples) };
        Self { taught: self.library(domain, examples), ..fitted }
    }

    fn library(&self, domain: &Domain, examples: Vec<Example>) -> Option<Arc<Library>> {
        let setting = Setting {
            domain,
            lexicon: &self.lexicon,
            asked: None,
            in_form: domain.key_slot().is_none(),
            prefers_slots: false,
        };
        let parse = |text: &str| {
            let words = self.pack.splitter.split(text);
            Sentence::new(&words, self.mentions(&words, &setting))
        };
        (!examples.is_empty()).then(|| Arc::new(Library::new(examples, &setting, parse)))
    }

    fn mentions(&self, words: &[Word], setting: &Setting<'_>) -> Vec<Mention> {
        setting.mentions(words, &self.lexicon.matches(words))
    }

    /// The same, with any number, time or date that a search's typed slots are given.
    fn search_mentions(
        &self,
        sentence: &str,
        words: &[Word],
        setting: &Setting<'_>,
        context: &Context<'_>,
    ) -> Vec<Mention> {
        let mut mentions = self.mentions(words, setting);
        let today = context.now.date();
        Columns { sentence, words, cues: &self.pack.cues, wishes: &self.pack.wishes, setting, today }
            .add_to(&mut mentions);
        clauses::Clauses { pack: &self.pack, words, setting, belief: context.belief }.revise(&mut mentions);
        mentions
    }

    fn setting<'a>(&'a self, domain: &'a Domain, context: &Context<'_>) -> Setting<'a> {
        let asked = context.said.asked_slot().and_then(|slot| domain.attribute_index(slot));
        Setting { domain, lexicon: &self.lexicon, asked, in_form: context.in_form, prefers_slots: false }
    }

    fn libraries(&self) -> SmallVec<&Library, 2> {
        self.taught.iter().chain(&self.own).map(Arc::as_ref).collect()
    }

    /// The first comparison in a search that no typed slot takes, and no example of the domain's explains.
    fn comparison(
        &self,
        reader: &Reader<'_>,
        sentence: &str,
        words: &[Word],
        context: &Context<'_>,
    ) -> Option<Range<usize>> {
        if reader.setting.in_form {
            return None;
        }
        let mentions = std::cell::LazyCell::new(|| self.search_mentions(sentence, words, &reader.setting, context));
        let is_read =
            |it: &Mention| it.is_unsaid() || it.referent.value.as_deref().and_then(crate::act::Op::split).is_some();
        let is_unread = |at: usize| !mentions.iter().any(|mention| mention.words.contains(&at) && is_read(mention));
        let found = self.pack.wishes.comparison(reader, sentence, words, is_unread)?;
        reader.recall(&Sentence::new(words, self.mentions(words, &reader.setting))).is_none().then_some(found)
    }

    /// As [`Self::unmet_wish`], by the words alone.
    fn stray_wish(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Option<Item> {
        let key = domain.key_slot().filter(|_| !context.in_form)?;
        let libraries = self.libraries();
        let reader = Reader { pack: &self.pack, libraries: &libraries, setting: self.setting(domain, context) };
        let words = self.pack.splitter.split(sentence);
        let mentions = self.search_mentions(sentence, &words, &reader.setting, context);
        let strays = Strays { reader: &reader, sentence, words: &words, mentions: &mentions };
        let quoted = |found: Range<usize>| written(sentence, &words[found]);
        if domain.is_lookup() {
            return strays.unknown_key().map(|found| Item::new(domain.slots[key].name.clone(), quoted(found)));
        }
        self.comparison(&reader, sentence, &words, context)
            .or_else(|| strays.unknown_wish())
            .map(quoted)
            .map(Item::unslotted)
    }

    /// The meanings of one sentence, best first; none when it is not understood.
    pub fn understand(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        self.with_paraphrase(domain, sentence, context, self.understand_words(domain, sentence, context))
    }

    fn understand_words(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        let opened = self.understand_opening(domain, sentence, context);
        opened.unwrap_or_else(|| self.understand_whole(domain, sentence, context))
    }

    fn understand_whole(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        if context.said.kind == ActType::Select
            && let Some(act) = self.pack.choices.picked(domain, context.said, &self.pack.splitter.split(sentence))
        {
            return vec![Meaning { acts: vec![act], weight: 1.0 }];
        }
        match context.in_form && !domain.groups.is_empty() {
            true => self.understand_entries(domain, sentence, context),
            false => self.understand_plainly(domain, sentence, context),
        }
    }

    fn understand_plainly(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        self.with_browsing(domain, sentence, context, |text| {
            self.with_topics(domain, text, context, |text| self.understand_phrases(domain, text, context))
        })
    }

    fn understand_phrases(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        let libraries = self.libraries();
        let setting = self.setting(domain, context);
        let mut reader = Reader { pack: &self.pack, libraries: &libraries, setting };
        let mut words = self.pack.splitter.split(sentence);
        if let Some(negator) = self.pack.negator.as_ref().filter(|_| !context.in_form) {
            self.pack.wishes.mark_negations(&mut words, negator);
        }
        // "More than three stars" is not three stars.
        while let Some(comparison) = self.comparison(&reader, sentence, &words, context) {
            words.drain(comparison);
        }
        let mut meanings = self.read(&reader, sentence, &words, context);
        // "Book it for tomorrow" opens the form and begins to fill it.
        let submits = |meaning: &Meaning| meaning.acts.iter().any(|act| act.kind == ActType::Submit);
        if !context.in_form && meanings.iter().any(submits) {
            reader.setting.in_form = true;
            meanings = self.read(&reader, sentence, &words, context);
        } else if let Some(implied) = self
            .read_as_booking(&reader, sentence, &words, context)
            .or_else(|| self.read_against_offer(&reader, sentence, &words, context, &meanings))
        {
            meanings = implied;
        }
        if let Some(simpler) = self.read_about_slots(&mut reader, sentence, &words, context, &meanings) {
            meanings = simpler;
        }
        let settled = |one: Meaning| {
            let mut acts = settle::settle(one.acts, context, &reader.setting);
            settle::heed_hedges(&mut acts, &words, &self.pack.cues, context);
            Meaning { acts, ..one }
        };
        meanings.retain(|meaning| meaning.weight >= LEAST_WEIGHT);
        // A student who says "es or est" has given both, and is not right by the luck of their order.
        let corrects = |meaning: &Meaning| meaning.acts.iter().any(|act| act.kind == ActType::Negate);
        if domain.kind == Kind::Tutor && !meanings.iter().any(corrects) {
            return ranked(meanings.into_iter().map(settled));
        }
        let is_asked_about = |slot: &str| domain.groups.is_empty() && domain.is_field(slot);
        ranked(meanings.into_iter().flat_map(|meaning| alternatives(meaning, is_asked_about)).map(settled))
    }

    /// "Any price" is about the price range, and is not "any" and then a question about the price. So a sentence
    /// with a question among its parts is read again, in case fewer parts account for as much of it.
    fn read_about_slots(
        &self,
        reader: &mut Reader<'_>,
        text: &str,
        words: &[Word],
        context: &Context<'_>,
        first: &[Meaning],
    ) -> Option<Vec<Meaning>> {
        let asks = |act: &Act| act.kind == ActType::Request;
        let composed = first.last().filter(|composed| composed.acts.len() > 1 && composed.acts.iter().any(asks))?;
        reader.setting.prefers_slots = true;
        let second = self.read(reader, text, words, context);
        let simpler = second.last()?;
        (simpler.acts.len() < composed.acts.len() && simpler.weight > composed.weight - 0.005).then_some(second)
    }

    fn read(&self, reader: &Reader<'_>, text: &str, words: &[Word], context: &Context<'_>) -> Vec<Meaning> {
        let setting = &reader.setting;
        let mut mentions = self.search_mentions(text, words, setting, context);
        if setting.in_form {
            // Examples are read without field values, so "are you open on Sunday" is matched without its date.
            if let Some(meanings) = reader.recall(&Sentence::new(words, mentions.clone())) {
                return meanings;
            }
            let steers = &|words: &[Word], mentions| reader.steers(&Sentence::new(words, mentions));
            mentions = Hearing {
                sentence: text,
                words,
                sounds: &self.pack.sounds,
                cues: &self.pack.cues,
                setting,
                context,
                steers,
                mentions,
            }
            .mentions();
        }
        let mut sentence = Sentence::new(words, mentions);
        let read = |sentence: &Sentence| reader.recall(sentence).unwrap_or_else(|| reader.infer(sentence));
        let likelier = read(&sentence);
        contested(likelier, sentence.take_rival().then(|| read(&sentence)))
    }

    /// The meanings of a recogniser's weighted alternatives, best first, with equal ones merged.
    pub fn understand_list<'a>(
        &self,
        domain: &Domain,
        sentences: impl IntoIterator<Item = (&'a str, f32)>,
        context: &Context<'_>,
    ) -> Vec<Meaning> {
        ranked(
            self.encodable(domain, self.affordable(sentences))
                .into_iter()
                .flat_map(|(text, weight)| scaled(self.understand(domain, text, context), weight)),
        )
    }

    /// The meanings of keys pressed on a keypad.
    pub fn understand_keys(&self, domain: &Domain, keys: &str, context: &Context<'_>) -> Vec<Meaning> {
        let sure = |act: Act| vec![Meaning { acts: vec![act], weight: 1.0 }];
        let read = form::read_keys(keys, &self.pack.cues, &self.setting(domain, context), context);
        read.map_or_default(|(act, rival)| contested(sure(act), rival.map(sure)))
    }
}
