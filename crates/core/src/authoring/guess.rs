//! Guesses what one column of a catalog holds, from its heading and its cells.

use foldhash::HashMap;

use crate::act::Text;
use crate::domain::cells::{CellReader, Heading, Notation, WrittenNumber, listed};
use crate::domain::{FieldType, Measure, Table, Vocabulary, fold, identifier};

/// In words, on average: a caller cannot be expected to say more as a value.
pub const LONGEST_VALUE: usize = 4;
const MOST_DIGITS: usize = 5;
/// Longer whole numbers with nothing beside them are phone numbers, bar codes and the like.
const MOST_PLAIN_DIGITS: usize = 8;
/// How many of a column's distinct cells its type is guessed from.
const SAMPLE: usize = 1000;
/// Values are compared in pairs only up to this many.
const MOST_COMPARED: usize = 300;
/// Shorter words that differ by a letter are usually different words.
const SHORTEST_MISSPELT: usize = 6;
/// Nobody says a longer value, and the time to compare two grows with the square of their length.
const LONGEST_MISSPELT: usize = 60;

/// Distinct values, each as first spelt and with how many rows have it.
pub type Counted = Vec<(Text, usize)>;

fn counted<'a>(cells: impl Iterator<Item = (&'a str, usize)>) -> Counted {
    let mut vocabulary = Vocabulary::default();
    let mut counts = Vec::new();
    for (cell, count) in cells.filter(|(cell, _)| !cell.is_empty()) {
        let id = vocabulary.add(cell) as usize;
        counts.resize(counts.len().max(id + 1), 0);
        counts[id] += count;
    }
    vocabulary.spellings().iter().cloned().zip(counts).collect()
}

fn rows(values: &[(Text, usize)], holds: impl Fn(&str) -> bool) -> usize {
    values.iter().filter(|(value, _)| holds(value)).map(|(_, count)| count).sum()
}

/// The value that the most rows have, and how many do.
fn commonest<T: Clone + Ord + std::hash::Hash>(values: impl Iterator<Item = (Option<T>, usize)>) -> Option<(T, usize)> {
    let mut counts: HashMap<T, usize> = HashMap::default();
    for (value, count) in values.filter_map(|(value, count)| Some((value?, count))) {
        *counts.entry(value).or_default() += count;
    }
    counts.into_iter().max_by_key(|(value, count)| (*count, value.clone()))
}

pub struct Guess {
    /// As the table has it: `rent_pcm`.
    pub heading: Text,
    /// What the heading calls it: `Rent`.
    pub subject: Text,
    /// Of a list, these are the values within its cells.
    pub values: Counted,
    pub filled: usize,
    pub kind: Option<FieldType>,
    pub notation: Notation,
    pub is_list: bool,
}

impl Guess {
    pub fn of(table: &Table, column: usize, reader: &CellReader<'_>) -> Self {
        let Heading { subject, notation } = Heading::parse(&table.titles[column], reader.language);
        let values = counted(table.column(column).map(|cell| (cell.as_str(), 1)));
        let filled = rows(&values, |_| true);
        let heading = table.headings[column].clone();
        Self { heading, subject, values, filled, kind: None, notation, is_list: false }
    }

    /// Gives it the type that most of its cells fit, if there is one.
    pub fn find_type(&mut self, table: &Table, reader: &CellReader<'_>) {
        let words = &reader.language.sheets;
        let sample: Counted = self.values.iter().step_by(self.values.len().div_ceil(SAMPLE).max(1)).cloned().collect();
        let all = rows(&sample, |_| true);
        // Words such as ASAP may fill most rows of a column whose other cells are all different.
        let mostly = |fits: &dyn Fn(&str) -> bool| {
            let fitting = sample.iter().filter(|(cell, _)| fits(cell)).count();
            2 * rows(&sample, fits) > all || 3 * fitting > 2 * sample.len()
        };
        let is_truth = |cell: &str| reader.truth(cell).is_some();
        let is_number = |cell: &str| WrittenNumber::parse(cell).is_some();
        let is_time = |cell: &str| reader.time(cell).is_some() && cell.parse::<f64>().is_err();
        let expects_dates = self.is_called(&words.dates) || self.is_called(&words.starts);
        let is_code = self.is_called(&words.references) || self.is_called(&words.addresses);
        let is_count = sample.iter().any(|(cell, _)| is_number(cell) && !is_truth(cell))
            || sample.iter().all(|(cell, _)| cell == "1")
            || self.counted_unit(reader).is_some() && sample.iter().any(|(cell, _)| is_number(cell));
        self.kind = if mostly(&is_truth) && !is_count {
            Some(FieldType::YesNo)
        } else if mostly(&|cell| reader.is_date(cell, expects_dates)) {
            Some(FieldType::Date)
        } else if mostly(&is_time) && !self.is_called(&words.prices) {
            Some(FieldType::Time)
        } else if is_code || self.is_called(&words.details) {
            None
        } else {
            let notation = self.notation_of(&sample, table, reader);
            let fits = |cell: &str| {
                let number = WrittenNumber::parse(cell).and_then(|number| number.with_notation(reader.language));
                let unit = notation.normalised(reader.language).unit;
                let is_quantity = |own: &Text| Some(own) == unit.as_ref() || words.units.contains_key(own);
                number.is_some_and(|(_, own)| own.unit.as_ref().is_none_or(is_quantity)) && !is_identifier(cell)
            };
            let is_number = mostly(&fits);
            self.notation = notation;
            is_number.then_some(FieldType::Number)
        };
        if self.kind != Some(FieldType::Number) {
            self.notation = Notation::default();
        }
        if self.kind.is_none() && !is_code && !self.is_called(&words.details) {
            self.find_list();
        }
    }

    /// The `bedroom` of a column that is called `Bedrooms`.
    fn counted_unit(&self, reader: &CellReader<'_>) -> Option<Text> {
        let unit = reader.language.singular(&fold(&self.subject));
        let known = Notation { unit: Some(unit.clone()), ..Notation::default() }.normalised(reader.language).unit?;
        let is_spelt_so = fold(&known) == unit;
        reader.language.sheets.units.contains_key(&known).then_some(if is_spelt_so { known } else { unit })
    }

    /// What the heading says, and for the rest what the cells do.
    fn notation_of(&self, sample: &Counted, table: &Table, reader: &CellReader<'_>) -> Notation {
        let own = |(cell, count): &(Text, usize)| {
            Some((WrittenNumber::parse(cell)?.with_notation(reader.language)?.1, *count))
        };
        let all: Vec<(Notation, usize)> = sample.iter().filter_map(own).collect();
        let half = all.iter().map(|(_, count)| count).sum::<usize>() / 2;
        let currency = commonest(all.iter().map(|(own, count)| (own.currency.clone(), *count)));
        let unit = commonest(all.iter().map(|(own, count)| (own.unit.clone(), *count)));
        let unit = unit.filter(|(unit, count)| *count > half || reader.language.sheets.units.contains_key(unit));
        let mut notation = self.notation.clone().or(Notation {
            currency: currency.map(|(currency, _)| currency),
            per: None,
            unit: self.counted_unit(reader).or(unit.map(|(unit, _)| unit)),
        });
        // A few weekly rents do not make the bare ones weekly.
        let cells: Vec<&str> = sample.iter().map(|(cell, _)| cell.as_str()).collect();
        let agree = || reader.sizes(table, &cells, Measure::Number, &notation).is_ok();
        let per = commonest(all.iter().map(|(own, count)| (own.per, *count)));
        notation.per = notation.per.or(per.filter(|(_, count)| *count > half || agree()).map(|(per, _)| per));
        notation
    }

    /// Cells are lists if their parts turn up in other company, unlike those of "Paris, France".
    fn find_list(&mut self) {
        let several = rows(&self.values, |cell| listed(cell).nth(1).is_some());
        if 5 * several < self.filled {
            return;
        }
        let firsts = counted(self.values.iter().filter_map(|(cell, _)| Some((listed(cell).next()?, 1))));
        let firsts: foldhash::HashSet<Text> = firsts.iter().map(|(part, _)| fold(part)).collect();
        let moves = self.values.iter().any(|(cell, _)| listed(cell).skip(1).any(|part| firsts.contains(&fold(part))));
        let parts = counted(self.values.iter().flat_map(|(cell, count)| listed(cell).map(|part| (part, *count))));
        if moves && 10 * parts.len() <= 8 * rows(&parts, |_| true) {
            self.filled = rows(&parts, |_| true);
            self.values = parts;
            self.is_list = true;
        }
    }

    pub fn is_called(&self, names: &[Text]) -> bool {
        self.heading.split('_').any(|word| names.iter().any(|name| name == word))
    }

    pub fn words(&self) -> usize {
        self.values.iter().map(|(value, count)| value.split(' ').count() * count).sum()
    }

    /// Something to compare, or a few short values which rows share. In a short catalog there is little to share.
    pub fn is_searchable(&self, rows: usize, reader: &CellReader<'_>) -> bool {
        let words = &reader.language.sheets;
        let values = || self.values.iter().map(|(value, _)| value);
        let is_shared = 10 * self.values.len() <= 7 * self.filled
            || rows <= 12 && values().all(|value| !value.contains(char::is_numeric));
        // Nobody says a coordinate or a list of prices.
        let is_sayable = |value: &Text| value.chars().filter(char::is_ascii_digit).count() <= MOST_DIGITS;
        let is_category = || is_shared && values().all(is_sayable) && self.words() <= LONGEST_VALUE * self.filled;
        let is_detail = [&words.details, &words.references, &words.addresses].iter().any(|names| self.is_called(names));
        self.values.len() > 1 && !is_detail && (self.kind.is_some() || is_category())
    }

    /// Pairs of values that may be one: the rarer, the commoner, and whether they surely are.
    pub fn lookalikes(&self, reader: &CellReader<'_>) -> Vec<(&Text, &Text, bool)> {
        if self.kind.is_some() || self.values.len() > MOST_COMPARED {
            return Vec::new();
        }
        let idle = &reader.language.sheets.idle_in_values;
        let mut values: Vec<_> = self.values.iter().filter(|(value, _)| !value.contains(char::is_numeric)).collect();
        values.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let core = |value: &str| {
            let value = fold(value);
            let rest = value.split_once(' ').filter(|(first, _)| idle.iter().any(|word| word == first));
            let rest = rest.map_or(value.as_str(), |(_, rest)| rest);
            let sign =
                rest.rfind(char::is_alphabetic).map_or("", |at| rest[at..].trim_start_matches(char::is_alphabetic));
            // A grade of A- is not one of A.
            rest.replace([' ', '-', '\''], "") + sign
        };
        let cores: Vec<String> = values.iter().map(|(value, _)| core(value)).collect();
        let pair = |(at, own): (usize, &String)| {
            let is_near = |other: &String| {
                (SHORTEST_MISSPELT..=LONGEST_MISSPELT).contains(&own.len())
                    && own.len().abs_diff(other.len()) <= char::MAX_LEN_UTF8
                    && strsim::damerau_levenshtein(own, other) == 1
            };
            let same = cores[..at].iter().position(|other| other == own);
            let other = same.or_else(|| cores[..at].iter().position(is_near))?;
            Some((&values[at].0, &values[other].0, same.is_some()))
        };
        cores.iter().enumerate().filter_map(pair).collect()
    }

    /// A slot's name for it: `rent`. A column of text keeps its heading, since "From town" is not any town.
    pub fn short_name(&self) -> Text {
        if self.kind.is_some() { identifier(&self.subject) } else { self.heading.clone() }
    }
}

fn is_identifier(cell: &str) -> bool {
    let has_leading_zero =
        cell.strip_prefix('0').is_some_and(|rest| rest.starts_with(|sign: char| sign.is_ascii_digit()));
    has_leading_zero || cell.len() > MOST_PLAIN_DIGITS && cell.bytes().all(|byte| byte.is_ascii_digit())
}
