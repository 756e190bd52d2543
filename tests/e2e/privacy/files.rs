//! The files that hold callers' words: who can read them, and what is left in them.

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use sqlx::{Connection, SqliteConnection};

use super::*;
use crate::harness::callers::Phone;
use crate::harness::{read_project_file, tool};

const DATABASE_FILES: [&str; 3] = ["test.db", "test.db-wal", "test.db-shm"];

fn mode(folder: &Scratch, file: &str) -> u32 {
    std::fs::metadata(folder.path(file)).unwrap().permissions().mode() & 0o777
}

fn set_mode(folder: &Scratch, file: &str, mode: u32) {
    std::fs::set_permissions(folder.path(file), Permissions::from_mode(mode)).unwrap();
}

#[test]
fn the_database_and_its_log_are_kept_from_other_users() {
    let folder = Scratch::with(&[]);
    let mut server = town_server(&Database::sqlite_in(folder.root()).url, &[]);
    assert_eq!(DATABASE_FILES.map(|file| mode(&folder, file)), [0o600; 3]);

    // As the first release left them, and as an operator may share them with a group.
    for (before, after) in [(0o644, 0o600), (0o640, 0o640)] {
        server.kill();
        DATABASE_FILES.iter().for_each(|file| set_mode(&folder, file, before));
        server.restart();
        assert_eq!(DATABASE_FILES.map(|file| mode(&folder, file)), [after; 3]);
    }
}

#[test]
fn exports_and_reports_that_quote_callers_are_kept_from_other_users() {
    let database = Database::sqlite();
    Phone::to("town").call(&town_server(&database.url, &[]), 0..25);
    let out = Scratch::with(&[("old.jsonl", ""), ("redirected.jsonl", "")]);
    ["old.jsonl", "redirected.jsonl"].iter().for_each(|file| set_mode(&out, file, 0o644));

    let export = ["export", "--domain", "town", "--database", &database.url];
    for file in ["old.jsonl", "new.jsonl.gz"] {
        run(&[&export[..], &["--out", &out.path(file)]].concat()).ok();
    }
    let redirected = File::create(out.path("redirected.jsonl")).unwrap();
    assert!(Command::new(env!("CARGO_BIN_EXE_turnwise")).args(export).stdout(redirected).status().unwrap().success());
    run(&["discover", "--domain", "town", "--out", &out.path("found"), "--beliefs", "5", &database.url]).ok();

    for file in ["old.jsonl", "new.jsonl.gz", "redirected.jsonl", "found/report.html"] {
        assert_eq!(mode(&out, file), 0o600, "{file}");
    }
    assert_eq!(out.read("old.jsonl").lines().count(), 25);
}

#[test]
fn an_export_that_fails_spares_the_last_one_and_is_in_the_audit_trail() {
    let database = Database::sqlite();
    town_server(&database.url, &[]).start("town");
    database.integers("UPDATE events SET head = X'FF'");
    let out = Scratch::with(&[("calls.jsonl", "the last export")]);
    let ran = run(&["export", "--domain", "town", "--database", &database.url, "--out", &out.path("calls.jsonl")]);
    assert_eq!(ran.code, 1, "{}", ran.stderr);
    assert_eq!(out.read("calls.jsonl"), "the last export");
    assert_eq!(out.read("incomplete-calls.jsonl"), "");
    assert_eq!(std::fs::read_dir(out.root()).unwrap().count(), 2);
    assert_eq!(database.count("audit WHERE action = 'began an export'"), 1);
}

#[test]
fn words_erased_beside_an_open_reader_leave_the_log_once_it_has_finished() {
    for is_restarted in [false, true] {
        let database = Database::sqlite();
        let (mut server, _domain) = claims(&database, &[]);
        confide(&server, "erased");
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let mut reader = runtime.block_on(SqliteConnection::connect(&database.url)).unwrap();
        let mut read = |sql| runtime.block_on(sqlx::raw_sql(sql).execute(&mut reader)).unwrap();
        read("BEGIN; SELECT count(*) FROM events");

        erase(&server, "erased");
        if is_restarted {
            server.restart();
        }
        server.turn(&server.start("claims"), &words("my name is Ada")).ok();
        assert!(database.contents().contains(SECRET));
        read("COMMIT");
        eventually("the words are gone", || !database.contents().contains(SECRET));
    }
}

#[test]
fn the_runbooks_backup_of_sqlite_finishes_under_traffic_and_can_be_served() {
    let Some(_) = tool("sqlite3") else { return };
    let folder = Scratch::with(&[]);
    let database = Database::sqlite_in(folder.root());
    let server = town_server(&database.url, &[]);
    let id = server.start("town");
    // Too large to copy between two writes.
    database.integers("CREATE TABLE ballast AS SELECT zeroblob(100000000)");

    let runbook = read_project_file("docs/runbook.md");
    let command = runbook.lines().find(|line| line.contains("sqlite3 ") && line.contains("turnwise.db")).unwrap();
    let command = command.replace("turnwise.db", "test.db");
    let mut backup = Command::new("sh").args(["-c", &command]).current_dir(folder.root()).spawn().unwrap();
    eventually("the backup ends", || {
        server.start("town");
        backup.try_wait().unwrap().is_some()
    });
    assert!(backup.wait().unwrap().success());
    assert_eq!(mode(&folder, "backup.db"), 0o600);

    let restored = town_server(&format!("sqlite://{}", folder.path("backup.db")), &[]);
    assert_eq!(restored.turn(&id, &words("a museum")).ok()["turn"], 1);
}
