//! The papers' experiments, rerun on simulated callers and public corpora. `docs/papers.md` holds the results.
//!
//! An experiment is a function from a [`Run`] to its [`Finding`]s, which draws its charts on the way.

mod bars;
mod callers;
mod corpora;
mod estimate;
mod run;
mod swarm;
mod trial;
mod tutoring;
mod values;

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

impl Experiment {
    const fn simulated(
        name: &'static str,
        description: &'static str,
        run: fn(&Run) -> anyhow::Result<Vec<Finding>>,
    ) -> Self {
        Self { name, description, needs_corpus: false, run }
    }

    /// Whether this is its name, or the number of a figure that its description lists in brackets.
    pub fn answers_to(&self, name: &str) -> bool {
        let figures = self.description.split_once('(').map_or("", |(_, figures)| figures.trim_end_matches(')'));
        self.name == name || figures.split(", ").any(|figure| !name.is_empty() && figure == name)
    }
}

const SIMULATED: &[Experiment] = &[
    Experiment::simulated(
        "on-policy",
        "KTD-SARSA, GP-SARSA and SARSA, by ε or bonus (5.5, 5.6, 5.10)",
        values::on_policy,
    ),
    Experiment::simulated("offline", "KTD-Q, LSPI and Q-learning over a log (5.7)", values::offline),
    Experiment::simulated(
        "off-policy",
        "KTD-Q, linear and neural, and Q-learning (5.8, 5.11, 6.2)",
        values::off_policy,
    ),
    Experiment::simulated("noise", "The richer state at 10% and 50% of errors (2012)", values::noise),
    Experiment::simulated("swarm", "Policy search, by samples and by particles (6.7, 6.8, 6.9)", swarm::search),
    Experiment::simulated("lessons", "LSPI against alternating lessons and questions (8.3)", tutoring::lessons),
    Experiment::simulated("tutors", "Echo state, informed and reactive tutors (9.6, 9.7, 9.8)", tutoring::tutors),
];

/// Every experiment, in the order of the papers.
pub fn experiments() -> Vec<Experiment> {
    [SIMULATED, corpora::EXPERIMENTS].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_figure_number_names_the_one_experiment_that_draws_it() {
        let named = |name| experiments().iter().filter(|one| one.answers_to(name)).map(|one| one.name).collect();
        let found: [Vec<&str>; 4] = ["5.10", "6.2", "swarm", "5.1"].map(named);
        assert_eq!(found, [vec!["on-policy"], vec!["off-policy"], vec!["swarm"], vec![]]);
    }
}
