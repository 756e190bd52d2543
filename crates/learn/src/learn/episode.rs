//! A finished dialogue as the learners see it. It holds no caller's values.

use serde::{Deserialize, Serialize};

use crate::policy::{Choices, Features, Layout};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub choices: Choices,
    /// `None` when another system said something that has no counterpart here.
    pub chosen: Option<u16>,
    /// How likely the choice was; `None` when another system made it.
    pub probability: Option<f32>,
    /// See [`Appraisal::variant`](crate::policy::Appraisal::variant).
    pub variant: u32,
    pub reward: f32,
}

impl Step {
    /// Whether a learner of this layout can use it.
    pub fn fits(&self, layout: &Layout) -> bool {
        self.choices.fits(layout)
            && self.chosen.is_none_or(|chosen| usize::from(chosen) < self.choices.len())
            && self.reward.is_finite()
    }

    pub fn taken(&self) -> Option<Features<'_>> {
        self.chosen.map(|chosen| self.choices.get(chosen.into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    /// What the outcome adds to the last step's reward.
    Bonus(f32),
    /// The outcome is unknown, so the last step's return is what the policy expected when it acted.
    /// That step teaches nothing: a learner must not mark its own work.
    Estimate(f32),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Episode {
    pub steps: Vec<Step>,
    pub ending: Ending,
}

impl Episode {
    /// The steps that can be learnt from, each with its reward and the step after it, last first.
    /// A step with none after it has all that is still to come in its reward.
    pub fn backwards(&self, discount: f64) -> impl Iterator<Item = (&Step, f64, Option<&Step>)> {
        let (steps, bonus) = match self.ending {
            Ending::Bonus(bonus) => (&self.steps[..], f64::from(bonus)),
            Ending::Estimate(value) => (&self.steps[..self.steps.len().saturating_sub(1)], discount * f64::from(value)),
        };
        steps.iter().enumerate().rev().map(move |(index, step)| {
            let next = steps.get(index + 1);
            (step, f64::from(step.reward) + if next.is_none() { bonus } else { 0.0 }, next)
        })
    }

    /// The undiscounted return.
    pub fn total(&self) -> f64 {
        self.backwards(1.0).map(|(_, reward, _)| reward).sum()
    }
}
