//! Keeps the belief in step with what was dictated, and says which moves make sense while such a value is in doubt.

use smallvec::{SmallVec, smallvec};

use super::{FormMemory, Plan, Sheet, Status};
use crate::act::{Act, ActType, Text};
use crate::belief::{Belief, Cue, Dictated, Heard, Stance};
use crate::domain::Domain;
use crate::task::grounding::{lead, runner_up};

/// Callers give up when they are asked for one thing, or told it wrongly, more often than this.
const PATIENCE: u8 = 3;
/// A value this sure can wait to be read back with the others.
const CAN_WAIT: f32 = 0.85;
/// Below this chance that a check would name the value, another attempt is the better move.
const WORTH_CHECKING: f32 = 0.7;
/// The least chance that is worth a check once the caller has tried often enough.
const WORTH_A_GUESS: f32 = 0.02;
/// A second value is offered beside the first if it has this share of the first's chance.
const CLOSE: f32 = 0.2;

impl FormMemory {
    pub fn dictated(&self, slot: &str) -> Option<&Dictated> {
        self.dictated.iter().find(|dictated| dictated.slot == slot)
    }

    /// Whether asking for this slot once more would try the caller's patience.
    pub(super) fn is_worn_out(&self, slot: &str) -> bool {
        self.dictated(slot).is_some_and(|dictated| dictated.tries >= PATIENCE && dictated.refusals <= PATIENCE)
    }

    /// The decoder has weighed every attempt, so what it concludes takes the place of the tracker's guess.
    pub(super) fn note_dictation(&mut self, domain: &Domain, belief: &mut Belief, said: &Act, heard: &Heard) {
        let fresh = heard.dictated.as_deref();
        self.dictated.retain_mut(|dictated| {
            let is_stale = fresh.is_some_and(|fresh| fresh.slot == dictated.slot);
            let slot = domain.slot_index(&dictated.slot).filter(|_| !is_stale);
            slot.is_some_and(|slot| note_answer(dictated, domain, slot, belief, said, heard))
        });
        if let Some((fresh, slot)) = fresh.and_then(|fresh| Some((fresh, domain.slot_index(&fresh.slot)?))) {
            fresh.show_in(&mut belief.slots[slot]);
            self.dictated.push(fresh.clone());
        }
    }
}

/// Takes note of a turn that was no attempt at this value, and says whether the attempts still stand.
fn note_answer(
    dictated: &mut Dictated,
    domain: &Domain,
    slot: usize,
    belief: &mut Belief,
    said: &Act,
    heard: &Heard,
) -> bool {
    let top = heard.top();
    let read_back: Vec<Text> = said.stated().filter(|(of, _)| *of == dictated.slot).map(|(_, it)| it.into()).collect();
    let given = top.wanted().find(|mention| mention.slot == slot).map(|mention| &mention.value);
    let is_denied = top.mentions.iter().any(|mention| mention.slot == slot && mention.stance == Stance::Denied);
    let is_reopened = top.requests.contains(&(domain.slots[slot].attribute as u32));
    let is_alone = said.stated().count() == read_back.len();
    let is_no = heard.scored.of(Cue::Negate) > 0.5 && is_alone && given.is_none() && top.requests.is_empty();
    let is_yes = top.has(Cue::Affirm) && !top.has(Cue::Negate) && said.kind == ActType::Confirm;
    match given {
        Some(given) if read_back.contains(given) => dictated.accept(given, top.score),
        Some(_) => return false,
        None if read_back.is_empty() => return !is_denied && !is_reopened,
        None if is_denied || is_reopened || is_no => dictated.refuse(&read_back),
        None if is_yes => dictated.accept(&read_back[0], heard.scored.of(Cue::Affirm)),
        None => {}
    }
    dictated.show_in(&mut belief.slots[slot]);
    true
}

impl Sheet<'_> {
    /// The moves for the first dictated value that is in doubt. It is settled before the form goes on.
    pub(super) fn settling(&self) -> Option<SmallVec<[Plan; 8]>> {
        let memory = self.state.memory.form();
        let mut open = self.fields.iter().filter(|(_, status)| matches!(status, Status::Missing | Status::Heard));
        open.find_map(|&(slot, _)| {
            let belief = self.belief(slot);
            let dictated = memory.dictated(&belief.slot)?;
            let (first, second) = (lead(belief), runner_up(belief));
            let is_last_chance = dictated.tries >= PATIENCE && dictated.refusals <= PATIENCE;
            if first >= CAN_WAIT && (dictated.refusals == 0 && !is_last_chance || first >= super::memory::SURE_ENOUGH) {
                return None;
            }
            let least = if is_last_chance { WORTH_A_GUESS } else { WORTH_CHECKING };
            Some(match first + second {
                chance if chance < least => smallvec![Plan::Request(slot)],
                _ if second > CLOSE * first => smallvec![Plan::Select(slot)],
                _ => smallvec![Plan::Confirm(slot)],
            })
        })
    }
}
