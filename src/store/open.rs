//! Connecting to either database, and migrating it.

use std::fs::{File, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use sqlx::ConnectOptions;
use sqlx::migrate::MigrateError;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use tracing::subscriber::{NoSubscriber, with_default};

use super::connection::{PATIENCE, in_time};
use super::{Pools, Result, SqliteLog, Store, StoreError};

/// Every query is a lookup by key, but a plan cached while a table was new and small would scan it
/// for ever after, and planning a small batch afresh costs more than running it. The time-out frees
/// the locks of a replica that was paused inside a transaction.
const POSTGRES_SESSION: &str = "SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_hashjoin = off; \
    SET enable_mergejoin = off; SET jit = off; SET plan_cache_mode = force_generic_plan; \
    SET idle_in_transaction_session_timeout = '4s'; SET client_min_messages = warning";
/// A connection that has been idle for longer is pinged before it is used.
pub(super) const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Short enough that a request can pass over a few dead connections, and still open a new one in time.
const PING_PATIENCE: Duration = Duration::from_millis(500);
/// The parameters of a URL that sqlx reads, besides `options[…]`.
const POSTGRES_PARAMETERS: &str = "sslmode ssl-mode sslrootcert ssl-root-cert ssl-ca sslcert ssl-cert sslkey ssl-key \
    statement-cache-capacity host hostaddr port dbname user password application_name options";
const OWNER_ONLY: u32 = 0o600;
const OTHER_USERS: u32 = 0o007;

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        Self::Database(error.to_string())
    }
}

fn bad_url(error: sqlx::Error) -> StoreError {
    StoreError::Url(format!(" ({error})"))
}

fn is_postgres(url: &str) -> bool {
    url.starts_with("postgres://") || url.starts_with("postgresql://")
}

impl Store {
    /// Whether this names a database, as against a file of calls.
    pub fn is_url(text: &str) -> bool {
        is_postgres(text) || text.starts_with("sqlite:")
    }

    /// Connects and migrates. A missing SQLite file is made only if `create` is set.
    pub async fn open(url: &str, create: bool) -> Result<Self> {
        let pools = match is_postgres(url) {
            true => postgres(url).await?,
            false if Self::is_url(url) && !url.contains(":memory:") => sqlite(url, create).await?,
            false => return Err(StoreError::Url(String::new())),
        };
        Ok(Self { pools })
    }
}

/// sqlx logs what it cannot use of a URL or a password file, secrets included. Only the names are logged here.
fn postgres_options(url: &str) -> Result<PgConnectOptions> {
    let options = with_default(NoSubscriber::new(), || PgConnectOptions::from_str(url)).map_err(bad_url)?;
    let (_, query) = url.split_once('?').unwrap_or_default();
    for (name, _) in form_urlencoded::parse(query.as_bytes()) {
        if !name.starts_with("options[") && !POSTGRES_PARAMETERS.split(' ').any(|known| known == name) {
            tracing::warn!(parameter = %name, "a parameter of the database's URL is not supported, and is ignored");
        }
    }
    Ok(options.disable_statement_logging())
}

async fn postgres(url: &str) -> Result<Pools> {
    let options = postgres_options(url)?;
    // Migrating on a connection of its own reports why a database cannot be reached, where a pool would only time out.
    let mut first = in_time(options.connect()).await?;
    sqlx::migrate!("migrations/postgres").set_ignore_missing(true).run_direct(None, &mut first, false).await?;
    let pool = PgPoolOptions::new()
        .max_connections(12)
        .acquire_timeout(Duration::from_secs(2))
        .test_before_acquire(false)
        .after_connect(|connection, _| {
            Box::pin(async move { sqlx::raw_sql(POSTGRES_SESSION).execute(connection).await.map(drop) })
        })
        .before_acquire(|connection, metadata| {
            Box::pin(async move {
                if metadata.idle_for >= TRUSTED_FOR {
                    let ping = tokio::time::timeout(PING_PATIENCE, sqlx::Connection::ping(connection));
                    ping.await.map_err(std::io::Error::from)??;
                }
                Ok(true)
            })
        });
    Ok(Pools::Postgres(pool.connect_lazy_with(options)))
}

/// Takes a database and its log away from other users. A mode that shares them with a group alone was chosen, and stays.
fn make_private(database: &Path) {
    let Ok(database) = database.canonicalize() else { return };
    for ending in ["", "-wal", "-shm"] {
        let mut file = database.clone().into_os_string();
        file.push(ending);
        // By path: closing a descriptor of the file would drop the locks that SQLite holds on it.
        if std::fs::metadata(&file).is_ok_and(|about| about.permissions().mode() & OTHER_USERS != 0)
            && let Err(error) = std::fs::set_permissions(&file, Permissions::from_mode(OWNER_ONLY))
        {
            tracing::warn!(%error, file = %file.display(), "other users can read the database");
        }
    }
}

async fn sqlite(url: &str, create: bool) -> Result<Pools> {
    let options = SqliteConnectOptions::from_str(url)
        .map_err(bad_url)?
        .create_if_missing(create)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .pragma("secure_delete", "on")
        .page_size(16_384)
        .row_buffer_size(1024)
        .disable_statement_logging();
    let file = options.get_filename();
    if !create && !file.exists() {
        return Err(StoreError::Url(format!(", but there is no file {}", file.display())));
    }
    if create {
        // Private from its first moment; SQLite gives its log the same mode. If this fails, connecting says why.
        let _ = File::options().write(true).create_new(true).mode(OWNER_ONLY).open(file);
    }
    let pool =
        |size| SqlitePoolOptions::new().max_connections(size).acquire_timeout(PATIENCE).test_before_acquire(false);
    let unopened = |error| StoreError::Database(format!("{}: {}", file.display(), StoreError::from(error)));
    let writer = pool(1).connect_with(options.clone()).await.map_err(unopened)?;
    make_private(file);
    sqlx::migrate!("migrations/sqlite").set_ignore_missing(true).run(&writer).await?;
    Ok(Pools::Sqlite { readers: pool(4).connect_lazy_with(options.clone()), writer, log: SqliteLog::new(options) })
}
