//! Retell's WebSocket for a custom language model. A newer `response_id` supersedes any older one.

use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{LONGEST_NAME, Speech, Then, is_call_name, respond};
use crate::api::channels::call::Call;
use crate::api::channels::hook::Hook;
use crate::api::channels::signature::is_same;
use crate::api::extract::Path;
use crate::api::problem::Answer;
use crate::api::routes::Route;
use crate::api::socket::{self, Upgraded, send};
use crate::service::{ServiceError, Transcript, WhileSlow};

const CHANNEL: &str = "retell";
/// Retell pings every two seconds, so a socket that is quiet for this long has nobody at its other end.
const LONGEST_QUIET: Duration = Duration::from_secs(60);

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/channels/retell/{domain}/{secret}/{call_id}", upgrade)
            .about("Channels", "retellSocket", "Hold a call as Retell's custom language model")
            .answers("The socket is open"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct RetellPath {
    /// That of `--retell-secret`. Retell signs nothing, and adds the call's id to the URL that it is given.
    secret: String,
    call_id: String,
}

#[derive(Deserialize)]
#[serde(tag = "interaction_type", rename_all = "snake_case")]
enum Event {
    PingPong {
        timestamp: Value,
    },
    /// A reminder is due when the caller has said nothing since our last reply, as its transcript shows.
    #[serde(alias = "reminder_required")]
    ResponseRequired {
        response_id: u64,
        transcript: Vec<Utterance>,
    },
}

#[derive(Deserialize)]
struct Utterance {
    role: String,
    #[serde(default)]
    content: String,
}

async fn upgrade(
    hook: Hook,
    Path(RetellPath { secret, call_id }): Path<RetellPath>,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Answer<Upgraded> {
    let line = hook.admit_signed("--retell-secret", hook.app.channels.retell_secret.as_deref(), |ours| {
        is_same(ours, &secret).ok_or_else(|| "secret: expected that of --retell-secret".to_owned())
    })?;
    if !is_call_name(&call_id) {
        return Err(ServiceError::invalid("call_id", format!("the call's id, of up to {LONGEST_NAME} bytes")).into());
    }
    let call = Call { while_slow: WhileSlow::Wait, ..line.call(CHANNEL, &call_id) };
    socket::accept(&hook.app, upgrade, async move |mut socket| {
        converse(&call, &mut socket).await;
        // Retell connects again, and the call goes on from its transcript.
        socket::close(&call.line.app, &mut socket).await;
    })
}

/// Returns once the socket has closed, or the server is closing.
async fn converse(call: &Call, socket: &mut WebSocket) {
    let app = &call.line.app;
    let mut outgoing = Some(json!({"response_type": "config", "config": {"auto_reconnect": true}}));
    // One turn is taken at a time, while pings are still answered. Of those that wait, only the newest matters.
    let mut running = FuturesUnordered::new();
    let mut waiting = Some((0, Vec::new()));
    let mut newest = 0;
    loop {
        if let Some((id, utterances)) = waiting.take_if(|_| running.is_empty()) {
            running.push(response(call, id, utterances));
        }
        if let Some(message) = outgoing.take()
            && !send(app, socket, Message::text(message.to_string())).await
        {
            break;
        }
        tokio::select! {
            Some(message) = running.next() => outgoing = Some(message),
            () = app.closing.cancelled(), if running.is_empty() => break,
            incoming = tokio::time::timeout(LONGEST_QUIET, socket.recv()) => {
                let Ok(Some(message)) = incoming else { break };
                let Ok(message) = message else {
                    socket::close_unreadable(app, socket).await;
                    break;
                };
                match serde_json::from_slice(&message.into_data()) {
                    Ok(Event::PingPong { timestamp }) => {
                        outgoing = Some(json!({"response_type": "ping_pong", "timestamp": timestamp}));
                    }
                    Ok(Event::ResponseRequired { response_id, transcript }) if response_id >= newest => {
                        newest = response_id;
                        waiting = Some((response_id, transcript));
                    }
                    _ => {}
                }
            }
        }
    }
    // A form that was confirmed just before the caller hung up is seen through.
    running.next().await;
}

async fn response(call: &Call, id: u64, utterances: Vec<Utterance>) -> Value {
    let mut transcript = Transcript::default();
    for Utterance { role, content } in &utterances {
        match role.as_str() {
            "agent" => transcript.agent_said(content),
            "user" => transcript.caller_said(content),
            _ => {}
        }
    }
    let Speech { text, then } = respond(call, &transcript).await.unwrap_or_else(|error| match error {
        // A socket that takes over a call has no greeting to give.
        ServiceError::Refused(_) if transcript.is_empty() => Speech::new("", Then::Listen),
        error => {
            call.line.note(&error);
            Speech::apology(call)
        }
    });
    let mut message =
        json!({"response_type": "response", "response_id": id, "content": text, "content_complete": true});
    match then {
        Then::Listen | Then::AwaitGoAhead => {}
        Then::HandOff(handoff) if let Some(to) = call.destination(&handoff) => {
            message["transfer_number"] = to.number.into()
        }
        Then::HangUp | Then::HandOff(_) => message["end_call"] = true.into(),
    }
    message
}
