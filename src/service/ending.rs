//! How a call ended, as its bot's owner would put it. An outcome is for the learner, and says less.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::saved::{DialogueSnapshot, Expiry, Source};
use crate::act::{ActType, Text};
use crate::dialogue::{Bot, Dialogue, HandoffReason, Outcome, TaskOutcome};
use crate::domain::Manner;
use crate::store::StoredEnding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    AskedForPerson,
    NotUnderstood,
    HungUp,
    NotIdentified,
    Refused,
    TooLong,
    BackEndFailed,
    ReportedFailed,
    Unknown,
}

impl Ending {
    pub const ALL: [Self; 10] = [
        Self::Done,
        Self::AskedForPerson,
        Self::NotUnderstood,
        Self::HungUp,
        Self::NotIdentified,
        Self::Refused,
        Self::TooLong,
        Self::BackEndFailed,
        Self::ReportedFailed,
        Self::Unknown,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::AskedForPerson => "asked_for_person",
            Self::NotUnderstood => "not_understood",
            Self::HungUp => "hung_up",
            Self::NotIdentified => "not_identified",
            Self::Refused => "refused",
            Self::TooLong => "too_long",
            Self::BackEndFailed => "back_end_failed",
            Self::ReportedFailed => "reported_failed",
            Self::Unknown => "unknown",
        }
    }

    /// A later release may store names that this one does not know.
    pub fn named(name: &str) -> Self {
        Self::ALL.into_iter().find(|ending| ending.name() == name).unwrap_or(Self::Unknown)
    }

    /// Whether the last question may be to blame.
    fn is_at_question(self) -> bool {
        matches!(self, Self::AskedForPerson | Self::NotUnderstood | Self::HungUp)
    }

    fn of_handoff(reason: HandoffReason) -> Self {
        match reason {
            HandoffReason::AskedForPerson => Self::AskedForPerson,
            HandoffReason::NotUnderstood => Self::NotUnderstood,
            HandoffReason::TooManyTurns => Self::TooLong,
            HandoffReason::NotIdentified => Self::NotIdentified,
            HandoffReason::BackEndFailed => Self::BackEndFailed,
            HandoffReason::Refused | HandoffReason::Other => Self::Refused,
            HandoffReason::ServerFailed => Self::Unknown,
        }
    }
}

/// What a reply asks for. It holds no value, so it may be a metric's label.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Asked {
    task: Option<Text>,
    act: Text,
    slot: Option<Text>,
}

impl Asked {
    pub fn last_in(dialogue: &Dialogue) -> Self {
        let act = &dialogue.speaking().reply.act;
        let kind = if act.kind == ActType::Confreq { &ActType::Request } else { &act.kind };
        Self { task: dialogue.task().map(Text::from), act: kind.name().into(), slot: act.asked_slot().map(Text::from) }
    }

    /// Such as `request:date`. A group's entries share their questions.
    fn name(&self, bot: &Bot<'_>) -> String {
        match &self.slot {
            Some(slot) => format!("{}:{}", self.act, bot.domain_of(self.task.as_deref()).unnumbered(slot)),
            None => self.act.to_string(),
        }
    }
}

impl DialogueSnapshot {
    /// For a call that has its outcome.
    pub fn ending(&self, bot: &Bot<'_>) -> StoredEnding {
        let is_reported_success = matches!(self.outcome, Some((Outcome::Success, Source::Sent | Source::Late)));
        if self.is_shadowed {
            // Our replies were never said, so they tell nothing of how it ended.
            let ending = if is_reported_success { Ending::Done } else { Ending::Unknown };
            return StoredEnding { name: ending.name().into(), ..StoredEnding::default() };
        }
        let dialogue = &self.dialogue;
        let runs = bot.task_outcomes(dialogue, None);
        let is_done = |run: &&TaskOutcome| run.outcome == Outcome::Success;
        let (ending, task) = match bot.handoff(dialogue) {
            Some(handoff) => (Ending::of_handoff(handoff.reason), handoff.task),
            None if is_reported_success => (Ending::Done, dialogue.present_task().map(Text::from)),
            None => (self.ending_without_handoff(bot), dialogue.present_task().map(Text::from)),
        };
        // What goes wrong after a task is done is none of that task's doing.
        let is_over = |task: &Text| runs.iter().rfind(|run| run.task == *task).is_some_and(|run| is_done(&run));
        let task = task.filter(|task| ending == Ending::Done || !is_over(task));
        let mut done: BTreeSet<&str> = runs.iter().filter(is_done).map(|run| run.task.as_str()).collect();
        done.retain(|&earlier| ending != Ending::Done || Some(earlier) != task.as_deref());

        let asked =
            if dialogue.is_closed() { self.closed_at.as_deref().cloned() } else { Some(Asked::last_in(dialogue)) };
        // A message that stands in for a person has questions of its own.
        let asked = asked.filter(|asked| ending.is_at_question() && (asked.task.is_none() || asked.task == task));
        StoredEnding {
            name: ending.name().into(),
            task: task.unwrap_or_default().into(),
            question: asked.map_or_default(|asked| asked.name(bot)),
            tasks_done: Vec::from_iter(done).join("\n"),
        }
    }

    fn ending_without_handoff(&self, bot: &Bot<'_>) -> Ending {
        let dialogue = &self.dialogue;
        let reply = &dialogue.speaking().reply;
        let inferred = bot.infer_outcome(dialogue);
        let is_reported_failure = matches!(self.outcome, Some((Outcome::Failure, Source::Sent | Source::Late)));
        let is_asking = match reply.act.kind {
            ActType::Request | ActType::Confirm | ActType::Confreq | ActType::Select => true,
            ActType::Hello => dialogue.turn == 0 || matches!(reply.manner, Manner::Missed(_)),
            _ => false,
        };
        // A bot's tasks so far may all be done while the next asks its first question.
        let is_done =
            matches!(inferred, Outcome::Success | Outcome::Reward(_)) && !(is_asking && dialogue.task().is_some());
        match &reply.manner {
            _ if is_done && !is_reported_failure => Ending::Done,
            // The first release kept no reason for a handoff.
            _ if reply.act.kind == ActType::Handoff || self.expiry == Some(Expiry::DuringOutage) => Ending::Unknown,
            Manner::GaveUp(_) => Ending::Refused,
            Manner::Cancelled => Ending::HungUp,
            _ if !is_done && is_asking || inferred == Outcome::Failure => Ending::HungUp,
            _ if is_reported_failure => Ending::ReportedFailed,
            _ => Ending::Unknown,
        }
    }
}
