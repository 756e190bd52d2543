//! Times of day as callers say them, with am or pm chosen by what the field allows.

use compact_str::format_compact;
use jiff::ToSpan;
use jiff::civil::Time;

use super::cues::{Cues, Cursor, split_digits};
use crate::act::Text;
use crate::domain::Field;

const HALF_DAY: i32 = 12 * 60;
/// The numbers that `forms.toml` gives to the parts of the day.
const AM: i32 = 1;
const PM: i32 = 2;
const EVENING: i32 = 3;
const NIGHT: i32 = 4;
const MIDDAY: i32 = 5;

/// A time as it was said, which may leave the half of the day open.
#[derive(Clone, Copy, Default)]
pub struct Clock {
    hour: i32,
    /// Negative for "quarter to".
    minutes: i32,
    /// "09:30" and "noon" need no am or pm.
    is_fixed: bool,
    meridiem: Option<i32>,
    /// Whether anything but its being a number makes it a time.
    pub is_marked: bool,
}

impl Clock {
    pub fn read(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<Self> {
        let short = cursor.attempt(|cursor| Self::short_of_hour(cursor, cues));
        let mut clock = short.or_else(|| cursor.attempt(|cursor| Self::minutes_first(cursor, cues))).or_else(|| {
            let mut clock = Self::hour(cursor, cues)?;
            clock.is_marked |= cursor.skip(&cues.oclock);
            if clock.minutes == 0 && (cursor.runs_on() || Self::are_minutes_last(*cursor, cues)) {
                clock.minutes = cursor.attempt(|cursor| Self::minutes_after(cursor, cues)).unwrap_or(0);
            }
            Some(clock)
        })?;
        clock.is_marked |=
            cursor.skip(&cues.oclock) || (clock.hour > 12 || clock.is_fixed) && cursor.skip(&cues.values.military);
        let is_last = cursor.at + 1 == cursor.words.len();
        let letter = |cursor: &mut Cursor<'_>| is_last.then(|| cursor.take(&cues.values.attached_meridiems))?;
        let stated = cursor.take(&cues.meridiems).or_else(|| cursor.take(&cues.day_parts)).or_else(|| letter(cursor));

        let stated = clock.meridiem.or(stated);
        clock.is_marked |= stated.is_some();
        // "Tomorrow morning at 9"
        clock.meridiem = stated.or_else(|| {
            let mut scan = Cursor { at: 0, ..*cursor };
            let parts = std::iter::from_fn(|| {
                let part = scan.take(&cues.day_parts).or_else(|| scan.take(&cues.values.meals));
                part.or_else(|| scan.word(|_| Some(0)))
            });
            parts.into_iter().find(|&part| part != 0)
        });
        Some(clock)
    }

    /// Whether a number that is no hour ends the time, as after the pause in "ten, thirty pm".
    fn are_minutes_last(mut cursor: Cursor<'_>, cues: &Cues) -> bool {
        cursor.number(25..=59).is_some() && (cursor.peek().is_none() || cursor.skip(&cues.meridiems))
    }

    /// "9", "9:30pm", "14h30", "1430", "noon"
    fn hour(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<Self> {
        // The "midi" of "après-midi" is no noon.
        let ends_day_part = cursor.is_at_end_of(&cues.day_parts);
        if let Some(hour) = cursor.take(&cues.hours).filter(|_| !ends_day_part) {
            // "Midnight, twelve o'clock"
            cursor.number(12..=12);
            return Some(Self { hour, is_fixed: true, is_marked: true, ..Self::default() });
        }
        cursor.word(|word| Self::in_figures(&word.stem, cues).filter(|_| !ends_day_part))
    }

    /// "in two hours", "in half an hour", "twenty minutes from now": a time later today.
    pub fn from_now(cursor: &mut Cursor<'_>, cues: &Cues, now: Time) -> Option<Text> {
        let words = &cues.values;
        let span = |cursor: &mut Cursor<'_>| {
            let count = cursor.number(1..=999).or_else(|| cursor.take(&cues.entries.articles).map(|_| 1));
            let unit = cursor.take(&words.minute_spans)?;
            // "Hour and a half" is counted once.
            Some(if unit > 60 { count? * 60 + unit - 60 } else { count.or((unit == 30).then_some(1))? * unit })
        };
        let is_ahead = cursor.skip(&cues.within);
        let mut minutes = span(cursor)?;
        let more = cursor.attempt(|cursor| {
            cursor.skip(&words.and);
            cursor.attempt(span).or_else(|| cursor.take(&cues.fractions))
        });
        minutes += more.unwrap_or(0);
        (cursor.skip(&cues.from_now) || is_ahead).then_some(())?;
        Some(now.checked_add(minutes.minutes()).ok()?.strftime("%H:%M").to_string().into())
    }

    pub fn in_figures(text: &str, cues: &Cues) -> Option<Self> {
        let (figures, rest) = split_digits(text);
        let (hour, (minutes, ending)) = match rest.strip_prefix([':', '.', 'h']) {
            Some(rest) => (figures, split_digits(rest)),
            None if figures.len() > 2 => (&figures[..figures.len() - 2], (&figures[figures.len() - 2..], rest)),
            None => (figures, ("", rest)),
        };
        // Seconds are left out.
        let ending = ending.strip_prefix(':').map_or(ending, |seconds| split_digits(seconds).1);
        let is_plain = ending.is_empty()
            || [&cues.oclock, &cues.minutes, &cues.values.military].iter().any(|it| it.get(ending).is_some());
        let is_length = minutes.is_empty() && cues.oclock.get(ending).is_none() && is_plain && !ending.is_empty();
        let clock = Self {
            hour: hour.parse().ok().filter(|hour| *hour <= 24)?,
            minutes: if minutes.is_empty() { 0 } else { minutes.parse().ok().filter(|minutes| *minutes < 60)? },
            is_fixed: hour.starts_with('0'),
            meridiem: match is_plain {
                true => None,
                false => Some(cues.meridiems.get(ending).or_else(|| cues.values.attached_meridiems.get(ending))?),
            },
            is_marked: !rest.is_empty(),
        };
        (hour.len() <= 2 && minutes.len() != 1 && !is_length && !ending.starts_with(|c: char| !c.is_alphabetic()))
            .then_some(clock)
    }

    /// "halb drei", "dreiviertel acht"
    fn short_of_hour(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<Self> {
        let minutes = cursor.take(&cues.values.short_of_hour)?;
        let hour = Self::hour(cursor, cues).filter(|hour| hour.minutes == 0)?;
        Some(Self { minutes: -minutes, is_marked: true, ..hour })
    }

    /// "half past two", "ten to nine", "half nine"
    fn minutes_first(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<Self> {
        let opens_range = cues.values.directions.ending(cursor.behind()).is_some();
        let is_count = cues.quantity.ending(cursor.behind()).is_some();
        let fraction = cursor.take(&cues.fractions);
        let minutes = fraction.or_else(|| cursor.number(1..=59))?;
        let is_counted = cursor.skip(&cues.minutes);
        let may_be_limit = cursor.peek().is_some_and(|word| cues.values.directions.holds(word));
        let sign = cursor.take(&cues.before_hour).or((fraction == Some(30)).then_some(1))?;
        // "9 to 11" is not nine minutes to eleven, and "from 10 to 12" is a range too.
        if sign < 0 && !is_counted && (minutes % 5 != 0 || opens_range && minutes <= 12) {
            return None;
        }
        // "A table for 5 after seven"
        if may_be_limit && !is_counted && fraction.is_none() && (is_count || minutes % 5 != 0) {
            return None;
        }
        let hour = cursor.attempt(|cursor| Self::short_of_hour(cursor, cues)).or_else(|| Self::hour(cursor, cues))?;
        Some(Self { minutes: hour.minutes + sign * minutes, is_marked: true, ..hour })
    }

    /// What follows the hour: "thirty", "oh five", "et demie", "moins le quart".
    fn minutes_after(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<i32> {
        if let Some(sign) = cursor.take(&cues.after_hour) {
            let minutes = cursor.take(&cues.fractions).or_else(|| cursor.number(1..=59))?;
            cursor.skip(&cues.minutes);
            return Some(sign * minutes);
        }
        if cues.oclock.ending(cursor.behind()).is_some()
            && let Some(minutes) = cursor.take(&cues.fractions)
        {
            return Some(minutes);
        }
        let may_be_small = cursor.skip(&cues.zero)
            || cues.oclock.ending(cursor.behind()).is_some()
            || cursor.peek()?.stem.starts_with('0');
        cursor.number(if may_be_small { 0..=59 } else { 10..=59 }).inspect(|_| _ = cursor.skip(&cues.minutes))
    }

    /// As `HH:MM`, with the other half of the day as a rival where both are allowed and likely.
    pub fn for_field(self, field: &Field) -> (Text, Option<Text>) {
        let written = |minutes: i32| {
            let minutes = minutes.rem_euclid(2 * HALF_DAY);
            format_compact!("{:02}:{:02}", minutes / 60, minutes % 60)
        };
        let morning = self.hour % 12 * 60 + self.minutes;
        let evening = morning + HALF_DAY;
        let (likelier, other) = match self.meridiem {
            Some(PM) if self.hour == 0 => return (written(evening), None),
            _ if self.hour > 12 || self.hour == 0 => return (written(self.hour * 60 + self.minutes), None),
            Some(EVENING | NIGHT) if self.hour == 12 => return (written(morning), None),
            Some(NIGHT) if self.hour <= 5 => return (written(morning), None),
            Some(MIDDAY) if (10..=11).contains(&self.hour) => return (written(morning), None),
            Some(AM) if self.hour == 12 && self.minutes < 0 => return (written(evening), None),
            Some(PM | EVENING | NIGHT | MIDDAY) => return (written(evening), None),
            _ if self.is_fixed => return (written(self.hour * 60 + self.minutes), None),
            Some(AM) => return (written(morning), None),
            _ if (7..=11).contains(&self.hour) => (morning, evening),
            _ => (evening, morning),
        };
        let allows = |minutes: i32| {
            let minutes = f64::from(minutes);
            field.min.is_none_or(|min| minutes >= min) && field.max.is_none_or(|max| minutes <= max)
        };
        match (allows(likelier), allows(other)) {
            (false, true) => (written(other), None),
            (true, true) if (6..=10).contains(&self.hour) => (written(likelier), Some(written(other))),
            _ => (written(likelier), None),
        }
    }
}
