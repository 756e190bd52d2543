//! This or that: several values of a search slot, any of which suits. A belief holds them as one, `north|south`.

use smallvec::SmallVec;

use super::cells::listed;
use super::{Domain, Slot, Source};
use crate::act::{DONTCARE, Text};

/// What stands between the values.
pub const OR: &str = "|";
/// More than a caller says in one breath. It keeps a belief small whatever is sent.
pub const MOST_OPTIONS: usize = 8;

impl Domain {
    /// The values that a believed value stands for, which is nearly always itself alone.
    pub fn options<'a>(&self, slot: &Slot, value: &'a str) -> SmallVec<&'a str, 2> {
        let is_one_cell = || {
            let known = self.catalog.vocabulary(slot.attribute);
            known.find(value).is_some_and(|id| known.spelling(id).contains(OR))
        };
        match value.contains(OR) && matches!(slot.source, Source::Column) && !is_one_cell() {
            true => value.split(OR).collect(),
            false => SmallVec::from([value]),
        }
    }

    /// The values in a cell as it is said, of which only a list has more than one.
    pub fn values_in(&self, slot: &Slot, cell: &str) -> SmallVec<Text, 2> {
        match self.attributes[slot.attribute].is_list {
            true => listed(cell).filter_map(|part| self.canonical(slot, part)).collect(),
            false => SmallVec::from([cell.into()]),
        }
    }

    /// One believed value that any of these meets. `None` if a bound or "any" is among them, or if they are too many.
    pub fn either<'a>(&self, slot: &Slot, values: impl IntoIterator<Item = &'a str>) -> Option<Text> {
        let options = values.into_iter().flat_map(|value| self.options(slot, value)).take(2 * MOST_OPTIONS + 1);
        let plain = |option: &str| {
            let is_plain = option != DONTCARE && !option.contains(OR) && slot.bounds(option).is_none();
            is_plain.then(|| self.canonical(slot, option))?
        };
        let mut options: SmallVec<Text, 2> = options.map(plain).collect::<Option<_>>()?;
        let size = |option: &Text| slot.measure.and_then(|measure| measure.read(option)).unwrap_or(f64::MIN);
        options.sort_by(|a, b| size(a).total_cmp(&size(b)).then(a.cmp(b)));
        options.dedup();
        let fits = matches!(slot.source, Source::Column) && (1..=MOST_OPTIONS).contains(&options.len());
        fits.then(|| options.join(OR).into())
    }
}
