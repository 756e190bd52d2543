//! Recorded calls, heard again by the server's own tracker.

use jiff::Timestamp;

use super::{Call, Exchange, Source};
use crate::belief::{Belief, LabelledDialogue, LabelledTurn, Truth};
use crate::dialogue::{Dialogue, Input, InputError, Manager, Opening};

impl Call {
    pub fn clock(&self) -> Timestamp {
        self.started.unwrap_or_else(Timestamp::now)
    }

    pub fn opening(&self) -> Opening {
        Opening {
            learn: self.learn,
            time_zone: self.time_zone.clone(),
            prefill: self.slots.clone(),
            ..Opening::default()
        }
    }

    fn open(&self, manager: &Manager) -> Result<Dialogue, InputError> {
        self.turns.iter().try_for_each(|exchange| exchange.input.check())?;
        manager.open(self.opening(), self.clock())
    }

    /// The caller's turns, as the manager hears what `input` makes of each. A back end's answers are left out.
    pub fn rehear(
        &self,
        manager: &Manager,
        input: impl Fn(&Exchange) -> Input,
    ) -> Result<Vec<(&Exchange, LabelledTurn)>, InputError> {
        let mut dialogue = self.open(manager)?;
        let mut turns = Vec::new();
        for exchange in self.turns.iter().filter(|exchange| exchange.input.result.is_none()) {
            let meant = exchange.label.as_ref().and_then(|label| label.acts.as_deref());
            let mut turn = manager.label(&mut dialogue, &input(exchange), meant, self.clock())?;
            manager.note_heard(&mut dialogue, &mut turn.heard);
            turns.push((exchange, turn));
        }
        Ok(turns)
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
