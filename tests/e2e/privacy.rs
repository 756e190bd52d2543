//! What callers say: where it may not go, and that it goes when it should.

use serde_json::json;

use crate::harness::{Client, Database, Scratch, Server, Socket, act, eventually, run, town_server, words};

/// Easy to find again, in any spelling of case.
const SECRET: &str = "zebulon";
const FORM: &str = r#"
name = "claims"
kind = "form"
slots.name = { type = "name", sensitive = true }
slots.address = { type = "text" }
"#;

fn claims(database: &Database, args: &[&str]) -> (Server, Scratch) {
    let domain = Scratch::with(&[("domain.toml", FORM)]);
    (Server::new(database, &[&["--domains", domain.root()], args].concat()), domain)
}

/// A call of two turns, in which the secret is said.
fn confide(client: &Client, id: &str) {
    client.start_with(&json!({"domain": "claims", "id": id}));
    client.turn(id, &words("my name is Zebulon")).ok();
    client.turn(id, &act("inform(name=Zebulon)")).ok();
}

fn erase(client: &Client, id: &str) {
    assert_eq!(client.send("DELETE", &format!("/v1/dialogues/{id}"), "").status, 204);
}

fn has_dialogue_rows(database: &Database) -> bool {
    ["dialogues", "events", "agenda", "deliveries"].iter().any(|table| database.count(table) > 0)
}

#[test]
fn a_sensitive_value_reaches_no_log_metric_or_export() {
    let database = Database::sqlite();
    let (server, domain) = claims(&database, &["--log", "trace"]);
    confide(&server, "spoken");
    server.turn("spoken", &json!({"hypotheses": "Zebulon"})).problem(422, "invalid_request");
    for turn in [
        act("inform(address=Zebulon,nickname=Zebulon,=Zebulon)"),
        json!({"hypotheses": [], "said": "confirm(name=Zebulon)"}),
        json!({"hypotheses": [{"act": "negate()"}], "transcripts": [{"text": "not Zebulon"}], "interrupted_after": "Zebulon"}),
    ] {
        let id = server.start_with(&json!({"domain": "claims", "slots": {"name": "Zebulon"}}));
        server.turn(&id, &turn).ok();
    }
    let message = json!({"type": "turn", "id": "spoken", "hypotheses": [{"text": "yes, Zebulon"}]});
    assert_eq!(Socket::open(&server, &[]).unwrap().ask(&message)["turn"], 3);
    server.outcome("spoken", true).ok();
    server.await_learnt("claims", 1);

    let export = run(&["export", "--domain", domain.root(), "--database", &database.url]).ok();
    assert!(database.contents().contains(SECRET) && server.log().contains("DEBUG") && export.lines().count() == 4);
    for text in [server.log(), server.get("/metrics").text, export] {
        assert_eq!(text.to_lowercase().lines().find(|line| line.contains(SECRET)), None);
    }
}

on_both_databases! {
    fn erasure_leaves_nothing_of_the_caller_and_keeps_the_transitions(database) {
        let (server, domain) = claims(database, &[]);
        let ids = ["learnt", "judged", "ended", "open"].map(|stage| format!("{SECRET}-{stage}"));
        ids.iter().for_each(|id| confide(&server, id));
        server.outcome(&ids[0], true).ok();
        server.await_learnt("claims", 1);
        assert!(database.contents().contains(SECRET));
        assert_eq!(server.turn(&ids[2], &act("bye()")).ok()["done"], true);
        server.outcome(&ids[1], true).ok();

        for id in &ids {
            erase(&server, id);
            server.turn(id, &act("affirm()")).problem(404, "unknown_dialogue");
        }
        assert_eq!(server.await_learnt("claims", 3)["transitions_learnt"], 7);
        eventually("the learner lets go of the features", || !has_dialogue_rows(database));
        assert!(!database.contents().contains(SECRET));
        let report = run(&["retrain", "--domain", domain.root(), "--database", &database.url, "--json"]).json();
        assert_eq!(report["transitions"], 7, "{report}");
    }
}

on_both_databases! {
    fn retention_forgets_what_was_said_first_and_the_transitions_later(database) {
        let (mut server, _domain) = claims(database, &[]);
        ["finished", "open"].iter().for_each(|id| confide(&server, id));
        server.outcome("finished", true).ok();
        server.await_learnt("claims", 1);
        server.terminate();
        assert!(database.contents().contains(SECRET));

        // It applies even to a domain that is no longer served.
        let server = town_server(&database.url, &["--keep-dialogues", "1ms"]);
        eventually("the words are gone", || !database.contents().contains(SECRET));
        assert_eq!((has_dialogue_rows(database), database.count("episodes")), (false, 1));
        drop(server);

        let _server = town_server(&database.url, &["--keep-transitions", "1ms"]);
        eventually("the rest is gone", || database.count("episodes") + database.count("audit") == 0);
    }
}

#[test]
fn a_replica_that_remembers_an_erased_dialogue_cannot_bring_it_back() {
    let Some(database) = Database::postgres() else { return };
    let [(one, _), (two, _)] = &[(); 2].map(|()| claims(&database, &[]));
    ["gone", "reused"].iter().for_each(|id| confide(one, id));
    ["gone", "reused"].iter().for_each(|id| erase(two, id));
    two.start_with(&json!({"domain": "claims", "id": "reused"}));

    one.turn("gone", &act("affirm()")).problem(404, "unknown_dialogue");
    assert_eq!(one.turn("reused", &act("affirm()")).ok()["turn"], 1);
    assert!(!database.contents().contains(SECRET));
}

on_both_databases! {
    fn an_erasure_that_races_with_the_learner_leaves_no_rows_behind(database) {
        let server = town_server(&database.url, &[]);
        for _ in 0..60 {
            let id = server.start("town");
            server.turn(&id, &act("inform(kind=bar)")).ok();
            server.outcome(&id, true).ok();
            erase(&server, &id);
        }
        eventually("the queue is empty", || database.count("agenda") == 0);
        server.await_learnt("town", 60);
        assert!(!has_dialogue_rows(database));
    }
}
