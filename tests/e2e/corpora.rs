//! Learning from a corpus: `imitate` and `discover`, from a server's own calls to something that runs.

use crate::harness::callers::Phone;
use crate::harness::{Database, Scratch, Server, act, run, run_with_input, said, words};

/// A database of unlabelled calls to the town guide.
fn calls_to_town() -> Database {
    let database = Database::sqlite();
    Phone::to("town").call_together(&Server::new(&database, &[]), 0..60);
    database
}

#[test]
fn callers_imitated_from_a_database_train_a_policy() {
    let (database, scratch) = (calls_to_town(), Scratch::with(&[]));
    let caller = scratch.path("caller.json");
    let summary = run(&["imitate", "--domain", "town", "--out", &caller, "--json", &database.url]).json();
    assert_eq!(summary["calls"], 60);
    assert!(summary["distance"].as_f64().unwrap() < 0.4, "{summary}");

    let simulate =
        ["simulate", "--domain", "town", "--caller", &caller, "--dialogues", "50", "--test", "200", "--json"];
    let figures = run(&simulate).json();
    assert!(figures["success"].as_f64().unwrap() > 0.5, "{figures}");
}

#[test]
fn a_model_discovered_from_a_database_is_served_as_it_stands() {
    let (database, out) = (calls_to_town(), Scratch::with(&[]));
    run(&["discover", "--domain", "town", "--out", out.root(), "--beliefs", "50", &database.url]).ok();
    assert!(out.read("model.pomdp").starts_with("discount: 0.95\n"));
    assert!(out.read("report.html").contains("Where failed calls go"));
    let chat = run_with_input(&["chat", "--domain", out.root()], "a cheap bar\ngoodbye\n").ok();
    assert!(chat.trim_end().ends_with("[bye()]"), "{chat}");

    let fresh = Database::sqlite();
    let server = Server::new(&fresh, &["--domains", out.root()]);
    let id = server.start("town");
    let mut reply = said(&server.turn(&id, &words("a restaurant in the centre")).ok());
    for _ in 0..10 {
        if !reply.starts_with("offer(") {
            reply = said(&server.turn(&id, &act("inform(=dontcare)")).ok());
        }
    }
    assert!(reply.starts_with("offer(") && reply.contains("area=centre"), "{reply}");
    server.outcome(&id, true).ok();
}

#[test]
fn a_corpus_that_is_empty_or_tiny_is_refused_and_nothing_is_written() {
    let call = r#"{"id": "1", "turns": [{"said": "hello()", "input": {"hypotheses": [{"text": "a bar"}]}}]}"#;
    let scratch = Scratch::with(&[("empty.jsonl", ""), ("tiny.jsonl", call)]);
    for (corpus, count) in [("empty.jsonl", 0), ("tiny.jsonl", 1)] {
        for command in ["imitate", "discover"] {
            let error =
                run(&[command, "--domain", "town", "--out", &scratch.path("out"), &scratch.path(corpus)]).refusal();
            assert!(
                error.contains(&format!("at least 20 calls with a turn in them, and there are {count}")),
                "{error}"
            );
            assert!(!std::fs::exists(scratch.path("out")).unwrap());
        }
    }
}

#[test]
fn discover_does_not_write_over_a_domain() {
    let town = Scratch::bundled("town", "");
    let error = run(&["discover", "--domain", town.root(), "--out", town.root(), "calls.jsonl"]).refusal();
    assert!(error.contains("there is a domain here already"), "{error}");
}

#[test]
fn a_bad_caller_file_is_named_in_the_refusal() {
    let scratch = Scratch::with(&[("caller.json", "{\"format\": 1}")]);
    let error = run(&["simulate", "--domain", "town", "--caller", &scratch.path("caller.json")]).refusal();
    assert!(error.contains("caller.json: not a caller that `turnwise imitate` wrote: missing field"), "{error}");
}
