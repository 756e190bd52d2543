//! What every learner promises, on a decision process small enough to solve by hand.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use super::*;
use crate::policy::{Choices, Gaussian, Layout, Linear, Network, Occasion, Root, best};

pub fn layout() -> Layout {
    Layout::numbered("test", 1, &[("left", 2), ("right", 2)])
}

/// From state 0 either act leads to state 1, where left earns 10 and right earns 2. Each step costs 1.
pub fn two_steps(first: u16, second: u16) -> Episode {
    let step = |state: usize, chosen| {
        let mut choices = Choices::new(vec![0.5]);
        (0..2).for_each(|kind| choices.push(&layout(), kind, [f32::from(state == 0), f32::from(state == 1)]));
        Step { choices, chosen: Some(chosen), probability: Some(0.5), variant: 0, reward: -1.0 }
    };
    Episode {
        steps: vec![step(0, first), step(1, second)],
        ending: Ending::Bonus(if second == 0 { 10.0 } else { 2.0 }),
    }
}

/// The episode in which a policy makes its likeliest choices.
pub fn played(policy: &dyn Policy, seed: u64) -> Episode {
    let [first, second] =
        [0, 1].map(|state| policy.appraise(&two_steps(0, 0).steps[state].choices, Occasion { seed, explore: true }));
    let mut episode = two_steps(best(&first.probabilities) as u16, best(&second.probabilities) as u16);
    (episode.steps[0].variant, episode.steps[1].variant) = (first.variant, second.variant);
    episode
}

/// Every learner of values that has this target.
fn learners(target: Target) -> Vec<(&'static str, Box<dyn Learner>)> {
    let settings = KtdSettings { discount: 0.9, noise: 1.0, evolution: 0.0, ..KtdSettings::default() };
    let (prior, zeros, network) = (Arc::new(Gaussian::diffuse(5, 50.0)), vec![0.0; 5], Network::new(&layout(), 1.0));
    let random = Root::around(network.random_weights(&mut ChaCha8Rng::seed_from_u64(1)), 1.0);
    let gp = GpSettings { discount: 0.9, noise: 1.0, ..GpSettings::default() };
    vec![
        ("fixed point", Box::new(Ktd::new(Arc::clone(&prior), settings).with_target(target))),
        ("unscented", Box::new(Unscented::new(Arc::new(Linear), Root::around(zeros.clone(), 50.0), settings, target))),
        ("network", Box::new(Unscented::new(Arc::new(network), random, settings, target))),
        (
            "first order",
            Box::new(FirstOrder::new(zeros.clone(), FirstOrderSettings { discount: 0.9, rate: Some(0.02) }, target)),
        ),
        match target {
            Target::Optimal => ("lspi", Box::new(BatchLspi::new(&layout(), prior, settings, 200))),
            Target::Followed => ("gp", Box::new(GpSarsa::new(&layout(), &zeros, 50.0, gp))),
        },
    ]
}

fn assert_known_values(target: Target, log: &[Episode], known: [f64; 4]) {
    for (name, mut learner) in learners(target) {
        assert_eq!(replay(&mut *learner, &log).unwrap(), 0, "{name}");
        let appraise = |step: &Step| learner.appraise(&step.choices, Occasion { seed: 0, explore: false }).values;
        let values: Vec<f64> = two_steps(0, 0).steps.iter().flat_map(appraise).collect();
        assert!(values.iter().zip(known).all(|(value, known)| (value - known).abs() < 0.1), "{name}: {values:?}");
    }
}

#[test]
fn every_off_policy_learner_finds_the_optimal_values_from_a_log_of_all_acts() {
    let log: Vec<Episode> = (0..2400).map(|n| two_steps(n / 8 % 2, n / 16 % 2)).collect();
    assert_known_values(Target::Optimal, &log, [7.1, 7.1, 9.0, 1.0]);
}

#[test]
fn every_on_policy_learner_finds_the_values_of_a_policy_that_ends_badly() {
    // One dialogue in three starts in state 1 and goes left, so that every value is seen.
    let episode = |n: u16| match n % 3 {
        2 => Episode { steps: two_steps(0, 0).steps.split_off(1), ..two_steps(0, 0) },
        first => two_steps(first, 1),
    };
    assert_known_values(Target::Followed, &(0..2400).map(episode).collect::<Vec<_>>(), [-0.1, -0.1, 9.0, 1.0]);
}

fn everyone() -> impl Iterator<Item = (&'static str, Box<dyn Learner>)> {
    let swarm: Box<dyn Learner> = Box::new(Swarm::new(&Root::around(vec![0.0; 5], 1.0), SwarmSettings::default(), 1));
    learners(Target::Optimal).into_iter().chain(learners(Target::Followed)).chain([("swarm", swarm)])
}

#[test]
fn a_reward_that_is_not_finite_changes_no_learner() {
    for (name, mut learner) in everyone() {
        let (before, mut episode) = (learner.parameters(), two_steps(0, 0));
        episode.steps[0].reward = f32::NAN;
        assert_eq!(learner.learn(&episode), Err(Refusal::NonFinite), "{name}");
        assert_eq!(learner.parameters(), before, "{name}");
    }
}

#[test]
fn every_learner_refuses_parameters_that_are_cut_short_or_not_finite() {
    for (name, mut learner) in everyone() {
        learner.learn(&two_steps(0, 0)).unwrap();
        let saved = learner.parameters();
        for damage in [|numbers: &[f64]| numbers[..numbers.len() / 2].to_vec(), |all: &[f64]| vec![f64::NAN; all.len()]]
        {
            let damaged = Parameters { mean: damage(&saved.mean), extra: damage(&saved.extra), ..saved.clone() };
            assert!(learner.restore(&damaged).is_err(), "{name}");
            assert_eq!(learner.parameters(), saved, "{name}");
        }
    }
}
