//! Numbers with their separators, currencies and units.

use super::Readings;
use super::words::meaning;
use crate::act::Text;
use crate::domain::{Language, Measure, Per, fold};

/// Besides the point or the comma, these part thousands.
const SPACERS: [char; 3] = [' ', '\'', '’'];

pub fn is_currency_sign(sign: char) -> bool {
    matches!(sign, '$' | '£' | '¥' | '\u{20a0}'..='\u{20c0}')
}

/// What is written beside a number.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Notation {
    pub currency: Option<Text>,
    pub per: Option<Per>,
    pub unit: Option<Text>,
}

impl Notation {
    /// Reads `€ per month` or `sq ft`. Words that are no currency and no period are the unit.
    pub fn parse(text: &str, language: &Language) -> Self {
        let known = &language.sheets;
        let mut notation = Self { currency: text.matches(is_currency_sign).next().map(Text::from), ..Self::default() };
        let text = text.replace('.', "").replace('/', " / ");
        let is_gap = |sign: char| sign.is_whitespace() || is_currency_sign(sign) || "_()".contains(sign);
        let mut words: Vec<&str> = text.split(is_gap).filter(|word| !word.is_empty()).collect();
        if let Some(at) = words.iter().position(|word| meaning(&known.currencies, &fold(word)).is_some()) {
            notation.currency = meaning(&known.currencies, &fold(words.remove(at))).cloned();
        }
        let last = words.last().map_or_default(|word| fold(word));
        if let Some(&per) = meaning(&known.per, &last) {
            let leads = |word: &&&str| **word == "/" || known.before_per.contains(&fold(word));
            let lead = words.iter().rev().skip(1).take_while(leads).count();
            // "3 nights" and "1 month" count something.
            let is_counted = lead == 0 && notation.currency.is_none() && meaning(&known.units, &last).is_some();
            if !is_counted {
                words.truncate(words.len() - 1 - lead);
                notation.per = Some(per);
            }
        }
        notation.unit = Some(Text::from(words.join(" ").replace(" / ", "/"))).filter(|unit| !unit.is_empty());
        notation
    }

    /// With one spelling for each currency and unit, so that two can be compared.
    #[must_use]
    pub fn normalised(&self, language: &Language) -> Self {
        let known = &language.sheets;
        let currency = |sign: &Text| meaning(&known.currencies, &fold(sign)).unwrap_or(sign).clone();
        let unit = |unit: &Text| {
            let unit = fold(unit);
            meaning(&known.units, &unit).cloned().unwrap_or_else(|| language.singular(&unit))
        };
        Self { currency: self.currency.as_ref().map(currency), per: self.per, unit: self.unit.as_ref().map(unit) }
    }

    /// A setting in which the two differ, and the other's value for it.
    pub fn clash<'a>(&self, other: &'a Self) -> Option<(&'static str, &'a str)> {
        let pairs = self.settings().into_iter().zip(other.settings());
        pairs.filter_map(|((name, own), (_, other))| (own? != other?).then_some((name, other?))).next()
    }

    /// As `domain.toml` writes them.
    pub fn settings(&self) -> [(&'static str, Option<&str>); 3] {
        [("currency", self.currency.as_deref()), ("per", self.per.map(Per::name)), ("unit", self.unit.as_deref())]
    }

    #[must_use]
    pub fn or(self, other: Self) -> Self {
        Self { currency: self.currency.or(other.currency), per: self.per.or(other.per), unit: self.unit.or(other.unit) }
    }

    /// Pounds are written with a decimal point wherever they are paid.
    pub(super) fn has_decimal_point(&self) -> bool {
        self.currency.as_deref() == Some("£")
    }
}

/// A cell with one number in it.
pub struct WrittenNumber<'a> {
    before: &'a str,
    pub readings: Readings,
    after: &'a str,
}

impl<'a> WrittenNumber<'a> {
    pub fn parse(cell: &'a str) -> Option<Self> {
        let start = cell.find(|sign: char| sign.is_ascii_digit())?;
        let (before, rest) = cell.split_at(start);
        let is_within = |sign: char| sign.is_ascii_digit() || matches!(sign, '.' | ',') || SPACERS.contains(&sign);
        let run = &rest[..rest.find(|sign| !is_within(sign)).unwrap_or(rest.len())];
        let (digits, after) = rest.split_at(run.trim_end_matches(|sign: char| !sign.is_ascii_digit()).len());
        // As programs write them: 1.5e3 and .5.
        if let Some(size) = Measure::Number.read(cell).filter(|_| !after.is_empty() || before.ends_with('.')) {
            return Some(Self { before: "", readings: Readings::sure(size), after: "" });
        }
        let sign = if before.contains(['-', '−']) { -1.0 } else { 1.0 };
        let readings = Readings([('.', ','), (',', '.')].map(|marks| Some(sign * size(digits, marks)? + 0.0)));
        // A dash stands for no cents: 950,-.
        let after = [",-", ",–", ".-", ".–"].iter().find_map(|dash| after.strip_prefix(dash)).unwrap_or(after);
        readings.any().filter(|_| !before.ends_with(['.', ','])).map(|_| Self { before, readings, after })
    }

    /// `None` if more stands beside it than a notation, as in `from £900`, `3+` or `2 to 3`.
    pub fn with_notation(self, language: &Language) -> Option<(Readings, Notation)> {
        if self.before.is_empty() && self.after.is_empty() {
            return Some((self.readings, Notation::default()));
        }
        let before = Notation::parse(&self.before.replace(['-', '−', '+'], ""), language);
        let is_joined_to_word = self.after.strip_prefix('-').filter(|rest| rest.starts_with(char::is_alphabetic));
        let after = Notation::parse(is_joined_to_word.unwrap_or(self.after), language);
        if before.per.is_some() || before.unit.is_some() || self.before.contains('(') || after.clash(&before).is_some()
        {
            return None;
        }
        let mut notation = before.or(after).normalised(language);
        let is_thousands = |unit: &mut Text| *unit == "k";
        if notation.currency.is_some() && notation.unit.take_if(is_thousands).is_some() {
            return Some((Readings(self.readings.0.map(|size| Some((size? * 1e5).round() / 100.0))), notation));
        }
        let is_word = |unit: &Text| unit.chars().all(|sign| sign.is_alphabetic() || " %°/".contains(sign));
        let is_unit = |unit: &Text| is_word(unit) || language.sheets.units.contains_key(unit);
        notation.unit.as_ref().is_none_or(is_unit).then_some((self.readings, notation))
    }
}

/// The size of digits with these marks for decimals and thousands, if they are placed as such marks are.
fn size(digits: &str, (decimal, thousands): (char, char)) -> Option<f64> {
    let (whole, fraction) = digits.split_once(decimal).unwrap_or((digits, "0"));
    let groups: Vec<&str> = whole.split(|sign| sign == thousands || SPACERS.contains(&sign)).collect();
    let is_grouped = match groups[..] {
        // India writes 1,05,000.
        [first, ref middle @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && middle.iter().all(|group| matches!(group.len(), 2 | 3))
                && last.len() == 3
        }
        _ => true,
    };
    Measure::Number.read(&format!("{}.{fraction}", groups.concat())).filter(|_| is_grouped)
}
