//! Postgres and SQLite behind one set of queries. The database is the truth; memory is only a cache.

mod args;
mod codec;
mod commit;
mod compress;
mod connection;
mod dialogues;
mod endings;
mod episodes;
mod examples;
mod failed_calls;
pub mod insight;
mod migrations;
mod open;
mod policies;
mod policy_state;
mod postgres;
mod retention;
mod sensitive;
mod shorthand;
mod sqlite_log;
mod submissions;
mod thinning;
mod transfer;

pub use codec::{Read, Stored, decode, encode};
pub use commit::{Append, Due, FormChange, Header, Lane};
pub use connection::Connection;
pub use dialogues::{Event, EventKind, Latest};
pub use endings::{HOUR, StoredEnding};
pub use episodes::{EpisodeFilter, Finished, StoredEpisode, decode_episode};
pub use examples::StoredExample;
pub use failed_calls::Place;
pub use policies::{Origin, PolicyInfo};
pub use policy_state::{AuditEntry, AuditPage, Canary, PolicyState, Status, Tally, Trial};
pub use sensitive::Sensitivity;
pub use submissions::{FormFilter, FormKey, Submission};
pub use thinning::checkpoint_lives;
pub use transfer::{Archived, ArchivedEpisode, Arrival, Page};

use sqlx::SqlitePool;

use self::connection::Pooled;
use self::sqlite_log::SqliteLog;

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
    #[error("data cannot be put in its stored form: {0}")]
    Unwritable(String),
}

impl StoreError {
    fn unreadable(reason: impl ToString) -> Self {
        Self::Unreadable(reason.to_string())
    }

    fn unwritable(reason: impl ToString) -> Self {
        Self::Unwritable(reason.to_string())
    }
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
    Postgres(postgres::Pool),
    /// SQLite has one writer at a time, and queueing for it here is fairer than polling for its lock.
    Sqlite {
        readers: SqlitePool,
        writer: SqlitePool,
        log: SqliteLog,
    },
}

#[derive(Clone)]
pub struct Store {
    pools: Pools,
}

impl Store {
    /// A connection for queries that change nothing.
    pub async fn read(&self) -> Result<Connection> {
        Ok(match &self.pools {
            Pools::Postgres(pool) => Pooled::Postgres(pool.connections.acquire().await?, pool.session).into(),
            Pools::Sqlite { readers, .. } => Pooled::Sqlite(readers.acquire().await?).into(),
        })
    }

    /// A connection on which each statement commits by itself.
    pub async fn write(&self) -> Result<Connection> {
        match &self.pools {
            Pools::Postgres(_) => self.read().await,
            Pools::Sqlite { writer, .. } => Ok(Pooled::Sqlite(writer.acquire().await?).into()),
        }
    }

    /// A transaction, which rolls back unless it is committed.
    pub async fn begin(&self) -> Result<Connection> {
        self.write().await?.begin().await
    }

    pub async fn ping(&self) -> Result<()> {
        self.read().await?.rows("SELECT now FROM clock", &[]).await.map(drop)
    }

    /// Lets SQLite fold its log into the database file.
    pub async fn close(&self) {
        if let Pools::Sqlite { readers, writer, log } = &self.pools {
            log.pool.close().await;
            readers.close().await;
            writer.close().await;
        }
    }
}
