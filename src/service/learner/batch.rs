//! What the learner makes of a batch of finished dialogues, apart from the database.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::assemble::Agent;
use crate::dialogue::{self, Decision, Outcome};
use crate::domain::Reward;
use crate::learn::{Episode, Learner, Refusal};
use crate::policy::PolicyFile;
use crate::service::saved::LearningRecord;
use crate::service::{DomainSnapshot, Result, ServiceError, guard};
use crate::store::{Finished, Origin, PolicyInfo, PolicyState, StoredEpisode, decode, encode};

/// A dialogue that cannot be read may be a later release's, so it waits this long for one of that release's replicas.
const UPGRADE_TIME: SignedDuration = SignedDuration::from_hours(24);

/// An episode of the bot's own feature set as a learner may see it: whole, and on the domain's scale.
pub fn fit_to_learn(episode: Episode, agent: &Agent) -> Option<Episode> {
    let ending = agent.domain().reward.ending_in_scale(episode.ending);
    episode.steps.iter().all(|step| step.fits(agent.layout())).then_some(Episode { ending, ..episode })
}

/// A finished dialogue's decisions as an episode, and its row with the number left to fill in.
pub fn assemble(
    decisions: Vec<Decision>,
    outcome: Outcome,
    reward: &Reward,
    dialogue: i64,
    at: i64,
    policy: i64,
) -> Result<Option<(Episode, StoredEpisode)>> {
    // Where the feature set changed in mid-call, only what came after the change is kept.
    let Some(features) = decisions.last().map(|last| last.features.clone()) else { return Ok(None) };
    let kept = decisions.iter().rev().take_while(|decision| decision.features == features).count();
    let skipped = decisions.len() - kept;
    let episode = dialogue::episode(decisions.into_iter().skip(skipped), outcome, reward);
    let (outcome, bonus) = (outcome.name().into(), outcome.bonus(reward).map(f64::from));
    let stored = StoredEpisode {
        number: 0,
        dialogue,
        part: 0,
        at,
        policy,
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
    /// The next version, if anything is learnt.
    pub info: PolicyInfo,
    pub taught: crate::learn::Update,
    pub skipped: Vec<&'static str>,
    pub finished: Vec<Finished>,
    /// The keys of unreadable dialogues, which are to be tried again.
    pub set_aside: Vec<i64>,
    pub episodes: Vec<StoredEpisode>,
    pub amendments: Vec<(i64, Outcome)>,
    /// Successes and failures, by taught example.
    pub credits: BTreeMap<i64, (i64, i64)>,
}

impl Batch {
    /// Goes on from a copy of the live policy.
    pub fn new(snapshot: Arc<DomainSnapshot>) -> Result<Self> {
        let DomainSnapshot { agent, live, policy_state, .. } = &*snapshot;
        Ok(Self {
            policy_state: policy_state.clone(),
            learner: agent.restore(&agent.save(&*live.learner)).map_err(ServiceError::Internal)?,
            info: PolicyInfo { origin: Origin::Online, note: String::new(), estimate: None, ..live.info.clone() },
            snapshot,
            taught: Default::default(),
            skipped: Vec::new(),
            finished: Vec::new(),
            set_aside: Vec::new(),
            episodes: Vec::new(),
            amendments: Vec::new(),
            credits: BTreeMap::new(),
        })
    }

    /// The next version of the policy, if there was anything for it to see.
    pub fn policy(&self) -> Option<PolicyFile> {
        (self.info.seen > self.snapshot.live.info.seen).then(|| self.snapshot.agent.save(&*self.learner))
    }

    fn learn(&mut self, stored: &StoredEpisode, episode: Option<Episode>) {
        self.info.seen = stored.number;
        if self.policy_state.withholds(stored) {
            return;
        }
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

    /// Numbers and learns from dialogues that are sorted by their keys.
    pub fn take_all(&mut self, mut finished: Vec<Finished>, now: Timestamp) {
        // In the order in which they ended, so that the result does not depend on how they fall into batches.
        let mut in_order = Vec::from_iter(&finished);
        in_order.sort_by_key(|finished| finished.at);
        for finished in in_order {
            let lessons = finished.lessons.iter().map(|bytes| Ok(decode(bytes)?)).collect::<Result<_>>();
            if let Err(error) = lessons.and_then(|lessons| self.take(finished, lessons)) {
                tracing::warn!(%error, dialogue = finished.dialogue, "a dialogue was not learnt from");
                self.skipped.push("unreadable");
                if finished.at > (now - UPGRADE_TIME).as_millisecond() {
                    self.set_aside.push(finished.dialogue);
                }
            }
        }
        finished.retain(|finished| !self.set_aside.contains(&finished.dialogue));
        self.finished = finished;
    }

    fn take(&mut self, finished: &Finished, lessons: Vec<LearningRecord>) -> Result<()> {
        let (mut decisions, mut verdict) = (Vec::new(), None);
        for lesson in lessons {
            match lesson {
                LearningRecord::Decision(decision) => decisions.push(*decision),
                LearningRecord::Verdict { outcome, arm, policy, taught } => {
                    verdict = Some((outcome, arm, policy, taught))
                }
            }
        }
        let Some((outcome, arm, policy, taught)) = verdict else { return Ok(()) };
        let reward = self.snapshot.agent.domain().reward;
        if let Some(bonus) = outcome.bonus(&reward) {
            for id in taught {
                let (successes, failures) = self.credits.entry(id).or_default();
                *(if bonus > 0.0 { successes } else { failures }) += 1;
            }
        }
        // A call that ended in a freeze belongs to it, though its outcome may come after.
        let ended =
            if self.policy_state.was_frozen_at(finished.last_turn_at) { finished.last_turn_at } else { finished.at };
        if finished.has_episode {
            self.amendments.push((finished.dialogue, outcome));
        } else if let Some((episode, stored)) = assemble(decisions, outcome, &reward, finished.dialogue, ended, policy)?
        {
            self.policy_state.episodes += 1;
            let stored = StoredEpisode { number: self.policy_state.episodes, ..stored };
            guard::score(&mut self.policy_state, arm, &episode);
            if !self.policy_state.frozen {
                self.learn(&stored, Some(episode));
            }
            self.episodes.push(stored);
        }
        Ok(())
    }
}
