//! Makes each bound that is heard or said a whole value of its slot, so that the tracker treats it like any other.

use std::borrow::Cow;

use super::{Belief, Cue, Heard, Mention, Reading, SlotBelief, Stance, either};
use crate::act::{Act, ActType};
use crate::domain::{Bound, Domain, Interval, OR, Slot};

/// The system's act in the belief's terms. To offer the 09:15 is to repeat "at or after 09:00", and not to contradict it.
pub fn as_believed<'a>(domain: &Domain, belief: &Belief, said: &'a Act) -> Cow<'a, Act> {
    let mut said = domain.read_comparisons(said);
    if !describes_a_row(&said) {
        return said;
    }
    either::repeat_in(domain, belief, &mut said);
    for (slot, belief) in domain.slots.iter().zip(&belief.slots).filter(|(slot, _)| slot.measure.is_some()) {
        let size = said.value_of(&slot.name).and_then(|told| domain.interval_told(slot, told)?.exact());
        let is_met = |value: &str| slot.interval(value).zip(size).is_some_and(|(wanted, size)| wanted.admits(size));
        if let Some((value, _)) = belief.constraints().find(|(value, _)| is_met(value)) {
            said.to_mut().restate(&slot.name, value);
        }
    }
    said
}

fn describes_a_row(said: &Act) -> bool {
    matches!(said.kind, ActType::Offer | ActType::Inform)
}

/// Whether a caller who wants `wanted` disagrees with what was `read` to them. To add the other bound is to agree.
pub fn contradicts(domain: &Domain, slot: &Slot, read: &str, wanted: &str) -> bool {
    let Some((read, wanted)) = domain.interval_told(slot, read).zip(slot.interval(wanted)) else {
        return read != wanted && (slot.field().is_some() || wanted.split(OR).all(|option| option != read));
    };
    match read.exact() {
        Some(size) => !wanted.admits(size),
        None => read.bounds().any(|bound| read.updated(wanted).bounds().all(|kept| kept != bound)),
    }
}

/// Completes what each reading says of one side of a typed slot with what is believed of the other.
pub fn complete(domain: &Domain, belief: &Belief, heard: &mut Heard, said: &Act) {
    for (index, slot) in domain.slots.iter().enumerate().filter(|(_, slot)| slot.measure.is_some()) {
        let earlier = Earlier { index, slot, belief: &belief.slots[index], said };
        heard.readings.iter_mut().chain(&mut heard.words).for_each(|reading| earlier.complete(reading));
    }
}

/// What stood about one typed slot before the turn.
struct Earlier<'a> {
    index: usize,
    slot: &'a Slot,
    belief: &'a SlotBelief,
    said: &'a Act,
}

impl Earlier<'_> {
    fn complete(&self, reading: &mut Reading) {
        let Some((value, _)) = self.belief.constraints().next() else { return };
        let Some(believed) = self.slot.bounds(value) else { return };
        let mut rest = Some(believed);
        for denial in reading.mentions.iter_mut().filter(|it| it.slot == self.index && it.stance == Stance::Denied) {
            let Some(denied) = self.slot.interval(&denial.value) else { continue };
            let is_denied = |bound| self.denies(denied, bound);
            if believed.bounds().any(is_denied) {
                rest = rest.and_then(|rest| rest.without(is_denied));
                denial.value.clone_from(value);
            }
        }
        let Some(rest) = rest.filter(|_| self.belief.firm().is_some()) else { return };

        if rest != believed && reading.wanted().all(|wanted| wanted.slot != self.index) {
            return reading.mentions.push(Mention { slot: self.index, value: rest.text(), stance: Stance::Given });
        }
        // "At least 900?" "No, at most 1,400" leaves nothing of what was read back, and nor does a choice of the other.
        let is_refused = match self.said.kind {
            ActType::Select => true,
            ActType::Confirm | ActType::Confreq => reading.has(Cue::Negate) && believed.bounds().count() == 1,
            _ => false,
        };
        if is_refused && self.said.value_of(&self.slot.name).is_some() {
            return;
        }
        for wanted in reading.mentions.iter_mut().filter(|it| it.slot == self.index && it.stance != Stance::Denied) {
            if let Some(newer) = self.slot.bounds(&wanted.value) {
                wanted.value = rest.updated(newer).text();
            }
        }
    }

    /// A bare "not 1,400" takes back a bound of 1,400, unless it answers an offer.
    fn denies(&self, denied: Interval, bound: Bound) -> bool {
        match denied.exact() {
            Some(size) => size == bound.size && !describes_a_row(self.said),
            None => denied.bounds().any(|denied| denied == bound),
        }
    }
}
