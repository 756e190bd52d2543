//! LSPI(λ) (Lagoudakis and Parr, 2003; Thiery and Scherrer, 2010), regularised toward a prior policy.
//!
//! Each iteration is one pass over the log, on all cores, in memory that depends on the weights alone.

mod sums;

use std::io;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use self::sums::Sums;
use super::{Episode, KtdSettings, Step};
use crate::policy::{Gaussian, best, vectorised};

/// Episodes that can be read again and again, in parts that different threads may take.
pub trait Log: Sync {
    fn parts(&self) -> usize;

    fn read(&self, part: usize, visit: &mut dyn FnMut(&Episode)) -> io::Result<()>;
}

const PARTS_IN_MEMORY: usize = 8;

impl Log for &[Episode] {
    fn parts(&self) -> usize {
        PARTS_IN_MEMORY
    }

    fn read(&self, part: usize, visit: &mut dyn FnMut(&Episode)) -> io::Result<()> {
        self.iter().skip(part).step_by(PARTS_IN_MEMORY).for_each(visit);
        Ok(())
    }
}

#[derive(Debug, thiserror::Error)]
pub enum LspiError {
    #[error("the log could not be read: {0}")]
    Read(#[from] io::Error),
    #[error("the least-squares system has no finite solution")]
    Singular,
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub discount: f64,
    pub lambda: f64,
    /// The variance of a target, which weighs the data against the prior.
    pub noise: f64,
    /// Whether a return stops where the log parts from the target policy, as in Watkins's Q(λ). With λ near 1 it must.
    pub cuts_traces: bool,
    pub most_iterations: usize,
    /// Iteration stops when no more than this share of the log's greedy choices has changed.
    pub tolerance: f64,
}

impl From<KtdSettings> for Settings {
    fn from(online: KtdSettings) -> Self {
        Self {
            discount: online.discount,
            lambda: online.lambda,
            noise: online.noise,
            cuts_traces: false,
            most_iterations: 10,
            tolerance: 0.005,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub policy: Gaussian,
    pub transitions: usize,
    /// For each iteration after the first, the share of greedy choices that the one before it changed.
    pub changes: Vec<f64>,
}

/// A log and the prior that it is weighed against.
struct Problem<'a> {
    log: &'a dyn Log,
    settings: Settings,
    /// noise · P₀⁻¹
    ridge: DMatrix<f64>,
    prior_mean: DVector<f64>,
}

impl<'a> Problem<'a> {
    fn new(log: &'a dyn Log, prior: &Gaussian, settings: Settings) -> Result<Self, LspiError> {
        let ridge = prior.matrix().cholesky().ok_or(LspiError::Singular)?.inverse() * settings.noise;
        Ok(Self { log, settings, ridge, prior_mean: DVector::from_column_slice(prior.weights()) })
    }

    fn pass(&self, with_gram: bool, choose: &(impl Fn(&Step) -> (usize, bool) + Sync)) -> Result<Sums, LspiError> {
        let zero = || Sums::zero(self.prior_mean.len(), with_gram);
        let sum_part = |part| {
            let mut sums = zero();

            self.log.read(part, &mut |episode| {
                vectorised(
                    #[inline(always)]
                    || sums.add(episode, &self.settings, choose),
                )
            })?;
            Ok(sums)
        };
        // Added up in order, so that the result does not depend on the number of cores.
        let parts: io::Result<Vec<Sums>> = (0..self.log.parts()).into_par_iter().map(sum_part).collect();
        Ok(parts?.into_iter().fold(zero(), Sums::plus))
    }

    fn system(&self, sums: &Sums) -> DMatrix<f64> {
        DMatrix::from_row_slice(self.prior_mean.len(), self.prior_mean.len(), &sums.system) + &self.ridge
    }

    fn solve(&self, sums: &Sums) -> Result<Vec<f64>, LspiError> {
        finite(
            self.system(sums).lu().solve(&(DVector::from_column_slice(&sums.target) + &self.ridge * &self.prior_mean)),
        )
    }

    /// Policy iteration from `guess`: the weights, the first pass's sums, and [`Fit::changes`].
    fn iterate(&self, guess: &[f64], mut on_iteration: impl FnMut()) -> Result<(Vec<f64>, Sums, Vec<f64>), LspiError> {
        let Settings { most_iterations, tolerance, .. } = self.settings;
        let greedy = |step: &Step, weights: &[f64]| best(&step.choices.values(weights));
        let first = self.pass(true, &|step| (greedy(step, guess), false))?;
        let (mut earlier, mut weights) = (guess.to_vec(), self.solve(&first)?);
        on_iteration();
        let mut changes: Vec<f64> = Vec::new();
        while changes.len() + 1 < most_iterations && changes.last().is_none_or(|&share| share > tolerance) {
            let sums = self.pass(false, &|step| {
                let choice = greedy(step, &weights);
                (choice, choice != greedy(step, &earlier))
            })?;
            changes.push(sums.changed as f64 / sums.transitions.max(1) as f64);
            earlier = std::mem::replace(&mut weights, self.solve(&sums)?);
            on_iteration();
        }
        Ok((weights, first, changes))
    }
}

fn finite(solution: Option<DVector<f64>>) -> Result<Vec<f64>, LspiError> {
    let solution = solution.filter(|solution| solution.iter().all(|entry| entry.is_finite()));
    Ok(solution.ok_or(LspiError::Singular)?.as_slice().to_vec())
}

/// The value function of a fixed policy, with what is needed to say how sure it is.
pub struct Values {
    pub weights: Vec<f64>,
    system: DMatrix<f64>,
    /// noise² · P₀⁻¹: the covariance that the prior adds to the system's right-hand side.
    prior_scatter: DMatrix<f64>,
}

impl Values {
    /// A⁻ᵀμ: how μᵀθ moves with the right-hand side of the system.
    pub fn leverage(&self, direction: &[f64]) -> Result<Vec<f64>, LspiError> {
        finite(self.system.transpose().lu().solve(&DVector::from_column_slice(direction)))
    }

    /// The variance that μᵀθ owes to the prior, given its leverage.
    pub fn prior_variance(&self, leverage: &[f64]) -> f64 {
        let leverage = DVector::from_column_slice(leverage);
        leverage.dot(&(&self.prior_scatter * &leverage))
    }
}

/// LSTD-Q(λ) for a fixed `policy`.
pub fn evaluate(
    log: &dyn Log,
    prior: &Gaussian,
    settings: Settings,
    policy: &(dyn Fn(&Step) -> usize + Sync),
) -> Result<Values, LspiError> {
    let problem = Problem::new(log, prior, settings)?;
    let sums = problem.pass(false, &|step| (policy(step), false))?;
    Ok(Values {
        weights: problem.solve(&sums)?,
        system: problem.system(&sums),
        prior_scatter: problem.ridge * settings.noise,
    })
}

/// The weights alone, with zeros of variance 1 for a prior. For a small log, the covariance would be half the work.
pub fn fit_weights(guess: &[f64], log: &dyn Log, settings: Settings) -> Result<Vec<f64>, LspiError> {
    let (ridge, prior_mean) =
        (DMatrix::identity(guess.len(), guess.len()) * settings.noise, DVector::zeros(guess.len()));
    Ok(Problem { log, settings, ridge, prior_mean }.iterate(guess, || ())?.0)
}

/// Policy iteration from the prior's own policy. `on_iteration` is called after each pass.
pub fn fit(log: &dyn Log, prior: &Gaussian, settings: Settings, on_iteration: impl FnMut()) -> Result<Fit, LspiError> {
    fit_from(prior.weights(), log, prior, settings, on_iteration)
}

/// The same from a better first `guess`, which saves passes and does not move the prior.
pub fn fit_from(
    guess: &[f64],
    log: &dyn Log,
    prior: &Gaussian,
    settings: Settings,
    on_iteration: impl FnMut(),
) -> Result<Fit, LspiError> {
    let problem = Problem::new(log, prior, settings)?;
    let (weights, first, changes) = problem.iterate(guess, on_iteration)?;
    // What a Kalman filter would have after the same observations: (ΦᵀΦ / noise + P₀⁻¹)⁻¹.
    let information = DMatrix::from_row_slice(weights.len(), weights.len(), &first.gram) + &problem.ridge;
    let covariance = information.cholesky().ok_or(LspiError::Singular)?.inverse() * settings.noise;
    Ok(Fit {
        policy: Gaussian::from_lower(weights, |i, j| covariance[(i, j)]),
        transitions: first.transitions,
        changes,
    })
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::Ending;
    use crate::policy::{Choices, Layout};

    const STATES: usize = 20;
    const DISCOUNT: f64 = 0.9;

    fn choices(state: usize) -> Choices {
        let layout = Layout::numbered("chain", 0, &[("left", STATES), ("right", STATES)]);
        let mut choices = Choices::new(Vec::new());
        (0..2).for_each(|kind| choices.push(&layout, kind, (0..STATES).map(|other| f32::from(other == state))));
        choices
    }

    fn moved(state: usize, rightward: bool) -> usize {
        if rightward { (state + 1).min(STATES - 1) } else { state.saturating_sub(1) }
    }

    fn reward(state: usize) -> f64 {
        f64::from(state == 0 || state == STATES - 1)
    }

    /// The 20-state chain of Lagoudakis and Parr: a move works nine times in ten, and both ends pay 1.
    #[test]
    fn the_chain_walk_is_solved_from_random_moves() {
        let mut exact = [[0.0_f64; 2]; STATES];
        for _ in 0..300 {
            let value = |state: usize| exact[state][0].max(exact[state][1]);
            exact = std::array::from_fn(|state| {
                [false, true].map(|right| {
                    reward(state) + DISCOUNT * (0.9 * value(moved(state, right)) + 0.1 * value(moved(state, !right)))
                })
            });
        }
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let mut walk = |mut state: usize| {
            let mut step = || {
                let (here, right) = (state, rng.random_bool(0.5));
                state = moved(here, right == rng.random_bool(0.9));
                Step {
                    choices: choices(here),
                    chosen: Some(right.into()),
                    probability: Some(0.5),
                    variant: 0,
                    reward: reward(here) as f32,
                }
            };
            let mut steps: Vec<Step> = (0..25).map(|_| step()).collect();
            // The walk has no end: its last state is there only to be looked ahead to.
            steps[24].chosen = None;
            Episode { steps, ending: Ending::Bonus(0.0) }
        };
        let log: Vec<Episode> = (0..2000).map(|n| walk(n % STATES)).collect();

        for lambda in [0.0, 0.5] {
            let settings = Settings {
                discount: DISCOUNT,
                lambda,
                noise: 0.01,
                cuts_traces: false,
                most_iterations: 20,
                tolerance: 0.0,
            };
            let fit = fit(&&log[..], &Gaussian::diffuse(2 * STATES, 100.0), settings, || ()).unwrap();
            for (state, exact) in exact.iter().enumerate() {
                let values = choices(state).values(fit.policy.weights());
                assert_eq!(best(&values), usize::from(state >= STATES / 2), "state {state}");
                assert!(
                    (values[0] - exact[0]).abs() < 0.25 && (values[1] - exact[1]).abs() < 0.25,
                    "{values:?} {exact:?}"
                );
            }
            assert_eq!(fit.changes.last(), Some(&0.0));
        }
    }
}
