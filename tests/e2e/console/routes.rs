//! The routes that the console is served by, and the insight routes behind it.

use serde_json::{Value, json};
use turnwise::assemble::Agent;
use turnwise::domain::Folder;

use super::column;
use crate::harness::{Client, Database, Server, act, words};

fn town(server: &Client, path: &str) -> Value {
    server.get(&format!("/v1/admin/domains/town/{path}")).ok()
}

#[test]
fn the_console_is_served_under_a_strict_policy() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--admin-keys", "for-operators"]);
    for (path, media_type) in [("/", "text/html"), ("/console/main.js", "text/javascript")] {
        let headers = server.get(path).headers;
        assert!(headers["content-type"].to_str().unwrap().starts_with(media_type));
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"), "{policy}");
        assert!(!policy.contains("unsafe"), "{policy}");
    }
    server.get("/console/tsconfig.json").problem(404, "not_found");
}

on_both_databases! {
    fn dialogues_are_found_by_outcome_date_and_policy(database) {
        let server = Server::new(database, &[]);
        server.start("appointments");
        for (learnt, id, success) in [(1, "won", true), (2, "lost", false)] {
            server.start_with(&json!({"domain": "town", "id": id}));
            server.turn(id, &act("inform(food=Thai)")).ok();
            server.outcome(id, success).ok();
            server.await_learnt("town", learnt);
        }
        server.start_with(&json!({"domain": "town", "id": "going"}));
        let found = |query: &str| column(&town(&server, &format!("dialogues?{query}"))["dialogues"], "id");

        let all = town(&server, "dialogues")["dialogues"].take();
        assert_eq!((column(&all, "id"), column(&all, "turns")), (json!(["going", "lost", "won"]), json!([0, 1, 1])));
        assert_eq!(all[1]["opening"]["hypotheses"][0]["score"], 1.0);
        assert_eq!((found("outcome=failure"), found("outcome=open")), (json!(["lost"]), json!(["going"])));
        let middle = all[1]["started_at"].as_str().unwrap();
        assert_eq!(found(&format!("since={middle}")), json!(["going", "lost"]));
        assert_eq!(found(&format!("until={middle}")), json!(["won"]));
        assert_eq!(found("max_policy=1&outcome=success"), json!(["won"]));
        assert_eq!(found("min_policy=4"), json!([]));
        for field in ["outcome=fine", "limit=0", "cursor=x"] {
            let detail = server.get(&format!("/v1/admin/domains/town/dialogues?{field}")).problem(422, "invalid_request");
            assert!(detail.starts_with(field.split('=').next().unwrap()), "{detail}");
        }
    }
}

on_both_databases! {
    fn paging_skips_nothing_and_a_rare_outcome_is_reached_in_bounded_steps(database) {
        let server = Server::new(database, &[]);
        // Seven to a millisecond, so that pages end among ties.
        database.integers(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 10050) \
             INSERT INTO dialogues (key, id, domain, policy, started_at, stored_at, outcome) \
             SELECT n, 'd' || n, 'town', 1, now + n / 7, now + n / 7, \
             CASE WHEN n = 50 THEN 'failure' ELSE 'success' END FROM numbers, clock",
        );
        let two_pages = |query: &str| {
            let first = town(&server, &format!("dialogues?{query}"));
            let second = town(&server, &format!("dialogues?{query}&cursor={}", first["next"].as_str().unwrap()));
            json!([column(&first["dialogues"], "id"), column(&second["dialogues"], "id"), second["next"].is_null()])
        };
        assert_eq!(two_pages("limit=2"), json!([["d10050", "d10049"], ["d10048", "d10047"], false]));
        assert_eq!(two_pages("outcome=failure"), json!([[], ["d50"], true]));
    }
}

on_both_databases! {
    fn a_missed_sentence_is_listed_until_it_is_taught_or_erased(database) {
        let server = Server::new(database, &[]);
        let say = |sentence| {
            let id = server.start("town");
            server.turn(&id, &words(sentence)).ok();
            id
        };
        let [.., last] = ["zorblax", "zorblax", "a cheap hotel", "quuxle"].map(say);
        let missed = town(&server, "missed")["sentences"].take();
        assert_eq!((column(&missed, "text"), column(&missed, "count")), (json!(["zorblax", "quuxle"]), json!([2, 1])));
        assert_eq!(server.get("/v1/admin/domains/french/missed").ok()["sentences"], json!([]));

        server.post("/v1/admin/domains/town/examples", &json!({"text": "Zorblax!", "act": "affirm()"})).ok();
        server.send("DELETE", &format!("/v1/dialogues/{last}"), "").ok();
        assert_eq!(town(&server, "missed")["sentences"], json!([]));
    }
}

on_both_databases! {
    fn progress_gives_the_means_of_the_finished_dialogues(database) {
        let server = Server::new(database, &[]);
        assert_eq!(town(&server, "progress")["periods"], json!([]));
        for (learnt, turns, success) in [(1, 1, true), (2, 3, false)] {
            let id = server.start("town");
            (0..turns).for_each(|_| drop(server.turn(&id, &act("inform(food=Thai)")).ok()));
            server.outcome(&id, success).ok();
            server.await_learnt("town", learnt);
        }
        let means = |path| {
            let period = town(&server, path)["periods"][0].take();
            let shares = period["acts"].as_object().unwrap().values().map(|share| share.as_f64().unwrap());
            assert!((shares.sum::<f64>() - 1.0).abs() < 1e-9, "{period}");
            ["dialogues", "success", "reward", "turns"].map(|name| period[name].as_f64().unwrap())
        };
        assert_eq!(means("progress"), [2.0, 0.5, 8.0, 2.0]);
        assert_eq!(means("progress?last=1"), [1.0, 0.0, -3.0, 3.0]);
        server.get("/v1/admin/domains/town/progress?last=0").problem(422, "invalid_request");
    }
}

on_both_databases! {
    fn the_threshold_follows_the_live_policy_and_probing_stores_nothing(database) {
        let server = Server::new(database, &[]);
        let layout = Agent::load(Folder::locate("town").unwrap()).unwrap().layout().clone();
        let confirm = layout.kinds.iter().position(|(kind, _)| *kind == "confirm").unwrap();
        let threshold_when_confirming_is_worth = |worth: f64| {
            let mut file = server.weights("town");
            // A kind's second feature is the constant 1.
            file["parameters"]["mean"][layout.offset(confirm) + 1] = worth.into();
            let version = server.post("/v1/admin/domains/town/policies", &file).ok()["version"].take();
            server.post("/v1/admin/domains/town/promote", &json!({"version": version, "force": true})).ok();
            town(&server, "thresholds")["slots"][0]["threshold"].as_f64()
        };
        assert!(threshold_when_confirming_is_worth(100.0) > Some(0.5));
        assert_eq!(threshold_when_confirming_is_worth(-100.0), None);

        let form = server.get("/v1/admin/domains/appointments/thresholds").ok();
        assert_eq!(column(&form["slots"], "slot"), json!(["name", "address", "date", "time"]));
        assert_eq!(database.count("events"), 0);
    }
}

on_both_databases! {
    fn noise_garbles_what_words_mean_and_takes_no_turn(database) {
        let server = Server::new(database, &[]);
        let id = server.start("town");
        let recognise = |domain: &str, text: &str, error_rate: f64| {
            let speech = json!({"dialogue": id, "meant": {"text": text}, "error_rate": error_rate, "seed": 7});
            server.post(&format!("/v1/admin/domains/{domain}/recognise"), &speech)
        };
        let (clean, noisy) = (recognise("town", "thai food", 0.0).ok(), recognise("town", "thai food", 1.0).ok());
        assert_eq!(clean["hypotheses"], json!([{"text": "thai food"}]));
        assert_eq!(clean["meanings"][0]["act"][0]["items"][0]["value"], "Thai");
        assert_ne!(noisy["hypotheses"][0]["act"], clean["meanings"][0]["act"]);
        assert_eq!(noisy, recognise("town", "thai food", 1.0).ok());
        assert_eq!(recognise("town", "zorblax", 1.0).ok()["hypotheses"], json!([{"text": "zorblax"}]));

        recognise("town", "thai food", 1.5).problem(422, "invalid_request");
        recognise("french", "thai food", 0.5).problem(404, "unknown_dialogue");
        server.turn(&id, &json!({"turn": 1, "hypotheses": noisy["hypotheses"]})).ok();
    }
}
