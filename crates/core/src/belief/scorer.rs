//! The small network behind the tracker: it corrects a rule's scores for a few rivals, under one softmax.

use rand::{Rng, RngExt};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

const HIDDEN: usize = 32;
type Layer = [f32; HIDDEN];

pub type Probabilities = SmallVec<f32, 8>;

/// Rivals of which one is true. `S` features describe the occasion and `R` describe each rival.
pub struct Contest<const S: usize, const R: usize> {
    pub shared: [f32; S],
    /// Each rival's features, and its probability by the plain rule.
    pub rivals: SmallVec<([f32; R], f32), 8>,
}

/// One hidden layer of rectified units. With zero output weights it repeats the rule.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Scorer {
    /// A row for each shared feature, each rival feature, then the biases and the output weights.
    rows: Vec<Layer>,
}

fn add_rows(sum: &mut Layer, rows: &[Layer], features: &[f32]) {
    for (row, &feature) in rows.iter().zip(features).filter(|(_, feature)| **feature != 0.0) {
        sum.iter_mut().zip(row).for_each(|(unit, weight)| *unit += weight * feature);
    }
}

fn spread_over_rows(rows: &mut [Layer], features: &[f32], slopes: &Layer) {
    for (row, &feature) in rows.iter_mut().zip(features).filter(|(_, feature)| **feature != 0.0) {
        row.iter_mut().zip(slopes).for_each(|(weight, slope)| *weight += slope * feature);
    }
}

impl Scorer {
    pub fn untrained(features: usize, rng: &mut impl Rng) -> Self {
        let mut rows: Vec<Layer> =
            (0..features).map(|_| std::array::from_fn(|_| rng.random_range(-0.3..0.3))).collect();
        rows.extend([[0.0; HIDDEN]; 2]);
        Self { rows }
    }

    pub fn fits(&self, features: usize) -> bool {
        self.rows.len() == features + 2 && self.rows.as_flattened().iter().all(|weight| weight.abs() < 1e3)
    }

    fn hidden<'a, const S: usize, const R: usize>(&'a self, contest: &'a Contest<S, R>) -> impl Iterator<Item = Layer> {
        let mut shared = self.rows[S + R];
        add_rows(&mut shared, &self.rows, &contest.shared);
        contest.rivals.iter().map(move |(features, _)| {
            let mut units = shared;
            add_rows(&mut units, &self.rows[S..], features);
            units.map(|unit| unit.max(0.0))
        })
    }

    pub fn judge<const S: usize, const R: usize>(&self, contest: &Contest<S, R>) -> Probabilities {
        let output = &self.rows[S + R + 1];
        let correction = |units: Layer| {
            // Eight partial sums, so that the compiler may use vector instructions.
            let lanes: [f32; 8] =
                std::array::from_fn(|lane| (lane..HIDDEN).step_by(8).map(|unit| units[unit] * output[unit]).sum());
            lanes.iter().sum::<f32>().clamp(-30.0, 30.0)
        };
        let weigh = |(units, (_, by_rule)): (Layer, &([f32; R], f32))| by_rule * correction(units).exp();
        let mut weights: Probabilities = self.hidden(contest).zip(&contest.rivals).map(weigh).collect();
        let total: f32 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        weights
    }
}

/// Fits a scorer by cross-entropy, with Adam (Kingma and Ba, 2015).
pub struct Trainer {
    gradient: Vec<Layer>,
    mean: Vec<Layer>,
    square: Vec<Layer>,
    steps: i32,
}

impl Trainer {
    pub fn new(scorer: &Scorer) -> Self {
        let zeros = vec![[0.0; HIDDEN]; scorer.rows.len()];
        Self { gradient: zeros.clone(), mean: zeros.clone(), square: zeros, steps: 0 }
    }

    /// Adds one contest's gradient, and returns its loss.
    pub fn see<const S: usize, const R: usize>(
        &mut self,
        scorer: &Scorer,
        contest: &Contest<S, R>,
        winner: usize,
    ) -> f32 {
        let probabilities = scorer.judge(contest);
        let output = &scorer.rows[S + R + 1];
        let mut shared_slopes = [0.0; HIDDEN];
        for (rival, units) in scorer.hidden(contest).enumerate() {
            let error = probabilities[rival] - f32::from(rival == winner);
            let slopes: Layer = std::array::from_fn(|unit| if units[unit] > 0.0 { error * output[unit] } else { 0.0 });
            spread_over_rows(&mut self.gradient[S..], &contest.rivals[rival].0, &slopes);
            spread_over_rows(&mut self.gradient[S + R + 1..], &[error], &units);
            add_rows(&mut shared_slopes, &[slopes], &[1.0]);
        }
        spread_over_rows(&mut self.gradient, &contest.shared, &shared_slopes);
        spread_over_rows(&mut self.gradient[S + R..], &[1.0], &shared_slopes);
        -probabilities[winner].max(1e-9).ln()
    }

    /// Steps along the gradient so far, and a little way back toward `anchor`.
    pub fn step(&mut self, scorer: &mut Scorer, anchor: &Scorer, rate: f32, pull: f32) {
        self.steps += 1;
        let (mean_share, square_share) = (1.0 - 0.9_f32.powi(self.steps), 1.0 - 0.999_f32.powi(self.steps));
        let moments = self.mean.as_flattened_mut().iter_mut().zip(self.square.as_flattened_mut());
        let weights = scorer.rows.as_flattened_mut().iter_mut().zip(anchor.rows.as_flattened());
        for ((gradient, (mean, square)), (weight, anchor)) in
            self.gradient.as_flattened_mut().iter_mut().zip(moments).zip(weights)
        {
            let gradient = std::mem::take(gradient);
            *mean += 0.1 * (gradient - *mean);
            *square += 0.001 * (gradient * gradient - *square);
            *weight -=
                rate * (*mean / mean_share / ((*square / square_share).sqrt() + 1e-6) + pull * (*weight - anchor));
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::ChaCha8Rng;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let mut scorer = Scorer::untrained(3, &mut ChaCha8Rng::seed_from_u64(1));
        scorer.rows[4] = scorer.rows[0];
        let contest = Contest { shared: [0.7], rivals: [([1.0, 0.2], 0.3), ([-0.5, 0.9], 0.7)].into_iter().collect() };
        let mut trainer = Trainer::new(&scorer);
        let loss = trainer.see(&scorer, &contest, 0);
        for (row, unit) in (0..5).flat_map(|row| (0..8).map(move |unit| (row, unit))) {
            let mut nudged = scorer.clone();
            nudged.rows[row][unit] += 1e-3;
            let slope = (Trainer::new(&nudged).see(&nudged, &contest, 0) - loss) / 1e-3;
            assert!((slope - trainer.gradient[row][unit]).abs() < 2e-3, "row {row}, unit {unit}");
        }
    }
}
