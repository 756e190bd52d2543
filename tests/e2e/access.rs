//! Who may call: keys, their roles and domains, and a server that has none.

use serde_json::json;

use crate::harness::{Client, Database, Scratch, Server, Socket, act, eventually, run};

const KEYS: &str = r#"keys = [
    { name = "phones", key = "secret-phones", role = "frontend", domains = ["town"] },
    { name = "bookings", key = "secret-bookings", role = "admin", domains = ["appointments"] },
    { name = "page", key = "secret-page", role = "chat" },
    { name = "ada", key = "secret-ada", role = "admin" },
]"#;

struct Guarded {
    server: Server,
    files: Scratch,
    database: Database,
}

fn guarded() -> Guarded {
    let (database, files) = (Database::sqlite(), Scratch::with(&[("keys.toml", KEYS)]));
    Guarded {
        server: Server::new(&database, &["--keys-file", &files.path("keys.toml"), "--log", "trace"]),
        files,
        database,
    }
}

/// The method and a path of each documented operation under `prefix`, for the domain `town`.
fn operations(client: &Client, prefix: &str) -> Vec<(String, String)> {
    let document = client.get("/openapi.json").ok();
    let mut found = Vec::new();
    for (path, item) in document["paths"].as_object().unwrap().iter().filter(|(path, _)| path.starts_with(prefix)) {
        let path = path.replace("{name}", "town");
        let path = path.split('/').map(|part| if part.starts_with('{') { "1" } else { part }).collect::<Vec<_>>();
        let methods = item.as_object().unwrap().keys();
        found.extend(methods.map(|method| (method.to_uppercase(), path.join("/"))));
    }
    assert!(!found.is_empty(), "no route begins with {prefix}");
    found
}

#[test]
fn every_route_of_the_api_refuses_a_missing_or_wrong_key_and_probes_need_none() {
    let Guarded { server, .. } = &guarded();
    let routes = ["/v1/dialogues", "/v1/domains", "/v1/admin", "/v1/ws"].map(|prefix| operations(server, prefix));
    for (method, path) in routes.concat() {
        for client in [Client::clone(server), server.with_key("secret-ad"), server.with_key("secret-ada2")] {
            let response = client.send(&method, &path, "");
            assert_eq!(response.status, 401, "{method} {path}");
            assert_eq!(response.headers["www-authenticate"], "Bearer");
        }
    }
    assert_eq!(["/healthz", "/readyz", "/metrics"].map(|path| server.get(path).status), [200; 3]);
}

#[test]
fn a_chat_key_is_refused_on_every_route_but_chat() {
    let Guarded { server, .. } = &guarded();
    let page = server.with_key("secret-page");
    let routes = ["/v1/", "/channels/twilio", "/channels/jambonz"].map(|prefix| operations(server, prefix));
    for (method, path) in routes.concat() {
        let body = if path.contains("jambonz") { r#"{"call_sid": "1"}"# } else { "CallSid=CA1" };
        assert_eq!(page.send(&method, &path, body).status, 403, "{method} {path}");
    }
    assert_eq!(Socket::open(server, &[("authorization", "Bearer secret-page")]).err(), Some(403));
    page.post("/channels/rasa/town/webhooks/rest/webhook", &json!({"sender": "ada", "message": "hello"})).ok();
}

#[test]
fn a_key_that_becomes_a_chat_key_loses_its_open_sockets() {
    let Guarded { server, files, .. } = &guarded();
    let mut socket = Socket::open(server, &[("authorization", "Bearer secret-phones")]).unwrap();
    files.write("keys.toml", &KEYS.replace("frontend", "chat"));
    eventually("the role changes", || server.with_key("secret-phones").get("/v1/domains").status == 403);
    assert_eq!(socket.ask(&json!({"type": "start", "domain": "town"}))["code"], "forbidden");
}

#[test]
fn a_chat_key_cannot_have_another_role_too() {
    let database = Database::sqlite();
    let keys = ["--chat-keys", "secret", "--frontend-keys", "other,secret"];
    let refusal =
        run(&[&["serve", "--listen", "127.0.0.1:0", "--database", &database.url], &keys[..]].concat()).refusal();
    assert!(
        refusal.contains(r#"chat key 1: a chat key is public, so it cannot also be "frontend key 2""#),
        "{refusal}"
    );
}

#[test]
fn admin_routes_need_an_admin_key_for_that_domain() {
    let Guarded { server, .. } = &guarded();
    for (method, path) in operations(server, "/v1/admin/domains/{name}") {
        server.with_key("secret-phones").send(&method, &path, "").problem(403, "forbidden");
        server.with_key("secret-bookings").send(&method, &path, "").problem(404, "unknown_domain");
    }
}

#[test]
fn a_key_cannot_reach_another_domains_dialogues() {
    let Guarded { server, .. } = &guarded();
    let (owner, stranger) = (server.with_key("secret-phones"), server.with_key("secret-bookings"));
    let id = owner.start("town");
    let path = format!("/v1/dialogues/{id}");
    // The first attempt finds the dialogue in the cache, and the rest in the database.
    let attempts = [
        stranger.turn(&id, &act("bye()")),
        stranger.outcome(&id, false),
        stranger.get(&path),
        stranger.send("DELETE", &path, ""),
    ];
    attempts.into_iter().for_each(|attempt| drop(attempt.problem(404, "unknown_dialogue")));
    let mut socket = Socket::open(server, &[("authorization", "Bearer secret-bookings")]).unwrap();
    assert_eq!(socket.ask(&json!({"type": "turn", "id": id, "hypotheses": []}))["code"], "unknown_dialogue");
    stranger.post("/v1/dialogues", &json!({"domain": "appointments", "id": id})).problem(409, "id_conflict");

    let hint = stranger.post("/v1/dialogues", &json!({"domain": "town"})).problem(404, "unknown_domain");
    assert_eq!(hint, "domain: expected one of: appointments");
    assert_eq!(stranger.get("/v1/domains").ok()["domains"].as_array().unwrap().len(), 1);
    assert_eq!(owner.turn(&id, &act("inform(kind=bar)")).ok()["turn"], 1);
}

#[test]
fn keys_rotate_without_a_gap_and_reach_no_log_metric_or_table() {
    let Guarded { server, files, database } = &guarded();
    let (old, new) = (server.with_key("secret-phones"), server.with_key("secret-next"));
    let mut socket = Socket::open(server, &[("authorization", "Bearer secret-phones")]).unwrap();
    let id = old.start("town");

    let both = KEYS.replace("[\n", r#"[{ name = "next", key = "secret-next", role = "frontend" },"#);
    files.write("keys.toml", &both);
    eventually("the new key works", || {
        old.dialogue(&id);
        new.get("/v1/domains").status == 200
    });
    files.write("keys.toml", &both.replace("secret-phones", "secret-unused"));
    eventually("the old key is refused", || {
        new.dialogue(&id);
        old.get("/v1/domains").status == 401
    });
    assert_eq!(socket.ask(&json!({"type": "start", "domain": "town"}))["code"], "unauthorized");

    // A spoilt or emptied file must not throw the doors open.
    for (failures, spoilt) in [(1.0, both.replace(r#""frontend""#, r#""secret-misplaced""#)), (2.0, "keys = []".into())]
    {
        files.write("keys.toml", &spoilt);
        eventually("the file is refused", || server.metric("turnwise_reloads_total", &["failed"]) >= failures);
        assert_eq!((server.get("/v1/domains").status, new.get("/v1/domains").status), (401, 200));
    }
    for text in [server.log(), server.get("/metrics").text, database.contents()] {
        assert!(!text.contains("secret-"), "{text}");
    }
}

#[test]
fn admin_actions_and_erasures_are_recorded_under_the_keys_name() {
    let Guarded { server, .. } = &guarded();
    let (admin, phones) = (server.with_key("secret-ada"), server.with_key("secret-phones"));
    admin.post("/v1/admin/domains/town/freeze", &json!({})).ok();
    phones.send("DELETE", &format!("/v1/dialogues/{}", phones.start("town")), "").ok();
    let audit = admin.get("/v1/admin/domains/town/audit").ok();
    for (actor, action) in [("ada", "froze the policy"), ("phones", "erased a dialogue")] {
        let entries = audit["entries"].as_array().unwrap();
        assert!(entries.iter().any(|entry| entry["actor"] == actor && entry["action"] == action), "{audit}");
    }
}

#[test]
fn without_keys_another_sites_page_cannot_drive_the_server() {
    let database = Database::sqlite();
    let server = Server::new(&database, &[]);
    let start = json!({"domain": "town"});
    for (name, value) in [
        ("origin", "https://site.example"),
        ("origin", "http://localhost:1"),
        ("origin", "null"),
        ("host", "rebound.example"),
        ("host", "localhost.site.example"),
    ] {
        let page = server.with_header(name, value);
        page.post("/v1/dialogues", &start).problem(403, "forbidden");
        page.post("/v1/admin/domains/town/freeze", &json!({})).problem(403, "forbidden");
    }
    assert_eq!(Socket::open(&server, &[("origin", "https://site.example")]).err(), Some(403));
    assert_eq!(database.count("dialogues"), 0);
    server.with_header("origin", &server.url).post("/v1/dialogues", &start).ok();
}

#[test]
fn without_keys_only_loopback_is_served() {
    let database = Database::sqlite();
    let refusal = run(&["serve", "--listen", "0.0.0.0:0", "--database", &database.url]).refusal();
    assert!(refusal.contains("with no keys, only a loopback address is served"), "{refusal}");
}
