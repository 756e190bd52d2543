//! `/v1/ws`.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tungstenite::Message;

use crate::harness::*;

#[test]
fn one_socket_carries_many_dialogues_each_in_order() {
    let database = Database::sqlite();
    let mut server = Server::new(&database, &[]);
    let mut socket = Socket::open(&server, &[]).unwrap();
    let hypotheses = &act("inform(food=thai)")["hypotheses"];
    let mut messages = vec![
        json!({"ref": "bad", "type": "turn", "id": "a", "hypotheses": 3}),
        json!({"ref": "what", "type": "dance"}),
    ];
    for id in ["a", "b", "c"] {
        messages.push(json!({"ref": format!("{id}0"), "type": "start", "id": id, "domain": "town"}));
        messages.extend((1..=3).map(|turn| json!({"ref": format!("{id}{turn}"), "type": "turn", "id": id, "turn": turn, "hypotheses": hypotheses})));
        messages.push(json!({"ref": format!("{id}4"), "type": "outcome", "id": id, "success": true}));
    }
    messages.iter().for_each(|message| socket.send(message));
    let answers: BTreeMap<String, Value> = messages
        .iter()
        .map(|_| socket.receive())
        .map(|answer| (answer["ref"].as_str().unwrap().into(), answer))
        .collect();

    assert!(answers["bad"]["detail"].as_str().unwrap().starts_with("hypotheses:") && answers["what"]["status"] == 422);
    assert_eq!(
        (&answers["b3"]["turn"], &answers["b3"]["id"], &answers["c4"]["outcome"]),
        (&json!(3), &json!("b"), &json!("success"))
    );
    assert_eq!(
        server.turn("a", &numbered(2, act("inform(food=thai)"))).ok()["act"],
        answers["a2"]["act"],
        "a retry may come over HTTP"
    );
    assert_eq!(server.await_learnt("town", 3)["transitions_learnt"], 9);

    assert!(server.terminate().success());
    assert!(matches!(socket.0.read().unwrap(), Message::Close(Some(frame)) if u16::from(frame.code) == 1012));
}

#[test]
fn a_socket_that_sends_far_ahead_is_answered_in_full_and_in_order() {
    let database = Database::sqlite();
    let server = town_server(&database.url, &[]);
    let (id, mut socket) = (server.start("town"), Socket::open(&server, &[]).unwrap());
    // Past the 256 that may be unanswered.
    (0..300).for_each(|number| socket.send(&json!({"type": "outcome", "id": id, "success": true, "ref": number})));
    for number in 0..300 {
        assert_eq!(socket.receive(), json!({"ref": number, "id": id, "outcome": "success", "late": false}));
    }
}
