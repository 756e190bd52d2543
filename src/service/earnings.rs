//! What learning has earned: the live policy against the starting one, on the calls so far.

use schemars::JsonSchema;
use serde::Serialize;

use super::DomainSnapshot;
use crate::learn::evaluate::Interval;
use crate::learn::evaluate::holdout::Gains;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Finding {
    Better,
    Worse,
    FewerFailures,
    MoreFailures,
    OutcomesUnknown,
    NoClearDifference,
    TooFewCalls,
}

/// Each gain is the live policy's mean less the starting policy's, with a 95% interval that holds however often it is
/// read. It is null until each has held 30 dialogues.
#[derive(Serialize, JsonSchema)]
pub struct Earnings {
    domain: String,
    /// The version of the starting policy.
    start: i64,
    /// By `reward` if that is clear, and otherwise by `failed`.
    verdict: Finding,
    /// The finished dialogues that were drawn for the comparison.
    dialogues: u64,
    live_dialogues: u64,
    start_dialogues: u64,
    unknown_outcomes: u64,
    /// Reward a dialogue. The interval holds whether the unknown outcomes were successes or failures.
    pub(super) reward: Option<Interval>,
    /// The share of dialogues that are known to have failed.
    pub(super) failed: Option<Interval>,
    /// Turns a dialogue.
    pub(super) turns: Option<Interval>,
}

fn finding(gains: &Gains, success: f64) -> Finding {
    match gains.reward(success).zip(gains.failures()) {
        None => Finding::TooFewCalls,
        Some((reward, _)) if reward.low > 0.0 => Finding::Better,
        Some((reward, _)) if reward.high < 0.0 => Finding::Worse,
        Some((_, failed)) if failed.high < 0.0 => Finding::FewerFailures,
        Some((_, failed)) if failed.low > 0.0 => Finding::MoreFailures,
        Some(_) if 2 * gains.unknown_outcomes > gains.calls => Finding::OutcomesUnknown,
        Some(_) => Finding::NoClearDifference,
    }
}

impl DomainSnapshot {
    pub(super) fn own_earnings(&self) -> Earnings {
        let start = self.start.info.version;
        let gains = self.policy_state.gains_over(start);
        let success = self.agent.domain().reward.success.into();
        Earnings {
            domain: self.agent.domain().name.clone(),
            start,
            verdict: finding(&gains, success),
            dialogues: gains.calls,
            live_dialogues: gains.live_calls,
            start_dialogues: gains.control_calls,
            unknown_outcomes: gains.unknown_outcomes,
            reward: gains.reward(success),
            failed: gains.failures(),
            turns: gains.turns(),
        }
    }

    /// The domain's own, or for a bot each task's.
    pub fn earnings(&self) -> Vec<Earnings> {
        if self.tasks.is_empty() {
            return vec![self.own_earnings()];
        }
        self.tasks.iter().map(|task| task.snapshot().own_earnings()).collect()
    }
}
