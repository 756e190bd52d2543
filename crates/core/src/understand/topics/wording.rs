//! A sentence as weighted features: its stems, pairs of them, and runs of letters, which survive mishearing.

use foldhash::HashMap;

use crate::understand::term::Term;
use crate::understand::words::{Familiarity, Word};

/// Two stems make a pair if they are no further apart than this.
const PAIR_REACH: usize = 5;
/// The lengths of the runs of letters.
const SHORTEST_RUN: usize = 2;
const LONGEST_RUN: usize = 4;
/// The length of each kind of feature in a sentence's vector, before the whole is scaled to 1.
const KIND_WEIGHTS: [f32; 4] = [1.0, 0.5, 0.5, 1.3];
/// How many topics a word's familiarity counts for, against the domain's own.
const PRIOR_TOPICS: f32 = 6.0;
/// The share of topics that a word is expected in, for each [`Familiarity`] in order.
const EXPECTED_SHARES: [f32; 4] = [0.8, 0.8, 0.4, 0.1];
/// Flattens the inverse frequency, which ten examples estimate badly.
const RARITY_POWER: f32 = 0.7;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Stem,
    Neighbours,
    Pair,
    Letters,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Feature {
    pub kind: Kind,
    pub term: Term,
    /// That of its most telling word.
    pub familiarity: Familiarity,
}

impl Feature {
    fn new(kind: Kind, term: Term, familiarity: Familiarity) -> Self {
        const MARKS: [Term; 4] = [Term::of("s"), Term::of("n"), Term::of("p"), Term::of("l")];
        Self { kind, term: term.then(MARKS[kind as usize]), familiarity }
    }
}

/// A feature's index in the vocabulary, and its value.
pub type Vector = Vec<(u32, f32)>;

/// The runs of letters in a word that has a space at each end.
fn for_each_run(word: &Word, mut take: impl FnMut(Term)) {
    // Those that end at the present letter, shortest first.
    let mut runs = [Term::EMPTY; LONGEST_RUN];
    for (at, letter) in [' '].into_iter().chain(word.text.chars().take(30)).chain([' ']).enumerate() {
        let bytes = &mut [0; 4];
        let letter = &*letter.encode_utf8(bytes);
        runs = std::array::from_fn(|length| length.checked_sub(1).map_or(Term::EMPTY, |it| runs[it]).and(letter));
        runs.into_iter().take(at + 1).skip(SHORTEST_RUN - 1).for_each(&mut take);
    }
}

pub fn features(words: &[Word]) -> Vec<Feature> {
    let mut all = Vec::with_capacity(24 * words.len());
    let mut add = |kind, term, familiarity| all.push(Feature::new(kind, term, familiarity));
    let stems = Vec::from_iter(words.iter().map(|word| (Term::of(&word.stem), word.familiarity)));
    for (at, (word, &(stem, familiarity))) in words.iter().zip(&stems).enumerate() {
        add(Kind::Stem, stem, familiarity);
        let (before, of_before) = at.checked_sub(1).map_or((Term::EMPTY, Familiarity::Filler), |at| stems[at]);
        add(Kind::Neighbours, before.then(stem), familiarity.max(of_before));
        for &(later, of_later) in stems[at + 1..].iter().take(PAIR_REACH) {
            add(Kind::Pair, stem.min(later).then(stem.max(later)), familiarity.max(of_later));
        }
        for_each_run(word, |run| add(Kind::Letters, run, familiarity));
    }
    all.sort_unstable_by(|a, b| (a.kind, a.term, b.familiarity).cmp(&(b.kind, b.term, a.familiarity)));
    all.dedup_by_key(|feature| feature.term);
    all
}

/// The features that the examples have, and which topics have each.
#[derive(Default)]
pub struct Vocabulary {
    indices: HashMap<Term, u32>,
    /// Where each feature's topics begin in `topics`, and where the last one's end.
    starts: Vec<u32>,
    pub topics: Vec<u16>,
    /// By familiarity, and then by how many topics use the feature.
    rarities: [Vec<f32>; 4],
}

impl Vocabulary {
    pub fn new(examples: &[(Vec<Feature>, u16)], topic_count: usize) -> Self {
        let pairs = examples.iter().flat_map(|(features, topic)| features.iter().map(|it| (it.term, *topic)));
        let mut pairs = Vec::from_iter(pairs);
        pairs.sort_unstable();
        pairs.dedup();
        let rarities = |expected: f32| {
            let share = |users: usize| (users as f32 + PRIOR_TOPICS * expected) / (topic_count as f32 + PRIOR_TOPICS);
            (0..=topic_count).map(|users| (0.5 - share(users).ln()).powf(RARITY_POWER)).collect()
        };
        let mut vocabulary = Self { starts: vec![0], rarities: EXPECTED_SHARES.map(rarities), ..Self::default() };
        for (index, users) in (0..).zip(pairs.chunk_by(|a, b| a.0 == b.0)) {
            vocabulary.indices.insert(users[0].0, index);
            vocabulary.topics.extend(users.iter().map(|(_, topic)| topic));
            vocabulary.starts.push(vocabulary.topics.len() as u32);
        }
        vocabulary
    }

    pub fn size(&self) -> usize {
        self.indices.len()
    }

    /// The places in `topics` of those that have a feature.
    pub fn users(&self, index: u32) -> std::ops::Range<usize> {
        self.starts[index as usize] as usize..self.starts[index as usize + 1] as usize
    }

    pub fn index(&self, feature: &Feature) -> Option<u32> {
        self.indices.get(&feature.term).copied()
    }

    /// The fewer topics use a feature, the more it tells. With few topics, the language's word lists say more of that.
    pub fn rarity(&self, feature: &Feature, index: Option<u32>) -> f32 {
        self.rarities[feature.familiarity as usize][index.map_or(0, |index| self.users(index).len())]
    }

    /// Of length 1 if every feature is known. Those that are not still take their share of the length.
    pub fn vector(&self, features: &[Feature]) -> Vector {
        let whole = KIND_WEIGHTS.iter().map(|weight| weight * weight).sum::<f32>();
        let mut vector = Vec::with_capacity(features.len());
        for of_kind in features.chunk_by(|a, b| a.kind == b.kind) {
            let start = vector.len();
            let mut squares = 0.0;
            for feature in of_kind {
                let index = self.index(feature);
                let rarity = self.rarity(feature, index);
                squares += rarity * rarity;
                vector.extend(index.map(|index| (index, rarity)));
            }
            let scale = KIND_WEIGHTS[of_kind[0].kind as usize] / (squares * whole).sqrt();
            vector[start..].iter_mut().for_each(|(_, value)| *value *= scale);
        }
        vector
    }
}
