//! Online learning, by whichever replica holds the domain's lease.
//!
//! One transaction numbers a batch of finished dialogues, takes them off the queue and stores the policy that
//! has learnt from them, so each counts exactly once, whatever crashes.

mod batch;

pub use batch::{assemble, fit_to_learn};

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use self::batch::Batch;
use super::guard::{self, Rehearsal};
use super::{DomainSnapshot, Registry, Result, Served, Service, compute};
use crate::policy::PolicyFile;
use crate::store::{EpisodeFilter, Status};

/// The lease is taken only while there is work, so an idle server writes nothing.
pub const LEASE: Duration = Duration::from_secs(3);
const MOST_DIALOGUES: i64 = 1000;
const MOST_EVENTS: i64 = 20_000;
const THIN_EVERY: i64 = 16;
/// How often the dialogues that could not be read are tried again, after the first batch of this process.
const RETRY_EVERY: Duration = Duration::from_secs(3600);

fn is_behind(snapshot: &DomainSnapshot) -> bool {
    !snapshot.policy_state.frozen && snapshot.live.info.seen < snapshot.policy_state.episodes
}

pub fn has_work(snapshot: &DomainSnapshot, status: &Status) -> bool {
    status.has_finished || is_behind(snapshot)
}

#[derive(Default)]
pub struct OnlineLearner {
    /// The fencing number, and when the lease was last renewed.
    lease: Option<(i64, Instant)>,
    rehearsal: Option<Rehearsal>,
    retried: Option<Instant>,
}

impl OnlineLearner {
    async fn fence(&mut self, service: &Service, domain: &str) -> Result<Option<i64>> {
        if self.lease.is_none_or(|(_, renewed)| renewed.elapsed() > LEASE / 3) {
            let asked = Instant::now();
            self.lease =
                service.store.write().await?.lease(domain, &service.holder, LEASE).await?.map(|fence| (fence, asked));
        }
        Ok(self.lease.map(|(fence, _)| fence))
    }

    pub async fn resign(&self, service: &Service, served: &Served) {
        if self.lease.is_some()
            && let Ok(mut connection) = service.store.write().await
        {
            let _ = connection.lease(&served.name, &service.holder, Duration::ZERO).await;
        }
    }

    /// Learns one batch, if there is one and the lease is ours. Says whether more is waiting.
    pub async fn work(&mut self, service: &Service, served: &Served, status: Status) -> Result<bool> {
        let snapshot = served.snapshot();
        let (agent, live) = (&snapshot.agent, &snapshot.live);
        let is_behind = is_behind(&snapshot);
        if !has_work(&snapshot, &status) || snapshot.policy_state != status.policy_state {
            return Ok(false);
        }
        let Some(fence) = self.fence(service, &served.name).await? else { return Ok(false) };
        if !live.fits {
            return Registry::new(&service.store, agent, "server").prepare().await.map(|_| false);
        }

        if self.retried.is_none_or(|retried| retried.elapsed() > RETRY_EVERY) {
            service.store.write().await?.requeue(&served.name).await?;
            self.retried = Some(Instant::now());
        }

        let mut connection = service.store.read().await?;
        let up_to = status.policy_state.episodes.min(live.info.seen + MOST_DIALOGUES);
        let (episodes, finished) = match is_behind {
            true => (
                connection.episodes(&served.name, live.info.seen + 1..=up_to, &EpisodeFilter::default()).await?,
                Vec::new(),
            ),
            false => (Vec::new(), connection.finished(&served.name, MOST_DIALOGUES, MOST_EVENTS).await?),
        };
        drop(connection);
        let has_more = is_behind || finished.len() as i64 == MOST_DIALOGUES;
        let (rehearsal, of) = (self.rehearsal.take(), Arc::clone(&snapshot));
        let (batch, file, rehearsal, fault) = compute(move || {
            let mut batch = Batch::new(of)?;
            match is_behind {
                true => batch.replay(&episodes, up_to),
                false => batch.take_all(finished, Timestamp::now()),
            }
            let file = batch.policy();
            let mut rehearsal = rehearsal
                .filter(|rehearsal| rehearsal.is_of(&batch.snapshot))
                .unwrap_or_else(|| Rehearsal::new(&batch.snapshot));
            let fault = guard::watch(&batch.policy_state, batch.snapshot.agent.domain())
                .or_else(|| rehearsal.fault(&batch.snapshot, &*batch.learner, &batch.info));
            Ok((batch, file, rehearsal, fault))
        })
        .await?;
        self.rehearsal = Some(rehearsal);

        if !commit(service, served, batch, file, fault, (status.revision, fence)).await? {
            self.lease = None;
        }
        served.refresh(&service.store).await?;
        Ok(has_more)
    }
}

/// Stores a batch, unless the policy state has changed or the lease has passed on since it was read.
async fn commit(
    service: &Service,
    served: &Served,
    mut batch: Batch,
    file: Option<PolicyFile>,
    fault: Option<String>,
    (revision, fence): (i64, i64),
) -> Result<bool> {
    let (name, policy_state) = (&*served.name, &mut batch.policy_state);
    let (registry, reward) =
        (Registry::new(&service.store, &batch.snapshot.agent, "guard"), batch.snapshot.agent.domain().reward);
    let mut connection = service.store.begin().await?;
    if !connection.lock_policy_state_as_learner(name, revision, fence).await? {
        return Ok(false);
    }
    connection.add_episodes(name, &batch.episodes).await?;
    for (dialogue, outcome) in &batch.amendments {
        connection.amend_episode(*dialogue, outcome.name(), outcome.bonus(&reward).map(f64::from)).await?;
    }
    for (&id, &(successes, failures)) in &batch.credits {
        connection.credit_example(name, id, successes, failures).await?;
    }
    if let Some(file) = &file {
        policy_state.live = connection.add_policy(name, policy_state, batch.info.clone(), file).await?.version;
        if policy_state.live % THIN_EVERY == 0 {
            connection.thin_policies(name, policy_state).await?;
        }
    }
    let mut actions = Vec::new();
    if let Some(reason) = guard::withdraw_canary(policy_state, &reward) {
        connection.record(name, "guard", &reason).await?;
        actions.push(("canary_withdrawn", reason));
    }
    if let Some(reason) = fault {
        let baseline = policy_state.baseline;
        // The counts go on: those dialogues were learnt from, and then unlearnt.
        registry.restore(&mut connection, policy_state, baseline, &reason, Some(&batch.info)).await?;
        connection.record(name, "guard", &format!("rolled back to version {baseline}: {reason}")).await?;
        actions.push(("rolled_back", reason));
    }
    connection.save_policy_state(name, policy_state).await?;
    // Last, so that the rows which a late outcome needs are locked for the shortest time.
    connection.set_aside(&batch.set_aside).await?;
    connection.dequeue(&batch.finished).await?;
    connection.commit().await?;

    for (action, reason) in actions {
        tracing::warn!(domain = name, action, reason, "the guard acted");
        service.metrics.guard_actions.with_label_values(&[name, action]).inc();
    }
    batch.skipped.iter().for_each(|reason| service.metrics.skipped.with_label_values(&[name, reason]).inc());
    let (metrics, taught) = (&served.metrics, batch.taught);
    metrics.learnt_dialogues.inc_by((batch.info.dialogues_learnt - batch.snapshot.live.info.dialogues_learnt) as u64);
    metrics.learnt_transitions.inc_by(taught.transitions as u64);
    if let Some(oldest) = batch.finished.iter().map(|finished| finished.at).filter(|&at| at > 0).min() {
        metrics.lag.set((Timestamp::now().as_millisecond() - oldest).max(0) as f64 / 1e3);
    }
    for (gauge, sum) in [(&metrics.innovation, taught.innovation), (&metrics.uncertainty, taught.uncertainty)] {
        // A running mean over the last few hundred transitions.
        let memory = if gauge.get() == 0.0 { 0.0 } else { 300.0 };
        gauge.set((gauge.get() * memory + sum) / (memory + taught.transitions as f64).max(1.0));
    }
    Ok(true)
}
