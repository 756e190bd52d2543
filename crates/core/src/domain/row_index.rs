//! The index of a column, which finds the rows with any run of its values without reading them one by one.

use std::ops::Range;

use super::{Row, Rows, ValueId};

/// Each costs a bit a row. With this many, a million rows are never more than 8,000 from one.
const CHECKPOINTS: usize = 64;
/// A small catalog needs few.
const SHORTEST_STEP: usize = 64;

#[derive(Debug, Default)]
pub(super) struct RowIndex {
    /// The rows that have a value, in order of its id.
    order: Vec<Row>,
    /// Where each value's rows begin in `order`, and then its end.
    starts: Vec<u32>,
    /// The rows of `order[..n * step]`. A row that comes twice cancels out, so a list is asked for one value at a time.
    checkpoints: Vec<Rows>,
    step: usize,
}

impl RowIndex {
    pub fn new(height: usize, values: usize, mut cells: Vec<(ValueId, Row)>) -> Self {
        cells.sort_unstable();
        cells.dedup();
        let starts = (0..=values).map(|value| cells.partition_point(|&(id, _)| (id as usize) < value) as u32).collect();
        let order = Vec::from_iter(cells.iter().map(|&(_, row)| row));
        let step = order.len().div_ceil(CHECKPOINTS).max(SHORTEST_STEP);
        let mut reached = Rows::none_of(height);
        let mut checkpoints = vec![reached.clone()];
        for rows in order.chunks(step) {
            reached.toggle(rows);
            checkpoints.push(reached.clone());
        }
        Self { order, starts, checkpoints, step }
    }

    fn positions(&self, ids: Range<ValueId>) -> Range<usize> {
        self.starts[ids.start as usize] as usize..self.starts[ids.end as usize] as usize
    }

    pub fn listed(&self, ids: Range<ValueId>) -> &[Row] {
        &self.order[self.positions(ids)]
    }

    /// The difference of the checkpoints nearest to the two ends, mended by the rows between each and its end.
    pub fn rows(&self, ids: Range<ValueId>) -> Rows {
        let Range { start, end } = self.positions(ids);
        let mut rows = self.checkpoints[0].clone();
        if end - start <= self.step / 2 {
            rows.toggle(&self.order[start..end]);
            return rows;
        }
        for end in [start, end] {
            let checkpoint = (end + self.step / 2) / self.step;
            let reached = (checkpoint * self.step).min(self.order.len());
            rows ^= &self.checkpoints[checkpoint];
            rows.toggle(&self.order[end.min(reached)..end.max(reached)]);
        }
        rows
    }

    /// The one of `rows` with the lowest of these values, or with the highest.
    pub fn extreme(&self, rows: &Rows, ids: Range<ValueId>, is_highest: bool) -> Option<Row> {
        let Range { start, end } = self.positions(ids);
        let mut stretches = Vec::from_iter(start / self.step..end.div_ceil(self.step));
        if is_highest {
            stretches.reverse();
        }
        let scan = |stretch: usize| {
            let within = &self.order[start.max(stretch * self.step)..end.min((stretch + 1) * self.step)];
            let mut found = within.iter().copied().filter(|&row| rows.contains(row));
            if is_highest { found.next_back() } else { found.next() }
        };
        let is_met_within = |one: usize, other: usize| {
            rows.meets_difference(&self.checkpoints[one.min(other)], &self.checkpoints[one.max(other) + 1])
        };
        // The first stretch may reach past the values, so it alone has to be read.
        let (&first, rest) = stretches.split_first()?;
        scan(first).or_else(|| scan(*rest.get(rest.partition_point(|&last| !is_met_within(rest[0], last)))?))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    const VALUES: u32 = 40;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ranges_and_their_extremes_agree_with_a_plain_scan(
            cells in prop::collection::vec(0..VALUES + 5, 1..700),
            ends in (0..=VALUES, 0..=VALUES),
            among in prop::collection::vec(0..700_u32, 0..30),
        ) {
            let held = cells.iter().copied().zip(0..).filter(|(id, _)| *id < VALUES);
            let index = RowIndex::new(cells.len(), VALUES as usize, held.collect());
            let ids = ends.0.min(ends.1)..ends.0.max(ends.1);
            let cell = |row: Row| cells[row as usize];
            let scanned = Vec::from_iter((0..cells.len() as Row).filter(|&row| ids.contains(&cell(row))));
            prop_assert_eq!(&Vec::from_iter(index.rows(ids.clone()).iter()), &scanned);

            let among = Rows::from_iter(among);
            let values = || scanned.iter().copied().filter(|&row| among.contains(row)).map(cell);
            prop_assert_eq!(index.extreme(&among, ids.clone(), false).map(cell), values().min());
            prop_assert_eq!(index.extreme(&among, ids.clone(), true).map(cell), values().max());
        }
    }
}
