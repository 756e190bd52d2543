//! Admin routes for looking back over stored dialogues, and into the policy.

use axum::Json;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::extract::{Admin, JsonBody, Path, Query};
use super::problem::Answer;
use super::routes::Route;
use crate::service::Earnings;
use crate::service::insight::{
    self, Endings, Page, Period, Recent, Recognition, SavedScript, Search, Speech, Threshold,
};

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/admin/domains/{name}/dialogues", search)
            .about("Insight", "search_dialogues", "Search the stored dialogues, newest first")
            .details(
                "One request looks through at most 10,000 dialogues, so a page may be short, or empty, and still have \
                 a `next`. Dates are those of `started_at`, also for an imported dialogue.",
            )
            .answers("A page"),
        Route::get("/v1/admin/domains/{name}/dialogues/{id}/script", script)
            .about("Insight", "script", "Write a dialogue as a script for `turnwise test`")
            .details("The script has been run on the domain's files, and passes. It holds what the caller said.")
            .answers("The script"),
        Route::get("/v1/admin/domains/{name}/endings", endings)
            .about("Insight", "count_endings", "Count the calls by how they ended, by task and by last question")
            .details("It counts every stored call of the period that has an outcome, but for made-up ones.")
            .answers("The counts"),
        Route::get("/v1/admin/domains/{name}/progress", progress)
            .about("Insight", "progress", "Success, reward, length and the mix of acts over time")
            .details(
                "The finished dialogues that may be learnt from, in up to 24 periods of equal size. A long period is \
                 sampled evenly: 500 dialogues for its means, and 20 for its acts.",
            )
            .answers("The oldest period first"),
        Route::get("/v1/admin/domains/{name}/earnings", earnings)
            .about("Insight", "earnings", "What learning has earned, against the starting policy")
            .details(
                "The starting policy holds a random share of the dialogues that are learnt from. The comparison covers \
                 all of them so far, through promotions and rollbacks.",
            )
            .answers("One entry, or for a bot one for each task"),
        Route::get("/v1/admin/domains/{name}/thresholds", thresholds)
            .about("Insight", "thresholds", "Find the scores at which the live policy confirms")
            .details(
                "For each of up to 12 slots, a new dialogue asks for the slot and hears one value, at each of 25 \
                 scores. Nothing is stored or learnt.",
            )
            .answers("The version that was asked, and its replies"),
        Route::post("/v1/admin/domains/{name}/recognise", recognise)
            .about("Insight", "recognise", "Pass words or acts through a simulated recogniser")
            .details(
                "Takes no turn. With no error rate, or for words that mean nothing, `hypotheses` holds what was sent.",
            )
            .answers("What the words may mean, and the N-best list to send as the turn"),
    ]
}

async fn search(admin: Admin, Query(search): Query<Search>) -> Answer<Json<Page>> {
    Ok(Json(admin.registry().search(&search).await?))
}

#[derive(Deserialize, JsonSchema)]
struct CallPath {
    /// The dialogue's id.
    id: String,
}

async fn script(admin: Admin, Path(CallPath { id }): Path<CallPath>) -> Answer<Json<SavedScript>> {
    Ok(Json(admin.app.service.script(&admin.access, &admin.served, &id).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Span {
    /// Only the latest so many dialogues.
    #[schemars(range(min = 1))]
    last: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct Progress {
    periods: Vec<Period>,
}

async fn progress(admin: Admin, Query(Span { last }): Query<Span>) -> Answer<Json<Progress>> {
    Ok(Json(Progress { periods: admin.registry().progress(last).await? }))
}

#[derive(Serialize, JsonSchema)]
struct EarningsByDomain {
    earnings: Vec<Earnings>,
}

async fn endings(admin: Admin, Query(recent): Query<Recent>) -> Answer<Json<Endings>> {
    Ok(Json(admin.registry().endings(&recent).await?))
}

async fn earnings(admin: Admin) -> Answer<Json<EarningsByDomain>> {
    Ok(Json(EarningsByDomain { earnings: admin.snapshot.earnings() }))
}

#[derive(Serialize, JsonSchema)]
struct Thresholds {
    version: i64,
    slots: Vec<Threshold>,
}

async fn thresholds(admin: Admin) -> Answer<Json<Thresholds>> {
    let version = admin.snapshot.live.info.version;
    Ok(Json(Thresholds { version, slots: insight::thresholds(admin.snapshot).await? }))
}

async fn recognise(admin: Admin, JsonBody(speech): JsonBody<Speech>) -> Answer<Json<Recognition>> {
    Ok(Json(admin.app.service.recognise(&admin.access, &admin.served, speech).await?))
}
