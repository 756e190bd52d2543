//! The files that make a discovered model a domain of its own.

use toml::{Table, Value};

use super::DiscoverError;
use crate::assemble::TRACKER_FILE;
use crate::domain::{DOMAIN_FILE, Domain};
use crate::task::discovered::LEARNER;

/// What the new domain needs of the old one's, if it has them, beside its settings and catalog.
const KEPT: [&str; 2] = [TRACKER_FILE, "examples.jsonl"];
/// The tables whose order is the order of the slots.
const ORDERED: [&str; 2] = ["slots", "form"];

/// Each file's name and text: the domain's own, with its kind and learner changed.
pub fn domain_files(domain: &Domain) -> Result<Vec<(String, String)>, DiscoverError> {
    let mut files = Vec::new();
    for name in KEPT {
        files.extend(domain.folder.read_if_present(name)?.map(|text| (name.to_owned(), text)));
    }
    let mut settings: Table = toml::from_str(&domain.folder.read(DOMAIN_FILE)?)?;
    settings.insert("kind".into(), "discovered".into());
    settings.insert("entity".into(), domain.entity.as_str().into());
    settings.insert("learning".into(), only("learner", LEARNER.into()).into());
    // The catalog may have been kept outside the folder.
    if let Some(Value::String(file)) = settings.get_mut("catalog").and_then(|catalog| catalog.get_mut("file")) {
        let name = if file.to_lowercase().ends_with(".json") { "catalog.json" } else { "catalog.csv" };
        files.push((name.to_owned(), domain.folder.read(&std::mem::replace(file, name.into()))?));
    }

    // A `Table` sorts its keys, so the slots are written one at a time.
    let mut slots = Vec::new();
    for section in ORDERED {
        if let Some(Value::Table(entries)) = settings.remove(section) {
            slots.extend(entries.into_iter().map(|(name, entry)| (section, name, entry)));
        }
    }
    slots.sort_by_key(|(_, name, _)| domain.slot_index(name));
    let mut text = format!("# Written by `turnwise discover`.\n{}", toml::to_string(&settings)?);
    for (section, name, entry) in slots {
        text = text + "\n" + &toml::to_string(&only(section, only(&name, entry).into()))?;
    }
    files.push((DOMAIN_FILE.to_owned(), text));
    Ok(files)
}

fn only(key: &str, value: Value) -> Table {
    Table::from_iter([(key.to_owned(), value)])
}
