//! Point-based value iteration, backing up only as many beliefs as it takes to improve them all (as in Perseus).

use std::time::{Duration, Instant};

use ndarray::{Array1, Array2, ArrayView1, Axis, s};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::plot::Point;
use crate::policy::{best, sample};
use crate::simulate::{Dice, Simulation};
use crate::task::discovered::{Belief, Pomdp, ValueFunction};

/// Iteration stops when no belief's own backup gains this much.
const PRECISION: f64 = 1e-4;
const MOST_STAGES: usize = 1000;
/// Beliefs closer than this, in the sum of their differences, count as one.
const SAME_BELIEF: f64 = 0.01;
/// Beliefs are gathered on walks of this many steps, one walk at most for each belief wanted.
const WALK: usize = 20;
/// The paper's limit on a simulated dialogue.
const MOST_TURNS: usize = 200;

/// The value function after some time.
pub struct Stage {
    pub elapsed: Duration,
    pub values: ValueFunction,
}

pub struct Solution {
    /// How many beliefs it was solved at.
    pub beliefs: usize,
    /// After 1, 2, 4, … stages of backups.
    pub earlier: Vec<Stage>,
    pub last: Stage,
}

/// A dialogue in which the POMDP's own tables play the caller.
struct Walk<'a> {
    pomdp: &'a Pomdp,
    state: usize,
    belief: Belief,
}

fn draw(probabilities: ArrayView1<'_, f64>, dice: &mut Dice) -> usize {
    sample(&probabilities.to_vec(), dice.random())
}

impl<'a> Walk<'a> {
    fn new(pomdp: &'a Pomdp, dice: &mut Dice) -> Self {
        Self { pomdp, state: draw(pomdp.start.view(), dice), belief: pomdp.start.clone() }
    }

    /// The action's reward, unless the dialogue is over: in a state that nothing leaves and nothing pays in.
    fn step(&mut self, action: usize, dice: &mut Dice) -> Option<f64> {
        let (pomdp, state) = (self.pomdp, self.state);
        let is_idle = |action| pomdp.transition[[action, state, state]] == 1.0 && pomdp.reward[[action, state]] == 0.0;
        if (0..pomdp.actions.len()).all(is_idle) {
            return None;
        }
        self.state = draw(pomdp.transition.slice(s![action, state, ..]), dice);
        let observation = draw(pomdp.emission.slice(s![action, self.state, ..]), dice);
        self.belief = pomdp.update(&self.belief, action, &[(observation, 1.0)]);
        Some(pomdp.reward[[action, state]])
    }
}

/// Up to `count` distinct beliefs that random actions reach.
fn gather(pomdp: &Pomdp, count: usize, dice: &mut Dice) -> Vec<Belief> {
    let mut beliefs = vec![pomdp.start.clone()];
    for _ in 0..count {
        let mut walk = Walk::new(pomdp, dice);
        for _ in 0..WALK {
            if beliefs.len() >= count || walk.step(dice.random_range(0..pomdp.actions.len()), dice).is_none() {
                break;
            }
            let gap = |known: &Belief| known.iter().zip(&walk.belief).map(|(a, b)| (a - b).abs()).sum::<f64>();
            if beliefs.iter().all(|known| gap(known) > SAME_BELIEF) {
                beliefs.push(walk.belief.clone());
            }
        }
    }
    beliefs
}

fn stacked(plans: &[(usize, Array1<f64>)], states: usize) -> ValueFunction {
    ValueFunction {
        alphas: Array2::from_shape_fn((plans.len(), states), |(plan, state)| plans[plan].1[state]),
        actions: plans.iter().map(|&(action, _)| action).collect(),
    }
}

/// A lower bound to start from: the values of repeating one action for ever.
fn blind(pomdp: &Pomdp) -> ValueFunction {
    let repeat = |action: usize| {
        let (transition, reward) = (pomdp.transition.index_axis(Axis(0), action), pomdp.reward.row(action));
        let once_more = |alpha, _| pomdp.discount * transition.dot(&alpha) + reward;
        (action, (0..MOST_STAGES).fold(Array1::zeros(reward.len()), once_more))
    };
    stacked(&Vec::from_iter((0..pomdp.actions.len()).map(repeat)), pomdp.states.len())
}

/// One stage: a value function that is no worse at any belief, and whether it is better at one.
fn improve(pomdp: &Pomdp, values: &ValueFunction, beliefs: &[Belief]) -> (ValueFunction, bool) {
    let (mut plans, mut has_gained) = (Vec::<(usize, Array1<f64>)>::new(), false);
    for belief in beliefs {
        let (old, before) = values.at(belief);
        let so_far = plans.iter().map(|(_, alpha)| alpha.dot(belief)).fold(f64::MIN, f64::max);
        if so_far >= before + PRECISION {
            has_gained = true;
            continue;
        }
        let backups = (0..pomdp.actions.len()).map(|action| (action, pomdp.back_up(values, belief, action)));
        let mut rivals = Vec::from_iter(backups.chain([(values.actions[old], values.alphas.row(old).to_owned())]));
        let worths = Vec::from_iter(rivals.iter().map(|(_, alpha)| alpha.dot(belief)));
        let winner = best(&worths);
        has_gained |= worths[winner] >= before + PRECISION;
        if worths[winner] > so_far + PRECISION || so_far < before {
            plans.push(rivals.swap_remove(winner));
        }
    }
    (stacked(&plans, pomdp.states.len()), has_gained)
}

/// Solves a POMDP at up to `beliefs` of its reachable beliefs.
pub fn solve(pomdp: &Pomdp, beliefs: usize, dice: &mut Dice) -> Solution {
    let began = Instant::now();
    let (mut beliefs, mut values, mut earlier) = (gather(pomdp, beliefs, dice), blind(pomdp), Vec::new());
    for stage in 1..=MOST_STAGES {
        beliefs.shuffle(dice);
        let has_gained;
        (values, has_gained) = improve(pomdp, &values, &beliefs);
        if !has_gained {
            break;
        }
        earlier.extend(stage.is_power_of_two().then(|| Stage { elapsed: began.elapsed(), values: values.clone() }));
    }
    Solution { beliefs: beliefs.len(), earlier, last: Stage { elapsed: began.elapsed(), values } }
}

impl Solution {
    /// The paper's Figure 1: the mean total reward of simulated dialogues, against the seconds spent solving.
    pub fn progress(&self, pomdp: &Pomdp, dialogues: usize) -> Vec<Point> {
        let point = |Stage { elapsed, values }: &Stage| {
            let total = |dialogue| {
                let mut dice = Simulation::dice(0, dialogue);
                let mut walk = Walk::new(pomdp, &mut dice);
                (0..MOST_TURNS).map_while(|_| walk.step(values.action(&walk.belief), &mut dice)).sum::<f64>()
            };
            let totals = Array1::from_iter((0..dialogues).map(total));
            let margin = 1.96 * totals.std(0.0) / (dialogues as f64).sqrt();
            Point { x: elapsed.as_secs_f64(), y: totals.mean().unwrap_or_default(), margin }
        };
        self.earlier.iter().chain([&self.last]).map(point).collect()
    }
}
