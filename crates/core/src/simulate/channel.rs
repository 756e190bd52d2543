//! A recogniser that errs: it turns what a caller meant into a scored N-best list.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::Dice;
use super::form_caller::draw_value;
use crate::act::{Act, ActType, DONTCARE, Hypothesis, Item, Text};
use crate::domain::shape::symbols;
use crate::domain::{Domain, Field};

#[derive(Clone, Copy, Debug)]
pub struct Channel {
    /// How often the top hypothesis is wrong.
    pub error_rate: f64,
    /// The longest list.
    pub depth: usize,
    /// How often the truth is further down when the top is wrong.
    pub recall: f64,
    /// The mean top score when it is right, and when it is wrong.
    pub scores: (f64, f64),
    pub is_scored: bool,
}

impl Channel {
    /// A middling recogniser at a chosen error rate.
    pub fn with_error_rate(error_rate: f64) -> Self {
        let scores = if error_rate == 0.0 { (1.0, 1.0) } else { (0.8, 0.6) };
        Self { error_rate, depth: if error_rate == 0.0 { 1 } else { 4 }, recall: 0.4, scores, is_scored: true }
    }

    /// Any recogniser, from perfect to poor, with scores from telling to useless.
    pub fn any(dice: &mut Dice) -> Self {
        let right = dice.random_range(0.68..0.92);
        match dice.random_range(0..20) {
            0..3 => Self::with_error_rate(0.0),
            3 => Self {
                error_rate: dice.random_range(0.0..0.15),
                depth: 1,
                is_scored: false,
                ..Self::with_error_rate(0.1)
            },
            _ => Self {
                error_rate: dice.random_range(0.03..0.36),
                depth: *[1, 3, 5, 5].choose(dice).unwrap_or(&1),
                recall: dice.random_range(0.1..0.5),
                scores: (right, right - dice.random_range(0.02..0.25)),
                is_scored: true,
            },
        }
    }

    pub fn transmit(&self, domain: &Domain, meant: &Act, dice: &mut Dice) -> Vec<Hypothesis> {
        let is_wrong = dice.random_bool(self.error_rate);
        let length = dice.random_range(1..=self.depth);
        let true_rank = if !is_wrong {
            Some(0)
        } else {
            (length > 1 && dice.random_bool(self.recall)).then(|| 1 + usize::from(length > 2 && dice.random_bool(0.35)))
        };
        let mean = if is_wrong { self.scores.1 } else { self.scores.0 };
        let spread = dice.random::<f64>() - dice.random::<f64>();
        let mut score = if mean >= 1.0 { 1.0 } else { (mean + spread * (0.12 + 0.6 * (1.0 - mean))).clamp(0.2, 0.99) };
        let mut left = 1.0;
        let hypothesis = |rank| {
            let act = if Some(rank) == true_rank { meant.clone() } else { confuse(domain, meant, dice) };
            let hypothesis = Hypothesis::of_acts(vec![act], self.is_scored.then_some(score));
            left -= score;
            score = (left * dice.random_range(if Some(rank + 1) == true_rank { 0.3..0.8 } else { 0.1..0.7 }))
                .clamp(0.0, score);
            hypothesis
        };
        (0..length).map(hypothesis).collect()
    }
}

fn any_value(domain: &Domain, slot: usize, dice: &mut Dice) -> Text {
    let slot = &domain.slots[slot];
    let values = domain.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
    match slot.field() {
        Some(field) => draw_value(field, dice),
        None => values.get(dice.random_range(0..=values.len())).cloned().unwrap_or_else(|| DONTCARE.into()),
    }
}

/// A code with one character misheard, which is how codes go wrong.
fn near_miss(field: &Field, value: &str, dice: &mut Dice) -> Option<Text> {
    let mut said = symbols(value);
    let shape = field.shapes.iter().find(|shape| shape.fit(&said).is_some_and(|written| written == value))?;
    let free: Vec<usize> = (0..said.len()).filter(|&at| shape.positions[at].class.size() > 1).collect();
    let at = *free.choose(dice)?;
    let others: Vec<u8> = shape.positions[at].class.members().filter(|&symbol| symbol != said[at]).collect();
    said[at] = *others.choose(dice)?;
    Some(shape.write(said))
}

/// An item about any attribute, whether or not it takes values.
fn any_item(domain: &Domain, with_value: bool, dice: &mut Dice) -> Item {
    let attribute = dice.random_range(0..domain.attributes.len());
    let name = domain.attributes[attribute].name.clone();
    let slot = domain.slots.iter().position(|slot| slot.attribute == attribute).filter(|_| with_value);
    slot.map_or_else(|| Item::bare(name.clone()), |slot| Item::new(name.clone(), any_value(domain, slot, dice)))
}

/// Something other than what was meant.
fn confuse(domain: &Domain, meant: &Act, dice: &mut Dice) -> Act {
    let mut act = meant.clone();
    let position = dice.random_range(0..act.items.len().max(1));
    match (dice.random_range(0..20), act.items.get_mut(position)) {
        (0, _) => return Act::bare(ActType::Null),
        (1..10, Some(item)) => {
            match item.slot.as_deref().and_then(|slot| domain.slot_index(slot)).filter(|_| item.value.is_some()) {
                Some(slot) => {
                    let near =
                        domain.slots[slot].field().and_then(|field| near_miss(field, item.value.as_ref()?, dice));
                    item.value = Some(near.unwrap_or_else(|| any_value(domain, slot, dice)));
                }
                None => *item = any_item(domain, item.value.is_some(), dice),
            }
        }
        (10..13, Some(item)) => *item = any_item(domain, item.value.is_some(), dice),
        (13, Some(_)) => act.items.iter_mut().for_each(|item| *item = any_item(domain, item.value.is_some(), dice)),
        (14, Some(_)) => drop(act.items.remove(position)),
        (15, Some(_)) => act.items.push(any_item(domain, true, dice)),
        _ => {}
    }
    if act != *meant { act } else { any_act(domain, meant, dice) }
}

fn any_act(domain: &Domain, unlike: &Act, dice: &mut Dice) -> Act {
    use ActType::*;
    let kinds = [
        Hello, Thankyou, Ack, Bye, Inform, Inform, Request, Reqalts, Reqmore, Confirm, Affirm, Negate, Deny, Repeat,
        Null,
    ];
    let kind = kinds.choose(dice).filter(|kind| **kind != unlike.kind).cloned().unwrap_or(Null);
    let has_item = match kind {
        Inform | Confirm | Request => true,
        Affirm | Negate | Deny => dice.random_bool(0.5),
        _ => false,
    };
    let item = has_item.then(|| any_item(domain, kind != Request, dice));
    Act::new(kind, item)
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn a_code_is_misheard_by_one_character_and_keeps_its_shape() {
        let shape = "RT-AA999".to_owned().try_into().unwrap();
        let field = Field { kind: crate::domain::FieldType::Code, shapes: vec![shape], ..Field::default() };
        let mut dice = Dice::seed_from_u64(1);
        for _ in 0..50 {
            let heard = near_miss(&field, "RT-KB123", &mut dice).unwrap();
            assert_eq!(strsim::hamming(&heard, "RT-KB123"), Ok(1));
            assert_eq!(field.canonical(&heard), Some(heard));
        }
    }

    #[test]
    fn the_top_hypothesis_is_wrong_at_the_chosen_rate() {
        let (agent, mut dice) = (crate::testing::bundled("town"), Dice::seed_from_u64(1));
        let meant: Act = "inform(food=Thai)".parse().unwrap();
        let mut is_wrong = || {
            Channel::with_error_rate(0.3).transmit(agent.domain(), &meant, &mut dice)[0].acts
                != Some(vec![meant.clone()])
        };
        assert!((1120..1280).contains(&(0..4000).filter(|_| is_wrong()).count()));
    }
}
