//! Finding the caller a row of a catalog.

pub mod browsing;
mod features;
mod lookup;
mod memory;
mod odds;
mod plan;
pub mod remarks;
mod shortfall;
mod survey;

pub use memory::{Offer, SearchMemory};
pub(super) use shortfall::shortfall;

use self::features::Describer;
use self::plan::Plan;
use self::survey::Survey;
use super::{Menu, State, Task, Utterance};
use crate::act::Act;
use crate::belief::Heard;
use crate::domain::{Domain, Manner};
use crate::policy::{Choices, Layout};

pub struct Search {
    layout: Layout,
}

impl Default for Search {
    fn default() -> Self {
        Self { layout: features::layout() }
    }
}

impl Search {
    fn only(&self, survey: &Survey<'_>, plan: Plan, act: &Act) -> Choices {
        let describer = Describer::new(&self.layout, survey);
        let mut choices = describer.start();
        describer.add(&mut choices, plan, act);
        choices
    }
}

impl Task for Search {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_said(&self, domain: &Domain, state: &mut State) {
        state.memory.search_mut().note_said(domain, &state.said);
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        state.memory.search_mut().note_heard(domain, &state.said, heard);
        if domain.is_lookup() && !state.memory.is_booking() {
            lookup::note_heard(domain, state, heard);
        }
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        let survey = heard.browse().map(|_| Survey::new(domain, state))?;
        Some(Utterance { act: browsing::plan(&survey, heard)?.act(&survey), manner: Manner::Plain })
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let survey = Survey::new(domain, state);
        let describer = Describer::new(&self.layout, &survey);
        let plans = plan::sensible(&survey);
        let acts: Vec<Act> = plans.iter().map(|plan| plan.act(&survey)).collect();
        let mut choices = describer.start();
        plans.iter().zip(&acts).for_each(|(&plan, act)| describer.add(&mut choices, plan, act));
        Menu { acts, choices, preferred: plan::by_rules(&survey, &plans) }
    }

    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices {
        self.only(&Survey::new(domain, state), Plan::Scripted, act)
    }

    fn describe(&self, domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        let survey = Survey::new(domain, state);
        Some(self.only(&survey, Plan::behind(&survey, act)?, act))
    }

    /// A caller who left with neither an offer nor word that nothing matches was failed. Beyond that
    /// nothing is known: goodbye after a wrong offer sounds like goodbye after a right one.
    fn verdict(&self, state: &State) -> Option<bool> {
        (state.memory.search().offers == 0 && state.memory.search().canthelps == 0).then_some(false)
    }
}
