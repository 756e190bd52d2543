//! An imitated caller in a call: its policy picks each move, and its own goal fills in the slots and values.

use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::agenda::{Agenda, Wish};
use super::file::Character;
use super::view::Move;
use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::dialogue::SubmitResult;
use crate::domain::FormStatus;
use crate::domain::{Domain, Row};
use crate::simulate::{Caller, Callers, Dice, Population, draw_value};

pub struct Imitator<'a> {
    domain: &'a Domain,
    character: &'a Character,
    agenda: Agenda,
    /// The columns that they want to know, each with the offer that it was last told of.
    questions: Vec<(usize, Option<Text>)>,
    /// Whether the last word was a true "there is none", or a form with every value right.
    is_settled: bool,
    last: Act,
}

impl<'a> Imitator<'a> {
    pub(super) fn new(domain: &'a Domain, character: &'a Character, questions: usize, dice: &mut Dice) -> Self {
        // They want what the built-in callers want: only their behaviour is learnt.
        let built_in = Population::Mixed.dial(domain, dice);
        let mut agenda = Agenda::default();
        for (slot, about) in domain.slots.iter().enumerate() {
            let wish = built_in.wish(slot).map(|value| Wish { slot, value: value.into(), is_told: false });
            // The form that a search leads into is filled only when the system asks.
            let entry = || Some(Wish { slot, value: draw_value(about.field()?, dice), is_told: true });
            agenda.wishes.extend(wish.or_else(entry));
        }
        agenda.wishes.shuffle(dice);
        let is_wished = |column| agenda.wishes.iter().any(|wish| domain.slots[wish.slot].attribute == column);
        let askable =
            (0..domain.catalog.width()).filter(|&column| column != domain.catalog.key() && !is_wished(column));
        let questions = askable.sample(dice, questions).into_iter().map(|column| (column, None)).collect();
        Self { domain, character, agenda, questions, is_settled: false, last: Act::bare(ActType::Null) }
    }

    /// Whether a row meets every wish, but for the one about the slot `except`.
    fn suits(&self, row: Row, except: Option<usize>) -> bool {
        let is_met = |wish: &Wish| {
            let slot = &self.domain.slots[wish.slot];
            slot.field().is_some() || self.domain.catalog.value(row, slot.attribute) == Some(&wish.value)
        };
        self.agenda.wishes.iter().filter(|wish| wish.matters() && Some(wish.slot) != except).all(is_met)
    }

    /// A column that they have yet to hear of the offer called `name`.
    fn question_about(&self, name: Option<&str>) -> Option<usize> {
        let is_open = |told_of: &Option<Text>| name.is_none() || told_of.as_deref() != name;
        self.questions.iter().find(|(_, told_of)| is_open(told_of)).map(|&(column, _)| column)
    }

    fn any_wish(&self, dice: &mut Dice) -> usize {
        self.agenda.wishes.iter().filter(|wish| wish.matters()).choose(dice).map_or(0, |wish| wish.slot)
    }

    /// The slot to speak of: one that the system got wrong, or asked for, or has not been told.
    fn topic(&self, said: &Act, dice: &mut Dice) -> usize {
        let asked = || self.domain.slot_index(said.asked_slot()?);
        let untold = || self.agenda.untold().next().map(|wish| wish.slot);
        self.agenda.mistake.or_else(asked).or_else(untold).unwrap_or_else(|| self.any_wish(dice))
    }

    fn give(&mut self, slot: usize, value: Text) -> Item {
        self.agenda.tell(slot, value.clone());
        Item::new(self.domain.slots[slot].name.clone(), value)
    }

    fn tell(&mut self, slot: usize) -> Item {
        self.give(slot, self.wish(slot).unwrap_or(DONTCARE).into())
    }

    /// Trades a wish that the system has named for one that the catalog can meet, or else gives it up.
    fn change(&mut self, said: &Act, dice: &mut Dice) -> Item {
        let (domain, catalog) = (self.domain, &self.domain.catalog);
        let is_named = |wish: &&Wish| said.value_of(&domain.slots[wish.slot].name).is_some();
        let named = self.agenda.wishes.iter().filter(is_named).choose(dice).map(|wish| wish.slot);
        let slot = named.unwrap_or_else(|| self.any_wish(dice));
        let value = match domain.slots[slot].field() {
            Some(field) => draw_value(field, dice),
            None => {
                let rows = catalog.all().iter().filter(|&row| self.suits(row, Some(slot)));
                let values = rows.filter_map(|row| catalog.value(row, domain.slots[slot].attribute));
                let others = Vec::from_iter(values.filter(|value| self.agenda.is_change(slot, value)));
                others.choose(dice).map_or(DONTCARE.into(), |&value| value.clone())
            }
        };
        self.give(slot, value)
    }

    fn make(&mut self, chosen: Move, said: &Act, dice: &mut Dice) -> Act {
        let topic = self.topic(said, dice);
        let has_offer = self.agenda.offer.is_some();
        let question = self.question_about(self.agenda.offer.as_deref()).or(self.question_about(None));
        match (chosen, question) {
            (Move::Silent, _) => Act::bare(ActType::Null),
            (Move::Greet, _) => Act::bare(ActType::Hello),
            (Move::Affirm, _) => Act::bare(ActType::Affirm),
            (Move::Negate, _) => Act::bare(ActType::Negate),
            (Move::Browse, _) => Act::bare(ActType::Reqalts),
            (Move::Thank, _) => Act::bare(ActType::Thankyou),
            (Move::Leave, _) => Act::bare(ActType::Bye),
            (Move::Correct, _) => Act::new(ActType::Negate, [self.tell(topic)]),
            (Move::Suggest, _) => Act::new(ActType::Reqalts, [self.tell(topic)]),
            (Move::Change, _) => Act::new(ActType::Inform, [self.change(said, dice)]),
            (Move::Switch, _) => Act::new(ActType::Reqalts, [self.change(said, dice)]),
            (Move::Check, _) if has_offer => Act::new(ActType::Confirm, [self.tell(topic)]),
            (Move::Ask, Some(column)) if has_offer => Act::request(self.domain.attributes[column].name.clone()),
            (Move::Tell | Move::Check | Move::Ask, _) => Act::new(ActType::Inform, [self.tell(topic)]),
            (Move::TellAll, _) => {
                let mut items = vec![self.tell(topic)];
                let untold = Vec::from_iter(self.agenda.untold().map(|wish| wish.slot));
                items.extend(untold.into_iter().map(|slot| self.tell(slot)));
                Act::new(ActType::Inform, items)
            }
        }
    }
}

impl Caller for Imitator<'_> {
    fn respond(&mut self, said: &Act, dice: &mut Dice) -> Act {
        if said.kind == ActType::Repeat {
            return self.last.clone();
        }
        let (domain, catalog) = (self.domain, &self.domain.catalog);
        let named = domain.key_slot().and_then(|key| said.value_of(&domain.slots[key].name));
        for (column, told_of) in &mut self.questions {
            if named.is_some() && said.value_of(&domain.attributes[*column].name).is_some() {
                *told_of = named.map(Text::from);
            }
        }
        let has_questions = self.question_about(named.or(self.agenda.offer.as_deref())).is_some();
        let view = self.agenda.hear(domain, said, has_questions);
        self.last = self.make(self.character.choose(view, dice), said, dice);
        self.is_settled = said.kind == ActType::Canthelp
            && self.last.kind == ActType::Bye
            && !catalog.all().iter().any(|row| self.suits(row, None));
        self.last.clone()
    }

    fn receive(&mut self, form: &Act) -> SubmitResult {
        let is_right = |slot: usize| {
            form.value_of(&self.domain.slots[slot].name).unwrap_or(DONTCARE) == self.wish(slot).unwrap_or(DONTCARE)
        };
        self.is_settled = self.domain.key_slot().is_none() && self.domain.fields().all(|(slot, _)| is_right(slot));
        SubmitResult::of(FormStatus::Accepted)
    }

    fn satisfaction(&self) -> f32 {
        let is_served = |name: &str| {
            let rows = self.domain.catalog.rows_named(name);
            rows.iter().any(|&row| self.suits(row, None)) && self.question_about(Some(name)).is_none()
        };
        f32::from(self.is_settled || self.agenda.offer.as_deref().is_some_and(is_served))
    }

    fn wish(&self, slot: usize) -> Option<&str> {
        self.agenda.wish(slot).map(|wish| wish.value.as_str())
    }
}
