//! Forms over the API, and their webhook.

use serde_json::{Value, json};

use crate::harness::*;

/// Takes a prefilled appointment as far as its `submit`.
fn submit(server: &Server) -> String {
    let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
    let id = server
        .start_with(&json!({"domain": "appointments", "learn": false, "time_zone": "Europe/Paris", "slots": slots}));
    assert!(
        said(&server.turn(&id, &words("next Tuesday at half past nine")).ok()).starts_with("confirm(name=\"Ana Ruiz\"")
    );
    assert_eq!(server.turn(&id, &numbered(2, words("yes"))).ok()["act"]["type"], "submit");
    id
}

#[test]
fn the_front_end_must_answer_a_submit() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--outcome-window", "0"]);
    let id = submit(&server);
    server.turn(&id, &words("hello?")).problem(409, "result_expected");
    assert!(
        server
            .turn(&id, &json!({"result": {"accepted": false, "slot": "day"}}))
            .problem(422, "invalid_request")
            .contains("date, time")
    );
    assert_eq!(server.turn(&id, &json!({"result": {"accepted": true}})).ok()["done"], true);
    eventually("an accepted form counts as a success", || server.dialogue(&id)["outcome"]["outcome"] == "success");

    let start =
        |extra: &str, value: Value| server.post("/v1/dialogues", &json!({"domain": "appointments", extra: value}));
    assert!(start("slots", json!({"time": "23:00"})).problem(422, "invalid_request").starts_with("slots.time"));
    assert!(start("time_zone", json!("Paris")).problem(422, "invalid_request").starts_with("time_zone"));
}

on_both_databases! {
    fn a_webhook_is_retried_across_a_restart_with_one_key_and_its_answer_is_followed(database) {
        let back_end = BackEnd::with_timeout("5s");
        let mut server = back_end.serve(database, &[]);
        let id = submit(&server);
        let first = back_end.receive(500, &json!({}));
        assert_eq!((&first.form["slots"]["time"], &first.form["time_zone"]), (&json!("09:30"), &json!("Europe/Paris")));
        server.turn(&id, &numbered(2, words("yes"))).ok();
        server.restart();
        assert_eq!(back_end.receive(200, &json!({"accepted": false, "slot": "time"})).key, first.key);
        assert_eq!(database.count("deliveries"), 1, "a retried turn books once");

        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "request(time)");
        server.turn(&id, &act("inform(time=11:00)")).ok();
        server.turn(&id, &act("affirm()")).ok();
        assert_ne!(back_end.receive(200, &json!({"accepted": true})).key, first.key);
        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "bye()");
    }
}

#[test]
fn a_silent_webhook_hands_the_call_to_a_person_and_the_form_is_still_owed() {
    let (database, back_end) = (Database::sqlite(), BackEnd::with_timeout("100ms"));
    let server = back_end.serve(&database, &[]);
    let id = submit(&server);
    assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "handoff()");
    assert_eq!(database.count("deliveries WHERE due IS NOT NULL"), 1);
}
