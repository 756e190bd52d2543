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
use crate::service::insight::{self, Group, Meaning, Missed, SENTENCES_IN_GROUP, SENTENCES_LISTED};
use crate::store::StoredExample;

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/admin/domains/{name}/examples", examples)
            .about("Teaching", "list_examples", "List the taught sentences")
            .answers("The examples"),
        Route::post("/v1/admin/domains/{name}/examples", teach)
            .about("Teaching", "teach", "Teach what a sentence means")
            .details("A meaning that would do nothing from a caller, such as `inform(food)`, is refused.")
            .answers("The example"),
        Route::delete("/v1/admin/domains/{name}/examples/{example}", unteach)
            .about("Teaching", "unteach", "Remove a taught sentence")
            .answers("Removed"),
        Route::get("/v1/admin/domains/{name}/meanings", meanings)
            .about("Teaching", "list_meanings", "List what a sentence can be taught to mean")
            .details("Tasks, side questions, up to 200 values of each slot, and more. Other acts can be taught too.")
            .answers("Each act, with its meaning in plain words"),
        Route::get("/v1/admin/domains/{name}/missed", missed)
            .about("Teaching", "list_missed", "List the sentences that were not understood")
            .details(
                "The 100 commonest in the latest 2,000 missed turns. Left out are those that have been taught or \
                 dismissed, and those that would be understood today if they were clearly heard.",
            )
            .answers("The commonest first"),
        Route::post("/v1/admin/domains/{name}/missed/dismiss", dismiss_missed)
            .about("Teaching", "dismiss_missed", "Never list these missed sentences again")
            .answers("Dismissed"),
        Route::get("/v1/admin/domains/{name}/suggestions", suggestions)
            .about("Teaching", "list_suggestions", "List the meanings that callers have shown")
            .details(
                "A sentence that was missed and then put another way, or a guess that got a yes, in the latest 2,000 \
                 such turns. Up to 50 meanings, each with up to 50 sentences. None is taught until it is accepted.",
            )
            .answers("Those that most calls show come first"),
        Route::post("/v1/admin/domains/{name}/suggestions/accept", accept)
            .about("Teaching", "accept_suggestions", "Teach suggested sentences")
            .details("If any of them is no longer suggested, none is taught.")
            .answers("The new examples"),
        Route::post("/v1/admin/domains/{name}/suggestions/dismiss", dismiss)
            .about("Teaching", "dismiss_suggestions", "Never suggest these meanings for these sentences again")
            .answers("Dismissed"),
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

#[derive(Serialize, JsonSchema)]
struct Meanings {
    meanings: Vec<Meaning>,
}

async fn meanings(admin: Admin) -> Json<Meanings> {
    Json(Meanings { meanings: insight::meanings(admin.snapshot.agent.domain()) })
}

#[derive(Serialize, JsonSchema)]
struct MissedSentences {
    sentences: Vec<Missed>,
}

async fn missed(admin: Admin) -> Answer<Json<MissedSentences>> {
    Ok(Json(MissedSentences { sentences: admin.app.service.missed(&admin.access, &admin.served).await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ChosenSentences {
    #[schemars(length(min = 1, max = SENTENCES_LISTED))]
    ids: Vec<i64>,
}

async fn dismiss_missed(admin: Admin, JsonBody(chosen): JsonBody<ChosenSentences>) -> Answer<NoContent> {
    admin.registry().dismiss_missed(&chosen.ids).await?;
    Ok(NoContent)
}

#[derive(Serialize, JsonSchema)]
struct Suggestions {
    suggestions: Vec<Group>,
}

async fn suggested(admin: &Admin) -> Answer<Vec<Group>> {
    Ok(admin.app.service.suggestions(&admin.access, &admin.served).await?)
}

async fn suggestions(admin: Admin) -> Answer<Json<Suggestions>> {
    Ok(Json(Suggestions { suggestions: suggested(&admin).await? }))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ChosenSuggestions {
    #[schemars(length(min = 1, max = SENTENCES_IN_GROUP))]
    ids: Vec<i64>,
}

async fn accept(admin: Admin, JsonBody(chosen): JsonBody<ChosenSuggestions>) -> Answer<Created<Json<Examples>>> {
    let examples = admin.registry().accept(&suggested(&admin).await?, &chosen.ids).await?;
    admin.serve_change().await?;
    Ok(Created(Json(Examples { examples })))
}

async fn dismiss(admin: Admin, JsonBody(chosen): JsonBody<ChosenSuggestions>) -> Answer<NoContent> {
    admin.registry().dismiss(&suggested(&admin).await?, &chosen.ids).await?;
    Ok(NoContent)
}
