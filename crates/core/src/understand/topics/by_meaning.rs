//! What a sentence's encoding says of each topic.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector, DVectorView};

/// How much of an even spread is added to the spread within topics, which few examples estimate badly.
const SHRINKAGE: f32 = 1.0;

const PASSES: usize = 80;
const MOMENTUM: f32 = 0.9;
/// For each example, up to 1,500 of them. With more, the whole step stays the same.
const RATE: f32 = 0.3;

pub struct ByMeaning {
    /// Encodings by examples.
    examples: DMatrix<f32>,
    topic_of: Vec<u16>,
    /// Plays down the directions in which the examples of one topic differ among themselves.
    whitening: DMatrix<f32>,
    /// Whitened, and of length 1: encodings by topics.
    centres: DMatrix<f32>,
    /// Of a logistic regression: topics by encodings.
    weights: DMatrix<f32>,
}

/// Gradient descent with momentum, stopped early in place of a penalty. A further class has a logit of 0.
fn regress(examples: &DMatrix<f32>, topic_of: &[u16], topic_count: usize) -> DMatrix<f32> {
    let rate = RATE * (1500.0 / topic_of.len() as f32).min(1.0);
    let by_example = examples.transpose();
    let mut weights = DMatrix::zeros(topic_count, examples.nrows());
    let mut step = weights.clone();
    for _ in 0..PASSES {
        let mut errors = &weights * examples;
        for (errors, &topic) in errors.as_mut_slice().chunks_mut(topic_count).zip(topic_of) {
            super::normalise(errors, 0.0);
            errors[usize::from(topic)] -= 1.0;
        }
        step.gemm(-rate, &errors, &by_example, MOMENTUM);
        weights += &step;
    }
    weights
}

impl ByMeaning {
    pub fn fit(encodings: &[Arc<[f32]>], topic_of: Vec<u16>, topic_count: usize) -> Option<Self> {
        let width = encodings.first()?.len();
        let examples = DMatrix::from_fn(width, encodings.len(), |row, column| encodings[column][row]);
        let mut centres = DMatrix::zeros(width, topic_count);
        let mut counts = vec![0.0; topic_count];
        topic_of.iter().for_each(|&topic| counts[usize::from(topic)] += 1.0);
        for (example, &topic) in examples.column_iter().zip(&topic_of) {
            centres.column_mut(topic.into()).axpy(1.0 / counts[usize::from(topic)], &example, 1.0);
        }
        let strays = DMatrix::from_fn(width, topic_of.len(), |row, at| {
            examples[(row, at)] - centres[(row, topic_of[at].into())]
        });
        let mut spread = &strays * strays.transpose();
        // With fewer examples than dimensions, little but the even spread can be trusted.
        let distrust = SHRINKAGE * (width as f32 / topic_of.len() as f32).max(1.0);
        let even = distrust * spread.trace() / width as f32 + 1e-6;
        (0..width).for_each(|at| spread[(at, at)] += even);
        let whitening = spread.cholesky()?.l().solve_lower_triangular(&DMatrix::identity(width, width))?;
        let mut centres = &whitening * centres;
        centres.column_iter_mut().for_each(|mut centre| centre /= centre.norm().max(f32::MIN_POSITIVE));
        Some(Self { weights: regress(&examples, &topic_of, topic_count), examples, topic_of, whitening, centres })
    }

    /// For each topic, the cosine with its centre and with its nearest example, and its logit.
    pub fn signs(&self, encoding: &[f32]) -> [Vec<f32>; 3] {
        let encoding = DVectorView::from(encoding);
        let whitened: DVector<f32> = &self.whitening * encoding;
        let to_centres = self.centres.tr_mul(&whitened) / whitened.norm().max(f32::MIN_POSITIVE);
        let to_examples = self.examples.tr_mul(&encoding).data.into();
        [
            to_centres.data.into(),
            super::best_of_each(to_examples, &self.topic_of, self.centres.ncols()),
            (&self.weights * encoding).data.into(),
        ]
    }
}
