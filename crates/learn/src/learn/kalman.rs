//! The Kalman filter over the weights. An episode's corrections are gathered apart, checked, and applied at once.

use std::borrow::Cow;

use super::{Refusal, Update};
use crate::policy::{Features, Gaussian, TILE, add_scaled, triangle, vectorised};

/// Corrections held apart before they are folded into a copy of the covariance.
const MOST_PENDING: usize = 32;
/// An innovation counts for at most this many standard deviations, so that one wild reward cannot wreck the weights.
const HUBER: f64 = 5.0;

/// The filter part-way through an episode: its covariance is `base` less Σ g gᵀ over `gains`.
pub struct Draft<'a> {
    base: Cow<'a, Gaussian>,
    pub mean: Vec<f64>,
    /// Each is padded with zeros to a whole number of tiles.
    gains: Vec<Vec<f64>>,
    update: Update,
}

/// A checked draft.
pub struct Revision {
    base: Option<Gaussian>,
    mean: Vec<f64>,
    gains: Vec<Vec<f64>>,
    update: Update,
}

impl<'a> Draft<'a> {
    pub fn new(belief: &'a Gaussian) -> Self {
        Self { base: Cow::Borrowed(belief), mean: belief.mean.to_vec(), gains: Vec::new(), update: Update::default() }
    }

    /// Observes φᵀθ = `target`, with noise of variance `noise`. Gives the innovation in standard deviations.
    pub fn observe(&mut self, features: Features<'_>, target: f64, noise: f64) -> Result<f64, Refusal> {
        let mut cross = vec![0.0; self.mean.len().next_multiple_of(TILE)];
        vectorised(
            #[inline(always)]
            || {
                self.base.add_product(features, &mut cross);
                for gain in &self.gains {
                    add_scaled(&mut cross, -features.dot(gain), gain);
                }
            },
        );
        let variance = features.dot(&cross);
        let innovation = target - features.dot(&self.mean);
        self.update.note(innovation, variance)?;
        let spread = (variance + noise).sqrt();
        let scale = spread.recip();
        cross.iter_mut().for_each(|entry| *entry *= scale);
        add_scaled(&mut self.mean, (innovation / spread).clamp(-HUBER, HUBER), &cross);
        self.gains.push(cross);
        if self.gains.len() == MOST_PENDING {
            fold_in(self.base.to_mut(), &std::mem::take(&mut self.gains), None);
        }
        Ok(innovation / spread)
    }

    pub fn check(self) -> Result<Revision, Refusal> {
        if !self.mean.iter().all(|weight| weight.is_finite()) {
            return Err(Refusal::NonFinite);
        }
        let mut variances = Vec::from_iter((0..self.mean.len()).map(|i| self.base.entry(i, i)));
        for gain in &self.gains {
            variances.iter_mut().zip(gain).for_each(|(variance, gain)| *variance -= gain * gain);
        }
        if !variances.iter().all(|&variance| variance > 0.0) {
            return Err(Refusal::Indefinite);
        }
        let base = match self.base {
            Cow::Owned(base) => Some(base),
            Cow::Borrowed(_) => None,
        };
        Ok(Revision { base, mean: self.mean, gains: self.gains, update: self.update })
    }
}

impl Revision {
    /// Applies the corrections, then the evolution noise: P ← (1 − η)P + ηP₀. Unlike a multiplier,
    /// that never takes the covariance past the prior in directions that are not observed.
    pub fn apply(self, belief: &mut Gaussian, prior: &Gaussian, evolution: f64) -> Update {
        if let Some(base) = self.base {
            *belief = base;
        }
        belief.mean = self.mean.into();
        fold_in(belief, &self.gains, Some((prior, evolution)));
        self.update
    }
}

/// P ← P − Σ ggᵀ, and then a step toward the prior, in one pass: loading and storing P is most of the work.
fn fold_in(belief: &mut Gaussian, gains: &[Vec<f64>], relax: Option<(&Gaussian, f64)>) {
    let width = belief.width();
    let covariance = belief.covariance.as_slice_mut().unwrap_or_default();
    vectorised(
        #[inline(always)]
        || {
            let mut loss = vec![[0.0; TILE]; width.div_ceil(TILE)];
            for index in 0..width {
                for (tile, loss) in loss[..=index / TILE].iter_mut().enumerate() {
                    let mut sums = [0.0; TILE];
                    for gain in gains {
                        add_scaled(&mut sums, gain[index], &gain.as_chunks::<TILE>().0[tile]);
                    }
                    *loss = sums;
                }
                let entries = covariance[triangle(index)..][..=index].iter_mut().zip(loss.as_flattened());
                match relax {
                    Some((prior, evolution)) => {
                        for ((entry, loss), prior) in entries.zip(prior.row(index)) {
                            let corrected = *entry - loss;
                            *entry = corrected + evolution * (prior - corrected);
                        }
                    }
                    None => {
                        for (entry, loss) in entries {
                            *entry -= loss;
                        }
                    }
                }
            }
        },
    );
}
