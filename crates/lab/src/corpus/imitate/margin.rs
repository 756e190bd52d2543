//! The max-margin step of apprenticeship learning, solved through its dual.
//!
//! maxθ minᵢ θᵀ(μ_expert − μᵢ) with ‖θ‖ ≤ 1 is the distance from μ_expert to the convex hull of the μᵢ,
//! and θ points from the nearest point of that hull to μ_expert.

use crate::policy::{add_scaled, best, dot};

const MOST_STEPS: usize = 20_000;
/// The search stops when the duality gap is this small.
const PRECISION: f64 = 1e-9;

/// The convex hull of the gaps μ_expert − μᵢ, and its nearest point to the origin.
#[derive(Default)]
pub struct Hull {
    gaps: Vec<Vec<f64>>,
    /// The gaps' inner products.
    gram: Vec<Vec<f64>>,
    shares: Vec<f64>,
}

impl Hull {
    pub fn add(&mut self, gap: Vec<f64>) {
        self.gram.iter_mut().zip(&self.gaps).for_each(|(row, other)| row.push(dot(&gap, other)));
        self.gram.push(self.gaps.iter().chain([&gap]).map(|other| dot(&gap, other)).collect());
        self.shares.push(f64::from(self.gaps.is_empty()));
        self.gaps.push(gap);
        self.approach();
    }

    /// Moves share from the worst corner in use to the best one, until none is better.
    fn approach(&mut self) {
        let Self { gram, shares, .. } = self;
        let mut descent: Vec<f64> = gram.iter().map(|row| -dot(row, shares)).collect();
        for _ in 0..MOST_STEPS {
            let to = best(&descent);
            let in_use = (0..shares.len()).filter(|&corner| shares[corner] > 0.0);
            let from = in_use.min_by(|&a, &b| descent[a].total_cmp(&descent[b])).unwrap_or(to);
            let gain = descent[to] - descent[from];
            if gain < PRECISION {
                return;
            }
            let step = (gain / (gram[to][to] + gram[from][from] - 2.0 * gram[to][from])).min(shares[from]);
            shares[from] -= step;
            shares[to] += step;
            add_scaled(&mut descent, step, &gram[from]);
            add_scaled(&mut descent, -step, &gram[to]);
        }
    }

    /// How much of each gap the nearest point is made of.
    pub fn shares(&self) -> &[f64] {
        &self.shares
    }

    /// t·θ: its length is the margin, and its direction attains it.
    pub fn nearest(&self) -> Vec<f64> {
        let mut nearest = vec![0.0; self.gaps.first().map_or(0, Vec::len)];
        self.gaps.iter().zip(&self.shares).for_each(|(gap, &share)| add_scaled(&mut nearest, share, gap));
        nearest
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_the_distance_to_the_nearest_face() {
        let mut hull = Hull::default();
        [[5.0, 5.0], [2.0, 3.0], [2.0, -1.0]].into_iter().for_each(|gap| hull.add(gap.into()));
        let nearest = hull.nearest();
        assert!((nearest[0] - 2.0).abs() < 1e-6 && nearest[1].abs() < 1e-6, "{nearest:?}");
        assert!(hull.shares().iter().zip([0.0, 0.25, 0.75]).all(|(share, exact)| (share - exact).abs() < 1e-6));
    }
}
