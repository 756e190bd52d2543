//! Values that are only limits: "after three", "from 2 to 4", "in the morning". They narrow a question.

use compact_str::format_compact;

use super::{Hearing, Target};
use crate::act::Op;
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};

const NOON: i32 = 12;

/// The comparison that `bounds` gives a number to.
pub(super) fn comparison(number: i32) -> Op {
    match number {
        ..=-2 => Op::Below,
        -1 => Op::AtMost,
        0 | 1 => Op::AtLeast,
        2.. => Op::Above,
    }
}

impl Hearing<'_> {
    /// Widens each value that is a limit to the words that make it one.
    pub(super) fn mark_limits(&mut self) {
        self.each_with_next(|hearing, value, next| hearing.add(hearing.bounded(value, next)));
    }

    /// A value that is only a limit, as its comparison and itself: "after 3", "from 2 to 4".
    fn bounded(&self, value: &Mention, next: Option<&Mention>) -> Option<Mention> {
        use FieldType::{Date, Number, Time};
        let talk = &self.cues.talk;
        let kind = self.target_of(value).map(|it| it.field.kind).filter(|kind| matches!(kind, Date | Number | Time))?;
        // "Between the 3rd and the 5th" fills two fields where there are two.
        let is_paired = self.values_of(kind).any(|other| other.referent.attribute != value.referent.attribute);
        if is_paired && self.cues.values.between.ending(&self.words[..value.words.start]).is_some() {
            return None;
        }
        let written = value.referent.value.as_ref()?;
        let mut words = value.words.clone();
        let lead = talk.bounds.ending(&self.words[..words.start]).map(|count| words.start - count);
        let lead = lead.filter(|&start| self.free_until(start) == words.start && !self.words[words.start].after_pause);
        let mut after = self.cursor(words.end);
        let mut link = after;
        let links = if lead.is_some() { &talk.range_links } else { &self.cues.values.ranges };
        let far_end = next.filter(|next| link.skip(links) && link.at == next.words.start);
        let number = match (lead, far_end) {
            (Some(start), _) => self.cursor(start).take(&talk.bounds)?,
            (None, Some(_)) if self.is_move(words.start) => return None,
            (None, Some(_)) => 0,
            (None, None) => after.take(&talk.bounds_after).filter(|_| self.free_until(words.end) >= after.at)?,
        };
        words = lead.unwrap_or(words.start)..far_end.map_or(after.at, |far_end| far_end.words.end);
        let limit = format_compact!("{}{written}", comparison(number).sign());
        Some(Mention::new(words, Role::Value, value.referent.attribute, Some(limit)))
    }

    /// "In the afternoon", when none is given for a time that was asked for, or whose choices are about to be looked up.
    pub(super) fn period(&self) -> Option<Mention> {
        let domain = self.setting.domain;
        let is_looked_up = |target: &Target<'_>| {
            let mut chosen = domain.lookups.iter().filter_map(|lookup| lookup.chosen);
            chosen.any(|slot| domain.slots[slot].attribute == target.attribute)
                && self.values_of(FieldType::Date).next().is_some()
        };
        let is_wanted = |target: &Target<'_>| {
            target.field.kind == FieldType::Time && (self.is_asked(*target) || is_looked_up(target))
        };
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
