//! Weighted meanings, and how lists of them are merged.

use crate::act::Act;

/// One meaning of a sentence. The weights of a sentence's meanings sum to at most 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub acts: Vec<Act>,
    pub weight: f32,
}

/// What the second reading of an ambiguous value gets.
const RIVAL_SHARE: f32 = 0.45;

pub fn add_meaning(meanings: &mut Vec<Meaning>, acts: Vec<Act>, weight: f32) {
    match meanings.iter_mut().find(|known| known.acts == acts) {
        Some(known) => known.weight += weight,
        None => meanings.push(Meaning { acts, weight }),
    }
}

pub fn scaled(meanings: Vec<Meaning>, factor: f32) -> impl Iterator<Item = Meaning> {
    meanings.into_iter().map(move |meaning| Meaning { weight: meaning.weight * factor, ..meaning })
}

/// The meanings of a likelier reading and of its rival, if there is one, as one list.
pub fn contested(likelier: Vec<Meaning>, rival: Option<Vec<Meaning>>) -> Vec<Meaning> {
    match rival {
        Some(rival) => scaled(likelier, 1.0 - RIVAL_SHARE).chain(scaled(rival, RIVAL_SHARE)).collect(),
        None => likelier,
    }
}

/// Equal meanings as one, best first.
pub fn ranked(meanings: impl IntoIterator<Item = Meaning>) -> Vec<Meaning> {
    let mut merged = Vec::new();
    for Meaning { acts, weight } in meanings.into_iter().filter(|meaning| !meaning.acts.is_empty()) {
        add_meaning(&mut merged, acts, weight);
    }
    merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    merged
}
