//! Finding the caller among records, and the limit on failed calls.

use serde_json::{Value, json};

use crate::harness::*;

const RECORDS: &str = "id,postcode,name,born\nP1,LS6 2QT,Ana Ruiz,03/03/1980\nP2,M4 5AB,Tom Okafor,14/07/1975\n";
const ANA: [&str; 3] = ["LS6 2QT", "Ana Ruiz", "3 March 1980"];
const GUESS: [&str; 3] = ["LS6 2QT", "Ana Ruiz", "9 May 1981"];

fn folder(records: &str, settings: &str) -> Scratch {
    let settings = format!(
        "name = 'who'\nkind = 'identity'\nregion = 'GB'\n[records]\nfile = 'records.csv'\nkey = 'id'\n{settings}\n\
         [slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'\n[slots.born]\ntype = 'date'\npast = true\n"
    );
    Scratch::with(&[("domain.toml", &settings), ("records.csv", records)])
}

/// Answers up to `most` questions, and gives every reply in full but for its id.
fn ring(server: &Client, details: [&str; 3], most: usize) -> Vec<Value> {
    let mut replies = vec![server.post("/v1/dialogues", &json!({"domain": "who", "learn": false})).ok()];
    let path = format!("/v1/dialogues/{}/turns?explain=true", replies[0]["id"].take().as_str().unwrap());
    while let Some(last) = replies.last().filter(|last| last["act"]["type"] == "request" && replies.len() <= most) {
        let asked = ["postcode", "name", "born"].iter().position(|&slot| last["act"]["items"][0]["slot"] == slot);
        let mut reply = server.post(&path, &words(details[asked.unwrap()])).ok();
        reply["id"].take();
        replies.push(reply);
    }
    replies
}

fn ending(server: &Client, details: [&str; 3]) -> String {
    said(ring(server, details, usize::MAX).last().unwrap())
}

on_both_databases! {
    fn guesses_on_any_replica_lock_a_record_which_then_looks_like_none(database) {
        let files = folder(RECORDS, "failed_calls = 2");
        let mut first = Server::new(database, &["--domains", files.root()]);
        let second = Server::new(database, &["--domains", files.root()]);
        // Each caller hangs up after one guess.
        ring(&first, GUESS, 3);
        assert_eq!(ending(&second, ANA), "submit(id=P1)");
        ring(&second, GUESS, 3);
        first.kill();
        first.restart();

        let nobody = folder("id,postcode,name,born\nP9,N1 1AA,Joy Lamb,1950-01-01\n", "");
        let elsewhere = Database::sqlite();
        let without_her = Server::new(&elsewhere, &["--domains", nobody.root()]);
        let locked = ring(&first, ANA, usize::MAX);
        assert_eq!(said(locked.last().unwrap()), "handoff()");
        assert_eq!(locked, ring(&without_her, ANA, usize::MAX));
        assert_eq!(ending(&first, ["M4 5AB", "Tom Okafor", "14 July 1975"]), "submit(id=P2)");
        assert!(!first.log().contains("Ruiz") && !first.log().contains("LS6"));
    }
}

on_both_databases! {
    fn a_replica_that_is_behind_counts_no_failure_against_a_caller_who_was_let_in(database) {
        let files = folder(RECORDS, "");
        let [first, second] = [(); 2].map(|()| Server::new(database, &["--domains", files.root()]));
        let id = first.start("who");
        ANA[..2].iter().for_each(|detail| drop(first.turn(&id, &words(detail)).ok()));
        assert_eq!(said(&second.turn(&id, &words(ANA[2])).ok()), "submit(id=P1)");
        // The first still has the question about her birth as the last.
        first.turn(&id, &words("9 May 1981"));
        assert_eq!(database.count("failed_calls"), 0);
    }
}

on_both_databases! {
    fn a_lock_ends_with_its_window(database) {
        let files = folder(RECORDS, "failed_calls = 1\nwindow = '1s'");
        let server = Server::new(database, &["--domains", files.root(), "--keep-dialogues", "8s"]);
        ring(&server, GUESS, 3);
        eventually("the lock ends", || ending(&server, ANA) == "submit(id=P1)");
        eventually("the failed call is forgotten", || database.count("failed_calls") == 0);
    }
}

on_both_databases! {
    fn a_caller_who_puts_a_slip_right_has_not_failed(database) {
        let files = folder(RECORDS, "failed_calls = 1");
        let server = Server::new(database, &["--domains", files.root()]);
        let id = server.start("who");
        for sentence in GUESS {
            server.turn(&id, &words(sentence)).ok();
        }
        assert_eq!(database.count("failed_calls"), 1);
        assert_eq!(said(&server.turn(&id, &act("inform(born=1980-03-03)")).ok()), "submit(id=P1)");
        assert_eq!(ending(&server, ANA), "submit(id=P1)");
    }
}
