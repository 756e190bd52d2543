//! How alike two sentences are: Jaccard's index, the tf-idf cosine and BLEU, each from 0 to 1.

use crate::understand::term::Term;

/// Each measure's share of the blend.
const COSINE: f32 = 0.6;
const JACCARD: f32 = 0.2;
const BLEU: f32 = 0.2;
/// Requests are too short for longer n-grams to match often.
const LONGEST_GRAM: usize = 3;

/// The size of a set of terms: one sentence's, or those that two share.
#[derive(Clone, Copy, Default)]
pub struct Overlap {
    terms: f32,
    /// Σ idf². A term counts once: in one sentence, repeating it adds no meaning.
    mass: f32,
}

impl Overlap {
    pub fn with(self, squared_idf: f32) -> Self {
        Self { terms: self.terms + 1.0, mass: self.mass + squared_idf }
    }

    pub fn jaccard(self, a: Self, b: Self) -> f32 {
        self.terms / (a.terms + b.terms - self.terms)
    }

    pub fn cosine(self, a: Self, b: Self) -> f32 {
        self.mass / (a.mass * b.mass).sqrt()
    }
}

/// The mean n-gram precision. Dividing by the longer sentence stands in for the brevity penalty.
pub fn bleu(sentence: &[Term], example: &[Term]) -> f32 {
    let longer = sentence.len().max(example.len());
    let orders = LONGEST_GRAM.min(longer);
    let mut matched = [0_usize; LONGEST_GRAM];
    for start in 0..sentence.len() {
        let run = |from: usize| {
            sentence[start..].iter().zip(&example[from..]).take(orders).take_while(|(a, b)| a == b).count()
        };
        let longest = (0..example.len()).filter(|&from| example[from] == sentence[start]).map(run).max();
        matched[..longest.unwrap_or(0)].iter_mut().for_each(|count| *count += 1);
    }
    (0..orders).map(|n| matched[n] as f32 / (longer - n) as f32).sum::<f32>() / orders as f32
}

pub fn blend(cosine: f32, jaccard: f32, bleu: f32) -> f32 {
    (COSINE * cosine + JACCARD * jaccard + BLEU * bleu).min(1.0)
}

/// The cosine below which no blend reaches `threshold`.
pub fn least_cosine(threshold: f32) -> f32 {
    ((threshold - JACCARD - BLEU) / COSINE).max(0.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bleu_is_the_mean_precision_of_words_pairs_and_triples() {
        let (sentence, example) = (["a", "b", "c", "d"].map(Term::of), ["a", "b", "d"].map(Term::of));
        assert_eq!(bleu(&sentence, &sentence), 1.0);
        assert!((bleu(&sentence, &example) - (3.0 / 4.0 + 1.0 / 3.0) / 3.0).abs() < 1e-6);
    }
}
