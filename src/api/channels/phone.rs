//! What any phone call does next. Whatever goes wrong, the caller hears something.

use std::fmt;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Call;
use super::speech::speakable;
use crate::act::{Act, ActType, Hypothesis, Text};
use crate::dialogue::{Handoff, HandoffStatus, Input, InputError};
use crate::domain::Manner;
use crate::service::{ReplyView, Result, ServiceError};

/// Twilio gives up on a webhook after 15 seconds.
const PATIENCE: Duration = Duration::from_secs(12);
/// jambonz gives up after 10.
pub const SHORT_PATIENCE: Duration = Duration::from_secs(9);
/// A call is given up once it has been tried again this many times.
pub const MOST_RETRIES: u8 = 2;
/// A pause this long ends a run of keys.
pub const KEY_PAUSE: Duration = Duration::from_secs(2);

/// How far a call has got. It travels in the vendor's next URL, so any replica can take that, and take it twice.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Progress {
    /// The number of the next reply, which is 0 as the call comes in.
    pub turn: u32,
    /// Set by the last reply.
    pub retries: u8,
}

impl fmt::Display for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "turn={}&retries={}", self.turn, self.retries)
    }
}

/// Asks a vendor to send its request again after a 5xx or a broken answer, as when a replica dies in mid-turn.
/// A relative URL is left alone, since jambonz would send the fragment as part of the path.
pub fn with_retries(url: &str) -> String {
    if url.starts_with('/') { url.to_owned() } else { format!("{url}#rc=2&rp=all") }
}

pub struct Prompt {
    /// Plain words, which no synthesiser will take for markup.
    pub text: String,
    pub next: Next,
}

pub enum Next {
    Listen(Question),
    /// The back end is slow. Once the text is said, the call comes back with this, and with nothing heard.
    Hold(Progress),
    HangUp,
    HandOff(Box<Handoff>),
}

pub struct Question {
    /// The bot's task that asks it.
    pub task: Option<Text>,
    pub act: Act,
    pub progress: Progress,
}

impl Question {
    pub fn takes_one_key(&self) -> bool {
        matches!(self.act.kind, ActType::Confirm | ActType::Select | ActType::Reqmore)
    }

    /// Where a vendor does not say how much of a prompt was heard, these must be heard out: "yes" would confirm them.
    pub fn reads_back(&self) -> bool {
        matches!(self.act.kind, ActType::Confirm | ActType::Confreq | ActType::Select)
    }
}

impl Prompt {
    fn new(text: &str, next: Next) -> Self {
        Self { text: speakable(text), next }
    }

    /// For a call that cannot go on.
    pub fn apology(call: &Call) -> Self {
        let domain = call.line.domain();
        let phrases = domain.channel_words();
        let handoff = call.handoff_after_failure();
        let advice = match handoff.status {
            HandoffStatus::Transfer => domain.say_prompt("handoff"),
            HandoffStatus::Closed | HandoffStatus::Nobody => phrases.try_later.to_string(),
        };
        Self::new(&format!("{} {advice}", phrases.trouble), Next::HandOff(Box::new(handoff)))
    }

    fn of(call: &Call, reply: ReplyView) -> Result<Self> {
        let next = match reply.act.kind {
            ActType::Bye => Next::HangUp,
            ActType::Handoff => {
                let handoff = reply.handoff.unwrap_or_default();
                // The call began on a server that had a number.
                if handoff.status == HandoffStatus::Transfer && call.destination(&handoff).is_none() {
                    return Ok(Self::new(&call.line.domain().say_prompt("no_handoff"), Next::HangUp));
                }
                Next::HandOff(handoff)
            }
            _ if reply.done => return Err(ServiceError::Ended),
            ActType::Lookup => Next::Hold(Progress { turn: reply.turn + 1, retries: 0 }),
            _ => Next::Listen(Question {
                task: reply.task,
                act: reply.act,
                progress: Progress { turn: reply.turn + 1, retries: 0 },
            }),
        };
        Ok(Self::new(&reply.text, next))
    }
}

/// Keys if there are any, or else a sentence, or else silence.
pub fn heard(keys: &str, sentence: &str, score: Option<f64>) -> Input {
    match (keys, sentence.trim()) {
        ("", "") => Input::of(Vec::new()),
        ("", sentence) => Input::of(vec![Hypothesis::of_text(sentence, score)]),
        (keys, _) => Input { dtmf: Some(keys.into()), ..Input::default() },
    }
}

async fn exchange(call: &Call, turn: u32, input: Input) -> Result<Prompt> {
    let _permit = call.line.app.permit()?;
    if turn == 0 {
        return Prompt::of(call, call.start_or_resume().await?);
    }
    let interrupted_after = input.interrupted_after.clone();
    let reply = match call.answer(Input { turn: Some(turn), ..input }).await {
        // A sentence past the limits, say. The caller is asked again, as after any noise.
        Err(ServiceError::Input(InputError::Invalid(_))) => {
            call.answer(Input { turn: Some(turn), interrupted_after, ..Input::of(Vec::new()) }).await
        }
        Err(ServiceError::Ended) => call.resume().await,
        reply => reply,
    };
    Prompt::of(call, reply?)
}

/// The reply to `input`. At turn 0 nothing has been heard, and it is the greeting, or the last prompt again.
pub async fn respond(call: &Call, progress: Progress, input: Input) -> Prompt {
    respond_within(PATIENCE, call, progress, input).await
}

pub async fn respond_within(patience: Duration, call: &Call, progress: Progress, input: Input) -> Prompt {
    let outcome = tokio::time::timeout(patience, exchange(call, progress.turn, input)).await;
    let error = match outcome.unwrap_or(Err(ServiceError::Overloaded("slow turns"))) {
        Ok(prompt) => return prompt,
        Err(error) => error,
    };
    call.line.note(&error);
    if !error.is_passing() || progress.turn == 0 || progress.retries >= MOST_RETRIES {
        return Prompt::apology(call);
    }
    // The turn keeps its number, so that if it was committed after all, it is not taken twice.
    let (act, progress) = (Act::bare(ActType::Repeat), Progress { retries: progress.retries + 1, ..progress });
    let text = call.line.domain().say(&act, &Manner::Plain, progress.retries - 1);
    Prompt::new(&text, Next::Listen(Question { task: None, act, progress }))
}

/// Takes note of a call's status. A hang-up is no outcome, but a form that was confirmed just before is seen through.
pub async fn note_status(call: &Call, status: &str) -> Result<()> {
    if status != "completed" {
        return Ok(());
    }
    let _permit = call.line.app.permit()?;
    match call.resume().await {
        Ok(_) | Err(ServiceError::UnknownDialogue) => Ok(()),
        Err(error) => Err(error),
    }
}
