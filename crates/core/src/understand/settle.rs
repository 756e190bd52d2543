//! Reads acts against what the system just said, and writes each meaning in one way so that equal ones merge.

use super::Context;
use super::form::Cues;
use super::mention::Setting;
use super::words::Word;
use crate::act::{Act, ActType, DONTCARE, Item, Op};
use crate::domain::{Domain, FieldType};

/// The acts with what the context settles, in their usual form.
pub fn settle(mut acts: Vec<Act>, context: &Context<'_>, setting: &Setting<'_>) -> Vec<Act> {
    acts.retain(|act| act.kind != ActType::Null);
    for act in &mut acts {
        match act.kind {
            // Within a form, "book it" only agrees, and "how about Friday" turns no offer down.
            ActType::Submit if context.in_form => act.kind = ActType::Ack,
            ActType::Reqalts if context.in_form && !act.items.is_empty() => act.kind = ActType::Inform,
            // "How about Greek" in place of Thai leaves the Thai offer open to come back to.
            ActType::Reqalts if changes_wish(act, context, setting.domain) => act.kind = ActType::Inform,
            ActType::Deny => name_denied_value(act, context.said),
            _ => {}
        }
    }
    settle_agreement(&mut acts, context.said);
    keep_offer(&mut acts, context.said);
    // "Can you help me book it?" asks for no instructions.
    if acts.iter().any(|act| act.kind == ActType::Submit || act.stated().any(|(_, value)| value != DONTCARE)) {
        acts.retain(|act| act.kind != ActType::Help);
    }
    settle_answers(&mut acts, context, setting);
    refuse_both(&mut acts, context.said, setting.domain);
    acts.iter_mut().flat_map(|act| &mut act.items).for_each(|item| write_limit(item, setting.domain));
    let mut acts = merge(acts, setting);
    acts.iter_mut().for_each(|act| setting.domain.write_comparisons(&mut act.items));
    acts
}

fn changes_wish(act: &Act, context: &Context<'_>, domain: &Domain) -> bool {
    let believed = |slot: &str| context.belief?.slots[domain.slot_index(slot)?].firm();
    act.stated().any(|(slot, value)| believed(slot).is_some_and(|wish| wish != value && wish != DONTCARE))
}

/// "No thanks, just the phone number" is still about the offer.
fn keep_offer(acts: &mut Vec<Act>, said: &Act) {
    let asks = acts.iter().any(|act| act.kind == ActType::Request);
    let is_about_offer = |act: &Act| act.kind != ActType::Reqalts && act.stated().all(|(_, value)| value == DONTCARE);
    if matches!(said.kind, ActType::Offer | ActType::Inform) && asks && acts.iter().all(is_about_offer) {
        acts.retain(|act| act.kind != ActType::Negate);
    }
}

/// "Neither" denies both values of a field that the caller was asked to choose between.
fn refuse_both(acts: &mut Vec<Act>, said: &Act, domain: &Domain) {
    let is_choice = said.kind == ActType::Select && said.stated().all(|(slot, _)| domain.is_field(slot));
    if is_choice && !acts.is_empty() && acts.iter().all(|act| *act == Act::bare(ActType::Negate)) {
        *acts = said.items.iter().map(|item| Act::new(ActType::Deny, [item.clone()])).collect();
    }
}

/// A field's value that is only a limit comes with its sign in front.
fn write_limit(item: &mut Item, domain: &Domain) {
    let Some((op, limit)) = item.value.as_deref().and_then(Op::split) else { return };
    let field = item.slot.as_deref().and_then(|slot| domain.field_named(slot));
    if field.is_some_and(|field| matches!(field.kind, FieldType::Date | FieldType::Time | FieldType::Number)) {
        *item = Item { op: Some(op), value: Some(limit.into()), ..item.clone() };
    }
}

/// At a form's read-back, "yes, except the address" and "ok, wait" must not submit it.
pub fn heed_hedges(acts: &mut Vec<Act>, words: &[Word], cues: &Cues, context: &Context<'_>) {
    if !context.in_form || context.said.kind != ActType::Confirm {
        return;
    }
    let adds_nothing = |act: &Act| act.stated().all(|(slot, value)| context.said.value_of(slot) == Some(value));
    let is_plain_yes = |act: &Act| act.kind == ActType::Affirm && adds_nothing(act);
    if words.iter().any(|word| cues.objections.holds(word)) {
        acts.iter_mut().filter(|act| is_plain_yes(act)).for_each(|act| *act = Act::bare(ActType::Negate));
    } else if words.iter().any(|word| cues.hesitations.holds(word)) {
        acts.retain(|act| !is_plain_yes(act));
    }
}

/// "The time is wrong" denies the time that was read back, or else asks to go back to it.
fn name_denied_value(act: &mut Act, said: &Act) {
    if let [Item { slot: Some(slot), value: value @ None, .. }] = &mut act.items[..] {
        match said.value_of(slot) {
            Some(stated) => *value = Some(stated.into()),
            None => act.kind = ActType::Request,
        }
    }
}

/// "OK" is a yes to a confirmation, and mere politeness beside anything else. With a no, a yes confirms nothing.
fn settle_agreement(acts: &mut Vec<Act>, said: &Act) {
    let is_only = |kinds: &[ActType]| acts.iter().all(|act| kinds.contains(&act.kind));
    if said.kind == ActType::Confirm && is_only(&[ActType::Ack, ActType::Thankyou, ActType::Bye]) {
        acts.iter_mut().filter(|act| act.kind == ActType::Ack).for_each(|act| act.kind = ActType::Affirm);
    } else if !is_only(&[ActType::Ack]) {
        acts.retain(|act| act.kind != ActType::Ack);
    }
    if acts.iter().any(|act| act.kind == ActType::Negate) {
        acts.retain(|act| act.kind != ActType::Affirm || !act.items.is_empty());
    }
}

/// Makes "yes", "no" and "any" answers to the slot that was asked for, unless the sentence gives it a value.
fn settle_answers(acts: &mut Vec<Act>, context: &Context<'_>, setting: &Setting<'_>) {
    let said = context.said;
    let asked = setting.domain.slots.iter().find(|slot| Some(slot.attribute) == setting.asked);
    let gives = |act: &Act, slot: &str| act.value_of(slot).is_some() && (act.kind != ActType::Deny || context.in_form);
    let is_answered = asked.is_some_and(|slot| acts.iter().any(|act| gives(act, &slot.name)));
    // A "no" before a value that the caller has not given yet corrects nothing.
    let is_new = |(slot, _): (&str, &str)| {
        let slot = context.belief.zip(setting.domain.slot_index(slot));
        slot.is_some_and(|(belief, slot)| belief.slots[slot].constraints().next().is_none())
    };
    let declines = said.kind == ActType::Request
        && acts.iter().all(|act| !matches!(act.kind, ActType::Deny | ActType::Bye) && act.stated().all(is_new));
    let has_values = acts.iter().any(|act| act.stated().next().is_some());
    let open = asked.filter(|_| !is_answered && said.kind != ActType::Confirm);
    let answer = |is_yes: bool| {
        let slot = open?;
        let value = match setting.lexicon.truths(slot.attribute) {
            // "Do you need parking?" "No" rules nothing out.
            Some(_) if !is_yes && slot.field().is_none() => DONTCARE,
            Some([yes, no]) => (if is_yes { yes } else { no }).as_str(),
            // "Any area in mind?" "No."
            None if setting.domain.constraints().iter().any(|it| it.name == slot.name) && !context.in_form => {
                (!is_yes && declines).then_some(DONTCARE)?
            }
            None => (!is_yes && !has_values && slot.field()?.optional).then_some(DONTCARE)?,
        };
        Some(Act::inform(slot.name.clone(), value))
    };
    acts.retain_mut(|act| match (&act.kind, &mut act.items[..]) {
        (ActType::Affirm | ActType::Negate, []) => {
            if let Some(answer) = answer(act.kind == ActType::Affirm) {
                *act = answer;
            }
            true
        }
        // "Any" beside a value is a manner of speaking, unless it answers a question that the value does not.
        (ActType::Inform, [Item { slot: slot @ None, value: Some(value), .. }]) if *value == DONTCARE => {
            *slot = asked.filter(|slot| slot.field().is_some()).map(|field| field.name.clone());
            !is_answered && (asked.is_some() || !has_values)
        }
        _ => true,
    });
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
