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
    fn value(self, step: &Step, weights: &[f64]) -> f64 {
        step.choices.get(self.choice(step)).dot(weights)
    }

    /// The temporal difference error of each step that can be learnt from, first to last.
    fn errors(self, episode: &Episode, weights: &[f64]) -> Vec<f64> {
        let error = |(step, reward, next): (&Step, f64, Option<&Step>)| {
            let target = reward + next.map_or(0.0, |next| self.value(next, weights));
            step.taken().map_or(0.0, |taken| target - taken.dot(weights))
        };
        let mut errors = Vec::from_iter(episode.backwards(1.0).map(error));
        errors.reverse();
        errors
    }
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
    /// The mean squared error at each step, over all episodes that reach it, whatever their weights.
    mean_squared_errors: [f64; HORIZON],
}

/// What one episode adds to an actor's estimates.
struct Terms {
    fitted: f64,
    robust: f64,
    /// The importance weight of the whole episode.
    weight: f64,
    /// The normalised weight of each step's error.
    step_weights: Vec<f64>,
}

/// Sums over a log, by step where they are arrays.
struct Sums {
    starts: Vec<f64>,
    weighted_episodes: f64,
    weights: [f64; HORIZON],
    steps: [f64; HORIZON],
    squared_errors: [f64; HORIZON],
}

fn capped(step: usize) -> usize {
    step.min(HORIZON - 1)
}

impl<'a> Model<'a> {
    fn fit(log: &dyn Log, prior: &Gaussian, settings: Settings, actor: Actor<'a>) -> Result<Self, LspiError> {
        let values = lspi::evaluate(log, prior, settings, &|step| actor.choice(step))?;
        let zero = || Sums {
            starts: vec![0.0; prior.width()],
            weighted_episodes: 0.0,
            weights: [0.0; HORIZON],
            steps: [0.0; HORIZON],
            squared_errors: [0.0; HORIZON],
        };
        let parts = fold_log(log, zero, |sums, episode| {
            episode.steps[0].choices.get(actor.choice(&episode.steps[0])).add_to(&mut sums.starts, 1.0);
            for (index, error) in actor.errors(episode, &values.weights).into_iter().enumerate() {
                sums.steps[capped(index)] += 1.0;
                sums.squared_errors[capped(index)] += error * error;
            }
            if has_probabilities(episode) {
                sums.weighted_episodes += 1.0;
                let mut weight = 1.0;
                for (index, sum) in sums.weights.iter_mut().enumerate() {
                    weight *= episode.steps.get(index).filter(|_| weight > 0.0).map_or(1.0, |step| actor.ratio(step));
                    *sum += weight;
                }
            }
        })?;
        let total = |of: &dyn Fn(&Sums) -> f64| parts.iter().map(of).sum::<f64>();
        let weighted = total(&|part| part.weighted_episodes).max(1.0);
        let starts: Vec<f64> = (0..prior.width()).map(|index| total(&|part| part.starts[index])).collect();
        let leverage = values.leverage(&starts)?;
        Ok(Self {
            actor,
            mean_weights: std::array::from_fn(|index| total(&|part| part.weights[index]) / weighted),
            mean_squared_errors: std::array::from_fn(|index| {
                total(&|part| part.squared_errors[index]) / total(&|part| part.steps[index]).max(1.0)
            }),
            values,
            leverage,
        })
    }

    fn terms(&self, episode: &Episode) -> Terms {
        let errors = self.actor.errors(episode, &self.values.weights);
        let mut later_error = 0.0;
        let mut influence = 0.0;
        for ((step, _, next), error) in episode.backwards(1.0).zip(errors.iter().rev()) {
            let is_linked = next.is_some_and(|next| next.chosen == Some(self.actor.choice(next) as u16));
            later_error = error + if is_linked { LAMBDA * later_error } else { 0.0 };
            influence += step.taken().map_or(0.0, |taken| taken.dot(&self.leverage)) * later_error;
        }
        let mut weight = 1.0;
        let mut step_weights = Vec::with_capacity(errors.len());
        for (index, step) in episode.steps[..errors.len()].iter().enumerate() {
            weight *= if index < HORIZON { self.actor.ratio(step) } else { self.actor.ratio(step).min(1.0) };
            step_weights.push(weight / self.mean_weights[capped(index)].max(f64::MIN_POSITIVE));
        }
        let correction: f64 = step_weights.iter().zip(&errors).map(|(weight, error)| weight * error).sum();
        let start = self.actor.value(&episode.steps[0], &self.values.weights);
        Terms { fitted: start + influence, robust: start + correction, weight, step_weights }
    }
}

/// What an episode's robust terms would square to, had its errors been of the usual size. The few episodes with large
/// weights may all have gone well, and only the rest of the log shows how else they could have gone.
fn weighted_squares(models: [&Model<'_>; 2], [ours, theirs]: [&Terms; 2]) -> [f64; 3] {
    let mut squares = [0.0; 3];
    for (index, (&our_weight, &their_weight)) in ours.step_weights.iter().zip(&theirs.step_weights).enumerate() {
        let [our_error, their_error] = models.map(|model| model.mean_squared_errors[capped(index)].sqrt());
        let pulls = with_difference(our_weight * our_error, their_weight * their_error);
        squares.iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += pull * pull);
    }
    squares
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
        let [our_terms, their_terms] = [&ours, &theirs].map(|model| model.terms(episode));
        let mut expected = [0.0; 3];
        for taken in episode.backwards(1.0).filter_map(|(step, ..)| step.taken()) {
            let pulls = with_difference(taken.dot(&ours.leverage), taken.dot(&theirs.leverage));
            expected.iter_mut().zip(pulls).for_each(|(sum, pull)| *sum += settings.noise * pull * pull);
        }
        let add = |moments: &mut [Moments; 3], terms: [f64; 3], expected: [f64; 3]| {
            (0..3).for_each(|which| moments[which].add(terms[which], expected[which]))
        };
        add(&mut evaluation.fitted, with_difference(our_terms.fitted, their_terms.fitted), expected);
        if has_probabilities(episode) {
            // The model was fitted on these same errors, and what it soaked up moves the robust estimate too.
            let weighted = weighted_squares([&ours, &theirs], [&our_terms, &their_terms]);
            let expected = std::array::from_fn(|which| f64::max(expected[which], weighted[which]));
            add(&mut evaluation.robust, with_difference(our_terms.robust, their_terms.robust), expected);
            evaluation.weights.add(our_terms.weight, 0.0);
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
