//! What a simulated caller wants of a catalog.

use rand::RngExt;
use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};

use super::limits::wish_around;
use super::{Dice, Habits};
use crate::act::{DONTCARE, Text};
use crate::domain::{Domain, Row, Rows};

pub struct Wish {
    pub slot: usize,
    pub value: Text,
    pub is_told: bool,
    /// Whether they have heard that the present offer meets it.
    pub is_assured: bool,
}

impl Wish {
    pub fn matters(&self) -> bool {
        self.value != DONTCARE
    }
}

pub fn matching(domain: &Domain, wishes: &[Wish]) -> Rows {
    let catalog = &domain.catalog;
    let mut rows = catalog.all().clone();
    for wish in wishes.iter().filter(|wish| wish.matters()) {
        let slot = &domain.slots[wish.slot];
        rows &= &match slot.attribute == catalog.key() {
            true => catalog.rows_named(&wish.value).iter().copied().collect(),
            false => domain.rows_meeting(slot, &wish.value).unwrap_or_default(),
        };
    }
    rows
}

pub fn any_value(domain: &Domain, slot: usize, dice: &mut Dice) -> Text {
    let values = domain.catalog.vocabulary(domain.slots[slot].attribute).spellings();
    values.choose(dice).cloned().unwrap_or_else(|| DONTCARE.into())
}

pub fn any_wish(domain: &Domain, slot: usize, dice: &mut Dice) -> Text {
    wish_around(domain, &domain.slots[slot], any_value(domain, slot, dice), dice)
}

fn from_a_row(domain: &Domain, habits: &Habits, dice: &mut Dice) -> Vec<Wish> {
    let catalog = &domain.catalog;
    let row: Row = dice.random_range(0..catalog.height() as Row);
    let wish = |slot, value| Wish { slot, value, is_told: false, is_assured: false };
    if dice.random_bool(habits.by_name) || domain.constraints().is_empty() {
        return vec![wish(domain.constraints().len(), catalog.name(row).clone())];
    }
    let count = dice.random_range(habits.wishes - 1..=habits.wishes);
    let mut slots = (0..domain.constraints().len()).sample(dice, count);
    slots.shuffle(dice);
    let value = |slot: usize, dice: &mut Dice| {
        catalog
            .value(row, domain.slots[slot].attribute)
            .filter(|_| dice.random_bool(0.85))
            .map_or_else(|| DONTCARE.into(), |value| wish_around(domain, &domain.slots[slot], value.clone(), dice))
    };
    slots.into_iter().map(|slot| wish(slot, value(slot, dice))).collect()
}

pub fn draw_wishes(domain: &Domain, habits: &Habits, dice: &mut Dice) -> Vec<Wish> {
    let mut wishes = from_a_row(domain, habits, dice);
    for _ in 0..if dice.random_bool(habits.picky) { 4 } else { 0 } {
        if matching(domain, &wishes).count() > 4 {
            wishes = from_a_row(domain, habits, dice);
        }
    }
    if dice.random_bool(habits.unrealistic) {
        wishes[0].value = any_wish(domain, wishes[0].slot, dice);
    }
    wishes
}
