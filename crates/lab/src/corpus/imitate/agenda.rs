//! What a caller wants and has said so far: the one definition of their view, for real and imitated callers alike.

use super::view::{Prompt, Stage, View};
use crate::act::{Act, ActType, DONTCARE, Text};
use crate::domain::Domain;

pub struct Wish {
    pub slot: usize,
    pub value: Text,
    pub is_told: bool,
}

impl Wish {
    pub fn matters(&self) -> bool {
        self.value != DONTCARE
    }
}

#[derive(Default)]
pub struct Agenda {
    pub wishes: Vec<Wish>,
    /// The name of the offer that they are going on with.
    pub offer: Option<Text>,
    /// The slot that the system has just got wrong.
    pub mistake: Option<usize>,
    last_heard: Option<Act>,
}

impl Agenda {
    pub fn wish(&self, slot: usize) -> Option<&Wish> {
        self.wishes.iter().find(|wish| wish.slot == slot)
    }

    pub fn untold(&self) -> impl Iterator<Item = &Wish> {
        self.wishes.iter().filter(|wish| wish.matters() && !wish.is_told)
    }

    /// Takes note of having given a value. A change of mind gives up the offer.
    pub fn tell(&mut self, slot: usize, value: Text) {
        if self.is_change(slot, &value) {
            self.offer = None;
        }
        self.wishes.retain(|wish| wish.slot != slot);
        self.wishes.push(Wish { slot, value, is_told: true });
    }

    pub fn is_change(&self, slot: usize, value: &str) -> bool {
        self.wish(slot).is_some_and(|wish| wish.value != value)
    }

    /// Takes note of what the system said. `has_questions` is whether they still want to know something of an offer.
    pub fn hear(&mut self, domain: &Domain, said: &Act, has_questions: bool) -> View {
        let is_offer = matches!(said.kind, ActType::Offer | ActType::Inform);
        let stated = || said.stated().filter_map(|(slot, value)| Some((domain.slot_index(slot)?, value)));
        // An offer may have any value where they have no wish, but the system must not claim that they want it.
        let is_wrong = |&(slot, value): &(usize, &str)| match self.wish(slot).filter(|wish| wish.matters()) {
            Some(wish) => wish.value != value,
            None => !is_offer && value != DONTCARE,
        };
        self.mistake = stated().find(is_wrong).map(|(slot, _)| slot).filter(|_| said.kind != ActType::Select);

        if is_offer {
            let name = stated().find(|&(slot, _)| Some(slot) == domain.key_slot());
            self.offer = name.filter(|_| self.mistake.is_none()).map(|(_, name)| name.into());
            for wish in &mut self.wishes {
                wish.is_told |= stated().any(|stated| stated == (wish.slot, &wish.value));
            }
        } else if said.kind == ActType::Canthelp && said.items.iter().all(|item| !item.negated) {
            // "There is no other" leaves the offer standing; "there is none" does not.
            self.offer = None;
        }
        let stage = match (self.untold().next(), &self.offer) {
            (Some(_), _) => Stage::Telling,
            (_, None) => Stage::Waiting,
            _ if has_questions => Stage::Asking,
            _ => Stage::Served,
        };
        let is_repeated = self.last_heard.replace(said.clone()).as_ref() == Some(said);
        View { prompt: Prompt::of(&said.kind), stage, is_wrong: self.mistake.is_some(), is_repeated }
    }
}
