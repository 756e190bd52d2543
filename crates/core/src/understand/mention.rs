//! The parameters of a sentence: the values and attributes that it mentions.

use std::ops::Range;

use smallvec::SmallVec;

use super::lexicon::{Lexicon, Match, Sense, is_code};
use super::term::Term;
use super::words::{Familiarity, Word};
use crate::act::Text;
use crate::domain::Domain;

/// How far a corrected spelling is trusted.
const NEAR_MISS: f32 = 0.8;
/// In place of an attribute, for words that count as never said.
const UNSAID: usize = usize::MAX - 1;

/// What a mention is abstracted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Value,
    /// An attribute that a search can be narrowed by.
    Slot,
    /// A yes/no slot, whose name stands for its value: "with parking".
    Feature,
    /// A form's field.
    Field,
    /// An attribute that can only be asked about.
    Detail,
    /// What the domain is about, or an attribute that only goes with a value: "Thai food".
    Redundant,
}

impl Role {
    /// The roles that a placeholder of the built-in examples stands for; none for a word.
    pub fn placeheld_by(word: &str) -> &'static [Self] {
        match word {
            "{value}" => &[Self::Value],
            "{slot}" => &[Self::Slot],
            "{feature}" => &[Self::Feature],
            "{field}" => &[Self::Field],
            "{detail}" => &[Self::Detail],
            "{attribute}" => &[Self::Slot, Self::Feature, Self::Field, Self::Detail],
            _ => &[],
        }
    }

    pub fn of_term(term: Term) -> Option<Self> {
        [Self::Value, Self::Slot, Self::Feature, Self::Field, Self::Detail].into_iter().find(|role| role.term() == term)
    }

    pub fn term(self) -> Term {
        Term::of(["{value}", "{slot}", "{feature}", "{field}", "{detail}", "{}"][self as usize])
    }
}

/// An attribute, by its index, and perhaps a value for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Referent {
    pub attribute: usize,
    pub value: Option<Text>,
}

#[derive(Clone, Debug)]
pub struct Mention {
    pub words: Range<usize>,
    pub role: Role,
    pub referent: Referent,
    /// What else the same words may mean.
    pub rival: Option<Referent>,
    pub certainty: f32,
}

impl Mention {
    pub fn new(words: Range<usize>, role: Role, attribute: usize, value: Option<Text>) -> Self {
        Self { words, role, referent: Referent { attribute, value }, rival: None, certainty: 1.0 }
    }

    /// Words that count as never said, such as a value that the caller took back.
    pub fn unsaid(words: Range<usize>) -> Self {
        Self::new(words, Role::Redundant, UNSAID, None)
    }

    pub fn is_unsaid(&self) -> bool {
        self.referent.attribute == UNSAID
    }

    pub fn overlaps(&self, words: &Range<usize>) -> bool {
        self.words.start < words.end && words.start < self.words.end
    }
}

/// What decides between the senses of a phrase.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub domain: &'a Domain,
    pub lexicon: &'a Lexicon,
    /// The attribute that was just asked for.
    pub asked: Option<usize>,
    pub in_form: bool,
    /// Whether a word that names both a slot and a detail, such as "price", is taken for the slot.
    pub prefers_slots: bool,
}

impl Setting<'_> {
    pub fn is_field(&self, attribute: usize) -> bool {
        attribute >= self.domain.catalog.width()
    }

    fn is_heard(&self, attribute: usize) -> bool {
        self.in_form || !self.is_field(attribute)
    }

    fn role_of(&self, attribute: usize) -> Role {
        if self.lexicon.truths(attribute).is_some() {
            Role::Feature
        } else if self.is_field(attribute) {
            Role::Field
        } else if self.domain.constraints().iter().any(|slot| slot.attribute == attribute) {
            Role::Slot
        } else {
            Role::Detail
        }
    }

    pub fn spelling_of(&self, sense: Sense) -> Option<&Text> {
        let Sense::Value { attribute, id, .. } = sense else { return None };
        let slot = self.domain.slots.iter().find(|slot| slot.attribute == attribute as usize)?;
        Some(self.domain.vocabulary(slot)?.spelling(id))
    }

    /// Whether a row's key is only part of the code that was said: "AB-12" in "AB-12-C", or in "A B 1 2 3".
    fn is_part_of_code(&self, words: &[Word], found: &Range<usize>, sense: Sense) -> bool {
        let runs_across = |edge: usize| match (words[..edge].last(), words.get(edge)) {
            (Some(before), Some(after)) => {
                after.is_attached && !before.is_filler()
                    || before.is_numeric() && after.is_numeric() && !after.after_pause
            }
            _ => false,
        };
        let is_key = matches!(sense, Sense::Value { attribute, .. } if attribute as usize == self.domain.catalog.key());
        is_key
            && self.domain.key_slot().is_some()
            && (runs_across(found.start) || runs_across(found.end))
            && self.spelling_of(sense).is_some_and(|key| is_code(key) || self.domain.is_lookup())
    }

    /// Each match in the sense that its neighbours and the question give it.
    pub fn mentions(&self, words: &[Word], matches: &[Match<'_>]) -> Vec<Mention> {
        (0..matches.len()).filter_map(|index| self.resolve(words, matches, index)).collect()
    }

    fn resolve(&self, words: &[Word], matches: &[Match<'_>], index: usize) -> Option<Mention> {
        let found = &matches[index];
        let is_named_beside = |attribute: u32| {
            let mut pairs = matches[index.saturating_sub(1)..matches.len().min(index + 2)].windows(2);
            pairs.any(|pair| {
                let between = &words[pair[0].words.end..pair[1].words.start];
                let is_close = between.len() <= 3
                    && between.iter().all(|word| word.is_filler() || word.text == self.domain.language.grammar.copula);
                is_close && pair.iter().any(|one| one.senses.contains(&Sense::Attribute(attribute)))
            })
        };
        // "un" is an article far more often than a number, unless it is the whole answer.
        let may_answer = words.len() == 1 || !words[found.words.clone()].iter().all(Word::is_filler);
        let is_grammar = found.words.len() == 1 && words[found.words.start].familiarity <= Familiarity::Grammar;
        // Where hotels are the domain, "a hotel" is any of them, unless it is set against a guest house.
        let is_entity = found.senses.contains(&Sense::Entity);
        let is_contrasted = |own: u32| {
            let mut senses = matches.iter().flat_map(|other| other.senses);
            senses.any(|sense| matches!(*sense, Sense::Value { attribute, needs_cue: false, .. } if attribute == own))
                && self.lexicon.contrasts(words)
        };
        let priority = |sense: &Sense| match *sense {
            Sense::Value { attribute, .. } | Sense::Attribute(attribute) if !self.is_heard(attribute as usize) => None,
            Sense::Value { .. } if self.is_part_of_code(words, &found.words, *sense) => None,
            // "I'd" is not the column `id`.
            Sense::Attribute(_) if is_grammar => None,
            Sense::Value { attribute, .. } if !is_entity && is_named_beside(attribute) => Some(0),
            Sense::Value { attribute, .. } if is_entity && is_contrasted(attribute) => Some(1),
            Sense::Value { attribute, .. } if may_answer && self.asked == Some(attribute as usize) => Some(1),
            Sense::Value { attribute, needs_cue: true, .. } => {
                let is_all = self.is_field(attribute as usize) && self.lexicon.stands_alone(words, found.words.start);
                is_all.then_some(2)
            }
            Sense::Value { attribute, .. } | Sense::Attribute(attribute) if self.is_field(attribute as usize) => {
                Some(2)
            }
            Sense::Attribute(attribute) if self.prefers_slots && self.role_of(attribute as usize) == Role::Slot => {
                Some(2)
            }
            Sense::Value { .. } | Sense::Attribute(_) => Some(3),
            Sense::Entity => Some(4),
        };
        let mut senses: SmallVec<(u8, Sense), 4> =
            found.senses.iter().filter_map(|sense| Some((priority(sense)?, *sense))).collect();
        senses.sort_by_key(|&(priority, _)| priority);

        let (best, words) = (*senses.first()?, found.words.clone());
        let value_of = |sense: Sense| match sense {
            Sense::Value { attribute, .. } => {
                Some(Referent { attribute: attribute as usize, value: self.spelling_of(sense).cloned() })
            }
            _ => None,
        };
        let mention = match best.1 {
            Sense::Entity => Mention::new(words, Role::Redundant, usize::MAX, None),
            Sense::Attribute(attribute) => {
                Mention::new(words, self.role_of(attribute as usize), attribute as usize, None)
            }
            Sense::Value { .. } => {
                let rival = senses.get(1).filter(|next| next.0 == best.0).and_then(|next| value_of(next.1));
                Mention { words, role: Role::Value, referent: value_of(best.1)?, rival, certainty: 1.0 }
            }
        };
        Some(Mention { certainty: if found.is_near_miss { NEAR_MISS } else { 1.0 }, ..mention })
    }
}

/// Marks each attribute that is only named beside its value, or named again.
pub fn mark_redundant(mentions: &mut [Mention]) {
    for index in 0..mentions.len() {
        let Mention { role, ref referent, ref words, .. } = mentions[index];
        let covers = |other: &Mention| {
            let is_repeat = other.words.end <= words.start && words.start - other.words.end <= 1;
            other.referent.attribute == referent.attribute && (other.role == Role::Value || is_repeat)
        };
        if role != Role::Value && mentions.iter().any(covers) {
            mentions[index].role = Role::Redundant;
        }
    }
}
