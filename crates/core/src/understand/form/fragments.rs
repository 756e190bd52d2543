//! A value is not believed while the words beside it, which change it, go unread: "after three", "every Monday",
//! "9 to 11". Not understanding costs a question, and a fragment would be a wrong value.

use super::Hearing;
use super::cues::{Cues, Cursor, Phrases};
use super::figures::{self, ends_phrase};
use super::time::Clock;
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::Word;

impl Hearing<'_> {
    pub(super) fn drop_fragments(&mut self) {
        let is_fragment = |value: &&Mention| {
            let target = self.targets().find(|target| target.attribute == value.referent.attribute);
            target.is_some_and(|target| Neighbours::of(self, value).change(target.field.kind))
        };
        let fragments: Vec<usize> = self.values().filter(is_fragment).map(|value| value.words.start).collect();
        self.mentions.retain(|mention| mention.role != Role::Value || !fragments.contains(&mention.words.start));
    }
}

/// The words on either side of a value, as far as the next pause or mention of something else.
struct Neighbours<'a> {
    cues: &'a Cues,
    value: &'a [Word],
    before: &'a [Word],
    after: Cursor<'a>,
    /// Whether the caller is changing one value for another: "move it from 9 to 11".
    is_move: bool,
    /// Whether the value is one end of a span whose other end has a field of its own.
    is_paired: bool,
}

impl<'a> Neighbours<'a> {
    fn of(hearing: &Hearing<'a>, value: &Mention) -> Self {
        let words = hearing.words;
        let cues = hearing.cues;
        let kind_of = |mention: &Mention| {
            hearing
                .targets()
                .find(|target| target.attribute == mention.referent.attribute)
                .map(|target| target.field.kind)
        };
        // The same value twice is no change, and another for the same field explains nothing.
        let is_other = |other: &&Mention| match other.role {
            Role::Value => other.referent.attribute != value.referent.attribute || other.referent == value.referent,
            _ => other.referent.attribute == value.referent.attribute && other.words.end <= value.words.start,
        };
        let others = || hearing.mentions.iter().filter(is_other);
        let from = others().map(|other| other.words.end).filter(|end| *end <= value.words.start).max().unwrap_or(0);
        let to = others().map(|other| other.words.start).filter(|start| *start >= value.words.end).min();
        let from = (from..=value.words.start).rfind(|&at| words[at].after_pause).unwrap_or(from);
        let to = to.unwrap_or(words.len());
        let to = (value.words.end..to).find(|&at| words[at].after_pause).unwrap_or(to);
        let is_paired =
            |other: &Mention| other.referent.attribute != value.referent.attribute && kind_of(other) == kind_of(value);
        Self {
            cues,
            value: &words[value.words.clone()],
            before: &words[from..value.words.start],
            after: Cursor { words: &words[..to], at: value.words.end },
            is_move: words[..value.words.start].iter().any(|word| cues.values.moves.holds(word)),
            is_paired: hearing.values().any(is_paired),
        }
    }

    fn change(&self, kind: FieldType) -> bool {
        let words = &self.cues.values;
        let changes_moment = || self.follows(&words.before_moment) || self.precedes(&words.after_moment);
        match kind {
            FieldType::Date => changes_moment() || self.is_in_range(kind) || self.changes_date(),
            FieldType::Time => changes_moment() || self.is_in_range(kind) || self.changes_time(),
            FieldType::Number => self.is_in_range(kind) || self.changes_number(),
            _ => false,
        }
    }

    /// The words before the value, without the small ones that lead up to it.
    fn lead(&self) -> &'a [Word] {
        without_links(self.before, self.cues)
    }

    fn follows(&self, phrases: &Phrases) -> bool {
        phrases.ending(self.before).or_else(|| phrases.ending(self.lead())).is_some()
    }

    fn precedes(&self, phrases: &Phrases) -> bool {
        self.after.clone().skip(phrases) || past_links(self.after, self.cues).skip(phrases)
    }

    /// Whether a word could be part of a value of this type.
    fn is_of(&self, kind: FieldType, word: &Word) -> bool {
        let cues = self.cues;
        let names = match kind {
            FieldType::Date => {
                &[&cues.weekdays, &cues.months, &cues.days, &cues.values.holidays, &cues.values.easter][..]
            }
            FieldType::Time => &[&cues.hours, &cues.oclock, &cues.meridiems, &cues.fractions][..],
            _ => &[],
        };
        word.is_numeric() && !word.is_filler() || names.iter().any(|names| names.holds(word))
    }

    fn is_in_range(&self, kind: FieldType) -> bool {
        let words = &self.cues.values;
        let mut after = self.after;
        let opens = after.skip(&words.ranges)
            && past_links(after, self.cues)
                .peek()
                .is_some_and(|next| self.is_of(kind, next) && self.matches(kind, next));
        // A range's link may have been read with the value, as the French "à" is.
        let link = words.ranges.ending(self.lead()).or(words.ranges.holds(&self.value[0]).then_some(0));
        let start = link.and_then(|length| self.lead()[..self.lead().len() - length].last());
        let closes = start.is_some_and(|start| self.is_of(kind, start) && self.matches(kind, start)) && !self.is_move;
        let is_between = self.before.iter().rev().take(6).any(|word| words.between.holds(word)) && !self.is_paired;
        opens || closes || is_between
    }

    /// The French "à" also joins a date to its time, so only like and like make a range.
    fn matches(&self, kind: FieldType, other: &Word) -> bool {
        let is_ambiguous =
            self.after.words.iter().any(|word| self.cues.at.holds(word) && self.cues.values.ranges.holds(word));
        match kind {
            _ if !is_ambiguous => true,
            FieldType::Date => !other.is_numeric(),
            FieldType::Time => {
                !other.is_numeric()
                    || self.cues.quantity.ending(&self.before[..self.before.len().saturating_sub(1)]).is_none()
            }
            _ => other.stem.parse::<f64>().is_ok() && self.after.words.iter().all(|word| !self.cues.oclock.holds(word)),
        }
    }

    /// Whether a number that is neither a time nor a count of something comes next.
    fn precedes_number(&self) -> bool {
        let mut after = self.after;
        let is_time = Clock::read(&mut after.clone(), self.cues).is_some_and(|clock| clock.is_marked);
        after.word(|word| (word.is_numeric() && !word.is_filler()).then_some(())).is_some()
            && !is_time
            && ends_phrase(after)
    }

    fn follows_number(&self) -> bool {
        let [earlier @ .., last] = self.before else { return false };
        last.is_numeric() && !last.is_filler() && self.cues.quantity.ending(earlier).is_none()
    }

    fn changes_date(&self) -> bool {
        let cues = self.cues;
        let words = &cues.values;
        let units = [&cues.spans, &words.month_spans, &words.weeks, &words.near_months, &words.near_years];
        let is_figure = |word: Option<&Word>| word.is_some_and(|word| word.is_numeric() || cues.months.holds(word));
        let is_ordinal =
            |word: Option<&Word>| word.is_some_and(|word| word.is_numeric() && figures::ordinal(word, cues).is_some());
        let mut beyond = self.after;
        // "The Friday before Christmas", but not "Friday before three".
        let is_counted = beyond.skip(&words.directions) && {
            let mut beyond = past_links(beyond, cues);
            let is_date = beyond.peek().is_some_and(|word| self.is_of(FieldType::Date, word) && !word.is_numeric());
            is_date
                || is_ordinal(beyond.peek())
                || beyond.skip(&cues.next)
                || beyond.skip(&words.last)
                || beyond.peek().is_none()
                    && beyond.at == self.after.words.len()
                    && !self.is_paired
                    && self.value.len() > 1
                    && cues.links.holds(&self.value[0])
        };
        let origin = words.directions.ending(self.lead()).map(|length| &self.lead()[..self.lead().len() - length]);
        let mut next = past_links(self.after, cues);
        let counts_on = next.peek().is_some_and(Word::is_numeric) && {
            next.at += 1;
            units[..2].iter().any(|unit| next.skip(unit)) && (next.skip(&words.directions) || next.skip(&words.ago))
        };
        is_counted
            || counts_on
            || origin.is_some_and(|origin| units.iter().any(|unit| unit.ending(origin).is_some()))
            || units.iter().any(|unit| self.follows(unit) || self.precedes(unit))
            || [&cues.months, &words.last, &words.final_one].iter().any(|it| self.follows(it))
            || self.precedes(&cues.months) && !self.precedes(&cues.questions) && is_figure(self.value.last())
            || self.precedes(&cues.months) && past_links(self.after, cues).at > self.after.at
            || self.follows(&cues.weekdays) && is_figure(self.value.first())
            || is_ordinal(self.lead().last())
            || is_ordinal(past_links(self.after, cues).peek()) && is_figure(self.value.last())
            || is_figure(self.value.first()) && self.follows_number()
            || is_figure(self.value.last()) && self.precedes_number()
    }

    fn changes_time(&self) -> bool {
        let cues = self.cues;
        let words = &cues.values;
        let units = [&words.minute_spans, &cues.spans, &words.month_spans, &cues.months];
        let ends_in_number = self.value.last().is_some_and(|last| last.stem.parse::<f64>().is_ok());
        let is_length =
            self.value.iter().any(|word| words.minute_spans.holds(word)) && words.lasting.ending(self.before).is_some();
        let mut beyond = self.after;
        let is_counted =
            beyond.skip(&cues.before_hour) && beyond.peek().is_some_and(|word| self.is_of(FieldType::Time, word));
        let origin = cues.before_hour.ending(self.before).map(|length| &self.before[..self.before.len() - length]);
        is_length
            || is_counted
            || origin.and_then(<[Word]>::last).is_some_and(|word| {
                words.minute_spans.holds(word) || self.is_of(FieldType::Time, word) && !self.is_move
            })
            || ends_in_number && units.iter().any(|unit| self.after.clone().skip(unit))
            || cues.fractions.ending(self.before).is_some()
            || self.after.clone().skip(&cues.fractions)
            || self.value[0].is_numeric() && (self.follows_number() || cues.months.ending(self.before).is_some())
            || self.precedes_number()
    }

    fn changes_number(&self) -> bool {
        let cues = self.cues;
        let words = &cues.values;
        let sizes = [&words.powers, &words.bundles, &words.parts, &cues.point];
        let beside = |word: Option<&Word>| word.is_some_and(|word| word.is_numeric() && word.is_attached);
        let mut beyond = self.after;
        beyond.skip(&words.and);
        beyond.skip(&cues.one);
        words.before_number.ending(self.before).is_some()
            || self.after.clone().skip(&words.after_number)
            || self.after.clone().skip(&cues.meridiems)
            || sizes.iter().any(|size| {
                size.ending(self.before).is_some() || beyond.clone().skip(size) && beyond.at > self.after.at
            })
            || [&words.powers, &words.bundles].iter().any(|size| self.after.clone().skip(size))
            || self.after.clone().skip(&words.parts) && self.after.at + 1 == self.after.words.len()
            || cues.months.ending(self.before).is_some()
            || beside(self.after.peek())
            || self.follows_number()
            || self.precedes_number()
    }
}

fn without_links<'a>(mut words: &'a [Word], cues: &Cues) -> &'a [Word] {
    while let [rest @ .., last] = words
        && cues.links.holds(last)
        && !cues.values.ranges.holds(last)
    {
        words = rest;
    }
    words
}

fn past_links<'a>(mut cursor: Cursor<'a>, cues: &Cues) -> Cursor<'a> {
    while cursor.skip(&cues.links) {}
    cursor
}
