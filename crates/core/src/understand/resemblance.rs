//! What can be told of a sentence that is not understood: its telling words, and whether it asks something.

use super::Understander;
use super::words::Familiarity;
use crate::act::Text;

impl Understander {
    /// The stems of its unusual words, sorted.
    pub fn telling_stems(&self, sentence: &str) -> Vec<Text> {
        let words = self.pack.splitter.split(sentence);
        let telling = words.iter().filter(|word| word.familiarity == Familiarity::Unknown);
        let mut stems = Vec::from_iter(telling.map(|word| word.stem.clone()));
        stems.sort();
        stems.dedup();
        stems
    }

    pub fn may_be_question(&self, sentence: &str) -> bool {
        let words = self.pack.splitter.split(sentence);
        let asks = |first| self.pack.cues.questions.holds(first) && !self.pack.wishes.subjects.holds(first);
        sentence.trim_end().ends_with('?') || words.first().is_some_and(asks)
    }

    pub fn is_yes_or_no(&self, attribute: usize) -> bool {
        self.lexicon.truths(attribute).is_some()
    }
}
