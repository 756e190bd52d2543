//! One turn of a bot: who hears it.

use std::cell::LazyCell;

use jiff::Timestamp;

use super::routing::Wishes;
use super::runs::{HeldTurn, Run, Runs, Standing};
use super::{Bot, BotTurn, Speaker};
use crate::act::{Act, ActType, Hypothesis, Text};
use crate::belief::Cue;
use crate::dialogue::finished::Concern;
use crate::dialogue::{Dialogue, HandoffReason, Input, InputError, Opening, Transfer};
use crate::domain::{Manner, QUALIFIER, TASK};
use crate::task::Utterance;

pub(super) type Taken = Result<(), InputError>;

pub(super) struct Switchboard<'a> {
    pub bot: &'a Bot<'a>,
    /// The bot's own dialogue, in which it asks what the caller wants.
    pub own: &'a mut Dialogue,
    pub runs: &'a mut Runs,
    pub now: Timestamp,
    pub taken: BotTurn,
}

impl<'a> Switchboard<'a> {
    pub fn present(&self) -> Option<usize> {
        self.runs.runs.last().and_then(|run| self.bot.domain().task_index(&run.task))
    }

    pub fn name(&self, task: usize) -> &'a str {
        &self.bot.domain().tasks[task].name
    }

    pub fn take(mut self, input: &Input) -> Result<BotTurn, InputError> {
        let last_said = (std::mem::take(&mut self.runs.lead_in), self.runs.told.take());
        let speaking = self.present().filter(|_| self.runs.task_has_floor);
        let awaits_back_end = self.runs.speaking().is_some_and(|run| run.dialogue.effect().is_some());
        match speaking {
            Some(task) if awaits_back_end || input.result.is_some() || input.lookup.is_some() => {
                self.answer(task, input)?
            }
            _ if input.lookup.is_some() => return Err(InputError::NothingAsked),
            _ if input.result.is_some() => return Err(InputError::NothingSubmitted),
            _ if self.own.turn + 1 >= self.bot.domain().limits.turns => {
                let kind = self.own.hand_off(HandoffReason::TooManyTurns);
                self.say(Act::bare(kind));
            }
            // A message may well be about another task.
            Some(task) if self.own.is_taking_message() => self.answer(task, &self.as_message(task, input)?)?,
            _ => {
                let wishes = self.wishes(speaking, input)?;
                self.queue(&wishes.also, input)?;
                if let Some(task) = speaking.filter(|&task| !wishes.lead_away_from(task)) {
                    match self.earlier_search_meant(task, input)? {
                        Some(earlier) => self.go_back_to(earlier, input)?,
                        None => self.answer_or_ask_again(task, input)?,
                    }
                } else if let Some(task) = self.earlier_task_meant(&wishes, input)? {
                    self.go_back_to(task, input)?;
                } else if self.find_task(&wishes, input)? {
                    (self.runs.lead_in, self.runs.told) = last_said;
                }
            }
        }
        Ok(self.taken)
    }

    /// The bot's own next reply.
    pub fn say(&mut self, act: Act) {
        self.runs.task_has_floor = false;
        self.runs.held = None;
        self.own.start_over(self.bot.domain());
        self.own.attempt = 0;
        self.own.reply = Utterance { act, manner: Manner::Plain };
    }

    pub fn lead_with(&mut self, words: &str) {
        let lead_in = &mut self.runs.lead_in;
        lead_in.push_str(if lead_in.is_empty() || words.is_empty() { "" } else { " " });
        lead_in.push_str(words);
    }

    /// Makes a task the present one. It starts afresh if it was dropped, or if `anew` and its form has been sent.
    fn bring_up(&mut self, task: usize, anew: bool) -> Result<&mut Run, InputError> {
        let name = self.name(task);
        let earlier = self.runs.runs.iter().position(|run| run.task == name).map(|at| self.runs.runs.remove(at));
        let mut run = match earlier {
            // A call has one caller, and one set of tries to say who they are.
            Some(run) if self.bot.tasks[task].manager.domain.identity.is_some() => run,
            Some(run) if run.standing != Standing::Dropped && !(anew && run.dialogue.is_finished()) => run,
            earlier => {
                if let Some(run) = earlier.filter(|run| run.dialogue.turn > 0) {
                    let outcome = self.bot.outcome_of(&run, true);
                    let known = self.bot.known_of(&run);
                    self.runs.note_replaced(run, outcome, known);
                }
                self.new_run(task)?
            }
        };
        let manager = self.bot.tasks[task].manager;
        manager.come_back(&mut run.dialogue);
        if !run.dialogue.is_finished() {
            manager.assume(&mut run.dialogue, &self.runs.shared);
            run.dialogue.state.findings.inherited = self.inherited_by(task);
        }
        Ok(self.runs.runs.push_mut(run))
    }

    /// The values of each finished task that this one needs, such as `patient.name`.
    fn inherited_by(&self, task: usize) -> Vec<(Text, Text)> {
        let needs = self.bot.domain().tasks[task].needs.iter().filter(|&&need| self.runs.is_done(self.name(need)));
        let values = |&need: &usize| {
            let name = self.name(need);
            let known = self.bot.tasks[need].manager.known_values(&self.runs.of(name)?.dialogue);
            Some(known.into_iter().map(move |(slot, value)| (format!("{name}{QUALIFIER}{slot}").into(), value)))
        };
        needs.filter_map(values).flatten().collect()
    }

    fn new_run(&mut self, task: usize) -> Result<Run, InputError> {
        let part = self.runs.begun;
        self.runs.begun = part.saturating_add(1);
        let opening = Opening {
            seed: self.own.seed.wrapping_add(part.into()),
            learn: self.own.learn,
            time_zone: self.own.time_zone.clone(),
            transfer: if self.own.is_taking_message() { Transfer::None } else { self.own.handoff.transfer },
            ..Opening::default()
        };
        let manager = self.bot.tasks[task].manager;
        let mut dialogue = manager.open(opening, self.now)?;
        dialogue.prefill = self.bot.prefill_of(task, &self.runs.prefill);
        dialogue.state.findings.is_made_up = self.own.state.findings.is_made_up;
        dialogue.is_barred = self.own.is_barred;
        dialogue.start_over(&manager.domain);
        Ok(Run { task: self.name(task).into(), part, standing: Standing::Open, dialogue })
    }

    /// Notes tasks that were asked for along with another. Only acts say which values are theirs.
    fn queue(&mut self, tasks: &[usize], input: &Input) -> Taken {
        let present = self.present();
        for &task in tasks.iter().filter(|&&task| Some(task) != present) {
            let mut input = self.input_for(task, input);
            input.hypotheses.iter_mut().for_each(|list| list.retain(|hypothesis| hypothesis.acts.is_some()));
            let (manager, now) = (self.bot.tasks[task].manager, self.now);
            let run = self.bring_up(task, true)?;
            run.standing = Standing::Queued;
            manager.overhear(&mut run.dialogue, &input, now)?;
            self.runs.runs.rotate_right(1);
        }
        Ok(())
    }

    /// A task that the caller has been through, and now asks about or goes on with, without asking for it anew.
    fn earlier_task_meant(&self, wishes: &Wishes, input: &Input) -> Result<Option<usize>, InputError> {
        let wished = wishes.likeliest().filter(|&task| wishes.odds[task] > 0.5);
        let is_checking = self.runs.held.is_some();
        for (age, run) in self.runs.runs.iter().rev().enumerate().filter(|(_, run)| run.standing == Standing::Done) {
            let Some(task) = self.bot.domain().task_index(&run.task) else { continue };
            let is_identity = self.bot.tasks[task].manager.domain.identity.is_some();
            if wished.is_some_and(|wished| wished != task) || is_checking || is_identity {
                continue;
            }
            let concern =
                self.bot.tasks[task].manager.concern(&run.dialogue, &self.input_for(task, input), self.now)?;
            let is_meant = match concern {
                Concern::Question => true,
                Concern::Repetition => !(wished.is_some() && wishes.is_outright) && (age == 0 || wished.is_some()),
                Concern::Change => wished.is_none() && age == 0,
                Concern::Nothing => false,
            };
            if is_meant {
                return Ok(Some(task));
            }
        }
        Ok(None)
    }

    fn go_back_to(&mut self, task: usize, input: &Input) -> Taken {
        let input = Input { said: None, interrupted_after: None, ..self.input_for(task, input) };
        self.bring_up(task, false)?;
        self.answer_as_it_is(task, &input)
    }

    /// The bot hears the turn itself. Says whether the caller only asked to hear the last reply again.
    fn find_task(&mut self, wishes: &Wishes, input: &Input) -> Result<bool, InputError> {
        let Speaker { manager, chooser } = self.bot.own;
        if self.runs.task_has_floor {
            self.say(Act::bare(ActType::Hello));
        }
        let start = |task: usize| {
            let act = Act::start(self.name(task));
            Hypothesis::of_acts(vec![act], Some(wishes.odds[task].into()))
        };
        let starts = Vec::from_iter((0..wishes.odds.len()).filter(|&task| wishes.odds[task] > 0.05).map(start));
        let has_wish = !starts.is_empty();
        let asked_about = Some(&self.own.reply.act).filter(|act| act.kind == ActType::Confirm);
        let asked_about = asked_about.and_then(|act| self.bot.domain().task_index(act.value_of(TASK)?));
        let turn = match has_wish {
            true => manager.turn(chooser, self.own, &Input::of(starts), self.now)?,
            false => {
                let (bot, zone, now) = (self.bot, self.own.time_zone.clone(), self.now);
                let details = LazyCell::new(|| bot.early_turn(input, &zone, now));
                // Details are no miss, though the bot itself makes nothing of them.
                let turn = manager.turn_hearing(chooser, self.own, input, now, |heard| {
                    if heard.likeliest().has(Cue::Null) && details.is_some() { heard.without_steering() } else { heard }
                })?;
                // Every task would have to read a goodbye, for details that none will ask for.
                if self.own.reply.act.kind != ActType::Bye || input.said.is_some() {
                    self.runs.keep_early(details.clone());
                }
                turn
            }
        };
        self.taken.warnings = turn.warnings;
        let says = |cue| turn.heard.scored.of(cue) > 0.5;
        let held = self.runs.held.take();
        let as_input = |HeldTurn { hypotheses, scale }| Input { scale, ..Input::of(hypotheses) };
        let reply = &self.own.reply;

        if reply.act.kind == ActType::Start {
            let task = reply.act.value_of(TASK).and_then(|task| self.bot.domain().task_index(task)).unwrap_or_default();
            let inputs = Vec::from_iter(held.map(as_input).into_iter().chain([input.clone()]));
            self.start(task, &inputs, &[])?;
        } else if reply.manner == Manner::Cancelled
            || says(Cue::Negate) && asked_about.is_some() && !self.own.is_closed()
        {
            let interrupted =
                self.present().filter(|_| self.runs.runs.last().is_some_and(|run| run.standing == Standing::Open));
            match (held, interrupted) {
                // It was an answer to the present task after all.
                (Some(held), Some(task)) => self.answer(task, &as_input(held))?,
                (Some(held), None) if self.runs.runs.is_empty() => {
                    self.keep_details(&as_input(held));
                    self.say(Act::request(TASK))
                }
                (held, _) => {
                    let declined = asked_about.filter(|_| held.is_none()).map(|task| self.name(task));
                    let declined = self.runs.runs.iter_mut().find(|run| Some(run.task.as_str()) == declined);
                    declined.into_iter().for_each(|run| run.standing = Standing::Dropped);
                    self.move_on()?;
                }
            }
        } else {
            let is_checking = matches!(reply.act.kind, ActType::Confirm | ActType::Select);
            let this = input.hypotheses.clone().filter(|_| has_wish);
            let this = this.map(|hypotheses| HeldTurn { hypotheses, scale: input.scale });
            self.runs.held = held.or(this).filter(|_| is_checking);
            if has_wish && !is_checking {
                self.keep_details(input);
            }
            return Ok(says(Cue::Repeat));
        }
        Ok(false)
    }

    /// Opens a task, or first one that it needs. Each takes what it can from `inputs`, the turns that asked for it,
    /// but for the values that a waiting task has `taken`: the day of a booking is no date of birth.
    pub fn start(&mut self, task: usize, inputs: &[Input], taken: &[Text]) -> Taken {
        let (Speaker { manager, chooser }, now) = (self.bot.tasks[task], self.now);
        let own_input = |input| Input { said: None, interrupted_after: None, ..self.input_for(task, input) };
        let mut own_inputs = Vec::from_iter(inputs.iter().map(own_input));
        let needs = &self.bot.domain().tasks[task].needs;
        let need = needs.iter().copied().find(|&need| !self.runs.is_done(self.name(need)));
        let last = if need.is_none() { own_inputs.pop() } else { None };

        let shared = &self.bot.domain().shared;
        let begun = self.runs.begun;
        self.bring_up(task, true)?;
        if self.runs.begun > begun {
            self.pass_on_details(task, taken)?;
        }
        self.runs.early.iter_mut().for_each(|turn| turn.is_fresh &= need.is_some());
        let Some(run) = self.runs.runs.last_mut() else { return Ok(()) };
        own_inputs.iter().try_for_each(|input| manager.overhear(&mut run.dialogue, input, now))?;
        if let Some(need) = need {
            run.standing = Standing::Waiting;
            let own = run.dialogue.state.belief.slots.iter().filter(|slot| !shared.contains(&slot.slot));
            let taken = Vec::from_iter(own.filter_map(|slot| slot.firm()).chain(taken).cloned());
            if self.runs.lead_in.is_empty() {
                self.lead_with(&self.bot.domain().say_prompt("first"));
            }
            return self.start(need, inputs, &taken);
        }
        run.standing = Standing::Open;
        let turn =
            manager.enter(chooser, &mut run.dialogue, &last.unwrap_or_else(|| Input::of(Vec::new())), taken, now)?;
        self.follow(task, turn, false)
    }

    /// A turn that was for a waiting task is no miss, and the present one asks again.
    fn answer_or_ask_again(&mut self, task: usize, input: &Input) -> Taken {
        if !self.pass_to_waiting_task(task, input)? {
            return self.answer(task, input);
        }
        let Speaker { manager, chooser } = self.bot.tasks[task];
        let Some(run) = self.runs.runs.last_mut() else { return Ok(()) };
        let turn = manager.enter(chooser, &mut run.dialogue, &Input::of(Vec::new()), &[], self.now)?;
        self.follow(task, turn, false)
    }

    /// The present task hears the turn.
    fn answer(&mut self, task: usize, input: &Input) -> Taken {
        self.answer_as_it_is(task, &self.input_for(task, input))
    }

    fn answer_as_it_is(&mut self, task: usize, input: &Input) -> Taken {
        let Speaker { manager, chooser } = self.bot.tasks[task];
        let Some(run) = self.runs.runs.last_mut() else { return Ok(()) };
        let was_finished = run.dialogue.is_finished();
        let turn = manager.turn(chooser, &mut run.dialogue, input, self.now)?;
        self.follow(task, turn, was_finished)
    }
}
