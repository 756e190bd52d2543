//! From the signs for each topic to probabilities that leave room for "none of these".
//!
//! The weights are the same for every domain. `examples/fit_topics.rs` fits them, on domains of many sizes.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// What is known of one sentence.
pub struct Evidence {
    /// Each kind of sign, with one value for every topic.
    pub signs: Vec<Vec<f32>>,
    /// What "none of these" is judged by: a constant, and the logarithms of the number of topics, of examples in a
    /// topic, and of words in the sentence.
    pub circumstances: [f32; 4],
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calibration {
    pub signs: Vec<f32>,
    pub circumstances: [f32; 4],
}

#[derive(Default, Deserialize)]
struct Fitted {
    words: Calibration,
    encoder: Calibration,
}

static FITTED: LazyLock<Fitted> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../config/fitted/topics.json")).unwrap_or_default());

impl Calibration {
    pub fn fitted(has_encoder: bool) -> &'static Self {
        if has_encoder { &FITTED.encoder } else { &FITTED.words }
    }

    /// One for each topic. What they leave of 1 is "none of these".
    pub fn probabilities(&self, evidence: &Evidence) -> Vec<f32> {
        let mut logits = vec![0.0; evidence.signs[0].len()];
        for (signs, weight) in evidence.signs.iter().zip(&self.signs) {
            logits.iter_mut().zip(signs).for_each(|(logit, sign)| *logit += weight * sign);
        }
        let none = self.circumstances.iter().zip(evidence.circumstances).map(|(weight, value)| weight * value).sum();
        super::normalise(&mut logits, none);
        logits
    }
}
