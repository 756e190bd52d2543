//! The turn: listen, let the rules speak, or else let the policy choose.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::handoff::HandoffState;
use super::{Correction, Decision, Dialogue, Input, InputError, Opening, Outcome, lookup, recheck, rules};
use crate::act::{Act, ActType};
use crate::belief::{Cue, Heard, Tracker};
use crate::domain::{Behaviour, Domain, Manner};
use crate::learn::Step;
use crate::policy::{Appraisal, Occasion, Policy, around, sample};
use crate::task::{Menu, State, Task, Utterance, remarks};
use crate::understand::Understander;

/// A domain with the parts that hold its dialogues. Cloning it is cheap.
#[derive(Clone)]
pub struct Manager {
    pub domain: Arc<Domain>,
    pub task: Arc<dyn Task>,
    pub understander: Arc<Understander>,
    pub(super) tracker: Arc<Tracker>,
    tracker_fingerprint: u32,
}

/// Who chooses among the candidates.
#[derive(Clone, Copy)]
pub struct Chooser<'a> {
    pub policy: &'a dyn Policy,
    /// When set, plain rules choose, at random this share of the time, and the policy only values.
    pub rules: Option<f64>,
}

impl<'a> Chooser<'a> {
    pub fn policy(policy: &'a dyn Policy) -> Self {
        Self { policy, rules: None }
    }

    /// Whoever the domain's `behaviour` names.
    pub fn of(domain: &Domain, policy: &'a dyn Policy) -> Self {
        let learning = &domain.learning;
        Self { policy, rules: (learning.behaviour == Behaviour::Rules).then_some(learning.rules_exploration.into()) }
    }
}

/// How a reply came about. The reply itself is in the dialogue.
pub struct Turn {
    pub decision: Decision,
    /// The candidates, in step with the decision's features and the appraisal.
    pub acts: Vec<Act>,
    pub appraisal: Appraisal,
    pub heard: Heard,
    pub warnings: Vec<String>,
    /// Set when an identity's caller was let in, or came close.
    pub claim: Option<super::Claim>,
}

impl Manager {
    pub fn new(domain: Arc<Domain>, task: Arc<dyn Task>, tracker: Arc<Tracker>, understander: Understander) -> Self {
        let tracker_fingerprint = tracker.fingerprint();
        Self { domain, task, understander: Arc::new(understander), tracker, tracker_fingerprint }
    }

    #[must_use]
    pub fn with_tracker(self, tracker: Tracker) -> Self {
        Self { tracker_fingerprint: tracker.fingerprint(), tracker: Arc::new(tracker), ..self }
    }

    pub fn open(&self, opening: Opening, now: Timestamp) -> Result<Dialogue, InputError> {
        let domain = &*self.domain;
        if opening.time_zone.as_ref().is_some_and(|name| TimeZone::get(name).is_err()) {
            return Err(InputError::at("time_zone", "a name such as \"Europe/Paris\""));
        }
        let mut state = State::new(domain);
        let mut prefill = Vec::new();
        for (name, value) in &opening.prefill {
            let invalid = |expected| InputError::at(format!("slots.{name}"), expected);
            let index = domain.slot_index(name).ok_or_else(|| invalid("a slot of the domain"))?;
            let (slot, today) = (&domain.slots[index], self.local_time(opening.time_zone.as_deref(), now).date());
            let value = domain
                .wanted(slot, None, value)
                .filter(|value| slot.field().is_none_or(|field| field.allows(value, today)));
            let value = value.ok_or_else(|| invalid("a value that the slot allows"))?;
            prefill.push((slot.name.clone(), value.clone()));
            state.belief.slots[index].set(Some(value));
        }
        Ok(Dialogue {
            turn: 0,
            reply: self.task.opening(domain, &state),
            state,
            attempt: 0,
            misses: 0,
            hinted_goodbye: false,
            time_zone: opening.time_zone,
            seed: opening.seed,
            learn: opening.learn,
            prefill,
            data: Vec::new(),
            runs: None,
            answers: Vec::new(),
            handoff: HandoffState { transfer: opening.transfer, ..HandoffState::default() },
            is_barred: false,
            domain: domain.fingerprint,
        })
    }

    /// Takes one turn. After an error, `dialogue` must be thrown away.
    pub fn turn(
        &self,
        chooser: Chooser<'_>,
        dialogue: &mut Dialogue,
        input: &Input,
        now: Timestamp,
    ) -> Result<Turn, InputError> {
        self.turn_hearing(chooser, dialogue, input, now, |heard| heard)
    }

    pub(super) fn follow_reload(&self, dialogue: &mut Dialogue) {
        if std::mem::replace(&mut dialogue.domain, self.domain.fingerprint) != self.domain.fingerprint {
            dialogue.state.belief.carry_over(&self.domain);
        }
    }

    /// A turn of which only what `heed` leaves is heard.
    pub(super) fn turn_hearing(
        &self,
        chooser: Chooser<'_>,
        dialogue: &mut Dialogue,
        input: &Input,
        now: Timestamp,
        heed: impl FnOnce(Heard) -> Heard,
    ) -> Result<Turn, InputError> {
        let domain = &*self.domain;
        input.check()?;
        match (dialogue.awaits_result() && input.said.is_none(), input.result.is_some()) {
            (true, false) => return Err(InputError::ResultExpected),
            (false, true) if input.said.is_none() => return Err(InputError::NothingSubmitted),
            _ => {}
        }
        match (dialogue.awaits_answer(), input.lookup.is_some()) {
            (true, false) if input.said.is_none() => return Err(InputError::AnswerExpected),
            (false, true) => return Err(InputError::NothingAsked),
            _ => {}
        }
        self.follow_reload(dialogue);
        dialogue.handoff.has_person =
            dialogue.handoff.transfer.status(&domain.desk, now) == super::HandoffStatus::Transfer;
        dialogue.state.forget_stale_answers(domain);
        let correction = input.said.as_ref().filter(|_| dialogue.turn > 0).map(|said| self.correction(dialogue, said));
        let mut warnings = Vec::new();
        self.note_said(dialogue, input);
        let meant = chooser.policy.recogniser().and_then(|recogniser| self.as_meant(recogniser, dialogue, input, now));
        let mut heard = heed(self.hear(dialogue, meant.as_ref().unwrap_or(input), now, &mut warnings)?);
        self.keep_answer(dialogue, input, &heard);
        dialogue.turn += 1;

        // A form that submits nothing can be used again.
        if !domain.submits && dialogue.is_finished() && heard.likeliest().wanted().next().is_some() {
            dialogue.start_over(domain);
            dialogue.data.clear();
        }

        let mut claim = None;
        let (demand, manner) = match &input.result {
            _ if let Some((identity, answer)) = domain.identity.as_ref().zip(input.lookup.as_ref()) => {
                (Some(self.take_candidates(identity, dialogue, answer, &mut claim)), Manner::Plain)
            }
            _ if let Some(answer) = &input.lookup => {
                let (demand, manner) = self.take_answer(dialogue, answer, &mut warnings)?;
                (demand.or_else(|| self.task_demand(dialogue, &heard, &manner)), manner)
            }
            Some(result) => (Some(result.settle(domain, dialogue)?), Manner::Plain),
            None if heard.waits && !dialogue.is_closed() && dialogue.turn < domain.limits.turns => {
                (Some(Utterance { act: dialogue.reply.act.clone(), manner: Manner::Waiting }), Manner::Plain)
            }
            None if dialogue.is_finished() => {
                warnings
                    .retain(|warning| dialogue.data.iter().all(|(key, _)| !warning.contains(&format!("\"{key}\""))));
                (Some(self.after_finishing(dialogue, input, &heard)), Manner::Plain)
            }
            None if domain.identity.is_some() => (self.identify(dialogue, &mut heard, &mut claim), Manner::Plain),
            None => {
                self.note_heard(dialogue, &mut heard);
                let manner = rules::manner(domain, dialogue, &heard);
                let manner = remarks::before(domain, &dialogue.state, &heard, manner);
                let manner = self.facts_asked_for(dialogue, &heard).unwrap_or(manner);
                let manner = recheck::offer(domain, &mut dialogue.state).unwrap_or(manner);
                let demand = rules::steer(domain, dialogue, &heard).or_else(|| {
                    domain.fields().next()?;
                    let zone = self.time_zone(dialogue.time_zone());
                    recheck::fields(domain, &mut dialogue.state, &zone, now)
                });
                let demand = demand.or_else(|| rules::no_such_row(domain, dialogue, &heard, &manner));
                let demand = demand.or_else(|| rules::check_guess(domain, dialogue, input, &heard));
                (demand.or_else(|| self.task_demand(dialogue, &heard, &manner)), manner)
            }
        };
        self.label_confirmed(dialogue);
        let (menu, manner) = match demand {
            Some(Utterance { act, manner }) => (self.task.only(domain, &dialogue.state, act), manner),
            None => (self.task.menu(domain, &dialogue.state), manner),
        };

        let (chosen, appraisal) = choose(chooser, dialogue, &menu);
        let act = menu.acts[chosen].clone();
        let is_rephrased =
            act == dialogue.reply.act && heard.scored.of(Cue::Repeat).max(heard.scored.of(Cue::Aside)) <= 0.5;
        dialogue.attempt = if manner == Manner::Waiting {
            dialogue.attempt
        } else if is_rephrased {
            dialogue.attempt.saturating_add(1)
        } else {
            u8::from(act.kind == ActType::Hello)
        };
        let manner = self.task.wording(domain, &dialogue.state, &act).map_or(manner, Manner::Verbatim);
        dialogue.reply = Utterance { act, manner };
        let decision = Decision {
            step: Step {
                choices: menu.choices,
                chosen: Some(chosen as u16),
                probability: Some(appraisal.probabilities[chosen] as f32),
                variant: appraisal.variant,
                reward: domain.reward.turn,
            },
            value: appraisal.values[chosen] as f32,
            correction,
            stand_in: input
                .said
                .as_ref()
                .map(|_| self.task.scripted(domain, &dialogue.state, &Act::bare(ActType::Bye))),
            features: self.task.layout().id.clone(),
            tracker: self.tracker_fingerprint,
            domain: domain.fingerprint,
        };
        Ok(Turn { decision, acts: menu.acts, appraisal, heard, warnings, claim })
    }

    /// What the task's own rules demand, said in `manner` unless they have one of their own.
    fn task_demand(&self, dialogue: &mut Dialogue, heard: &Heard, manner: &Manner) -> Option<Utterance> {
        let domain = &*self.domain;
        if let Some(offer) = lookup::offer(domain, &mut dialogue.state, heard) {
            let preface = domain.preface(manner, &offer.act);
            return Some(offer.after(preface, domain));
        }
        let demand = self.task.demand(domain, &dialogue.state, heard)?;
        Some(match demand.manner {
            _ if demand.act.kind == ActType::Submit && !domain.submits && !dialogue.state.findings.is_made_up => {
                self.finish_by_telling(dialogue, manner)
            }
            Manner::Plain => Utterance { manner: manner.clone(), ..demand },
            _ => demand,
        })
    }

    /// What it would mean for the last decision if `said` was spoken in its place.
    pub fn correction(&self, dialogue: &Dialogue, said: &Act) -> Correction {
        let (domain, state, said) = (&*self.domain, &dialogue.state, self.respelt(said));
        let is_scripted = matches!(said.kind, ActType::Hello | ActType::Bye | ActType::Handoff | ActType::Submit);
        let spoken = if is_scripted {
            Some(self.task.scripted(domain, state, &said))
        } else {
            self.task.describe(domain, state, &said)
        };
        spoken.map_or(Correction::NoCounterpart, Correction::Spoken)
    }

    /// The outcome of a dialogue for which none was sent, from what the caller did alone.
    pub fn infer_outcome(&self, dialogue: &Dialogue) -> Outcome {
        self.infer_outcome_after(dialogue, &Input::default())
    }

    /// The same, where `ending` may name what was said in place of the last reply.
    pub fn infer_outcome_after(&self, dialogue: &Dialogue, ending: &Input) -> Outcome {
        // The last reply counts as said: a caller may hang up content on hearing an offer.
        let mut last = dialogue.clone();
        self.note_said(&mut last, ending);
        if let Some(grade) = self.task.grade(&last.state) {
            return Outcome::Reward(grade * self.domain.reward.success);
        }
        match (&last.state.said.kind, &dialogue.reply.manner) {
            _ if dialogue.is_finished() => Outcome::Success,
            (ActType::Handoff, _) => Outcome::Failure,
            (ActType::Submit | ActType::Lookup, _) | (_, Manner::Cancelled | Manner::GaveUp(_)) => Outcome::Unknown,
            _ => self.task.verdict(&last.state).map_or(Outcome::Unknown, Outcome::of),
        }
    }
}

fn choose(chooser: Chooser<'_>, dialogue: &Dialogue, menu: &Menu) -> (usize, Appraisal) {
    let explore = dialogue.learn && chooser.rules.is_none();
    let mut appraisal = chooser.policy.appraise(&menu.choices, Occasion { seed: dialogue.seed, explore });
    if let Some(epsilon) = chooser.rules {
        appraisal.probabilities = around(menu.preferred, menu.acts.len(), if dialogue.learn { epsilon } else { 0.0 });
    }
    let draw = Xoshiro256PlusPlus::seed_from_u64(dialogue.seed ^ u64::from(dialogue.turn).rotate_right(20)).random();
    (sample(&appraisal.probabilities, draw), appraisal)
}
