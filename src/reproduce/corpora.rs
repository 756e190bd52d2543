//! The experiments that learn from a corpus.

use super::Experiment;

pub(super) const EXPERIMENTS: &[Experiment] = &[];
