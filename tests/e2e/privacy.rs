//! What callers say: where it may not go, and that it goes when it should.

mod files;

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
    ["dialogues", "events", "agenda", "submissions"].iter().any(|table| database.count(table) > 0)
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

fn export(database: &Database, args: &[&str]) -> String {
    run(&[&["export", "--database", &database.url], args].concat()).ok().to_lowercase()
}

on_both_databases! {
    fn what_was_sensitive_when_stored_stays_so(database) {
        // It has the name of a bundled domain, and gains its sensitive slot by a reload.
        let sensitive = FORM.replace("claims", "appointments");
        let plain = sensitive.replace(", sensitive = true", "");
        let domain = Scratch::with(&[("domain.toml", &plain)]);
        let mut server = Server::new(database, &["--domains", domain.root()]);
        domain.write("domain.toml", &sensitive);
        eventually("it is reloaded", || server.metric("turnwise_reloads_total", &["done"]) > 0.0);
        server.turn(&server.start("appointments"), &words("my name is Zebulon")).ok();

        for later in [plain.clone(), plain.replace("slots.name", "slots.owner")] {
            domain.write("domain.toml", &later);
            server.restart();
            for args in [&["--domain", "appointments"][..], &["--domain", domain.root(), "--none-was-sensitive"]] {
                let exported = export(database, args);
                assert!(exported.contains("[withheld]") && !exported.contains(SECRET), "{exported}");
            }
        }
        let beliefs = run(&["track", "--domain", "appointments", "--input", "asr", &database.url]).ok();
        assert!(beliefs.lines().count() == 1 && !beliefs.to_lowercase().contains(SECRET), "{beliefs}");
    }
}

/// One call in a log, in which the secret is said.
fn logged_call(id: &str, started: jiff::Timestamp) -> String {
    let turns = [json!({"said": "request(name)", "input": words("my name is Zebulon")})];
    format!("{}\n", json!({"id": id, "started": started, "outcome": "success", "turns": turns}))
}

fn import(database: &Database, settings: &str, log: &str) {
    let files = Scratch::with(&[("domain.toml", settings), ("log.jsonl", log)]);
    run(&["import", "--domain", files.root(), "--database", &database.url, &files.path("log.jsonl")]).ok();
}

on_both_databases! {
    fn what_was_sensitive_when_imported_stays_so(database) {
        import(database, &FORM.replace("claims", "appointments"), &logged_call("logged", jiff::Timestamp::now()));
        let exported = export(database, &["--domain", "appointments"]);
        assert!(exported.contains("[withheld]") && !exported.contains(SECRET), "{exported}");
    }
}

on_both_databases! {
    fn dialogues_older_than_the_record_of_sensitive_slots_are_withheld_unless_their_files_are_known(database) {
        let (mut server, domain) = claims(database, &[]);
        confide(&server, "under-a-sensitive-slot");
        let plain = FORM.replace(", sensitive = true", "");
        domain.write("domain.toml", &plain);
        server.restart();
        server.turn(&server.start("claims"), &words("my name is Plain")).ok();
        server.terminate();
        // The ledger as the first release wrote it.
        database.integers(r#"UPDATE domains SET ledger = '{"live":1,"baseline":1,"versions":1}'"#);

        let ran = run(&["export", "--domain", domain.root(), "--database", &database.url]);
        assert!(ran.stderr.contains("The words of 1 dialogues were withheld"), "{}", ran.stderr);
        let exported = ran.ok().to_lowercase();
        assert!(exported.contains("my name is plain") && !exported.contains(SECRET), "{exported}");

        // Serving the domain vouches for its present files alone, and for all that is stored from now on.
        server.restart();
        domain.write("domain.toml", &format!("{plain}slots.town = {{}}"));
        server.restart();
        server.turn(&server.start("claims"), &words("my name is Later")).ok();
        domain.write("domain.toml", &format!("{plain}slots.county = {{}}"));
        let exported = export(database, &["--domain", domain.root()]);
        assert!(exported.contains("my name is plain") && exported.contains("my name is later"), "{exported}");
        assert!(!exported.contains(SECRET), "{exported}");
        assert!(export(database, &["--domain", domain.root(), "--none-was-sensitive"]).contains(SECRET));
    }
}

on_both_databases! {
    fn an_imported_call_is_kept_from_its_start_and_not_from_its_import(database) {
        let now = jiff::Timestamp::now();
        let old = logged_call("old", now - jiff::SignedDuration::from_hours(91 * 24));
        import(database, FORM, &(old + &logged_call("recent", now)));
        // Retention runs four times in the shorter period.
        let (server, _domain) = claims(database, &["--keep-transitions", "8s"]);
        eventually("the old call is gone", || server.get("/v1/dialogues/old").status == 404);
        server.dialogue("recent");
    }
}

#[test]
fn no_password_in_the_databases_url_is_logged() {
    let Some(database) = Database::postgres() else { return };
    let separator = if database.url.contains('?') { '&' } else { '?' };
    let url = format!("{}{separator}sslpassword={SECRET}", database.url);
    let log = town_server(&url, &["--log", "trace,sqlx_postgres::options=trace"]).log();
    assert!(log.contains("sslpassword") && !log.contains(SECRET), "{log}");
}
