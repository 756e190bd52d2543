//! Which value a turn may be dictating, and how to ask for one that has been misheard.

use super::{Dialogue, Manager};
use crate::act::ActType;
use crate::belief::Dictated;
use crate::domain::{Field, FieldType, Manner};
use crate::understand::Context;

impl Manager {
    fn dictated_field(&self, slot: &str) -> Option<&Field> {
        self.domain.slots[self.domain.slot_index(slot)?].field().filter(|field| field.is_dictated())
    }

    /// The dictated field that the system has just asked about, with the attempts at it so far.
    pub(super) fn awaited_dictation(&self, dialogue: &Dialogue, context: &Context<'_>) -> Option<(&Field, Dictated)> {
        let slot = context.said.asked_slot().filter(|_| context.in_form)?;
        let field = self.dictated_field(slot)?;
        let so_far = dialogue.state.memory.form().dictated(slot).cloned();
        Some((field, so_far.unwrap_or_else(|| Dictated { slot: slot.into(), ..Dictated::default() })))
    }

    /// The words of a reply, changed if it asks again for a dictated value.
    pub(super) fn with_way_to_dictate(&self, dialogue: &Dialogue, text: String) -> String {
        let reply = &dialogue.reply;
        let slot = reply.act.asked_slot().filter(|_| reply.act.kind == ActType::Request);
        let so_far = slot.and_then(|slot| dialogue.state.memory.form().dictated(slot).zip(self.dictated_field(slot)));
        let prompt = match so_far {
            Some((so_far, _)) if so_far.is_unfinished && reply.manner == Manner::Plain => {
                return self.domain.say_prompt("next_piece");
            }
            Some((so_far, _)) if !so_far.is_hard() => return text,
            Some((_, field)) if field.kind == FieldType::Name => "spell",
            Some((_, field)) if field.kind == FieldType::Date || field.is_keyable() => "use_keys",
            Some(_) => "spell_code",
            None => return text,
        };
        format!("{text} {}", self.domain.say_prompt(prompt))
    }
}
