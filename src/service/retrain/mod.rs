//! Offline retraining: LSPI over the stored episodes, judged on dialogues that it was not fitted on.

mod recogniser;
mod report;
mod spool;
mod verdict;

pub use report::Report;
pub use verdict::{Comparison, Incumbent, Verdict};

use std::sync::Arc;

use self::spool::Spool;
use super::registry::promote_in;
use super::{Registry, Result, ServiceError, compute, guard};
use crate::assemble::{Agent, Prior};
use crate::domain::Behaviour;
use crate::learn::evaluate::{Actor, evaluate};
use crate::learn::lspi;
use crate::policy::{Gaussian, PolicyFile};
use crate::store::{EpisodeFilter, Origin, PolicyInfo};

/// Passes over the log for each fold's policy, and for the final one, which starts from their mean.
const FOLD_ITERATIONS: usize = 5;
const FINAL_ITERATIONS: usize = 2;
/// Two stored policies are compared on this many of the latest dialogues.
const COMPARED_ON: i64 = 20_000;

#[derive(Clone, Default)]
pub struct Options {
    pub filter: EpisodeFilter,
    /// Regularise toward zero weights, not the starting policy.
    pub from_zero: bool,
    pub lambda: Option<f64>,
    /// Judge this policy instead of fitting one.
    pub candidate: Option<PolicyFile>,
    pub promote: bool,
}

/// Hears what is being done, how many steps it has, and how many of them are done.
pub type Progress = Arc<dyn Fn(&'static str, u64, u64) + Send + Sync>;

fn prior_of(agent: &Agent) -> Result<&Prior> {
    let learner = &agent.domain().learning.learner;
    agent.prior.as_ref().ok_or_else(|| {
        ServiceError::Refused(format!(
            "LSPI needs a linear learner that keeps a covariance, which {learner} here is not"
        ))
    })
}

fn linear(agent: &Agent, file: &PolicyFile) -> Result<Gaussian> {
    let learner = agent.restore(file).map_err(ServiceError::Refused)?;
    Gaussian::from_parameters(&learner.parameters(), agent.layout().width()).map_err(ServiceError::Refused)
}

/// Judges one stored version against another.
pub async fn compare(registry: &Registry<'_>, candidate: i64, incumbent: i64) -> Result<Comparison> {
    registry.require_policy()?;
    let (agent, prior) = (registry.agent, prior_of(registry.agent)?.clone());
    let (ours, theirs) =
        (linear(agent, &registry.stored(candidate).await?.1)?, linear(agent, &registry.stored(incumbent).await?.1)?);
    let last = registry.policy_state().await?.episodes;
    let spool = Spool::fill(registry, last - COMPARED_ON + 1..=last, &EpisodeFilter::default(), &|_, _, _| ()).await?;
    let actors = move || {
        evaluate(
            &spool.all(),
            &prior.policy,
            prior.settings.into(),
            Actor::Greedy(ours.weights()),
            Actor::Greedy(theirs.weights()),
        )
    };
    Ok(Comparison::of(&compute(move || Ok(actors()?)).await?, format!("version {incumbent}"), &agent.domain().reward))
}

pub async fn retrain(registry: &Registry<'_>, options: Options, progress: Progress) -> Result<Report> {
    let (agent, Prior { settings, .. }) = (registry.agent, prior_of(registry.agent)?);
    let settings = lspi::Settings { lambda: options.lambda.unwrap_or(settings.lambda), ..(*settings).into() };
    let start = match options.from_zero {
        true => Gaussian::diffuse(agent.layout().width(), settings.noise / 4.0),
        false => linear(agent, &agent.save(&*agent.start()))?,
    };
    let given = options.candidate.as_ref().map(|file| linear(agent, file)).transpose()?;
    let before = registry.existing().await?;
    // Where rules serve the callers, it is what they earned that a new policy must match.
    let live = match agent.domain().learning.behaviour {
        Behaviour::Policy => Some(linear(agent, &registry.stored(before.live).await?.1)?),
        Behaviour::Rules => None,
    };
    let incumbent = if live.is_some() {
        format!("the live policy (version {})", before.live)
    } else {
        "the logged behaviour".into()
    };
    let judged_against = live.is_some().then(|| Incumbent::of(&before));

    let spool = Spool::fill(registry, 1..=before.episodes, &options.filter, &*progress).await?;
    let mut report = Report::new(registry.name(), spool.census.clone());
    if report.census.transitions == 0 {
        report.decision = "There are no transitions to learn from.".into();
        return Ok(report);
    }
    let (policy, changes, evaluation) = compute(move || {
        let incumbent = live.as_ref().map_or(Actor::Logged, |live| Actor::Greedy(live.weights()));
        let judge = |log: &dyn lspi::Log, policy: &Gaussian| {
            evaluate(log, &start, settings, Actor::Greedy(policy.weights()), incumbent)
        };
        if let Some(given) = given {
            return judge(&spool.all(), &given).map(|evaluation| (given, Vec::new(), evaluation)).map_err(Into::into);
        }
        // Each half of the log judges the policy fitted on the other, so every dialogue is held out once.
        let mut passes = 0;
        let mut tick = || {
            passes += 1;
            progress("fitting", (2 * FOLD_ITERATIONS + FINAL_ITERATIONS) as u64, passes);
        };
        let on_fold = lspi::Settings { most_iterations: FOLD_ITERATIONS, ..settings };
        let (first, second) = (
            lspi::fit(&spool.half(0), &start, on_fold, &mut tick)?,
            lspi::fit(&spool.half(1), &start, on_fold, &mut tick)?,
        );
        let evaluation = judge(&spool.half(1), &first.policy)?.plus(judge(&spool.half(0), &second.policy)?);
        let guess = (&first.policy.mean + &second.policy.mean) / 2.0;
        let whole = lspi::fit_from(
            &guess.to_vec(),
            &spool.all(),
            &start,
            lspi::Settings { most_iterations: FINAL_ITERATIONS, ..settings },
            &mut tick,
        )?;
        Ok((whole.policy, vec![first.changes, second.changes], evaluation))
    })
    .await?;
    let comparison =
        Comparison { live: judged_against, ..Comparison::of(&evaluation, incumbent, &agent.domain().reward) };

    let info = PolicyInfo {
        origin: if options.candidate.is_some() { Origin::Imported } else { Origin::Retrained },
        seen: before.episodes,
        dialogues_learnt: report.census.dialogues as i64,
        transitions_learnt: report.census.transitions as i64,
        note: comparison.explanation.clone(),
        estimate: Some(serde_json::to_value(&comparison)?),
        ..PolicyInfo::default()
    };
    let file = match &options.candidate {
        Some(candidate) => candidate.clone(),
        None => {
            let mut file = PolicyFile::new(&agent.domain().learning.learner, &agent.layout().id, policy.parameters());
            file.recogniser = recogniser::refit(registry, before.episodes, &options).await?;
            file
        }
    };
    let objection = guard::objection(agent, &file).await?;
    let (mut connection, mut policy_state) = registry.open().await?;
    let version = connection.add_policy(registry.name(), &mut policy_state, info, &file).await?.version;
    let obstacle = match comparison.verdict {
        _ if objection.is_some() => objection.as_deref(),
        _ if !options.promote => Some("no promotion was asked for"),
        Verdict::Worse | Verdict::CannotTell => Some("it was not shown to be no worse"),
        _ if policy_state.term != before.term || policy_state.baseline != before.baseline => {
            Some("another policy was promoted or restored meanwhile")
        }
        _ if policy_state.frozen => Some("the live policy is frozen"),
        Verdict::Better | Verdict::NoWorse => None,
    };
    if obstacle.is_none() {
        promote_in(&mut policy_state, version);
    }
    report.decision = obstacle.map_or(format!("Promoted as version {version}."), |obstacle| {
        format!("Stored as version {version}, and not promoted: {obstacle}.")
    });
    registry.close(connection, &policy_state, &format!("retrained. {}", report.decision)).await?;
    Ok(Report { version: Some(version), promoted: obstacle.is_none(), estimate: Some(comparison), changes, ..report })
}
