//! The bodies of a start, an outcome and its reply. A turn's is the dialogue's own `Input`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Result, ServiceError};
use crate::act::Text;
use crate::dialogue::{Outcome, Transfer};
use crate::domain::Reward;

const LONGEST_ID: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"domain": "town"}"#)]
#[schemars(rename = "Start")]
#[schemars(extend("examples" = [{"domain": "town"}]))]
pub struct StartRequest {
    #[schemars(example = &"town")]
    pub domain: String,
    /// Made up if left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = LONGEST_ID))]
    pub id: Option<String>,
    /// False acts greedily and teaches nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub learn: Option<bool>,
    /// The caller's zone, such as Europe/Paris.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub time_zone: Option<Text>,
    /// Values that are known already.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, String>")]
    pub slots: BTreeMap<Text, Text>,
    /// Whom you can pass the caller to. If left out, `any`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer: Option<Transfer>,
    /// No caller is on the line, so it reaches no back end and no report, and teaches nothing unless `learn` says so.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub made_up: bool,
}

/// Has `success` or `reward`.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"success": true}"#)]
#[schemars(rename = "Outcome")]
#[schemars(extend("examples" = [{"success": true}]))]
pub struct OutcomeRequest {
    pub success: Option<bool>,
    /// In place of the success bonus, and at most three times its size; turn costs still apply.
    pub reward: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct OutcomeReply<'a> {
    pub id: &'a str,
    #[schemars(extend("enum" = ["success", "failure", "reward"]))]
    pub outcome: &'static str,
    /// It came after one had been inferred.
    pub late: bool,
}

impl OutcomeRequest {
    pub(super) fn outcome(self) -> Result<Outcome> {
        match (self.success, self.reward) {
            (Some(success), None) => Ok(Outcome::of(success)),
            (None, Some(reward)) => Ok(Outcome::Reward(reward as f32)),
            _ => Err(ServiceError::invalid("success", "either success or reward")),
        }
    }
}

/// A reward on another scale than the domain's would outweigh every other dialogue.
pub(super) fn check_scale(outcome: Outcome, reward: &Reward) -> Result<()> {
    let limit = reward.limit();
    match outcome {
        Outcome::Reward(bonus) if !(-limit..=limit).contains(&bonus) => Err(ServiceError::invalid(
            "reward",
            format!("a number from -{limit} to {limit}, since success in this domain is worth {}", reward.success),
        )),
        _ => Ok(()),
    }
}

pub(super) fn check_id(id: &str) -> Result<()> {
    // A client would resolve "." and ".." out of the path, and never reach the dialogue again.
    let is_usable = (1..=LONGEST_ID).contains(&id.len()) && !id.contains(char::is_control) && !matches!(id, "." | "..");
    if is_usable {
        Ok(())
    } else {
        Err(ServiceError::invalid("id", format!("1 to {LONGEST_ID} bytes of text with no control characters")))
    }
}
