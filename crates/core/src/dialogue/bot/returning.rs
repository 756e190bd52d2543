//! Turns that belong to a task without asking for it: a place that is named like another task, or a late question.

use super::runs::Standing;
use super::switchboard::Switchboard;
use crate::act::{Act, ActType};
use crate::belief::Cue;
use crate::dialogue::finished::Concern;
use crate::dialogue::{Input, InputError};
use crate::domain::Kind;

/// How far into a turn its opening question is looked for.
const MOST_CLAUSES: usize = 8;

impl Switchboard<'_> {
    /// In a form for a taxi, "to the Bridge Hotel" asks for no hotel.
    pub(super) fn without_places(&self, sentence: &str) -> String {
        let Some((task, run)) = self.present().zip(self.runs.speaking()) else { return sentence.into() };
        let manager = self.bot.tasks[task].manager;
        let slots = manager.understander.places(&manager.domain);
        if slots.is_empty() {
            return sentence.into();
        }
        let meaning = self.meaning(Some(task), &run.dialogue, &run.dialogue.reply.act, sentence);
        let stated = meaning.iter().flat_map(|meaning| &meaning.acts).flat_map(Act::stated);
        let places = Vec::from_iter(stated.filter(|(slot, _)| slots.contains(slot)).map(|(_, place)| place));
        let has_no_place = |part: &&str| !places.iter().any(|place| part.contains(place));
        sentence.split_inclusive(['.', '?', '!']).filter(has_no_place).collect()
    }

    /// Whether a turn opens with a question about the offer, and asks for another task only after it.
    pub(super) fn asks_first(&self, present: usize, sentence: &str, is_wish: impl Fn(&str) -> bool) -> bool {
        let manager = self.bot.tasks[present].manager;
        let Some(run) = self.runs.speaking().filter(|run| manager.offered(&run.dialogue).is_some()) else {
            return false;
        };
        let openings = sentence.match_indices(['.', '?', '!', ',']).map(|(end, _)| &sentence[..end]);
        let opening = openings.take(MOST_CLAUSES).take_while(|opening| !is_wish(opening)).last();
        let meaning = opening.and_then(|it| self.meaning(Some(present), &run.dialogue, &run.dialogue.reply.act, it));
        meaning.is_some_and(|meaning| meaning.acts.iter().any(|act| act.kind == ActType::Request))
    }

    /// An earlier search that has a use for words which the present task has none for.
    pub(super) fn earlier_search_meant(&self, present: usize, input: &Input) -> Result<Option<usize>, InputError> {
        let manager = self.bot.tasks[present].manager;
        let is_search = |task: &super::Speaker<'_>| task.manager.domain.kind == Kind::Search;
        let earlier = || self.runs.runs.iter().rev().skip(1);
        let has_searched = earlier().any(|run| self.bot.task_named(&run.task).is_some_and(|task| is_search(&task)));
        let may_leave = has_searched && input.is_spoken_to_us() && manager.domain.identity.is_none();
        let Some(run) = self.runs.speaking().filter(|_| may_leave) else { return Ok(None) };
        let is_searching = is_search(&self.bot.tasks[present]) && !run.dialogue.state.memory.is_booking();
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
        let is_too_early = is_searching
            && reading.has(Cue::Request)
            && reading.mentions.is_empty()
            && manager.offered(&dialogue).is_none();
        if !is_unheard && !is_too_early {
            return Ok(None);
        }
        for run in earlier().filter(|run| !matches!(run.standing, Standing::Dropped | Standing::Waiting)) {
            let Some(task) = self.bot.domain().task_index(&run.task) else { continue };
            let earlier = self.bot.tasks[task].manager;
            if earlier.domain.kind != Kind::Search {
                continue;
            }
            match earlier.concern(&run.dialogue, &self.input_for(task, input), self.now)? {
                Concern::Question if earlier.offered(&run.dialogue).is_some() => return Ok(Some(task)),
                Concern::Change if is_unheard && is_searching && run.standing != Standing::Done => {
                    return Ok(Some(task));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}
