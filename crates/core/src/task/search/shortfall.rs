//! What an offer lacks of the caller's firm wishes, which they must be told.

use super::memory::Offer;
use crate::act::{Act, ActType, Item};
use crate::belief::weight_of;
use crate::domain::Domain;
use crate::task::State;

/// The wishes that the row offered by `act` does not meet. A row asked for by name is what was wanted.
pub fn shortfall(domain: &Domain, state: &State, act: &Act) -> Vec<Item> {
    let offered = || {
        let key = domain.key_slot().filter(|_| act.kind == ActType::Offer)?;
        let name = act.value_of(&domain.slots[key].name)?;
        let told = act.stated().skip(1).map(|(attribute, value)| (attribute.into(), value.into())).collect();
        let is_named = state.belief.slots.get(key)?.probability(name) > 0.5;
        Offer { name: name.into(), told, taken_up: 0.0 }.row(domain).filter(|_| !is_named)
    };
    let Some(row) = offered() else { return Vec::new() };
    let lacking = domain.constraints().iter().zip(&state.belief.slots).filter_map(|(slot, belief)| {
        let held = domain.catalog.value(row, slot.attribute);
        let item = |value| Item::new(slot.name.clone(), value);
        match belief.firm() {
            Some(wanted) => (!domain.row_meets(row, slot, wanted)).then(|| item(wanted.clone())),
            None => held.filter(|held| weight_of(&belief.denied, held) > 0.5).map(|held| item(held.clone()).negate()),
        }
    });
    let mut lacking = lacking.collect();
    domain.write_comparisons(&mut lacking);
    lacking
}
