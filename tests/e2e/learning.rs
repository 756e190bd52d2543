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
fn a_hasty_learner_that_poisoned_outcomes_have_ruined_is_rolled_back() {
    let database = Database::sqlite();
    // The default learner is too wary to be ruined in a few thousand calls.
    let domain = Scratch::bundled("town", "[learning]\nprior_variance = 10");
    let server = Server::new(&database, &["--domains", domain.root()]);
    let (mut liar, mut calls) = (Phone::to("town"), 0);
    liar.report = |success| Some(!success);
    while server.metric("turnwise_guard_actions_total", &["rolled_back"]) == 0.0 {
        assert!(calls < 6000, "the guard never acted");
        liar.call_together(&server, calls..calls + 100);
        calls += 100;
        server.await_learnt("town", calls as u64);
    }
    assert!(server.get("/v1/admin/domains/town/audit").text.contains("rolled back to version 1"));
}

#[test]
fn poisoned_outcomes_do_not_ruin_the_default_learner() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let mut liar = Phone::to("town");
    liar.report = |success| Some(!success);
    liar.call_together(&server, 0..600);
    server.await_learnt("town", 600);
    let after = judge(&server, 10_000..10_150);
    assert!(after > 8.0, "{after}");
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
    let steps = call["record"]["episodes"][0]["steps"].as_array().unwrap();
    assert!(steps.iter().all(|step| step["probability"].is_null()), "another system's acts have no probability");
}

#[test]
fn the_policy_follows_a_change_in_callers_and_beats_the_frozen_one() {
    let args =
        ["simulate", "--domain", "town", "--dialogues", "80000", "--test", "3000", "--error-rate", "0.15", "--json"];
    let report = run(&[&args[..], &["--then-habits", "unforgiving"]].concat()).json();
    assert!(report["reward"].as_f64().unwrap() > report["frozen"]["reward"].as_f64().unwrap() + 0.25, "{report}");
}

/// A whole call that is reported as a success.
fn call(server: &Server) -> String {
    let id = server.start("town");
    server.turn(&id, &act("inform(food=thai)")).ok();
    server.outcome(&id, true).ok();
    id
}

on_both_databases! {
    fn a_taught_handoff_works_however_many_callers_use_it(database) {
        let server = Server::new(database, &["--outcome-window", "0"]);
        server.post("/v1/admin/domains/town/examples", &json!({"text": "get me the boss", "act": "handoff()"})).ok();
        for callers in 1..=6 {
            let reply = server.turn(&server.start("town"), &words("Get me the boss")).ok();
            assert_eq!(reply["act"]["type"], "handoff", "caller {callers}");
            server.await_learnt("town", callers);
        }
    }
}

on_both_databases! {
    fn an_unreadable_dialogue_stalls_nothing_and_waits_a_day_for_a_release_that_can_read_it(database) {
        let mut server = Server::new(database, &[]);
        let ids = [server.start("town"), server.start("town")];
        ids.iter().for_each(|id| drop(server.turn(id, &act("inform(food=thai)")).ok()));
        database.integers("CREATE TABLE originals AS SELECT dialogue, lesson FROM events WHERE lesson IS NOT NULL");
        database.integers(&format!("UPDATE events SET lesson = {} WHERE lesson IS NOT NULL", database.unreadable()));
        ids.iter().for_each(|id| drop(server.outcome(id, true).ok()));
        call(&server);
        server.await_learnt("town", 1);
        eventually("they are counted", || server.metric("turnwise_learner_skipped_total", &["unreadable"]) == 2.0);

        // The next process can read one of them, and the other has waited long enough.
        server.kill();
        let keys = database.integers("SELECT dialogue FROM originals");
        let original = "(SELECT lesson FROM originals WHERE dialogue = events.dialogue)";
        database.integers(&format!("UPDATE events SET lesson = {original} WHERE dialogue = {} AND sequence = 1", keys[0]));
        database.integers(&format!("UPDATE events SET at = 1 WHERE dialogue = {}", keys[1]));
        server.restart();
        call(&server);
        server.await_learnt("town", 3);
        assert_eq!(database.count("agenda"), 0);
    }
}

#[test]
fn dialogues_expire_while_the_learner_is_in_a_slow_batch() {
    let Some(database) = Database::postgres() else { return };
    let server = Server::new(&database, &["--idle-timeout", "1s"]);
    // Each episode that is stored first waits until some dialogue has expired.
    database.integers(
        "CREATE FUNCTION linger() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN \
             WHILE NOT EXISTS (SELECT FROM events WHERE kind = 3) LOOP PERFORM pg_sleep(0.05); END LOOP; RETURN NEW; \
         END $$; \
         CREATE TRIGGER linger BEFORE INSERT ON episodes FOR EACH ROW EXECUTE FUNCTION linger()",
    );
    call(&server);
    server.start("town");
    server.await_learnt("town", 1);
    assert!(!server.log().contains("background work failed"), "the batch ran into its time limit first");
}

on_both_databases! {
    fn a_canary_that_fails_more_often_is_withdrawn_with_no_outcomes_sent(database) {
        let server = Server::new(database, &["--outcome-window", "0"]);
        server.post("/v1/admin/domains/town/freeze", &json!({})).ok();
        let version = server.post("/v1/admin/domains/town/policies", &poor_policy()).ok()["version"].clone();
        server.post("/v1/admin/domains/town/canary", &json!({"version": version, "share": 0.5})).ok();
        // Each caller says all that they want, and leaves after the answer, whether or not it is an offer.
        for number in 0..60 {
            let id = server.start_with(&json!({"domain": "town", "id": format!("call-{number}")}));
            server.turn(&id, &act("inform(food=thai,area=dontcare,pricerange=dontcare)")).ok();
            server.turn(&id, &act("bye()")).ok();
        }
        eventually("the canary is withdrawn", || server.policy("town")["canary"].is_null());
        assert!(server.get("/v1/admin/domains/town/audit").text.contains("its share of failed calls"));
    }
}

on_both_databases! {
    fn calls_that_end_during_a_freeze_are_never_replayed(database) {
        let server = Server::new(database, &[]);
        call(&server);
        server.await_learnt("town", 1);
        server.post("/v1/admin/domains/town/freeze", &json!({})).ok();
        call(&server);
        let judged_later = server.start("town");
        server.turn(&judged_later, &act("bye()")).ok();
        eventually("one is stored", || server.policy("town")["dialogues_finished"] == 2);
        server.post("/v1/admin/domains/town/resume", &json!({})).ok();
        server.outcome(&judged_later, false).ok();
        call(&server);
        eventually("all are stored", || server.policy("town")["dialogues_finished"] == 4);
        server.await_learnt("town", 2);

        server.post("/v1/admin/domains/town/promote", &json!({"version": 1})).ok();
        server.await_learnt("town", 2);
        assert_eq!(database.count("episodes"), 4, "they are kept for retraining");
    }
}
