//! What operators call: the policy registry and the audit trail.

use axum::Json;
use schemars::JsonSchema;
use serde::Deserialize;

use super::LARGEST_POLICY;
use super::extract::{Admin, Body, JsonBody, Path, Query};
use super::operation::JSON;
use super::problem::Answer;
use super::respond::Created;
use super::routes::Route;
use crate::dialogue::InputError;
use crate::policy::PolicyFile;
use crate::service::retrain::{self, Comparison};
use crate::service::{Expectation, LARGEST_AUDIT_PAGE, LARGEST_CANARY, Overview, Versions};
use crate::store::{AuditPage, PolicyInfo};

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
        Route::post("/v1/admin/domains/{name}/policies/{version}/estimate", estimate)
            .about("Policies", "estimate_policy", "Compare a version with the live one, and keep the result with it")
            .answers("The estimates"),
        Route::post("/v1/admin/domains/{name}/promote", promote)
            .about("Policies", "promote", "Make a version live, unless the log shows it to be worse")
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/rollback", roll_back)
            .about("Policies", "roll_back", "Go back to a version, by default the live policy's `rollback_to`")
            .also(|operation| operation.body_is_optional())
            .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/freeze", |admin: Admin, expected: Expected| {
            set_frozen(admin, expected, true)
        })
        .about("Policies", "freeze", "Stop online learning")
        .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/resume", |admin: Admin, expected: Expected| {
            set_frozen(admin, expected, false)
        })
        .about("Policies", "resume", "Resume online learning")
        .answers("The live policy"),
        Route::post("/v1/admin/domains/{name}/canary", start_canary)
            .about("Policies", "start_canary", "Let a version hold a share of the dialogues")
            .answers("The live policy"),
        Route::delete("/v1/admin/domains/{name}/canary", withdraw_canary)
            .about("Policies", "withdraw_canary", "Withdraw the canary")
            .answers("The live policy"),
        Route::get("/v1/admin/domains/{name}/audit", audit)
            .about("Operations", "audit", "List the admin actions, newest first")
            .answers("A page"),
    ]
}

type Expected = Query<Expectation>;

/// Answers a change with how things now stand.
async fn changed(admin: &Admin) -> Answer<Json<Overview>> {
    admin.serve_change().await?;
    Ok(Json(admin.served.snapshot().overview()))
}

async fn list(admin: Admin) -> Answer<Json<Versions>> {
    Ok(Json(admin.registry().versions().await?))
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

async fn estimate(admin: Admin, Path(VersionPath { version }): Path<VersionPath>) -> Answer<Json<Comparison>> {
    Ok(Json(admin.registry().estimate(version).await?))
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

async fn promote(
    admin: Admin,
    Query(expected): Expected,
    JsonBody(Promotion { version, force }): JsonBody<Promotion>,
) -> Answer<Json<Overview>> {
    admin.registry().expecting(expected).promote(version, force).await?;
    changed(&admin).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Rollback {
    version: Option<i64>,
}

async fn roll_back(
    admin: Admin,
    Query(expected): Expected,
    JsonBody(Rollback { version }): JsonBody<Rollback>,
) -> Answer<Json<Overview>> {
    admin.registry().expecting(expected).roll_back(version).await?;
    changed(&admin).await
}

async fn set_frozen(admin: Admin, Query(expected): Expected, frozen: bool) -> Answer<Json<Overview>> {
    admin.registry().expecting(expected).set_frozen(frozen).await?;
    changed(&admin).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Canary {
    version: i64,
    #[schemars(range(max = LARGEST_CANARY), extend("exclusiveMinimum" = 0))]
    share: f64,
}

async fn start_canary(
    admin: Admin,
    Query(expected): Expected,
    JsonBody(Canary { version, share }): JsonBody<Canary>,
) -> Answer<Json<Overview>> {
    admin.registry().expecting(expected).start_canary(version, share).await?;
    changed(&admin).await
}

async fn withdraw_canary(admin: Admin, Query(expected): Expected) -> Answer<Json<Overview>> {
    admin.registry().expecting(expected).withdraw_canary().await?;
    changed(&admin).await
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AuditSpan {
    /// The `next` of the page before.
    before: Option<i64>,
    /// 500 by default. Actions of one millisecond stay together, so a page may be longer.
    #[schemars(range(min = 1, max = LARGEST_AUDIT_PAGE))]
    limit: Option<i64>,
}

async fn audit(admin: Admin, Query(AuditSpan { before, limit }): Query<AuditSpan>) -> Answer<Json<AuditPage>> {
    Ok(Json(admin.registry().audit(before, limit).await?))
}
