//! Taking a turn.

use std::time::Instant;

use jiff::Timestamp;

use super::lookup::answer_to_store;
use super::{MOST_ATTEMPTS, WhileSlow, back_off};
use crate::dialogue::{Effect, Input, InputError, recognisers};
use crate::json;
use crate::service::cursor::Cursor;
use crate::service::ending::Asked;
use crate::service::lineup::Lineup;
use crate::service::saved::LearningRecord;
use crate::service::{Access, Reply, Result, Service, ServiceError};
use crate::store::{Append, Due, EventKind, FormChange, Place, encode};

pub(super) fn count_turn(service: &Service, cursor: &Cursor, began: Instant) {
    let Cursor { served, saved, .. } = cursor;
    let act = saved.dialogue.act().kind.name();
    let task = saved.dialogue.task().and_then(|task| served.snapshot().task(task).cloned());
    let domain = &*task.as_ref().unwrap_or(served).name;
    served.metrics.turns.inc();
    served.metrics.turn_seconds.observe(began.elapsed().as_secs_f64());
    service.metrics.acts.with_label_values(&[domain, act]).inc();
    tracing::debug!(domain, dialogue = cursor.key, turn = saved.dialogue.turn, act, "turn");
}

impl Service {
    pub async fn take_turn(&self, access: &Access, id: &str, request: Input, explain: bool) -> Result<Reply> {
        self.take_turn_holding(access, id, request, explain, WhileSlow::Wait).await
    }

    pub async fn take_turn_holding(
        &self,
        access: &Access,
        id: &str,
        request: Input,
        explain: bool,
        while_slow: WhileSlow,
    ) -> Result<Reply> {
        let began = Instant::now();
        if !request.looked_up.is_empty() {
            return Err(ServiceError::invalid("looked_up", "nothing, since only the server fills it in"));
        }
        let adapted = request.recognised.is_some().then(|| recognisers::adapt(request.clone())).transpose()?;
        let input = adapted.as_ref().unwrap_or(&request);
        input.check()?;
        let mut cached = self.take_cached(access, id);
        for attempt in 0..MOST_ATTEMPTS {
            back_off(attempt, began).await;
            let is_fresh = cached.is_none();
            let mut cursor = self.cached_or_stored(cached.take(), access, id).await?;
            if let Some(turn) = input.turn.filter(|&turn| (1..=cursor.saved.dialogue.turn).contains(&turn)) {
                match is_fresh {
                    true => {
                        return Box::pin(self.replay(cursor.key, turn, &[&request, input]))
                            .await?
                            .ok_or(ServiceError::TurnTaken(turn));
                    }
                    false => continue,
                }
            }
            let (append, reply) = match self.next_turn(&mut cursor, id, &request, input, explain, while_slow).await {
                Ok(next) => next,
                Err(refusal) if is_fresh => return Err(refusal),
                Err(_) => continue,
            };
            let has_delivery = matches!(append.form, Some(FormChange::Submitted { back_end: Some(_), .. }));
            if self.writer.append(append).await? {
                count_turn(self, &cursor, began);
                if has_delivery {
                    self.has_forms.notify_one();
                }
                self.cache.insert(id.to_owned(), cursor);
                return Ok(reply);
            }
        }
        Err(ServiceError::Busy)
    }

    /// Runs a turn on `input`, which is what the server has made of the client's `request`.
    pub(super) async fn next_turn(
        &self,
        cursor: &mut Cursor,
        id: &str,
        request: &Input,
        input: &Input,
        explain: bool,
        while_slow: WhileSlow,
    ) -> Result<(Append, Reply)> {
        let saved = &mut cursor.saved;
        // In shadow mode our goodbye was never said, so the call may go on.
        let is_closed = saved.dialogue.is_closed() && input.said.is_none();
        match (saved.expiry, saved.outcome) {
            (Some(_), _) => return Err(ServiceError::Expired),
            (_, outcome) if outcome.is_some() || is_closed => return Err(ServiceError::Ended),
            _ if input.turn.is_some_and(|turn| turn != saved.dialogue.turn + 1) => {
                return Err(ServiceError::OutOfOrder(saved.dialogue.turn + 1));
            }
            _ => {}
        }
        let lineup = Lineup::of(&cursor.served);
        let bot = lineup.bot(Some(saved));
        let from_server = match saved.dialogue.effect() {
            Some(Effect::Submit(_)) => {
                let result = Box::pin(self.own_result(cursor.key, saved, &bot, input)).await?;
                result.map(|result| Input { result: Some(result), ..Input::default() })
            }
            Some(Effect::LookUp(_)) if input.said.is_none() => {
                let answer = Box::pin(self.held_answer(id, &bot, &saved.dialogue)).await;
                answer.map(|answer| Input { lookup: Some(answer), ..Input::default() })
            }
            // In shadow mode, too, only the back end answers what is put to it.
            Some(Effect::LookUp(_)) if input.lookup.is_some() && !bot.awaits_front_end(&saved.dialogue) => {
                return Err(InputError::NothingAsked.into());
            }
            _ => None,
        };
        let advised = match bot.speaking_domain(&saved.dialogue).endpoint {
            Some(_) if from_server.is_none() => Box::pin(self.second_opinion(&bot, &saved.dialogue, input)).await,
            _ => None,
        };
        let input = from_server.as_ref().or(advised.as_ref()).unwrap_or(input);
        let mut kept = from_server
            .as_ref()
            .and_then(|input| input.lookup.clone())
            .map(|answer| Input { lookup: Some(answer_to_store(&bot, &saved.dialogue, answer)), ..Input::default() });
        let asked = Asked::last_in(&saved.dialogue);
        // A webhook's answer is stored by its delivery.
        let is_own_result_stored = from_server.is_some() && !bot.speaking_domain(&saved.dialogue).is_demo;
        let (now, after) = (Timestamp::now(), Place { dialogue: cursor.key, sequence: cursor.sequence });
        let mut taken =
            self.within_lockouts(after, &bot, &mut saved.dialogue, |dialogue| bot.turn(dialogue, input, now)).await?;
        if saved.dialogue.awaits_answer() {
            let answers = self.see_lookups_through((after, id), &bot, &mut saved.dialogue, &mut taken, while_slow);
            kept.get_or_insert_with(|| input.clone()).looked_up = Box::pin(answers).await?;
        }
        let input = kept.as_ref().unwrap_or(input);
        let policy = lineup.policy(lineup.speaking(&saved.dialogue), saved).info.version;
        let reply = Reply::new(id, &bot, &saved.dialogue, policy, Some(&taken), explain)?;

        let sentence = input.sentence();
        lineup.note_turn(saved, &taken, sentence);
        saved.closed_at = saved.dialogue.is_closed().then(|| Box::new(asked));
        saved.is_shadowed |= input.said.is_some();
        if let Some(bookmark) = &mut saved.bookmark {
            bookmark.note_turn(&saved.dialogue, &taken);
        }
        let dialogue = &saved.dialogue;
        let is_missed =
            sentence.is_some() && !saved.is_made_up && (dialogue.has_missed() || bot.checks_guess(dialogue, &taken));
        let form = match &input.result {
            _ if saved.is_made_up => None,
            _ if dialogue.awaits_result() => Some(Box::pin(self.submitted_form(id, &bot, saved)).await?),
            Some(result) if !is_own_result_stored => Some(FormChange::answered(result)?),
            _ => None,
        };
        let due = dialogue.is_closed().then_some(Due::In(self.settings.outcome_window));
        let lesson =
            dialogue.learn.then(|| LearningRecord::of_turn(taken)).flatten().as_ref().map(encode).transpose()?;
        let append = Append {
            request: Some(json::write(request)?),
            input: (input != request).then(|| json::write(input)).transpose()?,
            reply: Some(reply.0.clone()),
            lesson,
            due,
            form,
            ..cursor.advance(if is_missed { EventKind::MissedTurn } else { EventKind::Turn })?
        };
        Ok((append, reply))
    }
}
