//! "Thai or Greek" as one mention, so that whatever is said of it is said of both.

use super::Clauses;
use crate::act::{DONTCARE, Text};
use crate::domain::Slot;
use crate::understand::form::Cursor;
use crate::understand::mention::{Mention, Role};
use crate::understand::term::Term;
use crate::understand::words::{Familiarity, Word};

/// The most words between two options: "or maybe even in the".
const LONGEST_LINK: usize = 5;

#[derive(PartialEq)]
enum Link {
    /// It joins only if an "or" ends the list.
    Comma,
    Or,
}

impl Clauses<'_> {
    /// The search slot that a mention gives a value for, and the value. A yes/no slot's name is its yes.
    fn option<'m>(&'m self, mention: &'m Mention) -> Option<(&'m Slot, &'m Text)> {
        let attribute = mention.referent.attribute;
        let slot = self.setting.domain.constraints().iter().find(|slot| slot.attribute == attribute)?;
        match mention.role {
            Role::Value => Some((slot, mention.referent.value.as_ref()?)),
            Role::Feature => Some((slot, &self.setting.lexicon.truths(attribute)?[0])),
            _ => None,
        }
    }

    fn link(&self, mentions: &[Mention], first: &Mention, second: &Mention) -> Option<Link> {
        let cues = &self.pack.cues;
        let attribute = first.referent.attribute;
        let between = first.words.end..second.words.start;
        // "Thai food or Greek", "a Thai restaurant or a Greek one"
        let is_idle = |at: usize| match mentions.iter().find(|it| it.words.contains(&at)) {
            Some(name) => name.role == Role::Redundant || name.referent.attribute == attribute,
            None => {
                self.words[at].familiarity <= Familiarity::Grammar || cues.comparisons.asides.holds(&self.words[at])
            }
        };
        let corrects = |at: usize| cues.talk.repairs.ending(&self.words[..=at]).is_some();
        let is_plain = between.len() <= LONGEST_LINK && between.clone().all(|at| is_idle(at) && !corrects(at));
        let words = self.words.get(between).filter(|_| is_plain && second.referent.attribute == attribute)?;
        // A cell has one value, so "and" can only mean that either will do, unless the cell is a list.
        let is_and = |word: &Word| cues.values.and.holds(word) && words.iter().all(Word::is_filler);
        let is_list = self.setting.domain.attributes[attribute].is_list;
        if words.iter().any(|word| cues.values.or.holds(word) || is_and(word) && !is_list) {
            return Some(Link::Or);
        }
        let has_pause = self.words[first.words.end..=second.words.start].iter().any(|word| word.after_pause);
        (has_pause && words.iter().all(Word::is_filler)).then_some(Link::Comma)
    }

    pub(super) fn join_options(&self, mentions: &mut Vec<Mention>) {
        mentions.sort_by_key(|mention| mention.words.start);
        for feature in mentions.iter_mut().filter(|it| it.role == Role::Feature) {
            let mut after = Cursor { words: self.words, at: feature.words.end };
            let is_asking = self.words[0].text == self.setting.domain.language.grammar.copula;
            if after.skip(&self.pack.cues.comparisons.or_not) && !after.runs_on() && !is_asking {
                let words = feature.words.start..after.at;
                *feature = Mention::new(words, Role::Value, feature.referent.attribute, Some(DONTCARE.into()));
            }
        }
        // From the end, so that a comma knows whether its list has an "or".
        let mut later: Option<(usize, bool)> = None;
        for at in (0..mentions.len()).rev() {
            let Some((slot, value)) = self.option(&mentions[at]) else { continue };
            let joined = later.and_then(|(next, has_or)| {
                let (first, second) = (&mentions[at], &mentions[next]);
                self.link(mentions, first, second).filter(|link| has_or || *link == Link::Or)?;
                let value = self.setting.domain.either(slot, [value.as_str(), self.option(second)?.1])?;
                let whole = Mention::new(first.words.start..second.words.end, Role::Value, slot.attribute, Some(value));
                Some((next, Mention { certainty: first.certainty.min(second.certainty), ..whole }))
            });
            later = Some((at, joined.is_some()));
            if let Some((next, whole)) = joined {
                mentions.splice(at..=next, [whole]);
            }
        }
        self.add_to_believed(mentions);
    }

    /// "Or Greek" and "Greek too" keep the Thai of an earlier turn.
    fn add_to_believed(&self, mentions: &mut [Mention]) {
        let cues = &self.pack.cues;
        let domain = self.setting.domain;
        let Some(at) = mentions.iter().position(|it| it.role == Role::Value) else { return };
        let first = &mentions[at];
        let before = &self.words[..first.words.start];
        let opens_with_or = before.first().is_some_and(|word| cues.values.or.holds(word));
        // In "Greek, and the address too", it is the address that is added.
        let is_other_name = |it: &Mention| it.role == Role::Slot && it.referent.attribute != first.referent.attribute;
        let ends_with_also = cues.comparisons.also.ending(&self.words[first.words.end..]).is_some()
            && !mentions.iter().any(|it| is_other_name(it) && it.words.start >= first.words.end);
        let turns = |at: usize| {
            self.pack.negators.contains(&Term::of(&self.words[at].text))
                || cues.talk.repairs.ending(&self.words[..=at]).is_some()
        };
        if !(opens_with_or || ends_with_also) || (0..self.words.len()).any(turns) {
            return;
        }
        let widened = || {
            let index = domain.constraints().iter().position(|slot| slot.attribute == first.referent.attribute)?;
            let believed =
                self.belief?.slots[index].firm().filter(|_| !domain.attributes[first.referent.attribute].is_list)?;
            domain.either(&domain.slots[index], [believed.as_str(), first.referent.value.as_ref()?])
        };
        if let Some(value) = widened() {
            mentions[at].referent.value = Some(value);
        }
    }
}
