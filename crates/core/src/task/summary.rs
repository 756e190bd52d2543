//! A search as the thesis sees it (section 5.1): a summary state of four variables, and 12 summary acts.
//!
//! The thesis counts its statuses and acts without listing them, so these are the nearest that a search has.

use compact_str::format_compact;
use smallvec::SmallVec;

use super::features::names;
use super::{Menu, Search, State, Task};
use crate::act::{Act, ActType};
use crate::belief::{Belief, Cue, Heard, Reading};
use crate::domain::Domain;
use crate::policy::{Choices, Layout, Names};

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

const STATUSES: [Status; 6] =
    [Status::Initial, Status::NoMatch, Status::Many, Status::Few, Status::Offered, Status::TakenUp];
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
const WITH_A_VALUE: [&str; 2] = ["affirm_value", "negate_value"];
const CALLER_ACTS: usize = CUES.len() + WITH_A_VALUE.len();
/// Where the Gaussians of equation 5.5 lie, along each of the two best probabilities.
const CENTRES: [f32; 3] = [0.0, 0.5, 1.0];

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

impl Encoding {
    fn id(self) -> &'static str {
        match self {
            Self::Plain => "summary/1",
            Self::Third => "summary-third/1",
            Self::Rich => "summary-rich/1",
            Self::Radial => "radial/1",
        }
    }

    fn parts(self) -> &'static [Part] {
        use Part::*;
        match self {
            Self::Plain => &[Status, CallerAct(0), Goal(0), Goal(1)],
            Self::Third => &[Status, CallerAct(0), Goal(0), Goal(1), Goal(2)],
            Self::Rich => &[Status, CallerAct(0), Goal(0), Goal(1), Goal(2), CallerAct(1)],
            Self::Radial => &[Status, CallerAct(0), Constant, Gaussians],
        }
    }
}

/// A run of features. Ranks count from 0 for the best.
#[derive(Clone, Copy)]
enum Part {
    Status,
    /// The act of the hypothesis of this rank.
    CallerAct(usize),
    /// The probability of the joint goal of this rank.
    Goal(usize),
    Constant,
    Gaussians,
}

impl Part {
    fn names(self) -> Names {
        match self {
            Self::Status => STATUSES.map(|status| format_compact!("status_{status:?}").to_lowercase()).into(),
            Self::CallerAct(rank) => {
                let acts = CUES.iter().map(|cue| format_compact!("{cue:?}")).chain(names(&[&WITH_A_VALUE]));
                acts.map(|act| format_compact!("act{rank}_{act}").to_lowercase()).collect()
            }
            Self::Goal(rank) => vec![format_compact!("goal{rank}")],
            Self::Constant => names(&[&["constant"]]),
            Self::Gaussians => CENTRES.iter().flat_map(|i| CENTRES.map(|j| format_compact!("near_{i}_{j}"))).collect(),
        }
    }

    fn write(self, features: &mut Vec<f32>, status: Status, state: &State, goals: [f32; 3]) {
        match self {
            Self::Status => features.extend(STATUSES.map(|other| f32::from(other == status))),
            Self::CallerAct(rank) => {
                features.extend(one_hot(state.feature_memory.get(rank).map_or(0, |&act| act as usize), CALLER_ACTS));
            }
            Self::Goal(rank) => features.push(goals[rank]),
            Self::Constant => features.push(1.0),
            Self::Gaussians => features.extend(gaussians(goals[0], goals[1])),
        }
    }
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
        let mut joint: SmallVec<f32, 24> = rivals.flat_map(|p| best.map(|goal| goal * p)).collect();
        joint.sort_by(|a, b| b.total_cmp(a));
        [joint[0], joint[1], joint[2]]
    })
}

/// Equation 5.5, with σ² = 0.2.
fn gaussians(first: f32, second: f32) -> impl Iterator<Item = f32> {
    let bump = move |i: f32, j: f32| (-((first - i).powi(2) + (second - j).powi(2)) / (2.0 * 0.2)).exp();
    CENTRES.into_iter().flat_map(move |i| CENTRES.map(|j| bump(i, j)))
}

/// `acts` is the search's menu, which tells whether anything matches and whether the offer is still the best.
fn status(domain: &Domain, state: &State, acts: &[Act]) -> Status {
    let catalog = &domain.catalog;
    let key = &domain.attributes[catalog.key()].name;
    let is_new_offer = |act: &Act| act.kind == ActType::Offer && act.value_of(key) != state.memory.search().offered();
    let slots = domain.constraints().iter().zip(&state.belief.slots);
    let matches = domain.rows_meeting_all(slots.filter_map(|(slot, belief)| Some((slot, belief.firm()?))));
    match (state.memory.search().offer.as_ref().filter(|_| !acts.iter().any(is_new_offer)), matches) {
        _ if acts.iter().any(|act| act.kind == ActType::Canthelp) => Status::NoMatch,
        (Some(offer), _) if offer.taken_up > 0.5 => Status::TakenUp,
        (Some(_), _) => Status::Offered,
        (None, None) => Status::Initial,
        (None, Some(rows)) if rows.count() > FEW => Status::Many,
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
        let names: Names = encoding.parts().iter().flat_map(|part| part.names()).collect();
        let layout = Layout::new(encoding.id(), Names::new(), ACTS.map(|act| (act, names.clone())));
        Self { search: Search::default(), encoding, layout }
    }

    /// The state in the block of each of these summary acts (equation 5.8).
    fn choices(&self, domain: &Domain, state: &State, menu: &[Act], kinds: impl Iterator<Item = usize>) -> Choices {
        let status = status(domain, state, menu);
        let goals = best_joint(&state.belief);
        let mut features = Vec::with_capacity(self.layout.kinds[SCRIPTED].1);
        self.encoding.parts().iter().for_each(|part| part.write(&mut features, status, state, goals));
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
        let mut readings: SmallVec<&Reading, 8> = heard.readings.iter().collect();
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
