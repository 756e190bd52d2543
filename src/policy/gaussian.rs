//! Weights with their uncertainty: the linear value function Q = φᵀθ, with θ ~ N(mean, covariance).

use nalgebra::DMatrix;
use ndarray::{Array1, Array2};

use super::{
    Appraisal, Choices, Features, Occasion, Parameters, Policy, are_sound, around, best, by_uncertainty, vectorised,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    pub mean: Array1<f64>,
    /// p × p, symmetric to the last bit.
    pub covariance: Array2<f64>,
}

impl Gaussian {
    /// Zero weights, each with the same variance.
    pub fn diffuse(width: usize, variance: f64) -> Self {
        Self { mean: Array1::zeros(width), covariance: Array2::eye(width) * variance }
    }

    /// From a mean and the lower triangle of a matrix.
    pub fn from_lower(mean: Vec<f64>, entry: impl Fn(usize, usize) -> f64) -> Self {
        let covariance = Array2::from_shape_fn((mean.len(), mean.len()), |(i, j)| entry(i.max(j), i.min(j)));
        Self { mean: mean.into(), covariance }
    }

    /// Fails with the reason unless the parameters are `width` weights and a positive definite covariance.
    pub fn from_parameters(parameters: &Parameters, width: usize) -> Result<Self, String> {
        let Parameters { mean, covariance, .. } = parameters;
        if mean.len() != width || covariance.len() != width * (width + 1) / 2 {
            return Err(format!("expected a mean of {width} weights, and the lower triangle of their covariance"));
        }
        let gaussian = Self::from_lower(mean.clone(), |i, j| covariance[i * (i + 1) / 2 + j]);
        if !are_sound(mean) || !are_sound(covariance) || gaussian.matrix().cholesky().is_none() {
            return Err("expected finite weights and a positive definite covariance".into());
        }
        Ok(gaussian)
    }

    pub fn parameters(&self) -> Parameters {
        let covariance = (0..self.width()).flat_map(|i| &self.row(i)[..=i]).copied().collect();
        Parameters { mean: self.mean.to_vec(), covariance, extra: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.mean.len()
    }

    pub fn weights(&self) -> &[f64] {
        self.mean.as_slice().unwrap_or_default()
    }

    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        let width = self.width();
        &self.covariance.as_slice().unwrap_or_default()[index * width..][..width]
    }

    /// The covariance, for factorising.
    pub fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_iterator(self.width(), self.width(), self.covariance.iter().copied())
    }

    /// The same belief about rewards that are `factor` times as large.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, covariance: self.covariance * (factor * factor) }
    }

    /// aᵀPb
    pub fn covariance_of(&self, a: Features<'_>, b: Features<'_>) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                a.for_each_entry(
                    #[inline(always)]
                    |index, feature| sum += feature * b.dot(self.row(index)),
                );
                sum
            },
        )
    }
}

impl Policy for Gaussian {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        let values = choices.values(self.weights());
        let probabilities = if occasion.explore && values.len() > 1 {
            // The common block cancels out of a gap.
            let leader = choices.get(best(&values)).distinctive();
            let of_leader = self.covariance_of(leader, leader);
            by_uncertainty(&values, |candidate| {
                let rival = choices.get(candidate).distinctive();
                (of_leader + self.covariance_of(rival, rival) - 2.0 * self.covariance_of(leader, rival)).max(0.0).sqrt()
            })
        } else {
            around(best(&values), values.len(), 0.0)
        };
        Appraisal { values, probabilities, variant: 0 }
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        self.covariance_of(choices.get(candidate), choices.get(candidate)).max(0.0).sqrt()
    }
}
