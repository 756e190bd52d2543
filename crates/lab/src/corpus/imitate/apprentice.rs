//! Max-margin apprenticeship learning: Algorithm 1 of Chandramohan, Geist and Pietquin, and its measures.

use super::margin::Hull;
use super::mdp::{DISCOUNT, Mdp, Trajectory};
use crate::learn::lspi::LspiError;
use crate::policy::{add_scaled, best, dot};

/// The paper's τ.
const TEMPERATURE: f64 = 0.01;
/// A policy with a smaller share of a mixture is left out of it.
const LEAST_SHARE: f64 = 1e-4;
/// Bounds the search when the margin will not close.
pub const MOST_POLICIES: usize = 150;

/// How the policies that the search found become one caller.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mixer {
    /// The policy nearest to the expert.
    Best,
    /// One policy a call, drawn with λᵢ ∝ exp(−dᵢ/τ) (section 5.3).
    Gibbs,
    /// The one stochastic policy whose feature expectations are those of the mixture nearest to the expert.
    Blend,
}

/// One way of behaving, and the share of calls that follow it.
pub struct Style {
    pub share: f64,
    pub policy: Vec<f64>,
    /// What it ranks actions by.
    values: Vec<f64>,
}

/// A member of the paper's Π.
struct Pupil {
    /// The θ that it is optimal for, with the margin t as its length.
    reward: Vec<f64>,
    values: Vec<f64>,
    policy: Vec<f64>,
    expectations: Vec<f64>,
    /// ‖μ_expert − μ‖
    distance: f64,
}

pub struct Apprenticeship<S, A> {
    pub mdp: Mdp<S, A>,
    /// How often an expert takes each pair in a call.
    pub visits: Vec<f64>,
    pupils: Vec<Pupil>,
    hull: Hull,
}

impl<S: Ord + Copy, A: Ord + Copy> Apprenticeship<S, A> {
    /// Searches until the margin is within `tolerance`, the paper's ξ. The calls of `explorers` show how the
    /// system answers what experts never do. `on_margin` hears of each iteration.
    pub fn serve(
        experts: &[Trajectory<S, A>],
        explorers: &[Trajectory<S, A>],
        tolerance: f64,
        mut on_margin: impl FnMut(f64),
    ) -> Result<Self, LspiError> {
        let mdp = Mdp::estimate(&Vec::from_iter(experts.iter().chain(explorers)));
        let expert = mdp.observed(experts, DISCOUNT);
        let (mut pupils, mut hull) = (Vec::new(), Hull::default());
        let (mut reward, mut values) = (vec![0.0; expert.len()], vec![0.0; expert.len()]);
        let mut policy = mdp.proportional(&vec![1.0; expert.len()]);
        loop {
            let expectations = mdp.expected(&policy, DISCOUNT);
            let gap: Vec<f64> = expert.iter().zip(&expectations).map(|(expert, pupil)| expert - pupil).collect();
            pupils.push(Pupil { reward, values, policy, expectations, distance: dot(&gap, &gap).sqrt() });
            hull.add(gap);
            reward = hull.nearest();
            let margin = dot(&reward, &reward).sqrt();
            on_margin(margin);
            if margin <= tolerance || pupils.len() == MOST_POLICIES {
                return Ok(Self { visits: mdp.observed(experts, 1.0), mdp, pupils, hull });
            }
            values = mdp.solve(&reward)?;
            policy = mdp.greedy(&values);
        }
    }

    fn nearest(&self) -> &Pupil {
        &self.pupils[best(&Vec::from_iter(self.pupils.iter().map(|pupil| -pupil.distance)))]
    }

    /// The recovered θ, as a unit vector: the one that the nearest policy is optimal for, or for the blend,
    /// the sum of all that were tried, each by the margin that it had.
    pub fn reward(&self, mixer: Mixer) -> Vec<f64> {
        let pupils = if mixer == Mixer::Blend { &self.pupils[..] } else { std::slice::from_ref(self.nearest()) };
        let mut reward = vec![0.0; self.visits.len()];
        pupils.iter().for_each(|pupil| add_scaled(&mut reward, 1.0, &pupil.reward));
        let norm = dot(&reward, &reward).sqrt().max(f64::MIN_POSITIVE);
        reward.iter().map(|entry| entry / norm).collect()
    }

    pub fn policies(&self) -> usize {
        self.pupils.len()
    }

    pub fn margin(&self) -> f64 {
        let nearest = self.hull.nearest();
        dot(&nearest, &nearest).sqrt()
    }

    pub fn mix(&self, mixer: Mixer) -> Vec<Style> {
        let style = |pupil: &Pupil, share| Style { share, policy: pupil.policy.clone(), values: pupil.values.clone() };
        let nearest = self.nearest();
        match mixer {
            Mixer::Best => vec![style(nearest, 1.0)],
            Mixer::Gibbs => {
                let odds = |pupil: &Pupil| ((nearest.distance - pupil.distance) / TEMPERATURE).exp();
                let likely = || self.pupils.iter().filter(|pupil| odds(pupil) >= LEAST_SHARE);
                let total: f64 = likely().map(odds).sum();
                likely().map(|pupil| style(pupil, odds(pupil) / total)).collect()
            }
            Mixer::Blend => {
                // A trace of the nearest policy decides in the states that the mixture never reaches.
                let mut flow: Vec<f64> = nearest.policy.iter().map(|probability| 1e-12 * probability).collect();
                for (pupil, &share) in self.pupils.iter().zip(self.hull.shares()) {
                    add_scaled(&mut flow, share, &pupil.expectations);
                }
                let policy = self.mdp.proportional(&flow);
                vec![Style { share: 1.0, values: policy.clone(), policy }]
            }
        }
    }

    /// The mean of 1 / (1 + rank) over the experts' acts (section 5.3): 0.5 when each is the caller's first choice.
    /// An act that ties with others takes the worst of their ranks.
    pub fn similarity(&self, styles: &[Style]) -> f64 {
        let of_style = |Style { share, values, .. }: &Style| {
            let of_state = |pairs: std::ops::Range<usize>| {
                let rank = |pair: usize| values[pairs.clone()].iter().filter(|&&rival| rival >= values[pair]).count();
                pairs.clone().map(|pair| self.visits[pair] / (1 + rank(pair)) as f64).sum::<f64>()
            };
            share * self.mdp.states().map(of_state).sum::<f64>()
        };
        styles.iter().map(of_style).sum::<f64>() / self.expert_length()
    }

    /// The mean number of turns in the experts' calls.
    pub fn expert_length(&self) -> f64 {
        self.visits.iter().sum()
    }

    /// The mean number of turns in the caller's calls to the experts' system.
    pub fn length(&self, styles: &[Style]) -> f64 {
        styles.iter().map(|style| style.share * self.mdp.expected(&style.policy, 1.0).iter().sum::<f64>()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Nine callers in ten stay for a second turn.
    fn apprenticeship() -> Apprenticeship<u8, &'static str> {
        let call = |n| if n < 9 { vec![(0, "stay"), (1, "leave")] } else { vec![(0, "leave")] };
        Apprenticeship::serve(&Vec::from_iter((0..10).map(call)), &[], 1e-4, |_| ()).unwrap()
    }

    #[test]
    fn the_best_policy_does_what_most_callers_do() {
        let learnt = apprenticeship();
        let styles = learnt.mix(Mixer::Best);
        assert_eq!(learnt.mdp.pairs()[..2], [(0, "leave"), (0, "stay")]);
        assert_eq!(styles[0].policy[..2], [0.0, 1.0]);
        assert!(learnt.reward(Mixer::Best)[1] > learnt.reward(Mixer::Best)[0]);
    }

    #[test]
    fn the_blend_does_each_thing_as_often_as_the_callers() {
        let learnt = apprenticeship();
        let styles = learnt.mix(Mixer::Blend);
        assert!((styles[0].policy[1] - 0.9).abs() < 1e-3 && (learnt.length(&styles) - 1.9).abs() < 1e-3);
        assert!((learnt.similarity(&styles) - (1.8 / 2.0 + 0.1 / 3.0) / 1.9).abs() < 1e-9);
    }
}
