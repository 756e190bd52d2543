//! The acts that every slot-filling task has: ask for a slot, check its value, or offer a choice of two.

use crate::act::{Act, ActType, Item};
use crate::belief::SlotBelief;

/// A value this sure is not worth a turn to check, and one this unlikely is not worth naming.
const SURE: f32 = 0.97;
const WORTH_NAMING: f32 = 0.12;

pub fn request(slot: &SlotBelief) -> Act {
    Act::request(slot.slot.clone())
}

/// The likeliest value that rules something out.
pub fn leading(slot: &SlotBelief) -> Option<Item> {
    slot.constraints().next().map(|(value, _)| Item::new(slot.slot.clone(), value.clone()))
}

pub fn confirm(slot: &SlotBelief) -> Act {
    Act::new(ActType::Confirm, leading(slot))
}

pub fn confreq(checked: &SlotBelief, asked: &SlotBelief) -> Act {
    Act::new(ActType::Confreq, leading(checked).into_iter().chain([Item::bare(asked.slot.clone())]))
}

pub fn select(slot: &SlotBelief) -> Act {
    Act::new(ActType::Select, slot.values.iter().take(2).map(|(value, _)| Item::new(slot.slot.clone(), value.clone())))
}

/// The probability of the likeliest value that rules something out.
pub fn lead(slot: &SlotBelief) -> f32 {
    slot.constraints().next().map_or(0.0, |(_, p)| *p)
}

/// The probability of the second likeliest value.
pub fn runner_up(slot: &SlotBelief) -> f32 {
    slot.values.get(1).map_or(0.0, |(_, p)| *p)
}

/// How much there is to gain by checking the leading value; 0 when nothing.
pub fn doubt(slot: &SlotBelief) -> f32 {
    let lead = lead(slot);
    if (WORTH_NAMING..SURE).contains(&lead) { lead * (1.0 - lead) } else { 0.0 }
}

pub fn is_contested(slot: &SlotBelief) -> bool {
    runner_up(slot) > WORTH_NAMING
}

/// Overlapping triangles over a probability, finer toward 1, where the choice to confirm is made.
pub fn bases(p: f32) -> [f32; 4] {
    const PEAKS: [f32; 6] = [0.0, 0.25, 0.55, 0.8, 0.93, 1.0];
    std::array::from_fn(|n| {
        let (from, peak, to) = (PEAKS[n], PEAKS[n + 1], PEAKS[n + 2]);
        ((p - from) / (peak - from)).min((to - p) / (to - peak)).max(0.0)
    })
}

/// A count as a feature: 0 to 1, level from `most` on.
pub fn share(count: impl Into<f32>, most: f32) -> f32 {
    (count.into() / most).min(1.0)
}

/// The two slots with the highest positive scores, best first.
pub fn best_two(scores: impl Iterator<Item = (usize, f32)>) -> [Option<usize>; 2] {
    let mut top = [(None, 0.0); 2];
    for (slot, score) in scores {
        if score > top[0].1 {
            top = [(Some(slot), score), top[0]];
        } else if score > top[1].1 {
            top[1] = (Some(slot), score);
        }
    }
    top.map(|(slot, _)| slot)
}
