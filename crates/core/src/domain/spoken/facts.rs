//! What a back end has said, in words.

use std::collections::BTreeMap;

use minijinja::Value;

use crate::act::{Act, ActType, Item, Text};
use crate::domain::{Domain, QUALIFIER};

impl Domain {
    /// A value of no declared type. One that is written as a date or a time is said as one.
    pub fn spoken_fact(&self, value: &str) -> String {
        self.spoken_value("", value)
    }

    /// A prompt whose value is a choice among some words. The items before it are what they are `given` for.
    pub fn say_listed(&self, prompt: &str, slot: &str, given: Vec<Item>, words: &[String]) -> String {
        let listed = Item::unslotted(self.prompts.join(words, &self.prompts.words.either));
        let act = Act::new(ActType::Confirm, given.into_iter().chain([listed]));
        self.render_knowing(prompt, Some(slot), &act, 0, &[])
    }

    /// The template variable `known`, in which `patient.name` is the `name` of `patient`.
    pub(in crate::domain) fn known_variable(&self, facts: &[(Text, Text)]) -> Value {
        let mut plain = BTreeMap::new();
        let mut nested = BTreeMap::<&str, BTreeMap<&str, String>>::new();
        for (name, value) in facts {
            let spoken = self.spoken_value(name, value);
            match name.split_once(QUALIFIER) {
                Some((source, name)) => drop(nested.entry(source).or_default().insert(name, spoken)),
                None => drop(plain.insert(name.as_str(), Value::from(spoken))),
            }
        }
        plain.extend(nested.into_iter().map(|(source, facts)| (source, Value::from_pairs(facts))));
        Value::from_pairs(plain)
    }

    /// A value for each fact that the domain's wordings name, to try them with.
    pub(in crate::domain) fn sample_facts(&self) -> Vec<(Text, Text)> {
        self.prompts.templates.facts_used().map(|name| (name.into(), "Ada".into())).collect()
    }
}
