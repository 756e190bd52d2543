//! Replays a corpus through the server's own tracker, to see its beliefs or to label its turns.

use jiff::Timestamp;

use super::{Call, Source};
use crate::belief::{Belief, LabelledDialogue, Truth};
use crate::dialogue::{Dialogue, InputError, Manager, Opening};

impl Call {
    pub fn clock(&self) -> Timestamp {
        self.started.unwrap_or_else(Timestamp::now)
    }

    pub fn opening(&self) -> Opening {
        Opening { seed: 0, learn: self.learn, time_zone: self.time_zone.clone(), prefill: self.slots.clone() }
    }

    fn open(&self, manager: &Manager) -> Result<Dialogue, InputError> {
        self.turns.iter().try_for_each(|exchange| exchange.input.check())?;
        manager.open(self.opening(), self.clock())
    }
}

/// The belief after each turn. No label is looked at.
pub fn track(manager: &Manager, call: &Call, source: Source) -> Result<Vec<Belief>, InputError> {
    let mut dialogue = call.open(manager)?;
    let mut beliefs = Vec::new();
    for exchange in &call.turns {
        let input = exchange.replay(source);
        manager.note_said(&mut dialogue, &input);
        let mut heard = manager.hear(&dialogue, &input, call.clock(), &mut Vec::new())?;
        manager.note_heard(&mut dialogue, &mut heard);
        beliefs.push(dialogue.state.belief.clone());
    }
    Ok(beliefs)
}

pub fn labelled<'a>(manager: &'a Manager, call: &Call, source: Source) -> Result<LabelledDialogue<'a>, InputError> {
    let domain = &*manager.domain;
    let mut dialogue = call.open(manager)?;
    let mut turns = Vec::new();
    for (index, exchange) in call.turns.iter().enumerate() {
        let label = exchange
            .label
            .as_ref()
            .ok_or_else(|| InputError::at(format!("turns[{index}]"), "a label with the caller's goal"))?;
        let mut turn = manager.label(&mut dialogue, &exchange.replay(source), label.acts.as_deref(), call.clock())?;
        for (name, value) in &label.goal {
            let Some(slot) = domain.slot_index(name) else { continue };
            turn.goal[slot] =
                Truth::Value(domain.canonical(&domain.slots[slot], value).unwrap_or_else(|| value.clone()));
        }
        turns.push(turn);
    }
    Ok(LabelledDialogue { domain, turns })
}
