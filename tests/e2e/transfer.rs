//! Dialogues in and out: `export` and `import`.

use serde_json::json;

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
