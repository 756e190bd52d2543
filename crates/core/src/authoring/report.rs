//! Tells a bot's builder how the catalog's columns were read.

use crate::domain::{Attribute, Domain, FieldType, Measure};

/// How many cells that do not fit are named for one column.
const MOST_NAMED: usize = 6;

/// A line for each column, then those of [`misfits`].
pub fn guesses(domain: &Domain) -> Vec<String> {
    let line = |(column, attribute): (usize, &Attribute)| {
        let role = match domain.constraints().iter().any(|slot| slot.attribute == column) {
            _ if column == domain.catalog.key() => "names each row",
            true => "searched by",
            false => "can be asked about",
        };
        format!("{}: {}; {role}", attribute.name, contents(domain, column))
    };
    domain.attributes[..domain.catalog.width()].iter().enumerate().map(line).chain(misfits(domain)).collect()
}

fn contents(domain: &Domain, column: usize) -> String {
    let attribute = &domain.attributes[column];
    let Some(measure) = attribute.kind.and_then(Measure::of) else {
        let plain = if attribute.is_list { "a list" } else { "text" };
        return if attribute.kind == Some(FieldType::YesNo) { "yes or no" } else { plain }.into();
    };
    let mut parts = vec![
        match measure {
            Measure::Number if attribute.currency.is_some() => "money",
            Measure::Number => "a number",
            Measure::Time => "a time",
            Measure::Date => "a date",
        }
        .to_owned(),
    ];
    parts.extend(attribute.currency.as_ref().map(|currency| format!("in {currency}")));
    parts.extend(attribute.unit.as_ref().map(|unit| format!("({unit})")));
    parts.extend(attribute.per.map(|per| format!("per {}", per.name())));
    let sizes = domain.catalog.vocabulary(column).spellings().iter().filter(|value| measure.read(value).is_some());
    parts
        .extend(sizes.clone().next().zip(sizes.clone().next_back()).map(|(low, high)| format!("from {low} to {high}")));
    parts.join(" ")
}

/// A line for each column with cells that do not fit its type, which says how to give them a meaning.
pub fn misfits(domain: &Domain) -> Vec<String> {
    let line = |column: usize| {
        let attribute = &domain.attributes[column];
        let vocabulary = domain.catalog.vocabulary(column);
        let mut misfits = domain.misfits(column);
        misfits.retain(|(cell, _)| domain.ids_counting_as_zero(column).all(|id| vocabulary.spelling(id) != *cell));
        let first = toml::Value::from(misfits.first()?.0.as_str());
        let named: Vec<String> =
            misfits.iter().take(MOST_NAMED).map(|(cell, rows)| format!("\"{cell}\" ({rows})")).collect();
        let more = if misfits.len() > MOST_NAMED {
            format!(" and {} more", misfits.len() - MOST_NAMED)
        } else {
            String::new()
        };
        let (outcome, expected) = match attribute.kind.and_then(Measure::of) {
            Some(Measure::Number) => ("never compared", "a number"),
            Some(measure) => ("never compared", measure.example()),
            None => ("neither yes nor no", "yes or no"),
        };
        Some(format!(
            "{}: said as written, and {outcome}: {}{more}. To change that, add means = {{ {first} = \"…\" }} with {expected}.",
            attribute.name,
            named.join(", ")
        ))
    };
    (0..domain.catalog.width()).filter_map(line).collect()
}
