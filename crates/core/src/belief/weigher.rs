//! Features for weighing whole hypotheses by context: does each fit what was asked, and what is believed?

use super::scorer::Contest;
use super::{Belief, Cue, Heard, Mention, Reading, Situation, Stance};
use crate::act::{ActType, DONTCARE};
use crate::domain::Domain;

pub const SHARED: usize = 14;
pub const OWN: usize = 33;

/// Even a score of 1 leaves this much for "none of these".
const DOUBT: f32 = 0.01;

pub fn contest(domain: &Domain, belief: &Belief, heard: &Heard, situation: Situation<'_>) -> Contest<SHARED, OWN> {
    let said = |kind: ActType| f32::from(situation.said.kind == kind);
    let top = heard.top().score;
    let shared = [
        said(ActType::Hello),
        said(ActType::Request) + said(ActType::Select),
        said(ActType::Confirm),
        said(ActType::Confreq),
        said(ActType::Offer),
        said(ActType::Inform),
        said(ActType::Canthelp),
        said(ActType::Reqmore),
        said(ActType::Repeat),
        f32::from(situation.offered.is_some()),
        top,
        f32::from(top > 0.995),
        (heard.readings.len() as f32).min(6.0) / 6.0,
        f32::from(!heard.words.is_empty()),
    ];
    let describe = |(rank, reading): (usize, &Reading)| {
        let by_rule = reading.score + if reading.has(Cue::Null) { DOUBT } else { 1e-4 };
        (features(domain, belief, heard, situation, rank, reading), by_rule)
    };
    Contest { shared, rivals: heard.readings.iter().enumerate().map(describe).collect() }
}

fn features(
    domain: &Domain,
    belief: &Belief,
    heard: &Heard,
    situation: Situation<'_>,
    rank: usize,
    reading: &Reading,
) -> [f32; OWN] {
    let has = |cue| f32::from(reading.has(cue));
    let any = |holds: &dyn Fn(&Mention) -> bool| f32::from(reading.mentions.iter().any(holds));
    let spoken = |mention: &Mention| situation.said.value_of(&domain.slots[mention.slot].name);
    let is_asked = |mention: &Mention| situation.said.asked_slot() == Some(&domain.slots[mention.slot].name);
    let is_denied = |mention: &Mention| mention.stance == Stance::Denied;
    let (mut agrees, mut contradicts) = (0.0_f32, 0.0_f32);
    for mention in reading.wanted() {
        let rivals = belief.slots[mention.slot].values.iter().filter(|(value, _)| *value != mention.value);
        contradicts = contradicts.max(rivals.map(|(_, p)| p).sum());
        agrees = agrees.max(belief.slots[mention.slot].probability(&mention.value));
    }
    let support = |others: &[Reading]| -> f32 {
        let others = others.iter().take(5).filter(|other| !std::ptr::eq(*other, reading));
        others.map(|other| reading.overlap(other) * other.score.sqrt()).sum()
    };
    let just_told = |&attribute: &u32| situation.said.value_of(&domain.attributes[attribute as usize].name).is_some();
    [
        reading.score,
        reading.score.max(1e-3).ln() / 4.0,
        f32::from(rank == 0),
        f32::from(rank == 1),
        f32::from(reading.oddities.min(2)),
        has(Cue::Null),
        has(Cue::Inform),
        has(Cue::Request),
        has(Cue::Check),
        has(Cue::Affirm),
        has(Cue::Negate),
        has(Cue::Deny),
        has(Cue::Reqalts),
        has(Cue::Reqmore),
        has(Cue::Hello),
        has(Cue::Ack) + has(Cue::Thanks),
        has(Cue::Bye),
        has(Cue::Repeat),
        (reading.mentions.len() as f32).min(4.0) / 2.0,
        any(&is_asked),
        any(&|mention| mention.value == DONTCARE),
        any(&|mention| is_denied(mention) && spoken(mention) == Some(&mention.value)),
        any(&|mention| is_denied(mention) && spoken(mention) != Some(&mention.value)),
        any(&|mention| !is_denied(mention) && spoken(mention).is_some_and(|value| value != mention.value)),
        any(&|mention| !is_denied(mention) && spoken(mention) == Some(&mention.value)),
        any(&|mention| Some(mention.slot) == domain.key_slot()),
        f32::from(reading.names_offer),
        agrees,
        contradicts,
        f32::from(reading.requests.iter().any(just_told)),
        f32::from(
            reading.requests.iter().any(|&asked| domain.slots.iter().any(|slot| slot.attribute == asked as usize)),
        ),
        support(&heard.readings),
        support(&heard.words),
    ]
}
