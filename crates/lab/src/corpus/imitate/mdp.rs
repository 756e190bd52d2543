//! A finite MDP without a reward, estimated from trajectories, and solved by LSPI for any reward.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::learn::lspi::{self, LspiError};
use crate::learn::{Ending, Episode, Step};
use crate::policy::{Choices, Layout, best};

/// The paper's γ.
pub const DISCOUNT: f64 = 0.95;
/// Calls are followed for this many turns, by when γᵗ is below 10⁻⁴.
const HORIZON: usize = 200;
/// The transitions are exact, so the prior is there only to keep the system regular.
const LSPI: lspi::Settings = lspi::Settings {
    discount: DISCOUNT,
    lambda: 0.0,
    noise: 1e-8,
    cuts_traces: false,
    most_iterations: 20,
    tolerance: 0.0,
};

/// The states of one call, each with the action taken in it.
pub type Trajectory<S, A> = Vec<(S, A)>;

/// The features φ(s, a) are one indicator for each pair, so rewards, values, feature expectations and
/// policies (as probabilities) are all vectors in step with [`Mdp::pairs`].
pub struct Mdp<S, A> {
    pairs: Vec<(S, A)>,
    /// Each state's pairs.
    states: Vec<Range<usize>>,
    start: Vec<f64>,
    /// For each pair, the next states with their probabilities; `None` is the end of the call.
    successors: Vec<Vec<(Option<usize>, f64)>>,
}

impl<S: Ord + Copy, A: Ord + Copy> Mdp<S, A> {
    /// The MDP in which a state allows the actions that were seen in it.
    pub fn estimate(trajectories: &[&Trajectory<S, A>]) -> Self {
        let mut counts: BTreeMap<(S, A), BTreeMap<Option<S>, f64>> = BTreeMap::new();
        for trajectory in trajectories {
            for (turn, &pair) in trajectory.iter().enumerate() {
                let next = trajectory.get(turn + 1).map(|&(state, _)| state);
                *counts.entry(pair).or_default().entry(next).or_default() += 1.0;
            }
        }
        let pairs: Vec<(S, A)> = counts.keys().copied().collect();
        let mut end = 0;
        let states: Vec<Range<usize>> = pairs
            .chunk_by(|a, b| a.0 == b.0)
            .map(|actions| {
                end += actions.len();
                end - actions.len()..end
            })
            .collect();
        let index = |state: S| states.partition_point(|range| pairs[range.start].0 < state);
        let mut start = vec![0.0; states.len()];
        for &(state, _) in trajectories.iter().filter_map(|trajectory| trajectory.first()) {
            start[index(state)] += 1.0 / trajectories.len() as f64;
        }
        let shares = |next: &BTreeMap<Option<S>, f64>| {
            let total: f64 = next.values().sum();
            next.iter().map(|(state, count)| (state.map(index), count / total)).collect()
        };
        let successors = counts.values().map(shares).collect();
        Self { pairs, states, start, successors }
    }

    pub fn pairs(&self) -> &[(S, A)] {
        &self.pairs
    }

    /// The positions of each state's pairs.
    pub fn states(&self) -> impl Iterator<Item = Range<usize>> {
        self.states.iter().cloned()
    }

    pub fn position(&self, pair: (S, A)) -> Option<usize> {
        self.pairs.binary_search(&pair).ok()
    }

    /// μ = (1/m) Σᵢ Σₜ γᵗ φ(sₜ, aₜ), equation 3.
    pub fn observed(&self, trajectories: &[Trajectory<S, A>], discount: f64) -> Vec<f64> {
        let mut expectations = vec![0.0; self.pairs.len()];
        for (turn, &pair) in trajectories.iter().flat_map(|trajectory| (0..).zip(trajectory)) {
            if let Some(pair) = self.position(pair) {
                expectations[pair] += discount.powi(turn) / trajectories.len() as f64;
            }
        }
        expectations
    }

    /// What [`Mdp::observed`] tends to over many calls of `policy`.
    pub fn expected(&self, policy: &[f64], discount: f64) -> Vec<f64> {
        let (mut expectations, mut presence) = (vec![0.0; self.pairs.len()], self.start.clone());
        for _ in 0..HORIZON {
            let mut next = vec![0.0; presence.len()];
            for (pairs, presence) in self.states().zip(presence) {
                for pair in pairs.filter(|&pair| policy[pair] > 0.0) {
                    let flow = presence * policy[pair];
                    expectations[pair] += flow;
                    for &(state, probability) in &self.successors[pair] {
                        state.into_iter().for_each(|state| next[state] += discount * flow * probability);
                    }
                }
            }
            presence = next;
        }
        expectations
    }

    /// The policy that takes each action in proportion to its weight.
    pub fn proportional(&self, weights: &[f64]) -> Vec<f64> {
        let shares = |pairs: Range<usize>| {
            let total: f64 = weights[pairs.clone()].iter().sum();
            weights[pairs].iter().map(move |weight| weight / total)
        };
        self.states().flat_map(shares).collect()
    }

    pub fn greedy(&self, values: &[f64]) -> Vec<f64> {
        let mut policy = vec![0.0; values.len()];
        self.states().for_each(|pairs| policy[pairs.start + best(&values[pairs])] = 1.0);
        policy
    }

    /// Q* for a reward.
    pub fn solve(&self, reward: &[f64]) -> Result<Vec<f64>, LspiError> {
        let layout = Layout::numbered("pairs", 0, &vec![("pair", 1); self.pairs.len()]);
        let step = |pairs: Range<usize>, scale: f64| {
            let mut choices = Choices::new(Vec::new());
            pairs.for_each(|pair| choices.push(&layout, pair, [scale as f32]));
            Step { choices, chosen: None, probability: None, variant: 0, reward: 0.0 }
        };
        // Each distinct transition is given once, whatever the size of the corpus. Least squares counts a
        // row p times when its features and reward are scaled by √p.
        let transition = |pair: usize, &(next, probability): &(Option<usize>, f64)| {
            let scale = probability.sqrt();
            let taken = Step { chosen: Some(0), reward: (scale * reward[pair]) as f32, ..step(pair..pair + 1, scale) };
            let next = next.map(|state| step(self.states[state].clone(), scale));
            Episode { steps: [taken].into_iter().chain(next).collect(), ending: Ending::Bonus(0.0) }
        };
        let successors = self.successors.iter().enumerate();
        let log: Vec<Episode> =
            successors.flat_map(|(pair, next)| next.iter().map(move |next| transition(pair, next))).collect();
        lspi::fit_weights(&vec![0.0; self.pairs.len()], &&log[..], LSPI)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From state 0, `wait` leads to state 1 one time in four, and otherwise ends the call as `leave` does.
    fn calls() -> Vec<Trajectory<u8, &'static str>> {
        let waits = || vec![(0, "wait")];
        vec![vec![(0, "leave")], waits(), waits(), waits(), vec![(0, "wait"), (1, "leave")]]
    }

    #[test]
    fn values_weigh_each_transition_by_how_often_it_was_seen() {
        let values = Mdp::estimate(&Vec::from_iter(&calls())).solve(&[1.0, 0.0, 8.0]).unwrap();
        let exact = [1.0, DISCOUNT * 8.0 / 4.0, 8.0];
        assert!(values.iter().zip(exact).all(|(value, exact)| (value - exact).abs() < 1e-5), "{values:?}");
    }

    #[test]
    fn the_callers_own_policy_is_expected_to_do_what_they_were_seen_to() {
        let mdp = Mdp::estimate(&Vec::from_iter(&calls()));
        let observed = mdp.observed(&calls(), DISCOUNT);
        let expected = mdp.expected(&mdp.proportional(&observed), DISCOUNT);
        assert!(observed.iter().zip(&expected).all(|(a, b)| (a - b).abs() < 1e-12), "{observed:?} {expected:?}");
    }
}
