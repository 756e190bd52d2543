//! Groups turns into states by k-means over their distinct sparse vectors.

use rand::seq::IndexedRandom;

use super::traces::{Trace, distinct, turns};
use crate::policy::best;
use crate::simulate::Dice;
use crate::task::discovered::{Classifier, Example, Method, Vector};

const RESTARTS: usize = 10;
const MOST_ROUNDS: usize = 100;
/// A smaller distance is none, so that no point becomes a centre twice.
const ROUNDING: f64 = 1e-9;

/// A distinct vector, and its number of turns.
type Point<'a> = (&'a Vector, usize);

#[derive(Clone, PartialEq)]
pub struct Centre {
    /// The share of the state's turns that have each concept.
    pub shares: Vec<f64>,
    /// The distance from a turn with no concept, and what each concept adds to that.
    norm: f64,
    steps: Vec<f64>,
}

impl Centre {
    fn of<'a>(points: impl Iterator<Item = &'a Point<'a>>, weights: &[f64]) -> Option<Self> {
        let (mut shares, mut total) = (vec![0.0; weights.len()], 0.0);
        for &(vector, turns) in points {
            vector.iter().for_each(|&concept| shares[concept] += turns as f64);
            total += turns as f64;
        }
        shares.iter_mut().for_each(|share| *share /= total);
        let norm = shares.iter().zip(weights).map(|(share, weight)| weight * share * share).sum();
        let steps = shares.iter().zip(weights).map(|(share, weight)| weight * (1.0 - 2.0 * share)).collect();
        (total > 0.0).then_some(Self { shares, norm, steps })
    }

    /// Σᵢ wᵢ (xᵢ − cᵢ)², in time that depends on the concepts of x alone.
    fn distance(&self, vector: &Vector) -> f64 {
        let distance = self.norm + vector.iter().map(|&concept| self.steps[concept]).sum::<f64>();
        if distance > ROUNDING { distance } else { 0.0 }
    }
}

/// The discovered states, in the order in which calls tend to reach them.
pub struct States(pub Vec<Centre>);

impl States {
    /// At most `count` states: fewer when the corpus has fewer kinds of turn. Each concept has a weight.
    pub fn find(traces: &[Trace], weights: &[f64], count: usize, dice: &mut Dice) -> Self {
        let points = Vec::from_iter(distinct(traces));
        let attempts = (0..RESTARTS).map(|_| Self::seeded(&points, weights, count, dice).settled(&points, weights));
        let scored = attempts.map(|states| (points.iter().map(|point| states.cost(point)).sum::<f64>(), states));
        scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(Self(Vec::new()), |(_, states)| states.in_order(traces))
    }

    /// A point's part of what k-means minimises. Before there is any centre, every turn is as far as any other.
    fn cost(&self, &(vector, turns): &Point<'_>) -> f64 {
        turns as f64 * self.0.iter().map(|centre| centre.distance(vector)).reduce(f64::min).unwrap_or(1.0)
    }

    /// k-means++: each new centre is a point drawn in proportion to its cost.
    fn seeded(points: &[Point<'_>], weights: &[f64], count: usize, dice: &mut Dice) -> Self {
        let mut states = Self(Vec::new());
        while states.0.len() < count
            && let Ok(point) = points.choose_weighted(dice, |point| states.cost(point))
        {
            states.0.extend(Centre::of([point].into_iter(), weights));
        }
        states
    }

    /// Lloyd's iteration.
    fn settled(mut self, points: &[Point<'_>], weights: &[f64]) -> Self {
        for _ in 0..MOST_ROUNDS {
            let homes = Vec::from_iter(points.iter().map(|(vector, _)| self.of(vector)));
            let members = |state| points.iter().zip(&homes).filter(move |(_, home)| **home == state).map(|pair| pair.0);
            let centres = Vec::from_iter((0..self.0.len()).filter_map(|state| Centre::of(members(state), weights)));
            if std::mem::replace(&mut self.0, centres) == self.0 {
                break;
            }
        }
        self
    }

    fn in_order(self, traces: &[Trace]) -> Self {
        let mut progress = vec![(0.0, 0.0); self.0.len()];
        for trace in traces {
            for (turn, state) in self.path(trace).into_iter().enumerate() {
                progress[state].0 += turn as f64 / trace.turns.len() as f64;
                progress[state].1 += 1.0;
            }
        }
        let mut centres = Vec::from_iter(progress.iter().map(|(sum, turns)| sum / turns).zip(self.0));
        centres.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(centres.into_iter().map(|(_, centre)| centre).collect())
    }

    pub fn of(&self, vector: &Vector) -> usize {
        best(&Vec::from_iter(self.0.iter().map(|centre| -centre.distance(vector))))
    }

    /// The state of each turn of a call.
    pub fn path(&self, trace: &Trace) -> Vec<usize> {
        trace.turns.iter().map(|turn| self.of(&turn.reference)).collect()
    }

    pub fn classifier(&self, method: Method, traces: &[Trace]) -> Classifier {
        let example = |(vector, turns): Point<'_>| Example { vector: vector.clone(), state: self.of(vector), turns };
        Classifier::train(method, distinct(traces).into_iter().map(example).collect())
    }

    /// The share of turns that a classifier puts in the wrong state: from their reference, and from what was heard.
    pub fn errors(&self, classifier: &Classifier, traces: &[Trace]) -> [f64; 2] {
        let (mut classify, mut wrong) = (classifier.remembering(), [0.0; 2]);
        for turn in turns(traces) {
            let state = self.of(&turn.reference);
            wrong[0] += f64::from(classify(&turn.reference) != state);
            wrong[1] += f64::from(classify(&turn.heard[0].0) != state);
        }
        wrong.map(|wrong| wrong / turns(traces).count().max(1) as f64)
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::super::traces::Turn;
    use super::*;

    fn found(count: usize) -> (States, Trace) {
        let turn = |reference| Turn { action: "hello".into(), reference, heard: Vec::new(), words: None };
        let vectors = [vec![6, 7, 8], vec![6, 7], vec![0, 1, 2], vec![0, 1, 2], vec![0, 2], vec![3, 4, 5]];
        let traces = [Trace { turns: vectors.map(turn).into(), success: None }];
        let states = States::find(&traces, &[1.0; 9], count, &mut Dice::seed_from_u64(1));
        let [trace] = traces;
        (states, trace)
    }

    #[test]
    fn like_turns_share_a_state_and_states_are_numbered_as_calls_reach_them() {
        let (states, trace) = found(3);
        assert_eq!(states.path(&trace), [0, 0, 1, 1, 1, 2]);
    }

    #[test]
    fn there_are_no_more_states_than_kinds_of_turn() {
        assert_eq!(found(30).0.0.len(), 5);
    }
}
