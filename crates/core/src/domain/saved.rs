//! Reads dates, names and phone numbers as people and their spreadsheets save them.

use jiff::civil::Date;

use super::cells::WrittenDate;
use super::{Domain, Field, FieldType, Slot, fold};
use crate::act::Text;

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
    let months = domain.prompts.words.months.each_ref().map(|name| fold(name));
    let date = WrittenDate::parse(cell, &months, &domain.language.sheets).filter(|date| date.has_whole_year)?;
    if date.is_order_shown || !field.region?.month_first { date.day_first } else { date.month_first }
}
