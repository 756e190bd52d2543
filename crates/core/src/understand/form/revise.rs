//! Revises the values of a sentence by the words between them: second thoughts, and from and to.

use std::ops::Range;

use super::{Hearing, Target};
use crate::domain::Place;
use crate::understand::mention::{Mention, Role};

/// How many words may stand between a value and the one that takes its place, besides those that say so.
const REPAIR_REACH: usize = 4;
/// How many words after it a negation reaches: "can't make it Monday".
const NEGATION_REACH: usize = 3;

impl<'a> Hearing<'a> {
    pub(super) fn revise(&mut self) {
        for index in 0..self.mentions.len() {
            if let Some(attribute) = self.end_of_journey(&self.mentions[index]) {
                self.mentions[index].referent.attribute = attribute;
                self.mentions[index].rival = None;
            }
        }
        self.each_with_next(|hearing, value, next| {
            if let Some(repair) = next.and_then(|next| hearing.repair(value, next)) {
                hearing.add(Some(Mention::unsaid(value.words.clone())));
                hearing.add(Some(Mention::unsaid(repair)));
            }
        });
    }

    /// Visits the values in order, each with the next for its field, and skips those that a visit has replaced.
    pub(super) fn each_with_next(&mut self, visit: impl Fn(&mut Self, &Mention, Option<&Mention>)) {
        let mut values: Vec<Mention> = self.values().filter(|value| self.target_of(value).is_some()).cloned().collect();
        values.sort_by_key(|value| value.words.start);
        for (index, value) in values.iter().enumerate() {
            if self.values().any(|kept| kept.words == value.words) {
                let is_alike = |next: &&Mention| next.referent.attribute == value.referent.attribute;
                visit(self, value, values[index + 1..].iter().find(is_alike));
            }
        }
    }

    /// Whether a word for changing one value into another comes before `at`.
    pub(super) fn is_move(&self, at: usize) -> bool {
        self.words[..at].iter().any(|word| self.cues.values.moves.holds(word))
    }

    /// A value's field, unless it is in a group, whose entries have their own grammar.
    pub(super) fn target_of(&self, value: &Mention) -> Option<Target<'a>> {
        self.targets()
            .filter(|target| matches!(target.field.place, Place::Alone))
            .find(|target| value.role == Role::Value && target.attribute == value.referent.attribute)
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
        let is_denied = |at: usize| {
            let ends = (0..=at).rev().take(NEGATION_REACH);
            let mut unbroken = ends.take_while(|&end| !self.words[end].after_pause && self.free_until(end) == at);
            unbroken.any(|end| talk.negations.ending(&self.words[..end]).is_some())
        };
        if is_denied(value.words.start) || is_denied(next.words.start) {
            return None;
        }
        let is_change = self.is_move(next.words.start);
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
}
