//! jambonz's webhooks, answered with lists of verbs.

use axum::Json;
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};

use super::call::{Call, Line};
use super::hook::Hook;
use super::phone::{self, KEY_PAUSE, Next, Progress, Prompt, Question};
use super::signature;
use super::speech::{hints, locale};
use crate::act::Hypothesis;
use crate::api::extract::{Body, Query, parse};
use crate::api::problem::Answer;
use crate::dialogue::Input;
use crate::dialogue::recognisers::{Recognised, Source};

/// The fields that we read, of which the caller's number is not one. A time-out or an error has no speech or digits.
#[derive(Deserialize)]
struct Event {
    call_sid: String,
    call_status: Option<String>,
    digits: Option<String>,
    #[serde(default)]
    speech: Value,
}

fn admit(hook: &Hook, body: &[u8]) -> Answer<(Call, Event)> {
    let line = hook.admit_signed("--jambonz-secret", hook.app.channels.jambonz_secret.as_deref(), |secret| {
        signature::jambonz(secret, hook.header("jambonz-signature"), body, Timestamp::now())
    })?;
    let event: Event = parse(body)?;
    Ok((line.call("jambonz", &event.call_sid), event))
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

fn gather(hook: &Hook, line: &Line, question: &Question) -> Value {
    let (domain, settings) = (line.domain(), &line.app.channels);
    let mut verb = json!({
        "verb": "gather",
        "actionHook": hook.again(question.progress),
        "input": ["speech", "digits"],
        "bargein": true,
        "timeout": settings.silence_seconds,
        "finishOnKey": "#",
        "minDigits": 1,
        "interDigitTimeout": KEY_PAUSE.as_secs(),
        "recognizer": {
            "vendor": "default",
            "language": locale(settings, domain.language),
            "hints": hints(&domain, question.act.asked_slot()),
        },
    });
    if question.takes_one_key() {
        verb["maxDigits"] = 1.into();
    }
    verb
}

pub async fn call(hook: Hook, Query(progress): Query<Progress>, Body(body): Body) -> Answer<Json<Value>> {
    let (call, event) = admit(&hook, &body)?;
    let input = match event.digits.filter(|keys| !keys.is_empty()) {
        Some(keys) => phone::heard(&keys, "", None),
        None => Input::of(sentences(&event.speech)),
    };
    let Prompt { text, next } = phone::respond(&call, progress, input).await;
    let say = json!({"verb": "say", "text": text});
    Ok(Json(match (next, &hook.app.channels.handoff_number) {
        // Only what is said inside a gather can be cut off.
        (Next::Listen(question), _) if question.reads_back() => json!([say, gather(&hook, &call.line, &question)]),
        (Next::Listen(question), _) => {
            let mut gather = gather(&hook, &call.line, &question);
            gather["say"] = json!({"text": text});
            json!([gather])
        }
        (Next::HandOff, Some(number)) => {
            json!([say, {"verb": "dial", "target": [{"type": "phone", "number": number}]}])
        }
        (Next::HandOff | Next::HangUp, _) => json!([say, {"verb": "hangup"}]),
    }))
}

pub async fn status(hook: Hook, Body(body): Body) -> Answer<StatusCode> {
    let (call, event) = admit(&hook, &body)?;
    phone::note_status(&call, event.call_status.as_deref().unwrap_or_default()).await?;
    Ok(StatusCode::OK)
}
