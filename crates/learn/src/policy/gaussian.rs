//! Weights with their uncertainty: the linear value function Q = φᵀθ, with θ ~ N(mean, covariance).

use std::sync::{Mutex, PoisonError};

use nalgebra::DMatrix;
use ndarray::{ArcArray1, Array1};

use super::vector::tile_dot;
use super::{
    Appraisal, Choices, Features, Occasion, Parameters, Policy, TILE, add_scaled, are_sound, best, by_uncertainty,
    vectorised, weighted_sum,
};

#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    pub mean: Array1<f64>,
    /// The lower triangle, row by row: half the work to update, and symmetric whatever the rounding.
    /// Clones share it until one of them learns.
    pub covariance: ArcArray1<f64>,
}

/// How many numbers the lower triangle of a matrix holds, which is also where its next row would start.
#[inline(always)]
pub fn triangle(width: usize) -> usize {
    width * (width + 1) / 2
}

impl Gaussian {
    /// Zero weights, each with the same variance.
    pub fn diffuse(width: usize, variance: f64) -> Self {
        Self::from_lower(vec![0.0; width], |i, j| if i == j { variance } else { 0.0 })
    }

    /// From a mean and the lower triangle of a matrix.
    pub fn from_lower(mean: Vec<f64>, entry: impl Fn(usize, usize) -> f64) -> Self {
        let covariance = (0..mean.len()).flat_map(|i| (0..=i).map(move |j| (i, j))).map(|(i, j)| entry(i, j)).collect();
        Self { mean: mean.into(), covariance }
    }

    /// Fails with the reason unless the parameters are `width` weights and a positive definite covariance.
    pub fn from_parameters(parameters: &Parameters, width: usize) -> Result<Self, String> {
        let Parameters { mean, covariance, .. } = parameters;
        if mean.len() != width || covariance.len() != triangle(width) {
            return Err(format!("expected a mean of {width} weights, and the lower triangle of their covariance"));
        }
        let gaussian = Self { mean: mean.clone().into(), covariance: covariance.clone().into() };
        if !are_sound(mean) || !are_sound(covariance) || gaussian.matrix().cholesky().is_none() {
            return Err("expected finite weights and a positive definite covariance".into());
        }
        Ok(gaussian)
    }

    pub fn parameters(&self) -> Parameters {
        Parameters { mean: self.mean.to_vec(), covariance: self.covariance.to_vec(), extra: Vec::new() }
    }

    pub fn width(&self) -> usize {
        self.mean.len()
    }

    pub fn weights(&self) -> &[f64] {
        self.mean.as_slice().unwrap_or_default()
    }

    /// A row of the covariance, as far as its diagonal.
    #[inline(always)]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.covariance.as_slice().unwrap_or_default()[triangle(index)..][..=index]
    }

    pub fn entry(&self, i: usize, j: usize) -> f64 {
        self.covariance[triangle(i.max(j)) + i.min(j)]
    }

    /// The whole covariance, for factorising.
    pub fn matrix(&self) -> DMatrix<f64> {
        DMatrix::from_fn(self.width(), self.width(), |i, j| self.entry(i, j))
    }

    /// The same belief about rewards that are `factor` times as large.
    #[must_use]
    pub fn scaled(self, factor: f64) -> Self {
        Self { mean: self.mean * factor, covariance: self.covariance * (factor * factor) }
    }

    /// The same, with one copy of the covariance among all that start alike, as most of a server's domains do.
    #[must_use]
    pub fn shared(mut self) -> Self {
        static KNOWN: Mutex<Vec<ArcArray1<f64>>> = Mutex::new(Vec::new());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        known.retain(|covariance| !covariance.is_unique());
        match known.iter().find(|covariance| **covariance == self.covariance) {
            Some(covariance) => self.covariance = covariance.clone(),
            None => known.push(self.covariance.clone()),
        }
        self
    }

    /// With more doubt about each of the first weights, by these variances.
    #[must_use]
    pub fn widened(mut self, variances: impl IntoIterator<Item = f64>) -> Self {
        for (index, variance) in variances.into_iter().enumerate() {
            self.covariance[triangle(index) + index] += variance;
        }
        self
    }

    /// product += Pφ. A feature's row holds its column as far as the diagonal, and the later rows hold the rest.
    #[inline(always)]
    pub fn add_product(&self, features: Features<'_>, product: &mut [f64]) {
        features.for_each_entry(
            #[inline(always)]
            |index, feature| add_scaled(product, feature, self.row(index)),
        );
        for (offset, block) in features.blocks() {
            for (start, part) in (offset..).step_by(TILE).zip(block.chunks(TILE)) {
                let mut tile = [0.0; TILE];
                tile.iter_mut().zip(part).for_each(|(wide, &feature)| *wide = feature.into());
                for (index, entry) in product[..self.width()].iter_mut().enumerate().skip(start + 1) {
                    let row = &self.row(index)[start..index];
                    *entry += match row.first_chunk() {
                        Some(row) => tile_dot(&tile, row),
                        None => weighted_sum(part, row),
                    };
                }
            }
        }
    }

    /// aᵀPb for two blocks of features, which start at the same weight or do not overlap.
    fn covariance_of(&self, a: (usize, &[f32]), b: (usize, &[f32])) -> f64 {
        vectorised(
            #[inline(always)]
            || {
                let mut sum = 0.0;
                // The diagonal belongs to the first of the two triangles.
                for ((from, rows), (start, columns), diagonal) in [(a, b, 1), (b, a, 0)] {
                    for (index, &feature) in (from..).zip(rows).filter(|(_, feature)| from >= start && **feature != 0.0)
                    {
                        sum += f64::from(feature) * weighted_sum(columns, &self.row(index)[start..index + diagonal]);
                    }
                }
                sum
            },
        )
    }
}

impl Gaussian {
    /// Explores as if its doubt were this share of what it is.
    pub fn appraise_with(&self, boldness: f64, choices: &Choices, occasion: Occasion) -> Appraisal {
        let values = choices.values(self.weights());
        if !occasion.explore || values.len() == 1 {
            return Appraisal::greedy(values);
        }
        // The common block cancels out of a gap.
        let [_, leader] = choices.get(best(&values)).blocks();
        let of_leader = self.covariance_of(leader, leader);
        let probabilities = by_uncertainty(&values, boldness, |candidate| {
            let [_, rival] = choices.get(candidate).blocks();
            (of_leader + self.covariance_of(rival, rival) - 2.0 * self.covariance_of(leader, rival)).max(0.0).sqrt()
        });
        Appraisal { values, probabilities, variant: 0 }
    }
}

impl Policy for Gaussian {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        self.appraise_with(super::BOLD, choices, occasion)
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        let [common, own] = choices.get(candidate).blocks();
        let cross = self.covariance_of(common, own);
        (self.covariance_of(common, common) + 2.0 * cross + self.covariance_of(own, own)).max(0.0).sqrt()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;
    use crate::policy::Layout;

    #[test]
    fn the_triangle_gives_what_the_whole_matrix_does() {
        let layout = Layout::numbered("test", 35, &[("a", 6), ("b", 40)]);
        let belief =
            Gaussian::from_lower(vec![0.0; layout.width()], |i, j| 1.0 / (1 + i + j * j) as f64 + f64::from(i == j));
        let mut choices = Choices::new([1.0, 0.0, -2.0, 0.5, 3.0].repeat(7));
        choices.push(&layout, 0, [2.0, 1.0, 0.0, 4.0, -1.0, 0.25]);
        choices.push(&layout, 1, [1.5, -3.0]);
        choices.push(&layout, 0, [0.5, 7.0]);
        let dense = |features: Features<'_>| {
            let mut vector = vec![0.0; layout.width()];
            features.add_to(&mut vector, 1.0);
            DVector::from_vec(vector)
        };
        for (candidate, features) in choices.iter().enumerate() {
            let (plain, mut product) = (belief.matrix() * dense(features), vec![0.0; layout.width()]);
            belief.add_product(features, &mut product);
            assert!((DVector::from_vec(product) - &plain).amax() < 1e-12);
            assert!((belief.deviation(&choices, candidate).powi(2) - plain.dot(&dense(features))).abs() < 1e-9);
            for other in choices.iter() {
                let [a, b] = [features, other].map(|whole| dense(Features { common: &[], ..whole }));
                let fast = belief.covariance_of(features.blocks()[1], other.blocks()[1]);
                assert!((fast - a.dot(&(belief.matrix() * b))).abs() < 1e-9);
            }
        }
    }
}
