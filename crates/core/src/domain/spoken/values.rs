//! Values as people say them: "under £1,400 a month", "two or more bedrooms", "1 March 2027".

use jiff::civil::{Date, Time};

use super::Subject;
use super::ways::Sort;
use crate::act::{DONTCARE, Item, Op};
use crate::domain::{Domain, FieldType, Measure, NOT_AVAILABLE};

const DATE_LENGTH: usize = "2030-01-31".len();
const TIME_LENGTH: usize = "08:30".len();
const MINUTES_A_DAY: f64 = 24.0 * 60.0;

impl Domain {
    /// A month's name, counted from 1.
    pub fn month_name(&self, month: u8) -> &str {
        &self.prompts.words.months[usize::from(month) - 1]
    }

    pub(in crate::domain) fn spoken_date(&self, date: Date) -> String {
        self.date_as(&self.prompts.words.date, date)
    }

    fn date_as(&self, pattern: &str, date: Date) -> String {
        let words = &self.prompts.words;
        let weekday = &words.weekdays[date.weekday().to_monday_zero_offset() as usize];
        let pattern = pattern.replace("{weekday}", weekday).replace("{month}", self.month_name(date.month() as u8));
        let pattern = if date.day() == 1 { pattern.replace("%-d", &words.first_day) } else { pattern };
        date.strftime(&pattern).to_string()
    }

    pub(in crate::domain) fn spoken_time(&self, time: Time) -> String {
        let words = &self.prompts.words;
        time.strftime(if time.minute() == 0 { &words.hour } else { &words.time }.as_str()).to_string()
    }

    /// A value as prompts say it: dates in words, digits one by one, a sum with its currency.
    pub(crate) fn spoken_value(&self, slot: &str, written: &str) -> String {
        let subject = self.subject(slot);
        let sort = self.sort_of(&subject, written);
        let figure = self.figure(&subject, sort, written, false);
        if subject.declares_unit() { self.with_unit(&subject, sort, figure) } else { figure }
    }

    pub(super) fn sort_of(&self, subject: &Subject<'_>, written: &str) -> Sort {
        let is_typed = subject.kind.is_some();
        let fits = match subject.diction.sort {
            _ if matches!(written, DONTCARE | NOT_AVAILABLE) => return Sort::Text,
            Sort::Date => Measure::Date.read(written).is_some(),
            Sort::Time => Measure::Time.read(written).is_some(),
            Sort::YesNo => self.truth(written).is_some(),
            Sort::List | Sort::Choice => true,
            sort if sort.is_numeric() => Measure::Number.read(written).is_some(),
            _ if subject.kind.is_some_and(|kind| kind != FieldType::Text) => return Sort::Text,
            _ => false,
        };
        match subject.diction.sort {
            sort if fits => sort,
            _ if is_typed && subject.diction.is_column => Sort::Odd,
            _ => self.sort_by_form(written),
        }
    }

    /// One value without its unit. A catalog's dates and all bounds go without the weekday.
    pub(super) fn figure(&self, subject: &Subject<'_>, sort: Sort, written: &str, is_bound: bool) -> String {
        let words = &self.prompts.words;
        // A back end's facts have no declared type.
        let by_its_form = || match written.len() {
            _ if subject.diction.is_column => None,
            DATE_LENGTH => Some(FieldType::Date),
            TIME_LENGTH => written.parse::<Time>().is_ok().then_some(FieldType::Time),
            _ => None,
        };
        let spoken = match subject.kind.or_else(by_its_form) {
            _ if written == DONTCARE => None,
            Some(FieldType::Date) => {
                let pattern = if is_bound || subject.diction.is_column { &words.day } else { &words.date };
                written.parse().ok().map(|date| self.date_as(pattern, date))
            }
            Some(FieldType::Time) => {
                let on_the_clock =
                    Measure::Time.read(written).map(|minutes| Measure::Time.write(minutes % MINUTES_A_DAY));
                on_the_clock.and_then(|time| time.parse::<Time>().ok()).map(|time| self.spoken_time(time))
            }
            Some(FieldType::Digits) => Some(written.chars().map(String::from).collect::<Vec<_>>().join(" ")),
            Some(FieldType::Postcode | FieldType::Code | FieldType::Phone) => Some(self.in_groups(written)),
            Some(FieldType::Email) => Some(self.address_aloud(written)),
            Some(FieldType::Name) => self.with_spelling(written),
            Some(FieldType::Number) if sort.is_numeric() => self.spoken_number(subject, sort, written),
            None if sort == Sort::Count && subject.attribute.is_some_and(|it| it.phrases.is_empty()) => {
                self.spoken_number(subject, sort, written)
            }
            _ if sort == Sort::List => {
                let entries = written.split([',', ';']).map(str::trim).filter(|entry| !entry.is_empty());
                Some(self.prompts.list(&Vec::from_iter(entries.map(String::from))))
            }
            _ => None,
        };
        spoken.unwrap_or_else(|| written.to_owned())
    }

    fn spoken_number(&self, subject: &Subject<'_>, sort: Sort, written: &str) -> Option<String> {
        let words = &self.prompts.words;
        if sort == Sort::Count
            && let Some(word) = written.parse().ok().and_then(|count: usize| words.small_numbers.get(count))
        {
            return Some(word.to_string());
        }
        let plain = Measure::Number.write(Measure::Number.read(written)?);
        let (minus, digits) = plain.strip_prefix('-').map_or(("", plain.as_str()), |digits| ("-", digits));
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let mut number = String::new();
        for (place, digit) in whole.char_indices() {
            // A bare number may be a year.
            if sort != Sort::Number && place > 0 && (whole.len() - place) % 3 == 0 {
                number += &words.thousands;
            }
            number.push(digit);
        }
        if !fraction.is_empty() {
            let padding = if sort == Sort::Money && fraction.len() == 1 { "0" } else { "" };
            number.extend([&words.decimal, fraction, padding]);
        }
        Some(match subject.attribute.and_then(|attribute| attribute.currency.as_ref()) {
            Some(code) if code.chars().all(char::is_alphabetic) => format!("{minus}{number} {code}"),
            Some(sign) => minus.to_owned() + &words.money.replace("{}", &number).replace("{currency}", sign),
            None => minus.to_owned() + &number,
        })
    }

    /// A bound or a range, from the figure of each item.
    pub(super) fn spoken_bounds(&self, sort: Sort, items: &[Item], figures: &[String]) -> String {
        let words = &self.prompts.words;
        let (patterns, range) = match sort {
            Sort::Time => (&words.bounds.time, &words.ranges.time),
            Sort::Date => (&words.bounds.date, &words.ranges.date),
            Sort::Count => (&words.bounds.count, &words.ranges.number),
            Sort::Money | Sort::Quantity => (&words.bounds.amount, &words.ranges.number),
            _ => (&words.bounds.number, &words.ranges.number),
        };
        if let ([lower, upper], [first, last]) = (items, figures)
            && (lower.op, upper.op) == (Some(Op::AtLeast), Some(Op::AtMost))
        {
            return range.replace("{}", first).replace("{last}", last);
        }
        let bound = |(item, figure): (&Item, &String)| match item.op {
            Some(op) => {
                patterns.get(&op).map_or_else(|| format!("{} {figure}", op.sign()), |it| it.replace("{}", figure))
            }
            None => figure.clone(),
        };
        self.prompts.list(&Vec::from_iter(items.iter().zip(figures).map(bound)))
    }

    /// What is counted and what it is for are said once, after all the figures.
    pub(super) fn with_unit(&self, subject: &Subject<'_>, sort: Sort, mut figures: String) -> String {
        if !sort.is_numeric() {
            return figures;
        }
        let words = &self.prompts.words;
        if let Some(unit) = &subject.diction.unit {
            let is_one = |last: &str| last == "1" || words.small_numbers.get(1).is_some_and(|one| one == last);
            let noun = if figures.rsplit(' ').next().is_some_and(is_one) { &unit.one } else { &unit.many };
            figures.extend([" ", noun]);
        }
        if let Some(per) = subject.attribute.and_then(|attribute| words.per.get(&attribute.per?)) {
            figures.extend([" ", per]);
        }
        figures
    }
}
