//! A caller with a set answer to each question, for a bot whose questions cannot be answered at random.

use super::caller::{LAST_TURN, Reply};
use crate::act::{ActType, Hypothesis};
use crate::dialogue::Input;
use crate::domain::TASK;

/// A slot, and what to say when asked for it.
pub type Answer = (String, String);

pub fn parse(text: &str) -> Result<Answer, &'static str> {
    let (slot, words) = text.split_once('=').ok_or("expected SLOT=WORDS, such as date=tomorrow")?;
    Ok((slot.into(), words.into()))
}

/// The next turn. The server answers a `submit` itself, so the domain needs a webhook or `demo = true`.
pub fn next_turn(answers: &[Answer], reply: &Reply) -> Input {
    let to = |slot: &str| answers.iter().find(|(name, _)| name == slot).map(|(_, words)| words.as_str());
    let words = match reply.act.kind {
        ActType::Submit => return Input { turn: Some(reply.turn + 1), ..Input::of(Vec::new()) },
        _ if reply.turn >= LAST_TURN => None,
        ActType::Confirm => Some("yes that is right"),
        ActType::Hello => to(TASK),
        _ => reply.act.asked_slot().and_then(to),
    };
    let words = words.unwrap_or("thank you goodbye");
    let guesses = [(words.to_owned(), 0.9), (format!("um {words}"), 0.05), (format!("{words} please"), 0.02)];
    let hypotheses = guesses.map(|(words, score)| Hypothesis::of_text(words, Some(score)));
    Input { turn: Some(reply.turn + 1), ..Input::of(hypotheses.into()) }
}
