//! Dates as callers say them, counted from the caller's own today.

mod digits;
mod parts;
mod weekdays;

pub use parts::YEARS;

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan};

use self::parts::Kind;
use super::cues::{Cues, Cursor};
use super::figures::{self, ends_phrase};
use super::phrases::Phrases;
use crate::domain::{Attribute, Field, fold};

/// A year of two figures is at most this many years ahead, since it may be a year of birth.
const YEARS_AHEAD: i32 = 20;
/// Any day of the month comes round within this many days.
const TWO_MONTHS: usize = 62;
/// Up to this, "the third Monday" counts Mondays.
const WEEKS_IN_MONTH: i32 = 5;

/// A date, and its other reading if it has one.
pub type Dates = (Date, Option<Date>);

#[derive(Clone, Copy)]
pub struct Calendar<'a> {
    pub cues: &'a Cues,
    pub today: Date,
    /// Whether today's weekday means a week from now.
    pub skips_today: bool,
    /// Whether a date was asked for, so that a mere number is a day of the month.
    pub is_asked: bool,
    /// Whether what is left unsaid is filled in backwards.
    pub is_past: bool,
    /// A date of birth is never guessed: it needs its year.
    pub is_birth: bool,
    /// The date that this one must follow.
    pub follows: Option<Date>,
    /// Whether 01/02 is in January, if the domain's region says.
    pub month_leads: Option<bool>,
}

impl<'a> Calendar<'a> {
    pub fn new(cues: &'a Cues, today: Date, is_asked: bool) -> Self {
        Self {
            cues,
            today,
            is_asked,
            skips_today: false,
            is_past: false,
            is_birth: false,
            follows: None,
            month_leads: None,
        }
    }

    pub fn for_field(self, field: &Field, attribute: &Attribute) -> Self {
        let is_birth_word = |word: &str| self.cues.values.birth_fields.iter().any(|birth| birth == word);
        let is_of_birth = |name: &str| fold(name).split(|c: char| !c.is_alphanumeric()).any(is_birth_word);
        let is_birth = !field.future && (is_of_birth(&attribute.name) || is_of_birth(&attribute.label));
        let month_leads = field.region.map(|region| region.month_first);
        Self { month_leads, skips_today: field.future, is_past: field.past || is_birth, is_birth, ..self }
    }

    /// The date that comes next.
    pub fn read(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        if self.expects_past() {
            // Where the plain reading leaves digits over, they were grouped wrongly.
            let mut joined = *cursor;
            let mut plain = *cursor;
            let by_rule = self.stated(&mut plain);
            if let Some(dates) = self.run_together(&mut joined).filter(|_| by_rule.is_none() || joined.at > plain.at) {
                *cursor = joined;
                return Some(dates);
            }
        }
        if self.is_birth {
            return cursor.attempt(|cursor| self.by_weekday(cursor)).or_else(|| self.stated(cursor));
        }
        cursor.attempt(|cursor| self.counted(cursor)).or_else(|| self.named(cursor))
    }

    pub(super) fn expects_past(&self) -> bool {
        self.is_past && self.is_asked
    }

    /// A date that is not counted from another.
    fn named(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        let sure = |cursor: &mut Cursor<'_>, readers: &[fn(&Self, &mut Cursor<'_>) -> Option<Date>]| {
            Some((readers.iter().find_map(|read| cursor.attempt(|cursor| read(self, cursor)))?, None))
        };
        let dates = sure(cursor, &[Self::by_name, Self::by_rank])
            .or_else(|| cursor.attempt(|cursor| self.by_weekday(cursor)))
            .or_else(|| self.stated(cursor))
            .or_else(|| cursor.attempt(|cursor| self.day_then_weekday(cursor)))
            .or_else(|| sure(cursor, &[Self::by_day]))?;
        // "The 3rd of March, Wednesday" is one date, and "Tuesday, Wednesday" is two.
        let is_weekday = self.cues.weekdays.ending(cursor.behind()).is_some();
        let is_closing = |cursor: &mut Cursor<'_>| {
            self.weekday(cursor).filter(|_| {
                !is_weekday && cursor.peek().is_none_or(|next| !next.is_numeric() && !self.cues.links.holds(next))
            })
        };
        cursor.attempt(is_closing).map_or(Some(dates), |weekday| self.agreeing(weekday, dates))
    }

    /// A day with its month.
    fn stated(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        if cursor.peek().is_none_or(|word| self.cues.values.year_links.holds(word) && !self.cues.links.holds(word)) {
            return None;
        }
        let parts = self.parts(*cursor);
        let named = cursor.attempt(|cursor| Some((self.with_named_month(cursor, &parts)?, None)));
        named.or_else(|| cursor.attempt(|cursor| self.in_numbers(cursor, &parts)))
    }

    /// Passes one of the phrases, and any small word before it.
    pub(super) fn linked(&self, cursor: &mut Cursor<'_>, phrases: &Phrases) -> Option<i32> {
        cursor.attempt(|cursor| {
            for _ in 0..3 {
                match cursor.take(phrases) {
                    None => cursor.take(&self.cues.links)?,
                    found => return found,
                };
            }
            None
        })
    }

    /// The first day that an incomplete date may be, and the step to the next.
    fn search(&self) -> (Date, i32) {
        match self.follows {
            Some(earlier) => (earlier.saturating_add(1.day()), 1),
            None if self.is_past => (self.today.saturating_sub(1.day()), -1),
            None => (self.today.saturating_add(i32::from(self.skips_today).days()), 1),
        }
    }

    fn candidates(&self) -> impl Iterator<Item = Date> + use<> {
        let (first, step) = self.search();
        first.series(step.days())
    }

    /// The nearest of a yearly date; 29 February may be eight years off.
    fn yearly(&self, in_year: impl Fn(i32) -> Option<Date>) -> Option<Date> {
        // Today's own date is today, which the field may then refuse, and not a year away.
        let (first, step) = (self.follows.unwrap_or(self.today), self.search().1);
        let dates = (0..9).filter_map(|years| in_year(i32::from(first.year()) + step * years));
        dates.filter(|_| !self.is_birth).find(|&date| if step < 0 { date <= first } else { date >= first })
    }

    pub(super) fn on(&self, year: Option<i32>, month: i32, day: i32) -> Option<Date> {
        let date = |year: i32| Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
        match year {
            None => self.yearly(date),
            Some(short @ ..100) => {
                let latest = i32::from(self.today.year()) + if self.is_past { 0 } else { YEARS_AHEAD };
                let year = latest - (latest - short).rem_euclid(100);
                date(year).filter(|date| !self.is_past || *date <= self.today).or_else(|| date(year - 100))
            }
            Some(year) => date(year),
        }
    }

    pub(super) fn numbered(&self, day: i32) -> Option<Date> {
        self.candidates().take(TWO_MONTHS).find(|date| i32::from(date.day()) == day && !self.is_birth)
    }

    /// "three days", "a fortnight", "2 years and 1 month"
    fn span(&self, cursor: &mut Cursor<'_>) -> Option<Span> {
        let cues = self.cues;
        let one = |cursor: &mut Cursor<'_>| {
            let count = cursor.number(1..=999).or_else(|| cursor.skip(&cues.values.a_span).then_some(1))?;
            let days = cursor.take(&cues.spans).map(|days| (0, count * days));
            days.or_else(|| Some((count * cursor.take(&cues.values.month_spans)?, 0)))
        };
        let (mut months, mut days) = cursor.attempt(one)?;
        for _ in 0..3 {
            let more = cursor.attempt(|cursor| {
                cursor.skip(&cues.values.and);
                one(cursor)
            });
            let Some((more_months, more_days)) = more else { break };
            months += more_months;
            days += more_days;
        }
        Span::new().try_months(months).ok()?.try_days(days).ok()
    }

    /// "3 days from Tuesday", "a week on Tuesday", "two days later", "in two weeks, on Monday"
    fn counted(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        let words = &self.cues.values;
        let from_date = |cursor: &mut Cursor<'_>| {
            let has_lead = cursor.skip(&self.cues.within);
            let span = self.span(cursor)?;
            if let Some(sign) = cursor.take(&words.later) {
                return Some((shifted(self.follows.unwrap_or(self.today), span, sign)?, None));
            }
            // "A week today" needs no word for "from".
            let is_weeks = span.get_months() == 0 && span.get_days() % 7 == 0 && cursor.runs_on() && !has_lead;
            let sign = cursor.take(&words.directions).or(is_weeks.then_some(1))?;
            let (origin, rival) = Self { is_asked: true, ..*self }.named(cursor)?;
            // Counted from a date in doubt, neither reading would be one that the caller said.
            Some((shifted(origin, span, sign).filter(|_| rival.is_none())?, None))
        };
        cursor.attempt(from_date).or_else(|| {
            let date = self.counted_from_today(cursor)?;
            let weekday = cursor.attempt(|cursor| {
                cursor.skip(&self.cues.links);
                self.weekday(cursor)
            });
            Some((weekday.map_or(Some(date), |weekday| in_week_of(date, weekday))?, None))
        })
    }

    /// "in three days", "two years ago", "a week from now"
    fn counted_from_today(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let words = &self.cues.values;
        let lead = cursor.take(&words.ago).or_else(|| cursor.skip(&self.cues.within).then_some(1));
        let span = self.span(cursor)?;
        shifted(self.today, span, cursor.take(&words.ago).or_else(|| cursor.take(&self.cues.from_now)).or(lead)?)
    }

    /// "tomorrow", "the next day", "Christmas Eve", "Easter 2031"
    fn by_name(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let words = &self.cues.values;
        // The "mañana" of "por la mañana" is no tomorrow.
        if cursor.is_at_end_of(&self.cues.day_parts) {
            return None;
        }
        if let Some(days) = cursor.take(&self.cues.days) {
            return self.today.checked_add(days.days()).ok();
        }
        if let Some(days) = self.linked(cursor, &words.beside_days) {
            return self.follows.unwrap_or(self.today).checked_add(days.days()).ok();
        }
        // Unasked, "Christmas" is more often a dinner or a present.
        self.is_asked.then_some(())?;
        cursor.skip(&self.cues.next);
        let fixed = cursor.take(&words.holidays);
        let from_easter = if fixed.is_none() { cursor.take(&words.easter)? } else { 0 };
        let in_year = |year: i32| match fixed {
            Some(day) => self.on(Some(year), day / 100, day % 100),
            None => easter(year)?.checked_add(from_easter.days()).ok(),
        };
        self.own_year(cursor).map_or_else(|| self.yearly(in_year), in_year)
    }

    /// "2031", "next year"
    fn own_year(&self, cursor: &mut Cursor<'_>) -> Option<i32> {
        let stated = self.year(&self.parts(*cursor), *cursor).inspect(|(_, end)| cursor.at = *end);
        let near = |cursor| Some(i32::from(self.today.year()) + self.linked(cursor, &self.cues.values.near_years)?);
        stated.map(|(year, _)| year).or_else(|| near(cursor))
    }

    /// The first day of "next month" and the like.
    fn near_month(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let months = self.linked(cursor, &self.cues.values.near_months)?;
        self.today.first_of_month().checked_add(months.months()).ok()
    }

    /// "the first Monday of March", "the last day of next month"
    fn by_rank(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let cues = self.cues;
        cursor.skip(&cues.links);
        let rank = cursor.take(&cues.values.final_one).map(|_| -1);
        let rank = rank.or_else(|| cursor.word(|word| figures::ordinal(word, cues)))?;
        let weekday = self.weekday(cursor);
        if weekday.is_none() && cursor.take(&cues.spans)? != 1 {
            return None;
        }
        let in_month = |first: Date| match weekday {
            Some(weekday) => first.nth_weekday_of_month(rank.try_into().ok()?, weekday).ok(),
            None if rank < 0 => Some(first.last_of_month()),
            None => first.with().day(rank.try_into().ok()?).build().ok(),
        };
        cursor.skip(&cues.within);
        if let Some(first) = self.near_month(cursor) {
            return in_month(first);
        }
        let month = self.linked(cursor, &cues.months)?;
        let in_year = |year: i32| in_month(self.on(Some(year), month, 1)?);
        self.own_year(cursor).map_or_else(|| self.yearly(in_year), in_year)
    }

    /// A day of the month, and whether it was an ordinal.
    fn day(&self, cursor: &mut Cursor<'_>) -> Option<(i32, bool)> {
        cursor.skip(&self.cues.links);
        let ordinal = cursor.word(|word| figures::ordinal(word, self.cues).filter(|day| (1..=31).contains(day)));
        ordinal.map(|day| (day, true)).or_else(|| Some((cursor.number(1..=31)?, false)))
    }

    /// "the 3rd", "the 20th of next month", and the first date of "the 17th to the 19th of June"
    fn by_day(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let cues = self.cues;
        let month = self.near_month(cursor);
        let has_article = cursor.peek().is_some_and(|word| cues.links.holds(word));
        let (day, is_ordinal) = self.day(cursor)?;
        if let Some(first) = month.filter(|_| is_ordinal || has_article).or_else(|| self.near_month(cursor)) {
            return first.with().day(day.try_into().ok()?).build().ok();
        }
        let mut ahead = *cursor;
        if [&cues.values.ranges, &cues.values.or, &cues.values.and].iter().any(|link| ahead.skip(link))
            && self.parts(ahead).first().is_some_and(|part| part.kind != Kind::Month)
            && (is_ordinal || has_article || self.is_asked)
            && let Some((end, None)) = self.stated(&mut ahead)
        {
            return end.series(-1.day()).take(TWO_MONTHS).find(|date| i32::from(date.day()) == day);
        }
        let mut ahead = *cursor;
        // Not "the first one", nor what is left of "the 31st of February".
        let ends = self.linked(&mut ahead, &cues.months).is_none() && (ends_phrase(*cursor) || ahead.skip(&cues.until));
        let is_alone = self.is_asked && !cursor.behind().iter().any(|word| cues.at.holds(word));
        self.numbered(day).filter(|_| ends && (is_alone || (is_ordinal && has_article)))
    }
}

fn shifted(date: Date, span: Span, sign: i32) -> Option<Date> {
    date.checked_add(if sign < 0 { span.negate() } else { span }).ok()
}

/// Weeks begin on Monday.
fn in_week_of(date: Date, weekday: Weekday) -> Option<Date> {
    date.checked_add((weekday.to_monday_one_offset() - date.weekday().to_monday_one_offset()).days()).ok()
}

/// Easter Sunday in the Gregorian calendar, by Meeus's method (Astronomical Algorithms, chapter 8).
fn easter(year: i32) -> Option<Date> {
    let golden = year % 19;
    let century = year / 100;
    let moon = (19 * golden + century - century / 4 - (century - (century + 8) / 25 + 1) / 3 + 15) % 30;
    let to_sunday = (32 + 2 * (century % 4) + 2 * (year % 100 / 4) - moon - year % 4) % 7;
    let after_equinox = moon + to_sunday - 7 * ((golden + 11 * moon + 22 * to_sunday) / 451);
    Date::new(year.try_into().ok()?, 3, 22).ok()?.checked_add(after_equinox.days()).ok()
}
