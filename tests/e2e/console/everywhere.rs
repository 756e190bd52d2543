//! The way of loading, acting and failing that all views share.

use serde_json::json;

use super::browser::Browser;
use super::talk::YOUR_TURN;
use super::{column, in_console};
use crate::harness::callers::Phone;
use crate::harness::{Scratch, act, eventually};

fn is_pending(browser: &Browser) -> bool {
    browser.evaluate("getComputedStyle(document.body, '::before').animationName") == "pending"
}

#[test]
fn a_double_click_acts_once_though_another_button_has_taken_its_place() {
    in_console(&[], &[], |server, browser| {
        let examples = "/v1/admin/domains/town/examples";
        for text in ["zorblax", "quuxle"] {
            server.post(examples, &json!({"text": text, "act": "inform(pricerange=cheap)"})).ok();
        }
        browser.open("teach?domain=town");
        browser.double_click("Remove");
        assert_eq!(server.get(examples).ok()["examples"].as_array().unwrap().len(), 1);

        browser.open("policies?domain=town");
        browser.double_click("Freeze");
        assert_eq!(server.policy("town")["frozen"], true);
    });
}

#[test]
fn a_pending_action_shows_and_a_second_one_is_told_to_wait() {
    in_console(&[], &[], |_, browser| {
        browser.open("talk?domain=town");
        browser.await_text(".empty", "No call yet");
        browser.hold("/turns");
        browser.enter(YOUR_TURN, "thai food");
        browser.await_held();
        assert!(is_pending(browser));
        browser.evaluate("document.querySelector('.composer button').click()");
        browser.await_text(".notice", "Wait for the last action");
        browser.release();
        eventually("nothing is pending", || !is_pending(browser));
        assert_eq!(browser.texts(".bubble.caller"), ["thai food"]);
    });
}

#[test]
fn only_the_latest_search_is_shown_and_a_failed_one_shows_no_rows() {
    in_console(&[], &[], |server, browser| {
        for (food, success) in [("Thai", true), ("Greek", false)] {
            let id = server.start("town");
            server.turn(&id, &act(&format!("inform(food={food})"))).ok();
            server.outcome(&id, success).ok();
        }
        let search = |outcome: &str| {
            let choose = "(it, value) => { it.value = value; it.form.requestSubmit(); }";
            browser.evaluate(&format!("({choose})(document.querySelector('[name=outcome]'), '{outcome}')"));
        };
        browser.open("calls?domain=town");
        browser.await_count("tbody tr", 2);
        browser.hold("outcome=success");
        search("success");
        browser.await_held();
        assert!(is_pending(browser));
        search("failure");
        browser.await_count("tbody tr", 1);
        browser.release();
        assert!(browser.texts("tbody")[0].contains("Greek"));
        browser.reload();
        browser.await_count("tbody tr", 1);

        browser.lose_reply("outcome=success");
        search("success");
        browser.await_text(".empty", "did not answer");
        browser.await_count("tbody tr", 0);
        browser.click("Try again");
        browser.await_text("tbody", "Thai");
    });
}

#[test]
fn a_dialog_ends_with_its_page() {
    in_console(&[], &[], |server, browser| {
        Phone::to("town").call(server, 0..1);
        server.await_learnt("town", 1);
        let audit = || column(&server.get("/v1/admin/domains/town/audit").ok()["entries"], "action");
        let before = audit();
        browser.open("policies?domain=appointments");
        browser.click("town");
        browser.await_text("tbody", "v2");
        browser.click("Promote");
        browser.await_count("dialog", 1);
        browser.back();
        browser.await_count("dialog", 0);
        assert_eq!(audit(), before);
    });
}

#[test]
fn an_address_that_is_wrong_is_said_to_be_in_plain_words() {
    in_console(&[], &[400], |_, browser| {
        for name in ["twon", "clinic.boko"] {
            browser.open(&format!("learning?domain={name}"));
            browser.await_text(".empty", &format!("Nothing called {name} is served"));
            assert_eq!(browser.texts(".status *"), [""; 0]);
        }
        browser.click("clinic.book");
        browser.await_text("h1", "Learning");
        browser.click("Talk");
        eventually("a task stands for its bot", || browser.evaluate("location.hash") == "#/talk?domain=clinic");

        browser.open("learning?domain=town&last=many");
        browser.await_text(".empty", "The server could not read that");
    });
}

#[test]
fn a_key_that_is_wrong_forgotten_or_revoked_brings_the_prompt() {
    let keys = |key: &str| format!("[[keys]]\nname = 'owner'\nkey = '{key}'\nrole = 'admin'");
    let files = Scratch::with(&[("keys.toml", &keys("for-operators"))]);
    let flags = ["--keys-file", &files.path("keys.toml"), "--frontend-keys", "for-phones"];
    in_console(&flags, &[401, 403], |_, browser| {
        let unlock = |key, answer| {
            browser.enter("[type=password]", key);
            browser.await_text(".notice, .empty", answer);
        };
        let is_locked = || {
            browser.await_text("h2", "needs an admin key");
            assert_eq!(browser.texts(".status *"), [""; 0]);
        };
        browser.open("calls");
        unlock("mistyped", "not known");
        unlock("for-phones", "admin role");
        unlock("for-operators", "No calls yet");
        browser.click("Forget key");
        is_locked();

        unlock("for-operators", "No calls yet");
        files.write("keys.toml", &keys("rotated"));
        is_locked();
        browser.await_text(".notice", "revoked");
        unlock("rotated", "No calls yet");
    });
}
