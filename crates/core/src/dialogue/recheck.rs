//! What was allowed when it was heard may be so no longer: the domain is reloaded, midnight passes, or the day changes
//! under a time. Every turn checks again, so nothing is read back or submitted that would now be refused.

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{AmbiguousOffset, TimeZone};

use crate::act::{Act, Item};
use crate::domain::{Domain, Field, FieldType, Manner};
use crate::task::{State, Utterance};

/// Drops an offer that has left the catalog, with every yes that was said to it.
pub fn offer(domain: &Domain, state: &mut State) -> Option<Manner> {
    state.memory.search().offer.as_ref().filter(|offer| offer.row(domain).is_none())?;
    state.memory.close_form();
    state.memory.search_mut().offer.take().map(|gone| Manner::Gone(gone.name))
}

/// Drops the first value that its field no longer allows, and asks for another.
pub fn fields(domain: &Domain, state: &mut State, zone: &TimeZone, now: Timestamp) -> Option<Utterance> {
    let today = zone.to_datetime(now).date();
    let value = |slot: usize| state.belief.slots[slot].firm();
    // A time belongs to the last date before it in the form, or else to the first after it.
    let day_of = |time: usize| {
        let dates = || domain.fields().filter(|(_, field)| field.kind == FieldType::Date).map(|(slot, _)| slot);
        value(dates().filter(|&slot| slot < time).last().or_else(|| dates().next())?)?.parse::<Date>().ok()
    };
    let is_skipped_by_the_clocks = |slot: usize, time: &str| {
        let moment = day_of(slot).zip(time.parse::<Time>().ok()).map(|(day, time)| day.to_datetime(time));
        moment.is_some_and(|moment| matches!(zone.to_ambiguous_timestamp(moment).offset(), AmbiguousOffset::Gap { .. }))
    };
    // Written dates and times sort as text. A time on a later day follows any time on an earlier one.
    let follows = |slot: usize, own: &str, earlier: usize| {
        value(earlier).is_none_or(|other| (day_of(slot), own) > (day_of(earlier), other.as_str()))
    };
    let is_out_of_order = |slot: usize, field: &Field, own: &str| {
        field.after.is_some_and(|earlier| match field.kind {
            FieldType::Time => !follows(slot, own, earlier),
            _ => value(earlier).is_some_and(|other| own <= other.as_str()),
        })
    };
    let (slot, refused) = domain.fields().find_map(|(slot, field)| {
        let is_refused = |value: &str| {
            !field.allows(value, today)
                || is_out_of_order(slot, field, value)
                || field.kind == FieldType::Time && is_skipped_by_the_clocks(slot, value)
        };
        Some((slot, value(slot).filter(|value| is_refused(value))?.clone()))
    })?;
    let belief = &mut state.belief.slots[slot];
    belief.set(None);
    state.memory.forget_assent(&belief.slot);
    Some(Utterance {
        act: Act::request(belief.slot.clone()),
        manner: Manner::Disallowed(Item::new(belief.slot.clone(), refused)),
    })
}
