//! `turnwise serve --demo`: simulated callers, so that a newcomer can watch it learn.

use std::sync::Arc;
use std::time::Duration;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use tokio::task::JoinSet;

use crate::act::{Act, ActType};
use crate::assemble::Agent;
use crate::dialogue::Input;
use crate::domain::{Domain, FieldType, Kind};
use crate::policy::{Gaussian, PolicyFile};
use crate::service::{Access, OutcomeRequest, Registry, Role, Served, Service, StartRequest};
use crate::simulate::{Callers, Channel, MOST_TURNS, Population, Simulation, clock};

const ERROR_RATE: f64 = 0.25;
/// The naive policy dithers: it gives every feature of these kinds of act the same weight, and the rest none.
const DITHERING: [&str; 5] = ["request", "confirm", "select", "reqmore", "repeat"];
/// That weight, and the variance of every weight, where success is worth 20.
const NAIVE_WEIGHT: f64 = 1.0;
const NAIVE_VARIANCE: f64 = 0.5;
/// For each domain, so many calls at this interval: brisk while there is much to learn, then a trickle, then none.
const PACE: [(usize, Duration); 2] = [(1000, Duration::from_millis(125)), (9000, Duration::from_secs(1))];
/// A domain's calls in progress. On a slow machine, the next one waits.
const LINES: usize = 4;

/// The bots as the demo serves them: without webhooks and look-up URLs, so that no simulated call reaches a real back end.
pub fn prepare(agents: Vec<Agent>) -> anyhow::Result<Vec<Agent>> {
    agents.into_iter().map(without_webhooks).collect()
}

fn without_webhooks(agent: Agent) -> anyhow::Result<Agent> {
    let is_offline = |it: &Domain| it.webhook.is_none() && it.lookups.iter().all(|lookup| lookup.hook.is_none());
    if agent.with_tasks().map(Agent::domain).all(is_offline) {
        return Ok(agent);
    }
    let offline = |mut domain: Domain| {
        domain.lookups.retain(|lookup| lookup.hook.is_none());
        Agent::new(Domain { webhook: None, ..domain })
    };
    let mut domain = Domain::load(agent.domain().folder.clone())?;
    let tasks = domain.load_tasks()?.into_iter().map(offline);
    let mut agent = offline(Domain::load(domain.folder)?)?;
    agent.tasks = tasks.collect::<Result<_, _>>()?;
    Ok(agent)
}

/// Calls every search and form domain, until the calls run out or it is aborted.
pub async fn keep_calling(service: Arc<Service>) {
    let is_callable = |served: &Arc<Served>| matches!(served.snapshot().agent.domain().kind, Kind::Search | Kind::Form);
    let domains = service.domains(&access()).into_iter().filter(is_callable);
    domains.map(|served| call_domain(Arc::clone(&service), served)).collect::<JoinSet<()>>().join_all().await;
}

fn access() -> Access {
    Access::unlimited("demo", Role::Admin)
}

async fn call_domain(service: Arc<Service>, served: Arc<Served>) {
    if let Err(error) = start_naive(&service, &served).await {
        tracing::warn!(domain = &*served.name, %error, "the demo starts from the domain's own policy");
    }
    let mut lines = JoinSet::new();
    let intervals = PACE.into_iter().flat_map(|(calls, interval)| std::iter::repeat_n(interval, calls));
    for (number, interval) in intervals.enumerate() {
        if lines.len() == LINES {
            lines.join_next().await;
        }
        let (service, served, runtime) = (Arc::clone(&service), Arc::clone(&served), tokio::runtime::Handle::current());
        // A simulated caller cannot move between threads, so each call keeps to one.
        lines.spawn_blocking(move || {
            if let Err(error) = runtime.block_on(call(&service, served.snapshot().agent.domain(), number)) {
                tracing::debug!(domain = &*served.name, %error, "a simulated call was cut off");
            }
        });
        tokio::time::sleep(interval).await;
    }
}

fn naive_policy(agent: &Agent) -> PolicyFile {
    let (layout, scale) = (agent.layout(), f64::from(agent.domain().reward.success) / 20.0);
    let mut weights = Gaussian::diffuse(layout.width(), NAIVE_VARIANCE * scale.powi(2)).parameters();
    for (kind, &(_, width)) in layout.kinds.iter().enumerate().filter(|(_, (name, _))| DITHERING.contains(name)) {
        weights.mean[layout.offset(kind)..][..width].fill(NAIVE_WEIGHT * scale);
    }
    PolicyFile::new(&agent.domain().learning.learner, &layout.id, weights)
}

/// A domain's own policy starts so well that there would be little to see. It stays in the registry, as version 1.
async fn start_naive(service: &Service, served: &Served) -> anyhow::Result<()> {
    let agent = &served.snapshot().agent;
    let registry = Registry::new(&service.store, agent, "demo");
    let naive = registry.import(&naive_policy(agent)).await?;
    registry.promote(naive.version, true).await?;
    Ok(served.refresh(&service.store).await?)
}

/// One call from start to outcome. Every turn is explained, so that the console can show its candidates.
async fn call(service: &Service, domain: &Domain, number: usize) -> anyhow::Result<()> {
    let (access, mut dice) = (access(), Simulation::dice(1, number));
    let mut caller = Population::Mixed.dial(domain, &mut dice);
    // Simulated callers live by a fixed clock. Moving their dates by whole weeks keeps the weekdays.
    let weeks = Timestamp::now().duration_since(clock()).as_hours().div_euclid(7 * 24) + 1;
    let start = StartRequest { domain: domain.name.clone(), ..StartRequest::default() };
    let mut reply = service.start_dialogue(&access, start, true).await?.view()?;
    let mut has_left = false;
    while !(reply.done || has_left) && (reply.turn as usize) < MOST_TURNS + 5 * domain.fields().count() {
        move_dates(domain, &mut reply.act, -weeks);
        let input = if reply.act.kind == ActType::Submit {
            Input { result: Some(caller.receive(&reply.act)), ..Input::default() }
        } else {
            let meant = caller.respond(&reply.act, &mut dice);
            has_left = meant.kind == ActType::Bye;
            let mut heard = Channel::with_error_rate(ERROR_RATE).transmit(domain, &meant, &mut dice);
            let acts = heard.iter_mut().filter_map(|hypothesis| hypothesis.acts.as_mut()).flatten();
            acts.for_each(|act| move_dates(domain, act, weeks));
            Input::of(heard)
        };
        reply = service.take_turn(&access, &reply.id, input, true).await?.view()?;
    }
    let outcome = OutcomeRequest { success: Some(caller.satisfaction() > 0.5), reward: None };
    service.report_outcome(&access, &reply.id, outcome).await?;
    Ok(())
}

fn move_dates(domain: &Domain, act: &mut Act, weeks: i64) {
    let takes_dates = |slot: &str| domain.field_named(slot).is_some_and(|field| field.kind == FieldType::Date);
    let items = act.items.iter_mut().filter(|item| item.slot.as_deref().is_none_or(takes_dates));
    for value in items.filter_map(|item| item.value.as_mut()) {
        if let Ok(date) = value.parse::<Date>() {
            *value = date.saturating_add(weeks.weeks()).to_string().into();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_dates_move_with_the_calendar() {
        let mut act: Act = "inform(date=2027-01-05,address=2027-01-05,time=09:30)".parse().unwrap();
        let domain = Domain::load(crate::domain::Folder::locate("appointments").unwrap()).unwrap();
        move_dates(&domain, &mut act, 2);
        assert_eq!(act.to_string(), "inform(date=2027-01-19,address=2027-01-05,time=09:30)");
    }
}
