//! The settings of the default learner, which offline retraining shares.

use serde::Deserialize;

/// What the filter takes a transition to have measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Observation {
    /// Q(s,a), against a λ-return that is held fixed. Unbiased when the next state is random.
    #[default]
    FixedPoint,
    /// The reward, as Q(s,a) − γ max Q(s′,·), by the unscented transform: the published form.
    Unscented,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct KtdSettings {
    pub observation: Observation,
    /// γ
    pub discount: f64,
    /// λ
    pub lambda: f64,
    /// The variance of a target about the true value, where success is worth 20. The default filter only starts from it.
    pub noise: f64,
    /// How far the covariance relaxes toward its prior after each dialogue.
    pub evolution: f64,
}

impl Default for KtdSettings {
    fn default() -> Self {
        Self { observation: Observation::FixedPoint, discount: 0.99, lambda: 0.8, noise: 16.0, evolution: 3e-4 }
    }
}

impl KtdSettings {
    /// The name of a setting that is out of range, and what it should be.
    pub fn fault(&self) -> Option<(&'static str, &'static str)> {
        let shares = [("discount", self.discount), ("lambda", self.lambda), ("evolution", self.evolution)];
        let share = shares
            .iter()
            .find(|(_, share)| !(0.0..=1.0).contains(share))
            .map(|(name, _)| (*name, "a number from 0 to 1"));
        share.or((!(1e-6..1e12).contains(&self.noise)).then_some(("noise", "a number above 0")))
    }
}
