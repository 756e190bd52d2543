//! What comes of a `handoff`: a transfer, a message, or a goodbye.

use jiff::Timestamp;

use super::switchboard::Switchboard;
use super::{Bot, BotTurn};
use crate::act::{Act, ActType, Hypothesis};
use crate::belief::Cue;
use crate::dialogue::handoff::Settled;
use crate::dialogue::{Dialogue, HandoffReason, HandoffStatus, Input, InputError};
use crate::domain::{Domain, FieldType, Manner};

impl Switchboard<'_> {
    /// Asked for a message, "I need to speak to someone about my bill" is the message.
    pub(super) fn as_message(&self, task: usize, input: &Input) -> Result<Input, InputError> {
        let manager = self.bot.tasks[task].manager;
        let dialogue = self.runs.speaking().map(|run| &run.dialogue);
        let asked =
            dialogue.filter(|it| it.reply.act.kind != ActType::Confirm).and_then(|it| it.reply.act.asked_slot());
        let is_text = |slot: &&str| manager.domain.field_named(slot).is_some_and(|field| field.kind == FieldType::Text);
        let mut input = input.clone();
        if let Some((dialogue, slot)) = dialogue.zip(asked.filter(is_text))
            && manager.hear(dialogue, &input, self.now, &mut Vec::new())?.scored.of(Cue::Handoff) > 0.5
        {
            for Hypothesis { acts, text, .. } in input.hypotheses.iter_mut().flatten() {
                *acts = text.clone().map(|text| vec![Act::inform(slot, text)]).or(acts.take());
            }
        }
        Ok(input)
    }
}

impl<'a> Bot<'a> {
    /// The domain whose `[handoff]` settings hold for a task, or else for the bot itself.
    pub fn domain_of(&self, task: Option<&str>) -> &'a Domain {
        &task.and_then(|task| self.task_named(task)).unwrap_or(self.own).manager.domain
    }

    /// The task's wording of a prompt if it has one, or else the bot's.
    fn wording_domain(&self, task: Option<&str>, prompt: &str) -> &'a Domain {
        Some(self.domain_of(task)).filter(|domain| domain.rewords(prompt)).unwrap_or(self.domain())
    }

    /// Keeps the turn's reply from promising a person who is not there.
    pub(super) fn settle_handoff(
        &self,
        dialogue: &mut Dialogue,
        taken: BotTurn,
        now: Timestamp,
    ) -> Result<BotTurn, InputError> {
        if dialogue.speaking().reply.act.kind != ActType::Handoff {
            return Ok(taken);
        }
        let mut settled = match dialogue.handoff.settled.take() {
            // A message could not be taken. The call is still the one that it was first handed off as.
            Some(earlier) => Settled { is_taking_message: false, ..*earlier },
            None => {
                let task = dialogue.runs.as_ref().and_then(|runs| runs.in_hand());
                let desk = &self.domain_of(task.map(|task| task.as_str())).desk;
                let reason = dialogue.handoff.reason;
                Settled {
                    reason,
                    task: task.cloned(),
                    status: dialogue.handoff.transfer.status(desk, now),
                    opens: None,
                    is_taking_message: desk.message.is_some() && reason != HandoffReason::TooManyTurns,
                }
            }
        };
        let task = settled.task.as_deref();
        let desk = &self.domain_of(task).desk;
        let is_closed = settled.status == HandoffStatus::Closed;
        settled.opens = desk.hours.as_ref().filter(|_| is_closed).and_then(|hours| hours.next_opening(now));
        let message =
            desk.message.as_deref().filter(|_| settled.is_taking_message && settled.status != HandoffStatus::Transfer);
        let message = message.filter(|&message| Some(message) != task).and_then(|task| self.domain().task_index(task));
        settled.is_taking_message = message.is_some();

        let say = |prompt| self.wording_domain(task, prompt).say_prompt(prompt);
        let mut sentences = vec![self.domain().preface(&dialogue.reply.manner, &dialogue.reply.act)];
        if is_closed {
            let local = |moment| self.own.manager.local_time(dialogue.time_zone(), moment);
            sentences.push(self.wording_domain(task, "closed").say_closed(settled.opens.map(local), local(now)));
        }
        sentences.extend(match settled.status {
            HandoffStatus::Transfer => vec![say("handoff")],
            HandoffStatus::Closed if message.is_some() => vec![say("take_message")],
            HandoffStatus::Closed => vec![say("bye")],
            HandoffStatus::Nobody if message.is_some() => vec![say("nobody"), say("take_message")],
            HandoffStatus::Nobody => vec![say("no_handoff")],
        });
        sentences.retain(|sentence| !sentence.is_empty());
        let words = sentences.join(" ");
        dialogue.handoff.settled = Some(Box::new(settled));

        let Some((message, mut runs)) = message.and_then(|message| Some((message, dialogue.runs.take()?))) else {
            dialogue.reply.manner = Manner::Verbatim(words);
            return Ok(taken);
        };
        let mut switchboard = Switchboard { bot: self, own: dialogue, runs: &mut runs, now, taken };
        switchboard.say(Act::bare(ActType::Hello));
        switchboard.lead_with(&words);
        switchboard.start(message, &[], &[])?;
        let taken = switchboard.taken;
        dialogue.runs = Some(runs);
        Ok(taken)
    }
}
