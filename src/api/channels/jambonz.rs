//! jambonz's webhooks, answered with lists of verbs.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::call::{Call, Line};
use super::hook::Hook;
use super::phone::{self, KEY_PAUSE, Next, Progress, Prompt, Question};
use super::signature;
use super::speech::locale;
use super::transfer::{ANNOUNCE, Destination};
use crate::act::Hypothesis;
use crate::api::extract::{Body, Query, parse};
use crate::api::operation::{JSON, Operation};
use crate::api::problem::Answer;
use crate::api::routes::Route;
use crate::dialogue::Input;
use crate::dialogue::recognisers::{Recognised, Source};
use crate::domain::is_sip;

const CHANNEL: &str = "jambonz";

pub fn routes() -> Vec<Route> {
    vec![
        Route::post("/channels/jambonz/{domain}/call", call)
            .about("Channels", "jambonzCall", "Answer a jambonz call, or take its next turn")
            .also(signed_event)
            .answers("The next verbs"),
        Route::post("/channels/jambonz/{domain}/announce", announce)
            .about("Channels", "jambonzAnnounce", "Tell the person who takes a call over what it is about")
            .also(signed_event)
            .answers("What to say"),
        Route::post("/channels/jambonz/{domain}/status", status)
            .about("Channels", "jambonzStatus", "Take jambonz's call status webhook")
            .also(signed_event)
            .answers("Noted"),
    ]
}

fn signed_event(operation: &mut Operation) {
    operation.schemes.push("jambonz");
    operation.takes::<Event>(JSON);
}

/// The fields that we read, of which the caller's number is not one. A time-out or an error has no speech or digits.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "JambonzEvent")]
struct Event {
    call_sid: String,
    /// On the leg to the person who takes over, the caller's `call_sid`.
    parent_call_sid: Option<String>,
    call_status: Option<String>,
    digits: Option<String>,
    /// What the recogniser heard.
    #[serde(default)]
    speech: Value,
}

fn admit(hook: &Hook, body: &[u8]) -> Answer<(Call, Event)> {
    let line = hook.admit_signed("--jambonz-secret", hook.app.channels.jambonz_secret.as_deref(), |secret| {
        signature::jambonz(secret, hook.header("jambonz-signature"), body, Timestamp::now())
    })?;
    let event: Event = parse(body)?;
    Ok((line.call(CHANNEL, &event.call_sid), event))
}

/// jambonz trims most vendors' lists to one sentence, but passes their own output on beside it.
fn sentences(speech: &Value) -> Vec<Hypothesis> {
    let (vendor, event) = (speech["vendor"]["name"].as_str(), &speech["vendor"]["evt"]);
    // An utterance that it put together from several results is a list of them, each shaped like `speech`.
    let pieces: Vec<&Value> = match event.as_array() {
        Some(results) => results.iter().map(|result| &result["vendor"]["evt"]).collect(),
        None => vec![event],
    };
    let whole = match vendor {
        Some("microsoft") => (Source::Azure, event.clone()),
        Some("deepgram") => (Source::Deepgram, json!(pieces)),
        // Many vendors have Google's `alternatives`, and so has jambonz itself.
        _ => (Source::Google, json!({"results": pieces})),
    };
    let lists = [whole, (Source::Google, json!({"results": [speech]}))].into_iter();
    let mut lists = lists.filter_map(|(source, output)| Recognised { source, output }.hypotheses().ok());
    lists.find(|list| !list.is_empty()).unwrap_or_default()
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "only its schema is used")]
struct JambonzVerb {
    verb: String,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "JambonzVerb", rename = "JambonzVerb")]
pub enum Verb {
    Gather(Gather),
    Other(Value),
}

/// Not a `Value`, which would copy every hint on every turn.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gather {
    verb: &'static str,
    action_hook: String,
    input: [&'static str; 2],
    bargein: bool,
    timeout: u64,
    finish_on_key: char,
    min_digits: u8,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_digits: Option<u8>,
    inter_digit_timeout: u64,
    recognizer: Recognizer,
    #[serde(skip_serializing_if = "Option::is_none")]
    say: Option<Value>,
}

#[derive(Serialize)]
struct Recognizer {
    vendor: &'static str,
    language: String,
    hints: Arc<[String]>,
}

fn gather(hook: &Hook, line: &Line, question: &Question, text: Option<&str>) -> Verb {
    let settings = &line.app.channels;
    let (language, hints) =
        (locale(settings, &line.domain().language).into(), line.hints(question.task.as_deref(), Some(&question.act)));
    Verb::Gather(Gather {
        verb: "gather",
        action_hook: hook.again(question.progress),
        input: ["speech", "digits"],
        bargein: true,
        timeout: settings.silence_seconds,
        finish_on_key: '#',
        min_digits: 1,
        max_digits: question.takes_one_key().then_some(1),
        inter_digit_timeout: KEY_PAUSE.as_secs(),
        recognizer: Recognizer { vendor: "default", language, hints },
        say: text.map(|text| json!({"text": text})),
    })
}

pub async fn call(hook: Hook, Query(progress): Query<Progress>, Body(body): Body) -> Answer<Json<Vec<Verb>>> {
    let (call, event) = admit(&hook, &body)?;
    let input = match event.digits.filter(|keys| !keys.is_empty()) {
        Some(keys) => phone::heard(&keys, "", None),
        None => Input::of(sentences(&event.speech)),
    };
    let Prompt { text, next } = phone::respond(&call, progress, input).await;
    let say = || Verb::Other(json!({"verb": "say", "text": text}));
    let hang_up = || Verb::Other(json!({"verb": "hangup"}));
    Ok(Json(match next {
        // Only what is said inside a gather can be cut off.
        Next::Listen(question) if question.reads_back() => vec![say(), gather(&hook, &call.line, &question, None)],
        Next::Listen(question) => vec![gather(&hook, &call.line, &question, Some(&text))],
        Next::HandOff(handoff) => vec![say(), call.destination(&handoff).map_or_else(hang_up, |to| dial(&hook, to))],
        Next::Hold(progress) => {
            vec![say(), Verb::Other(json!({"verb": "redirect", "actionHook": hook.again(progress)}))]
        }
        Next::HangUp => vec![say(), hang_up()],
    }))
}

fn dial(hook: &Hook, Destination { number, sip_headers, is_announced }: Destination) -> Verb {
    let target = match is_sip(&number) {
        true => json!({"type": "sip", "sipUri": number}),
        false => json!({"type": "phone", "number": number}),
    };
    let mut verb = json!({"verb": "dial", "target": [target], "headers": BTreeMap::from_iter(sip_headers)});
    if is_announced {
        verb["confirmHook"] = hook.beside(ANNOUNCE).into();
    }
    Verb::Other(verb)
}

pub async fn announce(hook: Hook, Body(body): Body) -> Answer<Json<Vec<Verb>>> {
    let (leg, event) = admit(&hook, &body)?;
    let call = leg.line.call(CHANNEL, &event.parent_call_sid.unwrap_or(event.call_sid));
    Ok(Json(vec![Verb::Other(json!({"verb": "say", "text": call.announcement().await}))]))
}

pub async fn status(hook: Hook, Body(body): Body) -> Answer<()> {
    let (call, event) = admit(&hook, &body)?;
    phone::note_status(&call, event.call_status.as_deref().unwrap_or_default()).await?;
    Ok(())
}
