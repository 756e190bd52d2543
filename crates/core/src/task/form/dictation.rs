//! Keeps the belief in step with what was dictated, and says which moves make sense while such a value is in doubt.

use smallvec::SmallVec;

use super::{FormMemory, Plan, Sheet, Status};
use crate::act::{Act, ActType, Text};
use crate::belief::{Belief, Cue, Dictated, Heard, Stance};
use crate::domain::{Domain, FieldType, Place};
use crate::task::grounding::{lead, runner_up};

/// Callers give up when they are asked for one thing, or told it wrongly, more often than this.
const PATIENCE: u8 = 3;
/// A value this sure can wait to be read back with the others.
const CAN_WAIT: f32 = 0.9;
/// Below this chance that a value is right, another attempt is a better move than a check.
const WORTH_CHECKING: f32 = 0.4;
/// The same for a choice of two.
const WORTH_CHOOSING: f32 = 0.55;
/// The least chance that is worth a check once the caller has tried often enough.
const WORTH_A_GUESS: f32 = 0.05;
/// A second value is offered beside the first if it has this share of the first's chance: at first, and once a
/// wrong guess could lose the caller.
const CLOSE: f32 = 0.8;
const CLOSE_AT_LAST: f32 = 0.2;
/// How much of a yes it is to let a value pass and answer the next question.
const LET_PASS: f32 = 0.85;

impl FormMemory {
    pub fn dictated(&self, slot: &str) -> Option<&Dictated> {
        self.dictated.iter().find(|dictated| dictated.slot == slot)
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
    let is_no = heard.scored.of(Cue::Negate) > 0.5 && is_alone && top.requests.is_empty();
    let is_yes = top.has(Cue::Affirm) && !top.has(Cue::Negate) && said.kind == ActType::Confirm;
    match given {
        Some(given) if read_back.contains(given) => dictated.accept(given, top.score),
        Some(_) => return false,
        None if read_back.is_empty() => return !is_denied && !is_reopened,
        None if is_denied || is_reopened || is_no => dictated.refuse(&read_back),
        None if is_yes => dictated.accept(&read_back[0], heard.scored.of(Cue::Affirm)),
        None if said.kind == ActType::Confreq && !top.mentions.is_empty() => dictated.accept(&read_back[0], LET_PASS),
        None => {}
    }
    dictated.show_in(&mut belief.slots[slot]);
    true
}

impl Sheet<'_> {
    /// Whether a "no" to a value said in passing could not be taken for the answer to this question.
    fn is_plain_question(&self, slot: usize) -> bool {
        let field = self.domain.slots[slot].field();
        field.is_some_and(|field| field.place == Place::Alone && field.kind != FieldType::YesNo && !field.optional)
    }

    /// Whether the likeliest value is the one that was just read back.
    fn is_said(&self, slot: usize) -> bool {
        let belief = self.belief(slot);
        belief.values.first().is_some_and(|(value, _)| self.state.said.value_of(&belief.slot) == Some(value))
    }
    /// The moves for the first dictated value that is in doubt. It is settled before the form goes on.
    pub(super) fn settling(&self) -> Option<SmallVec<Plan, 8>> {
        let memory = self.state.memory.form();
        let mut open = self.fields.iter().filter(|(_, status)| matches!(status, Status::Missing | Status::Heard));
        open.find_map(|&(slot, status)| {
            let belief = self.belief(slot);
            let dictated = memory.dictated(&belief.slot)?;
            let first = lead(belief);
            let is_last_chance = dictated.tries >= PATIENCE && dictated.refusals <= PATIENCE;
            let close = if is_last_chance || dictated.refusals >= PATIENCE - 1 { CLOSE_AT_LAST } else { CLOSE };
            let is_close = runner_up(belief) > close * first;
            let next = self.with(Status::Missing).find(|&other| other != slot && self.is_plain_question(other));
            let can_review =
                status == Status::Heard && self.with(Status::Missing).next().is_none() && !memory.is_disputed;
            // A check in passing, or within the read-back of the whole form, costs no turn unless the value is wrong.
            Some(SmallVec::from([match next {
                _ if first >= CAN_WAIT => return None,
                _ if is_close && first + runner_up(belief) >= WORTH_CHOOSING => Plan::Select(slot),
                _ if first < if is_last_chance { WORTH_A_GUESS } else { WORTH_CHECKING } => Plan::Request(slot),
                _ if is_close => Plan::Select(slot),
                Some(asked) if self.state.said.kind != ActType::Confreq || !self.is_said(slot) => {
                    Plan::Confreq { checked: slot, asked }
                }
                None if can_review => Plan::Review,
                _ => Plan::Confirm(slot),
            }]))
        })
    }
}
