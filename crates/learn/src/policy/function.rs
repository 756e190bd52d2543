//! Parametric value functions, and their values at the sigma points of the unscented transform.

use super::{Features, Root};

/// κ, which sets the weight of the central sigma point.
const KAPPA: f64 = 1.0;

/// A quantity at the 2p + 1 sigma points: the mean, and the mean ± √(p + κ) times each column of the root.
#[derive(Clone, Debug)]
pub struct Sigma {
    pub central: f64,
    pub above: Vec<f64>,
    pub below: Vec<f64>,
}

impl Sigma {
    /// √(p + κ)
    pub fn reach(width: usize) -> f64 {
        (width as f64 + KAPPA).sqrt()
    }

    /// Combines two quantities point by point.
    #[must_use]
    pub fn zip(mut self, other: &Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        for (own, other) in [(&mut self.above, &other.above), (&mut self.below, &other.below)] {
            own.iter_mut().zip(other).for_each(|(own, &other)| *own = combine(*own, other));
        }
        Self { central: combine(self.central, other.central), ..self }
    }

    fn expectation(&self, of: impl Fn(f64) -> f64) -> f64 {
        let outer: f64 = self.above.iter().zip(&self.below).map(|(&above, &below)| of(above) + of(below)).sum();
        (KAPPA * of(self.central) + outer / 2.0) / (self.above.len() as f64 + KAPPA)
    }

    pub fn mean_and_variance(&self) -> (f64, f64) {
        let mean = self.expectation(|value| value);
        (mean, self.expectation(|value| (value - mean).powi(2)))
    }

    /// The slope a along each column of the root. The quantity's covariance with the weights is La.
    pub fn slopes(&self) -> Vec<f64> {
        let span = 2.0 * Self::reach(self.above.len());
        self.above.iter().zip(&self.below).map(|(above, below)| (above - below) / span).collect()
    }
}

/// Q_θ(s, a), as a function of one candidate's features.
pub trait QFunction: Send + Sync {
    fn value(&self, weights: &[f64], features: Features<'_>) -> f64;

    /// The same as 2p + 1 calls of `value`, but reading only the rows of the root that the features touch.
    fn at_sigma_points(&self, belief: &Root, features: Features<'_>) -> Sigma;

    fn is_linear(&self) -> bool {
        false
    }

    /// μ = E[Q_θ], which is what the filter fits. Only for a linear function is it the value at the mean weights.
    fn expected(&self, belief: &Root, features: Features<'_>) -> f64 {
        if self.is_linear() {
            return self.value(&belief.mean, features);
        }
        self.at_sigma_points(belief, features).expectation(|value| value)
    }
}

/// Q = φᵀθ (thesis, equation 3.12).
pub struct Linear;

impl QFunction for Linear {
    fn value(&self, weights: &[f64], features: Features<'_>) -> f64 {
        features.dot(weights)
    }

    fn at_sigma_points(&self, belief: &Root, features: Features<'_>) -> Sigma {
        let (central, slopes) = (features.dot(&belief.mean), belief.project(features.entries()));
        let moved = |step: f64| slopes.iter().map(|slope| central + step * slope).collect();
        let reach = Sigma::reach(belief.width());
        Sigma { central, above: moved(reach), below: moved(-reach) }
    }

    fn is_linear(&self) -> bool {
        true
    }
}
