//! Calls, and one call: finding it, reading what was said, and saving it.

use serde_json::json;

use super::browser::{ARROW_DOWN, Browser};
use super::in_console;
use crate::harness::{BackEnd, Database, Scratch, Server, act, eventually, run, words};

const SELECTED: &str = ".turn[aria-current=true]";

fn address(browser: &Browser) -> String {
    browser.evaluate("location.hash").as_str().unwrap().to_owned()
}

#[test]
fn a_call_is_found_stepped_through_and_saved_as_a_script_that_passes() {
    in_console(&[], &[], |server, browser| {
        browser.open("calls?domain=town");
        browser.await_text(".empty", "No calls yet");
        server.start("town");
        let id = server.start_with(&json!({"domain": "town", "id": "wanted", "time_zone": "Europe/Paris"}));
        let unsure = json!({"hypotheses": [{"act": "inform(area=centre)", "score": 0.5}]});
        for turn in [act("inform(food=Thai)"), unsure, json!({"hypotheses": []})] {
            server.turn(&id, &turn).ok();
        }
        server.outcome(&id, false).ok();

        browser.click("Failure");
        browser.click("Search");
        browser.await_count("tbody tr", 1);
        browser.click("inform(food=Thai)");
        browser.click("Next");
        browser.await_text(SELECTED, "area=centre");
        browser.press("button:focus", ARROW_DOWN);
        browser.await_text(SELECTED, "Silence");
        assert!(address(browser).contains("turn=3"));
        browser.reload();
        browser.await_text(SELECTED, "Silence");

        browser.click("Save as a test script");
        let script = browser.downloaded("wanted.txt");
        for line in ["@ Europe/Paris", "< hello()", "> inform(food=Thai)", ">", "= food=Thai"] {
            assert!(script.lines().any(|written| written == line), "{line} is not in:\n{script}");
        }
        let folder = Scratch::with(&[("wanted.txt", &script)]);
        assert!(run(&["test", "--domain", "town", folder.root()]).ok().contains("1 passed"));
    });
}

#[test]
fn back_returns_to_the_same_place_in_the_list_though_more_calls_have_come() {
    in_console(&[], &[], |server, browser| {
        server.turn(&server.start("town"), &words("the oldest call")).ok();
        (0..40).for_each(|_| drop(server.start("town")));
        browser.open("calls?domain=town");
        browser.click("Look further back");
        browser.click("the oldest call");
        browser.await_count(".turn", 2);
        (0..30).for_each(|_| drop(server.start("town")));

        browser.back();
        browser.await_text("a:focus", "the oldest call");
        assert_eq!(browser.texts("tbody tr").len(), 41);
        let is_in_sight = "((top) => top > 0 && top < innerHeight)(document.activeElement.getBoundingClientRect().top)";
        assert_eq!(browser.evaluate(&format!("scrollY > 0 && {is_in_sight}")), true);
        browser.click("Up to");
        browser.await_text(".card", "25 calls so far");
    });
}

#[test]
fn an_address_filters_by_task_ending_and_question() {
    in_console(&[], &[], |server, browser| {
        for sentences in [&["I need an appointment"][..], &["which doctors do you have"], &["get me a person"]] {
            let id = server.start("clinic");
            sentences.iter().for_each(|sentence| drop(server.turn(&id, &words(sentence)).ok()));
            server.outcome(&id, false).ok();
        }
        let listed = |filters: &str, opening: &str| {
            browser.open(&format!("calls?domain=clinic&since=2020-01-01T00:00:00Z&{filters}"));
            eventually(filters, || browser.texts("tbody a") == [opening]);
        };
        listed("ending=asked_for_person", "get me a person");
        assert_eq!(browser.texts("[name=ending] :checked"), ["Asked for a person"]);
        browser.click("get me a person");
        browser.await_text(SELECTED, "get me a person");
        assert_eq!(browser.texts("main .badge"), ["Asked for a person"]);
        listed("task=clinician", "which doctors do you have");
        listed("question=request:name", "I need an appointment");
        browser.click("Lost at: Asking for name");
        browser.await_count("tbody tr", 3);
    });
}

#[test]
fn another_system_s_call_shows_what_was_said_and_is_found_by_its_own_date() {
    let turn = json!({"said": "hello()", "prompt": "Old Town Line, good day.", "input": words("a cheap hotel")});
    let call = json!({"id": "old", "started": "2026-12-20T12:00:00Z", "turns": [turn], "last_said": "request(area)"});
    let corpus = Scratch::with(&[("calls.jsonl", &call.to_string())]);
    let database = Database::sqlite();
    run(&["import", &corpus.path("calls.jsonl"), "--domain", "town", "--database", &database.url]).ok();
    let server = Server::new(&database, &["--keep-dialogues", "36500d"]);
    let Some(browser) = Browser::new(&server) else { return };
    let id = server.start("town");
    for said in ["hello()", "request(stars)"] {
        server.turn(&id, &json!({"said": said, "hypotheses": [{"text": "a hotel"}]})).ok();
    }

    browser.open("calls?domain=town&from=2026-12-19&to=2026-12-21");
    eventually("only the import is listed", || browser.texts("tbody a") == ["a cheap hotel"]);
    browser.await_text("[data-label=Started]", "2026");
    browser.click("a cheap hotel");
    browser.await_count(".unspoken", 2);
    assert_eq!(browser.texts(".bubble.system > span"), ["Old Town Line, good day.", "Ask: area"]);

    // An address with another domain leads to the call's own.
    browser.open(&format!("call?domain=clinic&id={id}"));
    eventually("the address is put right", || address(&browser).contains("domain=town"));
    browser.await_count(".unspoken", 3);
    assert_eq!(browser.texts(".bubble.system > span"), ["Greet", "Ask: stars"]);
    browser.await_text(".aside", "not on record");
    browser.finish(&[]);
}

#[test]
fn a_webhook_s_answer_is_the_back_end_s_and_no_silence_of_the_caller_s() {
    let back_end = BackEnd::with_timeout("30s");
    let database = Database::sqlite();
    let server = back_end.serve(&database, &[]);
    let Some(browser) = Browser::new(&server) else { return };
    let id = server.start("appointments");
    server.turn(&id, &act("inform(name=Ada,address=1 Mill Lane,date=2999-01-01,time=09:30)")).ok();
    eventually("the form is sent", || server.turn(&id, &words("yes")).ok()["act"]["type"] == "submit");
    back_end.receive(200, &json!({"accepted": false, "slot": "time"}));
    server.turn(&id, &json!({"hypotheses": []})).ok();

    browser.open(&format!("call?domain=appointments&id={id}"));
    browser.await_text(".aside", "The back end rejects the time");
    assert!(!browser.texts(".bubble.caller").contains(&"Silence".to_owned()));
    browser.finish(&[]);
}
