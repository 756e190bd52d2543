//! What front ends call.

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Shared;
use super::extract::{Caller, Json, Path, Query};
use super::problem::Answer;
use super::routes::Routes;
use crate::dialogue::Input;
use crate::service::{OutcomeRequest, Reply, Served, StartRequest};

/// A slot's description lists no more values than this.
const VALUES_SHOWN: usize = 200;

pub fn routes(routes: Routes) -> Routes {
    routes
        .post("/v1/dialogues", start)
        .post("/v1/dialogues/{id}/turns", turn)
        .post("/v1/dialogues/{id}/outcome", outcome)
        .get("/v1/dialogues/{id}", read)
        .delete("/v1/dialogues/{id}", erase)
        .get("/v1/domains", domains)
        .get("/v1/domains/{name}/policy", policy)
}

#[derive(Deserialize)]
struct Options {
    #[serde(default)]
    explain: bool,
}

impl IntoResponse for Reply {
    fn into_response(self) -> Response {
        ([(header::CONTENT_TYPE, header::HeaderValue::from_static("application/json"))], self.0).into_response()
    }
}

async fn start(
    State(app): Shared,
    Caller(access): Caller,
    Query(options): Query<Options>,
    Json(request): Json<StartRequest>,
) -> Answer<(StatusCode, Reply)> {
    let _permit = app.permit()?;
    Ok((StatusCode::CREATED, app.service.start_dialogue(&access, request, options.explain).await?))
}

async fn turn(
    State(app): Shared,
    Caller(access): Caller,
    Path(id): Path<String>,
    Query(options): Query<Options>,
    Json(input): Json<Input>,
) -> Answer<Reply> {
    let _permit = app.permit()?;
    Ok(app.service.take_turn(&access, &id, input, options.explain).await?)
}

async fn outcome(
    State(app): Shared,
    Caller(access): Caller,
    Path(id): Path<String>,
    Json(request): Json<OutcomeRequest>,
) -> Answer<Reply> {
    let _permit = app.permit()?;
    Ok(app.service.report_outcome(&access, &id, request).await?)
}

async fn read(
    State(app): Shared,
    Caller(access): Caller,
    Path(id): Path<String>,
    Query(options): Query<Options>,
) -> Answer<Reply> {
    let _permit = app.permit()?;
    Ok(app.service.read_dialogue(&access, &id, options.explain).await?)
}

async fn erase(State(app): Shared, Caller(access): Caller, Path(id): Path<String>) -> Answer<StatusCode> {
    let _permit = app.permit()?;
    app.service.erase_dialogue(&access, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

async fn domains(State(app): Shared, Caller(access): Caller) -> axum::Json<Value> {
    axum::Json(
        json!({"domains": app.service.domains(&access).iter().map(|served| describe(served)).collect::<Vec<_>>()}),
    )
}

fn describe(served: &Served) -> Value {
    let snapshot = served.snapshot();
    let domain = snapshot.agent.domain();
    let slot = |slot: &crate::domain::Slot| {
        let values = domain.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
        let (label, kind) = (&domain.attributes[slot.attribute].label, slot.field().map(|field| field.kind));
        json!({"name": slot.name, "label": label, "type": kind, "values": values[..values.len().min(VALUES_SHOWN)]})
    };
    json!({
        "name": domain.name,
        "kind": domain.kind,
        "entity": domain.entity,
        "language": domain.language,
        "rows": domain.catalog.all().len(),
        "slots": domain.slots.iter().map(slot).collect::<Vec<_>>(),
        "attributes": domain.attributes.iter().map(|attribute| &attribute.name).collect::<Vec<_>>(),
        "has_webhook": domain.webhook.is_some(),
    })
}

async fn policy(State(app): Shared, Caller(access): Caller, Path(name): Path<String>) -> Answer<axum::Json<Value>> {
    Ok(axum::Json(app.service.domain(&access, &name)?.snapshot().overview()))
}
