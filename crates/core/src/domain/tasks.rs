//! A bot's tasks: each is the domain in a subfolder, and inherits what it does not set.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::file::{DomainFile, Listing, in_order};
use super::parts::Parts;
use super::{
    Attribute, Domain, DomainError, Field, FieldType, Kind, Slot, Source, Vocabulary, fingerprint, fold, suggest,
};
use crate::act::{Act, ActType, Item, Text};

/// A bot's one slot: which task the caller means.
pub const TASK: &str = "task";
/// Stands between a bot and its task, or a task and its slot.
pub const QUALIFIER: char = '.';
const MOST_TASKS: usize = 64;

impl Act {
    /// Asks a bot for one of its tasks.
    pub fn start(task: impl Into<Text>) -> Self {
        Self::new(ActType::Start, [Item::new(TASK, task)])
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TaskEntry {
    label: Option<Text>,
    #[serde(default)]
    ask: Vec<String>,
    #[serde(default)]
    needs: Vec<Spanned<String>>,
}

#[derive(Debug)]
pub struct TaskSettings {
    pub name: Text,
    /// What follows "Would you like to".
    pub label: Text,
    /// How callers ask for it.
    pub sentences: Vec<String>,
    /// The tasks that are done first, by index.
    pub needs: Vec<usize>,
    /// False for a task that is only ever done because another needs it.
    pub is_offered: bool,
}

pub(super) fn read_tasks(file: &DomainFile, parts: &mut Parts<'_>) -> Result<Vec<TaskSettings>, DomainError> {
    let listing = parts.listing;
    let entries = in_order(&file.tasks);
    if file.kind != Kind::Bot {
        let is_stray = !(entries.is_empty() && file.shared.is_empty());
        return if is_stray {
            Err(listing.error(&file.name, "[tasks] and shared need kind = \"bot\""))
        } else {
            Ok(Vec::new())
        };
    }
    if !(1..=MOST_TASKS).contains(&entries.len()) || file.catalog.is_some() || !file.slots.is_empty() {
        let message =
            format!("a bot has 1 to {MOST_TASKS} tables such as [tasks.book], and its slots and catalogs are theirs");
        return Err(listing.error(&file.name, message));
    }
    let names = || entries.iter().map(|(name, _)| name.get_ref().as_str());
    let mut tasks = Vec::new();
    let mut choices = Vocabulary::default();
    for (name, entry) in &entries {
        let is_plain = name.get_ref().chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
        if !is_plain || name.get_ref().is_empty() || choices.add(name.get_ref()) as usize != tasks.len() {
            return Err(listing.error(name, "a task's name is letters, digits, \"-\" or \"_\", and is no other task's"));
        }
        let index_of = |need: &Spanned<String>| {
            let unknown =
                || listing.error(need, format!("there is no task \"{need}\" ({})", suggest(need.get_ref(), names())));
            names().position(|name| name == need.get_ref()).ok_or_else(unknown)
        };
        let is_needed = entries.iter().any(|(_, other)| other.needs.contains(name));

        tasks.push(TaskSettings {
            name: name.get_ref().into(),
            label: entry.label.clone().unwrap_or_default(),
            sentences: entry.ask.clone(),
            needs: entry.needs.iter().map(index_of).collect::<Result<_, _>>()?,
            is_offered: !(is_needed && entry.ask.is_empty()),
        });
    }
    check_no_circle(&tasks, &entries, listing)?;
    let field = Field { kind: FieldType::Choice, choices: Some(choices), ..Field::default() };
    parts.attributes.push(Attribute {
        name: TASK.into(),
        label: TASK.into(),
        aliases: Vec::new(),
        phrases: Vec::new(),
        sensitive: false,
        ..Attribute::default()
    });
    parts.slots.push(Slot {
        name: TASK.into(),
        attribute: 0,
        source: Source::Field(Box::new(field)),
        measure: None,
        bound: None,
    });
    Ok(tasks)
}

fn check_no_circle(
    tasks: &[TaskSettings],
    entries: &[(&Spanned<String>, &TaskEntry)],
    listing: &Listing,
) -> Result<(), DomainError> {
    let mut can_start = vec![false; tasks.len()];
    while let Some(next) =
        (0..tasks.len()).find(|&task| !can_start[task] && tasks[task].needs.iter().all(|&need| can_start[need]))
    {
        can_start[next] = true;
    }
    match can_start.iter().position(|can_start| !can_start).map(|task| entries[task].0) {
        Some(name) => {
            Err(listing.error(name, format!("task \"{name}\" can never start, since its needs go in a circle")))
        }
        None => Ok(()),
    }
}

impl Domain {
    pub fn task_index(&self, name: &str) -> Option<usize> {
        super::position(&self.tasks, name, |task| &task.name)
    }

    /// The name under which one of this bot's tasks is learnt and reported: `clinic.book`.
    pub fn task_domain_name(&self, task: &str) -> String {
        format!("{}{QUALIFIER}{task}", self.name)
    }

    /// The domains of a bot's tasks, in order, or none for another kind. The bot learns from them what to call each.
    pub fn load_tasks(&mut self) -> Result<Vec<Self>, DomainError> {
        let mut domains = Vec::new();
        for task in &self.tasks {
            let mut domain = Self::load_within(self.folder.subfolder(&task.name), Some(self))?;
            if !matches!(domain.kind, Kind::Search | Kind::Form | Kind::Identity) {
                return Err(domain.setting_error("kind", "a bot's task is a search, a form or an identity"));
            }
            domain.check_facts(Some(&Vec::from_iter(task.needs.iter().map(|&need| self.tasks[need].name.as_str()))))?;
            domain.name = self.task_domain_name(&task.name);
            domain.openers.clone_from(&task.sentences);
            domains.push(domain);
        }
        if let Some(unknown) =
            self.shared.iter().find(|slot| domains.iter().all(|task| task.slot_index(slot).is_none()))
        {
            return Err(self.setting_error("shared", format!("shared: no task has a slot \"{unknown}\"")));
        }
        if self.kind == Kind::Bot {
            [&*self].into_iter().chain(&domains).try_for_each(|domain| domain.check_message_task(self, &domains))?;
        }
        for (task, domain) in self.tasks.iter_mut().zip(&domains) {
            task.is_offered &= !task.sentences.is_empty()
                || domains.iter().all(|other| other.desk.message.as_ref() != Some(&task.name));
            if task.label.is_empty() {
                task.label = domain.default_task_label(&task.name).into();
            }
            self.attributes[0].phrases.push((fold(&task.name), task.label.clone()));
            self.fingerprint = fingerprint(&[&self.fingerprint.to_string(), &domain.fingerprint.to_string()]);
            let secrets = domain.sensitive_slots();
            self.other_secrets.extend(secrets.map(|slot| format!("{}{QUALIFIER}{slot}", task.name).into()));
        }
        // A side question can be asked anywhere, and of two with one name the nearer is answered.
        let all = domains.iter().chain([&*self]).flat_map(|domain| &domain.answers);
        let answers: BTreeMap<Text, _> = all.map(|answer| (answer.name.clone(), answer.clone())).collect();
        for domain in domains.iter_mut().chain([self]) {
            for (name, answer) in &answers {
                if domain.answer_index(name).or(domain.attribute_index(name)).is_none() {
                    domain.answers.push(answer.clone());
                }
            }
        }
        Ok(domains)
    }

    fn default_task_label(&self, name: &str) -> String {
        let words = &self.prompts.words;
        let pattern = if self.kind == Kind::Search { &words.search_task } else { &words.form_task };
        pattern.replace("{entity}", &self.entity).replace("{name}", &name.replace(['_', '-'], " "))
    }

    /// The slots whose values stay out of exports, those of a bot's tasks among them.
    pub fn sensitive_slots(&self) -> impl Iterator<Item = &Text> {
        let own = self.attributes.iter().filter(|attribute| attribute.sensitive);
        own.map(|attribute| &attribute.name).chain(&self.other_secrets)
    }
}
