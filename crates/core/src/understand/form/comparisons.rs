//! The words around a search's number, time or date that make it a bound: "at least", "or later", "nothing over".

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;

use super::columns::{Columns, Found};
use super::cues::Cursor;
use super::limits::comparison;
use super::phrases::Phrases;
use crate::act::Op;
use crate::domain::{Per, Slot};
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word};

/// The `[comparisons]` table of `forms.toml`, which describes each entry.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ComparisonWords {
    pub deadlines: Phrases,
    pub of_moments: Phrases,
    pub negations: Phrases,
    pub negated_verbs: Phrases,
    pub not_until: Phrases,
    pub clause_links: Phrases,
    pub currencies: Phrases,
    pub money_fields: Vec<String>,
    pub currency_names: BTreeMap<String, Phrases>,
    pub periods: BTreeMap<Per, Phrases>,
    pub per: Vec<String>,
    pub paying: Phrases,
    pub about: Phrases,
    pub about_after: Phrases,
    pub not_about: Phrases,
    pub asides: Phrases,
    pub plus: Phrases,
    pub refusals: Phrases,
    pub before_months: Phrases,
    pub month_edges: Phrases,
    pub or_not: Phrases,
    pub also: Phrases,
    pub idioms: Phrases,
    pub opposite_prefixes: Vec<String>,
}

impl ComparisonWords {
    /// Where the words begin that soften the number at `at`: the "um, about" of "under, um, about 900".
    pub fn lead(&self, words: &[Word], at: usize) -> usize {
        let step = |&end: &usize| {
            let before = &words[..end];
            let about = self.about.ending(before).filter(|_| self.not_about.ending(before).is_none());
            Some(end - about.or_else(|| self.asides.ending(before))?)
        };
        std::iter::successors(Some(at), step).last().unwrap_or(at)
    }
}

pub const CURRENCY_SIGNS: [char; 3] = ['£', '$', '€'];
/// The number that `negations` gives to one that also answers a question, and so must stand right before the bound.
const ALSO_AN_ANSWER: i32 = 0;

/// How far a bound may stand after its number: "1,400 pounds a month at most".
const TRAILING_REACH: usize = 5;

/// How some words compare.
#[derive(Clone)]
pub struct Bounded {
    /// `None` if they compare in a way that is not understood.
    pub op: Option<Op>,
    /// With the value itself.
    pub words: Range<usize>,
    /// Whether the words are those for times and dates: "after", and not "over".
    pub is_of_moment: bool,
    /// The "not" that has been taken into account.
    pub negation: Option<Range<usize>>,
}

fn opposite(op: Op) -> Op {
    match op {
        Op::Below => Op::AtLeast,
        Op::AtMost => Op::Above,
        Op::Above => Op::AtMost,
        Op::AtLeast => Op::Below,
    }
}

fn op_of(number: i32) -> Option<Op> {
    (number != 0).then(|| comparison(number))
}

impl Columns<'_> {
    /// What makes a value for `slot` a bound, if anything does.
    pub(super) fn bounded(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Bounded> {
        let bounded = self
            .by_sign(found)
            .or_else(|| self.by_words_before(mentions, slot, found))
            .or_else(|| self.by_words_after(mentions, slot, found));
        let bounded = bounded.map(|bounded| self.with_negation(mentions, bounded));
        self.refused(mentions, slot, found, bounded.as_ref()).or(bounded)
    }

    pub(super) fn lead_of(&self, found: &Found) -> usize {
        self.cues.comparisons.lead(self.words, found.words.start)
    }

    /// The place after a value and any name of its slot that follows: "3 stars".
    fn after_unit(&self, mentions: &[Mention], slot: &Slot, end: usize) -> Cursor<'_> {
        let is_unit = |it: &&Mention| it.referent.attribute == slot.attribute && it.words.start == end;
        Cursor { words: self.words, at: mentions.iter().find(is_unit).map_or(end, |unit| unit.words.end) }
    }

    /// "Anything over 900 is too much" is at most 900, and "900 is too much" is less.
    fn refused(&self, mentions: &[Mention], slot: &Slot, found: &Found, bounded: Option<&Bounded>) -> Option<Bounded> {
        let words = bounded.map_or(&found.words, |bounded| &bounded.words);
        let mut cursor = self.after_unit(mentions, slot, words.end);
        let number = cursor.runs_on().then(|| cursor.take(&self.cues.comparisons.refusals))??;
        let words = words.start..cursor.at;
        Some(match bounded {
            Some(bounded) => Bounded { op: bounded.op.map(opposite), words, ..bounded.clone() },
            None => Bounded { op: Some(op_of(number)?), words, is_of_moment: false, negation: None },
        })
    }

    /// "<= 900", "3+"
    fn by_sign(&self, found: &Found) -> Option<Bounded> {
        let before = self.sentence[..self.words[found.words.start].span.start].trim_end();
        let before = before.trim_end_matches(CURRENCY_SIGNS).trim_end();
        let signs = Op::ALL.map(|op| (op.sign(), op)).into_iter().chain([("≤", Op::AtMost), ("≥", Op::AtLeast)]);
        let has_plus = self.sentence[self.words[found.words.end - 1].span.end..].starts_with('+');
        let sign = signs.into_iter().find(|(sign, _)| before.ends_with(sign));
        let mut after = Cursor { words: self.words, at: found.words.end };
        // "Two plus bedrooms", but not "two plus one".
        let says_plus = |cursor: &mut Cursor<'_>| {
            let is_open = cursor.skip(&self.cues.comparisons.plus) && !found.price.is_said();
            (is_open && cursor.peek().is_none_or(|next| !next.is_numeric() && !next.is_filler())).then_some(())
        };
        let has_plus = has_plus || after.attempt(says_plus).is_some();
        let op = sign.map(|(_, op)| op).or(has_plus.then_some(Op::AtLeast))?;
        Some(Bounded { op: Some(op), words: found.words.start..after.at, is_of_moment: false, negation: None })
    }

    fn by_words_before(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Bounded> {
        let own = &self.cues.comparisons;
        let start = found.words.start;
        if own.deadlines.holds(&self.words[start]) {
            return Some(Bounded {
                op: Some(Op::AtMost),
                words: found.words.clone(),
                is_of_moment: true,
                negation: None,
            });
        }
        let start = self.lead_of(found);
        let ending_at = |end: usize| {
            let lists = [&self.wishes.bounds_before, &self.cues.talk.bounds];
            let phrases = lists.into_iter().filter_map(|list| Some((list.ending(&self.words[..end])?, list)));
            let (count, list) = phrases.max_by_key(|(count, _)| *count)?;
            // In "3 stars at least, 90 a night" the bound has had its number.
            let is_taken = mentions.iter().any(|it| it.role == Role::Value && it.words.contains(&(end - 1)));
            let may_end_clause = self.wishes.bounds_after.ending(&self.words[..end]).is_some();
            if is_taken
                || own.idioms.ending(&self.words[..end]).is_some()
                || self.words[end].after_pause && may_end_clause && end == found.words.start
            {
                return None;
            }
            let number = Cursor { words: &self.words[..end], at: end - count }.take(list)?;
            let is_of_moment = self.words[end - count..end].iter().any(|word| own.of_moments.holds(word));
            Some(Bounded { op: op_of(number), words: end - count..found.words.end, is_of_moment, negation: None })
        };
        let links =
            self.words[..start].iter().rev().take_while(|word| word.familiarity <= Familiarity::Grammar).count();
        // "A maximum rent of 900"
        let name = mentions.iter().find(|name| {
            name.role == Role::Slot
                && name.referent.attribute == slot.attribute
                && (start - links..=start).contains(&name.words.end)
        });
        let by_deadline = || {
            let count = own.deadlines.ending(&self.words[..start])?;
            let words = start - count..found.words.end;
            Some(Bounded { op: Some(Op::AtMost), words, is_of_moment: true, negation: None })
        };
        let after_article = || ending_at(start.checked_sub(1).filter(|&at| self.words[at].is_filler())?);
        ending_at(start).or_else(by_deadline).or_else(after_article).or_else(|| ending_at(name?.words.start))
    }

    /// "3 or more", "3 stars or more"
    fn by_words_after(&self, mentions: &[Mention], slot: &Slot, found: &Found) -> Option<Bounded> {
        let mut cursor = self.after_unit(mentions, slot, found.words.end);
        let start = cursor.at;
        let number = cursor.take(&self.wishes.bounds_after).or_else(|| cursor.take(&self.cues.talk.bounds_after))?;
        // "3 stars at least 2 rooms"
        let is_name = |at: usize| mentions.iter().any(|it| it.role == Role::Slot && it.words.contains(&at));
        let is_lead = |at: usize| {
            let word = &self.words[at];
            let lengthens = self.wishes.bounds_before.ending(&self.words[start..=at]) == Some(at + 1 - start);
            let links = is_name(at - 1) && word.familiarity <= Familiarity::Grammar;
            let is_other_name = is_name(at) && self.after_unit(mentions, slot, cursor.at).at <= at;
            !word.after_pause && (is_other_name || lengthens || links || self.cues.comparisons.about.holds(word))
        };
        let has_own = |at: usize| self.wishes.bounds_after.ending(&self.words[cursor.at..=at]).is_some();
        let leads_on = cursor.runs_on()
            && (cursor.at..self.words.len()).find(|&at| !is_lead(at)).is_some_and(|at| self.words[at].is_numeric())
            && !self.cues.values.or.holds(&self.words[start])
            && !(cursor.at..self.words.len()).take(TRAILING_REACH + 1).any(has_own);
        let is_of_moment = self.words[start..cursor.at].iter().any(|word| self.cues.comparisons.of_moments.holds(word));
        let words = found.words.start..cursor.at;
        (!leads_on).then_some(Bounded { op: op_of(number), words, is_of_moment, negation: None })
    }

    /// "I can't leave before 9" is 9 or later. A "not" that may be about something else leaves the bound unread.
    fn with_negation(&self, mentions: &[Mention], bounded: Bounded) -> Bounded {
        let own = &self.cues.comparisons;
        let start = bounded.words.start;
        let role_at = |at: usize| mentions.iter().find(|mention| mention.words.contains(&at)).map(|it| it.role);
        let mut is_linked = true;
        let mut is_reversed = true;
        let runs_on = |at: usize| {
            !self.words[at + 1].after_pause || self.words[at..=at + 1].iter().any(|it| own.asides.holds(it))
        };
        for at in (0..start).rev().take_while(|&at| runs_on(at)) {
            let word = &self.words[at];
            if matches!(role_at(at), Some(Role::Value | Role::Feature))
                || own.clause_links.ending(&self.words[..=at]).is_some()
            {
                break;
            }
            // "No quiero" is surely a negation, where "no" may be an answer.
            let length = own.negations.ending(&self.words[..=at]).filter(|_| !word.after_pause).unwrap_or(1);
            let first = at + 1 - length;
            match (Cursor { words: &self.words[..=at], at: first }).take(&own.negations) {
                Some(ALSO_AN_ANSWER) if at + 1 < start || self.words[start + 1].is_numeric() => break,
                Some(_) => {
                    let op = bounded.op.filter(|_| is_linked).map(|op| if is_reversed { opposite(op) } else { op });
                    return Bounded { op, negation: Some(first..at + 1), ..bounded };
                }
                None if own.not_until.holds(word) => is_reversed = false,
                None => {
                    is_linked &= word.familiarity <= Familiarity::Grammar
                        || role_at(at).is_some()
                        || [&own.negated_verbs, &own.paying, &own.asides].iter().any(|known| known.holds(word));
                }
            }
        }
        bounded
    }
}
