//! What a bot needs of a task's manager: coming into a dialogue from outside, and what that dialogue has found out.

use jiff::Timestamp;

use super::{Chooser, Dialogue, Input, InputError, Manager, Turn};
use crate::act::{ActType, Text};
use crate::belief::Mention;
use crate::domain::Manner;
use crate::task::Utterance;

impl Manager {
    /// After other talk. The last reply was said, but a "yes" is no longer about it.
    pub(super) fn come_back(&self, dialogue: &mut Dialogue) {
        self.follow_reload(dialogue);
        if dialogue.reply.act.kind != ActType::Hello {
            self.note_said(dialogue, &Input::default());
            dialogue.reply = Utterance::new(ActType::Hello, Manner::Plain);
        }
    }

    /// Takes the values from a turn that was not said to this task, and does not answer it.
    pub(super) fn overhear(&self, dialogue: &mut Dialogue, input: &Input, now: Timestamp) -> Result<(), InputError> {
        self.overhear_only(dialogue, input, now, |_| true).map(drop)
    }

    /// The same, for the values that are `wanted`. Says whether the turn most likely had any.
    pub(super) fn overhear_only(
        &self,
        dialogue: &mut Dialogue,
        input: &Input,
        now: Timestamp,
        wanted: impl Fn(&Mention) -> bool,
    ) -> Result<bool, InputError> {
        dialogue.state.said = dialogue.reply.act.clone();
        let mut heard = self.hear(dialogue, input, now, &mut Vec::new())?;
        heard.readings.iter_mut().chain(&mut heard.words).for_each(|reading| reading.mentions.retain(|it| wanted(it)));
        let has_values = !heard.likeliest().mentions.is_empty();
        self.note_heard(dialogue, &mut heard.without_steering());
        Ok(has_values)
    }

    /// Answers the turn that asked for this task. Its "cancel" or "yes" was for the bot, and it is no miss.
    /// The values in `taken` were meant for another task.
    pub(super) fn enter(
        &self,
        chooser: Chooser<'_>,
        dialogue: &mut Dialogue,
        input: &Input,
        taken: &[Text],
        now: Timestamp,
    ) -> Result<Turn, InputError> {
        self.turn_hearing(chooser, dialogue, input, now, |mut heard| {
            for reading in &mut heard.readings {
                reading.mentions.retain(|mention| !taken.contains(&mention.value));
                reading.disallowed.take_if(|item| item.value.as_ref().is_some_and(|value| taken.contains(value)));
            }
            heard.without_steering()
        })
    }

    /// Takes values that the caller gave in another task. A form still reads them back.
    pub(super) fn assume(&self, dialogue: &mut Dialogue, values: &[(Text, Text)]) {
        for (name, value) in values {
            let Some(slot) = self.domain.slot_index(name) else { continue };
            let belief = &mut dialogue.state.belief.slots[slot];
            let value = self.domain.canonical(&self.domain.slots[slot], value);
            if value.is_some() && belief.firm() != value.as_ref() {
                belief.set(value);
            }
        }
    }

    /// The name of the offer that stands, which may be the last reply's.
    pub(super) fn offered<'a>(&self, dialogue: &'a Dialogue) -> Option<&'a str> {
        let key = &self.domain.slots[self.domain.key_slot()?].name;
        let act = Some(&dialogue.reply.act).filter(|act| matches!(act.kind, ActType::Offer | ActType::Inform));
        act.and_then(|act| act.value_of(key)).or(dialogue.state.memory.search().offered())
    }

    /// A column of the offer, or else a slot that the caller has given.
    pub(super) fn known_value(&self, dialogue: &Dialogue, attribute: &str) -> Option<Text> {
        let domain = &self.domain;
        let column = domain.attribute_index(attribute).filter(|&column| column < domain.catalog.width());
        let row = self.offered(dialogue).and_then(|name| {
            let noted = dialogue.state.memory.search().offer.as_ref().filter(|offer| offer.name == name);
            noted.map_or_else(|| domain.catalog.rows_named(name).first().copied(), |offer| offer.row(domain))
        });
        match row.zip(column) {
            Some((row, column)) => domain.catalog.value(row, column).cloned(),
            None => match dialogue.state.belief.slots.iter().find(|belief| belief.slot == attribute) {
                Some(belief) => belief.firm().cloned(),
                None => dialogue.data.iter().find(|(name, _)| name == attribute).map(|(_, value)| value.clone()),
            },
        }
    }

    /// Every slot that is known, and then the back end's data.
    pub(super) fn known_values(&self, dialogue: &Dialogue) -> Vec<(Text, Text)> {
        let slots = self.domain.slots.iter();
        let known = slots.filter_map(|slot| Some((slot.name.clone(), self.known_value(dialogue, &slot.name)?)));
        let state = &dialogue.state;
        known.chain(state.findings.looked_up(&state.belief)).chain(dialogue.data.iter().cloned()).collect()
    }
}
