//! Stops a bad policy from serving for long: a canary, or a live policy that has learnt from bad outcomes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Edition;
use super::head::Arm;
use crate::dialogue::Chooser;
use crate::domain::{Domain, Kind, Reward};
use crate::learn::{Ending, Episode, Learner};
use crate::simulate::{Channel, Population, Simulation};
use crate::store::{Ledger, PolicyInfo, Tally, Trial};

/// The watch on the live policy looks back over about 300 dialogues.
const MEMORY: f64 = 1.0 - 1.0 / 300.0;
/// A trial is looked at after every batch, so it takes this many standard errors to be sure.
const SURE: f64 = 3.5;

impl Tally {
    fn add(&mut self, reward: f64) {
        *self = Self { weight: self.weight + 1.0, sum: self.sum + reward, squares: self.squares + reward * reward };
    }

    fn fade(&mut self) {
        *self = Self { weight: self.weight * MEMORY, sum: self.sum * MEMORY, squares: self.squares * MEMORY };
    }

    pub fn mean(&self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }
}

impl Trial {
    /// The two mean rewards, if the challenger's is clearly the lower.
    fn clearly_worse(&self, reward: &Reward) -> Option<(f64, f64)> {
        let Self { challenger, control } = self;
        let (ours, theirs) = (challenger.mean()?, control.mean()?);
        let scatter = challenger.squares - ours * challenger.sum + control.squares - theirs * control.sum;
        // A few calls can all go alike; the floor keeps that from looking like certainty.
        let variance = (scatter / (challenger.weight + control.weight)).max((f64::from(reward.success) / 4.0).powi(2));
        let error = (variance * (1.0 / challenger.weight + 1.0 / control.weight)).sqrt();
        (challenger.weight.min(control.weight) >= 4.0 && theirs - ours > SURE * error).then_some((ours, theirs))
    }
}

/// Enters a dialogue in the trials that its arm is part of.
pub fn score(ledger: &mut Ledger, arm: Arm, episode: &Episode, reward: &Reward) {
    let is_ours = episode.steps.iter().all(|step| step.probability.is_some());
    if !is_ours || matches!(episode.ending, Ending::Estimate(_)) {
        return;
    }
    // One wild reward must not decide a trial.
    let total = episode.total().clamp(-3.0 * f64::from(reward.success), 3.0 * f64::from(reward.success));
    ledger.watch.challenger.fade();
    ledger.watch.control.fade();
    match (arm, &mut ledger.canary) {
        (Arm::Live, canary) => {
            ledger.watch.challenger.add(total);
            canary.iter_mut().for_each(|canary| canary.trial.control.add(total));
        }
        (Arm::Baseline(version), _) if version == ledger.baseline => ledger.watch.control.add(total),
        (Arm::Canary(version), Some(canary)) if version == canary.version => canary.trial.challenger.add(total),
        _ => {}
    }
}

/// Takes a canary that is clearly worse out of the ledger, and says why.
pub fn withdraw_canary(ledger: &mut Ledger, reward: &Reward) -> Option<String> {
    let (ours, theirs) = ledger.canary?.trial.clearly_worse(reward)?;
    let version = ledger.canary.take()?.version;
    Some(format!("withdrew canary {version}: its mean reward was {ours:.1}, against {theirs:.1} for the live policy"))
}

/// Why the live policy should go back to the baseline, by real calls.
pub fn watch(ledger: &Ledger, domain: &Domain) -> Option<String> {
    let (ours, theirs) = ledger.watch.clearly_worse(&domain.reward).filter(|_| !ledger.frozen)?;
    Some(format!("the live policy's mean reward was {ours:.1}, against {theirs:.1} for the baseline"))
}

/// Tries the live policy on simulated callers. False outcomes can make a ruined policy look good on real calls, but not here.
pub struct Rehearsal {
    domain: Arc<Domain>,
    baseline: i64,
    baseline_reward: Option<f64>,
    /// The dialogues learnt at the last rehearsal, and the earliest time for the next.
    last: (i64, Instant),
}

const REHEARSAL_CALLS: usize = 150;
const REHEARSE_EVERY: i64 = 50;
/// The share of the success reward that a policy may lose there: real callers differ, and it should fit them.
const LEEWAY: f64 = 0.2;

impl Rehearsal {
    pub fn new(edition: &Edition) -> Self {
        let last = (edition.live.info.dialogues_learnt, Instant::now());
        Self {
            domain: Arc::clone(&edition.bot.manager.domain),
            baseline: edition.ledger.baseline,
            baseline_reward: None,
            last,
        }
    }

    pub fn is_of(&self, edition: &Edition) -> bool {
        self.baseline == edition.ledger.baseline && Arc::ptr_eq(&self.domain, &edition.bot.manager.domain)
    }

    pub fn fault(&mut self, edition: &Edition, learner: &dyn Learner, info: &PolicyInfo) -> Option<String> {
        let began = Instant::now();
        if info.dialogues_learnt < self.last.0 + REHEARSE_EVERY
            || began < self.last.1
            || self.domain.kind == Kind::Discovered
        {
            return None;
        }
        let simulation = Simulation {
            manager: &edition.bot.manager,
            callers: &Population::Mixed,
            channel: Channel::with_error_rate(0.15),
        };
        let mean_reward = |learner: &dyn Learner| {
            let call = |number| simulation.call(Chooser::policy(learner), false, &mut Simulation::dice(0, number)).ok();
            Some(
                (0..REHEARSAL_CALLS).map(|number| Some(call(number)?.episode.total())).sum::<Option<f64>>()?
                    / REHEARSAL_CALLS as f64,
            )
        };
        self.baseline_reward = self.baseline_reward.or_else(|| mean_reward(&*edition.baseline.learner));
        let (ours, theirs) = (mean_reward(learner)?, self.baseline_reward?);
        // Rehearsals take no more than a fiftieth of one core.
        self.last = (info.dialogues_learnt, Instant::now() + (50 * began.elapsed()).min(Duration::from_secs(60)));
        let is_ruined = ours < theirs - LEEWAY * f64::from(self.domain.reward.success);
        is_ruined.then(|| {
            format!(
                "on simulated callers the live policy's mean reward was {ours:.1}, against {theirs:.1} for the baseline"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trial(challenger: &[f64], control: &[f64]) -> Trial {
        let mut trial = Trial::default();
        challenger.iter().for_each(|&reward| trial.challenger.add(reward));
        control.iter().for_each(|&reward| trial.control.add(reward));
        trial
    }

    #[test]
    fn only_a_clear_gap_condemns_a_policy() {
        let reward = Reward::default();
        assert_eq!(trial(&[-8.0; 6], &[13.0; 6]).clearly_worse(&reward), Some((-8.0, 13.0)));
        assert_eq!(trial(&[-8.0; 2], &[13.0; 60]).clearly_worse(&reward), None, "two calls prove nothing");
        assert_eq!(trial(&[11.0; 20], &[13.0; 20]).clearly_worse(&reward), None, "within noise");
        assert_eq!(trial(&[13.0; 50], &[-8.0; 50]).clearly_worse(&reward), None);
    }
}
