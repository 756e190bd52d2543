//! Starting a dialogue.

use std::sync::Arc;

use jiff::Timestamp;

use super::MOST_ATTEMPTS;
use crate::dialogue::Opening;
use crate::domain::fingerprint;
use crate::service::cursor::Cursor;
use crate::service::lineup::Lineup;
use crate::service::requests::check_id;
use crate::service::saved::DialogueSnapshot;
use crate::service::{Access, Reply, Result, Service, ServiceError, StartRequest};
use crate::store::{Append, Due, EventKind, Header};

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
        let lineup = Lineup::of(&served);
        let opening = Opening {
            seed: fingerprint(&[&id]),
            learn: request.learn.unwrap_or(!request.made_up),
            time_zone: request.time_zone.clone(),
            prefill: request.slots.clone(),
            transfer: request.transfer.unwrap_or_default(),
        };
        let bot = lineup.bot(None);
        let mut dialogue = bot.open(opening, Timestamp::now())?;
        if request.made_up {
            dialogue.make_up();
        }
        let saved = DialogueSnapshot { is_made_up: request.made_up, ..lineup.begin(dialogue) };
        let policy = saved.policy;
        let reply = Reply::new(&id, &bot, &saved.dialogue, policy, None, explain)?;
        let mut cursor = Box::new(Cursor { key: 0, served: Arc::clone(&served), sequence: 0, saved });

        for _ in 0..MOST_ATTEMPTS {
            let has_room = served.metrics.open.get() < self.settings.most_open_dialogues;
            (cursor.key, cursor.sequence) = (new_key(), -1);
            let append = Append {
                request: Some(serde_json::to_string(request)?),
                reply: Some(reply.0.clone()),
                header: Some(Header { id: id.clone(), policy, is_made_up: request.made_up }),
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
}
