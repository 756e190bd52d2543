//! Details that a caller gives before they are asked for, kept for the task that asks.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::Bot;
use super::runs::{Runs, Standing};
use super::switchboard::Switchboard;
use crate::act::{Act, Hypothesis, Scale, Text};
use crate::belief::{Cue, Heard, Mention};
use crate::dialogue::{Input, InputError, Manager, Opening};
use crate::domain::{Field, FieldType};

/// How many turns are kept, and how many hypotheses of each.
const MOST_TURNS: usize = 4;
const MOST_HYPOTHESES: usize = 5;

/// A turn that gave details while no task was listening.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct EarlyTurn {
    #[serde(with = "crate::json::embedded")]
    hypotheses: Vec<Hypothesis>,
    scale: Option<Scale>,
    /// Whether all of its values are for the next task and those it needs. Otherwise only those about the caller are.
    pub is_fresh: bool,
}

fn field<'a>(manager: &'a Manager, mention: &Mention) -> Option<&'a Field> {
    manager.domain.slots[mention.slot].field()
}

/// Such a value holds for the whole call, where a day or a time is for one task.
fn is_about_caller(field: &Field) -> bool {
    use FieldType::{Date, Email, Name, Phone, Postcode};
    matches!(field.kind, Name | Phone | Email | Postcode) || field.kind == Date && field.past
}

fn given(heard: &Heard) -> impl Iterator<Item = &Mention> {
    heard.likeliest().wanted()
}

impl Bot<'_> {
    /// A turn that asked for no task, if any task's form has a use for it.
    pub(super) fn early_turn(&self, input: &Input, time_zone: &Option<Text>, now: Timestamp) -> Option<EarlyTurn> {
        let hypotheses = input.hypotheses.as_ref().filter(|list| !list.is_empty())?;
        let hear = |manager: &Manager| {
            let dialogue = manager.open(Opening { time_zone: time_zone.clone(), ..Opening::default() }, now).ok()?;
            manager.hear(&dialogue, input, now, &mut Vec::new()).ok()
        };
        let has_use = |manager| hear(manager).is_some_and(|heard| given(&heard).any(|it| field(manager, it).is_some()));
        self.tasks.iter().find(|task| has_use(task.manager))?;
        Some(EarlyTurn {
            hypotheses: hypotheses.iter().take(MOST_HYPOTHESES).cloned().collect(),
            scale: input.scale,
            // "Are you open on Friday?" asks for no Friday.
            is_fresh: hear(self.own.manager)?.scored.of(Cue::Aside) <= 0.5,
        })
    }
}

impl Runs {
    pub(super) fn keep_early(&mut self, turn: Option<EarlyTurn>) {
        self.early.extend(turn);
        self.early.drain(..self.early.len().saturating_sub(MOST_TURNS));
    }
}

impl Switchboard<'_> {
    pub(super) fn keep_details(&mut self, input: &Input) {
        self.runs.keep_early(self.bot.early_turn(input, &self.own.time_zone, self.now));
    }

    /// Lets the present task, which has just begun, hear the turns that were kept.
    pub(super) fn pass_on_details(&mut self, task: usize, taken: &[Text]) -> Result<(), InputError> {
        let manager = self.bot.tasks[task].manager;
        let runs = &mut *self.runs;
        let Some(run) = runs.runs.last_mut() else { return Ok(()) };
        // What the caller has been through since may have put an early value right.
        let is_shared = |slot: usize| runs.shared.iter().any(|(name, _)| *name == manager.domain.slots[slot].name);
        for turn in &runs.early {
            let input = Input { scale: turn.scale, ..Input::of(turn.hypotheses.clone()) };
            manager.overhear_only(&mut run.dialogue, &input, self.now, |mention| {
                let is_meant = field(manager, mention).is_some_and(|field| turn.is_fresh || is_about_caller(field));
                is_meant && !taken.contains(&mention.value) && !is_shared(mention.slot)
            })?;
        }
        Ok(())
    }

    /// Gives a turn that does not answer the present task to the task that waits for it, if that has a use for it.
    /// Says whether it did.
    pub(super) fn pass_to_waiting_task(&mut self, present: usize, input: &Input) -> Result<bool, InputError> {
        let Some(at) = self.runs.runs.iter().rposition(|run| run.standing == Standing::Waiting) else {
            return Ok(false);
        };
        let (Some(task), Some(speaking)) =
            (self.bot.domain().task_index(&self.runs.runs[at].task), self.runs.speaking())
        else {
            return Ok(false);
        };
        let asking = self.bot.tasks[present].manager;
        let waiting = self.bot.tasks[task].manager;
        let asked = speaking.dialogue.reply.act.asked_slot().and_then(|slot| asking.domain.field_named(slot));
        let Some(asked) = asked else { return Ok(false) };
        if !input.is_spoken_to_us() {
            return Ok(false);
        }

        // Most turns plainly answer the question, and hearing all their alternatives twice would double their cost.
        let said = &speaking.dialogue.reply.act;
        let is_answer = |sentence: &str| {
            let gives_value = |act: &Act| said.asked_slot().is_some_and(|slot| act.value_of(slot).is_some());
            waiting.understander.count_values(sentence) == 0
                && self
                    .meaning(Some(present), &speaking.dialogue, said, sentence)
                    .is_some_and(|it| it.acts.iter().any(gives_value))
        };
        if input.sentence().is_some_and(is_answer) {
            return Ok(false);
        }

        let mut dialogue = speaking.dialogue.clone();
        asking.note_said(&mut dialogue, input);
        let heard = asking.hear(&dialogue, input, self.now, &mut Vec::new())?;
        // "Blood test" has the shape of a name.
        let names = asking.domain.language.names();
        let is_others_value = |mention: &Mention| {
            field(asking, mention).is_some_and(|field| field.kind == FieldType::Name)
                && waiting.understander.count_values(&mention.value) > 0
                && mention.value.split(' ').all(|word| names.get(word).is_none())
        };
        let is_unheard = heard.likeliest().has(Cue::Null) && !heard.waits;
        if !is_unheard && !given(&heard).any(is_others_value) {
            return Ok(false);
        }

        // A date of birth that was not caught must not become the day of a booking, nor its digits a time.
        let is_distinct = |mention: &Mention| match field(waiting, mention).map(|field| field.kind) {
            None | Some(FieldType::Choice | FieldType::Phone | FieldType::Email) if asked.kind == FieldType::Date => {
                true
            }
            Some(kind) => asked.kind == FieldType::Name && !matches!(kind, FieldType::Name | FieldType::Text),
            None => true,
        };
        let input = self.input_for(task, input);
        waiting
            .overhear_only(&mut self.runs.runs[at].dialogue, &input, self.now, is_distinct)
            .map(|has_use| has_use || !is_unheard)
    }
}
