//! A value that is being taken down: every attempt at it so far, and what they add up to.

use serde::{Deserialize, Serialize};

use super::{SlotBelief, Weighted};
use crate::act::Text;

/// Older attempts and refusals are forgotten, so that a long call costs no more than a short one.
pub const MOST_ATTEMPTS: usize = 4;
const MOST_REFUSED: usize = 8;
const MOST_CANDIDATES: usize = 10;
/// How many of the candidates the belief shows.
const MOST_BELIEVED: usize = 5;
/// The chance that a plain yes or no was meant the other way.
const MISHEARD: f32 = 0.003;
/// The share kept for a value that is not among the candidates.
const UNLISTED: f32 = 0.02;

/// One turn's weighted alternatives, best first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Attempt {
    /// Whole values, as they were understood.
    Said(Weighted),
    /// The recogniser's words for characters given one by one.
    Spelt(Weighted),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dictated {
    pub slot: Text,
    pub attempts: Vec<Attempt>,
    /// How often the caller has tried to give it, understood or not.
    pub tries: u8,
    /// The last attempt stopped short, so the next may go on from it.
    pub is_unfinished: bool,
    pub refused: Vec<Text>,
    /// How many read-backs the caller has said no to.
    pub refusals: u8,
    /// Likeliest first.
    pub candidates: Weighted,
}

impl Dictated {
    /// Whether saying it again in the same way is unlikely to help.
    pub fn is_hard(&self) -> bool {
        self.tries.saturating_add(self.refusals) >= 2
    }
    /// The attempts that gave whole values.
    pub fn said(&self) -> impl Iterator<Item = &Weighted> {
        self.attempts.iter().filter_map(|it| if let Attempt::Said(values) = it { Some(values) } else { None })
    }

    pub fn add(&mut self, attempt: Attempt) {
        self.attempts.push(attempt);
        self.attempts.drain(..self.attempts.len().saturating_sub(MOST_ATTEMPTS));
    }

    /// Takes these scores, on any scale, as what the attempts add up to.
    pub fn conclude(&mut self, scores: impl IntoIterator<Item = (Text, f32)>) {
        self.candidates = scores.into_iter().filter(|(_, score)| score.is_normal()).collect();
        let total: f32 = self.candidates.iter().map(|(_, score)| score).sum();
        self.candidates.iter_mut().for_each(|(_, score)| *score *= (1.0 - UNLISTED) / total);
        let refused = self.refused.clone();
        self.weigh(|value| if refused.contains(value) { MISHEARD } else { 1.0 });
        self.candidates.truncate(MOST_CANDIDATES);
    }

    pub fn refuse(&mut self, values: &[Text]) {
        self.refusals = self.refusals.saturating_add(1);
        self.refused.extend_from_slice(values);
        self.refused.drain(..self.refused.len().saturating_sub(MOST_REFUSED));
        self.weigh(|value| if values.contains(value) { MISHEARD } else { 1.0 });
    }

    /// The caller said yes to a value, or chose it, and was heard this surely.
    pub fn accept(&mut self, accepted: &str, sureness: f32) {
        self.refused.retain(|value| value != accepted);
        let doubt = (1.0 - sureness).powi(2).max(MISHEARD);
        self.weigh(|value| if value == accepted { 1.0 / doubt } else { 1.0 });
    }

    /// Bayes' rule, where a value that is not listed has a likelihood of 1.
    fn weigh(&mut self, likelihood: impl Fn(&Text) -> f32) {
        let unlisted = (1.0 - self.candidates.iter().map(|(_, p)| p).sum::<f32>()).max(f32::EPSILON);
        self.candidates.iter_mut().for_each(|(value, p)| *p *= likelihood(value));
        let total = unlisted + self.candidates.iter().map(|(_, p)| p).sum::<f32>();
        self.candidates.iter_mut().for_each(|(_, p)| *p /= total);
        self.candidates.sort_by(|a, b| b.1.total_cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    }

    pub fn show_in(&self, belief: &mut SlotBelief) {
        let standing = self.candidates.iter().filter(|(value, p)| *p > 0.5 || !self.refused.contains(value));
        belief.values = standing.take(MOST_BELIEVED).cloned().collect();
        belief.uncaught = (1.0 - belief.values.iter().map(|(_, p)| p).sum::<f32>()).max(0.0);
    }
}
