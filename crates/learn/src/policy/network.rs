//! The thesis's network: Q = W_S · [1, tanh(W_E · E)], with 8 hidden units (equations 5.9 to 5.14).

use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::{Features, Inputs, Layout, QFunction, Root, Sigma, vectorised};

const HIDDEN: usize = 8;
/// Where the output's constant is. The weights are W_S, that constant, then W_E input by input.
const CONSTANT: usize = HIDDEN;

pub struct Network {
    inputs: Inputs,
    /// Multiplies the output, so that the same weights suit rewards of any size.
    scale: f64,
}

/// tanh to within 10⁻¹¹, in plain arithmetic so that a loop over it is vectorised: Lambert's
/// continued fraction at a quarter of the argument, then the doubling formula twice.
#[inline(always)]
fn tanh(x: f64) -> f64 {
    let y = x.clamp(-20.0, 20.0) / 4.0;
    let square = y * y;
    let numerator = y * (135_135.0 + square * (17_325.0 + square * (378.0 + square)));
    let denominator = 135_135.0 + square * (62_370.0 + square * (3_150.0 + square * 28.0));
    let double = |(n, d): (f64, f64)| (2.0 * n * d, n * n + d * d);
    let (numerator, denominator) = double(double((numerator, denominator)));
    numerator / denominator
}

/// The weights into a hidden unit that meet an active input, each with that input.
fn incoming(active: &[(usize, f64)], unit: usize) -> impl Iterator<Item = (usize, f64)> {
    active.iter().map(move |&(input, value)| (CONSTANT + 1 + input * HIDDEN + unit, value))
}

fn excitation(weights: &[f64], active: &[(usize, f64)], unit: usize) -> f64 {
    incoming(active, unit).map(|(index, input)| weights[index] * input).sum()
}

impl Network {
    pub fn new(layout: &Layout, scale: f64) -> Self {
        Self { inputs: Inputs::of(layout), scale }
    }

    /// Weights to start from. With zeros, the hidden units could never come to differ.
    pub fn random_weights(&self, rng: &mut ChaCha8Rng) -> Vec<f64> {
        (0..HIDDEN + 1 + self.inputs.width() * HIDDEN).map(|_| rng.random_range(-0.5..0.5)).collect()
    }
}

impl QFunction for Network {
    fn value(&self, weights: &[f64], features: Features<'_>) -> f64 {
        let active = self.inputs.active(features);
        let output: f64 = (0..HIDDEN).map(|unit| weights[unit] * tanh(excitation(weights, &active, unit))).sum();
        self.scale * (weights[CONSTANT] + output)
    }

    /// Each layer is linear in its own weights, so a sigma point moves it by a projection of the root.
    fn at_sigma_points(&self, belief: &Root, features: Features<'_>) -> Sigma {
        let (mean, active, reach) = (&belief.mean, self.inputs.active(features), Sigma::reach(belief.width()));
        let constant = belief.project([(CONSTANT, reach)]);
        let [mut above, mut below]: [Vec<f64>; 2] =
            [1.0, -1.0].map(|side| constant.iter().map(|shift| self.scale * (mean[CONSTANT] + side * shift)).collect());
        for unit in 0..HIDDEN {
            let (inner, inner_slopes) = (excitation(mean, &active, unit), belief.project(incoming(&active, unit)));
            let (outer, outer_shifts) = (self.scale * mean[unit], belief.project([(unit, self.scale * reach)]));
            let points = above.iter_mut().zip(&mut below).zip(inner_slopes.iter().zip(&outer_shifts));
            vectorised(
                #[inline(always)]
                move || {
                    for ((above, below), (slope, shift)) in points {
                        *above += (outer + shift) * tanh(inner + reach * slope);
                        *below += (outer - shift) * tanh(inner - reach * slope);
                    }
                },
            );
        }
        Sigma { central: self.value(mean, features), above, below }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_tanh_is_the_true_one() {
        let gap = (-3000..3000).map(|n| f64::from(n) / 100.0).map(|x| (tanh(x) - x.tanh()).abs()).fold(0.0, f64::max);
        assert!(gap < 1e-11, "{gap}");
    }
}
