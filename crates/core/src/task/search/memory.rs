//! What a search remembers beside the belief: its offer, what was turned down, and what was asked about.

use serde::{Deserialize, Serialize};

use super::browsing::Browsing;
use crate::act::{Act, ActType, Text};
use crate::belief::{Cue, Heard, Reading, Stance, Weighted, fade, revise};
use crate::domain::{Domain, Row};

const MOST_DECLINED: usize = 64;
const MOST_QUESTIONS: usize = 8;
/// Context may not talk us out of a request for another that is heard this clearly, or that has no rival.
const CLEAR: f32 = 0.85;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    pub name: Text,
    /// What has been read out about it. This also tells one branch of a chain from another.
    pub told: Vec<(Text, Text)>,
    /// The probability that the caller has gone on with it, by asking about it or thanking us.
    pub taken_up: f32,
}

impl Offer {
    pub fn has_told(&self, attribute: &str) -> bool {
        self.told.iter().any(|(told, _)| told == attribute)
    }

    /// The first row of this name that agrees with all that was told.
    pub fn row(&self, domain: &Domain) -> Option<Row> {
        let branches = domain.catalog.rows_named(&self.name);
        let agrees = |&row: &Row| {
            self.told.iter().all(|(attribute, told)| {
                let column = domain.attribute_index(attribute).filter(|&column| column < domain.catalog.width());
                column.and_then(|column| domain.catalog.value(row, column)).is_none_or(|value| value == told)
            })
        };
        if let [only] = branches {
            Some(*only)
        } else {
            branches.iter().copied().find(agrees).or(branches.first().copied())
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SearchMemory {
    pub offer: Option<Offer>,
    /// Names that the caller turned down.
    pub declined: Weighted,
    /// Attributes that they asked about and have not been told.
    pub pending: Weighted,
    /// How many of their turns were probably lost whole, constraints and all.
    pub lost: f32,
    /// The names of earlier offers that were replaced.
    pub replaced: Weighted,
    /// The probability that the caller has no wish left to tell, since an open question brought nothing new.
    pub all_told: f32,
    pub invitations: u8,
    pub offers: u8,
    pub canthelps: u8,
    pub browsing: Browsing,
}

impl SearchMemory {
    /// The name of the offer that stands.
    pub fn offered(&self) -> Option<&str> {
        self.offer.as_ref().map(|offer| offer.name.as_str())
    }

    /// Makes the row of this name the offer that stands, with nothing told of it yet.
    pub fn turn_to(&mut self, name: &str) {
        self.offers = self.offers.saturating_add(1);
        self.browsing.note_shown(name);
        let old = self.offer.replace(Offer { name: name.into(), told: Vec::new(), taken_up: 0.0 });
        old.inspect(|old| revise(&mut self.replaced, &old.name, MOST_QUESTIONS, |_| 1.0));
    }

    pub(super) fn note_said(&mut self, domain: &Domain, said: &Act) {
        self.canthelps = self.canthelps.saturating_add((said.kind == ActType::Canthelp).into());
        self.invitations =
            self.invitations.saturating_add((said.kind == ActType::Reqmore && self.offer.is_none()).into());
        let key = &domain.attributes[domain.catalog.key()].name;
        let Some(name) = said.value_of(key).filter(|_| matches!(said.kind, ActType::Offer | ActType::Inform)) else {
            return;
        };
        let attributes = || said.stated().filter(|(attribute, _)| attribute != key);
        let is_same = |offer: &Offer| {
            let differs = |(attribute, value)| offer.told.iter().any(|told| told.0 == attribute && told.1 != value);
            offer.name == name && !attributes().any(differs)
        };
        if !self.offer.as_ref().is_some_and(is_same) {
            self.turn_to(name);
        }
        let Some(offer) = &mut self.offer else { return };
        for (attribute, value) in attributes().filter(|(attribute, _)| domain.attribute_index(attribute).is_some()) {
            self.pending.retain(|(asked, _)| asked != attribute);
            if !offer.has_told(attribute) {
                offer.told.push((attribute.into(), value.into()));
            }
        }
    }

    pub(super) fn note_heard(&mut self, domain: &Domain, said: &Act, heard: &Heard) {
        let cue = |cue| heard.cues.of(cue);
        // Saying it again makes good what was lost.
        self.lost = cue(Cue::Null) + if said.kind == ActType::Repeat { 0.0 } else { 0.8 * self.lost };
        if said.kind == ActType::Reqmore && self.offer.is_none() {
            self.all_told = heard
                .weight_where(|reading| !reading.has(Cue::Null) && (reading.mentions.is_empty() || reading.repeats));
        }
        self.note_questions(domain, heard);

        let key = domain.key_slot();
        for reading in &heard.readings {
            for name in reading.mentions.iter().filter(|mention| Some(mention.slot) == key) {
                let change = if name.stance == Stance::Denied { reading.weight } else { -reading.weight };
                revise(&mut self.declined, &name.value, MOST_DECLINED, |p| (p + change).min(1.0));
            }
        }
        let Some(offer) = &mut self.offer else { return };
        let is_bare_no = |reading: &Reading| reading.has(Cue::Negate) && reading.mentions.is_empty();
        // The last reading is "none of these", so two make one without a rival.
        let top = heard.top();
        let is_plain = top.has(Cue::Reqalts) && (top.score > CLEAR || top.score > 0.5 && heard.readings.len() == 2);
        let wants_another = cue(Cue::Reqalts).max(if is_plain { top.score.max(CLEAR) } else { 0.0 });
        let refusal = match said.kind {
            ActType::Canthelp => 0.0,
            ActType::Offer => wants_another + heard.weight_where(is_bare_no),
            _ => wants_another,
        };
        let interest = (cue(Cue::Request) + cue(Cue::Thanks) + cue(Cue::Ack) + cue(Cue::Bye) + cue(Cue::Book)).min(1.0);
        offer.taken_up += (1.0 - offer.taken_up) * interest;
        offer.taken_up *= 1.0 - refusal.min(1.0);
        // Going on with an offer shows that an earlier "something else" was misheard.
        revise(&mut self.declined, &offer.name, MOST_DECLINED, |p| {
            (p * (1.0 - 0.7 * interest) + (1.0 - p) * refusal).min(1.0)
        });
    }

    fn note_questions(&mut self, domain: &Domain, heard: &Heard) {
        fade(&mut self.pending, if self.offer.is_some() { 0.4 } else { 0.8 });
        let is_answerable =
            |&attribute: &usize| attribute < domain.catalog.width() && attribute != domain.catalog.key();
        for reading in &heard.readings {
            let add = |p: f32| (p + reading.plain_weight()).min(1.0);
            let checked = reading.mentions.iter().filter(|mention| mention.stance == Stance::Checked);
            let asked = reading
                .requests
                .iter()
                .map(|&attribute| attribute as usize)
                .chain(checked.map(|mention| domain.slots[mention.slot].attribute));
            for attribute in asked.filter(is_answerable) {
                revise(&mut self.pending, &domain.attributes[attribute].name, MOST_QUESTIONS, add);
            }
        }
    }
}
