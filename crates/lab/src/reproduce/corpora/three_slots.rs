//! The experiment of Chandramohan, Geist and Pietquin (section 5): imitating a hand-crafted caller on three slots.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::corpus::imitate::{Apprenticeship, Mixer, Trajectory};
use crate::learn::lspi::LspiError;
use crate::reproduce::{Finding, Run};
use crate::simulate::Dice;

const DIALOGUES: usize = 1000;
/// Random callers soon hang up, so it takes more of them to try every act late in a call.
const RANDOM_DIALOGUES: usize = 10_000;
/// The paper's ξ.
const TOLERANCE: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Slot {
    Empty,
    Given,
    Confirmed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum SystemAct {
    Greet,
    Ask(usize),
    Explicit(usize),
    Implicit { checked: usize, asked: usize },
    Close,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum UserAct {
    Silent,
    AllSlots,
    OneSlot(usize),
    Confirm(usize),
    Negate(usize),
    HangUp,
}

type State = (SystemAct, [Slot; 3]);

/// The hand-crafted manager, which fills and confirms the slots one after the other.
fn manage(slots: [Slot; 3]) -> SystemAct {
    let first = |status| slots.iter().position(|&slot| slot == status);
    match (first(Slot::Given), first(Slot::Empty)) {
        (Some(checked), Some(asked)) => SystemAct::Implicit { checked, asked },
        (Some(checked), None) => SystemAct::Explicit(checked),
        (None, Some(asked)) => SystemAct::Ask(asked),
        (None, None) => SystemAct::Close,
    }
}

fn next((said, mut slots): State, act: UserAct) -> Option<State> {
    match (said, act) {
        (SystemAct::Close, _) | (_, UserAct::HangUp) => return None,
        (SystemAct::Implicit { checked, asked }, UserAct::OneSlot(given)) if given == asked => {
            (slots[checked], slots[asked]) = (Slot::Confirmed, Slot::Given);
        }
        (SystemAct::Explicit(checked), UserAct::Confirm(slot)) if slot == checked => slots[slot] = Slot::Confirmed,
        (_, UserAct::AllSlots) => slots = slots.map(|slot| slot.max(Slot::Given)),
        (_, UserAct::OneSlot(slot)) => slots[slot] = slots[slot].max(Slot::Given),
        (_, UserAct::Negate(slot)) => slots[slot] = Slot::Empty,
        (_, UserAct::Silent | UserAct::Confirm(_)) => {}
    }
    Some((manage(slots), slots))
}

/// Table 1.
fn expert(said: SystemAct, dice: &mut Dice) -> UserAct {
    let (usual, share, otherwise) = match said {
        SystemAct::Greet => (UserAct::Silent, 0.7, UserAct::AllSlots),
        SystemAct::Ask(slot) => (UserAct::OneSlot(slot), 0.95, UserAct::AllSlots),
        SystemAct::Implicit { checked, asked } => (UserAct::OneSlot(asked), 0.9, UserAct::Negate(checked)),
        SystemAct::Explicit(slot) => return UserAct::Confirm(slot),
        SystemAct::Close => return UserAct::Silent,
    };
    if dice.random_bool(share) { usual } else { otherwise }
}

/// Any of the twelve acts that the paper lists.
fn at_random(_said: SystemAct, dice: &mut Dice) -> UserAct {
    let slot = dice.random_range(0..3);
    match [UserAct::OneSlot(slot), UserAct::Confirm(slot), UserAct::Negate(slot)].get(dice.random_range(0..4)) {
        Some(&act) => act,
        None => *[UserAct::Silent, UserAct::AllSlots, UserAct::HangUp].choose(dice).unwrap_or(&UserAct::Silent),
    }
}

fn dialogue(caller: fn(SystemAct, &mut Dice) -> UserAct, dice: &mut Dice) -> Trajectory<State, UserAct> {
    let mut answer = |state: State| (state, caller(state.0, dice));
    let first = answer((SystemAct::Greet, [Slot::Empty; 3]));
    std::iter::successors(Some(first), |&(state, act)| next(state, act).map(&mut answer)).collect()
}

fn imitate(seed: u64) -> Result<Apprenticeship<State, UserAct>, LspiError> {
    let mut dice = Dice::seed_from_u64(seed);
    let experts = Vec::from_iter((0..DIALOGUES).map(|_| dialogue(expert, &mut dice)));
    let explorers = Vec::from_iter((0..RANDOM_DIALOGUES).map(|_| dialogue(at_random, &mut dice)));
    Apprenticeship::serve(&experts, &explorers, TOLERANCE, |_| ())
}

pub fn run(run: &Run) -> anyhow::Result<Vec<Finding>> {
    let trials = run.each_seed(|seed| Ok(imitate(seed)?))?;
    let mut findings = vec![Finding::new("turns: the expert", trials.iter().map(Apprenticeship::expert_length))];
    for (name, mixer) in [("best policy", Mixer::Best), ("Gibbs mixture", Mixer::Gibbs), ("blend", Mixer::Blend)] {
        let mixed = || trials.iter().map(|trial| (trial, trial.mix(mixer)));
        findings.extend([
            Finding::new(format!("turns: {name}"), mixed().map(|(trial, styles)| trial.length(&styles))),
            Finding::new(format!("similarity: {name}"), mixed().map(|(trial, styles)| trial.similarity(&styles))),
        ]);
    }
    Ok(findings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_imitation_is_as_near_to_the_expert_as_the_papers() {
        let learnt = imitate(1).unwrap();
        assert!((learnt.expert_length() - 6.03).abs() < 0.15, "{}", learnt.expert_length());
        for mixer in [Mixer::Best, Mixer::Gibbs, Mixer::Blend] {
            let styles = learnt.mix(mixer);
            let (length, similarity) = (learnt.length(&styles), learnt.similarity(&styles));
            assert!((length - learnt.expert_length()).abs() < 0.5, "{mixer:?}: {length}");
            assert!(similarity >= 0.46, "{mixer:?}: {similarity}");
        }
    }
}
