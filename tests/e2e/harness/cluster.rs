//! A throwaway Postgres cluster.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, Once};

use super::pooler::Pooler;
use super::{DATA_ROLE, Database, Route, Scratch, free_port, read_project_file, run, tool};

/// Postgres refuses to run as root.
const NOBODY: u32 = 65_534;

pub struct Cluster {
    pub port: u16,
    data: PathBuf,
    programs: PathBuf,
    is_root: bool,
    /// Stops the cluster when its input closes, which happens however the tests end.
    watchdog: Option<Child>,
    /// By their modes. Each is started when it is first needed.
    poolers: Mutex<BTreeMap<&'static str, Pooler>>,
    data_role: Once,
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
        let mut cluster = Self {
            port: free_port(),
            data: parent.join("data"),
            programs,
            is_root,
            watchdog: None,
            poolers: Mutex::default(),
            data_role: Once::new(),
            _home: home,
        };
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
        self.database_by(Route::of_this_run())
    }

    pub fn database_by(&self, route: Route) -> Database {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let url = |role: &str, port: u16, name: &str| format!("postgres://{role}@127.0.0.1:{port}/{name}");
        let maintenance = Database::at(url("turnwise", self.port, "postgres"));
        maintenance.integers(&format!("CREATE DATABASE {name}"));

        let mut database = Database::at(url("turnwise", self.port, &name));
        let role = if route.is_data_only { DATA_ROLE } else { "turnwise" };
        database.url = url(role, route.pool_mode.map_or(self.port, |mode| self.pooler_port(mode)), &name);
        if route.is_data_only {
            self.data_role.call_once(|| drop(maintenance.integers(&format!("CREATE ROLE {DATA_ROLE} LOGIN"))));
            run(&["migrate", "--database", &database.owner_url]).ok();
            database.integers(&read_project_file("deploy/postgres/data_rights.sql"));
        }
        database
    }

    fn pooler_port(&self, mode: &'static str) -> u16 {
        let start = || Pooler::start(self.command(Path::new("sh")), self.port, mode);
        self.poolers.lock().unwrap().entry(mode).or_insert_with(start).port
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.watchdog.take().map(Child::wait_with_output);
    }
}
