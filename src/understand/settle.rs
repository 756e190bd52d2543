//! Reads acts against what the system just said, and writes each meaning in one way so that equal ones merge.

use super::Context;
use super::mention::Setting;
use crate::act::{Act, ActType, DONTCARE, Item};
use crate::domain::Slot;

/// The acts with what the context settles, in their usual form.
pub fn settle(mut acts: Vec<Act>, context: &Context<'_>, setting: &Setting<'_>) -> Vec<Act> {
    let said = context.said;
    let asked_field =
        setting.domain.slots.iter().find(|slot| Some(slot.attribute) == setting.asked && slot.field().is_some());
    let is_optional =
        said.kind == ActType::Request && asked_field.and_then(Slot::field).is_some_and(|field| field.optional);
    acts.retain(|act| act.kind != ActType::Null);
    let is_alone = acts.iter().all(|act| act.kind == acts[0].kind);
    let names_asked = said.asked_slot().is_some_and(|asked| acts.iter().any(|act| act.value_of(asked).is_some()));
    let has_values = acts.iter().any(|act| act.stated().next().is_some());
    let is_closing = acts.iter().any(|act| matches!(act.kind, ActType::Bye | ActType::Thankyou));
    let asked_truths = setting
        .asked
        .filter(|_| said.kind != ActType::Confirm && !names_asked)
        .and_then(|attribute| Some((&setting.domain.attributes[attribute].name, setting.lexicon.truths(attribute)?)));

    acts.retain_mut(|act| {
        // Within a form, "book it" only agrees.
        if act.kind == ActType::Submit && context.in_form {
            act.kind = ActType::Ack;
        }
        if act.kind == ActType::Ack && said.kind == ActType::Confirm && (is_alone || is_closing) {
            act.kind = ActType::Affirm;
        }
        match (&act.kind, &mut act.items[..], asked_truths) {
            (ActType::Ack, [], _) => return is_alone,
            (ActType::Affirm | ActType::Negate, [], Some((slot, [yes, no]))) => {
                let value = if act.kind == ActType::Affirm { yes } else { no };
                *act = Act::new(ActType::Inform, [Item::new(slot.clone(), value.clone())]);
            }
            (ActType::Negate, [], None) if is_optional && !has_values => {
                *act = Act::new(ActType::Inform, asked_field.map(|slot| Item::new(slot.name.clone(), DONTCARE)));
            }
            // "The time is wrong."
            (ActType::Deny, [Item { slot: Some(slot), value: value @ None, .. }], _) => match said.value_of(slot) {
                Some(stated) => *value = Some(stated.into()),
                None => act.kind = ActType::Request,
            },
            // "Any" beside a value is a manner of speaking, unless it answers a question that the value does not.
            (ActType::Inform, [Item { slot: slot @ None, value: Some(value), .. }], _) if *value == DONTCARE => {
                *slot = asked_field.map(|field| field.name.clone());
                return !names_asked && (setting.asked.is_some() || !has_values);
            }
            (ActType::Submit, ..) => return setting.domain.fields().next().is_some(),
            _ => {}
        }
        true
    });
    merge(acts, setting)
}

/// One act of each kind, with constraints carried by the act that they go with: "no, Thai" is `negate(food=thai)`.
fn merge(acts: Vec<Act>, setting: &Setting<'_>) -> Vec<Act> {
    let mut merged: Vec<Act> = Vec::with_capacity(acts.len());
    let mut given: Vec<Item> = Vec::new();
    for mut act in acts {
        if matches!(act.kind, ActType::Inform | ActType::Hello | ActType::Affirm | ActType::Negate | ActType::Reqalts) {
            given.append(&mut act.items);
        }
        // Only the first item of a `deny` is denied, so two of them stay apart.
        match merged.iter_mut().find(|known| known.kind == act.kind && (act.kind != ActType::Deny || **known == act)) {
            _ if act.kind == ActType::Inform => {}
            Some(known) if act.kind != ActType::Deny => known.items.append(&mut act.items),
            Some(_) => {}
            None => merged.push(act),
        }
    }
    let order = |item: &Item| setting.domain.attributes.iter().position(|one| Some(&one.name) == item.slot.as_ref());
    let tidy = |items: &mut Vec<Item>| {
        items.sort_by(|a, b| (a.value.is_none(), order(a), a).cmp(&(b.value.is_none(), order(b), b)));
        items.dedup();
    };
    tidy(&mut given);

    let key = setting.domain.key_slot().map(|slot| &setting.domain.slots[slot].name);
    if let Some(request) = merged.iter_mut().find(|act| act.kind == ActType::Request) {
        request.items.extend(given.extract_if(.., |item| !item.negated && key.is_some() && item.slot.as_ref() == key));
    }
    merged.iter_mut().filter(|act| act.kind != ActType::Deny).for_each(|act| tidy(&mut act.items));
    merged.sort();
    if !given.is_empty() {
        let carriers = [ActType::Deny, ActType::Reqalts, ActType::Negate, ActType::Affirm];
        let can_carry = |act: &Act| act.kind != ActType::Deny || !act.items.is_empty();
        match carriers.iter().find_map(|kind| merged.iter().position(|act| act.kind == *kind && can_carry(act))) {
            Some(carrier) => merged[carrier].items.append(&mut given),
            None => merged.insert(0, Act::new(ActType::Inform, given)),
        }
    }
    merged
}
