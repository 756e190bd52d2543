//! The tracker: weighs a turn's hypotheses by context, then revises each slot that they bear on.

use rand::Rng;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::scorer::{Contest, Scorer};
use super::slots::{self, FIRST_VALUE, UNCAUGHT};
use super::{Belief, Cue, Cues, Heard, Mention, Situation, SlotBelief, Stance, bounds, either, fade, revise, weigher};
use crate::act::{ActType, DONTCARE, Text};
use crate::domain::Domain;

/// The version of the model file, and of the features that its weights multiply.
const FORMAT: u32 = 1;
/// A slot keeps this many values, so that a long dialogue costs no more than a short one.
const MOST_VALUES: usize = 5;
const LEAST_PROBABILITY: f32 = 0.002;

#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("not a tracker model: {0}")]
    Malformed(#[from] serde_json::Error),
    #[error("this tracker model is of another format or is damaged; run `turnwise calibrate` again")]
    Mismatched,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tracker {
    format: u32,
    /// What it was fitted on.
    pub fitted_on: String,
    /// Whether a clear hypothesis stands whatever the scorers say. They are fitted on noisy lines, and until they are
    /// calibrated to one recogniser they must not overrule a caller who plainly changes their mind.
    pub heeds_clear_words: bool,
    pub(super) hypotheses: Scorer,
    pub(super) slots: Scorer,
}

/// Looks on as the tracker judges, in order to train it.
pub(super) trait Onlooker {
    fn hypotheses(&mut self, _contest: &Contest<{ weigher::SHARED }, { weigher::OWN }>, _heard: &Heard) {}
    fn slot(&mut self, _slot: usize, _contest: &Contest<{ slots::SHARED }, { slots::OWN }>, _values: &[Text]) {}
}

impl Onlooker for () {}

impl Tracker {
    /// The model that ships with the product.
    pub fn fitted() -> Result<Self, ModelError> {
        Self::from_json(include_str!("../../config/fitted/tracker.json"))
    }

    /// A tracker that follows the plain rule until it is trained.
    pub fn untrained(rng: &mut impl Rng) -> Self {
        Self {
            format: FORMAT,
            fitted_on: "nothing".into(),
            heeds_clear_words: true,
            hypotheses: Scorer::untrained(weigher::SHARED + weigher::OWN, rng),
            slots: Scorer::untrained(slots::SHARED + slots::OWN, rng),
        }
    }

    pub fn from_json(text: &str) -> Result<Self, ModelError> {
        let tracker: Self = serde_json::from_str(text)?;
        let fits =
            tracker.hypotheses.fits(weigher::SHARED + weigher::OWN) && tracker.slots.fits(slots::SHARED + slots::OWN);
        if tracker.format == FORMAT && fits { Ok(tracker) } else { Err(ModelError::Mismatched) }
    }

    /// Tells one model from another in the log.
    pub fn fingerprint(&self) -> u32 {
        #[allow(clippy::expect_used, reason = "a tracker is only numbers and lists of known length")]
        let digest = Sha256::digest(postcard::to_vec(self).expect("a tracker always encodes"));
        u32::from_le_bytes([digest[0], digest[1], digest[2], digest[3]])
    }

    /// The least probability that the top hypothesis, and each value in it, may be given.
    fn floor(&self, heard: &Heard) -> f32 {
        // The last reading is "none of these", so two make a hypothesis without a rival.
        match (heard.top().score, heard.readings.len()) {
            _ if !self.heeds_clear_words => 0.0,
            (0.85.., ..=2) => 0.85,
            (0.75.., ..=2) | (0.88.., _) => 0.6,
            _ => 0.0,
        }
    }

    /// Revises `belief`, and leaves in `heard` the weights that context gave its readings.
    pub fn observe(&self, domain: &Domain, belief: &mut Belief, heard: &mut Heard, situation: Situation<'_>) {
        self.observe_before(&mut (), domain, belief, heard, situation);
    }

    pub(super) fn observe_before(
        &self,
        onlooker: &mut impl Onlooker,
        domain: &Domain,
        belief: &mut Belief,
        heard: &mut Heard,
        situation: Situation<'_>,
    ) {
        let said = bounds::as_believed(domain, belief, situation.said);
        let situation = Situation { said: &said, ..situation };
        bounds::complete(domain, belief, heard, &said);
        either::complete(domain, belief, heard);

        let contest = weigher::contest(domain, belief, heard, situation);
        onlooker.hypotheses(&contest, heard);
        let (mut weights, floor) = (self.hypotheses.judge(&contest), self.floor(heard));
        raise(&mut weights, 0, floor);
        for (reading, weight) in heard.readings.iter_mut().zip(weights) {
            let is_known = |wanted: &Mention| belief.slots[wanted.slot].probability(&wanted.value) > 0.5;
            let repeats = reading.wanted().any(is_known);
            (reading.weight, reading.repeats) = (weight, repeats);
        }
        heard.words.iter_mut().for_each(|reading| reading.weight = reading.score);
        heard.cues = Cues::total(&heard.readings, |reading| reading.weight);

        leave_name_behind(domain, belief, heard);
        for index in 0..domain.slots.len() {
            let Some((contest, values)) = slots::contest(domain, belief, index, heard, situation) else { continue };
            onlooker.slot(index, &contest, &values);
            let mut probabilities = self.slots.judge(&contest);
            let plain = heard.top().wanted().find(|wanted| wanted.slot == index);
            if let Some(rival) = plain.and_then(|plain| values.iter().position(|value| *value == plain.value)) {
                raise(&mut probabilities, FIRST_VALUE + rival, floor);
            }
            let slot = &mut belief.slots[index];
            note_denials(domain, slot, index, heard);
            let rivals = values.into_iter().zip(probabilities[FIRST_VALUE..].iter().copied());
            slot.values = rivals.filter(|(_, p)| *p > LEAST_PROBABILITY).collect();
            slot.values.sort_by(|a, b| b.1.total_cmp(&a.1));
            slot.values.truncate(MOST_VALUES);
            slot.uncaught = probabilities[UNCAUGHT];

            if situation.said.kind != ActType::Confirm && situation.said.asked_slot() == Some(&slot.slot) {
                slot.asked = slot.asked.saturating_add(1);
            } else if matches!(situation.said.kind, ActType::Confirm | ActType::Confreq) {
                slot.checked = slot.checked.saturating_add(situation.said.value_of(&slot.slot).is_some().into());
            }
        }
    }
}

/// Lifts one probability to `floor`, at the cost of the others.
fn raise(probabilities: &mut [f32], which: usize, floor: f32) {
    if probabilities[which] < floor {
        let shrink = (1.0 - floor) / (1.0 - probabilities[which]);
        probabilities.iter_mut().for_each(|p| *p *= shrink);
        probabilities[which] = floor;
    }
}

/// A caller who asks for alternatives or gives constraints is no longer asking by name.
fn leave_name_behind(domain: &Domain, belief: &mut Belief, heard: &Heard) {
    let Some(key) = domain.key_slot() else { return };
    let moved_on = heard.weight_where(|reading| {
        reading.has(Cue::Reqalts)
            || reading.mentions.iter().any(|mention| mention.slot < key && mention.stance != Stance::Checked)
    });
    fade(&mut belief.slots[key].values, 1.0 - moved_on);
}

/// A value stays ruled out until the caller asks for it, or says that anything will do.
fn note_denials(domain: &Domain, slot: &mut SlotBelief, index: usize, heard: &Heard) {
    for reading in &heard.readings {
        for mention in reading.mentions.iter().filter(|mention| mention.slot == index) {
            // A misheard denial can hide the right row for the whole call, so only a very clear one overrules context.
            let weight = if reading.score > 0.85 { reading.plain_weight() } else { reading.weight };
            let options = domain.options(&domain.slots[index], &mention.value);
            match mention.stance {
                // The values of this or that are denied one by one.
                Stance::Denied if mention.value == DONTCARE || options.len() > 1 => {}
                Stance::Denied => revise(&mut slot.denied, &mention.value, MOST_VALUES, |p| (p + weight).min(1.0)),
                _ if mention.value == DONTCARE => fade(&mut slot.denied, 1.0 - reading.weight),
                _ => {
                    for option in options {
                        revise(&mut slot.denied, &option.into(), MOST_VALUES, |p| p - reading.weight);
                    }
                }
            }
        }
    }
}
