//! Meanings that callers show, and what must never pass for one.

use serde_json::{Value, json};

use super::column;
use crate::harness::{Database, Scratch, Server, project_file, words};

const CHEAP_HOTEL: &str = "inform(kind=hotel)|inform(pricerange=cheap)";

fn call_with(server: &Server, start: &Value, lines: &[&str]) -> String {
    let id = server.start_with(start);
    lines.iter().for_each(|line| println!("{line}\n    {}", server.turn(&id, &words(line)).ok()["text"]));
    id
}

pub fn call(server: &Server, domain: &str, lines: &[&str]) -> String {
    call_with(server, &json!({"domain": domain}), lines)
}

fn path(name: &str, rest: &str) -> String {
    format!("/v1/admin/domains/{name}/{rest}")
}

fn groups(server: &Server, name: &str) -> Value {
    server.get(&path(name, "suggestions")).ok()["suggestions"].take()
}

/// Each group as its meaning, its calls and its sentences.
pub fn suggested(server: &Server, name: &str) -> Value {
    let brief = |group: &Value| json!([group["act"], group["calls"], column(&group["sentences"], "text")]);
    groups(server, name).as_array().unwrap().iter().map(brief).collect()
}

fn ids_of_first(server: &Server, name: &str) -> Value {
    json!({"ids": column(&groups(server, name)[0]["sentences"], "id")})
}

on_both_databases! {
    fn a_rephrased_sentence_is_suggested_with_its_like_and_taught_only_when_accepted(database) {
        let server = Server::new(database, &[]);
        for sentence in ["zorblax quux", "Zorblax quux!", "zorblax quux", "frimble", "frimble", "wibbly zorblax"] {
            call(&server, "town", &[sentence, "a cheap hotel"]);
        }
        call(&server, "town", &["blorp", "where is the tourist office", "blorp", "where is the tourist office"]);
        let office = json!(["request(tourist_office)", 1, ["blorp"]]);
        let hotel = json!([CHEAP_HOTEL, 6, ["zorblax quux", "wibbly zorblax", "frimble"]]);
        assert_eq!(suggested(&server, "town"), json!([hotel, office]));
        assert_eq!(groups(&server, "town")[0]["sentences"][0]["rephrased_as"], "a cheap hotel");
        assert_eq!(server.get(&path("town", "examples")).ok()["examples"], json!([]));

        let ids = ids_of_first(&server, "town");
        let accept = |ids: &Value| server.post(&path("town", "suggestions/accept"), ids);
        accept(&json!({"ids": [ids["ids"][0], 7]})).problem(404, "not_found");
        accept(&json!({"ids": []})).problem(422, "invalid_request");
        assert_eq!(column(&accept(&ids).ok()["examples"], "act"), json!([CHEAP_HOTEL, CHEAP_HOTEL, CHEAP_HOTEL]));
        assert_eq!(suggested(&server, "town"), json!([office]));
        let id = call(&server, "town", &["frimble"]);
        assert!(server.dialogue(&id)["belief"]["pricerange"]["cheap"].as_f64() > Some(0.5));
    }
}

on_both_databases! {
    fn a_suggestion_goes_with_its_dialogue_and_a_dismissed_one_never_returns(database) {
        let mut server = Server::new(database, &[]);
        let id = call(&server, "town", &["zorblax", "a cheap hotel"]);
        assert_eq!(suggested(&server, "town"), json!([[CHEAP_HOTEL, 1, ["zorblax"]]]));
        server.send("DELETE", &format!("/v1/dialogues/{id}"), "").ok();
        assert_eq!(suggested(&server, "town"), json!([]));

        let id = call(&server, "town", &["zorblax", "a cheap hotel"]);
        server.post(&path("town", "suggestions/dismiss"), &ids_of_first(&server, "town")).ok();
        server.send("DELETE", &format!("/v1/dialogues/{id}"), "").ok();
        server.restart();
        call(&server, "town", &["Zorblax.", "a cheap hotel"]);
        assert_eq!(suggested(&server, "town"), json!([]));
        assert_eq!(database.count("dismissed_suggestions"), 1);
    }
}

on_both_databases! {
    fn a_bot_is_suggested_its_tasks_and_a_task_its_values(database) {
        let server = Server::new(database, &["--domains", &project_file("config/fixtures/clinic")]);
        call(&server, "clinic", &["zorblax", "I need to move my appointment"]);
        (0..2).for_each(|_| drop(call(&server, "clinic", &["which doctors do you have", "frimble", "a physiotherapist"])));
        assert_eq!(suggested(&server, "clinic"), json!([["start(task=move)", 1, ["zorblax"]]]));
        let role = json!([["inform(role=physiotherapist)", 2, ["frimble"]]]);
        assert_eq!(suggested(&server, "clinic.clinician"), role);

        for name in ["clinic", "clinic.clinician"] {
            server.post(&path(name, "suggestions/accept"), &ids_of_first(&server, name)).ok();
            assert_eq!(suggested(&server, name), json!([]));
        }
        let id = server.start("clinic");
        assert_eq!(server.turn(&id, &words("zorblax")).ok()["task"], "patient");
    }
}

#[test]
fn giving_up_or_a_call_that_teaches_nothing_suggests_nothing() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    for next in ["goodbye", "I want to speak to a person", "start over", "help", "yes", "never mind", "frimble"] {
        (0..2).for_each(|_| drop(call(&server, "town", &["zorblax", next])));
    }
    for start in [json!({"domain": "town", "learn": false}), json!({"domain": "town", "made_up": true, "learn": true})]
    {
        call_with(&server, &start, &["zorblax", "a cheap hotel"]);
    }
    call(&server, "town", &["zorblax 4471", "a cheap hotel"]);
    // No meaning leads.
    call(&server, "town", &["wibbly", "a cheap hotel"]);
    call(&server, "town", &["wibbly", "an expensive restaurant"]);
    assert_eq!(suggested(&server, "town"), json!([]));
}

const SHOP: &str = "name = 'shop'\nkind = 'form'
    [slots.colour]\nvalues = ['red', 'green']\n[slots.count]\ntype = 'number'
    [slots.illness]\nvalues = ['asthma', 'gout']\nsensitive = true\n[slots.name]\ntype = 'name'
    [answers.parking]\nask = ['is there parking']\nsay = 'Behind the shop.'
    [learning]\nbehaviour = 'rules'\nrules_exploration = 0.0";

#[test]
fn an_open_or_sensitive_value_is_never_suggested_and_a_change_of_subject_needs_two_calls() {
    let database = Database::sqlite();
    let shop = Scratch::with(&[("domain.toml", SHOP)]);
    let server = Server::new(&database, &["--domains", shop.root()]);
    for _ in 0..2 {
        call(&server, "shop", &["red", "zorblax", "three"]);
        call(&server, "shop", &["red", "three", "frimble", "asthma"]);
        call(&server, "shop", &["red", "three", "wibbly", "is there parking"]);
        call(&server, "shop", &["hello", "quuxle", "green, and my name is Ana Ruiz"]);
        call(&server, "shop", &["hello", "blorp", "green, and I have gout"]);
    }
    call(&server, "shop", &["hello", "do you zing?", "green"]);
    call(&server, "shop", &["hello", "snarf", "is there parking"]);
    assert_eq!(suggested(&server, "shop"), json!([]));

    call(&server, "shop", &["hello", "snarf", "is there parking"]);
    call(&server, "shop", &["hello", "crimson", "red"]);
    let expected = json!([["request(parking)", 2, ["snarf"]], ["inform(colour=red)", 1, ["crimson"]]]);
    assert_eq!(suggested(&server, "shop"), expected);
}

#[test]
fn a_sentence_that_was_only_badly_heard_is_not_suggested() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start("town");
    let faint = json!({"hypotheses": [{"text": "where is the tourist office", "score": 0.5}]});
    assert_eq!(server.turn(&id, &faint).ok()["act"]["type"], "confirm");
    server.turn(&id, &words("yes")).ok();
    assert_eq!(suggested(&server, "town"), json!([]));
    assert_eq!(server.get(&path("town", "missed")).ok()["sentences"], json!([]));
}

#[test]
fn a_group_of_suggestions_is_accepted_or_dismissed_in_one_click() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let Some(browser) = super::browser::Browser::new(&server) else { return };
    for sentence in ["zorblax", "zorblax", "frimble", "<b>wibbly</b>"] {
        call(&server, "town", &[sentence, "a cheap hotel"]);
    }
    browser.open("teach?domain=town");
    browser.await_text(".suggestion", "4 calls");
    browser.await_text(".suggestion q", "<b>wibbly</b>");
    browser.evaluate("document.querySelectorAll('.suggestion input')[1].click()");
    browser.click("Accept");
    browser.await_text(".notice", "Taught 2 sentences.");
    browser.await_count(".suggestion input", 1);
    browser.click("Dismiss");
    browser.await_text(".empty", "No suggestions");
    let taught = server.get("/v1/admin/domains/town/examples").ok();
    assert_eq!(column(&taught["examples"], "text"), json!(["frimble", "zorblax"]));
    browser.finish(&[]);
}
