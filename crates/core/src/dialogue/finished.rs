//! After a form has gone through. Its values and its result can be asked about, but it cannot be changed or sent again.

use jiff::Timestamp;

use super::{Dialogue, Input, InputError, Manager, rules};
use crate::act::{Act, ActType, Hypothesis, Item};
use crate::belief::{Cue, Heard, Stance};
use crate::domain::{Manner, NOT_AVAILABLE, Stage};
use crate::task::Utterance;

/// What a turn has to do with a task that is over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Concern {
    Nothing,
    Question,
    /// It gives values that the task has already.
    Repetition,
    Change,
}

impl Manager {
    /// What the likeliest hypothesis asks about, with the answers.
    fn asked_about(&self, dialogue: &Dialogue, input: &Input, heard: &Heard) -> Vec<Item> {
        let domain = &self.domain;
        if domain.identity.is_some() {
            return Vec::new();
        }
        let score = |hypothesis: &Hypothesis| hypothesis.score.map_or(f64::NEG_INFINITY, |score| score.0);
        let top = input.hypotheses.iter().flatten().min_by(|a, b| score(b).total_cmp(&score(a)));
        let asks_for = |key: &str| match top {
            Some(Hypothesis { acts: Some(acts), .. }) => {
                let requests = acts.iter().filter(|act| act.kind == ActType::Request);
                requests.flat_map(|act| &act.items).any(|item| item.slot.as_deref() == Some(key))
            }
            Some(Hypothesis { text: Some(sentence), .. }) => self.understander.names(sentence, key),
            _ => false,
        };
        let data = dialogue.data.iter().filter(|(key, _)| asks_for(key));
        let mut items = Vec::from_iter(data.map(|(key, value)| Item::new(key.clone(), value.clone())));

        let reading = heard.likeliest();
        let checked = reading.mentions.iter().filter(|mention| mention.stance == Stance::Checked);
        let checked = checked.map(|mention| domain.slots[mention.slot].attribute);
        for attribute in reading.requests.iter().map(|&attribute| attribute as usize).chain(checked) {
            let name = &domain.attributes[attribute].name;
            if items.iter().all(|item| item.slot.as_ref() != Some(name)) {
                items.push(Item::new(name.clone(), self.known_value(dialogue, name).unwrap_or(NOT_AVAILABLE.into())));
            }
        }
        // An `inform` about a row names it first.
        let key = domain.key_slot().map(|slot| &domain.slots[slot].name);
        if let Some((key, name)) = key.zip(self.offered(dialogue)).filter(|_| !items.is_empty()) {
            items.retain(|item| item.slot.as_ref() != Some(key));
            items.insert(0, Item::new(key.clone(), name));
        }
        items
    }

    fn concern_of(&self, dialogue: &Dialogue, input: &Input, heard: &Heard) -> Concern {
        // Whether a value is the one on record is not to be found out by saying it.
        if self.domain.identity.is_some() {
            return Concern::Nothing;
        }
        let reading = heard.likeliest();
        let is_known = |mention: &crate::belief::Mention| {
            let slot = &dialogue.state.belief.slots[mention.slot];
            let known = || self.known_value(dialogue, &slot.slot).is_some_and(|known| known == mention.value);
            mention.stance != Stance::Denied && (slot.probability(&mention.value) > 0.5 || known())
        };
        if !self.asked_about(dialogue, input, heard).is_empty() {
            Concern::Question
        } else if !reading.mentions.iter().all(is_known)
            || reading.disallowed.is_some()
            || reading.has(Cue::Reqalts) && !dialogue.is_finished()
        {
            Concern::Change
        } else if !reading.mentions.is_empty() || reading.names_offer || reading.has(Cue::Book) {
            Concern::Repetition
        } else {
            Concern::Nothing
        }
    }

    pub(super) fn concern(&self, dialogue: &Dialogue, input: &Input, now: Timestamp) -> Result<Concern, InputError> {
        let mut dialogue = dialogue.clone();
        self.come_back(&mut dialogue);
        dialogue.state.said = dialogue.reply.act.clone();
        let heard = self.hear(&dialogue, input, now, &mut Vec::new())?;
        Ok(self.concern_of(&dialogue, input, &heard))
    }

    pub(super) fn after_finishing(&self, dialogue: &mut Dialogue, input: &Input, heard: &Heard) -> Utterance {
        let items = self.asked_about(dialogue, input, heard);
        let says = |cue| heard.scored.of(cue) > 0.5;
        if !items.is_empty() && !says(Cue::Handoff) && dialogue.turn < self.domain.limits.turns {
            dialogue.misses = 0;
            return Utterance { act: Act::new(ActType::Inform, items), manner: Manner::Plain };
        }
        if says(Cue::Cancel) || says(Cue::Restart) || self.concern_of(dialogue, input, heard) == Concern::Change {
            return Utterance::new(
                ActType::Reqmore,
                if self.domain.submits { Manner::AlreadySent } else { Manner::Plain },
            );
        }
        let manner = rules::manner(&self.domain, dialogue, heard);
        rules::steer(&self.domain, dialogue, heard).unwrap_or_else(|| Utterance::new(ActType::Reqmore, manner))
    }

    /// What the last reply tells the caller, without the question or the goodbye that follows.
    pub(super) fn statement(&self, dialogue: &Dialogue) -> String {
        let Utterance { act, manner } = &dialogue.reply;
        match act.kind {
            ActType::Inform => {
                let facts = Vec::from_iter(dialogue.state.findings.facts(&dialogue.state.belief));
                self.domain.say_at(Stage::Settled, &self.as_said(dialogue, act), manner, 0, &facts)
            }
            _ => self.domain.preface(manner, act),
        }
    }
}
