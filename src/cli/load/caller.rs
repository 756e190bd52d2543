//! A cheap caller for load, who knows of a domain only what the server says of it.

use anyhow::Context;
use jiff::{Timestamp, ToSpan};
use rand::seq::IndexedRandom;
use serde::Deserialize;

use crate::act::{Act, ActType, DONTCARE, Hypothesis, Item, Text};
use crate::dialogue::{Input, SubmitResult};
use crate::domain::FieldType;
use crate::domain::FormStatus;

/// A caller who is getting nowhere leaves at this turn.
pub const LAST_TURN: u32 = 20;

#[derive(Deserialize)]
pub struct Reply {
    pub id: Text,
    pub turn: u32,
    pub act: Act,
    pub done: bool,
}

#[derive(Deserialize)]
struct Slot {
    name: Text,
    #[serde(rename = "type")]
    kind: Option<FieldType>,
    values: Vec<Text>,
}

/// A domain, as `/v1/domains` describes it.
#[derive(Deserialize)]
pub struct Brief {
    pub name: String,
    rows: u64,
    slots: Vec<Slot>,
    attributes: Vec<Text>,
}

impl Brief {
    pub fn of(listing: &[u8], name: &str) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Listing {
            domains: Vec<Brief>,
        }
        let domains = serde_json::from_slice::<Listing>(listing)?.domains;
        let names = domains.iter().map(|domain| domain.name.as_str()).collect::<Vec<_>>().join(", ");
        let mut brief = domains
            .into_iter()
            .find(|domain| domain.name == name)
            .with_context(|| format!("--domain: expected one of: {names}"))?;
        if brief.rows > 0 {
            // The key, and any form after it, are left alone.
            brief
                .slots
                .truncate(brief.slots.iter().filter(|slot| slot.kind.is_none()).count().saturating_sub(1).max(1));
        }
        let today = jiff::tz::TimeZone::UTC.to_datetime(Timestamp::now()).date();
        for slot in brief.slots.iter_mut().filter(|slot| slot.values.is_empty()) {
            let value = |n: i32| match slot.kind {
                Some(FieldType::Date) => today.saturating_add(n.days()).to_string(),
                Some(FieldType::Time) => format!("{:02}:00", 8 + n),
                Some(FieldType::Name) => format!("Ana {}uiz", char::from(b'K' + n as u8)),
                Some(FieldType::Text) => format!("{n} Mill Road"),
                _ => n.to_string(),
            };
            slot.values = (2..9).map(|n| value(n).into()).collect();
        }
        Ok(brief)
    }
}

pub struct Caller<'a> {
    brief: &'a Brief,
    in_words: bool,
    wishes_left: u8,
    questions_left: u8,
    is_content: bool,
}

impl<'a> Caller<'a> {
    pub fn new(brief: &'a Brief, in_words: bool) -> Self {
        Self { brief, in_words, wishes_left: 3, questions_left: 2, is_content: false }
    }

    pub fn is_content(&self) -> bool {
        self.is_content
    }

    /// A value for the slot of this name, or for any slot.
    fn inform(&self, slot: Option<&str>) -> Act {
        let (slots, rng) = (&self.brief.slots, &mut rand::rng());
        let slot = slots.iter().find(|known| Some(known.name.as_str()) == slot).or_else(|| slots.choose(rng));
        Act::new(
            ActType::Inform,
            slot.and_then(|slot| Some(Item::new(slot.name.clone(), slot.values.choose(rng)?.clone()))),
        )
    }

    fn mean(&mut self, said: &Act) -> Act {
        let lift = |slot: Option<&str>| Act::new(ActType::Inform, slot.map(|slot| Item::new(slot, DONTCARE)));
        match said.kind {
            ActType::Confirm => Act::bare(ActType::Affirm),
            ActType::Canthelp => lift(said.items.first().and_then(|item| item.slot.as_deref())),
            _ if self.brief.rows == 0 => self.inform(said.asked_slot()),
            _ if self.wishes_left > 0 => {
                self.wishes_left -= 1;
                self.inform(said.asked_slot())
            }
            ActType::Offer | ActType::Inform if self.questions_left > 0 => {
                self.questions_left -= 1;
                Act::new(ActType::Request, self.brief.attributes[1..].choose(&mut rand::rng()).cloned().map(Item::bare))
            }
            ActType::Offer | ActType::Inform | ActType::Reqmore => {
                self.is_content = true;
                Act::bare(ActType::Bye)
            }
            _ => said.asked_slot().map_or_else(|| self.inform(None), |slot| lift(Some(slot))),
        }
    }

    fn sentence(&self, act: &Act) -> String {
        let item = act.items.first();
        let slot = item.and_then(|item| item.slot.as_deref()).unwrap_or_default();
        match (&act.kind, item.and_then(|item| item.value.as_deref())) {
            (ActType::Affirm, _) => "yes that is right".to_owned(),
            (ActType::Bye, _) => "thank you goodbye".to_owned(),
            (_, None) => format!("what is the {slot}"),
            (_, Some(DONTCARE)) => format!("any {slot} is fine"),
            (_, Some(value)) if self.brief.rows == 0 => value.to_owned(),
            (_, Some(value)) => format!("i would like {value} {slot} please"),
        }
    }

    fn hypothesis(&self, act: Act, score: f64) -> Hypothesis {
        match self.in_words {
            true => Hypothesis::of_text(self.sentence(&act), Some(score)),
            false => Hypothesis::of_acts(vec![act], Some(score)),
        }
    }

    /// All that a caller says on a channel, whose replies are only words: wishes or fields, questions, and goodbye.
    pub fn script(brief: &'a Brief) -> Vec<String> {
        let (mut caller, mut acts) = (Self::new(brief, true), Vec::new());
        if brief.rows == 0 {
            acts.extend(brief.slots.iter().map(|slot| caller.inform(Some(&slot.name))));
            acts.push(Act::bare(ActType::Bye));
        }
        while brief.rows > 0 && !caller.is_content {
            acts.push(caller.mean(&Act::bare(ActType::Offer)));
        }
        acts.iter().map(|act| caller.sentence(act)).collect()
    }

    /// The body of the next turn: what is meant, with two rivals.
    pub fn answer(&mut self, reply: &Reply) -> serde_json::Result<String> {
        let mut input = Input { turn: Some(reply.turn + 1), ..Input::default() };
        if reply.act.kind == ActType::Submit {
            input.result = Some(SubmitResult::of(FormStatus::Accepted));
        } else {
            let meant = if reply.turn >= LAST_TURN { Act::bare(ActType::Bye) } else { self.mean(&reply.act) };
            let rival = || self.inform(meant.items.first().and_then(|item| item.slot.as_deref()));
            let rivals = [self.hypothesis(rival(), 0.05), self.hypothesis(rival(), 0.02)];
            input.hypotheses = Some([self.hypothesis(meant, 0.9)].into_iter().chain(rivals).collect());
        }
        serde_json::to_string(&input)
    }
}
