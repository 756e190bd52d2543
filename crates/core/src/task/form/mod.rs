//! Filling a form. The policy chooses what to ask and check; only a rule submits, and only what was confirmed.

mod features;
mod memory;

pub(super) use memory::Assent;
pub use memory::FormMemory;

use smallvec::SmallVec;

use self::features::Describer;
use super::grounding::{self, best_two, doubt, is_contested, lead};
use super::{Menu, State, Task, Utterance};
use crate::act::{Act, ActType, DONTCARE};
use crate::belief::{Cue, Heard, SlotBelief};
use crate::domain::{Domain, Manner};
use crate::policy::{Choices, Layout};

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
    /// Reads back every value that is not yet confirmed.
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

/// The form's fields and how far each has got.
struct Sheet<'a> {
    state: &'a State,
    fields: SmallVec<[(usize, Status); 8]>,
}

impl<'a> Sheet<'a> {
    fn new(domain: &Domain, state: &'a State) -> Self {
        let status = |belief: &SlotBelief, is_optional: bool| match belief.firm() {
            Some(_) if state.memory.form().is_confirmed(belief) => Status::Confirmed,
            Some(_) => Status::Heard,
            None if is_optional && (belief.probability(DONTCARE) > 0.5 || belief.asked >= 3) => Status::Skipped,
            None => Status::Missing,
        };
        let fields = domain.fields().map(|(slot, field)| (slot, status(&state.belief.slots[slot], field.optional)));
        Self { state, fields: fields.collect() }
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

    fn sensible(&self) -> SmallVec<[Plan; 8]> {
        let missing = self.with(Status::Missing).next();
        let open = self.fields.iter().filter(|(_, status)| matches!(status, Status::Missing | Status::Heard));
        // A heard value must be confirmed in the end, however sure it is.
        let need = |&(slot, status): &(usize, Status)| {
            (
                slot,
                doubt(self.belief(slot)) + if status == Status::Heard { 1.001 - lead(self.belief(slot)) } else { 0.0 },
            )
        };
        let to_check = best_two(open.map(need));
        let can_review =
            missing.is_none() && self.with(Status::Heard).count() > 1 && !self.state.memory.form().is_disputed;

        let mut plans: SmallVec<[Plan; 8]> = missing.map(Plan::Request).into_iter().collect();
        plans.extend(can_review.then_some(Plan::Review));
        plans.extend(to_check.into_iter().flatten().map(Plan::Confirm));
        if let Some(slot) = to_check[0] {
            plans.extend(is_contested(self.belief(slot)).then_some(Plan::Select(slot)));
            plans.extend((Some(slot) != missing && lead(self.belief(slot)) < 0.8).then_some(Plan::Request(slot)));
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
            Plan::Review => self.read_back(ActType::Confirm, Status::Heard),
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

impl Task for Form {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        state.memory.form_mut().note_heard(domain, &state.belief, &state.said, heard);
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        let sheet = Sheet::new(domain, state);
        let top = Some(heard.top()).filter(|top| top.score > 0.5);
        // "Change the time."
        let reopened = domain
            .fields()
            .map(|(slot, _)| slot)
            .find(|&slot| top.is_some_and(|top| top.requests.contains(&(domain.slots[slot].attribute as u32))));
        let is_complete = sheet.fields.iter().all(|(_, status)| matches!(status, Status::Confirmed | Status::Skipped));
        // A refused value is asked for again, even when an earlier one still stands.
        let refused = top.and_then(|top| domain.slot_index(top.disallowed.as_ref()?.slot.as_deref()?));
        let act = match reopened.or(refused.filter(|&slot| is_complete || sheet.belief(slot).firm().is_none())) {
            Some(slot) => grounding::request(sheet.belief(slot)),
            None if is_complete => sheet.read_back(ActType::Submit, Status::Confirmed),
            None => return None,
        };
        Some(Utterance { act, manner: Manner::Plain })
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let sheet = Sheet::new(domain, state);
        let plans = sheet.sensible();
        let acts: Vec<Act> = plans.iter().map(|&plan| sheet.act(plan)).collect();
        let describer = Describer::new(&self.layout, &sheet);
        let mut choices = describer.start();
        plans.iter().zip(&acts).for_each(|(&plan, act)| describer.add(&mut choices, plan, act));
        let is_shaky =
            |plan: &Plan| matches!(*plan, Plan::Confirm(slot) if (0.4..0.8).contains(&lead(sheet.belief(slot))));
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
