//! Comparisons between their two forms: items with an `op` in acts, and the text of one value in a belief.

use std::borrow::Cow;
use std::ops::Range;

use super::{Domain, Interval, Row, Rows, Slot, ValueId};
use crate::act::{Act, Item, Op, Text};

impl Slot {
    /// A believed value of a typed slot.
    pub fn interval(&self, value: &str) -> Option<Interval> {
        Interval::parse(self.measure?, value)
    }

    /// The same, unless it is one exact value.
    pub fn bounds(&self, value: &str) -> Option<Interval> {
        self.interval(value).filter(|interval| interval.exact().is_none())
    }
}

impl Domain {
    /// What is believed of a caller who gives this value, or `None` if the slot cannot take it.
    pub fn wanted(&self, slot: &Slot, op: Option<Op>, value: &str) -> Option<Text> {
        let value = self.canonical(slot, value)?;
        match op.or_else(|| slot.bound.filter(|_| slot.bounds(&value).is_none())) {
            Some(op) => Interval::new(slot.measure?, Some(op), &value).map(Interval::text),
            None => Some(value),
        }
    }

    /// The values of a search slot's column that meet a believed value.
    pub fn ids_meeting(&self, slot: &Slot, value: &str) -> Option<Range<ValueId>> {
        match slot.measure {
            Some(_) => self.catalog.ids_within(slot.attribute, slot.interval(value)?),
            None => self.catalog.vocabulary(slot.attribute).find(value).map(|id| id..id + 1),
        }
    }

    pub fn rows_meeting(&self, slot: &Slot, value: &str) -> Option<Cow<'_, Rows>> {
        Some(self.catalog.rows_with(slot.attribute, self.ids_meeting(slot, value)?))
    }

    pub fn row_meets(&self, row: Row, slot: &Slot, value: &str) -> bool {
        let held = self.catalog.value_id(row, slot.attribute);
        self.ids_meeting(slot, value).zip(held).is_some_and(|(ids, held)| ids.contains(&held))
    }

    /// Turns each believed bound into an item with an `op`.
    pub fn write_comparisons(&self, items: &mut Vec<Item>) {
        for position in (0..items.len()).rev() {
            let item = &items[position];
            let value = item.value.as_deref().filter(|value| Op::split(value).is_some());
            let bounds = value.and_then(|value| self.slot_of(item)?.bounds(value));
            let Some(interval) = bounds else { continue };
            let item = item.clone();
            let written = interval.bounds().map(|bound| Item {
                value: Some(interval.measure.write(bound.size)),
                op: Some(bound.op),
                ..item.clone()
            });
            items.splice(position..=position, written);
        }
    }

    /// The reverse: an act with its bounds as a belief would hold them.
    pub fn read_comparisons<'a>(&self, act: &'a Act) -> Cow<'a, Act> {
        if act.items.iter().all(|item| item.op.is_none()) {
            return Cow::Borrowed(act);
        }
        let interval = |item: &Item| Interval::new(self.slot_of(item)?.measure?, item.op, item.value.as_deref()?);
        let as_believed = |items: &[Item]| {
            let whole = items.iter().map(interval).reduce(|first, second| first?.joined(second?)).flatten();
            let first = items[0].clone();
            match whole {
                Some(whole) => Item { value: Some(whole.text()), op: None, ..first },
                None => first,
            }
        };
        Cow::Owned(Act::new(act.kind.clone(), act.statements().map(as_believed)))
    }

    fn slot_of(&self, item: &Item) -> Option<&Slot> {
        Some(&self.slots[self.slot_index(item.slot.as_deref()?)?])
    }
}
