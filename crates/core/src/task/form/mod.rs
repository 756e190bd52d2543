//! Filling a form. The policy chooses what to ask and check; only a rule submits, and only what was confirmed.

mod dictation;
mod features;
mod memory;
mod shape;

pub(super) use memory::Assent;
pub use memory::FormMemory;

use smallvec::SmallVec;

use self::features::Describer;
use super::grounding::{self, best_two, doubt, is_contested, lead};
use super::{Menu, State, Task, Utterance};
use crate::act::{Act, ActType};
use crate::belief::{Cue, Heard, Reading, SlotBelief};
use crate::domain::{Domain, Field, Lookup, Manner, Notice, Place};
use crate::policy::{Choices, Layout};

/// A value less sure than this is worth a question of its own.
const SHAKY: f32 = 0.8;

/// An act before it is put into items. Numbers are slot indices.
#[derive(Clone, Copy, PartialEq)]
enum Plan {
    Request(usize),
    Confirm(usize),
    Select(usize),
    Confreq {
        checked: usize,
        asked: usize,
    },
    /// Reads back every value that is not yet confirmed, and all entries if one of them is not.
    Review,
    Repeat,
    Scripted,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Missing,
    Skipped,
    Heard,
    Confirmed,
}

/// The fields that apply, and how far each has got.
struct Sheet<'a> {
    domain: &'a Domain,
    state: &'a State,
    fields: SmallVec<(usize, Status), 8>,
    /// A look-up that has all that it needs.
    due: Option<&'a Lookup>,
}

impl<'a> Sheet<'a> {
    fn new(domain: &'a Domain, state: &'a State) -> Self {
        let status = |belief: &SlotBelief, field: &Field| match belief.firm() {
            _ if matches!(field.place, Place::List { .. }) => Status::Missing,
            Some(_) if state.memory.form().is_confirmed(belief) => Status::Confirmed,
            Some(_) => Status::Heard,
            None if shape::is_skipped(field, belief) => Status::Skipped,
            None => Status::Missing,
        };
        let fields = shape::applicable(domain, &state.belief, &state.findings);
        let fields = fields.map(|(slot, field)| (slot, status(&state.belief.slots[slot], field)));
        let mut sheet = Self { domain, state, fields: fields.collect(), due: None };
        match state.unanswered(domain) {
            Some(lookup) if sheet.is_ready_for(lookup) => sheet.due = Some(lookup),
            // What comes after its slots may depend on its answer.
            Some(lookup) => sheet.fields.retain(|(slot, _)| lookup.sends.iter().any(|sent| *sent >= *slot)),
            None => {}
        }
        sheet
    }

    fn is_ready_for(&self, lookup: &Lookup) -> bool {
        self.fields.iter().filter(|(slot, _)| lookup.sends.contains(slot)).all(|&(slot, status)| match status {
            Status::Missing => false,
            Status::Heard => !lookup.waits_for_yes() && lead(self.belief(slot)) >= SHAKY,
            Status::Skipped | Status::Confirmed => true,
        })
    }

    fn is_in_entry(&self, slot: usize) -> bool {
        matches!(self.domain.slots[slot].place(), Place::Entry { .. })
    }

    fn has_unconfirmed_entry(&self) -> bool {
        !self.domain.groups.is_empty() && self.with(Status::Heard).any(|slot| self.is_in_entry(slot))
    }

    fn review(&self) -> Act {
        let has_entries = self.has_unconfirmed_entry();
        let is_read = |&&(slot, status): &&(usize, Status)| {
            status == Status::Heard || status == Status::Confirmed && has_entries && self.is_in_entry(slot)
        };
        let items = self.fields.iter().filter(is_read).filter_map(|(slot, _)| grounding::leading(self.belief(*slot)));
        Act::new(ActType::Confirm, items)
    }

    fn belief(&self, slot: usize) -> &'a SlotBelief {
        &self.state.belief.slots[slot]
    }

    fn with(&self, wanted: Status) -> impl Iterator<Item = usize> {
        self.fields.iter().filter(move |(_, status)| *status == wanted).map(|(slot, _)| *slot)
    }

    fn read_back(&self, kind: ActType, status: Status) -> Act {
        Act::new(kind, self.with(status).filter_map(|slot| grounding::leading(self.belief(slot))))
    }

    /// The question for a caller who gave two values for one field in one breath.
    fn choice_within(&self, reading: &Reading) -> Option<Act> {
        let is_doubled = |slot: &usize| reading.wanted().filter(|mention| mention.slot == *slot).count() > 1;
        let belief = self.belief(self.fields.iter().map(|(slot, _)| *slot).find(is_doubled)?);
        Some(if is_contested(belief) { grounding::select(belief) } else { grounding::request(belief) })
    }

    fn sensible(&self) -> SmallVec<Plan, 8> {
        if let Some(plans) = self.settling() {
            return plans;
        }
        let missing = self.with(Status::Missing).next();
        let is_disputed = self.state.memory.form().is_disputed;
        // Entries are read back whole, so until that is disputed only a shaky value is checked alone.
        let awaits_review = self.has_unconfirmed_entry() && !is_disputed;
        let open = self.fields.iter().filter(|(slot, status)| match status {
            Status::Missing => !matches!(self.domain.slots[*slot].place(), Place::List { .. }),
            Status::Heard => !awaits_review || lead(self.belief(*slot)) < SHAKY,
            _ => false,
        });
        // A heard value must be confirmed in the end, however sure it is.
        let need = |&(slot, status): &(usize, Status)| {
            (
                slot,
                doubt(self.belief(slot)) + if status == Status::Heard { 1.001 - lead(self.belief(slot)) } else { 0.0 },
            )
        };
        let to_check = best_two(open.map(need));
        let can_review = missing.is_none() && (awaits_review || self.with(Status::Heard).count() > 1) && !is_disputed;

        let mut plans: SmallVec<Plan, 8> = missing.map(Plan::Request).into_iter().collect();
        plans.extend(can_review.then_some(Plan::Review));
        plans.extend(to_check.into_iter().flatten().map(Plan::Confirm));
        if let Some(slot) = to_check[0] {
            plans.extend(is_contested(self.belief(slot)).then_some(Plan::Select(slot)));
            plans.extend((Some(slot) != missing && lead(self.belief(slot)) < SHAKY).then_some(Plan::Request(slot)));
            let is_fresh =
                self.belief(slot).checked == 0 && self.belief(slot).firm().is_some() && doubt(self.belief(slot)) > 0.0;
            plans.extend(missing.filter(|_| is_fresh).map(|asked| Plan::Confreq { checked: slot, asked }));
        }
        if self.state.cues.of(Cue::Null) > 0.15 || plans.is_empty() {
            plans.push(Plan::Repeat);
        }
        plans
    }

    fn act(&self, plan: Plan) -> Act {
        match plan {
            Plan::Request(slot) => grounding::request(self.belief(slot)),
            Plan::Confirm(slot) => grounding::confirm(self.belief(slot)),
            Plan::Select(slot) => grounding::select(self.belief(slot)),
            Plan::Confreq { checked, asked } => grounding::confreq(self.belief(checked), self.belief(asked)),
            Plan::Review => self.review(),
            Plan::Repeat | Plan::Scripted => Act::bare(ActType::Repeat),
        }
    }
}

pub struct Form {
    layout: Layout,
}

impl Default for Form {
    fn default() -> Self {
        Self { layout: features::layout() }
    }
}

impl Form {
    /// Whether nothing is left to ask for but what may be skipped.
    pub(super) fn is_filled(domain: &Domain, state: &State) -> bool {
        shape::applicable(domain, &state.belief, &state.findings)
            .all(|(slot, field)| field.optional || state.belief.slots[slot].firm().is_some())
    }

    /// The next act, after what the caller must be told. No form is sent in the breath that leaves a value out of it.
    fn tell(&self, domain: &Domain, state: &State, demanded: Option<Act>) -> Utterance {
        let notices = &state.memory.form().notices;
        let reason = notices.iter().find_map(|notice| match notice {
            Notice::Unneeded { because, .. } => because.stated().map(|_| Act::new(ActType::Confirm, [because.clone()])),
            _ => None,
        });
        let act = match demanded {
            Some(submit) if submit.kind == ActType::Submit => {
                reason.unwrap_or(Act { kind: ActType::Confirm, ..submit })
            }
            Some(act) => act,
            None => {
                let mut menu = self.menu(domain, state);
                menu.acts.swap_remove(menu.preferred)
            }
        };
        Utterance { act, manner: Manner::Notices(notices.clone()) }
    }
}

impl Task for Form {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        let memory = state.memory.form_mut();
        memory.note_dictation(domain, &mut state.belief, &state.said, heard);
        memory.note_heard(domain, &state.belief, &state.said, heard);
        shape::reshape(domain, &mut state.belief, memory, &state.findings, heard);
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        let sheet = Sheet::new(domain, state);
        let top = Some(heard.top()).filter(|top| top.score > 0.5);
        // "Change the time."
        let reopened = sheet
            .fields
            .iter()
            .map(|(slot, _)| *slot)
            .find(|&slot| top.is_some_and(|top| top.requests.contains(&(domain.slots[slot].attribute as u32))));
        // What was dictated may already hold the right value, in second place.
        let reopened = reopened.filter(|&slot| state.memory.form().dictated(&domain.slots[slot].name).is_none());
        let is_complete = sheet.fields.iter().all(|(_, status)| matches!(status, Status::Confirmed | Status::Skipped));
        // A refused value is asked for again, even when an earlier one still stands.
        let refused = top.and_then(|top| domain.slot_index(top.disallowed.as_ref()?.slot.as_deref()?));
        // A slot that waits for a look-up is not asked for before it.
        let is_waiting =
            |slot: &usize| state.unanswered(domain).is_some_and(|lookup| lookup.sends.iter().all(|sent| sent < slot));
        let refused = refused.filter(|slot| !is_waiting(slot));
        let act = match reopened.or(refused.filter(|&slot| is_complete || sheet.belief(slot).firm().is_none())) {
            Some(slot) => Some(grounding::request(sheet.belief(slot))),
            None if let Some(lookup) = sheet.due => Some(lookup.act(domain, &state.values_for(domain, lookup))),
            None if is_complete => Some(sheet.read_back(ActType::Submit, Status::Confirmed)),
            None => top.and_then(|top| sheet.choice_within(top)),
        };
        // A turn of nothing but a refused value has left the last turn's notices in place.
        let is_noted = heard.top().disallowed.is_none() || !heard.top().mentions.is_empty();
        if is_noted && !state.memory.form().notices.is_empty() {
            return Some(self.tell(domain, state, act));
        }
        Some(Utterance { act: act?, manner: Manner::Plain })
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let sheet = Sheet::new(domain, state);
        let plans = sheet.sensible();
        let acts: Vec<Act> = plans.iter().map(|&plan| sheet.act(plan)).collect();
        let describer = Describer::new(&self.layout, &sheet);
        let mut choices = describer.start();
        plans.iter().zip(&acts).for_each(|(&plan, act)| describer.add(&mut choices, plan, act));
        let is_shaky =
            |plan: &Plan| matches!(*plan, Plan::Confirm(slot) if (0.4..SHAKY).contains(&lead(sheet.belief(slot))));
        Menu { acts, choices, preferred: plans.iter().position(is_shaky).unwrap_or(0) }
    }

    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices {
        let sheet = Sheet::new(domain, state);
        let describer = Describer::new(&self.layout, &sheet);
        let mut choices = describer.start();
        describer.add(&mut choices, Plan::Scripted, act);
        choices
    }

    /// The caller confirmed it and the back end took it, or else they left without it.
    fn verdict(&self, state: &State) -> Option<bool> {
        Some(state.memory.form().is_accepted)
    }
}
