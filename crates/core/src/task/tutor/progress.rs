//! What a tutor remembers of a student, and how much of that its policy may see.

use compact_str::format_compact;
use serde::{Deserialize, Serialize};

use crate::policy::{Layout, Names};
use crate::task::{Memory, State};

/// Lessons beyond this many look alike to the policy.
const MOST_COUNTED: usize = 10;
const COUNTS: usize = MOST_COUNTED + 1;
/// The shares of right answers that the radial view's Gaussians lie at.
const CENTRES: [f32; 3] = [0.0, 0.5, 1.0];

/// What the last activity showed (thesis, section 9.3.1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Observation {
    /// A lesson shows nothing.
    #[default]
    Neutral,
    Right,
    Wrong,
}

const OBSERVATIONS: [Observation; 3] = [Observation::Neutral, Observation::Right, Observation::Wrong];

/// Questions answered, and how many of them rightly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub asked: usize,
    pub right: usize,
}

impl Tally {
    pub fn add(&mut self, is_right: bool) -> Observation {
        self.asked += 1;
        self.right += usize::from(is_right);
        if is_right { Observation::Right } else { Observation::Wrong }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub last: Observation,
    pub lessons: usize,
    pub practice: Tally,
    pub exam: Tally,
    /// Whether the student has just asked for something, in place of going on.
    pub is_interrupted: bool,
}

impl Progress {
    pub fn of(state: &State) -> Self {
        if let Memory::Tutor(progress) = state.memory { progress } else { Self::default() }
    }

    pub fn store(self, state: &mut State) {
        state.memory = Memory::Tutor(self);
    }

    /// From its fields in order, as format 1 stored them.
    pub(in crate::task) fn from_counts(counts: [usize; 7]) -> Self {
        let [last, lessons, asked, right, examined, passed, is_interrupted] = counts;
        Self {
            last: OBSERVATIONS.get(last).copied().unwrap_or_default(),
            lessons,
            practice: Tally { asked, right },
            exam: Tally { asked: examined, right: passed },
            is_interrupted: is_interrupted > 0,
        }
    }
}

/// The state that a tutor's policy decides from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum View {
    /// A table over the last observation and the number of lessons (section 9.3.2).
    Informed,
    /// The last observation alone, for a reactive policy or an echo state network.
    Observation,
    /// Three Gaussians over the share of right answers, for each number of lessons (section 8.2).
    Radial,
}

impl View {
    pub fn layout(self) -> Layout {
        let id = match self {
            Self::Informed => "tutor/1",
            Self::Observation => "tutor-observation/1",
            Self::Radial => "tutor-radial/1",
        };
        let names = self.names();
        let of_open_share = names.iter().map(|name| format_compact!("open_{name}"));
        let scripted = ["constant".into(), "won".into()].into_iter().chain(of_open_share).collect();
        let chosen = ["lesson", "question", "exam"].map(|kind| (kind, names.clone()));
        Layout::new(id, Names::new(), chosen.into_iter().chain([("scripted", scripted)]))
    }

    /// Those of `features`.
    fn names(self) -> Names {
        let seen = match self {
            Self::Informed | Self::Observation => OBSERVATIONS.map(|last| format_compact!("{last:?}").to_lowercase()),
            Self::Radial => CENTRES.map(|centre| format_compact!("near_{centre}")),
        };
        if self == Self::Observation {
            return seen.into();
        }
        (0..COUNTS).flat_map(|lessons| seen.each_ref().map(|seen| format_compact!("{seen}_after_{lessons}"))).collect()
    }

    pub(super) fn features(self, progress: Progress) -> Vec<f32> {
        let Tally { asked, right } = progress.practice;
        let seen = match self {
            Self::Informed | Self::Observation => OBSERVATIONS.map(|other| f32::from(other == progress.last)),
            Self::Radial => {
                CENTRES.map(|centre: f32| (-(right as f32 / asked.max(1) as f32 - centre).powi(2) / (2.0 * 0.2)).exp())
            }
        };
        if self == Self::Observation {
            return seen.into();
        }
        let mut table = vec![0.0; COUNTS * seen.len()];
        table[progress.lessons.min(MOST_COUNTED) * seen.len()..][..seen.len()].copy_from_slice(&seen);
        table
    }

    /// One progress for each entry of the informed table.
    pub(super) fn table() -> impl Iterator<Item = Progress> {
        (0..COUNTS).flat_map(|lessons| OBSERVATIONS.map(|last| Progress { last, lessons, ..Progress::default() }))
    }
}
