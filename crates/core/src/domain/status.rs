//! How far a submitted form has got.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FormStatus {
    /// The back end said yes.
    Accepted,
    /// The back end said no.
    Rejected,
    /// The back end has it, and said neither.
    Unconfirmed,
    /// There is no back end, so it is only stored.
    Taken,
    /// It is on its way to the back end.
    Pending,
    /// It could not be delivered, and waits for an operator.
    Failed,
    /// It was given to the front end, which has sent no result.
    Unanswered,
}

impl FormStatus {
    pub fn name(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Unconfirmed => "unconfirmed",
            Self::Taken => "taken",
            Self::Pending => "pending",
            Self::Failed => "failed",
            Self::Unanswered => "unanswered",
        }
    }

    /// Whether the caller has nothing more to do.
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Accepted | Self::Unconfirmed | Self::Taken)
    }

    /// Whether a back end should have it and does not.
    pub fn is_owed(self) -> bool {
        matches!(self, Self::Pending | Self::Failed)
    }

    /// The prompt that tells the caller.
    pub(super) fn prompt(self) -> &'static str {
        match self {
            Self::Accepted => "accepted",
            Self::Unconfirmed => "passed_on",
            Self::Taken => "taken",
            Self::Rejected | Self::Failed => "refused",
            Self::Pending | Self::Unanswered => "no_answer",
        }
    }
}
