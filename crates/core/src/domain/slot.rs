//! Slots: what the belief tracks, and which values a form's fields accept.

use jiff::civil::{Date, Time, Weekday};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shape::{Region, Shape};
use super::{Condition, FactCondition, Measure, Place, Vocabulary, on_one_line};
use crate::act::{Op, Text};

/// The longest open value, in characters.
const LONGEST_VALUE: usize = 200;

#[derive(Debug)]
pub struct Slot {
    pub name: Text,
    /// Its index among the domain's attributes, which for a catalog slot is its column.
    pub attribute: usize,
    pub source: Source,
    /// Set for a search slot whose values can be compared.
    pub measure: Option<Measure>,
    /// The comparison that a bare value stands for.
    pub bound: Option<Op>,
}

#[derive(Debug)]
pub enum Source {
    Column,
    Key,
    Field(Box<Field>),
}

impl Slot {
    pub fn field(&self) -> Option<&Field> {
        match &self.source {
            Source::Field(field) => Some(field),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FieldType {
    #[default]
    Text,
    Name,
    Number,
    Digits,
    /// `2027-03-14`
    Date,
    /// `09:30`
    Time,
    /// `yes` or `no`
    YesNo,
    Choice,
    /// `SW1A 2AA`
    Postcode,
    /// `01632960001`, or `+33123456789` for another region's
    Phone,
    Email,
    /// Letters and digits in the slot's `pattern`
    Code,
}

/// What a price is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Per {
    Hour,
    Day,
    Night,
    Week,
    Month,
    Year,
    Person,
}

impl Per {
    /// As `domain.toml` writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Night => "night",
            Self::Week => "week",
            Self::Month => "month",
            Self::Year => "year",
            Self::Person => "person",
        }
    }
}

/// One slot of a form.
#[derive(Debug, Default)]
pub struct Field {
    pub kind: FieldType,
    pub optional: bool,
    /// The values of a `choice` or a `yes_no`.
    pub choices: Option<Vocabulary>,
    /// Inclusive bounds, in the units of [`Field::magnitude`].
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// A date must be after today.
    pub future: bool,
    /// A date must be before today.
    pub past: bool,
    /// The earlier slot, of the same type, whose value this one must follow.
    pub after: Option<usize>,
    pub closed_on: Vec<Weekday>,
    /// It is asked and submitted only if all of these hold.
    pub when: Vec<Condition>,
    /// And all of these, on what has been looked up.
    pub when_known: Vec<FactCondition>,
    /// It holds one of the things that a look-up lists, and never the caller's own words.
    pub is_picked: bool,
    /// What it holds, unasked, until the caller says otherwise.
    pub default: Option<Text>,
    pub place: Place,
    pub region: Option<&'static Region>,
    /// What a value that is dictated character by character can look like, commonest first.
    pub shapes: Vec<Shape>,
}

fn parse_time(value: &str) -> Option<Time> {
    Time::strptime("%H:%M", value).or_else(|_| value.parse()).ok()
}

impl Field {
    /// Whether attempts at its value are weighed together, since it is a fact that a caller does not choose afresh.
    pub fn is_dictated(&self) -> bool {
        self.place == Place::Alone && (!self.shapes.is_empty() || self.kind == FieldType::Name || self.past)
    }
    /// An open value in its one written form, or `None` if it is not of the field's type.
    pub fn canonical(&self, value: &str) -> Option<Text> {
        let value = value.trim();
        let written = match self.kind {
            FieldType::Number => value.parse::<f64>().ok().filter(|number| number.is_finite())?.to_string(),
            FieldType::Date => value.parse::<Date>().ok()?.to_string(),
            FieldType::Time => parse_time(value)?.strftime("%H:%M").to_string(),
            FieldType::Postcode | FieldType::Code => self.code(value)?.into(),
            FieldType::Phone => self.phone(value)?.into(),
            FieldType::Email => super::contact::email(value)?.into(),
            FieldType::Digits => {
                Some(value.replace([' ', '-'], "")).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_digit()))?
            }
            _ => on_one_line(value),
        };
        (1..=LONGEST_VALUE).contains(&written.chars().count()).then(|| written.into())
    }

    /// What `min` and `max` bound: a number itself, a date as yyyymmdd, a time in minutes, or a length.
    pub fn magnitude(&self, value: &str) -> Option<f64> {
        match self.kind {
            FieldType::Number => value.parse().ok(),
            FieldType::Date => value
                .parse::<Date>()
                .ok()
                .map(|date| f64::from(date.year()) * 1e4 + f64::from(date.month()) * 1e2 + f64::from(date.day())),
            FieldType::Time => parse_time(value).map(|time| f64::from(time.hour()) * 60.0 + f64::from(time.minute())),
            _ => Some(value.chars().count() as f64),
        }
    }

    /// Whether a canonical value meets the field's constraints.
    pub fn allows(&self, value: &str, today: Date) -> bool {
        let in_range = |size: f64| self.min.is_none_or(|min| size >= min) && self.max.is_none_or(|max| size <= max);
        let is_in_season = |date: Date| (!self.future || date > today) && (!self.past || date < today);
        let is_open = |date: Date| is_in_season(date) && !self.closed_on.contains(&date.weekday());
        self.magnitude(value).is_some_and(in_range)
            && (self.kind != FieldType::Date || value.parse().is_ok_and(is_open))
    }
}
