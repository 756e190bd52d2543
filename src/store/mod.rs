//! Postgres and SQLite behind one set of queries. The database is the truth; memory is only a cache.

mod codec;
mod commit;
mod deliveries;
mod dialogues;
mod episodes;
mod examples;
pub mod insight;
mod ledger;
mod link;
mod policies;
mod retention;
mod transfer;

pub use codec::{decode, encode};
pub use commit::{Append, Due, Header};
pub use deliveries::Delivery;
pub use dialogues::{Event, EventKind, Latest};
pub use episodes::{EpisodeFilter, Finished, StoredEpisode, decode_episode};
pub use examples::StoredExample;
pub use ledger::{AuditEntry, Canary, Ledger, Status, Tally, Trial};
pub use link::Link;
pub use policies::{Origin, PolicyInfo};
pub use transfer::{Archived, Arrival};

use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, PgPool, SqlitePool};

use self::link::Connection;

/// Every query is a lookup by key, but a plan cached while a table was new and small would scan it
/// for ever after. The time-out frees the locks of a replica that was paused inside a transaction.
const POSTGRES_SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; \
    SET enable_mergejoin = off; SET jit = off; SET idle_in_transaction_session_timeout = '4s'; \
    SET client_min_messages = warning";

/// Short enough that a request can pass over a few dead connections, and still open a new one in time.
const PING_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("database: {0}")]
    Database(String),
    #[error("the database did not answer in time")]
    Timeout,
    #[error("--database: expected postgres://… or sqlite://…{0}")]
    Url(String),
    #[error("stored data cannot be read ({0}); was it written by a later release?")]
    Unreadable(String),
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolTimedOut => Self::Timeout,
            // The message alone: the detail may quote a row, and so a caller.
            sqlx::Error::Database(error) => Self::Database(error.message().to_owned()),
            other => Self::Database(other.to_string()),
        }
    }
}

pub type Result<T> = std::result::Result<T, StoreError>;

#[derive(Clone)]
enum Pools {
    Postgres(PgPool),
    /// SQLite has one writer at a time, and queueing for it here is fairer than polling for its lock.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
    },
}

#[derive(Clone)]
pub struct Store {
    pools: Pools,
}

impl Store {
    /// Connects and migrates. A missing SQLite file is made only if `create` is set.
    pub async fn open(url: &str, create: bool) -> Result<Self> {
        let migration = |error: sqlx::migrate::MigrateError| StoreError::Database(error.to_string());
        let pools = if url.starts_with("postgres://") || url.starts_with("postgresql://") {
            let options = PgConnectOptions::from_str(url)
                .map_err(|error| StoreError::Url(format!(" ({error})")))?
                .disable_statement_logging();
            // Migrating on a connection of its own reports why a database cannot be reached, where a pool would only time out.
            let mut first = link::in_time(options.connect()).await?;
            sqlx::migrate!("migrations/postgres")
                .set_ignore_missing(true)
                .run_direct(None, &mut first, false)
                .await
                .map_err(migration)?;
            let pool = PgPoolOptions::new()
                .max_connections(12)
                .acquire_timeout(Duration::from_secs(2))
                .test_before_acquire(false);
            let pool = pool
                .after_connect(|connection, _| {
                    Box::pin(async move { sqlx::raw_sql(POSTGRES_SESSION).execute(connection).await.map(drop) })
                })
                .before_acquire(|connection, metadata| {
                    Box::pin(async move {
                        if metadata.idle_for >= Duration::from_secs(1) {
                            let ping = tokio::time::timeout(PING_PATIENCE, sqlx::Connection::ping(connection));
                            ping.await.map_err(std::io::Error::from)??;
                        }
                        Ok(true)
                    })
                });
            Pools::Postgres(pool.connect_lazy_with(options))
        } else if url.starts_with("sqlite:") && !url.contains(":memory:") {
            let options = SqliteConnectOptions::from_str(url)
                .map_err(|error| StoreError::Url(format!(" ({error})")))?
                .create_if_missing(create)
                .journal_mode(SqliteJournalMode::Wal)
                .synchronous(SqliteSynchronous::Full)
                .pragma("secure_delete", "on")
                .page_size(16_384)
                .disable_statement_logging();
            if !create && !options.get_filename().exists() {
                return Err(StoreError::Url(format!(", but there is no file {}", options.get_filename().display())));
            }
            let pool = |size| {
                SqlitePoolOptions::new()
                    .max_connections(size)
                    .acquire_timeout(link::PATIENCE)
                    .test_before_acquire(false)
            };
            let unopened = |error| {
                StoreError::Database(format!("{}: {}", options.get_filename().display(), StoreError::from(error)))
            };
            let writer = pool(1).connect_with(options.clone()).await.map_err(unopened)?;
            sqlx::migrate!("migrations/sqlite").set_ignore_missing(true).run(&writer).await.map_err(migration)?;
            Pools::Sqlite { readers: pool(4).connect_lazy_with(options), writer }
        } else {
            return Err(StoreError::Url(String::new()));
        };
        Ok(Self { pools })
    }

    /// A connection for queries that change nothing.
    pub async fn read(&self) -> Result<Link> {
        Ok(match &self.pools {
            Pools::Postgres(pool) => Connection::Postgres(pool.acquire().await?).into(),
            Pools::Sqlite { readers, .. } => Connection::Sqlite(readers.acquire().await?).into(),
        })
    }

    /// A connection on which each statement commits by itself.
    pub async fn write(&self) -> Result<Link> {
        match &self.pools {
            Pools::Postgres(_) => self.read().await,
            Pools::Sqlite { writer, .. } => Ok(Connection::Sqlite(writer.acquire().await?).into()),
        }
    }

    /// A transaction, which rolls back unless it is committed.
    pub async fn begin(&self) -> Result<Link> {
        self.write().await?.begin().await
    }

    pub async fn ping(&self) -> Result<()> {
        self.read().await?.rows("SELECT now FROM clock", &[]).await.map(drop)
    }

    /// Lets SQLite fold its log into the database file.
    pub async fn close(&self) {
        if let Pools::Sqlite { readers, writer } = &self.pools {
            readers.close().await;
            writer.close().await;
        }
    }
}
