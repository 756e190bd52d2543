//! Numbers, times and dates, and the stretches of them that callers ask for.

use std::fmt;

use compact_str::{ToCompactString, format_compact};
use jiff::civil::{Date, Time};

use super::FieldType;
use crate::act::{Op, Text};

/// Timetables write 24:08 for eight minutes past the midnight that ends the day.
const LATEST_HOUR: u8 = 47;

/// The type of a search slot whose values can be compared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Number,
    Time,
    Date,
}

impl Measure {
    pub fn of(kind: FieldType) -> Option<Self> {
        [Self::Number, Self::Time, Self::Date].into_iter().find(|measure| measure.field_type() == kind)
    }

    pub fn field_type(self) -> FieldType {
        match self {
            Self::Number => FieldType::Number,
            Self::Time => FieldType::Time,
            Self::Date => FieldType::Date,
        }
    }

    pub fn example(self) -> &'static str {
        match self {
            Self::Number => "a number such as 1400",
            Self::Time => "a time such as 08:30",
            Self::Date => "a date such as 2030-01-31",
        }
    }

    /// A value's size: a number itself, a time in minutes, or a date as yyyymmdd.
    pub fn read(self, value: &str) -> Option<f64> {
        let value = value.trim();
        match self {
            // Adding zero makes -0 the same as 0.
            Self::Number => value.parse::<f64>().ok().filter(|number| number.is_finite()).map(|number| number + 0.0),
            Self::Time => {
                let (hour, rest) = value.split_once(':')?;
                let hour = hour.parse::<u8>().ok().filter(|&hour| hour <= LATEST_HOUR)?;
                let minute = format_compact!("00:{rest}").parse::<Time>().ok()?.minute();
                Some(f64::from(hour) * 60.0 + f64::from(minute))
            }
            Self::Date => {
                let date = value.parse::<Date>().ok().filter(|date| date.year() >= 0)?;
                Some(f64::from(date.year()) * 1e4 + f64::from(date.month()) * 1e2 + f64::from(date.day()))
            }
        }
    }

    /// The one written form of a size.
    pub fn write(self, size: f64) -> Text {
        let whole = size as u32;
        match self {
            Self::Number => format_compact!("{size}"),
            Self::Time => format_compact!("{:02}:{:02}", whole / 60, whole % 60),
            Self::Date => format_compact!("{:04}-{:02}-{:02}", whole / 10_000, whole / 100 % 100, whole % 100),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    pub op: Op,
    pub size: f64,
}

/// What is wanted of a typed slot. A belief holds it as text: `3`, `<=1400` or `>=900,<=1400`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub measure: Measure,
    pub lower: Option<Bound>,
    pub upper: Option<Bound>,
}

impl Interval {
    /// One bound, or without `op` one exact value.
    pub fn new(measure: Measure, op: Option<Op>, value: &str) -> Option<Self> {
        let size = measure.read(value)?;
        let bound = |op| Some(Bound { op, size });
        Some(match op {
            None => Self::exactly(measure, size),
            Some(op) if op.is_lower_bound() => Self { measure, lower: bound(op), upper: None },
            Some(op) => Self { measure, lower: None, upper: bound(op) },
        })
    }

    pub fn exactly(measure: Measure, size: f64) -> Self {
        let bound = |op| Some(Bound { op, size });
        Self { measure, lower: bound(Op::AtLeast), upper: bound(Op::AtMost) }
    }

    pub fn parse(measure: Measure, text: &str) -> Option<Self> {
        let part = |text: &str| match Op::split(text) {
            Some((op, value)) => Self::new(measure, Some(op), value),
            None => Self::new(measure, None, text),
        };
        match text.split_once(',') {
            Some((first, second)) => part(first)?.joined(part(second)?),
            None => part(text),
        }
    }

    pub fn text(self) -> Text {
        self.to_compact_string()
    }

    pub fn bounds(self) -> impl Iterator<Item = Bound> {
        self.lower.into_iter().chain(self.upper)
    }

    pub fn admits(self, size: f64) -> bool {
        self.bounds().all(|bound| bound.op.holds(size, bound.size))
    }

    /// The only size that it admits, if it is no stretch.
    pub fn exact(self) -> Option<f64> {
        let (lower, upper) = self.lower.zip(self.upper)?;
        (lower.size == upper.size && self.admits(lower.size)).then_some(lower.size)
    }

    /// A lower and an upper bound as one, in either order.
    pub fn joined(self, other: Self) -> Option<Self> {
        Some(Self { lower: Some(self.lower.xor(other.lower)?), upper: Some(self.upper.xor(other.upper)?), ..self })
    }

    /// What is wanted once `newer` is said. It replaces its own side, and the other too if they leave no room between.
    #[must_use]
    pub fn updated(self, newer: Self) -> Self {
        let both = Self { lower: newer.lower.or(self.lower), upper: newer.upper.or(self.upper), ..self };
        let has_room = both.lower.zip(both.upper).is_some_and(|(lower, upper)| lower.size < upper.size);
        if has_room && self.exact().is_none() { both } else { newer }
    }

    /// All that lies on the far side of one of its bounds.
    #[must_use]
    pub fn beyond(self, bound: Bound) -> Self {
        let side = |op| Some(Bound { op, ..bound });
        match bound.op.is_lower_bound() {
            true => Self { lower: None, upper: side(Op::AtMost), ..self },
            false => Self { lower: side(Op::AtLeast), upper: None, ..self },
        }
    }

    /// What is left without the bounds for which `is_dropped` holds.
    pub fn without(self, is_dropped: impl Fn(Bound) -> bool) -> Option<Self> {
        let kept = |bound: Option<Bound>| bound.filter(|&bound| !is_dropped(bound));
        Some(Self { lower: kept(self.lower), upper: kept(self.upper), ..self }).filter(|rest| rest.bounds().count() > 0)
    }
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(size) = self.exact() {
            return f.write_str(&self.measure.write(size));
        }
        self.bounds()
            .zip(["", ","])
            .try_for_each(|(bound, comma)| write!(f, "{comma}{}{}", bound.op.sign(), self.measure.write(bound.size)))
    }
}
