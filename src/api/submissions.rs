//! Admin routes for submitted forms. They name no served domain, since a form outlives a rename.

use axum::extract::State;

use super::Shared;
use super::extract::{Caller, Path, Query};
use super::problem::Answer;
use super::routes::Routes;
use crate::service::{FormPage, FormSearch, Role, SubmittedForm};

pub fn routes(routes: Routes) -> Routes {
    routes.get("/v1/admin/submissions", list).post("/v1/admin/submissions/{submission}/retry", retry)
}

async fn list(
    State(app): Shared,
    Caller(access): Caller,
    Query(search): Query<FormSearch>,
) -> Answer<axum::Json<FormPage>> {
    access.require(Role::Admin)?;
    Ok(axum::Json(app.service.list_forms(&access, search).await?))
}

async fn retry(
    State(app): Shared,
    Caller(access): Caller,
    Path(id): Path<String>,
) -> Answer<axum::Json<SubmittedForm>> {
    access.require(Role::Admin)?;
    Ok(axum::Json(app.service.retry_form(&access, &id).await?))
}
