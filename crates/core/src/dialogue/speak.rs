//! The end of a turn: its reply, in words.

use super::{Dialogue, Manager};
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::domain::{Kind, Manner, Stage};
use crate::task::remarks;

impl Manager {
    /// The words of the dialogue's last reply.
    pub fn text(&self, dialogue: &Dialogue) -> String {
        let state = &dialogue.state;
        if dialogue.reply.manner == Manner::Waiting {
            return self.domain.say_prompt("waiting");
        }
        if dialogue.is_finished() && dialogue.reply.act.kind == ActType::Inform {
            return format!("{} {}", self.statement(dialogue), self.domain.say_prompt("reqmore"));
        }
        let stage = match state.belief.slots.iter().any(|slot| slot.values.iter().any(|(_, p)| *p > 0.5)) {
            _ if dialogue.is_finished() => Stage::Finished,
            _ if self.domain.kind != Kind::Search
                || state.memory.search().offer.is_some()
                || dialogue.hinted_goodbye =>
            {
                Stage::Settled
            }
            true => Stage::Searching,
            false => Stage::Blank,
        };
        let tries = state.memory.tries().zip(dialogue.reply.act.asked_slot()).map_or(0, |(tries, slot)| tries.of(slot));
        let act = self.as_said(dialogue, &dialogue.reply.act);
        let facts = Vec::from_iter(state.findings.facts(&state.belief));
        let in_full = || self.domain.say_at(stage, &act, &dialogue.reply.manner, dialogue.attempt.max(tries), &facts);
        let text = self.in_short(dialogue, &act).unwrap_or_else(in_full);
        let text = self.with_choices(dialogue, self.with_way_to_dictate(dialogue, text));
        remarks::after(&self.domain, state, &dialogue.reply, text)
    }

    /// Words that leave out what the caller has just heard, where there is no doubt what they follow on from.
    fn in_short(&self, dialogue: &Dialogue, act: &Act) -> Option<String> {
        let state = &dialogue.state;
        let names = &state.belief.slots.get(self.domain.key_slot()?)?.values;
        let follows_on = match act.kind {
            ActType::Offer => state.cues.of(Cue::Reqalts) > 0.5,
            ActType::Inform => {
                names.iter().all(|(name, _)| act.items.first().is_some_and(|it| it.value.as_ref() == Some(name)))
            }
            _ => false,
        };
        let is_asked = |attribute: &str| state.memory.search().pending.iter().any(|(asked, _)| asked == attribute);
        (follows_on && dialogue.reply.manner == Manner::Plain)
            .then(|| self.domain.say_following(&state.said, act, is_asked))?
    }
}
