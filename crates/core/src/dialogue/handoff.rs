//! Why a call is given to a person, and whether there is one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Dialogue;
use crate::act::ActType;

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

/// What a dialogue keeps about handing off.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct HandoffState {
    /// Of this dialogue's last `handoff`.
    pub reason: HandoffReason,
}

impl Dialogue {
    /// Notes the reason, and gives the type of the act to reply with.
    pub(crate) fn hand_off(&mut self, reason: HandoffReason) -> ActType {
        self.handoff.reason = reason;
        ActType::Handoff
    }
}
