//! Decides which entry each phrase is about, and writes what the phrases do to the entries as acts.

use std::collections::BTreeMap;

use compact_str::ToCompactString;

use super::phrases::{Phrase, Verb};
use crate::act::{Act, ActType, Item, Text};
use crate::belief::Belief;
use crate::domain::{DONE, Domain, MORE, Place};

#[derive(Clone, Default)]
struct Entry {
    /// By member, without the count.
    values: BTreeMap<usize, Text>,
    count: Option<u32>,
    /// Whether this sentence has spoken of it.
    is_touched: bool,
}

impl Entry {
    fn holds(&self, (member, value): &(usize, Text)) -> bool {
        self.values.get(member) == Some(value)
    }
}

/// The entries of each group, as the sentence so far has left them. Indices count from 0.
pub struct Order<'a> {
    domain: &'a Domain,
    said: &'a Act,
    asked: Place,
    entries: Vec<Vec<Entry>>,
    /// The group and the entry last spoken of.
    focus: Option<(usize, usize)>,
    given: BTreeMap<usize, Text>,
    denied: Vec<Item>,
}

impl<'a> Order<'a> {
    pub fn new(domain: &'a Domain, belief: &'a Belief, said: &'a Act) -> Self {
        let entries = domain.groups.iter().map(|group| {
            let entry = |number| {
                let firm = group
                    .entry(number)
                    .enumerate()
                    .filter_map(|(member, slot)| Some((member, belief.slots[slot].firm()?.clone())));
                let mut values: BTreeMap<usize, Text> = firm.collect();
                let count = group.count.and_then(|member| values.remove(&member)?.parse().ok());
                Entry { values, count, is_touched: false }
            };
            (1..=belief.entries(domain, group)).map(entry).collect()
        });
        let mut entries: Vec<Vec<Entry>> = entries.collect();
        let asked = said.asked_slot().map_or(Place::Alone, |slot| domain.place_of(slot));
        let mut focus = None;
        if let Place::Entry { group, number, .. } = asked {
            let list = &mut entries[group];
            list.resize(number.max(list.len()), Entry::default());
            focus = Some((group, number - 1));
        }
        Self { domain, said, asked, entries, focus, given: BTreeMap::new(), denied: Vec::new() }
    }

    pub fn present_group(&self) -> usize {
        match self.asked {
            Place::Entry { group, .. } | Place::List { group } | Place::Pattern { group, .. } => group,
            Place::Alone => self.entries.iter().position(|entries| !entries.is_empty()).unwrap_or(0),
        }
    }

    /// Whether "cancel that" is about an entry, and not about the call.
    pub fn is_about_one_entry(&self) -> bool {
        self.asked != Place::Alone && !self.entries[self.present_group()].is_empty()
    }

    /// Whether "that's all" ends a list. At a read-back it agrees.
    pub fn may_end(&self) -> bool {
        self.said.kind != ActType::Confirm
    }

    /// `None` if a phrase picks out no entry, or several.
    pub fn acts_for(mut self, mut phrases: Vec<Phrase>, is_enough: bool) -> Option<Vec<Act>> {
        if phrases.len() > 1 {
            phrases.iter_mut().filter(|phrase| phrase.has_article).for_each(|phrase| phrase.count = Some(1));
        }
        let mut rest = &phrases[..];
        loop {
            let is_replacement = |new: &Phrase, old: &Phrase| {
                new.group == old.group
                    && !new.is_definite
                    && new.ordinal.is_none()
                    && !matches!(new.verb, Verb::Remove | Verb::Not)
            };
            rest = match rest {
                [] => break,
                // "A veggie instead of the pepperoni", "not large, small", "change the pepperoni to a veggie"
                [new, old, after @ ..] if old.verb == Verb::Not && is_replacement(new, old) => {
                    match self.described(old)[..] {
                        [] => self.apply(new)?,
                        _ => self.fill(new, self.only(old)?),
                    }
                    after
                }
                [old, new, after @ ..]
                    if self.is_replaced(old) && is_replacement(new, old) && new.verb != Verb::Add =>
                {
                    self.fill(new, self.only(old)?);
                    after
                }
                [phrase, after @ ..] => {
                    self.apply(phrase)?;
                    after
                }
            };
        }
        if is_enough {
            // After an entry or a question of one group, it ends that group. Anywhere else it ends them all.
            let is_ended = |index: usize| self.asked == Place::Alone || index == self.present_group();
            let lists = self.domain.groups.iter().enumerate().filter(|(index, _)| is_ended(*index));
            let lists: Vec<usize> = lists.map(|(_, group)| group.list()).collect();
            self.given.extend(lists.into_iter().map(|list| (list, DONE.into())));
        }
        let given = self.given.into_iter().map(|(slot, value)| Item::new(self.domain.slots[slot].name.clone(), value));
        let inform = Some(Act::new(ActType::Inform, given)).filter(|act| !act.items.is_empty());
        Some(self.denied.into_iter().map(|item| Act::new(ActType::Deny, [item])).chain(inform).collect())
    }

    fn is_replaced(&self, phrase: &Phrase) -> bool {
        let picks_out =
            phrase.is_definite && phrase.count.is_none() || phrase.ordinal.is_some() && phrase.count.is_none();
        (phrase.verb == Verb::Not || phrase.verb == Verb::Change && picks_out) && !self.described(phrase).is_empty()
    }

    fn ranked(&self, phrase: &Phrase) -> Option<usize> {
        let length = self.entries[phrase.group].len();
        let ordinal = phrase.ordinal?;
        let index = if ordinal < 0 { length.checked_sub(1)? } else { ordinal as usize - 1 };
        (index < length).then_some(index)
    }

    /// The entries that have all the phrase's values.
    fn described(&self, phrase: &Phrase) -> Vec<usize> {
        let entries = &self.entries[phrase.group];
        let fits = |&index: &usize| phrase.values.iter().all(|value| entries[index].holds(value));
        (0..entries.len())
            .filter(fits)
            .filter(|&index| phrase.ordinal.is_none() || self.ranked(phrase) == Some(index))
            .collect()
    }

    /// The entry last spoken of, or else the last.
    fn present(&self, group: usize) -> Option<usize> {
        let focus = self.focus.filter(|focus| focus.0 == group).map(|focus| focus.1);
        focus.or(self.entries[group].len().checked_sub(1))
    }

    /// The one entry that is described. Of several that are alike, any will do.
    fn only(&self, phrase: &Phrase) -> Option<usize> {
        let entries = &self.entries[phrase.group];
        let found = self.described(phrase);
        let last = *found.last()?;
        if found.iter().all(|&index| entries[index].values == entries[last].values) {
            return Some(last);
        }
        self.present(phrase.group).filter(|_| phrase.values.is_empty() && self.asked != Place::Alone)
    }

    fn apply(&mut self, phrase: &Phrase) -> Option<()> {
        let group = &self.domain.groups[phrase.group];
        let length = self.entries[phrase.group].len();
        let is_bare = phrase.values.is_empty() && phrase.count.is_none_or(|count| count == 1 && phrase.has_article);
        match phrase.verb {
            Verb::Remove if phrase.is_every => {
                self.described(phrase).into_iter().for_each(|index| self.remove(phrase, index))
            }
            Verb::Remove => self.remove(phrase, self.only(phrase)?),
            Verb::Not if phrase.is_definite || phrase.ordinal.is_some() => self.remove(phrase, self.only(phrase)?),
            Verb::Not if is_bare => drop(self.given.insert(group.list(), DONE.into())),
            Verb::Not => {
                let index = self.only(phrase).or(self.present(phrase.group)).unwrap_or(0).min(group.max - 1);
                let name = |member| self.domain.slots[group.slot(index + 1, member)].name.clone();
                self.denied.extend(phrase.values.iter().map(|(member, value)| Item::new(name(*member), value.clone())));
            }
            _ if phrase.is_every && length > 0 => (0..length).for_each(|index| self.fill(phrase, index)),
            _ if is_bare && phrase.ordinal.is_none() => {
                let is_invited = self.asked == Place::List { group: phrase.group };
                if phrase.verb == Verb::Add || length == 0 || is_invited && !phrase.is_definite {
                    self.given.insert(group.list(), MORE.into());
                }
            }
            _ if phrase.ordinal.is_some() => {
                let is_next = phrase.ordinal == Some(length as i32 + 1);
                self.fill(phrase, self.ranked(phrase).or(is_next.then_some(length))?);
            }
            Verb::Add => self.add(phrase),
            Verb::Change => self.fill(phrase, self.changed(phrase)?),
            Verb::None => self.take(phrase)?,
        }
        Some(())
    }

    fn add(&mut self, phrase: &Phrase) {
        let entries = &self.entries[phrase.group];
        let is_blank = |entry: &Entry| entry.values.is_empty() && entry.count.is_none_or(|count| count == 1);
        self.fill(phrase, entries.iter().position(is_blank).unwrap_or(entries.len()));
    }

    /// The entry that a change is for: the one that shares the earliest of its values and lacks another.
    fn changed(&self, phrase: &Phrase) -> Option<usize> {
        let entries = &self.entries[phrase.group];
        let shares = |index: usize| phrase.values.iter().map(|value| entries[index].holds(value)).collect::<Vec<_>>();
        let differs = |&index: &usize| phrase.count.is_some() || phrase.is_definite || shares(index).contains(&false);
        let candidates: Vec<usize> =
            (0..entries.len()).filter(differs).filter(|&index| shares(index).contains(&true)).collect();
        let Some(best) = candidates.iter().map(|&index| shares(index)).max() else {
            return Some(self.present(phrase.group).unwrap_or(0));
        };
        let best: Vec<usize> = candidates.into_iter().filter(|&index| shares(index) == best).collect();
        match best[..] {
            [only] => Some(only),
            _ => self.focus.map(|focus| focus.1).filter(|index| best.contains(index)),
        }
    }

    /// A phrase without a verb completes an entry, repeats one, begins one, or corrects one.
    fn take(&mut self, phrase: &Phrase) -> Option<()> {
        let entries = &self.entries[phrase.group];
        let is_invited = self.asked == Place::List { group: phrase.group };
        let is_counted = phrase.count.is_some() || phrase.has_article;
        let is_picked =
            phrase.is_definite && phrase.values.first().is_some_and(|it| entries.iter().any(|entry| entry.holds(it)));
        if is_picked && (!is_counted || !is_invited) {
            self.fill(phrase, self.changed(phrase)?);
            return Some(());
        }
        let has_room = |&index: &usize| {
            let entry = &entries[index];
            let is_free = !entry.is_touched || entry.values.is_empty() || entry.count > phrase.count.or(Some(1));
            let lacks = |value: &(usize, Text)| !entry.values.contains_key(&value.0);
            is_free
                && phrase.values.iter().any(lacks)
                && phrase.values.iter().all(|value| lacks(value) || entry.holds(value))
        };
        let unfinished = self
            .present(phrase.group)
            .filter(|_| self.focus.is_some())
            .into_iter()
            .chain(0..entries.len())
            .find(has_room);
        if let Some(index) = unfinished.filter(|_| !(is_invited && is_counted)) {
            // "Two large pizzas: one pepperoni and one Hawaiian"
            let left = entries[index].count.zip(phrase.count).and_then(|(all, some)| all.checked_sub(some));
            if let Some(left) = left.filter(|&left| left > 0) {
                let values = entries[index].values.clone().into_iter().collect();
                let rest = Phrase { group: phrase.group, values, count: Some(left), ..Phrase::default() };
                let end = entries.len();
                self.fill(&rest, end);
                self.entries[phrase.group][end].is_touched = false;
            }
            self.fill(phrase, index);
            return Some(());
        }
        let is_first = entries.iter().all(|entry| !entry.is_touched);
        let repeated = self.described(phrase).into_iter().rfind(|&index| !entries[index].is_touched);
        let is_checked = self.said.kind == ActType::Confirm || self.said.kind == ActType::Select;
        let index = match repeated {
            Some(index) if !is_invited && (phrase.values.len() > 1 || is_checked || !is_counted) => index,
            _ if is_invited || !is_first || is_counted || phrase.values.len() > 1 && !is_checked => entries.len(),
            _ => self.changed(phrase)?,
        };
        self.fill(phrase, index);
        Some(())
    }

    /// "Take off one of the Hawaiians" leaves the rest.
    fn remove(&mut self, phrase: &Phrase, index: usize) {
        let fewer = phrase.count.or(phrase.has_article.then_some(1));
        match self.entries[phrase.group][index].count.zip(fewer) {
            Some((all, fewer)) if fewer < all => {
                self.fill(&Phrase { group: phrase.group, count: Some(all - fewer), ..Phrase::default() }, index);
            }
            _ => self
                .denied
                .push(Item::new(self.domain.groups[phrase.group].name.clone(), (index + 1).to_compact_string())),
        }
    }

    /// Gives an entry the phrase's values. The index after the last begins one.
    fn fill(&mut self, phrase: &Phrase, index: usize) {
        let group = &self.domain.groups[phrase.group];
        let entries = &mut self.entries[phrase.group];
        let is_new = index == entries.len();
        // Where nothing counts an entry, "two singles" are two entries.
        let copies = if is_new && group.count.is_none() { phrase.count.unwrap_or(1).max(1) as usize } else { 1 };
        for index in (index..).take(copies.min(group.max + 1)) {
            entries.resize(entries.len().max(index + 1), Entry::default());
            let entry = &mut entries[index];
            entry.is_touched = true;
            entry.values.extend(phrase.values.iter().cloned());
            entry.count = phrase.count.or(entry.count);
            self.focus = Some((phrase.group, index));
            if index >= group.max {
                self.given.insert(group.list(), MORE.into());
                continue;
            }
            let count = group.count.zip(phrase.count).map(|(member, count)| (member, count.to_compact_string()));
            let values = phrase.values.iter().cloned().chain(count);
            self.given.extend(values.map(|(member, value)| (group.slot(index + 1, member), value)));
        }
    }
}
