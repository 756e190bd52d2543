//! Retell's WebSocket.

use std::io::Write;

use serde_json::{Value, json};
use tungstenite::Message;

use super::PERSON;
use super::platform::{GO_AHEAD, PAINT};
use crate::harness::*;

struct Retell {
    socket: Socket,
    transcript: Vec<Value>,
    response_id: u64,
}

fn connect(server: &Client, path: &str) -> Result<Socket, u16> {
    match tungstenite::connect(format!("{}/channels/retell/paint/{path}", server.url.replace("http", "ws"))) {
        Ok((socket, _)) => Ok(Socket(socket)),
        Err(tungstenite::Error::Http(refusal)) => Err(refusal.status().as_u16()),
        Err(error) => panic!("{error}"),
    }
}

/// A socket, and the words of its first response.
fn open(server: &Client, call: &str) -> (Socket, Value) {
    let mut socket = connect(server, &format!("hush/{call}")).unwrap();
    assert_eq!(socket.receive()["config"]["auto_reconnect"], true);
    let mut first = socket.receive();
    assert_eq!(first["response_id"], 0);
    (socket, first["content"].take())
}

impl Retell {
    fn ring(server: &Client, call: &str) -> Self {
        let (socket, greeting) = open(server, call);
        Self { socket, transcript: vec![json!({"role": "agent", "content": greeting, "words": []})], response_id: 0 }
    }

    fn request(&mut self, kind: &str, words: Option<&str>) {
        self.response_id += 1;
        let words = words.map(|words| json!({"role": "user", "content": words, "words": []}));
        let transcript = Vec::from_iter(self.transcript.iter().cloned().chain(words));
        self.socket.send(&json!({"interaction_type": kind, "response_id": self.response_id, "transcript": transcript}));
    }

    /// Speaks the newest response.
    fn speak(&mut self) -> Value {
        let response =
            std::iter::repeat_with(|| self.socket.receive()).find(|it| it["response_id"] == self.response_id);
        let response = response.unwrap();
        assert_eq!(response["content_complete"], true);
        self.transcript.push(json!({"role": "agent", "content": response["content"]}));
        response
    }

    fn say(&mut self, words: &str) -> Value {
        self.request("response_required", Some(words));
        self.transcript.push(json!({"role": "user", "content": words}));
        self.speak()
    }
}

fn serve(database: &Database, domain: &Scratch) -> Server {
    let keys = ["--retell-secret", "hush", "--chat-keys", "public", "--admin-keys", "secret"];
    Server::new(database, &[&["--domains", domain.root(), "--handoff-number", PERSON][..], &keys].concat())
}

on_both_databases! {
    fn a_call_survives_superseded_responses_and_a_new_socket_to_another_replica(database) {
        let domain = Scratch::with(&[("domain.toml", PAINT)]);
        let (first, second) = (serve(database, &domain), serve(database, &domain));
        let mut call = Retell::ring(&first, "call_a");
        let ping = call.socket.ask(&json!({"interaction_type": "ping_pong", "timestamp": 17}));
        assert_eq!(ping, json!({"response_type": "ping_pong", "timestamp": 17}));
        call.socket.send(&json!({"interaction_type": "update_only", "transcript": [], "turntaking": "user_turn"}));
        call.request("response_required", Some("green"));
        call.request("response_required", Some("blue"));
        call.say("red, small");

        let (socket, greeting) = open(&second, "call_a");
        assert_eq!(greeting, "");
        call.socket = socket;
        assert_eq!(call.say("yes")["content"], GO_AHEAD);
        assert_eq!(database.count("submissions"), 0);
        assert_eq!(call.say("yes")["end_call"], true);
        let dialogue = first.with_key("secret").dialogue("retell:paint:call_a");
        assert_eq!(dialogue["submissions"][0]["slots"], json!({"colour": "red", "size": "small"}));
        assert!(!dialogue["turns"].to_string().contains("green"));
    }
}

#[test]
fn reminders_are_silences_which_end_in_a_transfer_and_only_the_secret_opens_a_socket() {
    let (database, domain) = (Database::sqlite(), Scratch::with(&[("domain.toml", PAINT)]));
    let server = serve(&database, &domain);
    assert_eq!([connect(&server, "public/a").err(), connect(&server, "secret/a").err()], [Some(403); 2]);
    let without_secret = Server::new(&database, &["--domains", domain.root(), "--chat-keys", "public"]);
    assert_eq!(connect(&without_secret, "public/a").err(), Some(403));

    let mut call = Retell::ring(&server, "call_a");
    call.say("red");
    let mut responses = (0..10).map(|_| {
        call.request("reminder_required", None);
        call.speak()
    });
    let last = responses.find(|it| it["end_call"] == true || it["transfer_number"].is_string()).unwrap();
    assert_eq!((&last["transfer_number"], &last["end_call"]), (&json!(PERSON), &Value::Null));
}

#[test]
fn a_message_past_the_limit_closes_the_socket_and_says_why() {
    let (database, domain) = (Database::sqlite(), Scratch::with(&[("domain.toml", PAINT)]));
    let server = serve(&database, &domain);
    let (mut socket, _) = open(&server, "call_a");
    // The head of a masked text frame of 512 KiB.
    socket.0.get_mut().write_all(&[0x81, 0xff, 0, 0, 0, 0, 0, 8, 0, 0, 1, 2, 3, 4]).unwrap();
    let Ok(Message::Close(Some(frame))) = socket.0.read() else { panic!("the socket was not closed") };
    assert!(u16::from(frame.code) == 1009 && frame.reason.contains("256 KiB"), "{frame}");
}
