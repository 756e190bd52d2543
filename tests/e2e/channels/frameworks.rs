//! Whole calls held by the real `openai`, `pipecat-ai` and `livekit-agents` packages.

use serde_json::{Value, json};

use super::driver::{Driver, installed};
use crate::harness::{Client, Database, Server, eventually};

const KEY: &str = "desk";

struct Caller {
    framework: Driver,
    server: Client,
    id: String,
}

impl Caller {
    fn ring(server: &Client, framework: &str, call: &str) -> Option<Self> {
        let (script, url) = (format!("frameworks/{framework}_call.py"), format!("{}/channels/openai/v1", server.url));
        let framework = Driver::start(&installed("bin/python3")?, &script, &[&url, KEY, call]);
        let caller = Self { framework, server: server.with_key(KEY), id: format!("openai:clinic:{call}") };
        caller.say("", "How can I help?");
        Some(caller)
    }

    #[track_caller]
    fn say(&self, words: &str, expected: &str) -> Value {
        let answer = self.framework.ask(&json!({"say": words}));
        assert!(answer["heard"].as_str().unwrap().contains(expected), "{words}: {answer}");
        answer
    }

    /// The framework asks about words that the caller may not have finished, and speaks none of the answer.
    #[track_caller]
    fn pause_after(&self, words: &str) {
        assert_eq!(self.framework.ask(&json!({"guess": words})), json!({"heard": "", "ending": null}));
    }

    /// The caller's input in each stored turn that has words.
    fn inputs(&self) -> Vec<Value> {
        let dialogue = self.server.dialogue(&self.id);
        let inputs = dialogue["turns"].as_array().unwrap().iter().map(|turn| turn["input"].clone());
        inputs.filter(|input| input["hypotheses"][0]["text"].is_string()).collect()
    }

    fn stored_words(&self) -> Vec<String> {
        self.inputs().iter().map(|input| input["hypotheses"][0]["text"].as_str().unwrap().to_owned()).collect()
    }

    /// Such words are a turn until a later request takes them back.
    fn be_misheard(&self, words: &str) {
        self.pause_after(words);
        eventually("the guess is a turn", || self.stored_words().last().is_some_and(|last| last == words));
    }
}

fn books_once_and_is_transferred(framework: &str) {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--frontend-keys", KEY]);
    let Some(caller) = Caller::ring(&server, framework, "first") else { return };
    let details = [
        ("I need to book an appointment", "name"),
        ("Ana Ruiz", "date of birth"),
        ("3 March 1980", "postcode"),
        ("CB1 2AB", "check-up"),
        ("a blood test", "day"),
        ("next Tuesday", "time"),
        ("9 am", "number"),
        ("01632 960123", "9:00 am"),
    ];
    caller.be_misheard("I need to cancel my appointment");
    for (words, reply) in details {
        caller.say(words, reply);
    }

    // Neither the start of a correction nor a yes over the read-back is a go-ahead.
    caller.pause_after("yes");
    let cut_short = caller.framework.ask(&json!({"say": "yes but make it 2 pm", "listen_for": 3}));
    assert_eq!(cut_short["heard"].as_str().unwrap().split(' ').count(), 3);
    caller.say("yes", "2:00 pm");
    assert_eq!(caller.inputs().last().unwrap()["interrupted_after"], cut_short["heard"]);
    caller.pause_after("yes");
    assert_eq!(database.count("submissions"), 0);
    assert_eq!(caller.say("yes", "The reference is")["ending"], Value::Null);

    caller.be_misheard("no thanks, goodbye");
    assert_eq!(caller.say("can I speak to a person", "pass you to a person")["ending"], "transfer_call");
    let rest = ["yes but make it 2 pm", "yes", "yes", "can I speak to a person"];
    assert_eq!(caller.stored_words(), [&details.map(|(words, _)| words)[..], &rest].concat());
    let booking = &caller.server.dialogue(&caller.id)["submissions"][0];
    assert_eq!(
        (&booking["slots"]["time"], &booking["needs"]["patient"]["name"]),
        (&json!("14:00"), &json!("Ana Ruiz"))
    );

    let next = Caller::ring(&server, framework, "second").unwrap();
    assert_eq!(next.say("no thanks, goodbye", "Goodbye")["ending"], "end_call");
    assert_eq!((database.count("dialogues"), database.count("submissions")), (2, 1));
}

#[test]
fn the_openai_package_books_once_through_guesses_and_an_interruption() {
    books_once_and_is_transferred("openai");
}

#[test]
fn a_pipecat_pipeline_books_once_through_guesses_and_an_interruption() {
    books_once_and_is_transferred("pipecat");
}

#[test]
fn a_livekit_session_books_once_through_guesses_and_an_interruption() {
    books_once_and_is_transferred("livekit");
}
