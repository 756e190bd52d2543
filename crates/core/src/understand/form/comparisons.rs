//! The words around a search's number, time or date that make it a bound: "at least", "or later", "nothing over".

use std::ops::Range;

use serde::Deserialize;

use super::columns::{Columns, Found};
use super::cues::{Cursor, Phrases};
use super::limits::comparison;
use crate::act::Op;
use crate::domain::Slot;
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
}

pub const CURRENCY_SIGNS: [char; 3] = ['£', '$', '€'];
/// The number that `negations` gives to one that also answers a question, and so must stand right before the bound.
const ALSO_AN_ANSWER: i32 = 0;

/// How some words compare.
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
            .or_else(|| self.by_words_after(mentions, slot, found))?;
        Some(self.with_negation(mentions, bounded))
    }

    /// "<= 900", "3+"
    fn by_sign(&self, found: &Found) -> Option<Bounded> {
        let before = self.sentence[..self.words[found.words.start].span.start].trim_end();
        let before = before.trim_end_matches(CURRENCY_SIGNS).trim_end();
        let signs = Op::ALL.map(|op| (op.sign(), op)).into_iter().chain([("≤", Op::AtMost), ("≥", Op::AtLeast)]);
        let has_plus = self.sentence[self.words[found.words.end - 1].span.end..].starts_with('+');
        let sign = signs.into_iter().find(|(sign, _)| before.ends_with(sign));
        let op = sign.map(|(_, op)| op).or(has_plus.then_some(Op::AtLeast))?;
        Some(Bounded { op: Some(op), words: found.words.clone(), is_of_moment: false, negation: None })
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
        let ending_at = |end: usize| {
            let lists = [&self.wishes.bounds_before, &self.cues.talk.bounds];
            let phrases = lists.into_iter().filter_map(|list| Some((list.ending(&self.words[..end])?, list)));
            let (count, list) = phrases.max_by_key(|(count, _)| *count).filter(|_| !self.words[end].after_pause)?;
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
        let mut cursor = Cursor { words: self.words, at: found.words.end };
        cursor.skip(&self.cues.comparisons.currencies);
        let unit = mentions.iter().find(|it| it.referent.attribute == slot.attribute && it.words.start == cursor.at);
        cursor.at = unit.map_or(cursor.at, |unit| unit.words.end);
        let start = cursor.at;
        let number = cursor.take(&self.wishes.bounds_after).or_else(|| cursor.take(&self.cues.talk.bounds_after))?;
        // "3 stars at least 2 rooms"
        let leads_on = cursor.runs_on() && cursor.peek().is_some_and(Word::is_numeric);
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
        for at in (0..start).rev().take_while(|&at| !self.words[at + 1].after_pause) {
            let word = &self.words[at];
            if role_at(at) == Some(Role::Value) || own.clause_links.ending(&self.words[..=at]).is_some() {
                break;
            }
            match own.negations.get(&word.text) {
                Some(ALSO_AN_ANSWER) if at + 1 < start || self.words[start + 1].is_numeric() => break,
                Some(_) => {
                    let op = bounded.op.filter(|_| is_linked).map(|op| if is_reversed { opposite(op) } else { op });
                    return Bounded { op, negation: Some(at..at + 1), ..bounded };
                }
                None if own.not_until.holds(word) => is_reversed = false,
                None => {
                    is_linked &= word.familiarity <= Familiarity::Grammar
                        || role_at(at).is_some()
                        || own.negated_verbs.holds(word);
                }
            }
        }
        bounded
    }
}
