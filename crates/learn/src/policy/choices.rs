//! The candidates of one turn as feature vectors: a block common to all, and a block for each one's kind.

use serde::{Deserialize, Serialize};

use super::{Layout, PerCandidate, weighted_sum};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Block {
    kind: u16,
    /// Where its weights start.
    offset: u16,
    /// Where its features end in `own`.
    end: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Choices {
    common: Vec<f32>,
    blocks: Vec<Block>,
    own: Vec<f32>,
}

/// One candidate's φ: zero but for `common` at the start and `own` at `offset`.
#[derive(Clone, Copy, Debug)]
pub struct Features<'a> {
    pub common: &'a [f32],
    pub kind: usize,
    pub offset: usize,
    pub own: &'a [f32],
}

impl Choices {
    pub fn new(common: Vec<f32>) -> Self {
        Self { common, blocks: Vec::with_capacity(10), own: Vec::with_capacity(200) }
    }

    /// Adds a candidate. Features that it leaves off the end of its block are 0.
    pub fn push(&mut self, layout: &Layout, kind: usize, features: impl IntoIterator<Item = f32>) {
        let start = self.own.len();
        self.own.extend(features);
        debug_assert!(self.own.len() - start <= layout.kinds[kind].1, "too many features for {}", layout.kinds[kind].0);
        self.blocks.push(Block { kind: kind as u16, offset: layout.offset(kind) as u16, end: self.own.len() as u32 });
    }

    /// Adds a candidate of another list, unless it is here already, and returns its position.
    pub fn adopt(&mut self, other: Features<'_>) -> usize {
        let known = self.iter().position(|known| (known.kind, known.own) == (other.kind, other.own));
        known.unwrap_or_else(|| {
            self.push_placed(other.kind as u16, other.offset as u16, other.own);
            self.blocks.len() - 1
        })
    }

    /// Adds a candidate whose weights start at `offset`, for when its layout is not at hand.
    pub fn push_placed(&mut self, kind: u16, offset: u16, features: &[f32]) {
        self.own.extend(features);
        self.blocks.push(Block { kind, offset, end: self.own.len() as u32 });
    }

    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn common(&self) -> &[f32] {
        &self.common
    }

    pub fn get(&self, candidate: usize) -> Features<'_> {
        let start = candidate.checked_sub(1).map_or(0, |before| self.blocks[before].end);
        let Block { kind, offset, end } = self.blocks[candidate];
        Features {
            common: &self.common,
            kind: kind.into(),
            offset: offset.into(),
            own: &self.own[start as usize..end as usize],
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Features<'_>> {
        (0..self.len()).map(|candidate| self.get(candidate))
    }

    /// φᵀθ for every candidate.
    pub fn values(&self, weights: &[f64]) -> PerCandidate {
        let common = weighted_sum(&self.common, weights);
        self.iter().map(|features| common + weighted_sum(features.own, &weights[features.offset..])).collect()
    }

    /// Whether every candidate's features can be read, whatever the layout.
    pub fn is_whole(&self) -> bool {
        self.blocks.is_sorted_by_key(|block| block.end)
            && self.blocks.last().is_none_or(|last| last.end as usize <= self.own.len())
    }

    /// Whether these are well-formed features of `layout`. Check whatever comes from a file.
    pub fn fits(&self, layout: &Layout) -> bool {
        let mut start = 0;
        let block_fits = |block: &Block| {
            let (kind, length) =
                (usize::from(block.kind), block.end.checked_sub(std::mem::replace(&mut start, block.end)));
            let has_room =
                layout.kinds.get(kind).zip(length).is_some_and(|((_, width), length)| length as usize <= *width);
            has_room && usize::from(block.offset) == layout.offset(kind) && block.end as usize <= self.own.len()
        };
        let is_finite = self.common.iter().chain(&self.own).all(|feature| feature.is_finite());
        !self.is_empty() && self.common.len() == layout.common && self.blocks.iter().all(block_fits) && is_finite
    }
}

impl<'a> Features<'a> {
    /// The common block and its own, each with the index of its first weight.
    #[inline(always)]
    pub fn blocks(&self) -> [(usize, &'a [f32]); 2] {
        [(0, self.common), (self.offset, self.own)]
    }

    /// The entries of φ that are not zero.
    pub fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.common.iter().enumerate().chain((self.offset..).zip(self.own));
        all.filter(|(_, feature)| **feature != 0.0).map(|(index, &feature)| (index, feature.into()))
    }

    /// The same as plain loops, for the hottest code.
    #[inline(always)]
    pub fn for_each_entry(&self, mut visit: impl FnMut(usize, f64)) {
        for (start, features) in self.blocks() {
            for (index, &feature) in features.iter().enumerate() {
                if feature != 0.0 {
                    visit(start + index, feature.into());
                }
            }
        }
    }

    #[inline(always)]
    pub fn dot(&self, weights: &[f64]) -> f64 {
        weighted_sum(self.common, weights) + weighted_sum(self.own, &weights[self.offset..])
    }

    /// vector += scale · φ
    #[inline(always)]
    pub fn add_to(&self, vector: &mut [f64], scale: f64) {
        for (start, features) in self.blocks() {
            vector[start..].iter_mut().zip(features).for_each(|(entry, &feature)| *entry += scale * f64::from(feature));
        }
    }
}
