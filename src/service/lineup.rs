//! Who takes a turn: a domain and its tasks as they are served at one moment, each with the policy that holds the call.

use std::sync::Arc;

use super::saved::{Arm, DialogueSnapshot, TaskRecord};
use super::served::Version;
use super::{DomainSnapshot, Served, submissions};
use crate::dialogue::{Bot, BotTurn, Chooser, Dialogue, Speaker};

pub struct Lineup {
    pub own: Arc<DomainSnapshot>,
    tasks: Vec<Arc<DomainSnapshot>>,
}

impl Lineup {
    pub fn of(served: &Served) -> Self {
        let own = served.snapshot();
        Self { tasks: own.tasks.iter().map(|task| task.snapshot()).collect(), own }
    }

    /// A task's snapshot, or the domain's own.
    pub fn member(&self, task: Option<usize>) -> &DomainSnapshot {
        task.map_or(&self.own, |task| &self.tasks[task])
    }

    fn task_name(&self, task: usize) -> &str {
        &self.own.agent.domain().tasks[task].name
    }

    /// The task that the last reply belongs to.
    pub fn speaking(&self, dialogue: &Dialogue) -> Option<usize> {
        self.own.agent.domain().task_index(dialogue.task()?)
    }

    /// A task that was added since the call began is held by its live policy.
    pub fn policy(&self, task: Option<usize>, saved: &DialogueSnapshot) -> &Version {
        let arm = task.map_or(Some(saved.arm), |task| saved.task(self.task_name(task)).map(|task| task.arm));
        self.member(task).policy(arm.unwrap_or(Arm::Live))
    }

    /// Under the policies that hold a call, or the live ones before there is a call.
    pub fn bot<'a>(&'a self, saved: Option<&DialogueSnapshot>) -> Bot<'a> {
        let speaker = |task| {
            let member = self.member(task);
            let policy = saved.map_or(&*member.live, |saved| self.policy(task, saved));
            Speaker { manager: &member.agent.manager, chooser: Chooser::of(member.agent.domain(), &*policy.learner) }
        };
        Bot { own: speaker(None), tasks: (0..self.tasks.len()).map(Some).map(speaker).collect() }
    }

    fn task_record(&self, task: usize, dialogue: &Dialogue) -> TaskRecord {
        let member = &self.tasks[task];
        let arm = member.draw_arm(dialogue);
        TaskRecord {
            name: self.task_name(task).into(),
            arm,
            policy: member.policy(arm).info.version,
            back_end: submissions::back_end_id(member.agent.domain()),
            runs: Vec::new(),
        }
    }

    /// Settles the policies and back ends that a new dialogue keeps to its end.
    pub fn begin(&self, dialogue: Dialogue) -> DialogueSnapshot {
        let arm = self.own.draw_arm(&dialogue);
        DialogueSnapshot {
            back_end: Some(submissions::back_end_id(self.own.agent.domain())),
            tasks: (0..self.tasks.len()).map(|task| self.task_record(task, &dialogue)).collect(),
            ..DialogueSnapshot::new(dialogue, arm, self.own.policy(arm).info.version)
        }
    }

    /// Counts a turn for the runs that took it, and notes whose taught examples its sentence matched.
    pub fn note_turn(&self, saved: &mut DialogueSnapshot, taken: &BotTurn, sentence: Option<&str>) {
        self.own.note_taught(sentence, &mut saved.taught);
        for (task, part) in taken.turns.iter().filter_map(|turn| Some((turn.task?, turn.part))) {
            let known = saved.tasks.iter().position(|record| record.name == self.task_name(task));
            let record = match known {
                Some(known) => &mut saved.tasks[known],
                None => saved.tasks.push_mut(self.task_record(task, &saved.dialogue)),
            };
            let run = record.run_mut(part);
            run.turns += 1;
            self.tasks[task].note_taught(sentence, &mut run.taught);
        }
    }
}
