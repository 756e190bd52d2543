//! A domain's stored versions, as an operator chooses among them.

use schemars::JsonSchema;
use serde::Serialize;

use super::retrain::{self, Comparison, Incumbent};
use super::{Overview, Registry, Result};
use crate::store::{PolicyInfo, checkpoint_lives};

/// Time to read a list and act on it, in milliseconds.
const TIME_TO_CHOOSE: i64 = 10 * 60_000;

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Policies")]
pub struct Versions {
    live: Overview,
    policies: Vec<ListedPolicy>,
    /// Whether the log can judge this domain's learner.
    can_estimate: bool,
}

#[derive(Serialize, JsonSchema)]
struct ListedPolicy {
    #[serde(flatten)]
    info: PolicyInfo,
    /// A checkpoint that may be thinned out within ten minutes.
    is_passing: bool,
}

impl Registry<'_> {
    pub async fn versions(&self) -> Result<Versions> {
        let policy_state = self.policy_state().await?;
        let live = Overview::new(self.agent, &policy_state, &self.stored(policy_state.live).await?.0);
        let policies = self.list().await?;
        let lives = checkpoint_lives(&policies, &policy_state, self.store.read().await?.now().await?);
        let listed = |info: PolicyInfo| ListedPolicy {
            is_passing: lives.get(&info.version).is_some_and(|&life| life < TIME_TO_CHOOSE),
            info,
        };
        Ok(Versions {
            live,
            policies: policies.into_iter().map(listed).collect(),
            can_estimate: self.agent.prior.is_some(),
        })
    }

    /// Judges a version against the live one, and keeps the result with it in place of any earlier one.
    pub async fn estimate(&self, version: i64) -> Result<Comparison> {
        let policy_state = self.policy_state().await?;
        let comparison = retrain::compare(self, version, policy_state.live).await?;
        let comparison = Comparison { live: Some(Incumbent::of(&policy_state)), ..comparison };
        let stored = serde_json::to_string(&comparison)?;
        self.store.write().await?.set_estimate(self.name(), version, &stored).await?;
        Ok(comparison)
    }
}
