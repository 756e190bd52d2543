//! The three requests of a front end: start, turn and outcome.
//!
//! Each tries to append to the dialogue's run, from the cache if it can. A replica that is behind loses the
//! append, reads the database and tries again. Refusals are only ever made from what the database says.
//!
//! The rare paths are boxed: a request's future is copied several times, and would carry room for them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jiff::Timestamp;

use super::cursor::Cursor;
use super::requests::{check_id, check_scale};
use super::saved::{DialogueSnapshot, LearningRecord, Source};
use super::{Access, OutcomeReply, OutcomeRequest, Reply, Result, Service, ServiceError, StartRequest, submissions};
use crate::dialogue::{Chooser, Input, Opening, Outcome, SubmitResult, recognisers};
use crate::domain::{Domain, FormStatus, Manner, fingerprint};
use crate::json;
use crate::store::{Append, Due, EventKind, FormChange, FormKey, Header, Latest, encode};

const MOST_ATTEMPTS: usize = 32;

/// What came of starting a dialogue.
pub enum Start {
    New(Reply),
    /// Its id is in use, by the dialogue with this key.
    Existing(i64),
}

/// In order of time, so that a dialogue's rows sit beside those of its contemporaries. A clash only costs a retry.
fn new_key() -> i64 {
    Timestamp::now().as_microsecond() << 11 | i64::from(rand::random::<u16>() >> 5)
}

impl Service {
    pub async fn start_dialogue(&self, access: &Access, request: StartRequest, explain: bool) -> Result<Reply> {
        match self.start_if_new(access, &request, explain).await? {
            Start::New(reply) => Ok(reply),
            Start::Existing(key) => Box::pin(self.replay(key, 0, &[&request])).await?.ok_or(ServiceError::IdTaken),
        }
    }

    pub async fn start_if_new(&self, access: &Access, request: &StartRequest, explain: bool) -> Result<Start> {
        request.id.as_deref().map_or(Ok(()), check_id)?;
        let served = self.domain(access, &request.domain)?;
        let id = request.id.clone().unwrap_or_else(|| uuid::Uuid::now_v7().to_string());
        let snapshot = served.snapshot();
        let opening = Opening {
            seed: fingerprint(&[&id]),
            learn: request.learn.unwrap_or(!request.made_up),
            time_zone: request.time_zone.clone(),
            prefill: request.slots.clone(),
        };
        let dialogue = snapshot.agent.manager.open(opening, Timestamp::now())?;
        let arm = snapshot.draw_arm(&dialogue);
        let policy = snapshot.policy(arm);
        let reply = Reply::new(
            &id,
            &snapshot.agent.manager,
            &dialogue,
            policy.info.version,
            None,
            explain.then_some(&*policy.learner),
        )?;
        let saved = DialogueSnapshot {
            back_end: Some(submissions::back_end_id(snapshot.agent.domain())),
            is_made_up: request.made_up,
            ..DialogueSnapshot::new(dialogue, arm, policy.info.version)
        };
        let mut cursor = Box::new(Cursor { key: 0, served: Arc::clone(&served), sequence: 0, saved });

        for _ in 0..MOST_ATTEMPTS {
            let has_room = served.metrics.open.get() < self.settings.most_open_dialogues;
            (cursor.key, cursor.sequence) = (new_key(), -1);
            let append = Append {
                request: Some(serde_json::to_string(request)?),
                reply: Some(reply.0.clone()),
                header: Some(Header { id: id.clone(), policy: policy.info.version, is_made_up: request.made_up }),
                due: Some(Due::In(self.settings.idle)),
                ..cursor.advance(EventKind::Start)?
            };
            if has_room && self.writer.append(append).await? {
                served.metrics.dialogues.inc();
                served.metrics.open.inc();
                self.cache.insert(id, cursor);
                return Ok(Start::New(reply));
            }
            match Box::pin(self.latest(&id)).await? {
                Some(latest) => return Ok(Start::Existing(latest.key)),
                None if !has_room => return Err(ServiceError::Overloaded("open dialogues")),
                None => {}
            }
        }
        Err(ServiceError::Busy)
    }

    /// The stored reply to a turn, if it answered this request in one of these forms: as sent, or once adapted.
    async fn replay<T: PartialEq + serde::de::DeserializeOwned>(
        &self,
        key: i64,
        turn: u32,
        forms: &[&T],
    ) -> Result<Option<Reply>> {
        let stored = self.store.read().await?.exchange(key, turn).await?;
        Ok(stored
            .filter(|(stored, _)| serde_json::from_str::<T>(stored).is_ok_and(|stored| forms.contains(&&stored)))
            .map(|(_, reply)| Reply(reply)))
    }

    pub(super) async fn latest(&self, id: &str) -> Result<Option<Latest>> {
        Ok(self.store.read().await?.latest(id).await?)
    }

    /// The dialogue as the database has it.
    pub(super) async fn load(&self, access: &Access, id: &str) -> Result<Box<Cursor>> {
        let latest = Box::pin(self.latest(id)).await?.ok_or(ServiceError::UnknownDialogue)?;
        let served = self.domain(access, &latest.domain).map_err(|_| ServiceError::UnknownDialogue)?;
        Ok(Box::new(Cursor::at(&latest, served)?))
    }

    /// Takes a dialogue out of the cache. It goes back only once its next event is committed.
    fn take_cached(&self, access: &Access, id: &str) -> Option<Box<Cursor>> {
        self.cache.remove(id).map(|(_, cursor)| cursor).filter(|cursor| access.may_use(&cursor.served.name))
    }

    pub async fn take_turn(&self, access: &Access, id: &str, request: Input, explain: bool) -> Result<Reply> {
        let began = Instant::now();
        let adapted = request.recognised.is_some().then(|| recognisers::adapt(request.clone())).transpose()?;
        let input = adapted.as_ref().unwrap_or(&request);
        input.check()?;
        let mut cached = self.take_cached(access, id);
        for attempt in 0..MOST_ATTEMPTS {
            // Racers that keep losing spread out, or those who read the database would always be behind.
            if attempt > 1 {
                tokio::time::sleep(began.elapsed().min(Duration::from_millis(200)).mul_f64(rand::random())).await;
            }
            let is_fresh = cached.is_none();
            let mut cursor = match cached.take() {
                Some(cursor) => cursor,
                None => self.load(access, id).await?,
            };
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
            let (append, reply) = match self.next_turn(&mut cursor, id, &request, input, explain).await {
                Ok(next) => next,
                Err(refusal) if is_fresh => return Err(refusal),
                Err(_) => continue,
            };
            let has_delivery = matches!(append.form, Some(FormChange::Submitted { back_end: Some(_), .. }));
            if self.writer.append(append).await? {
                let (served, act) = (&cursor.served, cursor.saved.dialogue.reply.act.kind.name());
                served.metrics.turns.inc();
                served.metrics.turn_seconds.observe(began.elapsed().as_secs_f64());
                self.metrics.acts.with_label_values(&[&*served.name, act]).inc();
                tracing::debug!(
                    domain = &*served.name,
                    dialogue = cursor.key,
                    turn = cursor.saved.dialogue.turn,
                    act,
                    "turn"
                );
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
    async fn next_turn(
        &self,
        cursor: &mut Cursor,
        id: &str,
        request: &Input,
        input: &Input,
        explain: bool,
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
        let snapshot = cursor.served.snapshot();
        let (manager, policy) = (&snapshot.agent.manager, snapshot.policy(saved.arm));
        let from_server = match saved.dialogue.awaits_result() {
            true => Box::pin(self.own_result(cursor.key, saved, &manager.domain, input)).await?,
            false => None,
        };
        let from_server = from_server.map(|result| Input { result: Some(result), ..Input::default() });
        let input = from_server.as_ref().unwrap_or(input);
        let chooser = Chooser::of(&manager.domain, &*policy.learner);
        let turn = manager.turn(chooser, &mut saved.dialogue, input, Timestamp::now())?;
        let reply = Reply::new(
            id,
            manager,
            &saved.dialogue,
            policy.info.version,
            Some(&turn),
            explain.then_some(&*policy.learner),
        )?;

        let sentence = input
            .hypotheses
            .iter()
            .flatten()
            .next()
            .filter(|top| top.acts.is_none())
            .and_then(|top| top.text.as_deref());
        snapshot.note_taught(sentence, &mut saved.taught);
        let dialogue = &saved.dialogue;
        let is_missed = sentence.is_some_and(|sentence| !sentence.trim().is_empty())
            && matches!(dialogue.reply.manner, Manner::Missed(_))
            && !saved.is_made_up;
        let form = match &input.result {
            _ if saved.is_made_up => None,
            _ if dialogue.awaits_result() => {
                let has_webhook = Box::pin(self.webhook(saved.back_end, Some(&manager.domain))).await?.is_some();
                let back_end = saved.back_end.unwrap_or_else(|| submissions::back_end_id(&manager.domain));
                let body = submissions::body(id, &manager.domain, dialogue, Timestamp::now());
                Some(FormChange::Submitted { task: None, body, back_end: has_webhook.then_some(back_end) })
            }
            Some(result) if from_server.is_none() => {
                // The server owes nothing for a form that the front end holds.
                let status = if result.status.is_owed() { FormStatus::Unanswered } else { result.status };
                Some(FormChange::Answered { status, result: serde_json::to_string(result)? })
            }
            _ => None,
        };
        let due = dialogue.is_closed().then_some(Due::In(self.settings.outcome_window));
        let lesson = dialogue.learn.then(|| encode(&LearningRecord::Decision(Box::new(turn.decision)))).transpose()?;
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

    /// The result of the dialogue's `submit`, where that is the server's to give and not the front end's.
    async fn own_result(
        &self,
        key: i64,
        saved: &DialogueSnapshot,
        domain: &Domain,
        input: &Input,
    ) -> Result<Option<SubmitResult>> {
        if saved.is_made_up {
            return Ok(input.result.is_none().then(|| SubmitResult::of(FormStatus::Taken)));
        }
        let Some(hook) = self.webhook(saved.back_end, Some(domain)).await? else { return Ok(None) };
        let result = self.await_result(&hook, FormKey { dialogue: key, turn: saved.dialogue.turn.into() }).await?;
        // A slot that the form does not have cannot be asked for again.
        Ok(Some(SubmitResult { slot: result.slot.filter(|slot| domain.is_field(slot)), ..result }))
    }

    pub async fn report_outcome(&self, access: &Access, id: &str, request: OutcomeRequest) -> Result<Reply> {
        let outcome = request.outcome()?;
        let reply = |source| {
            Ok(Reply(json::write(&OutcomeReply { id, outcome: outcome.name(), late: source == Source::Late })?))
        };
        // Dialogues with an outcome are not cached, so a refusal below is always the database's.
        let mut cached = self.take_cached(access, id);
        for _ in 0..MOST_ATTEMPTS {
            let mut cursor = match cached.take() {
                Some(cursor) => cursor,
                None => self.load(access, id).await?,
            };
            check_scale(outcome, &cursor.served.snapshot().agent.domain().reward)?;
            let source = match cursor.saved.outcome {
                None => Source::Sent,
                Some((_, Source::Inferred)) => Source::Late,
                Some((stored, source)) if stored == outcome => return reply(source),
                Some(_) => return Err(ServiceError::OutcomeTaken),
            };
            if self.conclude(&mut cursor, outcome, source).await? {
                return reply(source);
            }
        }
        Err(ServiceError::Busy)
    }

    /// Appends an outcome, and counts it if that wins.
    pub(super) async fn conclude(&self, cursor: &mut Cursor, outcome: Outcome, source: Source) -> Result<bool> {
        if !self.writer.append(cursor.conclude(outcome, source)?).await? {
            return Ok(false);
        }
        let Cursor { served, saved, .. } = cursor;
        let source_name = match source {
            Source::Sent => "sent",
            Source::Inferred => "inferred",
            Source::Late => "late",
        };
        if source != Source::Late {
            served.metrics.open.dec();
        }
        if saved.is_made_up && !saved.dialogue.learn {
            return Ok(true);
        }
        self.metrics.outcomes.with_label_values(&[&*served.name, outcome.name(), source_name, saved.arm.name()]).inc();
        let reward = served.snapshot().agent.domain().reward;
        if let Some(bonus) = outcome.bonus(&reward) {
            let total = bonus + reward.turn * saved.dialogue.turn as f32;
            self.metrics.reward.with_label_values(&[&*served.name, saved.arm.name()]).observe(total.into());
        }
        Ok(true)
    }
}
