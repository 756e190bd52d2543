//! What is learnt of the recogniser is part of the versioned policy.

use serde_json::{Value, json};

use crate::harness::*;

const DESK: &str =
    "name = 'desk'\nkind = 'form'\nregion = 'GB'\n[slots.postcode]\ntype = 'postcode'\n[slots.name]\ntype = 'name'";
const POSTCODES: [&str; 8] = ["LS7 2QT", "CB7 1FF", "OX7 4BY", "KT7 5WR", "RG7 8QD", "SE7 3AB", "NE7 9LP", "BS7 6HJ"];

fn answering(said: &str, sentence: &str) -> Value {
    json!({"said": said, "hypotheses": [{"text": sentence}]})
}

fn serve(database: &Database, domain: &Scratch) -> Server {
    Server::new(database, &["--domains", domain.root(), "--idle-timeout", "3s", "--outcome-window", "100ms"])
}

/// Callers whose 7 is written "Devon" confirm their postcodes and hang up. No outcome is sent.
fn ring(server: &Server) -> [String; 8] {
    POSTCODES.map(|postcode| {
        let id = server.start("desk");
        let spelt = Vec::from_iter(postcode.replace(' ', "").chars().map(String::from)).join(" ");
        server.turn(&id, &answering("request(postcode)", &spelt.replace('7', "Devon"))).ok();
        server.turn(&id, &answering("request(postcode)", postcode)).ok();
        server.turn(&id, &answering(&format!("confirm(postcode=\"{postcode}\")"), "yes")).ok();
        id
    })
}

fn hears_seven(server: &Server) -> bool {
    let id = server.start_with(&json!({"domain": "desk", "learn": false}));
    server.turn(&id, &answering("request(postcode)", "m 1 Devon Devon d z")).text.contains("M17 7DZ")
}

fn admin(server: &Server, action: &str, body: &Value) -> Value {
    server.post(&format!("/v1/admin/domains/desk/{action}"), body).ok()
}

/// The recogniser in the version that retraining stores.
fn retrained(server: &Server, database: &Database, domain: &Scratch) -> Value {
    let args = ["retrain", "--json", "--domain", domain.root(), "--database", &database.url];
    let version = run(&args).json()["version"].clone();
    server.get(&format!("/v1/admin/domains/desk/policies/{version}/file")).ok()["recogniser"].clone()
}

on_both_databases! {
    fn the_recogniser_is_learnt_once_from_abandoned_calls_and_goes_with_its_version(database) {
        let domain = Scratch::with(&[("domain.toml", DESK)]);
        let mut server = serve(database, &domain);
        assert!(!hears_seven(&server));
        let ids = ring(&server);
        server.await_learnt("desk", 8);
        server.outcome(&ids[0], true).ok();
        server.kill();
        server.restart();
        assert!(hears_seven(&server));
        let file = server.weights("desk");
        assert_eq!(file["recogniser"]["words"][0]["dialogues"], 8);

        admin(&server, "rollback", &json!({"version": 1}));
        eventually("the rollback is served", || !hears_seven(&server));
        let version = admin(&server, "policies", &file)["version"].clone();
        admin(&server, "promote", &json!({"version": version, "force": true}));
        eventually("the import is served", || hears_seven(&server));

        // The first version has seen none of the calls, so they are replayed into it.
        admin(&server, "promote", &json!({"version": 1, "force": true}));
        eventually("the calls are replayed", || {
            server.policy("desk")["version"].as_i64() > version.as_i64()
                && server.weights("desk")["recogniser"] == file["recogniser"]
        });
    }
}

on_both_databases! {
    fn a_frozen_policy_leaves_the_recogniser_to_retraining_which_forgets_erased_calls(database) {
        let domain = Scratch::with(&[("domain.toml", DESK)]);
        let server = serve(database, &domain);
        admin(&server, "freeze", &json!({}));
        let ids = ring(&server);
        eventually("the calls are in the log", || {
            let args = ["export", "--domain", domain.root(), "--database", &database.url];
            run(&args).ok().matches("\"ending\"").count() == ids.len()
        });
        assert!(!hears_seven(&server) && server.weights("desk")["recogniser"].is_null());
        assert_eq!(retrained(&server, database, &domain)["words"][0]["dialogues"], 8);
        for id in &ids[..6] {
            assert_eq!(server.send("DELETE", &format!("/v1/dialogues/{id}"), "").status, 204);
        }
        assert_eq!(retrained(&server, database, &domain)["words"][0]["dialogues"], 2);
    }
}
