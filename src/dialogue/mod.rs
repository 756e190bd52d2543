//! One turn, start to finish, as a pure function. The server, the simulator and the tests all call it.

mod input;
mod listen;
mod manager;
pub mod recognisers;
mod record;
mod rules;

pub use input::{Input, InputError, Opening, Submission};
pub use manager::{Chooser, Manager, Turn};
pub use record::{Correction, Decision, Outcome, episode};

use serde::{Deserialize, Serialize};

use crate::act::{ActType, Text};
use crate::task::{State, Utterance};

/// All that is carried from one turn to the next. It is stored as it stands, so a change to it or to
/// its parts needs a new version in `store::codec`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dialogue {
    /// The number of the last reply; the greeting is 0.
    pub turn: u32,
    /// As it was when the last reply was chosen.
    pub state: State,
    /// That reply. The next turn may tell us that something else was said.
    pub reply: Utterance,
    /// How many times running it has been said before.
    pub attempt: u8,
    /// Turns in a row of silence or noise.
    misses: u8,
    /// The caller's last turn sounded like a goodbye.
    hinted_goodbye: bool,
    /// The caller's time zone, if it is not the domain's.
    time_zone: Option<Text>,
    /// Seeds every random choice.
    seed: u64,
    /// Whether to explore, and be learnt from.
    pub learn: bool,
    /// The domain's fingerprint at the last turn.
    domain: u64,
}

impl Dialogue {
    /// Whether the system has ended the call.
    pub fn is_closed(&self) -> bool {
        matches!(self.reply.act.kind, ActType::Bye | ActType::Handoff)
    }

    pub fn awaits_result(&self) -> bool {
        self.reply.act.kind == ActType::Submit
    }

    pub fn time_zone(&self) -> Option<&str> {
        self.time_zone.as_deref()
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }
}

#[cfg(test)]
mod tests;
