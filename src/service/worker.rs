//! Two tasks a domain on each replica. One follows the policy state and the deadlines; the other learns, and may take its time.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::learner::{self, LEASE, OnlineLearner};
use super::{Result, Served, Service, sweeper};
/// How often the database is asked. A new policy reaches every replica within two ticks.
const TICK: Duration = Duration::from_millis(200);
const COUNT_EVERY: Duration = Duration::from_secs(2);

pub async fn run(service: Arc<Service>, served: Arc<Served>) {
    let has_work_to_learn = Arc::new(Notify::new());
    service.tasks.spawn(learn(Arc::clone(&service), Arc::clone(&served), Arc::clone(&has_work_to_learn)));
    let mut counted: Option<Instant> = None;
    loop {
        let rest = match round(&service, &served, &has_work_to_learn, &mut counted).await {
            Ok(true) => Duration::ZERO,
            Ok(false) => TICK,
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

/// Says whether more work is waiting.
async fn round(
    service: &Arc<Service>,
    served: &Arc<Served>,
    has_work_to_learn: &Notify,
    counted: &mut Option<Instant>,
) -> Result<bool> {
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

    Ok(members.iter().any(|member| member.status.has_overdue) && sweeper::sweep(service, served).await?)
}

async fn learn(service: Arc<Service>, served: Arc<Served>, has_work_to_learn: Arc<Notify>) {
    let mut online_learner = OnlineLearner::default();
    while service.stopping.run_until_cancelled(has_work_to_learn.notified()).await.is_some() {
        let batch = async { online_learner.work(&service, &served.catch_up(&service.store).await?).await };
        let has_more = tokio::select! {
            has_more = batch => has_more,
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
