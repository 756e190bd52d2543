//! The rows that a search runs over, stored by column and indexed by value.

use std::ops::Range;

use super::cells::{Cell, listed};
use super::row_index::RowIndex;
use super::{Domain, DomainError, Interval, Measure, Row, Rows, Table, ValueId, Vocabulary};
use crate::act::Text;

const EMPTY: ValueId = ValueId::MAX;

#[derive(Debug, Default)]
struct Column {
    vocabulary: Vocabulary,
    cells: Vec<ValueId>,
    /// Built for the columns that callers search by.
    index: RowIndex,
    /// Set for a typed column. The values that have a size come first, in rising order.
    sizes: Option<Vec<f64>>,
    /// Set if cells list several values. `cells` are then places in this, and not in the vocabulary.
    lists: Option<Vec<List>>,
}

#[derive(Debug)]
struct List {
    text: Text,
    values: Vec<ValueId>,
}

impl Column {
    fn values(&self, row: Row) -> &[ValueId] {
        match (&self.cells[row as usize], &self.lists) {
            (&EMPTY, _) => &[],
            (&place, Some(lists)) => &lists[place as usize].values,
            (id, None) => std::slice::from_ref(id),
        }
    }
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
        let all = by_key.iter().copied().collect();
        by_key.sort_by_key(|&row| columns[key].cells[row as usize]);
        Self { columns, key, by_key, all, cut_row: table.cut_row.clone() }
    }

    pub(super) fn vocabulary_mut(&mut self, column: usize) -> &mut Vocabulary {
        &mut self.columns[column].vocabulary
    }

    /// Replaces each of a column's values by the cell at its place in `read`. Any further cells are values that no row has.
    pub(super) fn retype(&mut self, column: usize, read: &[Cell], measure: Option<Measure>) {
        let column = &mut self.columns[column];
        let mut sizes: Vec<f64> = read.iter().filter_map(Cell::size).collect();
        sizes.sort_by(f64::total_cmp);
        sizes.dedup();
        let mut vocabulary = Vocabulary::default();
        for value in sizes.iter().filter_map(|&size| Cell::Size(size).value(measure)) {
            vocabulary.add(&value);
        }
        let new_id = |cell: &Cell| match cell {
            Cell::Size(size) => sizes.partition_point(|other| other < size) as ValueId,
            Cell::Text(text) => vocabulary.add(text),
            Cell::Unknown => EMPTY,
        };
        let new_ids: Vec<ValueId> = read.iter().map(new_id).collect();
        for id in column.cells.iter_mut().filter(|id| **id != EMPTY) {
            *id = new_ids[*id as usize];
        }
        column.vocabulary = vocabulary;
        column.sizes = measure.map(|_| sizes);
    }

    /// Makes each part of a column's cells a value of its own, as `read` takes it.
    pub(super) fn split(&mut self, column: usize, read: impl Fn(&str) -> Cell) {
        let column = &mut self.columns[column];
        let whole = std::mem::take(&mut column.vocabulary);
        let list = |text: &Text| {
            let values = listed(text).filter_map(|part| read(part).value(None));
            List { text: text.clone(), values: values.map(|value| column.vocabulary.add(&value)).collect() }
        };
        column.lists = Some(whole.spellings().iter().map(list).collect());
    }

    /// Makes a column searchable. Its vocabulary must be complete.
    pub(super) fn build_index(&mut self, column: usize) {
        let column = &mut self.columns[column];
        let height = column.cells.len();
        let cells = (0..height as Row).flat_map(|row| column.values(row).iter().map(move |&id| (id, row)));
        column.index = RowIndex::new(height, column.vocabulary.spellings().len(), cells.collect());
    }

    /// How many rows have each of a column's values.
    pub(super) fn counts(&self, column: usize) -> Vec<usize> {
        let mut counts = vec![0; self.vocabulary(column).spellings().len()];
        self.all.iter().flat_map(|row| self.value_ids(row, column)).for_each(|&id| counts[id as usize] += 1);
        counts
    }

    pub fn all(&self) -> &Rows {
        &self.all
    }

    pub fn height(&self) -> usize {
        self.by_key.len()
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

    /// A cell's values, of which only a list has more than one.
    pub fn value_ids(&self, row: Row, column: usize) -> &[ValueId] {
        self.columns[column].values(row)
    }

    /// The first of them.
    pub fn value_id(&self, row: Row, column: usize) -> Option<ValueId> {
        self.value_ids(row, column).first().copied()
    }

    /// A cell as it is said: all of a list, and in a typed column what does not fit as it is written.
    pub fn value(&self, row: Row, column: usize) -> Option<&Text> {
        let id = self.value_id(row, column)?;
        let Column { vocabulary, cells, lists, .. } = &self.columns[column];
        Some(lists.as_ref().map_or_else(|| vocabulary.spelling(id), |lists| &lists[cells[row as usize] as usize].text))
    }

    pub fn name(&self, row: Row) -> &Text {
        self.vocabulary(self.key).spelling(self.columns[self.key].cells[row as usize])
    }

    /// The rows with some values of a searchable column: a range of those that have a size, or one other.
    pub fn rows_with(&self, column: usize, ids: Range<ValueId>) -> Rows {
        self.columns[column].index.rows(ids)
    }

    /// How many of `rows` have one value of a searchable column.
    pub fn count_with(&self, column: usize, id: ValueId, rows: &Rows) -> usize {
        self.columns[column].index.listed(id..id + 1).iter().filter(|&&row| rows.contains(row)).count()
    }

    pub(super) fn ids_within(&self, column: usize, wanted: Interval) -> Option<Range<ValueId>> {
        let sizes = self.columns[column].sizes.as_ref()?;
        let start = sizes.partition_point(|&size| wanted.lower.is_some_and(|it| !it.op.holds(size, it.size)));
        let end = sizes.partition_point(|&size| wanted.upper.is_none_or(|it| it.op.holds(size, it.size)));
        Some(start as ValueId..end.max(start) as ValueId)
    }

    fn sized_ids(&self, column: usize) -> Option<Range<ValueId>> {
        Some(0..self.columns[column].sizes.as_ref()?.len() as ValueId)
    }

    /// Of the values that `rows` have within an interval, the nearest to its lower bound, or else to its upper one.
    pub fn nearest(&self, column: usize, interval: Interval, rows: &Rows) -> Option<ValueId> {
        let ids = self.ids_within(column, interval)?;
        self.value_id(self.columns[column].index.extreme(rows, ids, interval.lower.is_none())?, column)
    }

    /// The lowest value of a typed column that `rows` have, or the highest.
    pub fn extreme(&self, column: usize, rows: &Rows, is_highest: bool) -> Option<ValueId> {
        self.value_id(self.columns[column].index.extreme(rows, self.sized_ids(column)?, is_highest)?, column)
    }

    /// Those of `rows` that have no value to sort by in a typed column.
    pub fn unsortable(&self, column: usize, mut rows: Rows) -> Rows {
        rows -= &self.rows_with(column, self.sized_ids(column).unwrap_or_default());
        rows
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
