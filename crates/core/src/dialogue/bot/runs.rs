//! What a bot's dialogue remembers of its tasks.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::Known;
use crate::act::{Act, ActType, Hypothesis, Scale, Text};
use crate::belief::Marginals;
use crate::dialogue::{Dialogue, Outcome};
use crate::domain::{QUALIFIER, TASK};

/// Of runs that have given way to another of the same task, only this many are learnt from.
const MOST_REPLACED: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Standing {
    /// It is under way, or was when the caller left it.
    Open,
    /// It goes on by itself once the tasks that it needs are done.
    Waiting,
    /// The caller asked for it along with another, and is offered it next.
    Queued,
    /// A search that the caller is content with, or a submitted form.
    Done,
    Dropped,
}

/// One go at a task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Run {
    pub task: Text,
    /// Its number among the call's runs.
    pub part: u16,
    pub standing: Standing,
    pub dialogue: Dialogue,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct HeldTurn {
    #[serde(with = "crate::json::embedded")]
    pub hypotheses: Vec<Hypothesis>,
    pub scale: Option<Scale>,
}

/// A run that has given way to another of the same task.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Replaced {
    pub task: Text,
    pub part: u16,
    pub outcome: Outcome,
    pub known: Option<Known>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    /// At most one for each task. The last is the present one.
    pub(super) runs: Vec<Run>,
    pub(super) replaced: Vec<Replaced>,
    pub(super) begun: u16,
    /// Whether the last reply was the present task's, and not the bot's own.
    pub(super) task_has_floor: bool,
    /// What was said before that reply, such as how the last task ended.
    pub(super) lead_in: String,
    /// The present task's `inform`, if that is what the lead-in says.
    pub(super) told: Option<Act>,
    /// The turn that may have asked for a task, while we check which.
    pub(super) held: Option<HeldTurn>,
    pub(super) early: Vec<super::overhearing::EarlyTurn>,
    /// The latest value of each shared slot.
    pub(super) shared: Vec<(Text, Text)>,
    pub(super) prefill: Vec<(Text, Text)>,
}

impl Runs {
    pub(super) fn new(prefill: Vec<(Text, Text)>) -> Self {
        Self { prefill, ..Self::default() }
    }

    pub(super) fn of(&self, task: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.task == task)
    }

    pub(in crate::dialogue) fn dialogues_mut(&mut self) -> impl Iterator<Item = &mut Dialogue> {
        self.runs.iter_mut().map(|run| &mut run.dialogue)
    }

    pub(in crate::dialogue) fn parts(&self) -> impl Iterator<Item = (u16, &Dialogue)> {
        self.runs.iter().map(|run| (run.part, &run.dialogue))
    }

    pub(super) fn speaking(&self) -> Option<&Run> {
        self.runs.last().filter(|_| self.task_has_floor)
    }

    /// The task that the caller is in the middle of.
    pub(super) fn in_hand(&self) -> Option<&Text> {
        self.runs.last().filter(|run| run.standing == Standing::Open).map(|run| &run.task)
    }

    /// Forgets the tasks that a reload has taken away.
    pub(super) fn keep_only(&mut self, exists: impl Fn(&str) -> bool) {
        self.task_has_floor &= self.runs.last().is_some_and(|run| exists(&run.task));
        self.runs.retain(|run| exists(&run.task));
    }

    pub(super) fn note_replaced(&mut self, run: Run, outcome: Outcome, known: Option<Known>) {
        if self.replaced.len() < MOST_REPLACED {
            self.replaced.push(Replaced { task: run.task, part: run.part, outcome, known });
        }
    }

    pub(super) fn is_done(&self, task: &str) -> bool {
        self.of(task).is_some_and(|run| run.standing == Standing::Done)
            || self.replaced.iter().any(|run| run.task == task && run.outcome == Outcome::Success)
    }
}

impl Dialogue {
    /// The act of the last reply.
    pub fn act(&self) -> &Act {
        // A front end transfers on `handoff`.
        static BYE: LazyLock<Act> = LazyLock::new(|| Act::bare(ActType::Bye));
        if self.is_turned_away() {
            return &BYE;
        }
        self.runs.as_ref().and_then(|runs| runs.told.as_ref()).unwrap_or(&self.speaking().reply.act)
    }

    /// The task that the last reply's act belongs to.
    pub fn task(&self) -> Option<&str> {
        let runs = self.runs.as_ref().filter(|runs| runs.task_has_floor || runs.told.is_some())?;
        runs.runs.last().map(|run| run.task.as_str())
    }

    pub fn has_tasks(&self) -> bool {
        self.runs.is_some()
    }

    /// The dialogue that the caller is answering: a task's, or this one.
    pub fn speaking(&self) -> &Self {
        self.runs.as_ref().and_then(|runs| runs.speaking()).map_or(self, |run| &run.dialogue)
    }

    /// The task that a bare slot is about.
    pub fn present_task(&self) -> Option<&str> {
        self.runs.as_ref()?.runs.last().map(|run| run.task.as_str())
    }

    /// Each slot's values. A bot has `task`, and then its tasks' slots, such as `hotel.area`.
    pub fn marginals(&self) -> Marginals {
        let mut marginals = self.state.belief.marginals();
        let Some(runs) = &self.runs else { return marginals };
        marginals.extend(runs.speaking().map(|run| (TASK.into(), [(run.task.clone(), 1.0)].into())));
        for run in &runs.runs {
            let own = run.dialogue.state.belief.marginals().into_iter();
            marginals.extend(own.map(|(slot, values)| (format!("{}{QUALIFIER}{slot}", run.task).into(), values)));
        }
        marginals
    }
}
