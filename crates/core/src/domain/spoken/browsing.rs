//! The words for a search's values and for its nearest row.

use crate::act::{Act, ActType, Item, Text};
use crate::domain::Domain;

impl Domain {
    /// Values that a slot can have.
    pub fn say_values(&self, slot: &str, values: &[Text], has_more: bool) -> String {
        let spoken = Vec::from_iter(values.iter().map(|value| self.spoken_value(slot, value)));
        self.say_listed(if has_more { "some_choices" } else { "choices" }, slot, Vec::new(), &spoken)
    }

    /// How many rows meet these wishes.
    pub fn say_count(&self, count: u64, wishes: Vec<Item>) -> String {
        let prompt = if wishes.is_empty() { "count_all" } else { "count" };
        self.say_about(prompt, wishes.into_iter().chain([Item::unslotted(count.to_string())]))
    }

    /// The two ends of a typed slot.
    pub fn say_span(&self, slot: &str, lowest: &Text, highest: &Text) -> String {
        match lowest == highest {
            true => self.say_values(slot, std::slice::from_ref(lowest), false),
            false => self.say_about("span", [lowest, highest].map(|value| Item::new(slot, value.clone()))),
        }
    }

    /// A row's name, and then the cells in which it falls short.
    pub fn say_nearest(&self, row: Vec<Item>) -> String {
        self.render("nearest", &Act::new(ActType::Offer, row), 0)
    }
}
