//! A turn as a sparse binary vector of concepts and context (section 5 of the paper). Values are left out.

use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType, Text};
use crate::belief::{Cue, Heard, Reading, Situation, Stance};
use crate::domain::Domain;

/// A reading lighter than this is not worth classifying.
const LEAST_SCORE: f32 = 0.01;
/// In slots.
const SMALL_DOMAIN: f64 = 3.0;

/// The concepts of the dialogue itself, each as the report puts it.
const CUES: [(Cue, &str); 17] = [
    (Cue::Null, "says nothing clear"),
    (Cue::Hello, "says hello"),
    (Cue::Affirm, "says yes"),
    (Cue::Negate, "says no"),
    (Cue::Deny, "rules a value out"),
    (Cue::Inform, Concept::WISH),
    (Cue::Reqalts, "wants another"),
    (Cue::Request, Concept::QUESTION),
    (Cue::Check, "checks the offer"),
    (Cue::Aside, "asks a side question"),
    (Cue::Book, "wants to book"),
    (Cue::Repeat, "asks to hear it again"),
    (Cue::Restart, "starts over"),
    (Cue::Handoff, "asks for a person"),
    (Cue::Cancel, "cancels"),
    (Cue::Thanks, "says thanks"),
    (Cue::Bye, "says goodbye"),
];

/// The positions of a turn's concepts in the [`Lexicon`], in order.
pub type Vector = Vec<usize>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Concept {
    Does(Text),
    Gives(Text),
    Asks(Text),
    /// The system's act before the turn.
    After(Text),
    /// A slot that has been given, in this turn or before, and not taken back.
    Knows(Text),
    Offered,
}

impl Concept {
    /// What a caller [`Concept::Does`] whenever they give a slot, and whenever they ask for an attribute.
    pub const WISH: &str = "states a wish";
    pub const QUESTION: &str = "asks a question";
}

/// Which slots have been given so far: what one turn's vector hands on to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Known(pub Vec<bool>);

impl Known {
    pub fn nothing(domain: &Domain) -> Self {
        Self(vec![false; domain.slots.len()])
    }

    /// A negated concept is cancelled, unless the same turn gives it anew.
    #[must_use]
    pub fn after(&self, domain: &Domain, said: &Act, meant: &Reading) -> Self {
        let mut known = self.0.clone();
        if said.kind == ActType::Confirm && meant.has(Cue::Negate) {
            said.asked_slot().and_then(|slot| domain.slot_index(slot)).into_iter().for_each(|slot| known[slot] = false);
        }
        let denied = meant.mentions.iter().filter(|mention| mention.stance == Stance::Denied);
        denied.for_each(|mention| known[mention.slot] = false);
        meant.wanted().for_each(|mention| known[mention.slot] = true);
        Self(known)
    }
}

/// Every concept that a domain's turns can hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Lexicon(pub Vec<Concept>);

impl Lexicon {
    pub fn of(domain: &Domain) -> Self {
        use ActType::*;
        let slots = || domain.slots.iter().map(|slot| slot.name.clone());
        let prompts = [Hello, Request, Confirm, Select, Confreq, Offer, Inform, Canthelp, Reqmore, Repeat];
        let mut concepts = Vec::from_iter(CUES.map(|(_, name)| Concept::Does(name.into())));
        concepts.extend(slots().map(Concept::Gives));
        concepts.extend(domain.attributes.iter().map(|attribute| Concept::Asks(attribute.name.clone())));
        concepts.extend(prompts.map(|kind| Concept::After(kind.name().into())));
        concepts.extend(slots().map(Concept::Knows));
        concepts.push(Concept::Offered);
        Self(concepts)
    }

    /// How much each concept counts in clustering. What the caller does counts most, and the concepts of one
    /// kind weigh no more in all than those of a small domain, or else slots would drown everything else.
    pub fn weights(&self) -> Vec<f64> {
        let weight = |concept: &Concept| match concept {
            Concept::Does(_) => 2.0,
            Concept::After(_) | Concept::Offered => 1.0,
            Concept::Gives(_) | Concept::Asks(_) | Concept::Knows(_) => {
                let alike = self.0.iter().filter(|other| discriminant(*other) == discriminant(concept)).count();
                (SMALL_DOMAIN / alike as f64).min(1.0)
            }
        };
        self.0.iter().map(weight).collect()
    }

    /// The vector of one reading. `known` is as it was before the turn.
    pub fn encode(&self, domain: &Domain, situation: Situation<'_>, known: &Known, meant: &Reading) -> Vector {
        let known = known.after(domain, situation.said, meant);
        let is_present = |concept: &Concept| match concept {
            Concept::Does(what) => CUES.iter().any(|&(cue, name)| meant.has(cue) && name == what),
            Concept::Gives(slot) => meant.wanted().any(|mention| domain.slots[mention.slot].name == slot),
            Concept::Asks(name) => meant.requests.iter().any(|&asked| domain.attributes[asked as usize].name == name),
            Concept::After(kind) => situation.said.kind.name() == kind,
            Concept::Knows(name) => domain.slots.iter().zip(&known.0).any(|(slot, &known)| known && slot.name == name),
            Concept::Offered => situation.offered.is_some(),
        };
        (0..self.0.len()).filter(|&concept| is_present(&self.0[concept])).collect()
    }

    /// The vectors of an N-best list with their scores, likeliest first.
    pub fn encode_all(
        &self,
        domain: &Domain,
        situation: Situation<'_>,
        known: &Known,
        heard: &Heard,
    ) -> Vec<(Vector, f64)> {
        let mut readings = Vec::from_iter(&heard.readings);
        readings.sort_by(|a, b| b.score.total_cmp(&a.score));
        readings.truncate(readings.partition_point(|reading| reading.score >= LEAST_SCORE).max(1));
        readings.iter().map(|reading| (self.encode(domain, situation, known, reading), reading.score.into())).collect()
    }
}

/// The POMDP's name for a system act. `canthelp` is an `offer` that found nothing: the catalog decides
/// between the two, so a policy must not think that it can.
pub fn action_of(domain: &Domain, said: &Act) -> Text {
    match (&said.kind, said.asked_slot().and_then(|slot| domain.slot_index(slot))) {
        (ActType::Request, Some(slot)) => compact_str::format_compact!("request({})", domain.slots[slot].name),
        (ActType::Canthelp, _) => "offer".into(),
        (ActType::Other(_), _) => "other".into(),
        (kind, _) => kind.name().into(),
    }
}
