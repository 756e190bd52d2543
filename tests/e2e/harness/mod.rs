//! Starts what the tests need, on loopback, and stops it again.

mod back_end;
mod balancer;
pub mod callers;
pub mod clinic;
mod cluster;
mod daemon;
mod database;
mod pooler;
mod route;
mod server;
mod socket;

pub use back_end::BackEnd;
pub use balancer::Balancer;
pub use cluster::Cluster;
pub use daemon::Daemon;
pub use database::Database;
pub use route::{DATA_ROLE, Route};
pub use server::{Client, Response, Server, town_server};
pub use socket::Socket;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

/// One test for each database.
macro_rules! on_both_databases {
    (fn $name:ident($database:ident) $body:block) => {
        mod $name {
            use super::*;

            fn scenario($database: &crate::harness::Database) $body

            #[test]
            fn on_sqlite() {
                scenario(&crate::harness::Database::sqlite());
            }

            #[test]
            fn on_postgres() {
                crate::harness::Database::postgres().inspect(scenario);
            }
        }
    };
}

pub fn project_file(path: &str) -> String {
    format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))
}

pub fn read_project_file(path: &str) -> String {
    std::fs::read_to_string(project_file(path)).unwrap()
}

/// Finds a program. Without it a test is skipped, except under `scripts/test`, which installs them all.
pub fn tool(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let postgres = Path::new("/usr/lib/postgresql")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|version| version.path().join("bin"));
    let found = postgres
        .chain(std::env::split_paths(&path))
        .chain(["/usr/sbin".into()])
        .map(|folder| folder.join(name))
        .find(|file| file.is_file());
    if found.is_none() {
        assert!(std::env::var_os("TURNWISE_TEST_ALL").is_none(), "{name} is not installed");
        eprintln!("skipped, since {name} is not installed; scripts/test installs it");
    }
    found
}

/// The binary, with none of the developer's own settings.
fn turnwise() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_turnwise"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("TURNWISE_") || name == "DATABASE_URL") {
        command.env_remove(name);
    }
    command
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.ok()).unwrap()
    }

    /// The message of a command that must have refused its input.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!(self.code, 2, "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

pub fn run(args: &[&str]) -> Ran {
    run_with_input(args, "")
}

pub fn run_with_input(args: &[&str], input: &str) -> Ran {
    let folder = Scratch::with(&[("input", input)]);
    turnwise().args(args).stdin(std::fs::File::open(folder.path("input")).unwrap()).output().unwrap().into()
}

/// Runs a command on a database's `town`.
pub fn run_on(database: &Database, domain: &Scratch, args: &[&str]) -> Ran {
    run(&[args, &["--domain", "town", "--database", &database.url, "--domains", domain.root()]].concat())
}

/// A temporary folder of files.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| scratch.write(name, text));
        scratch
    }

    /// A copy of a bundled domain, with more lines at the end of its `domain.toml`.
    pub fn bundled(name: &str, more: &str) -> Self {
        Self::copy_of(&format!("config/domains/{name}"), more)
    }

    /// The same for any of the project's folders.
    pub fn copy_of(folder: &str, more: &str) -> Self {
        let scratch = Self::with(&[]);
        let root = project_file(folder);
        for file in walkdir::WalkDir::new(&root).into_iter().flatten().filter(|file| file.file_type().is_file()) {
            let name = file.path().strip_prefix(&root).unwrap().to_str().unwrap();
            scratch.write(name, &std::fs::read_to_string(file.path()).unwrap());
        }
        scratch.write("domain.toml", &format!("{}\n{more}\n", scratch.read("domain.toml")));
        scratch
    }

    pub fn root(&self) -> &str {
        self.0.path().to_str().unwrap()
    }

    pub fn path(&self, name: &str) -> String {
        format!("{}/{name}", self.root())
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::create_dir_all(self.0.path().join(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }
}

/// Waits for something that the server does in the background. The limit is generous: this is not a test of speed.
#[track_caller]
pub fn eventually(what: &str, mut has_happened: impl FnMut() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(60), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

pub fn free_port() -> u16 {
    std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port()
}

/// Sends a signal to a process that a test started.
pub fn signal(process: u32, name: &str) {
    assert!(Command::new("sh").args(["-c", &format!("kill -{name} {process}")]).status().unwrap().success());
}

/// A turn of one sure act.
pub fn act(notation: &str) -> Value {
    json!({"hypotheses": [{"act": notation, "score": 1.0}]})
}

/// A turn of one unscored sentence.
pub fn words(sentence: &str) -> Value {
    json!({"hypotheses": [{"text": sentence}]})
}

pub fn numbered(turn: u64, mut body: Value) -> Value {
    body["turn"] = turn.into();
    body
}

/// A reply's act in the usual notation.
pub fn said(reply: &Value) -> String {
    serde_json::from_value::<turnwise::act::Act>(reply["act"].clone()).unwrap().to_string()
}

/// The shipped policy with a deep dislike of making offers, and unsure enough of itself to change.
pub fn poor_policy() -> Value {
    let agent = turnwise::assemble::Agent::load(turnwise::domain::Folder::locate("town").unwrap()).unwrap();
    let (layout, mut file) = (agent.layout(), agent.save(&*agent.start()));
    let constant = layout.offset(layout.kinds.iter().position(|(kind, _)| *kind == "offer").unwrap()) + 1;
    file.parameters.mean[constant] -= 12.0;
    file.parameters.covariance[constant * (constant + 1) / 2 + constant] += 50.0;
    json!(file)
}
