//! Turns that belong to a task without asking for it: a place that is named like another task, or a late question.

use super::runs::Standing;
use super::switchboard::Switchboard;
use crate::act::Act;
use crate::belief::Cue;
use crate::dialogue::finished::Concern;
use crate::dialogue::{Input, InputError};
use crate::domain::Kind;

impl Switchboard<'_> {
    /// In a form for a taxi, "to the Bridge Hotel" asks for no hotel.
    pub(super) fn without_places(&self, sentence: &str) -> String {
        let mut rest = sentence.to_owned();
        let Some((task, run)) = self.present().zip(self.runs.speaking()) else { return rest };
        let manager = self.bot.tasks[task].manager;
        let places = manager.understander.places(&manager.domain);
        if places.is_empty() {
            return rest;
        }
        let context = manager.context(&run.dialogue, &run.dialogue.reply.act, self.now);
        let meanings = manager.understander.understand(&manager.domain, sentence, &context);
        for (slot, place) in meanings.iter().take(1).flat_map(|meaning| &meaning.acts).flat_map(Act::stated) {
            if places.contains(&slot) {
                rest = rest.replace(place, "");
            }
        }
        rest
    }

    /// An earlier search that has a use for words which the present search has none for.
    pub(super) fn earlier_search_meant(&self, present: usize, input: &Input) -> Result<Option<usize>, InputError> {
        let manager = self.bot.tasks[present].manager;
        let is_spoken = input.hypotheses.iter().flatten().any(|it| it.acts.is_none()) && input.said.is_none();
        let is_searching = manager.domain.kind == Kind::Search && is_spoken && self.runs.runs.len() > 1;
        let Some(run) = self.runs.speaking().filter(|run| is_searching && !run.dialogue.state.memory.is_booking())
        else {
            return Ok(None);
        };
        let mut sentences = input.hypotheses.iter().flatten().filter_map(|it| it.text.as_deref());
        if sentences.any(|sentence| manager.understander.names(sentence, &run.task)) {
            return Ok(None);
        }
        let mut dialogue = run.dialogue.clone();
        manager.note_said(&mut dialogue, input);
        let heard = manager.hear(&dialogue, input, self.now, &mut Vec::new())?;
        let reading = heard.likeliest();
        let is_unheard = reading.has(Cue::Null) && !heard.waits;
        // There is nothing yet whose address it could be.
        let is_too_early =
            reading.has(Cue::Request) && reading.mentions.is_empty() && manager.offered(&dialogue).is_none();
        if !is_unheard && !is_too_early {
            return Ok(None);
        }
        for run in
            self.runs.runs.iter().rev().skip(1).filter(|run| matches!(run.standing, Standing::Open | Standing::Done))
        {
            let Some(task) = self.bot.domain().task_index(&run.task) else { continue };
            let earlier = self.bot.tasks[task].manager;
            if earlier.domain.kind != Kind::Search {
                continue;
            }
            match earlier.concern(&run.dialogue, &self.input_for(task, input), self.now)? {
                Concern::Question if earlier.offered(&run.dialogue).is_some() => return Ok(Some(task)),
                Concern::Change if is_unheard && run.standing == Standing::Open => return Ok(Some(task)),
                _ => {}
            }
        }
        Ok(None)
    }
}
