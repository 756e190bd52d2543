//! Fits the shipped defaults on made-up domains, across callers' habits and recognisers.

use std::sync::Arc;

use rand::SeedableRng;
use rayon::prelude::*;

use super::{Caller, Channel, Dice, Figures, Population, Simulation, clock, invented};
use crate::act::{Act, ActType, DONTCARE};
use crate::belief::{Cue, LabelledDialogue, Reading, Stance, Tracker, Truth};
use crate::dialogue::{Chooser, InputError, Manager};
use crate::domain::{Domain, DomainError, Folder, Kind};
use crate::learn::lspi::{self, LspiError};
use crate::learn::{Episode, Exploration, Exploring, Ktd, KtdSettings};
use crate::policy::Gaussian;
use crate::task::{Form, Search, Task};
use crate::understand::Understander;

const DOMAINS: usize = 60;
/// The variance of each weight before any call.
const BLANK_VARIANCE: f64 = 10.0;
/// The share of choices made at random while gathering calls.
const EPSILON: f64 = 0.15;
/// The shipped covariance is as tight as this many simulated calls make it, so that a few hundred real ones can move it.
const CALLS_WORTH: usize = 1000;
/// The shipped variance of a weight that those calls say nothing of.
const UNSEEN_VARIANCE: f64 = 1.0;

#[derive(Debug, thiserror::Error)]
pub enum FitError {
    #[error(transparent)]
    Domain(#[from] DomainError),
    #[error(transparent)]
    Turn(#[from] InputError),
    #[error(transparent)]
    Lspi(#[from] LspiError),
}

/// A manager that owes nothing to the shipped defaults, which may be out of date.
pub fn blank_manager(folder: Folder, tracker: &Tracker) -> Result<Manager, DomainError> {
    let domain = Domain::load(folder)?;
    let task: Arc<dyn Task> =
        if domain.kind == Kind::Form { Arc::new(Form::default()) } else { Arc::new(Search::default()) };
    let understander = Understander::new(&domain)?;
    Ok(Manager::new(Arc::new(domain), task, Arc::new(tracker.clone()), understander))
}

/// Managers of made-up domains of one kind.
pub fn invent(kind: Kind, tracker: &Tracker, seed: u64) -> Result<Vec<Manager>, DomainError> {
    let mut dice = Dice::seed_from_u64(seed);
    let mut folder = || if kind == Kind::Form { invented::form(&mut dice) } else { invented::search(&mut dice) };
    (0..DOMAINS).map(|_| blank_manager(folder(), tracker)).collect()
}

/// Makes `calls` calls on all cores, each with its own domain, caller and recogniser.
fn gather<'a, T: Send>(
    managers: &'a [Manager],
    calls: usize,
    seed: u64,
    make: impl Fn(Simulation<'a>, &mut Dice) -> Result<T, InputError> + Sync,
) -> Result<Vec<T>, InputError> {
    let one = |call| {
        let mut dice = Simulation::dice(seed, call);
        make(
            Simulation {
                manager: &managers[call % managers.len()],
                callers: &Population::Mixed,
                channel: Channel::any(&mut dice),
            },
            &mut dice,
        )
    };
    (0..calls).into_par_iter().map(one).collect()
}

/// Follows what a caller has really said, for the tracker to be trained on.
fn revise_goal(goal: &mut [Truth], domain: &Domain, said: &Act, meant: &Reading, caller: &dyn Caller) {
    for (slot, value) in said.stated().filter(|_| said.kind == ActType::Confirm && meant.has(Cue::Affirm)) {
        domain.slot_index(slot).into_iter().for_each(|slot| goal[slot] = Truth::Value(value.into()));
    }
    if let Some(key) = domain
        .key_slot()
        .filter(|&key| caller.wish(key).is_none() && (meant.has(Cue::Reqalts) || !meant.mentions.is_empty()))
    {
        goal[key] = Truth::NotSaid;
    }
    for mention in meant.mentions.iter().filter(|mention| mention.stance != Stance::Denied) {
        goal[mention.slot] = Truth::Value(mention.value.clone());
    }
    for (slot, truth) in goal.iter_mut().enumerate() {
        if let (Truth::Value(told), Some(wish)) = (&*truth, caller.wish(slot))
            && told != wish
        {
            *truth = if wish == DONTCARE { Truth::Value(DONTCARE.into()) } else { Truth::Unspoken };
        }
    }
}

/// Calls held by exploring rules, labelled with what each caller really said.
pub fn labelled(managers: &[Manager], calls: usize, seed: u64) -> Result<Vec<LabelledDialogue<'_>>, InputError> {
    gather(managers, calls, seed, |simulation, dice| {
        let (manager, domain) = (simulation.manager, &*simulation.manager.domain);
        let blank = Gaussian::diffuse(manager.task.layout().width(), 1.0);
        let (mut goal, mut turns) = (vec![Truth::NotSaid; domain.slots.len()], Vec::new());
        simulation.watch(
            Chooser { policy: &blank, rules: Some(0.45) },
            true,
            dice,
            |dialogue, caller, meant, input| {
                turns.push(
                    manager.label(&mut dialogue.clone(), input, Some(std::slice::from_ref(meant)), clock()).map(
                        |mut turn| {
                            turn.meant
                                .iter()
                                .for_each(|meant| revise_goal(&mut goal, domain, &turn.said, meant, caller));
                            turn.goal = goal.clone();
                            turn
                        },
                    ),
                );
            },
        )?;
        Ok(LabelledDialogue { domain, turns: turns.into_iter().collect::<Result<_, _>>()? })
    })
}

/// Alternates gathering calls and LSPI, from exploring rules on. `report` hears how each round's policy does.
pub fn policy(
    managers: &[Manager],
    rounds: usize,
    calls: usize,
    seed: u64,
    mut report: impl FnMut(Figures),
) -> Result<Gaussian, FitError> {
    let width = managers[0].task.layout().width();
    let settings = lspi::Settings::from(KtdSettings::default());
    let mut policy = Gaussian::diffuse(width, BLANK_VARIANCE);
    let mut log: Vec<Episode> = Vec::new();
    for round in 0..rounds {
        let learner = Box::new(Ktd::new(Arc::new(policy.clone()), KtdSettings::default()));
        let explorer = Exploring { learner, exploration: Exploration::EpsilonGreedy(EPSILON) };
        let chooser = Chooser { policy: &explorer, rules: (round == 0).then_some(2.0 * EPSILON) };
        // The last two rounds' calls are kept: older ones show states that the policy no longer visits.
        log.drain(..log.len().saturating_sub(calls));
        log.extend(gather(managers, calls, seed + 1 + round as u64, |simulation, dice| {
            Ok(simulation.call(chooser, true, dice)?.episode)
        })?);
        let start = Gaussian { mean: policy.mean.clone(), ..Gaussian::diffuse(width, BLANK_VARIANCE) };
        policy = lspi::fit(&&log[..], &start, lspi::Settings { most_iterations: 2, ..settings }, || ())?.policy;
        // Half steps after the first, since whole ones make policy iteration swing between two policies.
        if round > 0 {
            policy.mean = (&policy.mean + &start.mean) / 2.0;
        }
        let test = |simulation: Simulation<'_>, dice: &mut Dice| {
            Ok(simulation.call(Chooser::policy(&policy), false, dice)?.score())
        };
        report(Figures::of(&gather(managers, calls / 4, seed, test)?));
    }
    let recent = &log[log.len().saturating_sub(CALLS_WORTH)..];
    let loose = lspi::fit(
        &recent,
        &Gaussian::diffuse(width, UNSEEN_VARIANCE),
        lspi::Settings { most_iterations: 1, ..settings },
        || (),
    )?;
    Ok(Gaussian { mean: policy.mean, covariance: loose.policy.covariance })
}
