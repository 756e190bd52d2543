//! Throwaway databases: a SQLite file, or a database in a Postgres cluster that the tests start.

use std::sync::LazyLock;

use sqlx::{AssertSqlSafe, Connection, Decode, Postgres, Row, Sqlite, Type};

use super::{Cluster, DATA_ROLE, Route, Scratch, tool};

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

pub struct Database {
    /// For the server, by its [`Route`].
    pub url: String,
    /// Direct and with every right, for a test's own SQL.
    pub owner_url: String,
    _home: Option<Scratch>,
}

impl Database {
    pub fn sqlite() -> Self {
        let home = Scratch::with(&[]);
        let database = Self::sqlite_in(home.root());
        Self { _home: Some(home), ..database }
    }

    pub(super) fn at(url: String) -> Self {
        Self { owner_url: url.clone(), url, _home: None }
    }

    /// A SQLite file in a folder that the test keeps.
    pub fn sqlite_in(folder: &str) -> Self {
        Self::at(format!("sqlite://{folder}/test.db"))
    }

    /// A new database in the cluster that the tests share.
    pub fn postgres() -> Option<Self> {
        Self::postgres_by(Route::of_this_run())
    }

    pub fn postgres_by(route: Route) -> Option<Self> {
        static SHARED: LazyLock<Option<Cluster>> = LazyLock::new(Cluster::new);
        if route.pool_mode.is_some() {
            tool("pgbouncer")?;
        }
        SHARED.as_ref().map(|cluster| cluster.database_by(route))
    }

    /// The port that the server connects to: Postgres's, or its pooler's.
    pub fn port(&self) -> u16 {
        self.url.parse::<sqlx::postgres::PgConnectOptions>().unwrap().get_port()
    }

    /// Gives it the schema as it was after some migration. The server's role owns that, so that it can upgrade it.
    pub fn migrate_to(&self, version: i64) {
        let mut url = self.owner_url.clone();
        if self.url.contains(DATA_ROLE) {
            self.integers(&format!("DROP SCHEMA public CASCADE; CREATE SCHEMA public AUTHORIZATION {DATA_ROLE}"));
            url += &format!("?user={DATA_ROLE}");
        }
        macro_rules! migrate {
            ($folder:literal, $connection:ty, $url:expr) => {{
                let mut connection = <$connection>::connect($url).await.unwrap();
                let migrator =
                    sqlx::migrate::Migrator::new(std::path::PathBuf::from(super::project_file($folder))).await;
                migrator.unwrap().run_to(version, &mut connection).await.unwrap();
                connection.close().await.unwrap();
            }};
        }
        block_on(async {
            match self.url.starts_with("sqlite") {
                true => migrate!("migrations/sqlite", sqlx::SqliteConnection, &format!("{url}?mode=rwc")),
                false => migrate!("migrations/postgres", sqlx::PgConnection, &url),
            }
        });
    }

    /// Runs SQL, and returns the first column of its rows.
    pub fn integers(&self, sql: &str) -> Vec<i64> {
        self.column(sql)
    }

    fn column<T>(&self, sql: &str) -> Vec<T>
    where
        T: for<'r> Decode<'r, Postgres> + for<'r> Decode<'r, Sqlite> + Type<Postgres> + Type<Sqlite>,
    {
        macro_rules! query {
            ($connection:ty) => {{
                let mut connection = <$connection>::connect(&self.owner_url).await.unwrap();
                let rows = sqlx::raw_sql(AssertSqlSafe(sql)).fetch_all(&mut connection).await.unwrap();
                connection.close().await.unwrap();
                rows.iter().map(|row| row.get(0)).collect()
            }};
        }
        block_on(async {
            if self.url.starts_with("sqlite") { query!(sqlx::SqliteConnection) } else { query!(sqlx::PgConnection) }
        })
    }

    /// All that it holds, in lower case: the bytes of SQLite's files, or every row of every table of Postgres's.
    pub fn contents(&self) -> String {
        let parts: Vec<String> = match self.url.strip_prefix("sqlite://") {
            Some(file) => {
                let read = |ending| std::fs::read(format!("{file}{ending}")).unwrap_or_default();
                ["", "-wal"].map(|ending| String::from_utf8_lossy(&read(ending)).into_owned()).into()
            }
            None => {
                let tables: Vec<String> =
                    self.column("SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'");
                let rows = |table| self.column(&format!("SET bytea_output = escape; SELECT it::text FROM {table} it"));
                tables.iter().flat_map(rows).collect()
            }
        };
        parts.concat().to_ascii_lowercase()
    }

    /// A literal of bytes that no release can decode.
    pub fn unreadable(&self) -> &'static str {
        if self.url.starts_with("sqlite") { "x'01ff'" } else { r"'\x01ff'" }
    }

    /// The number of rows in `from`, a table with perhaps a `WHERE`.
    pub fn count(&self, from: &str) -> i64 {
        self.integers(&format!("SELECT count(*) FROM {from}"))[0]
    }
}
