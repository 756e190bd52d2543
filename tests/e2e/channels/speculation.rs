//! Platforms that ask before the caller has finished, and throw answers away.

use serde_json::{Value, json};

use super::platform::{GO_AHEAD, PAINT, Platform, called, tool};
use crate::harness::*;

fn replicas(database: &Database, domain: &Scratch) -> [Server; 2] {
    [(); 2].map(|()| Server::new(database, &["--domains", domain.root()]))
}

fn paint() -> Scratch {
    Scratch::with(&[("domain.toml", PAINT)])
}

fn forms(server: &Client, platform: &Platform) -> Vec<Value> {
    let dialogue = server.dialogue(&platform.id());
    dialogue["submissions"].as_array().unwrap().iter().map(|form| form["slots"].clone()).collect()
}

on_both_databases! {
    fn a_turn_that_was_never_spoken_leaves_no_trace(database) {
        let domain = Scratch::bundled("town", "");
        let [first, second] = replicas(database, &domain);
        let mut call = Platform::new("town", "a", &[tool("end_call", &json!({}))]);
        call.speak(&first);
        call.speculate(&first, "zorblat");
        assert!(first.get("/v1/admin/domains/town/missed").text.contains("zorblat"));
        call.speculate(&second, "greek food");
        call.say(&first, "thai food");
        let ending = call.speculate(&second, "thank you, goodbye");
        assert_eq!(called(&ending).0, "end_call");
        call.say(&first, "in the north");

        assert_eq!(call.stored_words(&second), ["thai food", "in the north"]);
        let dialogue = second.dialogue(&call.id());
        assert_eq!((&dialogue["done"], &dialogue["turn"]), (&json!(false), &json!(2)));
        assert!(dialogue["belief"]["food"].get("Greek").is_none());
        assert!(!first.get("/v1/admin/domains/town/missed").text.contains("zorblat"));
        assert!(first.get("/v1/admin/domains/town/dialogues").text.contains("thai food"));
        first.outcome(&call.id(), true).ok();
        first.await_learnt("town", 1);
        assert_eq!(database.integers("SELECT turns FROM episodes"), [2]);
        assert_eq!(database.count("events WHERE request LIKE '%zorblat%' OR request LIKE '%greek%'"), 0);

        let exported = run_on(database, &domain, &["export"]).ok();
        assert!(exported.contains("thai food") && ["zorblat", "greek", "goodbye"].iter().all(|it| !exported.contains(it)));
        domain.write("calls.jsonl", &exported);
        let elsewhere = Database::sqlite();
        run_on(&elsewhere, &domain, &["import", &domain.path("calls.jsonl")]).ok();
        assert_eq!(call.turns(&Server::new(&elsewhere, &["--domains", domain.root()])), call.turns(&first));
    }
}

on_both_databases! {
    fn requests_that_arrive_late_undo_nothing_that_was_spoken(database) {
        let domain = paint();
        let [first, second] = replicas(database, &domain);
        let mut call = Platform::new("paint", "a", &[]);
        call.speak(&first);
        let early = call.clone();
        let answer = call.say(&first, "red please");
        assert_eq!(early.speculate(&second, "red"), answer);
        assert_eq!(call.stored_words(&first), ["red please"]);

        // Nothing shows yet which of these two was spoken. The next history does.
        early.speculate(&second, "green");
        call.say(&first, "small");
        assert_eq!(call.stored_words(&second), ["red please", "small"]);

        let mut stale = early;
        stale.note("user", "blue");
        stale.send(&second).problem(409, "refused");
        assert_eq!(call.stored_words(&first), ["red please", "small"]);
    }
}

on_both_databases! {
    fn racing_guesses_end_in_what_the_history_shows(database) {
        let domain = paint();
        let servers = replicas(database, &domain);
        let mut call = Platform::new("paint", "a", &[]);
        call.speak(&servers[0]);
        let answers = std::thread::scope(|scope| {
            let guesses = ["red", "blue", "green", "large", "red", "small"].into_iter().zip(servers.iter().cycle());
            let call = &call;
            let asked = Vec::from_iter(guesses.map(|(words, server)| scope.spawn(move || call.speculate(server, words))));
            Vec::from_iter(asked.into_iter().map(|it| it.join().unwrap()))
        });
        assert_eq!(call.turns(&servers[0]).len(), 2);
        call.note("user", "blue");
        call.add(answers[1].clone());
        call.say(&servers[1], "large");
        assert_eq!(call.stored_words(&servers[0]), ["blue", "large"]);
    }
}

on_both_databases! {
    fn a_form_is_submitted_only_on_its_tools_result(database) {
        let domain = paint();
        let [first, second] = replicas(database, &domain);
        let mut call = Platform::at_read_back(&first, "a", &[tool("turnwise_submit", &json!({}))]);
        assert_eq!(called(&call.speculate(&first, "yes")).0, "turnwise_submit");
        call.say(&second, "no, make it blue");
        assert_eq!(database.count("submissions"), 0);

        let early = call.clone();
        let asked = call.say(&first, "yes");
        assert_eq!((called(&asked).0, &asked["content"]), ("turnwise_submit", &Value::Null));
        let mut cancelled = call.clone();
        cancelled.run_tool(&asked, "CANCELLED");
        cancelled.ask(&first);
        assert_eq!(database.count("submissions"), 0);

        // The recogniser's longer guess at the same turn arrives late.
        early.speculate(&second, "yes but green");
        call.run_tool(&asked, "ok");
        let answer = call.ask(&second);
        assert!(answer["content"].as_str().unwrap().contains("I have taken your details"), "{answer}");
        assert_eq!(call.ask(&first), answer);
        assert_eq!(forms(&first, &call), [json!({"colour": "blue", "size": "small"})]);
    }
}

on_both_databases! {
    fn with_no_tool_a_form_waits_for_one_more_yes(database) {
        let domain = paint();
        let [first, second] = replicas(database, &domain);
        for (name, answer, count) in [("a", "yes please", 1), ("b", "no", 0), ("c", "go ahead", 1), ("d", "", 0)] {
            let mut call = Platform::at_read_back(&first, name, &[]);
            call.speculate(&first, "large");
            assert_eq!(call.say(&second, "yes")["content"], GO_AHEAD);
            assert_eq!(call.stored_words(&first), ["red, small"]);
            assert!(forms(&first, &call).is_empty());
            call.say(&first, answer);
            assert_eq!(forms(&second, &call), vec![json!({"colour": "red", "size": "small"}); count], "{answer}");
        }

        let mut call = Platform::at_read_back(&first, "e", &[]);
        call.say(&first.with_header("turnwise-speculation", "off"), "yes");
        assert_eq!(forms(&second, &call).len(), 1);
    }
}

on_both_databases! {
    fn a_read_back_that_was_cut_short_confirms_only_what_was_heard(database) {
        let domain = paint();
        let [first, second] = replicas(database, &domain);
        let mut call = Platform::new("paint", "a", &[]);
        call.speak(&first);
        call.note("user", "red, small");
        let read_back = call.ask(&first)["content"].as_str().unwrap().to_owned();
        call.note("assistant", &format!("{}...", &read_back[..read_back.find("red").unwrap() + 3]));
        call.say(&second.with_header("turnwise-speculation", "off"), "yes");
        assert!(call.last_act(&first).starts_with("confirm(") && call.last_act(&first).contains("size=small"));
        assert_eq!(database.count("submissions"), 0);

        // Here none of it was spoken.
        let mut call = Platform::new("paint", "b", &[]);
        call.speak(&first);
        call.note("user", "red, small");
        call.ask(&first);
        call.say(&second.with_header("turnwise-speculation", "off"), "yes");
        assert_eq!(call.stored_words(&first), ["red, small yes"]);
        assert_eq!(database.count("submissions"), 0);
    }
}

#[test]
fn a_yes_that_is_sent_to_both_replicas_at_once_reaches_the_back_end_once() {
    let Some(database) = Database::postgres() else { return };
    let files = paint();
    let back_end = BackEnd::of("config/domains/appointments", "30s");
    back_end.domain.write("domain.toml", &format!("{}{}", files.read("domain.toml"), back_end.settings));
    let servers = [(); 2].map(|()| back_end.serve(&database, &[]));
    let mut call = Platform::at_read_back(&servers[0], "a", &[]);
    call.say(&servers[1], "yes");
    assert!(!back_end.was_called());
    std::thread::scope(|scope| {
        let call = &call;
        let asked = servers.each_ref().map(|server| scope.spawn(move || call.speculate(server, "yes")));
        assert_eq!(back_end.receive(200, &json!({"accepted": true})).form["slots"]["colour"], "red");
        let [first, second] = asked.map(|it| it.join().unwrap());
        assert_eq!(first, second);
    });
    assert_eq!(call.last_act(&servers[0]), "bye()");
    assert_eq!(database.count("submissions"), 1);
}

#[test]
fn a_history_that_keeps_only_its_last_messages_is_followed() {
    let (database, domain) = (Database::sqlite(), paint());
    let server = Server::new(&database, &["--domains", domain.root()]);
    let mut call = Platform::new("paint", "a", &[]);
    call.speak(&server);
    let sentences = ["red", "no, blue", "no, green", "large", "no, small"];
    for words in sentences {
        let messages = call.body["messages"].as_array_mut().unwrap();
        messages.drain(..messages.len().saturating_sub(3));
        call.speculate(&server, "zorblat");
        call.say(&server, words);
    }
    assert_eq!(call.stored_words(&server), sentences);
}

#[test]
fn turns_that_are_taken_back_do_not_give_endless_guesses_at_an_identity() {
    let (database, domain) = (Database::sqlite(), Scratch::copy_of("config/domains/clinic/patient", ""));
    let server = Server::new(&database, &["--domains", domain.root()]);
    let is_let_in = |name: &str, guesses: &[&str]| {
        let mut call = Platform::new("patient", name, &[]);
        call.speak(&server);
        call.say(&server, "Ana Ruiz");
        call.say(&server, "3 March 1980");
        for guess in guesses {
            call.speculate(&server, guess);
        }
        call.say(&server.with_header("turnwise-speculation", "off"), "CB1 2AB");
        !forms(&server, &call).is_empty()
    };
    let guesses = ["LS6 4QT", "M4 5XY", "N7 9RR", "SW9 8HE"];
    assert!(is_let_in("a", &guesses[..3]));
    assert_eq!(database.count("failed_calls"), 0);
    assert!(!is_let_in("b", &guesses));
    assert_eq!(database.count("failed_calls"), 1);
}
