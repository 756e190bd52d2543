//! A classifier of whole sentences, fitted when a domain loads or is taught: which task, side question or example is meant?

mod by_meaning;
mod by_words;
mod calibration;
mod hearing;
mod wording;

pub use calibration::{Calibration, Evidence};

use std::sync::Arc;

use foldhash::HashMap;
use turnwise_encoder::Encoder;

use self::by_meaning::ByMeaning;
use self::by_words::ByWords;
use super::meaning::Meaning;
use super::words::{Splitter, Word};
use crate::act::Act;

/// Of a topic's examples, the latest are used. More would slow loading, and tell little more.
const MOST_EXAMPLES: usize = 100;
/// A topic less likely than this is not worth naming.
const LEAST_PROBABILITY: f32 = 0.05;
/// With fewer topics than this, the examples cannot show that "how much is" says nothing of what is asked about.
const MANY_TOPICS: usize = 30;

pub struct Topics {
    /// What each topic means.
    acts: Vec<Vec<Act>>,
    examples_a_topic: f32,
    by_words: ByWords,
    by_meaning: Option<(Arc<Encoder>, ByMeaning)>,
}

/// The softmax of `logits` and one more, whose share is left out.
fn normalise(logits: &mut [f32], other: f32) {
    let top = logits.iter().copied().fold(other, f32::max);
    logits.iter_mut().for_each(|logit| *logit = (*logit - top).exp());
    let total = logits.iter().sum::<f32>() + (other - top).exp();
    logits.iter_mut().for_each(|logit| *logit /= total);
}

/// The highest of each topic's examples' values.
fn best_of_each(values: Vec<f32>, topic_of: &[u16], topic_count: usize) -> Vec<f32> {
    let mut best = vec![0.0_f32; topic_count];
    values
        .into_iter()
        .zip(topic_of)
        .for_each(|(value, &topic)| best[usize::from(topic)] = best[usize::from(topic)].max(value));
    best
}

impl Topics {
    /// Examples with the same acts are one topic. With no examples there is no classifier.
    pub(super) fn fit<'a>(
        examples: impl DoubleEndedIterator<Item = (&'a str, &'a [Act])>,
        splitter: &Splitter,
        encoder: Option<&Arc<Encoder>>,
    ) -> Option<Self> {
        let mut topics: HashMap<&[Act], (u16, usize)> = HashMap::default();
        let mut acts = Vec::new();
        let mut kept = Vec::new();
        for (text, meant) in examples.rev() {
            let Ok(next) = u16::try_from(acts.len()) else { break };
            let (topic, count) = topics.entry(meant).or_insert_with(|| {
                acts.push(meant.to_vec());
                (next, 0)
            });
            *count += 1;
            kept.extend((*count <= MOST_EXAMPLES).then_some((text, *topic)));
        }
        let worded =
            Vec::from_iter(kept.iter().map(|&(text, topic)| (wording::features(&splitter.split(text)), topic)));
        let by_meaning = encoder.and_then(|encoder| {
            let (texts, topic_of): (Vec<_>, _) = kept.iter().copied().unzip();
            Some((Arc::clone(encoder), ByMeaning::fit(&encoder.encode_all(&texts), topic_of, acts.len())?))
        });
        (!kept.is_empty()).then(|| Self {
            examples_a_topic: kept.len() as f32 / acts.len() as f32,
            by_words: ByWords::fit(&worded, acts.len()),
            by_meaning,
            acts,
        })
    }

    pub fn acts(&self) -> &[Vec<Act>] {
        &self.acts
    }

    fn evidence_from(&self, sentence: &str, features: &[wording::Feature], length: usize) -> Evidence {
        let by_meaning = self.by_meaning.iter().flat_map(|(encoder, model)| model.signs(&encoder.encode(sentence)));
        let sizes = [std::f32::consts::E, self.acts.len() as f32, self.examples_a_topic, length.max(1) as f32];
        Evidence {
            signs: self.by_words.signs(features).into_iter().chain(by_meaning).collect(),
            circumstances: sizes.map(f32::ln),
        }
    }

    /// The likely topics of a sentence, likeliest first.
    fn classify(&self, sentence: &str, words: &[Word]) -> Vec<Meaning> {
        if self.by_meaning.is_none() && self.acts.len() < MANY_TOPICS && self.by_words.is_about_something_else(words) {
            return Vec::new();
        }
        let features = wording::features(words);
        let evidence = self.evidence_from(sentence, &features, words.len());
        let probabilities = Calibration::fitted(self.by_meaning.is_some()).probabilities(&evidence);

        let likely = self.acts.iter().zip(probabilities).filter(|(_, probability)| *probability >= LEAST_PROBABILITY);
        let mut meanings = Vec::from_iter(likely.map(|(acts, it)| Meaning { acts: acts.clone(), weight: it }));
        meanings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        meanings
    }
}
