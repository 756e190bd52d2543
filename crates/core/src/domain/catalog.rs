//! The rows that a search runs over, stored by column and indexed by value.

use std::borrow::Cow;
use std::ops::Range;

use roaring::RoaringBitmap;

use super::range_index::RangeIndex;
use super::{Domain, DomainError, Interval, Measure, Table, ValueId, Vocabulary};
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
    /// In place of that, for a typed column.
    ranges: Option<RangeIndex>,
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

    /// Gives a column a type. Its values, with those `listed`, take their one written form and are numbered in rising
    /// order. Fails with the first row whose cell is not of the type, and that cell.
    pub(super) fn order_by(&mut self, column: usize, measure: Measure, listed: Vec<f64>) -> Result<(), (usize, Text)> {
        let column = &mut self.columns[column];
        let size = |(id, cell): (ValueId, &Text)| {
            let row = || column.cells.iter().take_while(|&&other| other != id).count();
            measure.read(cell).ok_or_else(|| (row(), cell.clone()))
        };
        let by_old_id: Vec<f64> = (0..).zip(column.vocabulary.spellings()).map(size).collect::<Result<_, _>>()?;
        let mut sizes = [&by_old_id[..], &listed].concat();
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        column.vocabulary = Vocabulary::default();
        for &size in &sizes {
            column.vocabulary.add(&measure.write(size));
        }
        for id in column.cells.iter_mut().filter(|id| **id != EMPTY) {
            *id = sizes.partition_point(|&size| size < by_old_id[*id as usize]) as ValueId;
        }
        column.ranges = Some(RangeIndex::new(sizes, &column.cells));
        Ok(())
    }

    /// Makes a column searchable, unless its type has. Its vocabulary must be complete.
    pub(super) fn build_index(&mut self, column: usize) {
        let column = &mut self.columns[column];
        if column.ranges.is_some() {
            return;
        }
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

    /// The rows with some values of a searchable column: a range of them if it is typed, and otherwise one.
    pub fn rows_with(&self, column: usize, ids: Range<ValueId>) -> Cow<'_, Rows> {
        let column = &self.columns[column];
        match &column.ranges {
            Some(ranges) => Cow::Owned(ranges.rows(ids)),
            None => Cow::Borrowed(&column.index[ids.start as usize]),
        }
    }

    pub(super) fn ids_within(&self, column: usize, interval: Interval) -> Option<Range<ValueId>> {
        Some(self.columns[column].ranges.as_ref()?.ids(interval))
    }

    /// Of the values that `rows` have within an interval, the nearest to its lower bound, or else to its upper one.
    pub fn nearest(&self, column: usize, interval: Interval, rows: &Rows) -> Option<ValueId> {
        let ranges = self.columns[column].ranges.as_ref()?;
        self.value_id(ranges.extreme(rows, ranges.ids(interval), interval.lower.is_none())?, column)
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
