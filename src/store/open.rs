//! Connecting to either database, and migrating it.

use std::fs::{File, Permissions};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::str::FromStr;

use sqlx::ConnectOptions;
use sqlx::migrate::MigrateError;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use super::connection::PATIENCE;
use super::{Pools, Result, SqliteLog, Store, StoreError, postgres};

const OWNER_ONLY: u32 = 0o600;
const OTHER_USERS: u32 = 0o007;

impl From<MigrateError> for StoreError {
    fn from(error: MigrateError) -> Self {
        Self::Database(error.to_string())
    }
}

pub(super) fn bad_url(error: sqlx::Error) -> StoreError {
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
            true => Pools::Postgres(postgres::open(url).await?),
            false if Self::is_url(url) && !url.contains(":memory:") => sqlite(url, create).await?,
            false => return Err(StoreError::Url(String::new())),
        };
        Ok(Self { pools })
    }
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
    super::migrations::migrator(&super::migrations::SQLITE).run(&writer).await?;
    Ok(Pools::Sqlite { readers: pool(4).connect_lazy_with(options.clone()), writer, log: SqliteLog::new(options) })
}
