//! Sets of a catalog's rows, a bit each.

use std::ops::{BitAndAssign, BitOrAssign, BitXorAssign, SubAssign};

use fixedbitset::FixedBitSet;

/// A row's position. It is valid for one loaded catalog, so it is never stored.
pub type Row = u32;

/// It is not compressed: a range's rows lie all over a catalog, and packing them costs more than all that is done with them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rows(FixedBitSet);

impl Rows {
    /// The empty set, with room for a catalog of `height` rows.
    pub(super) fn none_of(height: usize) -> Self {
        Self(FixedBitSet::with_capacity(height))
    }

    pub(super) fn toggle(&mut self, rows: &[Row]) {
        rows.iter().for_each(|&row| self.0.toggle(row as usize));
    }

    pub fn remove(&mut self, rows: &[Row]) {
        rows.iter().for_each(|&row| self.0.remove(row as usize));
    }

    pub fn contains(&self, row: Row) -> bool {
        self.0.contains(row as usize)
    }

    pub fn count(&self) -> u64 {
        self.0.count_ones(..) as u64
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_clear()
    }

    pub fn is_disjoint(&self, other: &Self) -> bool {
        self.0.is_disjoint(&other.0)
    }

    /// Whether any of these rows is in just one of two other sets.
    pub(super) fn meets_difference(&self, first: &Self, second: &Self) -> bool {
        let words = self.0.as_slice().iter().zip(first.0.as_slice()).zip(second.0.as_slice());
        words.fold(0, |any, ((own, first), second)| any | own & (first ^ second)) != 0
    }

    pub fn iter(&self) -> impl Iterator<Item = Row> {
        self.0.ones().map(|row| row as Row)
    }

    /// Rows at even steps through a set that is not empty; a small set's rows repeat.
    pub fn spread<const N: usize>(&self) -> [Row; N] {
        const STRETCH: usize = 4096;
        let stretch = |index: usize| index * STRETCH..self.0.len().min((index + 1) * STRETCH);
        let counts = (0..self.0.len().div_ceil(STRETCH)).map(|index| self.0.count_ones(stretch(index)));
        let counts = smallvec::SmallVec::<usize, 4>::from_iter(counts);
        let total: usize = counts.iter().sum();
        std::array::from_fn(|n| {
            let (index, rank) = locate(counts.iter().copied(), n * total / N)?;
            let first = index * STRETCH / usize::BITS as usize;
            let words = &self.0.as_slice()[first..];
            let (index, rank) = locate(words.iter().map(|word| word.count_ones() as usize), rank)?;
            let word = (0..rank).fold(words[index], |word, _| word & (word - 1));
            Some((first + index) as Row * usize::BITS + word.trailing_zeros())
        })
        .map(Option::unwrap_or_default)
    }
}

/// Which of some runs of these lengths holds the item at `rank`, and its rank there.
fn locate(lengths: impl Iterator<Item = usize>, mut rank: usize) -> Option<(usize, usize)> {
    for (index, length) in lengths.enumerate() {
        let Some(further) = rank.checked_sub(length) else { return Some((index, rank)) };
        rank = further;
    }
    None
}

impl FromIterator<Row> for Rows {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Self {
        Self(rows.into_iter().map(|row| row as usize).collect())
    }
}

impl BitAndAssign<&Self> for Rows {
    fn bitand_assign(&mut self, other: &Self) {
        self.0.intersect_with(&other.0);
    }
}

impl BitOrAssign<&Self> for Rows {
    fn bitor_assign(&mut self, other: &Self) {
        self.0.union_with(&other.0);
    }
}

impl BitXorAssign<&Self> for Rows {
    fn bitxor_assign(&mut self, other: &Self) {
        self.0.symmetric_difference_with(&other.0);
    }
}

impl SubAssign<&Self> for Rows {
    fn sub_assign(&mut self, other: &Self) {
        self.0.difference_with(&other.0);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_spread_takes_even_steps(rows in prop::collection::btree_set(0..20_000_u32, 1..300)) {
            let rows = Vec::from_iter(rows);
            let expected: [Row; 16] = std::array::from_fn(|n| rows[n * rows.len() / 16]);
            prop_assert_eq!(Rows::from_iter(rows).spread(), expected);
        }
    }
}
