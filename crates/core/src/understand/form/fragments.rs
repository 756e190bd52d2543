//! A value is not believed while the words beside it, which change it, go unread: "every Monday", "the Friday
//! before Easter", "2 squared". Not understanding costs a question, and a fragment would be a wrong value.

use super::Hearing;
use super::cues::{Cues, Cursor};
use super::date::YEARS;
use super::figures::{self, ends_phrase};
use super::phrases::Phrases;
use super::time::Clock;
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word, clause_end};

/// How many words from a date its year, month or week may be.
const YEAR_REACH: usize = 4;
const DAYS_A_WEEK: i32 = 7;

impl Hearing<'_> {
    pub(super) fn drop_fragments(&mut self) {
        let is_fragment = |value: &&Mention| {
            let is_limit = value.referent.value.as_ref().is_some_and(|written| written.starts_with(['<', '>']));
            let target = self.target_of(value).filter(|_| !is_limit);
            let kind = target.map(|target| target.field.kind);
            kind.is_some_and(|kind| Neighbours::of(self, value).change(kind) || self.is_crowded(value, kind))
        };
        // A field's other values in the sentence may be more pieces of the same thing.
        let spoilt: Vec<usize> = self.values().filter(is_fragment).map(|value| value.referent.attribute).collect();
        self.mentions.retain(|mention| mention.role != Role::Value || !spoilt.contains(&mention.referent.attribute));
    }

    /// Whether it runs into another value for its field, so that the two are pieces of something: "one in three".
    fn is_crowded(&self, value: &Mention, kind: FieldType) -> bool {
        let cues = self.cues;
        let joins = |word: &Word| {
            let adds = kind == FieldType::Number && cues.values.and.holds(word);
            adds || [&cues.links, &cues.within, &cues.one].iter().any(|small| small.holds(word))
        };
        let runs_into = |first: &Mention, second: &Mention| {
            let gap = self.words.get(first.words.end..second.words.start);
            let is_denied = cues.talk.negations.ending(&self.words[..first.words.start]).is_some();
            gap.is_some_and(|gap| gap.iter().all(joins)) && !self.words[first.words.end].after_pause && !is_denied
        };
        let mut rivals = self.values().filter(|other| other.referent.attribute == value.referent.attribute);
        // "The day after" needs what follows it, even where both come to the same day.
        let is_counted_from = |other: &Mention| {
            other.words.start == value.words.end
                && cues.values.directions.ending(&self.words[..value.words.end]).is_some()
        };
        matches!(kind, FieldType::Date | FieldType::Time | FieldType::Number)
            && rivals.any(|other| {
                is_counted_from(other)
                    || other.referent != value.referent && (runs_into(value, other) || runs_into(other, value))
            })
    }
}

/// The words on either side of a value, as far as the next pause or the next words that are accounted for.
struct Neighbours<'a> {
    cues: &'a Cues,
    value: &'a [Word],
    before: &'a [Word],
    /// The same as `before`, but past any pause.
    earlier: &'a [Word],
    after: Cursor<'a>,
    /// The same as `after`, but past any pause.
    rest: Cursor<'a>,
    sentence_length: usize,
}

impl<'a> Neighbours<'a> {
    fn of(hearing: &Hearing<'a>, value: &Mention) -> Self {
        let words = hearing.words;
        let own = &value.words;
        let accounts = |other: &&Mention| match other.role {
            _ if other.is_unsaid() => true,
            // A second value for the same field explains nothing, unless it is the same value.
            Role::Value => other.referent.attribute != value.referent.attribute || other.referent == value.referent,
            // "Day" may name the field, but not in "three days".
            Role::Field => {
                let is_counted = words[..other.words.start].last().is_some_and(is_number);
                other.referent.attribute == value.referent.attribute && other.words.end == own.start && !is_counted
            }
            _ => false,
        };
        let others = || hearing.mentions.iter().filter(accounts).map(|other| &other.words);
        let from = others().map(|other| other.end).filter(|end| *end <= own.start).max().unwrap_or(0);
        let earlier = &words[from..own.start];
        let from = (from..=own.start).rfind(|&at| words[at].after_pause).unwrap_or(from);
        let to = others().map(|other| other.start).filter(|start| *start >= own.end).min().unwrap_or(words.len());
        let pause = clause_end(&words[..to], own.end);
        Self {
            cues: hearing.cues,
            sentence_length: words.len(),
            value: &words[own.clone()],
            before: &words[from..own.start],
            earlier,
            after: Cursor { words: &words[..pause], at: own.end },
            rest: Cursor { words: &words[..to], at: own.end },
        }
    }

    fn change(&self, kind: FieldType) -> bool {
        let words = &self.cues.values;
        let changes_moment = || self.follows(&words.before_moment) || self.precedes(&words.after_moment);
        match kind {
            FieldType::Date => {
                changes_moment()
                    || self.has_fraction()
                    || self.is_counted_date()
                    || self.is_part_of_date()
                    || self.leaves_calendar_words()
            }
            FieldType::Time => changes_moment() || self.has_fraction() || self.is_length() || self.is_part_of_time(),
            FieldType::Number => self.is_operand() || self.is_part_of_number(),
            _ => false,
        }
    }

    /// The words before the value, without the small ones that lead up to it.
    fn lead(&self) -> &'a [Word] {
        let links = self.before.iter().rev().take_while(|word| self.cues.links.holds(word)).count();
        &self.before[..self.before.len() - links]
    }

    fn past_links(&self, mut cursor: Cursor<'a>) -> Cursor<'a> {
        while cursor.skip(&self.cues.links) {}
        cursor
    }

    /// Past the "and a" of "and a half".
    fn past_addition(&self) -> Cursor<'a> {
        let mut next = self.after;
        next.skip(&self.cues.values.and);
        next.skip(&self.cues.one);
        next
    }

    fn directly_follows(&self, phrases: &Phrases) -> bool {
        phrases.ending(self.before).is_some()
    }

    fn follows(&self, phrases: &Phrases) -> bool {
        self.directly_follows(phrases) || phrases.ending(self.lead()).is_some()
    }

    fn directly_precedes(&self, phrases: &Phrases) -> bool {
        { self.after }.skip(phrases)
    }

    fn precedes(&self, phrases: &Phrases) -> bool {
        self.directly_precedes(phrases) || self.past_links(self.after).skip(phrases)
    }

    /// Whether a number that is not a count of people comes before.
    fn follows_number(&self) -> bool {
        let [earlier @ .., last] = self.before else { return false };
        is_number(last) && self.cues.quantity.ending(earlier).is_none()
    }

    /// Whether a number that is neither a time nor a count of something comes next.
    fn precedes_number(&self) -> bool {
        let is_time = Clock::read(&mut { self.after }, self.cues).is_some_and(|clock| clock.is_marked);
        self.after.peek().is_some_and(is_number)
            && !is_time
            && ends_phrase(Cursor { at: self.after.at + 1, ..self.after })
    }

    /// Whether numbers come next that are no time of day and count nothing, and so may be a year that was not read.
    fn precedes_year(&self) -> bool {
        let mut next = self.past_links(self.rest);
        let has_at = next.skip(&self.cues.at);
        let is_number_next = next.peek().is_some_and(is_number);
        let mut clock = next;
        let is_time = Clock::read(&mut clock, self.cues).is_some_and(|time| time.is_marked || has_at);
        next.skip_while(is_number);
        is_number_next && ends_phrase(next) && !(is_time && clock.at >= next.at)
    }

    /// "The 5th of May in the year 2031", however the year is joined on.
    fn is_near_year(&self) -> bool {
        let near = self.after.words[self.after.at..].iter().take(YEAR_REACH);
        near.take_while(|word| !self.cues.at.holds(word))
            .any(|word| word.stem.parse().is_ok_and(|year| YEARS.contains(&year)))
    }

    fn is_ordinal(&self, word: Option<&Word>) -> bool {
        word.is_some_and(|word| figures::ordinal(word, self.cues).is_some())
    }

    /// "The Friday before Easter", "some days from Monday", "Monday week 3", but not "Friday before three".
    fn is_counted_date(&self) -> bool {
        let cues = self.cues;
        let words = &cues.values;
        let units = [&cues.spans, &words.month_spans, &words.weeks, &words.near_months, &words.near_years];
        let dates = [&cues.weekdays, &cues.months, &cues.days, &words.holidays, &words.easter, &cues.next, &words.last];
        let mut next = self.after;
        let is_counted_from = next.skip(&words.directions) && {
            let next = self.past_links(next);
            self.is_ordinal(next.peek()) || dates.iter().any(|date| { next }.skip(date))
        };
        let count = words.directions.ending(self.lead()).map(|length| &self.lead()[..self.lead().len() - length]);
        let is_origin = count.is_some_and(|count| units.iter().any(|unit| unit.ending(count).is_some()));
        let is_origin = is_origin || count.is_some_and(|count| words.ago.ending(count).is_some());
        let names_more = self.precedes(&words.holidays) || self.precedes(&words.easter);
        is_counted_from
            || is_origin
            || names_more && words.beside_days.ending(self.value).is_some()
            || units.iter().any(|unit| self.follows(unit) || self.precedes(unit))
    }

    /// What is left of a date that could not be read: "the 31st of February", "the sixth Monday of May".
    fn is_part_of_date(&self) -> bool {
        let cues = self.cues;
        let is_figure = |word: Option<&Word>| word.is_some_and(|word| word.is_numeric() || cues.months.holds(word));
        let next = self.past_links(self.after);
        let goes_back = self.follows_number() || self.follows(&cues.weekdays);
        let goes_on = self.precedes_year() || self.is_ordinal(next.peek()) || self.precedes(&cues.months);
        [&cues.months, &cues.values.last, &cues.values.final_one].iter().any(|phrases| self.follows(phrases))
            || self.is_ordinal(self.lead().last())
            || next.at > self.after.at && self.precedes(&cues.months)
            || is_figure(self.value.first()) && goes_back
            || is_figure(self.value.last()) && goes_on
            || cues.weekdays.ending(self.value).is_some() && self.precedes_number()
            || self.value[0].is_in_figures() && self.follows(&cues.next)
            || self.is_near_year()
    }

    /// Whether a month or a week goes unread nearby, or the date is counted from a word that is not known.
    fn leaves_calendar_words(&self) -> bool {
        let cues = self.cues;
        let is_stray = |words: &[Word]| {
            (0..words.len()).any(|at| {
                // "For two weeks" is a length, and "may" an everyday word.
                let is_counted = words[..at].last().is_some_and(|it| is_plain_number(it) || cues.one.holds(it));
                let is_month = cues.months.holds(&words[at]) && words[at].familiarity == Familiarity::Unknown;
                is_month || cues.spans.get(&words[at].text) == Some(DAYS_A_WEEK) && !is_counted
            })
        };
        let ahead = &self.after.words[self.after.at..];
        let rest = &self.rest.words[self.rest.at..];
        let has_unknown_origin = cues.values.directions.ending(self.value).is_some()
            && ahead.first().is_some_and(|next| next.familiarity == Familiarity::Unknown && !next.is_numeric());
        has_unknown_origin
            || is_stray(&self.earlier[self.earlier.len().saturating_sub(YEAR_REACH)..])
            || is_stray(&rest[..rest.len().min(YEAR_REACH)])
    }

    /// "half a year ago", "in a week and a half", but not "Monday half past two".
    fn has_fraction(&self) -> bool {
        let mut next = self.past_addition();
        self.follows(&self.cues.fractions) || next.skip(&self.cues.fractions) && ends_phrase(next)
    }

    /// "for two hours", "3 days"
    fn is_length(&self) -> bool {
        let words = &self.cues.values;
        let units = [&words.minute_spans, &self.cues.spans, &words.month_spans];
        let has_unit = self.value.iter().any(|word| words.minute_spans.holds(word));
        has_unit && self.directly_follows(&words.lasting)
            || self.value.last().is_some_and(is_plain_number) && units.iter().any(|unit| self.directly_precedes(unit))
    }

    /// "an hour past noon", "7 to 9", "March 3"
    fn is_part_of_time(&self) -> bool {
        let cues = self.cues;
        let is_timely = |word: &Word| {
            is_number(word) || [&cues.hours, &cues.fractions, &cues.values.minute_spans].iter().any(|it| it.holds(word))
        };
        let mut next = self.after;
        let is_minutes = next.skip(&cues.before_hour) && next.peek().map_or(next.at == self.sentence_length, is_timely);
        let minutes = cues.before_hour.ending(self.before).map(|length| &self.before[..self.before.len() - length]);
        let is_hour = minutes.and_then(<[Word]>::last).is_some_and(is_timely);
        let is_bare = self.value.iter().all(is_plain_number);
        is_minutes
            || is_hour
            || self.directly_precedes(&cues.oclock)
            || self.precedes_number()
            || self.value[0].is_numeric() && self.follows_number()
            || is_bare && (self.directly_follows(&cues.months) || self.directly_precedes(&cues.months))
    }

    /// "over 5", "3 times 4"
    fn is_operand(&self) -> bool {
        self.directly_follows(&self.cues.values.before_number) || self.directly_precedes(&self.cues.values.after_number)
    }

    /// What is left of a number that could not be read, or the number in a date or time.
    fn is_part_of_number(&self) -> bool {
        let cues = self.cues;
        let words = &cues.values;
        let next = self.past_addition();
        let is_beside = |size: &&Phrases| self.directly_follows(size) || { next }.skip(size);
        // Not "two half pints".
        let precedes_part = { next }.skip(&words.parts) && ends_phrase(Cursor { at: next.at + 1, ..next });
        [&words.powers, &words.bundles, &cues.point].iter().any(is_beside)
            || precedes_part
            || next.peek().is_some_and(|word| is_number(word) && !word.is_in_figures() && !is_plain_number(word))
            || words.vague.ending(self.value) == Some(self.value.len())
            || self.directly_follows(&words.parts)
            || self.directly_follows(&cues.months)
            || self.directly_precedes(&cues.meridiems)
            || self.after.peek().is_some_and(|word| word.is_numeric() && word.is_attached)
            || self.follows_number()
            || self.precedes_number()
    }
}

/// The French "un" is an article far more often.
fn is_number(word: &Word) -> bool {
    word.is_numeric() && !word.is_filler()
}

fn is_plain_number(word: &Word) -> bool {
    word.stem.parse::<u32>().is_ok()
}
