//! KTD (Geist and Pietquin, 2010) with a fixed-point observation: Kalman filtering of the weights against λ-returns.

use std::sync::Arc;

use super::kalman::Draft;
use super::noise::Noise;
use super::{Episode, KtdSettings, Learner, Refusal, Target, Update};
use crate::policy::{Appraisal, BOLD, CAUTIOUS, Choices, Gaussian, Occasion, Parameters, Policy, best};

#[derive(Clone)]
pub struct Ktd {
    belief: Gaussian,
    prior: Arc<Gaussian>,
    settings: KtdSettings,
    noise: Noise,
    boldness: f64,
    target: Target,
}

impl Ktd {
    /// KTD-Q. The other observation model is [`Unscented`](super::Unscented).
    pub fn new(prior: Arc<Gaussian>, settings: KtdSettings) -> Self {
        Self {
            belief: Gaussian::clone(&prior),
            prior,
            settings,
            noise: Noise::new(settings.noise),
            boldness: BOLD,
            target: Target::Optimal,
        }
    }

    /// For a prior that is a good policy already, so that callers have more to lose from a trial than to gain.
    #[must_use]
    pub fn cautious(self) -> Self {
        Self { boldness: CAUTIOUS, ..self }
    }

    #[must_use]
    pub fn with_target(self, target: Target) -> Self {
        Self { target, ..self }
    }

    /// Walks backwards with G = r + γ(max Q(s′,·) + λ(G′ − Q(s′,a′))); SARSA has Q(s′,a′) for the max.
    /// Gives the sum of the innovations, in standard deviations.
    fn observe_returns(&self, draft: &mut Draft<'_>, episode: &Episode) -> Result<f64, Refusal> {
        let KtdSettings { discount, lambda, .. } = self.settings;
        let mut surprises = 0.0;
        let mut later_return = 0.0;
        for (step, reward, next) in episode.backwards(discount) {
            let future = next.map_or(0.0, |next| {
                let values = next.choices.values(&draft.mean);
                let surprise = next.chosen.map_or(0.0, |chosen| later_return - values[usize::from(chosen)]);
                values[self.target.successor(next).unwrap_or_else(|| best(&values))] + lambda * surprise
            });
            later_return = reward + discount * future;
            if let Some(features) = step.taken() {
                surprises += draft.observe(features, later_return, self.noise.variance)?;
            }
        }
        Ok(surprises)
    }
}

impl Policy for Ktd {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        self.belief.appraise_with(self.boldness, choices, occasion)
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        self.belief.deviation(choices, candidate)
    }
}

impl Learner for Ktd {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        let mut draft = Draft::new(&self.belief);
        let surprises = self.observe_returns(&mut draft, episode)?;
        let update = draft.check()?.apply(&mut self.belief, &self.prior, self.settings.evolution);
        self.noise.observe(surprises, update.transitions);
        Ok(update)
    }

    fn parameters(&self) -> Parameters {
        Parameters { extra: self.noise.saved(), ..self.belief.parameters() }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        self.belief = Gaussian::from_parameters(parameters, self.prior.width())?;
        if self.belief.covariance == self.prior.covariance {
            self.belief.covariance = self.prior.covariance.clone();
        }
        self.noise.restore(&parameters.extra);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::DVector;

    use super::*;
    use crate::learn::tests::two_steps;
    use crate::learn::{Ending, Step};
    use crate::policy::Layout;

    fn learner(settings: KtdSettings) -> Ktd {
        Ktd::new(Arc::new(Gaussian::diffuse(5, 50.0)), settings)
    }

    #[test]
    fn gathered_corrections_equal_the_textbook_filter() {
        let layout = Layout::numbered("wide", 30, &[("a", 21), ("b", 21)]);
        let (start, wave) = (Gaussian::diffuse(72, 50.0), |n: usize| (n * n % 7) as f32 / 4.0);
        let (mut mean, mut covariance) = (DVector::zeros(72), start.matrix());
        let mut draft = Draft::new(&start);
        for n in 0..70 {
            let mut choices = Choices::new((n..n + 30).map(wave).collect());
            choices.push(&layout, n % 2, (3 * n..3 * n + 21).map(wave));
            let (features, target) = (choices.get(0), (n % 5) as f64);
            draft.observe(features, target, 4.0).unwrap();

            let mut phi = DVector::zeros(72);
            features.add_to(phi.as_mut_slice(), 1.0);
            let cross = &covariance * &phi;
            let gain = &cross / (phi.dot(&cross) + 4.0);
            mean += &gain * (target - phi.dot(&mean));
            covariance -= gain * cross.transpose();
        }
        let mut fast = start.clone();
        draft.check().unwrap().apply(&mut fast, &start, 0.0);
        assert!((DVector::from_column_slice(fast.weights()) - mean).amax() < 1e-9);
        assert!((fast.matrix() - covariance).amax() < 1e-9);
    }

    #[test]
    fn a_non_finite_or_indefinite_update_changes_nothing() {
        let mut ktd = learner(KtdSettings::default());
        let before = ktd.parameters();
        assert_eq!(ktd.learn(&Episode { ending: Ending::Bonus(f32::NAN), ..two_steps(0, 0) }), Err(Refusal::NonFinite));
        assert_eq!(ktd.parameters(), before);

        ktd.belief.covariance[crate::policy::triangle(2) + 2] = -100.0;
        assert_eq!(ktd.learn(&two_steps(0, 0)), Err(Refusal::Indefinite));
        assert_eq!(ktd.parameters().mean, before.mean);
    }

    #[test]
    fn evolution_noise_never_takes_the_covariance_past_the_prior() {
        let mut ktd = learner(KtdSettings { evolution: 0.1, ..KtdSettings::default() });
        (0..500).for_each(|_| assert!(ktd.learn(&two_steps(0, 0)).is_ok()));
        let variances = ktd.belief.matrix().diagonal();
        assert!(variances.iter().all(|&variance| variance <= 50.0));
        assert_eq!(variances[4], 50.0, "a weight that is never observed keeps its prior");
    }

    /// Left is always taken and worth `level`, give or take `spread`. The prior has it at 12, and right at 11.
    fn after_a_hard_line(prior: Gaussian, level: f32, spread: f32) -> Ktd {
        let mut ktd = Ktd::new(Arc::new(prior), KtdSettings::default());
        let layout = Layout::numbered("line", 1, &[("left", 1), ("right", 1)]);
        let mut choices = Choices::new(vec![1.0]);
        (0..2).for_each(|kind| choices.push(&layout, kind, [1.0]));
        for call in 0..400 {
            let step =
                Step { choices: choices.clone(), chosen: Some(0), probability: Some(1.0), variant: 0, reward: 0.0 };
            let bonus = level + if call % 2 == 0 { spread } else { -spread };
            ktd.learn(&Episode { steps: vec![step], ending: Ending::Bonus(bonus) }).unwrap();
        }
        ktd
    }

    #[test]
    fn a_hard_line_lowers_every_value_and_does_not_make_an_untried_act_look_better() {
        let sure = Gaussian { mean: vec![11.0, 1.0, 0.0].into(), ..Gaussian::diffuse(3, 0.2) };
        let lead = |prior| {
            let mean = after_a_hard_line(prior, -2.0, 10.0).belief.mean;
            mean[1] - mean[2]
        };
        assert!(lead(sure.clone()) < 0.0, "sure of the level, the filter blames the act");
        assert!(lead(sure.widened([100.0])) > 0.8);
    }

    #[test]
    fn the_noise_of_a_return_is_estimated_and_saved() {
        let mut ktd = after_a_hard_line(Gaussian::diffuse(3, 50.0), 0.0, 10.0);
        assert!((80.0..125.0).contains(&ktd.noise.variance), "{:?}", ktd.noise);
        let saved = ktd.parameters();
        ktd.restore(&Parameters { extra: Vec::new(), ..saved.clone() }).unwrap();
        assert_eq!(ktd.noise.variance, KtdSettings::default().noise);
        ktd.restore(&saved).unwrap();
        assert_eq!(ktd.parameters(), saved);
    }

    #[test]
    fn an_unknown_outcome_teaches_nothing_about_the_last_step() {
        let mut ktd = learner(KtdSettings::default());
        let update = ktd.learn(&Episode { ending: Ending::Estimate(12.0), ..two_steps(0, 0) }).unwrap();
        assert_eq!((update.transitions, ktd.belief.mean[2]), (1, 0.0));
        assert!(ktd.belief.mean[1] > 5.0);
    }
}
