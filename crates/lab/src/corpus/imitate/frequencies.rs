//! How often callers make each act in answer to each act of the system's.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::act::{Act, Text};
use crate::belief::{Cue, Reading, Situation};
use crate::dialogue::{Chooser, InputError, Manager};
use crate::policy::Gaussian;
use crate::simulate::{Callers, Channel, Simulation, clock};

/// A turn of several acts counts as the first of these that it has, and else as `null`.
const ACTS: [(Cue, &str); 12] = [
    (Cue::Bye, "bye"),
    (Cue::Negate, "negate"),
    (Cue::Deny, "negate"),
    (Cue::Affirm, "affirm"),
    (Cue::Reqalts, "reqalts"),
    (Cue::Request, "request"),
    (Cue::Check, "confirm"),
    (Cue::Inform, "inform"),
    (Cue::Thanks, "thankyou"),
    (Cue::Ack, "ack"),
    (Cue::Hello, "hello"),
    (Cue::Repeat, "repeat"),
];

const SIMULATED_CALLS: usize = 2000;
const ERROR_RATE: f64 = 0.15;
/// The share of the system's acts that are picked at random, so that callers meet them all.
const EXPLORATION: f64 = 0.2;

/// Counts, by the system's act and then the caller's.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Frequencies(BTreeMap<Text, BTreeMap<&'static str, u32>>);

impl Frequencies {
    pub fn add(&mut self, said: &Act, meant: &Reading) {
        let act = ACTS.iter().find(|(cue, _)| meant.has(*cue)).map_or("null", |(_, name)| name);
        *self.0.entry(said.kind.name().into()).or_default().entry(act).or_default() += 1;
    }

    /// What simulated callers mean to say to the domain's plain rules, over a middling line.
    pub fn simulated(manager: &Manager, callers: &dyn Callers, seed: u64) -> Result<Self, InputError> {
        let simulation = Simulation { manager, callers, channel: Channel::with_error_rate(ERROR_RATE) };
        let blank = Gaussian::diffuse(manager.task.layout().width(), 1.0);
        let chooser = Chooser { policy: &blank, rules: Some(EXPLORATION) };
        let today = manager.domain.time_zone.to_datetime(clock()).date();
        let mut frequencies = Self::default();
        for call in 0..SIMULATED_CALLS {
            simulation.watch(chooser, true, &mut Simulation::dice(seed, call), |dialogue, _, meant, _| {
                let situation =
                    Situation { said: &dialogue.reply.act, offered: dialogue.state.memory.search().offered() };
                let meant = std::slice::from_ref(meant);
                let meant = Reading::of(&manager.domain, situation, today, meant, 1.0, &mut Vec::new());
                frequencies.add(situation.said, &meant);
            })?;
        }
        Ok(frequencies)
    }

    fn answers(&self, said: &str) -> f64 {
        self.0.get(said).map_or(0.0, |answers| answers.values().copied().map(f64::from).sum())
    }

    /// P(act | said), or 0 if that was never said.
    pub fn share(&self, said: &str, act: &str) -> f64 {
        let count = self.0.get(said).and_then(|answers| answers.get(act));
        count.map_or(0.0, |&count| f64::from(count) / self.answers(said))
    }

    /// The system's acts that both have met, each with every answer that either gave.
    pub fn shared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a str, BTreeSet<&'static str>)> {
        self.0.iter().filter_map(|(said, answers)| {
            Some((said.as_str(), answers.keys().chain(other.0.get(said)?.keys()).copied().collect()))
        })
    }

    /// The total variation between the two P(act | said), averaged over these callers' turns:
    /// the share of answers that would have to change, from 0 to 1.
    pub fn distance_to(&self, other: &Self) -> f64 {
        let (mut changed, mut turns) = (0.0, 0.0);
        for (said, acts) in self.shared(other) {
            let gaps = acts.iter().map(|act| (self.share(said, act) - other.share(said, act)).abs());
            changed += self.answers(said) * gaps.sum::<f64>() / 2.0;
            turns += self.answers(said);
        }
        if turns > 0.0 { changed / turns } else { 1.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distance_is_the_share_of_real_answers_that_would_have_to_change() {
        let of = |hello: [(&'static str, u32); 2], offer| {
            Frequencies([("hello".into(), hello.into()), ("offer".into(), [("bye", offer)].into())].into())
        };
        let real = of([("inform", 20), ("null", 10)], 10);
        assert!((real.distance_to(&of([("inform", 1), ("hello", 2)], 500)) - 0.75 * 2.0 / 3.0).abs() < 1e-12);
        assert_eq!(real.distance_to(&real), 0.0);
    }
}
