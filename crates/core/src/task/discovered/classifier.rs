//! Places a new turn in one of the discovered states, by its nearest neighbours or by support vector machines.

use serde::{Deserialize, Serialize};

use super::concepts::Vector;
use super::svm::Svm;
use crate::policy::best;

/// A distinct vector of the corpus.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Example {
    pub vector: Vector,
    pub state: usize,
    /// How many turns had it.
    pub turns: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Neighbours(usize),
    Svm,
}

impl Method {
    /// The rows of the paper's Table 1.
    pub const ALL: [Self; 3] = [Self::Neighbours(1), Self::Neighbours(20), Self::Svm];
}

impl std::fmt::Display for Method {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Neighbours(count) => write!(f, "{count}-nn"),
            Self::Svm => f.write_str("svm"),
        }
    }
}

impl std::str::FromStr for Method {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let neighbours = || name.strip_suffix("-nn")?.parse().ok().filter(|&count| count > 0).map(Self::Neighbours);
        (name == "svm").then_some(Self::Svm).or_else(neighbours).ok_or("expected svm, or K-nn such as 1-nn or 20-nn")
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Classifier {
    Neighbours { count: usize, examples: Vec<Example> },
    Svm(Vec<Svm>),
}

/// The number of concepts that only one of two vectors has.
fn hamming(a: &Vector, b: &Vector) -> usize {
    a.len() + b.len() - 2 * a.iter().filter(|concept| b.contains(concept)).count().min(b.len())
}

impl Classifier {
    pub fn train(method: Method, examples: Vec<Example>) -> Self {
        match method {
            Method::Neighbours(count) => Self::Neighbours { count, examples },
            Method::Svm => Self::Svm(Svm::for_each_pair(&examples)),
        }
    }

    /// The number of states that it can tell apart.
    pub fn states(&self) -> usize {
        let last = match self {
            Self::Neighbours { examples, .. } => examples.iter().map(|example| example.state).max(),
            Self::Svm(machines) => machines.iter().flat_map(|machine| machine.states).max(),
        };
        last.unwrap_or(0).saturating_add(1)
    }

    pub fn classify(&self, vector: &Vector) -> usize {
        let mut votes = vec![0.0; self.states()];
        match self {
            Self::Svm(machines) => machines.iter().for_each(|machine| votes[machine.decide(vector)] += 1.0),
            Self::Neighbours { count, examples } => {
                let mut ranked = Vec::from_iter(examples.iter().map(|one| (hamming(vector, &one.vector), one)));
                ranked.sort_by_key(|&(distance, _)| distance);
                // Binary vectors tie often, and all that tie with the last neighbour vote.
                for ring in ranked.chunk_by(|a, b| a.0 == b.0) {
                    ring.iter().for_each(|(_, example)| votes[example.state] += example.turns as f64);
                    if votes.iter().sum::<f64>() >= *count as f64 {
                        break;
                    }
                }
            }
        }
        best(&votes)
    }

    /// [`Classifier::classify`] for a whole corpus, in which most vectors come again and again.
    pub fn remembering<'a>(&self) -> impl FnMut(&'a Vector) -> usize {
        let mut known = foldhash::HashMap::default();
        move |vector| *known.entry(vector).or_insert_with(|| self.classify(vector))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trained(method: &str) -> Classifier {
        let examples = [(vec![0, 1], 0, 30), (vec![0, 1, 2], 1, 2), (vec![2, 3, 4], 1, 9), (vec![5, 6], 2, 25)];
        let examples = examples.map(|(vector, state, turns)| Example { vector, state, turns });
        Classifier::train(method.parse().unwrap(), examples.into())
    }

    #[test]
    fn every_classifier_places_an_unseen_turn_with_those_like_it() {
        for method in ["1-nn", "5-nn", "svm"] {
            let states = [vec![0], vec![2, 3], vec![5, 6, 9]].map(|vector| trained(method).classify(&vector));
            assert_eq!(states, [0, 1, 2], "{method}");
        }
    }

    #[test]
    fn many_neighbours_outvote_a_rare_turn_that_the_others_keep() {
        assert_eq!(["1-nn", "20-nn", "svm"].map(|method| trained(method).classify(&vec![0, 1, 2])), [1, 0, 1]);
    }
}
