//! An imitated caller at rest, as `turnwise imitate` writes it. It holds nothing that any caller said.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::caller::Imitator;
use super::view::{Move, View};
use crate::domain::Domain;
use crate::simulate::{Caller, Callers, Dice};

const FORMAT: u32 = 1;

#[derive(Debug, thiserror::Error)]
#[error("not a caller that `turnwise imitate` wrote: {0}")]
pub struct CallerFileError(String);

/// How likely each move is in one view.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Habit {
    pub when: View,
    pub moves: BTreeMap<Move, f64>,
}

/// One policy, and the share of calls that follow it.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Character {
    pub share: f64,
    pub habits: Vec<Habit>,
}

impl Character {
    /// In a view that it has no habit for, it acts as if the prompt were new, or else plainly.
    pub fn choose(&self, view: View, dice: &mut Dice) -> Move {
        let habit = |view| self.habits.iter().find(|habit| habit.when == view);
        let habit = habit(view).or_else(|| habit(View { is_repeated: false, ..view }));
        let moves = Vec::from_iter(habit.into_iter().flat_map(|habit| &habit.moves));
        moves.choose_weighted(dice, |(_, share)| **share).map_or(view.plain_move(), |(chosen, _)| **chosen)
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imitation {
    format: u32,
    /// How many calls asked about no attribute, about one, and so on.
    questions: Vec<u32>,
    characters: Vec<Character>,
}

fn is_distribution(shares: impl Iterator<Item = f64> + Clone) -> bool {
    shares.clone().all(|share| share >= 0.0) && (shares.sum::<f64>() - 1.0).abs() < 0.01
}

impl Imitation {
    pub(super) fn new(questions: Vec<u32>, characters: Vec<Character>) -> Self {
        Self { format: FORMAT, questions, characters }
    }

    pub fn from_json(text: &str) -> Result<Self, CallerFileError> {
        let file: Self = serde_json::from_str(text).map_err(|error| CallerFileError(error.to_string()))?;
        let mut habits = file.characters.iter().flat_map(|character| &character.habits);
        let fault = if file.format != FORMAT {
            format!("it is in format {}, and this release reads format {FORMAT}", file.format)
        } else if !is_distribution(file.characters.iter().map(|character| character.share)) {
            "expected characters whose shares sum to 1".into()
        } else if let Some(habit) = habits.find(|habit| !is_distribution(habit.moves.values().copied())) {
            format!("expected the moves after \"{}\" to sum to 1", habit.when)
        } else {
            return Ok(file);
        };
        Err(CallerFileError(fault))
    }
}

impl Callers for Imitation {
    fn dial<'a>(&'a self, domain: &'a Domain, dice: &mut Dice) -> Box<dyn Caller + 'a> {
        let character = self.characters.choose_weighted(dice, |one| one.share).unwrap_or(&self.characters[0]);
        let counts = Vec::from_iter(self.questions.iter().enumerate());
        let questions = counts.choose_weighted(dice, |(_, calls)| f64::from(**calls)).map_or(0, |(count, _)| *count);
        Box::new(Imitator::new(domain, character, questions, dice))
    }
}
