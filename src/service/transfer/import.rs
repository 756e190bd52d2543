//! A corpus call as rows to store: as they were, for a call that Turnwise held, or else replayed in shadow mode.

use serde::Deserialize;

use super::record::{FORMAT, Record};

use crate::act::{Act, ActType};
use crate::assemble::Agent;
use crate::corpus::{Call, Source};
use crate::dialogue::{Chooser, Correction, Input, InputError, Opening};
use crate::domain::fingerprint;
use crate::json;
use crate::learn::{Episode, Step};
use crate::policy::Policy;
use crate::service::learner::assemble;
use crate::service::released::RecordV1;
use crate::service::requests::{check_id, check_scale};
use crate::service::saved::{self, Arm, DialogueSnapshot, LearningRecord};

use crate::service::{Reply, Result, ServiceError, StartRequest};
use crate::store::{Archived, ArchivedEpisode, Event, EventKind, encode};

pub struct Imported {
    pub archived: Archived,
    /// The system acts that followed a caller's turn, and those of them with no counterpart among ours.
    pub acts: usize,
    pub acts_without_counterpart: usize,
}

pub fn archive(agent: &Agent, policy: &dyn Policy, call: &Call, source: Source) -> Result<Imported> {
    check_id(&call.id)?;
    let (archived, episodes) = match &call.record {
        Some(record) => restore(agent, call, read_record(agent, call, record.get())?)?,
        None => replay(agent, policy, call, source)?,
    };
    let steps = || episodes.iter().flat_map(|episode| &episode.steps);
    Ok(Imported {
        archived,
        acts: steps().count(),
        acts_without_counterpart: steps().filter(|step| step.chosen.is_none()).count(),
    })
}

fn read<T: serde::de::DeserializeOwned>(record: &str) -> Result<T> {
    json::read(record.as_bytes()).map_err(|(path, error)| {
        let field = path.map_or("record".into(), |path| format!("record.{path}"));
        InputError::Invalid(format!("{field}: {error}")).into()
    })
}

/// A record of any format, in the present one.
fn read_record(agent: &Agent, call: &Call, record: &str) -> Result<Record> {
    #[derive(Deserialize)]
    struct Versioned {
        format: u32,
    }
    match read::<Versioned>(record)?.format {
        1 => read::<RecordV1>(record)?.upgrade(&call.id, agent.domain()),
        FORMAT => read(record),
        _ => Err(ServiceError::invalid("record", "a record from `turnwise export` of this release or an earlier one")),
    }
}

/// Features of another set are stored as they are, and never read under this one.
fn has_sound_features(agent: &Agent, record: &Record, episodes: &[Episode]) -> bool {
    let layout = agent.layout();
    let is_sound = |features: &str, step: &Step| features != layout.id || step.fits(layout);
    let has_sound_decisions = record.events.iter().filter_map(|event| event.learning.as_ref()).all(|learning| {
        let LearningRecord::Decision(decision) = &learning.0 else { return true };
        let spoken = match &decision.correction {
            Some(Correction::Spoken(spoken)) => Some(spoken),
            _ => None,
        };
        let others_fit = spoken.into_iter().chain(&decision.stand_in).all(|choices| choices.fits(layout));
        (others_fit || decision.features != layout.id) && is_sound(&decision.features, &decision.step)
    });
    let mut episodes = record.episodes.iter().zip(episodes);
    has_sound_decisions
        && episodes.all(|(recorded, episode)| episode.steps.iter().all(|step| is_sound(&recorded.features, step)))
}

fn check(agent: &Agent, record: &Record, episodes: &[Episode]) -> Result<()> {
    let domain = &agent.domain().name;
    let refuse = |field, expected: &str| Err(ServiceError::invalid(field, expected));
    if record.domain != *domain {
        return refuse("record.domain", &format!("\"{domain}\", but the call is of \"{}\"", record.domain));
    }
    if !has_sound_features(agent, record, episodes) {
        return refuse("record", "features as `turnwise export` wrote them");
    }
    if record.events.is_empty() && episodes.is_empty() {
        return refuse("record", "events or episodes; an unfinished call with sensitive slots has neither");
    }
    if !record.episodes.is_sorted_by(|earlier, later| earlier.part < later.part) {
        return refuse("record.episodes", "each with a higher part than the one before");
    }
    let tasks = record.episodes.iter().map(|it| &it.task).chain(record.submissions.iter().map(|it| &it.task));
    if tasks.flatten().any(|task| task.is_empty() || task.contains(char::is_control)) {
        return refuse("record", "a task's name in each `task`");
    }
    Ok(())
}

fn restore(agent: &Agent, call: &Call, record: Record) -> Result<(Archived, Vec<Episode>)> {
    let key = record.key.parse().map_err(|_| ServiceError::invalid("record.key", "a whole number in a string"))?;
    let episodes = Vec::from_iter(record.episodes.iter().map(|recorded| recorded.episode()));
    check(agent, &record, &episodes)?;
    let outcome = record.events.last().and_then(|event| event.state.0.outcome);
    let rows = record.episodes.into_iter().zip(&episodes).map(|(recorded, episode)| recorded.into_stored(key, episode));
    let forms = record.submissions.into_iter().map(|form| form.into_stored(key, &record.domain));
    let archived = Archived {
        key,
        id: call.id.clone(),
        policy: record.policy,
        started_at: call.clock().as_millisecond(),
        outcome: outcome.map(|(outcome, _)| outcome.name().into()),
        events: record.events.into_iter().map(|event| event.into_stored()).collect::<Result<_>>()?,
        episodes: rows.collect::<Result<_>>()?,
        submissions: forms.collect::<Result<_>>()?,
    };
    Ok((archived, episodes))
}

fn replay(agent: &Agent, policy: &dyn Policy, call: &Call, source: Source) -> Result<(Archived, Vec<Episode>)> {
    call.outcome.map_or(Ok(()), |outcome| check_scale(outcome, &agent.domain().reward))?;
    let (manager, now) = (&agent.manager, call.clock());
    let at = now.as_millisecond();
    // From the whole call, so that it is known again after its dialogue is erased, and tells nothing of the id.
    let key = -((fingerprint(&[&agent.domain().name, &serde_json::to_string(call)?]) >> 1) as i64) - 1;
    let mut saved = DialogueSnapshot::new(
        manager.open(Opening { seed: fingerprint(&[&call.id]), ..call.opening() }, now)?,
        Arm::Live,
        0,
    );
    let event = |kind, saved: &DialogueSnapshot, request: Option<String>, reply: Option<Reply>| -> Result<Event> {
        Ok(Event {
            kind,
            turn: saved.dialogue.turn.into(),
            at,
            request,
            input: None,
            reply: reply.map(|reply| reply.0),
            head: encode(saved)?,
            lesson: None,
        })
    };
    let start = StartRequest {
        domain: agent.domain().name.clone(),
        id: Some(call.id.clone()),
        learn: Some(call.learn),
        time_zone: call.time_zone.clone(),
        slots: call.slots.clone(),
        made_up: false,
    };
    let greeting = Reply::new(&call.id, manager, &saved.dialogue, 0, None, None)?;
    let mut events = vec![event(EventKind::Start, &saved, Some(serde_json::to_string(&start)?), Some(greeting))?];

    let mut decisions = Vec::new();
    for (index, exchange) in call.turns.iter().enumerate() {
        let input = exchange.replay(source);
        let located = |error| InputError::Invalid(format!("turns[{index}].input.{error}"));
        let turn = manager.turn(Chooser::policy(policy), &mut saved.dialogue, &input, now).map_err(located)?;
        let reply = Reply::new(&call.id, manager, &saved.dialogue, 0, Some(&turn), None)?;
        events.push(event(EventKind::Turn, &saved, Some(serde_json::to_string(&input)?), Some(reply))?);
        decisions.push(turn.decision);
    }
    let outcome = match call.outcome {
        Some(outcome) => (outcome, saved::Source::Sent),
        None => (
            manager.infer_outcome_after(
                &saved.dialogue,
                &Input { said: Some(call.last_said.clone().unwrap_or(Act::bare(ActType::Bye))), ..Input::default() },
            ),
            saved::Source::Inferred,
        ),
    };
    if let Some((last, said)) = decisions.last_mut().zip(call.last_said.as_ref()) {
        last.stand_in = None;
        manager.correction(&saved.dialogue, said).apply(&mut last.step);
    }
    saved.outcome = Some(outcome);
    events.push(event(EventKind::Outcome, &saved, None, None)?);
    let (episode, stored) =
        assemble(decisions, outcome.0, &agent.domain().reward, key, at, 0)?.filter(|_| call.learn).unzip();
    Ok((
        Archived {
            key,
            id: call.id.clone(),
            policy: 0,
            started_at: at,
            outcome: Some(outcome.0.name().into()),
            events,
            episodes: Vec::from_iter(stored.map(|stored| ArchivedEpisode { task: None, stored })),
            submissions: Vec::new(),
        },
        Vec::from_iter(episode),
    ))
}
