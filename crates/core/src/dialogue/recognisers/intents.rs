//! What another understander's intents and entities mean as acts.

use super::MOST_KEPT;
use crate::act::{Act, ActType, Hypothesis, Item, Score};

/// Less weight than this is rounding.
const LEAST_REMAINDER: f64 = 0.01;

pub struct Intent<'a> {
    pub name: &'a str,
    pub items: Vec<Item>,
    pub score: Option<f64>,
}

impl Intent<'_> {
    /// With no act to offer, the sentence stands alone, and our own understander reads it.
    pub fn hypothesis(self, sentence: Option<&str>) -> Hypothesis {
        let act = match ActType::named(self.name) {
            ActType::Other(_) | ActType::Inform | ActType::Request | ActType::Confirm if self.items.is_empty() => {
                sentence.is_none().then(|| Act::bare(ActType::Null))
            }
            ActType::Other(_) => Some(Act::new(ActType::Inform, self.items)),
            kind => Some(Act::new(kind, self.items)),
        };
        Hypothesis { acts: act.map(|act| vec![act]), text: sentence.map(Into::into), score: self.score.map(Score) }
    }
}

/// The rival readings of one sentence. The weight that they leave goes to the sentence alone.
pub fn readings<'a>(sentence: Option<&str>, intents: impl Iterator<Item = Intent<'a>>) -> Vec<Hypothesis> {
    if sentence.is_some_and(|sentence| sentence.trim().is_empty()) {
        return Vec::new();
    }
    let alone = |score| Intent { name: "", items: Vec::new(), score }.hypothesis(sentence);
    // Each reading has its own copy of the sentence, so those that would be dropped are never made.
    let mut hypotheses: Vec<Hypothesis> = intents.take(MOST_KEPT).map(|intent| intent.hypothesis(sentence)).collect();
    let total: Option<f64> = hypotheses.iter().map(|hypothesis| Some(hypothesis.score?.0)).sum();
    match total {
        _ if hypotheses.is_empty() => hypotheses.push(alone(None)),
        Some(total) if sentence.is_some() && 1.0 - total > LEAST_REMAINDER => hypotheses.push(alone(Some(1.0 - total))),
        _ => {}
    }
    hypotheses
}
