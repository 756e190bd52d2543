//! From episodes to a better policy. Nothing here knows of slots or acts.

mod episode;
pub mod evaluate;
mod kalman;
mod ktd;
pub mod lspi;
mod settings;
mod unscented;

pub use episode::{Ending, Episode, Step};
pub use ktd::Ktd;
pub use settings::{KtdSettings, Observation};

use crate::policy::{Parameters, Policy};

/// What learning from one episode came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lesson {
    pub transitions: usize,
    /// The sum of the innovations' sizes: how far the targets were from the predictions.
    pub innovation: f64,
    /// The sum of the predictions' standard deviations.
    pub uncertainty: f64,
}

/// Why an update was not made. The learner is as it was before the episode.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("the update was not finite")]
    NonFinite,
    #[error("the update would leave the covariance indefinite")]
    Indefinite,
}

pub trait Learner: Policy {
    fn learn(&mut self, episode: &Episode) -> Result<Lesson, Refusal>;

    fn parameters(&self) -> Parameters;

    /// Goes on from saved parameters, or says why they do not fit.
    fn restore(&mut self, parameters: &Parameters) -> Result<(), String>;
}
