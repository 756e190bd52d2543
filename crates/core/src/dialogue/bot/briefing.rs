//! What the person who takes a call over is told.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Bot;
use super::runs::{Run, Standing};
use crate::act::{Item, Text};
use crate::dialogue::{Dialogue, HandoffReason, HandoffStatus, Manager};
use crate::domain::{Domain, Place};

/// Why the call needs a person, where it goes, and what is known so far.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Handoff {
    pub reason: HandoffReason,
    pub status: HandoffStatus,
    /// The bot's task that the caller was in.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub task: Option<Text>,
    /// The phone number or SIP address to transfer to, if the domain has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub number: Option<Text>,
    /// When somebody is next there.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub opens: Option<Timestamp>,
    /// One for each task, in the order that they were begun.
    pub known: Vec<Known>,
    /// The reason and what is known, in the domain's language.
    pub summary: String,
}

/// What one go at a task has found out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Known {
    /// Null for a domain with no tasks.
    #[schemars(with = "Option<String>")]
    pub task: Option<Text>,
    /// Whether its form went through, or its search found something.
    pub finished: bool,
    /// The values that the caller said yes to.
    #[schemars(with = "BTreeMap<String, String>")]
    pub confirmed: BTreeMap<Text, Text>,
    /// The values that were only heard or prefilled, and may be wrong.
    #[schemars(with = "BTreeMap<String, String>")]
    pub heard: BTreeMap<Text, Text>,
    /// What the search offered, and the back end's data.
    #[schemars(with = "BTreeMap<String, String>")]
    pub result: BTreeMap<Text, Text>,
    /// The names of the sensitive values that are left out.
    #[schemars(with = "Vec<String>")]
    pub withheld: Vec<Text>,
}

fn is_sensitive(domain: &Domain, name: &str) -> bool {
    domain.attribute_index(name).is_some_and(|attribute| domain.attributes[attribute].sensitive)
}

impl Bot<'_> {
    /// Only once the call has ended in a handoff, or in a message in its place.
    pub fn handoff(&self, dialogue: &Dialogue) -> Option<Handoff> {
        let settled = dialogue.handoff.settled.as_ref().filter(|_| dialogue.is_closed())?;
        let number = &self.domain_of(settled.task.as_deref()).desk.number;
        let known = match &dialogue.runs {
            None => vec![self.known(self.own.manager, dialogue)],
            Some(runs) => {
                let earlier = runs.replaced.iter().filter_map(|run| Some((run.part, run.known.clone()?)));
                let present = runs.runs.iter().filter_map(|run| Some((run.part, self.known_of(run)?)));
                earlier.chain(present).collect::<BTreeMap<_, _>>().into_values().collect()
            }
        };
        Some(Handoff {
            reason: settled.reason,
            status: settled.status,
            task: settled.task.clone(),
            number: number.clone().filter(|_| settled.status == HandoffStatus::Transfer),
            opens: settled.opens,
            summary: self.summary(settled.reason, &known),
            known,
        })
    }

    /// Nothing of a task that the caller has taken back.
    pub(super) fn known_of(&self, run: &Run) -> Option<Known> {
        let task = self.task_named(&run.task).filter(|_| run.standing != Standing::Dropped)?;
        let known = self.known(task.manager, &run.dialogue);
        Some(Known {
            task: Some(run.task.clone()),
            finished: known.finished || run.standing == Standing::Done,
            ..known
        })
    }

    fn known(&self, manager: &Manager, dialogue: &Dialogue) -> Known {
        let domain = &*manager.domain;
        // A shared slot or a back end may carry one task's secret into another.
        let is_secret_anywhere = |name: &str| self.tasks.iter().any(|task| is_sensitive(&task.manager.domain, name));
        let mut known = Known { finished: dialogue.is_finished(), ..Known::default() };
        for belief in &dialogue.state.belief.slots {
            let (Some(slot), Some(value)) = (domain.slot_index(&belief.slot), belief.firm()) else { continue };
            let name = belief.slot.clone();
            if matches!(domain.slots[slot].place(), Place::List { .. }) {
                continue;
            } else if is_sensitive(domain, &name) || self.domain().shared.contains(&name) && is_secret_anywhere(&name) {
                known.withheld.push(name);
            } else if dialogue.state.memory.form().is_confirmed(belief) {
                known.confirmed.insert(name, value.clone());
            } else {
                known.heard.insert(name, value.clone());
            }
        }
        let key = domain.key_slot().map(|slot| &domain.slots[slot].name);
        let offer = key.zip(manager.offered(dialogue)).map(|(key, name)| (key, name, is_sensitive(domain, key)));
        let data = dialogue.data.iter().map(|(key, value)| {
            // The person needs to know who is calling, and can look the rest of the record up.
            let is_in_record = domain.identity.as_ref().is_some_and(|identity| identity.key != *key);
            (key, value.as_str(), is_in_record || is_sensitive(domain, key) || is_secret_anywhere(key))
        });
        for (key, value, is_secret) in offer.into_iter().chain(data) {
            if !is_secret {
                known.result.insert(key.clone(), value.into());
            } else if !known.withheld.contains(key) {
                known.withheld.push(key.clone());
            }
        }
        known
    }

    fn summary(&self, reason: HandoffReason, known: &[Known]) -> String {
        let own = self.domain();
        let mut sentences = vec![reason.in_words(own)];
        for known in known {
            let domain = self.domain_of(known.task.as_deref());
            if let Some(task) = known.task.as_deref().and_then(|task| own.task_index(task)) {
                let prompt = if known.finished { "summary_finished" } else { "summary_unfinished" };
                sentences.push(own.say_about(prompt, [Item::unslotted(own.tasks[task].label.clone())]));
            }
            let lists =
                [("summary_confirmed", &known.confirmed), ("summary_heard", &known.heard), ("details", &known.result)];
            for (prompt, values) in lists.into_iter().filter(|(_, values)| !values.is_empty()) {
                let items = values.iter().map(|(slot, value)| Item::new(slot.clone(), value.clone()));
                sentences.push(domain.say_about(prompt, items));
            }
        }
        sentences.join(" ")
    }
}
