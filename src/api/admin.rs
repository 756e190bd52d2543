//! What operators call: the policy registry and the audit trail.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LARGEST_POLICY;
use super::extract::{Admin, Body, JsonBody, Path};
use super::operation::JSON;
use super::problem::Answer;
use super::respond::Created;
use super::routes::Route;
use crate::dialogue::InputError;
use crate::policy::PolicyFile;
use crate::service::retrain::{self, Comparison};
use crate::service::{LARGEST_CANARY, Overview};
use crate::store::{AuditEntry, PolicyInfo};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/admin/domains/{name}/policies", list)
            .about("Policies", "list_policies", "List the stored versions, newest first")
            .answers("The live policy, and every version"),
        Route::post("/v1/admin/domains/{name}/policies", import)
            .about("Policies", "import_policy", "Import a policy file as a candidate")
            .also(|operation| operation.takes::<PolicyFile>(JSON))
            .answers("The new version"),
        Route::get("/v1/admin/domains/{name}/policies/{version}", show)
            .about("Policies", "show_policy", "Show a version")
            .answers("The version"),
        Route::get("/v1/admin/domains/{name}/policies/{version}/file", export)
            .about("Policies", "export_policy", "Export a version as a policy file")
            .answers("The file"),
        Route::get("/v1/admin/domains/{name}/policies/{version}/against/{other}", compare)
            .about("Policies", "compare_policies", "Compare two versions on the latest 20,000 dialogues")
            .answers("The estimates"),
        Route::post("/v1/admin/domains/{name}/promote", promote)
            .about("Policies", "promote", "Make a version live, unless the log shows it to be worse")
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/rollback", roll_back)
            .about("Policies", "roll_back", "Go back to a version, by default the one before the last promotion")
            .also(|operation| operation.body_is_optional())
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/freeze", |admin: Admin| set_frozen(admin, true))
            .about("Policies", "freeze", "Stop online learning")
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/resume", |admin: Admin| set_frozen(admin, false))
            .about("Policies", "resume", "Resume online learning")
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/canary", start_canary)
            .about("Policies", "start_canary", "Let a version hold a share of the dialogues")
            .answers("The live policy"),
        Route::delete("/v1/admin/domains/{name}/canary", withdraw_canary)
            .about("Policies", "withdraw_canary", "Withdraw the canary")
            .answers("The live policy"),
        Route::get("/v1/admin/domains/{name}/audit", audit)
            .about("Operations", "audit", "The latest 500 admin actions")
            .answers("The actions"),
    ]
}

/// Answers a change with how things now stand.
async fn changed(admin: &Admin) -> Answer<Json<Overview>> {
    admin.serve_change().await?;
    Ok(Json(admin.served.snapshot().overview()))
}

#[derive(Serialize, JsonSchema)]
struct Policies {
    live: Overview,
    policies: Vec<PolicyInfo>,
}

async fn list(admin: Admin) -> Answer<Json<Policies>> {
    Ok(Json(Policies { live: admin.registry().overview().await?, policies: admin.registry().list().await? }))
}

async fn import(admin: Admin, Body(body): Body<LARGEST_POLICY>) -> Answer<Created<Json<PolicyInfo>>> {
    let file = PolicyFile::from_json(&String::from_utf8_lossy(&body))
        .map_err(|error| InputError::Invalid(format!("body: {error}")))?;
    Ok(Created(Json(admin.registry().import(&file).await?)))
}

#[derive(Deserialize, JsonSchema)]
struct VersionPath {
    #[schemars(example = 1)]
    version: i64,
}

async fn show(admin: Admin, Path(VersionPath { version }): Path<VersionPath>) -> Answer<Json<PolicyInfo>> {
    Ok(Json(admin.registry().stored(version).await?.0))
}

async fn export(admin: Admin, Path(VersionPath { version }): Path<VersionPath>) -> Answer<Json<PolicyFile>> {
    Ok(Json(admin.registry().stored(version).await?.1))
}

#[derive(Deserialize, JsonSchema)]
struct PairPath {
    #[schemars(example = 1)]
    version: i64,
    /// The version to compare with.
    #[schemars(example = 1)]
    other: i64,
}

async fn compare(admin: Admin, Path(PairPath { version, other }): Path<PairPath>) -> Answer<Json<Comparison>> {
    Ok(Json(retrain::compare(&admin.registry(), version, other).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Promotion {
    version: i64,
    #[serde(default)]
    force: bool,
}

async fn promote(admin: Admin, JsonBody(Promotion { version, force }): JsonBody<Promotion>) -> Answer<Json<Overview>> {
    admin.registry().promote(version, force).await?;
    changed(&admin).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rollback {
    version: Option<i64>,
}

async fn roll_back(admin: Admin, JsonBody(Rollback { version }): JsonBody<Rollback>) -> Answer<Json<Overview>> {
    admin.registry().roll_back(version).await?;
    changed(&admin).await
}

async fn set_frozen(admin: Admin, frozen: bool) -> Answer<Json<Overview>> {
    admin.registry().set_frozen(frozen).await?;
    changed(&admin).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Canary {
    version: i64,
    #[schemars(range(max = LARGEST_CANARY), extend("exclusiveMinimum" = 0))]
    share: f64,
}

async fn start_canary(admin: Admin, JsonBody(Canary { version, share }): JsonBody<Canary>) -> Answer<Json<Overview>> {
    admin.registry().start_canary(version, share).await?;
    changed(&admin).await
}

async fn withdraw_canary(admin: Admin) -> Answer<Json<Overview>> {
    admin.registry().withdraw_canary().await?;
    changed(&admin).await
}

#[derive(Serialize, JsonSchema)]
struct Audit {
    entries: Vec<AuditEntry>,
}

async fn audit(admin: Admin) -> Answer<Json<Audit>> {
    Ok(Json(Audit { entries: admin.registry().audit().await? }))
}
