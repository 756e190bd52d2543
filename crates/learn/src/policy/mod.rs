//! From the candidates' features to a choice. Nothing here knows of slots or acts.

mod choices;
mod explore;
mod file;
mod function;
mod gaussian;
mod inputs;
mod layout;
mod network;
mod recogniser;
mod root;
mod vector;

pub use choices::{Choices, Features};
pub use explore::{BOLD, CAUTIOUS, around, by_uncertainty, sample};
pub use file::{Parameters, PolicyFile, PolicyFileError};
pub use function::{Linear, QFunction, Sigma};
pub use gaussian::{Gaussian, triangle};
pub use inputs::Inputs;
pub use layout::{Layout, Names};
pub use network::Network;
pub use recogniser::{LabelledList, Labels, Meant, Recogniser, Sighting, WordHash};
pub use root::Root;
pub use vector::{TILE, add_scaled, are_sound, best, dot, vectorised, weighted_sum};

use smallvec::SmallVec;

/// One number for each candidate.
pub type PerCandidate = SmallVec<f64, 12>;

/// The circumstances of a choice.
#[derive(Clone, Copy, Debug)]
pub struct Occasion {
    /// The same for every turn of a dialogue.
    pub seed: u64,
    pub explore: bool,
}

#[derive(Clone, Debug)]
pub struct Appraisal {
    pub values: PerCandidate,
    /// How likely each candidate is to be chosen.
    pub probabilities: PerCandidate,
    /// Stored with the choice and given back to the learner, for a policy that is one of several variants.
    pub variant: u32,
}

impl Appraisal {
    /// Always the candidate of the highest value.
    pub fn greedy(values: PerCandidate) -> Self {
        Self { probabilities: around(best(&values), values.len(), 0.0), values, variant: 0 }
    }
}

pub trait Policy: Send + Sync {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal;

    /// The standard deviation of a candidate's value, or 0 for a policy that keeps none.
    fn deviation(&self, _choices: &Choices, _candidate: usize) -> f64 {
        0.0
    }

    /// What its version has learnt of the speech recogniser, if anything.
    fn recogniser(&self) -> Option<&Recogniser> {
        None
    }
}
