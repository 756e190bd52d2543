//! Slots that are asked only on a condition, and groups of slots that repeat.
//!
//! Each entry of a group has slots of its own, such as `size[2]`, so it is tracked, checked and refused like any other.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Domain, Field, Slot};
use crate::act::{Act, ActType, Item, Text};

/// The values of a group's own slot, beside the numbers of its entries.
pub const MORE: &str = "more";
pub const DONE: &str = "done";

/// An earlier slot must hold one of these values.
#[derive(Clone, Debug, PartialEq)]
pub struct Condition {
    pub slot: usize,
    pub values: Vec<Text>,
}

/// Where a field stands in its form. A `group` is an index of the domain's, and a `member` one of the group's slots.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Place {
    #[default]
    Alone,
    /// A member by its bare name, as callers and prompts know it. It holds no value.
    Pattern { group: usize, member: usize },
    /// A member in one entry. Entries are numbered from 1.
    Entry { group: usize, member: usize, number: usize },
    /// The group's own slot, which says whether there is more to come.
    List { group: usize },
}

#[derive(Debug)]
pub struct Group {
    pub name: Text,
    pub label: Text,
    pub plural: Text,
    /// How an entry is read back.
    pub say: Option<Text>,
    pub max: usize,
    /// Whether it may have no entries.
    pub optional: bool,
    /// The member that says how many there are of an entry.
    pub count: Option<usize>,
    /// How many members it has.
    pub width: usize,
    /// Its slots run from here: the patterns, each entry, and the list.
    pub(super) first_slot: usize,
}

impl Group {
    pub fn pattern(&self, member: usize) -> usize {
        self.first_slot + member
    }

    pub fn slot(&self, number: usize, member: usize) -> usize {
        self.pattern(member) + number * self.width
    }

    pub fn entry(&self, number: usize) -> std::ops::Range<usize> {
        self.slot(number, 0)..self.slot(number + 1, 0)
    }

    pub fn list(&self) -> usize {
        self.slot(self.max + 1, 0)
    }
}

/// Something that a form did with the caller's words, and that they must be told.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Notice {
    /// The slot has a value, but is left out because of another's.
    Unneeded { slot: Text, because: Item },
    /// An entry has left this group.
    Removed(Text),
    /// This group has no room for another entry.
    Full(Text),
}

impl Field {
    /// The first of its conditions that does not hold.
    pub fn unmet<'a>(&self, value_of: impl Fn(usize) -> Option<&'a str>) -> Option<&Condition> {
        let holds = |it: &Condition| value_of(it.slot).is_some_and(|value| it.values.iter().any(|one| one == value));
        self.when.iter().find(|condition| !holds(condition))
    }
}

impl Slot {
    pub fn place(&self) -> Place {
        self.field().map_or(Place::Alone, |field| field.place)
    }

    /// Whether callers' words can be a value of it. Those of an entry are heard for its pattern.
    pub fn is_listened_for(&self) -> bool {
        matches!(self.place(), Place::Alone | Place::Pattern { .. })
    }
}

impl Domain {
    pub fn place_of(&self, name: &str) -> Place {
        let slot = if self.groups.is_empty() { None } else { self.slot_index(name) };
        slot.map_or(Place::Alone, |slot| self.slots[slot].place())
    }

    /// `size` for `size[2]`, and any other name as it is.
    pub fn unnumbered<'a>(&'a self, name: &'a str) -> &'a str {
        match self.place_of(name) {
            Place::Entry { group, member, .. } => &self.slots[self.groups[group].pattern(member)].name,
            _ => name,
        }
    }

    /// The values of a `submit`, with each group as a list of objects.
    pub fn submitted_values(&self, submit: &Act) -> Map<String, Value> {
        let mut values = Map::new();
        let mut lists = vec![Vec::<Map<String, Value>>::new(); self.groups.len()];
        for (name, value) in submit.stated() {
            let object = match self.place_of(name) {
                Place::Entry { group, number, .. } => {
                    let list = &mut lists[group];
                    list.resize(number.max(list.len()), Map::new());
                    &mut list[number - 1]
                }
                _ => &mut values,
            };
            object.insert(self.unnumbered(name).to_owned(), value.into());
        }
        for (group, list) in self.groups.iter().zip(lists) {
            let unmet = |field: &Field| field.unmet(|slot| submit.value_of(&self.slots[slot].name)).is_some();
            if submit.kind != ActType::Lookup && !self.slots[group.list()].field().is_some_and(unmet) {
                values.insert(group.name.to_string(), list.into());
            }
        }
        values
    }
}
