//! ε-greedy and bonus-greedy exploration, around any learner.

use serde::Deserialize;

use super::{Episode, Learner, Refusal, Update, range};
use crate::policy::{Appraisal, Choices, Occasion, Parameters, PerCandidate, Policy, around, best};

/// The measure of doubt that earns a bonus.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Doubt {
    /// As in the thesis.
    Variance,
    /// As in the 2012 paper.
    Deviation,
}

/// β · doubt / (β₀ + doubt), where success is worth 20 (thesis, equation 3.37).
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Bonus {
    #[serde(deserialize_with = "range::positive")]
    beta: f64,
    #[serde(deserialize_with = "range::positive")]
    beta0: f64,
    doubt: Doubt,
}

impl Default for Bonus {
    /// Two deviations while they are small, and never more than four turns are worth.
    fn default() -> Self {
        Self { beta: 4.0, beta0: 2.0, doubt: Doubt::Deviation }
    }
}

impl Bonus {
    fn at(self, deviation: f64) -> f64 {
        let doubt = match self.doubt {
            Doubt::Variance => deviation * deviation,
            Doubt::Deviation => deviation,
        };
        self.beta * doubt / (self.beta0 + doubt)
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Exploration {
    /// This share of choices is made at random (thesis, equation 3.11).
    EpsilonGreedy(f64),
    /// The choice is the best by value plus bonus. `scale` is the worth of success, over 20.
    BonusGreedy { bonus: Bonus, scale: f64 },
}

/// A learner that explores in this way, in place of its own.
pub struct Exploring {
    pub learner: Box<dyn Learner>,
    pub exploration: Exploration,
}

impl Policy for Exploring {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        let greedy = self.learner.appraise(choices, Occasion { explore: false, ..occasion });
        if !occasion.explore || choices.len() == 1 {
            return greedy;
        }
        let probabilities = match self.exploration {
            Exploration::EpsilonGreedy(epsilon) => around(best(&greedy.values), choices.len(), epsilon),
            Exploration::BonusGreedy { bonus, scale } => {
                let hope = |(candidate, value)| value + scale * bonus.at(self.deviation(choices, candidate) / scale);
                let hopes: PerCandidate = greedy.values.iter().enumerate().map(hope).collect();
                around(best(&hopes), choices.len(), 0.0)
            }
        };
        Appraisal { probabilities, ..greedy }
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        self.learner.deviation(choices, candidate)
    }
}

impl Learner for Exploring {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        self.learner.learn(episode)
    }

    fn parameters(&self) -> Parameters {
        self.learner.parameters()
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        self.learner.restore(parameters)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::learn::tests::two_steps;
    use crate::learn::{Ktd, KtdSettings};
    use crate::policy::Gaussian;

    /// Left is surely worth 1; right is worth 0, give or take 3.
    fn probabilities(exploration: Exploration, explore: bool) -> Vec<f64> {
        let belief =
            Gaussian::from_lower(vec![0.0, 1.0, 0.0, 0.0, 0.0], |i, j| if (i, j) == (3, 3) { 9.0 } else { 0.0 });
        let learner = Box::new(Ktd::new(Arc::new(belief), KtdSettings::default()));
        let occasion = Occasion { seed: 0, explore };
        Exploring { learner, exploration }.appraise(&two_steps(0, 0).steps[0].choices, occasion).probabilities.to_vec()
    }

    #[test]
    fn epsilon_is_spread_evenly_and_only_while_exploring() {
        assert_eq!(probabilities(Exploration::EpsilonGreedy(0.5), true), [0.75, 0.25]);
        assert_eq!(probabilities(Exploration::EpsilonGreedy(0.5), false), [1.0, 0.0]);
    }

    #[test]
    fn a_doubtful_candidate_is_tried_when_its_bonus_covers_its_gap() {
        let by = |doubt| Exploration::BonusGreedy { bonus: Bonus { beta: 2.0, beta0: 4.0, doubt }, scale: 1.0 };
        assert_eq!(probabilities(by(Doubt::Variance), true), [0.0, 1.0], "18/13 is above 1");
        assert_eq!(probabilities(by(Doubt::Deviation), true), [1.0, 0.0], "6/7 is not");
    }
}
