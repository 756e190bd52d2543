//! Stores a round of learning in one transaction, and reports it.

use jiff::Timestamp;

use super::batch::Batch;
use super::round::{OWN, Round};
use crate::service::served::Member;
use crate::service::{Registry, Result, Served, Service, guard};
use crate::store::Connection;

const THIN_EVERY: i64 = 16;
/// The learner's gauges are running means over about this many transitions.
const GAUGE_MEMORY: f64 = 300.0;

/// What the guard did, and why.
type GuardAction = (&'static str, String);

/// Stores a round, unless a policy state has changed or the lease has passed on since it was read.
pub async fn commit(service: &Service, members: &[Member], round: &mut Round, fence: i64) -> Result<bool> {
    let mut connection = service.store.begin().await?;
    let mut actions = Vec::new();
    for (&place, batch) in &mut round.batches {
        let Member { served, status } = &members[place];
        let fence = (place == OWN).then_some(fence);
        if !connection.lock_policy_state_as_learner(&served.name, status.revision, fence).await? {
            return Ok(false);
        }
        actions.push(store(service, &mut connection, &served.name, batch).await?);
    }
    // Last, so that the rows which a late outcome needs are locked for the shortest time.
    connection.set_aside(&round.set_aside).await?;
    connection.dequeue(&round.finished).await?;
    connection.commit().await?;

    for ((&place, batch), actions) in round.batches.iter().zip(actions) {
        report(service, &members[place].served, batch, actions);
    }
    if let Some(oldest) = round.finished.iter().map(|finished| finished.at).filter(|&at| at > 0).min() {
        members[OWN].served.metrics.lag.set((Timestamp::now().as_millisecond() - oldest).max(0) as f64 / 1e3);
    }
    Ok(true)
}

async fn store(
    service: &Service,
    connection: &mut Connection,
    name: &str,
    batch: &mut Batch,
) -> Result<Vec<GuardAction>> {
    let policy_state = &mut batch.policy_state;
    let reward = batch.snapshot.agent.domain().reward;
    connection.add_episodes(name, &batch.episodes).await?;
    for &(dialogue, part, outcome) in &batch.amendments {
        let bonus = outcome.bonus(&reward).map(f64::from);
        connection.amend_episode(name, dialogue, part.into(), outcome.name(), bonus).await?;
    }
    for (&id, &(successes, failures)) in &batch.credits {
        connection.credit_example(name, id, successes, failures).await?;
    }
    if let Some(file) = &batch.file {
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
    if let Some(reason) = batch.fault.take() {
        let baseline = policy_state.baseline;
        let registry = Registry::new(&service.store, &batch.snapshot.agent, "guard");
        // The counts go on: those dialogues were learnt from, and then unlearnt.
        registry.restore(connection, policy_state, baseline, &reason, Some(&batch.info)).await?;
        connection.record(name, "guard", &format!("rolled back to version {baseline}: {reason}")).await?;
        actions.push(("rolled_back", reason));
    }
    connection.save_policy_state(name, policy_state).await?;
    Ok(actions)
}

fn report(service: &Service, served: &Served, batch: &Batch, actions: Vec<GuardAction>) {
    let name = &*served.name;
    for (action, reason) in actions {
        tracing::warn!(domain = name, action, reason, "the guard acted");
        service.metrics.guard_actions.with_label_values(&[name, action]).inc();
    }
    batch.skipped.iter().for_each(|reason| service.metrics.skipped.with_label_values(&[name, reason]).inc());
    let metrics = &served.metrics;
    let taught = &batch.taught;
    metrics.learnt_dialogues.inc_by((batch.info.dialogues_learnt - batch.snapshot.live.info.dialogues_learnt) as u64);
    metrics.learnt_transitions.inc_by(taught.transitions as u64);
    for (gauge, sum) in [(&metrics.innovation, taught.innovation), (&metrics.uncertainty, taught.uncertainty)] {
        let memory = if gauge.get() == 0.0 { 0.0 } else { GAUGE_MEMORY };
        gauge.set((gauge.get() * memory + sum) / (memory + taught.transitions as f64).max(1.0));
    }
}
