//! Forms over the API, and their webhook.

use serde_json::{Value, json};

use crate::harness::*;

/// Takes a prefilled appointment as far as its `submit`.
fn submit(server: &Server) -> String {
    let id = read_back(server);
    assert_eq!(server.turn(&id, &numbered(2, words("yes"))).ok()["act"]["type"], "submit");
    id
}

fn read_back(server: &Server) -> String {
    let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
    let id = server
        .start_with(&json!({"domain": "appointments", "learn": false, "time_zone": "Europe/Paris", "slots": slots}));
    assert!(
        said(&server.turn(&id, &words("next Tuesday at half past nine")).ok()).starts_with("confirm(name=\"Ana Ruiz\"")
    );
    id
}

fn forms(server: &Server, query: &str) -> Vec<Value> {
    let page = server.get(&format!("/v1/admin/submissions?domain=appointments{query}")).ok();
    page["submissions"].as_array().unwrap().clone()
}

fn hear_the_result(server: &Server, id: &str) -> Value {
    server.turn(id, &json!({"hypotheses": []})).ok()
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
        assert_eq!(database.count("submissions"), 1, "a retried turn books once");

        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "request(time)");
        server.turn(&id, &act("inform(time=11:00)")).ok();
        server.turn(&id, &act("affirm()")).ok();
        assert_ne!(back_end.receive(200, &json!({"accepted": true})).key, first.key);
        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "bye()");
    }
}

on_both_databases! {
    fn a_repeated_group_reaches_the_webhook_and_the_list_of_forms_as_a_list(database) {
        let back_end = BackEnd::with_timeout("5s");
        let pets = "[groups.pet]\nslots.animal = { values = ['cat', 'dog'] }";
        back_end.domain.write("domain.toml", &format!("{}\n{pets}\n", back_end.domain.read("domain.toml")));
        let server = back_end.serve(database, &[]);
        let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
        let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
        server.turn(&id, &words("next Tuesday at half past nine")).ok();
        server.turn(&id, &act("inform(animal[1]=dog,animal[2]=cat,pet=done)")).ok();
        assert_eq!(server.turn(&id, &act("affirm()")).ok()["act"]["type"], "submit");
        let slots = &back_end.receive(200, &json!({"accepted": true})).form["slots"];
        assert_eq!((&slots["pet"], &slots["time"]), (&json!([{"animal": "dog"}, {"animal": "cat"}]), &json!("09:30")));
        assert_eq!(&forms(&server, "")[0]["slots"], slots);
    }
}

on_both_databases! {
    fn a_form_that_the_front_end_answers_has_a_stored_status(database) {
        let server = Server::new(database, &[]);
        let ids = [submit(&server), submit(&server), submit(&server)];
        server.turn(&ids[0], &json!({"result": {"accepted": true}})).ok();
        server.turn(&ids[1], &json!({"result": {"accepted": false, "slot": "time"}})).ok();
        let statuses = Vec::from_iter(forms(&server, "").into_iter().map(|form| form["status"].clone()));
        assert_eq!(statuses, ["unanswered", "rejected", "accepted"]);
        let accepted = &forms(&server, "&status=accepted")[..];
        assert!(matches!(accepted, [form] if form["dialogue"] == ids[0] && form["slots"]["time"] == "09:30"), "{accepted:?}");
        let first = server.get("/v1/admin/submissions?domain=appointments&limit=2").ok();
        assert_eq!(forms(&server, &format!("&cursor={}", first["next"].as_str().unwrap())), accepted);
    }
}

on_both_databases! {
    fn a_page_is_a_failure_and_an_unclear_answer_is_passed_on_and_not_posted_again(database) {
        let back_end = BackEnd::with_timeout("5s");
        let server = back_end.serve(database, &[]);
        let id = submit(&server);
        back_end.receive(200, &json!("<!doctype html><title>Sign in</title>"));
        back_end.receive(202, &json!({"status": "accepted"}));
        let reply = hear_the_result(&server, &id);
        assert!(said(&reply) == "bye()" && reply["text"].as_str().unwrap().contains("passed on"), "{reply}");
        let form = &server.dialogue(&id)["submissions"][0];
        assert_eq!((&form["status"], &form["attempts"]), (&json!("unconfirmed"), &json!(2)));
        assert_eq!(database.count("submissions WHERE due IS NOT NULL"), 0);
    }
}

on_both_databases! {
    fn an_acceptance_after_the_handoff_leaves_a_trace(database) {
        let back_end = BackEnd::with_timeout("1s");
        let server = back_end.serve(database, &[]);
        let id = submit(&server);
        let reply = hear_the_result(&server, &id);
        assert!(said(&reply) == "handoff()" && reply["text"].as_str().unwrap().contains("cannot tell yet"), "{reply}");
        assert_eq!(forms(&server, "&status=pending").len(), 1);
        // Attempts that have timed out are still in the listener's queue, so it may take several answers.
        std::thread::spawn(move || (0..8).for_each(|_| drop(back_end.receive(200, &json!({"accepted": true})))));
        eventually("the form goes through", || server.metric("turnwise_late_submissions_total", &[]) == 1.0);
        let form = &server.dialogue(&id)["submissions"][0];
        assert_eq!((&form["status"], &form["late"]), (&json!("accepted"), &json!(true)));
    }
}

on_both_databases! {
    fn a_form_that_was_given_up_on_is_named_counted_kept_and_can_be_sent_again(database) {
        let back_end = BackEnd::with_timeout("5s");
        let mut server = back_end.serve(database, &[]);
        let id = submit(&server);
        let key = back_end.receive(500, &json!({})).key;
        database.integers("UPDATE submissions SET attempts = 35");
        back_end.receive(500, &json!({}));
        eventually("it counts as stuck", || server.metric("turnwise_stuck_submissions", &[]) == 1.0);
        assert!(server.log().lines().any(|line| line.contains("gave up") && line.contains(&key)));

        server.kill();
        let server = back_end.serve(database, &["--keep-dialogues", "1s"]);
        let other = server.start("appointments");
        eventually("retention has run", || server.get(&format!("/v1/dialogues/{other}")).status == 404);
        assert_eq!(forms(&server, "&status=failed")[0]["dialogue"], id);
        server.post(&format!("/v1/admin/submissions/{key}/retry"), &json!({})).ok();
        assert_eq!(back_end.receive(200, &json!({"accepted": true})).key, key);
        eventually("it is forgotten once it is delivered", || database.count("submissions") == 0);
    }
}

on_both_databases! {
    fn a_pending_form_is_sent_after_its_domain_is_renamed(database) {
        let back_end = BackEnd::with_timeout("5s");
        let mut server = back_end.serve(database, &[]);
        submit(&server);
        let key = back_end.receive(500, &json!({})).key;
        server.kill();
        let settings = back_end.domain.read("domain.toml").replacen("\"appointments\"", "\"visits\"", 1);
        back_end.domain.write("domain.toml", settings.split("[webhook]").next().unwrap());
        server.restart();
        assert_eq!(back_end.receive(200, &json!({"accepted": true})).key, key);
        eventually("it is accepted", || forms(&server, "&status=accepted").len() == 1);
    }
}

on_both_databases! {
    fn a_dialogue_keeps_its_back_end_and_posts_a_form_confirmed_with_said(database) {
        let back_end = BackEnd::with_timeout("5s");
        let mut server = back_end.serve(database, &[]);
        let id = read_back(&server);
        let read = server.dialogue(&id)["turns"][1]["act"].clone();
        server.kill();
        back_end.domain.write("domain.toml", back_end.domain.read("domain.toml").split("[webhook]").next().unwrap());
        server.restart();
        let submit = server.turn(&id, &json!({"said": read, "hypotheses": [{"text": "yes"}]})).ok();
        assert_eq!(back_end.receive(200, &json!({"accepted": false, "slot": "time"})).form["dialogue"], id);
        let reply = server.turn(&id, &json!({"said": submit["act"], "hypotheses": []})).ok();
        assert_eq!(said(&reply), "request(time)");
    }
}

on_both_databases! {
    fn a_pending_form_is_sent_after_an_export_and_an_import(database) {
        let back_end = BackEnd::with_timeout("5s");
        let old = Database::sqlite();
        let mut server = back_end.serve(&old, &[]);
        let id = submit(&server);
        let key = back_end.receive(500, &json!({})).key;
        server.kill();
        let scratch = Scratch::with(&[]);
        let file = scratch.path("calls.jsonl");
        run(&["export", "--domain", back_end.domain.root(), "--database", &old.url, "--out", &file]).ok();
        run(&["import", "--domain", back_end.domain.root(), "--database", &database.url, &file]).ok();
        let server = back_end.serve(database, &[]);
        assert_eq!(back_end.receive(200, &json!({"accepted": true})).key, key);
        assert_eq!(said(&hear_the_result(&server, &id)), "bye()");
    }
}

on_both_databases! {
    fn made_up_calls_reach_no_back_end_policy_or_report(database) {
        let back_end = BackEnd::with_timeout("5s");
        let server = back_end.serve(database, &["--outcome-window", "0"]);
        for way in ["--words", "--websocket", "--channel=twilio", "--channel=rasa"] {
            let load = ["load", "--url", &server.url, "--domain=appointments", "--connections=2", "--seconds=1", "--json", way];
            let report = run(&load).json();
            assert!(report["errors"] == 0 && report["dialogues"].as_u64() > Some(0), "{way}: {report}");
        }
        assert!(database.count("events WHERE reply LIKE '%submit%'") > 0);
        assert!(!back_end.was_called());
        assert_eq!(database.count("submissions") + database.count("events WHERE lesson IS NOT NULL OR kind = 2"), 0);
        assert_eq!(server.metric("turnwise_outcomes_total", &[]), 0.0);
        assert_eq!(server.get("/v1/admin/domains/appointments/dialogues").ok()["dialogues"], json!([]));
        assert_eq!(run(&["export", "--domain", back_end.domain.root(), "--database", &database.url]).ok(), "");
    }
}

#[test]
fn with_no_webhook_a_channel_and_the_terminal_say_only_that_the_details_were_taken() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let lines = ["I'm Ana Ruiz, next Tuesday at half past nine", "12 Mill Road", "yes"];
    let say = |line: &&str| {
        server.post("/channels/rasa/appointments/webhooks/rest/webhook", &json!({"sender": "a", "message": line})).text
    };
    let on_a_channel: String = lines.iter().map(say).collect();
    for transcript in [on_a_channel, run_with_input(&["chat", "--domain", "appointments"], &lines.join("\n")).ok()] {
        assert!(transcript.contains("I have taken your details") && !transcript.contains("done"), "{transcript}");
    }
    assert_eq!(forms(&server, "&status=taken").len(), 1);
}
