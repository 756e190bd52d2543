//! A connection to either database, so that each query is written once.

use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgArguments, PgRow};
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Decode, Postgres, Row as _, Sqlite, Type};
use tokio::time::timeout;

use super::args::{Arg, Bound, for_postgres, for_postgres_by_column, for_sqlite};
use super::postgres::Session;
use super::{Result, StoreError};

/// How long any one statement may take. A link that has silently died must not hold a caller.
pub(super) const PATIENCE: Duration = Duration::from_secs(5);

pub(super) async fn in_time<T>(query: impl Future<Output = sqlx::Result<T>>) -> Result<T> {
    Ok(timeout(PATIENCE, query).await.map_err(|_| StoreError::Timeout)??)
}

/// A connection on loan from a pool.
///
/// Transactions are kept here rather than by sqlx, whose rollback trusts the connection: on one that has silently
/// died it waits for ever, and the pool is a place short. Closing the connection is a rollback that cannot fail.
pub struct Connection {
    pooled: Pooled,
    is_in_transaction: bool,
    has_failed: bool,
}

pub(super) enum Pooled {
    Postgres(PoolConnection<Postgres>, Session),
    Sqlite(PoolConnection<Sqlite>),
}

impl From<Pooled> for Connection {
    fn from(pooled: Pooled) -> Self {
        Self { pooled, is_in_transaction: false, has_failed: false }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        let must_close = self.is_in_transaction || self.has_failed;
        match &mut self.pooled {
            Pooled::Postgres(pooled, _) if must_close => pooled.close_on_drop(),
            Pooled::Sqlite(pooled) if must_close => pooled.close_on_drop(),
            // The pool pings a connection that comes back, with no time limit of its own.
            Pooled::Postgres(pooled, _) => drop(tokio::spawn(timeout(PATIENCE, pooled.return_to_pool()))),
            Pooled::Sqlite(_) => {}
        }
    }
}

pub(super) enum Row {
    Postgres(PgRow),
    Sqlite(SqliteRow),
}

impl Row {
    pub fn get<'r, T>(&'r self, column: &str) -> Result<T>
    where
        T: Decode<'r, Postgres> + Type<Postgres> + Decode<'r, Sqlite> + Type<Sqlite>,
    {
        let value = match self {
            Self::Postgres(row) => row.try_get(column),
            Self::Sqlite(row) => row.try_get(column),
        };
        value.map_err(StoreError::unreadable)
    }
}

/// SQLite has no arrays, so a list is bound as JSON.
fn in_sqlites_dialect(sql: &str) -> String {
    let mut parts = sql.split("= ANY (");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |sql, part| sql + "IN (SELECT value FROM json_each(" + &part.replacen(')', "))", 1))
}

fn unnested(count: usize) -> String {
    (1..=count).map(|number| format!("unnest(${number})")).collect::<Vec<_>>().join(", ")
}

impl Connection {
    pub(super) async fn begin(mut self) -> Result<Self> {
        self.is_in_transaction = true;
        let sql = match self.pooled {
            Pooled::Postgres(_, session) => session.begin(),
            Pooled::Sqlite(_) => "BEGIN IMMEDIATE",
        };
        self.control(sql).await.map(|()| self)
    }

    /// Begins or ends a transaction, in one exchange with the database.
    async fn control(&mut self, sql: &'static str) -> Result<()> {
        match &mut self.pooled {
            Pooled::Postgres(pooled, _) => in_time(sqlx::raw_sql(sql).execute(&mut **pooled)).await.map(drop),
            Pooled::Sqlite(_) => self.run(sql, &[]).await,
        }
    }

    /// Runs a statement. Its text is always the program's own; users' text goes in `args`.
    pub(super) async fn rows(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Vec<Row>> {
        match &mut self.pooled {
            Pooled::Postgres(..) => self.on_postgres(sql, for_postgres(args)).await,
            Pooled::Sqlite(pooled) => {
                let sql = AssertSqlSafe(in_sqlites_dialect(sql));
                let query = sqlx::query_with(sql, for_sqlite(args).map_err(sqlx::Error::Encode)?);
                Ok(query.fetch_all(&mut **pooled).await?.into_iter().map(Row::Sqlite).collect())
            }
        }
    }

    pub(super) async fn row(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Option<Row>> {
        Ok(self.rows(sql, args).await?.pop())
    }

    pub(super) async fn run(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<()> {
        self.rows(sql, args).await.map(drop)
    }

    async fn on_postgres(&mut self, sql: &str, bound: Bound<PgArguments>) -> Result<Vec<Row>> {
        let Pooled::Postgres(pooled, session) = &mut self.pooled else { return Ok(Vec::new()) };
        let query = sqlx::query_with(AssertSqlSafe(sql), bound.map_err(sqlx::Error::Encode)?)
            .persistent(*session == Session::Own);
        let rows = if *session == Session::Own || self.is_in_transaction {
            in_time(query.fetch_all(&mut **pooled)).await
        } else {
            // It counts as failed until its transaction has ended, in case the caller stops waiting.
            let had_failed = std::mem::replace(&mut self.has_failed, true);
            let in_own_transaction = async {
                sqlx::raw_sql(session.begin()).execute(&mut **pooled).await?;
                let rows = query.fetch_all(&mut **pooled).await?;
                sqlx::raw_sql("COMMIT").execute(&mut **pooled).await.map(|_| rows)
            };
            in_time(in_own_transaction).await.inspect(|_| self.has_failed = had_failed)
        };
        self.has_failed |= rows.is_err();
        Ok(rows?.into_iter().map(Row::Postgres).collect())
    }

    /// Runs a Postgres statement that takes one array for each column of `rows`.
    pub(super) async fn by_column<'a>(&mut self, sql: &str, rows: &[impl AsRef<[Arg<'a>]>]) -> Result<Vec<Row>> {
        self.on_postgres(sql, for_postgres_by_column(rows)).await
    }

    /// Inserts many rows into `table (columns)`, with `suffix` (a conflict clause, say) after them.
    pub(super) async fn insert(&mut self, into: &str, rows: &[Vec<Arg<'_>>], suffix: &str) -> Result<Vec<Row>> {
        let Some(width) = rows.first().map(Vec::len) else { return Ok(Vec::new()) };
        if let Pooled::Postgres(..) = self.pooled {
            return self.by_column(&format!("INSERT INTO {into} SELECT {} {suffix}", unnested(width)), rows).await;
        }
        // Sizes that are powers of two keep the number of prepared statements small.
        let (mut returned, mut rest) = (Vec::new(), rows);
        while !rest.is_empty() {
            let chunk;
            (chunk, rest) = rest.split_at(1 << rest.len().min(64).ilog2());
            let values = vec![format!("({})", vec!["?"; width].join(",")); chunk.len()].join(",");
            returned.extend(self.rows(&format!("INSERT INTO {into} VALUES {values} {suffix}"), &chunk.concat()).await?);
        }
        Ok(returned)
    }

    /// The database's clock, in milliseconds since 1970.
    pub async fn now(&mut self) -> Result<i64> {
        self.row("SELECT now FROM clock", &[]).await?.map_or(Ok(0), |row| row.get("now"))
    }

    /// Ends a transaction that [`Store::begin`](super::Store::begin) began.
    pub async fn commit(mut self) -> Result<()> {
        self.control("COMMIT").await?;
        self.is_in_transaction = false;
        Ok(())
    }
}

/// One integer column of some rows.
pub(super) fn integers<T: FromIterator<i64>>(rows: &[Row], column: &str) -> Result<T> {
    rows.iter().map(|row| row.get(column)).collect()
}
