//! What a task has been told by its back end, and by the tasks that it needs.

use compact_str::format_compact;
use serde::{Deserialize, Serialize};

use super::State;
use crate::act::{Item, Text};
use crate::belief::Belief;
use crate::domain::{Domain, FactCondition, Lookup, QUALIFIER};

/// One of the values that a back end has for a slot.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: Text,
    /// What it is called aloud.
    pub words: Text,
    /// The columns of its row, if it is one.
    pub columns: Vec<(Text, Text)>,
}

/// The only values that a slot can have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offering {
    pub slot: Text,
    pub choices: Vec<Choice>,
    /// Whether they run from earlier to later.
    pub is_ordered: bool,
    /// Those that are read out with the question.
    pub shown: Vec<usize>,
    /// Those that have been read out so far.
    pub heard: Vec<usize>,
}

impl Offering {
    pub fn choice(&self, value: &str) -> Option<&Choice> {
        self.choices.iter().find(|choice| choice.value == value)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub lookup: Text,
    /// The values that it was asked with. It stands only as long as they do.
    pub sent: Vec<Option<Text>>,
    pub facts: Vec<(Text, Text)>,
    pub offering: Option<Offering>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// The values of the tasks that this one needs, such as `patient.name`.
    pub inherited: Vec<(Text, Text)>,
    pub answers: Vec<Answered>,
    /// A limit such as "after three" that the caller set on a slot whose choices are looked up.
    pub limit: Option<Box<Item>>,
    /// How many look-ups have been answered, and how many of those found nothing.
    pub asked: u8,
    pub in_vain: u8,
    /// No caller is on the line, so nothing is looked up.
    pub is_made_up: bool,
}

impl Findings {
    pub fn offering(&self, slot: &str) -> Option<&Offering> {
        self.answers.iter().filter_map(|answer| answer.offering.as_ref()).find(|offering| offering.slot == slot)
    }

    pub fn offering_mut(&mut self, slot: &str) -> Option<&mut Offering> {
        self.answers.iter_mut().filter_map(|answer| answer.offering.as_mut()).find(|offering| offering.slot == slot)
    }

    /// What the back end has said, with the columns of each chosen row, such as `appointment.date`.
    pub fn looked_up<'a>(&'a self, belief: &'a Belief) -> impl Iterator<Item = (Text, Text)> {
        let columns = |offering: &'a Offering| {
            let chosen = belief.slots.iter().find(|slot| slot.slot == offering.slot)?.firm()?;
            let named = |(column, value): &(Text, Text)| {
                (format_compact!("{}{QUALIFIER}{column}", offering.slot), value.clone())
            };
            Some(offering.choice(chosen)?.columns.iter().map(named))
        };
        let rows = self.answers.iter().filter_map(|answer| answer.offering.as_ref()).filter_map(columns).flatten();
        self.answers.iter().flat_map(|answer| answer.facts.iter().cloned()).chain(rows)
    }

    pub fn facts<'a>(&'a self, belief: &'a Belief) -> impl Iterator<Item = (Text, Text)> {
        self.looked_up(belief).chain(self.inherited.iter().cloned())
    }

    pub fn meets(&self, belief: &Belief, conditions: &[FactCondition]) -> bool {
        let holds =
            |it: &FactCondition| self.facts(belief).any(|(name, value)| name == it.fact && it.holds_for(&value));
        self.is_made_up || conditions.iter().all(holds)
    }
}

impl State {
    /// The values that a look-up would be sent now.
    pub fn values_for(&self, domain: &Domain, lookup: &Lookup) -> Vec<Option<Text>> {
        let value = |&slot: &usize| match domain.key_slot() == Some(slot) {
            true => self.memory.search().offered().map(Text::from),
            false => self.belief.slots[slot].firm().cloned(),
        };
        lookup.sends.iter().map(value).collect()
    }

    /// The first look-up that has no answer.
    pub fn unanswered<'a>(&self, domain: &'a Domain) -> Option<&'a Lookup> {
        let is_open = |lookup: &&Lookup| self.findings.answers.iter().all(|answer| answer.lookup != lookup.name);
        domain.lookups.iter().find(is_open).filter(|_| !self.findings.is_made_up)
    }

    /// Forgets each answer to a question that would now be asked with other values.
    pub fn forget_stale_answers(&mut self, domain: &Domain) {
        let mut answers = std::mem::take(&mut self.findings.answers);
        answers.retain(|answer| {
            domain.lookup_named(&answer.lookup).is_some_and(|lookup| self.values_for(domain, lookup) == answer.sent)
        });
        self.findings.answers = answers;
    }
}
