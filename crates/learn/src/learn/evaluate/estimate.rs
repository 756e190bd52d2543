//! An evaluation's sums, and the intervals that they give.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;

/// A mean with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Interval {
    pub value: f64,
    /// The 95% interval of `value` starts here.
    pub low: f64,
    pub high: f64,
}

impl fmt::Display for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.2} ({:.2} to {:.2})", self.value, self.low, self.high))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
    /// What the squares would add up to if every error had the usual size. A transition that the fit
    /// leans on is fitted closely, so its own error understates how far it could move the estimate.
    expected_squares: f64,
    /// Variance that more terms would not show: what the estimate owes to the prior.
    pub unseen: f64,
}

impl Moments {
    pub fn add(&mut self, term: f64, expected_squares: f64) {
        self.merge(Self { count: 1.0, sum: term, squares: term * term, expected_squares, unseen: 0.0 });
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.sum += other.sum;
        self.squares += other.squares;
        self.expected_squares += other.expected_squares;
        self.unseen = self.unseen.max(other.unseen);
    }

    fn interval(&self) -> Option<Interval> {
        let value = self.sum / self.count;
        let variance = (self.squares / self.count - value * value).max(self.expected_squares / self.count);
        let margin = 1.96 * (variance / (self.count - 1.0) + self.unseen).sqrt();
        (self.count > 1.0).then_some(Interval { value, low: value - margin, high: value + margin })
    }
}

/// One method's estimates of two actors, and of the gap between them.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Contrast {
    pub candidate: Interval,
    pub incumbent: Interval,
    pub difference: Interval,
}

/// Sums over held-out episodes. Those of several folds add up.
#[derive(Clone, Copy, Default)]
pub struct Evaluation {
    /// Each holds the candidate, the incumbent and their difference.
    pub(super) fitted: [Moments; 3],
    pub(super) robust: [Moments; 3],
    /// The candidate's importance weights of whole episodes.
    pub(super) weights: Moments,
    pub(super) logged: Moments,
}

fn contrast([candidate, incumbent, difference]: &[Moments; 3]) -> Option<Contrast> {
    Some(Contrast {
        candidate: candidate.interval()?,
        incumbent: incumbent.interval()?,
        difference: difference.interval()?,
    })
}

impl Evaluation {
    #[must_use]
    pub fn plus(mut self, other: Self) -> Self {
        let ours = self.fitted.iter_mut().chain(&mut self.robust).chain([&mut self.weights, &mut self.logged]);
        ours.zip(other.fitted.into_iter().chain(other.robust).chain([other.weights, other.logged]))
            .for_each(|(ours, theirs)| ours.merge(theirs));
        self
    }

    pub fn fitted_q(&self) -> Option<Contrast> {
        contrast(&self.fitted)
    }

    /// Over the episodes whose probabilities are all known, if there are any.
    pub fn doubly_robust(&self) -> Option<Contrast> {
        contrast(&self.robust)
    }

    pub fn dialogues(&self) -> usize {
        self.fitted[0].count as usize
    }

    pub fn dialogues_with_probabilities(&self) -> usize {
        self.weights.count as usize
    }

    /// How many of the candidate's own dialogues the weighted ones are worth.
    pub fn effective_sample_size(&self) -> f64 {
        self.weights.sum.powi(2) / self.weights.squares.max(f64::MIN_POSITIVE)
    }

    /// What the dialogues with a known outcome really earned.
    pub fn logged(&self) -> Option<Interval> {
        self.logged.interval()
    }

    pub fn dialogues_with_outcomes(&self) -> usize {
        self.logged.count as usize
    }
}
