//! What the thesis's experiments share: a learner set up from its settings, and the curves of its runs.

use super::{Finding, Run, curve};
use crate::assemble::Agent;
use crate::domain::Domain;
use crate::plot::{Chart, Curve};

/// The experiment's domain with this `[learning]` table, given in parts, in place of its own.
pub fn agent(run: &Run, default_domain: &str, learning: &[&str], seed: u64) -> anyhow::Result<Agent> {
    let learning = toml::from_str(&format!("{}\nseed = {seed}", learning.join("\n")))?;
    Ok(Agent::new(Domain { learning, ..Domain::load(run.domain_or(default_domain)?)? })?)
}

pub fn mean(numbers: &[f64]) -> f64 {
    numbers.iter().sum::<f64>() / numbers.len().max(1) as f64
}

/// One contender's scores: for each seed, one at each stop. Equal seeds meet equal callers.
#[derive(Clone)]
pub struct Series {
    pub name: String,
    pub stops: Vec<usize>,
    pub runs: Vec<Vec<f64>>,
}

impl Series {
    pub fn new(name: impl Into<String>, stops: &[usize], runs: impl IntoIterator<Item = Vec<f64>>) -> Self {
        Self { name: name.into(), stops: stops.into(), runs: runs.into_iter().collect() }
    }

    /// From runs that score several contenders at each stop.
    pub fn side_by_side<const N: usize>(names: [&str; N], stops: &[usize], runs: &[Vec<[f64; N]>]) -> [Self; N] {
        let column = |n: usize| runs.iter().map(move |run| run.iter().map(|scores| scores[n]).collect());
        std::array::from_fn(|n| Self::new(names[n], stops, column(n)))
    }

    #[must_use]
    pub fn named(&self, name: &str) -> Self {
        Self { name: name.into(), ..self.clone() }
    }

    /// The run that ends best and the one that ends worst.
    pub fn extremes(&self) -> [Self; 2] {
        let mut runs = self.runs.clone();
        runs.sort_by(|a, b| a[a.len() - 1].total_cmp(&b[b.len() - 1]));
        [("best", runs.last()), ("worst", runs.first())]
            .map(|(which, run)| Self::new(format!("{}, {which} seed", self.name), &self.stops, run.cloned()))
    }

    /// How far this one is ahead of another, seed by seed.
    #[must_use]
    pub fn minus(&self, other: &Self) -> Self {
        let gaps = |(own, other): (&Vec<f64>, &Vec<f64>)| own.iter().zip(other).map(|(a, b)| a - b).collect();
        Self::new(format!("{} − {}", self.name, other.name), &self.stops, self.runs.iter().zip(&other.runs).map(gaps))
    }

    pub fn finding_at(&self, stop: usize) -> Finding {
        Finding::new(format!("{}, at {}", self.name, self.stops[stop]), self.runs.iter().map(|run| run[stop]))
    }

    pub fn finding(&self) -> Finding {
        self.finding_at(self.stops.len() - 1)
    }

    fn curve(&self) -> Curve {
        curve(&self.name, &self.stops.iter().map(|&stop| stop as f64).collect::<Vec<_>>(), &self.runs)
    }
}

/// The charts of one experiment, which have the same axes.
pub struct Figures<'a> {
    pub run: &'a Run,
    pub x_label: &'a str,
    pub y_label: &'a str,
}

impl Figures<'_> {
    /// Writes `figure-NUMBER.svg` and `.csv`.
    pub fn draw(&self, number: &str, title: &str, series: &[&Series]) -> anyhow::Result<()> {
        let curves: Vec<Curve> = series.iter().map(|series| series.curve()).collect();
        let chart = Chart { title, x_label: self.x_label, y_label: self.y_label, curves: &curves };
        self.run.chart(&format!("figure-{number}"), chart)
    }
}
