//! The engine: from a sentence to the formal expressions of the examples most like it, after Letard.
//!
//! Its users abstract a sentence's parameters into placeholder terms and say how to fill them back in.

mod similarity;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::term::Term;
use similarity::Overlap;

/// Every example with the same terms, and the expressions that they were paired with.
struct Pattern<E> {
    terms: Box<[Term]>,
    associations: SmallVec<(E, f32), 1>,
}

/// The patterns that hold one term.
#[derive(Default)]
struct Posting {
    squared_idf: f32,
    patterns: Vec<u32>,
}

/// How widely to look, and when to keep silent.
pub struct Search {
    /// How many of the nearest patterns vote.
    pub neighbours: usize,
    /// A pattern less similar than this, once the fit of its parameters is counted, has no vote.
    pub threshold: f32,
    /// A vote is the similarity to this power: the higher, the more the nearest pattern decides alone.
    pub sharpness: i32,
}

/// An expression with its parameters filled in.
pub struct Ranked<T> {
    pub expression: T,
    /// That of the nearest example that gives it, from 0 to 1.
    pub similarity: f32,
    pub votes: f32,
}

pub struct Engine<E> {
    patterns: Vec<Pattern<E>>,
    /// Every prefix of every pattern, and the pattern that ends there, if one does.
    prefixes: HashMap<Term, Option<u32>>,
    postings: HashMap<Term, Posting>,
    /// For each pattern, its distinct terms and the squared length of its tf-idf vector.
    sizes: Vec<Overlap>,
}

fn distinct(terms: &[Term]) -> SmallVec<Term, 32> {
    let mut terms = SmallVec::from(terms);
    terms.sort_unstable();
    terms.dedup();
    terms
}

/// What a faint term's squared idf is scaled by.
const FAINT: f32 = 0.2;

fn squared_idf(term: Term, patterns: usize, holders: usize) -> f32 {
    (if term.is_faint() { FAINT } else { 1.0 }) * (1.0 + (patterns as f32 + 1.0) / (holders as f32 + 1.0)).ln().powi(2)
}

impl<E: PartialEq> Engine<E> {
    /// Indexes examples: terms, an expression, and the weight of that association. Repeats add up.
    pub fn new(examples: impl IntoIterator<Item = (Vec<Term>, E, f32)>) -> Self {
        let mut patterns: Vec<Pattern<E>> = Vec::new();
        let mut prefixes: HashMap<Term, Option<u32>> = HashMap::default();
        for (terms, expression, weight) in examples.into_iter().filter(|(terms, ..)| !terms.is_empty()) {
            let key = terms.iter().fold(Term::EMPTY, |prefix, &term| {
                prefixes.entry(prefix).or_default();
                prefix.then(term)
            });
            let id = *prefixes.entry(key).or_default().get_or_insert_with(|| {
                patterns.push(Pattern { terms: terms.into(), associations: SmallVec::new() });
                patterns.len() as u32 - 1
            });
            let associations = &mut patterns[id as usize].associations;
            match associations.iter_mut().find(|(known, _)| *known == expression) {
                Some((_, total)) => *total += weight,
                None => associations.push((expression, weight)),
            }
        }

        let mut postings: HashMap<Term, Posting> = HashMap::default();
        for (id, pattern) in (0..).zip(&patterns) {
            for term in distinct(&pattern.terms) {
                postings.entry(term).or_default().patterns.push(id);
            }
        }
        for (&term, posting) in &mut postings {
            posting.squared_idf = squared_idf(term, patterns.len(), posting.patterns.len());
        }
        let size = |pattern: &Pattern<E>| {
            distinct(&pattern.terms).iter().fold(Overlap::default(), |sum, term| sum.with(postings[term].squared_idf))
        };
        Self { sizes: patterns.iter().map(size).collect(), patterns, prefixes, postings }
    }
}

impl<E> Engine<E> {
    /// The examples that `terms` begin with, shortest first, each as its length and its associations.
    pub fn openings(&self, terms: impl IntoIterator<Item = Term>) -> impl Iterator<Item = (usize, &[(E, f32)])> {
        let mut prefix = Term::EMPTY;
        let ends = terms.into_iter().map_while(move |term| {
            prefix = prefix.then(term);
            self.prefixes.get(&prefix)
        });
        ends.flatten().map(|&id| &self.patterns[id as usize]).map(|found| (found.terms.len(), &*found.associations))
    }

    /// The associations of the examples with just these terms.
    pub fn exact(&self, terms: &[Term]) -> &[(E, f32)] {
        let whole = self.openings(terms.iter().copied()).find(|&(length, _)| length == terms.len());
        whole.map_or(&[], |(_, associations)| associations)
    }

    /// The patterns nearest by tf-idf, each with its similarity by all the measures.
    fn neighbours(&self, terms: &[Term], search: &Search) -> Vec<(u32, f32)> {
        let mut shared = vec![Overlap::default(); self.patterns.len()];
        let mut size = Overlap::default();
        for term in distinct(terms) {
            let posting = self.postings.get(&term);
            let weight =
                posting.map_or_else(|| squared_idf(term, self.patterns.len(), 1), |posting| posting.squared_idf);
            size = size.with(weight);
            for &id in posting.iter().flat_map(|posting| &posting.patterns) {
                shared[id as usize] = shared[id as usize].with(weight);
            }
        }
        let floor = similarity::least_cosine(search.threshold);
        let cosines = shared.iter().zip(&self.sizes).map(|(shared, &other)| shared.cosine(size, other));
        let mut nearest: Vec<(u32, f32)> = (0..).zip(cosines).filter(|&(_, cosine)| cosine > floor).collect();
        let nearer = |a: &(u32, f32), b: &(u32, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        if nearest.len() > search.neighbours {
            nearest.select_nth_unstable_by(search.neighbours, nearer);
            nearest.truncate(search.neighbours);
        }
        for (id, score) in &mut nearest {
            let id = *id as usize;
            let jaccard = shared[id].jaccard(size, self.sizes[id]);
            *score = similarity::blend(*score, jaccard, similarity::bleu(terms, &self.patterns[id].terms));
        }
        nearest.retain(|&(_, similarity)| similarity >= search.threshold);
        nearest.sort_unstable_by(nearer);
        nearest
    }

    /// The expressions that the nearest examples vote for, best first; none if nothing is near enough.
    ///
    /// `fill` puts the sentence's parameters into an expression and says how well they fit, from 0 to 1.
    pub fn rank<T: PartialEq>(
        &self,
        terms: &[Term],
        search: &Search,
        mut fill: impl FnMut(&E) -> Option<(T, f32)>,
    ) -> Vec<Ranked<T>> {
        let mut ranked: Vec<Ranked<T>> = Vec::new();
        for (id, similarity) in self.neighbours(terms, search) {
            let associations = &self.patterns[id as usize].associations;
            // A pattern has one vote at most, however often it was seen, and less if it tends to fail.
            let total = associations.iter().map(|(_, weight)| weight).sum::<f32>().max(1.0);
            for (abstracted, weight) in associations.iter().filter(|(_, weight)| *weight > 0.0) {
                let filled = fill(abstracted).filter(|(_, fit)| similarity * fit >= search.threshold);
                let Some((expression, fit)) = filled else { continue };
                let similarity = similarity * fit;
                let votes = similarity.powi(search.sharpness) * weight / total;
                match ranked.iter_mut().find(|known| known.expression == expression) {
                    Some(known) => {
                        known.votes += votes;
                        known.similarity = known.similarity.max(similarity);
                    }
                    None => ranked.push(Ranked { expression, similarity, votes }),
                }
            }
        }
        ranked.sort_by(|a, b| b.votes.total_cmp(&a.votes));
        ranked
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn terms(sentence: &str) -> Vec<Term> {
        sentence.split(' ').map(Term::of).collect()
    }

    fn ranked(examples: &[(&str, char, f32)], sentence: &str) -> String {
        let engine = Engine::new(examples.iter().map(|&(text, expression, weight)| (terms(text), expression, weight)));
        let search = Search { neighbours: 5, threshold: 0.3, sharpness: 4 };
        engine.rank(&terms(sentence), &search, |&found| Some((found, 1.0))).iter().map(|one| one.expression).collect()
    }

    #[test]
    fn the_nearest_example_comes_first_and_a_far_one_not_at_all() {
        let examples = [("open the door", 'a', 1.0), ("open the red window", 'b', 1.0), ("go home", 'c', 1.0)];
        assert!(ranked(&examples, "open the window").starts_with('b'));
        assert_eq!(ranked(&examples, "sing us the song"), "");
    }

    #[test]
    fn the_more_successful_association_wins() {
        assert_eq!(ranked(&[("go home", 'a', 0.2), ("go home", 'b', 0.7), ("go home", 'c', 0.0)], "go home"), "ba");
    }

    #[test]
    fn word_order_separates_examples_with_the_same_words() {
        assert_eq!(ranked(&[("copy a to b", 'a', 1.0), ("copy b to a", 'b', 1.0)], "copy b to a"), "ba");
    }
}
