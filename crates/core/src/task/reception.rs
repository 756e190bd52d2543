//! A bot between its tasks: finding out which one the caller means. Rules do it all, so nothing is learnt.

use super::grounding::{self, lead, runner_up};
use super::{Menu, State, Task, Utterance, rules_only};
use crate::act::{Act, ActType};
use crate::belief::{Cue, Heard};
use crate::domain::{Domain, Manner};
use crate::policy::{Choices, Layout};

/// A wrong start costs two turns, and a check costs one.
const SURE: f32 = 0.66;
const WORTH_CHECKING: f32 = 0.25;

pub struct Reception {
    layout: Layout,
}

impl Default for Reception {
    fn default() -> Self {
        Self { layout: rules_only::layout("bot/1") }
    }
}

impl Task for Reception {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_heard(&self, _domain: &Domain, _state: &mut State, _heard: &Heard) {}

    /// `start` is never said: the bot opens that task, which then speaks.
    fn demand(&self, _domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        let task = state.belief.slots.first()?;
        let wants_more = [Cue::Affirm, Cue::Help, Cue::Null].into_iter().any(|cue| heard.scored.of(cue) > 0.5);
        let act = if lead(task) >= SURE {
            Act::new(ActType::Start, grounding::leading(task))
        } else if runner_up(task) > WORTH_CHECKING {
            grounding::select(task)
        } else if lead(task) > WORTH_CHECKING {
            grounding::confirm(task)
        } else if state.said.kind == ActType::Reqmore && !wants_more || heard.scored.of(Cue::Aside) > 0.5 {
            Act::bare(ActType::Reqmore)
        } else {
            grounding::request(task)
        };
        Some(Utterance { act, manner: Manner::Plain })
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        self.only(domain, state, Act::bare(ActType::Reqmore))
    }

    fn scripted(&self, _domain: &Domain, _state: &State, _act: &Act) -> Choices {
        rules_only::choices(&self.layout)
    }

    fn verdict(&self, _state: &State) -> Option<bool> {
        None
    }
}
