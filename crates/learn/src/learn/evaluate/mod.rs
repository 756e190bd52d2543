//! Off-policy evaluation: what a policy would earn a dialogue, from a log that others made.
//!
//! Fitted Q evaluation needs only the log. The weighted doubly robust estimate (Thomas and Brunskill, 2016)
//! corrects it by the logged probabilities. Both are means of one term an episode, which gives their intervals.

mod estimate;
pub mod holdout;

pub use estimate::{Contrast, Evaluation, Interval};

use std::io;

use rayon::prelude::*;

use self::estimate::Moments;
use super::lspi::{self, Log, LspiError, Settings};
use super::{Ending, Episode, Step};
use crate::policy::{Gaussian, best};

/// Importance weights are normalised step by step up to here, and by the last of these after it.
const HORIZON: usize = 64;
/// Longer returns than in learning lean less on the features being right.
const LAMBDA: f64 = 0.95;

/// Who acts.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// Greedy on these weights.
    Greedy(&'a [f64]),
    /// Whoever made the log, exploration and all.
    Logged,
}

impl Actor<'_> {
    fn choice(self, step: &Step) -> usize {
        match self {
            Self::Greedy(weights) => best(&step.choices.values(weights)),
            Self::Logged => step.chosen.map_or(0, usize::from),
        }
    }

    /// How much likelier the actor was to make the logged choice than the logger was.
    fn ratio(self, step: &Step) -> f64 {
        match (self, step.probability) {
            (Self::Logged, _) => 1.0,
            (_, Some(probability)) if step.chosen == Some(self.choice(step) as u16) => {
                1.0 / f64::from(probability.max(1e-6))
            }
            _ => 0.0,
        }
    }
}

fn with_difference(ours: f64, theirs: f64) -> [f64; 3] {
    [ours, theirs, ours - theirs]
}

fn has_probabilities(episode: &Episode) -> bool {
    episode.steps.iter().all(|step| step.probability.is_some())
}

/// Folds every episode that has a step to learn from, a part at a time on all cores.
fn fold_log<T: Send>(
    log: &dyn Log,
    zero: impl Fn() -> T + Sync,
    add: impl Fn(&mut T, &Episode) + Sync,
) -> io::Result<Vec<T>> {
    let fold_part = |part| {
        let mut total = zero();
        log.read(part, &mut |episode| {
            if episode.backwards(1.0).next().is_some() {
                add(&mut total, episode);
            }
        })?;
        Ok(total)
    };
    (0..log.parts()).into_par_iter().map(fold_part).collect()
}

/// One actor's fitted value function, and what its terms need.
struct Model<'a> {
    actor: Actor<'a>,
    values: lspi::Values,
    /// How the mean starting value moves with each transition's error, times the number of episodes.
    leverage: Vec<f64>,
    /// The mean importance weight after each step.
    mean_weights: [f64; HORIZON],
}

impl<'a> Model<'a> {
    fn fit(log: &dyn Log, prior: &Gaussian, settings: Settings, actor: Actor<'a>) -> Result<Self, LspiError> {
        let values = lspi::evaluate(log, prior, settings, &|step| actor.choice(step))?;
        let zero = || (vec![0.0; prior.width()], [0.0; HORIZON], 0.0);
        let parts = fold_log(log, zero, |(starts, weights, weighted), episode| {
            episode.steps[0].choices.get(actor.choice(&episode.steps[0])).add_to(starts, 1.0);
            if has_probabilities(episode) {
                *weighted += 1.0;
                let mut weight = 1.0;
                for (index, sum) in weights.iter_mut().enumerate() {
                    weight *= episode.steps.get(index).filter(|_| weight > 0.0).map_or(1.0, |step| actor.ratio(step));
                    *sum += weight;
                }
            }
        })?;
        let weighted: f64 = parts.iter().map(|part| part.2).sum();
        let starts: Vec<f64> = (0..prior.width()).map(|index| parts.iter().map(|part| part.0[index]).sum()).collect();
        let leverage = values.leverage(&starts)?;
        Ok(Self {
            actor,
            mean_weights: std::array::from_fn(|index| {
                parts.iter().map(|part| part.1[index]).sum::<f64>() / f64::max(weighted, 1.0)
            }),
            values,
            leverage,
        })
    }

    /// The episode's term in the fitted estimate and in the robust one, and its importance weight.
    fn terms(&self, episode: &Episode) -> (f64, f64, f64) {
        let weights = &self.values.weights;
        let value = |step: &Step| step.choices.get(self.actor.choice(step)).dot(weights);
        let (mut errors, mut later_error, mut influence) = (Vec::with_capacity(episode.steps.len()), 0.0, 0.0);
        for (step, reward, next) in episode.backwards(1.0) {
            let taken = step.taken();
            let error = taken.map_or(0.0, |taken| reward + next.map_or(0.0, value) - taken.dot(weights));
            let is_linked = next.is_some_and(|next| next.chosen == Some(self.actor.choice(next) as u16));
            later_error = error + if is_linked { LAMBDA * later_error } else { 0.0 };
            influence += taken.map_or(0.0, |taken| taken.dot(&self.leverage)) * later_error;
            errors.push(error);
        }
        let (mut weight, mut correction) = (1.0, 0.0);
        for (index, (step, error)) in episode.steps.iter().zip(errors.iter().rev()).enumerate() {
            weight *= if index < HORIZON { self.actor.ratio(step) } else { self.actor.ratio(step).min(1.0) };
            correction += weight / self.mean_weights[index.min(HORIZON - 1)].max(f64::MIN_POSITIVE) * error;
        }
        let start = value(&episode.steps[0]);
        (start + influence, start + correction, weight)
    }
}

/// Estimates the undiscounted reward a dialogue of two actors, from a log that the candidate was not fitted on.
pub fn evaluate(
    log: &dyn Log,
    prior: &Gaussian,
    settings: Settings,
    candidate: Actor<'_>,
    incumbent: Actor<'_>,
) -> Result<Evaluation, LspiError> {
    let settings = Settings { discount: 1.0, lambda: LAMBDA, cuts_traces: true, ..settings };
    // The prior is loosened, so that what the log does not show widens the interval instead of being assumed.
    let prior = Gaussian { mean: prior.mean.clone(), ..Gaussian::diffuse(prior.width(), settings.noise) };
    let (ours, theirs) = (Model::fit(log, &prior, settings, candidate)?, Model::fit(log, &prior, settings, incumbent)?);
    let parts = fold_log(log, Evaluation::default, |evaluation, episode| {
        let ((our_fit, our_robust, weight), (their_fit, their_robust, _)) =
            (ours.terms(episode), theirs.terms(episode));
        let mut expected = [0.0; 3];
        for taken in episode.backwards(1.0).filter_map(|(step, ..)| step.taken()) {
            let pulls = with_difference(taken.dot(&ours.leverage), taken.dot(&theirs.leverage));
            expected.iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += settings.noise * pull * pull);
        }
        let add = |moments: &mut [Moments; 3], terms: [f64; 3]| {
            (0..3).for_each(|which| moments[which].add(terms[which], expected[which]))
        };
        add(&mut evaluation.fitted, with_difference(our_fit, their_fit));
        if has_probabilities(episode) {
            add(&mut evaluation.robust, with_difference(our_robust, their_robust));
            evaluation.weights.add(weight, 0.0);
        }
        if matches!(episode.ending, Ending::Bonus(_)) {
            evaluation.logged.add(episode.total(), 0.0);
        }
    })?;
    let mut evaluation = parts.into_iter().fold(Evaluation::default(), Evaluation::plus);
    let apart: Vec<f64> = ours.leverage.iter().zip(&theirs.leverage).map(|(ours, theirs)| ours - theirs).collect();
    let episodes = evaluation.dialogues().max(1) as f64;
    let unseen = [&ours.leverage, &theirs.leverage, &apart]
        .map(|leverage| ours.values.prior_variance(leverage) / (episodes * episodes));
    // Where the weights run out, the robust estimate rests on the fitted one, so it owes as much to the prior.
    let methods = evaluation.fitted.iter_mut().chain(&mut evaluation.robust);
    methods.zip(unseen.iter().cycle()).for_each(|(moments, unseen)| moments.unseen = *unseen);
    Ok(evaluation)
}
