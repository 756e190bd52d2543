//! Teach: which sentences are listed, what they can be taught to mean, and what comes of it.

use serde_json::{Value, json};

use super::{column, in_console};
use crate::harness::{Client, Database, Server, eventually, said, words};

const TOWN: &str = "/v1/admin/domains/town";

fn say(server: &Client, domain: &str, turn: &Value) -> String {
    let id = server.start(domain);
    server.turn(&id, turn).ok();
    id
}

#[test]
fn every_listed_meaning_can_be_taught_and_one_that_would_do_nothing_cannot() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let teach = |domain: &str, act: &Value| {
        server.post(&format!("/v1/admin/domains/{domain}/examples"), &json!({"text": "zorblax", "act": act}))
    };
    for act in ["inform(food)", "offer(food=Thai)", "inform()", "request()", "affirm()|canthelp()"] {
        assert!(teach("town", &json!(act)).problem(422, "invalid_request").contains("would do nothing"), "{act}");
    }
    assert_eq!(server.get(&format!("{TOWN}/examples")).ok()["examples"], json!([]));

    for (domain, wanted) in [
        ("clinic", &["start(task=move)", "request(opening)", "handoff()"][..]),
        ("clinic.book", &["inform(reason=vaccination)", "inform(=dontcare)", "wait()"]),
        ("clinic.clinician", &["reqalts()"]),
    ] {
        let acts = column(&server.get(&format!("/v1/admin/domains/{domain}/meanings")).ok()["meanings"], "act");
        let acts = acts.as_array().unwrap();
        assert!(wanted.iter().all(|act| acts.contains(&json!(act))), "{acts:?}");
        acts.iter().for_each(|act| drop(teach(domain, act).ok()));
    }
}

on_both_databases! {
    fn the_best_hypothesis_is_listed_unless_it_was_only_heard_faintly_or_is_dismissed(database) {
        let server = Server::new(database, &[]);
        let missed = || server.get(&format!("{TOWN}/missed")).ok()["sentences"].take();
        say(&server, "town", &json!({"hypotheses": [{"text": "quuxle", "score": 0.2}, {"text": "zorblax", "score": 0.7}]}));
        let faint = say(&server, "town", &json!({"hypotheses": [{"text": "a cheap hotel", "score": 0.1}]}));
        assert!(server.dialogue(&faint)["turns"][1]["text"].as_str().unwrap().starts_with("Sorry"));
        assert_eq!(column(&missed(), "text"), json!(["zorblax"]));

        let dismiss = |ids: Value| server.post(&format!("{TOWN}/missed/dismiss"), &json!({"ids": ids}));
        dismiss(json!([])).problem(422, "invalid_request");
        dismiss(column(&missed(), "id")).ok();
        say(&server, "town", &words("Zorblax!"));
        assert_eq!(missed(), json!([]));
    }
}

#[test]
fn teaching_or_dismissing_one_row_leaves_what_is_typed_in_the_others() {
    in_console(&[], &[422], |server, browser| {
        for sentence in ["zorblax", "zorblax", "zorblax", "quuxle", "quuxle", "frimble"] {
            say(server, "town", &words(sentence));
        }
        let meaning = |row: usize| format!("tbody tr:nth-child({row}) [aria-label=Meaning]");
        browser.open("teach?domain=town");
        browser.press(&meaning(3), "Says goodbye");
        browser.enter(&meaning(1), "Gives the kind of food: Thai");
        browser.await_text(".notice", "Taught “zorblax”");
        browser.click("Dismiss");
        browser.await_text(".notice", "Dismissed “quuxle”");
        assert_eq!(browser.evaluate(&format!("document.querySelector('{}').value", meaning(1))), "Says goodbye");
        let id = say(server, "town", &words("zorblax"));
        assert!(server.dialogue(&id)["belief"]["food"]["Thai"].as_f64() > Some(0.3));

        for (typed, refusal) in [("inform(food)", "would do nothing"), ("spicy", "Choose a meaning from the list")] {
            browser.evaluate(&format!("document.querySelector('{}').value = ''", meaning(1)));
            browser.enter(&meaning(1), typed);
            browser.await_text(".notice", refusal);
        }
        browser.click("Remove");
        browser.await_text(".empty", "Nothing taught yet");
    });
}

#[test]
fn a_sentence_that_was_taken_the_wrong_way_is_taught_from_its_call() {
    in_console(&[], &[], |server, browser| {
        let sentence = words("I need an appointment moving");
        let answer = || said(&server.turn(&server.start("clinic"), &sentence).ok());
        assert_ne!(answer(), "handoff()");
        let id = say(server, "clinic", &sentence);
        browser.open(&format!("call?domain=clinic&id={id}"));
        browser.click("Teach this sentence");
        browser.enter(".lesson [aria-label=Meaning]", "asks for a person");
        browser.await_text("td q", "I need an appointment moving");
        eventually("the sentence has its new meaning", || answer() == "handoff()");
    });
}
