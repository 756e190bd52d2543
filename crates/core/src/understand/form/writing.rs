//! Writes down the words of a name, an address or free text as the field's value.

use std::ops::Range;

use super::cues::Cursor;
use super::spelling::{capitalised, respell, spelt};
use super::{Hearing, Target};
use crate::act::Text;
use crate::domain::FieldType;
use crate::understand::mention::{Mention, Role};
use crate::understand::words::{Word, written};

impl Hearing<'_> {
    pub(super) fn mention(&self, target: Target<'_>, words: Range<usize>) -> Option<Mention> {
        let value = match target.field.kind {
            FieldType::Name => self.name(target, words.clone()),
            _ => self.text(target, &self.words[words.clone()])?,
        };
        let value: Text = target.field.canonical(&value)?;
        Some(Mention::new(words, Role::Value, target.attribute, Some(value)))
    }

    fn text(&self, target: Target<'_>, words: &[Word]) -> Option<String> {
        let (first, last) = words.first().zip(words.last())?;
        if words.len() > 2 && words.iter().all(|word| word.stem.chars().count() == 1) {
            // A code, spelt out.
            return Some(words.iter().flat_map(|word| word.stem.chars()).flat_map(char::to_uppercase).collect());
        }
        let is_spoken_number = |word: &&Word| !word.is_in_figures() && word.stem.parse::<u32>().is_ok();
        let house_number = words.iter().take_while(is_spoken_number).filter(|_| self.is_address(target));
        let (figures, start) = house_number
            .fold((String::new(), first.span.start), |(figures, _), word| (figures + &word.stem, word.span.end));
        Some(figures + &self.sentence[start..last.span.end])
    }

    /// A name, with any part that is spelt out in place of the part that it spells.
    fn name(&self, target: Target<'_>, words: Range<usize>) -> String {
        let mut cursor = Cursor { words: &self.words[..words.end], at: words.start };
        let mut parts: Vec<String> = Vec::new();
        let mut plain = cursor.at..cursor.at;
        loop {
            let is_cued = cursor.skip(&self.cues.spelt) | cursor.skip(&self.cues.space);
            let letters = spelt(&mut cursor, self.cues);
            if letters.is_none() && !is_cued && cursor.word(Some).is_some() {
                plain.end = cursor.at;
                continue;
            }
            let said = capitalised(written(self.sentence, &self.words[self.trimmed(plain)]));
            parts.extend(said.split([' ', ',']).filter(|part| !part.is_empty()).map(String::from));
            if let Some(letters) = letters.filter(|letters| !respell(&mut parts, letters)) {
                // Alone, it may spell a part of the name that was just read back.
                let read_back = self.said_value(target).filter(|_| parts.is_empty()).unwrap_or_default();
                let mut known: Vec<String> = read_back.split_whitespace().map(String::from).collect();
                parts.extend(if respell(&mut known, &letters) { known } else { vec![capitalised(&letters)] });
            }
            if cursor.peek().is_none() {
                return parts.join(" ");
            }
            plain = cursor.at..cursor.at;
        }
    }
}
