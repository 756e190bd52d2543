//! Calls to the bundled clinic, whose back end is played.

use serde_json::{Value, json};

use super::{Client, act, words};

/// Ana Ruiz asks for an appointment, and answers until `until` is asked for or the booking is made.
pub fn ring_clinic(server: &Client, until: Option<&str>) -> String {
    let id = server.start_with(&json!({"domain": "clinic", "learn": false}));
    let mut reply = server.turn(&id, &act("start(task=book)")).ok();
    for _ in 0..30 {
        let slot = reply["act"]["items"].as_array().unwrap().last().and_then(|item| item["slot"].as_str());
        let answer: Value = match (reply["act"]["type"].as_str().unwrap(), slot.unwrap_or_default()) {
            ("submit", _) => json!({"hypotheses": []}),
            ("confirm", _) => words("yes"),
            (_, slot) if slot == until.unwrap_or("reference") => return id,
            (_, "name") => words("my name is Ana Ruiz"),
            (_, "born") => words("3 March 1980"),
            (_, "postcode") => words("CB1 2AB"),
            (_, "reason") => words("a check-up"),
            (_, "date") => words("next Tuesday"),
            (_, "time") => act("inform(time=11:30)"),
            (_, "phone") => words("01632 960001"),
            _ => panic!("{reply}"),
        };
        reply = server.turn(&id, &answer).ok();
    }
    panic!("the call went round in circles: {reply}");
}

/// Says nothing until the bot gives up.
pub fn fall_silent(server: &Client, id: &str) {
    let is_done = || server.turn(id, &json!({"hypotheses": []})).ok()["done"] == true;
    assert!((0..10).any(|_| is_done()));
}
