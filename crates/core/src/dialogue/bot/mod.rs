//! One line, several tasks. Each task holds a dialogue of its own, and the bot decides whose turn it is.

mod briefing;
mod clarifying;
mod handing_off;
mod moving_on;
mod outcomes;
mod overhearing;
mod references;
mod returning;
mod routing;
mod runs;
mod switchboard;

pub use briefing::{Handoff, Known};
pub use clarifying::{Clarification, Doubt, Sign};
pub use outcomes::TaskOutcome;
pub use runs::Runs;

use jiff::Timestamp;
use smallvec::SmallVec;

use self::switchboard::Switchboard;
use super::{Chooser, Dialogue, Input, InputError, Manager, Opening, Turn};
use crate::act::Text;
use crate::domain::{Domain, QUALIFIER};

/// A manager, and whoever chooses its acts.
#[derive(Clone, Copy)]
pub struct Speaker<'a> {
    pub manager: &'a Manager,
    pub chooser: Chooser<'a>,
}

/// A domain of any kind, ready to take calls. With no tasks, its own manager holds the whole call.
pub struct Bot<'a> {
    pub own: Speaker<'a>,
    /// In the order of the domain's tasks.
    pub tasks: Vec<Speaker<'a>>,
}

/// A decision that can be learnt from.
pub struct TaskTurn {
    /// `None` for a domain with no tasks.
    pub task: Option<usize>,
    /// Which of the call's episodes it belongs to.
    pub part: u16,
    pub turn: Turn,
}

/// How a reply came about. The reply itself is in the dialogue.
#[derive(Default)]
pub struct BotTurn {
    /// None while a bot finds out which task is meant, and two when one task ends and the next begins.
    pub turns: SmallVec<TaskTurn, 1>,
    pub warnings: Vec<String>,
}

impl<'a> Bot<'a> {
    pub fn domain(&self) -> &'a Domain {
        &self.own.manager.domain
    }

    pub fn speaker(&self, task: Option<usize>) -> Speaker<'a> {
        task.map_or(self.own, |task| self.tasks[task])
    }

    fn task_named(&self, name: &str) -> Option<Speaker<'a>> {
        self.domain().task_index(name).map(|task| self.tasks[task])
    }

    /// A slot's task and its own name, if it is written as `hotel.area`.
    fn qualified<'s>(&self, slot: &'s str) -> Option<(usize, &'s str)> {
        let (task, slot) = slot.split_once(QUALIFIER)?;
        Some((self.domain().task_index(task)?, slot))
    }

    /// The prefilled values that are for a task: those that name it, and bare ones that it has a slot for.
    fn prefill_of(&self, task: usize, all: &[(Text, Text)]) -> Vec<(Text, Text)> {
        let own = |(slot, value): &(Text, Text)| match self.qualified(slot) {
            Some((named, slot)) => (named == task).then(|| (slot.into(), value.clone())),
            None => self.tasks[task].manager.domain.slot_index(slot).map(|_| (slot.clone(), value.clone())),
        };
        all.iter().filter_map(own).collect()
    }

    pub fn open(&self, mut opening: Opening, now: Timestamp) -> Result<Dialogue, InputError> {
        if self.tasks.is_empty() {
            return self.own.manager.open(opening, now);
        }
        let prefill = Vec::from_iter(std::mem::take(&mut opening.prefill));
        for entry in &prefill {
            let mut is_used = false;
            for (task, speaker) in self.tasks.iter().enumerate() {
                for own in self.prefill_of(task, std::slice::from_ref(entry)) {
                    speaker.manager.open(Opening { prefill: [own].into(), ..Opening::default() }, now)?;
                    is_used = true;
                }
            }
            if !is_used {
                return Err(InputError::at(format!("slots.{}", entry.0), "a slot of one of the bot's tasks"));
            }
        }
        Ok(Dialogue { runs: Some(Box::new(Runs::new(prefill))), ..self.own.manager.open(opening, now)? })
    }

    /// Takes one turn. After an error, `dialogue` must be thrown away.
    pub fn turn(&self, dialogue: &mut Dialogue, input: &Input, now: Timestamp) -> Result<BotTurn, InputError> {
        let mut taken = self.answer(dialogue, input, now)?;
        for answer in &input.looked_up {
            if dialogue.awaits_answer() {
                taken.go_on_with(self.resume(dialogue, answer.clone(), now)?);
            }
        }
        Ok(taken)
    }

    fn answer(&self, dialogue: &mut Dialogue, input: &Input, now: Timestamp) -> Result<BotTurn, InputError> {
        // In shadow mode a call goes on after the reply that ended it.
        if dialogue.is_closed() {
            dialogue.handoff.settled = None;
        }
        let taken = self.reply_to(dialogue, input, now).and_then(|taken| self.settle_handoff(dialogue, taken, now));
        crate::understand::forget_sentences();
        taken
    }

    fn reply_to(&self, dialogue: &mut Dialogue, input: &Input, now: Timestamp) -> Result<BotTurn, InputError> {
        if self.tasks.is_empty() {
            dialogue.runs = None;
            let mut turn = self.own.manager.turn(self.own.chooser, dialogue, input, now)?;
            let warnings = std::mem::take(&mut turn.warnings);
            return Ok(BotTurn { turns: SmallVec::from([TaskTurn { task: None, part: 0, turn }]), warnings });
        }
        input.check()?;
        let number = dialogue.turn + 1;
        let mut runs = dialogue.runs.take().unwrap_or_default();
        runs.keep_only(|task| self.domain().task_index(task).is_some());
        let taken =
            Switchboard { bot: self, own: dialogue, runs: &mut runs, now, taken: BotTurn::default() }.take(input)?;
        dialogue.turn = number;
        dialogue.runs = Some(runs);
        Ok(taken)
    }

    /// The words of the dialogue's last reply.
    pub fn text(&self, dialogue: &Dialogue) -> String {
        let Some(runs) = &dialogue.runs else { return self.own.manager.text(dialogue) };
        let speaking = runs.speaking().and_then(|run| Some(self.task_named(&run.task)?.manager.text(&run.dialogue)));
        let text = speaking.unwrap_or_else(|| self.own.manager.text(dialogue));
        if runs.lead_in.is_empty() { text } else { format!("{} {text}", runs.lead_in) }
    }

    /// What the last reply says before its act.
    pub(super) fn before_reply(&self, dialogue: &Dialogue) -> String {
        let reply = &dialogue.speaking().reply;
        let preface = self.speaking_domain(dialogue).preface(&reply.manner, &reply.act);
        format!("{} {preface}", dialogue.runs.as_ref().map_or("", |runs| &runs.lead_in)).trim().to_owned()
    }

    /// Puts some words before the last reply.
    pub(super) fn lead_with(&self, dialogue: &mut Dialogue, words: String) {
        match &mut dialogue.runs {
            Some(runs) => runs.lead_in = format!("{words} {}", runs.lead_in).trim().to_owned(),
            None => dialogue.reply = dialogue.reply.clone().after(words, self.domain()),
        }
    }

    /// The domain whose slots the last reply names.
    pub fn speaking_domain(&self, dialogue: &Dialogue) -> &'a Domain {
        &dialogue.task().and_then(|task| self.task_named(task)).unwrap_or(self.own).manager.domain
    }

    /// Whether an identity has yet to find out who is calling.
    pub fn may_identify(&self, dialogue: &Dialogue) -> bool {
        let is_over = |task: &str| dialogue.runs.as_ref().is_some_and(|runs| runs.is_done(task));
        let mut tasks = self.tasks.iter().zip(&self.domain().tasks);
        self.domain().identity.is_some()
            || tasks.any(|(speaker, task)| speaker.manager.domain.identity.is_some() && !is_over(&task.name))
    }

    /// The columns of the record that an identity has let the caller in as.
    pub fn admitted_record(&self, dialogue: &Dialogue) -> Option<Vec<(Text, Text)>> {
        let Some(runs) = &dialogue.runs else { return self.own.manager.admitted_record(dialogue) };
        runs.runs.iter().find_map(|run| self.task_named(&run.task)?.manager.admitted_record(&run.dialogue))
    }

    /// What the tasks that the present one needs have found out, by task.
    pub fn needed_values(&self, dialogue: &Dialogue) -> Vec<(Text, Vec<(Text, Text)>)> {
        let tasks = &self.domain().tasks;
        let present = dialogue.task().and_then(|task| self.domain().task_index(task));
        let known = |&need: &usize| {
            let run = dialogue.runs.as_ref()?.of(&tasks[need].name)?;
            Some((run.task.clone(), self.tasks[need].manager.known_values(&run.dialogue)))
        };
        present.into_iter().flat_map(|task| &tasks[task].needs).filter_map(known).collect()
    }
}
