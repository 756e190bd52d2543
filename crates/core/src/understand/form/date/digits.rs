//! Past dates whose digits a recogniser has grouped its own way: "1904 1943", "07041 996", "20708 2001".
//! The digits are joined, and each cut that makes a real date has a cost.

use jiff::civil::Date;

use super::parts::{Kind, Part, completes};
use super::{Calendar, Dates};
use crate::understand::form::cues::Cursor;

/// What each liberty costs. A reading dearer than `DEAREST` is not offered.
const SHORT_YEAR: u8 = 1;
const JOINED_NUMBERS: u8 = 1;
const UNMARKED_SINGLE_DIGIT: u8 = 2;
const STRAY_DIGIT: u8 = 3;
const OTHER_ORDER: u8 = 2;
const DEAREST: u8 = 5;
/// A second reading is offered if it costs at most this much more.
const RIVAL_MARGIN: u8 = 1;
/// Nobody is older, in years.
const OLDEST: i32 = 125;

#[derive(Clone, Copy)]
struct Digit {
    value: i32,
    begins_number: bool,
}

fn digits_of(value: i32, width: usize) -> impl Iterator<Item = Digit> {
    let digit =
        move |place: usize| Digit { value: value / 10_i32.pow(place as u32) % 10, begins_number: place + 1 == width };
    (0..width.min(9)).rev().map(digit)
}

fn number(digits: &[Digit]) -> i32 {
    digits.iter().fold(0, |number, digit| 10 * number + digit.value)
}

/// The digits as they were written, and with each two numbers that may be one as one.
fn spellings(parts: &[Part]) -> Vec<(Vec<Digit>, u8)> {
    let plain = |parts: &[Part]| parts.iter().flat_map(|part| digits_of(part.value, part.width)).collect::<Vec<_>>();
    let mut spellings = vec![(plain(parts), 0)];
    for (at, pair) in parts.windows(2).enumerate().filter(|(_, pair)| completes(pair[0].value, pair[1].value)) {
        let joined = digits_of(pair[0].value + pair[1].value, pair[0].width).collect();
        spellings.push(([plain(&parts[..at]), joined, plain(&parts[at + 2..])].concat(), JOINED_NUMBERS));
    }
    spellings
}

/// The same digits without a zero or a repeat, which recognisers add: "twenty seven" as "207".
fn without_strays(digits: &[Digit]) -> impl Iterator<Item = Vec<Digit>> {
    let is_stray = |&at: &usize| digits[at].value == 0 || at > 0 && digits[at - 1].value == digits[at].value;
    (0..digits.len()).filter(is_stray).map(|at| [&digits[..at], &digits[at + 1..]].concat())
}

impl Calendar<'_> {
    /// Reads all the numbers that come next as one date.
    pub(super) fn run_together(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        let parts = self.parts_by_sound(*cursor);
        let last = parts.last()?;
        let width: usize = parts.iter().map(|part| part.width).sum();
        // "1980" is no 1/9/80.
        if parts.iter().any(|part| part.kind == Kind::Month) || !(5..=10).contains(&width) {
            return None;
        }
        let mut readings = Vec::new();
        for (digits, cost) in spellings(&parts) {
            self.cuts(&digits, cost, last.is_full_year(), &mut readings);
            without_strays(&digits)
                .for_each(|it| self.cuts(&it, cost + STRAY_DIGIT, last.is_full_year(), &mut readings));
        }
        readings.sort_by_key(|(cost, _)| *cost);
        let &(least, best) = readings.first().filter(|(cost, _)| *cost <= DEAREST)?;
        let rival = readings.iter().find(|(cost, date)| *date != best && *cost <= least + RIVAL_MARGIN);
        cursor.at = last.end?;
        Some((best, rival.map(|(_, date)| *date)))
    }

    /// The parts that come next, with words that sound like digits taken for them: "12 to 78".
    fn parts_by_sound(&self, mut cursor: Cursor<'_>) -> Vec<Part> {
        let mut parts = self.parts(cursor).into_vec();
        for _ in 0..2 {
            let Some(end) = parts.last().and_then(|last| last.end) else { break };
            cursor.at = end;
            let Some(value) = cursor.take(&self.cues.values.digit_sounds) else { break };
            let more = self.parts(cursor);
            if more.is_empty() && cursor.peek().is_some() {
                break;
            }
            parts.push(Part { kind: Kind::Number, value, width: 1, is_attached: false, end: Some(cursor.at) });
            parts.extend(more);
        }
        parts
    }

    /// Adds each date that the digits can be cut into.
    fn cuts(&self, digits: &[Digit], cost: u8, has_full_year: bool, readings: &mut Vec<(u8, Date)>) {
        let oldest = i32::from(self.today.year()) - OLDEST;
        for (first, second) in [(2, 2), (2, 1), (1, 2), (1, 1)] {
            let Some(year) = digits.get(first + second..) else { continue };
            let (year, year_cost) = match year.len() {
                4 if number(year) >= oldest => (number(year), 0),
                2 if !has_full_year => (number(year), SHORT_YEAR),
                _ => continue,
            };
            let is_unmarked = |&(width, end): &(usize, usize)| {
                width == 1 && !(digits[end - 1].begins_number && digits[end].begins_number)
            };
            let unmarked = [(first, first), (second, first + second)].into_iter().filter(is_unmarked).count() as u8;
            let cost = cost + year_cost + unmarked * UNMARKED_SINGLE_DIGIT;
            let leading = number(&digits[..first]);
            let Some((date, _)) = self.either_way(Some(year), leading, number(&digits[first..first + second])) else {
                continue;
            };
            if date < self.today {
                let usual = if self.month_leads == Some(true) { date.month() } else { date.day() };
                readings.push((cost + if i32::from(usual) == leading { 0 } else { OTHER_ORDER }, date));
            }
        }
    }
}
