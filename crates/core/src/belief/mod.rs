//! What the caller probably wants, and how each N-best list changes that.

mod bounds;
mod calibrate;
mod dictated;
mod either;
mod entries;
mod evidence;
mod resolve;
mod scorer;
mod slots;
mod tracker;
mod weigher;

pub use calibrate::{LabelledDialogue, LabelledTurn, Schedule, Truth, calibrate};
pub use dictated::{Attempt, Dictated, MOST_ATTEMPTS};
pub use evidence::{Cue, Cues, Heard, Mention, Reading, Situation, Stance};
pub use tracker::{ModelError, Tracker};

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::act::{DONTCARE, Text};
use crate::domain::Domain;

/// A few values with their probabilities.
pub type Weighted = SmallVec<(Text, f32), 2>;

pub fn weight_of(weighted: &[(Text, f32)], value: &str) -> f32 {
    weighted.iter().find(|(known, _)| known == value).map_or(0.0, |(_, weight)| *weight)
}

/// Revises one entry, which starts at 0, and keeps the latest `most` that still matter.
pub fn revise(weighted: &mut Weighted, value: &Text, most: usize, revision: impl FnOnce(f32) -> f32) {
    let weight = revision(weight_of(weighted, value));
    weighted.retain(|(known, _)| known != value);
    if weight > NEGLIGIBLE {
        weighted.push((value.clone(), weight));
    }
    if weighted.len() > most {
        weighted.remove(0);
    }
}

/// Scales every entry, and forgets those that no longer matter.
pub fn fade(weighted: &mut Weighted, factor: f32) {
    weighted.retain_mut(|(_, weight)| {
        *weight *= factor;
        *weight > NEGLIGIBLE
    });
}

const NEGLIGIBLE: f32 = 0.01;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SlotBelief {
    pub slot: Text,
    /// Rival values, `dontcare` among them, likeliest first.
    pub values: Weighted,
    /// The probability that the caller gave a value which we did not catch.
    pub uncaught: f32,
    /// Values that the caller ruled out.
    pub denied: Weighted,
    /// How often the system has asked for the slot, and checked a value of it.
    pub asked: u8,
    pub checked: u8,
}

impl SlotBelief {
    pub fn probability(&self, value: &str) -> f32 {
        weight_of(&self.values, value)
    }

    pub fn not_said(&self) -> f32 {
        (1.0 - self.uncaught - self.values.iter().map(|(_, p)| p).sum::<f32>()).max(0.0)
    }

    /// The values that rule something out, likeliest first.
    pub fn constraints(&self) -> impl Iterator<Item = &(Text, f32)> {
        self.values.iter().filter(|(value, _)| value != DONTCARE)
    }

    /// The value that is likelier than not, if it rules something out.
    pub fn firm(&self) -> Option<&Text> {
        self.constraints().next().filter(|(_, p)| *p > 0.5).map(|(value, _)| value)
    }

    /// Replaces the belief with certainty, or with ignorance.
    pub fn set(&mut self, value: Option<Text>) {
        self.values = value.map(|value| (value, 1.0)).into_iter().collect();
        self.uncaught = 0.0;
    }
}

/// One belief for each slot of the domain, in the domain's order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Belief {
    pub slots: Vec<SlotBelief>,
}

impl Belief {
    pub fn new(domain: &Domain) -> Self {
        let blank = |name: &Text| SlotBelief { slot: name.clone(), ..SlotBelief::default() };
        Self { slots: domain.slots.iter().map(|slot| blank(&slot.name)).collect() }
    }

    /// Carries the belief over to a changed domain, without the slots and values that it has lost.
    pub fn carry_over(&mut self, domain: &Domain) {
        for mut old in std::mem::replace(self, Self::new(domain)).slots {
            let Some(index) = domain.slot_index(&old.slot) else { continue };
            let slot = &domain.slots[index];
            for weighted in [&mut old.values, &mut old.denied] {
                weighted.retain_mut(|(value, _)| {
                    value == DONTCARE || domain.canonical(slot, value).map(|spelling| *value = spelling).is_some()
                });
            }
            self.slots[index] = SlotBelief { slot: slot.name.clone(), ..old };
        }
    }

    /// Each slot's values. What they leave of 1 is "not said", or "said, but not caught".
    pub fn marginals(&self) -> Marginals {
        let marginal = |slot: &SlotBelief| slot.values.iter().map(|(value, p)| (value.clone(), rounded(*p))).collect();
        self.slots.iter().map(|slot| (slot.slot.clone(), marginal(slot))).collect()
    }

    /// The same with "not caught" shared among the values that were not heard, so that the rest is "not said" alone.
    pub fn complete_marginals(&self, domain: &Domain) -> Marginals {
        let mut marginals = self.marginals();
        for (slot, belief) in domain.slots.iter().zip(&self.slots).filter(|(_, belief)| belief.uncaught > NEGLIGIBLE) {
            let known = domain.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
            let all = std::iter::once(DONTCARE).chain(known.iter().map(Text::as_str));
            let unheard: Vec<&str> = all.filter(|value| belief.probability(value) == 0.0).take(MOST_UNHEARD).collect();
            let share = rounded(belief.uncaught / unheard.len().max(1) as f32);
            marginals
                .entry(slot.name.clone())
                .or_default()
                .extend(unheard.into_iter().map(|value| (value.into(), share)));
        }
        marginals
    }
}

pub type Marginals = BTreeMap<Text, BTreeMap<Text, f32>>;

const MOST_UNHEARD: usize = 100;

/// Downward, so that a slot never sums past 1.
fn rounded(p: f32) -> f32 {
    (p * 1e4).floor() / 1e4
}
