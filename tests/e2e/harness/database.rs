//! Throwaway databases: a SQLite file, or a database in a Postgres cluster that the tests start.

use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use sqlx::{AssertSqlSafe, Connection, Decode, Postgres, Row, Sqlite, Type};

use super::{Scratch, free_port, tool};

/// Postgres refuses to run as root.
const NOBODY: u32 = 65_534;

pub struct Cluster {
    pub port: u16,
    /// The data folder.
    pub data: PathBuf,
    programs: PathBuf,
    is_root: bool,
    /// Stops the cluster when its input closes, which happens however the tests end.
    watchdog: Option<Child>,
    _home: Scratch,
}

impl Cluster {
    /// A running cluster of a test's own, or `None` if Postgres is not installed.
    pub fn new() -> Option<Self> {
        Self::initialised(None).inspect(Self::start)
    }

    /// A cluster that is not started yet, with its data under `parent` if that is given.
    pub fn initialised(parent: Option<&Path>) -> Option<Self> {
        let (programs, home) = (tool("initdb")?.parent()?.to_owned(), Scratch::with(&[]));
        let parent = parent.unwrap_or(Path::new(home.root()));
        let is_root = std::fs::metadata(home.root()).unwrap().uid() == 0;
        if is_root {
            chown(parent, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let mut cluster =
            Self { port: free_port(), data: parent.join("data"), programs, is_root, watchdog: None, _home: home };
        cluster.run(
            "initdb",
            &["--no-sync", "--auth=trust", "--username=turnwise", "--encoding=UTF8", "--locale=C", "--wal-segsize=1"],
        );
        let script = r#"read -r _; "$0" stop --mode=immediate; rm -rf "$PGDATA""#;
        let mut watchdog = cluster.command(Path::new("sh"));
        watchdog.args(["-c", script]).arg(cluster.programs.join("pg_ctl")).process_group(0);
        cluster.watchdog =
            Some(watchdog.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
        Some(cluster)
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        if self.is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command.env("PGDATA", &self.data).current_dir("/");
        command
    }

    fn run(&self, program: &str, args: &[&str]) {
        let output = self.command(&self.programs.join(program)).args(args).output().unwrap();
        assert!(output.status.success(), "{program} {args:?}: {}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn start(&self) {
        let options = format!(
            "-p {} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=300",
            self.port
        );
        self.run("pg_ctl", &["start", "--wait", "--log", self.data.join("log").to_str().unwrap(), "-o", &options]);
    }

    /// Stops without a checkpoint, as a power cut would.
    pub fn crash(&self) {
        self.run("pg_ctl", &["stop", "--wait", "--mode=immediate"]);
    }

    /// Starts it afresh, whether or not it has stopped by itself.
    pub fn restart(&self) {
        let _ = self.command(&self.programs.join("pg_ctl")).args(["stop", "--wait", "--mode=immediate"]).output();
        self.start();
    }

    /// Writes a file of the data folder, as Postgres wants it: its own, and private.
    pub fn configure(&self, name: &str, text: &str) {
        let (file, owner) = (self.data.join(name), self.data.metadata().unwrap());
        std::fs::write(&file, text).unwrap();
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o600)).unwrap();
        chown(&file, Some(owner.uid()), Some(owner.gid())).unwrap();
    }

    pub fn database(&self) -> Database {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let named =
            |name: &str| Database { url: format!("postgres://turnwise@127.0.0.1:{}/{name}", self.port), _home: None };
        named("postgres").integers(&format!("CREATE DATABASE {name}"));
        named(&name)
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.watchdog.take().map(Child::wait_with_output);
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(work)
}

pub struct Database {
    pub url: String,
    _home: Option<Scratch>,
}

impl Database {
    pub fn sqlite() -> Self {
        let home = Scratch::with(&[]);
        Self { url: format!("sqlite://{}", home.path("test.db")), _home: Some(home) }
    }

    /// A SQLite file in a folder that the test keeps.
    pub fn sqlite_in(folder: &str) -> Self {
        Self { url: format!("sqlite://{folder}/test.db"), _home: None }
    }

    /// A new database in the cluster that the tests share.
    pub fn postgres() -> Option<Self> {
        static SHARED: LazyLock<Option<Cluster>> = LazyLock::new(Cluster::new);
        SHARED.as_ref().map(Cluster::database)
    }

    /// Gives it the schema as it was after some migration.
    pub fn migrate_to(&self, version: i64) {
        macro_rules! migrate {
            ($folder:literal, $connection:ty, $url:expr) => {{
                let mut connection = <$connection>::connect($url).await.unwrap();
                sqlx::migrate!($folder).run_to(version, &mut connection).await.unwrap();
                connection.close().await.unwrap();
            }};
        }
        block_on(async {
            match self.url.starts_with("sqlite") {
                true => migrate!("migrations/sqlite", sqlx::SqliteConnection, &format!("{}?mode=rwc", self.url)),
                false => migrate!("migrations/postgres", sqlx::PgConnection, &self.url),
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
                let mut connection = <$connection>::connect(&self.url).await.unwrap();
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

    /// The number of rows in `from`, a table with perhaps a `WHERE`.
    pub fn count(&self, from: &str) -> i64 {
        self.integers(&format!("SELECT count(*) FROM {from}"))[0]
    }
}
