//! A caller's acts, resolved against the domain into a reading.

use jiff::civil::Date;

use super::{Cue, Mention, Reading, Situation, Stance, bounds};
use crate::act::{Act, ActType, DONTCARE, Item, Op};
use crate::domain::{Browse, Domain, Field, FieldType, Source, fold};

/// A reply names no more than this many pieces of noise.
const MOST_WARNINGS: usize = 8;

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
            let slot = &domain.slots[wanted.slot];
            let said = domain.read_comparisons(situation.said);
            said.value_of(&slot.name).is_some_and(|read| bounds::contradicts(domain, slot, read, &wanted.value))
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
        // A yes to "is it about parking?" asks that question.
        if let Some(answer) = self.domain.answer_checked_by(self.situation.said).filter(|_| act.kind == ActType::Affirm)
        {
            self.reading.aside.get_or_insert(answer);
            self.reading.add(Cue::Aside);
            return act.items.iter().for_each(|item| _ = self.item(item, Stance::Given, false));
        }
        if Browse::is_meant_by(act) {
            return match Browse::of(self.domain, act) {
                Some(browse) => self.reading.ask(browse),
                None => self.noise(|| format!("this domain cannot do that \"{}\"", act.kind.name())),
            };
        }
        let mut understood = false;
        if !matches!(act.kind, ActType::Other(_)) {
            let first_statement = 1 + act.items.iter().skip(1).take_while(|item| item.or).count();
            for (position, item) in act.items.iter().enumerate() {
                let stance = match act.kind {
                    ActType::Deny if position < first_statement => Stance::Denied,
                    _ if item.negated => Stance::Denied,
                    ActType::Confirm => Stance::Checked,
                    _ => Stance::Given,
                };
                understood |= self.item(item, stance, act.kind == ActType::Request);
            }
        }
        let cue = match act.kind {
            ActType::Inform | ActType::Start if understood => Cue::Inform,
            ActType::Request if !self.reading.requests.is_empty() => Cue::Request,
            ActType::Request if self.reading.aside.is_some() => Cue::Aside,
            ActType::Request if understood => Cue::Inform,
            ActType::Confirm if understood => Cue::Check,
            ActType::Deny if understood => Cue::Deny,
            ActType::Deny if act.items.is_empty() => Cue::Negate,
            ActType::Inform | ActType::Request | ActType::Confirm | ActType::Deny => return,
            ActType::Null | ActType::Silence => return,
            ActType::Wait => return self.reading.waits = true,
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
            (Some(value), _, Some(slot)) if self.value(slot, item, value, stance) => return true,
            (Some(_), _, Some(slot)) if item.op.is_some() && domain.slots[slot].measure.is_none() => {
                self.noise(|| format!("slot \"{name}\" cannot be compared"));
            }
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
                    if *self.reading.aside.get_or_insert(answer) != answer {
                        self.reading.further_aside.get_or_insert(answer);
                    }
                    return true;
                }
                _ => self.noise(|| format!("unknown slot \"{name}\"")),
            },
        }
        if let Some(value) = item.value.as_deref().filter(|value| stance != Stance::Denied && *value != DONTCARE) {
            self.note_unmet(slot, item.op, value);
        }
        false
    }

    /// A form asks again for what it lacks, but a search would go on as if nothing had been said.
    fn note_unmet(&mut self, slot: Option<usize>, op: Option<Op>, value: &str) {
        let wish = match slot.map(|slot| &self.domain.slots[slot]) {
            _ if self.domain.key_slot().is_none() => return,
            Some(slot) if slot.field().is_some() => return,
            Some(slot) if op.is_none() => Item::new(slot.name.clone(), value),
            _ => Item { op, ..Item::unslotted(value) },
        };
        self.reading.unmet.get_or_insert_with(|| Box::new(wish));
    }

    fn value(&mut self, index: usize, item: &Item, written: &str, stance: Stance) -> bool {
        let op = item.op;
        let slot = &self.domain.slots[index];
        let lifts = written.eq_ignore_ascii_case(DONTCARE);
        // A form needs one value, so a limit only narrows its question.
        let is_ordered = |field: &&Field| matches!(field.kind, FieldType::Date | FieldType::Time | FieldType::Number);
        if let Some(field) = slot.field().filter(is_ordered).filter(|_| op.is_some() && stance != Stance::Denied) {
            let limit = field.canonical(written).map(|limit| Item { op, ..Item::new(slot.name.clone(), limit) });
            return limit.map(|limit| self.reading.disallowed = Some(Box::new(limit))).is_some();
        }
        let value = match op {
            _ if lifts => Some(DONTCARE.into()),
            // "Not the 09:15" sets no limit.
            None if stance == Stance::Denied => self.domain.canonical(slot, written),
            _ => self.domain.wanted(slot, op, written),
        };
        let Some(value) = value else { return false };
        match &slot.source {
            Source::Key if self.situation.offered == Some(&value) && stance != Stance::Denied => {
                self.reading.names_offer = true;
            }
            // A required field cannot be skipped; the question stands.
            Source::Field(field) if lifts && !field.optional => {}
            Source::Field(field) if !lifts && stance != Stance::Denied && !field.allows(&value, self.today) => {
                self.reading.disallowed = Some(Box::new(Item::new(slot.name.clone(), value)));
            }
            _ if stance == Stance::Denied => {
                for option in self.domain.options(slot, &value) {
                    self.mention(Mention { slot: index, value: option.into(), stance }, false);
                }
            }
            _ => self.mention(Mention { slot: index, value, stance }, item.or),
        }
        true
    }

    /// A lower and an upper bound on one slot make one mention, and so do this and, with `or`, that.
    fn mention(&mut self, new: Mention, or: bool) {
        let slot = &self.domain.slots[new.slot];
        for known in
            self.reading.mentions.iter_mut().filter(|known| known.slot == new.slot && known.stance == new.stance)
        {
            if known.value == new.value {
                return;
            }
            if or && let Some(either) = self.domain.either(slot, [known.value.as_str(), &new.value]) {
                known.value = either;
                return;
            }
            if let Some(range) = slot.bounds(&known.value).and_then(|known| known.joined(slot.bounds(&new.value)?)) {
                known.value = range.text();
                return;
            }
        }
        self.reading.mentions.push(new);
    }
}
