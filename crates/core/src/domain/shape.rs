//! The shapes that a code can have, and the regions whose postcodes and phone numbers have them.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::suggest;
use crate::act::Text;

/// Ten digits and then twenty-six letters.
pub const SYMBOLS: usize = 36;
const RADIX: u32 = SYMBOLS as u32;
/// The most letters and digits in a code.
pub const LONGEST_CODE: usize = 24;

/// The number of a letter or digit.
pub fn symbol(character: char) -> Option<u8> {
    character.to_digit(RADIX).map(|symbol| symbol as u8)
}

pub fn character(symbol: u8) -> char {
    char::from_digit(symbol.into(), RADIX).unwrap_or('?').to_ascii_uppercase()
}

/// The letters and digits of a text.
pub fn symbols(text: &str) -> Vec<u8> {
    text.chars().filter_map(symbol).collect()
}

/// A set of symbols.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Class(u64);

impl Class {
    pub const DIGITS: Self = Self((1 << 10) - 1);
    pub const LETTERS: Self = Self((1 << SYMBOLS) - (1 << 10));

    fn of(listed: &str) -> Self {
        Self(symbols(listed).into_iter().fold(0, |set, symbol| set | 1 << symbol))
    }

    pub fn has(self, symbol: u8) -> bool {
        self.0 & 1 << symbol != 0
    }

    pub fn members(self) -> impl Iterator<Item = u8> + Clone {
        let sets = std::iter::successors(Some(self.0), |set| Some(set & set.wrapping_sub(1)));
        sets.take_while(|&set| set != 0).map(|set| set.trailing_zeros() as u8)
    }

    pub fn size(self) -> u32 {
        self.0.count_ones()
    }
}

/// One letter or digit of a shape.
#[derive(Clone, Debug)]
pub struct Position {
    pub class: Class,
    /// It is always the same, so callers may leave it out.
    pub is_fixed: bool,
    /// The punctuation that is written before it.
    lead: Text,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Shape {
    pub positions: Vec<Position>,
    tail: Text,
}

impl TryFrom<String> for Shape {
    type Error = String;

    fn try_from(pattern: String) -> Result<Self, String> {
        let mut positions = Vec::new();
        let mut lead = Text::default();
        let mut rest = pattern.trim().chars();
        while let Some(next) = rest.next() {
            let (class, is_fixed) = match next {
                'A' => (Class::LETTERS, false),
                '9' => (Class::DIGITS, false),
                '[' => (Class::of(&rest.by_ref().take_while(|&listed| listed != ']').collect::<String>()), false),
                _ if next.is_ascii_uppercase() || next.is_ascii_digit() => (Class::of(&next.to_string()), true),
                _ if next.is_alphanumeric() => {
                    return Err(format!("\"{next}\" is not a capital from A to Z or a digit"));
                }
                _ => {
                    lead.push(next);
                    continue;
                }
            };
            positions.push(Position { class, is_fixed, lead: std::mem::take(&mut lead) });
        }
        if positions.iter().all(|position| position.is_fixed) || positions.iter().any(|it| it.class.size() == 0) {
            return Err("expected a pattern such as \"AA-99999\", where A is a letter and 9 a digit".into());
        }
        if positions.len() > LONGEST_CODE {
            return Err(format!("expected at most {LONGEST_CODE} letters and digits"));
        }
        Ok(Self { positions, tail: lead })
    }
}

impl Shape {
    pub fn digits(count: usize) -> Self {
        let digit = Position { class: Class::DIGITS, is_fixed: false, lead: Text::default() };
        Self { positions: vec![digit; count], tail: Text::default() }
    }

    /// How many characters a caller must say.
    pub fn least_said(&self) -> usize {
        self.positions.iter().filter(|position| !position.is_fixed).count()
    }

    /// One symbol for each position, as it is written.
    pub fn write(&self, symbols: impl IntoIterator<Item = u8>) -> Text {
        let mut written = Text::default();
        for (position, symbol) in self.positions.iter().zip(symbols) {
            written.push_str(&position.lead);
            written.push(character(symbol));
        }
        written + &self.tail
    }

    /// The written form of these symbols, with or without the fixed ones, if they fit.
    pub fn fit(&self, said: &[u8]) -> Option<Text> {
        let is_whole = said.len() == self.positions.len();
        let mut said = said.iter().copied();
        let next = |position: &Position| match position.is_fixed && !is_whole {
            true => position.class.members().next(),
            false => said.next().filter(|&symbol| position.class.has(symbol)),
        };
        let all: Vec<u8> = self.positions.iter().map(next).collect::<Option<_>>()?;
        said.next().is_none().then(|| self.write(all))
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    pub postcodes: Vec<Shape>,
    #[serde(default)]
    areas: String,
    pub phones: Vec<Shape>,
    calling_code: Text,
    /// What takes the place of the calling code at home.
    #[serde(default)]
    trunk: Text,
    /// Whether 01/02 is January the 2nd.
    #[serde(default)]
    pub month_first: bool,
    /// Whether 1.050 is over a thousand.
    #[serde(default)]
    pub decimal_comma: bool,
}

static REGIONS: LazyLock<Result<BTreeMap<Text, Region>, toml::de::Error>> =
    LazyLock::new(|| toml::from_str(include_str!("../../config/regions.toml")));

impl Region {
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let regions = REGIONS.as_ref().map_err(ToString::to_string)?;
        let unknown = || format!("there is no region \"{name}\" ({})", suggest(name, regions.keys().map(Text::as_str)));
        regions.get(name.trim().to_uppercase().as_str()).ok_or_else(unknown)
    }

    /// The letters that postcodes are likely to begin with, if the region has such a list.
    pub fn areas(&self) -> impl Iterator<Item = &str> {
        self.areas.split_whitespace()
    }

    /// The digits that follow a plus, as they are dialled at home, if the number is the region's.
    pub fn at_home(&self, international: &str) -> Option<String> {
        let rest = international.strip_prefix(self.calling_code.as_str())?;
        Some(format!("{}{}", self.trunk, rest.trim_prefix(self.trunk.as_str())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_fixed_in_a_pattern_is_written_whether_or_not_it_was_said() {
        let shape = Shape::try_from("ORD-A99".to_owned()).unwrap();
        for said in ["ord k12", "K12"] {
            assert_eq!(shape.fit(&symbols(said)).unwrap(), "ORD-K12");
        }
        for said in ["k1", "k123", "112", "abc k12"] {
            assert_eq!(shape.fit(&symbols(said)), None, "{said}");
        }
    }

    #[test]
    fn a_pattern_that_cannot_work_is_refused() {
        for pattern in ["", "--", "XYZ", "aa-999", "[]9", &"9".repeat(25)] {
            assert!(Shape::try_from(pattern.to_owned()).is_err(), "{pattern}");
        }
    }
}
