//! Retraining, and the registry.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::*;

on_both_databases! {
    fn a_retrained_policy_is_promoted_beside_a_live_server_and_a_bad_one_is_not(database) {
        let domain = Scratch::bundled("town", "[learning]\nbehaviour = \"rules\"\nrules_exploration = 0.25");
        let files = Scratch::with(&[("poor.json", &poor_policy().to_string())]);
        let (server, phone) = (Server::new(database, &["--domains", domain.root()]), Phone::to("town"));
        phone.call_together(&server, 0..40);
        server.await_learnt("town", 40);
        let early = run_on(database, &domain, &["retrain", "--promote"]).ok();
        assert!(early.contains("The log cannot tell") && early.contains("not promoted"), "{early}");

        phone.call_together(&server, 40..2800);
        let transitions = server.await_learnt("town", 2800)["transitions_learnt"].clone();
        let bad = run_on(database, &domain, &["retrain", "--promote", "--json", "--candidate", &files.path("poor.json")]).json();
        assert_eq!((&bad["promoted"], &bad["transitions"]), (&json!(false), &transitions), "{bad}");
        let poor = bad["version"].to_string();
        assert_eq!(run_on(database, &domain, &["policy", "compare", &poor, "--json"]).json()["verdict"], "worse");
        assert!(run_on(database, &domain, &["policy", "promote", &poor]).refusal().contains("It is worse than"));
        assert_eq!(run_on(database, &domain, &["retrain", "--json", "--until", "2020-01-01"]).json()["transitions"], 0);

        // Two at once, while calls go on.
        let retrain = || run_on(database, &domain, &["retrain", "--promote", "--json", "--report", &files.path("report.html")]).json();
        let reports: [Value; 2] = std::thread::scope(|scope| {
            let running = [scope.spawn(retrain), scope.spawn(retrain)];
            phone.call(&server, 2800..2860);
            running.map(|thread| thread.join().unwrap())
        });
        let promoted = reports.iter().find(|report| report["promoted"] == true).unwrap_or_else(|| panic!("{}", reports[0]));
        assert!(promoted["estimate"]["value"].as_f64() > promoted["estimate"]["logged"]["value"].as_f64(), "{promoted}");
        eventually("it is served", || reports.iter().any(|report| report["version"] == server.policy("town")["baseline"]));
        server.await_learnt("town", 2860);
        assert_eq!(files.read("report.html").matches("<svg").count(), 2);
    }
}

on_both_databases! {
    fn the_registry_promotes_rolls_back_freezes_and_resumes(database) {
        let (domain, files) = (Scratch::bundled("town", ""), Scratch::with(&[("poor.json", &poor_policy().to_string())]));
        let (server, phone) = (Server::new(database, &[]), Phone::to("town"));
        let policy = |args: &[&str]| run_on(database, &domain, &[&["policy"], args].concat());
        phone.call_together(&server, 0..20);
        server.await_learnt("town", 20);
        let good = server.weights("town");
        assert_eq!(policy(&["export"]).json(), good);

        let version = policy(&["import", &files.path("poor.json"), "--json"]).json()["version"].to_string();
        policy(&["promote", &version, "--force"]).ok();
        eventually("it is served", || server.policy("town")["origin"] == "imported");
        server.post("/v1/admin/domains/town/rollback", &json!({})).ok();
        assert!(server.weights("town") == good);

        server.post("/v1/admin/domains/town/freeze", &json!({})).ok();
        phone.call(&server, 20..25);
        eventually("they are stored", || server.policy("town")["dialogues_finished"] == 25);
        policy(&["resume"]).ok();
        eventually("it learns again", || server.policy("town")["frozen"] == false);
        assert!(server.weights("town") == good);
        phone.call(&server, 25..26);
        server.await_learnt("town", 21);
        assert!(policy(&["list"]).ok().contains("live") && policy(&["show", "99999"]).refusal().contains("no version 99999"));
    }
}

#[test]
fn what_was_made_under_other_features_is_left_out_and_counted() {
    let (database, domain) = (Database::sqlite(), Scratch::bundled("town", ""));
    let mut server = Server::new(&database, &["--domains", domain.root()]);
    Phone::to("town").call(&server, 0..5);
    server.await_learnt("town", 5);
    let (learnt, plain) = (server.weights("town"), domain.read("domain.toml"));
    server.kill();

    domain.write("domain.toml", &format!("{plain}[form.guests]\ntype = \"number\""));
    server.restart();
    assert_eq!(
        (&server.policy("town")["origin"], &server.policy("town")["features"]),
        (&json!("start"), &json!("search/1+form/1"))
    );
    let report = run_on(&database, &domain, &["retrain", "--json"]).json();
    assert_eq!((&report["transitions"], &report["left_out"]), (&json!(0), &json!(5)));
    assert!(
        server
            .post("/v1/admin/domains/town/policies", &learnt)
            .problem(422, "invalid_request")
            .contains("features search/1,")
    );

    domain.write("domain.toml", &plain);
    server.restart();
    assert!(server.weights("town") == learnt, "going back finds what was learnt");
}

on_both_databases! {
    fn stored_rewards_on_another_scale_count_as_plain_successes_and_failures(database) {
        let (server, domain) = (Server::new(database, &[]), Scratch::bundled("town", ""));
        Phone::to("town").call_together(&server, 0..40);
        server.await_learnt("town", 40);
        let what_the_log_teaches = || {
            let estimate = run_on(database, &domain, &["retrain", "--json"]).json()["estimate"]["fitted_q"]["candidate"].clone();
            server.post("/v1/admin/domains/town/promote", &json!({"version": 1, "force": true})).ok();
            server.await_learnt("town", 40);
            (estimate, server.get("/v1/admin/domains/town/progress").ok(), server.weights("town"))
        };
        let sound = what_the_log_teaches();
        database.integers("UPDATE episodes SET bonus = CASE WHEN bonus > 0 THEN 4500 ELSE -1000000 END");
        assert!(what_the_log_teaches() == sound);
    }
}

on_both_databases! {
    fn an_unreadable_episode_is_left_out_of_replay_and_retraining_and_counted(database) {
        let (server, domain) = (Server::new(database, &[]), Scratch::bundled("town", ""));
        Phone::to("town").call(&server, 0..5);
        server.await_learnt("town", 5);
        database.integers(&format!("UPDATE episodes SET body = {} WHERE number = 2", database.unreadable()));
        let report = run_on(database, &domain, &["retrain", "--json"]).json();
        assert_eq!((&report["dialogues"], &report["unreadable"]), (&json!(4), &json!(1)));
        server.get("/v1/admin/domains/town/progress").ok();
        server.post("/v1/admin/domains/town/promote", &json!({"version": 1})).ok();
        server.await_learnt("town", 4);
        eventually("it is counted", || server.metric("turnwise_learner_skipped_total", &["unreadable"]) == 1.0);
    }
}

#[test]
fn a_policy_that_fails_simulated_callers_is_not_promoted_whatever_the_log_says() {
    let (database, domain) = (Database::sqlite(), Scratch::bundled("town", ""));
    let files = Scratch::with(&[("poor.json", &poor_policy().to_string())]);
    let server = Server::new(&database, &[]);
    let version = server.post("/v1/admin/domains/town/policies", &poor_policy()).ok()["version"].clone();
    let promote = |force| server.post("/v1/admin/domains/town/promote", &json!({"version": version, "force": force}));
    assert!(promote(false).problem(409, "refused").contains("for the starting policy"));

    // Once it is live and frozen, the log can only find it no worse than itself.
    promote(true).ok();
    server.post("/v1/admin/domains/town/freeze", &json!({})).ok();
    Phone::to("town").call_together(&server, 0..110);
    eventually("they are stored", || server.policy("town")["dialogues_finished"] == 110);
    server.post("/v1/admin/domains/town/resume", &json!({})).ok();
    let args = ["retrain", "--promote", "--json", "--candidate", &files.path("poor.json")];
    let report = run_on(&database, &domain, &args).json();
    assert_eq!((&report["estimate"]["verdict"], &report["promoted"]), (&json!("no_worse"), &json!(false)), "{report}");
    assert!(report["decision"].as_str().unwrap().contains("for the starting policy"), "{report}");
}
