//! Weights with their uncertainty in square-root form: θ ~ N(mean, LLᵀ), with L the Cholesky factor.
//!
//! A correction takes one factor to the next in a single pass (Carlson, 1973), so that a
//! step never forms or factorises the covariance, and it cannot become indefinite.

use nalgebra::DMatrix;

use super::{Gaussian, Parameters, add_scaled, are_sound, triangle, vectorised};

/// An innovation counts for at most this many standard deviations, so that one wild reward cannot wreck
/// the weights. It is wide because the thesis sets its noise far below the real spread of returns.
const MOST_SURPRISE: f64 = 100.0;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Root {
    pub mean: Vec<f64>,
    /// L, column by column, each from its diagonal entry down.
    factor: Vec<f64>,
}

impl Root {
    fn from_lower(mean: Vec<f64>, entry: impl Fn(usize, usize) -> f64) -> Self {
        let (width, entry) = (mean.len(), &entry);
        Self { mean, factor: (0..width).flat_map(|j| (j..width).map(move |i| entry(i, j))).collect() }
    }

    /// Independent weights, each with the same variance.
    pub fn around(mean: Vec<f64>, variance: f64) -> Self {
        Self::from_lower(mean, |i, j| if i == j { variance.sqrt() } else { 0.0 })
    }

    pub fn of(gaussian: &Gaussian) -> Result<Self, String> {
        let lower = gaussian.matrix().cholesky().ok_or("expected a positive definite covariance")?.unpack();
        Ok(Self::from_lower(gaussian.mean.to_vec(), |i, j| lower[(i, j)]))
    }

    /// With the covariance multiplied out, which costs as much as a hundred corrections.
    pub fn gaussian(&self) -> Gaussian {
        let mut upper = DMatrix::zeros(self.width(), self.width());
        for (i, mut column) in upper.column_iter_mut().enumerate() {
            column.iter_mut().zip(self.row(i)).for_each(|(slot, entry)| *slot = entry);
        }
        let covariance = upper.transpose() * upper;
        Gaussian::from_lower(self.mean.clone(), |i, j| covariance[(i, j)])
    }

    /// From a mean and what [`Root::factor`] gave.
    pub fn from_parts(mean: &[f64], factor: &[f64]) -> Result<Self, String> {
        if factor.len() != triangle(mean.len()) || !are_sound(mean) || !are_sound(factor) {
            return Err("expected finite weights, and the Cholesky factor of their covariance".into());
        }
        Ok(Self { mean: mean.to_vec(), factor: factor.to_vec() })
    }

    /// From [`Root::parameters`], or from just a mean and covariance such as LSPI leaves.
    pub fn from_parameters(parameters: &Parameters, width: usize) -> Result<Self, String> {
        if parameters.extra.is_empty() || parameters.mean.len() != width {
            return Self::of(&Gaussian::from_parameters(parameters, width)?);
        }
        Self::from_parts(&parameters.mean, &parameters.extra)
    }

    /// The factor is saved as it stands: squaring it and factorising it again would not be exact.
    pub fn parameters(&self) -> Parameters {
        Parameters { mean: self.mean.clone(), covariance: Vec::new(), extra: self.factor.clone() }
    }

    pub fn width(&self) -> usize {
        self.mean.len()
    }

    pub fn factor(&self) -> &[f64] {
        &self.factor
    }

    /// Row `i` of L, as far as its diagonal.
    #[inline(always)]
    pub fn row(&self, i: usize) -> impl Iterator<Item = f64> {
        let width = self.width();
        (0..i + 1).map(move |j| self.factor[j * (2 * width - j - 1) / 2 + i])
    }

    /// Lᵀφ, from the entries of φ that are not zero: how far φᵀθ moves along each column of L.
    #[inline(always)]
    pub fn project(&self, entries: impl IntoIterator<Item = (usize, f64)>) -> Vec<f64> {
        let mut slopes = vec![0.0; self.width()];
        for (i, feature) in entries {
            slopes.iter_mut().zip(self.row(i)).for_each(|(slope, entry)| *slope += feature * entry);
        }
        slopes
    }

    /// The Kalman correction for an observation aᵀL⁻¹θ + n, where a is `slopes` and n has variance `noise`.
    ///
    /// The new covariance is L(I − aaᵀ/s)Lᵀ, with s = noise + aᵀa. The bracket's Cholesky factor is
    /// √(tⱼ/tⱼ₋₁) on the diagonal and −aᵢaⱼ/√(tⱼtⱼ₋₁) below it, where tⱼ = noise + Σ aₖ² over k > j.
    pub fn correct(&mut self, slopes: &[f64], noise: f64, innovation: f64) {
        let (mut cross, mut t) = (vec![0.0; self.width()], noise);
        vectorised(
            #[inline(always)]
            || {
                let mut end = self.factor.len();
                for (j, &slope) in slopes.iter().enumerate().rev() {
                    let (start, next_t) = (end - (slopes.len() - j), t + slope * slope);
                    if slope != 0.0 {
                        let (diagonal, below) = ((t / next_t).sqrt(), -slope / (t * next_t).sqrt());
                        for (entry, cross) in self.factor[start..end].iter_mut().zip(&mut cross[j..]) {
                            (*entry, *cross) = (diagonal * *entry + below * *cross, *cross + slope * *entry);
                        }
                    }
                    (end, t) = (start, next_t);
                }
            },
        );
        let bound = MOST_SURPRISE * t.sqrt();
        add_scaled(&mut self.mean, innovation.max(-bound).min(bound) / t, &cross);
    }

    /// Evolution noise: L ← (1 − η)L + ηL₀. By convexity, no deviation ever passes the prior's.
    pub fn relax(&mut self, prior: &Self, evolution: f64) {
        self.factor.iter_mut().zip(&prior.factor).for_each(|(entry, prior)| *entry += evolution * (prior - *entry));
    }

    /// Adds a weight of mean 0 that is independent of the rest.
    pub fn grow(&mut self, variance: f64) {
        let mut rows: Vec<Vec<f64>> = (0..self.width()).map(|i| self.row(i).collect()).collect();
        rows.push([vec![0.0; self.width()], vec![variance.sqrt()]].concat());
        *self = Self::from_lower([&self.mean[..], &[0.0]].concat(), |i, j| rows[i][j]);
    }
}
