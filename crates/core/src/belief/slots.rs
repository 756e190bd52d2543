//! Features for choosing among one slot's rivals: its values, "not said" and "said, but not caught".

use smallvec::SmallVec;

use super::scorer::Contest;
use super::{Belief, Cue, Heard, Reading, Situation, Stance};
use crate::act::{ActType, DONTCARE, Text};
use crate::domain::{Domain, Rows, Source};

pub const SHARED: usize = 29;
pub const OWN: usize = 28;

/// Where "not said" and "not caught" stand among the rivals; the values follow.
pub const NOT_SAID: usize = 0;
pub const UNCAUGHT: usize = 1;
pub const FIRST_VALUE: usize = 2;

/// The most values that compete in one turn.
const MOST_RIVALS: usize = 12;
/// Keeps every rival within the scorer's reach.
const FLOOR: f32 = 0.002;

/// This turn's evidence for one value.
#[derive(Clone, Copy, Default)]
struct Support {
    weight: f32,
    score: f32,
    checked: f32,
    denied: f32,
    in_top: bool,
}

impl Support {
    fn among(readings: &[Reading], slot: usize, value: &str) -> Self {
        let mut support = Self::default();
        for (rank, reading) in readings.iter().enumerate() {
            match reading.mentions.iter().find(|mention| mention.slot == slot && mention.value == value) {
                Some(mention) if mention.stance == Stance::Denied => support.denied += reading.weight,
                Some(mention) => {
                    support.weight += reading.weight;
                    support.score += reading.score;
                    support.checked += if mention.stance == Stance::Checked { reading.weight } else { 0.0 };
                    support.in_top |= rank == 0;
                }
                None => {}
            }
        }
        support
    }
}

/// The rows that meet what is firmly believed of the other slots.
fn rows_meeting_others(domain: &Domain, belief: &Belief, slot: usize) -> Option<Rows> {
    let slots = domain.constraints().iter().zip(&belief.slots).enumerate().filter(|(other, _)| *other != slot);
    domain.rows_meeting_all(slots.filter_map(|(_, (of, belief))| Some((of, belief.firm()?))))
}

/// The contest for a slot and the values in it, or `None` when the turn has no bearing on the slot.
pub fn contest(
    domain: &Domain,
    belief: &Belief,
    index: usize,
    heard: &Heard,
    situation: Situation<'_>,
) -> Option<(Contest<SHARED, OWN>, SmallVec<Text, 6>)> {
    let (slot, before, said) = (&domain.slots[index], &belief.slots[index], situation.said);
    let is_key = matches!(slot.source, Source::Key);
    let is_asked = said.asked_slot() == Some(&slot.name) && said.kind != ActType::Confirm;
    let is_checked = matches!(said.kind, ActType::Confirm | ActType::Confreq | ActType::Select);
    let spoken = said.value_of(&slot.name).filter(|_| is_checked || !is_key);

    let mut values: SmallVec<Text, 6> = before.values.iter().map(|(value, _)| value.clone()).collect();
    let mentions = heard.readings.iter().chain(&heard.words).flat_map(|reading| &reading.mentions);
    let named = mentions.filter(|mention| mention.slot == index).map(|mention| mention.value.as_str());
    let mut is_mentioned = false;
    for value in named.inspect(|_| is_mentioned = true).chain(spoken.filter(|_| is_checked)) {
        if values.len() < MOST_RIVALS && !values.iter().any(|known| known == value) {
            values.push(value.into());
        }
    }
    let is_at_stake = spoken.is_some() && !(values.is_empty() && before.uncaught < 0.05);
    let may_be_missed = matches!(slot.source, Source::Column) && heard.cues.of(Cue::Null) > 0.3;
    if !(is_mentioned || is_asked || is_at_stake || may_be_missed) {
        return None;
    }

    let support: SmallVec<(Support, Support), 6> = values
        .iter()
        .map(|value| (Support::among(&heard.readings, index, value), Support::among(&heard.words, index, value)))
        .collect();
    let total = |of: fn(&(Support, Support)) -> f32| support.iter().map(of).sum::<f32>();
    let given = total(|(acts, _)| acts.weight);
    let cue = |cue| heard.cues.of(cue);
    let spoken_in = |kind: ActType| f32::from(spoken.is_some() && said.kind == kind);
    let in_words =
        |cue| heard.words.iter().filter(|reading| reading.has(cue)).map(|reading| reading.score).sum::<f32>();
    let is_yes_or_no = spoken.is_some() && said.kind == ActType::Confirm;
    let (yes, no) = if is_yes_or_no { (cue(Cue::Affirm), cue(Cue::Negate)) } else { (0.0, 0.0) };
    // A bare "no" to several values at once does not say which is wrong.
    let elsewhere = heard.weight_where(|reading| reading.mentions.iter().any(|mention| mention.slot != index));
    let no = if said.items.len() > 1 { (no - elsewhere).max(0.0) / said.items.len() as f32 } else { no };
    let shared = [
        f32::from(is_asked),
        f32::from(is_yes_or_no),
        spoken_in(ActType::Confreq),
        spoken_in(ActType::Select),
        spoken_in(ActType::Offer) + spoken_in(ActType::Inform),
        spoken_in(ActType::Canthelp),
        f32::from(is_key),
        f32::from(slot.field().is_some()),
        given,
        total(|(acts, _)| acts.score),
        total(|(_, words)| words.score),
        elsewhere,
        yes,
        no,
        cue(Cue::Null),
        cue(Cue::Negate) + cue(Cue::Deny),
        cue(Cue::Reqalts),
        cue(Cue::Request) + cue(Cue::Thanks) + cue(Cue::Ack) + cue(Cue::Bye),
        heard.top().score,
        before.values.first().map_or(0.0, |(_, p)| *p),
        f32::from(!heard.words.is_empty()),
        in_words(Cue::Affirm) - in_words(Cue::Negate),
        domain.vocabulary(slot).map_or(1.0, |vocabulary| (vocabulary.spellings().len() as f32).ln_1p().min(6.0) / 5.0),
        f32::from(situation.offered.is_some()),
        f32::from(is_mentioned),
        f32::from(said.kind == ActType::Hello),
        f32::from(said.kind == ActType::Canthelp),
        f32::from(said.asked_slot().is_some_and(|asked| asked != slot.name)),
        1.0 / domain.slots.len() as f32,
    ];

    // The plain rule: new evidence displaces old belief in proportion to its weight.
    let kept = (1.0 - given.max(yes)).max(0.0);
    let rival = |kind: usize, earlier: f32, by_rule: f32| {
        let mut features = [0.0; OWN];
        features[kind] = 1.0;
        features[4..7].copy_from_slice(&[earlier, (earlier + FLOOR).ln() / 4.0, (by_rule + FLOOR).ln() / 4.0]);
        (features, by_rule + FLOOR)
    };
    let refused = spoken.map_or(0.0, |value| no * before.probability(value));
    let mut rivals = SmallVec::new();
    rivals.push(rival(NOT_SAID, before.not_said(), before.not_said() * kept));
    rivals.push(rival(UNCAUGHT, before.uncaught, (before.uncaught + refused) * kept));

    let is_column = matches!(slot.source, Source::Column);
    let others = if is_column && is_mentioned { rows_meeting_others(domain, belief, index) } else { None };
    for (value, (acts, words)) in values.iter().zip(&support) {
        let earlier = before.probability(value);
        let is_spoken = said.stated().any(|stated| stated == (&slot.name, value)) && spoken.is_some();
        let (yes, no) = if is_spoken { (yes, no) } else { (0.0, 0.0) };
        let by_rule = earlier * kept * (1.0 - acts.denied.max(no)).max(0.0) + acts.weight.max(yes);
        let (mut features, by_rule) = rival(FIRST_VALUE + usize::from(value == DONTCARE), earlier, by_rule);
        let rows = is_column.then(|| domain.rows_meeting(slot, value)).flatten();
        let rows = rows.as_ref();
        let fits_others = rows
            .zip(others.as_ref().filter(|others| !others.is_empty()))
            .map(|(rows, others)| !rows.is_disjoint(others));
        features[7..].copy_from_slice(&[
            acts.weight,
            acts.weight.sqrt(),
            acts.score,
            acts.score.sqrt(),
            f32::from(acts.in_top),
            acts.checked,
            acts.denied,
            words.score,
            words.score.sqrt(),
            f32::from(words.in_top),
            words.denied,
            f32::from(is_spoken),
            f32::from(spoken.is_some() && !is_spoken),
            yes,
            no,
            f32::from(is_spoken && said.kind == ActType::Canthelp),
            super::weight_of(&before.denied, value),
            rows.map_or(0.0, |rows| (rows.count() as f32 / domain.catalog.height() as f32).sqrt()),
            f32::from(rows.is_some_and(Rows::is_empty)),
            f32::from(fits_others == Some(true)),
            f32::from(fits_others == Some(false)),
        ]);
        rivals.push((features, by_rule));
    }
    Some((Contest { shared, rivals }, values))
}
