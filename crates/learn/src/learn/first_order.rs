//! SARSA and Q-learning on a linear value function: θ ← θ + αδφ (thesis, equations 3.19 and 3.25).

use serde::Deserialize;

use super::{Episode, Learner, Refusal, Target, Update, range};
use crate::policy::{Appraisal, Choices, Occasion, Parameters, Policy, are_sound, best};

/// How far a step goes toward its target when no rate is set.
const SHARE_OF_THE_WAY: f64 = 0.05;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FirstOrderSettings {
    /// γ
    #[serde(deserialize_with = "range::share")]
    pub discount: f64,
    /// α. Without it, each step goes a fixed share of the way to its target, whatever the size of the features.
    #[serde(deserialize_with = "range::some_positive")]
    pub rate: Option<f64>,
}

impl Default for FirstOrderSettings {
    fn default() -> Self {
        Self { discount: 0.99, rate: None }
    }
}

#[derive(Clone)]
pub struct FirstOrder {
    weights: Vec<f64>,
    settings: FirstOrderSettings,
    target: Target,
}

impl FirstOrder {
    pub fn new(weights: Vec<f64>, settings: FirstOrderSettings, target: Target) -> Self {
        Self { weights, settings, target }
    }
}

impl Policy for FirstOrder {
    fn appraise(&self, choices: &Choices, _: Occasion) -> Appraisal {
        Appraisal::greedy(choices.values(&self.weights))
    }
}

impl Learner for FirstOrder {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        let FirstOrderSettings { discount, rate } = self.settings;
        let (mut weights, mut update) = (self.weights.clone(), Update::default());
        for (step, reward, next) in episode.backwards(discount) {
            let Some(taken) = step.taken() else { continue };
            let future = next.map_or(0.0, |next| {
                let values = next.choices.values(&weights);
                values[self.target.successor(next).unwrap_or_else(|| best(&values))]
            });
            let difference = reward + discount * future - taken.dot(&weights);
            update.note(difference, 0.0)?;
            // A rate of 1/φᵀφ lands on the target, and a higher one would step past it.
            let exact = taken.entries().map(|(_, feature)| feature * feature).sum::<f64>().max(1e-6).recip();
            taken.add_to(&mut weights, rate.map_or(SHARE_OF_THE_WAY * exact, |rate| rate.min(exact)) * difference);
        }
        if !are_sound(&weights) {
            return Err(Refusal::NonFinite);
        }
        self.weights = weights;
        Ok(update)
    }

    fn parameters(&self) -> Parameters {
        Parameters { mean: self.weights.clone(), ..Parameters::default() }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        if parameters.mean.len() != self.weights.len() || !are_sound(&parameters.mean) {
            return Err(format!("expected {} finite weights", self.weights.len()));
        }
        self.weights.clone_from(&parameters.mean);
        Ok(())
    }
}
