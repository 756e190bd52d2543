//! Probes, metrics and the OpenAPI document. They need no key, and tell nothing of any caller.

use std::sync::LazyLock;

use axum::extract::State;
use axum::http::header;
use axum::response::IntoResponse;

use super::Shared;
use super::problem::Answer;
use super::routes::{Routes, document};
use crate::service::{Reply, ServiceError};

pub fn routes(routes: Routes) -> Routes {
    routes.get("/healthz", async || "ok\n").get("/readyz", ready).get("/metrics", metrics).get("/openapi.json", openapi)
}

async fn ready(State(app): Shared) -> Answer<&'static str> {
    app.service.check_ready().await?;
    Ok("ready\n")
}

async fn metrics(State(app): Shared) -> impl IntoResponse {
    ([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], app.service.metrics.render())
}

async fn openapi() -> Answer<Reply> {
    static DOCUMENT: LazyLock<Result<String, toml::de::Error>> = LazyLock::new(|| Ok(document()?.to_string()));
    Ok(Reply(DOCUMENT.clone().map_err(|error| ServiceError::Internal(error.to_string()))?))
}
