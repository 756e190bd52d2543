//! How dialogues end: by an outcome, by inference, or by expiry.

use std::time::Duration;

use serde_json::json;

use crate::harness::*;

fn hold(server: &Server, acts: &[&str]) -> String {
    let id = server.start("town");
    acts.iter().for_each(|notation| drop(server.turn(&id, &act(notation)).ok()));
    id
}

on_both_databases! {
    fn an_outcome_twice_after_a_restart_late_or_never_is_learnt_once(database) {
        let mut server = Server::new(database, &["--outcome-window", "200ms"]);
        let (twice, after_restart) = (hold(&server, &["inform(food=thai)"]), hold(&server, &["inform(food=thai)"]));
        assert_eq!(server.outcome(&twice, true).text, server.outcome(&twice, true).text);
        server.outcome(&twice, false).problem(409, "outcome_conflict");
        server.turn(&twice, &act("hello()")).problem(409, "dialogue_ended");
        server.restart();
        server.outcome(&twice, true).ok();
        server.post(&format!("/v1/dialogues/{after_restart}/outcome"), &json!({"reward": 12.5})).ok();

        let (late, never) = (hold(&server, &["request(name=\"nowhere\")", "handoff()"]), hold(&server, &["hello()", "handoff()"]));
        server.await_learnt("town", 4);
        assert_eq!(server.dialogue(&never)["outcome"], json!({"outcome": "failure", "bonus": 0.0, "source": "inferred"}));
        assert_eq!(server.outcome(&late, true).ok()["late"], true);
        eventually("the late outcome is kept", || database.count("episodes WHERE outcome = 'success' AND bonus = 20") == 2);
        assert_eq!((database.count("episodes"), database.count("episodes WHERE bonus = 12.5")), (4, 1));
        assert_eq!(server.policy("town")["dialogues_learnt"], 4);
        assert_eq!(server.metric("turnwise_outcomes_total", &["source=\"late\""]), 1.0);
    }
}

on_both_databases! {
    fn an_active_dialogue_lives_and_an_idle_one_expires_once(database) {
        let server = Server::new(database, &["--idle-timeout", "2s", "--outcome-window", "0"]);
        let (idle, active) = (hold(&server, &["hello()"]), server.start("town"));
        for _ in 0..30 {
            std::thread::sleep(Duration::from_millis(200));
            server.turn(&active, &act("inform(area=north)")).ok();
        }
        server.outcome(&active, true).ok();
        assert_eq!(server.await_learnt("town", 2)["transitions_learnt"], 31);
        server.turn(&idle, &act("hello()")).problem(409, "dialogue_expired");
        assert_eq!(server.dialogue(&idle)["outcome"]["outcome"], "failure", "they left with no offer");
        assert_eq!(database.count("events WHERE kind = 3"), 1);
    }
}

#[test]
fn expiry_during_our_own_outage_is_no_failure() {
    let database = Database::sqlite();
    let id = hold(&Server::new(&database, &[]), &["hello()"]);
    let server = Server::new(&database, &["--idle-timeout", "1ms", "--outcome-window", "0"]);
    database.integers("UPDATE agenda SET due = 1");
    eventually("it has an outcome", || !server.dialogue(&id)["outcome"].is_null());
    assert_eq!(server.dialogue(&id)["outcome"]["outcome"], "unknown");
}

#[test]
fn a_dialogue_that_is_not_to_be_learnt_from_teaches_nothing() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start_with(&json!({"domain": "town", "learn": false}));
    let reply = server.post(&format!("/v1/dialogues/{id}/turns?explain=true"), &act("inform(food=thai)")).ok();
    assert!(reply["candidates"].as_array().unwrap().iter().any(|candidate| candidate["probability"] == 1.0));
    server.outcome(&id, true).ok();
    eventually("the learner has seen it", || database.count("agenda") == 0);
    assert_eq!((database.count("episodes"), &server.policy("town")["version"]), (0, &json!(1)));
}

#[test]
fn an_imported_reward_on_another_scale_is_refused() {
    let (database, domain) = (Database::sqlite(), Scratch::bundled("town", ""));
    let call = |reward: i32| {
        let turn = json!({"said": "hello()", "input": act("inform(food=thai)")});
        json!({"id": reward.to_string(), "turns": [turn], "outcome": {"reward": reward}})
    };
    let files = Scratch::with(&[("calls.jsonl", &format!("{}\n{}\n", call(4500), call(60)))]);
    let ran = run_on(&database, &domain, &["import", &files.path("calls.jsonl")]);
    assert!((ran.stdout + &ran.stderr).contains("a number from -60 to 60"));
    assert_eq!((database.count("episodes"), database.count("episodes WHERE bonus = 60")), (1, 1));
}

on_both_databases! {
    fn an_unreadable_dialogue_gives_up_its_place_among_the_overdue(database) {
        let server = Server::new(database, &[]);
        server.start("town");
        database.integers(&format!("UPDATE events SET head = {}", database.unreadable()));
        database.integers("UPDATE agenda SET due = 1");
        eventually("it is put off", || database.count("agenda WHERE due > (SELECT now FROM clock)") == 1);
    }
}

#[test]
fn a_sent_reward_on_another_scale_is_refused_and_the_right_one_can_follow() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = hold(&server, &["inform(food=thai)"]);
    let send = |reward: f64| server.post(&format!("/v1/dialogues/{id}/outcome"), &json!({"reward": reward}));
    for reward in [4500.0, -61.0] {
        assert!(send(reward).problem(422, "invalid_request").contains("a number from -60 to 60"));
    }
    send(60.0).ok();
}
