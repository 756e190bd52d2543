//! How far a return strays from its true value on this line, estimated from the filter's own surprises.

/// The starting estimate counts for this many dialogues.
const PRIOR_DIALOGUES: f64 = 10.0;
/// The estimate looks back over about this many.
const MEMORY: f64 = 300.0;
/// How far below and above its start it may go. Where outcomes are unknown, returns agree with the values too well.
const RANGE: (f64, f64) = (0.5, 200.0);
/// One dialogue counts as at most this many times as surprising as expected.
const WILDEST: f64 = 30.0;

#[derive(Clone, Copy, Debug)]
pub struct Noise {
    pub variance: f64,
    dialogues: f64,
    start: f64,
}

impl Noise {
    pub fn new(start: f64) -> Self {
        Self { variance: start, dialogues: 0.0, start }
    }

    /// Takes in an episode's innovations, each in units of its expected deviation, by their sum and their number.
    ///
    /// The returns of one call share its luck. Squaring their sum, and not each by itself, counts that in, so ten steps
    /// of one failed call do not pass for ten failures.
    pub fn observe(&mut self, sum: f64, count: usize) {
        if count == 0 {
            return;
        }
        self.dialogues = (self.dialogues + 1.0).min(MEMORY);
        let ratio = (sum * sum / count as f64).min(WILDEST);
        self.set(self.variance * (1.0 + (ratio - 1.0) / (PRIOR_DIALOGUES + self.dialogues)));
    }

    fn set(&mut self, variance: f64) {
        self.variance = variance.clamp(RANGE.0 * self.start, RANGE.1 * self.start);
    }

    pub fn saved(&self) -> Vec<f64> {
        vec![self.variance, self.dialogues]
    }

    /// A policy that has no estimate, such as a retrained one, starts afresh.
    pub fn restore(&mut self, saved: &[f64]) {
        *self = Self::new(self.start);
        if let &[variance, dialogues] = saved
            && variance.is_finite()
            && (0.0..=MEMORY).contains(&dialogues)
        {
            self.dialogues = dialogues;
            self.set(variance);
        }
    }
}
