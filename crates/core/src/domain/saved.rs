//! Reads dates, names and phone numbers as people and their spreadsheets save them.

use jiff::civil::Date;

use super::{Domain, Field, FieldType, Slot, fold};
use crate::act::Text;

/// The fewest letters of a month's name that are taken for it.
const SHORTEST_MONTH: usize = 3;

/// A cell in its slot's one written form.
pub(super) fn read(domain: &Domain, slot: &Slot, cell: &str) -> Option<Text> {
    let field = slot.field()?;
    let canonical = |value: &str| domain.canonical(slot, value);
    match field.kind {
        FieldType::Date => canonical(cell).or_else(|| Some(date(domain, field, cell)?.to_string().into())),
        // A spreadsheet takes a phone number for a number, and drops its first zero.
        FieldType::Phone => canonical(cell).or_else(|| canonical(&format!("0{cell}"))),
        FieldType::Name => match cell.split_once(',') {
            Some((family, given)) => canonical(&format!("{given} {family}")),
            None => canonical(cell),
        },
        _ => canonical(cell),
    }
}

pub(super) fn expected(field: &Field) -> &'static str {
    match field.kind {
        FieldType::Date if field.region.is_some() => "a date with its whole year, such as 1980-03-31",
        FieldType::Date => "a date such as 1980-03-31 (for 31/03/1980, set the domain's region)",
        FieldType::Postcode => "a postcode of the domain's region",
        FieldType::Phone => "a phone number of the domain's region, or one with its country code",
        FieldType::Code => "a code in the slot's pattern",
        _ => "a value of the slot's type",
    }
}

/// A year of two digits is refused, and so is an order of day and month that would be a guess.
fn date(domain: &Domain, field: &Field, cell: &str) -> Option<Date> {
    let cell = fold(cell);
    let mut parts = cell.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty());
    let parts = [parts.next()?, parts.next()?, parts.next()?];
    let named = |part: &str| {
        let months = (1..).zip(&domain.prompts.words.months);
        let mut fitting = months.filter(|(_, name)| part.len() >= SHORTEST_MONTH && fold(name).starts_with(part));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(number, _)| number)
    };
    let [year, month, day] = match parts {
        [year, ..] if year.len() == 4 && named(year).is_none() => parts,
        [month, day, year] if named(month).is_some() => [year, month, day],
        [day, month, year] if named(month).is_some() || !field.region?.month_first => [year, month, day],
        [month, day, year] => [year, month, day],
    };
    let day = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
    let month = named(month).or_else(|| month.parse().ok())?;
    Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month, day).ok()
}
