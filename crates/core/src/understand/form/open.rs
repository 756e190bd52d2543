//! Finds names, addresses and free text: where such a value starts, where it ends, and when words are none.

use std::ops::Range;

use super::cues::Cursor;
use super::names::RULES_OUT;
use super::spelling::spelt;
use super::{Hearing, Target};
use crate::act::ActType;
use crate::domain::{FieldType, fold};
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word, clause_end};

/// The most words in a name, and between a house number and its "street".
pub(super) const LONGEST_NAME: usize = 5;
/// How far a name is trusted that only "I am" announces, in lower case.
const GUESSED_NAME: f32 = 0.7;
/// How like a value that was read back other words must be to correct it, by Jaro's measure.
const SAME_VALUE: f64 = 0.7;

impl Hearing<'_> {
    fn open_targets(&self) -> impl Iterator<Item = Target<'_>> {
        self.targets().filter(|target| matches!(target.field.kind, FieldType::Name | FieldType::Text))
    }

    pub(super) fn is_address(&self, target: Target<'_>) -> bool {
        target.field.kind == FieldType::Text
            && !fold(&self.setting.domain.attributes[target.attribute].name).contains("mail")
            && self.is_called(target, &self.cues.address_fields)
    }

    fn is_prose(&self, target: Target<'_>) -> bool {
        target.field.kind == FieldType::Text && !self.is_address(target)
    }

    pub(super) fn has_capital(&self, word: &Word) -> bool {
        self.sentence[word.span.clone()].starts_with(char::is_uppercase)
    }

    /// "Flat 2"
    fn is_dwelling(&self, at: usize) -> bool {
        matches!(&self.words[at..], [kind, number, ..] if self.cues.dwellings.holds(kind) && number.is_numeric())
    }

    pub(super) fn cursor(&self, at: usize) -> Cursor<'_> {
        Cursor { words: self.words, at }
    }

    /// The answer to a question that wants free text, which may hold anything, dates too.
    pub(super) fn prose(&self) -> Option<Mention> {
        let target = self.open_targets().find(|&target| self.is_asked(target) && self.is_prose(target));
        let target = target.filter(|&target| !self.is_place(target))?;
        let is_correction = (1..self.words.len()).any(|at| self.cues.corrections.ending(&self.words[..at]).is_some());
        let names_another = self.mentions.iter().any(|mention| {
            mention.referent.attribute != target.attribute && self.cursor(mention.words.end).skip(&self.cues.copulas)
        });
        self.answer(target).filter(|_| !is_correction && !names_another)
    }

    /// An address by its shape alone, found first so that its number and its street are nothing else.
    pub(super) fn street(&self) -> Option<Mention> {
        let mut addresses = self.open_targets().filter(|&target| self.is_address(target));
        let target =
            addresses.find(|&target| !self.is_place(target) || self.is_asked(target) && !self.has_value(target))?;
        let words = self.words;
        let at_number = |start: usize| {
            let is_part = |word: &&Word| {
                let is_cardinal = word.stem.bytes().all(|byte| byte.is_ascii_digit());
                !word.is_filler() && !is_cardinal && self.cues.meridiems.get(&word.text).is_none()
            };
            let run = words[start + 1..].iter().take(LONGEST_NAME).take_while(is_part).count();
            let end = match self.cues.street_leads {
                true => Some(start + 3).filter(|&end| end <= words.len() && self.cues.streets.holds(&words[start + 1])),
                false => (start + 3..=start + 1 + run).find(|&end| self.cues.streets.holds(&words[end - 1])),
            }?;
            let is_unbroken = words[start + 2..end].iter().all(|word| !word.after_pause);
            let is_flat = |&flat: &usize| self.is_dwelling(flat) && self.free_until(flat) > flat;
            let start = start.checked_sub(2).filter(is_flat).unwrap_or(start);
            is_unbroken.then(|| Mention::new(start..end, Role::Value, target.attribute, None))
        };
        let from = |start: usize| {
            (start..words.len()).filter(|&at| words[at].is_numeric() && !words[at].is_filler()).find_map(at_number)
        };
        self.fresh_start().and_then(from).or_else(|| from(0))
    }

    /// Where the caller starts again, after taking back what they began with: "Mill Road, no sorry, Hill Road".
    fn fresh_start(&self) -> Option<usize> {
        let repairs = &self.cues.talk.repairs;
        let first = self.words.iter().position(|word| word.familiarity == Familiarity::Unknown)?;
        let is_end = |&at: &usize| repairs.ending(&self.words[first..at]).is_some() && !self.cursor(at).skip(repairs);
        // "Flat no 4" takes nothing back.
        let is_number = |&at: &usize| self.words[at].is_numeric() && !self.words[first].is_numeric();
        (first + 1..self.words.len()).rfind(is_end).filter(|at| !is_number(at) || self.words[*at].after_pause)
    }

    /// Widens what [`Self::street`] found to the town after it, and writes it down.
    pub(super) fn finish_street(&mut self) {
        let Some(index) = self.mentions.iter().position(|m| m.role == Role::Value && m.referent.value.is_none()) else {
            return;
        };
        let street = self.mentions.remove(index);
        let Some(target) = self.targets().find(|target| target.attribute == street.referent.attribute) else { return };
        let whole = self.is_asked(target).then(|| self.answer(target)).flatten();
        let found = whole.filter(|whole| whole.overlaps(&street.words)).or_else(|| {
            let limit = self.free_until(street.words.end).max(street.words.end);
            let rest = &self.words[street.words.end..limit];
            let run =
                |words: &[Word]| words.iter().take_while(|word| !word.after_pause && self.may_be_in_name(word)).count();
            // Only a town may follow, after a comma. "Ana Ruiz" is not one, nor is "Ana" when a name is wanted.
            let wants_name = self
                .open_targets()
                .any(|other| other.field.kind == FieldType::Name && self.is_asked(other) && !self.has_value(other));
            let more = match rest {
                [town, after @ ..] if town.after_pause => usize::from(
                    !wants_name
                        && self.sentence[self.words[street.words.end - 1].span.end..town.span.start].contains(',')
                        && self.may_be_in_name(town)
                        && !self.cues.particles.holds(town)
                        && self.trimmed(street.words.end + 1..street.words.end + 1 + run(after)).is_empty(),
                ),
                _ => run(rest),
            };
            self.mention(target, self.trimmed(street.words.start..street.words.end + more))
        });
        self.add(found);
    }

    /// Values that the caller announces: "my name is", "I live at", "I'm".
    pub(super) fn announced(&self, at: usize) -> Option<Mention> {
        self.open_targets().filter(|&target| !self.has_value(target)).find_map(|target| {
            let mut cursor = self.cursor(at);
            let named = self.namings(target).find(|name| name.words.start == at);
            let is_sure = match named {
                Some(name) => {
                    cursor.at = name.words.end;
                    cursor.skip(&self.cues.copulas).then_some(true)?
                }
                None if target.field.kind == FieldType::Name => cursor.take(&self.cues.introductions)? > 0,
                None => (self.is_address(target) && cursor.skip(&self.cues.residences)).then_some(true)?,
            };
            // "The name of the restaurant" is not the caller's.
            let is_of_thing = self.cues.talk.determiners.holds(cursor.peek()?)
                || named.is_some_and(|name| self.cue_before(name.words.end) == Some(RULES_OUT));
            if target.field.kind == FieldType::Name && is_of_thing {
                return None;
            }
            let words = self.extent(target, cursor.at)?;
            let first = &self.words[words.start];
            let certainty = match is_sure || self.is_asked(target) || self.has_capital(first) {
                true => 1.0,
                false => (words.len() > 1 && !first.text.ends_with("ing")).then_some(GUESSED_NAME)?,
            };
            // "I'm not sure", "the name is wrong"
            let is_plain = first.familiarity != Familiarity::Unknown && !self.has_capital(first);
            if is_plain && (!is_sure || self.is_control(at..words.end)) {
                return None;
            }
            Some(Mention { words: at..words.end, certainty, ..self.mention(target, words)? })
        })
    }

    /// Words that are the value of the slot just asked for, or that correct one just read back.
    pub(super) fn unannounced(&self) -> Option<Mention> {
        self.open_targets().filter(|&target| !self.has_value(target)).find_map(|target| {
            let said = self.said_value(target).filter(|_| self.context.said.kind == ActType::Confirm);
            let is_open = self.is_asked(target) && !self.is_place(target);
            let Some(said) = said else { return is_open.then(|| self.answer(target))? };
            let answer = self.answer(target)?;
            // Any name is somewhat like "a".
            let is_small_word = matches!(&self.words[answer.words.clone()], [word] if word.familiarity <= Familiarity::Grammar && !self.has_capital(word));
            let is_alike = !is_small_word && strsim::jaro(&fold(said), &fold(answer.referent.value.as_ref()?)) >= SAME_VALUE;
            let is_refusal = self.cursor(0).take(&self.cues.leads).is_some_and(|lead| lead < 0);
            (is_alike || (is_refusal && self.is_asked(target) && !self.is_everyday(answer.words.clone())))
                .then_some(answer)
        })
    }

    /// The first words that are no other value, no lead-in and no control phrase.
    pub(super) fn answer(&self, target: Target<'_>) -> Option<Mention> {
        let again = self.fresh_start().filter(|_| !self.is_prose(target));
        // A spelling mends the name before it.
        let again = again.filter(|&start| spelt(&mut self.cursor(start), self.cues).is_none());
        let again = again.and_then(|start| self.answer_from(target, start));
        let Some(again) = again.filter(|again| !self.is_everyday(again.words.clone())) else {
            return self.answer_from(target, 0);
        };
        // The words taken back are part of the mention, so that their "no" refuses nothing.
        let first = self.answer_from(target, 0).map_or(again.words.start, |first| first.words.start);
        let is_clear = first < again.words.start && self.free_until(first) >= again.words.start;
        Some(Mention { words: if is_clear { first } else { again.words.start }..again.words.end, ..again })
    }

    /// Passes "the address is".
    fn pass_naming(&self, target: Target<'_>, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.skip_while(Word::is_filler);
        cursor.at = self.namings(target).find(|name| name.words.start == cursor.at)?.words.end;
        cursor.take(&self.cues.copulas).map(drop)
    }

    fn answer_from(&self, target: Target<'_>, start: usize) -> Option<Mention> {
        let takes_questions = self.is_called(target, &self.cues.talk.question_fields);
        // Free text may well begin with "no".
        let is_lead = |&lead: &i32| lead >= 0 || !self.is_prose(target);
        let mut cursor = self.cursor(start);
        while cursor.peek().is_some() {
            if cursor.attempt(|cursor| self.pass_naming(target, cursor)).is_some() {
                continue;
            }
            let (start, end) = (cursor.at, self.clause_end(cursor.at));
            // "Can we do" and "make it" lead up to the value after them.
            let leads_up = end < self.words.len() && self.cursor(end).runs_on() && self.is_everyday(start..end);
            let is_question = !takes_questions && self.cues.opens_question(cursor);
            if end == start || leads_up || is_question || self.is_control(start..end) {
                cursor.at = end.max(start + 1);
            } else if cursor.attempt(|cursor| cursor.take(&self.cues.leads).filter(is_lead)).is_none() {
                match self.extent(target, start).and_then(|words| self.mention(target, words)) {
                    Some(mention) => return Some(mention),
                    None => cursor.at = end,
                }
            }
        }
        None
    }

    fn is_everyday(&self, words: Range<usize>) -> bool {
        self.words[words].iter().all(|word| word.familiarity != Familiarity::Unknown && !word.is_numeric())
    }

    /// The next pause or value.
    fn clause_end(&self, start: usize) -> usize {
        let limit = self.free_until(start);
        clause_end(&self.words[..limit], start + 1)
    }

    pub(super) fn may_be_in_name(&self, word: &Word) -> bool {
        let is_strange = word.familiarity == Familiarity::Unknown || (self.has_capital(word) && word.text.len() > 2);
        !word.is_numeric() && (is_strange || self.cues.particles.holds(word))
    }

    /// The words of a value that starts at `start`, unless they are plainly something else.
    fn extent(&self, target: Target<'_>, start: usize) -> Option<Range<usize>> {
        let limit = self.free_until(start);
        let is_spelt = |at: usize| spelt(&mut self.cursor(at), self.cues).is_some();
        let mut end = start;
        while end < limit && (is_spelt(end) || !self.is_control(end..self.clause_end(end))) {
            end = self.clause_end(end);
        }
        if self.is_prose(target) {
            end -= self.cues.talk.courtesies.ending(&self.words[start..end]).unwrap_or(0);
            return Some(start..end).filter(|words| !words.is_empty());
        }
        if (start..end).any(is_spelt) && target.field.kind == FieldType::Name {
            return Some(start..limit);
        }
        let opens_another = |&at: &usize| {
            [&self.cues.introductions, &self.cues.residences].into_iter().any(|cues| self.cursor(at).skip(cues))
        };
        let mut words = self.trimmed(start..(start + 1..end).find(opens_another).unwrap_or(end));
        let all = &self.words[words.clone()];
        // "Make it nine instead" leaves a word over.
        let is_left_over = self.values().any(|value| value.words.end == start)
            && all.first().is_some_and(|first| !first.after_pause && !self.has_capital(first));
        let is_chatter = (all.len() > 2 || is_left_over) && self.is_everyday(words.clone());
        if is_chatter
            || self.cues.questions.holds(all.first()?)
            || (all[0].is_numeric() || self.is_dwelling(start)) && !self.is_address(target)
        {
            return None;
        }
        if target.field.kind == FieldType::Name {
            words = self.name_within(words);
        }
        let is_too_long = target.field.kind == FieldType::Name && words.len() > LONGEST_NAME;
        (!is_too_long && !words.is_empty()).then_some(words)
    }

    pub(super) fn trimmed(&self, mut words: Range<usize>) -> Range<usize> {
        while let Some(count) = self.cues.trailers.ending(&self.words[words.clone()]) {
            words.end -= count;
        }
        words
    }
}
