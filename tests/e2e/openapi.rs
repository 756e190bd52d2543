//! The OpenAPI document is whole. Schemathesis makes requests from it, sound and unsound, and holds the answers to it.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::Value;

use crate::harness::{Database, Ran, Scratch, tool, town_server};

/// The schemas cannot say all that makes a request valid, so a 4xx to a generated one is no fault.
const CHECKS: &str = "not_a_server_error,status_code_conformance,content_type_conformance,\
    response_headers_conformance,response_schema_conformance";

/// `TURNWISE_EXAMPLES` sets how many requests are drawn for each operation, and adds the boundary cases.
#[test]
fn generated_requests_meet_no_5xx_and_no_departure_from_the_document() {
    let Some((schemathesis, database)) = tool("schemathesis").zip(Database::postgres()) else { return };
    let server = town_server(&database.url, &["--admin-keys", "key"]);
    let id = server.with_key("key").start("town");
    // Most requests name a domain, dialogue and version that exist, or they would get no further than a 404.
    let settings = format!(
        r#"dictionaries = {{ name.values = ["town"], id.values = ["{id}"], version.values = [1] }}
        [parameters]
        "path.name" = {{ dictionary = "name", probability = 0.9 }}
        "path.id" = {{ dictionary = "id", probability = 0.8 }}
        "path.version" = {{ dictionary = "version", probability = 0.5 }}"#
    );
    let home = Scratch::with(&[("schemathesis.toml", &settings)]);
    let (examples, phases) = match std::env::var("TURNWISE_EXAMPLES") {
        Ok(examples) => (examples, "examples,coverage,fuzzing"),
        Err(_) => ("8".into(), "examples,fuzzing"),
    };
    let mut command = Command::new(schemathesis);
    command.args(["run", &format!("{}/openapi.json", server.url), "--header", "Authorization: Bearer key"]);
    command.args(["--checks", CHECKS, "--phases", phases, "--max-examples", &examples, "--seed", "1"]);
    command.args(["--suppress-health-check=all", "--generation-database=none", "--request-timeout=60", "--no-color"]);
    eprintln!("{}", Ran::from(command.env("NO_PROXY", "127.0.0.1").current_dir(home.root()).output().unwrap()).ok());
    assert!(server.metric("turnwise_refusals_total", &["invalid_request"]) > 0.0, "no request got as far as a handler");
}

fn document() -> Value {
    let database = Database::sqlite();
    town_server(&database.url, &[]).get("/openapi.json").ok()
}

fn references(part: &Value) -> Vec<&str> {
    match part {
        Value::Array(parts) => parts.iter().flat_map(references).collect(),
        Value::Object(fields) => fields.values().flat_map(references).chain(part["$ref"].as_str()).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn every_operation_has_its_own_id_a_summary_and_each_parameter_of_its_path() {
    let document = document();
    let mut ids = BTreeSet::new();
    for (path, operations) in document["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let success = operation["responses"].as_object().unwrap().values().next().unwrap();
            for words in [&operation["tags"][0], &operation["summary"], &success["description"]] {
                assert_ne!(words.as_str().unwrap(), "", "{method} {path}");
            }
            assert!(ids.insert(operation["operationId"].as_str().unwrap()), "{method} {path} has another's id");
            let parameters = operation["parameters"].as_array().unwrap().iter();
            let documented = parameters.filter(|it| it["in"] == "path").map(|it| it["name"].as_str().unwrap());
            let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
            assert_eq!(documented.collect::<BTreeSet<_>>(), in_path.collect(), "{method} {path}");
        }
    }
}

#[test]
fn every_reference_leads_somewhere_and_no_two_types_share_a_name() {
    let document = document();
    for reference in references(&document) {
        assert!(document.pointer(&reference[1..]).is_some(), "{reference} leads nowhere");
        // The second type of a name is given a number.
        assert!(!reference.ends_with(char::is_numeric), "{reference} needs a name of its own");
    }
}
