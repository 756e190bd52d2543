//! Readers for `#[serde(deserialize_with)]` that refuse a setting which is out of range.

use serde::de::{Deserialize, Deserializer, Error};

pub fn share<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let number = Some(f64::deserialize(deserializer)?).filter(|number| (0.0..=1.0).contains(number));
    number.ok_or_else(|| D::Error::custom("expected a number from 0 to 1"))
}

pub fn positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    let number = Some(f64::deserialize(deserializer)?).filter(|number| (1e-6..=1e6).contains(number));
    number.ok_or_else(|| D::Error::custom("expected a number from 0.000001 to 1000000"))
}

pub fn some_positive<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    positive(deserializer).map(Some)
}

pub fn count<'de, const MOST: usize, D: Deserializer<'de>>(deserializer: D) -> Result<usize, D::Error> {
    let number = usize::try_from(i64::deserialize(deserializer)?).ok().filter(|number| (1..=MOST).contains(number));
    number.ok_or_else(|| D::Error::custom(format!("expected a whole number from 1 to {MOST}")))
}
