//! Mends one character of a value that was read back: "no, P for Papa", "the last digit is 4", "D, not T".

use super::sounds::{Clarity, Sounds};
use crate::act::Text;
use crate::domain::shape::{character, symbol};
use crate::understand::words::{Familiarity, Word};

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

impl Sounds {
    fn mend_in(&self, mut words: &[Word]) -> Option<Mend> {
        let mut mend = Mend::default();
        let mut is_negated = false;
        let mut is_spelt_out = false;
        while let [word, rest @ ..] = words {
            words = rest;
            let example = self.by_example(word, rest);
            let alone = || Some(if word.is_numeric() { &word.stem } else { &word.text }.parse().ok()).flatten();
            let said = example.map(|(said, _)| said).or_else(|| self.sure.get(&word.text).copied());
            is_spelt_out |= said.is_some();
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
                let is_pronoun = word.stem == "1" && !word.is_in_figures() && mend.place.is_some() && goes_on;
                let part = if std::mem::take(&mut is_negated) { &mut mend.wrong } else { &mut mend.right };
                if !is_pronoun && part.replace(said).is_some() {
                    return None;
                }
            } else if word.is_numeric() {
                return None;
            }
        }
        (is_spelt_out || mend.place.is_some() || mend.wrong.is_some()).then_some(mend)
    }

    /// What `value` may become, each with how likely the mistake was.
    pub fn mended(&self, value: &str, words: &[Word]) -> Vec<(Text, f32)> {
        let Some(mend @ Mend { right: Some(right), .. }) = self.mend_in(words) else { return Vec::new() };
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
