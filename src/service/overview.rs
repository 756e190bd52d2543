//! The live policy and what stands around it, as the API and the command line show it.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use crate::assemble::Agent;
use crate::domain::Behaviour;
use crate::store::{Canary, Origin, PolicyInfo, PolicyState, Tally};

#[derive(Serialize, JsonSchema)]
pub struct Overview {
    domain: String,
    version: i64,
    origin: Origin,
    learner: String,
    features: String,
    #[schemars(with = "String")]
    behaviour: Behaviour,
    #[schemars(with = "String", extend("format" = "date-time"))]
    created_at: Timestamp,
    dialogues_learnt: i64,
    transitions_learnt: i64,
    /// Episodes stored so far, learnt from or not.
    dialogues_finished: i64,
    /// Outcomes that came after one had been inferred.
    late_outcomes: u64,
    /// Rises with each promotion and rollback. `version` also rises as the policy learns.
    term: u64,
    /// The version that a rollback would put back, unless that is live already.
    rollback_to: Option<i64>,
    frozen: bool,
    /// The version that the guard would go back to.
    baseline: i64,
    canary: Option<CanaryOverview>,
    /// Only for a bot, which learns nothing itself: the names under which its tasks have their policies.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tasks: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct CanaryOverview {
    /// Differs for each trial, even of one version.
    id: u64,
    version: i64,
    share: f64,
    arms: Arms,
}

#[derive(Serialize, JsonSchema)]
struct Arms {
    canary: Arm,
    live: Arm,
}

#[derive(Serialize, JsonSchema)]
struct Arm {
    dialogues: f64,
    /// The mean.
    reward: Option<f64>,
    /// The share of the dialogues that failed.
    failed: Option<f64>,
}

impl From<Canary> for CanaryOverview {
    fn from(Canary { id, version, share, trial }: Canary) -> Self {
        let arm = |tally: Tally| Arm {
            dialogues: tally.calls.max(tally.weight).round(),
            reward: tally.mean().filter(|_| trial.has_telling_rewards()),
            failed: tally.failure_rate(),
        };
        Self { id, version, share, arms: Arms { canary: arm(trial.challenger), live: arm(trial.control) } }
    }
}

impl Overview {
    pub(super) fn new(agent: &Agent, policy_state: &PolicyState, live: &PolicyInfo) -> Self {
        Self {
            domain: agent.domain().name.clone(),
            version: live.version,
            origin: live.origin,
            learner: live.learner.clone(),
            features: live.features.clone(),
            behaviour: agent.domain().learning.behaviour,
            created_at: live.created_at,
            dialogues_learnt: live.dialogues_learnt,
            transitions_learnt: live.transitions_learnt,
            dialogues_finished: policy_state.episodes,
            late_outcomes: policy_state.late_outcomes,
            term: policy_state.term,
            rollback_to: Some(policy_state.rollback_target()).filter(|&target| target != policy_state.live),
            frozen: policy_state.frozen,
            baseline: policy_state.baseline,
            canary: policy_state.canary.map(Into::into),
            tasks: agent.tasks.iter().map(|task| task.domain().name.clone()).collect(),
        }
    }
}
