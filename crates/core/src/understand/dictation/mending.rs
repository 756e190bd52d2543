//! Mends one character of a value that was read back: "no, P for Papa", "the last digit is 4", "D, not T".

use super::allowed;
use super::sounds::{Clarity, Sounds};
use crate::act::{ActType, Text};
use crate::domain::shape::{character, symbol};
use crate::domain::{Domain, FieldType};
use crate::understand::form::Cursor;
use crate::understand::words::{Familiarity, Word};
use crate::understand::{Context, Understander};

/// What the caller said about one character.
#[derive(Default)]
struct Mend {
    right: Option<u8>,
    wrong: Option<u8>,
    /// From 1, or -1 for the last.
    place: Option<isize>,
    /// Whether the place counts digits alone, or letters alone.
    counts_digits: Option<bool>,
}

impl Understander {
    /// The value just read back that a sentence mends one character of, and what it may become.
    pub fn mend(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Option<(Text, Vec<(Text, f32)>)> {
        let said = context.said;
        let read_back = said.stated().filter(|_| matches!(said.kind, ActType::Confirm | ActType::Confreq));
        let mut mends: Vec<_> = read_back
            .filter_map(|(name, value)| {
                let slot = domain.slot_named(name)?;
                let field = slot.field().filter(|field| field.is_dictated() && field.kind != FieldType::Date)?;
                let label = self.pack.splitter.split(&domain.attributes[slot.attribute].label);
                let mut words = self.pack.splitter.split(sentence);
                let is_named = label.first().is_some_and(|first| words.iter().any(|word| word.stem == first.stem));
                words.retain(|word| !is_named || label.iter().all(|part| part.stem != word.stem));
                let is_refusal =
                    Cursor { words: &words, at: 0 }.take(&self.pack.cues.leads).is_some_and(|lead| lead < 0);
                let takes_bare_word = field.kind != FieldType::Name && (said.kind == ActType::Confirm || is_refusal);
                let mended = self.pack.sounds.mended(value, &words, takes_bare_word).into_iter();
                let is_possible =
                    |(it, _): &(Text, f32)| field.kind != FieldType::Name || !it.contains(char::is_numeric);
                let mended: Vec<_> =
                    mended.filter(is_possible).filter_map(|one| allowed(field, context, one)).collect();
                (!mended.is_empty()).then(|| (is_named, slot.name.clone(), mended))
            })
            .collect();
        if mends.iter().any(|(is_named, ..)| *is_named) {
            mends.retain(|(is_named, ..)| *is_named);
        }
        mends.pop().filter(|_| mends.is_empty()).map(|(_, slot, mended)| (slot, mended))
    }
}

impl Sounds {
    fn mend_in(&self, mut words: &[Word], takes_bare_word: bool) -> Option<Mend> {
        let mut mend = Mend::default();
        let mut is_negated = false;
        let mut is_spelt_out = false;
        let mut was_place = false;
        while let [word, rest @ ..] = words {
            words = rest;
            let follows_place = std::mem::replace(&mut was_place, self.places.contains_key(&word.text));
            let example = self.by_example(word, rest);
            let alone = || Some(if word.is_numeric() { &word.stem } else { &word.text }.parse().ok()).flatten();
            let said = example.map(|(said, _)| said).or_else(|| self.sure.get(&word.text).copied());
            is_spelt_out |= example.is_some() || said.is_some() && takes_bare_word;
            // "It's a P": an article or a pronoun is a letter only where nothing else can be.
            let is_small_word = said.is_none() && word.familiarity <= Familiarity::Grammar && !word.is_numeric();
            let goes_on = rest.first().is_some_and(|next| !next.after_pause && !self.not.contains(&next.text));
            words = example.map_or(words, |(_, after)| after);
            if let Some(&place) = self.places.get(&word.text) {
                mend.place = Some(place);
            } else if self.letter.contains(&word.text) || self.digit.contains(&word.text) {
                mend.counts_digits = Some(self.digit.contains(&word.text));
            } else if self.not.contains(&word.text) {
                is_negated = true;
            } else if let Some(said) = said.or_else(|| symbol(alone()?)).filter(|_| !(is_small_word && goes_on)) {
                let is_pronoun = word.stem == "1" && !word.is_in_figures() && follows_place;
                let part = if std::mem::take(&mut is_negated) { &mut mend.wrong } else { &mut mend.right };
                if !is_pronoun && part.replace(said).is_some() {
                    return None;
                }
            } else if word.is_numeric() || word.familiarity == Familiarity::Unknown && word.text.len() > 1 {
                return None;
            }
        }
        (is_spelt_out || mend.place.is_some() || mend.wrong.is_some()).then_some(mend)
    }

    /// What `value` may become, each with how likely the mistake was. A bare "Mike" is a letter only if it cannot be a name.
    fn mended(&self, value: &str, words: &[Word], takes_bare_word: bool) -> Vec<(Text, f32)> {
        let Some(mend @ Mend { right: Some(right), .. }) = self.mend_in(words, takes_bare_word) else {
            return Vec::new();
        };
        let is_counted = |&(_, heard): &(usize, u8)| mend.counts_digits.is_none_or(|digits| digits == (heard < 10));
        let all = value.char_indices().filter_map(|(at, heard)| Some((at, symbol(heard)?)));
        let mut places: Vec<(usize, u8)> = all.filter(is_counted).collect();
        if let Some(place) = mend.place {
            let index = usize::try_from(place - 1).unwrap_or(places.len().saturating_sub(1));
            places = places.get(index).copied().into_iter().collect();
        }
        places.retain(|&(_, heard)| heard != right && mend.wrong.is_none_or(|wrong| wrong == heard));
        let mended = |(at, heard): (usize, u8)| {
            let is_lower = value[at..].starts_with(char::is_lowercase);
            let written = if is_lower { character(right).to_ascii_lowercase() } else { character(right) };
            let mended = format!("{}{written}{}", &value[..at], &value[at + 1..]);
            (mended.into(), self.chances(Clarity::Plain, heard)[usize::from(right)])
        };
        places.into_iter().map(mended).collect()
    }
}
