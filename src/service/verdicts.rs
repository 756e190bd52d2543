//! What a call leaves for the learner: its decisions turn by turn, and at its end a verdict for each run of a task.

use std::collections::BTreeMap;

use super::saved::{Arm, DialogueSnapshot, Expiry, LearningRecord, Source, Verdict};
use crate::dialogue::{Bot, BotTurn, Decision, Outcome, TaskOutcome};

impl LearningRecord {
    /// A turn in which a bot only finds out which task is meant leaves none.
    pub fn of_turn(mut taken: BotTurn) -> Option<Self> {
        if taken.turns.first()?.task.is_none() {
            return taken.turns.pop().map(|lone| Self::Decision(Box::new(lone.turn.decision)));
        }
        Some(Self::TaskDecisions(taken.turns.into_iter().map(|it| (it.part, it.turn.decision)).collect()))
    }
}

impl DialogueSnapshot {
    /// The verdict on each run of a bot's tasks, once the call has an outcome.
    pub fn task_verdicts(&self, bot: &Bot<'_>) -> Vec<Verdict> {
        let Some((outcome, source)) = self.outcome else { return Vec::new() };
        let sent = (source != Source::Inferred).then_some(outcome);
        let verdict = |TaskOutcome { task, part, outcome }| {
            bot.domain().task_index(&task)?;
            let record = self.task(&task);
            let is_excused = outcome == Outcome::Failure && self.expiry == Some(Expiry::DuringOutage);
            Some(Verdict {
                part,
                outcome: if is_excused { sent.unwrap_or(Outcome::Unknown) } else { outcome },
                arm: record.map_or(Arm::Live, |record| record.arm),
                policy: record.map_or(0, |record| record.policy),
                taught: self.run(part).map_or_default(|run| run.taught.clone()),
                task: Some(task),
            })
        };
        bot.task_outcomes(&self.dialogue, sent).into_iter().filter_map(verdict).collect()
    }

    /// What the event that gives the call its outcome leaves.
    pub fn last_lesson(&self, task_verdicts: &[Verdict]) -> Option<LearningRecord> {
        let (outcome, _) = self.outcome.filter(|_| self.dialogue.learn)?;
        let Self { arm, policy, .. } = *self;
        let taught = self.taught.clone();
        if !self.dialogue.has_tasks() {
            return Some(LearningRecord::Verdict { outcome, arm, policy, taught });
        }
        let own = Verdict { task: None, part: 0, outcome, arm, policy, taught };
        Some(LearningRecord::TaskVerdicts([&[own], task_verdicts].concat()))
    }
}

/// A whole call of a lone domain, or one run of a bot's task.
pub struct JudgedRun {
    pub verdict: Verdict,
    pub decisions: Vec<Decision>,
}

/// Sorts a call's lessons into runs. The last verdict stands, since a late outcome replaces an inferred one.
pub fn judged_runs(lessons: Vec<LearningRecord>) -> Vec<JudgedRun> {
    let mut lone = Vec::new();
    let mut by_part = BTreeMap::<u16, Vec<Decision>>::new();
    let mut verdicts = Vec::new();
    for lesson in lessons {
        match lesson {
            LearningRecord::Decision(decision) => lone.push(*decision),
            LearningRecord::TaskDecisions(decisions) => {
                decisions.into_iter().for_each(|(part, decision)| by_part.entry(part).or_default().push(decision));
            }
            LearningRecord::Verdict { outcome, arm, policy, taught } => {
                verdicts = vec![Verdict { task: None, part: 0, outcome, arm, policy, taught }];
            }
            LearningRecord::TaskVerdicts(all) => {
                // A reload may have made a bot of a lone domain in mid-call. A bot's own verdict only credits examples.
                lone.clear();
                verdicts = all;
            }
        }
    }
    let run = |verdict: Verdict| {
        let decisions = match verdict.task {
            Some(_) => by_part.remove(&verdict.part).unwrap_or_default(),
            None => std::mem::take(&mut lone),
        };
        JudgedRun { verdict, decisions }
    };
    verdicts.into_iter().map(run).collect()
}
