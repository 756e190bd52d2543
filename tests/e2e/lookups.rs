//! Look-ups through a server, on the bundled `clinic`: by itself, against the example back end, and against a front end.

use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

const SECRET: &str = "hush";

/// The example back end, and a copy of the clinic that leads to it.
pub struct Surgery {
    port: u16,
    daemon: Option<Daemon>,
    pub domain: Scratch,
}

impl Surgery {
    pub fn start(flags: &[&str]) -> Option<Self> {
        let port = free_port();
        let url = format!("http://127.0.0.1:{port}");
        let hook =
            format!("[webhook]\nurl = '{url}/forms'\nlookup_url = '{url}/lookups'\nsecret_env = 'CLINIC_SECRET'");
        let mut surgery = Self { port, daemon: None, domain: Scratch::bundled("clinic", &hook) };
        surgery.restart(flags).map(|()| surgery)
    }

    /// In place of the clinic, a form named `diary` whose look-up takes long enough to put a caller on hold.
    pub fn slow_diary() -> Option<Self> {
        let surgery = Self::start(&["--delay", "1.5"])?;
        let lookup = format!(
            "send = ['date']\nchoices = 'time'\nurl = 'http://127.0.0.1:{}'\nsecret_env = 'CLINIC_SECRET'",
            surgery.port
        );
        let slots = "[slots.date]\ntype = 'date'\n[slots.time]\ntype = 'time'";
        surgery
            .domain
            .write("domain.toml", &format!("name = 'diary'\nkind = 'form'\n{slots}\n[lookups.free]\n{lookup}"));
        Some(surgery)
    }

    fn restart(&mut self, flags: &[&str]) -> Option<()> {
        self.daemon = None;
        let mut command = Command::new(tool("python3")?);
        command.arg(project_file("examples/clinic_back_end.py")).args(["--port", &self.port.to_string()]).args(flags);
        self.daemon = Some(Daemon::start(command.env("CLINIC_SECRET", SECRET).stderr(std::process::Stdio::null())));
        eventually("the back end listens", || std::net::TcpStream::connect(("127.0.0.1", self.port)).is_ok());
        Some(())
    }

    pub fn serve(&self, database: &Database, flags: &[&str]) -> Server {
        let flags = [flags, &["--domains", self.domain.root()]].concat();
        Server::with_variables(&database.url, &flags, &[("CLINIC_SECRET", SECRET), ("NO_PROXY", "127.0.0.1")])
    }
}

/// What a patient says to each question.
pub const ANSWERS: [(&str, &str); 8] = [
    ("name", "my name is Ana Ruiz"),
    ("born", "3 March 1980"),
    ("postcode", "CB1 2AB"),
    ("reason", "a check-up"),
    ("date", "next Tuesday"),
    ("time", "the later one"),
    ("appointment", "the first one"),
    ("phone", "01632 960001"),
];

/// Says `opening`, and answers until `slot` is asked for or the task is over.
#[track_caller]
fn talk_until(server: &Client, id: &str, opening: &str, slot: &str) -> Value {
    let mut reply = server.turn(id, &words(opening)).ok();
    for _ in 0..20 {
        let asked = reply["act"]["items"].as_array().unwrap().last().and_then(|item| item["slot"].as_str());
        let answer = match reply["act"]["type"].as_str().unwrap() {
            "submit" => json!({"hypotheses": []}),
            "confirm" => words("yes"),
            "request" | "confreq" if asked != Some(slot) => {
                words(ANSWERS.iter().find(|(slot, _)| asked == Some(slot)).unwrap_or_else(|| panic!("{reply}")).1)
            }
            _ => return reply,
        };
        reply = server.turn(id, &answer).ok();
    }
    panic!("the task went on and on: {reply}");
}

#[track_caller]
fn assert_says(reply: &Value, words: &str) {
    assert!(reply["text"].as_str().unwrap().contains(words), "{reply}");
}

#[test]
fn the_clinic_books_moves_and_cancels_with_nothing_else_running() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let id = server.start("clinic");
    let offer = talk_until(&server, &id, "I need an appointment", "time");
    assert_eq!(offer["choices"][1], json!({"value": "11:30", "text": "11:30 am"}));
    let booked = talk_until(&server, &id, "the later one", "");
    assert_eq!(booked["act"]["items"][0]["slot"], "reference", "{booked}");
    assert_says(&talk_until(&server, &id, "I need to move my appointment", ""), "reference");
    assert_says(&talk_until(&server, &id, "I need to cancel my appointment", ""), "cancelled");
}

on_both_databases! {
    fn the_clinic_keeps_a_real_diary_and_a_retried_turn_asks_nothing_again(database) {
        let Some(mut surgery) = Surgery::start(&[]) else { return };
        let mut server = surgery.serve(database, &[]);
        let id = server.start("clinic");
        assert_says(&talk_until(&server, &id, "I need to cancel my appointment", ""), "no appointments");
        let booked = talk_until(&server, &id, "I need an appointment", "");
        let reference = booked["act"]["items"][0]["value"].clone();
        let moved = talk_until(&server, &id, "I need to move my appointment", "");
        assert_eq!(moved["act"]["items"][0]["value"], reference);
        let cancel = talk_until(&server, &id, "I need to cancel my appointment", "");
        assert_says(&cancel, "That is cancelled.");

        let asked = talk_until(&server, &id, "I need an appointment", "date");
        let turn = numbered(asked["turn"].as_u64().unwrap() + 1, words("next Tuesday"));
        let offer = server.turn(&id, &turn).ok();
        assert_eq!(server.dialogue(&id)["turns"].as_array().unwrap().last().unwrap()["text"], offer["text"]);
        surgery.daemon = None;
        server.restart();
        assert_eq!(server.turn(&id, &turn).ok(), offer);
        assert_says(&server.turn(&id, &words("the earliest")).ok(), "?");
        assert!(server.dialogue(&id)["belief"]["book.time"]["09:00"].as_f64().unwrap() > 0.5);
    }
}

#[test]
fn a_back_end_that_is_too_slow_wrong_or_absent_gets_an_apology_and_a_handoff() {
    let Some(mut surgery) = Surgery::start(&[]) else { return };
    let book = surgery.domain.read("book/domain.toml").replace("[lookups.free]", "[lookups.free]\ntimeout = '300ms'");
    surgery.domain.write("book/domain.toml", &book);
    let database = Database::sqlite();
    let server = surgery.serve(&database, &[]);
    let huge = json!({"choices": ["09:00"], "more": "x".repeat(70_000)}).to_string();
    let faults =
        [["--delay", "2"], ["--answer", "<html>"], ["--answer", r#"{"choices": ["SECRET"]}"#], ["--answer", &huge]];
    for fault in faults.iter().map(Some).chain([None]) {
        match fault {
            Some(flags) => surgery.restart(flags).unwrap(),
            None => surgery.daemon = None,
        }
        let reply = talk_until(&server, &server.start("clinic"), "I need an appointment", "time");
        assert_says(&reply, "I cannot look that up");
        assert_eq!((said(&reply).as_str(), &reply["handoff"]["reason"]), ("handoff()", &json!("back_end_failed")));
    }
    assert_eq!(server.metric("turnwise_lookups_total", &["failed"]), 5.0);
    assert!(server.log().contains("is not a value of") && !server.log().contains("SECRET"));
}

#[test]
fn without_a_url_the_front_end_is_asked_and_must_answer() {
    let clinic = Scratch::bundled("clinic", "");
    clinic.write("domain.toml", &clinic.read("domain.toml").replace("demo = true", ""));
    let database = Database::sqlite();
    let server = Server::new(&database, &["--domains", clinic.root()]);
    let id = server.start("clinic");
    let answer = json!({"lookup": {"choices": ["10:15", "15:00"]}});
    server.turn(&id, &answer).problem(409, "nothing_asked");
    let asked = talk_until(&server, &id, "I need an appointment", "time");
    assert_eq!((&asked["lookup"]["name"], &asked["lookup"]["needs"]["patient"]["id"]), (&json!("free"), &json!("P1")));
    server.turn(&id, &words("hello?")).problem(409, "lookup_expected");
    server.turn(&id, &json!({"hypotheses": [], "looked_up": [{}]})).problem(422, "invalid_request");
    assert_says(&server.turn(&id, &answer).ok(), "10:15 am or 3:00 pm");
}

#[test]
fn chat_calls_the_back_end_only_when_told_to() {
    let clinic = Scratch::bundled(
        "clinic",
        "[webhook]\nurl = 'http://127.0.0.1:1/'\nlookup_url = 'http://127.0.0.1:1/'\nsecret_env = 'PATH'",
    );
    let lines = "I need to cancel my appointment\nAna Ruiz\n3 March 1980\nCB1 2AB\n";
    let chat = |flags: &[&str]| run_with_input(&[&["chat", "--domain", clinic.root()], flags].concat(), lines).ok();
    assert!(chat(&[]).contains("10:15 am"));
    assert!(chat(&["--call-back-end"]).contains("I cannot look that up"));
}
