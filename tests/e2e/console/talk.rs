//! Talk, through reloads, lost replies and double clicks.

use serde_json::{Value, json};

use super::browser::Browser;
use super::in_console;
use crate::harness::{Client, eventually, words};

pub const YOUR_TURN: &str = "[aria-label='Your turn']";
pub const APPOINTMENT: &str = "inform(name=Ada,address=1 Mill Lane,date=2999-01-01,time=09:30)";
const ARROW_RIGHT: &str = "\u{e014}";

fn calls(server: &Client, domain: &str) -> Vec<Value> {
    server.get(&format!("/v1/admin/domains/{domain}/dialogues")).ok()["dialogues"].as_array().unwrap().clone()
}

#[track_caller]
fn only_call(server: &Client, domain: &str) -> Value {
    let calls = calls(server, domain);
    assert_eq!(calls.len(), 1, "{calls:?}");
    server.dialogue(calls[0]["id"].as_str().unwrap())
}

#[track_caller]
fn say(browser: &Browser, line: &str, turns_after: usize) {
    browser.enter(YOUR_TURN, line);
    browser.await_count(".turn", turns_after);
}

fn turn_up_the_noise(browser: &Browser) {
    browser.press("[name=noise]", &ARROW_RIGHT.repeat(6));
    browser.await_text("output", "30%");
}

#[test]
fn each_turn_is_explained_and_an_outcome_moves_the_policy_when_asked_to() {
    in_console(&[], &[422], |server, browser| {
        browser.open("talk?domain=town");
        browser.press("[name=learn]", " ");
        say(browser, "a cheap restaurant", 2);
        browser.await_text(".belief .bar", "cheap");
        browser.await_text(".bar code", "pricerange=cheap");
        browser.await_text(".candidate[aria-current]", "±");
        browser.await_text(".inspector", "Reward is a call's points");

        turn_up_the_noise(browser);
        say(browser, "inform(area=centre)", 3);
        let heard = only_call(server, "town")["turns"][2]["input"].take();
        assert!(heard["hypotheses"][0]["score"].as_f64().unwrap() < 1.0, "{heard}");
        assert_eq!(browser.texts(".noisy"), ["Said with 30% noise"]);

        browser.click("New call");
        browser.await_text("dialog", "a caller who gave up");
        browser.click("Cancel");
        browser.click("Success");
        browser.await_text(".notice", "The bot learns from this call");
        browser.await_text(".live", "v2");

        browser.click("New call");
        browser.enter(YOUR_TURN, "inform(a=b=c)");
        browser.await_text(".notice", "not a well-formed act");
        assert_eq!(browser.evaluate("document.activeElement.value"), "inform(a=b=c)");

        browser.click("french");
        browser.await_text("output", "0%");
        assert_eq!(browser.texts("output"), ["0%"], "noise stays with its domain");
    });
}

#[test]
fn opening_stores_nothing_and_a_call_teaches_nothing_and_keeps_the_browsers_time() {
    in_console(&[], &[], |server, browser| {
        browser.devtools("Emulation.setTimezoneOverride", &json!({"timezoneId": "Pacific/Auckland"}));
        browser.open("talk?domain=town");
        browser.enter(YOUR_TURN, "");
        browser.reload();
        browser.await_text(".empty", "No call yet");
        assert_eq!(calls(server, "town").len(), 0);

        say(browser, "a cheap restaurant", 2);
        browser.click("Failure");
        browser.await_text(".notice", "teaches the bot nothing");
        let call = only_call(server, "town");
        assert_eq!(call["learn"], false);
        assert_eq!(call["turns"][0]["input"]["time_zone"], "Pacific/Auckland");
    });
}

#[test]
fn a_call_and_its_settings_outlast_a_reload_and_a_double_click_does_not_answer_its_form() {
    in_console(&[], &[], |server, browser| {
        browser.open("talk?domain=appointments");
        say(browser, APPOINTMENT, 2);
        browser.await_text(".turn[aria-current=true]", "confirm(");
        browser.press("[name=learn]", " ");
        browser.await_text(".notice", "from the next call on");
        browser.reload();
        browser.await_count(".turn", 2);
        browser.await_count("[name=learn]:checked", 1);

        browser.press(YOUR_TURN, "yes");
        browser.double_click("Send");
        browser.await_text("button", "Accept");
        assert_eq!(only_call(server, "appointments")["turn"], 2);
        browser.double_click("Reject time");
        browser.await_text(".turn[aria-current=true]", "The back end rejects the time");
        browser.await_text(".turn[aria-current=true]", "request(time)");
        browser.double_click("Say nothing");
        assert_eq!(only_call(server, "appointments")["turn"], 4);
    });
}

#[test]
fn a_turn_whose_reply_was_lost_is_taken_once_despite_noise() {
    in_console(&[], &[], |server, browser| {
        browser.open("talk?domain=town");
        turn_up_the_noise(browser);
        browser.lose_reply("v1/dialogues?");
        browser.enter(YOUR_TURN, "a cheap restaurant");
        browser.await_text(".notice", "did not answer");

        browser.lose_reply("/turns");
        browser.click("Send");
        browser.click("Send it again");
        browser.await_count(".turn", 2);

        browser.lose_reply("/turns");
        browser.enter(YOUR_TURN, "in the centre");
        browser.await_text("footer", "No reply came to in the centre");
        browser.reload();
        browser.await_text(".bubble.caller", "in the centre");
        browser.await_text("output", "30%");
        say(browser, "thai food", 4);
        assert_eq!(only_call(server, "town")["turn"], 3);
    });
}

#[test]
fn a_call_that_went_on_elsewhere_or_was_erased_is_shown_as_it_is() {
    in_console(&[], &[404, 409], |server, browser| {
        browser.open("talk?domain=town");
        browser.click("Hear the greeting");
        browser.await_count(".turn", 1);
        let id = only_call(server, "town")["id"].as_str().unwrap().to_owned();
        server.turn(&id, &words("thai food")).ok();
        browser.enter(YOUR_TURN, "in the centre");
        browser.await_text(".notice", "gone on somewhere else");
        assert_eq!(browser.texts(".bubble.caller"), ["thai food"]);
        browser.click("Send");
        browser.await_text(".bubble.caller", "in the centre");

        server.send("DELETE", &format!("/v1/dialogues/{id}"), "").ok();
        browser.reload();
        browser.await_text(".notice", "no longer has your last call");
    });
}

#[test]
fn on_a_phone_a_tapped_turn_brings_its_explanation_into_sight() {
    in_console(&[], &[], |_, browser| {
        browser.become_a_phone_at_night();
        browser.open("talk?domain=town");
        say(browser, "a cheap restaurant", 2);
        say(browser, "in the centre", 3);
        let is_in_sight = |selector: &str| {
            let top = format!("document.querySelector('{selector}').getBoundingClientRect().top");
            browser.evaluate(&format!("{top} > -1 && {top} < innerHeight / 2")) == true
        };
        assert!(!is_in_sight(".inspector"));
        browser.click("a cheap restaurant");
        eventually("the explanation is in sight", || is_in_sight(".inspector"));
        browser.click("Back to the call");
        eventually("the call is in sight", || is_in_sight(".chat"));
    });
}
