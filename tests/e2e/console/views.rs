//! Each view, used as an operator would use it.

use serde_json::json;

use super::in_console;
use super::talk::YOUR_TURN;
use crate::harness::callers::Phone;
use crate::harness::{eventually, words};

const MARKUP: &str = r#"<img src=x onerror=alert(1)><script>alert(2)</script><b id="injected">&amp;</b>"#;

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
