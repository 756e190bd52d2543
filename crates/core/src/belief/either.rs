//! Keeps this or that one whole value of its slot, whichever part of it is offered, denied or asked for.

use std::borrow::Cow;

use super::{Belief, Heard, Mention, Reading, Stance};
use crate::act::{Act, Text};
use crate::domain::{Domain, OR, Slot};

/// Each search slot for which this or that may be wanted, with its number and the likeliest such value.
fn believed<'a>(domain: &'a Domain, belief: &'a Belief) -> impl Iterator<Item = (usize, &'a Slot, &'a Text)> {
    domain.constraints().iter().zip(&belief.slots).enumerate().filter_map(|(index, (slot, belief))| {
        let (value, _) = belief.constraints().next().filter(|(value, _)| value.contains(OR))?;
        Some((index, slot, value))
    })
}

/// To describe a row in the north is to repeat "north or south", as "garden, parking" repeats "parking".
pub fn repeat_in(domain: &Domain, belief: &Belief, described: &mut Cow<'_, Act>) {
    for (slot, belief) in domain.constraints().iter().zip(&belief.slots) {
        let Some((value, _)) = belief.constraints().next() else { continue };
        let meets = |told: &str| {
            let options = domain.options(slot, value);
            domain.values_in(slot, told).iter().any(|held| options.contains(&held.as_str()))
        };
        let may_differ = value.contains(OR) || domain.attributes[slot.attribute].is_list;
        if may_differ && described.value_of(&slot.name).is_some_and(meets) {
            described.to_mut().restate(&slot.name, value);
        }
    }
}

/// "Not the north" leaves the south of "north or south", and "is it in the north?" leaves both.
pub fn complete(domain: &Domain, belief: &Belief, heard: &mut Heard) {
    for (index, slot, value) in believed(domain, belief) {
        let options = domain.options(slot, value);
        let complete = |reading: &mut Reading| {
            for check in reading.mentions.iter_mut().filter(|it| it.slot == index && it.stance == Stance::Checked) {
                if options.contains(&check.value.as_str()) {
                    check.value.clone_from(value);
                }
            }
            let is_denied = |option: &&str| {
                reading.mentions.iter().any(|it| it.slot == index && it.stance == Stance::Denied && it.value == *option)
            };
            if !options.iter().any(is_denied) || reading.wanted().any(|wanted| wanted.slot == index) {
                return;
            }
            let rest = domain.either(slot, options.iter().copied().filter(|option| !is_denied(option)));
            reading.mentions.push(match rest.filter(|_| belief.slots[index].firm().is_some()) {
                Some(rest) => Mention { slot: index, value: rest, stance: Stance::Given },
                None => Mention { slot: index, value: value.clone(), stance: Stance::Denied },
            });
        };
        heard.readings.iter_mut().chain(&mut heard.words).for_each(complete);
    }
}
