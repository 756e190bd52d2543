//! A search as the thesis sees it (section 5.1): a summary state of four variables, and 12 summary acts.
//!
//! The thesis counts its statuses and acts without listing them, so these are the nearest that a search has.

use smallvec::SmallVec;

use super::{Menu, Search, State, Task};
use crate::act::{Act, ActType};
use crate::belief::{Belief, Cue, Heard, Reading};
use crate::domain::{Domain, Rows};
use crate::policy::{Choices, Layout};

/// The summary acts. A search may ask for or check either of two slots; `-next` is the less urgent.
const ACTS: [&str; 12] = [
    "request",
    "request-next",
    "confirm",
    "confirm-next",
    "select",
    "confreq",
    "offer",
    "inform",
    "canthelp",
    "reqmore",
    "repeat",
    "scripted",
];
const SCRIPTED: usize = ACTS.len() - 1;

/// s¹, how far the search has come.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Status {
    Initial,
    NoMatch,
    Many,
    Few,
    Offered,
    TakenUp,
}

const STATUSES: usize = Status::TakenUp as usize + 1;
/// No more matches than this are few.
const FEW: u64 = 3;

/// s² is the first of these that a hypothesis does; after them come a yes and a no that carry a value.
const CUES: [Cue; 20] = {
    use Cue::*;
    [
        Null, Reqalts, Deny, Negate, Affirm, Check, Request, Inform, Bye, Thanks, Ack, Hello, Reqmore, Repeat, Restart,
        Help, Handoff, Cancel, Book, Aside,
    ]
};
const CALLER_ACTS: usize = CUES.len() + 2;

/// How the summary state becomes numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encoding {
    /// s¹ and s² one-hot, then s³ and s⁴: the network's input (equation 5.9), for 345 weights.
    Plain,
    /// With the third best probability too (section 6.1.2), for 353.
    Third,
    /// With that and the second best caller act (the 2012 paper, section 5.2), for 529.
    Rich,
    /// A constant and 3 × 3 Gaussians in place of s³ and s⁴ (equations 5.4 to 5.8), for 456 linear weights.
    Radial,
}

pub struct Summary {
    search: Search,
    encoding: Encoding,
    layout: Layout,
}

fn one_hot(index: usize, width: usize) -> impl Iterator<Item = f32> {
    (0..width).map(move |other| f32::from(other == index))
}

fn caller_act(reading: &Reading) -> usize {
    let cue = CUES.iter().position(|&cue| reading.has(cue)).unwrap_or(0);
    match CUES[cue] {
        Cue::Affirm if !reading.mentions.is_empty() => CUES.len(),
        Cue::Negate if !reading.mentions.is_empty() => CUES.len() + 1,
        _ => cue,
    }
}

/// The probabilities of the three likeliest joint goals.
fn best_joint(belief: &Belief) -> [f32; 3] {
    belief.slots.iter().fold([1.0, 0.0, 0.0], |best, slot| {
        let rivals = slot.values.iter().map(|(_, p)| *p).chain([slot.not_said(), slot.uncaught]);
        let mut joint: SmallVec<[f32; 24]> = rivals.flat_map(|p| best.map(|goal| goal * p)).collect();
        joint.sort_by(|a, b| b.total_cmp(a));
        [joint[0], joint[1], joint[2]]
    })
}

/// Equation 5.5, with centres at 0, ½ and 1, and σ² = 0.2.
fn gaussians(first: f32, second: f32) -> impl Iterator<Item = f32> {
    const CENTRES: [f32; 3] = [0.0, 0.5, 1.0];
    let bump = move |i: f32, j: f32| (-((first - i).powi(2) + (second - j).powi(2)) / (2.0 * 0.2)).exp();
    CENTRES.into_iter().flat_map(move |i| CENTRES.map(|j| bump(i, j)))
}

/// `acts` is the search's menu, which tells whether anything matches and whether the offer is still the best.
fn status(domain: &Domain, state: &State, acts: &[Act]) -> Status {
    let catalog = &domain.catalog;
    let key = &domain.attributes[catalog.key()].name;
    let is_new_offer = |act: &Act| act.kind == ActType::Offer && act.value_of(key) != state.memory.search().offered();
    let firm = domain.constraints().iter().zip(&state.belief.slots).filter_map(|(slot, belief)| {
        Some(catalog.rows_with(slot.attribute, catalog.vocabulary(slot.attribute).find(belief.firm()?)?))
    });
    let matches =
        firm.fold(None, |rows: Option<Rows>, more| Some(rows.map_or_else(|| more.clone(), |rows| rows & more)));
    match (state.memory.search().offer.as_ref().filter(|_| !acts.iter().any(is_new_offer)), matches) {
        _ if acts.iter().any(|act| act.kind == ActType::Canthelp) => Status::NoMatch,
        (Some(offer), _) if offer.taken_up > 0.5 => Status::TakenUp,
        (Some(_), _) => Status::Offered,
        (None, None) => Status::Initial,
        (None, Some(rows)) if rows.len() > FEW => Status::Many,
        (None, Some(_)) => Status::Few,
    }
}

/// The summary act of `act`, which comes after `earlier` on the menu.
fn summary_act(act: &Act, earlier: &[Act]) -> Option<usize> {
    let first = ACTS.iter().position(|name| *name == act.kind.name())?;
    Some(first + usize::from(earlier.iter().any(|other| other.kind == act.kind)))
}

impl Summary {
    pub fn new(encoding: Encoding) -> Self {
        let (id, more) = match encoding {
            Encoding::Plain => ("summary/1", 2),
            Encoding::Third => ("summary-third/1", 3),
            Encoding::Rich => ("summary-rich/1", 3 + CALLER_ACTS),
            Encoding::Radial => ("radial/1", 1 + 9),
        };
        let kinds = ACTS.map(|act| (act, STATUSES + CALLER_ACTS + more)).into();
        Self { search: Search::default(), encoding, layout: Layout { id: id.into(), common: 0, kinds } }
    }

    /// The state in the block of each of these summary acts (equation 5.8).
    fn choices(&self, domain: &Domain, state: &State, menu: &[Act], kinds: impl Iterator<Item = usize>) -> Choices {
        let heard = |rank: usize| one_hot(state.feature_memory.get(rank).map_or(0, |&act| act as usize), CALLER_ACTS);
        let [first, second, third] = best_joint(&state.belief);
        let mut features: Vec<f32> = one_hot(status(domain, state, menu) as usize, STATUSES).chain(heard(0)).collect();
        match self.encoding {
            Encoding::Plain => features.extend([first, second]),
            Encoding::Third => features.extend([first, second, third]),
            Encoding::Rich => features.extend([first, second, third].into_iter().chain(heard(1))),
            Encoding::Radial => features.extend([1.0].into_iter().chain(gaussians(first, second))),
        }
        let mut choices = Choices::new(Vec::new());
        kinds.for_each(|kind| choices.push(&self.layout, kind, features.iter().copied()));
        choices
    }
}

impl Task for Summary {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn note_said(&self, domain: &Domain, state: &mut State) {
        self.search.note_said(domain, state);
    }

    /// Keeps the acts of the two weightiest hypotheses.
    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        self.search.note_heard(domain, state, heard);
        let mut readings: SmallVec<[&Reading; 8]> = heard.readings.iter().collect();
        readings.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        state.feature_memory = readings.iter().take(2).map(|reading| caller_act(reading) as f32).collect();
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let menu = self.search.menu(domain, state);
        let kinds = menu.acts.iter().enumerate().map(|(n, act)| summary_act(act, &menu.acts[..n]).unwrap_or(SCRIPTED));
        Menu { choices: self.choices(domain, state, &menu.acts, kinds), ..menu }
    }

    fn scripted(&self, domain: &Domain, state: &State, _act: &Act) -> Choices {
        self.choices(domain, state, &self.search.menu(domain, state).acts, [SCRIPTED].into_iter())
    }

    fn describe(&self, domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        let acts = self.search.menu(domain, state).acts;
        let kind = summary_act(act, &acts[..acts.iter().position(|known| known == act).unwrap_or(0)])?;
        Some(self.choices(domain, state, &acts, [kind].into_iter()))
    }

    fn verdict(&self, state: &State) -> Option<bool> {
        self.search.verdict(state)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::belief::SlotBelief;
    use crate::testing::bundled;

    #[test]
    fn the_best_joint_goals_are_products_over_the_slots() {
        let slot = |values: &[(&str, f32)]| SlotBelief {
            values: values.iter().map(|&(value, p)| (value.into(), p)).collect(),
            ..SlotBelief::default()
        };
        let belief = Belief { slots: vec![slot(&[("thai", 0.625), ("greek", 0.25)]), slot(&[("north", 0.75)])] };
        assert_eq!(best_joint(&belief), [0.625 * 0.75, 0.25 * 0.75, 0.625 * 0.25]);
    }

    #[test]
    fn the_status_follows_the_search() {
        let (agent, search) = (bundled("town"), Search::default());
        let (domain, mut state) = (agent.domain(), State::new(agent.domain()));
        let now = |state: &State| status(domain, state, &search.menu(domain, state).acts);
        let want = |state: &mut State, slot, value: &str| {
            state.belief.slots[domain.slot_index(slot).unwrap()].set(Some(value.into()));
        };
        assert_eq!(now(&state), Status::Initial);
        want(&mut state, "kind", "restaurant");
        assert_eq!(now(&state), Status::Many);
        state.said = search.menu(domain, &state).acts.into_iter().find(|act| act.kind == ActType::Offer).unwrap();
        search.note_said(domain, &mut state);
        assert_eq!(now(&state), Status::Offered);
        want(&mut state, "food", "Korean");
        assert_eq!(now(&state), Status::NoMatch);
    }
}
