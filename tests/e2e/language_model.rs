//! An OpenAI-compatible endpoint as a second opinion: llama.cpp, and ones that are slow, absent or talk nonsense.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};

use crate::harness::*;

const PUZZLE: &str = "my purse is rather light these days";
const REQUESTS: &str = "turnwise_endpoint_requests_total";

fn settings(port: u16, deadline: &str) -> String {
    let url = format!("http://127.0.0.1:{port}/v1");
    format!("[understanding.endpoint]\nurl = '{url}'\nmodel = 'small'\nkey_env = 'MODEL_KEY'\ndeadline = '{deadline}'")
}

fn serve(database: &Database, domain: &Scratch) -> Server {
    let variables = [("MODEL_KEY", "hush"), ("NO_PROXY", "127.0.0.1")];
    Server::with_variables(&database.url, &["--domains", domain.root()], &variables)
}

fn proposing(act: &str) -> String {
    json!({"choices": [{"message": {"content": json!({"act": act}).to_string()}}]}).to_string()
}

/// An endpoint that gives these answers in order. Its port, and the requests that it gets.
fn scripted(answers: Vec<String>) -> (u16, Receiver<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let (sender, requests) = channel();
    std::thread::spawn(move || {
        for answer in answers {
            let mut stream = BufReader::new(listener.accept().unwrap().0);
            let lines = stream.by_ref().lines().map(Result::unwrap);
            let headers = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
            let mut body = vec![0; length.parse().unwrap()];
            stream.read_exact(&mut body).unwrap();
            let _ = sender.send(serde_json::from_slice(&body).unwrap());
            let head = format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", answer.len());
            let _ = write!(stream.get_mut(), "{head}\r\n\r\n{answer}");
        }
    });
    (port, requests)
}

fn is_a_miss(server: &Server) -> bool {
    let id = server.start("town");
    let reply = server.turn(&id, &words(PUZZLE)).ok();
    reply["act"]["type"] != "handoff" && reply["text"].as_str().unwrap().starts_with("Sorry")
}

on_both_databases! {
    fn a_proposal_is_checked_and_stored_and_a_retry_does_not_ask_again(database) {
        let (port, requests) = scripted(vec![proposing("inform(pricerange=cheap)"); 3]);
        let domain = Scratch::bundled("town", &settings(port, "10s"));
        let server = serve(database, &domain);
        server.turn(&server.start("town"), &words("a cheap restaurant")).ok();
        assert!(requests.try_recv().is_err());

        let id = server.start("town");
        let turn = numbered(1, words(PUZZLE));
        let reply = server.turn(&id, &turn).ok();
        assert_eq!(said(&reply), "confirm(pricerange=cheap)");
        assert_eq!(server.turn(&id, &turn).ok(), reply);
        assert_eq!(requests.try_iter().count(), 1);
        assert_eq!(server.metric(REQUESTS, &["result=\"proposed\""]), 1.0);
        let exported = run_on(database, &domain, &["export"]).ok();
        assert!(exported.contains("\"score\":0.45"), "{exported}");
    }
}

#[test]
fn nonsense_and_acts_that_are_not_on_the_list_change_nothing() {
    let acts = ["affirm()", "submit()", "cancel()", "bye()", "inform(food=moon rock)", "inform("];
    let mut answers = Vec::from(acts.map(proposing));
    answers.extend(["<html>", "{}", "", &"x".repeat(100_000)].map(str::to_owned));
    let count = answers.len();
    let domain = Scratch::bundled("town", &settings(scripted(answers).0, "10s"));
    let database = Database::sqlite();
    let server = serve(&database, &domain);
    assert!((0..count).all(|_| is_a_miss(&server)));
    assert_eq!(server.metric(REQUESTS, &["result=\"invalid\""]), count as f64);
    assert!(!server.log().contains("purse"));
}

#[test]
fn a_turn_goes_on_without_an_endpoint_that_is_slow_or_absent() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let domain = Scratch::bundled("town", &settings(silent.local_addr().unwrap().port(), "500ms"));
    let database = Database::sqlite();
    let server = serve(&database, &domain);
    assert!(is_a_miss(&server));
    drop(silent);
    assert!(is_a_miss(&server));
    assert_eq!(["late", "failed"].map(|result| server.metric(REQUESTS, &[result])), [1.0, 1.0]);
}

#[test]
fn it_hears_nothing_about_a_secret_at_a_read_back_or_in_an_identity() {
    let (port, requests) = scripted(vec![proposing("null()"); 9]);
    let slots =
        "[slots.size]\nvalues = ['small', 'large']\n[slots.illness]\nvalues = ['flu', 'gout']\nsensitive = true";
    let form =
        Scratch::with(&[("domain.toml", &format!("name = 'form'\nkind = 'form'\n{slots}\n{}", settings(port, "10s")))]);
    let database = Database::sqlite();
    let server = serve(&database, &form);
    let id = server.start("form");
    server.turn(&id, &words(PUZZLE)).ok();
    assert!(!requests.try_recv().unwrap().to_string().contains("gout"));
    for (given, asked) in [("inform(size=small)", "illness"), ("inform(illness=flu)", "confirm(")] {
        let reply = server.turn(&id, &json!({"hypotheses": [{"act": given, "score": 1.0}]})).ok();
        assert!(said(&reply).contains(asked), "{reply}");
        server.turn(&id, &words(PUZZLE)).ok();
    }
    assert!(requests.try_recv().is_err());

    let clinic = Scratch::bundled("clinic", &settings(port, "10s"));
    let server = serve(&database, &clinic);
    let id = server.start("clinic");
    assert_eq!(server.turn(&id, &act("start(task=move)")).ok()["task"], "patient");
    server.turn(&id, &words("what a to-do this all is")).ok();
    assert!(requests.try_recv().is_err());
}

#[test]
fn chat_asks_it_too_and_a_proposed_task_is_checked() {
    let (port, _) = scripted(vec![proposing("null()"), proposing("start(task=move)")]);
    let domain = Scratch::bundled("clinic", &settings(port, "10s").replace("key_env = 'MODEL_KEY'", ""));
    let chat = run_with_input(&["chat", "--domain", domain.root()], "blorp zingle\nfrabjous wibble\n").ok();
    assert!(chat.trim_end().ends_with("[confirm(task=move)]"), "{chat}");
}

#[test]
fn llama_cpp_answers_within_the_list() {
    // Not through `tool`: without micromamba, scripts/test cannot install it.
    let home = project_file("target/tools/llama");
    if !std::path::Path::new(&home).join("chat.gguf").exists() {
        return eprintln!("skipped, since llama.cpp is not installed");
    }
    let port = free_port();
    let mut command = Command::new(format!("{home}/bin/llama-server"));
    command.args(["--model", &format!("{home}/chat.gguf"), "--host", "127.0.0.1", "--port", &port.to_string()]);
    command.args(["--api-key", "hush", "--ctx-size", "2048", "--parallel", "1", "--threads", "1"]);
    let _llama = Daemon::start(command.stdout(Stdio::null()).stderr(Stdio::null()));
    let health = Client::new(&format!("http://127.0.0.1:{port}"));
    eventually("llama.cpp is ready", || health.try_send("GET", "/health", "").is_ok_and(|it| it.status == 200));

    let form =
        format!("name = 'form'\nkind = 'form'\n[slots.size]\nvalues = ['small', 'large']\n{}", settings(port, "10s"));
    let domain = Scratch::with(&[("domain.toml", &form)]);
    let database = Database::sqlite();
    let server = serve(&database, &domain);
    // On a busy machine, the first answers may be late.
    eventually("it has answered", || {
        server.turn(&server.start("form"), &words("gigantic")).ok();
        server.metric(REQUESTS, &[]) > server.metric(REQUESTS, &["late"])
    });
    assert_eq!(server.metric(REQUESTS, &["proposed"]) + server.metric(REQUESTS, &["none"]), 1.0, "{}", server.log());
}

on_both_databases! {
    fn a_guess_that_gets_a_yes_is_suggested_unless_as_many_refuse_it(database) {
        use crate::console::suggestions::{call, suggested};
        let [cheap, office] = ["inform(pricerange=cheap)", "request(tourist_office)"];
        let (port, _requests) = scripted([cheap, cheap, office, office, office].map(proposing).into());
        let domain = Scratch::bundled("town", &settings(port, "10s"));
        let server = serve(database, &domain);
        for lines in [[PUZZLE, "yes"], [PUZZLE, "yes please"], ["zorblax", "yes"], ["frimble", "no"], ["frimble", "yes"]] {
            call(&server, "town", &lines);
        }
        assert_eq!(suggested(&server, "town"), json!([[cheap, 2, [PUZZLE]], [office, 1, ["zorblax"]]]));
    }
}

#[test]
fn a_guess_at_a_task_that_gets_a_yes_is_suggested_to_the_bot() {
    use crate::console::suggestions::{call, suggested};
    let database = Database::sqlite();
    let (port, _requests) = scripted(vec![proposing("start(task=move)"); 2]);
    let domain = Scratch::copy_of("config/fixtures/clinic", &settings(port, "10s"));
    let server = serve(&database, &domain);
    call(&server, "clinic", &["zorblax", "yes"]);
    call(&server, "clinic", &["frimble", "goodbye"]);
    assert_eq!(suggested(&server, "clinic"), json!([["start(task=move)", 1, ["zorblax"]]]));
}
