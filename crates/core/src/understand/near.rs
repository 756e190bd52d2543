//! Finds the known word that a misspelt or misheard one is nearest to, without a scan.

use super::term::Term;
use super::words::LONGEST_WORD;
use crate::act::Text;

/// Among shorter words, one slip too often makes another word.
const SHORTEST: usize = 5;
/// From this length a word may be two slips away, or have a wrong first letter.
const LONG: usize = 8;

/// Two words a slip apart are equal once each has lost at most one letter, so those remainders are indexed.
#[derive(Default)]
pub struct NearMisses {
    /// In order.
    words: Vec<Text>,
    /// A short hash of each remainder and the index of its word, in order: 8 bytes each, as there may be millions.
    remainders: Vec<(u32, u32)>,
}

fn is_correctable(word: &str) -> bool {
    (SHORTEST..=LONGEST_WORD).contains(&word.len()) && word.chars().all(char::is_alphabetic)
}

/// The word itself, and the word without each of its letters.
fn remainders(word: &str) -> impl Iterator<Item = u32> {
    let shorter = word.char_indices().map(|(at, letter)| Term::of(&word[..at]).and(&word[at + letter.len_utf8()..]));
    shorter.chain([Term::of(word)]).map(Term::short)
}

impl NearMisses {
    pub fn new(mut words: Vec<Text>) -> Self {
        words.retain(|word| is_correctable(word));
        words.sort_unstable();
        words.dedup();
        let of_word = |(id, word)| remainders(word).map(move |remainder| (remainder, id));
        let mut remainders: Vec<(u32, u32)> = (0..).zip(words.iter().map(Text::as_str)).flat_map(of_word).collect();
        remainders.sort_unstable_by_key(|&(remainder, _)| remainder);
        Self { words, remainders }
    }

    /// The word that was probably meant, unless `word` is itself known.
    pub fn correct(&self, word: &Text) -> Option<&Text> {
        if !is_correctable(word) || self.words.binary_search(word).is_ok() {
            return None;
        }
        let holders = |remainder: u32| {
            let from = self.remainders.partition_point(|entry| entry.0 < remainder);
            self.remainders[from..].iter().take_while(move |entry| entry.0 == remainder)
        };
        let is_near = |(slips, known): &(usize, &Text)| match word.len() {
            LONG.. => *slips <= 2,
            _ => *slips == 1 && known.chars().next() == word.chars().next(),
        };
        let candidates = remainders(word).flat_map(holders).map(|&(_, id)| &self.words[id as usize]);
        candidates.map(|known| (strsim::osa_distance(word, known), known)).filter(is_near).min().map(|(_, known)| known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_corrected_and_another_word_is_not() {
        let near = NearMisses::new(["italian", "south", "indonesian"].map(Text::from).into());
        let correct = |word: &str| near.correct(&word.into());
        for (heard, meant) in [("itallian", "italian"), ("italain", "italian"), ("endonesian", "indonesian")] {
            assert_eq!(correct(heard).unwrap(), meant);
        }
        assert_eq!((correct("mouth"), correct("south")), (None, None));
    }
}
