//! Opening hours: spans of the wall clock on each day of the week, and dates that are closed.

use std::collections::BTreeSet;
use std::ops::Range;

use jiff::civil::{Date, Time, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::file::Day;

const MINUTES_A_DAY: i16 = 24 * 60;

/// Minutes since midnight, for each day from Monday on. A span over midnight is kept as two.
#[derive(Clone, Debug, Default)]
pub struct Week([Vec<Range<i16>>; 7]);

fn minutes(time: Time) -> i16 {
    60 * i16::from(time.hour()) + i16::from(time.minute())
}

/// "monday" or "friday-sunday".
fn read_days(text: &str) -> Result<Vec<Weekday>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let Day(first) = first.to_owned().try_into()?;
    let Day(last) = last.to_owned().try_into()?;
    Ok(first.cycle_forward().take(1 + first.until(last) as usize).collect())
}

fn read_span(text: &str) -> Option<Range<i16>> {
    let read = |clock: &str| match clock.trim() {
        "24:00" => Some(MINUTES_A_DAY),
        clock => Time::strptime("%H:%M", clock).ok().map(minutes),
    };
    let (start, end) = text.split_once('-')?;
    Some(read(start)?..read(end)?).filter(|span| span.start != span.end && span.start < MINUTES_A_DAY)
}

impl Week {
    pub fn always() -> Self {
        Self(std::array::from_fn(|_| Vec::from_iter(Some(0..MINUTES_A_DAY))))
    }

    pub fn add(&mut self, days: &str, spans: &[String]) -> Result<(), String> {
        let days = read_days(days)?;
        for text in spans {
            let span = read_span(text)
                .ok_or(format!("\"{text}\" is no span; expected one such as \"09:00-17:30\" or \"00:00-24:00\""))?;
            for &day in &days {
                let is_overnight = span.end < span.start;
                self.on_mut(day).push(span.start..if is_overnight { MINUTES_A_DAY } else { span.end });
                self.on_mut(day.next()).extend((is_overnight && span.end > 0).then_some(0..span.end));
            }
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().all(Vec::is_empty)
    }

    fn on_mut(&mut self, day: Weekday) -> &mut Vec<Range<i16>> {
        &mut self.0[day.to_monday_zero_offset() as usize]
    }
}

#[derive(Clone, Debug)]
pub struct Hours {
    pub week: Week,
    /// Whole days, from midnight to midnight.
    pub closed: BTreeSet<Date>,
    pub zone: TimeZone,
}

impl Hours {
    fn spans(&self, date: Date) -> &[Range<i16>] {
        if self.closed.contains(&date) { &[] } else { &self.week.0[date.weekday().to_monday_zero_offset() as usize] }
    }

    pub fn is_open(&self, at: Timestamp) -> bool {
        let local = self.zone.to_datetime(at);
        self.spans(local.date()).iter().any(|span| span.contains(&minutes(local.time())))
    }

    /// The first moment after `now` at which it opens.
    pub fn next_opening(&self, now: Timestamp) -> Option<Timestamp> {
        let is_opening = |at: &Timestamp| *at > now && self.is_open(*at);
        let first_on = |date: Date| {
            let starts =
                self.spans(date).iter().map(|span| date.at((span.start / 60) as i8, (span.start % 60) as i8, 0, 0));
            let moments = starts.map(|start| self.zone.to_ambiguous_timestamp(start));
            moments.flat_map(|moment| [moment.earlier(), moment.later()]).flatten().filter(is_opening).min()
        };
        // Each closed date, and one change of the clocks, can put it off by a week.
        let most_days = 7 * (self.closed.len() + 2) + 1;
        let start = self.zone.to_datetime(now).date().series(1.day()).take(most_days).find_map(first_on)?;
        // A change of the clocks may jump into the middle of a span.
        let changes = self.zone.following(now).map(|change| change.timestamp());
        Some(changes.take_while(|&at| at < start).find(is_opening).unwrap_or(start))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn london(days: &str, spans: &[&str], closed: &[&str]) -> Hours {
        let mut week = Week::default();
        week.add(days, &Vec::from_iter(spans.iter().map(ToString::to_string))).unwrap();
        let closed = closed.iter().map(|date| date.parse().unwrap()).collect();
        Hours { week, closed, zone: TimeZone::get("Europe/London").unwrap() }
    }

    fn opens(hours: &Hours, now: &str) -> String {
        let now = now.parse().unwrap();
        if hours.is_open(now) { "now".into() } else { hours.next_opening(now).unwrap().to_string() }
    }

    #[test]
    fn hours_follow_lunch_breaks_weekends_closed_dates_and_summer_time() {
        let hours = london("monday-friday", &["14:00-18:00", "08:00-12:30"], &["2027-03-29"]);
        assert_eq!(opens(&hours, "2027-01-04T07:59:59Z"), "2027-01-04T08:00:00Z");
        assert_eq!(opens(&hours, "2027-01-04T08:00:00Z"), "now");
        assert_eq!(opens(&hours, "2027-01-04T12:30:00Z"), "2027-01-04T14:00:00Z");
        assert_eq!(opens(&hours, "2027-03-26T18:00:00Z"), "2027-03-30T07:00:00Z");
    }

    #[test]
    fn a_span_over_midnight_runs_into_the_next_day_unless_that_is_closed() {
        let hours = london("saturday-sunday", &["22:00-06:00"], &["2027-01-18"]);
        assert_eq!(opens(&hours, "2027-01-11T05:59:00Z"), "now");
        assert_eq!(opens(&hours, "2027-01-09T05:00:00Z"), "2027-01-09T22:00:00Z");
        assert_eq!(opens(&hours, "2027-01-18T01:00:00Z"), "2027-01-23T22:00:00Z");
    }

    #[test]
    fn the_next_opening_is_the_first_open_minute_around_both_changes_of_the_clocks() {
        for span in ["01:30-05:00", "01:10-01:40", "23:00-01:30", "02:00-03:00"] {
            let hours = london("saturday-sunday", &[span], &[]);
            for eve in ["2027-03-27T20:00:00Z", "2027-10-30T20:00:00Z"] {
                let moments = |from: Timestamp| from.series(10.minutes());
                for now in moments(eve.parse().unwrap()).take(60).filter(|&now| !hours.is_open(now)) {
                    assert_eq!(hours.next_opening(now), moments(now).find(|&at| hours.is_open(at)), "{span} at {now}");
                }
            }
        }
    }
}
