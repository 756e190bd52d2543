//! When the live policy confirms. No threshold is written down anywhere, so it is found by asking.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::act::{Act, ActType, Hypothesis, Text};
use crate::dialogue::{Chooser, Input, Opening};
use crate::domain::{Domain, Kind, Slot, Source};
use crate::service::{DomainSnapshot, Result, compute};
use crate::simulate::{Simulation, clock, draw_value};

const MOST_SLOTS: usize = 12;
/// The scores tried are 1/STEPS, 2/STEPS and so on up to 1.
const STEPS: u32 = 25;

/// What a reply does about the value that was just heard.
#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(inline)]
enum Response {
    AsksAgain,
    Confirms,
    ConfirmsInPassing,
    GoesOn,
}

impl Response {
    fn of(reply: &Act, slot: &str) -> Self {
        let names_value = reply.value_of(slot).is_some();
        match reply.kind {
            ActType::Confirm | ActType::Select if names_value => Self::Confirms,
            // An offer reads the value back too, and so lets the caller put it right.
            _ if names_value => Self::ConfirmsInPassing,
            ActType::Repeat => Self::AsksAgain,
            _ if reply.asked_slot() == Some(slot) => Self::AsksAgain,
            _ => Self::GoesOn,
        }
    }
}

#[derive(Serialize, JsonSchema)]
struct Probe {
    score: f64,
    /// The value's probability after that turn.
    belief: f32,
    response: Response,
    act: Act,
    /// The value of confirming less that of the best other act, where the policy has the choice.
    advantage: Option<f64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Threshold {
    #[schemars(with = "String")]
    slot: Text,
    /// The value that was heard.
    #[schemars(with = "String")]
    value: Text,
    /// The highest score at which the policy spends a turn on confirming.
    threshold: Option<f64>,
    probes: Vec<Probe>,
}

fn some_value(domain: &Domain, slot: &Slot) -> Option<Text> {
    match &slot.source {
        Source::Field(field) => Some(draw_value(field, &mut Simulation::dice(0, 0))),
        Source::Column => domain.vocabulary(slot)?.spellings().first().cloned(),
        Source::Key => None,
    }
}

/// The policy's greedy reply when it has asked for a slot, and the answer comes with this score.
fn probe(snapshot: &DomainSnapshot, index: usize, value: &Text, score: f64) -> Result<Probe> {
    let (manager, slot) = (&snapshot.agent.manager, &snapshot.agent.domain().slots[index]);
    let answer = Act::inform(slot.name.clone(), value.clone());
    let input = Input {
        said: Some(Act::request(slot.name.clone())),
        ..Input::of(vec![Hypothesis::of_acts(vec![answer], Some(score))])
    };
    let mut dialogue = manager.open(Opening::default(), clock())?;
    if slot.field().is_some() && manager.domain.key_slot().is_some() {
        dialogue.state.memory.open_form();
    }
    let turn = manager.turn(Chooser::policy(&*snapshot.live.learner), &mut dialogue, &input, clock())?;
    let best = |confirming: bool| {
        let is_wanted = |act: &Act| (Response::of(act, &slot.name) == Response::Confirms) == confirming;
        let candidates = turn.acts.iter().zip(&turn.appraisal.values);
        candidates.filter(|(act, _)| is_wanted(act)).map(|(_, &value)| value).reduce(f64::max)
    };
    let advantage = best(true).zip(best(false)).map(|(confirming, otherwise)| confirming - otherwise);
    let (belief, act) = (dialogue.state.belief.slots[index].probability(value), dialogue.reply.act);
    Ok(Probe { score, belief, response: Response::of(&act, &slot.name), act, advantage })
}

fn threshold(snapshot: &DomainSnapshot, index: usize, value: Text) -> Result<Threshold> {
    let scores = (1..=STEPS).map(|step| f64::from(step) / f64::from(STEPS));
    let probes = scores.map(|score| probe(snapshot, index, &value, score)).collect::<Result<Vec<_>>>()?;
    let threshold = probes.iter().rfind(|probe| probe.response == Response::Confirms).map(|probe| probe.score);
    Ok(Threshold { slot: snapshot.agent.domain().slots[index].name.clone(), value, threshold, probes })
}

/// One for each slot that the policy may confirm: none in a tutor's domain, or a discovered one.
pub async fn thresholds(snapshot: Arc<DomainSnapshot>) -> Result<Vec<Threshold>> {
    compute(move || {
        let domain = snapshot.agent.domain();
        let slots = if matches!(domain.kind, Kind::Search | Kind::Form) { &domain.slots[..] } else { &[] };
        let valued = slots.iter().enumerate().filter_map(|(index, slot)| Some((index, some_value(domain, slot)?)));
        valued.take(MOST_SLOTS).map(|(index, value)| threshold(&snapshot, index, value)).collect()
    })
    .await
}
