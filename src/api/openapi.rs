//! The OpenAPI document, made from the routes.

use serde_json::{Value, json};

use super::operation::{Operation, Schemas, content};
use super::problem::{self, ProblemDocument};
use super::routes::Route;

pub fn document(routes: &[Route]) -> Value {
    let mut schemas = Schemas::new();
    let mut paths = json!({});
    for route in routes {
        paths[route.path][route.method] = operation(route, &mut schemas);
    }
    let problem = json!({
        "description": "A refusal. After 429 or 503, send the request again",
        "content": content(problem::MEDIA_TYPE, schemas.written.subschema_for::<ProblemDocument>()),
    });
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Turnwise",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A dialogue manager: N-best lists in, acts out. \
                Errors are RFC 9457 problem documents with a stable `code`.",
            "license": {"name": env!("CARGO_PKG_LICENSE"), "identifier": env!("CARGO_PKG_LICENSE")},
        },
        "paths": paths,
        "components": {
            "schemas": schemas.into_definitions(),
            "responses": {"Problem": problem},
            "securitySchemes": security_schemes(),
        },
    });
    drop_number_formats(&mut document);
    document
}

fn operation(route: &Route, schemas: &mut Schemas) -> Value {
    let mut operation = Operation::new(schemas);
    route.documenters.iter().for_each(|document| document(&mut operation));
    let Operation { parameters, body, schemes, status, mut response, .. } = operation;
    response["description"] = route.words.answer.into();
    let mut security: Vec<Value> = schemes.into_iter().map(|scheme| json!({scheme: []})).collect();
    if !security.is_empty() {
        // A server with no keys asks for none.
        security.push(json!({}));
    }
    let problem = json!({"$ref": "#/components/responses/Problem"});
    let mut described = json!({
        "operationId": route.words.id,
        "tags": [route.words.tag],
        "summary": route.words.summary,
        "parameters": parameters,
        "security": security,
        "responses": {status.to_string(): response, "4XX": problem, "503": problem},
    });
    if let Some(details) = route.words.details {
        described["description"] = details.into();
    }
    if let Some(body) = body {
        described["requestBody"] = body;
    }
    described
}

fn security_schemes() -> Value {
    let api_key =
        |place, name, description| json!({"type": "apiKey", "in": place, "name": name, "description": description});
    json!({
        "key": {
            "type": "http",
            "scheme": "bearer",
            "description": "Needed once any key is set. `/v1/admin` needs the admin role.",
        },
        "twilio": api_key("header", "X-Twilio-Signature", "Required once --twilio-auth-token is set"),
        "jambonz": api_key("header", "Jambonz-Signature", "Required once --jambonz-secret is set"),
        "token": api_key("query", "token", "A key with the chat role, for widgets that cannot set a header"),
    })
}

/// Formats such as `uint32` are Rust's, and few tools know them. Bounds say the same.
fn drop_number_formats(part: &mut Value) {
    match part {
        Value::Array(parts) => parts.iter_mut().for_each(drop_number_formats),
        Value::Object(fields) => {
            if fields.get("format").is_some_and(|format| format == "uint32") {
                fields.entry("maximum").or_insert(u32::MAX.into());
            }
            let is_numeric = |format: &str| ["int", "uint", "float", "double"].iter().any(|it| format.starts_with(it));
            if fields.get("format").and_then(Value::as_str).is_some_and(is_numeric) {
                fields.remove("format");
            }
            fields.values_mut().for_each(drop_number_formats);
        }
        _ => {}
    }
}
