//! Admin routes for the sentences that operators teach.

use axum::Json;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Admin, JsonBody, Path};
use super::problem::Answer;
use super::respond::Created;
use super::routes::Route;
use crate::service::LONGEST_SENTENCE;
use crate::store::StoredExample;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/admin/domains/{name}/examples", examples)
            .about("Teaching", "list_examples", "List the taught sentences")
            .answers("The examples"),
        Route::post("/v1/admin/domains/{name}/examples", teach)
            .about("Teaching", "teach", "Teach what a sentence means")
            .answers("The example"),
        Route::delete("/v1/admin/domains/{name}/examples/{example}", unteach)
            .about("Teaching", "unteach", "Remove a taught sentence")
            .answers("Removed"),
    ]
}

#[derive(Serialize, JsonSchema)]
struct Examples {
    examples: Vec<StoredExample>,
}

async fn examples(admin: Admin) -> Answer<Json<Examples>> {
    Ok(Json(Examples { examples: admin.registry().examples().await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewExample {
    #[schemars(length(min = 1, max = LONGEST_SENTENCE), example = &"somewhere posh")]
    text: String,
    #[schemars(example = &"inform(pricerange=expensive)")]
    act: String,
}

async fn teach(admin: Admin, JsonBody(new): JsonBody<NewExample>) -> Answer<Created<Json<StoredExample>>> {
    let example = admin.registry().teach(&new.text, &new.act).await?;
    admin.serve_change().await?;
    Ok(Created(Json(example)))
}

#[derive(Deserialize, JsonSchema)]
struct ExamplePath {
    /// The example's id.
    example: i64,
}

async fn unteach(admin: Admin, Path(ExamplePath { example }): Path<ExamplePath>) -> Answer<NoContent> {
    admin.registry().unteach(example).await?;
    admin.serve_change().await?;
    Ok(NoContent)
}
