//! Admin routes for submitted forms. They name no served domain, since a form outlives a rename.

use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Shared;
use super::extract::{Caller, Path, Query};
use super::problem::Answer;
use super::respond::Csv;
use super::routes::Route;
use crate::service::{FormPage, FormSearch, FormSelection, Role, SubmittedForm};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/admin/submissions", list)
            .about("Submissions", "list_submissions", "List a domain's submitted forms, newest first")
            .details("The value of a sensitive slot is `[withheld]`.")
            .answers("A page"),
        Route::get("/v1/admin/submissions.csv", download)
            .about("Submissions", "download_submissions", "The same forms as one CSV file")
            .details("It refuses more than 100,000 forms.")
            .answers("A row for each form, and a column for each slot"),
        Route::post("/v1/admin/submissions/{submission}/retry", retry)
            .about("Submissions", "retry_submission", "Send a form again, to its domain's present webhook")
            .answers("The form, now pending"),
    ]
}

async fn list(State(app): Shared, Caller(access): Caller, Query(search): Query<FormSearch>) -> Answer<Json<FormPage>> {
    access.require(Role::Admin)?;
    Ok(Json(app.service.list_forms(&access, search).await?))
}

async fn download(State(app): Shared, Caller(access): Caller, Query(selection): Query<FormSelection>) -> Answer<Csv> {
    access.require(Role::Admin)?;
    Ok(Csv(app.service.forms_as_csv(&access, &selection).await?))
}

#[derive(Deserialize, JsonSchema)]
struct SubmissionPath {
    /// The form's id.
    submission: String,
}

async fn retry(
    State(app): Shared,
    Caller(access): Caller,
    Path(path): Path<SubmissionPath>,
) -> Answer<Json<SubmittedForm>> {
    access.require(Role::Admin)?;
    Ok(Json(app.service.retry_form(&access, &path.submission).await?))
}
