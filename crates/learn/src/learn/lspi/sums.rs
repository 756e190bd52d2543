//! What one pass over a log adds up.

use super::Settings;
use crate::learn::{Episode, Step};
use crate::policy::add_scaled;

/// The p × p matrices go row by row.
pub struct Sums {
    /// Σ φ dᵀ, where d is the λ-weighted sum of the temporal differences of features from here on.
    pub system: Vec<f64>,
    /// Σ φ g, where g is the λ-weighted sum of rewards from here on.
    pub target: Vec<f64>,
    /// Σ φ φᵀ; empty when it is not wanted.
    pub gram: Vec<f64>,
    pub transitions: usize,
    pub changed: usize,
}

impl Sums {
    pub fn zero(width: usize, with_gram: bool) -> Self {
        let gram = vec![0.0; if with_gram { width * width } else { 0 }];
        Self { system: vec![0.0; width * width], target: vec![0.0; width], gram, transitions: 0, changed: 0 }
    }

    pub fn plus(mut self, other: Self) -> Self {
        add_scaled(&mut self.system, 1.0, &other.system);
        add_scaled(&mut self.target, 1.0, &other.target);
        add_scaled(&mut self.gram, 1.0, &other.gram);
        Self { transitions: self.transitions + other.transitions, changed: self.changed + other.changed, ..self }
    }

    /// `choose` gives the target policy's choice at a step, and whether that has just changed.
    #[inline(always)]
    pub fn add(&mut self, episode: &Episode, settings: &Settings, choose: &impl Fn(&Step) -> (usize, bool)) {
        let width = self.target.len();
        let (mut differences, mut rewards) = (vec![0.0; width], 0.0);
        for (step, reward, next) in episode.backwards(settings.discount) {
            let target = next.map(choose);
            let is_linked = match (next.and_then(|next| next.chosen), target) {
                (Some(chosen), Some((choice, _))) => !settings.cuts_traces || usize::from(chosen) == choice,
                _ => false,
            };
            let decay = if is_linked { settings.discount * settings.lambda } else { 0.0 };
            let Some(taken) = step.taken() else { continue };
            differences.iter_mut().for_each(|difference| *difference *= decay);
            rewards = reward + decay * rewards;
            taken.add_to(&mut differences, 1.0);
            if let Some((next, (choice, has_changed))) = next.zip(target) {
                next.choices.get(choice).add_to(&mut differences, -settings.discount);
                self.changed += usize::from(has_changed);
            }
            taken.for_each_entry(
                #[inline(always)]
                |index, feature| {
                    add_scaled(&mut self.system[index * width..][..width], feature, &differences);
                    self.target[index] += feature * rewards;
                    if !self.gram.is_empty() {
                        taken.add_to(&mut self.gram[index * width..], feature);
                    }
                },
            );
            self.transitions += 1;
        }
    }
}
