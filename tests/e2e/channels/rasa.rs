//! Chats over Rasa's REST channel.

use sha2::{Digest, Sha256};

use super::*;
use crate::harness::{Cluster, words};

struct Chat {
    server: Client,
    path: String,
    id: String,
    buttons: Value,
}

impl Chat {
    fn open(server: &Client, domain: &str) -> Self {
        let path = format!("/channels/rasa/{domain}/webhooks/rest/webhook");
        Self { server: server.clone(), path, id: String::new(), buttons: Value::Null }
    }
}

impl Handset for Chat {
    fn dialogue_id(&self) -> String {
        self.id.clone()
    }

    fn say(&mut self, sentence: &str) -> String {
        let response = self.server.post(&self.path, &json!({"sender": CALLER, "message": sentence}));
        self.id = response.headers.get("turnwise-dialogue").map_or("", |id| id.to_str().unwrap()).to_owned();
        let [mut message]: [Value; 1] = serde_json::from_value(response.ok()).unwrap();
        assert_eq!(message["recipient_id"], CALLER);
        self.buttons = message["buttons"].take();
        message["text"].as_str().unwrap().to_owned()
    }
}

#[test]
fn a_sender_finds_a_place_and_books_a_visit() {
    let database = Database::sqlite();
    let server = serve(&database, &[]);
    find_thai_food(&server, &mut Chat::open(&server, "town"));
    book_a_visit(&server, &mut Chat::open(&server, "appointments"));
    assert_log_is_discreet(&server);
}

#[test]
fn a_widget_that_reloads_while_a_form_is_submitted_hears_how_that_went() {
    let database = Database::sqlite();
    let server = serve(&database, &[]);
    let mut chat = Chat::open(&server, "appointments");
    let greeting = chat.say("/get_started");
    // The API stops at the `submit`, as a request that was dropped does.
    server.turn(&chat.id, &words("I'm Ana Ruiz, 12 Mill Road, next Tuesday at 10")).ok();
    let is_submitted = |_| server.turn(&chat.id, &words("yes")).ok()["act"]["type"] == "submit";
    assert!((0..5).any(is_submitted));
    assert_eq!(chat.say("/get_started"), "I have taken your details. Thank you. Goodbye.");
    assert_eq!(chat.say("/get_started"), greeting);
}

#[test]
fn a_sender_outlives_dialogues_and_servers_and_no_first_message_is_lost() {
    let database = Database::sqlite();
    let (mut server, mut ids) = (Server::new(&database, &[]), std::collections::BTreeSet::new());
    for round in 0..7 {
        let mut chat = Chat::open(&server, "town");
        chat.say("greek food");
        assert!(ids.insert(chat.dialogue_id()));
        if round == 5 {
            server.restart();
            chat.server = server.clone();
        }
        chat.say("/bye");
        let dialogue = server.dialogue(&chat.dialogue_id());
        assert_eq!((&dialogue["turn"], &dialogue["done"]), (&json!(2), &json!(true)));
        assert_eq!(dialogue["turns"][1]["input"]["hypotheses"][0]["text"], "greek food");
    }
}

on_both_databases! {
    fn a_chat_goes_on_at_any_replica_whatever_is_erased_or_ended_at_another(database) {
        let servers = [(); 2].map(|()| Server::new(database, &[]));
        let [mut here, mut there] = servers.each_ref().map(|server| Chat::open(server, "town"));
        let mut ids = Vec::new();
        // Past ten, so that numbers are not ordered as text.
        for _ in 0..12 {
            here.say("greek food");
            there.say("/bye");
            assert!(here.id == there.id && !ids.contains(&here.id), "{ids:?}");
            ids.push(here.dialogue_id());
        }
        here.say("a museum");
        for id in [&ids[0], &ids[7]] {
            assert_eq!(servers[0].send("DELETE", &format!("/v1/dialogues/{id}"), "").status, 204);
        }
        there.say("in the north");
        assert_eq!((&there.id, turns(&servers[1], &there).len()), (&here.id, 3));
    }
}

#[test]
fn a_chat_goes_on_past_midnight() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let yesterday = jiff::Timestamp::now().in_tz("UTC").unwrap().date().yesterday().unwrap();
    let sender = u128::from_be_bytes(Sha256::digest(CALLER)[..16].try_into().unwrap());
    let id = server.start_with(&json!({"domain": "town", "id": format!("rasa:town:{sender:032x}:{yesterday}:0")}));
    let mut chat = Chat::open(&server, "town");
    chat.say("a museum");
    assert_eq!(chat.dialogue_id(), id);
}

#[test]
fn a_widget_that_opens_gets_the_greeting_or_the_question_that_stands() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let mut chat = Chat::open(&server, "town");
    assert!(chat.say("/get_started").starts_with("Hello, this is the town guide."));
    assert_eq!(chat.say("a hotel"), chat.say("/get_started"));
    assert_eq!(turns(&server, &chat).len(), 2);
}

#[test]
fn a_new_session_forgets_the_last_one_on_every_replica() {
    let database = Database::sqlite();
    let servers = [(); 2].map(|()| Server::new(&database, &[]));
    for (domain, details) in [
        ("town", "a hotel"),
        ("appointments", "I'm Ana Ruiz, 12 Mill Road, next Tuesday at 10"),
        ("clinic", "I need an appointment"),
    ] {
        let [mut here, mut there] = servers.each_ref().map(|server| Chat::open(server, domain));
        let greeting = here.say("/session_start");
        there.say("/session_start");
        assert_eq!(here.id, there.id, "a dialogue in which nothing was said is kept");
        assert_ne!(here.say(details), greeting);
        assert_eq!(there.say("/session_start"), greeting);
        assert_ne!(here.id, there.id);
        assert!(turns(&servers[0], &here).iter().all(|turn| turn["act"]["type"] != "submit"));
        here.say("hello");
        assert_eq!((&here.id, turns(&servers[0], &here).len()), (&there.id, 2));
    }
}

#[test]
fn a_widget_may_probe_the_channel_and_give_a_number_as_its_sender() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--chat-keys", "page"]);
    assert_eq!(server.get("/channels/rasa/town/webhooks/rest/").ok(), json!({"status": "ok"}));
    let (page, path) = (server.with_key("page"), Chat::open(&server, "town").path);
    for sender in [json!(4711), json!("4711")] {
        assert_eq!(page.post(&path, &json!({"sender": sender, "message": "a hotel"})).ok()[0]["recipient_id"], "4711");
    }
    assert_eq!(database.count("dialogues"), 1);
    let refusal = page.post(&path, &json!({"sender": [], "message": "a hotel"})).problem(422, "invalid_request");
    assert!(refusal.starts_with("sender: expected"), "{refusal}");
}

#[test]
fn a_page_on_a_listed_origin_may_chat_and_read_refusals_and_any_other_may_not() {
    const SITE: &str = "https://www.example.com";
    let databases = [Database::sqlite(), Database::sqlite()];
    let server = Server::new(&databases[0], &["--chat-keys", "page", "--chat-origins", SITE]);
    let path = format!("{}?token=page", Chat::open(&server, "town").path);
    let message = json!({"sender": "ada", "message": "a hotel"});

    let stranger = server.with_header("origin", "https://other.example.com");
    for response in [stranger.send("OPTIONS", &path, ""), stranger.post(&path, &message)] {
        assert_eq!((response.status, response.headers.get("access-control-allow-origin")), (403, None));
    }
    assert_eq!(databases[0].count("dialogues"), 0);

    let page = server.with_header("origin", SITE);
    for (response, status) in [
        (page.send("OPTIONS", &path, ""), 204),
        (page.get("/channels/rasa/town/webhooks/rest/"), 200),
        (page.post(&path, &message), 200),
        (page.post(&path, &json!({"sender": "ada"})), 422),
    ] {
        assert_eq!(response.status, status);
        assert_eq!(response.headers["access-control-allow-origin"], SITE);
    }

    let behind_proxy = Server::new(&databases[1], &["--chat-keys", "page"]);
    let response = behind_proxy.with_header("origin", SITE).post(&path, &message);
    assert_eq!((response.status, response.headers.get("access-control-allow-origin")), (200, None));
}

#[test]
fn buttons_answer_confirmations_and_payloads_fill_slots() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let mut chat = Chat::open(&server, "appointments");
    talk_until(&server, &mut chat, r#"/inform{"name": "Ada Byron", "time": "09:30"}"#, &DETAILS, "confirm");
    assert_eq!(chat.buttons, json!([{"title": "Yes", "payload": "/affirm"}, {"title": "No", "payload": "/negate"}]));
    chat.say("/affirm");
    let inputs: Vec<String> = turns(&server, &chat).iter().map(|turn| turn["input"].to_string()).collect();
    assert!(inputs[1].contains(r#""slot":"name","value":"Ada Byron""#), "{}", inputs[1]);
    assert!(inputs.iter().any(|input| input.contains(r#""type":"affirm""#)));
}

#[test]
fn only_a_chat_key_works_in_the_url_and_bad_input_is_named() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--chat-keys", "page", "--frontend-keys", "key", "--admin-keys", "admin"]);
    let (path, body) = (Chat::open(&server, "town").path, json!({"sender": "a/b", "message": "hello"}));
    server.post(&path, &body).problem(401, "unauthorized");
    server.post(&format!("{path}?token=wrong"), &body).problem(401, "unauthorized");
    for stronger in ["key", "admin"] {
        server.post(&format!("{path}?token={stronger}"), &body).problem(403, "forbidden");
    }
    server.post(&format!("{path}?token=page"), &body).ok();
    let client = server.with_key("key");
    client.post(&path, &body).ok();
    client.post(&path.replace("town", "city"), &body).problem(404, "unknown_domain");
    assert!(
        client
            .post(&path, &json!({"message": "a".repeat(2001)}))
            .problem(422, "invalid_request")
            .starts_with("message")
    );
}

#[test]
fn visitors_who_give_no_sender_never_share_a_dialogue() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let path = Chat::open(&server, "appointments").path;
    let senders = [Value::Null, json!(""), json!(" "), json!("default")];
    let bodies = senders.map(|sender| json!({"sender": sender, "message": "12 Mill Road"}));
    for body in bodies.iter().chain([&json!({"message": "12 Mill Road"})]) {
        assert!(server.post(&path, body).problem(422, "invalid_request").starts_with("sender: expected"));
    }
    assert_eq!(database.count("dialogues"), 0);
}

#[test]
fn a_chat_key_cannot_join_the_chat_of_a_front_ends_sender() {
    let database = Database::sqlite();
    let server = Server::new(&database, &["--chat-keys", "page", "--frontend-keys", "bridge"]);
    let mut customer = Chat::open(&server.with_key("bridge"), "appointments");
    let mut visitor = Chat::open(&server.with_key("page"), "appointments");
    let greeting = customer.say("/get_started");
    assert_ne!(customer.say("I'm Ana Ruiz, 12 Mill Road, next Tuesday at 10"), greeting);
    assert_eq!(visitor.say("/get_started"), greeting);
    assert_ne!(visitor.id, customer.id);
}

#[test]
fn a_sender_gets_an_apology_while_the_database_is_down() {
    let Some(cluster) = Cluster::new() else { return };
    let server = Server::new(&cluster.database(), &[]);
    cluster.crash();
    assert_eq!(Chat::open(&server, "town").say("hello"), "Sorry, something has gone wrong. Please try again later.");
}

#[test]
fn a_chat_is_promised_a_person_only_where_there_is_one_and_a_visitor_is_not_shown_what_is_known() {
    for (settings, key, has_person, summary) in
        [("", "bridge", false, SUMMARY), ("chat = true", "bridge", true, SUMMARY), ("chat = true", "page", true, "")]
    {
        let (database, domain) = (Database::sqlite(), desk_domain(settings));
        let server =
            serve(&database, &["--domains", domain.root(), "--chat-keys", "page", "--frontend-keys", "bridge"]);
        let mut chat = Chat::open(&server.with_key(key), "desk");
        chat.say("red, small");
        assert_eq!(chat.say("help").contains("ask for a person"), has_person);
        let reply = chat.server.post(&chat.path, &json!({"sender": CALLER, "message": "/handoff"})).ok();
        assert_eq!(reply[0]["text"] == "Let me pass you to a person.", has_person, "{reply}");
        let handoff = &reply[0]["custom"]["handoff"];
        assert_eq!([&handoff["reason"], &handoff["summary"]], ["asked_for_person", summary]);
        assert_eq!(handoff["known"] == json!([]), summary.is_empty());
    }
}
