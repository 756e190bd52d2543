//! Words that a recogniser writes in place of a character or a month: which words may be such, and putting them right.

use std::cell::LazyCell;

use super::sounds::Clarity;
use crate::domain::shape::{character, symbols};
use crate::domain::{Domain, Field, FieldType, fingerprint, fold};
use crate::policy::{Meant, Recogniser, WordHash};
use crate::understand::words::{Familiarity, Word};
use crate::understand::{Context, Understander};

/// A stretch of words with this many characters is dictation, whatever is around it.
const LEAST_DICTATED: usize = 3;

/// What a word is in an answer about a code, a date or a number.
pub(super) enum Role {
    /// Characters or a month, plainly. It is not telling if it is an everyday word too, as "a" is.
    Dictated { parts: Vec<Meant>, is_telling: bool },
    /// A small word that says nothing, unless it is one of the `readings` that it sounds like.
    Link { readings: Vec<Vec<Meant>> },
    /// Any other word. Only these can be learnt.
    Stray { hash: WordHash, readings: Vec<Vec<Meant>> },
}

pub(super) fn characters(symbols: &[u8]) -> Vec<Meant> {
    symbols.iter().map(|&symbol| Meant::Character(character(symbol))).collect()
}

fn can_hold(field: &Field, meant: Meant) -> bool {
    match meant {
        Meant::Month(_) => field.kind == FieldType::Date,
        Meant::Character(it) => it.is_ascii_digit() || matches!(field.kind, FieldType::Postcode | FieldType::Code),
    }
}

impl Understander {
    pub(super) fn role(&self, field: &Field, word: &Word) -> Role {
        let sounds = &self.pack.sounds;
        if field.kind == FieldType::Date {
            if word.is_numeric() {
                let digits = Vec::from_iter(symbols(&word.stem).into_iter().filter(|&symbol| symbol < 10));
                return Role::Dictated { parts: characters(&digits), is_telling: true };
            }
            if let Some(month) = self.pack.cues.months.get(&word.text) {
                return Role::Dictated { parts: vec![Meant::Month(month as u8)], is_telling: true };
            }
        }
        let token = sounds.tokens(std::slice::from_ref(word), false).pop();
        let Some(token) = token else { return Role::Link { readings: Vec::new() } };
        let runs = token.runs.iter().filter(|run| run.clarity != Clarity::Vague);
        let mut readings = runs.map(|run| characters(&run.symbols));
        if token.is_plain {
            return Role::Dictated { parts: readings.next().unwrap_or_default(), is_telling: token.is_telling };
        }
        let is_small = word.familiarity <= Familiarity::Grammar
            || word.is_numeric()
            || sounds.repeats.contains_key(&word.text)
            || sounds.ignored.contains(&word.text);
        match is_small {
            true => Role::Link { readings: readings.collect() },
            false => Role::Stray { hash: fingerprint(&[&word.text]) as WordHash, readings: readings.collect() },
        }
    }

    /// An answer about `slot`, with the recogniser's stand-ins put right. `None` if it has none.
    ///
    /// A word is left as it is outside dictation, and wherever the sentence has a use for it.
    pub fn without_stand_ins(
        &self,
        domain: &Domain,
        slot: usize,
        sentence: &str,
        context: &Context<'_>,
        recogniser: &Recogniser,
    ) -> Option<String> {
        let slot = &domain.slots[slot];
        let field = slot.field()?;
        let words = self.pack.splitter.split(sentence);
        // Each word with what it stands in for, and how many characters it gives. `None` for one that is no dictation.
        let read = |word| match self.role(field, word) {
            Role::Dictated { parts, is_telling } => Some((word, None, if is_telling { parts.len() } else { 0 })),
            Role::Link { .. } => Some((word, None, 0)),
            Role::Stray { hash, .. } => match recogniser.meant_by(hash).filter(|&meant| can_hold(field, meant)) {
                Some(meant) => Some((word, Some(meant), 1)),
                None => self.pack.sounds.readings.contains_key(&word.text).then_some((word, None, 0)),
            },
        };
        let read = Vec::from_iter(words.iter().map(read));
        let as_written = LazyCell::new(|| self.understand(domain, sentence, context));
        let is_in_other_value = |word: &Word| {
            let mut values = as_written.iter().take(1).flat_map(|meaning| &meaning.acts).flat_map(|act| act.stated());
            values.any(|(of, value)| of != slot.name && fold(value).split(' ').any(|part| part == word.text))
        };
        let mut rewritten = String::new();
        let mut copied = 0;
        for stretch in read.split(Option::is_none) {
            let length: usize = stretch.iter().flatten().map(|(.., length)| length).sum();
            for &(word, meant, _) in stretch.iter().flatten() {
                let Some(meant) = meant else { continue };
                let is_dictation = length >= LEAST_DICTATED || stretch.len() == words.len() && as_written.is_empty();
                if is_dictation && !is_in_other_value(word) {
                    rewritten.push_str(&sentence[copied..word.span.start]);
                    match meant {
                        Meant::Character(character) => rewritten.push(character),
                        Meant::Month(month) => rewritten.push_str(domain.month_name(month)),
                    }
                    copied = word.span.end;
                }
            }
        }
        (copied > 0).then(|| rewritten + &sentence[copied..])
    }
}
