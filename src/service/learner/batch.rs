//! What the learner makes of a batch of finished dialogues, apart from the database.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::CallLabels;
use crate::assemble::Agent;
use crate::dialogue::{self, Outcome};
use crate::domain::Reward;
use crate::learn::{Episode, Learner, Refusal};
use crate::policy::{PolicyFile, Recogniser};
use crate::service::guard::Rehearsal;
use crate::service::saved::{Arm, Verdict};
use crate::service::verdicts::JudgedRun;
use crate::service::{DomainSnapshot, Result, ServiceError, guard};
use crate::store::{Finished, Origin, PolicyInfo, PolicyState, StoredEpisode, encode};

/// An episode of the bot's own feature set as a learner may see it: whole, and on the domain's scale.
pub fn fit_to_learn(episode: Episode, agent: &Agent) -> Option<Episode> {
    let ending = agent.domain().reward.ending_in_scale(episode.ending);
    episode.steps.iter().all(|step| step.fits(agent.layout())).then_some(Episode { ending, ..episode })
}

/// A run's decisions as an episode, and its row with the number left to fill in.
pub fn assemble(run: JudgedRun, reward: &Reward, dialogue: i64, at: i64) -> Result<Option<(Episode, StoredEpisode)>> {
    let JudgedRun { verdict: Verdict { part, outcome, arm, policy, .. }, decisions } = run;
    // Where the feature set changed in mid-call, only what came after the change is kept.
    let Some(features) = decisions.last().map(|last| last.features.clone()) else { return Ok(None) };
    let kept = decisions.iter().rev().take_while(|decision| decision.features == features).count();
    let skipped = decisions.len() - kept;
    let episode = dialogue::episode(decisions.into_iter().skip(skipped), outcome, reward);
    let (outcome, bonus) = (outcome.name().into(), outcome.bonus(reward).map(f64::from));
    let stored = StoredEpisode {
        number: 0,
        dialogue,
        part: part.into(),
        at,
        policy,
        // Another system's imported calls have no version.
        is_live: arm.name() == Arm::Live.name() && policy > 0 && guard::is_ours(&episode),
        features: features.into(),
        outcome,
        bonus,
        turns: kept as i64,
        body: encode(&episode)?,
    };
    Ok(Some((episode, stored)))
}

pub struct Batch {
    pub snapshot: Arc<DomainSnapshot>,
    pub policy_state: PolicyState,
    pub learner: Box<dyn Learner>,
    recogniser: Recogniser,
    labels: Arc<CallLabels>,
    /// The next version, if anything is learnt.
    pub info: PolicyInfo,
    pub taught: crate::learn::Update,
    pub skipped: Vec<&'static str>,
    pub episodes: Vec<StoredEpisode>,
    /// Late outcomes, by dialogue and part.
    pub amendments: Vec<(i64, u16, Outcome)>,
    /// The next version's weights, once the batch is closed.
    pub file: Option<PolicyFile>,
    /// Why the guard would roll it back.
    pub fault: Option<String>,
    /// Successes and failures, by taught example.
    pub credits: BTreeMap<i64, (i64, i64)>,
}

impl Batch {
    /// Goes on from a copy of the live policy.
    pub fn new(snapshot: Arc<DomainSnapshot>, labels: Arc<CallLabels>) -> Result<Self> {
        let DomainSnapshot { agent, live, policy_state, .. } = &*snapshot;
        Ok(Self {
            policy_state: policy_state.clone(),
            learner: agent.restore(&agent.save(&*live.learner)).map_err(ServiceError::Internal)?,
            recogniser: live.learner.recogniser().cloned().unwrap_or_default(),
            labels,
            info: PolicyInfo { origin: Origin::Online, note: String::new(), estimate: None, ..live.info.clone() },
            snapshot,
            taught: Default::default(),
            skipped: Vec::new(),
            file: None,
            fault: None,
            episodes: Vec::new(),
            amendments: Vec::new(),
            credits: BTreeMap::new(),
        })
    }

    /// Writes the next version, if there was anything for it to see, and puts that before the guard.
    pub fn close(&mut self, earlier: Option<Rehearsal>) -> Rehearsal {
        let snapshot = &*self.snapshot;
        self.file = (self.info.seen > snapshot.live.info.seen).then(|| {
            let mut file = snapshot.agent.save(&*self.learner);
            file.recogniser = self.recogniser.clone();
            file
        });
        let mut rehearsal = earlier.filter(|it| it.is_of(snapshot)).unwrap_or_else(|| Rehearsal::new(snapshot));
        self.fault = guard::watch(&self.policy_state).or_else(|| rehearsal.fault(snapshot, &*self.learner, &self.info));
        rehearsal
    }

    fn learn(&mut self, stored: &StoredEpisode, episode: Option<Episode>) {
        self.info.seen = stored.number;
        if self.policy_state.withholds(stored) {
            return;
        }
        self.labels.teach(&mut self.recogniser, stored);
        let agent = &self.snapshot.agent;
        if stored.features != agent.layout().id {
            return self.skipped.push("other_features");
        }
        let Some(episode) = episode.and_then(|episode| fit_to_learn(episode, agent)) else {
            return self.skipped.push("unreadable");
        };
        match self.learner.learn(&episode) {
            Ok(lesson) => {
                self.info.dialogues_learnt += 1;
                self.info.transitions_learnt += lesson.transitions as i64;
                self.taught.transitions += lesson.transitions;
                self.taught.innovation += lesson.innovation;
                self.taught.uncertainty += lesson.uncertainty;
            }
            Err(Refusal::NonFinite) => self.skipped.push("non_finite"),
            Err(Refusal::Indefinite) => self.skipped.push("indefinite"),
        }
    }

    /// Learns from stored episodes that the live policy has not seen, as after a promotion or an import.
    pub fn replay(&mut self, episodes: &[StoredEpisode], up_to: i64) {
        for stored in episodes {
            self.learn(stored, stored.episode().ok());
        }
        self.info.seen = up_to;
    }

    /// Numbers and learns from one run of a finished dialogue, or amends it if that has been done.
    pub fn take(&mut self, finished: &Finished, run: JudgedRun) -> Result<()> {
        let Verdict { part, outcome, arm, .. } = run.verdict;
        let reward = self.snapshot.agent.domain().reward;
        if let Some(bonus) = outcome.bonus(&reward) {
            for &id in &run.verdict.taught {
                let (successes, failures) = self.credits.entry(id).or_default();
                *(if bonus > 0.0 { successes } else { failures }) += 1;
            }
        }
        // A call that ended in a freeze belongs to it, though its outcome may come after.
        let ended =
            if self.policy_state.was_frozen_at(finished.last_turn_at) { finished.last_turn_at } else { finished.at };
        if finished.has_episode {
            self.policy_state.late_outcomes += 1;
            self.amendments.push((finished.dialogue, part, outcome));
        } else if let Some((episode, stored)) = assemble(run, &reward, finished.dialogue, ended)? {
            self.policy_state.episodes += 1;
            let stored = StoredEpisode { number: self.policy_state.episodes, ..stored };
            guard::score(&mut self.policy_state, &self.snapshot, arm, &episode);
            if !self.policy_state.frozen {
                self.learn(&stored, Some(episode));
            }
            self.episodes.push(stored);
        }
        Ok(())
    }
}
