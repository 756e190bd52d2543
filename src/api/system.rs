//! Probes, metrics and the OpenAPI document. They need no key, and tell nothing of any caller.

use std::sync::LazyLock;

use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value};

use super::operation::{Documented, Operation};
use super::problem::Answer;
use super::respond::Written;
use super::routes::Route;
use super::{Shared, openapi};
use crate::service::Reply;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/healthz", async || "ok\n")
            .about("Operations", "health", "Whether the process is alive")
            .answers("It is"),
        Route::get("/readyz", ready)
            .about("Operations", "ready", "Whether the database answers and the server is not shutting down")
            .answers("Ready"),
        Route::get("/metrics", metrics).about("Operations", "metrics", "Prometheus metrics").answers("The text format"),
        Route::get("/openapi.json", document).about("Operations", "openapi", "This document").answers("OpenAPI 3.1"),
    ]
}

async fn ready(State(app): Shared) -> Answer<&'static str> {
    app.service.check_ready().await?;
    Ok("ready\n")
}

struct Exposition(String);

impl IntoResponse for Exposition {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], self.0).into_response()
    }
}

impl Documented for Exposition {
    fn document(operation: &mut Operation) {
        <&str>::document(operation);
    }
}

async fn metrics(State(app): Shared) -> Exposition {
    Exposition(app.service.metrics.render())
}

async fn document() -> Written<Map<String, Value>> {
    static DOCUMENT: LazyLock<Reply> = LazyLock::new(|| Reply(openapi::document(&super::routes()).to_string()));
    DOCUMENT.clone().into()
}
