//! Finds dates, times, numbers and digits in a sentence, and decides which field each is for.

use std::ops::Range;

use jiff::civil::Date;

use super::cues::Cursor;
use super::date::Calendar;
use super::time::Clock;
use super::{Hearing, Target, figures};
use crate::act::{ActType, Text};
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Referent, Role};

/// This many digits in a row are a phone or account number, whatever was asked.
const LONG_DIGITS: usize = 6;
/// How many words may part a value from the name of its field: "the time should be 10".
const NAMING_REACH: usize = 3;
const SHORT_ANSWER: usize = 3;
/// How many words before a pronoun may point it out.
const POINTING_REACH: usize = 2;

/// A value, and its rival reading if it has one.
type Reading = (Text, Option<Text>);

/// Why a value would be for a field, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    /// The field is of its type, and nothing more.
    Type,
    /// The system has just read the field back.
    ReadBack,
    /// Its wording suggests the type: "at 9", "for 4".
    Hinted,
    Asked,
    /// Its wording leaves no doubt of the type: "9 pm".
    Marked,
    /// The field is named beside it.
    Named,
}

impl Hearing<'_> {
    /// Adds the typed values, each in place of the mentions that it overlaps.
    pub(super) fn find_typed(&mut self) {
        let mut at = 0;
        while at < self.words.len() {
            let free = self.free_until(at);
            let start = Cursor { words: &self.words[..free], at };
            let candidates = self.targets().filter(|_| free > at).filter_map(|target| {
                let mut cursor = start;
                let (reading, claim) = self.read_typed(&mut cursor, target)?;
                let is_named =
                    self.is_named(target, at, cursor.at) || claim.is_some() && self.is_time_of_place(target, at);
                let claim = if is_named { Claim::Named } else { claim? };
                // Between fields of one type, the question and then the order of the form decide.
                let rank = (claim == Claim::Named, cursor.at, claim, self.is_due(start, target), self.is_asked(target));
                Some((
                    (rank, self.is_read_back(target), self.can_hold(target, &reading.0), usize::MAX - target.attribute),
                    target,
                    cursor.at,
                    reading,
                ))
            });
            match candidates.max_by_key(|candidate| candidate.0) {
                Some((_, target, end, (value, rival))) => {
                    let rival = rival.map(|rival| Referent { attribute: target.attribute, value: Some(rival) });
                    let found = Mention::new(at..end, Role::Value, target.attribute, Some(value));
                    self.add(Some(Mention { rival, ..found }));
                    at = end;
                }
                None => at += 1,
            }
        }
        self.mark_limits();
    }

    /// A date need only be on the side of today that the field wants: a closed day is refused, and is no other field's.
    fn can_hold(&self, target: Target<'_>, value: &str) -> bool {
        let today = self.context.now.date();
        match value.parse::<Date>() {
            Ok(date) if date < today => !target.field.future,
            Ok(_) => !target.field.past,
            Err(_) => target.field.allows(value, today),
        }
    }

    /// The date that a slot is given in this sentence, or else is believed to have.
    fn date_of(&self, slot: usize) -> Option<Date> {
        let attribute = self.setting.domain.slots[slot].attribute;
        let said = self.values().filter(|value| value.referent.attribute == attribute).last();
        let believed = || self.context.belief?.slots.get(slot)?.firm();
        said.and_then(|said| said.referent.value.as_ref()).or_else(believed)?.parse().ok()
    }

    pub(super) fn calendar(&self, start: Cursor<'_>, target: Target<'_>) -> Calendar<'_> {
        let is_due = self.is_due(start, target);
        let is_open_question = self.context.said.kind != ActType::Confirm && !self.has_value(target);
        let is_asked = self.is_asked(target) && is_open_question || is_due;
        let span_start =
            || self.values_of(FieldType::Date).last().filter(|_| is_due)?.referent.value.as_ref()?.parse().ok();
        let calendar = Calendar::new(self.cues, self.context.now.date(), is_asked);
        Calendar {
            follows: target.field.after.and_then(|slot| self.date_of(slot)).or_else(span_start),
            ..calendar.for_field(target.field, &self.setting.domain.attributes[target.attribute])
        }
    }

    fn awaits_birth(&self, start: Cursor<'_>) -> bool {
        let is_birth =
            |target: Target<'_>| target.field.kind == FieldType::Date && self.calendar(start, target).is_birth;
        self.targets().any(|target| self.is_asked(target) && !self.has_value(target) && is_birth(target))
    }

    /// Whether the form is about another day, on which "in two hours" means nothing.
    fn is_about_another_day(&self) -> bool {
        let mut dates = self.setting.domain.fields().filter(|(_, field)| field.kind == FieldType::Date);
        dates.any(|(slot, _)| self.date_of(slot).is_some_and(|date| date > self.context.now.date()))
    }

    /// A number, a ratio such as "4 out of 5" with its first number as a rival, or an ordinal that is the whole answer.
    fn read_number(&self, cursor: &mut Cursor<'_>, target: Target<'_>) -> Option<Reading> {
        let read = |cursor: &mut Cursor<'_>| figures::number(cursor, self.cues, self.sentence);
        let Some(number) = cursor.attempt(read) else {
            let is_alone = self.words.iter().filter(|word| !word.is_filler()).count() == 1;
            // "One hundredth" may be a fraction.
            let ordinal = cursor.word(|word| figures::ordinal(word, self.cues).filter(|rank| *rank < 100))?;
            return (is_alone && self.context.said.kind == ActType::Request)
                .then(|| (ordinal.to_string().into(), None));
        };
        let ratio = cursor.attempt(|cursor| {
            cursor.take(&self.cues.values.out_of)?;
            figures::written(number.parse::<f64>().ok()? / read(cursor)?.parse::<f64>().ok()?)
        });
        Some(match ratio {
            Some(ratio) if target.field.allows(&ratio, self.context.now.date()) => (ratio, Some(number)),
            _ => (number, None),
        })
    }

    /// A value of the field's type, with the field's claim to it if it has any.
    fn read_typed(&self, cursor: &mut Cursor<'_>, target: Target<'_>) -> Option<(Reading, Option<Claim>)> {
        let (cues, start) = (self.cues, *cursor);
        let (reading, is_marked, is_hinted) = match target.field.kind {
            FieldType::Date => {
                let (date, rival) = self.calendar(start, target).read(cursor)?;
                // A date of birth that lacks its year is not some other field's date.
                let has_figures = self.words[start.at..cursor.at].iter().any(|word| word.is_numeric());
                let is_stray = has_figures && !self.is_asked(target) && self.awaits_birth(start);
                ((date.to_string().into(), rival.map(|date| date.to_string().into())), !is_stray, false)
            }
            FieldType::Time
                if let Some(time) = cursor.attempt(|it| Clock::from_now(it, cues, self.context.now.time())) =>
            {
                (((!self.is_about_another_day()).then_some(time)?, None), true, false)
            }
            FieldType::Time => {
                let has_at = cursor.skip(&cues.at);
                let clock = Clock::read(cursor, cues)?;
                // "The two places" and "the one in the south" count things.
                let follows_article = start.behind().last().is_some_and(|word| cues.entries.definite.holds(word));
                if follows_article
                    && !has_at
                    && !clock.is_marked
                    && cursor.runs_on()
                    && !self.words[start.at].is_in_figures()
                {
                    return None;
                }
                let follows_date = self.values_of(FieldType::Date).any(|date| date.words.end == start.at);
                // Asked for an address, "at 9" is a house number.
                let is_hinted = (follows_date && (has_at || start.runs_on())) || (has_at && !self.asks_for_text());
                (clock.for_field(target.field), clock.is_marked || (is_hinted && has_at), is_hinted)
            }
            FieldType::Number => {
                let is_hinted = cues.quantity.ending(start.behind()).is_some();
                (self.read_number(cursor, target)?, false, is_hinted)
            }
            FieldType::Digits => {
                let digits = figures::digits(cursor, cues)?;
                let is_long = digits.len() >= LONG_DIGITS && !self.asks_for_text();
                ((digits, None), is_long, false)
            }
            _ => return None,
        };
        let is_correction = cues.corrections.ending(start.behind()).is_some();
        if matches!(target.field.kind, FieldType::Date | FieldType::Time)
            && !is_correction
            && self.ends_in_pronoun(start.at..cursor.at)
        {
            return None;
        }
        // "un" is an article far more often than a number, unless it is the whole answer.
        if self.words.len() > 1 && self.words[start.at..cursor.at].iter().all(|word| word.is_filler()) {
            return Some((reading, None));
        }
        // After several values, a number in a longer sentence may be about any of them: "no, it's number 14".
        let is_plain_answer = self.context.said.items.len() == 1 || self.words.len() <= SHORT_ANSWER;
        let claims = [
            (is_marked, Claim::Marked),
            (self.is_asked(target), Claim::Asked),
            (is_hinted, Claim::Hinted),
            (self.is_read_back(target) && !self.asks_for_text() && is_plain_answer, Claim::ReadBack),
            (is_correction || self.values_of(target.field.kind).any(|_| self.is_due(start, target)), Claim::Type),
        ];
        Some((reading, claims.into_iter().find(|(holds, _)| *holds).map(|(_, claim)| claim)))
    }

    /// Whether the only number in some words is the "one" of "that one" or "the morning one".
    fn ends_in_pronoun(&self, words: Range<usize>) -> bool {
        let Some((last, others)) = self.words[words.clone()].split_last() else { return false };
        let pairs = self.words[..words.end].windows(2).rev().take(POINTING_REACH);
        let mut before = pairs.take_while(|pair| !pair[1].after_pause).map(|pair| &pair[0]);
        self.cues.entries.pronouns.holds(last)
            && !others.iter().any(|word| word.is_numeric() || self.cues.at.holds(word))
            && before.any(|word| self.cues.values.pointers.holds(word))
    }

    fn asks_for_text(&self) -> bool {
        self.targets().any(|target| target.field.kind == FieldType::Text && self.is_asked(target))
    }

    fn is_read_back(&self, target: Target<'_>) -> bool {
        self.said_value(target).is_some()
    }

    fn is_named(&self, target: Target<'_>, start: usize, end: usize) -> bool {
        self.namings(target).any(|name| {
            let leads = name.words.end <= start && {
                let between = &self.words[name.words.end..=start];
                between.len() <= NAMING_REACH + 1 && between.iter().all(|word| !word.after_pause)
            };
            !self.has_value(target) && (leads || (name.words.start == end && !self.words[end].after_pause))
        })
    }

    /// Whether this is the field for the end of a span: the second date in "from Monday to Friday".
    fn is_due(&self, start: Cursor<'_>, target: Target<'_>) -> bool {
        let is_link = |words| self.cues.until.ending(words).is_some();
        (is_link(start.behind()) || start.words.get(..=start.at).is_some_and(is_link))
            && self.values_of(target.field.kind).last().is_some_and(|last| last.referent.attribute < target.attribute)
    }
}
