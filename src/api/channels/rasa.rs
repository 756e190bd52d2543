//! Rasa's REST channel, which many chat widgets speak.
//!
//! A sender outlives a dialogue, so ids are numbered within each sender's day. Replicas that race to begin
//! the next dialogue then agree on its id.

use axum::Json;
use axum::response::{IntoResponse, Response};
use jiff::{Timestamp, tz::TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::call::{Call, Line};
use super::chat::{Button, buttons, digest};
use super::hook::Hook;
use super::origins::{self, ForPage};
use crate::act::{Act, ActType, Hypothesis, Score};
use crate::api::extract::{Body, Query, parse};
use crate::api::operation::{Documented, JSON, Operation};
use crate::api::problem::Answer;
use crate::api::routes::Route;
use crate::dialogue::recognisers::rasa::payload;
use crate::dialogue::{Handoff, Input};
use crate::service::{ReplyView, Result, ServiceError};

/// What widgets send by themselves as they open.
const OPENERS: [&str; 4] = ["", "/get_started", "/greet", "/start"];
const NEW_SESSION: &str = "/session_start";

/// Rasa's name for a sender who gives none, which some widgets send for every visitor.
const NO_SENDER: &str = "default";

const MOST_RETRIES: usize = 3;

const DIALOGUE_HEADER: &str = "turnwise-dialogue";
const ACT_HEADER: &str = "turnwise-act";

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/channels/rasa/{domain}/webhooks/rest/webhook", message)
            .about("Channels", "rasaMessage", "Take a message as Rasa's REST channel does")
            .details("It goes to the sender's open dialogue, or is the first turn of a new one.")
            .also(|operation| operation.schemes.push("token"))
            .also(|operation| operation.takes::<Message>(JSON))
            .preflight(origins::preflight)
            .answers("One message: the reply, or an apology if the turn failed"),
        Route::get("/channels/rasa/{domain}/webhooks/rest/", health)
            .about("Channels", "rasaHealth", "Tell a widget that the channel is there")
            .details("As in Rasa, it needs no key. It therefore does not say whether the domain exists.")
            .preflight(origins::preflight)
            .answers("The channel is there"),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Token {
    // It is documented as a security scheme.
    #[schemars(skip)]
    token: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "RasaMessage")]
struct Message {
    /// This visitor's alone, and hard to guess. Not blank, nor `default`.
    #[schemars(required)]
    sender: Option<SenderId>,
    #[schemars(length(max = Hypothesis::LONGEST_TEXT))]
    message: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string or a number")]
#[schemars(inline)]
enum SenderId {
    Text(String),
    Number(serde_json::Number),
}

impl SenderId {
    /// Rasa takes a number as its digits.
    fn into_text(self) -> String {
        match self {
            Self::Text(text) => text,
            Self::Number(number) => number.to_string(),
        }
    }
}

/// What a message asks for.
enum Wish {
    /// The greeting, or the last reply again.
    Open,
    /// The greeting of a dialogue that knows nothing yet.
    NewSession,
    Turn(Box<Input>),
}

impl Wish {
    fn of(message: &str) -> Result<Self> {
        let hypothesis = match message.trim() {
            NEW_SESSION => return Ok(Self::NewSession),
            opener if OPENERS.contains(&opener) => return Ok(Self::Open),
            words => payload(words).unwrap_or_else(|| Hypothesis::of_text(words, Some(1.0))),
        };
        let input = Input::of(vec![hypothesis]);
        let refusal = |_| ServiceError::invalid("message", "a sentence or a payload within the limits of a turn");
        input.check().map_err(refusal)?;
        Ok(Self::Turn(Box::new(input)))
    }
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RasaHealth")]
struct Health {
    status: &'static str,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RasaReply")]
struct BotMessage {
    recipient_id: String,
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    buttons: Vec<Button>,
    #[serde(skip_serializing_if = "Option::is_none")]
    custom: Option<Custom>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "RasaCustom")]
struct Custom {
    handoff: Handoff,
}

struct BotResponse {
    message: BotMessage,
    /// An apology has none.
    headers: Option<[(&'static str, String); 2]>,
}

impl IntoResponse for BotResponse {
    fn into_response(self) -> Response {
        (self.headers, Json([self.message])).into_response()
    }
}

impl Documented for BotResponse {
    fn document(operation: &mut Operation) {
        operation.gives::<Vec<BotMessage>>(JSON);
        operation.gives_header(DIALOGUE_HEADER, "The dialogue's id");
        operation.gives_header(ACT_HEADER, "The type of the reply's act");
    }
}

struct Sender<'a> {
    line: &'a Line,
    /// What the ids of this sender's dialogues begin with, up to the day.
    prefix: String,
}

impl<'a> Sender<'a> {
    fn new(line: &'a Line, sender: &str) -> Self {
        // A digest, since a sender may be of any length, and is often a phone number.
        let digest = digest(sender);
        // Whoever has a public key must not reach a trusted front end's chat by giving that number.
        let name = if line.access.is_public() { format!("public-{digest}") } else { digest };
        Self { line, prefix: line.id("rasa", &name) }
    }

    /// The id of the open dialogue, or else of the next one; and whether it is open.
    async fn find(&self) -> Result<(String, bool)> {
        let Self { line: Line { app, served, .. }, prefix } = self;
        let today = TimeZone::UTC.to_datetime(Timestamp::now()).date();
        let since = format!("{prefix}:{}", today.yesterday().unwrap_or(today));
        if let Some(id) = app.memory.chats.get(prefix).filter(|id| *id > since) {
            return Ok((id, true));
        }
        let first = format!("{prefix}:{today}:0");
        // A semicolon sorts just after a colon.
        Ok(match Box::pin(app.service.last_dialogue(served, &since..&format!("{prefix};"))).await? {
            Some((id, false)) => (id, true),
            ended => (ended.filter(|(id, _)| *id >= first).and_then(|(id, _)| successor(&id)).unwrap_or(first), false),
        })
    }

    async fn exchange(&self, wish: &Wish) -> Result<ReplyView> {
        let (_permit, chats) = (self.line.app.permit()?, &self.line.app.memory.chats);
        let (id, is_open) = self.find().await?;
        // It is remembered again only if it turns out to be open still.
        chats.remove(&self.prefix);
        let call = self.line.clone().chat(id);
        let reply = match wish {
            Wish::Open if is_open => call.resume_if_open().await?,
            Wish::NewSession if is_open => Box::pin(greeting_or_end(&call)).await?,
            Wish::Open | Wish::NewSession => call.start_or_resume().await?,
            Wish::Turn(input) if is_open => call.answer(Input::clone(input)).await?,
            Wish::Turn(input) => {
                let (greeting, reply) = (call.start_or_resume().await?, call.answer(Input::clone(input)).await?);
                // The greeting has not been shown, so it is not rephrased.
                if greeting.act == reply.act { greeting } else { reply }
            }
        };
        if !reply.done {
            chats.insert(self.prefix.clone(), call.id);
        }
        Ok(reply)
    }
}

/// A dialogue that has got past its greeting is ended, since other replicas may remember it as the open one.
async fn greeting_or_end(call: &Call) -> Result<ReplyView> {
    let last = call.resume_if_open().await?;
    // A reply that ends it is the answer to a form that was waiting, which the visitor has yet to see.
    if last.turn == 0 || last.done {
        return Ok(last);
    }
    let bye = Hypothesis { acts: Some(vec![Act::bare(ActType::Bye)]), text: None, score: Some(Score(1.0)) };
    call.answer(Input::of(vec![bye])).await?;
    Err(ServiceError::Ended)
}

fn successor(id: &str) -> Option<String> {
    let (day, number) = id.rsplit_once(':')?;
    Some(format!("{day}:{}", number.parse::<u64>().ok()?.checked_add(1)?))
}

async fn health(hook: Hook) -> ForPage<Json<Health>> {
    ForPage::new(&hook, Ok(Json(Health { status: "ok" })))
}

async fn message(hook: Hook, Query(Token { token }): Query<Token>, Body(body): Body) -> ForPage<BotResponse> {
    ForPage::new(&hook, answer(&hook, token.as_deref(), &body).await)
}

async fn answer(hook: &Hook, token: Option<&str>, body: &[u8]) -> Answer<BotResponse> {
    // With no origins listed, a proxy in front may be the one that allows a page.
    if !hook.app.channels.visitors.chat_origins.is_empty() {
        origins::check(hook)?;
    }
    let line = hook.admit_chat(token)?;
    let Message { sender, message } = parse(body)?;
    let wish = Wish::of(&message)?;
    let sender = sender.map(SenderId::into_text);
    let recipient = sender.as_deref().filter(|sender| !matches!(sender.trim(), "" | NO_SENDER));
    let recipient = recipient
        .ok_or_else(|| ServiceError::invalid("sender", "an id that is this visitor's alone, such as a random UUID"))?;

    let sender = Sender::new(&line, recipient);
    let phrases = line.domain().channel_words().clone();
    let mut retries = 0..MOST_RETRIES;
    let reply = loop {
        match sender.exchange(&wish).await {
            // It has ended since it was remembered or found, so this message begins the next.
            Err(ServiceError::Ended | ServiceError::Expired | ServiceError::UnknownDialogue)
                if retries.next().is_some() => {}
            reply => break reply,
        }
    };
    let recipient_id = recipient.to_owned();
    Ok(match reply {
        Ok(ReplyView { id, task, act, text, handoff, choices, .. }) => BotResponse {
            message: BotMessage {
                recipient_id,
                text,
                buttons: buttons(&act, &choices, task.as_deref(), &line.domain()),
                custom: handoff.map(|handoff| Custom { handoff: line.may_see(*handoff) }),
            },
            headers: Some([(DIALOGUE_HEADER, id), (ACT_HEADER, act.kind.name().to_owned())]),
        },
        // A widget shows nothing of an error's status or body.
        Err(error) => {
            line.note(&error);
            let text = format!("{} {}", phrases.trouble, phrases.try_later);
            BotResponse { message: BotMessage { recipient_id, text, buttons: Vec::new(), custom: None }, headers: None }
        }
    })
}
