//! Linear support vector machines, one for each pair of states, trained by coordinate descent on the dual.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::classifier::Example;
use super::concepts::Vector;

/// C, the cost of one turn on the wrong side of the margin.
const COST: f32 = 1.0;
const MOST_PASSES: usize = 200;
const PRECISION: f32 = 1e-3;

#[derive(Debug, Serialize, Deserialize)]
pub struct Svm {
    /// The state on the positive side, and the other.
    pub states: [usize; 2],
    weights: Vec<f32>,
    bias: f32,
}

impl Svm {
    pub fn for_each_pair(examples: &[Example]) -> Vec<Self> {
        let states = BTreeSet::from_iter(examples.iter().map(|example| example.state));
        let pairs = states.iter().flat_map(|&first| states.range(first + 1..).map(move |&second| [first, second]));
        pairs.map(|pair| Self::train(pair, examples)).collect()
    }

    /// Minimises ½‖w‖² + C Σᵢ max(0, 1 − yᵢ w·xᵢ), where w = Σᵢ αᵢ yᵢ xᵢ and the bias is a concept that every turn has.
    fn train(states: [usize; 2], examples: &[Example]) -> Self {
        let examples = Vec::from_iter(examples.iter().filter(|example| states.contains(&example.state)));
        let width = examples.iter().flat_map(|example| &example.vector).max().map_or(0, |last| last + 1);
        let mut machine = Self { states, weights: vec![0.0; width], bias: 0.0 };
        let mut alphas = vec![0.0_f32; examples.len()];
        for _ in 0..MOST_PASSES {
            let mut largest_step = 0.0_f32;
            for (Example { vector, state, turns }, alpha) in examples.iter().zip(&mut alphas) {
                let side = if *state == states[0] { 1.0 } else { -1.0 };
                let gradient = side * machine.score(vector) - 1.0;
                let step = (-gradient / (vector.len() + 1) as f32).clamp(-*alpha, COST * *turns as f32 - *alpha);
                *alpha += step;
                machine.bias += side * step;
                vector.iter().for_each(|&concept| machine.weights[concept] += side * step);
                largest_step = largest_step.max(step.abs());
            }
            if largest_step < PRECISION {
                break;
            }
        }
        machine
    }

    fn score(&self, vector: &Vector) -> f32 {
        self.bias + vector.iter().filter_map(|&concept| self.weights.get(concept)).sum::<f32>()
    }

    pub fn decide(&self, vector: &Vector) -> usize {
        self.states[usize::from(self.score(vector) < 0.0)]
    }
}
