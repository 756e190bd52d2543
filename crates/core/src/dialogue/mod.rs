//! One turn, start to finish, as a pure function. The server, the simulator and the tests all call it.

mod bot;
mod dictation;
mod entering;
mod finished;
mod handoff;
mod identifying;
mod input;
mod labelling;
mod listen;
mod lookup;
mod manager;
mod recheck;
pub mod recognisers;
mod record;
mod released;
mod result;
mod rules;
mod second_opinion;
mod speak;

pub use bot::{Bot, BotTurn, Clarification, Doubt, Handoff, Known, Sign, Speaker, TaskOutcome, TaskTurn};
pub use handoff::{HandoffReason, HandoffStatus, Transfer};
pub use identifying::Claim;
pub use input::{Input, InputError, Opening, check_acts};
pub use lookup::{BackEnd, LookupAnswer, PlayedBackEnd, check_played};
pub use manager::{Chooser, Manager, Turn};
pub use record::{Correction, Decision, Outcome, episode};
pub use released::DialogueV1;
pub use result::SubmitResult;
pub use second_opinion::Question;

use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType, Text};
use crate::domain::Domain;
use crate::task::{Findings, State, Utterance};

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
    /// The slots and values that the front end knew at the start. They outlast "start over".
    #[serde(default)]
    prefill: Vec<(Text, Text)>,
    /// What the back end sent with its acceptance.
    #[serde(default)]
    data: Vec<(Text, Text)>,
    /// For a bot, its tasks' dialogues. The rest of this one is then only about which task is meant.
    #[serde(default)]
    runs: Option<Box<bot::Runs>>,
    /// Set only while a turn is taken: see [`Self::bar`].
    #[serde(skip)]
    is_barred: bool,
    #[serde(default)]
    handoff: handoff::HandoffState,
    /// What was heard of dictated values, to learn the recogniser from.
    #[serde(default)]
    answers: Vec<labelling::Answers>,
}

/// What a turn needs from outside. The answer is the next turn's input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect<'a> {
    /// A confirmed form, to be answered with a `result`.
    Submit(&'a Act),
    /// A question for the back end, to be answered with a `lookup`.
    LookUp(&'a Act),
}

impl Dialogue {
    /// Whether the system has ended the call.
    pub fn is_closed(&self) -> bool {
        matches!(self.speaking().reply.act.kind, ActType::Bye | ActType::Handoff)
    }

    /// Forgets all that the caller has said.
    fn start_over(&mut self, domain: &Domain) {
        // Starting over is no way round the limits on look-ups.
        let findings = Findings { answers: Vec::new(), limit: None, ..std::mem::take(&mut self.state.findings) };
        self.state = State { findings, memory: self.state.memory.lasting(), ..State::new(domain) };
        self.answers.clear();
        for (name, value) in &self.prefill {
            if let Some(slot) = domain.slot_index(name) {
                self.state.belief.slots[slot].set(domain.canonical(&domain.slots[slot], value));
            }
        }
    }

    pub fn effect(&self) -> Option<Effect<'_>> {
        match self.act().kind {
            ActType::Submit => Some(Effect::Submit(self.act())),
            ActType::Lookup => Some(Effect::LookUp(self.act())),
            _ => None,
        }
    }

    pub fn awaits_answer(&self) -> bool {
        matches!(self.effect(), Some(Effect::LookUp(_)))
    }

    /// For a call with no caller, such as a simulated one: its forms are filled without their look-ups.
    pub fn make_up(&mut self) {
        self.state.findings.is_made_up = true;
    }

    /// Whether its form has gone through.
    fn is_finished(&self) -> bool {
        self.state.memory.form().is_accepted
    }

    pub fn awaits_result(&self) -> bool {
        matches!(self.effect(), Some(Effect::Submit(_)))
    }

    pub fn time_zone(&self) -> Option<&str> {
        self.time_zone.as_deref()
    }

    /// Tells which version of the domain's files the last turn was held under.
    pub fn domain_fingerprint(&self) -> u64 {
        self.domain
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }
}

#[cfg(test)]
mod tests;
