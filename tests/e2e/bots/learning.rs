//! Each run of a task is an episode of that task.

use super::*;

fn episodes(database: &Database, task: &str, outcome: &str) -> i64 {
    database.count(&format!("episodes WHERE domain = 'clinic.{task}' AND outcome = '{outcome}'"))
}

on_both_databases! {
    fn each_run_is_learnt_once_by_its_task_across_kills_and_can_be_retrained(database) {
        let mut server = serve(database, &[]);
        for _ in 0..3 {
            let id = booked(&server);
            server.restart();
            finish(&server, server.turn(&id, &act("start(task=book)")).ok());
            server.outcome(&id, true).ok();
            server.restart();
        }
        server.await_learnt("clinic.book", 6);
        server.await_learnt("clinic.patient", 3);
        assert_eq!((episodes(database, "book", "success"), database.count("episodes")), (6, 9));
        assert_eq!(server.policy("clinic.move")["version"], 1);

        let folder = Scratch::copy_of(PLAIN_CLINIC, "");
        let run = |args: &[&str]| run_on_clinic(database, &folder, args);
        let all = run(&["retrain", "--json"]).json();
        assert_eq!(all["tasks"]["book"]["transitions"], server.policy("clinic.book")["transitions_learnt"]);
        assert_eq!(all["tasks"]["move"]["transitions"], 0);
        let one = run(&["retrain", "--task", "patient", "--json"]).json();
        assert_eq!(one["transitions"], all["tasks"]["patient"]["transitions"]);
        let versions = run(&["policy", "list", "--task", "patient", "--json"]).json();
        assert_eq!((&versions[0]["origin"], &versions[0]["version"]), (&json!("retrained"), &one["version"]));
        for args in [&["policy", "freeze"][..], &["policy", "list", "--task", "pay"]] {
            assert!(run(args).refusal().contains("patient, book, move"));
        }
    }
}

on_both_databases! {
    fn a_late_outcome_amends_only_the_run_whose_outcome_was_unknown(database) {
        let server = serve(database, &["--outcome-window", "0"]);
        let id = server.start("clinic");
        finish(&server, server.turn(&id, &act("start(task=book)")).ok());
        server.turn(&id, &act("start(task=cancel)")).ok();
        let offered_again = finish(&server, server.turn(&id, &words("next Tuesday")).ok());
        assert_eq!(said(&offered_again), "confirm(task=book)");
        server.turn(&id, &act("negate()")).ok();
        assert_eq!(server.turn(&id, &act("bye()")).ok()["done"], true);
        eventually("the runs are episodes", || episodes(database, "book", "unknown") == 1);

        assert_eq!(server.outcome(&id, false).ok()["late"], true);
        eventually("the run is amended", || episodes(database, "book", "failure") == 1);
        assert_eq!([episodes(database, "patient", "success"), episodes(database, "cancel", "success")], [1, 1]);
        assert_eq!(database.count("episodes"), 3);
        let book = "domain=\"clinic.book\"";
        assert_eq!(server.metric("turnwise_outcomes_total", &[book, "failure", "late"]), 1.0);
        assert_eq!(server.metric("turnwise_reward_count", &[book]), 1.0);
    }
}

#[test]
fn a_frozen_task_holds_up_no_other_and_a_canary_is_its_tasks_alone() {
    let database = Database::sqlite();
    let server = serve(&database, &[]);
    let admin = |path: &str, body: &Value| server.post(&format!("/v1/admin/domains/clinic.book/{path}"), body).ok();
    let canary = admin("policies", &server.weights("clinic.book"))["version"].clone();
    admin("canary", &json!({"version": canary, "share": 0.5}));
    admin("freeze", &json!({}));
    let held_by_canary = |task: &str| server.metric("turnwise_outcomes_total", &[task, "arm=\"canary\""]);
    for number in 0..8 {
        let id = server.start_with(&json!({"domain": "clinic", "id": format!("call-{number}")}));
        finish(&server, finish(&server, server.turn(&id, &act("start(task=book)")).ok()));
        server.outcome(&id, true).ok();
    }
    server.await_learnt("clinic.patient", 8);
    eventually("the frozen task has its episodes", || server.policy("clinic.book")["dialogues_finished"] == 8);
    let book = server.policy("clinic.book");
    assert_eq!(book["dialogues_learnt"], 0);
    assert!(held_by_canary("clinic.book") > 0.0 && held_by_canary("clinic.patient") == 0.0);
    assert_eq!(book["canary"]["arms"]["canary"]["dialogues"], held_by_canary("clinic.book"));
}
