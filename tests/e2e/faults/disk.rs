//! A disk that fills up, and is cleared.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use super::traffic::Traffic;
use crate::harness::{Cluster, Database, Scratch, act, eventually, numbered, town_server};

/// A small file system in memory.
struct Disk(Scratch);

impl Disk {
    /// `None` where this user may not mount one.
    fn mount() -> Option<Self> {
        let folder = Scratch::with(&[]);
        let mount = Command::new("mount").args(["-t", "tmpfs", "-o", "size=96m", "tmpfs", folder.root()]).output();
        if !mount.is_ok_and(|mount| mount.status.success()) {
            eprintln!("skipped, since this user may not mount a tmpfs");
            return None;
        }
        Some(Self(folder))
    }

    fn fill(&self) {
        let copied = std::io::copy(&mut std::io::repeat(0), &mut File::create(self.0.path("ballast")).unwrap());
        assert_eq!(copied.unwrap_err().kind(), std::io::ErrorKind::StorageFull);
    }

    fn clear(&self) {
        std::fs::remove_file(self.0.path("ballast")).unwrap();
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = Command::new("umount").args(["--lazy", self.0.root()]).status();
    }
}

fn gives_503s_and_then_recovers(disk: &Disk, database: &Database, revive: impl FnOnce()) {
    let (server, traffic) = (town_server(&database.url, &[]), Traffic::default());
    let id = server.start_with(&json!({"domain": "town", "learn": false}));
    let turn = |number| server.turn(&id, &numbered(number, act("inform(kind=bar)")));
    traffic.during(&server, 2, || {
        traffic.reach(20);
        disk.fill();
        let mut number = 0;
        eventually("the disk refuses a turn", || {
            number += 1;
            let response = turn(number);
            let is_refused = response.status != 200;
            if is_refused {
                assert!(response.headers.contains_key("retry-after"));
                response.problem(503, "database_unavailable");
            }
            is_refused
        });
        eventually("callers are refused too", || traffic.retries() > 10);

        disk.clear();
        revive();
        eventually("the refused turn is taken", || turn(number).status == 200);
        assert_eq!(server.dialogue(&id)["turns"].as_array().unwrap().len() as u64, number + 1);
        traffic.reach(traffic.turns() + 20);
    });
    server.send("DELETE", &format!("/v1/dialogues/{id}"), "").ok();
    traffic.audit(&server, database);
}

#[test]
fn a_full_disk_under_sqlite_gives_503s_and_loses_nothing() {
    let Some(disk) = Disk::mount() else { return };
    gives_503s_and_then_recovers(&disk, &Database::sqlite_in(disk.0.root()), || {});
}

#[test]
fn a_full_disk_under_postgres_gives_503s_and_loses_nothing() {
    let Some(disk) = Disk::mount() else { return };
    let Some(cluster) = Cluster::initialised(Some(Path::new(disk.0.root()))) else { return };
    cluster.start();
    // Postgres stops for good if it is its log that has no room.
    gives_503s_and_then_recovers(&disk, &cluster.database(), || cluster.restart());
}
