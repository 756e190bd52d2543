//! One task a domain on each replica: it follows the ledger, and does whatever work the database has waiting.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::learner::{LEASE, Teacher};
use super::{Result, Served, Service, sweeper, webhook};

/// How often the database is asked. A new policy reaches every replica within two ticks.
const TICK: Duration = Duration::from_millis(200);
const COUNT_EVERY: Duration = Duration::from_secs(2);

pub async fn tend(service: Arc<Service>, served: Arc<Served>) {
    let mut teacher = Teacher::default();
    let mut counted: Option<Instant> = None;
    loop {
        let rest = match round(&service, &served, &mut teacher, &mut counted).await {
            Ok(true) => Duration::ZERO,
            Ok(false) => TICK,
            Err(error) => {
                service.trouble("background work", &error);
                3 * TICK
            }
        };
        tokio::select! {
            go_on = service.pause(rest) => if !go_on { break },
            () = served.has_work.notified() => {}
        }
    }
    teacher.resign(&service, &served).await;
}

/// Says whether more work is waiting.
async fn round(
    service: &Arc<Service>,
    served: &Arc<Served>,
    teacher: &mut Teacher,
    counted: &mut Option<Instant>,
) -> Result<bool> {
    let status = service.store.read().await?.status(&served.name).await?;
    if status.ledger != served.edition().ledger {
        served.refresh(&service.store).await?;
    }
    if counted.is_none_or(|counted| counted.elapsed() > COUNT_EVERY) {
        let (open, waiting) = service.store.read().await?.backlog(&served.name).await?;
        served.metrics.open.set(open);
        served.metrics.waiting.set(waiting);
        *counted = Some(Instant::now());
    }
    if status.has_deliveries {
        webhook::deliver_due(service, served).await?;
    }
    let has_more_overdue = status.has_overdue && sweeper::sweep(service, served).await?;
    tokio::select! {
        has_more = teacher.work(service, served, status) => Ok(has_more? || has_more_overdue),
        never = keep_lease(service, served) => match never {},
    }
}

/// Without this, two replicas whose batches outlast the lease would take it from each other, and neither would commit.
async fn keep_lease(service: &Service, served: &Served) -> Infallible {
    loop {
        tokio::time::sleep(LEASE / 3).await;
        // A failure is left for the batch's own commit to meet and report.
        if let Ok(mut link) = service.store.write().await {
            let _ = link.lease(&served.name, &service.holder, LEASE).await;
        }
    }
}
