//! Revises the values of a sentence by the words between them: second thoughts, ranges, and from and to.

use std::ops::Range;

use compact_str::format_compact;

use super::{Hearing, Target};
use crate::act::Op;
use crate::domain::{FieldType, Place};
use crate::understand::mention::{Mention, Role};

/// How many words may stand between a value and the one that takes its place, besides those that say so.
const REPAIR_REACH: usize = 4;
const NOON: i32 = 12;

/// The comparison that `bounds` gives a number to.
fn comparison(number: i32) -> Op {
    match number {
        ..=-2 => Op::Below,
        -1 => Op::AtMost,
        0 | 1 => Op::AtLeast,
        2.. => Op::Above,
    }
}

impl<'a> Hearing<'a> {
    pub(super) fn revise(&mut self) {
        self.mentions.sort_by_key(|mention| mention.words.start);
        for index in 0..self.mentions.len() {
            let value = &self.mentions[index];
            if let Some(attribute) = self.end_of_journey(value).or_else(|| self.holder(value)) {
                self.mentions[index].referent.attribute = attribute;
                self.mentions[index].rival = None;
            }
        }
        let values: Vec<Mention> = self.values().filter(|value| self.target_of(value).is_some()).cloned().collect();
        for (index, value) in values.iter().enumerate() {
            if !self.values().any(|kept| kept.words == value.words) {
                continue;
            }
            let next = values[index + 1..].iter().find(|next| next.referent.attribute == value.referent.attribute);
            match next.and_then(|next| self.repair(value, next)) {
                Some(repair) => {
                    self.add(Some(Mention::unsaid(value.words.clone())));
                    self.add(Some(Mention::unsaid(repair)));
                }
                None => self.add(self.bounded(value, next)),
            }
        }
        self.add(self.period());
    }

    /// A value's field, unless it is in a group, whose entries have their own grammar.
    fn target_of(&self, value: &Mention) -> Option<Target<'a>> {
        self.targets()
            .filter(|target| matches!(target.field.place, Place::Alone))
            .find(|target| value.role == Role::Value && target.attribute == value.referent.attribute)
    }

    /// Another field for a date or time that its own cannot hold, unless the caller or the question chose that one.
    fn holder(&self, value: &Mention) -> Option<usize> {
        let own = self.target_of(value).filter(|own| matches!(own.field.kind, FieldType::Date | FieldType::Time))?;
        let written = value.referent.value.as_ref()?;
        let allows = |target: &Target<'_>| target.field.allows(written, self.context.now.date());
        if allows(&own) || self.is_asked(own) || self.namings(own).any(|name| self.leads_to(name, value)) {
            return None;
        }
        let mut others = self.targets().filter(|other| other.field.kind == own.field.kind && !self.has_value(*other));
        // A day that is too early for a visit must not unseat a date of birth.
        others
            .find(|other| allows(other) && (other.field.future || !self.is_known(*other)))
            .map(|other| other.attribute)
    }

    fn leads_to(&self, name: &Mention, value: &Mention) -> bool {
        name.words.end <= value.words.start
            && value.words.start - name.words.end <= REPAIR_REACH
            && self.free_until(name.words.end) == value.words.start
    }

    /// Of two fields with the same choices, the one that "from" or "to" points at.
    fn end_of_journey(&self, value: &Mention) -> Option<usize> {
        let talk = &self.cues.talk;
        let own = self.target_of(value)?;
        let written = value.referent.value.as_ref()?;
        let holds = |target: &Target<'_>| target.field.choices.as_ref().is_some_and(|all| all.find(written).is_some());
        let mut ends: Vec<Target<'_>> = self.targets().filter(holds).collect();
        let before = &self.words[..value.words.start];
        if ends.len() != 2 || self.namings(own).any(|name| self.leads_to(name, value)) {
            return None;
        }
        ends.sort_by_key(|&end| self.is_called(end, &talk.destination_fields));
        let mut after = self.cursor(value.words.end);
        // "York to Bath"
        let leads_on = after.skip(&talk.to) && self.values().any(|next| next.words.start == after.at);
        let end = match talk.to.ending(before) {
            Some(_) if self.cues.corrections.ending(before).is_some() => return None,
            Some(_) => ends[1],
            None => (leads_on || talk.from.ending(before).is_some()).then_some(ends[0])?,
        };
        Some(end.attribute)
    }

    /// The words that take a value back for the next one: "no wait", or the "to" of "change it from 4 to 6".
    fn repair(&self, value: &Mention, next: &Mention) -> Option<Range<usize>> {
        let talk = &self.cues.talk;
        let is_denied = |at: usize| talk.negations.ending(&self.words[..at]).is_some();
        if is_denied(value.words.start) || is_denied(next.words.start) {
            return None;
        }
        let is_change = (0..next.words.start).any(|at| self.cursor(at).skip(&talk.changes));
        let reach = value.words.end..next.words.start;
        reach.into_iter().filter(|&at| self.free_until(at) > at).find_map(|start| {
            let mut cursor = self.cursor(start);
            cursor.words = &self.words[..self.free_until(start)];
            while cursor.skip(&talk.repairs) || cursor.skip(&self.cues.corrections) {}
            let is_said = cursor.at > start || is_change && cursor.skip(&talk.to);
            let rest = (cursor.at..next.words.start).filter(|&at| self.is_free(at));
            (is_said && rest.count() <= REPAIR_REACH).then_some(start..cursor.at)
        })
    }

    /// A value that is only a limit, as its comparison and itself: "after 3", "from 2 to 4".
    fn bounded(&self, value: &Mention, next: Option<&Mention>) -> Option<Mention> {
        use FieldType::{Date, Number, Time};
        let talk = &self.cues.talk;
        self.target_of(value).filter(|target| matches!(target.field.kind, Date | Number | Time))?;
        let written = value.referent.value.as_ref()?;
        let mut words = value.words.clone();
        let lead = talk.bounds.ending(&self.words[..words.start]).map(|count| words.start - count);
        let lead = lead.filter(|&start| self.free_until(start) == words.start && !self.words[words.start].after_pause);
        let mut after = self.cursor(words.end);
        let mut link = after;
        let links = if lead.is_some() { &talk.range_links } else { &talk.to };
        let far_end = next.filter(|next| link.skip(links) && link.at == next.words.start);
        let number = match (lead, far_end) {
            (Some(start), _) => self.cursor(start).take(&talk.bounds)?,
            (None, Some(_)) => 0,
            (None, None) => after.take(&talk.bounds_after).filter(|_| self.free_until(words.end) >= after.at)?,
        };
        words = lead.unwrap_or(words.start)..far_end.map_or(after.at, |far_end| far_end.words.end);
        let limit = format_compact!("{}{written}", comparison(number).sign());
        Some(Mention::new(words, Role::Value, value.referent.attribute, Some(limit)))
    }

    /// "In the afternoon", when a time was asked for and none is given.
    fn period(&self) -> Option<Mention> {
        let is_wanted = |target: &Target<'_>| target.field.kind == FieldType::Time && self.is_asked(*target);
        let target = self.targets().find(is_wanted).filter(|&target| !self.has_value(target))?;
        let mut cursor = self.cursor(0);
        while cursor.peek().is_some() {
            let start = cursor.at;
            match cursor.take(&self.cues.talk.periods) {
                Some(hour @ 1..) if self.free_until(start) >= cursor.at => {
                    let op = if hour < NOON { Op::Below } else { Op::AtLeast };
                    let limit = format_compact!("{}{:02}:00", op.sign(), hour.max(NOON));
                    return Some(Mention::new(start..cursor.at, Role::Value, target.attribute, Some(limit)));
                }
                Some(_) => {}
                None => cursor.at += 1,
            }
        }
        None
    }
}
