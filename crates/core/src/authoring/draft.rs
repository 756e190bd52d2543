//! Drafts a `domain.toml` from a catalog: which column names a row, and how callers search by the others.

use std::fmt::Write;

use super::guess::{Guess, LONGEST_VALUE};
use crate::act::Text;
use crate::domain::cells::{CellReader, SheetWords};
use crate::domain::shape::Region;
use crate::domain::{DomainError, FieldType, Language, Table, fold, identifier, squeeze, suggest};

/// How many values a comment or a note shows.
const EXAMPLES: usize = 6;

pub struct Draft<'a> {
    pub name: &'a str,
    pub entity: &'a str,
    pub language: &'a str,
    pub region: Option<&'a str>,
    /// The catalog's file name beside `domain.toml`.
    pub file: &'a str,
    pub key: Option<&'a str>,
}

pub struct Drafted {
    /// The text of `domain.toml`.
    pub settings: String,
    /// What its author should know of the guesses, besides the types.
    pub notes: Vec<String>,
}

fn quoted(text: &str) -> toml::Value {
    text.into()
}

fn bare_or_quoted(key: &str) -> String {
    let is_bare = key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { key.to_owned() } else { quoted(key).to_string() }
}

fn some_of<'a>(values: impl Iterator<Item = &'a Text>) -> String {
    let mut values = values.map(Text::as_str).filter(|value| !value.contains(char::is_control));
    let shown: Vec<&str> = values.by_ref().take(EXAMPLES).collect();
    shown.join(", ") + if values.next().is_some() { ", …" } else { "" }
}

/// How well a column would name a row. An address does better than a code, which nobody can say or remember.
fn as_key(column: &Guess, rows: usize, words: &SheetWords) -> impl Ord {
    let has_letters = column.values.iter().all(|(value, _)| value.contains(char::is_alphabetic));
    let is_code = |(value, _): &(Text, usize)| value.contains(char::is_numeric) && !value.contains(' ');
    let is_sayable = has_letters
        && column.kind.is_none()
        && !column.is_list
        && !column.is_called(&words.details)
        && !column.is_called(&words.references)
        && !column.values.iter().all(is_code)
        && column.words() <= 2 * LONGEST_VALUE * column.filled;
    let tells_apart = 2 * column.values.len() > rows;
    (
        words.names.contains(&column.heading),
        column.is_called(&words.names),
        column.filled == rows,
        is_sayable && tells_apart,
        column.kind.is_none() && tells_apart,
        10 * column.values.len() >= 9 * rows && !column.is_called(&words.addresses),
        column.is_called(&words.addresses),
        4 * column.values.len() / rows,
    )
}

pub fn draft(table: &Table, draft: &Draft<'_>) -> Result<Drafted, DomainError> {
    let problem = |message: String| DomainError::in_file(&table.file, message);
    let language = Language::bundled(draft.language)?;
    let reader = CellReader::new(&language, draft.region.map(Region::named).transpose().map_err(problem)?)?;
    let rows = table.places.len();
    let mut columns: Vec<Guess> = (0..table.headings.len()).map(|column| Guess::of(table, column, &reader)).collect();
    columns.iter_mut().for_each(|column| column.find_type(table, &reader));
    let key = match draft.key {
        Some(key) => columns.iter().position(|column| column.heading == identifier(key)).ok_or_else(|| {
            problem(format!("there is no column \"{key}\" ({})", suggest(key, table.headings.iter().map(Text::as_str))))
        })?,
        None => (0..columns.len())
            .rev()
            .max_by_key(|&column| as_key(&columns[column], rows, &language.sheets))
            .ok_or_else(|| problem("there are no columns".into()))?,
    };
    let key = columns.remove(key);
    let (slots, details): (Vec<_>, Vec<_>) = columns.iter().partition(|column| column.is_searchable(rows, &reader));
    if slots.is_empty() {
        return Err(problem(format!(
            "no column has numbers, dates or a few short values that callers could search by; the headings were \
             read as: {}",
            table.headings.join(", ")
        )));
    }

    let mut writer = Writer { table, reader, names: table.headings.clone(), text: String::new(), notes: Vec::new() };
    writer.head(draft);
    writer.catalog(draft.file, &key, &columns);
    writer.line("\n# Callers search by the slots below. Each may have a label, a way to say it, and synonyms:");
    writer.line(
        "#   label = \"part of town\"\n#   say = \"it is in the {}\"\n#   synonyms = { centre = [\"downtown\"] }",
    );
    if !details.is_empty() {
        let names: Vec<&str> = details.iter().map(|column| column.heading.as_str()).collect();
        writer.line(&format!("# They can also ask about: {}", names.join(", ")));
    }
    slots.iter().for_each(|column| writer.column(column, true));
    details.iter().filter(|column| column.kind.is_some()).for_each(|column| writer.column(column, false));
    let is_start = |column: &Guess| column.kind == Some(FieldType::Date) && column.is_called(&language.sheets.starts);
    writer.booking(key.is_called(&language.sheets.addresses) || columns.iter().any(is_start));
    Ok(Drafted { settings: writer.text, notes: writer.notes })
}

struct Writer<'a> {
    table: &'a Table,
    reader: CellReader<'a>,
    /// Those that are taken.
    names: Vec<Text>,
    text: String,
    notes: Vec<String>,
}

impl Writer<'_> {
    fn line(&mut self, line: &str) {
        self.text.extend([line, "\n"]);
    }

    fn set(&mut self, setting: &str, value: &str) {
        let _ = writeln!(self.text, "{setting} = {}", quoted(value));
    }

    fn is_free(&self, name: &str) -> bool {
        !squeeze(name).is_empty() && self.names.iter().all(|taken| squeeze(taken) != squeeze(name))
    }

    fn head(&mut self, draft: &Draft<'_>) {
        self.set("name", draft.name);
        self.set("kind", "search");
        self.line(&format!("entity = {} # what one row is, as prompts call it", quoted(draft.entity)));
        self.set("language", draft.language);
        if let Some(region) = draft.region {
            self.set("region", region);
        }
    }

    fn catalog(&mut self, file: &str, key: &Guess, others: &[Guess]) {
        self.line("\n[catalog]");
        self.set("file", file);
        if let [sheet, rest @ ..] = &self.table.sheets[..]
            && !rest.is_empty()
        {
            self.set("sheet", sheet);
            self.notes.push(format!("The sheet \"{sheet}\" was read; --sheet chooses another: {}.", rest.join(", ")));
        }
        self.line(&format!("key = {} # what an offer names", quoted(&key.heading)));
        let words = &self.reader.language.sheets;
        let repeated = || key.values.iter().filter(|(_, count)| *count > 1).map(|(value, _)| value);
        // A name may repeat, for the branches of a chain.
        if !key.is_called(&words.addresses) {
            return;
        }
        let is_reference = |it: &&Guess| it.is_called(&words.references) && it.values.len() == self.table.places.len();
        let reference = others.iter().find(is_reference).map(|column| &column.heading);
        if let Some(reference) = reference {
            self.line(&format!("reference = {} # tells apart rows with the same key", quoted(reference)));
        }
        if let Some(first) = repeated().next() {
            let outcome = reference.map_or("A booking cannot tell them apart".into(), |reference| {
                format!("They are told apart by their {reference}")
            });
            let count = repeated().count();
            self.notes.push(format!("{}: {count} repeated, such as \"{first}\". {outcome}.", key.heading));
        }
    }

    fn column(&mut self, column: &Guess, is_searched: bool) {
        let language = self.reader.language;
        let name = Some(column.short_name()).filter(|name| self.is_free(name));
        let name = name.unwrap_or_else(|| column.heading.clone());
        self.names.push(name.clone());
        let table = if is_searched { "slots" } else { "columns" };
        let examples = some_of(column.values.iter().map(|(value, _)| value));
        self.line(&format!("\n[{table}.{}] # {examples}", bare_or_quoted(&name)));
        if name != column.heading {
            self.set("column", &column.heading);
        }
        let is_spelt_out = fold(&column.subject) == name.replace('_', " ") && !column.subject.is_ascii();
        if is_spelt_out {
            let keeps_capitals = language.sheets.capitalises_nouns;
            self.set("label", &if keeps_capitals { column.subject.clone() } else { column.subject.to_lowercase() });
        }
        if let Some(kind) = column.kind.and_then(|kind| toml::Value::try_from(kind).ok()) {
            self.line(&format!("type = {kind}"));
        }
        for (setting, value) in column.notation.settings() {
            value.inspect(|value| self.set(setting, value));
        }
        let is_limit = match column.kind {
            Some(FieldType::Number) => column.notation.currency.is_some() || column.is_called(&language.sheets.prices),
            Some(FieldType::Date) => column.is_called(&language.sheets.starts),
            _ => false,
        };
        if is_limit && is_searched {
            self.line("bound = \"max\" # a value that a caller gives alone is their limit");
        }
        if column.is_list {
            self.line("list = true");
        }
        let mut merged = Vec::new();
        for (rarer, commoner, is_sure) in column.lookalikes(&self.reader) {
            let meaning = format!("{} = {}", quoted(rarer), quoted(commoner));
            self.notes.push(match is_sure {
                true => format!("{name}: \"{rarer}\" is taken to be \"{commoner}\"."),
                false => format!("{name}: if \"{rarer}\" is \"{commoner}\", add {meaning} to its means."),
            });
            merged.extend(is_sure.then_some(meaning));
        }
        if !merged.is_empty() {
            self.line(&format!("means = {{ {} }}", merged.join(", ")));
        }
    }

    /// Only places and things with a first free day are surely booked. For others, the form is left as a comment.
    fn booking(&mut self, is_booked: bool) {
        self.line(match is_booked {
            true => {
                "\n# Callers can book what they are offered. For a bot that only searches, delete the [form] tables."
            }
            false => "\n# To let callers book what they are offered, take the # from the [form] tables.",
        });
        self.line("# With no [webhook], they hear only that their details were taken, and a server lists them at");
        self.line("# /v1/admin/submissions.");
        let start = self.text.len();
        let fields = [
            ("day", "booking_day", "type = \"date\"\nfuture = true"),
            ("name", "caller_name", "type = \"name\""),
            ("phone", "caller_phone", "type = \"phone\""),
        ];
        for (plain, longer, settings) in fields {
            let name = if self.is_free(plain) { plain } else { longer };
            if self.is_free(name) {
                self.line(&format!("\n[form.{name}]\n{settings}"));
                self.reader.language.sheets.booking.get(plain).inspect(|label| self.set("label", label));
            }
        }
        if is_booked {
            self.notes.push("Callers can book. Their details are only stored, until you add a [webhook].".into());
        } else {
            let form = self.text.split_off(start);
            form.lines().for_each(|line| self.line(format!("# {line}").trim_end()));
        }
    }
}
