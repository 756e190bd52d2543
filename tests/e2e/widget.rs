//! The chat widget: in Chromium on a page of another origin, and its route.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::Command;

use base64::Engine;
use serde_json::{Value, json};

use crate::console::browser::{Browser, ENTER};
use crate::harness::{
    BackEnd, Client, Daemon, Database, Response, Scratch, Server, eventually, free_port, project_file, run, tool,
};

const KEYS: [&str; 4] = ["--chat-keys", "page", "--frontend-keys", "desk"];
const SITE: &str = "https://www.example.com";
const TAB: &str = "\u{e004}";
const ESCAPE: &str = "\u{e00c}";
const WIDGET: &str = "document.querySelector('turnwise-chat')?.shadowRoot";
const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// A page whose styles would wreck whatever they reached.
const PAGE: &str = "<!doctype html><html lang=en><meta name=viewport content='width=device-width'><title>A site</title>\
    <link rel=icon href=data:,><style nonce=own>html { font-size: 8px } * { color: red !important; \
    letter-spacing: 1em !important } button, input, dialog, turnwise-chat { display: none !important }</style><h1>A site</h1>";

/// Another origin, with a strict security policy.
struct Site {
    listener: TcpListener,
    origin: String,
}

impl Site {
    fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        Self { origin: format!("http://{}", listener.local_addr().unwrap()), listener }
    }

    fn visit(self, server: &Client, domain: &str) -> Option<Visitor> {
        let (browser, url) = (Browser::new(server)?, &server.url);
        let answer = format!(
            "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/html\r\ncontent-security-policy: default-src {url}; \
            style-src 'nonce-own'; img-src data:; require-trusted-types-for 'script'\r\n\r\n\
            {PAGE}<script src={url}/widget.js data-domain={domain} data-key=page async></script>"
        );
        std::thread::spawn(move || {
            for mut stream in self.listener.incoming().flatten() {
                let answer = answer.clone();
                // Chromium opens spare connections, and sends nothing on them.
                std::thread::spawn(move || {
                    BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                    stream.write_all(answer.as_bytes())
                });
            }
        });
        browser.command("/url", &json!({"url": self.origin}));
        let visitor = Visitor(browser);
        eventually("the widget is there", || visitor.texts(".launcher").len() == 1);
        Some(visitor)
    }
}

struct Visitor(Browser);

impl Visitor {
    fn texts(&self, selector: &str) -> Vec<String> {
        let texts = format!("[...({WIDGET}?.querySelectorAll({}) ?? [])].map((it) => it.textContent)", json!(selector));
        serde_json::from_value(self.0.evaluate(&texts)).unwrap()
    }

    fn focused(&self, property: &str) -> Value {
        self.0.evaluate(&format!("{WIDGET}.activeElement?.{property}"))
    }

    /// Keys go wherever the focus is.
    fn press(&self, keys: &str) {
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|way| json!({"type": way, "value": key})));
        let keyboard = json!({"type": "key", "id": "keyboard", "actions": strokes.collect::<Vec<_>>()});
        self.0.command("/actions", &json!({"actions": [keyboard]}));
    }

    fn tab_to(&self, property: &str, value: &str) {
        eventually(&format!("Tab reaches {value}"), || {
            self.focused(property) == value || {
                self.press(TAB);
                false
            }
        });
    }

    /// The reply that `action` brings.
    fn reply_to(&self, action: impl FnOnce()) -> String {
        let before = self.texts(".bot").len();
        action();
        eventually("there is a reply", || self.texts(".bot").len() > before);
        self.texts(".bot").pop().unwrap()
    }

    fn say(&self, sentence: &str) -> String {
        self.tab_to("localName", "input");
        self.reply_to(|| self.press(&format!("{sentence}{ENTER}")))
    }

    fn choose(&self, label: &str) -> String {
        self.tab_to("textContent", label);
        self.reply_to(|| self.press(ENTER))
    }

    fn reload(&self) {
        self.0.command("/refresh", &json!({}));
        eventually("the chat is back", || !self.texts("dialog[open] .bot").is_empty());
    }

    /// The server takes the page's next requests, but their replies never arrive.
    fn lose_replies(&self) {
        self.0.evaluate(
            "void (window.fetch = ((send) => (...request) => send(...request).then(() => { throw new TypeError() }))(fetch))",
        );
    }

    /// Into the folder that `TURNWISE_SCREENSHOTS` names, if any.
    fn photograph(&self, name: &str) {
        let Ok(folder) = std::env::var("TURNWISE_SCREENSHOTS") else { return };
        let shot = self.0.command("/goog/cdp/execute", &json!({"cmd": "Page.captureScreenshot", "params": {}}));
        let png = base64::engine::general_purpose::STANDARD.decode(shot["data"].as_str().unwrap()).unwrap();
        std::fs::write(format!("{folder}/{name}.png"), png).unwrap();
    }
}

#[test]
fn a_visitor_books_by_keyboard_through_a_reload_and_a_lost_reply_and_markup_stays_text() {
    let (database, site, back_end) = (Database::sqlite(), Site::new(), BackEnd::with_timeout("5s"));
    let server = back_end.serve(&database, &[&KEYS[..], &["--chat-origins", &site.origin]].concat());
    let Some(visitor) = site.visit(&server, "appointments") else { return };
    assert_eq!(database.count("dialogues"), 0, "a page view is no chat");
    visitor.choose("Chat");
    assert_eq!(visitor.focused("ariaLabel"), "Your message");
    let style = format!("getComputedStyle({WIDGET}.querySelector('.bot'))");
    let seen = visitor.0.evaluate(&format!("[{style}.color, {style}.fontSize, {style}.letterSpacing]"));
    assert_eq!(seen, json!(["rgb(27, 31, 36)", "16px", "normal"]));

    visitor.0.evaluate("void (location.pathname = '/another')");
    eventually("the chat goes on in another page", || {
        visitor.0.evaluate("location.pathname") == "/another" && visitor.texts("dialog[open] .bot").len() == 1
    });
    let mut reply = visitor.say("my name is Ada Byron");
    let before = visitor.texts("[role=log] p");
    visitor.0.command("/back", &json!({}));
    eventually("the first page catches up", || visitor.texts("[role=log] p") == before);
    visitor.reload();
    assert_eq!(visitor.texts("[role=log] p"), before);

    let address = format!("12 Mill Road {MARKUP}");
    for _ in 0..12 {
        reply = match visitor.texts(".choices button") == ["Yes", "No"] {
            true if reply.contains("9:30") && reply.contains("Mill Road") => break,
            true => visitor.choose("Yes"),
            false if reply.contains("address") => visitor.say(&address),
            false => visitor.say("next Tuesday at 9:30 am"),
        };
    }
    assert!(visitor.texts(".you").contains(&format!("You: {address}")));
    assert!(reply.contains("<img"), "{reply}");
    visitor.photograph("wide");

    visitor.lose_replies();
    visitor.tab_to("textContent", "Yes");
    visitor.press(ENTER);
    let delivered = back_end.receive(200, &json!({"accepted": true, "data": {"reference": "<b>7</b>"}}));
    assert!(delivered.form.to_string().contains("Ada Byron"), "{}", delivered.form);
    eventually("the widget gives up", || visitor.texts(".choices button") == ["Try again"]);
    let events = database.count("events");
    let (said, replies) = (visitor.texts(".you"), visitor.texts(".bot").len());
    visitor.reload();
    eventually("the reply is recovered", || visitor.texts(".bot").len() > replies);
    let reply = visitor.texts(".bot").pop().unwrap();
    assert!(reply.contains("<b>7</b>"), "{reply}");
    assert_eq!((visitor.texts(".you"), database.count("events")), (said, events));
    visitor.say("no thanks, goodbye");
    assert_eq!(visitor.texts("[role=status]"), ["This chat has ended."]);
    assert_eq!((database.count("submissions"), back_end.was_called()), (1, false));
    assert_eq!(visitor.texts("img, b"), [""; 0]);

    visitor.tab_to("textContent", "New chat");
    visitor.press(ENTER);
    eventually("a new chat begins", || visitor.texts("[role=log] p").len() == 1);
    visitor.press(ESCAPE);
    eventually("the launcher has the focus", || visitor.focused("className") == "launcher");
    visitor.0.finish(&[]);
}

#[test]
fn on_a_phone_the_widget_fills_the_screen_and_speaks_the_domains_language() {
    let form = format!(
        "name = 'peinture'\nkind = 'form'\nlanguage = 'fr'\n[slots.couleur]\nvalues = ['rouge', 'bleu']\n\
        [prompts]\nhello = 'Bonjour {MARKUP}'"
    );
    let (database, site, domain) = (Database::sqlite(), Site::new(), Scratch::with(&[("domain.toml", &form)]));
    let flags = ["--chat-origins", &site.origin, "--domains", domain.root()];
    let server = Server::new(&database, &[&KEYS[..], &flags].concat());
    let Some(visitor) = site.visit(&server, "peinture") else { return };
    visitor.0.become_a_phone_at_night();
    assert!(visitor.choose("Discussion").contains(MARKUP));
    visitor.say("rouge");
    assert_eq!(visitor.texts("dialog:modal button"), ["×", "Oui", "Non", "Envoyer"]);
    let panel = format!("{WIDGET}.querySelector('[lang=fr] dialog')");
    assert_eq!(visitor.0.evaluate(&format!("[{panel}.scrollWidth, {panel}.offsetHeight]")), json!([360, 740]));
    visitor.photograph("narrow");
    visitor.0.finish(&[]);
}

fn send(client: &Client, visitor: char, mut message: Value) -> Response {
    message["chat"] = visitor.to_string().repeat(32).into();
    client.post("/channels/widget/appointments", &message)
}

#[test]
fn only_its_secret_leads_to_a_chat_and_a_stale_tab_takes_no_turn() {
    let database = Database::sqlite();
    let server = Server::new(&database, &KEYS);
    let page = server.with_key("page");
    let greeting = send(&page, 'a', json!({})).ok();
    let reply = send(&page, 'a', json!({"turn": 1, "text": "I'm Ana Ruiz, 12 Mill Road"})).ok();
    assert_eq!(send(&page, 'a', json!({"turn": 1, "payload": "/affirm"})).ok(), reply);

    send(&page, 'b', json!({"turn": 2, "text": "yes"})).problem(404, "unknown_dialogue");
    let id = reply["id"].as_str().unwrap();
    for seen in [id, id.rsplit(':').next().unwrap()] {
        let other = page.post("/channels/widget/appointments", &json!({"chat": seen})).ok();
        assert!(other["text"] == greeting["text"] && other["id"] != id, "{other}");
    }
    page.get(&format!("/v1/dialogues/{id}")).problem(403, "forbidden");
    let guessable = page.post("/channels/widget/appointments", &json!({"chat": "1"}));
    assert!(guessable.problem(422, "invalid_request").starts_with("chat: expected"));
    send(&page, 'a', json!({"text": "yes"})).problem(422, "invalid_request");
    assert_eq!(server.with_key("desk").dialogue(id)["turn"], 1);
}

#[test]
fn only_an_allowed_origin_with_a_chat_key_may_chat() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[&KEYS[..], &["--chat-origins", "https://WWW.example.com:443/"]].concat());
    let allowed = server.with_header("origin", SITE);
    let preflight = allowed.send("OPTIONS", "/channels/widget/appointments", "");
    assert_eq!(preflight.status, 204);
    assert_eq!(preflight.headers["access-control-allow-origin"], SITE);
    let refusal = send(&allowed, 'a', json!({}));
    assert_eq!(refusal.headers["access-control-allow-origin"], SITE);
    refusal.problem(401, "unauthorized");
    assert!(send(&allowed.with_key("desk"), 'a', json!({})).problem(403, "forbidden").starts_with("data-key"));

    for origin in ["https://www.example.com.example.org", "http://www.example.com", "null"] {
        let page = server.with_header("origin", origin).with_key("page");
        for refusal in [page.send("OPTIONS", "/channels/widget/appointments", ""), send(&page, 'a', json!({}))] {
            assert!(!refusal.headers.contains_key("access-control-allow-origin"));
            assert!(refusal.problem(403, "forbidden").contains("--chat-origins"));
        }
    }
    assert_eq!(database.count("dialogues"), 0);
    assert!(run(&["serve", "--chat-origins", "www.example.com"]).refusal().contains("expected an origin"));
}

#[test]
fn a_visitor_behind_a_proxy_has_a_rate_of_their_own_on_every_chat_route() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[&KEYS[..], &["--visitor-rate", "2"]].concat());
    let from = |addresses: &str, key| server.with_header("x-forwarded-for", addresses).with_key(key);
    let hasty = from("203.0.113.1", "page");
    send(&hasty, 'a', json!({})).ok();
    send(&hasty, 'b', json!({})).ok();
    send(&from("198.51.100.9, 203.0.113.1", "page"), 'c', json!({})).problem(429, "rate_limited");
    let message = json!({"sender": "ada", "message": "hello"});
    hasty.post("/channels/rasa/town/webhooks/rest/webhook", &message).problem(429, "rate_limited");
    send(&from("203.0.113.2", "page"), 'd', json!({})).ok();
    send(&from("203.0.113.1", "desk"), 'e', json!({})).ok();
}

#[test]
fn behind_the_shipped_proxy_a_visitor_cannot_choose_their_address() {
    let Some(haproxy) = tool("haproxy") else { return };
    let database = Database::sqlite();
    let server = Server::new(&database, &[&KEYS[..], &["--visitor-rate", "1"]].concat());
    let (front, replica) = (format!("127.0.0.1:{}", free_port()), server.url.trim_start_matches("http://"));
    let _proxy = Daemon::start(
        Command::new(haproxy).args(["-q", "-db", "-f", &project_file("deploy/haproxy/haproxy.cfg")]).envs([
            ("LISTEN", front.as_str()),
            ("REPLICA_1", replica),
            ("REPLICA_2", replica),
        ]),
    );
    let page = Client::new(&format!("http://{front}")).with_key("page");
    eventually("the proxy is up", || page.try_send("GET", "/widget.js", "").is_ok_and(|it| it.status == 200));
    send(&page.with_header("x-forwarded-for", "203.0.113.1"), 'a', json!({})).ok();
    send(&page.with_header("x-forwarded-for", "203.0.113.2"), 'b', json!({})).problem(429, "rate_limited");
}
