//! The papers' experiments, rerun on simulated callers and public corpora. `docs/papers.md` holds the results.
//!
//! An experiment is a function from a [`Run`] to its [`Finding`]s, which draws its charts on the way.

mod corpora;
mod estimate;
mod run;

pub use estimate::{Estimate, Finding, curve};
pub use run::Run;

#[derive(Clone, Copy)]
pub struct Experiment {
    /// What `turnwise reproduce` calls it.
    pub name: &'static str,
    /// One line: what is compared with what.
    pub description: &'static str,
    /// Such an experiment is left out of a run of all of them that has no `--corpus`.
    pub needs_corpus: bool,
    pub run: fn(&Run) -> anyhow::Result<Vec<Finding>>,
}

/// Every experiment, in the order of the papers.
pub fn experiments() -> Vec<Experiment> {
    [corpora::EXPERIMENTS].concat()
}
