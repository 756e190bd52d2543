//! Two tasks a domain on each replica. One follows the policy state and the deadlines; the other learns, and may take its time.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::learner::{self, LEASE, OnlineLearner};
use super::{Result, Served, Service, sweeper};
use crate::domain::QUALIFIER;

/// How often the database is asked. A new policy reaches every replica within two ticks.
const TICK: Duration = Duration::from_millis(200);
const COUNT_EVERY: Duration = Duration::from_secs(2);

/// What a round leaves to do.
enum Left {
    Work,
    Watching,
    Nothing,
}

/// Asks after all domains at once, and wakes those that have dialogues or a new policy state.
pub async fn wake_workers(service: Arc<Service>) {
    let mut revisions = BTreeMap::new();
    let mut look = async || -> Result<()> {
        let mut connection = service.store.read().await?;
        let mut stirred = connection.busy_domains().await?;
        let latest = connection.revisions_unless(revisions.values().sum()).await?;
        if !latest.is_empty() {
            stirred.extend(latest.keys().filter(|&name| revisions.get(name) != latest.get(name)).cloned());
            revisions = latest;
        }
        let domains = service.domains.load();
        let served = stirred.iter().filter_map(|name| domains.get(name.split(QUALIFIER).next()?));
        served.for_each(|served| served.has_stirred.notify_one());
        Ok(())
    };
    while service.pause(TICK).await {
        if let Err(error) = look().await {
            service.trouble("background work", &error);
            service.pause(2 * TICK).await;
        }
    }
}

pub async fn run(service: Arc<Service>, served: Arc<Served>) {
    let has_work_to_learn = Arc::new(Notify::new());
    service.tasks.spawn(learn(Arc::clone(&service), Arc::clone(&served), Arc::clone(&has_work_to_learn)));
    let mut counted: Option<Instant> = None;
    loop {
        let rest = match Box::pin(round(&service, &served, &has_work_to_learn, &mut counted)).await {
            Ok(Left::Work) => Duration::ZERO,
            Ok(Left::Watching) => TICK,
            Ok(Left::Nothing) => {
                service.stopping.run_until_cancelled(served.has_stirred.notified()).await;
                counted = None;
                Duration::ZERO
            }
            Err(error) => {
                service.trouble("background work", &error);
                3 * TICK
            }
        };
        if !service.pause(rest).await {
            break;
        }
    }
}

async fn round(
    service: &Arc<Service>,
    served: &Arc<Served>,
    has_work_to_learn: &Notify,
    counted: &mut Option<Instant>,
) -> Result<Left> {
    let members = served.catch_up(&service.store).await?;
    match learner::has_work(&members) {
        true => has_work_to_learn.notify_one(),
        false => served.metrics.lag.set(0.0),
    }
    if counted.is_none_or(|counted| counted.elapsed() > COUNT_EVERY) {
        let (open, waiting) = service.store.read().await?.backlog(&served.name).await?;
        served.metrics.open.set(open);
        served.metrics.waiting.set(waiting);
        *counted = Some(Instant::now());
    }

    if members.iter().any(|member| member.status.has_overdue) && sweeper::sweep(service, served).await? {
        return Ok(Left::Work);
    }
    let is_idle = served.metrics.open.get() == 0 && served.metrics.waiting.get() == 0 && !learner::has_work(&members);
    Ok(if is_idle { Left::Nothing } else { Left::Watching })
}

async fn learn(service: Arc<Service>, served: Arc<Served>, has_work_to_learn: Arc<Notify>) {
    let mut online_learner = OnlineLearner::default();
    while service.stopping.run_until_cancelled(has_work_to_learn.notified()).await.is_some() {
        let batch = async { online_learner.work(&service, &served.catch_up(&service.store).await?).await };
        let has_more = tokio::select! {
            has_more = Box::pin(batch) => has_more,
            never = keep_lease(&service, &served) => match never {},
        };
        match has_more {
            Ok(true) => has_work_to_learn.notify_one(),
            Ok(false) => {}
            Err(error) => {
                service.trouble("background work", &error);
                service.pause(3 * TICK).await;
            }
        }
    }
    online_learner.resign(&service, &served).await;
}

/// Without this, two replicas whose batches outlast the lease would take it from each other, and neither would commit.
async fn keep_lease(service: &Service, served: &Served) -> Infallible {
    loop {
        tokio::time::sleep(LEASE / 3).await;
        // A failure is left for the batch's own commit to meet and report.
        if let Ok(mut connection) = service.store.write().await {
            let _ = connection.lease(&served.name, &service.holder, LEASE).await;
        }
    }
}
