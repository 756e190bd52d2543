//! Whether the live policy has fallen behind its baseline: a CUSUM of bets (Page, 1954; Shin, Ramdas and Rinaldo, 2023).
//!
//! Each call is a bet that the baseline earns more. While the two policies are alike the bet is fair, however rewards
//! are spread and however callers drift. So large winnings are evidence, and may be looked at after every call.

use serde::{Deserialize, Serialize};

use super::{Draw, Recent, Score, Side};

/// The loss that is noticed soonest, in standard deviations of a call's reward. On a hard line that is 2.4 of reward.
const LOSS: f64 = 0.22;
/// One call counts for at most this many standard deviations, so no bet can lose everything.
const LARGEST_DEVIATION: f64 = 4.0;
/// Calls can all go alike, so the standard deviation is at least this share of the success reward.
const LEAST_SPREAD: f64 = 0.1;
/// No bet is made until the mean rests on this many calls.
const FEWEST_CALLS: f64 = 8.0;

/// The logarithms of the winnings at which a loss is suspected, and at which a young policy is condemned.
const SUSPECTED: f64 = 2.0;
const CONVINCED: f64 = 4.0;
/// A policy is young, and changes fastest, for this many calls.
const EARLY_CALLS: f64 = 700.0;

/// The baseline's shares of the calls. A call tells in proportion to share × (1 − share), so 30% tells 84% of what
/// half would, and 5% tells 19%.
const SUSPICIOUS_SHARE: f64 = 0.5;
const EARLY_SHARE: f64 = 0.3;
const LEAST_SHARE: f64 = 0.05;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    calls: f64,
    rewards: Recent,
    turns_rewards: Recent,
    /// The logarithm of the winnings from betting on the baseline, since they were last at their lowest.
    suspicion: f64,
    /// The same from betting on the live policy.
    merit: f64,
    /// Each side's rewards since there was last no suspicion.
    live: Recent,
    baseline: Recent,
}

impl Watch {
    /// Enters a call. `success` is the reward for one that succeeds.
    pub fn observe(&mut self, draw: Draw, score: Score, success: f64) {
        if draw.side == Side::Neither {
            return;
        }
        self.turns_rewards.add(score.turns_reward);
        // With no outcome, a call counts as a success of the usual length: its extra turns may have bought a success.
        let reward = score.bonus.map_or(success + self.turns_rewards.mean, |bonus| bonus + score.turns_reward);
        let is_baseline = draw.side == Side::Control;
        if self.rewards.count >= FEWEST_CALLS {
            let spread = self.rewards.variance.sqrt().max(LEAST_SPREAD * success).max(f64::MIN_POSITIVE);
            let deviation = ((reward - self.rewards.mean) / spread).clamp(-LARGEST_DEVIATION, LARGEST_DEVIATION);
            let odds = draw.control_share / (draw.control_share + draw.live_share);
            let winnings = LOSS * deviation * (f64::from(is_baseline) - odds);
            self.suspicion = (self.suspicion + winnings.ln_1p()).max(0.0);
            // Capped, so that old merit is soon spent.
            self.merit = (self.merit + (-winnings).ln_1p()).clamp(0.0, 2.0 * CONVINCED);
        }
        self.calls += 1.0;
        self.rewards.add(reward);
        if is_baseline { &mut self.baseline } else { &mut self.live }.add(reward);
        if self.suspicion == 0.0 {
            self.live = Recent::default();
            self.baseline = Recent::default();
        }
    }

    /// 1 while the policy is young, and then in proportion to its calls.
    fn age(&self) -> f64 {
        (self.calls / EARLY_CALLS).max(1.0)
    }

    /// The share of new calls that the baseline should hold.
    pub fn baseline_share(&self) -> f64 {
        if self.suspicion > SUSPECTED {
            SUSPICIOUS_SHARE
        } else if self.merit > CONVINCED {
            LEAST_SHARE
        } else {
            (EARLY_SHARE / self.age()).max(LEAST_SHARE)
        }
    }

    /// The latest mean rewards of the live policy and the baseline, if the live policy's is clearly the lower.
    /// An older policy has had more chances of bad luck, and has more to lose by a rollback, so it takes more evidence.
    pub fn shortfall(&self) -> Option<(f64, f64)> {
        let has_both = self.live.count > 0.0 && self.baseline.count > 0.0;
        (has_both && self.suspicion > CONVINCED + self.age().ln()).then_some((self.live.mean, self.baseline.mean))
    }
}
