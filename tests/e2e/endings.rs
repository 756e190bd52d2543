//! Calls counted by how they ended.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::clinic::{fall_silent, ring_clinic};
use crate::harness::*;

fn counts(server: &Client, domain: &str) -> Value {
    server.get(&format!("/v1/admin/domains/{domain}/endings")).ok()
}

fn settled_counts(server: &Client, domain: &str) -> Value {
    eventually("every call has its outcome", || counts(server, domain)["open"] == 0);
    counts(server, domain)
}

fn found(server: &Client, query: &str) -> Vec<String> {
    let page = server.get(&format!("/v1/admin/domains/clinic/dialogues?{query}")).ok();
    page["dialogues"].as_array().unwrap().iter().map(|call| call["id"].as_str().unwrap().to_owned()).collect()
}

on_both_databases! {
    fn a_bots_calls_are_counted_by_task_ending_and_question_and_each_count_finds_its_calls(database) {
        let server = Server::new(database, &["--outcome-window", "0"]);
        let booked = ring_clinic(&server, None);
        server.turn(&booked, &words("no thanks")).ok();
        let misheard = ring_clinic(&server, Some("date"));
        fall_silent(&server, &misheard);
        let transferred = ring_clinic(&server, Some("reason"));
        server.turn(&transferred, &act("handoff()")).ok();
        let left = ring_clinic(&server, Some("born"));
        assert_eq!(found(&server, "ending=open").first(), Some(&left));
        server.outcome(&left, false).ok();
        let made_up = server.start_with(&json!({"domain": "clinic", "made_up": true}));
        server.outcome(&made_up, true).ok();

        let counted = settled_counts(&server, "clinic");
        assert_eq!(counted["endings"], json!({"done": 1, "not_understood": 1, "asked_for_person": 1, "hung_up": 1}));
        assert_eq!(counted["tasks"], json!([
            {"task": "book", "label": "book an appointment", "endings": {"done": 1, "not_understood": 1, "asked_for_person": 1}},
            {"task": "patient", "label": "give your details", "endings": {"done": 3, "hung_up": 1}},
        ]));
        let questions = counted["questions"].as_array().unwrap();
        assert_eq!(
            questions[0],
            json!({"task": "book", "question": "request:date", "words": "Which day suits you?", "endings": {"not_understood": 1}})
        );
        let order = Vec::from_iter(questions.iter().map(|it| it["question"].as_str().unwrap()));
        assert_eq!(order, ["request:date", "request:born", "request:reason"], "an asked-for transfer loses nobody");

        assert_eq!(found(&server, "task=book&question=request:date"), [misheard.as_str()]);
        assert_eq!(found(&server, "task=patient&ending=done"), [transferred, misheard, booked.clone()]);
        assert_eq!(found(&server, "task=patient&ending=hung_up"), [left]);
        assert_eq!(found(&server, "ending=done"), [booked]);
        assert!(found(&server, "task=pat").is_empty());
        server.get("/v1/admin/domains/clinic/dialogues?ending=lost").problem(422, "invalid_request");
        server.get("/v1/admin/domains/clinic/endings?days=0").problem(422, "invalid_request");

        eventually("Prometheus has the same", || {
            server.metric("turnwise_endings_total", &["\"clinic\""]) == 4.0
                && server.metric("turnwise_task_endings_total", &["\"patient\"", "\"done\""]) == 3.0
                && server.metric("turnwise_last_questions_total", &["\"request:date\"", "\"not_understood\""]) == 1.0
        });
    }
}

on_both_databases! {
    fn the_counts_follow_late_outcomes_imports_erasure_and_age(database) {
        let server = Server::new(database, &["--outcome-window", "0"]);
        let calls = [(); 2].map(|()| server.start("town"));
        for id in &calls {
            server.turn(id, &act("inform(food=thai)")).ok();
            server.turn(id, &act("handoff()")).ok();
        }
        let quiet = server.start("town");
        server.turn(&quiet, &act("cancel()")).ok();
        assert_eq!(settled_counts(&server, "town")["endings"], json!({"asked_for_person": 2, "hung_up": 1}));
        server.outcome(&quiet, true).ok();
        let corrected = json!({"asked_for_person": 2, "done": 1});
        assert_eq!(counts(&server, "town")["endings"], corrected);

        let folder = Scratch::bundled("town", "");
        let file = folder.path("calls.jsonl");
        run_on(database, &folder, &["export", "--out", &file]).ok();
        let other = Database::sqlite();
        run_on(&other, &folder, &["import", &file]).ok();
        assert_eq!(counts(&Server::new(&other, &[]), "town")["endings"], corrected);

        server.send("DELETE", &format!("/v1/dialogues/{}", calls[0]), "").ok();
        database.integers(&format!("UPDATE dialogues SET stored_at = stored_at - 700000000 WHERE id = '{quiet}'"));
        assert_eq!(counts(&server, "town")["endings"], json!({"asked_for_person": 1}));
        let month = server.get("/v1/admin/domains/town/endings?days=30").ok();
        assert_eq!(month["endings"], json!({"asked_for_person": 1, "done": 1}));

        let hours = || database.integers("SELECT count(DISTINCT hour) FROM ending_counts")[0];
        let before = hours();
        let _forgetful = Server::new(database, &["--keep-dialogues", "1d", "--keep-transitions", "1s"]);
        eventually("the old hour is forgotten with its call", || hours() == before - 1);
    }
}

on_both_databases! {
    fn calls_that_an_earlier_release_stored_count_as_unknown(database) {
        database.migrate_to(if database.url.starts_with("sqlite") { 1 } else { 2 });
        database.integers(
            "INSERT INTO dialogues (key, id, domain, policy, started_at, stored_at, outcome) \
             SELECT 1, 'old', 'town', 1, now, now, 'failure' FROM clock",
        );
        assert_eq!(counts(&Server::new(database, &[]), "town")["endings"], json!({"unknown": 1}));
    }
}

#[test]
fn a_handoff_that_was_never_said_is_not_counted_as_one() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--outcome-window", "0"]);
    let mut shadowed = act("handoff()");
    shadowed["said"] = "hello()".into();
    server.turn(&server.start("town"), &shadowed).ok();
    assert_eq!(settled_counts(&server, "town")["endings"], json!({"unknown": 1}));
}

#[test]
fn a_form_ends_as_its_back_end_answered_or_where_its_caller_fell_idle() {
    let database = Database::sqlite();
    let mut server = Server::new(&database, &["--outcome-window", "0"]);
    let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
    for status in ["accepted", "rejected", "failed", "no result"] {
        let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
        server.turn(&id, &words("next Tuesday at half past nine")).ok();
        if status != "no result" {
            server.turn(&id, &words("yes")).ok();
            server.turn(&id, &json!({"result": {"status": status}})).ok();
        }
    }
    // The caller at the read-back was there before this server was.
    server.kill();
    database.integers("UPDATE agenda SET due = 1 WHERE due > 0");
    let server = Server::new(&database, &["--outcome-window", "0", "--idle-timeout", "1s"]);
    server.start("appointments");
    let counted = settled_counts(&server, "appointments");
    assert_eq!(counted["endings"], json!({"done": 1, "refused": 1, "back_end_failed": 1, "unknown": 1, "hung_up": 1}));
}

#[test]
fn two_replicas_count_each_call_once() {
    let Some(database) = Database::postgres() else { return };
    let replicas = [(); 2].map(|()| town_server(&database.url, &[]));
    std::thread::scope(|scope| {
        for (replica, first) in replicas.iter().zip([0, 24]) {
            let client: &Client = replica;
            scope.spawn(move || Phone::to("town").call_together(client, first..first + 24));
        }
    });
    let counted = counts(&replicas[0], "town");
    let total: i64 = counted["endings"].as_object().unwrap().values().filter_map(Value::as_i64).sum();
    assert_eq!(total, 48);
    assert_eq!(counted["endings"]["done"], database.count("dialogues WHERE ending = 'done'"));
}
