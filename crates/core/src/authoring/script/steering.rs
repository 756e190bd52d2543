//! Takes a turn so that it ends in a given reply, if any policy could have led there.

use std::sync::{Mutex, PoisonError};

use crate::dialogue::{Bot, Chooser, Speaker};
use crate::policy::{Appraisal, Choices, Occasion, Policy, around};

/// A turn makes a few choices among about a dozen acts each.
const MOST_WAYS: usize = 2_000;

#[derive(Default)]
struct Path {
    /// For each choice of the turn, the candidate to take and how many there are.
    forks: Vec<(usize, usize)>,
    passed: usize,
}

impl Path {
    /// Moves on to the next way through the turn, unless this was the last.
    fn advance(&mut self) -> bool {
        self.passed = 0;
        while let Some((taken, count)) = self.forks.pop() {
            if taken + 1 < count {
                self.forks.push((taken + 1, count));
                return true;
            }
        }
        false
    }
}

/// A policy that follows a path.
#[derive(Default)]
struct Steered(Mutex<Path>);

impl Policy for Steered {
    fn appraise(&self, choices: &Choices, _: Occasion) -> Appraisal {
        let mut path = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if path.passed == path.forks.len() {
            path.forks.push((0, choices.len()));
        }
        let (taken, _) = path.forks[path.passed];
        path.passed += 1;
        Appraisal::greedy(around(taken.min(choices.len() - 1), choices.len(), 0.0))
    }
}

/// Has `take` take the turn once for each way in which the bot's policies could choose, until it gives something.
pub fn find_way<T>(bot: &Bot<'_>, mut take: impl FnMut(&Bot<'_>) -> Option<T>) -> Option<T> {
    let policy = Steered::default();
    let chooser = Chooser::policy(&policy);
    let steered = Bot {
        own: Speaker { manager: bot.own.manager, chooser },
        tasks: bot.tasks.iter().map(|task| Speaker { manager: task.manager, chooser }).collect(),
    };
    for _ in 0..MOST_WAYS {
        let found = take(&steered);
        if found.is_some() || !policy.0.lock().unwrap_or_else(PoisonError::into_inner).advance() {
            return found;
        }
    }
    None
}
