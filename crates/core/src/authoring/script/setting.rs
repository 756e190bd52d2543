//! The lines that set a scripted dialogue up: how it starts, and what the bot has been taught.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::act::{Text, parse_acts};
use crate::dialogue::{Bot, Manager, Transfer};
use crate::understand::Example;

/// What a front end may say as it starts a dialogue.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub slots: BTreeMap<Text, Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub transfer: Option<Transfer>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub made_up: bool,
}

impl Start {
    pub(super) fn add(&mut self, more: &Self) {
        self.slots.extend(more.slots.clone());
        self.transfer = more.transfer.or(self.transfer);
        self.made_up |= more.made_up;
    }
}

/// A sentence that is taught for one dialogue, as if in the console.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Taught {
    /// The task that is taught it, if not the domain itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub task: Option<Text>,
    pub text: String,
    pub act: String,
}

impl Taught {
    /// The task that it is for, and the example in that task's spelling.
    pub fn example(&self, bot: &Bot<'_>) -> Result<(Option<usize>, Example), String> {
        let index = |name| bot.domain().task_index(name).ok_or_else(|| format!("there is no task \"{name}\""));
        let task = self.task.as_deref().map(index).transpose()?;
        let acts = parse_acts(&self.act).map_err(|error| format!("act: {error}"))?;
        let example = Example { text: self.text.clone(), acts, weight: 1.0 };
        Ok((task, example.checked(&bot.speaker(task).manager.domain)?))
    }
}

/// The manager of a task, or of the domain itself, once it is taught its share of the examples.
pub(super) fn teach(bot: &Bot<'_>, task: Option<usize>, examples: &[(Option<usize>, Example)]) -> Manager {
    let mut manager = bot.speaker(task).manager.clone();
    let own = Vec::from_iter(examples.iter().filter(|(whose, _)| *whose == task).map(|(_, it)| it.clone()));
    if !own.is_empty() {
        manager.understander = Arc::new(manager.understander.taught(&manager.domain, &own));
    }
    manager
}
