//! Names as they are written down: spelt out letter by letter, and with their capitals.

use super::cues::{Cues, Cursor};
use crate::understand::words::Word;

/// Fewer letters beside a name are initials.
const SHORTEST_SPELLING: usize = 3;
/// How like a word its spelling must be to take its place, by Jaro's measure.
const SAME_WORD: f64 = 0.7;

fn single_letter(word: &Word) -> Option<char> {
    let mut letters = word.text.chars();
    letters.next().filter(|letter| letter.is_alphabetic() && letters.next().is_none())
}

/// "r", "double r", "R as in Romeo" or "Romeo", and whether it was the last of these.
fn letter(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<(String, bool)> {
    let times = cursor.take(&cues.repeats).unwrap_or(1) as usize;
    let Some(letter) = cursor.word(single_letter) else {
        let initial = cursor.word(|word| word.text.chars().next().filter(|_| cues.alphabet.holds(word)))?;
        return Some((initial.to_string().repeat(times), true));
    };
    // The word is heard better than its letter.
    let by_word =
        cursor.attempt(|cursor| cursor.take(&cues.as_in).and_then(|_| cursor.word(|w| w.text.chars().next())));
    Some((by_word.unwrap_or(letter).to_string().repeat(times), false))
}

/// The word that is spelt out next.
pub fn spelt(cursor: &mut Cursor<'_>, cues: &Cues) -> Option<String> {
    let start = cursor.at;
    cursor.attempt(|cursor| {
        let (mut word, mut is_all_names) = (String::new(), true);
        while let Some((letters, is_name)) = cursor.attempt(|cursor| letter(cursor, cues)) {
            word.push_str(&letters);
            is_all_names &= is_name;
        }
        // "Mike" and "Victor Oscar" are people.
        let is_all = cursor.peek().is_none() && !is_all_names && cursor.at > start + 1;
        (word.chars().count() >= SHORTEST_SPELLING || is_all).then_some(word)
    })
}

/// Puts a spelt word in place of the word that it spells, and says whether there was one.
pub fn respell(words: &mut [String], spelt: &str) -> bool {
    let likeness = |word: &&mut String| strsim::jaro(&crate::domain::fold(word), spelt);
    let nearest = words.iter_mut().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.filter(|word| likeness(word) >= SAME_WORD).is_some_and(|word| {
        // Spelling loses accents, so a word that it only bears out stays as it is.
        if crate::domain::fold(word) != spelt {
            *word = capitalised(spelt);
        }
        true
    })
}

/// A name with the caller's own capitals, or with the usual ones if it came with none.
pub fn capitalised(name: &str) -> String {
    if name.contains(char::is_uppercase) {
        return name.to_owned();
    }
    let parts = name.split_inclusive([' ', '-', '\'', '’']).map(str::chars);
    parts.flat_map(|mut part| part.next().into_iter().flat_map(char::to_uppercase).chain(part)).collect()
}
