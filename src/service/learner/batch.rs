//! What the learner makes of a batch of finished dialogues, apart from the database.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::dialogue::{self, Decision, Outcome};
use crate::domain::Reward;
use crate::learn::{Episode, Learner, Refusal};
use crate::policy::PolicyFile;
use crate::service::head::Lesson;
use crate::service::{Edition, Result, ServiceError, guard};
use crate::store::{Finished, Ledger, Origin, PolicyInfo, StoredEpisode, decode, encode};

/// A finished dialogue's decisions as an episode, and its row with the number left to fill in.
pub fn assemble(
    decisions: Vec<Decision>,
    outcome: Outcome,
    reward: &Reward,
    dialogue: i64,
    at: i64,
    policy: i64,
) -> Option<(Episode, StoredEpisode)> {
    // Where the feature set changed in mid-call, only what came after the change is kept.
    let features = decisions.last()?.features.clone();
    let kept = decisions.iter().rev().take_while(|decision| decision.features == features).count();
    let skipped = decisions.len() - kept;
    let episode = dialogue::episode(decisions.into_iter().skip(skipped), outcome, reward);
    let (outcome, bonus) = (outcome.name().into(), outcome.bonus(reward).map(f64::from));
    let stored = StoredEpisode {
        number: 0,
        dialogue,
        at,
        policy,
        features: features.into(),
        outcome,
        bonus,
        turns: kept as i64,
        body: encode(&episode),
    };
    Some((episode, stored))
}

pub struct Batch {
    pub edition: Arc<Edition>,
    pub ledger: Ledger,
    pub learner: Box<dyn Learner>,
    /// The next version, if anything is learnt.
    pub info: PolicyInfo,
    pub taught: crate::learn::Lesson,
    pub skipped: Vec<&'static str>,
    pub finished: Vec<Finished>,
    pub episodes: Vec<StoredEpisode>,
    pub amendments: Vec<(i64, Outcome)>,
    /// Successes and failures, by taught example.
    pub credits: BTreeMap<i64, (i64, i64)>,
}

impl Batch {
    /// Goes on from a copy of the live policy.
    pub fn new(edition: Arc<Edition>) -> Result<Self> {
        let Edition { bot, live, ledger, .. } = &*edition;
        Ok(Self {
            ledger: ledger.clone(),
            learner: bot.restore(&bot.save(&*live.learner)).map_err(ServiceError::Internal)?,
            info: PolicyInfo { origin: Origin::Online, note: String::new(), estimate: None, ..live.info.clone() },
            edition,
            taught: Default::default(),
            skipped: Vec::new(),
            finished: Vec::new(),
            episodes: Vec::new(),
            amendments: Vec::new(),
            credits: BTreeMap::new(),
        })
    }

    /// The next version of the policy, if there was anything for it to see.
    pub fn policy(&self) -> Option<PolicyFile> {
        (self.info.seen > self.edition.live.info.seen).then(|| self.edition.bot.save(&*self.learner))
    }

    fn learn(&mut self, stored: &StoredEpisode, episode: &Episode) {
        self.info.seen = stored.number;
        let result = match stored.features == self.edition.bot.layout().id {
            true => self
                .learner
                .learn(episode)
                .map_err(|refusal| if refusal == Refusal::NonFinite { "non_finite" } else { "indefinite" }),
            false => Err("other_features"),
        };
        match result {
            Ok(lesson) => {
                self.info.dialogues_learnt += 1;
                self.info.transitions_learnt += lesson.transitions as i64;
                self.taught.transitions += lesson.transitions;
                self.taught.innovation += lesson.innovation;
                self.taught.uncertainty += lesson.uncertainty;
            }
            Err(reason) => self.skipped.push(reason),
        }
    }

    /// Learns from stored episodes that the live policy has not seen, as after a promotion or an import.
    pub fn replay(&mut self, episodes: &[StoredEpisode], up_to: i64) -> Result<()> {
        for stored in episodes {
            self.learn(stored, &stored.episode()?);
        }
        self.info.seen = up_to;
        Ok(())
    }

    /// Numbers and learns from dialogues that are sorted by their keys.
    pub fn take_all(&mut self, finished: Vec<Finished>) -> Result<()> {
        // In the order in which they ended, so that the result does not depend on how they fall into batches.
        let mut in_order = Vec::from_iter(&finished);
        in_order.sort_by_key(|finished| finished.at);
        in_order.into_iter().try_for_each(|finished| self.take(finished))?;
        self.finished = finished;
        Ok(())
    }

    fn take(&mut self, finished: &Finished) -> Result<()> {
        let (mut decisions, mut verdict) = (Vec::new(), None);
        for bytes in &finished.lessons {
            match decode(bytes)? {
                Lesson::Decision(decision) => decisions.push(*decision),
                Lesson::Verdict { outcome, arm, policy, taught } => verdict = Some((outcome, arm, policy, taught)),
            }
        }
        let Some((outcome, arm, policy, taught)) = verdict else { return Ok(()) };
        let reward = self.edition.bot.domain().reward;
        if let Some(bonus) = outcome.bonus(&reward) {
            for id in taught {
                let (successes, failures) = self.credits.entry(id).or_default();
                *(if bonus > 0.0 { successes } else { failures }) += 1;
            }
        }
        if finished.has_episode {
            self.amendments.push((finished.dialogue, outcome));
        } else if let Some((episode, stored)) =
            assemble(decisions, outcome, &reward, finished.dialogue, finished.at, policy)
        {
            self.ledger.episodes += 1;
            let stored = StoredEpisode { number: self.ledger.episodes, ..stored };
            guard::score(&mut self.ledger, arm, &episode, &reward);
            if !self.ledger.frozen {
                self.learn(&stored, &episode);
            }
            self.episodes.push(stored);
        }
        Ok(())
    }
}
