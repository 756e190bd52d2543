//! A caller's acts, resolved against the domain into evidence about slots and intentions.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::domain::{Domain, Source, fold};

/// A reply names no more than this many pieces of noise.
const MOST_WARNINGS: usize = 8;

/// What a hypothesis does, apart from the values that it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cue {
    /// Nothing that the domain knows.
    Null,
    Inform,
    Request,
    Check,
    Affirm,
    Negate,
    Deny,
    Reqalts,
    Reqmore,
    Hello,
    Ack,
    Thanks,
    Bye,
    Repeat,
    Restart,
    Help,
    Handoff,
    Cancel,
    /// Wants to go on from the search to its form.
    Book,
    /// A side question.
    Aside,
}

const CUES: usize = Cue::Aside as usize + 1;

/// How much weight each cue has in a turn, in steps of 1/255.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cues([u8; CUES]);

impl Cues {
    pub(super) fn total(readings: &[Reading], weight: impl Fn(&Reading) -> f32) -> Self {
        let mut totals = [0.0_f32; CUES];
        for reading in readings {
            let mut cues = reading.cues;
            while cues != 0 {
                totals[cues.trailing_zeros() as usize] += weight(reading);
                cues &= cues - 1;
            }
        }
        Self(totals.map(|total| (total * 255.0 + 0.5) as u8))
    }

    pub fn of(&self, cue: Cue) -> f32 {
        f32::from(self.0[cue as usize]) / 255.0
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Given,
    /// "Is it in the north?", which tells that the caller wants that.
    Checked,
    Denied,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub slot: usize,
    pub value: Text,
    pub stance: Stance,
}

/// What a turn is heard against.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub said: &'a Act,
    /// The name of the offer that stands.
    pub offered: Option<&'a str>,
}

/// One hypothesis in the domain's terms.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// The recogniser's weight.
    pub score: f32,
    /// The weight once context has had its say.
    pub weight: f32,
    cues: u32,
    pub mentions: SmallVec<[Mention; 2]>,
    /// The attributes asked about.
    pub requests: SmallVec<[u32; 4]>,
    /// The side question asked.
    pub aside: Option<usize>,
    /// A value that its field does not allow.
    pub disallowed: Option<Box<Item>>,
    /// Whether it names a value that was believed already.
    pub repeats: bool,
    pub(super) names_offer: bool,
    /// How many of its parts made no sense.
    pub(super) oddities: u8,
}

impl Reading {
    pub fn of(
        domain: &Domain,
        situation: Situation<'_>,
        today: Date,
        acts: &[Act],
        score: f32,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut resolver = Resolver { domain, situation, today, warnings, reading: Self { score, ..Self::default() } };
        acts.iter().for_each(|act| resolver.act(act));
        let mut reading = resolver.reading;
        // "Yes, but make it two o'clock" is a correction, and no yes to what was read back.
        let is_changed = |wanted: &Mention| {
            situation.said.value_of(&domain.slots[wanted.slot].name).is_some_and(|read| read != wanted.value)
        };
        if reading.has(Cue::Affirm) && reading.wanted().any(is_changed) {
            reading.cues = reading.cues & !(1 << Cue::Affirm as u32) | 1 << Cue::Negate as u32;
        }
        // "No, Sunday" must not unseat Thursday when Sunday cannot be had.
        if reading.disallowed.is_some() {
            reading.cues = 1 << Cue::Inform as u32;
            reading.mentions.retain(|mention| mention.stance != Stance::Denied);
        }
        if reading.cues == 0 {
            reading.add(Cue::Null);
        }
        reading
    }

    fn nothing(score: f32) -> Self {
        Self { score, cues: 1 << Cue::Null as u32, ..Self::default() }
    }

    fn add(&mut self, cue: Cue) {
        self.cues |= 1 << cue as u32;
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.cues & 1 << cue as u32 != 0
    }

    /// Its weight, but never less than a clear score: context may not talk us out of what was plainly asked or refused.
    pub fn plain_weight(&self) -> f32 {
        if self.score > 0.5 { self.weight.max(self.score) } else { self.weight }
    }

    /// The mentions of values that the caller wants.
    pub fn wanted(&self) -> impl Iterator<Item = &Mention> {
        self.mentions.iter().filter(|mention| mention.stance != Stance::Denied)
    }

    /// The share of their parts that two readings have in common (Dice's coefficient).
    pub(super) fn overlap(&self, other: &Self) -> f32 {
        let size =
            |reading: &Self| reading.cues.count_ones() as usize + 2 * (reading.mentions.len() + reading.requests.len());
        let mentions = self.mentions.iter().filter(|mention| other.mentions.contains(mention)).count();
        let requests = self.requests.iter().filter(|request| other.requests.contains(request)).count();
        let shared = (self.cues & other.cues).count_ones() as usize + 2 * (mentions + requests);
        2.0 * shared as f32 / (size(self) + size(other)) as f32
    }
}

/// Everything heard in one turn.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    /// Best score first. The last is always "none of these", with the weight that the rest leave.
    pub readings: Vec<Reading>,
    /// A second opinion: what the recognised words mean, when acts came with them.
    pub words: Vec<Reading>,
    /// The cues by the recogniser's scores alone. Rules go by these, so that context cannot overrule a plain request.
    pub scored: Cues,
    /// The cues once weighed by context.
    pub cues: Cues,
}

impl Heard {
    pub fn new(mut readings: Vec<Reading>, words: Vec<Reading>) -> Self {
        readings.retain(|reading| !reading.has(Cue::Null));
        readings.sort_by(|a, b| b.score.total_cmp(&a.score));
        let rest = 1.0 - readings.iter().map(|reading| reading.score).sum::<f32>();
        readings.push(Reading::nothing(rest.max(0.0)));
        let scored = Cues::total(&readings, |reading| reading.score);
        Self { readings, words, scored, cues: scored }
    }

    pub fn top(&self) -> &Reading {
        &self.readings[0]
    }

    /// The reading with the best score, which may be "none of these".
    pub fn likeliest(&self) -> &Reading {
        self.readings.last().filter(|none| none.score > self.top().score).unwrap_or(self.top())
    }

    /// The weight of the readings for which `holds`.
    pub fn weight_where(&self, holds: impl Fn(&Reading) -> bool) -> f32 {
        self.readings.iter().filter(|reading| holds(reading)).map(|reading| reading.weight).sum()
    }
}

struct Resolver<'a> {
    domain: &'a Domain,
    situation: Situation<'a>,
    today: Date,
    warnings: &'a mut Vec<String>,
    reading: Reading,
}

impl Resolver<'_> {
    fn noise(&mut self, warning: impl FnOnce() -> String) {
        self.reading.oddities = self.reading.oddities.saturating_add(1);
        if self.warnings.len() < MOST_WARNINGS {
            let warning = warning();
            if !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
    }

    fn act(&mut self, act: &Act) {
        let mut understood = false;
        if !matches!(act.kind, ActType::Other(_)) {
            for (position, item) in act.items.iter().enumerate() {
                let stance = match act.kind {
                    ActType::Deny if position == 0 => Stance::Denied,
                    _ if item.negated => Stance::Denied,
                    ActType::Confirm => Stance::Checked,
                    _ => Stance::Given,
                };
                understood |= self.item(item, stance, act.kind == ActType::Request);
            }
        }
        let cue = match act.kind {
            ActType::Inform if understood => Cue::Inform,
            ActType::Request if !self.reading.requests.is_empty() => Cue::Request,
            ActType::Request if self.reading.aside.is_some() => Cue::Aside,
            ActType::Request if understood => Cue::Inform,
            ActType::Confirm if understood => Cue::Check,
            ActType::Deny if understood => Cue::Deny,
            ActType::Deny if act.items.is_empty() => Cue::Negate,
            ActType::Inform | ActType::Request | ActType::Confirm | ActType::Deny => return,
            ActType::Null | ActType::Silence => return,
            ActType::Affirm => Cue::Affirm,
            ActType::Negate => Cue::Negate,
            ActType::Reqalts => Cue::Reqalts,
            ActType::Reqmore => Cue::Reqmore,
            ActType::Hello => Cue::Hello,
            ActType::Ack => Cue::Ack,
            ActType::Thankyou => Cue::Thanks,
            ActType::Bye => Cue::Bye,
            ActType::Repeat => Cue::Repeat,
            ActType::Restart => Cue::Restart,
            ActType::Help => Cue::Help,
            ActType::Handoff => Cue::Handoff,
            ActType::Cancel => Cue::Cancel,
            ActType::Submit => Cue::Book,
            _ => return self.noise(|| format!("unknown act type \"{}\"", act.kind.name())),
        };
        self.reading.add(cue);
    }

    /// Takes in one item, and says whether it meant anything.
    fn item(&mut self, item: &Item, stance: Stance, in_request: bool) -> bool {
        let domain = self.domain;
        let named = item.slot.as_deref().filter(|slot| !matches!(*slot, "" | "this"));
        let Some(name) = named.or_else(|| self.situation.said.asked_slot()) else {
            self.noise(|| "an item has no slot, and none was asked for".into());
            return false;
        };
        let attribute = domain.attribute_index(name);
        let slot = attribute.and_then(|attribute| domain.slots.iter().position(|slot| slot.attribute == attribute));
        match (item.value.as_deref(), attribute, slot) {
            (Some(value), _, Some(slot)) if self.value(slot, value, stance) => return true,
            (Some(value), ..) if name == "type" && fold(value) == fold(&domain.entity) => return true,
            (Some(value), Some(attribute), Some(_)) => {
                let shown = if domain.attributes[attribute].sensitive { "…" } else { value };
                self.noise(|| format!("unknown value \"{shown}\" for slot \"{name}\""));
            }
            (None, Some(attribute), _) if in_request => {
                self.reading.requests.push(attribute as u32);
                return true;
            }
            // "Is the phone number 123?" is answered like a request.
            (Some(_), Some(attribute), None) if stance == Stance::Checked => {
                self.reading.requests.push(attribute as u32);
                self.reading.oddities = self.reading.oddities.saturating_add(1);
                return true;
            }
            (Some(_), Some(_), None) => self.noise(|| format!("\"{name}\" is not a slot that takes a value")),
            (None, Some(_), _) => self.noise(|| format!("slot \"{name}\" has no value")),
            (_, None, _) => match domain.answer_index(name) {
                Some(answer) if in_request => {
                    self.reading.aside = Some(answer);
                    return true;
                }
                _ => self.noise(|| format!("unknown slot \"{name}\"")),
            },
        }
        false
    }

    fn value(&mut self, index: usize, written: &str, stance: Stance) -> bool {
        let slot = &self.domain.slots[index];
        let lifts = written.eq_ignore_ascii_case(DONTCARE);
        let Some(value) = (if lifts { Some(DONTCARE.into()) } else { self.domain.canonical(slot, written) }) else {
            return false;
        };
        match &slot.source {
            Source::Key if self.situation.offered == Some(&value) && stance != Stance::Denied => {
                self.reading.names_offer = true;
            }
            // A required field cannot be skipped; the question stands.
            Source::Field(field) if lifts && !field.optional => {}
            Source::Field(field) if !lifts && stance != Stance::Denied && !field.allows(&value, self.today) => {
                self.reading.disallowed = Some(Box::new(Item::new(slot.name.clone(), value)));
            }
            _ => {
                let mention = Mention { slot: index, value, stance };
                if !self.reading.mentions.contains(&mention) {
                    self.reading.mentions.push(mention);
                }
            }
        }
        true
    }
}
