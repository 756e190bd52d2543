//! Weighted meanings, and how lists of them are merged.

use crate::act::{Act, ActType};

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

/// Whether the best meaning is likelier than not, and has such an act.
pub fn likely_has(meanings: &[Meaning], is_such: impl Fn(&Act) -> bool) -> bool {
    meanings.first().is_some_and(|best| best.weight > 0.5 && best.acts.iter().any(is_such))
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

/// "Thai, Greek" as two meanings. The later value is the likelier, since callers also correct themselves.
/// Both values stay in one meaning for a slot that `is_asked_about`.
pub fn alternatives(meaning: Meaning, is_asked_about: impl Fn(&str) -> bool) -> impl Iterator<Item = Meaning> {
    let given = |at: usize| match &meaning.acts[at] {
        Act { kind: ActType::Inform, items } if items.len() == 1 => {
            items[0].stated().filter(|(slot, _)| !is_asked_about(slot))
        }
        _ => None,
    };
    let clash = |&(a, b): &(usize, usize)| given(a).zip(given(b)).is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1);
    let without = |at: usize, share: f32| {
        let mut acts = meaning.acts.clone();
        acts.remove(at);
        Meaning { acts, weight: meaning.weight * share }
    };
    let pair = (0..meaning.acts.len()).flat_map(|later| (0..later).map(move |earlier| (earlier, later))).find(clash);
    let (likelier, rival) = match pair {
        Some((earlier, later)) => (without(earlier, 1.0 - RIVAL_SHARE), Some(without(later, RIVAL_SHARE))),
        None => (meaning, None),
    };
    std::iter::once(likelier).chain(rival)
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
