//! GP-SARSA with a sparse dictionary (Engel, Mannor and Meir, 2005; thesis, equations 3.31 to 3.36).
//!
//! The model is R = HQ + N with N ~ N(0, σ²HHᵀ). Over a finished dialogue H can be inverted, which makes
//! it a regression on the returns with white noise. The kernel is Gaussian over the features and zero
//! between kinds of act, so each kind has a process of its own.

use std::sync::Arc;

use serde::Deserialize;

use super::{Episode, Learner, Refusal, Update, range};
use crate::policy::{
    Appraisal, Choices, Features, Layout, Occasion, Parameters, Policy, Root, are_sound, dot, triangle,
};

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GpSettings {
    /// γ
    #[serde(deserialize_with = "range::share")]
    pub discount: f64,
    /// σ², the variance of a return about the true value, where success is worth 20.
    #[serde(deserialize_with = "range::positive")]
    pub noise: f64,
    /// The kernel's length scale.
    #[serde(deserialize_with = "range::positive")]
    pub length: f64,
    /// ν: a point joins the dictionary when more than this share of its variance is new.
    #[serde(deserialize_with = "range::share")]
    pub novelty: f64,
    /// The most points for each kind of act, which bounds the cost of a turn.
    #[serde(deserialize_with = "range::count::<500, _>")]
    pub dictionary: usize,
}

impl Default for GpSettings {
    fn default() -> Self {
        Self { discount: 0.99, noise: 25.0, length: 1.5, novelty: 0.1, dictionary: 64 }
    }
}

/// Below this novelty a point is taken for one that the dictionary has, whose kernel matrix it would make singular.
const LEAST_NOVELTY: f64 = 1e-6;

/// One kind's process, as Q(x) = z(x)ᵀw. Here z = C⁻¹k(x), and CCᵀ is the dictionary's kernel matrix,
/// so that the weights w are independent under the prior and a new point just adds one.
#[derive(Clone, Default)]
struct Process {
    dimensions: usize,
    points: Vec<Vec<f64>>,
    /// The rows of C.
    basis: Vec<Vec<f64>>,
    weights: Root,
}

/// A point as the dictionary sees it.
struct Place {
    point: Vec<f64>,
    /// z
    coordinates: Vec<f64>,
    /// k(x,x) − zᵀz, the share of its variance that the dictionary cannot express.
    novelty: f64,
}

impl Process {
    fn place(&self, point: impl IntoIterator<Item = f64>, length: f64) -> Place {
        let point: Vec<f64> = point.into_iter().chain(std::iter::repeat(0.0)).take(self.dimensions).collect();
        let mut coordinates = Vec::with_capacity(self.points.len() + 1);
        for (known, row) in self.points.iter().zip(&self.basis) {
            let distance: f64 = known.iter().zip(&point).map(|(a, b)| (a - b).powi(2)).sum();
            let kernel = (-distance / (2.0 * length * length)).exp();
            coordinates.push((kernel - dot(row, &coordinates)) / row[coordinates.len()]);
        }
        Place { novelty: (1.0 - dot(&coordinates, &coordinates)).max(0.0), point, coordinates }
    }

    fn admit(&mut self, place: &mut Place) {
        place.coordinates.push(std::mem::take(&mut place.novelty).sqrt());
        self.points.push(place.point.clone());
        self.basis.push(place.coordinates.clone());
    }

    fn slopes(&self, place: &Place) -> Vec<f64> {
        self.weights.project(place.coordinates.iter().copied().enumerate())
    }

    /// Its size, its points, and its weights' mean and factor.
    fn save(&self) -> Vec<f64> {
        [&[self.points.len() as f64][..], &self.points.concat(), &self.weights.mean, self.weights.factor()].concat()
    }

    /// Reads what `save` wrote from the front of `numbers`.
    fn restored(&self, numbers: &mut &[f64], settings: GpSettings) -> Option<Self> {
        let size = Some(*numbers.split_off_first()? as usize).filter(|&size| size <= settings.dictionary)?;
        let mut process = Self { dimensions: self.dimensions, ..Self::default() };
        for _ in 0..size {
            let point = numbers.split_off(..self.dimensions).filter(|point| are_sound(point))?;
            let place = process.place(point.iter().copied(), settings.length);
            process.admit(&mut Some(place).filter(|place| place.novelty > LEAST_NOVELTY)?);
        }
        let weights = Root::from_parts(numbers.split_off(..size)?, numbers.split_off(..triangle(size))?).ok()?;
        Some(Self { weights, ..process })
    }
}

#[derive(Clone)]
pub struct GpSarsa {
    /// The prior's mean is the linear function with these weights.
    trend: Arc<[f64]>,
    /// The prior's variance.
    variance: f64,
    processes: Vec<Process>,
    settings: GpSettings,
}

impl GpSarsa {
    pub fn new(layout: &Layout, trend: &[f64], variance: f64, settings: GpSettings) -> Self {
        let blank = |(_, width): &(_, usize)| Process { dimensions: layout.common + width, ..Process::default() };
        Self { trend: trend.into(), variance, processes: layout.kinds.iter().map(blank).collect(), settings }
    }

    fn place(&self, features: Features<'_>) -> Place {
        let point = features.common.iter().chain(features.own).map(|&feature| f64::from(feature));
        self.processes[features.kind].place(point, self.settings.length)
    }

    fn value(&self, features: Features<'_>, place: &Place) -> f64 {
        features.dot(&self.trend) + dot(&place.coordinates, &self.processes[features.kind].weights.mean)
    }

    fn observe(&mut self, features: Features<'_>, target: f64, update: &mut Update) -> Result<(), Refusal> {
        let mut place = self.place(features);
        let innovation = target - self.value(features, &place);
        let process = &mut self.processes[features.kind];
        if place.novelty > self.settings.novelty.max(LEAST_NOVELTY) && process.points.len() < self.settings.dictionary {
            process.admit(&mut place);
            process.weights.grow(self.variance);
        }
        let slopes = process.slopes(&place);
        update.note(innovation, dot(&slopes, &slopes))?;
        process.weights.correct(&slopes, self.settings.noise, innovation);
        Ok(())
    }
}

impl Policy for GpSarsa {
    fn appraise(&self, choices: &Choices, _: Occasion) -> Appraisal {
        Appraisal::greedy(choices.iter().map(|features| self.value(features, &self.place(features))).collect())
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        let features = choices.get(candidate);
        let place = self.place(features);
        let slopes = self.processes[features.kind].slopes(&place);
        (self.variance * place.novelty + dot(&slopes, &slopes)).sqrt()
    }
}

impl Learner for GpSarsa {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        let (mut draft, mut update, mut later_return) = (self.clone(), Update::default(), 0.0);
        for (step, reward, _) in episode.backwards(self.settings.discount) {
            later_return = reward + self.settings.discount * later_return;
            if let Some(taken) = step.taken() {
                draft.observe(taken, later_return, &mut update)?;
            }
        }
        *self = draft;
        Ok(update)
    }

    /// The trend and the kernel's length are saved too, since the weights mean nothing without them.
    fn parameters(&self) -> Parameters {
        let extra = [self.settings.length].into_iter().chain(self.processes.iter().flat_map(Process::save)).collect();
        Parameters { mean: self.trend.to_vec(), covariance: Vec::new(), extra }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        let Parameters { mean, extra, .. } = parameters;
        let mut numbers = &extra[..];
        let fits = numbers.split_off_first() == Some(&self.settings.length) && mean.len() == self.trend.len();
        let processes: Option<Vec<Process>> =
            self.processes.iter().map(|process| process.restored(&mut numbers, self.settings)).collect();
        self.processes = processes
            .filter(|_| fits && numbers.is_empty() && are_sound(mean))
            .ok_or("expected a dictionary for each kind of act, within this size and made with this length")?;
        self.trend = mean[..].into();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;
    use crate::learn::{Ending, Step};

    fn line() -> Layout {
        Layout::numbered("line", 0, &[("only", 1)])
    }

    fn at(x: f64) -> Choices {
        let mut choices = Choices::new(Vec::new());
        choices.push(&line(), 0, [x as f32]);
        choices
    }

    fn walk(xs: &[f64]) -> Episode {
        let step = |&x| Step { choices: at(x), chosen: Some(0), probability: None, variant: 0, reward: -1.0 };
        Episode { steps: xs.iter().map(step).collect(), ending: Ending::Bonus(8.0) }
    }

    #[test]
    fn a_full_dictionary_gives_the_exact_posterior_of_gptd() {
        let settings = GpSettings { discount: 0.9, noise: 2.0, length: 1.0, novelty: 0.0, dictionary: 9 };
        let (mut gp, xs, query) = (GpSarsa::new(&line(), &[0.0], 5.0, settings), [0.0, 1.5, 0.5, 3.0], 1.0);
        gp.learn(&walk(&xs)).unwrap();

        let kernel = |a: f64, b: f64| 5.0 * (-(a - b).powi(2) / 2.0).exp();
        let h = DMatrix::from_fn(4, 4, |i, j| f64::from(i == j) - 0.9 * f64::from(i + 1 == j));
        let covariance = &h * DMatrix::from_fn(4, 4, |i, j| kernel(xs[i], xs[j])) * h.transpose();
        let inverse = (covariance + 2.0 * &h * h.transpose()).try_inverse().unwrap();
        let cross = &h * DVector::from_fn(4, |i, _| kernel(xs[i], query));
        let mean = cross.dot(&(&inverse * DVector::from_vec(vec![-1.0, -1.0, -1.0, 7.0])));
        assert!((gp.appraise(&at(query), Occasion { seed: 0, explore: false }).values[0] - mean).abs() < 1e-9);
        assert!((gp.deviation(&at(query), 0).powi(2) - (5.0 - cross.dot(&(&inverse * &cross)))).abs() < 1e-9);
    }

    #[test]
    fn the_dictionary_takes_only_novel_points_up_to_its_size() {
        let mut gp = GpSarsa::new(&line(), &[0.0], 5.0, GpSettings { dictionary: 3, ..GpSettings::default() });
        gp.learn(&walk(&[40.0, 30.0, 20.0, 10.0, 0.125, 0.0])).unwrap();
        assert_eq!(gp.processes[0].points, [[0.0], [10.0], [20.0]]);
    }
}
