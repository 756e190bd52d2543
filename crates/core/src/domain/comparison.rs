//! Wishes between their two forms: items with an `op` or an `or` in acts, and the text of one value in a belief.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Catalog, Domain, Interval, Measure, OR, Row, Rows, Slot, ValueId};
use crate::act::{Act, Item, Op, Text};

/// The values of a column that meet a wish: one run of ids, or one for each of this or that.
pub struct ValueIds(SmallVec<Range<ValueId>, 2>);

impl ValueIds {
    pub fn contains(&self, id: ValueId) -> bool {
        self.0.iter().any(|ids| ids.contains(&id))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Range::is_empty)
    }

    pub fn rows(&self, catalog: &Catalog, column: usize) -> Rows {
        let mut each = self.0.iter().map(|ids| catalog.rows_with(column, ids.clone()));
        let mut rows = each.next().unwrap_or_default();
        each.for_each(|more| rows |= &more);
        rows
    }
}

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
        match op.or_else(|| slot.bound.filter(|_| slot.interval(&value).and_then(Interval::exact).is_some())) {
            Some(op) => Interval::new(slot.measure?, Some(op), &value).map(Interval::text),
            None => Some(value),
        }
    }

    /// The values of a search slot's column that meet a believed value.
    pub fn ids_meeting(&self, slot: &Slot, value: &str) -> Option<ValueIds> {
        let options = self.options(slot, value);
        let each = options.iter().map(|option| self.ids_of_option(slot, option));
        let mut ids: SmallVec<_, _> = each.collect::<Option<_>>()?;
        if options.iter().filter_map(|option| slot.interval(option)).any(|wanted| wanted.admits(0.0)) {
            ids.extend(self.ids_counting_as_zero(slot.attribute).map(|id| id..id + 1));
        }
        Some(ValueIds(ids))
    }

    /// A column's words that are below all its figures: a studio has no bedroom, and "now" is before any date.
    pub fn ids_counting_as_zero(&self, column: usize) -> impl Iterator<Item = ValueId> {
        let words = match self.attributes[column].kind.and_then(Measure::of) {
            Some(Measure::Number) => &self.language.sheets.no_rooms[..],
            Some(Measure::Date) => &self.language.sheets.at_once,
            Some(Measure::Time) | None => &[],
        };
        words.iter().filter_map(move |word| self.catalog.vocabulary(column).find(word))
    }

    /// The lowest value that `rows` have in a typed column, or the highest, with those words below every figure.
    pub fn extreme(&self, column: usize, rows: &Rows, is_highest: bool) -> Option<ValueId> {
        let word = || self.ids_counting_as_zero(column).find(|&id| self.catalog.count_with(column, id, rows) > 0);
        let figure = || self.catalog.extreme(column, rows, is_highest);
        if is_highest { figure().or_else(word) } else { word().or_else(figure) }
    }

    /// How many of `rows` have neither a figure nor one of those words in a typed column.
    pub fn count_unsortable(&self, column: usize, rows: Rows) -> u64 {
        let rows = self.catalog.unsortable(column, rows);
        let words = self.ids_counting_as_zero(column).map(|id| self.catalog.count_with(column, id, &rows) as u64);
        rows.count().saturating_sub(words.sum())
    }

    /// What a value stands for when the system says it, which may be one of those words.
    pub fn interval_told(&self, slot: &Slot, told: &str) -> Option<Interval> {
        slot.interval(told).or_else(|| {
            let zero = Interval::exactly(slot.measure?, 0.0);
            let id = self.catalog.vocabulary(slot.attribute).find(told)?;
            self.ids_counting_as_zero(slot.attribute).any(|other| other == id).then_some(zero)
        })
    }

    fn ids_of_option(&self, slot: &Slot, value: &str) -> Option<Range<ValueId>> {
        match slot.interval(value) {
            Some(interval) => self.catalog.ids_within(slot.attribute, interval),
            None => self.catalog.vocabulary(slot.attribute).find(value).map(|id| id..id + 1),
        }
    }

    pub fn rows_meeting(&self, slot: &Slot, value: &str) -> Option<Rows> {
        Some(self.ids_meeting(slot, value)?.rows(&self.catalog, slot.attribute))
    }

    /// The rows that meet each of some believed values, if there are any values.
    pub fn rows_meeting_all<'a>(&self, wishes: impl Iterator<Item = (&'a Slot, &'a Text)>) -> Option<Rows> {
        let mut each = wishes.filter_map(|(slot, value)| self.rows_meeting(slot, value));
        let mut rows = each.next()?;
        each.for_each(|more| rows &= &more);
        Some(rows)
    }

    pub fn row_meets(&self, row: Row, slot: &Slot, value: &str) -> bool {
        let held = self.catalog.value_ids(row, slot.attribute);
        self.ids_meeting(slot, value).is_some_and(|ids| held.iter().any(|&id| ids.contains(id)))
    }

    /// Turns each believed bound into an item with an `op`, and this or that into an item for each.
    pub fn write_comparisons(&self, items: &mut Vec<Item>) {
        for position in (0..items.len()).rev() {
            let item = &items[position];
            if let Some(options) = self.options_written(item) {
                items.splice(position..=position, options);
                continue;
            }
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

    fn options_written(&self, item: &Item) -> Option<Vec<Item>> {
        let value = item.value.as_deref().filter(|value| value.contains(OR))?;
        let written = |(at, option): (usize, &str)| Item {
            value: Some(option.into()),
            or: (item.or || at > 0) && !item.negated,
            ..item.clone()
        };
        Some(self.options(self.slot_of(item)?, value).into_iter().enumerate().map(written).collect())
    }

    /// The reverse: an act with its wishes as a belief would hold them.
    pub fn read_comparisons<'a>(&self, act: &'a Act) -> Cow<'a, Act> {
        if act.items.iter().all(|item| item.op.is_none() && !item.or) {
            return Cow::Borrowed(act);
        }
        let interval = |item: &Item| Interval::new(self.slot_of(item)?.measure?, item.op, item.value.as_deref()?);
        let as_believed = |items: &[Item]| {
            let first = items[0].clone();
            let whole = if items.iter().any(|item| item.or) {
                self.slot_of(&first).and_then(|slot| self.either(slot, items.iter().flat_map(|it| it.value.as_deref())))
            } else {
                items.iter().map(interval).reduce(|first, second| first?.joined(second?)).flatten().map(Interval::text)
            };
            match whole {
                Some(whole) => Item { value: Some(whole), op: None, or: false, ..first },
                None => first,
            }
        };
        Cow::Owned(Act::new(act.kind.clone(), act.statements().map(as_believed)))
    }

    fn slot_of(&self, item: &Item) -> Option<&Slot> {
        self.slot_named(item.slot.as_deref()?)
    }
}
