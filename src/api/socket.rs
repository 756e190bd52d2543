//! `/v1/ws`: the three requests as messages. Dialogues go on side by side, and each one's messages keep their order.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use foldhash::HashMap;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::value::RawValue;

use super::extract::{Caller, bearer, parse};
use super::operation::{Documented, Operation};
use super::problem::{Answer, Problem};
use super::routes::Route;
use super::{App, LARGEST_BODY, Shared};
use crate::service::{Reply, Role, ServiceError};

/// With this many bytes unanswered, a socket is not read until some are answered.
const MOST_UNANSWERED: usize = 1 << 20;
/// A message counts for at least this many bytes, so at most 256 are unanswered.
const LEAST_WEIGHT: usize = 4 << 10;
/// The code and reason that a socket is closed with once it cannot be read.
const UNREADABLE: (u16, &str) = (close_code::SIZE, "expected well-formed messages of at most 256 KiB");
/// A peer that answers neither of two pings is gone.
const PING_EVERY: Duration = Duration::from_secs(30);

pub fn routes() -> Vec<Route> {
    vec![
        Route::get("/v1/ws", upgrade)
            .about("Dialogues", "socket", "Hold many dialogues over one WebSocket")
            .details(
                "Each message is the body of a start, turn or outcome, with `type`, the dialogue's `id`, an optional \
                 `explain`, and a `ref` that the answer echoes. An answer is a reply or a problem document.",
            )
            .answers("Upgraded"),
    ]
}

impl Documented for WebSocketUpgrade {}

pub struct Upgraded(Response);

impl IntoResponse for Upgraded {
    fn into_response(self) -> Response {
        self.0
    }
}

impl Documented for Upgraded {
    fn document(operation: &mut Operation) {
        operation.status = StatusCode::SWITCHING_PROTOCOLS.as_u16();
    }
}

/// An upgrade within the limits on sockets. Small buffers keep ten thousand idle ones cheap.
pub fn accept<F>(
    app: &App,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
    serve: impl FnOnce(WebSocket) -> F + Send + 'static,
) -> Answer<Upgraded>
where
    F: Future<Output = ()> + Send + 'static,
{
    let upgrade =
        upgrade.map_err(|rejection| Problem::new(StatusCode::BAD_REQUEST, "not_a_websocket", rejection.body_text()))?;
    let place = app.socket_place()?;
    let upgrade =
        upgrade.read_buffer_size(4096).write_buffer_size(0).max_message_size(LARGEST_BODY).max_frame_size(LARGEST_BODY);
    Ok(Upgraded(upgrade.on_upgrade(async move |socket| {
        serve(socket).await;
        drop(place);
    })))
}

/// Sends a message, and says whether the peer took it in time.
pub async fn send(app: &App, socket: &mut WebSocket, message: Message) -> bool {
    matches!(tokio::time::timeout(app.limits.client_timeout, socket.send(message)).await, Ok(Ok(())))
}

/// Tells a vendor why its socket can be read no further.
pub async fn close_unreadable(app: &App, socket: &mut WebSocket) {
    let (code, reason) = UNREADABLE;
    send(app, socket, Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
}

/// Ends a vendor's socket. Its code says whether that is because the server is shutting down.
pub async fn close(app: &App, socket: &mut WebSocket) {
    let code = if app.closing.is_cancelled() { close_code::RESTART } else { close_code::NORMAL };
    send(app, socket, Message::Close(Some(CloseFrame { code, reason: "".into() }))).await;
}

async fn upgrade(
    State(app): Shared,
    _: Caller,
    headers: HeaderMap,
    upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Answer<Upgraded> {
    let key = bearer(&headers).map(str::to_owned);
    accept(&Arc::clone(&app), upgrade, async move |socket| converse(&app, key.as_deref(), socket).await)
}

/// A message, with its envelope taken off.
struct Incoming {
    reference: Option<Box<RawValue>>,
    id: Option<String>,
    explain: bool,
    kind: String,
    /// What the same request would have as its body over HTTP.
    body: String,
    weight: usize,
}

impl Incoming {
    fn open(json: &[u8]) -> Result<Self, (Option<Box<RawValue>>, Problem)> {
        let mut fields: std::collections::BTreeMap<String, Box<RawValue>> =
            parse(json).map_err(|problem| (None, problem))?;
        let reference = fields.remove("ref");
        let mut read = || -> Result<Self, ServiceError> {
            let kind: Option<String> = fields.remove("type").and_then(|kind| serde_json::from_str(kind.get()).ok());
            let kind = kind.filter(|kind| matches!(kind.as_str(), "start" | "turn" | "outcome"));
            let kind = kind.ok_or_else(|| ServiceError::invalid("type", "\"start\", \"turn\" or \"outcome\""))?;
            let id = if kind == "start" { fields.get("id").cloned() } else { fields.remove("id") };
            let id: Option<String> = id.and_then(|id| serde_json::from_str(id.get()).ok());
            if id.is_none() && kind != "start" {
                return Err(ServiceError::invalid("id", "the dialogue's id"));
            }
            let explain = fields.remove("explain").is_some_and(|explain| explain.get() == "true");
            let (body, weight) = (serde_json::to_string(&fields)?, json.len().max(LEAST_WEIGHT));
            Ok(Self { reference: reference.clone(), id, explain, kind, body, weight })
        };
        read().map_err(|error| (reference.clone(), error.into()))
    }

    /// The key is checked for every message, so that revoking it also ends what its sockets can do.
    async fn handle(&self, app: &App, key: Option<&str>) -> Answer<Reply> {
        let (access, _permit) = (app.service.keys.load().admit(key, Role::Frontend)?, app.permit()?);
        let (id, body) = (self.id.as_deref().unwrap_or_default(), self.body.as_bytes());
        Ok(match self.kind.as_str() {
            "start" => app.service.start_dialogue(&access, parse(body)?, self.explain).await?,
            "turn" => app.service.take_turn(&access, id, parse(body)?, self.explain).await?,
            _ => app.service.report_outcome(&access, id, parse(body)?).await?,
        })
    }
}

fn envelope(app: &App, reference: Option<&RawValue>, answer: Answer<Reply>) -> Message {
    let object = answer.map(|reply| reply.0).unwrap_or_else(|problem| {
        app.service.metrics.refusals.with_label_values(&[problem.code]).inc();
        problem.to_json().to_string()
    });
    Message::text(match reference {
        Some(reference) => format!("{{\"ref\":{},{}", reference.get(), &object[1..]),
        None => object,
    })
}

async fn converse(app: &App, key: Option<&str>, mut socket: WebSocket) {
    let answer = async |incoming: Incoming| {
        (envelope(app, incoming.reference.as_deref(), incoming.handle(app, key).await), incoming)
    };
    let (mut running, mut answered) = (FuturesUnordered::new(), VecDeque::new());
    // For each dialogue with a message running, the messages behind it.
    let mut waiting: HashMap<String, VecDeque<Incoming>> = HashMap::default();
    let (mut unanswered, mut pings_unheard) = (0, 0);
    let mut pings = tokio::time::interval_at(tokio::time::Instant::now() + PING_EVERY, PING_EVERY);
    let (code, reason) = loop {
        let outgoing = tokio::select! {
            biased;
            Some((message, Incoming { id, weight, .. })) = async {
                if answered.is_empty() { running.next().await } else { answered.pop_front() }
            } => {
                unanswered -= weight;
                if let Some(Entry::Occupied(mut queue)) = Option::map(id, |id| waiting.entry(id)) {
                    match queue.get_mut().pop_front() {
                        Some(next) => running.push(Box::pin(answer(next))),
                        None => drop(queue.remove()),
                    }
                }
                message
            }
            () = app.closing.cancelled(), if unanswered == 0 => break (close_code::RESTART, "the server is shutting down"),
            incoming = socket.recv(), if unanswered < MOST_UNANSWERED && !app.closing.is_cancelled() => {
                pings_unheard = 0;
                let json = match incoming {
                    Some(Ok(message @ (Message::Text(_) | Message::Binary(_)))) => message.into_data(),
                    Some(Ok(Message::Ping(_) | Message::Pong(_))) => continue,
                    Some(Err(_)) => break UNREADABLE,
                    Some(Ok(Message::Close(_))) | None => break (close_code::NORMAL, ""),
                };
                match Incoming::open(&json) {
                    Ok(incoming) => {
                        unanswered += incoming.weight;
                        match incoming.id.clone().map(|id| waiting.entry(id)) {
                            Some(Entry::Occupied(mut queue)) => queue.get_mut().push_back(incoming),
                            entry => {
                                entry.map(Entry::or_default);
                                running.push(Box::pin(answer(incoming)));
                            }
                        }
                        continue;
                    }
                    Err((reference, problem)) => envelope(app, reference.as_deref(), Err(problem)),
                }
            }
            _ = pings.tick() => {
                pings_unheard += 1;
                if pings_unheard > 2 {
                    break (close_code::AWAY, "no answer to pings");
                }
                Message::Ping(Default::default())
            }
        };
        // Requests hold database connections, so they go on while a slow peer keeps us waiting.
        let mut sending = pin!(send(app, &mut socket, outgoing));
        loop {
            tokio::select! {
                biased;
                is_taken = &mut sending => if is_taken { break } else { return },
                Some(done) = running.next() => answered.push_back(done),
            }
        }
    };
    send(app, &mut socket, Message::Close(Some(CloseFrame { code, reason: reason.into() }))).await;
}
