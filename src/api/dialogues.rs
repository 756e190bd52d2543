//! What front ends call to hold a dialogue.

use axum::extract::State;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::Deserialize;

use super::Shared;
use super::extract::{Caller, JsonBody, Path, Query};
use super::problem::Answer;
use super::respond::{Created, Written};
use super::routes::Route;
use crate::dialogue::Input;
use crate::service::{History, OutcomeReply, OutcomeRequest, StartRequest, TurnReply};

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/v1/dialogues", start)
            .about("Dialogues", "start", "Start a dialogue")
            .details("Sent again with the same `id` and body, it returns the same greeting.")
            .answers("The greeting, which is turn 0")
            .also(|operation| ["turn", "outcome", "read", "erase"].iter().for_each(|next| operation.leads_to(next))),
        Route::post("/v1/dialogues/{id}/turns", turn)
            .about("Dialogues", "turn", "Take a turn")
            .details(
                "A reply means that the turn is committed. Sent again with the same `turn` and body, it returns the \
                 stored reply.",
            )
            .answers("The next act"),
        Route::post("/v1/dialogues/{id}/outcome", outcome)
            .about("Dialogues", "outcome", "Say how a dialogue went")
            .details("Ends the dialogue. An outcome that comes after one was inferred is kept for retraining.")
            .answers("The outcome is committed"),
        Route::get("/v1/dialogues/{id}", read).about("Dialogues", "read", "Read a dialogue").answers("The dialogue as stored"),
        Route::delete("/v1/dialogues/{id}", erase)
            .about("Dialogues", "erase", "Erase a dialogue")
            .details(
                "Erases all that the caller said. A finished dialogue's transitions stay; they hold no caller's values.",
            )
            .answers("Erased"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct DialoguePath {
    /// The dialogue's id.
    #[schemars(length(min = 1))]
    id: String,
}

#[derive(Deserialize, JsonSchema)]
struct Options {
    /// Add the belief, and each candidate act.
    #[serde(default)]
    explain: bool,
}

async fn start(
    State(app): Shared,
    Caller(access): Caller,
    Query(options): Query<Options>,
    JsonBody(request): JsonBody<StartRequest>,
) -> Answer<Created<Written<TurnReply<'static>>>> {
    let _permit = app.permit()?;
    Ok(Created(app.service.start_dialogue(&access, request, options.explain).await?.into()))
}

async fn turn(
    State(app): Shared,
    Caller(access): Caller,
    Path(DialoguePath { id }): Path<DialoguePath>,
    Query(options): Query<Options>,
    JsonBody(input): JsonBody<Input>,
) -> Answer<Written<TurnReply<'static>>> {
    let _permit = app.permit()?;
    Ok(app.service.take_turn(&access, &id, input, options.explain).await?.into())
}

async fn outcome(
    State(app): Shared,
    Caller(access): Caller,
    Path(DialoguePath { id }): Path<DialoguePath>,
    JsonBody(request): JsonBody<OutcomeRequest>,
) -> Answer<Written<OutcomeReply<'static>>> {
    let _permit = app.permit()?;
    Ok(app.service.report_outcome(&access, &id, request).await?.into())
}

async fn read(
    State(app): Shared,
    Caller(access): Caller,
    Path(DialoguePath { id }): Path<DialoguePath>,
    Query(options): Query<Options>,
) -> Answer<Written<History<'static>>> {
    let _permit = app.permit()?;
    Ok(app.service.read_dialogue(&access, &id, options.explain).await?.into())
}

async fn erase(
    State(app): Shared,
    Caller(access): Caller,
    Path(DialoguePath { id }): Path<DialoguePath>,
) -> Answer<NoContent> {
    let _permit = app.permit()?;
    app.service.erase_dialogue(&access, &id).await?;
    Ok(NoContent)
}
