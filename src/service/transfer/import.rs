//! A corpus call as rows to store: as they were, for a call that Turnwise held, or else replayed in shadow mode.

use serde::Deserialize;

use super::record::{FORMAT, Record};

use super::replay::replay;
use crate::assemble::Agent;
use crate::corpus::{Call, Source};
use crate::dialogue::{Correction, Decision, InputError};
use crate::json;
use crate::learn::{Episode, Learner, Step};
use crate::service::released::RecordV1;
use crate::service::requests::check_id;
use crate::service::saved::LearningRecord;
use crate::service::{Result, ServiceError};
use crate::store::{Archived, StoredEnding};

pub struct Imported {
    pub archived: Archived,
    /// The system acts that followed a caller's turn, and those of them with no counterpart among ours.
    pub acts: usize,
    pub acts_without_counterpart: usize,
}

/// `policies` are those of [`Agent::start_all`].
pub fn archive(agent: &Agent, policies: &[Box<dyn Learner>], call: &Call, source: Source) -> Result<Imported> {
    check_id(&call.id)?;
    let (archived, episodes) = match &call.record {
        Some(record) => restore(agent, policies, call, read_record(agent, call, record.get())?)?,
        None => {
            let mut bot = agent.bot(policies);
            // Rules would explore, and a replay has nothing to gain from that.
            bot.tasks.iter_mut().chain([&mut bot.own]).for_each(|speaker| speaker.chooser.rules = None);
            replay(&bot, call, source)?
        }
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
    let layout_of = |features: &str| agent.with_tasks().map(Agent::layout).find(|layout| layout.id == features);
    let is_sound = |features: &str, step: &Step| layout_of(features).is_none_or(|layout| step.fits(layout));
    let is_sound_decision = |decision: &Decision| {
        let spoken = match &decision.correction {
            Some(Correction::Spoken(spoken)) => Some(spoken),
            _ => None,
        };
        let mut others = spoken.into_iter().chain(&decision.stand_in);
        layout_of(&decision.features).is_none_or(|layout| others.all(|choices| choices.fits(layout)))
            && is_sound(&decision.features, &decision.step)
    };
    let mut lessons = record.events.iter().filter_map(|event| event.learning.as_ref());
    let has_sound_decisions = lessons.all(|learning| match &learning.0 {
        LearningRecord::Decision(decision) => is_sound_decision(decision),
        LearningRecord::TaskDecisions(decisions) => decisions.iter().all(|(_, decision)| is_sound_decision(decision)),
        LearningRecord::Verdict { .. } => true,
        // Two episodes with one part could never be stored, and would hold up the learner's queue.
        LearningRecord::TaskVerdicts(verdicts) => {
            verdicts.iter().filter(|it| it.task.is_some()).is_sorted_by(|earlier, later| earlier.part < later.part)
        }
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

fn restore(
    agent: &Agent,
    policies: &[Box<dyn Learner>],
    call: &Call,
    record: Record,
) -> Result<(Archived, Vec<Episode>)> {
    let key = record.key.parse().map_err(|_| ServiceError::invalid("record.key", "a whole number in a string"))?;
    let episodes = Vec::from_iter(record.episodes.iter().map(|recorded| recorded.episode()));
    check(agent, &record, &episodes)?;
    let outcome = record.events.last().and_then(|event| event.state.0.outcome);
    let last = record.events.last().map(|event| &event.state.0).filter(|_| outcome.is_some());
    let ending = last.map_or_else(StoredEnding::default, |last| last.ending(&agent.bot(policies)));
    let rows = record.episodes.into_iter().zip(&episodes).map(|(recorded, episode)| recorded.into_stored(key, episode));
    let forms = record.submissions.into_iter().map(|form| form.into_stored(key, &record.domain));
    let archived = Archived {
        key,
        id: call.id.clone(),
        policy: record.policy,
        started_at: call.clock().as_millisecond(),
        outcome: outcome.map(|(outcome, _)| outcome.name().into()),
        ending,
        events: record.events.into_iter().map(|event| event.into_stored()).collect::<Result<_>>()?,
        episodes: rows.collect::<Result<_>>()?,
        submissions: forms.collect::<Result<_>>()?,
    };
    Ok((archived, episodes))
}
