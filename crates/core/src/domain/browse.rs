//! What a caller asks of a search other than a wish: an order, a count, a slot's values, or an earlier offer.

use super::Domain;
use crate::act::{Act, ActType, Item};

/// One end of a typed slot.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct End {
    pub slot: usize,
    pub is_highest: bool,
}

/// An offer that has been made in this call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Earlier {
    /// Counted from 1.
    Place(usize),
    Last,
    Previous,
    Other,
    /// "The cheaper one".
    Nearest(End),
    /// The one that has the values said with it.
    Described,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Browse {
    /// "The cheapest".
    Sort(End),
    /// "Something cheaper" than the offer that stands.
    Step(End),
    Count,
    /// The values that a slot could have; without one, the slot in question.
    List(Option<usize>),
    Recall(Earlier),
}

const ENDS: [&str; 2] = ["lowest", "highest"];
const STEPS: [&str; 2] = ["lower", "higher"];
const NAMED_PLACES: [(&str, Earlier); 3] =
    [("last", Earlier::Last), ("previous", Earlier::Previous), ("other", Earlier::Other)];

impl Browse {
    pub fn is_meant_by(act: &Act) -> bool {
        matches!(act.kind, ActType::Sort | ActType::Count | ActType::List | ActType::Recall)
    }

    /// `None` if the domain cannot do it.
    pub fn of(domain: &Domain, act: &Act) -> Option<Self> {
        let searched =
            |item: &Item| domain.slot_index(item.slot.as_deref()?).filter(|&slot| slot < domain.constraints().len());
        let end = |item: &Item, names: [&str; 2]| {
            let slot = searched(item).filter(|&slot| domain.slots[slot].measure.is_some())?;
            Some(End { slot, is_highest: names.iter().position(|name| item.value.as_deref() == Some(name))? == 1 })
        };
        let place = |item: &Item| {
            let value = item.value.as_deref().filter(|_| item.slot.is_none())?;
            let named = NAMED_PLACES.iter().find(|(name, _)| *name == value).map(|(_, earlier)| *earlier);
            named.or_else(|| value.parse().ok().filter(|&place| place > 0).map(Earlier::Place))
        };
        match (&act.kind, &act.items[..]) {
            _ if !domain.can_be_browsed() => None,
            (ActType::Sort, [item]) => end(item, ENDS).map(Self::Sort).or_else(|| end(item, STEPS).map(Self::Step)),
            (ActType::Count, []) => Some(Self::Count),
            (ActType::List, []) => Some(Self::List(None)),
            (ActType::List, [item]) => searched(item).map(|slot| Self::List(Some(slot))),
            (ActType::Recall, []) => Some(Self::Recall(Earlier::Described)),
            (ActType::Recall, [item]) => {
                end(item, ENDS).map(Earlier::Nearest).or_else(|| place(item)).map(Self::Recall)
            }
            _ => None,
        }
    }

    pub fn act(self, domain: &Domain) -> Act {
        let name = |slot: usize| domain.slots[slot].name.clone();
        let toward = |end: End, names: [&str; 2]| Item::new(name(end.slot), names[usize::from(end.is_highest)]);
        match self {
            Self::Sort(end) => Act::new(ActType::Sort, [toward(end, ENDS)]),
            Self::Step(end) => Act::new(ActType::Sort, [toward(end, STEPS)]),
            Self::Count => Act::bare(ActType::Count),
            Self::List(slot) => Act::new(ActType::List, slot.map(|slot| Item::bare(name(slot)))),
            Self::Recall(Earlier::Nearest(end)) => Act::new(ActType::Recall, [toward(end, ENDS)]),
            Self::Recall(Earlier::Place(place)) => Act::new(ActType::Recall, [Item::unslotted(place.to_string())]),
            Self::Recall(earlier) => {
                let named = NAMED_PLACES.iter().find(|(_, known)| *known == earlier);
                Act::new(ActType::Recall, named.map(|(name, _)| Item::unslotted(*name)))
            }
        }
    }
}

impl Domain {
    /// Whether it is a search whose rows anyone may hear of.
    pub fn can_be_browsed(&self) -> bool {
        self.key_slot().is_some() && !self.is_lookup()
    }
}
