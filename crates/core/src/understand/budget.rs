//! Bounds the work on one N-best list, however long its sentences are.

use super::Understander;
use super::words::MOST_WORDS;

/// The likeliest sentences are read until they come to this many words.
const MOST_WORDS_A_LIST: usize = 3 * MOST_WORDS;

impl Understander {
    /// The sentences that will be read. The weight of the rest is shared among them.
    pub fn affordable<'a>(&self, sentences: impl IntoIterator<Item = (&'a str, f32)>) -> Vec<(&'a str, f32)> {
        let mut sentences = Vec::from_iter(sentences);
        // A word and the gap after it take two bytes.
        if sentences.iter().map(|(text, _)| text.len() + 1).sum::<usize>() <= 2 * MOST_WORDS_A_LIST {
            return sentences;
        }
        let mut words = 0;
        keep_likeliest(&mut sentences, |text| {
            if words <= MOST_WORDS_A_LIST {
                words += self.pack.splitter.pieces(text).take(MOST_WORDS).count();
            }
            words <= MOST_WORDS_A_LIST
        });
        sentences
    }
}

/// Keeps the sentences that `fits` takes, asked from the likeliest down, and shares the weight of the rest among them.
pub fn keep_likeliest(sentences: &mut Vec<(&str, f32)>, mut fits: impl FnMut(&str) -> bool) {
    let weight = |sentences: &[(&str, f32)]| sentences.iter().map(|(_, weight)| weight).sum::<f32>();
    let total = weight(sentences);
    sentences.sort_by(|a, b| b.1.total_cmp(&a.1));
    sentences.retain(|(text, _)| fits(text));
    let scale = total / weight(sentences).max(f32::MIN_POSITIVE);
    sentences.iter_mut().for_each(|(_, weight)| *weight *= scale);
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_long_list_is_cut_to_its_likeliest_sentences_and_keeps_its_weight() {
        let understander = crate::testing::bundled("appointments").manager.understander;
        let long = "1,".repeat(10) + &"one ".repeat(200);
        let kept = understander.affordable((1..=100).map(|rank| (long.as_str(), rank as f32 / 5050.0)));
        assert_eq!(kept.len(), 3);
        assert!(kept[0].1 > kept[2].1 && (kept.iter().map(|(_, weight)| weight).sum::<f32>() - 1.0).abs() < 1e-4);
        assert_eq!(understander.affordable([("a table for two please", 0.01); 50]).len(), 50);
    }
}
