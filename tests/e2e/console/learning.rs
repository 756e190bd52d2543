//! The Learning view.

use serde_json::json;

use super::in_console;
use crate::harness::callers::Phone;
use crate::harness::{Client, act, eventually};

/// Holds calls until the live policy has taken `wanted`, and gives their ids. `finish` hears whether it took each.
fn call_until_live_has(server: &Client, wanted: usize, finish: impl Fn(&str, bool)) -> Vec<String> {
    let mut ids = Vec::new();
    while ids.len() < wanted {
        let id = server.start("town");
        server.turn(&id, &act("inform(food=Thai)")).ok();
        let is_live = server.dialogue(&id)["arm"] == "live";
        finish(&id, is_live);
        ids.extend(is_live.then_some(id));
    }
    ids
}

#[test]
fn learning_draws_its_curves_as_calls_finish() {
    in_console(&[], &[], |server, browser| {
        browser.open("learning?domain=town");
        browser.await_text(".empty", "finished no call yet");
        browser.await_text(".strips", "pricerange");
        browser.await_text(".page > header", "Reward is");
        browser.await_text(".card", "A score says");

        Phone::to("town").call_together(server, 0..20);
        browser.await_count(".three .dot", 3 * 2);
        browser.await_text(".legend", "Offer");
        browser.click("The figures as a table");
        browser.await_text("tbody", "11 to 20");

        browser.click("french");
        browser.await_text(".empty", "confirms nothing");
    });
}

#[test]
fn learning_says_what_it_has_earned_once_there_are_calls_enough() {
    in_console(&[], &[], |server, browser| {
        Phone::to("town").call_together(server, 0..8);
        browser.open("learning?domain=town");
        browser.await_text(".earned", "Too few calls to tell.");
        Phone::to("town").call_together(server, 8..160);
        browser.await_text(".earned", "No clear difference yet");
        browser.await_text(".earned + table", "Known failures in 100 calls");
    });
}

#[test]
fn unknown_outcomes_are_not_shown_as_failure_and_late_ones_appear() {
    in_console(&["--outcome-window", "0s"], &[], |server, browser| {
        // While frozen, the live policy takes every call, and no new version tells the page to look again.
        server.post("/v1/admin/domains/town/freeze", &json!({})).ok();
        call_until_live_has(server, 1, |id, _| drop(server.outcome(id, false).ok()));
        let unknown = call_until_live_has(server, 9, |id, _| {
            server.turn(id, &act("inform(food=Thai,area=dontcare,pricerange=dontcare)")).ok();
            server.turn(id, &act("bye()")).ok();
        });
        eventually("they are stored", || server.policy("town")["dialogues_finished"] == 10);
        browser.open("learning?domain=town");
        browser.await_text(".three .card", "10 recent calls, 9 with no known outcome");
        assert_eq!(browser.texts(".headline b")[..2], ["Not known"; 2]);

        unknown.iter().for_each(|id| drop(server.outcome(id, true).ok()));
        browser.await_text(".headline b", "90%");
    });
}

#[test]
fn the_curves_leave_out_the_calls_of_the_baseline_and_the_canary() {
    in_console(&[], &[], |server, browser| {
        server.post("/v1/admin/domains/town/canary", &json!({"version": 1, "share": 0.3})).ok();
        call_until_live_has(server, 15, |id, is_live| drop(server.outcome(id, is_live).ok()));
        let calls = server.metric("turnwise_outcomes_total", &[]);
        eventually("they are stored", || server.policy("town")["dialogues_finished"].as_f64() == Some(calls));
        browser.open("learning?domain=town");
        browser.await_text(".headline b", "100%");
        assert_eq!(browser.texts("details td[data-label=Failed]").concat().replace('0', ""), "");
    });
}
