//! A dialogue as the service keeps it: the manager's part, and how the call stands.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bookmark::Bookmark;
use super::ending::Asked;
use super::lot::{Holder, Lot};
use super::released::SnapshotV1;
use crate::act::Text;
use crate::dialogue::{Decision, Dialogue, Outcome};
use crate::store::Stored;

/// Which policy holds a dialogue, from its start to its end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Arm {
    /// With no draw, so it is measured against nothing.
    Live,
    /// The first release's draw, whose odds were not kept.
    Baseline(i64),
    Canary(i64),
    Drawn(Lot),
}

impl Arm {
    pub fn name(self) -> &'static str {
        match self {
            Self::Live | Self::Drawn(Lot { holder: Holder::Live, .. }) => "live",
            Self::Baseline(_) | Self::Drawn(Lot { holder: Holder::Baseline, .. }) => "baseline",
            Self::Drawn(Lot { holder: Holder::Start, .. }) => "start",
            Self::Canary(_) => "canary",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Source {
    Sent,
    Inferred,
    /// Sent after one had been inferred.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Expiry {
    Idle,
    /// We may have been unreachable, so the silence says nothing of the caller.
    DuringOutage,
}

/// Stored with every event, so the last event is all that a replica needs to go on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DialogueSnapshot {
    pub dialogue: Dialogue,
    pub arm: Arm,
    /// The version that gave the greeting.
    pub policy: i64,
    pub expiry: Option<Expiry>,
    pub outcome: Option<(Outcome, Source)>,
    /// The taught examples that its sentences matched.
    pub taught: Vec<i64>,
    /// The back end that the domain had at the start. The first release kept none, and goes by the present one.
    pub back_end: Option<i64>,
    /// No caller made it, so it reaches no back end and no report.
    pub is_made_up: bool,
    /// A bot's tasks, as they were at the start.
    pub tasks: Vec<TaskRecord>,
    /// For a call on a voice-agent platform, how far into the platform's transcript it has got.
    pub bookmark: Option<Box<Bookmark>>,
    /// Once the system has ended the call, what the caller was answering.
    #[serde(default)]
    pub closed_at: Option<Box<Asked>>,
    /// Another system spoke in place of ours.
    #[serde(default)]
    pub is_shadowed: bool,
}

/// What a call keeps for one of a bot's tasks, as it does for the domain itself.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskRecord {
    pub name: Text,
    pub arm: Arm,
    pub policy: i64,
    pub back_end: i64,
    pub runs: Vec<RunRecord>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    pub part: u16,
    pub turns: u32,
    pub taught: Vec<i64>,
}

impl TaskRecord {
    pub fn run_mut(&mut self, part: u16) -> &mut RunRecord {
        match self.runs.iter().position(|run| run.part == part) {
            Some(known) => &mut self.runs[known],
            None => self.runs.push_mut(RunRecord { part, ..RunRecord::default() }),
        }
    }
}

impl Stored for DialogueSnapshot {
    const VERSION: u8 = 2;

    fn upgrade(version: u8, body: &[u8]) -> Option<crate::store::Read<Self>> {
        (version == 1).then(|| postcard::from_bytes::<SnapshotV1>(body).map(Self::from))
    }
}

impl Stored for LearningRecord {
    const VERSION: u8 = 2;
}

/// What an event leaves for the learner. It holds nothing that a caller said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LearningRecord {
    Decision(Box<Decision>),
    Verdict {
        outcome: Outcome,
        arm: Arm,
        policy: i64,
        taught: Vec<i64>,
    },
    /// Each with the part of the call that it belongs to.
    TaskDecisions(Vec<(u16, Decision)>),
    TaskVerdicts(Vec<Verdict>),
}

/// How one run of a task went, or with no task the whole call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub task: Option<Text>,
    pub part: u16,
    pub outcome: Outcome,
    pub arm: Arm,
    pub policy: i64,
    pub taught: Vec<i64>,
}

impl DialogueSnapshot {
    pub fn new(dialogue: Dialogue, arm: Arm, policy: i64) -> Self {
        Self {
            dialogue,
            arm,
            policy,
            expiry: None,
            outcome: None,
            taught: Vec::new(),
            back_end: None,
            is_made_up: false,
            tasks: Vec::new(),
            bookmark: None,
            closed_at: None,
            is_shadowed: false,
        }
    }

    pub fn is_done(&self) -> bool {
        self.dialogue.is_closed() || self.expiry.is_some() || self.outcome.is_some()
    }

    pub fn task(&self, name: &str) -> Option<&TaskRecord> {
        self.tasks.iter().find(|task| task.name == name)
    }

    pub fn run(&self, part: u16) -> Option<&RunRecord> {
        self.tasks.iter().flat_map(|task| &task.runs).find(|run| run.part == part)
    }

    /// Where the form that the last reply submits goes.
    pub fn speaking_back_end(&self) -> Option<i64> {
        self.dialogue.task().map_or(self.back_end, |task| self.task(task).map(|task| task.back_end))
    }
}
