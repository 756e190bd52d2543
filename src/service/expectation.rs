//! What an operator saw when they chose an action. It is checked under the policy state's lock, so it holds across replicas.

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Result, ServiceError};
use crate::store::PolicyState;

/// Each part that is left out expects nothing.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Expectation {
    /// Refuse with 409 `moved` unless this is the live policy's `term`.
    #[serde(rename = "expect_term")]
    term: Option<u64>,
    /// Refuse unless this is the canary's `id`. 0 expects no canary.
    #[serde(rename = "expect_canary")]
    canary: Option<u64>,
    /// Refuse unless `frozen` is this.
    #[serde(rename = "expect_frozen")]
    frozen: Option<bool>,
}

impl Expectation {
    pub(super) fn check(self, policy_state: &PolicyState) -> Result<()> {
        let PolicyState { term, canary, frozen, live, .. } = *policy_state;
        let change = if self.term.is_some_and(|expected| expected != term) {
            format!("another policy was promoted or restored meanwhile, and version {live} is live")
        } else if self.canary.is_some_and(|expected| expected != canary.map_or(0, |canary| canary.id)) {
            match canary {
                Some(canary) => format!("another canary was started meanwhile, with version {}", canary.version),
                None => "that canary has already ended".into(),
            }
        } else if self.frozen.is_some_and(|expected| expected != frozen) {
            format!("learning was {} meanwhile", if frozen { "frozen" } else { "resumed" })
        } else {
            return Ok(());
        };
        Err(ServiceError::PolicyMoved(change))
    }
}
