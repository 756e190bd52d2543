//! Forms over the API, and their webhook.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;

use hmac::{Hmac, KeyInit, Mac};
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

struct Delivered {
    key: String,
    form: Value,
}

/// Takes one request as a back end would, checking its signature.
fn receive(back_end: &TcpListener, status: u16, answer: &Value) -> Delivered {
    let mut stream = BufReader::new(back_end.accept().unwrap().0);
    let headers: Vec<String> =
        stream.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| headers.iter().find_map(|line| line.strip_prefix(&format!("{name}: "))).unwrap();
    let mut body = vec![0; header("content-length").parse().unwrap()];
    stream.read_exact(&mut body).unwrap();
    let (time, signature) = header("turnwise-signature").strip_prefix("t=").unwrap().split_once(",v1=").unwrap();
    let mac =
        Hmac::<sha2::Sha256>::new_from_slice(b"hush").unwrap().chain_update(format!("{time}.")).chain_update(&body);
    assert_eq!(signature, mac.finalize().into_bytes().iter().map(|byte| format!("{byte:02x}")).collect::<String>());
    let answer = answer.to_string();
    write!(
        stream.get_mut(),
        "HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{answer}",
        answer.len()
    )
    .unwrap();
    Delivered { key: header("idempotency-key").into(), form: serde_json::from_slice(&body).unwrap() }
}

fn with_webhook(database: &Database, timeout: &str) -> (Server, TcpListener, Scratch) {
    let back_end = TcpListener::bind("127.0.0.1:0").unwrap();
    let hook = format!(
        "[webhook]\nurl = \"http://{}/book\"\nsecret_env = \"BOOKING_SECRET\"\ntimeout = \"{timeout}\"",
        back_end.local_addr().unwrap()
    );
    let domain = Scratch::bundled("appointments", &hook);
    let variables = [("BOOKING_SECRET", "hush"), ("NO_PROXY", "127.0.0.1")];
    (Server::with_variables(&database.url, &["--domains", domain.root()], &variables), back_end, domain)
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
        let (mut server, back_end, _domain) = with_webhook(database, "5s");
        let id = submit(&server);
        let first = receive(&back_end, 500, &json!({}));
        assert_eq!((&first.form["slots"]["time"], &first.form["time_zone"]), (&json!("09:30"), &json!("Europe/Paris")));
        server.turn(&id, &numbered(2, words("yes"))).ok();
        server.restart();
        assert_eq!(receive(&back_end, 200, &json!({"accepted": false, "slot": "time"})).key, first.key);
        assert_eq!(database.count("deliveries"), 1, "a retried turn books once");

        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "request(time)");
        server.turn(&id, &act("inform(time=11:00)")).ok();
        server.turn(&id, &act("affirm()")).ok();
        assert_ne!(receive(&back_end, 200, &json!({"accepted": true})).key, first.key);
        assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "bye()");
    }
}

#[test]
fn a_silent_webhook_hands_the_call_to_a_person_and_the_form_is_still_owed() {
    let database = Database::sqlite();
    let (server, _back_end, _domain) = with_webhook(&database, "100ms");
    let id = submit(&server);
    assert_eq!(said(&server.turn(&id, &json!({"hypotheses": []})).ok()), "handoff()");
    assert_eq!(database.count("deliveries WHERE due IS NOT NULL"), 1);
}
