//! A real call as a trajectory of the caller's MDP. What they wanted at each turn is read from what they said later.

use std::collections::BTreeSet;

use super::agenda::{Agenda, Wish};
use super::frequencies::Frequencies;
use super::mdp::Trajectory;
use super::view::{Move, View};
use crate::act::{Act, ActType};
use crate::belief::{Cue, Reading};
use crate::corpus::{Call, Source};
use crate::dialogue::{InputError, Manager};
use crate::domain::Domain;

/// What a corpus shows of its callers.
#[derive(Default)]
pub struct Demonstrations {
    pub(super) trajectories: Vec<Trajectory<View, Move>>,
    /// How many calls asked about no attribute, about one, and so on.
    pub(super) questions: Vec<u32>,
    pub frequencies: Frequencies,
}

impl Demonstrations {
    /// Adds a call, by its labelled acts where it has them and else by the recogniser's best guess.
    pub fn add(&mut self, manager: &Manager, call: &Call) -> Result<(), InputError> {
        let turns = call.rehear(manager, |exchange| exchange.replay(Source::Both))?;
        let turns: Vec<(&Act, &Reading)> = turns.iter().map(|(_, turn)| (&turn.said, turn.reference())).collect();
        let trajectory = trajectory(&manager.domain, &turns, call.last_said.as_ref());
        if trajectory.is_empty() {
            return Ok(());
        }
        self.trajectories.push(trajectory);
        turns.iter().for_each(|(said, meant)| self.frequencies.add(said, meant));
        let asked = BTreeSet::from_iter(turns.iter().flat_map(|(_, meant)| &meant.requests)).len();
        self.questions.resize(self.questions.len().max(asked + 1), 0);
        self.questions[asked] += 1;
        Ok(())
    }
}

fn trajectory(domain: &Domain, turns: &[(&Act, &Reading)], last_said: Option<&Act>) -> Trajectory<View, Move> {
    let (mut agenda, mut trajectory) = (Agenda::default(), Vec::new());
    for (turn, &(said, meant)) in turns.iter().enumerate() {
        // A value that they refuse to confirm was misheard, and never was their wish.
        if said.kind == ActType::Confirm && is_refusal(meant) {
            let is_named = |slot| meant.mentions.iter().any(|mention| mention.slot == slot);
            let is_asked = |slot| said.asked_slot().and_then(|name| domain.slot_index(name)) == Some(slot);
            agenda.wishes.retain(|wish| !is_named(wish.slot) && !is_asked(wish.slot));
        }
        let to_come = || turns[turn..].iter().map(|(_, meant)| meant);
        for mention in to_come().flat_map(|meant| meant.wanted()) {
            if agenda.wish(mention.slot).is_none() {
                agenda.wishes.push(Wish { slot: mention.slot, value: mention.value.clone(), is_told: false });
            }
        }
        // Saying it again when asked to is no decision.
        if said.kind != ActType::Repeat {
            let view = agenda.hear(domain, said, to_come().any(|meant| meant.has(Cue::Request)));
            trajectory.push((view, move_of(meant, &agenda)));
        }
        meant.wanted().for_each(|mention| agenda.tell(mention.slot, mention.value.clone()));
    }
    let has_left = trajectory.last().is_some_and(|&(_, last)| last == Move::Leave);
    let is_closing = |said: &&Act| matches!(said.kind, ActType::Bye | ActType::Handoff | ActType::Submit);
    if let Some(unanswered) = last_said.filter(|said| !has_left && !is_closing(said)) {
        trajectory.push((agenda.hear(domain, unanswered, false), Move::Leave));
    }
    // A goodbye that the call outlived did no more than thanks would have.
    for (_, early) in trajectory.iter_mut().rev().skip(1).filter(|(_, action)| *action == Move::Leave) {
        *early = Move::Thank;
    }
    trajectory
}

fn is_refusal(meant: &Reading) -> bool {
    meant.has(Cue::Negate) || meant.has(Cue::Deny)
}

fn move_of(meant: &Reading, agenda: &Agenda) -> Move {
    let given = meant.wanted().count();
    let is_change = meant.wanted().any(|mention| agenda.is_change(mention.slot, &mention.value));
    let has = |cue| meant.has(cue);
    match given {
        _ if has(Cue::Bye) || has(Cue::Cancel) || has(Cue::Handoff) => Move::Leave,
        0 if is_refusal(meant) => Move::Negate,
        _ if is_refusal(meant) => Move::Correct,
        _ if has(Cue::Affirm) => Move::Affirm,
        0 if has(Cue::Reqalts) => Move::Browse,
        _ if has(Cue::Reqalts) && is_change => Move::Switch,
        _ if has(Cue::Reqalts) => Move::Suggest,
        _ if has(Cue::Request) => Move::Ask,
        _ if has(Cue::Check) => Move::Check,
        _ if is_change => Move::Change,
        1 => Move::Tell,
        2.. => Move::TellAll,
        _ if has(Cue::Thanks) || has(Cue::Ack) => Move::Thank,
        _ if has(Cue::Hello) || has(Cue::Inform) => Move::Greet,
        _ => Move::Silent,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::corpus::testing::call;

    fn seen(turns: &[(&str, &str)], last_said: Option<&str>) -> Vec<String> {
        let call = Call { last_said: last_said.map(|act| act.parse().unwrap()), ..call(turns) };
        let mut seen = Demonstrations::default();
        seen.add(&crate::corpus::testing::bundled("town").manager, &call).unwrap();
        seen.trajectories[0].iter().map(|(view, action)| format!("{view}: {action:?}")).collect()
    }

    #[test]
    fn what_a_caller_says_later_shows_what_they_still_wanted() {
        let turns = [
            ("hello()", "inform(food=Korean)"),
            ("request(area)", "inform(area=centre)"),
            ("canthelp(food=Korean)", "reqalts(food=Thai)"),
            ("offer(name=X,food=Thai)", "request(phone)"),
            ("inform(name=X,phone=1)", "bye()"),
        ];
        let expected = [
            "hello, while telling: Tell",
            "request, while telling: Tell",
            "canthelp, while waiting: Switch",
            "offer, while asking: Ask",
            "inform, while served: Leave",
        ];
        assert_eq!(seen(&turns, Some("bye()")), expected);
    }

    #[test]
    fn a_refused_value_was_misheard_and_an_unanswered_prompt_was_hung_up_on() {
        let turns = [("hello()", "inform(food=Korean)"), ("confirm(food=Korean)", "negate(food=Thai)")];
        let seen = seen(&turns, Some("request(area)"));
        assert_eq!(seen[1..], ["wrong confirm, while telling: Correct", "request, while waiting: Leave"]);
    }
}
