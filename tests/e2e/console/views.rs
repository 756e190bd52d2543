//! Each view, used as an operator would use it.

use serde_json::json;

use super::in_console;
use crate::harness::callers::Phone;
use crate::harness::{eventually, words};

const YOUR_TURN: &str = "[aria-label='Your turn']";
const MARKUP: &str = r#"<img src=x onerror=alert(1)><script>alert(2)</script><b id="injected">&amp;</b>"#;

#[test]
fn talk_explains_each_turn_and_an_outcome_moves_the_policy() {
    in_console(&[], &[422], |server, browser| {
        browser.open("talk?domain=town");
        browser.enter(YOUR_TURN, "a cheap restaurant");
        browser.await_text(".belief .bar", "cheap");
        browser.await_text(".bar code", "pricerange=cheap");
        browser.await_text(".candidate[aria-current]", "±");

        browser.press("[name=noise]", &"\u{e014}".repeat(6));
        browser.await_text("output", "30%");
        browser.enter(YOUR_TURN, "inform(area=centre)");
        browser.await_count(".turn", 3);
        let id = server.get("/v1/admin/domains/town/dialogues").ok()["dialogues"][0]["id"].take();
        let heard = server.dialogue(id.as_str().unwrap())["turns"][2]["input"].take();
        assert!(heard["hypotheses"][0]["score"].as_f64().unwrap() < 1.0, "{heard}");

        browser.click("Success");
        browser.await_text(".notice", "the policy moved from v1 to v2");
        browser.await_text(".live", "v2");

        browser.click("New dialogue");
        browser.enter(YOUR_TURN, "inform(a=b=c)");
        browser.await_text(".notice", "not a well-formed act");
    });
}

#[test]
fn talk_answers_a_submitted_form_in_place_of_the_back_end() {
    in_console(&[], &[], |_, browser| {
        browser.open("talk?domain=appointments");
        browser.enter(YOUR_TURN, "inform(name=Ada,address=1 Mill Lane,date=2999-01-01,time=09:30)");
        for turns in 2..12 {
            browser.await_count(".turn", turns);
            if browser.texts(YOUR_TURN).is_empty() {
                break;
            }
            browser.enter(YOUR_TURN, "affirm()");
        }
        browser.click("Reject time");
        browser.await_text(".turn[aria-current=true]", "The back end rejects the time");
        browser.await_text(".turn[aria-current=true]", "request(time)");
    });
}

#[test]
fn a_dialogue_full_of_markup_is_only_ever_text() {
    in_console(&[], &[], |server, browser| {
        let id = server.start_with(&json!({"domain": "appointments", "id": MARKUP}));
        let encoded: String = id.bytes().map(|byte| format!("%{byte:02X}")).collect();
        let items = json!([{"slot": "address", "value": MARKUP}, {"slot": MARKUP, "value": "x"}]);
        let turn = json!({"hypotheses": [{"text": MARKUP, "act": {"type": "inform", "items": items}, "score": 0.8}]});
        server.post(&format!("/v1/dialogues/{encoded}/turns?explain=true"), &turn).ok();
        server.turn(&server.start("town"), &words(MARKUP)).ok();
        let shows_as_text = |selector| {
            browser.await_text(selector, MARKUP);
            assert_eq!(browser.texts("main img, main script, #injected"), [""; 0]);
        };

        browser.open("calls?domain=appointments");
        shows_as_text("tbody a");
        browser.click("<img");
        [".page > header", ".bubble.caller", ".bar q", ".belief"].into_iter().for_each(shows_as_text);
        browser.open("teach?domain=town");
        shows_as_text("td q");
        browser.open("talk?domain=town");
        browser.enter(YOUR_TURN, MARKUP);
        shows_as_text(".bubble.caller");
    });
}

#[test]
fn the_reference_lists_every_operation_of_the_document() {
    in_console(&[], &[], |server, browser| {
        let paths = server.get("/openapi.json").ok()["paths"].take();
        let methods = paths.as_object().unwrap().values().flat_map(|path| path.as_object().unwrap().keys());
        browser.open("api");
        browser.await_count("summary .badge", methods.count());
        browser.press("[type=search]", "{id}/outcome");
        browser.await_count(".entry", 1);
        browser.click("outcome");
        browser.await_text(".entry[open]", "In place of the success bonus");
    });
}

#[test]
fn a_server_with_keys_asks_for_an_admin_key() {
    in_console(&["--admin-keys", "for-operators", "--frontend-keys", "for-phones"], &[401, 403], |_, browser| {
        browser.open("calls");
        for (key, answer) in
            [("mistyped", "not known"), ("for-phones", "admin role"), ("for-operators", "No calls yet")]
        {
            browser.enter("[type=password]", key);
            browser.await_text(".notice, .empty", answer);
        }
        browser.click("Forget key");
        browser.await_text("h2", "needs an admin key");
    });
}

#[test]
fn every_view_fits_a_phone_and_follows_its_theme() {
    in_console(&[], &[404], |server, browser| {
        Phone::to("town").call(server, 0..2);
        server.await_learnt("town", 2);
        browser.become_a_phone_at_night();
        for view in ["Talk", "Calls", "Call", "Teach", "Learning", "Policies", "API"] {
            browser.open(&format!("{}?id=call-0", view.to_lowercase()));
            eventually(view, || browser.texts("h1") == [view]);
            assert_eq!(browser.evaluate("document.documentElement.scrollWidth > innerWidth"), false, "{view}");
        }
        let background = || browser.evaluate("getComputedStyle(document.body).backgroundColor");
        let dark = background();
        browser.enter(".theme", "");
        assert_ne!(background(), dark);

        browser.open("call?id=erased");
        browser.await_text(".empty", "no such call");
    });
}
