//! A recorded call heard again, in the domain's terms.

use crate::belief::{LabelledTurn, Reading};
use crate::corpus::{Call, Exchange};
use crate::dialogue::{Input, InputError, Manager};

impl Call {
    /// The caller's turns, as the manager hears what `input` makes of each. A back end's answers are left out.
    pub fn rehear(
        &self,
        manager: &Manager,
        input: impl Fn(&Exchange) -> Input,
    ) -> Result<Vec<(&Exchange, LabelledTurn)>, InputError> {
        let mut dialogue = manager.open(self.opening(), self.clock())?;
        let mut turns = Vec::new();
        for exchange in self.turns.iter().filter(|exchange| exchange.input.result.is_none()) {
            exchange.input.check()?;
            let meant = exchange.label.as_ref().and_then(|label| label.acts.as_deref());
            let mut turn = manager.label(&mut dialogue, &input(exchange), meant, self.clock())?;
            manager.note_heard(&mut dialogue, &mut turn.heard);
            turns.push((exchange, turn));
        }
        Ok(turns)
    }
}

impl LabelledTurn {
    /// What the caller meant, by the label if there is one and else by the recogniser.
    pub fn reference(&self) -> &Reading {
        self.meant.as_ref().unwrap_or(self.heard.likeliest())
    }
}
