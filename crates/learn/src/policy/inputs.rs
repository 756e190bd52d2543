//! A candidate as the input of a network: its features, then one unit for each kind of act.

use smallvec::SmallVec;

use super::{Features, Layout};

/// Unlike a linear function's weights, the units for a candidate's own features are shared by all kinds.
#[derive(Clone, Copy, Debug)]
pub struct Inputs {
    common: usize,
    own: usize,
    kinds: usize,
}

impl Inputs {
    pub fn of(layout: &Layout) -> Self {
        let own = layout.kinds.iter().map(|(_, width)| *width).max().unwrap_or(0);
        Self { common: layout.common, own, kinds: layout.kinds.len() }
    }

    pub fn width(self) -> usize {
        self.common + self.own + self.kinds
    }

    /// The units that are not zero.
    pub fn active(self, features: Features<'_>) -> SmallVec<(usize, f64), 16> {
        let act = (self.common + self.own + features.kind, 1.0);
        Features { offset: self.common, ..features }.entries().chain([act]).collect()
    }
}
