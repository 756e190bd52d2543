//! Deadlines: idle dialogues expire, ended ones get an inferred outcome, and old ones are forgotten.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use futures_util::future::try_join_all;

use super::cursor::Cursor;
use super::lineup::Lineup;
use super::saved::{Expiry, Source};
use super::{Result, Served, Service};
use crate::dialogue::Outcome;
use crate::store::{Append, Due, EventKind, Latest};

const BATCH: i64 = 500;
const UNREADABLE_DELAY_MS: i64 = 60_000;
const FLUSH_EVERY: Duration = Duration::from_secs(1);

/// Acts on a batch of passed deadlines, and says whether there may be more.
pub async fn sweep(service: &Service, served: &Arc<Served>) -> Result<bool> {
    let overdue = service.store.read().await?.overdue(&served.name, BATCH).await?;
    let limits = [service.settings.idle, service.settings.outcome_window].map(|limit| limit.as_millis() as i64);
    let (mut ripe, mut active) = (Vec::new(), [Vec::new(), Vec::new()]);
    for latest in &overdue {
        match Cursor::at(latest, Arc::clone(served)) {
            Ok(cursor) if latest.age >= limits[usize::from(cursor.saved.is_done())] => {
                ripe.push(act(service, latest, cursor))
            }
            Ok(cursor) => active[usize::from(cursor.saved.is_done())].push(cursor.key),
            // Perhaps a later release's, whose replicas will see to it. Meanwhile it must not keep others out of the batch.
            Err(error) => {
                tracing::debug!(%error, dialogue = latest.key, "not swept");
                service.store.write().await?.postpone(&[latest.key], latest.age + UNREADABLE_DELAY_MS).await?;
            }
        }
    }
    let swept = ripe.len() + active.iter().map(Vec::len).sum::<usize>();
    for (dialogues, limit) in active.iter().zip(limits).filter(|(dialogues, _)| !dialogues.is_empty()) {
        service.store.write().await?.postpone(dialogues, limit).await?;
    }
    try_join_all(ripe).await?;
    Ok(swept == BATCH as usize)
}

/// A timer that loses its append does nothing: the next sweep looks at the deadline again.
async fn act(service: &Service, latest: &Latest, mut cursor: Cursor) -> Result<()> {
    service.cache.remove(&latest.id);
    if cursor.saved.outcome.is_some() {
        return Ok(());
    }
    if cursor.saved.is_done() {
        return infer_outcome(service, &mut cursor).await;
    }
    let was_reachable = latest.at >= service.healthy_since.load(Ordering::Relaxed);
    cursor.saved.expiry = Some(if was_reachable { Expiry::Idle } else { Expiry::DuringOutage });
    let append = Append { due: Some(Due::In(service.settings.outcome_window)), ..cursor.advance(EventKind::Expiry)? };
    if service.writer.append(append).await? {
        cursor.served.metrics.expired.inc();
    }
    Ok(())
}

/// Gives a dialogue that has ended the outcome that its turns suggest, unless another event gets there first.
pub(super) async fn infer_outcome(service: &Service, cursor: &mut Cursor) -> Result<()> {
    let outcome = match cursor.saved.expiry {
        Some(Expiry::DuringOutage) => Outcome::Unknown,
        _ => Lineup::of(&cursor.served).bot(None).infer_outcome(&cursor.saved.dialogue),
    };
    service.conclude(cursor, outcome, Source::Inferred).await.map(drop)
}

/// Applies the retention periods to every domain in the database, served or not.
pub async fn forget_old(service: Arc<Service>) {
    let (dialogues, episodes) = (service.settings.keep_dialogues, service.settings.keep_episodes);
    let period = (dialogues.min(episodes) / 4).clamp(Duration::from_millis(250), Duration::from_secs(60));
    let forget = async || -> Result<()> {
        service.store.forget_failed_calls().await?;
        for domain in service.store.domain_names().await? {
            while !service.stopping.is_cancelled() && service.store.forget_old(&domain, dialogues, episodes).await? {}
        }
        Ok(())
    };
    while service.pause(period).await {
        if let Err(error) = forget().await {
            service.trouble("retention", &error);
        }
    }
}

/// Takes erased rows out of SQLite's log, once the readers that kept them there have gone.
pub async fn finish_erasures(service: Arc<Service>) {
    while service.pause(FLUSH_EVERY).await {
        if let Err(error) = service.store.finish_flush().await {
            service.trouble("emptying the database's log", &error.into());
        }
    }
}
