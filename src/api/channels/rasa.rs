//! Rasa's REST channel, which many chat widgets speak.
//!
//! A sender outlives a dialogue, and no replica remembers senders. So a sender's dialogues of each day are numbered
//! from 0, and the last is found by asking for their ids. Counting by the day leaves no gaps when old ones are deleted.

use axum::Json;
use axum::response::{IntoResponse, Response};
use jiff::civil::Date;
use jiff::{Timestamp, tz::TimeZone};
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::call::{Call, Line};
use super::hook::Hook;
use super::signature::hex;
use super::speech::Phrases;
use crate::act::{Act, ActType, DONTCARE, Hypothesis};
use crate::api::extract::{self, Query};
use crate::api::problem::Answer;
use crate::dialogue::Input;
use crate::dialogue::recognisers::rasa::payload;
use crate::service::{ReplyView, Result, ServiceError};

/// What widgets send by themselves as they open.
const OPENERS: [&str; 5] = ["", "/get_started", "/greet", "/session_start", "/start"];

#[derive(Deserialize)]
pub struct Token {
    token: Option<String>,
}

#[derive(Deserialize)]
pub struct Message {
    sender: Option<String>,
    message: String,
}

struct Sender<'a> {
    line: &'a Line,
    /// A digest, since a sender may be of any length, and is often a phone number.
    name: String,
}

impl<'a> Sender<'a> {
    fn new(line: &'a Line, sender: &str) -> Self {
        Self { line, name: hex(&Sha256::digest(sender)[..16]) }
    }

    fn call(&self, day: Date, number: u64) -> Call {
        self.line.call("rasa", &format!("{}:{day}:{number}", self.name))
    }

    /// How many dialogues began on `day`, and the last of them if it is open. Gallops, then bisects.
    async fn count(&self, day: Date) -> Result<(u64, Option<Call>)> {
        let (mut least, mut most, mut open) = (0_u64, None, None);
        while Some(least) != most {
            let number = most.map_or((2 * least).saturating_sub(1), |most| u64::midpoint(least, most));
            let call = self.call(day, number);
            match call.last().await? {
                Some(reply) if reply.done => least = number + 1,
                // No dialogue begins while another is open.
                Some(_) => (least, most, open) = (number + 1, Some(number + 1), Some(call)),
                None => most = Some(number),
            }
        }
        Ok((least, open))
    }

    /// The open dialogue, or else a new one with its greeting.
    async fn dialogue(&self, today: Date) -> Result<(Call, Option<ReplyView>)> {
        let (count, mut open) = self.count(today).await?;
        if let (0, Ok(yesterday)) = (count, today.yesterday()) {
            (_, open) = self.count(yesterday).await?;
        }
        if let Some(call) = open {
            return Ok((call, None));
        }
        let call = self.call(today, count);
        let greeting = call.start().await?;
        Ok((call, Some(greeting)))
    }

    /// With no input, the reply is the greeting, or the last one again.
    async fn exchange(&self, input: Option<&Input>) -> Result<ReplyView> {
        let _permit = self.line.app.permit()?;
        let (call, greeting) = self.dialogue(TimeZone::UTC.to_datetime(Timestamp::now()).date()).await?;
        let Some(input) = input else { return call.resume().await };
        let reply = call.answer(input.clone()).await?;
        // The greeting has not been shown, so it is not rephrased.
        Ok(greeting.filter(|greeting| greeting.act == reply.act).unwrap_or(reply))
    }
}

fn buttons(act: &Act, phrases: &Phrases) -> Vec<Value> {
    let button = |title: &str, payload: &str| json!({"title": title, "payload": payload});
    let choice = |(slot, value): (&str, &str)| {
        button(if value == DONTCARE { phrases.any } else { value }, &format!("/inform{}", json!({slot: value})))
    };
    match act.kind {
        ActType::Confirm | ActType::Reqmore => vec![button(phrases.yes, "/affirm"), button(phrases.no, "/negate")],
        ActType::Select => act.stated().map(choice).collect(),
        _ => Vec::new(),
    }
}

pub async fn message(
    hook: Hook,
    Query(Token { token }): Query<Token>,
    extract::Json(Message { sender, message }): extract::Json<Message>,
) -> Answer<Response> {
    let line = hook.admit(token.as_deref())?;
    // Rasa's own name for a sender who gives none.
    let recipient = sender.as_deref().unwrap_or("default");
    let input = (!OPENERS.contains(&message.trim()))
        .then(|| Input::of(vec![payload(&message).unwrap_or_else(|| Hypothesis::of_text(message.trim(), Some(1.0)))]));
    if input.as_ref().is_some_and(|input| input.check().is_err()) {
        return Err(ServiceError::invalid("message", "a sentence or a payload within the limits of a turn").into());
    }

    let (sender, phrases) = (Sender::new(&line, recipient), Phrases::of(line.domain().language));
    let reply = match sender.exchange(input.as_ref()).await {
        // It ended just after it was found, so this message begins the next.
        Err(ServiceError::Ended | ServiceError::Expired | ServiceError::UnknownDialogue) => {
            sender.exchange(input.as_ref()).await
        }
        reply => reply,
    };
    Ok(match reply {
        Ok(ReplyView { id, act, text, .. }) => {
            let mut message = json!({"recipient_id": recipient, "text": text});
            if let buttons @ [_, ..] = &buttons(&act, &phrases)[..] {
                message["buttons"] = buttons.into();
            }
            ([("turnwise-dialogue", id.as_str()), ("turnwise-act", act.kind.name())], Json([message])).into_response()
        }
        // A widget shows nothing of an error's status or body.
        Err(error) => {
            line.note(&error);
            let text = format!("{} {}", phrases.trouble, phrases.try_later);
            Json([json!({"recipient_id": recipient, "text": text})]).into_response()
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::domain::Language;

    #[test]
    fn each_button_of_a_choice_informs_its_own_value() {
        let buttons = buttons(&"select(food=Thai,food=dontcare)".parse().unwrap(), &Phrases::of(Language::En));
        let pressed =
            |button: &Value| payload(button["payload"].as_str().unwrap()).unwrap().acts.unwrap()[0].to_string();
        assert_eq!(buttons.iter().map(pressed).collect::<Vec<_>>(), ["inform(food=Thai)", "inform(food=dontcare)"]);
        assert_eq!([&buttons[0]["title"], &buttons[1]["title"]], ["Thai", "Any"]);
    }
}
