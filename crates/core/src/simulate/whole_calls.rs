//! Whole calls to a domain of any kind. A bot's caller wants up to three of its tasks, one after another.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Caller, Callers, Channel, Dice, MOST_TURNS, Simulation, clock};
use crate::act::{Act, ActType};
use crate::dialogue::{self, Bot, Decision, Dialogue, Effect, Input, InputError, Opening, Outcome};
use crate::domain::TASK;
use crate::learn::Episode;

const MOST_WISHES: usize = 3;

#[derive(Clone, Copy)]
pub struct Traffic<'a> {
    pub callers: &'a dyn Callers,
    pub channel: Channel,
}

pub struct WholeCall {
    /// Each with its task, if the domain has tasks.
    pub episodes: Vec<(Option<usize>, Episode)>,
    /// Success, turns and reward. A call to a bot succeeds if all that the caller wanted does.
    pub score: [f64; 3],
}

/// A caller to a bot: one simulated caller for each task that they meet.
struct Visitor<'a> {
    bot: &'a Bot<'a>,
    callers: &'a dyn Callers,
    /// What they still want, next last.
    wishes: Vec<usize>,
    met: Vec<Option<Box<dyn Caller + 'a>>>,
}

impl<'a> Visitor<'a> {
    fn task(&self, name: Option<&str>) -> Option<usize> {
        self.bot.domain().task_index(name?)
    }

    fn caller(&mut self, task: usize, dice: &mut Dice) -> &mut Box<dyn Caller + 'a> {
        self.met[task].get_or_insert_with(|| self.callers.dial(&self.bot.tasks[task].manager.domain, dice))
    }

    fn is_for(&self, task: usize, wish: usize) -> bool {
        task == wish || self.bot.domain().tasks[wish].needs.iter().any(|&need| self.is_for(task, need))
    }

    fn ask_for_next(&self) -> Act {
        let start = |&task: &usize| Act::start(self.bot.domain().tasks[task].name.clone());
        self.wishes.last().map_or(Act::bare(ActType::Bye), start)
    }

    /// What they mean, and the task whose words it is in.
    fn respond(&mut self, dialogue: &Dialogue, dice: &mut Dice) -> (Act, Option<usize>) {
        let said = &dialogue.speaking().reply.act;
        let speaking = self.task(dialogue.task()).filter(|_| !std::ptr::eq(dialogue.speaking(), dialogue));
        match speaking.zip(self.wishes.last().copied()) {
            Some((task, wish)) if self.is_for(task, wish) => match self.caller(task, dice).respond(said, dice) {
                meant if meant.kind != ActType::Bye => return (meant, Some(task)),
                _ => drop(self.wishes.pop()),
            },
            None if said.kind == ActType::Confirm && self.task(said.value_of(TASK)) != self.wishes.last().copied() => {
                return (Act::bare(ActType::Negate), None);
            }
            _ => {}
        }
        (self.ask_for_next(), None)
    }

    fn satisfaction(&self, task: usize) -> f32 {
        self.met[task].as_ref().map_or(0.0, |caller| caller.satisfaction())
    }
}

impl Traffic<'_> {
    /// One call. With `learn`, the choosers explore.
    pub fn call(&self, bot: &Bot<'_>, learn: bool, dice: &mut Dice) -> Result<WholeCall, InputError> {
        let Self { callers, channel } = *self;
        if bot.tasks.is_empty() {
            let call = Simulation { manager: bot.own.manager, callers, channel }.call(bot.own.chooser, learn, dice)?;
            return Ok(WholeCall { score: call.score(), episodes: vec![(None, call.episode)] });
        }
        let offered = Vec::from_iter((0..bot.tasks.len()).filter(|&task| bot.domain().tasks[task].is_offered));
        let count = dice.random_range(1..=MOST_WISHES);
        let wanted = Vec::from_iter(offered.sample(dice, count).copied());
        let mut visitor =
            Visitor { bot, callers, wishes: wanted.clone(), met: bot.tasks.iter().map(|_| None).collect() };
        let mut dialogue = bot.open(Opening { seed: dice.random(), learn, ..Opening::default() }, clock())?;
        dialogue.make_up();
        let mut runs: Vec<(u16, usize, Vec<Decision>)> = Vec::new();
        let mut has_left = false;

        while !(dialogue.is_closed() || has_left) && (dialogue.turn as usize) < 2 * MOST_TURNS * wanted.len() {
            let input = match dialogue.effect().zip(visitor.task(dialogue.task())) {
                Some((Effect::Submit(form), task)) => {
                    visitor.wishes.retain(|&wish| wish != task);
                    Input { result: Some(visitor.caller(task, dice).receive(form)), ..Input::default() }
                }
                _ => {
                    let (meant, task) = visitor.respond(&dialogue, dice);
                    has_left = meant.kind == ActType::Bye;
                    Input::of(channel.transmit(&bot.speaker(task).manager.domain, &meant, dice))
                }
            };
            for taken in bot.turn(&mut dialogue, &input, clock())?.turns {
                match runs.iter_mut().find(|(part, ..)| *part == taken.part) {
                    Some((.., decisions)) => decisions.push(taken.turn.decision),
                    None => runs.extend(taken.task.map(|task| (taken.part, task, vec![taken.turn.decision]))),
                }
            }
        }
        let inferred = bot.task_outcomes(&dialogue, None);
        let episode = |(part, task, decisions): (u16, usize, Vec<Decision>)| {
            let reward = &bot.tasks[task].manager.domain.reward;
            let outcome = match bot.tasks[task].manager.domain.identity {
                // It submits nothing for its caller to judge.
                Some(_) => inferred.iter().find(|run| run.part == part).map(|run| run.outcome),
                None => visitor.met[task].as_ref().map(|it| Outcome::Reward(it.satisfaction() * reward.success)),
            };
            (Some(task), dialogue::episode(decisions, outcome.unwrap_or(Outcome::Unknown), reward))
        };
        let reward = bot.domain().reward;
        let earned: f32 = wanted.iter().map(|&task| visitor.satisfaction(task) * reward.success).sum();
        let success = wanted.iter().map(|&task| visitor.satisfaction(task)).fold(1.0, f32::min);
        let score = [success, dialogue.turn as f32, earned + reward.turn * dialogue.turn as f32].map(f64::from);
        Ok(WholeCall { episodes: runs.into_iter().map(episode).collect(), score })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::simulate::{Figures, Population};

    #[test]
    fn callers_get_all_their_tasks_done_and_leave_an_episode_for_each() {
        let agent = crate::testing::bundled("clinic");
        let policies = agent.start_all();
        let traffic = Traffic { callers: &Population::Mixed, channel: Channel::with_error_rate(0.1) };
        let call = |number| traffic.call(&agent.bot(&policies), false, &mut Simulation::dice(1, number)).unwrap();
        let calls = Vec::from_iter((0..100).map(call));
        let figures = Figures::of(&Vec::from_iter(calls.iter().map(|call| call.score)));
        assert!(figures.success > 0.8, "{figures:?}");
        for (task, episode) in calls.iter().flat_map(|call| &call.episodes) {
            assert!(episode.steps.iter().all(|step| step.choices.fits(agent.tasks[task.unwrap()].layout())));
        }
    }
}
