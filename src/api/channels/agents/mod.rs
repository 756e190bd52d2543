//! Voice-agent platforms, where Turnwise takes the place of a language model.

mod completion;
mod openai;
mod request;
mod retell;
mod tools;

use std::time::Duration;

use super::call::Call;
use super::phone::{MOST_RETRIES, Next, Prompt};
use super::speech::speakable;
use crate::act::{Act, ActType};
use crate::api::routes::Route;
use crate::dialogue::Handoff;
use crate::domain::Manner;
use crate::service::{Followed, ReplyView, Result, ServiceError, Transcript};

const LONGEST_NAME: usize = 100;
/// LiveKit Agents gives up on a request after 10 seconds.
const PATIENCE: Duration = Duration::from_secs(9);

pub fn routes() -> Vec<Route> {
    [openai::routes(), retell::routes()].into_iter().flatten().collect()
}

struct Speech {
    text: String,
    then: Then,
}

enum Then {
    Listen,
    /// A form waits for a sign that the caller has finished. The text asks them for one.
    AwaitGoAhead,
    HangUp,
    HandOff(Box<Handoff>),
}

impl Speech {
    fn new(text: &str, then: Then) -> Self {
        Self { text: speakable(text), then }
    }

    fn of(reply: ReplyView) -> Result<Self> {
        let then = match reply.act.kind {
            ActType::Bye => Then::HangUp,
            ActType::Handoff => Then::HandOff(reply.handoff.unwrap_or_default()),
            _ if reply.done => return Err(ServiceError::Ended),
            _ => Then::Listen,
        };
        Ok(Self::new(&reply.text, then))
    }

    /// For a call that cannot go on.
    fn apology(call: &Call) -> Self {
        match Prompt::apology(call) {
            Prompt { text, next: Next::HandOff(handoff) } => Self { text, then: Then::HandOff(handoff) },
            Prompt { text, .. } => Self { text, then: Then::HangUp },
        }
    }
}

/// A name that every call would share, such as a template that was never filled in, is none.
fn is_call_name(name: &str) -> bool {
    let is_placeholder =
        ["", "default", "none", "null", "undefined"].iter().any(|it| name.trim().eq_ignore_ascii_case(it));
    !is_placeholder && name.len() <= LONGEST_NAME && !name.contains(|c: char| c.is_control() || c == '{')
}

async fn exchange(call: &Call, transcript: &Transcript) -> Result<Speech> {
    let line = &call.line;
    let _permit = line.app.permit()?;
    if transcript.is_empty() {
        let greeting = Box::pin(call.start_or_resume()).await?;
        if greeting.turn == 0 {
            return Speech::of(greeting);
        }
    }
    let follow = || line.app.service.follow_transcript(&line.access, &call.id, transcript);
    let followed = match follow().await {
        Err(ServiceError::UnknownDialogue) => {
            Box::pin(call.start_or_resume()).await?;
            Box::pin(follow()).await?
        }
        followed => followed?,
    };
    let Followed::Reply(reply) = followed else {
        return Ok(Speech::new(&line.domain().channel_words().go_ahead, Then::AwaitGoAhead));
    };
    Speech::of(match Box::pin(call.see_through(*reply)).await {
        // Another request for the same words has seen it through.
        Err(ServiceError::TurnTaken(_) | ServiceError::OutOfOrder(_) | ServiceError::Ended) => call.resume().await?,
        reply => reply?,
    })
}

/// What the agent says next. Only a transcript that is out of step is refused: after any other failure the caller
/// hears something.
async fn respond(call: &Call, transcript: &Transcript) -> Result<Speech> {
    let outcome = tokio::time::timeout(PATIENCE, exchange(call, transcript)).await;
    let error = match outcome.unwrap_or(Err(ServiceError::Overloaded("slow turns"))) {
        Err(error) if !matches!(error, ServiceError::Refused(_)) => error,
        answer => return answer,
    };
    call.line.note(&error);
    let domain = call.line.domain();
    let trouble = &domain.channel_words().trouble;
    if !error.is_passing() || transcript.is_empty() || transcript.times_begun_with(trouble) >= usize::from(MOST_RETRIES)
    {
        return Ok(Speech::apology(call));
    }
    let question = domain.say(&Act::bare(ActType::Repeat), &Manner::Plain, 0);
    Ok(Speech::new(&format!("{trouble} {question}"), Then::Listen))
}
