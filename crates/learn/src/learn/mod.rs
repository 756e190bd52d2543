//! From episodes to a better policy. Nothing here knows of slots or acts.

mod batch;
mod episode;
pub mod evaluate;
mod exploring;
mod first_order;
mod gp;
mod kalman;
mod ktd;
pub mod lspi;
mod noise;
pub mod range;
mod settings;
mod swarm;
#[cfg(test)]
mod tests;
mod unscented;

pub use batch::BatchLspi;
pub use episode::{Ending, Episode, Step};
pub use exploring::{Bonus, Exploration, Exploring};
pub use first_order::{FirstOrder, FirstOrderSettings};
pub use gp::{GpSarsa, GpSettings};
pub use ktd::Ktd;
pub use settings::{KtdSettings, Observation};
pub use swarm::{Swarm, SwarmSettings};
pub use unscented::Unscented;

use crate::policy::{Parameters, Policy};

/// Whose values are learnt (thesis, equation 5.2).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// The best policy's, whoever acted: off-policy, like Q-learning.
    Optimal,
    /// Those of the policy that acted: on-policy, like SARSA.
    Followed,
}

impl Target {
    /// The candidate whose value stands for the `next` state's, or `None` for whichever is best.
    fn successor(self, next: &Step) -> Option<usize> {
        next.chosen.filter(|_| self == Self::Followed).map(usize::from)
    }
}

/// What learning from one episode came to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Update {
    pub transitions: usize,
    /// The sum of the innovations' sizes: how far the targets were from the predictions.
    pub innovation: f64,
    /// The sum of the predictions' standard deviations.
    pub uncertainty: f64,
}

impl Update {
    /// Counts one transition, unless its innovation or its prediction's variance is not finite.
    fn note(&mut self, innovation: f64, variance: f64) -> Result<(), Refusal> {
        if !(innovation.is_finite() && variance.is_finite()) {
            return Err(Refusal::NonFinite);
        }
        if variance < 0.0 {
            return Err(Refusal::Indefinite);
        }
        self.transitions += 1;
        self.innovation += innovation.abs();
        self.uncertainty += variance.sqrt();
        Ok(())
    }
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
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal>;

    fn parameters(&self) -> Parameters;

    /// Goes on from saved parameters, or says why they do not fit.
    fn restore(&mut self, parameters: &Parameters) -> Result<(), String>;
}

/// Offline learning: shows a learner every episode of a log, and returns how many it refused.
pub fn replay(learner: &mut dyn Learner, log: &dyn lspi::Log) -> std::io::Result<usize> {
    let mut refused = 0;
    for part in 0..log.parts() {
        log.read(part, &mut |episode| refused += usize::from(learner.learn(episode).is_err()))?;
    }
    Ok(refused)
}
