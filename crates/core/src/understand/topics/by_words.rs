//! What a sentence's words say of each topic: a logistic regression, the nearest example, and the words in common.

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

use super::wording::{Feature, Kind, Vector, Vocabulary, features};
use crate::understand::words::{Familiarity, Word};

const EPOCHS: usize = 40;
const FIRST_RATE: f32 = 2.0;
/// Each pass sees only this share of an example's features, so that no topic rests on one word.
const KEPT: f32 = 0.3;
/// A word with more than this share of its runs of letters in the examples is not new.
const NEARLY: f32 = 0.75;

/// A topic has weights only for the features of its own examples, so the model is no larger than they are.
pub struct ByWords {
    vocabulary: Vocabulary,
    /// In step with the vocabulary's topics.
    weights: Vec<f32>,
    /// For each feature, the examples that have it, with its value there.
    holders: Vec<Vec<(u32, f32)>>,
    topic_of: Vec<u16>,
    topic_count: usize,
}

impl ByWords {
    pub fn fit(examples: &[(Vec<Feature>, u16)], topic_count: usize) -> Self {
        let vocabulary = Vocabulary::new(examples, topic_count);
        let vectors = Vec::from_iter(examples.iter().map(|(features, _)| vocabulary.vector(features)));
        let mut holders = vec![Vec::new(); vocabulary.size()];
        for (example, vector) in (0..).zip(&vectors) {
            vector.iter().for_each(|&(index, value)| holders[index as usize].push((example, value)));
        }
        let topic_of = examples.iter().map(|(_, topic)| *topic).collect();
        let mut model =
            Self { weights: vec![0.0; vocabulary.topics.len()], vocabulary, holders, topic_of, topic_count };
        model.descend(&vectors);
        model
    }

    /// Stochastic gradient descent. A further class, whose logit stays 0, gives a lone topic something to beat.
    fn descend(&mut self, vectors: &[Vector]) {
        let mut dice = Xoshiro256PlusPlus::seed_from_u64(1);
        let mut order = Vec::from_iter(0..vectors.len());
        let mut seen = Vector::new();
        for epoch in 0..EPOCHS {
            let rate = FIRST_RATE * (1.0 - epoch as f32 / EPOCHS as f32);
            order.shuffle(&mut dice);
            for &example in &order {
                seen.clear();
                let kept = vectors[example].iter().filter(|_| dice.random::<f32>() < KEPT);
                seen.extend(kept.map(|&(index, value)| (index, value / KEPT)));
                let mut errors = self.logits(&seen);
                super::normalise(&mut errors, 0.0);
                errors[usize::from(self.topic_of[example])] -= 1.0;
                for &(index, value) in &seen {
                    let users = self.vocabulary.users(index);
                    for (weight, &topic) in self.weights[users.clone()].iter_mut().zip(&self.vocabulary.topics[users]) {
                        *weight -= rate * value * errors[usize::from(topic)];
                    }
                }
            }
        }
    }

    fn logits(&self, vector: &Vector) -> Vec<f32> {
        let mut logits = vec![0.0; self.topic_count];
        for &(index, value) in vector {
            let users = self.vocabulary.users(index);
            for (weight, &topic) in self.weights[users.clone()].iter().zip(&self.vocabulary.topics[users]) {
                logits[usize::from(topic)] += weight * value;
            }
        }
        logits
    }

    fn nearest(&self, vector: &Vector) -> Vec<f32> {
        let mut cosines = vec![0.0; self.topic_of.len()];
        for &(index, value) in vector {
            self.holders[index as usize]
                .iter()
                .for_each(|&(example, other)| cosines[example as usize] += value * other);
        }
        super::best_of_each(cosines, &self.topic_of, self.topic_count)
    }

    /// For each topic, the share of the sentence's telling stems that its examples have.
    fn coverage(&self, features: &[Feature]) -> Vec<f32> {
        let mut shares = vec![0.0; self.topic_count];
        let mut total = f32::MIN_POSITIVE;
        for feature in features.iter().filter(|it| it.kind == Kind::Stem && it.familiarity > Familiarity::Grammar) {
            let index = self.vocabulary.index(feature);
            let rarity = self.vocabulary.rarity(feature, index);
            total += rarity;
            let users = index.map_or(&[][..], |index| &self.vocabulary.topics[self.vocabulary.users(index)]);
            users.iter().for_each(|&topic| shares[usize::from(topic)] += rarity);
        }
        shares.into_iter().map(|share| share / total).collect()
    }

    /// Whether it has unusual words and no example has any of them: "how much is whitening" shares only its frame with
    /// "how much is a check-up".
    pub fn is_about_something_else(&self, words: &[Word]) -> bool {
        // A word that is misheard or compounded still has most of its runs of letters.
        let is_known = |word: &Word| {
            let features = features(std::slice::from_ref(word));
            let runs = || features.iter().filter(|it| it.kind == Kind::Letters);
            let is_used = |feature: &&Feature| self.vocabulary.index(feature).is_some();
            features.iter().filter(is_used).any(|it| it.kind == Kind::Stem)
                || runs().filter(is_used).count() as f32 > NEARLY * runs().count() as f32
        };
        let mut unusual = words.iter().filter(|word| word.familiarity == Familiarity::Unknown).peekable();
        unusual.peek().is_some() && !unusual.any(is_known)
    }

    /// Whether the examples have every telling word.
    pub fn knows_all(&self, words: &[Word]) -> bool {
        let is_telling = |it: &&Feature| it.kind == Kind::Stem && it.familiarity > Familiarity::Grammar;
        features(words).iter().filter(is_telling).all(|feature| self.vocabulary.index(feature).is_some())
    }

    /// Three signs, each with one value for every topic.
    pub fn signs(&self, features: &[Feature]) -> [Vec<f32>; 3] {
        let vector = self.vocabulary.vector(features);
        [self.logits(&vector), self.nearest(&vector), self.coverage(features)]
    }
}
