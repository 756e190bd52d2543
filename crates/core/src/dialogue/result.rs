//! The back end's answer to a `submit`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::act::Text;
use crate::domain::FormStatus;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Written", into = "Written")]
pub struct SubmitResult {
    pub status: FormStatus,
    /// The slot to ask for again. A refusal without one is handed to a person.
    #[schemars(with = "Option<String>")]
    pub slot: Option<Text>,
}

impl SubmitResult {
    pub fn of(status: FormStatus) -> Self {
        Self { status, slot: None }
    }

    pub fn answer(accepted: bool, slot: Option<Text>) -> Self {
        Self { status: if accepted { FormStatus::Accepted } else { FormStatus::Rejected }, slot }
    }
}

/// A yes or a no is `accepted`, and anything in between is a `status`.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"accepted": true}"#)]
struct Written {
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<FormStatus>,
    /// The slot to ask for again.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    slot: Option<Text>,
}

impl TryFrom<Written> for SubmitResult {
    type Error = &'static str;

    fn try_from(Written { accepted, status, slot }: Written) -> Result<Self, Self::Error> {
        match (accepted, status) {
            (Some(accepted), None) => Ok(Self::answer(accepted, slot)),
            (None, Some(status)) => Ok(Self { status, slot }),
            _ => Err("expected either accepted or status"),
        }
    }
}

impl From<SubmitResult> for Written {
    fn from(SubmitResult { status, slot }: SubmitResult) -> Self {
        match status {
            FormStatus::Accepted | FormStatus::Rejected => {
                Self { accepted: Some(status == FormStatus::Accepted), status: None, slot }
            }
            _ => Self { accepted: None, status: Some(status), slot },
        }
    }
}
