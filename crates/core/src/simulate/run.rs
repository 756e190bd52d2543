//! Calls between a manager and simulated callers, and what they come to.

use jiff::Timestamp;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use serde::Serialize;

use super::{Caller, Callers, Channel, Dice};
use crate::act::{Act, ActType};
use crate::dialogue::{self, Chooser, Dialogue, Input, InputError, Manager, Opening, Outcome};
use crate::learn::Episode;

/// A simulated caller hangs up after this many turns, and five more for each field of a form.
pub const MOST_TURNS: usize = 25;

/// The moment at which every simulated call takes place: a Monday noon.
pub fn clock() -> Timestamp {
    Timestamp::constant(1_799_064_000, 0)
}

#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    pub manager: &'a Manager,
    pub callers: &'a dyn Callers,
    pub channel: Channel,
}

pub struct Call {
    pub episode: Episode,
    pub satisfaction: f32,
    /// Whether a form was submitted.
    pub is_submitted: bool,
}

/// Means over some calls.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Figures {
    pub dialogues: usize,
    pub success: f64,
    pub turns: f64,
    pub reward: f64,
    pub reward_stderr: f64,
}

impl Figures {
    /// From each call's [`Call::score`].
    pub fn of(scores: &[[f64; 3]]) -> Self {
        let count = scores.len().max(1) as f64;
        let [success, turns, reward] =
            [0, 1, 2].map(|figure| scores.iter().map(|score| score[figure]).sum::<f64>() / count);
        let variance = scores.iter().map(|score| (score[2] - reward).powi(2)).sum::<f64>() / count;
        Self { dialogues: scores.len(), success, turns, reward, reward_stderr: (variance / count).sqrt() }
    }
}

impl Call {
    /// Success, turns and reward.
    pub fn score(&self) -> [f64; 3] {
        [self.satisfaction.into(), self.episode.steps.len() as f64, self.episode.total()]
    }
}

impl Simulation<'_> {
    /// The dice of call number `call` in run `seed`, so that any call can be made on any thread.
    pub fn dice(seed: u64, call: usize) -> Dice {
        let mut dice = Dice::seed_from_u64(seed);
        dice.set_stream(call as u64);
        dice
    }

    /// One call. With `learn`, the chooser explores.
    pub fn call(&self, chooser: Chooser<'_>, learn: bool, dice: &mut Dice) -> Result<Call, InputError> {
        self.watch(chooser, learn, dice, |_, _, _, _| ())
    }

    /// One call, showing each turn before it is taken: the dialogue, the caller, what they meant and what was heard.
    pub fn watch(
        &self,
        chooser: Chooser<'_>,
        learn: bool,
        dice: &mut Dice,
        mut onlooker: impl FnMut(&Dialogue, &dyn Caller, &Act, &Input),
    ) -> Result<Call, InputError> {
        let (manager, domain) = (self.manager, &*self.manager.domain);
        let mut caller = self.callers.dial(domain, dice);
        let mut dialogue = manager.open(Opening { seed: dice.random(), learn, ..Opening::default() }, clock())?;
        dialogue.make_up();
        let (mut decisions, mut is_submitted) = (Vec::new(), false);
        let most_turns = MOST_TURNS + 5 * domain.fields().count();
        while !dialogue.is_closed() && (decisions.len() < most_turns || dialogue.awaits_result()) {
            let (input, is_leaving) = if dialogue.awaits_result() {
                is_submitted = true;
                (Input { result: Some(caller.receive(&dialogue.reply.act)), ..Input::default() }, false)
            } else {
                let meant = caller.respond(&dialogue.reply.act, dice);
                let input = Input::of(self.channel.transmit(domain, &meant, dice));
                onlooker(&dialogue, &*caller, &meant, &input);
                (input, meant.kind == ActType::Bye)
            };
            decisions.push(manager.turn(chooser, &mut dialogue, &input, clock())?.decision);
            if is_leaving {
                break;
            }
        }
        let satisfaction = caller.satisfaction();
        let episode =
            dialogue::episode(decisions, Outcome::Reward(satisfaction * domain.reward.success), &domain.reward);
        Ok(Call { episode, satisfaction, is_submitted })
    }

    /// Judges a chooser on `calls` calls without exploration, on all cores.
    pub fn test(&self, chooser: Chooser<'_>, calls: usize, seed: u64) -> Result<Figures, InputError> {
        let score = |call| Ok(self.call(chooser, false, &mut Self::dice(seed, call))?.score());
        Ok(Figures::of(&(0..calls).into_par_iter().map(score).collect::<Result<Vec<_>, _>>()?))
    }
}
