//! Learners against simulated callers, from zero, with the thesis's settings wherever it gives them.

use super::Run;
use super::trial::{Series, agent, mean};
use crate::assemble::Agent;
use crate::dialogue::Chooser;
use crate::learn::{Episode, Learner};
use crate::policy::Policy;
use crate::simulate::{Channel, Population, Simulation};

/// The thesis does not give its error rate. This is that of `turnwise simulate`.
pub const ERROR_RATE: f64 = 0.15;

/// A `[learning]` table, in parts.
pub type Learning = &'static [&'static str];

pub const RADIAL: &str = "features = 'radial'";
/// Section 5.3.2 gives γ = 1, Pₙ = 0.1, P₀ = I, ε = 0.1, α = 0.1, β = 1000 and β₀ = 100.
pub const FILTER: &str = "observation = 'unscented'\ndiscount = 1\nnoise = 0.1\nprior_variance = 1";
pub const EPSILON: &str = "exploration = 'epsilon-greedy'\nepsilon = 0.1";
pub const BONUS: &str = "exploration = 'bonus-greedy'\nbeta = 1000\nbeta0 = 100\ndoubt = 'variance'";
const FIRST_ORDER: &str = "discount = 1\nrate = 0.1";

pub const SARSA: Learning = &["learner = 'sarsa'", RADIAL, FIRST_ORDER, EPSILON];
pub const Q_LEARNING: Learning = &["learner = 'q-learning'", RADIAL, FIRST_ORDER, EPSILON];
pub const KTD_Q: Learning = &[RADIAL, FILTER, BONUS];
pub const NETWORK: Learning = &["features = 'summary'\nnetwork = true", FILTER, BONUS];
/// The thesis gives no kernel or noise, and its β is tied to those, so this has its defaults.
pub const GP_SARSA: &str = "learner = 'gp-sarsa'\nfeatures = 'summary'\ndiscount = 1";

/// One seed's callers on one line.
pub struct Line {
    pub agent: Agent,
    channel: Channel,
    seed: u64,
    test_calls: usize,
}

/// How a frozen policy does.
pub struct Test {
    pub reward: f64,
    /// How often each kind of act is chosen in a dialogue.
    pub acts: Vec<f64>,
}

impl Line {
    pub fn new(run: &Run, learning: &[&str], error_rate: f64, seed: u64) -> anyhow::Result<Self> {
        let (agent, channel) = (agent(run, "town", learning, seed)?, Channel::with_error_rate(error_rate));
        Ok(Self { agent, channel, seed, test_calls: run.size(30, 150) })
    }

    fn call(&self, policy: &dyn Policy, learn: bool, seed: u64, number: usize) -> anyhow::Result<Episode> {
        let simulation =
            Simulation { manager: &self.agent.manager, callers: &Population::Mixed, channel: self.channel };
        Ok(simulation.call(Chooser::policy(policy), learn, &mut Simulation::dice(seed, number))?.episode)
    }

    /// Holds a call and learns from it. An update that is refused is skipped, as it is in service.
    pub fn teach(&self, learner: &mut dyn Learner, number: usize) -> anyhow::Result<Episode> {
        let episode = self.call(learner, true, self.seed, number)?;
        learner.learn(&episode).ok();
        Ok(episode)
    }

    /// Without exploration, on callers that training never meets.
    pub fn test(&self, policy: &dyn Policy) -> anyhow::Result<Test> {
        let mut test = Test { reward: 0.0, acts: vec![0.0; self.agent.layout().kinds.len()] };
        let weight = 1.0 / self.test_calls as f64;
        for number in 0..self.test_calls {
            let episode = self.call(policy, false, !self.seed, number)?;
            test.reward += weight * episode.total();
            episode.steps.iter().filter_map(|step| step.taken()).for_each(|taken| test.acts[taken.kind] += weight);
        }
        Ok(test)
    }
}

/// The numbers of dialogues at which a learning curve is measured.
pub fn stops(run: &Run) -> &'static [usize] {
    run.size(&[30, 60, 120], &[100, 250, 500, 750, 1000])
}

/// Learning online, over all seeds.
pub struct Online<'a> {
    pub run: &'a Run,
    pub error_rate: f64,
    pub stops: &'a [usize],
    /// Whether to test the policy at each stop.
    pub is_tested: bool,
}

pub struct History {
    /// The mean reward since the last stop, with exploration.
    pub training: Series,
    pub tested: Series,
    /// The kinds of act, and for each seed how often its final policy chooses each.
    pub kinds: Vec<&'static str>,
    pub acts: Vec<Vec<f64>>,
}

impl<'a> Online<'a> {
    pub fn new(run: &'a Run) -> Self {
        Self { run, error_rate: ERROR_RATE, stops: stops(run), is_tested: true }
    }

    pub fn learn(&self, name: &str, learning: &[&str]) -> anyhow::Result<History> {
        let runs = self.run.each_seed(|seed| {
            let line = Line::new(self.run, learning, self.error_rate, seed)?;
            let (mut learner, mut training, mut tests) = (line.agent.start(), Vec::new(), Vec::new());
            for (&start, &stop) in [0].iter().chain(self.stops).zip(self.stops) {
                let rewards = (start..stop).map(|number| Ok(line.teach(&mut *learner, number)?.total()));
                training.push(mean(&rewards.collect::<anyhow::Result<Vec<f64>>>()?));
                tests.extend(self.is_tested.then(|| line.test(&*learner)).transpose()?);
            }
            Ok((training, tests, line.agent.layout().clone()))
        })?;
        let rewards = |tests: &[Test]| tests.iter().map(|test| test.reward).collect();
        Ok(History {
            training: Series::new(name, self.stops, runs.iter().map(|(training, ..)| training.clone())),
            tested: Series::new(name, self.stops, runs.iter().map(|(_, tests, _)| rewards(tests))),
            kinds: runs.iter().take(1).flat_map(|(.., layout)| &layout.kinds).map(|(kind, _)| *kind).collect(),
            acts: runs.iter().filter_map(|(_, tests, _)| Some(tests.last()?.acts.clone())).collect(),
        })
    }
}
