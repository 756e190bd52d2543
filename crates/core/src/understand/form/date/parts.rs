//! Dates that are given by their day, month and year: "3 March 1962", "sep-23-2020", "the 3rd of the 4th 62".

use std::ops::RangeInclusive;

use jiff::civil::Date;
use smallvec::SmallVec;

use super::{Calendar, Dates};
use crate::understand::form::cues::{Cursor, split_digits};
use crate::understand::form::figures::{self, ends_phrase};
use crate::understand::words::Word;

/// Enough for a date said digit by digit, with a stray one.
const MOST_PARTS: usize = 10;
pub const YEARS: RangeInclusive<i32> = 1800..=2199;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Number,
    Ordinal,
    Month,
}

/// A number or a month's name. One word may hold several.
#[derive(Clone, Copy)]
pub struct Part {
    pub kind: Kind,
    pub value: i32,
    /// How many digits it was written with.
    pub width: usize,
    /// Whether it is written in one piece with the part before.
    pub is_attached: bool,
    /// Where the next word begins, if this is the last part of its own.
    pub end: Option<usize>,
}

impl Part {
    fn day(&self) -> Option<i32> {
        (self.kind != Kind::Month && self.width <= 2 && (1..=31).contains(&self.value)).then_some(self.value)
    }

    pub fn is_full_year(&self) -> bool {
        self.kind == Kind::Number && YEARS.contains(&self.value)
    }
}

pub type Parts = SmallVec<Part, MOST_PARTS>;

impl Calendar<'_> {
    /// The numbers and months that come next, past the small words between them.
    pub(super) fn parts(&self, mut cursor: Cursor<'_>) -> Parts {
        let mut parts = Parts::new();
        while parts.len() < MOST_PARTS {
            cursor.skip(&self.cues.values.year_links);
            cursor.skip(&self.cues.links);
            cursor.skip(&self.cues.links);
            let Some(mut more) = self.parts_of_word(cursor, parts.is_empty()) else { break };
            cursor.at += 1;
            more.last_mut().into_iter().for_each(|last| last.end = Some(cursor.at));
            parts.extend(more);
        }
        parts
    }

    fn parts_of_word(&self, cursor: Cursor<'_>, is_first: bool) -> Option<Parts> {
        let cues = self.cues;
        let word = cursor.peek()?;
        let part = |kind, value, width| Part { kind, value, width, is_attached: word.is_attached, end: None };
        // The French "sept" is a month only among figures.
        let is_among_figures =
            cursor.behind().last().into_iter().chain(cursor.words.get(cursor.at + 1)).any(Word::is_in_figures);
        let month = cues.months.get(&word.text).filter(|_| !word.is_numeric() || is_among_figures);
        let zero = (cues.zero.holds(word) && !is_first).then(|| part(Kind::Number, 0, 1));
        let ordinal = || figures::ordinal(word, cues).map(|day| part(Kind::Ordinal, day, 1 + usize::from(day > 9)));
        if let Some(only) = month.map(|month| part(Kind::Month, month, 0)).or(zero).or_else(ordinal) {
            return Some(Parts::from([only]));
        }
        let mut rest = if word.is_numeric() { word.stem.as_str() } else { word.text.as_str() };
        let mut parts = Parts::new();
        while !rest.is_empty() && parts.len() < MOST_PARTS {
            let (figures, after) = split_digits(rest);
            let (letters, after) = after.split_at(after.find(|c: char| !c.is_alphabetic()).unwrap_or(after.len()));
            let is_ordinal = !figures.is_empty() && cues.values.ordinal_endings.get(letters).is_some();
            if !figures.is_empty() {
                let kind = if is_ordinal { Kind::Ordinal } else { Kind::Number };
                parts.push(part(kind, figures.parse().ok()?, figures.len()));
            }
            if !letters.is_empty() && !is_ordinal {
                parts.push(part(Kind::Month, cues.months.get(letters)?, 0));
            }
            // Asked for a date of birth, a recogniser's "14:10" is no time.
            let is_mark = |c: char| matches!(c, '/' | '-' | '.' | ',') || c == ':' && self.expects_past();
            rest = after.strip_prefix(is_mark).or(Some(after).filter(|after| after.len() < rest.len()))?;
        }
        parts.iter_mut().skip(1).for_each(|part| part.is_attached = true);
        rest.is_empty().then_some(parts)
    }

    /// The year that these parts begin with, in two figures or four, and where it ends.
    pub(super) fn year(&self, parts: &[Part], cursor: Cursor<'_>) -> Option<(i32, usize)> {
        let numbers = parts.iter().take_while(|part| part.kind != Kind::Month).take(3);
        let values: SmallVec<(i32, usize), 3> = numbers.map(|part| (part.value, part.width)).collect();
        let is_last = |count: usize| parts[count - 1].end.is_some_and(|at| ends_phrase(Cursor { at, ..cursor }));
        let ends_answer = self.is_asked && parts.first()?.end == Some(cursor.words.len());
        let (year, count) = match values[..] {
            // Recognisers write "nineteen forty-three" as "1940 3", and "two thousand and six" as "2000 and 6".
            [(year, 4), (rest, _), ..] if self.is_past && is_last(2) && completes(year, rest) => (year + rest, 2),
            [(year, 4), ..] if parts[0].is_full_year() => (year, 1),
            // "Nineteen" is often heard as "ninety".
            [(year @ 9000..=9099, 4), ..] if self.is_past => (1900 + year % 100, 1),
            _ if parts.first()?.kind == Kind::Ordinal => return None,
            [(century @ 19..=20, 2), (0, 1), (rest, 1)] => (100 * century + rest, 3),
            [(century @ 19..=20, 2), (tens, 2), (rest, 1)] if self.is_past && completes(tens, rest) => {
                (100 * century + tens + rest, 3)
            }
            [(century @ 19..=20, 2), (rest, 2), ..] => (100 * century + rest, 2),
            [(0, 1), (rest, 1), ..] if self.is_past => (rest, 2),
            [(tens, 2), (rest, 1), ..] if self.is_past && tens > 20 && completes(tens, rest) => (tens + rest, 2),
            // Otherwise "3 March 10" may be ten o'clock, and "3 March 45 people" is no year.
            [(year, 2), ..]
                if parts[0].is_attached || is_last(1) && (self.is_past || year > 31) || ends_answer && year > 12 =>
            {
                (year, 1)
            }
            _ => return None,
        };
        Some((year, parts[count - 1].end?))
    }

    /// Passes the year that follows the first `used` parts, if one does.
    pub(super) fn year_after(&self, cursor: &mut Cursor<'_>, parts: &[Part], used: usize) -> Option<Option<i32>> {
        if let Some((year, end)) = self.year(&parts[used..], *cursor) {
            cursor.at = end;
            return Some(Some(year));
        }
        cursor.at = parts[used - 1].end?;
        Some(self.linked(cursor, &self.cues.values.near_years).map(|years| i32::from(self.today.year()) + years))
    }

    /// "the 3rd of March", "March 3, 2031", "2031/mar/3"
    pub(super) fn with_named_month(&self, cursor: &mut Cursor<'_>, parts: &[Part]) -> Option<Date> {
        let is_month = |part: &Part| part.kind == Kind::Month;
        let (month, day) = match parts {
            [year, first, second, ..] if year.is_full_year() && is_month(first) != is_month(second) => {
                let (month, day) = if is_month(first) { (first, second) } else { (second, first) };
                cursor.at = second.end?;
                return self.on(Some(year.value), month.value, day.day()?);
            }
            // In "for 2 March 3rd", the 2 is something else.
            [day, _, next, ..] if day.kind == Kind::Number && next.kind == Kind::Ordinal => return None,
            [month, day, ..] if is_month(month) => (month, day),
            [day, month, ..] if is_month(month) => (month, day),
            _ => return None,
        };
        self.on(self.year_after(cursor, parts, 2)?, month.value, day.day()?)
    }

    /// "2031-03-14", "14/3", "14 3 2031", "the 14th of the 3rd"
    pub(super) fn in_numbers(&self, cursor: &mut Cursor<'_>, parts: &[Part]) -> Option<Dates> {
        let word = &cursor.words[parts.first()?.end.map_or(cursor.at, |end| end - 1)..];
        let word = word.iter().find(|word| word.is_numeric())?;
        match parts {
            [year, month, day, ..] if year.is_full_year() && (day.is_attached || self.is_asked) => {
                cursor.at = day.end?;
                Some((self.on(Some(year.value), month.day()?, day.day()?)?, None))
            }
            [only, ..] if only.width == 8 && self.is_asked => {
                cursor.at = only.end?;
                self.keyed(&word.stem)
            }
            [first, second, rest @ ..] => {
                let start = cursor.at;
                let year = self.year_after(cursor, parts, 2)?;
                let are_ordinals = first.kind == Kind::Ordinal && second.kind == Kind::Ordinal;
                let is_listed = cursor.words[start..cursor.at].iter().any(|word| self.cues.values.and.holds(word));
                let is_date = match year {
                    Some(_) => {
                        self.is_asked
                            || are_ordinals
                            || second.is_attached
                                && rest.first().is_some_and(|year| year.is_attached || year.width == 4)
                    }
                    // "9.30" and "9-10" are more often times.
                    None if second.is_attached => word.text.contains('/') || self.is_asked,
                    None => are_ordinals && self.is_asked && !is_listed && cursor.at - start > 3,
                };
                is_date.then_some(())?;
                match first.kind {
                    Kind::Ordinal => Some((self.on(year, second.day()?, first.day()?)?, None)),
                    _ => self.either_way(year, first.day()?, second.day()?),
                }
            }
            _ => None,
        }
    }

    /// A day and a month in the order that the caller is likelier to use, and in the other.
    pub(super) fn either_way(&self, year: Option<i32>, first: i32, second: i32) -> Option<Dates> {
        let day_first = self.on(year, second, first);
        let month_first = self.on(year, first, second).filter(|_| first != second);
        match self.month_leads {
            Some(true) => Some((month_first.or(day_first)?, None)),
            None if self.cues.month_may_lead => Some((day_first.or(month_first)?, day_first.and(month_first))),
            _ => Some((day_first.or(month_first)?, None)),
        }
    }

    /// Digits with nothing between them, as from a keypad: a day, a day and a month, or those with a year.
    pub fn keyed(&self, digits: &str) -> Option<Dates> {
        let number = |from: usize, to: usize| digits.get(from..to)?.parse::<i32>().ok();
        let year_at = |from: usize| number(from, from + 4).filter(|year| YEARS.contains(year));
        let with_year = |year: Option<i32>| self.either_way(year, number(0, 2)?, number(2, 4)?);
        match digits.len() {
            1 | 2 => Some((self.numbered(digits.parse().ok()?)?, None)),
            4 => with_year(None),
            6 => with_year(Some(number(4, 6)?)),
            8 => year_at(4)
                .and_then(|year| with_year(Some(year)))
                .or_else(|| Some((self.on(Some(year_at(0)?), number(4, 6)?, number(6, 8)?)?, None))),
            _ => None,
        }
    }
}

/// Whether a round number and a small one were said as one: "forty" and "three".
pub fn completes(round: i32, rest: i32) -> bool {
    rest > 0 && round >= 20 && round % if rest < 10 { 10 } else { 100 } == 0 && rest < 100
}
