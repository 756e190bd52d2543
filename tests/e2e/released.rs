//! What release 0.1.0 wrote opens whole, and its open dialogues go on.
//!
//! That release wrote the files in `stored/open-dialogues`, which must never be regenerated.

use serde_json::{Value, json};

use crate::harness::*;

/// The files grow older, and nothing in them may expire.
const KEEP_ALL: [&str; 6] = ["--idle-timeout", "100y", "--keep-dialogues", "100y", "--keep-transitions", "100y"];

fn stored(name: &str) -> String {
    project_file(&format!("tests/e2e/stored/open-dialogues/{name}"))
}

fn fill(database: &Database, schema: i64) {
    database.migrate_to(schema);
    let rows = std::fs::read_to_string(stored("rows.sql")).unwrap();
    database.integers(&if database.url.starts_with("sqlite") { rows } else { rows.replace(" X'", r" '\x") });
}

fn run_in(database: &Database, domains: &str, domain: &str, args: &[&str]) -> Ran {
    run(&[args, &["--domain", domain, "--database", &database.url, "--domains", domains]].concat())
}

fn serve(database: &Database) -> Server {
    Server::new(database, &[&KEEP_ALL[..], &["--domains", &stored("domains")]].concat())
}

fn assert_open_dialogues_go_on(database: &Database) {
    let server = serve(database);
    let say = |id, sentence| server.turn(id, &words(sentence)).ok();

    let found = server.dialogue("found");
    assert_eq!(found["turns"][1]["input"], words("a cheap inn in the south"));
    assert_eq!(found["outcome"]["outcome"], "success");
    assert_eq!(server.turn("offered", &numbered(1, words("a cheap inn in the north"))).status, 409);
    assert_eq!(server.post("/v1/dialogues", &json!({"domain": "inns", "id": "found"})).ok()["id"], "found");

    let answer = said(&say("offered", "what is the phone number"));
    assert!(answer.contains("The Otter") && answer.contains("555 0101"), "{answer}");

    assert!(said(&say("booking", "at ten in the morning")).starts_with("confirm("));
    let booked = said(&say("booking", "yes"));
    assert!(["submit(", "The Wren", "Ana Ruiz", "10:00"].iter().all(|part| booked.contains(part)), "{booked}");

    assert_eq!(said(&say("read-back", "yes")), r#"submit(name="Ben Okoro",time=09:30)"#);

    // It has had the first of two lessons, and has the second or none still to come.
    let mut rest = Vec::new();
    while rest.last().is_none_or(|reply: &Value| reply["done"] == false) {
        rest.push(say("studying", "am"));
    }
    assert_eq!(rest[0]["turn"], 3);
    assert!(rest.iter().all(|reply| !reply["text"].as_str().unwrap().contains("It is I am")), "{rest:?}");
    assert!(rest.last().unwrap()["text"].as_str().unwrap().contains("1 out of 3"), "{rest:?}");

    // Its episode has decisions from both releases.
    server.outcome("studying", true).ok();
    eventually("the course is an episode", || database.count("episodes WHERE domain = 'verbs'") == 2);
    let turns = database.integers("SELECT turns FROM episodes WHERE domain = 'verbs' ORDER BY number");
    assert_eq!(turns, [7, 2 + rest.len() as i64]);
    server.await_learnt("verbs", 2);
}

fn assert_forms_reach_their_webhook(database: &Database) {
    let back_end = BackEnd::with_timeout("5s");
    let server = back_end.serve(database, &KEEP_ALL);
    let form = |id| server.dialogue(id)["submissions"][0].clone();

    let pending = back_end.receive(200, &json!({"accepted": true}));
    assert_eq!((&pending.form["dialogue"], &pending.form["slots"]["time"]), (&json!("pending"), &json!("10:00")));
    assert_eq!(said(&server.turn("pending", &json!({"hypotheses": []})).ok()), "bye()");

    assert_eq!(form("given-up")["status"], "failed");
    let id = form("given-up")["id"].as_str().unwrap().to_owned();
    server.post(&format!("/v1/admin/submissions/{id}/retry"), &json!({})).ok();
    assert_eq!(back_end.receive(200, &json!({"accepted": true})).form["slots"]["time"], "09:30");
    eventually("it is accepted", || form("given-up")["status"] == "accepted");
}

fn assert_database_goes_on(database: &Database, schema: i64) {
    fill(database, schema);
    assert_forms_reach_their_webhook(database);
    assert_open_dialogues_go_on(database);
}

on_both_databases! {
    fn the_open_dialogues_and_forms_of_schema_1_go_on(database) {
        assert_database_goes_on(database, 1);
    }
}

#[test]
fn the_open_dialogues_and_forms_of_postgress_schema_2_go_on() {
    Database::postgres().inspect(|database| assert_database_goes_on(database, 2));
}

on_both_databases! {
    fn an_export_of_format_1_holds_what_its_database_did_and_its_dialogues_go_on(database) {
        let original = Database::sqlite();
        fill(&original, 1);
        for domain in ["inns", "callback", "verbs"] {
            let run = |database, args: &[&str]| run_in(database, &stored("domains"), domain, args).ok();
            run(database, &["import", &stored(&format!("{domain}.jsonl"))]);
            let export = |database| run(database, &["export", "--none-was-sensitive"]);
            assert_eq!(export(database), export(&original));
        }
        assert_open_dialogues_go_on(database);
    }
}

#[test]
fn a_form_that_waited_for_its_webhook_in_an_export_of_format_1_is_sent() {
    let database = Database::sqlite();
    let back_end = BackEnd::with_timeout("5s");
    let export = std::fs::read_to_string(stored("appointments.jsonl")).unwrap();
    let files = Scratch::with(&[("pending.jsonl", export.lines().last().unwrap())]);
    run_in(&database, back_end.domain.root(), "appointments", &["import", &files.path("pending.jsonl")]).ok();
    let server = back_end.serve(&database, &KEEP_ALL);
    assert_eq!(back_end.receive(200, &json!({"accepted": true})).form["slots"]["time"], "10:00");
    assert_eq!(said(&server.turn("pending", &json!({"hypotheses": []})).ok()), "bye()");
}

#[test]
fn a_released_policy_file_keeps_every_number() {
    let database = Database::sqlite();
    drop(serve(&database));
    // The tutor's holds an episode that waits for its batch.
    for domain in ["callback", "verbs"] {
        let file = stored(&format!("{domain}.policy.json"));
        let run = |args: &[&str]| run_in(&database, &stored("domains"), domain, args);
        run(&["policy", "import", &file]).ok();
        let released: Value = serde_json::from_str(&std::fs::read_to_string(&file).unwrap()).unwrap();
        assert!(run(&["policy", "export", "2"]).json() == released, "{domain}");
    }
}
