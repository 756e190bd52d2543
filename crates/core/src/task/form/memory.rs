//! What a form remembers beside the belief: which values the caller has said yes to.

use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType, Text};
use crate::belief::{Belief, Cue, Heard, SlotBelief, Stance};
use crate::domain::{Domain, Notice};

/// One yes confirms a value only if it leaves the belief this sure, since a "no" can be misheard too.
const SURE_ENOUGH: f32 = 0.95;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(in crate::task) struct Assent {
    slot: Text,
    value: Text,
    times: u8,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FormMemory {
    pub(in crate::task) assents: Vec<Assent>,
    /// The caller said no to several values at once, and we have yet to find the wrong one.
    pub is_disputed: bool,

    pub is_accepted: bool,
    /// How many entries each group had after the last turn.
    pub(in crate::task) entries: Vec<(Text, usize)>,
    /// The slots whose values the caller knows to be left out.
    pub(in crate::task) set_aside: Vec<Text>,
    /// What the caller must be told of their last turn.
    pub(in crate::task) notices: Vec<Notice>,
    pub(in crate::task) dictated: Vec<crate::belief::Dictated>,
}

impl FormMemory {
    pub fn is_confirmed(&self, belief: &SlotBelief) -> bool {
        let Some((value, p)) = belief.values.first() else { return false };
        let assent = self.assents.iter().find(|assent| assent.slot == belief.slot && assent.value == value);
        assent.is_some_and(|assent| assent.times > 1 || *p >= SURE_ENOUGH)
    }

    pub fn forget(&mut self, slot: &str) {
        self.assents.retain(|assent| assent.slot != slot);
    }

    /// For a turn in which the caller says nothing, after they have been told.
    pub fn forget_notices(&mut self) {
        self.notices.clear();
    }

    /// Notes how many entries a group has, and gives the number that it had.
    pub(super) fn replace_entries(&mut self, group: &Text, count: usize) -> usize {
        let had = self.entries.extract_if(.., |(name, _)| name == group).last().map_or(0, |(_, had)| had);
        self.entries.push((group.clone(), count));
        had
    }

    pub(super) fn note_heard(&mut self, domain: &Domain, belief: &Belief, said: &Act, heard: &Heard) {
        let top = heard.top();
        let is_changed = |slot: &str, value: &str| {
            let mut mentions = top.mentions.iter().filter(|mention| domain.slots[mention.slot].name == slot);
            mentions.any(|mention| (mention.value == value) == (mention.stance == Stance::Denied))
        };
        let stands = |slot: &str, value: &str| {
            domain.slot_index(slot).is_some_and(|slot| belief.slots[slot].firm().is_some_and(|firm| firm == value))
        };
        self.assents.retain(|assent| stands(&assent.slot, &assent.value));
        if top.score > 0.5 && !top.mentions.is_empty() {
            self.is_disputed = false;
        }
        if said.kind != ActType::Confirm {
            return;
        }
        if heard.scored.of(Cue::Negate) > 0.5 && top.mentions.is_empty() {
            self.is_disputed |= said.items.len() > 1;
            said.stated().for_each(|(slot, _)| self.forget(slot));
        }
        let is_yes = top.has(Cue::Affirm)
            && !top.has(Cue::Negate)
            && top.disallowed.is_none()
            && top.weight.min(heard.scored.of(Cue::Affirm)) > 0.5;
        for (slot, value) in
            said.stated().filter(|&(slot, value)| is_yes && stands(slot, value) && !is_changed(slot, value))
        {
            match self.assents.iter_mut().find(|assent| assent.slot == slot) {
                Some(assent) => assent.times = assent.times.saturating_add(1),
                None => self.assents.push(Assent { slot: slot.into(), value: value.into(), times: 1 }),
            }
        }
    }
}
