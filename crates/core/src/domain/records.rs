//! The people among whom a caller is sought, stored by column, with an index for each detail that is asked for.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;

use super::names::Names;
use super::spelling::squeeze;
use super::{Domain, DomainError, Field, FieldType, Row, Table, position, saved, suggest};
use crate::act::Text;

/// Each distinct value is kept once, in one string.
#[derive(Debug, Default)]
struct Column {
    text: String,
    /// Where each value ends in `text`.
    ends: Vec<usize>,
    /// Each row's value.
    cells: Vec<u32>,
}

impl Column {
    /// Fails with the first row whose cell `write` refuses.
    fn new<'a>(cells: impl Iterator<Item = &'a Text>, write: impl Fn(&str) -> Option<Text>) -> Result<Self, usize> {
        let mut column = Self::default();
        let mut ids: HashMap<&str, u32> = HashMap::default();
        for (row, cell) in cells.enumerate() {
            let id = *ids.entry(cell).or_insert(column.ends.len() as u32);
            if id as usize == column.ends.len() {
                if !cell.is_empty() {
                    column.text.push_str(&write(cell).ok_or(row)?);
                }
                column.ends.push(column.text.len());
            }
            column.cells.push(id);
        }
        Ok(column)
    }

    fn value(&self, id: usize) -> &str {
        &self.text[id.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[id]]
    }

    fn cell(&self, row: Row) -> &str {
        self.value(self.cells[row as usize] as usize)
    }
}

/// What a value is filed under. Names that sound the same share a tag, and so may unrelated values, rarely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tag(u32);

impl Tag {
    pub fn of(field: &Field, names: &Names, value: &str) -> Self {
        match field.kind {
            FieldType::Name => Self(FixedState::default().hash_one(names.ends(value).map(|it| names.key(it))) as u32),
            _ => Self::of_squeezed(squeeze(value).as_bytes()),
        }
    }

    /// For a value that is no name, and is already as [`squeeze`] leaves it.
    pub fn of_squeezed(value: &[u8]) -> Self {
        Self(FixedState::default().hash_one(value) as u32)
    }
}

#[derive(Debug)]
struct Detail {
    column: usize,
    /// In order.
    index: Vec<(Tag, Row)>,
}

#[derive(Debug, Default)]
pub struct Records {
    headings: Vec<Text>,
    columns: Vec<Column>,
    key: usize,
    /// One for each slot.
    details: Vec<Detail>,
    /// Set if the file seems to stop in the middle of its last row.
    pub cut_row: Option<DomainError>,
}

impl Records {
    pub(super) fn of_file(domain: &Domain, key: &str, table: &Table) -> Result<Self, DomainError> {
        Self::new(domain, key, table, None)
    }

    /// The candidates that a look-up found, as a JSON list. A cell that cannot be read is taken as unknown.
    pub fn of_rows(domain: &Domain, key: &str, rows: &str) -> Result<Self, DomainError> {
        Self::new(domain, key, &Table::parse("rows.json", rows)?, Some(""))
    }

    /// `unread` takes the place of a cell that cannot be read. No error quotes a cell, since errors are logged.
    fn new(domain: &Domain, key: &str, table: &Table, unread: Option<&str>) -> Result<Self, DomainError> {
        let column_of = |role: &str, name: &str| {
            position(&table.headings, name, |heading| heading).ok_or_else(|| {
                let hint = suggest(name, table.headings.iter().map(Text::as_str));
                DomainError::in_file(&table.file, format!("there is no column for the {role} \"{name}\" ({hint})"))
            })
        };
        let mut records = Self { headings: table.headings.clone(), key: column_of("key", key)?, ..Self::default() };
        records.headings[records.key] = key.into();
        records.cut_row.clone_from(&table.cut_row);
        let asked = domain.slots.iter().map(|slot| column_of("slot", &slot.name)).collect::<Result<Vec<_>, _>>()?;
        for column in 0..table.headings.len() {
            let slot = asked.iter().position(|&other| other == column).map(|slot| &domain.slots[slot]);
            if let Some(slot) = slot {
                records.headings[column] = slot.name.clone();
            }
            let write = |cell: &str| {
                slot.map_or_else(|| Some(cell.into()), |slot| saved::read(domain, slot, cell))
                    .or(unread.map(Text::from))
            };
            records.columns.push(Column::new(table.column(column), write).map_err(|row| {
                let expected = slot.and_then(|slot| slot.field()).map_or("", saved::expected);
                let heading = &records.headings[column];
                let message = format!("has a \"{heading}\" that cannot be read; expected {expected}, or an empty cell");
                table.row_error(row, &message)
            })?);
        }
        records.check_keys().map_err(|(row, problem)| table.row_error(row, &problem))?;
        let names = domain.language.names();
        for ((_, field), column) in domain.fields().zip(asked) {
            let values = &records.columns[column];
            let tags = Vec::from_iter((0..values.ends.len()).map(|id| Tag::of(field, names, values.value(id))));
            let rows = (0..).zip(&values.cells).filter(|&(row, _)| !values.cell(row).is_empty());
            let mut index = Vec::from_iter(rows.map(|(row, &id)| (tags[id as usize], row)));
            index.sort_unstable();
            records.details.push(Detail { column, index });
        }
        Ok(records)
    }

    fn check_keys(&self) -> Result<(), (usize, String)> {
        let key = &self.headings[self.key];
        let mut seen = foldhash::HashSet::default();
        for row in 0..self.count() {
            match self.key(row) {
                "" => return Err((row as usize, format!("has no \"{key}\""))),
                value if !seen.insert(value) => {
                    return Err((
                        row as usize,
                        format!("has the same \"{key}\" as an earlier one; each needs its own"),
                    ));
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn count(&self) -> Row {
        self.columns.first().map_or(0, |column| column.cells.len() as Row)
    }

    pub fn key(&self, row: Row) -> &str {
        self.columns[self.key].cell(row)
    }

    /// A record's value for a slot, which is empty if it is not known.
    pub fn detail(&self, row: Row, slot: usize) -> &str {
        self.columns[self.details[slot].column].cell(row)
    }

    /// Every cell that is known, with its heading.
    pub fn fields(&self, row: Row) -> Vec<(Text, Text)> {
        let cells = self.headings.iter().zip(&self.columns).map(|(heading, column)| (heading, column.cell(row)));
        cells.filter(|(_, cell)| !cell.is_empty()).map(|(heading, cell)| (heading.clone(), cell.into())).collect()
    }

    pub fn filed_under(&self, slot: usize, tag: Tag) -> impl Iterator<Item = Row> {
        let index = self.details.get(slot).map_or(&[][..], |detail| &detail.index);
        let rest = &index[index.partition_point(|(other, _)| *other < tag)..];
        rest.iter().take_while(move |(other, _)| *other == tag).map(|(_, row)| *row)
    }
}
