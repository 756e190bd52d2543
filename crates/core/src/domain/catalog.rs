//! The rows that a search runs over, stored by column and indexed by value.

use roaring::RoaringBitmap;

use super::{Domain, DomainError, Table, ValueId, Vocabulary};
use crate::act::Text;

/// A row's position. It is valid for one loaded catalog, so it is never stored.
pub type Row = u32;
pub type Rows = RoaringBitmap;

const EMPTY: ValueId = ValueId::MAX;

#[derive(Debug, Default)]
struct Column {
    vocabulary: Vocabulary,
    cells: Vec<ValueId>,
    /// The rows that hold each value; built for the columns that callers search by.
    index: Vec<Rows>,
}

#[derive(Debug, Default)]
pub struct Catalog {
    columns: Vec<Column>,
    key: usize,
    /// Rows in order of their key: most keys have one row, too few for a bitmap each.
    by_key: Vec<Row>,
    all: Rows,
    /// Set if the file seems to stop in the middle of its last row.
    pub cut_row: Option<DomainError>,
}

impl Catalog {
    pub(super) fn new(table: &Table, key: usize) -> Self {
        let column = |index| {
            let mut column = Column::default();
            let id = |cell: &Text| if cell.is_empty() { EMPTY } else { column.vocabulary.add(cell) };
            column.cells = table.column(index).map(id).collect();
            column
        };
        let columns: Vec<Column> = (0..table.headings.len()).map(column).collect();
        let mut by_key: Vec<Row> = (0..table.places.len() as Row).collect();
        let all = by_key.iter().collect();
        by_key.sort_by_key(|&row| columns[key].cells[row as usize]);
        Self { columns, key, by_key, all, cut_row: table.cut_row.clone() }
    }

    pub(super) fn vocabulary_mut(&mut self, column: usize) -> &mut Vocabulary {
        &mut self.columns[column].vocabulary
    }

    /// Makes a column searchable. Its vocabulary must be complete.
    pub(super) fn build_index(&mut self, column: usize) {
        let column = &mut self.columns[column];
        column.index = vec![Rows::new(); column.vocabulary.spellings().len()];
        for (row, &id) in (0..).zip(&column.cells).filter(|(_, id)| **id != EMPTY) {
            column.index[id as usize].insert(row);
        }
    }

    pub fn all(&self) -> &Rows {
        &self.all
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The column that names a row.
    pub fn key(&self) -> usize {
        self.key
    }

    pub fn vocabulary(&self, column: usize) -> &Vocabulary {
        &self.columns[column].vocabulary
    }

    pub fn value_id(&self, row: Row, column: usize) -> Option<ValueId> {
        Some(self.columns[column].cells[row as usize]).filter(|&id| id != EMPTY)
    }

    pub fn value(&self, row: Row, column: usize) -> Option<&Text> {
        self.value_id(row, column).map(|id| self.vocabulary(column).spelling(id))
    }

    pub fn name(&self, row: Row) -> &Text {
        self.vocabulary(self.key).spelling(self.columns[self.key].cells[row as usize])
    }

    /// The rows with a value in one of the searchable columns.
    pub fn rows_with(&self, column: usize, id: ValueId) -> &Rows {
        &self.columns[column].index[id as usize]
    }

    /// Every row of that name: a chain has one for each branch.
    pub fn rows_named(&self, name: &str) -> &[Row] {
        let Some(Column { vocabulary, cells, .. }) = self.columns.get(self.key) else { return &[] };
        let Some(id) = vocabulary.find(name) else { return &[] };
        let rows = &self.by_key[self.by_key.partition_point(|&row| cells[row as usize] < id)..];
        &rows[..rows.partition_point(|&row| cells[row as usize] == id)]
    }
}

impl Domain {
    /// Whether the catalog is searched only by its key, as a table of orders is. Its rows are then private.
    pub fn is_lookup(&self) -> bool {
        self.key_slot() == Some(0)
    }
}
