//! The chat widget's script, and the route that it talks to.
//!
//! The widget makes up a secret for each chat. The dialogue's id holds only a digest of it, so nobody who sees an id
//! can continue that chat.

use std::sync::{Arc, LazyLock};

use axum::http::header;
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::call::{Call, Line};
use super::chat::{Button, buttons, digest};
use super::hook::Hook;
use super::origins::{self, ForPage};
use crate::act::Hypothesis;
use crate::api::App;
use crate::api::extract::{Body, parse};
use crate::api::operation::JSON;
use crate::api::problem::Answer;
use crate::api::routes::Route;
use crate::dialogue::recognisers::rasa;
use crate::dialogue::{Handoff, Input};
use crate::domain::WidgetWords;
use crate::service::{ReplyView, Result, ServiceError};

const PATH: &str = "/channels/widget/{domain}";

/// 128 bits in hexadecimal.
const SHORTEST_SECRET: usize = 32;

static SCRIPT: LazyLock<String> = LazyLock::new(|| {
    let style = json!(include_str!("../../../widget/widget.css")).to_string();
    include_str!("../../../widget/widget.js").replace(r#""{{style}}""#, &style)
});

pub fn routes() -> Vec<Route> {
    vec![
        Route::get(PATH, look)
            .about("Channels", "widgetLook", "Get the chat widget's own words")
            .answers("Its labels, in the domain's language"),
        Route::post(PATH, message)
            .about("Channels", "widgetMessage", "Take a message from the chat widget")
            .details("A message that is sent again with its `turn` gets the same reply, and changes nothing.")
            .also(|operation| operation.takes::<Message>(JSON))
            .preflight(origins::preflight)
            .answers("The reply"),
    ]
}

/// What browsers ask for by themselves, with no key.
pub fn mount(router: Router<Arc<App>>) -> Router<Arc<App>> {
    router.route("/widget.js", get(script))
}

async fn script() -> impl IntoResponse {
    let headers = [
        (header::CONTENT_TYPE, "text/javascript; charset=utf-8"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "max-age=300"),
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    ];
    (headers, SCRIPT.as_str())
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "WidgetLook")]
struct Look {
    language: String,
    /// The most characters in a message.
    longest: usize,
    #[schemars(with = "std::collections::BTreeMap<String, String>")]
    words: WidgetWords,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "WidgetMessage")]
struct Message {
    /// A random secret, which is this chat's alone.
    #[schemars(length(min = SHORTEST_SECRET))]
    chat: String,
    /// One more than the last reply's. With no turn, the reply is the greeting, or the last one again.
    turn: Option<u32>,
    /// What was typed.
    #[schemars(length(max = Hypothesis::LONGEST_TEXT))]
    text: Option<String>,
    /// Or else that of the button that was pressed.
    payload: Option<String>,
}

impl Message {
    fn input(&self) -> Result<Option<Input>> {
        let hypothesis = match (self.turn, &self.text, &self.payload) {
            (None, None, None) => return Ok(None),
            (Some(_), Some(text), None) => Hypothesis::of_text(text.as_str(), Some(1.0)),
            (Some(_), None, Some(payload)) => {
                rasa::payload(payload).ok_or_else(|| ServiceError::invalid("payload", "that of a button"))?
            }
            _ => return Err(ServiceError::invalid("body", "a turn with either text or a payload, or none of them")),
        };
        Ok(Some(Input { turn: self.turn, ..Input::of(vec![hypothesis]) }))
    }

    fn call(&self, line: Line) -> Result<Call> {
        if self.chat.len() < SHORTEST_SECRET {
            return Err(ServiceError::invalid(
                "chat",
                format!("a random secret of {SHORTEST_SECRET} characters or more"),
            ));
        }
        let id = line.id("widget", &digest(&self.chat));
        Ok(line.chat(id))
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "WidgetReply")]
struct Reply {
    /// The dialogue's.
    id: String,
    turn: u32,
    text: String,
    done: bool,
    buttons: Vec<Button>,
    #[serde(skip_serializing_if = "Option::is_none")]
    handoff: Option<Handoff>,
}

impl Reply {
    fn of(reply: ReplyView, line: &Line) -> Self {
        let ReplyView { id, turn, task, act, text, done, handoff, choices, .. } = reply;
        let buttons = buttons(&act, &choices, task.as_deref(), &line.domain());
        Self { id, turn, text, done, buttons, handoff: handoff.map(|handoff| line.may_see(*handoff)) }
    }
}

/// A page that holds a stronger key has given it away, so its builder is stopped at the first try.
fn admit(hook: &Hook) -> Result<Line> {
    origins::check(hook)?;
    let line = hook.admit_chat(None)?;
    let is_from_page = !hook.header("origin").is_empty() || !hook.header("sec-fetch-site").is_empty();
    if is_from_page && !line.access.is_public() && !hook.app.service.keys.load().is_empty() {
        return Err(ServiceError::Forbidden(
            "data-key: expected a key with the chat role, since anyone can read a page; replace this key",
        ));
    }
    Ok(line)
}

async fn look(hook: Hook) -> ForPage<Json<Look>> {
    let look = admit(&hook).map(|line| {
        let domain = line.domain();
        let words = domain.channel_words().widget.clone();
        Json(Look { language: domain.language.code().to_owned(), longest: Hypothesis::LONGEST_TEXT, words })
    });
    ForPage::new(&hook, look.map_err(Into::into))
}

async fn message(hook: Hook, Body(body): Body) -> ForPage<Json<Reply>> {
    ForPage::new(&hook, exchange(&hook, &body).await.map(Json))
}

async fn exchange(hook: &Hook, body: &[u8]) -> Answer<Reply> {
    let line = admit(hook)?;
    let message: Message = parse(body)?;
    let call = message.call(line)?;
    let _permit = hook.app.permit()?;
    let reply = match message.input()? {
        Some(input) => call.answer(input).await?,
        None => call.start_or_resume().await?,
    };
    Ok(Reply::of(reply, &call.line))
}
