//! Learns a simulated caller from a corpus by inverse reinforcement learning, after Chandramohan, Geist and
//! Pietquin. `docs/corpora.md` is the manual.

mod agenda;
mod apprentice;
mod caller;
mod file;
mod frequencies;
mod hindsight;
mod margin;
mod mdp;
mod summary;
mod view;

pub use apprentice::{Apprenticeship, MOST_POLICIES, Mixer, Style};
pub use file::{CallerFileError, Imitation};
pub use frequencies::Frequencies;
pub use hindsight::Demonstrations;
pub use mdp::Trajectory;
pub use summary::Summary;

use std::collections::BTreeMap;

use self::file::{Character, Habit};
use self::view::{Move, Prompt, View};
use crate::dialogue::InputError;
use crate::learn::lspi::LspiError;

const FEWEST_CALLS: usize = 20;
/// A view that the corpus shows less often than this makes no habit.
const FEWEST_VISITS: f64 = 5.0;
/// The paper's ξ is 0.1. Real callers' rarer habits, such as correcting a mistake, need a closer fit.
const TOLERANCE: f64 = 0.01;

#[derive(Debug, thiserror::Error)]
pub enum ImitateError {
    #[error("imitating needs at least {FEWEST_CALLS} calls with a turn in them, and there are {0}")]
    TooFewCalls(usize),
    #[error(transparent)]
    Lspi(#[from] LspiError),
    #[error(transparent)]
    Turn(#[from] InputError),
}

/// The policies that a corpus's callers led to, ready to be mixed.
pub struct Study<'a> {
    seen: &'a Demonstrations,
    learnt: Apprenticeship<View, Move>,
}

impl Demonstrations {
    fn check_size(&self) -> Result<(), ImitateError> {
        let calls = self.trajectories.len();
        if calls < FEWEST_CALLS { Err(ImitateError::TooFewCalls(calls)) } else { Ok(()) }
    }

    /// Apprenticeship learning against the corpus's own system. `on_margin` hears of each iteration.
    pub fn study(&self, on_margin: impl FnMut(f64)) -> Result<Study<'_>, ImitateError> {
        self.check_size()?;
        Ok(Study { seen: self, learnt: Apprenticeship::serve(&self.trajectories, &[], TOLERANCE, on_margin)? })
    }

    /// The baseline: a caller whose move depends on the system's last act alone.
    pub fn bigram(&self) -> Result<Imitation, ImitateError> {
        self.check_size()?;
        let mut counts: BTreeMap<Prompt, BTreeMap<Move, f64>> = BTreeMap::new();
        for &(view, action) in self.trajectories.iter().flatten() {
            *counts.entry(view.prompt).or_default().entry(action).or_default() += 1.0;
        }
        let habit = |when: View| {
            let counts = counts.get(&when.prompt)?;
            let total: f64 = counts.values().sum();
            Some(Habit { when, moves: counts.iter().map(|(&action, count)| (action, count / total)).collect() })
        };
        let character = Character { share: 1.0, habits: View::all().filter_map(habit).collect() };
        Ok(Imitation::new(self.questions.clone(), vec![character]))
    }
}

impl Study<'_> {
    /// Each view that is common enough to learn from, with the positions of its pairs and its number of turns.
    fn common_views(&self) -> impl Iterator<Item = (View, std::ops::Range<usize>, f64)> {
        let Apprenticeship { mdp, visits, .. } = &self.learnt;
        let calls = self.seen.trajectories.len() as f64;
        let views = mdp.states().map(move |pairs| {
            let turns = (calls * visits[pairs.clone()].iter().sum::<f64>()).round();
            (mdp.pairs()[pairs.start].0, pairs, turns)
        });
        views.filter(|&(_, _, turns)| turns >= FEWEST_VISITS)
    }

    pub fn caller(&self, mixer: Mixer) -> Imitation {
        let character = |style: Style| {
            let share_of = |pair: usize| (self.learnt.mdp.pairs()[pair].1, style.policy[pair]);
            let habits = self.common_views().map(|(when, pairs, _)| Habit {
                when,
                moves: pairs.map(share_of).filter(|&(_, share)| share > 1e-6).collect(),
            });
            Character { share: style.share, habits: habits.collect() }
        };
        Imitation::new(self.seen.questions.clone(), self.learnt.mix(mixer).into_iter().map(character).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::testing::bundled;
    use crate::corpus::testing::simulated_calls;
    use crate::dialogue::Chooser;
    use crate::simulate::{Channel, Population, Simulation};

    fn demonstrations(domain: &str, callers: Population, calls: usize) -> Demonstrations {
        let (manager, mut seen) = (bundled(domain).manager, Demonstrations::default());
        simulated_calls(&manager, callers, calls).iter().for_each(|call| seen.add(&manager, call).unwrap());
        seen
    }

    fn success(domain: &str, callers: &Imitation) -> f64 {
        let agent = bundled(domain);
        let simulation = Simulation { manager: &agent.manager, callers, channel: Channel::with_error_rate(0.0) };
        simulation.test(Chooser { policy: &*agent.start(), rules: Some(0.0) }, 200, 1).unwrap().success
    }

    #[test]
    fn a_caller_learnt_without_labels_acts_like_its_corpus_and_can_use_any_domain() {
        let seen = demonstrations("appointments", Population::Talkative, 150);
        let saved = serde_json::to_string(&seen.study(|_| ()).unwrap().caller(Mixer::Blend)).unwrap();
        let caller = Imitation::from_json(&saved).unwrap();
        let imitated = Frequencies::simulated(&bundled("appointments").manager, &caller, 1).unwrap();
        assert!(seen.frequencies.distance_to(&imitated) < 0.15, "{imitated:?} {:?}", seen.frequencies);
        for domain in ["appointments", "town"] {
            assert!(success(domain, &caller) > 0.7, "{domain}: {}", success(domain, &caller));
        }
    }

    #[test]
    fn a_handful_of_calls_is_refused() {
        let error = demonstrations("town", Population::Mixed, 3).study(|_| ()).err().unwrap();
        assert_eq!(error.to_string(), "imitating needs at least 20 calls with a turn in them, and there are 3");
    }

    #[test]
    fn a_caller_file_that_cannot_be_drawn_from_is_refused() {
        let fault = |json: &str| Imitation::from_json(json).unwrap_err().to_string();
        assert!(fault(r#"{"format": 1, "questions": [], "characters": []}"#).contains("shares sum to 1"));
        assert!(fault(r#"{"format": 2, "questions": [], "characters": []}"#).contains("format 2"));
        assert!(fault(r#"{"learner": "ktd-q"}"#).contains("unknown field `learner`"));
    }
}
