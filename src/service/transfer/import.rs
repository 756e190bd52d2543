//! A corpus call as rows to store: as they were, for a call that Turnwise held, or else replayed in shadow mode.

use super::{FORMAT, Record, RecordedForm};
use crate::act::{Act, ActType};
use crate::assemble::Agent;
use crate::corpus::{Call, Source};
use crate::dialogue::{Chooser, Correction, Input, InputError, Opening};
use crate::domain::{FormStatus, fingerprint};
use crate::learn::{Ending, Episode};
use crate::policy::Policy;
use crate::service::learner::assemble;
use crate::service::requests::{check_id, check_scale};
use crate::service::saved::{self, Arm, DialogueSnapshot, LearningRecord};
use crate::service::submissions;
use crate::service::{Reply, Result, ServiceError, StartRequest};
use crate::store::{Archived, Event, EventKind, StoredEpisode, encode};
use crate::store::{FormKey, Submission};

pub struct Imported {
    pub archived: Archived,
    /// The system acts that followed a caller's turn, and those of them with no counterpart among ours.
    pub acts: usize,
    pub acts_without_counterpart: usize,
}

pub fn archive(agent: &Agent, policy: &dyn Policy, call: &Call, source: Source) -> Result<Imported> {
    check_id(&call.id)?;
    let (archived, episode) = match &call.record {
        Some(record) => restore(
            agent,
            call,
            serde_json::from_str(record.get()).map_err(|error| InputError::Invalid(format!("record: {error}")))?,
        )?,
        None => replay(agent, policy, call, source)?,
    };
    let steps = episode.as_ref().map_or(&[][..], |episode| &episode.steps);
    Ok(Imported {
        archived,
        acts: steps.len(),
        acts_without_counterpart: steps.iter().filter(|step| step.chosen.is_none()).count(),
    })
}

fn restore(agent: &Agent, call: &Call, record: Record) -> Result<(Archived, Option<Episode>)> {
    let key = record.key.parse().ok().filter(|_| record.format == FORMAT).ok_or_else(|| {
        ServiceError::invalid("record", "a record from `turnwise export` of this release or an earlier one")
    })?;
    if record.domain != agent.domain().name {
        return Err(ServiceError::invalid(
            "record.domain",
            format!("\"{}\", but the call is of \"{}\"", agent.domain().name, record.domain),
        ));
    }
    // Features of another set are stored as they are, and never read under this one.
    let is_sound =
        |features: &str, step: &crate::learn::Step| features != agent.layout().id || step.fits(agent.layout());
    let has_sound_decisions = record.events.iter().all(|event| match &event.lesson {
        Some(LearningRecord::Decision(decision)) => {
            let spoken = match &decision.correction {
                Some(Correction::Spoken(spoken)) => Some(spoken),
                _ => None,
            };
            let others_fit = spoken.into_iter().chain(&decision.stand_in).all(|choices| choices.fits(agent.layout()));
            (others_fit || decision.features != agent.layout().id) && is_sound(&decision.features, &decision.step)
        }
        _ => true,
    });
    if !has_sound_decisions
        || !record.transitions.iter().all(|it| it.episode.steps.iter().all(|step| is_sound(&it.features, step)))
    {
        return Err(ServiceError::invalid("record", "features as `turnwise export` wrote them"));
    }
    if record.events.is_empty() && record.transitions.is_none() {
        return Err(ServiceError::invalid(
            "record",
            "events or transitions; an unfinished call with sensitive slots has neither",
        ));
    }
    let episode = record
        .transitions
        .as_ref()
        .map(|it| -> Result<_> {
            Ok(StoredEpisode {
                number: 0,
                part: 0,
                dialogue: key,
                at: it.at,
                policy: record.policy,
                features: it.features.clone(),
                outcome: it.outcome.clone(),
                bonus: if let Ending::Bonus(bonus) = it.episode.ending { Some(bonus.into()) } else { None },
                turns: it.episode.steps.len() as i64,
                body: encode(&it.episode)?,
            })
        })
        .transpose()?;
    let outcome = record.events.last().and_then(|event| event.saved.outcome).map(|(outcome, _)| outcome.name().into());
    let submissions = forms(agent, call, key, &record)?;
    let events = record.events.into_iter().map(|it| {
        Ok(Event {
            input: it.input,
            kind: it.kind,
            turn: it.saved.dialogue.turn.into(),
            at: it.at,
            request: it.request,
            reply: it.reply,
            head: encode(&it.saved)?,
            lesson: it.lesson.as_ref().map(encode).transpose()?,
        })
    });
    let archived = Archived {
        key,
        id: call.id.clone(),
        policy: record.policy,
        started_at: call.clock().as_millisecond(),
        outcome,
        events: events.collect::<Result<_>>()?,
        submissions,
        episode,
    };
    Ok((archived, record.transitions.map(|it| it.episode)))
}

/// The record's forms. The first release exported none, but a dialogue that still waits for its webhook shows one.
fn forms(agent: &Agent, call: &Call, key: i64, record: &Record) -> Result<Vec<Submission>> {
    let stored = |turn, submitted_at, body, status| Submission {
        key: FormKey { dialogue: key, turn },
        domain: record.domain.clone(),
        task: None,
        body,
        status,
        result: None,
        note: None,
        attempts: 0,
        submitted_at,
        back_end: None,
        is_retried: false,
        is_late: false,
    };
    let Some(forms) = &record.submissions else {
        let waiting = record.events.last().filter(|last| last.saved.dialogue.awaits_result() && !last.saved.is_done());
        let pending = waiting.filter(|_| agent.domain().webhook.is_some()).map(|last| {
            let at = jiff::Timestamp::from_millisecond(last.at).unwrap_or_default();
            let body = submissions::body(&call.id, agent.domain(), &last.saved.dialogue, at);
            stored(last.saved.dialogue.turn.into(), last.at, body, FormStatus::Pending)
        });
        return Ok(Vec::from_iter(pending));
    };
    let restore = |form: &RecordedForm| {
        Ok(Submission {
            result: form.result.as_ref().map(serde_json::to_string).transpose()?,
            is_late: form.late,
            ..stored(form.turn, form.at, serde_json::to_string(&form.body)?, form.status)
        })
    };
    forms.iter().map(restore).collect()
}

fn replay(agent: &Agent, policy: &dyn Policy, call: &Call, source: Source) -> Result<(Archived, Option<Episode>)> {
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
            episode: stored,
            submissions: Vec::new(),
        },
        episode,
    ))
}
