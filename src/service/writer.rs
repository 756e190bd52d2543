//! Commits waiting events in batches, one at a time in each of the store's lanes. A lone event is not held back to wait for company.

use std::iter::from_fn;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use prometheus::{Histogram, IntCounter};
use tokio::sync::{mpsc, oneshot};

use super::{Metrics, Result, ServiceError};
use crate::store::{Append, Lane, Store, StoreError};

/// Past this many waiting events, load is shed.
const QUEUE: usize = 16_384;
const LARGEST_BATCH: usize = 512;
/// Fewer events than this wait for the commit that is running: one of their own would cost more than it saves.
const WORTH_A_LANE: usize = 96;

/// Whether the event was written, or why that is unknown.
type Receipt = std::result::Result<bool, String>;
type Entry = (Append, oneshot::Sender<Receipt>);

pub struct Writer {
    queue: mpsc::Sender<Entry>,
}

struct Committer {
    sizes: Histogram,
    seconds: Histogram,
    errors: IntCounter,
}

impl Committer {
    async fn run(self, mut queue: mpsc::Receiver<Entry>, mut free: Vec<Lane>) {
        let (mut waiting, mut running) = (Vec::new(), FuturesUnordered::new());
        loop {
            let room = LARGEST_BATCH - waiting.len();
            tokio::select! {
                biased;
                Some((lane, result)) = running.next() => {
                    free.push(lane);
                    if let Err(error) = result {
                        // Those who queued behind it have waited long enough.
                        for (_, receipt) in waiting.drain(..).chain(from_fn(|| queue.try_recv().ok())) {
                            let _ = oneshot::Sender::send(receipt, Err(String::clone(&error)));
                        }
                    }
                }
                taken = queue.recv_many(&mut waiting, room), if !free.is_empty() => if taken == 0 { return },
            }
            waiting.extend(from_fn(|| queue.try_recv().ok()).take(LARGEST_BATCH - waiting.len()));
            let enough = if running.is_empty() { 1 } else { WORTH_A_LANE };
            if let Some(mut lane) = free.pop_if(|_| waiting.len() >= enough) {
                let (committer, taken) = (&self, std::mem::take(&mut waiting));
                running.push(async move {
                    let result = committer.commit(&mut lane, taken).await;
                    (lane, result)
                });
            }
        }
    }

    async fn commit(&self, lane: &mut Lane, mut taken: Vec<Entry>) -> std::result::Result<(), String> {
        // In key order, so that two batches do not each wait for the other. Of two events for one place, the later loses.
        taken.sort_by_cached_key(|(append, _)| (append.dialogue, std::cmp::Reverse(append.sequence)));
        let (mut batch, mut receipts) = (Vec::<Append>::with_capacity(taken.len()), Vec::with_capacity(taken.len()));
        for (append, receipt) in taken {
            if batch.last().is_some_and(|last| last.dialogue == append.dialogue) {
                let _ = receipt.send(Ok(false));
            } else {
                batch.push(append);
                receipts.push(receipt);
            }
        }
        self.sizes.observe(batch.len() as f64);
        let timer = self.seconds.start_timer();
        let mut written = lane.append(&batch).await.map_err(|error| error.to_string());
        drop(timer);
        match &mut written {
            Ok(written) => written.sort_unstable(),
            Err(error) => {
                self.errors.inc();
                tracing::warn!(%error, events = batch.len(), "a commit failed");
            }
        }
        for (append, receipt) in batch.iter().zip(receipts) {
            let is_written = written.as_ref().map(|written| written.binary_search(&append.dialogue).is_ok());
            let _ = receipt.send(is_written.map_err(String::clone));
        }
        written.map(drop)
    }
}

impl Writer {
    pub fn start(store: &Store, metrics: &Metrics) -> Self {
        let (queue, waiting) = mpsc::channel(QUEUE);
        let (sizes, seconds) = (metrics.batch_size.clone(), metrics.batch_seconds.clone());
        let committer = Committer { sizes, seconds, errors: metrics.database_errors.clone() };
        tokio::spawn(committer.run(waiting, store.lanes()));
        Self { queue }
    }

    /// Whether the event is committed. `false` means that another took its place, or that its dialogue is gone.
    pub fn append(&self, append: Append) -> impl Future<Output = Result<bool>> + use<> {
        let (receipt, answer) = oneshot::channel();
        let is_queued = self.queue.try_send((append, receipt)).is_ok();
        async move {
            if !is_queued {
                return Err(ServiceError::Overloaded("turns waiting to be committed"));
            }
            Ok(answer.await.map_err(|_| ServiceError::Draining)?.map_err(StoreError::Database)?)
        }
    }
}
