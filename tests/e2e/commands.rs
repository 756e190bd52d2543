//! The commands that need no server, and `load`.

use std::io::Write;

use serde_json::{Value, json};

use crate::harness::*;

/// A call in DSTC2's format, whose recogniser puts the right food second.
fn dstc2_call(number: usize) -> (Value, Value) {
    let (right, wrong) = [("thai", "greek"), ("greek", "french"), ("french", "thai")][number % 3];
    let inform = |food| json!([{"act": "inform", "slots": [["food", food]]}]);
    let live = json!({
        "asr-hyps": [{"asr-hyp": format!("{right} food"), "score": -0.2}],
        "slu-hyps": [{"slu-hyp": inform(wrong), "score": 0.6}, {"slu-hyp": inform(right), "score": 0.4}],
    });
    let turn =
        json!({"output": {"dialog-acts": [{"act": "request", "slots": [["slot", "food"]]}]}, "input": {"live": live}});
    (
        json!({"session-id": format!("call{number:03}"), "turns": [turn]}),
        json!({"turns": [{"goal-labels": {"food": right}}]}),
    )
}

#[test]
fn every_form_of_a_corpus_tracks_alike_and_a_calibrated_model_is_what_the_server_runs() {
    let (files, domain) = (Scratch::with(&[]), Scratch::bundled("town", ""));
    let mut lines = String::new();
    for (number, (log, label)) in (0..300).map(dstc2_call).enumerate() {
        files.write(&format!("published/day/{number:03}/log.json"), &log.to_string());
        lines += &format!("{}\n", json!({"log": log, "label": label}));
    }
    files.write("calls.jsonl", &lines);
    let mut zipped =
        flate2::write::GzEncoder::new(std::fs::File::create(files.path("calls.jsonl.gz")).unwrap(), Default::default());
    zipped.write_all(lines.as_bytes()).and_then(|()| zipped.try_finish()).unwrap();

    let track = |corpus: &str, input: &str| {
        run(&["track", "--domain", domain.root(), "--input", input, &files.path(corpus)]).ok()
    };
    let thai = |printed: String| {
        serde_json::from_str::<Value>(printed.lines().next().unwrap()).unwrap()["turns"][0]["food"]["Thai"]
            .as_f64()
            .unwrap()
    };
    assert!(
        track("published", "slu") == track("calls.jsonl", "slu")
            && track("calls.jsonl.gz", "both") == track("calls.jsonl", "both")
    );
    assert!(thai(track("published", "slu")) < 0.5 && thai(track("published", "asr")) > 0.7);

    let calibrate = |corpus: &str| {
        run(&["calibrate", "--domain", domain.root(), "--out", &domain.path("tracker.json"), &files.path(corpus)])
    };
    assert!(calibrate("published").refusal().contains("log.json: turns[0]: expected a label"));
    calibrate("calls.jsonl.gz").ok();
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", domain.root()]);
    let hypotheses = json!([{"act": "inform(food=greek)", "score": 0.6}, {"act": "inform(food=thai)", "score": 0.4}]);
    let id = server.start("town");
    server.turn(&id, &json!({"said": "request(food)", "hypotheses": hypotheses})).ok();
    let served = server.dialogue(&id)["belief"]["food"]["Thai"].as_f64().unwrap();
    assert!(served > 0.8 && served == thai(track("published", "slu")), "{served}");
}

#[test]
fn a_seed_repeats_a_simulation_and_its_curve_is_drawn() {
    let files = Scratch::with(&[]);
    let simulate = |domain| {
        run(&[
            "simulate",
            "--domain",
            domain,
            "--dialogues",
            "100",
            "--test",
            "300",
            "--json",
            "--plot",
            &files.path("curve.svg"),
        ])
        .json()
    };
    for domain in ["town", "appointments"] {
        let report = simulate(domain);
        assert!(report == simulate(domain) && report["success"].as_f64() > Some(0.88), "{report}");
    }
    assert!(files.read("curve.svg").contains("mean reward"));
    let untrained = run(&["simulate", "--domain", "town", "--dialogues", "0", "--test", "5"]).ok();
    assert!(untrained.contains("final policy") && !untrained.contains("while learning"), "{untrained}");
    assert!(run(&["simulate", "--domain", "twon"]).refusal().contains("did you mean \"town\"?"));
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_settings_file() {
    let files = Scratch::with(&[(
        "turnwise.toml",
        "max_open_dialogues = 0\nfrontend_keys = [\"from-file\"]\nlisten = \"192.0.2.1:1\"",
    )]);
    let (config, variables) = (files.path("turnwise.toml"), [("TURNWISE_MAX_OPEN_DIALOGUES", "1")]);
    for (flags, room) in [(&[][..], 1), (&["--max-open-dialogues", "2"][..], 2)] {
        let database = Database::sqlite();
        let server = Server::with_variables(&database.url, &[flags, &["--config", &config]].concat(), &variables);
        server.get("/v1/domains").problem(401, "unauthorized");
        let start =
            |_: &u32| server.with_key("from-file").post("/v1/dialogues", &json!({"domain": "town"})).status == 201;
        assert_eq!((0..3).filter(start).count(), room);
    }

    files.write("turnwise.toml", "\nidle_timeout = \"soon\"");
    assert!(
        run(&["serve", "--config", &files.path("turnwise.toml")])
            .refusal()
            .contains("turnwise.toml:2: idle_timeout: expected a time")
    );
    files.write("turnwise.toml", "idle_timout = \"1m\"");
    assert!(
        run(&["serve", "--config", &files.path("turnwise.toml")]).refusal().contains("did you mean \"idle_timeout\"?")
    );
}

on_both_databases! {
    fn load_counts_exactly_the_turns_that_the_server_committed(database) {
        let server = Server::new(database, &[]);
        let mut turns = 0;
        for flags in [
            // Enough to keep both of Postgres's lanes busy.
            "--connections 400 --as-real",
            "--connections 4 --domain appointments --words --rate 100 --as-real",
            "--connections 4 --websocket --as-real",
            // Each connection has time for one turn at most.
            "--connections 64 --rate 50",
            "--connections 4 --channel twilio --as-real",
            "--connections 4 --channel relay",
            "--connections 4 --channel jambonz",
            "--connections 4 --channel rasa",
            "--connections 4 --channel openai",
            "--connections 4 --channel retell",
            "--connections 4 --channel widget",
        ] {
            let command = ["load", "--url", &server.url, "--seconds", "1", "--json"].into_iter().chain(flags.split(' '));
            let report = run(&Vec::from_iter(command)).json();
            assert!(report["errors"] == 0 && report["turns"].as_u64() > Some(0), "{flags}: {report}");
            turns += report["turns"].as_i64().unwrap();
            assert_eq!(turns, database.count("events WHERE kind IN (1, 2)"), "{flags}");
        }
        assert_eq!(turns as f64, server.metric("turnwise_turns_total", &[]));
    }
}

#[test]
fn load_books_with_the_clinic_from_set_answers() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let answers = "task=I need an appointment;name=Ana Ruiz;born=3 March 1980;postcode=CB1 2AB;reason=a blood test;\
        date=next Tuesday;time=half past eleven;phone=01632 960123";
    let flags = [
        "load",
        "--url",
        &server.url,
        "--domain",
        "clinic",
        "--as-real",
        "--connections",
        "2",
        "--seconds",
        "1",
        "--json",
    ];
    let command = Vec::from_iter(flags.into_iter().chain(answers.split(';').flat_map(|answer| ["--say", answer])));
    eventually("a call is held to its end", || {
        assert_eq!(run(&command).json()["errors"], 0);
        database.count("submissions WHERE status = 'accepted'") > 0
    });
}

#[test]
fn load_counts_a_channels_apology_as_an_error() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--max-open-dialogues", "0"]);
    for channel in ["rasa", "openai", "retell", "widget"] {
        let report = run(&["load", "--url", &server.url, "--seconds", "1", "--channel", channel, "--json"]).json();
        assert!(report["turns"] == 0 && report["errors"].as_u64() > Some(0), "{channel}: {report}");
    }
}
