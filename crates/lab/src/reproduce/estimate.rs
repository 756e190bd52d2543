//! Means over seeds, with their 95% intervals.

use std::fmt;

use crate::plot::{Curve, Point};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    /// Half the width of the 95% interval; 0 for a single sample.
    pub margin: f64,
}

/// The 97.5th percentile of Student's t: tabulated at first, then by Fisher's expansion in 1/ν.
fn student(freedom: usize) -> f64 {
    let nu = freedom as f64;
    let tabulated = [0.0, 12.706, 4.303, 3.182, 2.776].get(freedom).copied();
    tabulated.unwrap_or(1.96 + 2.372 / nu + 2.823 / nu.powi(2) + 2.556 / nu.powi(3))
}

impl Estimate {
    /// From independent samples.
    pub fn of(samples: impl IntoIterator<Item = f64>) -> Self {
        let samples: Vec<f64> = samples.into_iter().collect();
        let (count, freedom) = (samples.len().max(1) as f64, samples.len().saturating_sub(1));
        let mean = samples.iter().sum::<f64>() / count;
        let variance = samples.iter().map(|sample| (sample - mean).powi(2)).sum::<f64>() / freedom.max(1) as f64;
        Self { mean, margin: student(freedom) * (variance / count).sqrt() }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = if self.mean.abs() < 1.0 && self.margin < 0.1 { 3 } else { 2 };
        write!(f, "{:.digits$} ± {:.digits$}", self.mean, self.margin)
    }
}

/// One figure that an experiment reports.
#[derive(Clone, Debug)]
pub struct Finding {
    pub label: String,
    pub estimate: Estimate,
}

impl Finding {
    /// From one sample for each seed.
    pub fn new(label: impl Into<String>, samples: impl IntoIterator<Item = f64>) -> Self {
        Self { label: label.into(), estimate: Estimate::of(samples) }
    }
}

/// The mean curve of some runs, each of which has one value for each of `xs`.
pub fn curve(name: &str, xs: &[f64], runs: &[Vec<f64>]) -> Curve {
    let point = |(index, &x): (usize, &f64)| {
        let Estimate { mean, margin } = Estimate::of(runs.iter().map(|run| run[index]));
        Point { x, y: mean, margin }
    };
    Curve { name: name.into(), points: xs.iter().enumerate().map(point).collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_follow_students_t() {
        assert!((student(5) - 2.571).abs() < 0.005 && (student(19) - 2.093).abs() < 0.001);
        assert_eq!(Estimate::of([1.0, 2.0, 3.0]).to_string(), "2.00 ± 2.48");
        assert_eq!(Estimate::of([4.0]), Estimate { mean: 4.0, margin: 0.0 });
    }
}
