//! What a turn leaves behind for learning, and how a finished run of turns becomes an episode.

use serde::{Deserialize, Serialize};

use crate::act::Text;
use crate::domain::Reward;
use crate::learn::{Ending, Episode, Step};
use crate::policy::Choices;

/// What was really said in place of the previous decision's act.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Correction {
    /// Its features, as one candidate.
    Spoken(Choices),
    NoCounterpart,
}

impl Correction {
    /// Makes a step what really happened: another system's choice, of unknown probability.
    pub fn apply(self, step: &mut Step) {
        step.probability = None;
        step.chosen = match self {
            Self::Spoken(spoken) => Some(step.choices.adopt(spoken.get(0)) as u16),
            Self::NoCounterpart => None,
        };
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub step: Step,
    /// What the policy expected of its choice.
    pub value: f32,
    pub correction: Option<Correction>,
    /// In shadow mode, the features of just ending the call. If no turn follows, we never hear what was said, and this stands in.
    pub stand_in: Option<Choices>,
    /// What the decision was made with: the feature set, and the tracker's and domain's fingerprints.
    pub features: Text,
    pub tracker: u32,
    pub domain: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Success,
    Failure,
    /// In place of the success bonus.
    Reward(f32),
    Unknown,
}

impl Outcome {
    pub fn of(success: bool) -> Self {
        if success { Self::Success } else { Self::Failure }
    }

    pub fn bonus(self, reward: &Reward) -> Option<f32> {
        match self {
            Self::Success => Some(reward.success),
            Self::Failure => Some(0.0),
            Self::Reward(bonus) => Some(reward.in_scale(bonus)),
            Self::Unknown => None,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Success => "success",
            Self::Failure => "failure",
            Self::Reward(_) => "reward",
            Self::Unknown => "unknown",
        }
    }
}

/// A reward may be this many times the success reward, of either sign.
const WIDEST_REWARD: f32 = 3.0;
/// No sound policy expects to pay for more turns than this.
const MOST_EXPECTED_TURNS: f32 = 100.0;

impl Reward {
    /// The size of the largest reward that is on this scale.
    pub fn limit(&self) -> f32 {
        WIDEST_REWARD * self.success
    }

    /// Of a bonus on another scale only the sign can be believed, so it is a plain success or failure.
    pub fn in_scale(&self, bonus: f32) -> f32 {
        match bonus {
            _ if bonus.abs() <= self.limit() => bonus,
            _ if bonus > 0.0 => self.success,
            _ => 0.0,
        }
    }

    /// The same for an ending, whose estimate may come from a policy that had learnt another scale.
    pub fn ending_in_scale(&self, ending: Ending) -> Ending {
        let lowest = MOST_EXPECTED_TURNS * self.turn - self.limit();
        match ending {
            Ending::Bonus(bonus) => Ending::Bonus(self.in_scale(bonus)),
            Ending::Estimate(value) if (lowest..0.0).contains(&value) => ending,
            Ending::Estimate(value) => Ending::Estimate(self.in_scale(value)),
        }
    }
}

/// The episode of a finished dialogue, whose decisions all come from one feature set.
pub fn episode(decisions: impl IntoIterator<Item = Decision>, outcome: Outcome, reward: &Reward) -> Episode {
    let (mut steps, mut last_value, mut stand_in) = (Vec::<Step>::new(), 0.0, None);
    for decision in decisions {
        if let (Some(correction), Some(earlier)) = (decision.correction, steps.last_mut()) {
            correction.apply(earlier);
        }
        steps.push(decision.step);
        (last_value, stand_in) = (decision.value, decision.stand_in);
    }
    if let Some((last, choices)) = steps.last_mut().zip(stand_in) {
        (last.choices, last.chosen, last.probability) = (choices, Some(0), None);
    }
    Episode { steps, ending: outcome.bonus(reward).map_or(Ending::Estimate(last_value), Ending::Bonus) }
}
