//! Reads the cells of a typed column as people save them: `£1,050 pcm`, `2 bed`, `1 March 2027`, `Y`.

mod dates;
mod headings;
mod numbers;
mod words;

pub(super) use dates::WrittenDate;
pub use headings::Heading;
pub use numbers::{Notation, WrittenNumber, is_currency_sign};
pub use words::SheetWords;

use super::phrasebook::Phrasebook;
use super::shape::Region;
use super::{DomainError, Language, Measure, Per, Table, fold};
use crate::act::Text;

/// Among plain numbers that are usually this large, `1.050` is not one and a twentieth.
const LARGE: f64 = 100.0;

/// Prices that usually differ by more than this factor may be for different periods.
const UNLIKE: f64 = 2.5;

/// What a cell is taken for.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Size(f64),
    Text(Text),
    Unknown,
}

impl Cell {
    pub(super) fn size(&self) -> Option<f64> {
        if let Self::Size(size) = self { Some(*size) } else { None }
    }

    /// Its one written form.
    pub(super) fn value(&self, measure: Option<Measure>) -> Option<Text> {
        match self {
            Self::Size(size) => Some(measure?.write(*size)),
            Self::Text(text) => Some(text.clone()),
            Self::Unknown => None,
        }
    }
}

/// A cell's size by each of two conventions: with a decimal point or comma, or with the day or the month first.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Readings([Option<f64>; 2]);

impl Readings {
    fn sure(size: f64) -> Self {
        Self([Some(size); 2])
    }

    pub fn any(self) -> Option<f64> {
        self.0[0].or(self.0[1])
    }

    fn is_ambiguous(self) -> bool {
        matches!(self.0, [Some(first), Some(second)] if first != second)
    }

    /// The convention that alone makes sense of the cell.
    fn convention(self) -> Option<usize> {
        self.0.iter().position(Option::is_some).filter(|_| self.0.contains(&None))
    }
}

/// A cell that stops its column from being read, and what to do about it.
#[derive(Debug)]
pub struct Doubt {
    /// Its place among the cells that were given.
    pub cell: usize,
    pub advice: String,
}

impl Doubt {
    fn of_notation(cell: usize, setting: &str, example: &str) -> Self {
        let advice = format!(
            "which cannot be compared with the other cells; write them all alike, or say which kind is to be compared, \
             in brackets in the heading or with a setting such as {setting} = \"{example}\""
        );
        Self { cell, advice }
    }
}

/// Reads cells in one language.
pub struct CellReader<'a> {
    pub language: &'a Language,
    region: Option<&'static Region>,
    months: Vec<Text>,
    weekdays: Vec<Text>,
}

impl<'a> CellReader<'a> {
    pub fn new(language: &'a Language, region: Option<&'static Region>) -> Result<Self, DomainError> {
        Ok(Self::with(language, region, language.phrasebook()?))
    }

    pub(super) fn with(language: &'a Language, region: Option<&'static Region>, phrasebook: &Phrasebook) -> Self {
        let folded = |names: &[Text]| names.iter().map(|name| fold(name)).collect();
        Self {
            language,
            region,
            months: folded(&phrasebook.words.months),
            weekdays: folded(&phrasebook.words.weekdays),
        }
    }

    pub fn truth(&self, cell: &str) -> Option<bool> {
        let words = &self.language.sheets;
        let cell = fold(cell.trim_end_matches('.'));
        let is_among = |words: &[Text]| words.iter().any(|word| fold(word) == cell);
        match cell.as_str() {
            "1" | "1.0" | "✓" | "✔" => Some(true),
            "0" | "0.0" | "✗" | "✘" => Some(false),
            _ if is_among(&words.yes) => Some(true),
            _ if is_among(&words.no) => Some(false),
            _ => self.language.truth(&cell),
        }
    }

    /// Whether a cell is a date, whichever of its day and month comes first. A bare number is one only if expected.
    pub fn is_date(&self, cell: &str, is_expected: bool) -> bool {
        self.date(cell).any().is_some() && (is_expected || cell.parse::<f64>().is_err())
    }

    fn date(&self, cell: &str) -> Readings {
        let serial = || Measure::Date.read(&dates::from_serial(cell)?.to_string());
        if let Some(size) = serial().or_else(|| Measure::Date.read(cell)) {
            return Readings::sure(size);
        }
        let after_weekday = || {
            let (first, rest) = cell.split_once(' ')?;
            let first = fold(first.trim_end_matches([',', '.']));
            self.weekdays.iter().any(|day| first.len() > 1 && day.starts_with(first.as_str())).then_some(rest)
        };
        let read = |cell| WrittenDate::parse(cell, &self.months, &self.language.sheets);
        let Some(date) = read(cell).or_else(|| read(after_weekday()?)) else { return Readings::default() };
        Readings([date.day_first, date.month_first].map(|date| Measure::Date.read(&date?.to_string())))
    }

    pub fn time(&self, cell: &str) -> Option<f64> {
        Measure::Time.read(cell).or_else(|| dates::minutes(cell, &self.language.sheets))
    }

    /// The size of each of a column's distinct cells, or `None` for one that does not fit its type and notation.
    pub fn sizes(
        &self,
        table: &Table,
        cells: &[&str],
        measure: Measure,
        notation: &Notation,
    ) -> Result<Vec<Option<f64>>, Doubt> {
        match measure {
            Measure::Time => Ok(cells.iter().map(|cell| self.time(cell)).collect()),
            Measure::Date => {
                let readings: Vec<Readings> = cells.iter().map(|cell| self.date(cell)).collect();
                settle(&readings, measure, self.region.map(|region| usize::from(region.month_first)))
            }
            Measure::Number => {
                let (mut readings, notation) = self.numbers(cells, notation)?;
                for (readings, _) in readings.iter_mut().zip(cells).filter(|(_, cell)| table.is_stored_fraction(cell)) {
                    *readings = Readings([readings.0[0]; 2]);
                }
                let by_region = self.region.map(|region| usize::from(region.decimal_comma));
                let by_currency = notation.has_decimal_point().then_some(0);
                settle(&readings, measure, as_thousands(&readings).or(by_region).or(by_currency))
            }
        }
    }

    /// The cells' readings, and the notation that they share. What the domain does not set, they must agree on.
    fn numbers(&self, cells: &[&str], set: &Notation) -> Result<(Vec<Readings>, Notation), Doubt> {
        let set = &set.normalised(self.language);
        let mut shared = set.clone();
        let mut all = Vec::new();
        let mut periods = Vec::new();
        for (cell, text) in cells.iter().enumerate() {
            let number = WrittenNumber::parse(text).and_then(|number| number.with_notation(self.language));
            let is_known = |unit: &Text| set.unit.is_some() || self.language.sheets.units.contains_key(unit);
            let fitting = number.filter(|(_, own)| own.clash(set).is_none() && own.unit.as_ref().is_none_or(is_known));
            let (readings, own) = fitting.unwrap_or_default();
            if let Some((setting, value)) = own.clash(&shared) {
                return Err(Doubt::of_notation(cell, setting, value));
            }
            periods.push(own.per);
            shared = shared.or(own);
            all.push(readings);
        }
        let usual = |is_marked: bool| {
            let alike = all.iter().zip(&periods).filter(|(_, per)| per.is_some() == is_marked);
            median(alike.filter_map(|(readings, _)| readings.0.into_iter().flatten().reduce(f64::max)))
        };
        if let Some(cell) = periods.iter().position(Option::is_some).filter(|_| set.per.is_none())
            && let Some((marked, bare)) = usual(true).zip(usual(false))
            && marked.max(bare) > UNLIKE * marked.min(bare)
        {
            return Err(Doubt::of_notation(cell, "per", Per::Month.name()));
        }
        Ok((all, shared))
    }
}

fn median(sizes: impl Iterator<Item = f64>) -> Option<f64> {
    let mut sizes: Vec<f64> = sizes.collect();
    sizes.sort_by(f64::total_cmp);
    sizes.get(sizes.len() / 2).copied()
}

/// The convention that makes thousands of the ambiguous cells, if they all have one mark and the others are large.
fn as_thousands(readings: &[Readings]) -> Option<usize> {
    let plain = readings.iter().filter(|it| !it.is_ambiguous()).filter_map(|it| it.any());
    median(plain).filter(|&usual| usual >= LARGE)?;
    let ambiguous = readings.iter().filter(|it| it.is_ambiguous());
    let mut larger = ambiguous.map(|it| usize::from(it.0[1].map(f64::abs) > it.0[0].map(f64::abs)));
    larger.next().filter(|&first| larger.all(|other| other == first))
}

/// Reads ambiguous cells by the convention that the others show, or else by the usual one, and never by a guess.
fn settle(readings: &[Readings], measure: Measure, usual: Option<usize>) -> Result<Vec<Option<f64>>, Doubt> {
    let is_shown = |convention| readings.iter().any(|it| it.convention() == Some(convention));
    let convention = match (is_shown(0), is_shown(1)) {
        (true, true) => Err("since the column has both kinds; write them all alike"),
        (true, false) => Ok(0),
        (false, true) => Ok(1),
        (false, false) => usual.ok_or("and no other cell says which; set the region, such as \"GB\", \"US\" or \"DE\""),
    };
    let size = |(cell, readings): (usize, &Readings)| match (readings.0, convention) {
        (sizes, Ok(convention)) if readings.is_ambiguous() => Ok(sizes[convention]),
        ([Some(first), Some(second)], Err(why)) if readings.is_ambiguous() => {
            let advice = format!("which may be {} or {}, {why}", measure.write(first), measure.write(second));
            Err(Doubt { cell, advice })
        }
        _ => Ok(readings.any()),
    };
    readings.iter().enumerate().map(size).collect()
}

/// What a program writes where it has no value: `#DIV/0!`, `NaN`.
pub(super) fn is_error(cell: &str) -> bool {
    cell.starts_with('#') && cell.ends_with(['!', '?', '#']) || cell.parse::<f64>().is_ok_and(|size| !size.is_finite())
}

/// The values in a cell that lists several.
pub fn listed(cell: &str) -> impl Iterator<Item = &str> {
    cell.split([',', ';', '|']).flat_map(|part| part.split(" / ")).map(str::trim).filter(|part| !part.is_empty())
}
