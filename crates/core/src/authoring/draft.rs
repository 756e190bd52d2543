//! Guesses a `domain.toml` from a catalog: which column names a row, and which ones callers search by.

use std::collections::BTreeSet;
use std::fmt::Write;

use crate::act::Text;
use crate::domain::{DomainError, Table, fold, suggest};

const NAMES_OF_A_KEY: [&str; 6] = ["name", "title", "nom", "titre", "model", "product"];
/// What callers ask about and never search by, however often its values repeat.
const DETAILS: [&str; 18] = [
    "id",
    "phone",
    "telephone",
    "tel",
    "fax",
    "email",
    "url",
    "website",
    "address",
    "addr",
    "adresse",
    "postcode",
    "zip",
    "code",
    "description",
    "notes",
    "latitude",
    "longitude",
];
/// In words, on average: a caller cannot be expected to say more as a value.
const LONGEST_VALUE: usize = 4;
const MOST_DIGITS: usize = 5;

pub struct Draft<'a> {
    pub name: &'a str,
    pub entity: &'a str,
    pub language: &'a str,
    /// The catalog's file name beside `domain.toml`.
    pub file: &'a str,
    pub key: Option<&'a str>,
}

struct Column<'a> {
    name: &'a Text,
    filled: usize,
    words: usize,
    values: BTreeSet<Text>,
}

impl<'a> Column<'a> {
    fn of(table: &'a Table, index: usize) -> Self {
        let cells = || table.column(index).filter(|cell| !cell.is_empty());
        let (words, values) =
            (cells().map(|cell| cell.split(' ').count()).sum(), cells().map(|cell| fold(cell)).collect());
        Self { name: &table.headings[index], filled: cells().count(), words, values }
    }

    fn is_called(&self, names: &[&str]) -> bool {
        self.name.split('_').any(|word| names.contains(&word))
    }

    /// A few short values, which rows share. In a short catalog there is little to share.
    fn is_searchable(&self, rows: usize) -> bool {
        let is_shared = 10 * self.values.len() <= 7 * self.filled
            || rows <= 12 && self.values.iter().all(|value| !value.contains(char::is_numeric));
        // Nobody says a coordinate or a list of prices.
        let is_sayable = |value: &Text| value.chars().filter(char::is_ascii_digit).count() <= MOST_DIGITS;
        self.values.iter().all(is_sayable)
            && self.values.len() > 1
            && is_shared
            && self.words <= LONGEST_VALUE * self.filled
            && !self.is_called(&DETAILS)
    }

    /// How well it would name a row.
    fn as_key(&self, rows: usize) -> (bool, bool, bool, bool, usize) {
        let has_letters = self.values.iter().all(|value| value.contains(char::is_alphabetic));
        let is_plain = has_letters && !self.is_called(&DETAILS) && self.words <= 2 * LONGEST_VALUE * self.filled;
        (
            NAMES_OF_A_KEY.contains(&self.name.as_str()),
            self.is_called(&NAMES_OF_A_KEY),
            self.filled == rows,
            is_plain,
            4 * self.values.len() / rows,
        )
    }
}

fn quoted(text: &str) -> toml::Value {
    text.into()
}

/// The text of a `domain.toml` for `table`, which messages call `path`.
pub fn draft(table: &Table, path: &str, draft: &Draft<'_>) -> Result<String, DomainError> {
    let rows = table.places.len();
    let columns: Vec<Column<'_>> = (0..table.headings.len()).map(|index| Column::of(table, index)).collect();
    let key = match draft.key {
        Some(key) => columns.iter().find(|column| *column.name == crate::domain::identifier(key)).ok_or_else(|| {
            DomainError::in_file(
                path,
                format!("there is no column \"{key}\" ({})", suggest(key, table.headings.iter().map(Text::as_str))),
            )
        })?,
        None => columns
            .iter()
            .rev()
            .max_by_key(|column| column.as_key(rows))
            .ok_or_else(|| DomainError::in_file(path, "there are no columns"))?,
    };
    let (slots, details): (Vec<_>, Vec<_>) =
        columns.iter().filter(|column| column.name != key.name).partition(|column| column.is_searchable(rows));
    if slots.is_empty() {
        let headings = table.headings.join(", ");
        return Err(DomainError::in_file(
            path,
            format!(
                "no column has a few short values that callers could search by; the headings were read as: {headings}"
            ),
        ));
    }

    let mut text = format!(
        "name = {}\nkind = \"search\"\nentity = {} # what one row is, as prompts call it\n",
        quoted(draft.name),
        quoted(draft.entity)
    );
    let _ = writeln!(text, "language = \"{}\"", draft.language);
    let _ =
        writeln!(text, "\n[catalog]\nfile = {}\nkey = {} # what an offer names", quoted(draft.file), quoted(key.name));
    let _ =
        writeln!(text, "\n# Callers search by the slots below. Each may have a label, a way to say it, and synonyms:");
    let _ = writeln!(
        text,
        "#   label = \"part of town\"\n#   say = \"it is in the {{}}\"\n#   synonyms = {{ centre = [\"downtown\"] }}"
    );
    if !details.is_empty() {
        let _ = writeln!(
            text,
            "# They can also ask about: {}",
            details.iter().map(|column| column.name.as_str()).collect::<Vec<_>>().join(", ")
        );
    }
    for slot in slots {
        let is_bare = slot.name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let name = if is_bare { slot.name.to_string() } else { quoted(slot.name).to_string() };
        let examples: Vec<&str> =
            slot.values.iter().take(6).map(Text::as_str).filter(|value| !value.contains(char::is_control)).collect();
        let _ = writeln!(
            text,
            "\n[slots.{name}] # {}{}",
            examples.join(", "),
            if slot.values.len() > 6 { ", …" } else { "" }
        );
    }
    Ok(text)
}
