//! Values of a search that have two ends: "between 2 and 4", "about 1,200", "in March".

use jiff::ToSpan;
use jiff::civil::Date;

use super::columns::{Columns, Found};
use super::comparisons::{Bounded, CURRENCY_SIGNS};
use super::cues::Cursor;
use crate::act::{Op, Text};
use crate::domain::{Bound, Interval, Measure, Slot};

/// How far "about" reaches on each side: a share of a number, minutes, and days.
const ROUGH_SHARE: f64 = 0.1;
const ROUGH_MINUTES: f64 = 30.0;
const ROUGH_DAYS: i32 = 7;
/// Below this, a number is a count, and "about two" is two.
const LEAST_ROUGH: f64 = 10.0;
/// A shorter name of a month is an abbreviation, which is read only beside a day.
const LONGEST_SHORT_MONTH: usize = 2;

/// From one size to another, with both.
pub fn between(measure: Measure, lowest: f64, highest: f64) -> Interval {
    let bound = |op, size| Some(Bound { op, size });
    Interval { measure, lower: bound(Op::AtLeast, lowest), upper: bound(Op::AtMost, highest) }
}

/// Two bounds as one range, if there is room between them.
pub fn range_of(first: Interval, second: Interval) -> Option<Interval> {
    first.joined(second).filter(|range| first.updated(second) == *range)
}

impl Columns<'_> {
    /// A month without a day, from its first day to its last. It needs a word before it, since "may" is also a verb.
    pub(super) fn month(&self, at: usize) -> Option<Found> {
        let cues = self.cues;
        let mut cursor = Cursor { words: self.words, at };
        let edge = cursor.take(&cues.comparisons.month_edges);
        let word = cursor.word(Some).filter(|word| word.text.len() > LONGEST_SHORT_MONTH && !word.is_numeric())?;
        let month = i8::try_from(cues.months.get(&word.text)?).ok()?;
        let leads = [&cues.comparisons.before_months, &cues.comparisons.deadlines, &cues.talk.bounds];
        let has_lead =
            leads.into_iter().chain([&self.wishes.bounds_before]).any(|it| it.ending(&self.words[..at]).is_some());
        (has_lead || edge.is_some()).then_some(())?;
        let year = cursor.number(1900..=2200).and_then(|year| i16::try_from(year).ok());
        let first =
            Date::new(year.unwrap_or(self.today.year() + i16::from(month < self.today.month())), month, 1).ok()?;
        let [first, last] = [first, first.last_of_month()].map(|day| Text::from(day.to_string()));
        let (value, last) = match edge {
            None => (first, Some(last)),
            Some(0) => (first, None),
            Some(_) => (last, None),
        };
        Some(Found { last, is_marked: true, ..Found::new(at..cursor.at, value) })
    }

    /// The second value in "between 2 and 4", "from 2 to 4", "2 to 4" or "£900 - £1,200".
    pub(super) fn far_end(&self, slot: &Slot, found: &Found) -> Option<Found> {
        let values = &self.cues.values;
        let is_between = values.between.ending(&self.words[..self.lead_of(found)]).is_some();
        let mut cursor = Cursor { words: self.words, at: found.words.end };
        let gap = &self.sentence[cursor.behind().last()?.span.end..cursor.peek()?.span.start];
        let is_dash = matches!(gap.trim_matches(|c| c == ' ' || CURRENCY_SIGNS.contains(&c)), "-" | "–");
        if !(is_dash && self.words[found.words.start].is_in_figures() && cursor.peek()?.is_in_figures()) {
            cursor.take(if is_between { &self.wishes.range_links } else { &values.ranges })?;
        }
        let is_change = self.words[..found.words.start].iter().any(|word| values.moves.holds(word));
        let is_change = is_change && !is_between;
        cursor.peek().filter(|_| !is_change).and_then(|_| self.read(slot, cursor.at))
    }

    /// Whether it is what is left of a range that could not be read.
    pub(super) fn ends_range(&self, found: &Found) -> bool {
        matches!(&self.words[..found.words.start], [before @ .., first, link]
            if first.is_numeric() && self.wishes.range_links.holds(link) && self.cues.values.between.ending(before).is_some())
    }

    pub(super) fn range(&self, measure: Measure, from: &Found, to: &Found) -> Option<Found> {
        let ends = |found: &Found, value, op| {
            let readings = [Some(value), found.rival.clone()].into_iter().flatten();
            Vec::from_iter(readings.filter_map(|value| Interval::new(measure, Some(op), &value)))
        };
        let uppers = ends(to, to.last.clone().unwrap_or_else(|| to.value.clone()), Op::AtMost);
        let mut lowers = ends(from, from.value.clone(), Op::AtLeast);
        // "Between twelve and fourteen hundred" names its scale once.
        let names_scale =
            self.words[to.words.clone()].iter().any(|it| it.text.ends_with(char::is_alphabetic) && it.is_numeric());
        if let Some((low, high)) = measure.read(&from.value).zip(measure.read(&to.value))
            && measure == Measure::Number
            && names_scale
        {
            let scaled = [100.0, 1e3, 1e6].map(|scale| low * scale).into_iter().filter(|&low| 4.0 * low >= high);
            lowers.extend(
                scaled.filter_map(|low| Interval::new(measure, Some(Op::AtLeast), &super::figures::written(low)?)),
            );
        }
        let ranges = uppers.iter().flat_map(|&upper| lowers.iter().filter_map(move |&lower| range_of(lower, upper)));
        // "Between 8 and 10 pm" is the evening's 8.
        let width = |range: &Interval| range.bounds().map(|bound| bound.size).reduce(|lower, upper| upper - lower);
        let range = ranges.min_by(|a, b| width(a).unwrap_or_default().total_cmp(&width(b).unwrap_or_default()))?;
        let before = &self.words[..self.lead_of(from)];
        let lead = self.cues.values.between.ending(before).or_else(|| self.cues.talk.from.ending(before));
        let words = before.len() - lead.unwrap_or(0)..to.words.end;
        let is_marked = from.is_marked || to.is_marked;
        Some(Found {
            is_marked,
            bounded: Some(Bounded { op: None, words, is_of_moment: is_marked, negation: None }),
            price: to.price.or(from.price),
            has_unit: to.has_unit,
            ..Found::new(from.words.start..to.words.end, range.text())
        })
    }

    /// "About 1,200", "1,200 or so". A time or a date whose slot has a `bound` is left to that.
    pub(super) fn roughly(&self, slot: &Slot, found: &Found) -> Option<Found> {
        let own = &self.cues.comparisons;
        let measure = slot.measure.filter(|&measure| measure == Measure::Number || slot.bound.is_none())?;
        let start = self.lead_of(found);
        let mut after = Cursor { words: self.words, at: found.words.end };
        let is_before = (start..found.words.start).any(|at| own.about.ending(&self.words[..=at]).is_some());
        (after.skip(&own.about_after) || is_before || found.is_rough).then_some(())?;
        let size = measure.read(&found.value)?;
        let (lowest, highest) = match measure {
            Measure::Number if size.abs() < LEAST_ROUGH => (size, size),
            Measure::Number => ((size - size.abs() * ROUGH_SHARE).round(), (size + size.abs() * ROUGH_SHARE).round()),
            Measure::Time => ((size - ROUGH_MINUTES).max(0.0), size + ROUGH_MINUTES),
            Measure::Date => {
                let date = found.value.parse::<Date>().ok()?;
                let moved = |days: i32| measure.read(&date.checked_add(days.days()).ok()?.to_string());
                (moved(-ROUGH_DAYS)?, moved(ROUGH_DAYS)?)
            }
        };
        let bounded = Bounded { op: None, words: start..after.at, is_of_moment: found.is_marked, negation: None };
        let value = between(measure, lowest, highest).text();
        Some(Found { value, rival: None, bounded: Some(bounded), ..found.clone() })
    }
}
