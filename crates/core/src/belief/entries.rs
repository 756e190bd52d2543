//! The entries that the belief holds for a group, and which of them a caller's act is about.

use std::borrow::Cow;

use super::Belief;
use crate::act::{Act, ActType, Item, Text};
use crate::domain::{DONE, Domain, Group, MORE, Place};

/// A value this likely makes an entry, which is then asked about rather than lost.
const ENTRY_BEGINS: f32 = 0.3;

impl Belief {
    /// Whether the caller has given anything for an entry. A default does not count.
    pub fn has_entry(&self, domain: &Domain, group: &Group, number: usize) -> bool {
        group.entry(number).any(|slot| {
            let default = domain.slots[slot].field().and_then(|field| field.default.as_ref());
            self.slots[slot].constraints().any(|(value, p)| *p > ENTRY_BEGINS && Some(value) != default)
        })
    }

    /// How many entries a group has. Its form leaves no gaps between them.
    pub fn entries(&self, domain: &Domain, group: &Group) -> usize {
        (1..=group.max).take_while(|&number| self.has_entry(domain, group, number)).count()
    }

    /// The acts with a number for each member of a group that has none, and with a yes or a no to "another?" spelt out.
    pub fn numbered<'a>(&self, domain: &Domain, said: &Act, acts: &'a [Act]) -> Cow<'a, [Act]> {
        let mut acts = Cow::Borrowed(acts);
        let asked = said.asked_slot().map_or(Place::Alone, |slot| domain.place_of(slot));
        for index in 0..domain.groups.len() {
            self.number_group(domain, index, asked, acts.to_mut());
        }
        acts
    }

    fn number_group(&self, domain: &Domain, index: usize, asked: Place, acts: &mut [Act]) {
        let group = &domain.groups[index];
        let count = self.entries(domain, group);
        let place = |item: &Item| item.slot.as_deref().map_or(Place::Alone, |slot| domain.place_of(slot));
        let is_invited = asked == Place::List { group: index };
        let mut present = match asked {
            Place::Entry { group, number, .. } if group == index => Some(number),
            _ => None,
        };
        let mut is_about_group = false;
        let is_detail = |item: &Item| {
            let is_count = |member| Some(member) == group.count;
            matches!(place(item), Place::Pattern { group, member } if group == index && !is_count(member))
        };
        // "Three" after "another?" is no new entry: it says how many of the last.
        let begins_entry = is_invited
            && acts.iter().any(|act| {
                act.kind != ActType::Deny && act.items.iter().any(|it| it.stated().is_some() && is_detail(it))
            });
        for act in acts.iter_mut() {
            for (position, item) in act.items.iter_mut().enumerate() {
                match place(item) {
                    Place::Entry { group, number, .. } if group == index => present = Some(number),
                    Place::List { group } if group == index => {}
                    Place::Pattern { group: of, member } if of == index => {
                        let is_denied = item.negated || act.kind == ActType::Deny && position == 0;
                        let holds = |&number: &usize| {
                            is_denied && self.slots[group.slot(number, member)].firm() == item.value.as_ref()
                        };
                        let holder = present.filter(holds).or_else(|| (1..=count).rfind(holds));
                        let number = holder.or(present).unwrap_or(if begins_entry { count + 1 } else { count.max(1) });
                        present = Some(number);
                        if number > group.max {
                            *item = Item::new(group.name.clone(), MORE);
                        } else {
                            item.slot = Some(domain.slots[group.slot(number, member)].name.clone());
                        }
                    }
                    _ => continue,
                }
                is_about_group = true;
            }
        }
        if !is_invited || is_about_group {
            return;
        }
        // A caller who goes on to something else has no more.
        let answer = |act: &Act| match act.kind {
            ActType::Affirm if act.items.is_empty() => Some(MORE),
            ActType::Negate if act.items.is_empty() => Some(DONE),
            ActType::Affirm | ActType::Negate | ActType::Inform => act.stated().next().map(|_| DONE),
            _ => None,
        };
        if let Some((answer, act)) = acts.iter_mut().find_map(|act| Some((answer(act)?, act))) {
            act.kind = ActType::Inform;
            act.items.push(Item::new(Text::clone(&group.name), answer));
        }
    }
}
