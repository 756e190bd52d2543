//! The learners by name: what each can be combined with, and how it is built from its settings.

use std::sync::Arc;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use serde::Deserialize;

use super::features::Ground;
use super::options::Options;
use super::{NewLearner, Prior};
use crate::domain::{Behaviour, DomainError};
use crate::learn::{
    BatchLspi, Exploration, Exploring, FirstOrder, GpSarsa, GpSettings, Ktd, KtdSettings, Learner, Observation, Swarm,
    Target, Unscented, range,
};
use crate::policy::{Linear, Network, Root};

type Build = fn(&Ground, &mut Options<'_>, Target) -> Result<Built, DomainError>;

const RECIPES: [(&str, Target, Build); 7] = [
    ("ktd-q", Target::Optimal, ktd),
    ("ktd-sarsa", Target::Followed, ktd),
    ("gp-sarsa", Target::Followed, gp_sarsa),
    ("q-learning", Target::Optimal, first_order),
    ("sarsa", Target::Followed, first_order),
    ("lspi", Target::Optimal, lspi),
    ("swarm", Target::Followed, swarm),
];

/// The names that `learner` may have.
pub fn learner_names() -> [&'static str; RECIPES.len()] {
    RECIPES.map(|(name, ..)| name)
}

/// What a learner knows of its own doubt, which decides how it can explore.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    /// The covariance of all values. It explores by the odds of each candidate being best.
    Joint,
    /// The deviation of each value. It is bonus-greedy.
    Marginal,
    /// None. It is ε-greedy.
    Absent,
    /// It tries whole policies, not single acts.
    Irrelevant,
}

struct Built {
    new_learner: Arc<NewLearner>,
    doubt: Doubt,
    prior: Option<Prior>,
}

impl Built {
    fn new(learner: impl Learner + Clone + 'static, doubt: Doubt, prior: Option<Prior>) -> Self {
        Self { new_learner: Arc::new(move || Box::new(learner.clone())), doubt, prior }
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Scheme {
    EpsilonGreedy,
    BonusGreedy,
}

#[derive(Deserialize)]
#[serde(default)]
struct Choice {
    exploration: Option<Scheme>,
    #[serde(deserialize_with = "range::share")]
    epsilon: f64,
}

impl Default for Choice {
    fn default() -> Self {
        Self { exploration: None, epsilon: 0.1 }
    }
}

const BONUS_SETTINGS: [&str; 3] = ["beta", "beta0", "doubt"];

pub fn build(ground: &Ground, options: &mut Options<'_>) -> Result<(Arc<NewLearner>, Option<Prior>), DomainError> {
    let learning = &options.domain.learning;
    let name = &learning.learner;
    let Some(&(_, target, build)) = RECIPES.iter().find(|(known, ..)| known == name) else {
        let names = learner_names().join(", ");
        return Err(options.error("learner", format!("\"{name}\" is unknown; expected one of: {names}")));
    };
    if target == Target::Followed && learning.behaviour == Behaviour::Rules {
        let reason = "learns only from its own choices; to learn from the rules', use ktd-q, q-learning or lspi";
        return Err(options.error("behaviour", format!("{name} {reason}")));
    }
    let written = Options::of(options.domain);
    let (choice, bonus): (Choice, _) = (options.take(&["exploration", "epsilon"])?, options.take(&BONUS_SETTINGS)?);
    let Built { new_learner, doubt, prior } = build(ground, options, target)?;

    let refuse = |reason| Err(options.error("exploration", format!("{name} {reason}")));
    let exploration = match (choice.exploration, doubt) {
        (Some(_), Doubt::Irrelevant) => return refuse("explores by trying whole policies; see best_share"),
        (Some(Scheme::BonusGreedy), Doubt::Absent) => return refuse("keeps no variance to base a bonus on"),
        (Some(Scheme::EpsilonGreedy), _) | (None, Doubt::Absent) => Some(Exploration::EpsilonGreedy(choice.epsilon)),
        (Some(Scheme::BonusGreedy), _) | (None, Doubt::Marginal) => {
            Some(Exploration::BonusGreedy { bonus, scale: ground.scale })
        }
        (None, Doubt::Joint | Doubt::Irrelevant) => None,
    };
    if !matches!(exploration, Some(Exploration::EpsilonGreedy(_))) {
        written.forbid("epsilon", "needs exploration = \"epsilon-greedy\"")?;
    }
    if !matches!(exploration, Some(Exploration::BonusGreedy { .. })) {
        BONUS_SETTINGS
            .iter()
            .try_for_each(|setting| written.forbid(setting, "needs exploration = \"bonus-greedy\""))?;
    }
    let Some(exploration) = exploration else { return Ok((new_learner, prior)) };
    Ok((Arc::new(move || Box::new(Exploring { learner: new_learner(), exploration })), prior))
}

/// The starting policy, with settings that are given for the default rewards.
fn prior(ground: &Ground, settings: KtdSettings) -> Prior {
    let noise = settings.noise * ground.scale * ground.scale;
    Prior { policy: Arc::new(ground.start()), settings: KtdSettings { noise, ..settings } }
}

fn filter_settings(options: &mut Options<'_>) -> Result<KtdSettings, DomainError> {
    let settings: KtdSettings = options.rest()?;
    settings
        .fault()
        .map_or(Ok(settings), |(setting, expected)| Err(options.error(setting, format!("expected {expected}"))))
}

fn root(ground: &Ground, options: &Options<'_>) -> Result<Root, DomainError> {
    Root::of(&ground.start()).map_err(|reason| options.error("prior_variance", reason))
}

fn forbid_network(options: &Options<'_>) -> Result<(), DomainError> {
    options.forbid("network", "only ktd-q and ktd-sarsa can train a network, by the unscented transform")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Shape {
    network: bool,
}

fn ktd(ground: &Ground, options: &mut Options<'_>, target: Target) -> Result<Built, DomainError> {
    let Shape { network } = options.take(&["network"])?;
    let written = Options::of(options.domain);
    let prior = prior(ground, filter_settings(options)?);
    let settings = prior.settings;
    if settings.observation == Observation::FixedPoint && !network {
        let learner = match ground.start_on_any_line() {
            Some(start) => Ktd::new(Arc::new(start), settings).cautious(),
            None => Ktd::new(Arc::clone(&prior.policy), settings),
        };
        let learner = learner.with_target(target);
        return Ok(Built::new(learner, Doubt::Joint, Some(prior)));
    }
    if settings.observation == Observation::FixedPoint {
        written.forbid("observation", "a network is not linear in its weights, so it needs \"unscented\"")?;
    }
    written.forbid("lambda", "the unscented filter observes one step at a time, and has no λ")?;
    if !network {
        let learner = Unscented::new(Arc::new(Linear), root(ground, options)?, settings, target);
        return Ok(Built::new(learner, Doubt::Marginal, Some(prior)));
    }
    let network = Network::new(ground.layout(), ground.scale);
    let weights = network.random_weights(&mut ChaCha8Rng::seed_from_u64(ground.seed));
    let start = Root::around(weights, ground.variance.unwrap_or(1.0));
    Ok(Built::new(Unscented::new(Arc::new(network), start, settings, target), Doubt::Marginal, None))
}

fn gp_sarsa(ground: &Ground, options: &mut Options<'_>, _: Target) -> Result<Built, DomainError> {
    forbid_network(options)?;
    let mut settings: GpSettings = options.rest()?;
    settings.noise *= ground.scale * ground.scale;
    let learner = GpSarsa::new(ground.layout(), ground.start().weights(), ground.value_variance(), settings);
    Ok(Built::new(learner, Doubt::Marginal, None))
}

fn first_order(ground: &Ground, options: &mut Options<'_>, target: Target) -> Result<Built, DomainError> {
    forbid_network(options)?;
    Ok(Built::new(FirstOrder::new(ground.start().mean.to_vec(), options.rest()?, target), Doubt::Absent, None))
}

#[derive(Deserialize)]
#[serde(default)]
struct Batch {
    #[serde(deserialize_with = "range::count::<20_000, _>")]
    batch: usize,
}

impl Default for Batch {
    fn default() -> Self {
        Self { batch: 500 }
    }
}

fn lspi(ground: &Ground, options: &mut Options<'_>, _: Target) -> Result<Built, DomainError> {
    forbid_network(options)?;
    options.forbid("observation", "lspi solves for the fixed point, and is not a filter")?;
    let Batch { batch } = options.take(&["batch"])?;
    let prior = prior(ground, filter_settings(options)?);
    let learner = BatchLspi::new(ground.layout(), Arc::clone(&prior.policy), prior.settings, batch);
    Ok(Built::new(learner, Doubt::Joint, Some(prior)))
}

fn swarm(ground: &Ground, options: &mut Options<'_>, _: Target) -> Result<Built, DomainError> {
    forbid_network(options)?;
    Ok(Built::new(Swarm::new(&root(ground, options)?, options.rest()?, ground.seed), Doubt::Irrelevant, None))
}
