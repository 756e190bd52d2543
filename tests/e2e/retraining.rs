//! Retraining, the registry, and dialogues in and out.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::*;
use crate::learning::poor_policy;

fn on(database: &Database, domain: &Scratch, args: &[&str]) -> Ran {
    run(&[args, &["--domain", "town", "--database", &database.url, "--domains", domain.root()]].concat())
}

on_both_databases! {
    fn a_retrained_policy_is_promoted_beside_a_live_server_and_a_bad_one_is_not(database) {
        let domain = Scratch::bundled("town", "[learning]\nbehaviour = \"rules\"\nrules_exploration = 0.25");
        let files = Scratch::with(&[("poor.json", &poor_policy().to_string())]);
        let (server, phone) = (Server::new(database, &["--domains", domain.root()]), Phone::to("town"));
        phone.call_together(&server, 0..40);
        server.await_learnt("town", 40);
        let early = on(database, &domain, &["retrain", "--promote"]).ok();
        assert!(early.contains("The log cannot tell") && early.contains("not promoted"), "{early}");

        phone.call_together(&server, 40..1200);
        let transitions = server.await_learnt("town", 1200)["transitions_learnt"].clone();
        let bad = on(database, &domain, &["retrain", "--promote", "--json", "--candidate", &files.path("poor.json")]).json();
        assert_eq!((&bad["promoted"], &bad["transitions"]), (&json!(false), &transitions), "{bad}");
        let poor = bad["version"].to_string();
        assert_eq!(on(database, &domain, &["policy", "compare", &poor, "--json"]).json()["verdict"], "worse");
        assert!(on(database, &domain, &["policy", "promote", &poor]).refusal().contains("It is worse than"));
        assert_eq!(on(database, &domain, &["retrain", "--json", "--until", "2020-01-01"]).json()["transitions"], 0);

        // Two at once, while calls go on.
        let retrain = || on(database, &domain, &["retrain", "--promote", "--json", "--report", &files.path("report.html")]).json();
        let reports: [Value; 2] = std::thread::scope(|scope| {
            let running = [scope.spawn(retrain), scope.spawn(retrain)];
            phone.call(&server, 1200..1260);
            running.map(|thread| thread.join().unwrap())
        });
        let promoted = reports.iter().find(|report| report["promoted"] == true).unwrap_or_else(|| panic!("{}", reports[0]));
        assert!(promoted["estimate"]["value"].as_f64() > promoted["estimate"]["logged"]["value"].as_f64(), "{promoted}");
        eventually("it is served", || reports.iter().any(|report| report["version"] == server.policy("town")["baseline"]));
        server.await_learnt("town", 1260);
        assert_eq!(files.read("report.html").matches("<svg").count(), 2);
    }
}

on_both_databases! {
    fn the_registry_promotes_rolls_back_freezes_and_resumes(database) {
        let (domain, files) = (Scratch::bundled("town", ""), Scratch::with(&[("poor.json", &poor_policy().to_string())]));
        let (server, phone) = (Server::new(database, &[]), Phone::to("town"));
        let policy = |args: &[&str]| on(database, &domain, &[&["policy"], args].concat());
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

on_both_databases! {
    fn export_then_import_loses_nothing_and_twice_adds_nothing(database) {
        let (first, domain, files) = (Database::sqlite(), Scratch::bundled("town", ""), Scratch::with(&[]));
        let server = Server::new(&first, &[]);
        Phone::to("town").call(&server, 0..6);
        server.await_learnt("town", 6);
        assert_eq!(server.send("DELETE", "/v1/dialogues/call-0", "").status, 204);
        let open = server.start("town");
        server.turn(&open, &words("thai food")).ok();

        let exported = on(&first, &domain, &["export"]).ok();
        on(&first, &domain, &["export", "--out", &files.path("calls.jsonl.gz")]).ok();
        let import = || on(database, &domain, &["import", "--json", &files.path("calls.jsonl.gz")]).json();
        assert_eq!((&import()["imported"], &import()["already_there"]), (&json!(7), &json!(7)));
        assert!(on(database, &domain, &["export"]).ok() == exported);

        let copy = Server::new(database, &[]);
        assert_eq!(copy.dialogue("call-3"), server.dialogue("call-3"));
        assert_eq!(copy.turn(&open, &words("in the north")).ok()["turn"], 2);
        copy.await_learnt("town", 6);
    }
}

#[test]
fn a_bad_record_is_reported_by_line_and_the_rest_are_imported() {
    let turn = |said: &str, text: &str| json!({"said": said, "input": words(text)});
    let call = |id: &str| json!({"id": id, "outcome": "success", "turns": [turn("hello()", "thai"), turn("upsell()", "no"), turn("request(area)", "north")]});
    let lines = format!("{}\n\n{{\"id\": 7}}\n{}\nnot json\n", call("a"), call("b"));
    let (database, domain, files) =
        (Database::sqlite(), Scratch::bundled("town", ""), Scratch::with(&[("log.jsonl", &lines)]));
    let ran = on(&database, &domain, &["import", &files.path("log.jsonl")]);
    assert!(
        ran.stdout.contains("Imported 2 dialogues") && ran.stdout.contains("33.3% of the system's 6 acts"),
        "{}",
        ran.stdout
    );
    let errors = ran.refusal();
    assert!(errors.contains("log.jsonl:3: id: invalid type") && errors.contains("log.jsonl:5:"), "{errors}");
    assert_eq!(on(&database, &domain, &["retrain", "--json"]).json()["transitions"], 4);

    files.write("log.jsonl", &call("a").to_string().replace("north", "south"));
    assert!(
        on(&database, &domain, &["import", &files.path("log.jsonl")])
            .refusal()
            .contains("log.jsonl:1: id: another dialogue")
    );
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
    let report = on(&database, &domain, &["retrain", "--json"]).json();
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
