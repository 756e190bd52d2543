//! Keeping sensitive values out of listed forms, and leaving the rest.

use std::collections::BTreeSet;

use serde_json::Value;

use super::SubmittedForm;
use crate::assemble::Agent;
use crate::domain::QUALIFIER;
use crate::service::Result;
use crate::store::Store;

const WITHHELD: &str = "[withheld]";

pub struct Secrets<'a> {
    /// Sensitive now or ever, with a task's written as `patient.name`.
    slots: BTreeSet<String>,
    /// Without it, whatever only the domain's files could clear is withheld.
    agent: Option<&'a Agent>,
}

/// Whether a text has these words, in any case.
fn repeats(text: &str, secret: &str) -> bool {
    let words = |text: &str| {
        let words = text.split(|character: char| !character.is_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words.map(str::to_lowercase))
    };
    let secret = words(secret);
    !secret.is_empty() && words(text).windows(secret.len()).any(|window| window == secret)
}

/// Withholds each field that `is_secret` by its name and value, in a group's entries too, and returns the texts.
fn withhold_fields(values: &mut Value, is_secret: &dyn Fn(&str, &str) -> bool) -> Vec<String> {
    let mut taken = Vec::new();
    for (name, value) in values.as_object_mut().into_iter().flatten() {
        if is_secret(name, value.as_str().unwrap_or_default()) {
            taken.extend(std::mem::replace(value, WITHHELD.into()).as_str().map(str::to_owned));
        } else if let Value::Array(entries) = value {
            taken.extend(entries.iter_mut().flat_map(|entry| withhold_fields(entry, is_secret)));
        }
    }
    taken
}

impl<'a> Secrets<'a> {
    /// Read it after the forms, so that it has every slot that was sensitive when they were stored.
    pub async fn of(store: &Store, domain: &str, agent: Option<&'a Agent>) -> Result<Self> {
        let recorded = store.read().await?.sensitive_slots(domain).await?;
        let present = agent.into_iter().flat_map(|agent| agent.domain().sensitive_slots()).map(ToString::to_string);
        Ok(Self { slots: present.chain(recorded).collect(), agent })
    }

    fn is_secret_anywhere(&self, name: &str) -> bool {
        self.slots.iter().any(|slot| slot == name || slot.split_once(QUALIFIER).is_some_and(|(_, slot)| slot == name))
    }

    fn is_secret(&self, task: Option<&str>, name: &str) -> bool {
        let is_shared = self.agent.is_none_or(|agent| agent.domain().shared.iter().any(|slot| slot == name));
        self.slots.contains(name)
            || task.is_some_and(|task| self.slots.contains(&format!("{task}{QUALIFIER}{name}")))
            || is_shared && self.is_secret_anywhere(name)
    }

    /// Whether it is a part of a caller's record that is no slot, and so cannot be marked either way.
    fn is_in_record(&self, task: &str, name: &str) -> bool {
        match self.agent.and_then(|agent| agent.tasks.get(agent.domain().task_index(task)?)) {
            Some(task) => task.domain().identity.is_some() && task.domain().slot_index(name).is_none(),
            None => self.slots.iter().any(|slot| slot.split_once(QUALIFIER).is_some_and(|(owner, _)| owner == task)),
        }
    }

    pub fn withhold(&self, mut form: SubmittedForm) -> SubmittedForm {
        let task = form.body.get("task").and_then(Value::as_str).map(str::to_owned);
        let is_secret = |name: &str| self.is_secret(task.as_deref(), name);
        let mut taken = Vec::new();
        if let Some(slots) = form.body.get_mut("slots") {
            taken = withhold_fields(slots, &|name, _| is_secret(name));
        }
        for (need, values) in form.body.get_mut("needs").and_then(Value::as_object_mut).into_iter().flatten() {
            let is_secret = |name: &str, _: &str| {
                // Here a group's entries are numbered, as in `size[2]`.
                let name = name.split('[').next().unwrap_or(name);
                self.is_secret(Some(need), name) || self.is_in_record(need, name)
            };
            taken.extend(withhold_fields(values, &is_secret));
        }
        let has_secret = |text: &str| taken.iter().any(|secret| repeats(text, secret));
        if let Some(result) = &mut form.result {
            let is_about_secret = result["slot"].as_str().is_some_and(is_secret);
            // A back end's sentence may put a value in any words.
            let is_telling = |name: &str, _: &str| name == "say" && !taken.is_empty();
            withhold_fields(result, &is_telling);
            if let Some(data) = result.get_mut("data") {
                withhold_fields(data, &|name, value| self.is_secret_anywhere(name) || has_secret(value));
            }
            if let Some(choices) = result.get_mut("choices").filter(|_| is_about_secret) {
                *choices = vec![WITHHELD].into();
            }
        }
        form.note = form.note.map(|note| if has_secret(&note) { WITHHELD.into() } else { note });
        form
    }
}
