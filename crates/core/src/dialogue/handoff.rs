//! Why a call is given to a person, and whether there is one.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Dialogue;
use crate::act::{ActType, Item, Text};
use crate::domain::{Desk, Domain};

/// Why the bot gave up. It is stored, so new reasons go at the end.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandoffReason {
    /// The task itself chose to.
    #[default]
    Other,
    AskedForPerson,
    /// Too many turns in a row were silence or noise.
    NotUnderstood,
    TooManyTurns,
    NotIdentified,
    /// The back end failed, or did not answer in time.
    BackEndFailed,
    /// The back end said no.
    Refused,
    /// The server could not go on with the call.
    ServerFailed,
}

impl HandoffReason {
    /// As the API writes it.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub fn in_words(self, domain: &Domain) -> String {
        domain.say_about("summary_reason", [Item::unslotted(self.name())])
    }
}

/// Whom the front end can pass the caller to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transfer {
    /// It has people of its own.
    #[default]
    Any,
    /// Only the domain's `number`.
    Number,
    /// Only those who take chats over, if the domain has `chat = true`.
    Chat,
    None,
}

/// Whether anybody takes the call over.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HandoffStatus {
    #[default]
    Transfer,
    /// It is outside opening hours.
    Closed,
    /// There is never anybody on this line.
    Nobody,
}

impl Transfer {
    pub fn status(self, desk: &Desk, now: Timestamp) -> HandoffStatus {
        let is_reachable = match self {
            Self::Any => true,
            Self::Number => desk.number.is_some(),
            Self::Chat => desk.takes_chats,
            Self::None => false,
        };
        match &desk.hours {
            _ if !is_reachable => HandoffStatus::Nobody,
            Some(hours) if !hours.is_open(now) => HandoffStatus::Closed,
            _ => HandoffStatus::Transfer,
        }
    }
}

/// What came of a handoff, at the time of its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settled {
    pub reason: HandoffReason,
    pub task: Option<Text>,
    pub status: HandoffStatus,
    pub opens: Option<Timestamp>,
    pub is_taking_message: bool,
}

/// What a dialogue keeps about handing off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct HandoffState {
    /// Of this dialogue's last `handoff`.
    pub reason: HandoffReason,
    pub transfer: Transfer,
    /// Whether there was anybody to ask for at the last turn.
    pub has_person: bool,
    /// Only in the dialogue of the whole call.
    pub settled: Option<Box<Settled>>,
}

impl Dialogue {
    /// Whether a message stands in for a person. The call ends with it.
    pub(super) fn is_taking_message(&self) -> bool {
        self.handoff.settled.as_ref().is_some_and(|settled| settled.is_taking_message)
    }

    /// Whether the last reply would have been a handoff, but that it is outside opening hours.
    pub(super) fn is_turned_away(&self) -> bool {
        let is_closed = |settled: &Settled| settled.status == HandoffStatus::Closed && !settled.is_taking_message;
        self.handoff.settled.as_deref().is_some_and(is_closed)
    }
    /// Notes the reason, and gives the type of the act to reply with.
    pub(crate) fn hand_off(&mut self, reason: HandoffReason) -> ActType {
        self.handoff.reason = reason;
        ActType::Handoff
    }
}
