//! What the live policy has gained over a control, as a mean over the calls so far.
//!
//! The intervals are confidence sequences (Robbins's normal mixture; Waudby-Smith and others, 2024). They hold at all
//! times at once, so they may be watched, and are about half as wide again as those for a single look.

use serde::{Deserialize, Serialize};

use super::{Draw, Recent, Score, Side};
use crate::learn::evaluate::Interval;

/// With fewer calls than this on either side, the normal approximation is not trusted.
const FEWEST_CALLS: u64 = 30;
const ERROR_RATE: f64 = 0.05;
/// The mixture's ρ, in the units of [`Gains::exposure`]. It makes the intervals tightest at about a thousand calls.
const MIXTURE: f64 = 500.0;

/// One measure's gap between the sides, by inverse probability weighting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
struct Gap {
    /// Taken from each value as a control variate. It is known before the draw, so it adds no bias.
    usual: Recent,
    sum: f64,
    squares: f64,
    /// What the squares would be if both sides were spread alike. A small side may not have met its rare failures yet.
    pooled_squares: f64,
}

impl Draw {
    fn exposure(self) -> f64 {
        1.0 / self.live_share + 1.0 / self.control_share
    }
}

impl Gap {
    fn add(&mut self, draw: Draw, value: f64) {
        let deviation = if self.usual.count > 0.0 { value - self.usual.mean } else { 0.0 };
        let term = match draw.side {
            Side::Live => deviation / draw.live_share,
            Side::Control => -deviation / draw.control_share,
            Side::Neither => 0.0,
        };
        self.sum += term;
        self.squares += term * term;
        self.pooled_squares += deviation * deviation * draw.exposure();
        self.usual.add(value);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Gains {
    pub calls: u64,
    pub live_calls: u64,
    pub control_calls: u64,
    pub unknown_outcomes: u64,
    /// The variance of a gap's sum, for a measure of variance 1.
    exposure: f64,
    /// The gap in reward if every unknown outcome went against the live policy, and if every one went for it.
    least_reward: Gap,
    most_reward: Gap,
    failures: Gap,
    turns: Gap,
}

impl Gains {
    /// Enters a call. `success` is the reward for one that succeeds.
    pub fn observe(&mut self, draw: Draw, score: Score, success: f64) {
        self.calls += 1;
        self.live_calls += u64::from(draw.side == Side::Live);
        self.control_calls += u64::from(draw.side == Side::Control);
        self.unknown_outcomes += u64::from(score.bonus.is_none());
        self.exposure += draw.exposure();
        let (against, in_favour) = if draw.side == Side::Control { (success, 0.0) } else { (0.0, success) };
        self.least_reward.add(draw, score.bonus.unwrap_or(against) + score.turns_reward);
        self.most_reward.add(draw, score.bonus.unwrap_or(in_favour) + score.turns_reward);
        self.failures.add(draw, score.bonus.is_some_and(|bonus| bonus <= 0.0).into());
        self.turns.add(draw, score.turns);
    }

    /// `step` is the size of an event that may be too rare to have been seen, such as a failure. The variance allows for
    /// one more.
    fn interval(&self, gap: &Gap, step: f64) -> Option<Interval> {
        let calls = self.calls as f64;
        let variance = gap.squares.max(gap.pooled_squares) + step * step * self.exposure / calls;
        let growth = 1.0 + self.exposure / MIXTURE;
        let errors = (growth / (growth - 1.0) * (growth / ERROR_RATE.powi(2)).ln()).sqrt();
        let value = gap.sum / calls;
        let margin = errors * variance.sqrt() / calls;
        let has_enough = self.live_calls.min(self.control_calls) >= FEWEST_CALLS;
        has_enough.then_some(Interval { value, low: value - margin, high: value + margin })
    }

    /// In reward a call. It holds whether the unknown outcomes were successes or failures, and `value` is halfway.
    pub fn reward(&self, success: f64) -> Option<Interval> {
        let least = self.interval(&self.least_reward, success)?;
        let most = self.interval(&self.most_reward, success)?;
        Some(Interval {
            value: least.value.midpoint(most.value),
            low: least.low.min(most.low),
            high: most.high.max(least.high),
        })
    }

    /// In the share of calls that are known to have failed.
    pub fn failures(&self) -> Option<Interval> {
        self.interval(&self.failures, 1.0)
    }

    pub fn turns(&self) -> Option<Interval> {
        self.interval(&self.turns, 1.0)
    }
}
