//! Dates and times of day as people write them.

use jiff::ToSpan;
use jiff::civil::{Date, date};

use super::SheetWords;
use crate::act::Text;
use crate::domain::fold;

/// The fewest letters of a month's name that are taken for it.
const SHORTEST_MONTH: usize = 3;
/// A year of two digits from this one on is of the last century, as in POSIX.
const PIVOT_YEAR: i16 = 69;
/// From 1982 to 2064.
const SERIALS: std::ops::Range<i32> = 30_000..60_000;

/// A date by each order of day and month. They are the same if it names its month or begins with its year.
pub struct WrittenDate {
    pub day_first: Option<Date>,
    pub month_first: Option<Date>,
    pub has_whole_year: bool,
    pub is_order_shown: bool,
}

impl WrittenDate {
    /// The names of the `months` are folded. A time of day may follow the date.
    pub fn parse(cell: &str, months: &[Text], words: &SheetWords) -> Option<Self> {
        let cell = fold(cell);
        let (date, time) = match cell.split_once(':') {
            Some((start, _)) => cell.split_at(start.rfind([' ', 't'])?),
            None => (cell.as_str(), ""),
        };
        let is_telling = |part: &&str| !part.is_empty() && !words.in_dates.iter().any(|word| word == part);
        let parts: Vec<&str> = date.split(|sign: char| !sign.is_alphanumeric()).filter(is_telling).collect();
        let parts: [&str; 3] = parts.try_into().ok().filter(|_| time.matches(':').count() <= 3)?;
        let named = |part: &str| {
            let mut fitting =
                (1..).zip(months).filter(|(_, name)| part.len() >= SHORTEST_MONTH && name.starts_with(part));
            fitting.next().filter(|_| fitting.next().is_none()).map(|(number, _)| number)
        };
        let orders = match parts {
            [year, ..] if year.len() == 4 && year.parse::<u16>().is_ok() => [parts; 2],
            [month, day, year] if named(month).is_some() => [[year, month, day]; 2],
            [day, month, year] if named(month).is_some() => [[year, month, day]; 2],
            [first, second, year] => [[year, second, first], [year, first, second]],
        };
        let [day_first, month_first] = orders.map(|[year, month, day]| {
            let year = match (year.len(), year.parse().ok()?) {
                (4, year) => year,
                (2, year @ PIVOT_YEAR..) => 1900 + year,
                (2, year) => 2000 + year,
                _ => return None,
            };
            let day = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
            Date::new(year, named(month).or_else(|| month.parse().ok())?, day).ok()
        });
        day_first.or(month_first)?;
        let has_whole_year = orders[0][0].len() == 4;
        Some(Self { day_first, month_first, has_whole_year, is_order_shown: orders[0] == orders[1] })
    }
}

/// A date whose cell has lost its format, and shows the days since the spreadsheet's epoch.
pub fn from_serial(cell: &str) -> Option<Date> {
    let days = cell.parse::<i32>().ok().filter(|days| SERIALS.contains(days))?;
    date(1899, 12, 30).checked_add(days.days()).ok()
}

/// The minutes since midnight of `8.30`, `8am`, `2:30 PM` or `8h30`. A bare `8` may be morning or evening.
pub fn minutes(cell: &str, words: &SheetWords) -> Option<f64> {
    let cell = fold(cell);
    let is_letter = |sign: &char| !sign.is_ascii_digit() && !".: ".contains(*sign);
    let mark: Text = cell.chars().filter(is_letter).collect();
    let numbers: Vec<&str> = cell.split(|sign: char| !sign.is_ascii_digit()).filter(|run| !run.is_empty()).collect();
    let (hour, minute): (u8, u8) = match numbers[..] {
        [hour] if !mark.is_empty() => (hour.parse().ok()?, 0),
        [hour, minute] | [hour, minute, "00"] if minute.len() == 2 => (hour.parse().ok()?, minute.parse().ok()?),
        _ => return None,
    };
    let hour = match (mark.as_str(), hour) {
        ("am", 1..=12) => hour % 12,
        ("pm", 1..=12) => hour % 12 + 12,
        (_, 0..=24) if mark.is_empty() || words.in_times.contains(&mark) => hour,
        _ => return None,
    };
    (minute < 60).then(|| f64::from(hour) * 60.0 + f64::from(minute))
}
