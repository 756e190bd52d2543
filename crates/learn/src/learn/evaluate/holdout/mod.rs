//! The live policy against one that holds a random share of the same calls.
//!
//! Each call is weighed by the odds that it was drawn with, so the shares may change at any time, and calls may end in
//! any order. A policy's own value estimates play no part: they are what is on trial.

mod gains;
#[cfg(test)]
mod tests;
mod watch;

pub use gains::Gains;
pub use watch::Watch;

use serde::{Deserialize, Serialize};

use crate::learn::{Ending, Episode};

/// What was seen of a call.
#[derive(Clone, Copy, Debug)]
pub struct Score {
    /// What the outcome added, if it is known.
    pub bonus: Option<f64>,
    /// What the turns added, which is below zero.
    pub turns_reward: f64,
    pub turns: f64,
}

impl From<&Episode> for Score {
    fn from(episode: &Episode) -> Self {
        Self {
            bonus: match episode.ending {
                Ending::Bonus(bonus) => Some(bonus.into()),
                Ending::Estimate(_) => None,
            },
            turns_reward: episode.steps.iter().map(|step| f64::from(step.reward)).sum(),
            turns: episode.steps.len() as f64,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Side {
    Live,
    Control,
    /// A third policy held the call.
    Neither,
}

/// Who held a call, and the chance that each side had of it. Both chances are above zero.
#[derive(Clone, Copy, Debug)]
pub struct Draw {
    pub side: Side,
    pub live_share: f64,
    pub control_share: f64,
}

/// A running mean and variance, over about the last [`Recent::MEMORY`] values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Recent {
    count: f64,
    mean: f64,
    variance: f64,
}

impl Recent {
    const MEMORY: f64 = 300.0;

    fn add(&mut self, value: f64) {
        self.count = (self.count + 1.0).min(Self::MEMORY);
        let gap = value - self.mean;
        self.mean += gap / self.count;
        self.variance += (gap * (value - self.mean) - self.variance) / self.count;
    }
}
