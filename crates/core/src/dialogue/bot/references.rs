//! A turn as one task hears it: its own part of the acts, with "the same day" and "the hotel" filled in.

use super::runs::Run;
use super::switchboard::Switchboard;
use crate::act::{Act, ActType, Hypothesis, Item, Text};
use crate::dialogue::{Input, Manager};
use crate::domain::{FieldType, Slot};

/// In an act, the value that copies a slot from an earlier task.
const SAME: &str = "same";

impl Switchboard<'_> {
    /// The other tasks that the caller has been through, latest first.
    fn earlier(&self, task: usize) -> impl Iterator<Item = (&Manager, &Run)> {
        let name = &self.bot.domain().tasks[task].name;
        let others = self.runs.runs.iter().rev().filter(move |run| run.task != *name);
        others.filter_map(|run| Some((self.bot.task_named(&run.task)?.manager, run)))
    }

    /// The latest value of a slot with this one's name, or else of the only date or time that a task has.
    fn same_as(&self, task: usize, slot: &Slot) -> Option<Text> {
        let by_name = self.earlier(task).find_map(|(manager, run)| manager.known_value(&run.dialogue, &slot.name));
        by_name.or_else(|| {
            let kind = slot
                .field()
                .map(|field| field.kind)
                .filter(|kind| matches!(kind, FieldType::Date | FieldType::Time))?;
            self.earlier(task).find_map(|(manager, run)| {
                let mut alike = manager.domain.fields().filter(|(_, field)| field.kind == kind);
                let (only, _) = alike.next().filter(|_| alike.next().is_none())?;
                manager.known_value(&run.dialogue, &manager.domain.slots[only].name)
            })
        })
    }

    /// What each earlier search is called, with the name of what it found.
    pub(super) fn finds(&self, task: Option<usize>) -> Vec<(&str, &str)> {
        let name = task.map(|task| &self.bot.domain().tasks[task].name);
        let mut finds = Vec::new();
        for run in self.runs.runs.iter().rev().filter(|run| Some(&run.task) != name) {
            let Some(manager) = self.bot.task_named(&run.task).map(|task| task.manager) else { continue };
            if let Some(offer) = manager.offered(&run.dialogue) {
                finds.extend([(run.task.as_str(), offer), (manager.domain.entity.as_str(), offer)]);
            }
        }
        finds
    }

    fn resolve_item(&self, task: usize, item: &mut Item) {
        let manager = self.bot.tasks[task].manager;
        let Some((slot, value)) = item.stated() else { return };
        let Some(slot) = manager.domain.slot_named(slot) else { return };
        let is_whole = |noun: &str| value == noun || manager.understander.definite(value, noun) == Some(0..value.len());
        let resolved = if value == SAME {
            self.same_as(task, slot)
        } else if slot.field().is_some_and(|field| field.kind == FieldType::Text) {
            self.finds(Some(task)).into_iter().find(|(noun, _)| is_whole(noun)).map(|(_, name)| name.into())
        } else {
            None
        };
        item.value = resolved.or(item.value.take());
    }

    fn resolve_sentence(&self, task: usize, sentence: &str) -> Text {
        let Manager { domain, understander, .. } = self.bot.tasks[task].manager;
        let mut resolved = sentence.to_owned();
        if self.earlier(task).next().is_none() {
            return resolved.into();
        }
        for (phrase, attributes) in understander.sameness(sentence).into_iter().rev() {
            let mut slots = domain.slots.iter().filter(|slot| attributes.contains(&slot.attribute));
            if let Some((slot, value)) = slots.find_map(|slot| Some((slot, self.same_as(task, slot)?))) {
                resolved.replace_range(phrase, &format!("{} {value}", domain.attributes[slot.attribute].label));
            }
        }
        let takes_places = domain.fields().any(|(_, field)| field.kind == FieldType::Text);
        for (noun, name) in self.finds(Some(task)) {
            if let Some(phrase) = understander.definite(&resolved, noun) {
                // Anywhere else, "near the hotel" must not pass for a wish of this task's.
                resolved.replace_range(phrase, if takes_places { name } else { "" });
            }
        }
        resolved.into()
    }

    /// Each act's parts, with the task that each is about. A bare one is about the last task named, or else the present one.
    pub(super) fn by_task(&self, acts: &[Act]) -> Vec<(Option<usize>, Act)> {
        let mut about = self.present();
        let mut parts: Vec<(Option<usize>, Act)> = Vec::new();
        for act in acts {
            let first = parts.len();
            if act.items.is_empty() {
                parts.push((about, act.clone()));
            }
            for item in &act.items {
                let mut item = item.clone();
                let qualified = item.slot.as_deref().and_then(|slot| self.bot.qualified(slot));
                if act.kind == ActType::Start {
                    about = item.value.as_deref().and_then(|task| self.bot.domain().task_index(task)).or(about);
                } else if let Some((task, slot)) = qualified.map(|(task, slot)| (task, Text::from(slot))) {
                    about = Some(task);
                    item.slot = Some(slot);
                }
                match parts[first..].last_mut().filter(|(task, _)| *task == about) {
                    Some((_, part)) => part.items.push(item),
                    None => parts.push((about, Act::new(act.kind.clone(), [item]))),
                }
            }
        }
        // "Book it" goes with the details that follow.
        for at in 1..parts.len() {
            if parts[at - 1].1.kind == ActType::Submit && parts[at].1.kind == ActType::Inform {
                parts[at - 1].0 = parts[at].0;
            }
        }
        parts
    }

    pub(super) fn input_for(&self, task: usize, input: &Input) -> Input {
        let own_acts = |acts: &Vec<Act>| {
            let own = self.by_task(acts).into_iter().filter(|(about, _)| about.is_none_or(|about| about == task));
            let mut own = Vec::from_iter(
                own.map(|(_, act)| if act.kind == ActType::Start { Act::bare(ActType::Hello) } else { act }),
            );
            own.iter_mut().flat_map(|act| &mut act.items).for_each(|item| self.resolve_item(task, item));
            own
        };
        let own = |list: &Vec<Hypothesis>| {
            let own = |hypothesis: &Hypothesis| Hypothesis {
                acts: hypothesis.acts.as_ref().map(own_acts),
                text: hypothesis.text.as_deref().map(|sentence| self.resolve_sentence(task, sentence)),
                score: hypothesis.score,
            };
            list.iter().map(own).collect()
        };
        Input {
            hypotheses: input.hypotheses.as_ref().map(own),
            transcripts: input.transcripts.as_ref().map(own),
            ..input.clone()
        }
    }
}
