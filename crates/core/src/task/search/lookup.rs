//! A table that is searched only by its key, such as orders. A caller hears of the row that they name, and no other.

use super::plan::{Plan, WORTH_ANSWERING};
use super::survey::Survey;
use crate::belief::Heard;
use crate::domain::Domain;
use crate::task::State;
use crate::task::grounding::lead;

/// The key is the only slot of the search.
const KEY: usize = 0;
/// A key less sure than this is checked before its row is read out.
const SURE: f32 = 0.8;
const WORTH_CHECKING: f32 = 0.3;

/// The one thing to do. It is never left to a policy, which would try the others.
pub fn plan(survey: &Survey<'_>) -> Plan {
    let certainty = lead(&survey.state.belief.slots[KEY]);
    match survey.named {
        Some(_) if (WORTH_CHECKING..SURE).contains(&certainty) => Plan::Confirm(KEY),
        Some(row) if certainty >= SURE && survey.pending() > WORTH_ANSWERING => Plan::Inform(row),
        Some(_) if certainty >= SURE && survey.standing.is_some() => Plan::Reqmore,
        Some(row) if certainty >= SURE => Plan::Offer(row),
        _ => Plan::RequestKey,
    }
}

/// Lets go of the row once the caller has turned to another, even to one that the table lacks.
pub fn note_heard(domain: &Domain, state: &mut State, heard: &Heard) {
    let key = &mut state.belief.slots[KEY];
    if heard.unmet.as_ref().is_some_and(|wish| wish.slot.as_ref() == Some(&domain.slots[KEY].name)) {
        key.set(None);
    }
    state.memory.search_mut().offer.take_if(|offer| key.probability(&offer.name) < SURE);
}
