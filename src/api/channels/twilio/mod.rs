//! Twilio's webhooks: `<Gather>`, the connection to ConversationRelay, and the status callback.

mod playback;
mod relay;
mod twiml;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::response::NoContent;
use schemars::JsonSchema;

use self::relay::Ending;
use self::twiml::{Draft, Twiml};
use super::call::{Call, Line};
use super::hook::Hook;
use super::phone::{self, MOST_RETRIES, Next, Progress, Prompt};
use super::signature::{self, Fields};
use super::transfer::ANNOUNCE;
use crate::api::extract::{Body, Query};
use crate::api::operation::Operation;
use crate::api::problem::Answer;
use crate::api::routes::Route;
use crate::api::socket::{self, Upgraded};
use crate::dialogue::Handoff;
use crate::service::ServiceError;

/// Gather and ConversationRelay share it, so that either can take over a call from the other.
const CHANNEL: &str = "twilio";

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/channels/twilio/{domain}/gather", gather)
            .about("Channels", "twilioGather", "Answer a Twilio call, or take its next turn, with Gather")
            .also(signed_form)
            .answers("The next verbs"),
        Route::post("/channels/twilio/{domain}/relay", connect)
            .about(
                "Channels",
                "twilioConnect",
                "Connect a Twilio call to ConversationRelay, or take it back when the session ends",
            )
            .also(signed_form)
            .answers("The next verbs"),
        Route::get("/channels/twilio/{domain}/relay", upgrade)
            .about("Channels", "twilioRelay", "Hold a call over ConversationRelay's WebSocket")
            .also(signed)
            .answers("The socket is open"),
        Route::post("/channels/twilio/{domain}/announce", announce)
            .about("Channels", "twilioAnnounce", "Tell the person who takes a call over what it is about")
            .also(signed_form)
            .answers("What to say"),
        Route::post("/channels/twilio/{domain}/status", status)
            .about("Channels", "twilioStatus", "Take Twilio's status callback")
            .also(signed_form)
            .answers("Noted"),
    ]
}

/// The fields of a webhook that are read.
#[derive(JsonSchema)]
#[schemars(rename_all = "PascalCase")]
#[expect(dead_code, reason = "the signature covers every field, so the form is read as a list of them")]
struct TwilioForm {
    #[schemars(length(min = 1))]
    call_sid: String,
    /// On the leg to the person who takes over, the caller's `CallSid`.
    parent_call_sid: Option<String>,
    call_status: Option<String>,
    speech_result: Option<String>,
    confidence: Option<String>,
    digits: Option<String>,
    handoff_data: Option<String>,
}

fn signed(operation: &mut Operation) {
    operation.schemes.push("twilio");
}

fn signed_form(operation: &mut Operation) {
    signed(operation);
    operation.takes::<TwilioForm>("application/x-www-form-urlencoded");
}

fn admit(hook: &Hook, base: &str, fields: &Fields) -> Answer<Line> {
    hook.admit_signed("--twilio-auth-token", hook.app.channels.twilio_auth_token.as_deref(), |token| {
        let url = format!("{base}{}", hook.uri.path_and_query().map_or("/", |path| path.as_str()));
        let settings = hook.header("x-twilio-webhooks-signature-settings");
        signature::twilio(token, &url, fields, hook.header("x-twilio-signature"), settings)
    })
}

fn socket_base(hook: &Hook) -> String {
    hook.base().replacen("http", "ws", 1)
}

/// The fields of a webhook. Those with the caller's number are signed, and never read.
struct Form(Fields);

impl Form {
    fn admit(hook: &Hook, body: &[u8]) -> Answer<(Call, Self)> {
        let form = Self(form_urlencoded::parse(body).into_owned().collect());
        let line = admit(hook, &hook.base(), &form.0)?;
        match form.get("CallSid") {
            "" => Err(ServiceError::invalid("CallSid", "the call's id").into()),
            sid => Ok((line.call(CHANNEL, sid), form)),
        }
    }

    /// Empty if there is none.
    fn get(&self, name: &str) -> &str {
        self.0.iter().find(|(field, _)| field == name).map_or("", |(_, value)| value)
    }
}

pub async fn gather(hook: Hook, Query(progress): Query<Progress>, Body(body): Body) -> Answer<Twiml> {
    let (call, form) = Form::admit(&hook, &body)?;
    let score = form.get("Confidence").parse().ok().filter(|score| (0.0..=1.0).contains(score));
    let input = phone::heard(form.get("Digits"), form.get("SpeechResult"), score);
    Ok(play(&hook, &call, &phone::respond(&call, progress, input).await))
}

fn hand_off(hook: &Hook, call: &Call, twiml: Draft<'_>, handoff: &Handoff) -> Twiml {
    match call.destination(handoff) {
        Some(destination) => twiml.dial(destination, &hook.beside(ANNOUNCE)),
        None => twiml.hang_up(),
    }
}

pub async fn announce(hook: Hook, Body(body): Body) -> Answer<Twiml> {
    let (Call { line, .. }, form) = Form::admit(&hook, &body)?;
    let words = line.call(CHANNEL, form.get("ParentCallSid")).announcement().await;
    Ok(Draft::new(&line.app.channels, &line.domain().language).say(&words).finish())
}

fn play(hook: &Hook, call: &Call, Prompt { text, next }: &Prompt) -> Twiml {
    let line = &call.line;
    let (domain, settings) = (line.domain(), &line.app.channels);
    let twiml = Draft::new(settings, &domain.language);
    match next {
        Next::Listen(question) => twiml.gather(
            text,
            question,
            &hook.again(question.progress),
            &line.hints(question.task.as_deref(), Some(&question.act)),
        ),
        Next::Hold(progress) => twiml.say(text).redirect(&hook.again(*progress)),
        Next::HangUp => twiml.say(text).hang_up(),
        Next::HandOff(handoff) => hand_off(hook, call, twiml.say(text), handoff),
    }
}

/// Connects a call to ConversationRelay. Twilio comes back here when the session ends, or its socket breaks.
pub async fn connect(hook: Hook, Query(progress): Query<Progress>, Body(body): Body) -> Answer<Twiml> {
    let (call, form) = Form::admit(&hook, &body)?;
    let line = &call.line;
    let domain = line.domain();
    let twiml = Draft::new(&line.app.channels, &domain.language);
    Ok(match Ending::of(form.get("HandoffData")) {
        Some(Ending::Handoff { handoff }) => hand_off(&hook, &call, twiml, &handoff),
        Some(Ending::Bye) => twiml.hang_up(),
        None if form.get("CallStatus") == "completed" => twiml.hang_up(),
        None if progress.retries > MOST_RETRIES => play(&hook, &call, &Prompt::apology(&call)),
        None => {
            let action = hook.again(Progress { retries: progress.retries + 1, ..progress });
            twiml.connect(&format!("{}{}", socket_base(&hook), hook.uri.path()), &action, &line.hints(None, None))
        }
    })
}

pub async fn upgrade(hook: Hook, upgrade: Result<WebSocketUpgrade, WebSocketUpgradeRejection>) -> Answer<Upgraded> {
    let line = admit(&hook, &socket_base(&hook), &Fields::new())?;
    socket::accept(&hook.app, upgrade, async move |socket| relay::converse(&line, socket).await)
}

pub async fn status(hook: Hook, Body(body): Body) -> Answer<NoContent> {
    let (call, form) = Form::admit(&hook, &body)?;
    phone::note_status(&call, form.get("CallStatus")).await?;
    Ok(NoContent)
}
