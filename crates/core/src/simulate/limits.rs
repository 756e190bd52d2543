//! The wishes of simulated callers for typed slots: bounds, ranges, and this or that.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Dice;
use crate::act::{Item, Op, Text};
use crate::domain::{Domain, Interval, Slot};

/// Nobody asks for one exact value of a column that has more than this many.
const MOST_COUNTS: usize = 12;
/// How many other values are tried for one on the right side of a row's.
const TRIES: usize = 3;

/// A wish that a cell meets. Where no slot is typed, it is one of the cell's values.
pub fn wish_around(domain: &Domain, slot: &Slot, value: Text, dice: &mut Dice) -> Text {
    let value = match domain.attributes[slot.attribute].is_list {
        true => domain.values_in(slot, &value).choose(dice).cloned().unwrap_or(value),
        false => value,
    };
    if domain.constraints().iter().all(|slot| slot.measure.is_none()) || slot.attribute == domain.catalog.key() {
        return value;
    }
    let known = domain.catalog.vocabulary(slot.attribute).spellings();
    let this_or_that = |dice: &mut Dice| {
        let other = known.choose(dice).filter(|_| domain.language.truth(&value).is_none())?;
        domain.either(slot, [value.as_str(), other])
    };
    let Some((measure, size)) = slot.measure.and_then(|measure| Some((measure, measure.read(&value)?))) else {
        return dice.random_bool(0.2).then(|| this_or_that(dice)).flatten().unwrap_or(value);
    };
    let bound = |op: Op, dice: &mut Dice| {
        let mut others = (0..TRIES).filter_map(|_| known.choose(dice));
        let other = others.find(|other| measure.read(other).is_some_and(|limit| op.holds(size, limit)));
        let inclusive = if op.is_lower_bound() { Op::AtLeast } else { Op::AtMost };
        Interval::new(measure, Some(other.map_or(inclusive, |_| op)), other.unwrap_or(&value))
    };
    let is_count = known.len() <= MOST_COUNTS && slot.bound.is_none();
    let wish = match dice.random_range(0..10) {
        0..3 if is_count => return value,
        3 if is_count => return this_or_that(dice).unwrap_or(value),
        0..4 => bound(slot.bound.unwrap_or(Op::AtMost), dice),
        4..8 => bound(*Op::ALL.choose(dice).unwrap_or(&Op::AtMost), dice),
        _ => bound(Op::AtLeast, dice).zip(bound(Op::AtMost, dice)).and_then(|(lower, upper)| lower.joined(upper)),
    };
    wish.and_then(|wish| domain.wanted(slot, None, &wish.text())).unwrap_or(value)
}

/// Whether a cell meets a wish, worked out from the two alone and without the catalog's index.
pub fn meets(domain: &Domain, slot: &Slot, wish: &str, cell: &str) -> bool {
    let admits = |option: &&str| match slot.interval(option) {
        Some(wanted) => domain.interval_told(slot, cell).and_then(Interval::exact).is_some_and(|it| wanted.admits(it)),
        None => domain.values_in(slot, cell).iter().any(|held| held == option),
    };
    domain.options(slot, wish).iter().any(admits)
}

/// The items that take back each bound of `claimed` that is on a side which `wish` leaves open: "there is no minimum".
pub fn takings_back(slot: &Slot, claimed: &str, wish: &str) -> Vec<Item> {
    let Some((claimed, wish)) = slot.bounds(claimed).zip(slot.bounds(wish)) else { return Vec::new() };
    let spare =
        claimed.bounds().filter(|bound| wish.bounds().all(|own| own.op.is_lower_bound() != bound.op.is_lower_bound()));
    let item = |bound: crate::domain::Bound| Item {
        op: Some(bound.op),
        ..Item::new(slot.name.clone(), claimed.measure.write(bound.size)).negate()
    };
    spare.map(item).collect()
}
