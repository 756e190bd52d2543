//! Which value a turn may be dictating, and how to ask for one that has been misheard.

use super::{Dialogue, Manager};
use crate::act::{Act, ActType};
use crate::belief::Dictated;
use crate::domain::{Field, FieldType, Manner};
use crate::understand::{Context, Meaning};

impl Manager {
    fn dictated_field(&self, slot: &str) -> Option<&Field> {
        self.domain.field_named(slot).filter(|field| field.is_dictated())
    }

    /// The one phone number in a read-back of several values.
    fn phone_read_back<'a>(&self, said: &'a Act) -> Option<&'a str> {
        let is_phone = |slot: &&str| self.dictated_field(slot).is_some_and(|field| field.kind == FieldType::Phone);
        let mut phones = said.stated().map(|(slot, _)| slot).filter(is_phone);
        phones.next().filter(|_| said.kind == ActType::Confirm && phones.next().is_none())
    }

    /// What the sentences mean if they may be dictation, and the value that they were an attempt at.
    pub(super) fn hear_dictation<'a>(
        &self,
        dialogue: &Dialogue,
        sentences: impl Iterator<Item = (&'a str, f32)> + Clone,
        context: &Context<'_>,
    ) -> Option<(Vec<Meaning>, Option<Dictated>)> {
        let so_far = |slot: &str| {
            let known = dialogue.state.memory.form().dictated(slot).cloned();
            known.unwrap_or_else(|| Dictated { slot: slot.into(), ..Dictated::default() })
        };
        let likeliest = sentences.clone().min_by(|a, b| b.1.total_cmp(&a.1));
        if let Some((slot, mended)) =
            likeliest.and_then(|(text, _)| self.understander.mend(&self.domain, text, context))
        {
            let mut dictated = so_far(&slot);
            dictated.refuse(&[context.said.value_of(&slot)?.into()]);
            dictated.conclude(mended);
            let acts = vec![Act::inform(slot, dictated.candidates.first()?.0.clone())];
            return Some((vec![Meaning { acts, weight: sentences.map(|(_, weight)| weight).sum() }], Some(dictated)));
        }
        let slot = context.said.asked_slot().or_else(|| self.phone_read_back(context.said))?;
        let field = self.dictated_field(slot)?;
        let mut dictated = so_far(slot);
        let (meanings, is_attempt) =
            self.understander.understand_dictation(&self.domain, sentences, context, field, &mut dictated);
        Some((meanings, is_attempt.then_some(dictated)))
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
