//! Finds the postcodes, codes, phone numbers and email addresses that a sentence gives whole.

use std::ops::Range;

use super::{Hearing, Target};
use crate::act::Text;
use crate::domain::FieldType;
use crate::domain::shape::character;
use crate::understand::dictation::literal;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Familiarity, Word, written};

/// A shorter code could be any number, so it counts only when it is asked for or named.
const TELLING: usize = 6;

impl Hearing<'_> {
    pub(super) fn find_coded(&mut self) {
        let is_coded = |target: &Target<'_>| {
            matches!(target.field.kind, FieldType::Postcode | FieldType::Code | FieldType::Phone | FieldType::Email)
        };
        let mut targets: Vec<Target<'_>> = self.targets().filter(is_coded).collect();
        targets.sort_by_key(|&target| (self.namings(target).next().is_none(), !self.is_asked(target)));
        for target in targets {
            let is_email = target.field.kind == FieldType::Email;
            for (words, value) in if is_email { Vec::from_iter(self.email(target)) } else { self.codes(target) } {
                self.add(Some(Mention::new(words, Role::Value, target.attribute, Some(value))));
            }
        }
    }

    fn is_dictated(&self, at: usize) -> bool {
        let word = &self.words[at];
        let is_taken = self.values().any(|value| value.words.contains(&at) && value.words.len() > 2);
        let is_link = self.sounds.ignored.contains(&word.text) || self.sounds.repeats.contains_key(&word.text);
        let is_plain = || self.sounds.tokens(&self.words[at..=at], false).iter().all(|token| token.is_plain);
        !is_taken && (is_link || self.cues.zero.holds(word) || is_plain())
    }

    /// Each whole run of characters that has the field's shape. A part of a run is never taken.
    fn codes(&self, target: Target<'_>) -> Vec<(Range<usize>, Text)> {
        let is_expected =
            self.is_asked(target) || self.namings(target).next().is_some() || self.said_value(target).is_some();
        let places: Vec<(usize, bool)> = (0..self.words.len()).map(|at| (at, self.is_dictated(at))).collect();
        places
            .chunk_by(|a, b| a.1 == b.1)
            .filter(|run| run[0].1)
            .filter_map(|run| {
                let words = run[0].0..run[0].0 + run.len();
                let said = literal(&self.sounds.tokens(&self.words[words.clone()], false));
                let before = self.sentence[..self.words[words.start].span.start].trim_end();
                let is_international = before.ends_with('+')
                    || self.words[..words.start]
                        .last()
                        .is_some_and(|word| self.sounds.signs.get(&word.text) == Some(&'+'));
                let mut value: String = said.iter().copied().map(character).collect();
                if target.field.kind == FieldType::Phone {
                    value = format!("{}{}", if is_international { "+" } else { "" }, value.replace('O', "0"));
                }
                let is_telling =
                    said.len() >= TELLING || said.iter().any(|&it| it < 10) && said.iter().any(|&it| it >= 10);
                Some((words, target.field.canonical(&value).filter(|_| is_expected || is_telling)?))
            })
            .collect()
    }

    fn email(&self, target: Target<'_>) -> Option<(Range<usize>, Text)> {
        let typed = self.sentence.split_whitespace().filter(|piece| piece.contains('@')).rev().find_map(|piece| {
            let piece = piece.trim_matches(|c: char| !c.is_alphanumeric());
            let start = self.sentence.rfind(piece)?;
            let within = |word: &Word| (start..start + piece.len()).contains(&word.span.start);
            let words = self.words.iter().position(within)?..self.words.iter().rposition(within)? + 1;
            Some((words, target.field.canonical(piece)?))
        });
        typed.or_else(|| self.spoken_email(target))
    }

    /// "jo dot bloggs at example dot com". It begins after the everyday words that lead up to it.
    fn spoken_email(&self, target: Target<'_>) -> Option<(Range<usize>, Text)> {
        let words = self.words;
        let sign = |at: usize| self.sounds.signs.get(&words.get(at)?.text).copied();
        let is_dotted =
            |at: usize| at > 0 && words[at].span.start == words[at - 1].span.end + 1 && words[at].after_pause;
        let middle = (1..words.len()).rev().find(|&at| sign(at) == Some('@'))?;
        let last = (middle + 2..words.len()).rev().find(|&at| sign(at - 1) == Some('.') || is_dotted(at))?;
        let is_named = |at: usize| self.namings(target).any(|name| name.words.contains(&at));
        let leads_up = |&at: &usize| {
            let is_everyday = words[at].familiarity != Familiarity::Unknown && words[at].text.len() > 1;
            (is_everyday || is_named(at)) && sign(at).is_none() && sign(at + 1).is_none() && !is_dotted(at + 1)
        };
        let start = (0..middle).take_while(leads_up).count();
        // An everyday word in the middle may be the address or talk about it, so none is taken.
        if (start + 1..middle).any(|at| leads_up(&at) && sign(at - 1).is_none()) {
            return None;
        }
        let mut address = String::new();
        for (at, word) in words.iter().enumerate().take(last + 1).skip(start) {
            let gap = if at == start { "" } else { &self.sentence[words[at - 1].span.end..word.span.start] };
            address.push_str(if gap.contains(char::is_whitespace) { "" } else { gap });
            match sign(at) {
                Some(sign) => address.push(sign),
                None if word.is_numeric() && !word.is_in_figures() => address.push_str(&word.stem),
                None => address.push_str(written(self.sentence, &words[at..=at])),
            }
        }
        Some((start..last + 1, target.field.canonical(&address)?))
    }
}
