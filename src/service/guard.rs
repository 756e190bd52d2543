//! Stops a bad policy from serving for long: a canary, or a live policy that has learnt from bad outcomes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lot::{Holder, Lot};
use super::saved::Arm;
use super::{DomainSnapshot, Result, ServiceError, compute};
use crate::assemble::Agent;
use crate::dialogue::Chooser;
use crate::domain::{Domain, Kind, Reward};
use crate::learn::{Ending, Episode, Learner};
use crate::policy::PolicyFile;
use crate::simulate::{Channel, Population, Simulation};
use crate::store::{PolicyInfo, PolicyState, Tally, Trial};

/// A canary's trial is looked at after every batch, so it takes this many standard errors to be sure.
const SURE: f64 = 3.5;
const FEWEST_CALLS: f64 = 4.0;

impl Tally {
    fn add(&mut self, episode: &Episode) {
        self.calls += 1.0;
        if let Ending::Bonus(bonus) = episode.ending {
            let reward = episode.total();
            self.failures += f64::from(bonus <= 0.0);
            self.weight += 1.0;
            self.sum += reward;
            self.squares += reward * reward;
        }
    }

    pub fn mean(&self) -> Option<f64> {
        (self.weight > 0.0).then(|| self.sum / self.weight)
    }

    pub fn failure_rate(&self) -> Option<f64> {
        (self.calls > 0.0).then(|| self.failures / self.calls)
    }
}

/// Of so many failures in so many calls, at the rate that fits them best.
fn log_likelihood(failures: f64, calls: f64) -> f64 {
    [failures, calls - failures]
        .into_iter()
        .filter(|&count| count > 0.0)
        .map(|count| count * (count / calls).ln())
        .sum()
}

impl Trial {
    /// With no outcomes sent, only failures may be known, and their mean reward says nothing of a policy.
    pub fn has_telling_rewards(&self) -> bool {
        let Tally { calls, failures, weight, .. } = self.control;
        weight - failures >= 1.0 || calls - weight < 1.0
    }

    /// The two mean rewards, if the challenger's is clearly the lower.
    fn earns_less(&self, reward: &Reward) -> Option<(f64, f64)> {
        let Self { challenger, control } = self;
        let (ours, theirs) = (challenger.mean()?, control.mean().filter(|_| self.has_telling_rewards())?);
        let scatter = challenger.squares - ours * challenger.sum + control.squares - theirs * control.sum;
        // A few calls can all go alike; the floor keeps that from looking like certainty.
        let variance = (scatter / (challenger.weight + control.weight)).max((f64::from(reward.success) / 4.0).powi(2));
        let error = (variance * (1.0 / challenger.weight + 1.0 / control.weight)).sqrt();
        (challenger.weight.min(control.weight) >= FEWEST_CALLS && theirs - ours > SURE * error)
            .then_some((ours, theirs))
    }

    /// The two shares of calls that failed, if the challenger's is clearly the higher.
    fn fails_more(&self) -> Option<(f64, f64)> {
        let Self { challenger, control } = self;
        let (ours, theirs) = (challenger.failure_rate()?, control.failure_rate()?);
        // The G-test, since failures can be too rare for a normal approximation. G is a squared number of standard errors.
        let apart =
            log_likelihood(challenger.failures, challenger.calls) + log_likelihood(control.failures, control.calls);
        let together = log_likelihood(challenger.failures + control.failures, challenger.calls + control.calls);
        let is_clear = challenger.calls.min(control.calls) >= FEWEST_CALLS && 2.0 * (apart - together) > SURE * SURE;
        (ours > theirs && is_clear).then_some((ours, theirs))
    }

    /// How the challenger is clearly worse than the control, if it is.
    fn shortfall(&self, reward: &Reward) -> Option<String> {
        let by_reward =
            self.earns_less(reward).map(|(ours, theirs)| format!("mean reward was {ours:.1}, against {theirs:.1}"));
        by_reward.or_else(|| {
            let (ours, theirs) = self.fails_more()?;
            Some(format!("share of failed calls was {:.1}%, against {:.1}%", 100.0 * ours, 100.0 * theirs))
        })
    }
}

/// Whether a policy of ours chose every act, and no other system did.
pub fn is_ours(episode: &Episode) -> bool {
    episode.steps.iter().all(|step| step.probability.is_some())
}

/// Enters a dialogue in the trials that its arm is part of.
pub fn score(policy_state: &mut PolicyState, snapshot: &DomainSnapshot, arm: Arm, episode: &Episode) {
    if !is_ours(episode) {
        return;
    }
    if let Arm::Drawn(lot) = arm {
        let success = snapshot.agent.domain().reward.success.into();
        // One that began before a promotion or a rollback says nothing of the policies that serve now.
        if lot.baseline.version == policy_state.baseline {
            policy_state.watch.observe(lot.against_baseline(), episode.into(), success);
        }
        if lot.start.version == snapshot.start.info.version {
            let mut gains = policy_state.gains_over(lot.start.version);
            gains.observe(lot.against_start(), episode.into(), success);
            policy_state.gains = (lot.start.version, gains);
        }
    }
    match (arm, &mut policy_state.canary) {
        (Arm::Live | Arm::Drawn(Lot { holder: Holder::Live, .. }), Some(canary)) => canary.trial.control.add(episode),
        (Arm::Canary(version), Some(canary)) if version == canary.version => canary.trial.challenger.add(episode),
        _ => {}
    }
}

/// Takes a canary that is clearly worse out of the policy state, and says why.
pub fn withdraw_canary(policy_state: &mut PolicyState, reward: &Reward) -> Option<String> {
    let shortfall = policy_state.canary?.trial.shortfall(reward)?;
    let version = policy_state.canary.take()?.version;
    Some(format!("withdrew canary {version}: its {shortfall} for the live policy"))
}

/// Why the live policy should go back to the baseline, by real calls.
pub fn watch(policy_state: &PolicyState) -> Option<String> {
    let (ours, theirs) = policy_state.watch.shortfall().filter(|_| !policy_state.frozen)?;
    Some(format!(
        "on the latest calls the live policy's mean reward was {ours:.1}, against {theirs:.1} for the baseline"
    ))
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

/// A policy's mean reward on simulated calls, which are the same every time. A discovered domain has no simulator,
/// and a bot's tasks are rehearsed one by one.
fn rehearse(agent: &Agent, learner: &dyn Learner) -> Option<f64> {
    if matches!(agent.domain().kind, Kind::Discovered | Kind::Bot) {
        return None;
    }
    let simulation =
        Simulation { manager: &agent.manager, callers: &Population::Mixed, channel: Channel::with_error_rate(0.15) };
    let call = |number| simulation.call(Chooser::policy(learner), false, &mut Simulation::dice(0, number)).ok();
    let total: Option<f64> = (0..REHEARSAL_CALLS).map(|number| Some(call(number)?.episode.total())).sum();
    Some(total? / REHEARSAL_CALLS as f64)
}

fn is_ruined(ours: f64, theirs: f64, reward: &Reward) -> bool {
    ours < theirs - LEEWAY * f64::from(reward.success)
}

/// Why a policy must not be promoted, whatever the log says of it.
///
/// The starting policy is the measure, since no outcome has touched it, and small losses cannot add up against it.
pub async fn objection(agent: &Agent, file: &PolicyFile) -> Result<Option<String>> {
    let agent = agent.clone();
    let candidate = agent.restore(file).map_err(ServiceError::Refused)?;
    compute(move || {
        let rewards = rehearse(&agent, &*candidate).zip(rehearse(&agent, &*agent.start()));
        Ok(rewards.filter(|&(ours, theirs)| is_ruined(ours, theirs, &agent.domain().reward)).map(|(ours, theirs)| {
            format!("on simulated callers its mean reward was {ours:.1}, against {theirs:.1} for the starting policy")
        }))
    })
    .await
}

impl Rehearsal {
    pub fn new(snapshot: &DomainSnapshot) -> Self {
        // Counted from the baseline, or a quiet server that is often restarted would never rehearse.
        let last = (snapshot.baseline.info.dialogues_learnt, Instant::now());
        Self {
            domain: Arc::clone(&snapshot.agent.manager.domain),
            baseline: snapshot.policy_state.baseline,
            baseline_reward: None,
            last,
        }
    }

    pub fn is_of(&self, snapshot: &DomainSnapshot) -> bool {
        self.baseline == snapshot.policy_state.baseline && Arc::ptr_eq(&self.domain, &snapshot.agent.manager.domain)
    }

    pub fn fault(&mut self, snapshot: &DomainSnapshot, learner: &dyn Learner, info: &PolicyInfo) -> Option<String> {
        let began = Instant::now();
        if info.dialogues_learnt < self.last.0 + REHEARSE_EVERY || began < self.last.1 {
            return None;
        }
        self.baseline_reward = self.baseline_reward.or_else(|| rehearse(&snapshot.agent, &*snapshot.baseline.learner));
        let (ours, theirs) = (rehearse(&snapshot.agent, learner)?, self.baseline_reward?);
        // Rehearsals take no more than a fiftieth of one core.
        self.last = (info.dialogues_learnt, Instant::now() + (50 * began.elapsed()).min(Duration::from_secs(60)));
        is_ruined(ours, theirs, &self.domain.reward).then(|| {
            format!(
                "on simulated callers the live policy's mean reward was {ours:.1}, against {theirs:.1} for the baseline"
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::Step;
    use crate::policy::Choices;

    fn tally(endings: impl IntoIterator<Item = Ending>) -> Tally {
        let step = Step { choices: Choices::new(Vec::new()), chosen: None, probability: None, variant: 0, reward: 0.0 };
        let mut tally = Tally::default();
        endings.into_iter().for_each(|ending| tally.add(&Episode { steps: vec![step.clone()], ending }));
        tally
    }

    fn trial(challenger: &[f32], control: &[f32]) -> Trial {
        let [challenger, control] =
            [challenger, control].map(|bonuses| tally(bonuses.iter().copied().map(Ending::Bonus)));
        Trial { challenger, control }
    }

    /// Calls of which only the failures are known.
    fn unreported(failures: usize, calls: usize) -> Tally {
        tally((0..calls).map(|call| if call < failures { Ending::Bonus(0.0) } else { Ending::Estimate(12.0) }))
    }

    #[test]
    fn with_no_outcomes_a_policy_is_judged_by_how_often_it_fails() {
        let shortfall = |challenger, control| Trial { challenger, control }.shortfall(&Reward::default());
        let reason = shortfall(unreported(20, 50), unreported(10, 200));
        assert_eq!(reason.as_deref(), Some("share of failed calls was 40.0%, against 5.0%"));
        assert_eq!(shortfall(unreported(2, 4), unreported(10, 200)), None, "bad luck");
        assert_eq!(shortfall(unreported(10, 200), unreported(20, 50)), None);
        let fewer_but_longer = Tally { sum: -300.0, squares: 9000.0, ..unreported(10, 200) };
        assert_eq!(shortfall(fewer_but_longer, unreported(40, 200)), None);
    }

    #[test]
    fn only_a_clear_gap_condemns_a_policy() {
        let reward = Reward::default();
        assert_eq!(trial(&[-8.0; 6], &[13.0; 6]).earns_less(&reward), Some((-8.0, 13.0)));
        assert_eq!(trial(&[-8.0; 2], &[13.0; 60]).earns_less(&reward), None, "two calls prove nothing");
        assert_eq!(trial(&[11.0; 20], &[13.0; 20]).earns_less(&reward), None, "within noise");
        assert_eq!(trial(&[13.0; 50], &[-8.0; 50]).earns_less(&reward), None);
    }
}
