//! Each run of a task is an episode, with an outcome of its own.

use serde::{Deserialize, Serialize};

use super::Bot;
use super::runs::{Replaced, Run, Standing};
use crate::act::Text;
use crate::dialogue::{Dialogue, Outcome};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskOutcome {
    pub task: Text,
    pub part: u16,
    pub outcome: Outcome,
}

impl Bot<'_> {
    /// Leaving a task for another says nothing of how well it was held.
    pub(super) fn outcome_of(&self, run: &Run, was_left_for_another: bool) -> Outcome {
        let inferred = self.task_named(&run.task).map(|task| task.manager.infer_outcome(&run.dialogue));
        match inferred.unwrap_or(Outcome::Unknown) {
            Outcome::Failure if was_left_for_another || run.standing != Standing::Open => Outcome::Unknown,
            outcome => outcome,
        }
    }

    /// An outcome that was `sent` for the whole call decides a lone run, and of several, those whose own is unknown.
    pub fn task_outcomes(&self, dialogue: &Dialogue, sent: Option<Outcome>) -> Vec<TaskOutcome> {
        let Some(runs) = &dialogue.runs else { return Vec::new() };
        let replaced = runs.replaced.iter().cloned().map(|Replaced { task, part, outcome, .. }| TaskOutcome {
            task,
            part,
            outcome,
        });
        let held = runs.runs.iter().enumerate().filter(|(_, run)| run.dialogue.turn > 0).map(|(at, run)| TaskOutcome {
            task: run.task.clone(),
            part: run.part,
            outcome: self.outcome_of(run, at + 1 < runs.runs.len()),
        });
        let mut outcomes = Vec::from_iter(replaced.chain(held));
        outcomes.sort_by_key(|task| task.part);
        let is_lone = outcomes.len() == 1;
        for task in outcomes.iter_mut().filter(|task| is_lone || task.outcome == Outcome::Unknown) {
            task.outcome = sent.unwrap_or(task.outcome);
        }
        outcomes
    }

    /// The outcome of a whole call for which none was sent.
    pub fn infer_outcome(&self, dialogue: &Dialogue) -> Outcome {
        if !dialogue.has_tasks() {
            return self.own.manager.infer_outcome(dialogue);
        }
        let tasks = self.task_outcomes(dialogue, None);
        let count = |outcome| tasks.iter().filter(|task| task.outcome == outcome).count();
        if dialogue.handoff.settled.is_some() || count(Outcome::Failure) > 0 {
            Outcome::Failure
        } else if !tasks.is_empty() && count(Outcome::Success) == tasks.len() {
            Outcome::Success
        } else {
            Outcome::Unknown
        }
    }
}
