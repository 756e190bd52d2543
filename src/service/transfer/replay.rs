//! Another system's call, heard again in shadow mode, as the rows that Turnwise would have stored.

use serde::Serialize;

use crate::act::{Act, ActType};
use crate::corpus::{Call, Source};
use crate::dialogue::{Bot, BotTurn, Dialogue, Input, InputError, Opening, Outcome};
use crate::domain::fingerprint;
use crate::learn::Episode;
use crate::service::learner::assemble;
use crate::service::requests::check_scale;
use crate::service::saved::{self, Arm, DialogueSnapshot, LearningRecord};
use crate::service::verdicts::judged_runs;
use crate::service::{Reply, Result, StartRequest};
use crate::store::{Archived, ArchivedEpisode, Event, EventKind, encode};

fn infer_outcome(bot: &Bot<'_>, dialogue: &Dialogue, last_said: Option<&Act>) -> Outcome {
    let said = last_said.cloned().unwrap_or(Act::bare(ActType::Bye));
    match dialogue.has_tasks() {
        true if said.kind == ActType::Handoff => Outcome::Failure,
        true => bot.infer_outcome(dialogue),
        false => bot.own.manager.infer_outcome_after(dialogue, &Input { said: Some(said), ..Input::default() }),
    }
}

/// No turn follows the last to tell of what was really said, so the call itself does.
fn correct_last(bot: &Bot<'_>, dialogue: &Dialogue, taken: &mut BotTurn, said: &Act) {
    let has_floor = !dialogue.has_tasks() || !dialogue.speaking().has_tasks();
    if let Some(last) = taken.turns.last_mut().filter(|_| has_floor) {
        last.turn.decision.stand_in = None;
        bot.speaker(last.task).manager.correction(dialogue.speaking(), said).apply(&mut last.turn.decision.step);
    }
}

/// What the other system said in place of one of our replies.
#[derive(Serialize)]
struct Spoken<'a> {
    act: &'a Act,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<&'a str>,
}

/// Our reply of this number, with what the call had in its place as `spoken`.
fn with_spoken(Reply(mut reply): Reply, call: &Call, number: usize) -> Result<Reply> {
    let before_turn = call.turns.get(number).map(|it| Spoken { act: &it.said, text: it.prompt.as_deref() });
    let spoken = before_turn.or_else(|| Some(Spoken { act: call.last_said.as_ref()?, text: None }));
    reply.insert_str(reply.len() - 1, &format!(",\"spoken\":{}", serde_json::to_string(&spoken)?));
    Ok(Reply(reply))
}

pub fn replay(bot: &Bot<'_>, call: &Call, source: Source) -> Result<(Archived, Vec<Episode>)> {
    let domain = bot.domain();
    call.outcome.map_or(Ok(()), |outcome| check_scale(outcome, &domain.reward))?;
    let now = call.clock();
    let at = now.as_millisecond();
    // From the whole call, so that it is known again after its dialogue is erased, and tells nothing of the id.
    let key = -((fingerprint(&[&domain.name, &serde_json::to_string(call)?]) >> 1) as i64) - 1;
    let opening = Opening { seed: fingerprint(&[&call.id]), ..call.opening() };
    let mut saved = DialogueSnapshot::new(bot.open(opening, now)?, Arm::Live, 0);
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
        domain: domain.name.clone(),
        id: Some(call.id.clone()),
        learn: Some(call.learn),
        time_zone: call.time_zone.clone(),
        slots: call.slots.clone(),
        ..StartRequest::default()
    };
    let greeting = with_spoken(Reply::new(&call.id, bot, &saved.dialogue, 0, None, false)?, call, 0)?;
    let mut events = vec![event(EventKind::Start, &saved, Some(serde_json::to_string(&start)?), Some(greeting))?];

    let mut turns = Vec::new();
    for (index, exchange) in call.turns.iter().enumerate() {
        let input = exchange.replay(source);
        let located = |error| InputError::Invalid(format!("turns[{index}].input.{error}"));
        let taken = bot.turn(&mut saved.dialogue, &input, now).map_err(located)?;
        let reply = with_spoken(Reply::new(&call.id, bot, &saved.dialogue, 0, Some(&taken), false)?, call, index + 1)?;
        events.push(event(EventKind::Turn, &saved, Some(serde_json::to_string(&input)?), Some(reply))?);
        turns.push(taken);
    }
    if let Some((last, said)) = turns.last_mut().zip(call.last_said.as_ref()) {
        correct_last(bot, &saved.dialogue, last, said);
    }
    let (outcome, source) = match call.outcome {
        Some(outcome) => (outcome, saved::Source::Sent),
        None => (infer_outcome(bot, &saved.dialogue, call.last_said.as_ref()), saved::Source::Inferred),
    };
    saved.outcome = Some((outcome, source));
    saved.is_shadowed = true;
    events.push(event(EventKind::Outcome, &saved, None, None)?);

    let last_lesson = saved.last_lesson(&saved.task_verdicts(bot));
    let mut rows = Vec::new();
    let mut episodes = Vec::new();
    for run in judged_runs(turns.into_iter().filter_map(LearningRecord::of_turn).chain(last_lesson).collect()) {
        let task = run.verdict.task.as_deref().map(str::to_owned);
        let speaker = bot.speaker(task.as_deref().and_then(|task| domain.task_index(task)));
        if let Some((episode, stored)) = assemble(run, &speaker.manager.domain.reward, key, at)? {
            rows.push(ArchivedEpisode { task, stored });
            episodes.push(episode);
        }
    }
    let archived = Archived {
        key,
        id: call.id.clone(),
        policy: 0,
        started_at: at,
        outcome: Some(outcome.name().into()),
        ending: saved.ending(bot),
        events,
        episodes: rows,
        submissions: Vec::new(),
    };
    Ok((archived, episodes))
}
