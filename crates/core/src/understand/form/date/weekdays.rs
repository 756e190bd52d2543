//! Dates that are given by their weekday: "next Friday", "Tuesday the 25th".

use jiff::ToSpan;
use jiff::civil::{Date, Weekday};

use super::{Calendar, Dates, TWO_MONTHS, WEEKS_IN_MONTH, in_week_of};
use crate::understand::form::cues::Cursor;
use crate::understand::form::figures::ends_phrase;

/// Any day of the month falls on any weekday within this many days.
const TWO_YEARS: usize = 730;

/// "weds"
const LONGEST_SHORT_WEEKDAY: usize = 4;

impl Calendar<'_> {
    pub(super) fn weekday(&self, cursor: &mut Cursor<'_>) -> Option<Weekday> {
        // "We'd" is spelt like one once its apostrophe is gone.
        cursor.peek().filter(|word| word.span.len() == word.text.len() || word.text.len() > LONGEST_SHORT_WEEKDAY)?;
        // "Sat" and "sun" are weekdays only before a number or a month.
        let short = |cursor: &mut Cursor<'_>| {
            let number = cursor.take(&self.cues.values.short_weekdays)?;
            let next = cursor.peek();
            next.map_or(self.is_asked && cursor.at == 1, |next| next.is_numeric() || self.cues.months.holds(next))
                .then_some(number)
        };
        let number = cursor.take(&self.cues.weekdays).or_else(|| cursor.attempt(short))?;
        Weekday::from_monday_one_offset(number.try_into().ok()?).ok()
    }

    /// "Tuesday", "last Tuesday", "Tuesday next week", "Tuesday the 3rd of March"
    pub(super) fn by_weekday(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        let cues = self.cues;
        let words = &cues.values;
        let weeks = self.linked(cursor, &words.weeks);
        let last = self.linked(cursor, &words.last);
        cursor.skip(&cues.links);
        let is_next = cursor.skip(&cues.next);
        let weekday = self.weekday(cursor)?;
        let is_next = is_next || cursor.attempt(|cursor| self.next_alone(cursor)).is_some();
        if let Some(dates) = self.stated(cursor) {
            return self.agreeing(weekday, dates);
        }
        if let Some(dates) = cursor.attempt(|cursor| self.with_day(cursor, weekday)) {
            return Some(dates);
        }
        (!self.is_birth).then_some(())?;
        let in_week_of = |date: Date| in_week_of(date, weekday);
        if let Some(weeks) = weeks.or_else(|| self.linked(cursor, &words.weeks)) {
            return Some((in_week_of(self.today.checked_add(weeks.weeks()).ok()?)?, None));
        }
        // "Monday in two weeks"
        if let Some(date) = cursor.attempt(|cursor| self.counted_from_today(cursor)) {
            return Some((in_week_of(date)?, None));
        }
        if let Some(last) =
            last.or_else(|| cursor.attempt(|cursor| cursor.take(&words.last).filter(|_| ends_phrase(*cursor))))
        {
            // On a Thursday, "last Wednesday" may be eight days ago.
            let latest = self.today.nth_weekday(-1, weekday).ok()?;
            let last_weeks = in_week_of(self.today.checked_sub(1.week()).ok()?)?;
            return Some(if last == 0 && last_weeks != latest { (last_weeks, Some(latest)) } else { (latest, None) });
        }
        // "Tuesday week"
        let later = cursor.attempt(|cursor| cursor.take(&cues.spans).filter(|days| days % 7 == 0)).unwrap_or(0);
        let onwards = Self { skips_today: self.skips_today || is_next, is_past: self.is_past && !is_next, ..*self };
        let date = onwards.candidates().find(|date| date.weekday() == weekday)?;
        Some((date.checked_add(later.days()).ok()?, None))
    }

    /// The "next" of "Tuesday next", but not that of "Tuesday next week".
    fn next_alone(&self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.take(&self.cues.next)?;
        let is_unit =
            cursor.peek().is_some_and(|word| self.cues.spans.holds(word) || self.cues.values.month_spans.holds(word));
        (!is_unit).then_some(())
    }

    /// The reading that falls on the weekday. If the only one does not, either may be the slip.
    pub(super) fn agreeing(&self, weekday: Weekday, (date, rival): Dates) -> Option<Dates> {
        let agreeing = [date].into_iter().chain(rival).filter(|date| date.weekday() == weekday);
        match agreeing.min_by_key(|date| date.duration_since(self.today).abs()) {
            Some(date) => Some((date, None)),
            None if rival.is_some() => None,
            None if self.is_birth => Some((date, None)),
            None => {
                let nearest = date.checked_sub(4.days()).ok()?.nth_weekday(1, weekday).ok()?;
                let is_gone = nearest < self.search().0 && !self.is_past && date >= self.today;
                Some((date, Some(if is_gone { nearest.checked_add(1.week()).ok()? } else { nearest })))
            }
        }
    }

    /// The day of the month in "Friday the 15th".
    fn with_day(&self, cursor: &mut Cursor<'_>, weekday: Weekday) -> Option<Dates> {
        let (day, is_ordinal) = self.day(cursor)?;
        if let Some(first) = self.near_month(cursor) {
            return self.agreeing(weekday, (first.with().day(day.try_into().ok()?).build().ok()?, None));
        }
        // No hour is so high.
        let is_ordinal = is_ordinal || day > 24 && ends_phrase(*cursor);
        let next = self.numbered(day)?;
        let agrees = |date: &Date| i32::from(date.day()) == day && date.weekday() == weekday;
        let is_free = !self.skips_today && !self.is_past && self.follows.is_none();
        let this_month = self.today.with().day(day.try_into().ok()?).build().ok().filter(|_| is_free);
        if let Some(date) = [next].into_iter().chain(this_month).find(agrees) {
            // "Tuesday 9" is more often nine o'clock.
            return (is_ordinal || day > 12 && ends_phrase(*cursor)).then_some((date, None));
        }
        is_ordinal.then_some(())?;
        match self.candidates().take(if is_free { TWO_YEARS } else { TWO_MONTHS }).find(agrees) {
            Some(date) => Some((date, Some(next))),
            None => self.agreeing(weekday, (next, None)),
        }
    }

    /// "the 25th, Tuesday"
    pub(super) fn day_then_weekday(&self, cursor: &mut Cursor<'_>) -> Option<Dates> {
        let start = cursor.at;
        let (_, is_ordinal) = self.day(cursor).filter(|(day, _)| *day > WEEKS_IN_MONTH)?;
        let mut day = Cursor { words: cursor.behind(), at: start };
        let weekday = self.weekday(cursor).filter(|_| is_ordinal || day.words.len() > start + 1)?;
        self.with_day(&mut day, weekday)
    }
}
