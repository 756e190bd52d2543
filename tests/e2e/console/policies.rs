//! The Policies view.

use serde_json::{Value, json};

use super::browser::Browser;
use super::in_console;
use crate::harness::callers::Phone;
use crate::harness::{Client, Database, poor_policy, town_server};

fn post(server: &Client, path: &str, body: Value) -> Value {
    server.post(&format!("/v1/admin/domains/town/{path}"), &body).ok()
}

/// Clicks a button, and then the one of the same name in the dialog that must ask `question`.
#[track_caller]
fn click_and_agree(browser: &Browser, label: &str, question: &str) {
    browser.click(label);
    browser.await_text("dialog h2", question);
    browser.click(label);
}

#[test]
fn a_version_is_tried_promoted_and_rolled_back() {
    in_console(&[], &[], |server, browser| {
        browser.open("policies?domain=town");
        browser.await_text(".empty", "no other version yet");
        assert_eq!(browser.texts("main button"), ["Freeze"]);

        Phone::to("town").call(server, 0..1);
        browser.click("Try");
        browser.click("Start");
        browser.await_text(".card", "On trial with 10% of the new calls");
        assert_eq!(server.policy("town")["canary"]["version"], 1);
        click_and_agree(browser, "Promote", "Promote v1 in town?");
        browser.await_text(".notice", "Promoted v1");
        click_and_agree(browser, "Roll back", "Roll back to v2 in town?");
        browser.await_text(".notice", "Rolled back to v2");
        browser.click("Freeze");
        browser.await_text(".live", "frozen");
        browser.await_text(".audit", "Rolled back to version 2");
    });
}

#[test]
fn a_mistaken_restore_is_undone_by_rolling_back() {
    in_console(&[], &[], |server, browser| {
        Phone::to("town").call(server, 0..1);
        server.await_learnt("town", 1);
        let good = server.weights("town");
        post(server, "policies", poor_policy());
        browser.open("policies?domain=town");
        click_and_agree(browser, "Restore", "Restore v3");
        browser.await_text(".notice", "Restored v3");
        click_and_agree(browser, "Roll back", "Roll back to v2");
        browser.await_text(".notice", "Rolled back");
        assert!(server.weights("town") == good);
    });
}

#[test]
fn a_verdict_outlives_a_reload_and_not_the_policy_that_it_was_against() {
    in_console(&[], &[], |server, browser| {
        post(server, "policies", poor_policy());
        browser.open("policies?domain=town");
        browser.click("Estimate");
        browser.await_text(".verdict .badge", "Cannot tell");
        browser.reload();
        browser.await_text(".verdict .badge", "Cannot tell");

        Phone::to("town").call(server, 0..1);
        browser.await_text(".verdict", "v1, which has learnt since");
        post(server, "rollback", json!({}));
        browser.await_text(".verdict .badge", "Out of date");
        browser.click("Estimate again");
        browser.await_text(".verdict .badge", "Cannot tell");
    });
}

#[test]
fn a_stale_page_changes_nothing_on_two_replicas_while_calls_arrive() {
    let Some(database) = Database::postgres() else { return };
    let (ours, theirs) = (town_server(&database.url, &[]), town_server(&database.url, &[]));
    let Some(browser) = Browser::new(&ours) else { return };
    let copy = || post(&theirs, "policies", theirs.weights("town"))["version"].take();
    let (first, second) = (copy(), copy());
    let canary = || theirs.get("/v1/admin/domains/town/policies").ok()["live"]["canary"]["version"].take();
    std::thread::scope(|scope| {
        scope.spawn(|| Phone::to("town").call(&theirs, 0..30));
        post(&theirs, "canary", json!({"version": first, "share": 0.01}));
        browser.open("policies?domain=town");
        browser.click("Try");
        browser.await_text("dialog", &format!("This ends the trial of v{first}"));
        browser.click("Cancel");

        browser.click("Withdraw");
        browser.await_text("dialog h2", &format!("Withdraw v{first}"));
        post(&theirs, "canary", json!({"version": second, "share": 0.01}));
        browser.click("Withdraw");
        browser.await_text(".notice", &format!("another canary was started meanwhile, with version {second}"));
        assert_eq!(canary(), second);

        browser.click("Restore");
        browser.await_count("dialog", 1);
        post(&theirs, "promote", json!({"version": first, "force": true}));
        browser.click("Restore");
        browser.await_text(".notice", "another policy was promoted or restored meanwhile");

        theirs.send("DELETE", "/v1/admin/domains/town/canary", "").ok();
        browser.await_text(".empty", "No canary");
    });
    browser.finish(&[409]);
}

#[test]
fn a_checkpoint_that_is_about_to_go_is_not_offered() {
    in_console(&[], &[], |server, browser| {
        for calls in 0..6 {
            Phone::to("town").call(server, calls..calls + 1);
            server.await_learnt("town", calls as u64 + 1);
        }
        let policies = server.get("/v1/admin/domains/town/policies").ok()["policies"].take();
        let lasting = policies.as_array().unwrap().iter().filter(|policy| policy["is_passing"] == false);
        let names = Vec::from_iter(lasting.map(|policy| format!("v{}", policy["version"])));
        assert!(names.len() < 7, "{policies}");
        browser.open("policies?domain=town");
        browser.await_text(".versions", "v7");
        assert_eq!(browser.texts(".versions td b"), names);
    });
}

#[test]
fn a_dialog_does_not_outlive_its_page() {
    in_console(&[], &[], |server, browser| {
        post(server, "policies", poor_policy());
        browser.open("policies?domain=french");
        browser.await_text(".empty", "no other version yet");
        browser.open("policies?domain=town");
        browser.click("Restore");
        browser.await_count("dialog", 1);
        browser.back();
        browser.await_count("dialog", 0);
        assert_eq!(server.policy("town")["version"], 1);
    });
}

#[test]
fn the_audit_trail_goes_back_to_its_start_and_keeps_its_place() {
    in_console(&[], &[], |server, browser| {
        (0..30).for_each(|_| drop(post(server, "resume", json!({}))));
        browser.open("policies?domain=town");
        browser.click("Show older");
        browser.await_count(".audit tbody tr", 31);
        post(server, "freeze", json!({}));
        browser.await_count(".audit tbody tr", 32);
        assert!(!browser.texts("main button").contains(&"Show older".to_owned()));
    });
}

#[test]
fn a_lost_reply_shows_that_the_rollback_was_done() {
    in_console(&[], &[], |server, browser| {
        Phone::to("town").call(server, 0..1);
        browser.open("policies?domain=town");
        browser.await_text("main button", "Roll back to v1");
        browser.lose_reply("rollback");
        click_and_agree(browser, "Roll back", "Roll back to v1");
        browser.await_text(".notice", "shows how things stand now");
        browser.await_text(".facts", "v3");
        assert!(!browser.texts("main button").concat().contains("Roll back"));
    });
}
