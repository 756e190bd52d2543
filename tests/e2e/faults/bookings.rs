//! Patients who book with the clinic through a voice-agent platform that guesses at their words.

use std::sync::Mutex;

use serde_json::{Value, json};

use super::traffic::Traffic;
use crate::channels::platform::{COMPLETIONS, Platform, called, tool};
use crate::harness::{Client, eventually};

const GUESS: &str = "no, make it a vaccination";
const MOST_TURNS: usize = 30;
/// Words of a question, and its answer. The identity's come first.
const ANSWERS: [(&str, &str); 8] = [
    ("name", "Ana Ruiz"),
    ("birth", "3 March 1980"),
    ("postcode", "CB1 2AB"),
    ("help", "I need an appointment"),
    ("check-up", "a blood test"),
    ("Which day", "next Tuesday"),
    ("What time", "11:30 am"),
    ("reach you", "01632 960123"),
];
const IDENTITY: usize = 3;

/// The calls that have booked.
#[derive(Default)]
pub struct Bookings(Mutex<Vec<Platform>>);

/// An apology is thrown away like any other answer that the platform does not speak.
fn ask(traffic: &Traffic, client: &Client, call: &Platform) -> Value {
    let mut message = Value::Null;
    eventually("an answer is no apology", || {
        message = traffic.insist(client, COMPLETIONS, &call.body)["choices"][0]["message"].take();
        !message["content"].as_str().is_some_and(|text| text.contains("something has gone wrong"))
    });
    message
}

impl Bookings {
    pub fn count(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    pub fn call(&self, traffic: &Traffic, client: &Client, name: &str) {
        let mut call = Platform::new("clinic", name, &[tool("turnwise_submit", &json!({}))]);
        let mut message = ask(traffic, client, &call);
        while let Some(text) = message["content"].as_str().map(str::to_owned) {
            assert!(call.body["messages"].as_array().unwrap().len() < 2 * MOST_TURNS, "{}", call.body);
            call.add(message);
            let question = ANSWERS.iter().position(|(words, _)| text.contains(words));
            if question.is_none_or(|question| question > IDENTITY) {
                let mut guess = call.clone();
                guess.note("user", GUESS);
                ask(traffic, client, &guess);
            }
            call.note("user", question.map_or("yes", |question| ANSWERS[question].1));
            message = ask(traffic, client, &call);
            traffic.count_turn();
        }
        assert_eq!(called(&message).0, "turnwise_submit");
        call.add(message.clone());
        call.run_tool(&message, "ok");
        let result = ask(traffic, client, &call);
        assert!(result["content"].as_str().unwrap().contains("reference"), "{result}");
        self.0.lock().unwrap().push(call);
    }

    /// Checks that each call has one booking, for what was said, and the words that were said and no others.
    pub fn audit(&self, client: &Client) {
        for call in self.0.lock().unwrap().iter() {
            let stored = client.dialogue(&call.id());
            let [form] = &stored["submissions"].as_array().unwrap()[..] else { panic!("{stored}") };
            assert_eq!([&form["slots"]["reason"], &form["status"]], ["blood test", "accepted"], "{stored}");
            let messages = call.body["messages"].as_array().unwrap().iter();
            let said = messages.filter(|it| it["role"] == "user").map(|it| it["content"].as_str().unwrap());
            assert_eq!(call.stored_words(client), Vec::from_iter(said), "{stored}");
        }
    }
}
