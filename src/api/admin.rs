//! What operators call: the policy registry, taught examples and the audit trail.

use axum::http::StatusCode;
use axum::response::IntoResponse;
use serde::Deserialize;
use serde_json::json;

use super::LARGEST_POLICY;
use super::extract::{Admin, Body, Json, Path};
use super::problem::Answer;
use super::routes::Routes;
use crate::dialogue::InputError;
use crate::policy::PolicyFile;
use crate::service::retrain;

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("/v1/admin/domains/{name}/policies", list)
        .post("/v1/admin/domains/{name}/policies", import)
        .get("/v1/admin/domains/{name}/policies/{version}", show)
        .get("/v1/admin/domains/{name}/policies/{version}/file", export)
        .get("/v1/admin/domains/{name}/policies/{version}/against/{other}", compare)
        .post("/v1/admin/domains/{name}/promote", promote)
        .post("/v1/admin/domains/{name}/rollback", roll_back)
        .post("/v1/admin/domains/{name}/freeze", |admin: Admin| set_frozen(admin, true))
        .post("/v1/admin/domains/{name}/resume", |admin: Admin| set_frozen(admin, false))
        .post("/v1/admin/domains/{name}/canary", start_canary)
        .delete("/v1/admin/domains/{name}/canary", withdraw_canary)
        .get("/v1/admin/domains/{name}/examples", examples)
        .post("/v1/admin/domains/{name}/examples", teach)
        .delete("/v1/admin/domains/{name}/examples/{example}", unteach)
        .get("/v1/admin/domains/{name}/audit", audit)
}

fn ok(body: impl serde::Serialize) -> Answer {
    Ok(axum::Json(body).into_response())
}

/// Makes this replica serve a change before the operator is told of it, and answers with how things now stand.
async fn changed(admin: &Admin) -> Answer {
    admin.served.refresh(&admin.app.service.store).await?;
    ok(admin.served.snapshot().overview())
}

async fn list(admin: Admin) -> Answer {
    ok(json!({"live": admin.registry().overview().await?, "policies": admin.registry().list().await?}))
}

async fn import(admin: Admin, Body(body): Body<LARGEST_POLICY>) -> Answer {
    let file = PolicyFile::from_json(&String::from_utf8_lossy(&body))
        .map_err(|error| InputError::Invalid(format!("body: {error}")))?;
    Ok((StatusCode::CREATED, axum::Json(admin.registry().import(&file).await?)).into_response())
}

async fn show(admin: Admin, Path((_, version)): Path<(String, i64)>) -> Answer {
    ok(admin.registry().stored(version).await?.0)
}

async fn export(admin: Admin, Path((_, version)): Path<(String, i64)>) -> Answer {
    ok(admin.registry().stored(version).await?.1)
}

async fn compare(admin: Admin, Path((_, version, other)): Path<(String, i64, i64)>) -> Answer {
    ok(retrain::compare(&admin.registry(), version, other).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Promotion {
    version: i64,
    #[serde(default)]
    force: bool,
}

async fn promote(admin: Admin, Json(Promotion { version, force }): Json<Promotion>) -> Answer {
    admin.registry().promote(version, force).await?;
    changed(&admin).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rollback {
    version: Option<i64>,
}

async fn roll_back(admin: Admin, Json(Rollback { version }): Json<Rollback>) -> Answer {
    admin.registry().roll_back(version).await?;
    changed(&admin).await
}

async fn set_frozen(admin: Admin, frozen: bool) -> Answer {
    admin.registry().set_frozen(frozen).await?;
    changed(&admin).await
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Canary {
    version: i64,
    share: f64,
}

async fn start_canary(admin: Admin, Json(Canary { version, share }): Json<Canary>) -> Answer {
    admin.registry().start_canary(version, share).await?;
    changed(&admin).await
}

async fn withdraw_canary(admin: Admin) -> Answer {
    admin.registry().withdraw_canary().await?;
    changed(&admin).await
}

async fn examples(admin: Admin) -> Answer {
    ok(json!({"examples": admin.registry().examples().await?}))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Example {
    text: String,
    act: String,
}

async fn teach(admin: Admin, Json(Example { text, act }): Json<Example>) -> Answer {
    let example = admin.registry().teach(&text, &act).await?;
    changed(&admin).await?;
    Ok((StatusCode::CREATED, axum::Json(example)).into_response())
}

async fn unteach(admin: Admin, Path((_, example)): Path<(String, i64)>) -> Answer<StatusCode> {
    admin.registry().unteach(example).await?;
    changed(&admin).await.map(|_| StatusCode::NO_CONTENT)
}

async fn audit(admin: Admin) -> Answer {
    ok(json!({"entries": admin.registry().audit().await?}))
}
