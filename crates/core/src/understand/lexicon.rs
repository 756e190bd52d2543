//! A domain's values and attributes, found by any of the ways to say them.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::control::{self, Homonyms};
use super::language::Pack;
use super::near::NearMisses;
use super::term::Term;
use super::words::{Familiarity, Word};
use crate::act::Text;
use crate::domain::{Attribute, Domain, FieldType, Kind, Slot, Source, ValueId, Vocabulary, fold, identifier};

/// The most words that a value is looked for in.
const LONGEST_PHRASE: usize = 12;
/// From this length, one slip hardly ever makes another word.
const LONG_WORD: usize = 11;
/// How a yes/no column may be written in short.
const SHORT_TRUTHS: [[&str; 2]; 2] = [["1", "0"], ["y", "n"]];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sense {
    Attribute(u32),
    /// A value that `needs_cue` is also an everyday word or a number: it counts next to its attribute, or if asked for.
    Value {
        attribute: u32,
        id: ValueId,
        needs_cue: bool,
    },
    /// What the domain is about, which goes without saying.
    Entity,
}

/// Words of a sentence that the lexicon holds.
pub struct Match<'a> {
    pub words: Range<usize>,
    /// The likeliest first.
    pub senses: &'a [Sense],
    pub is_near_miss: bool,
}

type Phrases = HashMap<Term, SmallVec<Sense, 1>>;

pub struct Lexicon {
    pack: Arc<Pack>,
    /// By letters, spaces aside.
    spellings: Phrases,
    /// By stems. Names are left out: they do not inflect, and there may be very many.
    stems: Phrases,
    /// Those of the attributes' names that are a single word.
    one_word_names: Vec<Term>,
    near: NearMisses,
    homonyms: Homonyms,
    /// The words entered so far, until `near` is built from them.
    entered: Vec<Text>,
    longest: usize,
    /// For each attribute that is a yes/no slot, how it spells yes and no.
    truths: Vec<Option<[Text; 2]>>,
    /// Each search slot that a common column's `any` lifts, with that column's place in the pack.
    lifted: Vec<(usize, usize)>,
}

fn enter(phrases: &mut Phrases, key: Term, sense: Sense) {
    let senses = phrases.entry(key).or_default();
    let is_same = |known: &Sense| match (*known, sense) {
        (Sense::Value { attribute, .. }, Sense::Value { attribute: other, .. }) => attribute == other,
        (known, sense) => known == sense,
    };
    if !senses.iter().any(is_same) {
        senses.push(sense);
    }
}

/// How a column spells yes and no. One that is `declared` to hold them may hold other values too.
fn truths(domain: &Domain, vocabulary: &Vocabulary, is_declared: bool) -> Option<[Text; 2]> {
    let is_among = |pair: &[&str; 2]| {
        let is_truth = |value: &Text| pair.iter().any(|truth| fold(truth) == fold(value));
        let mut values = vocabulary.spellings().iter();
        if is_declared { values.any(is_truth) } else { values.all(is_truth) }
    };
    let spelt = |truth| vocabulary.find(truth).map_or_else(|| truth.into(), |id| vocabulary.spelling(id).clone());
    domain.language.truths().chain(SHORT_TRUTHS).find(is_among).map(|pair| pair.map(spelt))
}

/// Whether a value is a code, such as "AB-12" or "QXZTRB". One that differs by a letter is another thing.
pub fn is_code(value: &str) -> bool {
    let is_shouted = value.contains(char::is_uppercase) && !value.contains(char::is_lowercase);
    !value.contains(' ') && (is_shouted || value.contains(char::is_numeric))
}

/// Callers say "size", and never `size[2]`.
fn is_named(domain: &Domain, attribute: &Attribute) -> bool {
    domain.unnumbered(&attribute.name) == attribute.name
}

impl Lexicon {
    pub fn new(domain: &Domain, pack: &Arc<Pack>) -> Self {
        let mut lexicon = Self {
            pack: Arc::clone(pack),
            spellings: Phrases::default(),
            stems: Phrases::default(),
            one_word_names: Vec::new(),
            near: NearMisses::default(),
            homonyms: Homonyms::default(),
            entered: Vec::new(),
            longest: 1,
            lifted: Vec::new(),
            truths: vec![None; domain.attributes.len()],
        };
        // What the domain's author wrote comes before what is built in, and so wins.
        for (index, attribute) in (0..).zip(&domain.attributes).filter(|(_, it)| is_named(domain, it)) {
            for name in [&attribute.name, &attribute.label].into_iter().chain(&attribute.aliases).chain(&attribute.unit)
            {
                lexicon.add(&lexicon.cut(name), Sense::Attribute(index), true);
            }
        }
        let entity = domain.entity.as_str();
        for name in pack.synonyms_of(entity).iter().map(String::as_str).chain([entity]) {
            lexicon.add(&lexicon.cut(name), Sense::Entity, true);
        }
        for slot in domain.slots.iter().filter(|slot| slot.is_listened_for()) {
            lexicon.add_values(domain, slot);
        }
        lexicon.add_common_column_names(domain);
        domain.constraints().iter().for_each(|slot| lexicon.add_telling_words(domain, slot));
        if domain.kind != Kind::Tutor {
            lexicon.homonyms = Homonyms::new(domain, pack);
        }
        lexicon.near = NearMisses::new(std::mem::take(&mut lexicon.entered));
        lexicon
    }

    fn cut(&self, phrase: &str) -> SmallVec<Text, 6> {
        self.pack.splitter.pieces(phrase).map(|(_, word)| word).collect()
    }

    fn add(&mut self, words: &[Text], sense: Sense, inflects: bool) {
        // Room for a compound said in two words.
        self.longest = self.longest.max(words.len() + 1).min(LONGEST_PHRASE);
        enter(&mut self.spellings, Term::joined(words), sense);
        if inflects {
            enter(&mut self.stems, Term::joined(words.iter().map(|word| self.pack.splitter.stem(word))), sense);
        }
        if let (Sense::Attribute(_), [word]) = (sense, words) {
            self.one_word_names.push(Term::of(word));
        }
        self.entered.extend_from_slice(words);
    }

    fn add_values(&mut self, domain: &Domain, slot: &Slot) {
        let Some(vocabulary) = domain.vocabulary(slot) else { return };
        let is_key = matches!(slot.source, Source::Key);
        let is_declared = domain.attributes[slot.attribute].kind == Some(FieldType::YesNo);
        let truths = truths(domain, vocabulary, is_declared).filter(|_| !is_key);
        self.truths[slot.attribute].clone_from(&truths);
        if truths.is_some() && (!is_declared || slot.field().is_some()) {
            return;
        }
        let pack = Arc::clone(&self.pack);
        let entity = self.cut(&domain.entity);
        // A student's answer, like the key to someone's order, is right only as it is spelt.
        let is_exact = domain.kind == Kind::Tutor || is_key && domain.is_lookup();
        let add = |lexicon: &mut Self, words: &[Text], id| {
            let entered = lexicon.entered.len();
            let needs_cue = matches!(words, [word] if pack.splitter.is_everyday(word)) || *words == *entity;
            lexicon.add(words, Sense::Value { attribute: slot.attribute as u32, id, needs_cue }, !is_key && !is_exact);
            if is_exact || is_key && is_code(vocabulary.spelling(id)) {
                lexicon.entered.truncate(entered);
            }
        };
        // In the catalog's order, so that the same value wins a shared short form on every run.
        let mut forms: Vec<(ValueId, &str)> = vocabulary.forms().map(|(form, id)| (id, form)).collect();
        forms.retain(|&(id, _)| !truths.as_ref().is_some_and(|truths| truths.contains(vocabulary.spelling(id))));
        forms.sort_unstable();
        let mut short_forms = Vec::new();
        for (id, form) in forms {
            let words = self.cut(form);
            add(self, &words, id);
            let has_article = words.len() > 1 && pack.articles.iter().any(|article| words[0] == article);
            let bare = &words[usize::from(has_article)..];
            let core = if is_key { self.without_kind(bare) } else { None };
            short_forms.extend(has_article.then_some(bare).into_iter().chain(core).map(|words| (words.to_vec(), id)));
        }
        if is_exact {
            return;
        }
        // Their words are entered already, and a full name must win over another's short form.
        let entered = self.entered.len();
        for (words, id) in short_forms {
            add(self, &words, id);
            self.entered.truncate(entered);
        }
        for group in pack.synonyms.iter().filter(|group| !is_key && **group != pack.synonyms_of(&domain.entity)) {
            if let Some(id) = group.iter().find_map(|word| vocabulary.find(word)) {
                for synonym in group {
                    let words = self.cut(synonym);
                    add(self, &words, id);
                }
            }
        }
    }

    /// "Acorn" for "Acorn Guest House", where a guest house is something that the domain talks about.
    fn without_kind<'a>(&self, name: &'a [Text]) -> Option<&'a [Text]> {
        let is_known = |words: &[Text]| self.spellings.contains_key(&Term::joined(words));
        let (core, _) = (1..name.len()).map(|at| name.split_at(at)).find(|(_, kind)| is_known(kind))?;
        (!is_known(core) && !core.iter().all(|word| self.pack.splitter.is_everyday(word))).then_some(core)
    }

    /// "Asian" for "Asian oriental": a word that means nothing else, and that no other value of the slot holds.
    fn add_telling_words(&mut self, domain: &Domain, slot: &Slot) {
        let mut holders: HashMap<Text, Option<ValueId>> = HashMap::default();
        for (id, value) in (0..).zip(domain.catalog.vocabulary(slot.attribute).spellings()) {
            let words = self.cut(value);
            // A longer value is a description, whose words tell little.
            for word in words.iter().filter(|_| (2..=3).contains(&words.len())) {
                holders.entry(word.clone()).and_modify(|holder| *holder = None).or_insert(Some(id));
            }
        }
        for (word, id) in holders.into_iter().filter_map(|(word, holder)| Some((word, holder?))) {
            if !self.pack.splitter.is_everyday(&word) {
                let sense = Sense::Value { attribute: slot.attribute as u32, id, needs_cue: false };
                self.spellings.entry(Term::of(&word)).or_insert_with(|| [sense].into());
            }
        }
    }

    fn add_common_column_names(&mut self, domain: &Domain) {
        let price = domain.attributes.iter().position(|attribute| attribute.currency.is_some());
        for (index, attribute) in domain.attributes.iter().enumerate().filter(|(_, it)| is_named(domain, it)) {
            let field = domain.slots.iter().find(|slot| slot.attribute == index).and_then(Slot::field);
            let kind = match field.map(|field| field.kind) {
                Some(FieldType::Name) => "name",
                Some(FieldType::Date) => "date",
                Some(FieldType::Time) => "time",
                _ if price == Some(index) => "money",
                _ => attribute.unit.as_deref().unwrap_or_default(),
            };
            let name = identifier(&attribute.name).replace('_', "");
            for (place, column) in Arc::clone(&self.pack).columns.iter().enumerate() {
                if column.names.iter().any(|known| *known == name || known == kind) {
                    if domain.constraints().iter().any(|slot| slot.attribute == index) {
                        self.lifted.push((index, place));
                    }
                    for phrase in &column.called {
                        self.add(&self.cut(phrase), Sense::Attribute(index as u32), true);
                    }
                }
            }
        }
    }

    /// Whether a word is all that a sentence says, and would mean nothing if it were no value: "I'd like to move".
    pub fn stands_alone(&self, words: &[Word], at: usize) -> bool {
        let is_idle = |(index, word): (usize, &Word)| (index == at) == (word.familiarity > Familiarity::Grammar);
        !words[at].is_numeric()
            && words.iter().enumerate().all(is_idle)
            && self.pack.examples.exact(&[Term::of(&words[at].text)]).is_empty()
    }

    /// The search slots for which the language has a way to say "any", such as "anywhere in town".
    pub fn lifted_by(&self) -> impl Iterator<Item = (usize, &super::form::Phrases)> {
        self.lifted.iter().filter_map(|&(attribute, place)| Some((attribute, self.pack.columns[place].any.as_ref()?)))
    }

    /// "In der" is no "Inder", and "we are a couple" has no "area".
    fn join_by_chance(&self, words: &[Word]) -> bool {
        let is_one_name = || self.one_word_names.contains(&Term::joined(words.iter().map(|word| &word.text)));
        let are_grammar = words.iter().all(|word| word.familiarity <= Familiarity::Grammar);
        words.len() > 1 && are_grammar && (words.iter().all(Word::is_filler) || is_one_name())
    }

    /// Whether a word is a form of one of an attribute's names, whatever else it may be.
    pub fn may_name(&self, word: &Word, attribute: usize) -> bool {
        self.stems.get(&Term::of(&word.stem)).is_some_and(|senses| senses.contains(&Sense::Attribute(attribute as u32)))
    }

    /// Whether some letters spell one of an attribute's names.
    pub fn is_name_of(&self, letters: Term, attribute: usize) -> bool {
        self.spellings.get(&letters).is_some_and(|senses| senses.contains(&Sense::Attribute(attribute as u32)))
    }

    /// The attributes that have these very words for a value.
    pub fn holders(&self, words: &[Word]) -> SmallVec<usize, 2> {
        let senses = self.spellings.get(&Term::joined(words.iter().map(|word| &word.text)));
        let holder =
            |sense: &Sense| if let Sense::Value { attribute, .. } = *sense { Some(attribute as usize) } else { None };
        senses.into_iter().flatten().filter_map(holder).collect()
    }

    /// Whether words set one thing against another, as "or" and "instead of" do.
    pub fn contrasts(&self, words: &[Word]) -> bool {
        let cues = &self.pack.cues;
        (1..=words.len())
            .any(|end| [&cues.talk.negations, &cues.values.or].iter().any(|it| it.ending(&words[..end]).is_some()))
    }

    /// How a yes/no slot spells yes and no.
    pub fn truths(&self, attribute: usize) -> Option<&[Text; 2]> {
        self.truths[attribute].as_ref()
    }

    /// Whether a word is so long, and so near to another, that it can only be a spelling of it.
    fn is_variant(&self, word: &Word, meant: &str) -> bool {
        let mut spellings = [word.text.as_str()].into_iter().chain(self.pack.splitter.uninflected(&word.text));
        meant.len() >= LONG_WORD && spellings.any(|spelling| strsim::osa_distance(spelling, meant) == 1)
    }

    /// The longest phrases in `words`, left to right.
    pub fn matches(&self, words: &[Word]) -> SmallVec<Match<'_>, 6> {
        let correct = |word: &Word| {
            let is_strange = word.familiarity == Familiarity::Unknown
                && !word.is_numeric()
                && !self.stems.contains_key(&Term::of(&word.stem));
            let mut spellings = [word.text.as_str()].into_iter().chain(self.pack.splitter.uninflected(&word.text));
            is_strange.then(|| spellings.find_map(|spelling| self.near.correct(&spelling.into()))).flatten()
        };
        let corrections: SmallVec<Option<&Text>, 16> = words.iter().map(correct).collect();
        let mut matches = SmallVec::new();
        let mut start = 0;
        while start < words.len() {
            let (mut spelt, mut stemmed, mut corrected) = (Term::EMPTY, Term::EMPTY, Term::EMPTY);
            let mut longest = None;
            for (at, word) in words.iter().enumerate().skip(start).take(self.longest) {
                (spelt, stemmed) = (spelt.and(&word.text), stemmed.and(&word.stem));
                corrected = corrected.and(corrections[at].unwrap_or(&word.text));
                // An everyday word is not an inflection of a value: "evening" is not "even".
                let inflects = at > start || word.familiarity == Familiarity::Unknown || word.is_numeric();
                let sure = self.spellings.get(&spelt).or_else(|| self.stems.get(&stemmed).filter(|_| inflects));
                let guessed = || (corrected != spelt).then(|| self.spellings.get(&corrected)).flatten();
                if let Some(senses) = sure.or_else(guessed).filter(|_| !self.join_by_chance(&words[start..=at])) {
                    let is_near_miss = sure.is_none()
                        && (start..=at)
                            .any(|at| corrections[at].is_some_and(|meant| !self.is_variant(&words[at], meant)));
                    longest = Some(Match { words: start..at + 1, senses, is_near_miss });
                }
            }
            let homonym = self.homonyms.find(&self.pack, words, start);
            let longest = longest.into_iter().chain(homonym).max_by_key(|found| found.words.end).filter(|found| {
                let is_everyday_value = found.words.len() == 1
                    && words[start].familiarity == Familiarity::Common
                    && matches!(found.senses, [Sense::Value { .. }, ..]);
                !(is_everyday_value && control::is_inside_phrase(&self.pack, words, start))
            });
            start = longest.as_ref().map_or(start + 1, |found| found.words.end);
            matches.extend(longest);
        }
        matches
    }
}
