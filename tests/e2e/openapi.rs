//! Schemathesis makes requests from the OpenAPI document, sound and unsound, and holds the answers to it.

use std::process::Command;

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
