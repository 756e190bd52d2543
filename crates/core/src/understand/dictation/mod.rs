//! Takes down codes, names and dates of birth from whole N-best lists, over as many attempts as it takes.

mod alignment;
mod attempt;
mod codes;
mod known_names;
mod lattice;
mod likeness;
mod mending;
mod names;
mod sounds;
mod stand_ins;
mod tokens;

pub use likeness::Likeness;
pub(super) use sounds::Sounds;
pub(super) use tokens::literal;

use self::attempt::{Alternative, Taking};
use super::meaning::scaled;
use super::{Context, Meaning, Understander, ranked};
use crate::act::{Act, ActType, Item, Text};
use crate::belief::Dictated;
use crate::domain::{Domain, Field};

impl Understander {
    /// The meanings of a turn that may be an attempt at `dictated`, and whether it was. If so it has been added.
    pub fn understand_dictation<'a>(
        &self,
        domain: &Domain,
        sentences: impl IntoIterator<Item = (&'a str, f32)>,
        context: &Context<'_>,
        field: &Field,
        dictated: &mut Dictated,
    ) -> (Vec<Meaning>, bool) {
        let understood =
            |(text, weight)| Alternative { text, weight, meanings: self.understand(domain, text, context) };
        let mut alternatives: Vec<_> = self.affordable(sentences).into_iter().map(understood).collect();
        alternatives.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        let plain = ranked(alternatives.iter().flat_map(|one| scaled(one.meanings.clone(), one.weight)));
        let slot = dictated.slot.clone();
        let taking = Taking { understander: self, domain, context, slot: &slot, field, alternatives };
        let best = plain.first().filter(|best| best.weight > 0.3).map_or(&[][..], |best| &best.acts);
        let is_meant = context.said.asked_slot().is_some() || taking.is_garbled_number(best);
        if !is_meant || !taking.attempt(dictated, best) {
            return (plain, false);
        }
        let has_value = best.iter().any(|act| act.value_of(&slot).is_some());
        let items = best.iter().filter(|act| has_value && act.kind != ActType::Deny).flat_map(|act| &act.items);
        let beside = items.filter(|item| item.value.is_some() && item.slot.as_ref() != Some(&slot)).cloned();
        let heard = match dictated.candidates.first() {
            Some((value, _)) => Act::new(ActType::Inform, beside.chain([Item::new(slot.clone(), value.clone())])),
            None if dictated.is_unfinished => Act::bare(ActType::Ack),
            None => return (plain, true),
        };
        let weight = taking.alternatives.iter().map(|one| one.weight).sum();
        (vec![Meaning { acts: vec![heard], weight }], true)
    }
}

fn allowed(field: &Field, context: &Context<'_>, (value, score): (Text, f32)) -> Option<(Text, f32)> {
    Some((field.canonical(&value).filter(|value| field.allows(value, context.now.date()))?, score))
}
