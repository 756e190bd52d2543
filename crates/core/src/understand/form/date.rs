//! Dates as callers say them, counted from the caller's own today.

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::cues::{Cues, Cursor, split_digits};

const ORDINAL_ENDINGS: [&str; 9] = ["st", "nd", "rd", "th", "er", "e", "eme", "ème", "ere"];

pub struct Calendar<'a> {
    pub cues: &'a Cues,
    pub today: Date,
    /// Whether today's weekday means a week from now.
    pub skips_today: bool,
    /// Whether a date was asked for, so that a mere number is a day of the month.
    pub is_asked: bool,
}

impl Calendar<'_> {
    /// The date that comes next, and its other reading if it has one.
    pub fn read(&self, cursor: &mut Cursor<'_>) -> Option<(Date, Option<Date>)> {
        cursor.word(|word| self.in_figures(&word.text)).or_else(|| {
            let readers = [Self::relative, Self::by_weekday, Self::by_month, Self::by_day];
            Some((readers.iter().find_map(|read| cursor.attempt(|cursor| read(self, cursor)))?, None))
        })
    }

    fn after(&self, days: i32) -> Option<Date> {
        self.today.checked_add(days.days()).ok()
    }

    /// Without a year, the next such day; 29 February may be eight years off.
    fn on(&self, year: Option<i32>, month: i32, day: i32) -> Option<Date> {
        let date = |year: i32| Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok();
        match year {
            Some(year) => date(if year < 100 { self.century_of(year) } else { year }),
            None => (i32::from(self.today.year())..).take(9).filter_map(date).find(|&date| date >= self.today),
        }
    }

    /// A year of two figures is at most twenty years ahead, since it may be a year of birth.
    fn century_of(&self, year: i32) -> i32 {
        let latest = i32::from(self.today.year()) + 20;
        latest - (latest - year).rem_euclid(100)
    }

    pub fn in_figures(&self, text: &str) -> Option<(Date, Option<Date>)> {
        let separator = text.chars().find(|c| matches!(c, '/' | '-' | '.'))?;
        let parts: Vec<i32> = text.split(separator).map(|part| part.parse().ok()).collect::<Option<_>>()?;
        let (first, second, year) = match parts[..] {
            [year, month, day] if year > 999 => return Some((self.on(Some(year), month, day)?, None)),
            [first, second, year] => (first, second, Some(year)),
            // "9.30" and "9-10" are more often times.
            [first, second] if separator == '/' || self.is_asked => (first, second, None),
            _ => return None,
        };
        let month_first = self.on(year, first, second).filter(|_| self.cues.month_may_lead && first != second);
        match self.on(year, second, first) {
            Some(day_first) => Some((day_first, month_first)),
            None => Some((month_first?, None)),
        }
    }

    /// "tomorrow", "in three days", "a week from today", "a week on Tuesday"
    fn relative(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        if let Some(days) = cursor.take(&self.cues.days) {
            return self.after(days);
        }
        let within = cursor.skip(&self.cues.within);
        let count = cursor.number(1..=999).or_else(|| cursor.skip(&self.cues.one).then_some(1))?;
        let days = count * cursor.take(&self.cues.spans)?;
        if let Some(weekday) = cursor.attempt(|cursor| self.by_weekday(cursor)).filter(|_| days % 7 == 0) {
            return weekday.checked_add(days.days()).ok();
        }
        self.after(days + cursor.take(&self.cues.from_now).or(within.then_some(0))?)
    }

    /// "Tuesday", "next Tuesday", "Tuesday next week", "Tuesday the 3rd of March"
    fn by_weekday(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let cues = self.cues;
        let week_first = cursor.skip(&cues.next_week);
        cursor.skip(&cues.links);
        let next_first = cursor.skip(&cues.next);
        let weekday = Weekday::from_monday_one_offset(cursor.take(&cues.weekdays)?.try_into().ok()?).ok()?;
        let stated = cursor.attempt(|cursor| self.by_month(cursor)).or_else(|| {
            cursor.attempt(|cursor| {
                let (day, is_ordinal) = self.day(cursor)?;
                self.next_numbered(day).filter(|date| is_ordinal || (date.weekday() == weekday && day > 12))
            })
        });
        if stated.is_some() {
            return stated;
        }
        let ahead = i32::from(weekday.to_monday_one_offset() - self.today.weekday().to_monday_one_offset());
        if week_first || cursor.skip(&cues.next_week) {
            return self.after(ahead + 7);
        }
        let is_next = next_first || cursor.skip(&cues.next);
        // "Tuesday week"
        let later = cursor.attempt(|cursor| cursor.take(&cues.spans).filter(|days| days % 7 == 0)).unwrap_or(0);
        self.after(later + if ahead == 0 && (is_next || self.skips_today) { 7 } else { ahead.rem_euclid(7) })
    }

    /// A day of the month, and whether it was an ordinal.
    fn day(&self, cursor: &mut Cursor<'_>) -> Option<(i32, bool)> {
        cursor.skip(&self.cues.links);
        cursor.word(|word| {
            let (figures, ending) = split_digits(&word.stem);
            let day = figures.parse().ok().filter(|day| (1..=31).contains(day))?;
            (ending.is_empty() || ORDINAL_ENDINGS.contains(&ending)).then_some((day, !ending.is_empty()))
        })
    }

    /// "the 3rd of March", "March 3, 2031"
    fn by_month(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let (month, day) = match cursor.take(&self.cues.months) {
            Some(month) => (month, self.day(cursor)?.0),
            None => {
                let (day, _) = self.day(cursor)?;
                cursor.skip(&self.cues.links);
                (cursor.take(&self.cues.months)?, day)
            }
        };
        let in_halves = |cursor: &mut Cursor<'_>| Some(100 * cursor.number(19..=20)? + cursor.number(10..=99)?);
        self.on(cursor.number(1900..=2199).or_else(|| cursor.attempt(in_halves)), month, day)
    }

    /// "the 3rd"
    fn by_day(&self, cursor: &mut Cursor<'_>) -> Option<Date> {
        let has_article = cursor.peek().is_some_and(|word| self.cues.links.holds(word));
        let (day, is_ordinal) = self.day(cursor)?;
        // Not "the first one", nor what is left of "the 31st of February".
        let mut ahead = *cursor;
        ahead.skip(&self.cues.links);
        let ends = !ahead.skip(&self.cues.months) && (!cursor.runs_on() || cursor.peek()?.is_filler());
        let is_alone = self.is_asked && !cursor.behind().iter().any(|word| self.cues.at.holds(word));
        self.next_numbered(day).filter(|_| ends && (is_alone || (is_ordinal && has_article)))
    }

    pub fn next_numbered(&self, day: i32) -> Option<Date> {
        let days = self.today.series(1.day()).skip(usize::from(self.skips_today));
        days.take(62).find(|date| i32::from(date.day()) == day)
    }
}
