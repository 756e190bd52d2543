//! Dialogues in and out: `export` and `import`.

use serde_json::{Value, json};

use crate::harness::callers::Phone;
use crate::harness::*;

on_both_databases! {
    fn export_then_import_loses_nothing_and_twice_adds_nothing(database) {
        let (first, domain, files) = (Database::sqlite(), Scratch::bundled("town", ""), Scratch::with(&[]));
        let server = Server::new(&first, &[]);
        Phone::to("town").call(&server, 0..6);
        server.await_learnt("town", 6);
        assert_eq!(server.send("DELETE", "/v1/dialogues/call-0", "").status, 204);
        let open = server.start("town");
        server.turn(&open, &words("thai food")).ok();

        let exported = run_on(&first, &domain, &["export"]).ok();
        run_on(&first, &domain, &["export", "--out", &files.path("calls.jsonl.gz")]).ok();
        let import = || run_on(database, &domain, &["import", "--json", &files.path("calls.jsonl.gz")]).json();
        assert_eq!((&import()["imported"], &import()["already_there"]), (&json!(7), &json!(7)));
        assert!(run_on(database, &domain, &["export"]).ok() == exported);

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
    let ran = run_on(&database, &domain, &["import", &files.path("log.jsonl")]);
    assert!(
        ran.stdout.contains("Imported 2 dialogues") && ran.stdout.contains("33.3% of the system's 6 acts"),
        "{}",
        ran.stdout
    );
    let errors = ran.refusal();
    assert!(errors.contains("log.jsonl:3: id: invalid type") && errors.contains("log.jsonl:5:"), "{errors}");
    assert_eq!(run_on(&database, &domain, &["retrain", "--json"]).json()["transitions"], 4);

    files.write("log.jsonl", &call("a").to_string().replace("north", "south"));
    assert!(
        run_on(&database, &domain, &["import", &files.path("log.jsonl")])
            .refusal()
            .contains("log.jsonl:1: id: another dialogue")
    );
}

fn lines(export: &str) -> Vec<Value> {
    export.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

on_both_databases! {
    fn an_export_goes_on_past_a_dialogue_that_cannot_be_read_and_names_it(database) {
        let server = Server::new(database, &[]);
        Phone::to("town").call(&server, 0..6);
        server.await_learnt("town", 6);
        let of = |id| format!("WHERE dialogue = (SELECT key FROM dialogues WHERE id = '{id}')");
        database.integers(&format!("UPDATE events SET head = {} {}", database.unreadable(), of("call-1")));
        database.integers(&format!("UPDATE events SET kind = 99 {}", of("call-2")));
        database.integers(&format!("UPDATE episodes SET body = {} {}", database.unreadable(), of("call-4")));

        let files = Scratch::with(&[]);
        let ran = run_on(database, &Scratch::bundled("town", ""), &["export", "--out", &files.path("calls.jsonl")]);
        assert!(ran.code == 1 && ["call-1", "call-2", "call-4"].iter().all(|id| ran.stderr.contains(id)), "{}", ran.stderr);
        let ids = Vec::from_iter(lines(&files.read("incomplete-calls.jsonl")).into_iter().map(|call| call["id"].clone()));
        assert_eq!(ids, ["call-0", "call-3", "call-5"]);
    }
}

on_both_databases! {
    fn a_calls_episodes_keep_their_tasks_through_import_erasure_and_export(database) {
        let first = Database::sqlite();
        let domain = Scratch::bundled("town", "");
        let server = Server::new(&first, &[]);
        Phone::to("town").call(&server, 0..1);
        server.await_learnt("town", 1);
        let mut call = run_on(&first, &domain, &["export"]).json();
        let episodes = Vec::from_iter(["book", "move", "book"].into_iter().enumerate().map(|(part, task)| {
            let mut episode = call["record"]["episodes"][0].clone();
            episode["task"] = task.into();
            episode["part"] = part.into();
            episode
        }));
        call["record"]["episodes"] = json!(episodes);

        let files = Scratch::with(&[("call.jsonl", &call.to_string())]);
        run_on(database, &domain, &["import", &files.path("call.jsonl")]).ok();
        assert_eq!(database.integers("SELECT number FROM episodes WHERE domain = 'town.book' ORDER BY part"), [1, 2]);
        assert!(run_on(database, &domain, &["export"]).json() == call);
        assert_eq!(Server::new(database, &[]).send("DELETE", "/v1/dialogues/call-0", "").status, 204);
        assert!(run_on(database, &domain, &["export"]).json()["record"]["episodes"] == json!(episodes));
    }
}

on_both_databases! {
    fn history_and_exports_show_what_a_turn_was_run_on_and_a_retry_matches_its_request(database) {
        let back_end = BackEnd::with_timeout("5s");
        let server = back_end.serve(database, &[]);
        let slots = json!({"name": "Ana Ruiz", "address": "12 Mill Road"});
        let id = server.start_with(&json!({"domain": "appointments", "learn": false, "slots": slots}));
        server.turn(&id, &words("next Tuesday at half past nine")).ok();
        let output = json!({"RecognitionStatus": "Success", "NBest": [{"Confidence": 0.95, "Display": "yes"}]});
        let recognised = json!({"turn": 2, "recognised": {"source": "azure", "output": output}});
        let submitted = server.turn(&id, &recognised).ok();
        back_end.receive(200, &json!({"accepted": true}));
        let unheard = numbered(3, words("anybody there"));
        let goodbye = server.turn(&id, &unheard).ok();

        let copy = Database::sqlite();
        let place = ["--domain", "appointments", "--domains", back_end.domain.root()];
        let export = run(&[&["export", "--database", &database.url], &place[..]].concat()).ok();
        let accepted = json!({"result": {"accepted": true}});
        assert_eq!(lines(&export)[0]["turns"][2]["input"], accepted);
        let files = Scratch::with(&[("call.jsonl", &export)]);
        run(&[&["import", "--database", &copy.url, &files.path("call.jsonl")], &place[..]].concat()).ok();

        for server in [&server, &back_end.serve(&copy, &[])] {
            let turns = &server.dialogue(&id)["turns"];
            assert!(turns[1].get("request").is_none());
            assert_eq!((&turns[2]["request"], &turns[2]["input"]["hypotheses"][0]["text"]), (&recognised, &json!("yes")));
            assert_eq!((&turns[3]["request"], &turns[3]["input"]), (&unheard, &accepted));
            assert_eq!(server.turn(&id, &recognised).ok(), submitted);
            assert_eq!(server.turn(&id, &unheard).ok(), goodbye);
            server.turn(&id, &numbered(3, words("hello"))).problem(409, "turn_conflict");
        }
        assert_eq!(server.send("DELETE", &format!("/v1/dialogues/{id}"), "").status, 204);
        assert_eq!(database.count("events WHERE input IS NOT NULL"), 0);
    }
}
