//! OpenAI's chat completions, which Pipecat, LiveKit Agents, Vapi and ElevenLabs speak.

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderMap, HeaderValue};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::completion::Completion;
use super::request::Request;
use super::tools::{Facts, Purpose, Tool};
use super::{LONGEST_NAME, Speech, Then, is_call_name, respond};
use crate::api::Shared;
use crate::api::channels::MADE_UP;
use crate::api::channels::call::{Call, Line};
use crate::api::extract::{Caller, JsonBody};
use crate::api::problem::{Answer, Problem};
use crate::api::routes::Route;
use crate::dialogue::{HandoffStatus, Transfer};
use crate::service::{ServiceError, WhileSlow};

const CHANNEL: &str = "openai";
const CALL_HEADER: &str = "turnwise-call";
/// With the value `off`, the builder's word that the platform asks only once the caller has finished.
const SPECULATION_HEADER: &str = "turnwise-speculation";

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/channels/openai/v1/chat/completions", complete)
            .about("Channels", "openaiComplete", "Take a turn as a voice agent's language model")
            .details(
                "The header `Turnwise-Call`, `call.id` or `user` names the call. A turn that a later request shows was \
                 never spoken is taken back. A problem document also has OpenAI's `error`.",
            )
            .answers("A chat completion, or with `stream` its chunks"),
        Route::get("/channels/openai/v1/models", models)
            .about("Channels", "openaiModels", "List the domains as OpenAI lists its models")
            .answers("The domains that the key may use"),
    ]
}

/// A problem document with the member `error`, which is where OpenAI's clients look.
struct Refusal(Problem);

impl<E: Into<Problem>> From<E> for Refusal {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self(problem) = self;
        let (kind, may_pass) = match problem.status.as_u16() {
            401 => ("authentication_error", false),
            429 => ("rate_limit_error", true),
            500.. => ("server_error", true),
            status => ("invalid_request_error", status == 408),
        };
        let mut document = problem.to_json();
        document["error"] = json!({"message": document["detail"], "type": kind, "param": null, "code": problem.code});
        let mut response = problem.into_response();
        // Those clients would send a request again after a 409.
        if !may_pass {
            response.headers_mut().insert("x-should-retry", HeaderValue::from_static("false"));
        }
        response.map(|_| Body::from(document.to_string()))
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ModelList")]
struct Models {
    object: &'static str,
    data: Vec<Model>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(inline)]
struct Model {
    id: String,
    object: &'static str,
    created: i64,
    owned_by: &'static str,
}

async fn models(State(app): Shared, caller: Answer<Caller>) -> Result<Json<Models>, Refusal> {
    let domains = app.service.domains(&caller?.0);
    let model = |id: &str| Model { id: id.into(), object: "model", created: 0, owned_by: "turnwise" };
    Ok(Json(Models { object: "list", data: domains.iter().map(|served| model(&served.name)).collect() }))
}

fn call_of(line: &Line, headers: &HeaderMap, request: &Request) -> Result<Call, ServiceError> {
    let name = headers.get(CALL_HEADER).map(|name| name.to_str().unwrap_or_default()).or(request.call_name());
    let name = name.filter(|name| is_call_name(name)).ok_or_else(|| {
        let name = format!("a name of up to {LONGEST_NAME} bytes that is this call's alone");
        ServiceError::invalid("user", format!("{name}, here or in the header Turnwise-Call"))
    })?;
    let call = line.call(CHANNEL, name);
    let transfer = match request.tool_for(Purpose::Transfer).map(Tool::reach) {
        Some(Transfer::Number) => call.transfer,
        reach => reach.unwrap_or(Transfer::None),
    };
    Ok(Call { transfer, while_slow: WhileSlow::Wait, ..call })
}

async fn complete(
    State(app): Shared,
    caller: Answer<Caller>,
    headers: HeaderMap,
    request: Answer<JsonBody<Request>>,
) -> Result<Completion, Refusal> {
    let Caller(access) = caller?;
    let JsonBody(request) = request?;
    let served = app.service.domain(&access, &request.model)?;
    let call = call_of(&Line { app, access, served, made_up: headers.get(MADE_UP).cloned() }, &headers, &request)?;
    let mut completion = Completion {
        model: request.model.clone(),
        text: String::new(),
        tool_call: None,
        is_streamed: request.stream == Some(true),
        has_usage: request.wants_usage(),
    };
    // The last words went with that tool call, and to call it again would never end.
    if matches!(request.tool_just_run(), Some(Purpose::End | Purpose::Transfer)) {
        return Ok(completion);
    }
    let mut transcript = request.transcript();
    transcript.is_final |= match headers.get(SPECULATION_HEADER).map(HeaderValue::as_bytes) {
        None | Some(b"on") => false,
        Some(b"off") => true,
        Some(_) => return Err(ServiceError::invalid("Turnwise-Speculation", "on or off").into()),
    };
    let Speech { text, then } = respond(&call, &transcript).await?;

    let (purpose, handoff) = match &then {
        Then::Listen => (None, None),
        Then::AwaitGoAhead => (Some(Purpose::Submit), None),
        Then::HandOff(handoff) if handoff.status == HandoffStatus::Transfer => (Some(Purpose::Transfer), Some(handoff)),
        Then::HangUp | Then::HandOff(_) => (Some(Purpose::End), None),
    };
    let tool = purpose.and_then(|purpose| request.tool_for(purpose)).filter(|_| request.allows_tools());
    let destination = handoff.and_then(|handoff| call.destination(handoff));
    let reason = handoff.map_or_else(|| "finished".into(), |handoff| handoff.reason.name());
    let facts = Facts {
        dialogue: &call.id,
        text: &text,
        reason: &reason,
        summary: handoff.map_or("", |handoff| &handoff.summary),
        number: destination.as_ref().map(|destination| destination.number.as_str()),
    };
    completion.tool_call = tool.map(|tool| (tool.name().to_owned(), tool.arguments(&facts)));
    if !tool.is_some_and(|tool| purpose == Some(Purpose::Submit) || tool.says_the_text()) {
        completion.text = text;
    }
    Ok(completion)
}
