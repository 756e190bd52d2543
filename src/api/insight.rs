//! Admin routes for looking back over stored dialogues, and into the policy.

use serde::Deserialize;
use serde_json::{Value, json};

use super::extract::{Admin, Json, Query};
use super::problem::Answer;
use super::routes::Routes;
use crate::service::insight::{self, Page, Recognition, Search, Speech};

pub fn routes(routes: Routes) -> Routes {
    routes
        .get("/v1/admin/domains/{name}/dialogues", search)
        .get("/v1/admin/domains/{name}/missed", missed)
        .get("/v1/admin/domains/{name}/progress", progress)
        .get("/v1/admin/domains/{name}/thresholds", thresholds)
        .post("/v1/admin/domains/{name}/recognise", recognise)
}

async fn search(admin: Admin, Query(search): Query<Search>) -> Answer<axum::Json<Page>> {
    Ok(axum::Json(admin.registry().search(&search).await?))
}

async fn missed(admin: Admin) -> Answer<axum::Json<Value>> {
    Ok(axum::Json(json!({"sentences": admin.registry().missed().await?})))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Span {
    last: Option<i64>,
}

async fn progress(admin: Admin, Query(Span { last }): Query<Span>) -> Answer<axum::Json<Value>> {
    Ok(axum::Json(json!({"periods": admin.registry().progress(last).await?})))
}

async fn thresholds(admin: Admin) -> Answer<axum::Json<Value>> {
    let version = admin.snapshot.live.info.version;
    Ok(axum::Json(json!({"version": version, "slots": insight::thresholds(admin.snapshot).await?})))
}

async fn recognise(admin: Admin, Json(speech): Json<Speech>) -> Answer<axum::Json<Recognition>> {
    Ok(axum::Json(admin.app.service.recognise(&admin.access, &admin.served, speech).await?))
}
