//! Any sheet is refused by its own name, or `init` drafts a domain that loads and finds each row by each of its values.

#![no_main]

use turnwise_core::authoring::{Draft, draft, guesses};
use turnwise_core::domain::{Domain, DomainError, Folder, Table};
use turnwise_fuzz::{LOCALES, assert_points_into, locale_and_rest};

fn init(file: &str, text: &str, locale: usize) -> Result<Domain, DomainError> {
    let (language, region) = LOCALES[locale];
    let (table, _) = Table::read(file, text.as_bytes(), None)?;
    let drafted = draft(&table, &Draft { name: "d", entity: "flat", language, region: Some(region), file, key: None })?;
    Domain::load(Folder::in_memory("", [("domain.toml", drafted.settings), (file, text.into())]))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some((locale, text)) = locale_and_rest(text) else { return };
    let file = if text.starts_with('[') { "catalog.json" } else { "catalog.csv" };
    let domain = match init(file, text, locale) {
        Ok(domain) => domain,
        Err(error) => return assert_points_into(&error, file, text),
    };
    assert!(guesses(&domain).len() >= domain.catalog.width());
    for slot in domain.constraints() {
        for row in domain.catalog.all().iter() {
            for &id in domain.catalog.value_ids(row, slot.attribute) {
                let value = domain.catalog.vocabulary(slot.attribute).spelling(id);
                let rows = domain.rows_meeting(slot, value);
                assert!(rows.is_some_and(|rows| rows.contains(row)), "{}={value} misses its own row", slot.name);
            }
        }
    }
});
