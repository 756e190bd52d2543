//! KTD as published: the reward is observed as Q(s,a) − γQ(s′,·) + noise, by the unscented transform
//! (thesis, equations 5.1 and 5.2).

use std::sync::Arc;

use super::{Episode, KtdSettings, Learner, Refusal, Step, Target, Update};
use crate::policy::{Appraisal, Choices, Occasion, Parameters, Policy, QFunction, Root, Sigma, are_sound};

#[derive(Clone)]
pub struct Unscented {
    function: Arc<dyn QFunction>,
    belief: Root,
    prior: Arc<Root>,
    settings: KtdSettings,
    target: Target,
}

impl Unscented {
    pub fn new(function: Arc<dyn QFunction>, prior: Root, settings: KtdSettings, target: Target) -> Self {
        Self { function, belief: prior.clone(), prior: Arc::new(prior), settings, target }
    }

    /// The next state's value at each sigma point. Each point takes its own maximum.
    fn future(&self, belief: &Root, next: &Step) -> Option<Sigma> {
        let at_sigma_points = |features| self.function.at_sigma_points(belief, features);
        match self.target.successor(next) {
            Some(chosen) => Some(at_sigma_points(next.choices.get(chosen))),
            None => next.choices.iter().map(at_sigma_points).reduce(|best, rival| best.zip(&rival, f64::max)),
        }
    }
}

impl Policy for Unscented {
    fn appraise(&self, choices: &Choices, _: Occasion) -> Appraisal {
        Appraisal::greedy(choices.iter().map(|features| self.function.expected(&self.belief, features)).collect())
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        let (_, variance) = self.function.at_sigma_points(&self.belief, choices.get(candidate)).mean_and_variance();
        variance.sqrt()
    }
}

impl Learner for Unscented {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        let KtdSettings { discount, noise, evolution, .. } = self.settings;
        let (mut belief, mut update) = (self.belief.clone(), Update::default());
        for (step, reward, next) in episode.backwards(discount) {
            let Some(taken) = step.taken() else { continue };
            let mut predicted = self.function.at_sigma_points(&belief, taken);
            if let Some(future) = next.and_then(|next| self.future(&belief, next)) {
                predicted = predicted.zip(&future, |value, future| value - discount * future);
            }
            let ((expected, variance), slopes) = (predicted.mean_and_variance(), predicted.slopes());
            update.note(reward - expected, variance)?;
            // What the slopes do not explain comes from the max and the tanh, and acts as more noise.
            let unexplained = (variance - slopes.iter().map(|slope| slope * slope).sum::<f64>()).max(0.0);
            belief.correct(&slopes, noise + unexplained, reward - expected);
        }
        if !are_sound(&belief.mean) {
            return Err(Refusal::NonFinite);
        }
        belief.relax(&self.prior, evolution);
        self.belief = belief;
        Ok(update)
    }

    /// A linear function's covariance is saved beside its root, for offline retraining to start from.
    fn parameters(&self) -> Parameters {
        let covariance = self.function.is_linear().then(|| self.belief.gaussian().parameters().covariance);
        Parameters { covariance: covariance.unwrap_or_default(), ..self.belief.parameters() }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        self.belief = Root::from_parameters(parameters, self.prior.width())?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::learn::Ending;
    use crate::learn::tests::layout;
    use crate::policy::{Linear, Network};

    const DISCOUNT: f64 = 0.9;
    const NOISE: f64 = 0.5;

    fn random_episode(rng: &mut ChaCha8Rng) -> Episode {
        let mut step = || {
            let mut choices = Choices::new(vec![rng.random()]);
            (0..2).for_each(|kind| choices.push(&layout(), kind, [rng.random(), f32::from(rng.random_bool(0.5))]));
            Step { choices, chosen: Some(rng.random_range(0..2)), probability: None, variant: 0, reward: -1.0 }
        };
        Episode { steps: vec![step(), step(), step()], ending: Ending::Bonus(5.0) }
    }

    /// One step with a Cholesky factorisation and 2p + 1 full evaluations, at κ = 1.
    fn textbook(mean: &mut DVector<f64>, covariance: &mut DMatrix<f64>, reward: f64, observe: impl Fn(&[f64]) -> f64) {
        let spread = mean.len() as f64 + 1.0;
        let root = (&*covariance * spread).cholesky().unwrap().unpack();
        let outer = root.column_iter().flat_map(|column| [&*mean + column, &*mean - column]);
        let points: Vec<_> = outer.map(|point| (0.5 / spread, point)).chain([(1.0 / spread, mean.clone())]).collect();
        let expected: f64 = points.iter().map(|(weight, point)| weight * observe(point.as_slice())).sum();
        let (mut variance, mut cross) = (NOISE, DVector::zeros(mean.len()));
        for (weight, point) in &points {
            let gap = observe(point.as_slice()) - expected;
            variance += weight * gap * gap;
            cross += (point - &*mean) * (weight * gap);
        }
        *mean += &cross * ((reward - expected) / variance);
        *covariance -= &cross * cross.transpose() / variance;
    }

    fn assert_textbook(function: Arc<dyn QFunction>, start: Vec<f64>, target: Target) {
        let (width, mut rng) = (start.len(), ChaCha8Rng::seed_from_u64(1));
        let (mut mean, mut covariance) = (DVector::from_vec(start.clone()), DMatrix::identity(width, width) * 2.0);
        let settings = KtdSettings { discount: DISCOUNT, noise: NOISE, evolution: 0.0, ..KtdSettings::default() };
        let mut fast = Unscented::new(Arc::clone(&function), Root::around(start, 2.0), settings, target);
        for episode in (0..10).map(|_| random_episode(&mut rng)) {
            fast.learn(&episode).unwrap();
            for (step, reward, next) in episode.backwards(DISCOUNT) {
                textbook(&mut mean, &mut covariance, reward, |weights| {
                    let value = |features| function.value(weights, features);
                    let future = next.map_or(0.0, |next| match target {
                        Target::Optimal => next.choices.iter().map(value).fold(f64::MIN, f64::max),
                        Target::Followed => value(next.taken().unwrap()),
                    });
                    value(step.taken().unwrap()) - DISCOUNT * future
                });
            }
        }
        assert!((fast.belief.gaussian().matrix() - covariance).amax() < 1e-8, "{target:?}");
        assert!((DVector::from_vec(fast.belief.mean) - mean).amax() < 1e-8, "{target:?}");
    }

    #[test]
    fn the_square_root_filter_equals_the_textbook_filter() {
        for target in [Target::Optimal, Target::Followed] {
            assert_textbook(Arc::new(Linear), vec![0.0; layout().width()], target);
            let network = Network::new(&layout(), 1.5);
            let start = network.random_weights(&mut ChaCha8Rng::seed_from_u64(2));
            assert_textbook(Arc::new(network), start, target);
        }
    }
}
