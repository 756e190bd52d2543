//! A caller may answer another question than the one asked. Such words are no name, and no date of birth.

use super::Hearing;
use super::cues::Cursor;
use super::spelling::spelt;
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word};

/// So many more digits beside a date are no slip of the tongue, nor its year said again.
const REST_OF_NUMBER: usize = 5;
/// What may stand between "born" and its date: "born on the".
const BIRTH_REACH: usize = 2;

impl Hearing<'_> {
    /// A word about days or times.
    fn is_timely(&self, word: &Word) -> bool {
        let cues = self.cues;
        let lists = [
            &cues.weekdays,
            &cues.days,
            &cues.hours,
            &cues.fractions,
            &cues.talk.periods,
            &cues.oclock,
            &cues.spans,
            &cues.next,
        ];
        word.text.len() > 1 && lists.iter().any(|list| list.holds(word))
    }

    /// Whether words that nothing announces as a name are only what is left of talk about something else.
    pub(super) fn is_other_talk(&self, found: &Mention) -> bool {
        let own = &self.words[found.words.clone()];
        let names = self.setting.domain.language.names();
        let is_spelt = found.words.clone().any(|at| spelt(&mut self.cursor(at), self.cues).is_some());
        if self.target_of(found).is_none_or(|target| target.field.kind != FieldType::Name) || is_spelt {
            return false;
        } else if self.has_shape_of_talk(found) {
            return true;
        } else if own.iter().any(|word| names.get(&word.text).is_some()) {
            return false;
        }
        let is_talk = |word: &Word| self.is_timely(word) || self.cues.talk.exclamations.holds(word);
        if own.iter().all(is_talk) {
            return true;
        }
        // "Good morning" is about no time, and a value that was read explains its own words.
        let is_greeting = |at: usize| self.cues.leads.ending(&self.words[..=at]).is_some();
        let is_unread = |at: usize| self.free_until(at) > at || found.words.contains(&at);
        let is_about_time =
            (0..self.words.len()).any(|at| self.is_timely(&self.words[at]) && is_unread(at) && !is_greeting(at));
        let is_strange = |word: &&Word| word.familiarity == Familiarity::Unknown && !is_talk(word);
        // "Sunday Adebayo" is all that was said, and so is a name.
        let is_whole_answer = self.is_alone(found) && own.len() == 2 && is_strange(&&own[1]);
        is_about_time && !is_whole_answer && own.iter().filter(is_strange).count() < 2
    }

    /// "In March", "not then, lord no", and the first half of a postcode.
    fn has_shape_of_talk(&self, found: &Mention) -> bool {
        let talk = &self.cues.talk;
        let next = self.cursor(found.words.end);
        match &self.words[found.words.clone()] {
            own if own.iter().any(|word| word.text.contains(|c: char| c.is_ascii_digit())) => true,
            _ if next.peek().is_some_and(|word| word.is_attached && word.is_numeric()) => true,
            [_] => {
                let is_refusal = next.runs_on() && { next }.take(&self.cues.leads).is_some_and(|lead| lead < 0);
                is_refusal && talk.negations.holds(&self.words[0])
            }
            [first, second, ..] if talk.prepositions.holds(first) => {
                !self.has_capital(second) || self.cues.months.holds(second) || talk.titles.holds(second)
            }
            _ => false,
        }
    }

    /// Whether nothing is said but lead-ins, this value and courtesies.
    fn is_alone(&self, found: &Mention) -> bool {
        let mut cursor = Cursor { words: &self.words[..found.words.start], at: 0 };
        while cursor.skip(&self.cues.leads) {}
        cursor.peek().is_none() && self.trimmed(found.words.end..self.words.len()).is_empty()
    }

    /// Drops a date of birth that is part of some other number, and another date that is a date of birth.
    pub(super) fn drop_misplaced_dates(&mut self) {
        let is_misplaced = |value: &Mention| {
            let Some(target) = self.target_of(value).filter(|target| target.field.kind == FieldType::Date) else {
                return false;
            };
            match self.calendar(self.cursor(value.words.start), target).is_birth {
                true => self.is_other_number(value),
                false => !self.is_asked(target) && !target.field.past && self.follows_birth(value),
            }
        };
        let misplaced =
            Vec::from_iter(self.values().filter(|value| is_misplaced(value)).map(|value| value.words.clone()));
        self.mentions.retain(|mention| mention.role != Role::Value || !misplaced.contains(&mention.words));
    }

    fn is_birth_word(&self, word: &Word) -> bool {
        self.cues.values.birth_fields.iter().any(|birth| *birth == word.text)
    }

    fn follows_birth(&self, value: &Mention) -> bool {
        let lead = self.words[..value.words.start].iter().rev();
        let is_link = |word: &&Word| self.cues.links.holds(word) || self.cues.copulas.holds(word);
        let links = lead.clone().take(BIRTH_REACH).take_while(is_link).count();
        !self.words[value.words.start].after_pause && lead.skip(links).take(1).any(|word| self.is_birth_word(word))
    }

    fn is_other_number(&self, value: &Mention) -> bool {
        let cues = self.cues;
        if self.words[value.words.clone()].iter().any(|word| cues.months.holds(word)) {
            return false;
        }
        // What was last spoken of decides what the digits are.
        let mut lead = (0..value.words.start)
            .rev()
            .take_while(|&at| self.free_until(at) > at && !self.is_birth_word(&self.words[at]));
        let is_announced = lead.any(|at| cues.talk.other_numbers.ending(&self.words[..=at]).is_some());
        let digits = |at: usize| {
            let word = &self.words[at];
            let is_digit = cues.zero.holds(word) || cues.repeats.holds(word);
            let count = if is_digit { 1 } else { word.stem.bytes().filter(u8::is_ascii_digit).count() };
            (count > 0 && self.free_until(at) > at).then_some(count)
        };
        let before: usize = (0..value.words.start).rev().map_while(digits).sum();
        let after: usize = (value.words.end..self.words.len()).map_while(digits).sum();
        is_announced || before + after >= REST_OF_NUMBER
    }
}
