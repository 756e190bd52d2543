//! Online learning through the API, and the guard on it.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::*;

fn judge(server: &Server, numbers: std::ops::Range<usize>) -> f64 {
    let mut phone = Phone::to("town");
    phone.learn = false;
    phone.call_together(server, numbers)
}

on_both_databases! {
    fn from_a_poor_policy_reward_rises(database) {
        let domain = Scratch::bundled("town", "");
        domain.write("policy.json", &poor_policy().to_string());
        let server = Server::new(database, &["--domains", domain.root()]);
        let before = judge(&server, 1000..1060);
        for round in 0..4 {
            Phone::to("town").call_together(&server, 50 * round..50 * round + 50);
            server.await_learnt("town", 50 * round as u64 + 50);
        }
        let after = judge(&server, 2000..2150);
        assert!(after > before + 8.0 && after > 10.0, "{before} then {after}");
        assert!(server.metric("turnwise_learner_innovation", &[]) > 0.0 && server.metric("turnwise_learner_uncertainty", &[]) > 0.0);
    }
}

#[test]
fn poisoned_outcomes_cannot_ruin_the_live_policy_for_long() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let (mut liar, mut calls) = (Phone::to("town"), 0);
    liar.report = |success| Some(!success);
    while server.metric("turnwise_guard_actions_total", &["rolled_back"]) == 0.0 {
        assert!(calls < 6000, "the guard never acted");
        liar.call_together(&server, calls..calls + 100);
        calls += 100;
        server.await_learnt("town", calls as u64);
    }
    assert!(server.get("/v1/admin/domains/town/audit").text.contains("rolled back to version 1"));
    let after = judge(&server, 10_000..10_150);
    assert!(after > 8.0, "{after} after {calls} poisoned calls");
}

on_both_databases! {
    fn a_canary_keeps_its_dialogues_and_is_withdrawn_when_clearly_worse(database) {
        let server = Server::new(database, &[]);
        let version = server.post("/v1/admin/domains/town/policies", &poor_policy()).ok()["version"].clone();
        server.post("/v1/admin/domains/town/canary", &json!({"version": version, "share": 0.4})).ok();
        Phone::to("town").call_together(&server, 0..40);
        eventually("the canary is withdrawn", || server.policy("town")["canary"].is_null());
        let dialogues: Vec<Value> = (0..8).map(|number| server.dialogue(&format!("call-{number}"))).collect();
        assert!(dialogues.iter().any(|dialogue| dialogue["arm"] == "canary") && dialogues.iter().any(|dialogue| dialogue["arm"] == "live"));
        for dialogue in dialogues {
            assert!(dialogue["turns"].as_array().unwrap().iter().take(3).all(|turn| (turn["policy"] == version) == (dialogue["arm"] == "canary")));
        }
        assert!(server.metric("turnwise_reward_count", &["arm=\"canary\""]) > 0.0);
        assert!(server.get("/v1/admin/domains/town/audit").text.contains("withdrew canary"));
    }
}

#[test]
fn in_shadow_mode_the_belief_and_the_learner_follow_what_was_really_said() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start("town");
    let exchanges = [
        ("hello()", "bye()"),
        ("request(music)", "inform(=jazz)"),
        ("sing()", "ack()"),
        ("confirm(area=NORTH)", "affirm()"),
    ];
    for (said, heard) in exchanges {
        let mut turn = act(heard);
        turn["said"] = said.into();
        server.turn(&id, &turn).ok();
    }
    let belief = server.dialogue(&id)["belief"].clone();
    assert!(belief["music"]["jazz"].as_f64() > Some(0.8) && belief["area"]["north"].as_f64() > Some(0.8), "{belief}");
    server.outcome(&id, true).ok();
    assert_eq!(server.await_learnt("town", 1)["transitions_learnt"], 3, "sing() has no counterpart");
    let call = run(&["export", "--domain", "town", "--database", &database.url]).json();
    let steps = call["record"]["transitions"]["episode"]["steps"].as_array().unwrap();
    assert!(steps.iter().all(|step| step["probability"].is_null()), "another system's acts have no probability");
}

#[test]
fn the_policy_follows_a_change_in_callers_and_beats_the_frozen_one() {
    let args =
        ["simulate", "--domain", "town", "--dialogues", "30000", "--test", "3000", "--error-rate", "0.15", "--json"];
    let report = run(&[&args[..], &["--then-habits", "unforgiving"]].concat()).json();
    assert!(report["reward"].as_f64().unwrap() > report["frozen"]["reward"].as_f64().unwrap() + 0.5, "{report}");
}
