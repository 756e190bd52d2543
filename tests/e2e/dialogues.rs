//! The HTTP interface, as a front end meets it.

use serde_json::{Value, json};

use crate::harness::*;

on_both_databases! {
    fn a_caller_finds_a_place_asks_about_it_and_leaves(database) {
        let server = Server::new(database, &[]);
        let greeting = server.post("/v1/dialogues", &json!({"domain": "town", "learn": false}));
        assert_eq!((greeting.status, &greeting.body["turn"], said(&greeting.body)), (201, &json!(0), "hello()".into()));
        let id = greeting.body["id"].as_str().unwrap();

        let offer = server.turn(id, &act("inform(type=place,kind=museum,area=north,parking=dontcare)")).ok();
        assert!(said(&offer).starts_with("offer(name=") && said(&offer).contains("kind=museum,area=north"), "{offer}");
        assert_eq!(offer["warnings"], json!([]));
        let answer = server.turn(id, &act("request(phone)")).ok();
        assert_eq!((&answer["act"]["type"], &answer["act"]["items"][0]), (&json!("inform"), &offer["act"]["items"][0]));
        assert!(answer["text"].as_str().unwrap().contains("The phone number is 01632"), "{answer}");
        assert_eq!(server.turn(id, &act("bye()")).ok()["done"], true);
        server.turn(id, &act("hello()")).problem(409, "dialogue_ended");

        let stored = server.dialogue(id);
        assert_eq!((&stored["turn"], &stored["done"], &stored["turns"][1]["act"]), (&json!(3), &json!(true), &offer["act"]));
        assert!(stored["belief"]["area"]["north"].as_f64() > Some(0.9));
    }
}

on_both_databases! {
    fn a_retried_turn_is_applied_once(database) {
        let mut server = Server::new(database, &[]);
        let start = json!({"domain": "town", "id": "a/b é"});
        let (greeting, id) = (server.post("/v1/dialogues", &start).text, "a%2Fb%20%C3%A9");
        let turn = numbered(1, act("inform(food=thai)"));
        let replies: Vec<String> = std::thread::scope(|scope| {
            let racing: Vec<_> = (0..6).map(|_| scope.spawn(|| server.turn(id, &turn).text)).collect();
            racing.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        assert!(replies.iter().all(|reply| *reply == replies[0] && reply.contains("\"turn\":1")), "{replies:?}");

        server.restart();
        let respelt = r#"{"hypotheses": [{"score": 1, "act": "inform(food=thai)"}],  "turn": 1}"#;
        assert_eq!(server.send("POST", &format!("/v1/dialogues/{id}/turns"), respelt).text, replies[0]);
        assert_eq!(server.post("/v1/dialogues", &start).text, greeting);
        server.post("/v1/dialogues", &json!({"domain": "town", "id": "a/b é", "learn": false})).problem(409, "id_conflict");
        server.turn(id, &numbered(1, act("inform(food=greek)"))).problem(409, "turn_conflict");
        assert_eq!(server.turn(id, &numbered(3, act("bye()"))).problem(409, "turn_out_of_order"), "turn: expected 2");

        server.outcome(id, true).ok();
        assert_eq!(server.turn(id, &turn).text, replies[0], "also after the end");
        assert_eq!(server.await_learnt("town", 1)["transitions_learnt"], 1);
    }
}

on_both_databases! {
    fn twenty_turns_at_once_are_each_applied_once(database) {
        let server = Server::new(database, &[]);
        let id = server.start("town");
        let mut numbers: Vec<u64> = std::thread::scope(|scope| {
            let racing: Vec<_> = (0..20).map(|_| scope.spawn(|| server.turn(&id, &act("inform(area=north)")).ok())).collect();
            racing.into_iter().map(|thread| thread.join().unwrap()["turn"].as_u64().unwrap()).collect()
        });
        numbers.sort_unstable();
        assert_eq!(numbers, (1..=20).collect::<Vec<_>>());
        assert_eq!(database.count("events"), 21);
    }
}

#[test]
fn bad_input_names_its_field_and_changes_nothing() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start("town");
    for (body, status, field) in [
        (r#"{"hypotheses": [{"act": "inform(food=thai"}]}"#, 422, "hypotheses[0].act: expected \",\" or \")\""),
        (r#"{"hypotheses": [{"act": {"items": []}}]}"#, 422, "hypotheses[0].act: missing field `type`"),
        (r#"{"hypotheses": [{"score": 1}]}"#, 422, "hypotheses[0]: expected an act or a text"),
        (r#"{"hypotheses": [{"text": "a", "score": "high"}]}"#, 422, "hypotheses[0].score"),
        (r#"{"hypotheses": {}}"#, 422, "hypotheses: invalid type"),
        (r#"{"hypothesis": []}"#, 422, "hypothesis: unknown field"),
        (r#"{"turn": -1, "hypotheses": []}"#, 422, "turn: invalid value"),
        (r#"{"dtmf": "1x"}"#, 422, "dtmf: expected keys"),
        ("{}", 422, "hypotheses: expected exactly one of"),
        (r#"{"hypotheses": ["#, 400, "hypotheses: EOF"),
        ("[]", 400, "body: expected a JSON object"),
    ] {
        let response = server.send("POST", &format!("/v1/dialogues/{id}/turns"), body);
        let detail = response.problem(status, if status == 400 { "malformed_body" } else { "invalid_request" });
        assert!(detail.starts_with(field), "{body}: {detail}");
    }
    assert!(server.post("/v1/dialogues", &json!({"domain": "twon"})).problem(404, "unknown_domain").contains("town"));
    server.post("/v1/dialogues", &json!({"domain": "town", "id": "a\0b"})).problem(422, "invalid_request");
    server.post(&format!("/v1/dialogues/{id}/outcome"), &json!({"reward": 1e300})).problem(422, "invalid_request");
    server.turn(&id, &json!({"result": {"accepted": true}})).problem(409, "nothing_submitted");
    server.turn("nobody%00", &act("hello()")).problem(404, "unknown_dialogue");
    server.get("/v1/dialogues").problem(405, "method_not_allowed");
    server.get("/v2").problem(404, "not_found");
    assert_eq!(database.count("events"), 1);
}

#[test]
fn what_the_domain_does_not_know_is_noise() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let hypotheses = json!([{"act": ["inform(area=north,food=martian,colour=red)", "mumble()"], "score": 0.9}]);
    let id = server.start("town");
    let reply = server.post(&format!("/v1/dialogues/{id}/turns?explain=true"), &json!({"hypotheses": hypotheses})).ok();
    assert_eq!(
        reply["warnings"],
        json!([
            "unknown value \"martian\" for slot \"food\"",
            "unknown slot \"colour\"",
            "unknown act type \"mumble\""
        ])
    );
    assert!(reply["belief"]["area"]["north"].as_f64() > Some(0.5), "{reply}");
    let candidates = reply["candidates"].as_array().unwrap();
    assert!(
        candidates
            .iter()
            .any(|candidate| candidate["act"] == reply["act"] && candidate["deviation"].as_f64() > Some(0.0))
    );
    assert!(
        (candidates.iter().map(|candidate| candidate["probability"].as_f64().unwrap()).sum::<f64>() - 1.0).abs() < 1e-9
    );
}

#[test]
fn any_scores_give_a_valid_belief_or_a_clear_refusal() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let turn = |scores: &Value, scale: &str| {
        let acts = ["inform(food=thai)", "inform(food=thai)", "inform(food=greek)"];
        json!({"scale": scale, "hypotheses": (0..3).map(|n| json!({"act": acts[n], "score": scores[n]})).collect::<Vec<_>>()})
    };
    let usable = [
        json!([]),
        json!([0, 0, 0]),
        json!(["0.7", "0.1", "0.1"]),
        json!([1e308, 1e308, 1e308]),
        json!([0.9, 0.9, 0.9]),
        json!([0.8, null, 0]),
    ];
    let log = [json!([-3000, -3001, -3005]), json!([1e308, -1e308, 0])];
    for (scores, scale) in
        usable.iter().map(|scores| (scores, "linear")).chain(log.iter().map(|scores| (scores, "log")))
    {
        let id = server.start("town");
        server.turn(&id, &turn(scores, scale)).ok();
        let food = server.dialogue(&id)["belief"]["food"].clone();
        let (thai, greek) = (food["Thai"].as_f64().unwrap(), food["Greek"].as_f64().unwrap_or(0.0));
        assert!(thai > greek && thai + greek <= 1.0, "{scores}: {food}");
        server.outcome(&id, true).ok();
    }
    let refusal =
        server.turn(&server.start("town"), &turn(&json!([0.5, -2, 0]), "linear")).problem(422, "invalid_request");
    assert!(refusal.starts_with("hypotheses[1].score") && refusal.contains("\"scale\": \"log\""), "{refusal}");
    server.await_learnt("town", 8);
    assert!(server.weights("town")["parameters"]["mean"].as_array().unwrap().iter().all(Value::is_f64));
}

#[test]
fn spellings_of_one_value_gather_one_belief_and_are_read_back_as_in_the_catalog() {
    let domain = "name = \"spots\"\n[catalog]\nfile = \"c.csv\"\nkey = \"name\"\n[slots.kind]";
    let (database, folder) =
        (Database::sqlite(), Scratch::with(&[("domain.toml", domain), ("c.csv", "name,kind\nA,Café\nB,Bar\n")]));
    let server = Server::new(&database, &["--domains", folder.root()]);
    let id = server.start_with(&json!({"domain": "spots", "learn": false}));
    let hypotheses =
        ["café", "CAFÉ", "Cafe\u{301}"].map(|kind| json!({"act": format!("inform(kind={kind})"), "score": 0.33}));
    let reply = server.turn(&id, &json!({"hypotheses": hypotheses})).ok();
    assert!(said(&reply).contains("kind=Café") && reply["text"].as_str().unwrap().contains("Café"), "{reply}");
    let kinds = server.dialogue(&id)["belief"]["kind"].clone();
    assert!(kinds.as_object().unwrap().len() == 1 && kinds["Café"].as_f64() > Some(0.8), "{kinds}");
}

#[test]
fn a_graceful_stop_fails_readiness_first_and_goes_on_serving_meanwhile() {
    let database = Database::sqlite();
    let mut server = Server::new(&database, &["--drain", "3s"]);
    let id = server.start("town");
    assert_eq!(server.get("/readyz").status, 200);
    signal(server.process_id(), "TERM");
    eventually("readiness fails", || server.get("/readyz").status == 503);
    server.turn(&id, &act("inform(food=thai)")).ok();
    assert!(server.terminate().success());
    server.restart();
    assert_eq!(server.dialogue(&id)["turn"], 1);
}

#[test]
fn twenty_restarts_of_a_dialogue_store_one_row_a_turn_and_retraining_sees_each_once() {
    let database = Database::sqlite();
    let server = town_server(&database.url, &[]);
    let id = server.start("town");
    for restarts in 1..=20 {
        for notation in ["inform(kind=bar)", "restart()"] {
            server.turn(&id, &act(notation)).ok();
        }
        assert_eq!(database.count("events"), 1 + 2 * restarts);
    }
    server.outcome(&id, true).ok();
    assert_eq!(server.await_learnt("town", 1)["transitions_learnt"], 40);
    let report = run(&["retrain", "--domain", "town", "--database", &database.url, "--json"]).json();
    assert_eq!(report["transitions"], 40, "{report}");
}
