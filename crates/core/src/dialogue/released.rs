//! A dialogue as the first release stored it.

use serde::Deserialize;

use super::Dialogue;
use crate::act::Text;
use crate::task::{StateV1, Utterance};

#[derive(Deserialize)]
pub struct DialogueV1 {
    turn: u32,
    state: StateV1,
    reply: Utterance,
    attempt: u8,
    misses: u8,
    hinted_goodbye: bool,
    time_zone: Option<Text>,
    seed: u64,
    learn: bool,
    domain: u64,
}

impl From<DialogueV1> for Dialogue {
    fn from(old: DialogueV1) -> Self {
        let DialogueV1 { turn, state, reply, attempt, misses, hinted_goodbye, time_zone, seed, learn, domain } = old;
        Self {
            turn,
            state: state.into(),
            reply,
            attempt,
            misses,
            hinted_goodbye,
            time_zone,
            seed,
            learn,
            domain,
            prefill: Vec::new(),
            data: Vec::new(),
            runs: None,
            answers: Vec::new(),
            is_barred: false,
            handoff: Default::default(),
        }
    }
}
