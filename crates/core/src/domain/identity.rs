//! An identity's settings: whose records a caller is sought among, and how many tries they have.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::file::{DomainFile, Listing, SlotEntry, in_order};
use super::parts::Parts;
use super::{Domain, DomainError, Kind, Lookup, Records, WayOut};
use crate::act::Text;
use crate::belief::MOST_ATTEMPTS;

/// One detail alone proves nothing, since it is also what finds the record.
const DETAILS: std::ops::RangeInclusive<usize> = 2..=8;
const USUAL_TRIES: u8 = 3;
const USUAL_FAILED_CALLS: u16 = 5;
const USUAL_WINDOW: Duration = Duration::from_hours(24);
const LONGEST_WINDOW: Duration = Duration::from_hours(365 * 24);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecordsEntry {
    file: Option<Spanned<String>>,
    sheet: Option<String>,
    lookup: Option<Spanned<String>>,
    key: Spanned<String>,
    tries: Option<u8>,
    failed_calls: Option<u16>,
    #[serde(default, with = "humantime_serde")]
    window: Option<Duration>,
}

/// After this many failed calls about one record within the window, nobody is let in as that record.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lockout {
    pub failed_calls: u16,
    pub window: Duration,
}

#[derive(Debug)]
pub struct Identity {
    /// The column that names a record.
    pub key: Text,
    /// Empty if they are looked up.
    pub records: Records,
    /// How often each detail may be given in one call.
    pub tries: u8,
    pub lockout: Lockout,
    /// A bot's task submits nothing.
    pub is_task: bool,
}

/// The settings of an identity, still without its records, or `None` for another kind.
pub(super) fn read(file: &DomainFile, parts: &mut Parts<'_>, is_task: bool) -> Result<Option<Identity>, DomainError> {
    let listing = parts.listing;
    let entry = match (&file.records, file.kind == Kind::Identity) {
        (None, false) => return Ok(None),
        (Some(entry), true) if file.catalog.is_none() => entry,
        (Some(_), false) => return Err(listing.error(&file.name, "[records] needs kind = \"identity\"")),
        _ => {
            return Err(
                listing.error(&file.name, "an identity needs [records], with a file and a key, and no [catalog]")
            );
        }
    };
    let lookups = in_order(&file.lookups);
    let has_one_source = match (&entry.file, &entry.lookup, &lookups[..]) {
        (Some(_), None, []) => true,
        (None, Some(named), [(name, _)]) => named == *name,
        _ => false,
    };
    if !has_one_source {
        let message = "[records]: expected either a file, or a lookup that names the identity's only [lookups] table";
        return Err(listing.error(&entry.key, message));
    }
    if !DETAILS.contains(&file.slots.len()) {
        let message = format!("an identity asks for {} to {} slots", DETAILS.start(), DETAILS.end());
        return Err(listing.error(&file.name, message));
    }
    for ((name, slot), attribute) in in_order(&file.slots).into_iter().zip(&mut parts.attributes) {
        if slot.optional || slot.default.is_some() || !slot.when.is_empty() {
            let message = format!("slot \"{name}\": every detail is asked for, so none has optional, default or when");
            return Err(listing.error(name, message));
        }
        attribute.sensitive = slot.sensitive.unwrap_or(true);
    }
    if parts.check_unused(&entry.key).is_ok() {
        let secret = SlotEntry { sensitive: Some(true), ..SlotEntry::default() };
        parts.attributes.push(parts.attribute(entry.key.get_ref(), &secret));
    }
    let tries = entry.tries.unwrap_or(USUAL_TRIES);
    let lockout = Lockout {
        failed_calls: entry.failed_calls.unwrap_or(USUAL_FAILED_CALLS),
        window: entry.window.unwrap_or(USUAL_WINDOW),
    };
    let is_window = !lockout.window.is_zero() && lockout.window <= LONGEST_WINDOW;
    if !(1..=MOST_ATTEMPTS).contains(&tries.into()) || lockout.failed_calls == 0 || !is_window {
        let message = format!(
            "[records]: expected tries from 1 to {MOST_ATTEMPTS}, failed_calls of 1 or more, and a window above zero \
             and up to 365 days"
        );
        return Err(listing.error(&entry.key, message));
    }
    Ok(Some(Identity { key: entry.key.get_ref().into(), records: Records::default(), tries, lockout, is_task }))
}

impl Domain {
    fn check_lookup_of_records(&self, entry: &RecordsEntry, listing: &Listing) -> Result<(), DomainError> {
        let is_plain = |it: &Lookup| {
            it.chosen.is_none() && it.told.is_empty() && it.kept.is_empty() && it.on_failure == WayOut::Handoff
        };
        if self.lookups.iter().all(|lookup| is_plain(lookup) && !lookup.sends.is_empty()) {
            return Ok(());
        }
        let message = "the look-up of records needs slots to send, and has no tell, keep, choices or on_failure";
        Err(listing.error(entry.lookup.as_ref().unwrap_or(&entry.key), message))
    }
    pub(super) fn load_records(&mut self, entry: &RecordsEntry, listing: &Listing) -> Result<(), DomainError> {
        let Some(file) = &entry.file else { return self.check_lookup_of_records(entry, listing) };
        let path = self.folder.path_of(file.get_ref());
        let read = self.folder.table(file.get_ref(), entry.sheet.as_deref())?;
        let (table, text) = read.ok_or_else(|| listing.error(file, format!("there is no file {path}")))?;
        self.outlines.extend(table.outline(&text));
        self.fingerprint = super::fingerprint(&[&listing.text, &text]);
        drop(text);
        let records = Records::of_file(self, entry.key.get_ref(), &table)?;
        if let Some(identity) = &mut self.identity {
            identity.records = records;
        }
        Ok(())
    }
}
