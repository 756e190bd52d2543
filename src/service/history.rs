//! Reading a stored dialogue back, and erasing it.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::head::{Cursor, Head};
use super::{Access, ReplyView, Result, Service, ServiceError, sweeper};
use crate::store::decode;

impl Service {
    /// With `explain`, each turn also has the belief after it.
    pub async fn read_dialogue(&self, access: &Access, id: &str, explain: bool) -> Result<Value> {
        let cursor = self.load(access, id).await?;
        let mut events = self.store.read().await?.events(cursor.key).await?;
        events.truncate(cursor.sequence as usize + 1);
        let mut turns = Vec::new();
        for event in events.iter().filter(|event| event.kind.has_reply()) {
            let (request, reply) =
                event.request.as_ref().zip(event.reply.as_ref()).ok_or(ServiceError::UnknownDialogue)?;
            let mut turn: serde_json::Map<String, Value> = serde_json::from_str(reply)?;
            turn.remove("id");
            turn.insert("input".into(), serde_json::from_str(request)?);
            turn.insert("at".into(), json!(Timestamp::from_millisecond(event.at).ok()));
            if explain {
                turn.insert(
                    "belief".into(),
                    serde_json::from_str(&serde_json::to_string(
                        &decode::<Head>(&event.head)?.dialogue.state.belief.marginals(),
                    )?)?,
                );
            }
            turns.push(turn);
        }
        let head = &cursor.head;
        // Through text, so that an f32 keeps its short form.
        let belief: Value = serde_json::from_str(&serde_json::to_string(&head.dialogue.state.belief.marginals())?)?;
        let reward = cursor.served.edition().bot.domain().reward;
        Ok(json!({
            "id": id,
            "domain": &*cursor.served.name,
            "done": head.is_done(),
            "expired": head.expiry.is_some(),
            "learn": head.dialogue.learn,
            "arm": head.arm.name(),
            "turn": head.dialogue.turn,
            "turns": turns,
            "belief": belief,
            "outcome": head.outcome.map(|(outcome, source)| json!({"outcome": outcome.name(), "bonus": outcome.bonus(&reward), "source": source})),
        }))
    }

    /// The last reply, marked done if the dialogue has ended in any way. For a channel that resumes a call.
    pub async fn last_reply(&self, access: &Access, id: &str) -> Result<ReplyView> {
        let cursor = self.load(access, id).await?;
        let (_, reply) = self
            .store
            .read()
            .await?
            .exchange(cursor.key, cursor.head.dialogue.turn)
            .await?
            .ok_or(ServiceError::UnknownDialogue)?;
        Ok(ReplyView { done: cursor.head.is_done(), ..super::Reply(reply).view()? })
    }

    /// Erases all that the caller said, also in a domain that is no longer served. The transitions stay.
    pub async fn erase_dialogue(&self, access: &Access, id: &str) -> Result<()> {
        let latest = self.store.read().await?.latest(id).await?;
        let latest = latest.filter(|latest| access.may_use(&latest.domain)).ok_or(ServiceError::UnknownDialogue)?;
        // A call that has just ended cannot wait for its outcome any longer, but can still be learnt from.
        let cursor = self.domain(access, &latest.domain).ok().and_then(|served| Cursor::at(&latest, served).ok());
        if let Some(mut cursor) = cursor.filter(|cursor| cursor.head.is_done() && cursor.head.outcome.is_none()) {
            sweeper::infer_outcome(self, &mut cursor).await?;
        }
        let mut transaction = self.store.begin().await?;
        transaction.erase(&[latest.key]).await?;
        transaction.record(&latest.domain, &access.name, "erased a dialogue").await?;
        transaction.commit().await?;
        self.cache.remove(id);
        Ok(self.store.flush_log().await?)
    }
}
