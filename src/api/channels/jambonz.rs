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
use super::phone::{self, KEY_PAUSE, MOST_RETRIES, Next, Progress, Prompt, Question, SHORT_PATIENCE, with_retries};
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

/// Deepgram refuses a longer list.
const MOST_DEEPGRAM_HINTS: usize = 100;
/// It also refuses key terms of over 500 tokens in all, and a token is at least a byte.
const MOST_KEYTERM_BYTES: usize = 500;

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

/// Nova-3 refuses keywords and older models refuse key terms, and jambonz does not say which model it uses.
#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum DeepgramHints {
    Keywords,
    Keyterms,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Recognition {
    /// The kind of hints that the application's Deepgram model takes. Without it, Deepgram gets none.
    deepgram: Option<DeepgramHints>,
    /// Set by the last reply: its `gather` ended with no result.
    failed: bool,
}

impl Recognition {
    /// This route again, with the call's settings.
    fn url(self, hook: &Hook, progress: Progress) -> String {
        let deepgram = match self.deepgram {
            Some(DeepgramHints::Keywords) => "&deepgram=keywords",
            Some(DeepgramHints::Keyterms) => "&deepgram=keyterms",
            None => "",
        };
        let failed = if self.failed { "&failed=true" } else { "" };
        with_retries(&format!("{}{deepgram}{failed}", hook.again(progress)))
    }

    /// jambonz makes keywords of all the hints, unless it is given a list of them. An empty one clears them.
    fn deepgram_options(self, hints: &[String]) -> Value {
        let hints = &hints[..hints.len().min(MOST_DEEPGRAM_HINTS)];
        match self.deepgram {
            Some(DeepgramHints::Keywords) => json!({"keywords": hints}),
            Some(DeepgramHints::Keyterms) => {
                let mut bytes = 0;
                let fitting = hints.iter().take_while(|hint| {
                    bytes += hint.len() + 1;
                    bytes <= MOST_KEYTERM_BYTES
                });
                json!({"keywords": [], "keyterms": fitting.collect::<Vec<_>>()})
            }
            None => json!({"keywords": []}),
        }
    }
}

/// The fields that we read, of which the caller's number is not one. A time-out or an error has no speech or digits.
#[derive(Deserialize, JsonSchema)]
#[schemars(rename = "JambonzEvent")]
struct Event {
    call_sid: String,
    /// On the leg to the person who takes over, the caller's `call_sid`.
    parent_call_sid: Option<String>,
    call_status: Option<String>,
    /// Why a `gather` ended.
    reason: Option<String>,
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
        Some("deepgram" | "deepgramflux") => (Source::Deepgram, json!(pieces)),
        // Many vendors have Google's `alternatives`, and so has jambonz itself.
        _ => (Source::Google, json!({"results": pieces})),
    };
    // jambonz has ended the turn, even where it did so on an interim result.
    let trimmed = json!({"results": [{"alternatives": speech["alternatives"]}]});
    let lists = [whole, (Source::Google, trimmed)].into_iter();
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
#[serde(rename_all = "camelCase")]
struct Recognizer {
    vendor: &'static str,
    language: String,
    hints: Arc<[String]>,
    deepgram_options: Value,
}

fn gather(hook: &Hook, line: &Line, recognition: Recognition, question: &Question, text: Option<&str>) -> Verb {
    let settings = &line.app.channels;
    let (language, hints) =
        (locale(settings, &line.domain().language).into(), line.hints(question.task.as_deref(), Some(&question.act)));
    Verb::Gather(Gather {
        verb: "gather",
        action_hook: recognition.url(hook, question.progress),
        input: ["speech", "digits"],
        bargein: true,
        timeout: settings.silence_seconds,
        finish_on_key: '#',
        min_digits: 1,
        max_digits: question.takes_one_key().then_some(1),
        inter_digit_timeout: KEY_PAUSE.as_secs(),
        recognizer: Recognizer {
            vendor: "default",
            language,
            deepgram_options: recognition.deepgram_options(&hints),
            hints,
        },
        say: text.map(|text| json!({"text": text})),
    })
}

/// The caller was not silent, so no turn is taken. They hear the last prompt again, but not for ever.
async fn after_failure(call: &Call, progress: Progress) -> Prompt {
    tracing::warn!(domain = &*call.line.served.name, "a jambonz gather failed; jambonz's alerts say why");
    if progress.retries >= MOST_RETRIES {
        return Prompt::apology(call);
    }
    let mut prompt = phone::respond_within(SHORT_PATIENCE, call, Progress::default(), Input::default()).await;
    if let Next::Listen(question) = &mut prompt.next {
        question.progress.retries = progress.retries + 1;
    }
    prompt
}

pub async fn call(
    hook: Hook,
    Query(progress): Query<Progress>,
    Query(recognition): Query<Recognition>,
    Body(body): Body,
) -> Answer<Json<Vec<Verb>>> {
    let (call, event) = admit(&hook, &body)?;
    let Prompt { text, next } = if recognition.failed || event.reason.as_deref() == Some("error") {
        Box::pin(after_failure(&call, progress)).await
    } else {
        let input = match event.digits.filter(|keys| !keys.is_empty()) {
            Some(keys) => phone::heard(&keys, "", None),
            None => Input::of(sentences(&event.speech)),
        };
        phone::respond_within(SHORT_PATIENCE, &call, progress, input).await
    };
    let recognition = Recognition { failed: false, ..recognition };
    let redirect = |url: String| Verb::Other(json!({"verb": "redirect", "actionHook": url}));
    let say = || Verb::Other(json!({"verb": "say", "text": text}));
    let hang_up = || Verb::Other(json!({"verb": "hangup"}));
    Ok(Json(match next {
        Next::Listen(question) => {
            // Only what is said inside a gather can be cut off.
            let inside = (!question.reads_back()).then_some(text.as_str());
            let listen = gather(&hook, &call.line, recognition, &question, inside);
            // It is reached only if the gather ends without an answer from us, as when its recogniser fails.
            let rescue = redirect(Recognition { failed: true, ..recognition }.url(&hook, question.progress));
            question.reads_back().then(say).into_iter().chain([listen, rescue]).collect()
        }
        Next::HandOff(handoff) => vec![say(), call.destination(&handoff).map_or_else(hang_up, |to| dial(&hook, to))],
        Next::Hold(progress) => vec![say(), redirect(recognition.url(&hook, progress))],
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
        verb["confirmHook"] = with_retries(&hook.beside(ANNOUNCE)).into();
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
