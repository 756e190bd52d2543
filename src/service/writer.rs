//! Commits all waiting events in one statement. A lone event is not held back to wait for company.

use tokio::sync::{mpsc, oneshot};

use super::{Metrics, Result, ServiceError};
use crate::store::{Append, Store, StoreError};

/// Past this many waiting events, load is shed.
const QUEUE: usize = 16_384;
const LARGEST_BATCH: usize = 512;

/// Whether the event was written, or why that is unknown.
type Receipt = std::result::Result<bool, String>;

pub struct Writer {
    queue: mpsc::Sender<(Append, oneshot::Sender<Receipt>)>,
}

impl Writer {
    pub fn start(store: Store, metrics: &Metrics) -> Self {
        let (queue, mut waiting) = mpsc::channel::<(Append, oneshot::Sender<Receipt>)>(QUEUE);
        let (sizes, seconds, errors) =
            (metrics.batch_size.clone(), metrics.batch_seconds.clone(), metrics.database_errors.clone());
        tokio::spawn(async move {
            let mut taken = Vec::new();
            while waiting.recv_many(&mut taken, LARGEST_BATCH).await > 0 {
                // In key order, so that two replicas' batches cannot deadlock. Of two events for one place, the later loses.
                taken.sort_by_key(|(append, _)| (append.dialogue, std::cmp::Reverse(append.sequence)));
                let (mut batch, mut receipts) =
                    (Vec::<Append>::with_capacity(taken.len()), Vec::with_capacity(taken.len()));
                for (append, receipt) in taken.drain(..) {
                    if batch.last().is_some_and(|last| last.dialogue == append.dialogue) {
                        let _ = receipt.send(Ok(false));
                    } else {
                        batch.push(append);
                        receipts.push(receipt);
                    }
                }
                sizes.observe(batch.len() as f64);
                let timer = seconds.start_timer();
                let mut written = store.append(&batch).await.map_err(|error| error.to_string());
                drop(timer);
                match &mut written {
                    Ok(written) => written.sort_unstable(),
                    Err(error) => {
                        errors.inc();
                        tracing::warn!(%error, events = batch.len(), "a commit failed");
                        // Those who queued behind it have waited long enough.
                        while let Ok((_, receipt)) = waiting.try_recv() {
                            let _ = receipt.send(Err(error.clone()));
                        }
                    }
                }
                for (append, receipt) in batch.iter().zip(receipts) {
                    let _ = receipt.send(
                        written
                            .as_ref()
                            .map(|written| written.binary_search(&append.dialogue).is_ok())
                            .map_err(String::clone),
                    );
                }
            }
        });
        Self { queue }
    }

    /// Whether the event is committed. `false` means that another took its place, or that its dialogue is gone.
    pub async fn append(&self, append: Append) -> Result<bool> {
        let (receipt, answer) = oneshot::channel();
        self.queue
            .try_send((append, receipt))
            .map_err(|_| ServiceError::Overloaded("turns waiting to be committed"))?;
        Ok(answer.await.map_err(|_| ServiceError::Draining)?.map_err(StoreError::Database)?)
    }
}
