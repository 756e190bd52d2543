//! Past each limit, a clear refusal; and a server that goes on serving.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};
use tungstenite::Message;
use tungstenite::protocol::frame::coding::CloseCode;

use crate::harness::{Client, Database, Response, Scratch, Server, Socket, act, eventually, town_server, words};

fn limited(args: &[&str]) -> (Server, Database) {
    let database = Database::sqlite();
    (town_server(&database.url, args), database)
}

/// A connection on which `text` has been sent.
fn raw(client: &Client, text: &str) -> TcpStream {
    let mut stream = TcpStream::connect(client.url.trim_start_matches("http://")).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream.write_all(text.as_bytes()).unwrap();
    stream
}

/// A start whose body is promised and never sent.
fn unfinished(client: &Client, length: usize) -> TcpStream {
    raw(client, &format!("POST /v1/dialogues HTTP/1.1\r\nhost: localhost\r\ncontent-length: {length}\r\n\r\n"))
}

fn until_closed(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[track_caller]
fn shed(response: Response, status: u16, code: &str) -> String {
    assert_eq!(response.headers["retry-after"], "1");
    response.problem(status, code)
}

#[test]
fn a_turn_is_taken_at_each_limit_and_refused_by_name_just_past_it() {
    let (server, _database) = limited(&[]);
    type TurnOfSize = fn(usize) -> Value;
    let limits: [(usize, &str, TurnOfSize); 4] = [
        (100, "hypotheses: ", |count| json!({"hypotheses": vec![json!({"act": "affirm()"}); count]})),
        (100, "hypotheses[0].act: ", |count| act(&format!("inform({})", vec!["kind=bar"; count - 1].join(",")))),
        (2000, "hypotheses[0].text: ", |count| words(&"é".repeat(count))),
        (2000, "hypotheses[0].act: ", |count| act(&format!("inform(food={})", "x".repeat(count)))),
    ];
    for (limit, field, turn) in limits {
        let id = server.start("town");
        let detail = server.turn(&id, &turn(limit + 1)).problem(422, "invalid_request");
        assert!(detail.starts_with(field) && detail.contains(&limit.to_string()), "{detail}");
        assert_eq!(server.turn(&id, &turn(limit)).ok()["turn"], 1);
    }
    server.start_with(&json!({"domain": "town", "id": "x".repeat(200)}));
    server.post("/v1/dialogues", &json!({"domain": "town", "id": "x".repeat(201)})).problem(422, "invalid_request");
}

#[test]
fn a_body_or_message_that_is_too_large_is_refused() {
    let (server, _database) = limited(&[]);
    let start = r#"{"domain": "town"}"#;
    let padded = |length: usize| start.to_owned() + &" ".repeat(length - start.len());
    server.send("POST", "/v1/dialogues", &padded(256 << 10)).ok();
    server.send("POST", "/v1/dialogues", &padded((256 << 10) + 1)).problem(413, "body_too_large");
    assert!(until_closed(unfinished(&server, 1 << 30)).starts_with("HTTP/1.1 413"));

    let mut socket = Socket::open(&server, &[]).unwrap();
    // The head of a masked text frame of 512 KiB.
    socket.0.get_mut().write_all(&[0x81, 0xff, 0, 0, 0, 0, 0, 8, 0, 0, 1, 2, 3, 4]).unwrap();
    assert!(matches!(socket.0.read(), Ok(Message::Close(Some(frame))) if frame.code == CloseCode::Size));
}

#[test]
fn deep_nesting_is_refused_wherever_it_is() {
    let (server, _database) = limited(&[]);
    let (path, deep) =
        (format!("/v1/dialogues/{}/turns", server.start("town")), "[".repeat(50_000) + &"]".repeat(50_000));
    for body in [
        r#"{"hypotheses": @}"#,
        r#"{"hypotheses": [{"act": @}]}"#,
        r#"{"recognised": {"source": "rasa", "output": @}}"#,
    ] {
        let response = server.send("POST", &path, &body.replace('@', &deep));
        assert!(matches!(response.status, 400 | 422), "{body}: {}", response.text);
    }
}

#[test]
fn a_dialogue_is_handed_off_at_its_limit_of_turns() {
    let (database, domain) = (Database::sqlite(), Scratch::bundled("town", "[limits]\nturns = 3"));
    let server = Server::new(&database, &["--domains", domain.root()]);
    let id = server.start("town");
    let replies = [(); 3].map(|()| server.turn(&id, &act("inform(kind=bar)")).ok());
    assert_eq!((&replies[1]["done"], &replies[2]["act"]["type"]), (&json!(false), &json!("handoff")));
    server.turn(&id, &act("affirm()")).problem(409, "dialogue_ended");
}

#[test]
fn at_the_limit_of_open_dialogues_new_ones_are_shed_and_old_ones_go_on() {
    let (server, _database) = limited(&["--max-open-dialogues", "2"]);
    let (first, another) = (json!({"domain": "town", "id": "first"}), json!({"domain": "town"}));
    let mut open = vec![server.start_with(&first)];
    // The count is refreshed in the background, so one more may slip in.
    let refusal = loop {
        let response = server.post("/v1/dialogues", &another);
        match response.body["id"].as_str() {
            Some(id) if open.len() < 4 => open.push(id.into()),
            _ => break response,
        }
    };
    assert!(shed(refusal, 503, "overloaded").contains("open dialogues"));
    server.start_with(&first);
    server.turn("first", &act("inform(kind=bar)")).ok();
    open.iter().for_each(|id| drop(server.outcome(id, true).ok()));
    eventually("there is room", || server.post("/v1/dialogues", &another).status == 201);
}

#[test]
fn a_key_past_its_rate_is_refused_and_other_keys_are_not() {
    let keys = r#"keys = [{ name = "a", key = "slow", role = "frontend", rate = 1 }, { name = "b", key = "fast", role = "frontend" }]"#;
    let files = Scratch::with(&[("keys.toml", keys)]);
    let (server, _database) = limited(&["--keys-file", &files.path("keys.toml")]);
    let ask = |key| server.with_key(key).get("/v1/domains/town/policy");
    shed((0..20).map(|_| ask("slow")).find(|response| response.status != 200).unwrap(), 429, "rate_limited");
    assert!((0..20).all(|_| ask("fast").status == 200));
    eventually("the key may ask again", || ask("slow").status == 200);
}

#[test]
fn sockets_past_the_limit_are_refused_until_one_closes() {
    let (server, _database) = limited(&["--max-sockets", "1"]);
    let only = Socket::open(&server, &[]).unwrap();
    assert_eq!(Socket::open(&server, &[]).err(), Some(503));
    drop(only);
    eventually("there is room", || Socket::open(&server, &[]).is_ok());
}

#[test]
fn connections_past_the_limit_are_refused_until_one_closes() {
    let (server, _database) = limited(&["--max-connections", "1"]);
    let only = raw(&server, "");
    assert!(shed(server.get("/healthz"), 503, "overloaded").contains("connections"));
    drop(only);
    eventually("there is room", || server.get("/healthz").status == 200);
}

#[test]
fn large_bodies_count_among_the_requests_in_hand_and_the_excess_is_shed() {
    let (server, _database) = limited(&["--max-requests", "1", "--client-timeout", "5m"]);
    let mut held = Vec::new();
    // An upload that meets our own probe is the one to be shed, so each try brings another.
    eventually("an upload holds the only place", || {
        held.push(unfinished(&server, 200_000));
        server.get("/v1/dialogues/none").status == 503
    });
    assert_eq!(server.get("/readyz").status, 200);
    assert!(server.metric("turnwise_refusals_total", &["overloaded"]) >= 1.0);
    drop(held);
    eventually("there is room", || server.get("/v1/dialogues/none").status == 404);
}

#[test]
fn a_client_that_is_slow_to_send_is_dropped() {
    let (server, _database) = limited(&["--client-timeout", "200ms", "--keep-alive", "2s"]);
    let slow_headers = raw(&server, "GET /healthz HTTP/1.1\r\nhost: local");
    assert!(until_closed(unfinished(&server, 10)).contains("body_too_slow"));
    assert!(!until_closed(slow_headers).contains("200 OK"));
}

#[test]
fn a_client_that_never_reads_gives_up_its_place() {
    let (server, _database) = limited(&["--max-connections", "1", "--client-timeout", "200ms", "--keep-alive", "5m"]);
    // Far more answers than the two sockets' buffers hold.
    let _deaf = raw(&server, &"GET /metrics HTTP/1.1\r\n\r\n".repeat(2000));
    eventually("there is room", || server.get("/healthz").status == 200);
}

#[test]
fn a_taught_meaning_has_a_turns_limits_and_a_domain_has_room_for_10_000() {
    let (server, database) = limited(&[]);
    let teach = |text, act: &str| server.post("/v1/admin/domains/town/examples", &json!({"text": text, "act": act}));
    let refusal = teach("zorp", &["affirm()"; 101].join("|")).problem(422, "invalid_request");
    assert_eq!(refusal, "act: expected at most 100 acts and items");

    database.integers(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 9999) \
         INSERT INTO examples (domain, id, sentence, act) SELECT 'town', n, 'filler', '(' FROM numbers",
    );
    teach("zorp", "inform(area=north)").ok();
    assert!(teach("blick", "inform(area=north)").problem(409, "refused").contains("up to 10000 sentences"));
    teach("zorp", "inform(area=south)").ok();
    assert_eq!(database.count("examples"), 10_000);
}
