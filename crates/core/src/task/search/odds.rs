//! What is believed of one slot of a search, in terms of its column.

use std::cell::OnceCell;

use smallvec::SmallVec;

use crate::act::{DONTCARE, Item, Text};
use crate::belief::SlotBelief;
use crate::domain::{Catalog, Domain, OR, Row, Rows, Slot, ValueId, ValueIds};
use crate::task::State;

/// How many matches stand for the rest, so that a large catalog costs no more than a small one.
pub const SAMPLE: usize = 16;
/// The chance that a row happens to have a value that we did not catch.
const LUCK: f32 = 0.15;

/// The values of a column that meet one believed value.
pub struct Values {
    ids: ValueIds,
    probability: f32,
    /// Kept because they take work to find.
    rows: OnceCell<Rows>,
}

impl Values {
    pub fn holds(&self, value: Option<ValueId>) -> bool {
        value.is_some_and(|id| self.ids.contains(id))
    }

    fn is_firm(&self) -> bool {
        self.probability > 0.5
    }

    pub fn rows(&self, catalog: &Catalog, column: usize) -> &Rows {
        self.rows.get_or_init(|| self.ids.rows(catalog, column))
    }
}

/// One constraint slot.
pub struct Odds<'a> {
    pub slot: &'a Slot,
    pub belief: &'a SlotBelief,
    pub column: usize,
    pub not_said: f32,
    /// The probability that any value suits.
    free: f32,
    pub wanted: SmallVec<Values, 4>,
    denied: SmallVec<Values, 2>,
    /// The slot's value in each sampled match.
    pub sample: [ValueId; SAMPLE],
    /// The chance that two matches differ in this slot.
    pub split: f32,
    /// Whether its firm value is among those that together match nothing.
    pub blocks: bool,
}

impl<'a> Odds<'a> {
    pub fn of_each_slot(domain: &'a Domain, state: &'a State) -> Vec<Self> {
        let odds = |(slot, belief): (&'a Slot, &'a SlotBelief)| {
            let values = |(value, p): &(Text, f32)| {
                Some(Values { ids: domain.ids_meeting(slot, value)?, probability: *p, rows: OnceCell::new() })
            };
            let not_said = belief.not_said();
            Odds {
                slot,
                belief,
                column: slot.attribute,
                not_said,
                free: not_said + belief.probability(DONTCARE) + LUCK * belief.uncaught,
                wanted: belief.constraints().filter_map(values).collect(),
                // To deny a bound is to take it back, and not to ask for its opposite.
                denied: belief
                    .denied
                    .iter()
                    .filter(|(value, _)| slot.bounds(value).is_none())
                    .filter_map(values)
                    .collect(),
                sample: [0; SAMPLE],
                split: 0.0,
                blocks: false,
            }
        };
        domain.constraints().iter().zip(&state.belief.slots).map(odds).collect()
    }

    /// How many times likelier a row is to suit for having the slot's leading value.
    pub fn strength(&self) -> f32 {
        self.wanted.first().map_or(0.0, |wanted| wanted.probability / (self.free + 1e-3))
    }

    /// A row's value. Of a list, it is the one that bears most on what the caller has said.
    pub fn held(&self, catalog: &Catalog, row: Row) -> Option<ValueId> {
        let ids = catalog.value_ids(row, self.column);
        if ids.len() < 2 {
            return ids.first().copied();
        }
        let mut spoken_of = self.ruled_out().chain(&self.wanted);
        spoken_of.find_map(|values| ids.iter().copied().find(|&id| values.holds(Some(id)))).or(Some(ids[0]))
    }

    pub fn suit(&self, value: Option<ValueId>) -> f32 {
        let among = |all: &[Values]| {
            all.iter().filter(|values| values.holds(value)).map(|values| values.probability).sum::<f32>()
        };
        (self.free + among(&self.wanted)) * (1.0 - among(&self.denied))
    }

    /// The share of the matches that have this value.
    pub fn commonness(&self, value: Option<ValueId>) -> f32 {
        self.sample.iter().filter(|&&id| id == value.unwrap_or(ValueId::MAX)).count() as f32 / SAMPLE as f32
    }

    /// What is firmly wanted or ruled out, as a belief holds it.
    pub fn wishes(&self) -> impl Iterator<Item = Item> {
        let item = |value: &Text| Item::new(self.belief.slot.clone(), value.clone());
        let is_bound = |value: &str| self.slot.bounds(value).is_some();
        let leaves_a_choice = self.belief.firm().is_none_or(|firm| is_bound(firm) || firm.contains(OR));
        let denied =
            self.belief.denied.iter().filter(move |(value, p)| *p > 0.5 && leaves_a_choice && !is_bound(value));
        self.belief.firm().map(item).into_iter().chain(denied.map(move |(value, _)| item(value).negate()))
    }

    /// How readily a caller gives way when not every wish can be met: on a price first, then on any other bound.
    pub fn give(&self) -> u8 {
        let is_bound = self.belief.firm().is_some_and(|firm| self.slot.bounds(firm).is_some());
        u8::from(is_bound) + u8::from(is_bound && self.slot.bound.is_some())
    }

    pub fn firm(&self) -> Option<&Values> {
        self.wanted.first().filter(|wanted| wanted.is_firm())
    }

    pub fn ruled_out(&self) -> impl Iterator<Item = &Values> {
        self.denied.iter().filter(|denied| denied.is_firm())
    }
}

/// The rows that meet the firm constraints of the slots for which `counts` holds.
pub fn meeting(catalog: &Catalog, slots: &[Odds<'_>], counts: impl Fn(usize) -> bool) -> Rows {
    let mut rows = catalog.all().clone();
    for (_, odds) in slots.iter().enumerate().filter(|(slot, _)| counts(*slot)) {
        odds.firm().into_iter().for_each(|firm| rows &= firm.rows(catalog, odds.column));
        odds.ruled_out().for_each(|denied| rows -= denied.rows(catalog, odds.column));
    }
    rows
}
