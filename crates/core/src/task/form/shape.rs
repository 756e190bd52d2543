//! Which of a form's slots apply now, by their conditions and by the entries that its groups have.

use super::FormMemory;
use crate::act::{DONTCARE, Item, Text};
use crate::belief::{Belief, Heard, SlotBelief, Stance};
use crate::domain::{Condition, DONE, Domain, Field, Group, MORE, Notice, Place};
use crate::task::Findings;
use crate::task::grounding::lead;

/// An optional slot is given up after this many questions.
const MOST_ASKS: u8 = 3;
/// A value this likely is checked rather than replaced by the default.
const RIVALS_DEFAULT: f32 = 0.12;

pub fn is_skipped(field: &Field, belief: &SlotBelief) -> bool {
    field.optional && belief.firm().is_none() && (belief.probability(DONTCARE) > 0.5 || belief.asked >= MOST_ASKS)
}

fn unmet<'a>(field: &'a Field, belief: &Belief) -> Option<&'a Condition> {
    field.unmet(|slot| belief.slots[slot].firm().map(Text::as_str))
}

fn list_says(group: &Group, belief: &Belief, value: &str) -> bool {
    belief.slots[group.list()].firm().is_some_and(|firm| firm == value)
}

/// The fields to fill. A group's own slot is among them for as long as "another?" is still to be asked.
pub fn applicable<'a>(
    domain: &'a Domain,
    belief: &'a Belief,
    findings: &'a Findings,
) -> impl Iterator<Item = (usize, &'a Field)> {
    let open_entries = |group: &Group| {
        let begun = belief.entries(domain, group) + usize::from(list_says(group, belief, MORE));
        begun.max(usize::from(!group.optional))
    };
    let open: Vec<usize> = domain.groups.iter().map(open_entries).collect();
    domain.fields().filter(move |(_, field)| {
        let is_present = match field.place {
            Place::Alone => true,
            Place::Pattern { .. } => false,
            Place::Entry { group, number, .. } => number <= open[group],
            Place::List { group } => {
                open[group] < domain.groups[group].max && !list_says(&domain.groups[group], belief, DONE)
            }
        };
        is_present && unmet(field, belief).is_none() && findings.meets(belief, &field.when_known)
    })
}

/// Brings the groups and the defaults into line with a turn, and notes what the caller must be told of it.
pub fn reshape(domain: &Domain, belief: &mut Belief, memory: &mut FormMemory, findings: &Findings, heard: &Heard) {
    memory.notices.clear();
    for group in &domain.groups {
        rearrange(domain, group, belief, memory, heard);
    }
    // In order, since one default may meet the condition of the next.
    for (slot, field) in domain.fields().filter(|(_, field)| field.default.is_some()) {
        let known = &belief.slots[slot];
        let is_refused = heard.top().disallowed.as_ref().is_some_and(|item| item.slot.as_ref() == Some(&known.slot));
        let is_untouched = !is_refused && known.asked == 0 && known.checked == 0 && known.denied.is_empty();
        if is_untouched
            && lead(known) < RIVALS_DEFAULT
            && applicable(domain, belief, findings).any(|(it, _)| it == slot)
        {
            belief.slots[slot].set(field.default.clone());
        }
    }
    set_aside(domain, belief, memory, heard);
}

/// Takes out the entries that the caller removed, closes the gaps, and settles whether more are to come.
fn rearrange(domain: &Domain, group: &Group, belief: &mut Belief, memory: &mut FormMemory, heard: &Heard) {
    let blank = |slot: usize| SlotBelief { slot: domain.slots[slot].name.clone(), ..SlotBelief::default() };
    let top = heard.top();
    let about_list = || top.mentions.iter().filter(|mention| top.score > 0.5 && mention.slot == group.list());
    // A value that was known before the call is the first entry's.
    for member in 0..group.width {
        let known = std::mem::replace(&mut belief.slots[group.pattern(member)], blank(group.pattern(member)));
        let first = &mut belief.slots[group.slot(1, member)];
        if first.values.is_empty() {
            first.values = known.values;
        }
    }
    let removed = about_list().filter(|it| it.stance == Stance::Denied).filter_map(|it| it.value.parse().ok());
    let mut has_lost_entry = false;
    for number in removed {
        has_lost_entry |= belief.has_entry(domain, group, number);
        group.entry(number).for_each(|slot| belief.slots[slot] = blank(slot));
    }
    let mut count = 0;
    let mut has_moved = false;
    for number in 1..=group.max {
        if !belief.has_entry(domain, group, number) {
            continue;
        }
        count += 1;
        for (from, to) in group.entry(number).zip(group.entry(count)).filter(|(from, to)| from != to) {
            let moved = std::mem::replace(&mut belief.slots[from], blank(from));
            belief.slots[to] = SlotBelief { slot: domain.slots[to].name.clone(), ..moved };
            has_moved = true;
        }
    }
    if has_lost_entry || has_moved {
        (group.slot(1, 0)..group.list()).for_each(|slot| memory.forget(&domain.slots[slot].name));
    }
    memory.notices.extend(has_lost_entry.then(|| Notice::Removed(group.name.clone())));

    let asks_for_more = about_list().any(|it| it.stance != Stance::Denied && it.value == MORE);
    let is_full = count == group.max;
    memory.notices.extend((asks_for_more && is_full).then(|| Notice::Full(group.name.clone())));
    let had = memory.replace_entries(&group.name, count);
    let is_still_wanted = asks_for_more || count <= had && about_list().next().is_none();
    let list = &mut belief.slots[group.list()];
    let stands = |value: &&Text| *value == DONE || *value == MORE && is_still_wanted && !is_full;
    list.set(list.firm().filter(stands).cloned());
    list.denied.clear();
}

/// A value whose condition has failed is kept, in case the caller changes their mind, and they are told so once.
fn set_aside(domain: &Domain, belief: &Belief, memory: &mut FormMemory, heard: &Heard) {
    let told = std::mem::take(&mut memory.set_aside);
    for (slot, field) in domain.fields().filter(|(_, field)| !matches!(field.place, Place::List { .. })) {
        let Some(condition) = unmet(field, belief) else { continue };
        let known = &belief.slots[slot];
        let decider = &belief.slots[condition.slot];
        let is_decided =
            decider.firm().is_some() || domain.slots[condition.slot].field().is_some_and(|it| is_skipped(it, decider));
        let is_given_now = heard.top().wanted().any(|wanted| wanted.slot == slot);
        if !is_decided || known.firm().is_none_or(|value| !is_given_now && Some(value) == field.default.as_ref()) {
            continue;
        }
        memory.set_aside.push(known.slot.clone());
        let name = match field.place {
            Place::Entry { group, .. }
                if domain.slots[domain.groups[group].list()]
                    .field()
                    .is_some_and(|list| unmet(list, belief).is_some()) =>
            {
                &domain.groups[group].name
            }
            _ => &known.slot,
        };
        let because = Item { value: decider.firm().cloned(), ..Item::bare(decider.slot.clone()) };
        let notice = Notice::Unneeded { slot: name.clone(), because };
        if (is_given_now || !told.contains(&known.slot)) && !memory.notices.contains(&notice) {
            memory.notices.push(notice);
        }
    }
}
