//! Calls of every kind, saved as scripts and run by `turnwise test`.

use serde_json::{Value, json};

use super::column;
use crate::harness::callers::Phone;
use crate::harness::{BackEnd, Client, Database, Scratch, Server, act, eventually, run, words};
use crate::lookups::{ANSWERS, Surgery};

fn saved(server: &Client, domain: &str, id: &str) -> Value {
    server.get(&format!("/v1/admin/domains/{domain}/dialogues/{id}/script")).ok()
}

fn calls(server: &Client, domain: &str) -> Vec<String> {
    let page = server.get(&format!("/v1/admin/domains/{domain}/dialogues?limit=200")).ok();
    serde_json::from_value(column(&page["dialogues"], "id")).unwrap()
}

/// Saves each of a domain's calls whole, and has it pass on the domain's `files`. Gives the folder of scripts.
#[track_caller]
fn assert_all_pass(server: &Client, domain: &str, files: &str) -> Scratch {
    let folder = Scratch::with(&[]);
    let ids = calls(server, domain);
    for id in &ids {
        let saved = saved(server, domain, id);
        let script = saved["script"].as_str().unwrap();
        assert!(saved["stops"].is_null(), "{script}");
        folder.write(&format!("{id}.txt"), script);
    }
    let report = run(&["test", "--domain", files, folder.root()]).ok();
    assert_eq!(report.trim(), format!("{} passed, 0 failed", ids.len()));
    folder
}

/// A patient who says `opening`, with this score on each sentence, and answers what is asked until the task is over.
fn ring_clinic(server: &Client, opening: &str, score: f64) -> String {
    let id = server.start("clinic");
    let heard = |text: &str| json!({"hypotheses": [{"text": text, "score": score}]});
    let mut reply = server.turn(&id, &heard(opening)).ok();
    for _ in 0..16 {
        let asked = reply["act"]["items"].as_array().and_then(|items| items.last()?["slot"].as_str());
        let answer = match reply["act"]["type"].as_str().unwrap() {
            _ if reply["done"] == true => break,
            "submit" => json!({"hypotheses": []}),
            "confirm" => heard("yes"),
            "reqmore" | "inform" | "offer" => heard("no thanks, goodbye"),
            _ => heard(ANSWERS.iter().find(|(slot, _)| asked == Some(slot)).map_or(opening, |answer| answer.1)),
        };
        reply = server.turn(&id, &answer).ok();
    }
    id
}

const WISHES: [&str; 4] =
    ["I need an appointment", "I need to move my appointment", "cancel my booking", "which doctors do you have"];

#[test]
fn calls_of_a_policy_that_explores_and_learns_pass_though_the_starting_policy_chooses_otherwise() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--demo"]);
    for domain in ["town", "appointments"] {
        eventually("the demo has made calls", || calls(&server, domain).len() >= 20);
    }
    // The demo goes on, so each call is saved as far as it has got.
    let strict = Scratch::with(&[]);
    let folder = assert_all_pass(&server, "town", "town");
    assert_all_pass(&server, "appointments", "appointments");
    drop(server);
    for file in std::fs::read_dir(folder.root()).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        strict.write(&name, &folder.read(&name).replace("\n* ", "\n< "));
    }
    assert_eq!(run(&["test", "--domain", "town", strict.root()]).code, 1);
}

on_both_databases! {
    fn noisy_calls_to_a_search_pass_also_once_they_are_imported_from_another_system(database) {
        let server = Server::new(database, &[]);
        Phone::to("town").call_together(&server, 0..40);
        assert_all_pass(&server, "town", "town");

        let exported = run(&["export", "--domain", "town", "--database", &database.url]).ok();
        let foreign = exported.lines().map(|line| {
            let mut call: Value = serde_json::from_str(line).unwrap();
            call.as_object_mut().unwrap().remove("record");
            format!("{call}\n")
        });
        let corpus = Scratch::with(&[("calls.jsonl", &foreign.collect::<String>())]);
        let other = Database::sqlite();
        run(&["import", &corpus.path("calls.jsonl"), "--domain", "town", "--database", &other.url]).ok();
        assert_all_pass(&Server::new(&other, &[]), "town", "town");
    }
}

#[test]
fn calls_to_a_bot_pass_with_the_look_ups_and_results_of_a_played_or_a_real_back_end() {
    let Some(surgery) = Surgery::start(&[]) else { return };
    let databases = [Database::sqlite(), Database::sqlite()];
    for (server, files) in
        [(Server::new(&databases[0], &[]), "clinic"), (surgery.serve(&databases[1], &[]), surgery.domain.root())]
    {
        let lesson = json!({"text": "zorblax", "act": "start(task=book)"});
        server.post("/v1/admin/domains/clinic/examples", &lesson).ok();
        let taught = ring_clinic(&server, "zorblax", 1.0);
        for score in [1.0, 0.8, 0.6, 0.45] {
            WISHES.iter().for_each(|wish| drop(ring_clinic(&server, wish, score)));
        }
        let script = assert_all_pass(&server, "clinic", files).read(&format!("{taught}.txt"));
        for part in ["\n% {", "looked_up", "\"result\":{\"accepted\":true", "\n= book.reason=check-up"] {
            assert!(script.contains(part), "{part} is not in:\n{script}");
        }
    }
}

#[test]
fn a_call_passes_with_its_prefilled_slots_and_its_webhook_s_answers() {
    let back_end = BackEnd::with_timeout("30s");
    let database = Database::sqlite();
    let server = back_end.serve(&database, &[]);
    let slots = json!({"name": "Ada", "address": "\"The Mill\"", "date": "2999-01-01"});
    let id = server.start_with(&json!({"domain": "appointments", "slots": slots, "transfer": "none"}));
    for (time, answer) in [("09:30", json!({"accepted": false, "slot": "time"})), ("10:30", json!({"accepted": false}))]
    {
        server.turn(&id, &act(&format!("inform(time={time})"))).ok();
        eventually("the form is sent", || server.turn(&id, &words("yes")).ok()["act"]["type"] == "submit");
        back_end.receive(200, &answer);
        server.turn(&id, &json!({"hypotheses": []})).ok();
    }
    let script = assert_all_pass(&server, "appointments", back_end.domain.root()).read(&format!("{id}.txt"));
    assert!(script.contains("\n+ name=Ada\n") && script.contains("nobody I can pass you to"), "{script}");
    assert!(!back_end.was_called());
}

#[test]
fn a_caller_who_was_found_among_looked_up_records_is_found_again() {
    let slots = "[slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'";
    let settings = format!(
        "name = 'who'\nkind = 'identity'\nregion = 'GB'\n[records]\nlookup = 'find'\nkey = 'id'\n[lookups.find]\nsend = ['postcode']\n{slots}"
    );
    let files = Scratch::with(&[("domain.toml", &settings)]);
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", files.root()]);
    let id = server.start("who");
    for sentence in ["LS6 2QT", "Ana Ruiz"] {
        server.turn(&id, &words(sentence)).ok();
    }
    let rows = json!([{"id": "P1", "postcode": "LS6 2QT", "name": "Ana Ruiz"}]);
    server.turn(&id, &json!({"lookup": {"rows": rows}})).ok();
    assert!(assert_all_pass(&server, "who", files.root()).read(&format!("{id}.txt")).contains("* submit(id=P1)"));
}

#[test]
fn a_script_has_the_lessons_of_its_time_and_stops_where_one_is_gone() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let teach = |text, act| server.post("/v1/admin/domains/town/examples", &json!({"text": text, "act": act})).ok();
    let say = |sentences: &[&str]| {
        let id = server.start("town");
        sentences.iter().for_each(|sentence| drop(server.turn(&id, &words(sentence)).ok()));
        id
    };
    let before = say(&["zorblax quuxle"]);
    let lesson = teach("zorblax quuxle", "inform(food=Thai)");
    teach("flurble", "affirm()");
    let after = say(&["a cheap restaurant", "zorblax quuxle"]);
    say(&["um, zorblax quuxle please", "line one\nline two", "{ not json"]);
    let folder = assert_all_pass(&server, "town", "town");
    let lessons = |id: &str| folder.read(&format!("{id}.txt")).matches("\n% ").count();
    assert_eq!((lessons(&before), lessons(&after)), (0, 1));

    server.send("DELETE", &format!("/v1/admin/domains/town/examples/{}", lesson["id"]), "").ok();
    let cut = saved(&server, "town", &after);
    assert_eq!(cut["stops"]["turn"], 2, "{cut}");
    let folder = Scratch::with(&[("cut.txt", cut["script"].as_str().unwrap())]);
    assert!(run(&["test", "--domain", "town", folder.root()]).ok().contains("1 passed"));
    server.get(&format!("/v1/admin/domains/clinic/dialogues/{after}/script")).problem(404, "unknown_dialogue");
}
