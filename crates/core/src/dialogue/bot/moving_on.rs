//! After a task has replied: whether that ends the task, and who speaks next if it does.

use super::TaskTurn;
use super::runs::{Run, Standing};
use super::switchboard::{Switchboard, Taken};
use crate::act::{Act, ActType, Item};
use crate::belief::Cue;
use crate::dialogue::Turn;
use crate::domain::{Kind, Manner, TASK};
use crate::task::Utterance;

impl Switchboard<'_> {
    /// Lets the present task's reply stand, unless it ends the task: that does not end the call.
    pub(super) fn follow(&mut self, task: usize, mut turn: Turn, was_finished: bool) -> Taken {
        let manager = self.bot.tasks[task].manager;
        let has_more_to_do = self.next_run().is_some();
        let Some(run) = self.runs.runs.last_mut() else { return Ok(()) };
        for slot in self.bot.domain().shared.iter().filter(|_| !was_finished) {
            if let Some(index) = manager.domain.slot_index(slot) {
                self.runs.shared.retain(|(known, _)| known != slot);
                let value = run.dialogue.state.belief.slots[index].firm();
                self.runs.shared.extend(value.map(|value| (slot.clone(), value.clone())));
            }
        }
        let says_goodbye = turn.heard.scored.of(Cue::Bye) > 0.5;
        self.taken.warnings.append(&mut turn.warnings);
        if !was_finished {
            self.taken.turns.push(TaskTurn { task: Some(task), part: run.part, turn });
        }

        let Utterance { act, manner } = run.dialogue.reply.clone();
        let has_form = manager.domain.fields().next().is_some();
        let is_content = !has_form && act.kind == ActType::Reqmore && manager.offered(&run.dialogue).is_some();
        match act.kind {
            ActType::Handoff => {
                self.own.hand_off(run.dialogue.handoff.reason);
                self.lead_with(&manager.domain.preface(&manner, &act));
                self.say(act);
            }
            ActType::Bye if let Manner::GaveUp(reason) = &manner => {
                run.standing = Standing::Dropped;
                self.lead_with(reason);
                return self.move_on();
            }
            ActType::Bye if manner == Manner::Cancelled => {
                // Only the booking is called off: the offer can still be asked about, changed or booked.
                let keeps_offer = has_form && !was_finished && manager.offered(&run.dialogue).is_some();
                run.dialogue.state.memory.close_form();
                run.standing = if keeps_offer { Standing::Done } else { Standing::Dropped };
                self.lead_with(&self.bot.domain().say_prompt("dropped"));
                return self.move_on();
            }
            // To leave a form or an identity is not to have done it, so nothing that needs it may start.
            ActType::Bye if manager.domain.kind != Kind::Search && !run.dialogue.is_finished() => self.say(act),
            ActType::Bye if says_goodbye || !has_form && !has_more_to_do => self.say(act),
            _ if run.dialogue.is_finished() || act.kind == ActType::Bye || is_content && has_more_to_do => {
                run.standing = Standing::Done;
                let statement = manager.statement(&run.dialogue);
                self.lead_with(&statement);
                self.runs.told = (act.kind == ActType::Inform).then_some(act);
                return self.move_on();
            }
            _ => {
                let has_found = manager.offered(&run.dialogue).is_some() && !run.dialogue.state.memory.is_booking();
                run.standing = if has_found && !has_more_to_do { Standing::Done } else { Standing::Open };
                self.runs.task_has_floor = true;
                self.runs.held = None;
            }
        }
        Ok(())
    }

    /// The latest run, other than the present one, that the caller asked for and has not finished.
    fn next_run(&self) -> Option<&Run> {
        let is_unfinished = |run: &&Run| match run.standing {
            Standing::Waiting | Standing::Queued => true,
            Standing::Open => {
                let is_form = self.bot.task_named(&run.task).is_some_and(|task| task.manager.domain.kind == Kind::Form);
                is_form || run.dialogue.state.memory.is_booking()
            }
            Standing::Done | Standing::Dropped => false,
        };
        self.runs.runs.iter().rev().skip(1).find(is_unfinished)
    }

    /// After a task: on to one that was waiting for it, or else a question.
    pub(super) fn move_on(&mut self) -> Taken {
        if self.own.is_taking_message() {
            self.runs.told = None;
            self.say(Act::bare(ActType::Bye));
            return Ok(());
        }
        let next = self.next_run().and_then(|run| Some((self.bot.domain().task_index(&run.task)?, run.standing)));
        let was_done = self.runs.runs.last().is_some_and(|run| run.standing == Standing::Done);
        match next {
            // A front end that goes by acts would miss a question that came after an `inform`.
            Some((task, Standing::Waiting)) if was_done && self.runs.told.is_none() => {
                return self.start(task, &[], &[]);
            }
            Some((task, _)) => {
                self.say(Act::new(ActType::Confirm, [Item::new(TASK, self.name(task))]));
                self.own.reply.manner = Manner::GoingOn;
            }
            None => self.say(Act::bare(ActType::Reqmore)),
        }
        Ok(())
    }
}
