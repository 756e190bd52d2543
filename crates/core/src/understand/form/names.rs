//! Where a person's name stands in a sentence that is about more than the name.

use std::ops::Range;

use super::cues::Cursor;
use super::open::LONGEST_NAME;
use super::{Hearing, Target};
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word};

/// How far a name is trusted that only its capitals and its place in the sentence show.
const SHOWN_NAME: f32 = 0.85;
/// The numbers that `before_name` and `after_name` give to words that announce a name, and that rule one out.
const ANNOUNCES: i32 = 1;
pub(super) const RULES_OUT: i32 = -1;
/// The most letters before a full stop that does not end a sentence: "J. Smith", "St. John".
const ABBREVIATION: usize = 2;

impl<'a> Hearing<'a> {
    /// Whether the word has a capital that a sentence in capitals would not explain.
    fn is_capitalised(&self, word: &Word) -> bool {
        let written = &self.sentence[word.span.clone()];
        self.has_capital(word) && written.contains(char::is_lowercase) && !self.cues.questions.holds(word)
    }

    fn follows_full_stop(&self, at: usize) -> bool {
        at.checked_sub(1).map(|last| &self.words[last]).is_none_or(|last| {
            let is_short =
                last.text.len() <= ABBREVIATION && self.has_capital(last) || self.cues.talk.titles.holds(last);
            !is_short && self.sentence[last.span.end..self.words[at].span.start].contains(['.', '!', '?'])
        })
    }

    /// Of words that begin with a name, those that are the name.
    pub(super) fn name_within(&self, mut words: Range<usize>) -> Range<usize> {
        let all = self.words;
        words.end = (words.start + 1..words.end).find(|&at| self.follows_full_stop(at)).unwrap_or(words.end);
        // "Doris Day" is a name, but "date of birth" ends one.
        let is_other = |at: &usize| {
            self.mentions.iter().any(|one| one.role == Role::Field && one.words.start == *at && one.words.len() > 1)
        };
        words.end = (words.start + 1..words.end).find(is_other).unwrap_or(words.end);
        // "Margaret, Margaret Whitlow" and "Bond, James Bond" start again.
        let again = (words.start + 1..words.end).find(|&at| all[at].text == all[words.start].text);
        if let Some(again) = again.filter(|_| words.len() > 2) {
            let pause = (words.start + 1..=again).find(|&at| all[at].after_pause);
            words.start = pause.or((again + 1 < words.end).then_some(again)).unwrap_or(words.start);
        }
        let has_capitals = self.is_capitalised(&all[words.start]);
        let goes_by_capitals = has_capitals && !self.is_asked_kind(FieldType::Name);
        let continues = |&at: &usize| {
            let is_bare = goes_by_capitals && !self.has_capital(&all[at]) && !self.cues.particles.holds(&all[at]);
            let is_full = at > words.start + 1;
            self.may_be_in_name(&all[at]) && !(is_full && (is_bare || all[at].after_pause))
        };
        let mut end = words.start + 1 + (words.start + 1..words.end).take_while(continues).count();
        // The first word and the last may be everyday ones: "will smith", "theresa may".
        let is_last = end + 1 == words.end && !all[end].is_numeric() && !all[end].after_pause;
        end += usize::from(is_last && (end == words.start + 1 || !has_capitals || self.has_capital(&all[end])));
        while end > words.start + 1 && self.cues.particles.holds(&all[end - 1]) && !self.has_capital(&all[end - 1]) {
            end -= 1;
        }
        let has_title = self.cues.talk.titles.holds(&all[words.start]) && end - words.start > 2;
        self.trimmed(words.start + usize::from(has_title)..end)
    }

    /// The end of the free words from `start` on that look like a name, with no pause among them.
    fn run_of_name(&self, start: usize, looks: impl Fn(&Word) -> bool) -> usize {
        let is_part = |&at: &usize| {
            let word = &self.words[at];
            let is_joined = at == start || !word.after_pause;
            self.is_free(at) && !word.is_numeric() && is_joined && (looks(word) || at > start && word.is_attached)
        };
        start + (start..self.words.len()).take_while(is_part).count()
    }

    /// What the words before `start` say of a name there.
    pub(super) fn cue_before(&self, start: usize) -> Option<i32> {
        let cues = &self.cues.talk.before_name;
        let count = cues.ending(&self.words[..start])?;
        Cursor { words: &self.words[..start], at: start - count }.take(cues)
    }

    fn unnamed(&self) -> Option<Target<'a>> {
        let mut names = self.targets().filter(|target| target.field.kind == FieldType::Name);
        names.next().filter(|&target| names.next().is_none() && !self.has_value(target))
    }

    /// "First name Ana, last name Ruiz", in either order.
    pub(super) fn name_in_parts(&self) -> Option<Mention> {
        let target = self.unnamed()?;
        let parts = &self.cues.talk.name_parts;
        let part = |start: usize| {
            let mut cursor = self.cursor(start);
            let place = cursor.take(parts)?;
            cursor.skip(&self.cues.copulas);
            let end = self.run_of_name(cursor.at, |word| self.may_be_in_name(word));
            let end = (cursor.at..end).find(|&at| self.cursor(at).skip(parts)).unwrap_or(end);
            let name = self.mention(target, Some(cursor.at..end).filter(|words| !words.is_empty())?)?;
            Some((place, start..end, name))
        };
        let mut found = (0..self.words.len()).filter_map(part);
        let first = found.next()?;
        let second = found.find(|second| second.0 != first.0 && self.free_until(first.1.end) >= second.1.end)?;
        let words = first.1.start..second.1.end;
        let [mut name, last] = if first.0 < second.0 { [first.2, second.2] } else { [second.2, first.2] };
        name.referent.value.as_mut()?.extend([" ", last.referent.value.as_deref()?]);
        Some(Mention { words, ..name })
    }

    /// A common first name and surname, which need no capitals to show them.
    fn is_common_name(&self, words: &[Word]) -> bool {
        let names = self.setting.domain.language.names();
        let [first, last] = words else { return false };
        names.get(&first.text).is_some_and(|name| name.is_given)
            && names.get(&last.text).is_some_and(|name| name.is_family)
    }

    /// A name that the words after it announce, "Ana Ruiz here", or that its capitals show, "a table for Ana Ruiz".
    pub(super) fn shown_name(&self) -> Option<Mention> {
        let target = self.unnamed()?;
        let talk = &self.cues.talk;
        let may_guess = !self.is_known(target) && !self.is_asked_kind(FieldType::Text);
        let is_strange = |word: &Word| word.familiarity == Familiarity::Unknown;
        let at_place = |start: usize| {
            let first = &self.words[start];
            let has_capitals = self.is_capitalised(first);
            // Any word has a capital at the start of a sentence.
            if !is_strange(first) && self.follows_full_stop(start) || talk.titles.holds(first) {
                return None;
            }
            let looks = |word: &Word| match has_capitals {
                true => self.is_capitalised(word),
                false => is_strange(word) && !talk.after_name.holds(word),
            };
            let words = start..self.run_of_name(start, looks);
            let all = &self.words[words.clone()];
            let last = self.words[..start].last().filter(|_| !first.after_pause);
            let is_inside = last.is_some_and(|last| is_strange(last) && looks(last) && !talk.titles.holds(last));
            if is_inside && self.is_free(start - 1)
                || all.len() > LONGEST_NAME
                || !all.iter().any(is_strange)
                || self.cues.streets.holds(all.last()?)
            {
                return None;
            }
            let before = self.cue_before(start);
            let mut ahead = self.cursor(words.end);
            let after = ahead.runs_on().then(|| ahead.take(&talk.after_name)).flatten();
            let is_announced = before == Some(ANNOUNCES) && (has_capitals || all.len() > 1 || !ahead.runs_on())
                || after == Some(ANNOUNCES) && (has_capitals || last.is_none_or(Word::is_filler));
            // Places and dishes have capitals too, so the name must stand apart or where a person would.
            let stands_apart = last.is_none() && !self.cursor(words.end).runs_on();
            let is_shown = match after {
                Some(RULES_OUT) => false,
                _ if all.iter().any(|word| talk.after_name.get(&word.text) == Some(RULES_OUT)) => false,
                Some(_) => has_capitals && (all.len() > 1 || last.is_some()) || all.len() == 2 && last.is_none(),
                None => {
                    (has_capitals && all.len() > 1 || self.is_common_name(all))
                        && (stands_apart || before.is_some_and(|cue| cue != RULES_OUT))
                }
            };
            let certainty = if is_announced { 1.0 } else { (is_shown && may_guess).then_some(SHOWN_NAME)? };
            let name = self.mention(target, words.clone())?;
            let end = if after == Some(ANNOUNCES) { ahead.at.min(self.free_until(words.end)) } else { words.end };
            Some(Mention { words: start..end, certainty, ..name })
        };
        (0..self.words.len()).filter_map(at_place).min_by(|a, b| b.certainty.total_cmp(&a.certainty))
    }
}
