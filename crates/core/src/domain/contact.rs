//! The one written form of a code, a phone number and an email address.

use std::ops::RangeInclusive;

use super::Field;
use super::shape::{Class, Position, symbols};
use crate::act::Text;

/// How many digits a phone number can have, anywhere (ITU-T E.164).
pub(super) const PHONE_DIGITS: RangeInclusive<usize> = 7..=15;

impl Field {
    /// Whether it has a shape in which only digits need be given.
    pub fn is_keyable(&self) -> bool {
        let is_keyed = |it: &Position| it.is_fixed || it.class.members().all(|symbol| Class::DIGITS.has(symbol));
        self.shapes.iter().any(|shape| shape.positions.iter().all(is_keyed))
    }
    pub(super) fn code(&self, value: &str) -> Option<Text> {
        let said = value.chars().all(|c| c.is_ascii() || !c.is_alphanumeric()).then(|| symbols(value))?;
        self.shapes.iter().find_map(|shape| shape.fit(&said))
    }

    /// A number of the region as it is dialled there, and any other with its plus.
    pub(super) fn phone(&self, value: &str) -> Option<Text> {
        let digits: String = value.chars().filter(|c| !c.is_whitespace() && !"+-.()".contains(*c)).collect();
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let international = if value.starts_with('+') { Some(&*digits) } else { digits.strip_prefix("00") };
        let at_home = |digits| self.code(&self.region?.at_home(digits)?);
        match international {
            Some(digits) if self.region.is_some_and(|region| region.at_home(digits).is_some()) => at_home(digits),
            Some(digits) => PHONE_DIGITS.contains(&digits.len()).then(|| format!("+{digits}").into()),
            None => self.code(&digits).or_else(|| at_home(&digits)),
        }
    }
}

pub(super) fn email(value: &str) -> Option<Text> {
    let (mailbox, host) = value.split_once('@')?;
    let is_dotted = |text: &str, signs: &str| {
        text.split('.').all(|part| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || signs.contains(c)))
    };
    let ending = host.rsplit_once('.')?.1;
    let is_ending = ending.len() > 1 && ending.chars().all(char::is_alphabetic);
    (is_dotted(mailbox, "_-+'") && is_dotted(host, "-") && is_ending).then(|| value.to_lowercase().into())
}
