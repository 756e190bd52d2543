//! The index of a typed column, which finds the rows in any range of values without reading them one by one.

use std::ops::Range;

use super::{Interval, Row, Rows, ValueId};

/// Each costs a bit a row. With this many, a million rows are never more than 8,000 from one.
const CHECKPOINTS: usize = 64;

/// The column's values are numbered in rising order, so a range of values is a range of ids.
#[derive(Debug)]
pub(super) struct RangeIndex {
    /// The size of each value.
    sizes: Vec<f64>,
    /// The rows that have a value, in order of it.
    order: Vec<Row>,
    /// Where each value's rows begin in `order`, and then its end.
    starts: Vec<u32>,
    /// The rows of `order[..n * step]`, a bit each.
    checkpoints: Vec<Vec<u8>>,
    step: usize,
}

fn toggle(bits: &mut [u8], rows: &[Row]) {
    for &row in rows {
        bits[row as usize / 8] ^= 1 << (row % 8);
    }
}

impl RangeIndex {
    /// A cell that is no index into `sizes` is empty.
    pub fn new(sizes: Vec<f64>, cells: &[ValueId]) -> Self {
        let id = |row: &Row| cells[*row as usize] as usize;
        let mut order: Vec<Row> = (0..cells.len() as Row).filter(|row| id(row) < sizes.len()).collect();
        order.sort_by_key(id);
        let starts = (0..=sizes.len()).map(|value| order.partition_point(|row| id(row) < value) as u32).collect();
        let step = order.len().div_ceil(CHECKPOINTS).max(1);
        let mut bits = vec![0; cells.len().div_ceil(8)];
        let mut checkpoints = vec![bits.clone()];
        for rows in order.chunks(step) {
            toggle(&mut bits, rows);
            checkpoints.push(bits.clone());
        }
        Self { sizes, order, starts, checkpoints, step }
    }

    pub fn ids(&self, wanted: Interval) -> Range<ValueId> {
        let start = self.sizes.partition_point(|&size| wanted.lower.is_some_and(|it| !it.op.holds(size, it.size)));
        let end = self.sizes.partition_point(|&size| wanted.upper.is_none_or(|it| it.op.holds(size, it.size)));
        start as ValueId..end.max(start) as ValueId
    }

    pub fn all(&self) -> Range<ValueId> {
        0..self.sizes.len() as ValueId
    }

    fn positions(&self, ids: Range<ValueId>) -> Range<usize> {
        self.starts[ids.start as usize] as usize..self.starts[ids.end as usize] as usize
    }

    pub fn rows(&self, ids: Range<ValueId>) -> Rows {
        self.rows_at(self.positions(ids))
    }

    /// The difference of the checkpoints nearest to the two ends, mended by the rows between each and its end.
    fn rows_at(&self, positions: Range<usize>) -> Rows {
        let ends = [positions.start, positions.end];
        let nearest = ends.map(|end| (end + self.step / 2) / self.step);
        let [first, last] = nearest.map(|checkpoint| &self.checkpoints[checkpoint]);
        let mut bits: Vec<u8> = first.iter().zip(last).map(|(first, last)| first ^ last).collect();
        for (end, checkpoint) in ends.into_iter().zip(nearest) {
            let reached = (checkpoint * self.step).min(self.order.len());
            toggle(&mut bits, &self.order[end.min(reached)..end.max(reached)]);
        }
        Rows::from_lsb0_bytes(0, &bits)
    }

    /// The one of `rows` with the lowest of these values, or with the highest.
    pub fn extreme(&self, rows: &Rows, ids: Range<ValueId>, is_highest: bool) -> Option<Row> {
        let mut left = self.positions(ids);
        // It is nearly always close to the end, so the stretch that is tried starts short and grows.
        let mut reach = self.step;
        while !left.is_empty() {
            let length = reach.min(left.len());
            let (near, far) = match is_highest {
                true => (left.end - length..left.end, left.start..left.end - length),
                false => (left.start..left.start + length, left.start + length..left.end),
            };
            if rows.is_disjoint(&self.rows_at(near.clone())) {
                left = far;
                reach *= 2;
            } else if length > self.step {
                left = near;
                reach = length.div_ceil(2);
            } else {
                let mut found = self.order[near].iter().copied().filter(|&row| rows.contains(row));
                return if is_highest { found.next_back() } else { found.next() };
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::act::Op;
    use crate::domain::Measure;
    use crate::domain::interval::Bound;
    use crate::testing::seeded;

    const VALUES: u32 = 40;

    fn bound(ops: [Op; 2]) -> impl Strategy<Value = Option<Bound>> {
        let bound = |(op, halves): (Op, i32)| Bound { op, size: f64::from(halves) / 2.0 };
        prop::option::of((prop::sample::select(ops.to_vec()), -4..2 * VALUES as i32 + 4).prop_map(bound))
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn ranges_and_their_extremes_agree_with_a_plain_scan(
            cells in prop::collection::vec(0..VALUES + 5, 1..700),
            lower in bound([Op::Above, Op::AtLeast]),
            upper in bound([Op::Below, Op::AtMost]),
            among in prop::collection::vec(0..700_u32, 0..30),
        ) {
            let index = RangeIndex::new((0..VALUES).map(f64::from).collect(), &cells);
            let wanted = Interval { measure: Measure::Number, lower, upper };
            let cell = |row: Row| cells[row as usize];
            let meets = |&row: &Row| cell(row) < VALUES && wanted.admits(cell(row).into());
            let scanned: Rows = (0..cells.len() as Row).filter(meets).collect();
            prop_assert_eq!(&index.rows(index.ids(wanted)), &scanned);

            let among = Rows::from_iter(among);
            let values = || (&among & &scanned).into_iter().map(cell);
            prop_assert_eq!(index.extreme(&among, index.ids(wanted), false).map(cell), values().min());
            prop_assert_eq!(index.extreme(&among, index.ids(wanted), true).map(cell), values().max());
        }
    }
}
