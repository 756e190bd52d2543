//! Discovers a corpus's dialogue states without supervision, and solves them as a POMDP. `docs/corpora.md` is the manual.

mod cassandra;
mod cluster;
mod folder;
mod report;
mod solve;
mod tables;
#[cfg(test)]
mod tests;
mod traces;

pub use cassandra::Cassandra;
pub use cluster::States;
pub use solve::{Solution, solve};
pub use tables::estimate;
pub use traces::{Hearing, Trace};

use std::time::Duration;

use rand::SeedableRng;

use crate::domain::{Domain, DomainError};
use crate::plot::Point;
use crate::simulate::Dice;
use crate::task::discovered::{Lexicon, MODEL_FILE, Method, Model};

pub const REPORT_FILE: &str = "report.html";
pub const POMDP_FILE: &str = "model.pomdp";

const FEWEST_CALLS: usize = 20;
/// The last call in this many is held out to test the classifiers.
pub const HELD_OUT: usize = 5;
/// For each point of the report's chart.
const SIMULATED_DIALOGUES: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum DiscoverError {
    #[error("discovering states needs at least {FEWEST_CALLS} calls with a turn in them, and there are {0}")]
    TooFewCalls(usize),
    #[error(transparent)]
    Domain(#[from] DomainError),
    #[error("the domain's settings could not be read again: {0}")]
    ReadSettings(#[from] toml::de::Error),
    #[error("the domain's settings could not be written: {0}")]
    WriteSettings(#[from] toml::ser::Error),
    #[error("the model could not be written: {0}")]
    Model(#[from] serde_json::Error),
    #[error("the chart could not be drawn: {0}")]
    Chart(#[from] std::io::Error),
    #[error("the report could not be written: {0}")]
    Report(#[from] minijinja::Error),
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The most states to find.
    pub states: usize,
    pub classifier: Method,
    /// The most beliefs to solve at.
    pub beliefs: usize,
    pub seed: u64,
}

impl Default for Settings {
    /// The paper's: a few dozen states, its best classifier, and 500 beliefs.
    fn default() -> Self {
        Self { states: 30, classifier: Method::Svm, beliefs: 500, seed: 1 }
    }
}

pub struct Discovery<'a> {
    domain: &'a Domain,
    traces: Vec<Trace>,
    states: States,
    pub model: Model,
    /// For each classifier, [`States::errors`] on the calls held out from it.
    pub errors: [(Method, [f64; 2]); 3],
    pub beliefs: usize,
    pub solving_time: Duration,
    /// See [`Solution::progress`].
    progress: Vec<Point>,
}

impl<'a> Discovery<'a> {
    pub fn new(domain: &'a Domain, mut traces: Vec<Trace>, settings: Settings) -> Result<Self, DiscoverError> {
        traces.retain(|trace| !trace.turns.is_empty());
        if traces.len() < FEWEST_CALLS {
            return Err(DiscoverError::TooFewCalls(traces.len()));
        }
        let (lexicon, mut dice) = (Lexicon::of(domain), Dice::seed_from_u64(settings.seed));
        let states = States::find(&traces, &lexicon.weights(), settings.states, &mut dice);
        let (train, test) = traces.split_at(traces.len() - traces.len() / HELD_OUT);
        let errors = Method::ALL.map(|method| (method, states.errors(&states.classifier(method, train), test)));

        let classifier = states.classifier(settings.classifier, &traces);
        let pomdp = estimate(&traces, &states, &classifier, domain.reward);
        let solution = solve(&pomdp, settings.beliefs, &mut dice);
        let progress = solution.progress(&pomdp, SIMULATED_DIALOGUES);
        let Solution { beliefs, last, .. } = solution;
        let model = Model::new(lexicon, classifier, pomdp, last.values);
        Ok(Self { domain, traces, states, model, errors, beliefs, solving_time: last.elapsed, progress })
    }

    /// The name and text of each file of the new domain's folder, `domain.toml` last.
    pub fn files(&self) -> Result<Vec<(String, String)>, DiscoverError> {
        let mut files = vec![
            (MODEL_FILE.to_owned(), serde_json::to_string(&self.model)?),
            (POMDP_FILE.to_owned(), Cassandra(&self.model.pomdp).to_string()),
            (REPORT_FILE.to_owned(), report::html(self)?),
        ];
        files.extend(folder::domain_files(self.domain)?);
        Ok(files)
    }
}

impl std::fmt::Display for Discovery<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Model { pomdp, values, .. } = &self.model;
        let (calls, turns) = (self.traces.len(), traces::turns(&self.traces).count());
        writeln!(f, "{calls} calls, {turns} turns, {} states, {} actions", self.states.0.len(), pomdp.actions.len())?;
        writeln!(f, "held-out turns misplaced  from the reference  as heard")?;
        for (method, errors) in self.errors {
            let [reference, heard] = errors.map(|error| 100.0 * error);
            writeln!(f, "{:26}{reference:17.1}%{heard:9.1}%", method.to_string())?;
        }
        let (seconds, value) = (self.solving_time.as_secs_f64(), values.at(&pomdp.start).1);
        write!(f, "solved at {} beliefs in {seconds:.2} s; a call is worth {value:.2}", self.beliefs)
    }
}
