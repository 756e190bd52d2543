//! One transaction's worth of learning: a batch for the domain, and one for each of its tasks that has work.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::CallLabels;
use super::batch::Batch;
use crate::service::verdicts::{JudgedRun, judged_runs};
use crate::service::{DomainSnapshot, Result, ServiceError};
use crate::store::{Finished, decode};

/// A dialogue that cannot be read may be a later release's, so it waits this long for one of that release's replicas.
const UPGRADE_TIME: SignedDuration = SignedDuration::from_hours(24);
/// The place of the domain itself among the members. Its tasks follow.
pub const OWN: usize = 0;

pub struct Round {
    members: Vec<Arc<DomainSnapshot>>,
    labels: Arc<CallLabels>,
    /// By place among the members. The domain's own is always there, since its lease fences them all.
    pub batches: BTreeMap<usize, Batch>,
    pub finished: Vec<Finished>,
    /// The keys of unreadable dialogues, which are to be tried again.
    pub set_aside: Vec<i64>,
}

impl Round {
    pub fn new(members: Vec<Arc<DomainSnapshot>>, labels: CallLabels) -> Result<Self> {
        let labels = Arc::new(labels);
        let mut round = Self { members, labels, batches: BTreeMap::new(), finished: Vec::new(), set_aside: Vec::new() };
        round.batch(OWN)?;
        Ok(round)
    }

    pub fn batch(&mut self, member: usize) -> Result<&mut Batch> {
        Ok(match self.batches.entry(member) {
            Entry::Occupied(batch) => batch.into_mut(),
            Entry::Vacant(place) => {
                place.insert(Batch::new(Arc::clone(&self.members[member]), Arc::clone(&self.labels))?)
            }
        })
    }

    fn member_of(&self, run: &JudgedRun) -> Option<usize> {
        let Some(task) = &run.verdict.task else { return Some(OWN) };
        self.members[OWN].agent.domain().task_index(task).map(|task| OWN + 1 + task)
    }

    /// Numbers and learns from dialogues that are sorted by their keys.
    pub fn take_all(&mut self, mut finished: Vec<Finished>, now: Timestamp) -> Result<()> {
        // In the order in which they ended, so that the result does not depend on how they fall into batches.
        let mut in_order = Vec::from_iter(&finished);
        in_order.sort_by_key(|finished| finished.at);
        for finished in in_order {
            let may_wait = finished.at > (now - UPGRADE_TIME).as_millisecond();
            match self.read(finished, may_wait) {
                Ok(runs) => self.take(finished, runs)?,
                Err(error) => {
                    tracing::warn!(%error, dialogue = finished.dialogue, "a dialogue was not learnt from");
                    self.batch(OWN)?.skipped.push("unreadable");
                    self.set_aside.extend(may_wait.then_some(finished.dialogue));
                }
            }
        }
        finished.retain(|finished| !self.set_aside.contains(&finished.dialogue));
        self.finished = finished;
        Ok(())
    }

    fn read(&self, finished: &Finished, may_wait: bool) -> Result<Vec<JudgedRun>> {
        let runs = judged_runs(finished.lessons.iter().map(|bytes| Ok(decode(bytes)?)).collect::<Result<_>>()?);
        // Another replica may have reloaded before this one. A call's runs are learnt together, or some would be twice.
        if may_wait && runs.iter().any(|run| self.member_of(run).is_none()) {
            return Err(ServiceError::NotFound("task on this replica for one of its runs".into()));
        }
        Ok(runs)
    }

    fn take(&mut self, finished: &Finished, runs: Vec<JudgedRun>) -> Result<()> {
        for run in runs {
            match self.member_of(&run) {
                Some(member) => self.batch(member)?.take(finished, run)?,
                None => self.batch(OWN)?.skipped.push("other_features"),
            }
        }
        Ok(())
    }
}
