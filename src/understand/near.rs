//! Finds the known word that a misspelt or misheard one is nearest to, without a scan.

use foldhash::HashMap;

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
    words: Vec<Text>,
    remainders: HashMap<Term, u32>,
}

fn is_correctable(word: &str) -> bool {
    (SHORTEST..=LONGEST_WORD).contains(&word.len()) && word.chars().all(char::is_alphabetic)
}

fn remainders(word: &str) -> impl Iterator<Item = Term> {
    word.char_indices().map(|(at, letter)| Term::of(&word[..at]).and(&word[at + letter.len_utf8()..]))
}

impl NearMisses {
    pub fn add(&mut self, word: &str) {
        if !is_correctable(word) || self.holds(word) {
            return;
        }
        let id = self.words.len() as u32;
        self.words.push(word.into());
        self.remainders.insert(Term::of(word), id);
        for remainder in remainders(word) {
            self.remainders.entry(remainder).or_insert(id);
        }
    }

    fn holds(&self, word: &str) -> bool {
        self.remainders.get(&Term::of(word)).is_some_and(|&id| self.words[id as usize] == word)
    }

    /// The word that was probably meant, unless `word` is itself known.
    pub fn correct(&self, word: &str) -> Option<&Text> {
        if !is_correctable(word) || self.holds(word) {
            return None;
        }
        let ids = remainders(word).chain([Term::of(word)]).filter_map(|remainder| self.remainders.get(&remainder));
        ids.map(|&id| &self.words[id as usize])
            .map(|known| (strsim::osa_distance(word, known), known))
            .filter(|(slips, known)| word.len() >= LONG || (*slips == 1 && known.chars().next() == word.chars().next()))
            .min()
            .map(|(_, known)| known)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_is_corrected_and_another_word_is_not() {
        let mut near = NearMisses::default();
        ["italian", "south", "indonesian"].iter().for_each(|word| near.add(word));
        for (heard, meant) in [("itallian", "italian"), ("italain", "italian"), ("endonesian", "indonesian")] {
            assert_eq!(near.correct(heard).unwrap(), meant);
        }
        assert_eq!((near.correct("mouth"), near.correct("south")), (None, None));
    }
}
