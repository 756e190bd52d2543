//! Empties SQLite's write-ahead log, where erased rows would otherwise linger.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{Row, SqlitePool};

use super::connection::PATIENCE;
use super::{Pools, Result, Store};

/// Long enough for our own reads to end. No turn can commit meanwhile, so a longer read is not waited for.
const WAIT_FOR_READERS: Duration = Duration::from_millis(20);

#[derive(Clone)]
pub(super) struct SqliteLog {
    /// A connection of its own, since the others wait far longer for a lock.
    pub pool: SqlitePool,
    may_hold_erased_rows: Arc<AtomicBool>,
}

impl SqliteLog {
    pub fn new(options: SqliteConnectOptions) -> Self {
        let pool = SqlitePoolOptions::new().max_connections(1).acquire_timeout(PATIENCE);
        Self {
            pool: pool.connect_lazy_with(options.busy_timeout(WAIT_FOR_READERS)),
            // The last process may have stopped before it could empty the log.
            may_hold_erased_rows: Arc::new(AtomicBool::new(true)),
        }
    }
}

impl Store {
    /// Empties the log after an erasure. If a reader still needs it, that is left to [`Self::finish_flush`].
    pub async fn flush_log(&self) -> Result<()> {
        if let Pools::Sqlite { log, .. } = &self.pools {
            log.may_hold_erased_rows.store(true, Ordering::SeqCst);
        }
        self.finish_flush().await
    }

    /// Tries to empty the log, if it has not been emptied since the last erasure.
    pub async fn finish_flush(&self) -> Result<()> {
        let Pools::Sqlite { log, writer, .. } = &self.pools else { return Ok(()) };
        if !log.may_hold_erased_rows.load(Ordering::SeqCst) {
            return Ok(());
        }
        // While this is held nothing more is erased, and our own writes queue instead of polling for the lock.
        let _writer = writer.acquire().await?;
        let checkpoint = sqlx::query("PRAGMA wal_checkpoint(TRUNCATE)").fetch_one(&log.pool).await?;
        log.may_hold_erased_rows.store(checkpoint.try_get("busy")?, Ordering::SeqCst);
        Ok(())
    }
}
