//! What a search's caller means without saying so: to book, or to want a hotel and not the guest house on offer.

use super::mention::Role;
use super::reader::Reader;
use super::words::Word;
use super::{Context, Meaning, Understander};
use crate::act::{Act, ActType};

/// Fewer of a form's values than this are no sign of a booking, unless one is a count with its noun.
const BOOKING_DETAILS: usize = 2;

impl Understander {
    /// The slots that hold the two ends of a form's journey, if it has one.
    pub fn places<'a>(&self, domain: &'a crate::domain::Domain) -> Vec<&'a str> {
        self.pack
            .cues
            .ends_of_journey(domain)
            .into_iter()
            .flatten()
            .map(|slot| domain.slots[slot].name.as_str())
            .collect()
    }
    /// "For 3 people on Friday" gives the form's values, and books the offer if it asks nothing more of the search.
    pub(super) fn read_as_booking(
        &self,
        reader: &Reader<'_>,
        text: &str,
        words: &[Word],
        context: &Context<'_>,
    ) -> Option<Vec<Meaning>> {
        let domain = reader.setting.domain;
        if reader.setting.in_form || domain.fields().next().is_none() || !words.iter().any(Word::is_numeric) {
            return None;
        }
        let reader = Reader { setting: super::Setting { in_form: true, ..reader.setting }, ..*reader };
        let mut meanings = self.read(&reader, text, words, context);
        let best = meanings.iter().max_by(|a, b| a.weight.total_cmp(&b.weight))?;
        let given = || best.acts.iter().filter(|act| act.kind != ActType::Deny).flat_map(Act::stated);
        let details = given().filter(|(slot, _)| domain.is_field(slot)).count();
        let is_counted = |name: &super::Mention| {
            name.role == Role::Field && words[..name.words.start].last().is_some_and(Word::is_numeric)
        };
        if details < BOOKING_DETAILS && !(details > 0 && self.mentions(words, &reader.setting).iter().any(is_counted)) {
            return None;
        }
        let is_searching = |(slot, value): (&str, &str)| {
            let believed = context.belief.zip(domain.slot_index(slot)).and_then(|(it, slot)| it.slots[slot].firm());
            !domain.is_field(slot) && context.said.value_of(slot).or(believed.map(|it| it.as_str())) != Some(value)
        };
        let has_offer = matches!(context.said.kind, ActType::Offer | ActType::Inform | ActType::Reqmore);
        if has_offer && !given().any(is_searching) {
            meanings.iter_mut().for_each(|meaning| meaning.acts.push(Act::bare(ActType::Submit)));
        }
        Some(meanings)
    }

    /// Where hotels are the domain and also one type of it, "I want a hotel" turns down a guest house.
    pub(super) fn read_against_offer(
        &self,
        reader: &Reader<'_>,
        text: &str,
        words: &[Word],
        context: &Context<'_>,
        first: &[Meaning],
    ) -> Option<Vec<Meaning>> {
        let domain = reader.setting.domain;
        let is_idle = |act: &Act| act.items.is_empty() && matches!(act.kind, ActType::Hello | ActType::Negate);
        if context.said.kind != ActType::Offer || !first.iter().flat_map(|meaning| &meaning.acts).all(is_idle) {
            return None;
        }
        let kind = domain.constraints().iter().find(|slot| {
            let own = domain.canonical(slot, &domain.entity);
            own.zip(context.said.value_of(&slot.name)).is_some_and(|(own, offered)| own != offered)
        })?;
        // "The hotel" is the one on offer, and "a place to stay" is any.
        let is_kind = |pair: &[Word]| pair[1].text == domain.entity && self.pack.cues.one.holds(&pair[0]);
        let reader = Reader { setting: super::Setting { asked: Some(kind.attribute), ..reader.setting }, ..*reader };
        words.windows(2).any(is_kind).then(|| self.read(&reader, text, words, context))
    }
}
