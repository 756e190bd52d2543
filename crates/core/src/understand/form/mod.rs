//! The values of a form's fields, which no catalog lists. Once found they are mentions like any other.

mod amounts;
mod coded;
mod columns;
mod comparisons;
mod cues;
mod date;
mod elsewhere;
mod figures;
mod fragments;
mod journeys;
mod keys;
mod limits;
mod names;
mod open;
mod party;
mod phrases;
mod revise;
mod spelling;
mod stretches;
mod talk;
mod time;
mod typed;
mod value_words;
mod writing;

pub use amounts::is_priced;
pub use columns::Columns;
pub use comparisons::ComparisonWords;
pub use cues::{Cues, Cursor};
pub use keys::read_keys;
pub use phrases::Phrases;
pub(super) use spelling::capitalised;

use std::ops::Range;

use super::Context;
use super::mention::{Mention, Role, Setting};
use super::words::Word;
use crate::domain::{Field, FieldType, fold};

/// A field, with its index among the domain's attributes.
#[derive(Clone, Copy)]
struct Target<'a> {
    attribute: usize,
    field: &'a Field,
}

/// One sentence being searched for the values of fields.
pub struct Hearing<'a> {
    pub sentence: &'a str,
    pub words: &'a [Word],
    pub cues: &'a Cues,
    pub sounds: &'a super::dictation::Sounds,
    pub setting: &'a Setting<'a>,
    pub context: &'a Context<'a>,
    /// Whether some words, with what the lexicon found in them, steer the call instead of giving a value.
    pub steers: &'a dyn Fn(&[Word], Vec<Mention>) -> bool,
    /// What the lexicon found, and then the fields' values too. None overlap.
    pub mentions: Vec<Mention>,
}

impl<'a> Hearing<'a> {
    /// The surest signs go first, since each value found is closed to the later steps.
    pub fn mentions(mut self) -> Vec<Mention> {
        let is_open = |target: Target<'_>| matches!(target.field.kind, FieldType::Name | FieldType::Text);
        if self.targets().any(|target| is_open(target) && self.is_asked(target)) {
            // A caller may be called North, or live by the station.
            let columns = self.setting.domain.catalog.width();
            self.mentions.retain(|mention| mention.role != Role::Value || mention.referent.attribute >= columns);
        }
        if self.targets().any(|target| target.field.kind == FieldType::Digits && self.is_asked(target)) {
            // "Double three" is no double room.
            self.mentions.retain(|mention| !self.cues.repeats.holds(&self.words[mention.words.start]));
        }
        self.add(self.prose());
        self.find_coded();
        self.find_journey();
        self.add(self.street().filter(|found| self.free_until(found.words.start) > found.words.start));
        self.find_party();
        self.find_typed();
        self.add(self.name_in_parts());
        for at in 0..self.words.len() {
            self.add(self.announced(at));
        }
        self.finish_street();
        self.add(self.implied_party());
        self.add(self.shown_name().filter(|name| name.certainty == 1.0 || !self.is_asked_kind(FieldType::Name)));
        self.add(self.unannounced().filter(|found| !self.is_other_talk(found)));
        self.revise();
        self.drop_misplaced_dates();
        self.drop_fragments();
        self.add(self.period());
        self.mentions
    }

    fn add(&mut self, found: Option<Mention>) {
        let Some(mention) = found else { return };
        self.mentions.retain(|known| !known.overlaps(&mention.words));
        self.mentions.push(mention);
    }

    fn targets(&self) -> impl Iterator<Item = Target<'a>> + use<'a> {
        let domain = self.setting.domain;
        domain
            .fields()
            .filter(|(slot, field)| domain.slots[*slot].is_listened_for() && !field.is_picked)
            .map(|(slot, field)| Target { attribute: domain.slots[slot].attribute, field })
    }

    fn is_asked(&self, target: Target<'_>) -> bool {
        self.setting.asked == Some(target.attribute)
    }

    fn is_asked_kind(&self, kind: FieldType) -> bool {
        self.targets().any(|target| target.field.kind == kind && self.is_asked(target))
    }

    /// Whether an earlier turn has filled the field.
    fn is_known(&self, target: Target<'_>) -> bool {
        let slot = self.setting.domain.slots.iter().position(|slot| slot.attribute == target.attribute);
        self.context.belief.zip(slot).is_some_and(|(belief, slot)| belief.slots[slot].firm().is_some())
    }

    /// Whether the field's name holds one of `parts`.
    fn is_called(&self, target: Target<'_>, parts: &[String]) -> bool {
        let name = fold(&self.setting.domain.attributes[target.attribute].name);
        parts.iter().any(|part| name.contains(part.as_str()))
    }

    fn said_value(&self, target: Target<'_>) -> Option<&'a str> {
        self.context.said.value_of(&self.setting.domain.attributes[target.attribute].name)
    }

    fn values(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.role == Role::Value)
    }

    fn values_of(&self, kind: FieldType) -> impl Iterator<Item = &Mention> {
        self.values().filter(move |value| {
            self.targets().any(|target| target.attribute == value.referent.attribute && target.field.kind == kind)
        })
    }

    fn has_value(&self, target: Target<'_>) -> bool {
        self.values().any(|value| value.referent.attribute == target.attribute)
    }

    /// Where the field itself is mentioned.
    fn namings(&self, target: Target<'_>) -> impl Iterator<Item = &Mention> {
        let attribute = target.attribute;
        self.mentions
            .iter()
            .filter(move |mention| mention.role != Role::Value && mention.referent.attribute == attribute)
    }

    /// The first word from `start` on that is already part of a value, or else the end.
    fn free_until(&self, start: usize) -> usize {
        let taken = self.mentions.iter().filter(|mention| mention.role == Role::Value || mention.is_unsaid());
        let ahead = taken.filter(|value| value.words.end > start);
        ahead.map(|value| value.words.start.max(start)).min().unwrap_or(self.words.len())
    }

    /// Whether a word is part of no mention at all.
    fn is_free(&self, at: usize) -> bool {
        !self.mentions.iter().any(|mention| mention.words.contains(&at))
    }

    fn is_control(&self, words: Range<usize>) -> bool {
        let within = self.mentions.iter().filter(|one| words.start <= one.words.start && one.words.end <= words.end);
        let shifted = |one: &Mention| Mention {
            words: one.words.start - words.start..one.words.end - words.start,
            ..one.clone()
        };
        (self.steers)(&self.words[words.clone()], within.map(shifted).collect())
    }
}
