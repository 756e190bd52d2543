//! Reading a stored dialogue back, and erasing it.

use std::collections::BTreeMap;
use std::ops::Range;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value};

use super::cursor::Cursor;
use super::reply::BeliefSchema;
use super::saved::{DialogueSnapshot, Source};
use super::submissions::SubmittedForm;
use super::{Access, Reply, ReplyView, Result, Served, Service, ServiceError, compute, sweeper};
use crate::belief::Marginals;
use crate::store::{Event, decode};

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Dialogue")]
pub struct History<'a> {
    id: &'a str,
    domain: &'a str,
    done: bool,
    expired: bool,
    learn: bool,
    #[schemars(extend("enum" = ["live", "baseline", "start", "canary"]))]
    arm: &'static str,
    turn: u32,
    /// Every reply from turn 0 on, each with its `input` and its time, `at`. Where the `input` is not what the client
    /// sent, as with a webhook's result, the turn also has the `request`. In an imported call of another system, `spoken`
    /// has the `act` and `text` that were really said in place of the reply, or is null if they are not known.
    #[schemars(with = "Vec<Map<String, Value>>")]
    turns: Vec<Box<RawValue>>,
    #[schemars(with = "BeliefSchema")]
    belief: Marginals,
    outcome: Option<StoredOutcome>,
    submissions: Vec<SubmittedForm>,
}

#[derive(Serialize, JsonSchema)]
struct StoredOutcome {
    #[schemars(extend("enum" = ["success", "failure", "reward", "unknown"]))]
    outcome: &'static str,
    bonus: Option<f64>,
    source: Source,
}

/// A stored reply with its input and time. What is JSON already is copied, not taken apart.
fn exchange(event: &Event, explain: bool) -> Result<Box<RawValue>> {
    let (input, reply) = event.real_input().zip(event.reply.as_ref()).ok_or(ServiceError::UnknownDialogue)?;
    let at = to_raw_value(&Timestamp::from_millisecond(event.at).ok())?;
    let saved = explain.then(|| decode::<DialogueSnapshot>(&event.head)).transpose()?;
    let belief = saved.map(|saved| to_raw_value(&saved.dialogue.marginals())).transpose()?;
    let mut fields: BTreeMap<&str, &RawValue> = serde_json::from_str(reply)?;
    fields.remove("id");
    fields.extend([("input", serde_json::from_str(input)?), ("at", &*at)]);
    if let Some(request) = event.request.as_ref().filter(|_| event.input.is_some()) {
        fields.insert("request", serde_json::from_str(request)?);
    }
    fields.extend(belief.as_deref().map(|belief| ("belief", belief)));
    Ok(to_raw_value(&fields)?)
}

impl Service {
    /// A dialogue of another domain looks like one that does not exist.
    pub(super) async fn load_in(&self, access: &Access, served: &Served, id: &str) -> Result<Box<Cursor>> {
        Some(self.load(access, id).await?)
            .filter(|it| it.served.name == served.name)
            .ok_or(ServiceError::UnknownDialogue)
    }

    /// With `explain`, each turn also has the belief after it.
    pub async fn read_dialogue(&self, access: &Access, id: &str, explain: bool) -> Result<Reply> {
        let (cursor, id) = (self.load(access, id).await?, id.to_owned());
        let events = self.store.read().await?.events(cursor.key).await?;
        let forms = self.store.read().await?.submissions_of(&[cursor.key]).await?;
        compute(move || {
            let Cursor { served, sequence, saved, .. } = *cursor;
            let turns = events.into_iter().take(sequence as usize + 1).filter(|event| event.kind.has_reply());
            let reward = served.snapshot().agent.domain().reward;
            let history = History {
                id: &id,
                domain: &served.name,
                done: saved.is_done(),
                expired: saved.expiry.is_some(),
                learn: saved.dialogue.learn,
                arm: saved.arm.name(),
                turn: saved.dialogue.turn,
                turns: turns.map(|event| exchange(&event, explain)).collect::<Result<_>>()?,
                belief: saved.dialogue.marginals(),
                submissions: forms.into_iter().map(SubmittedForm::of).collect::<Result<_>>()?,
                outcome: saved.outcome.map(|(outcome, source)| StoredOutcome {
                    outcome: outcome.name(),
                    bonus: outcome.bonus(&reward).map(f64::from),
                    source,
                }),
            };
            Ok(Reply(serde_json::to_string(&history)?))
        })
        .await
    }

    /// The last of the dialogues whose ids are in a range: its id, and whether it has ended.
    pub async fn last_dialogue(&self, served: &Served, ids: Range<&str>) -> Result<Option<(String, bool)>> {
        let latest = self.store.read().await?.latest_among(&served.name, ids).await?;
        latest.map(|latest| Ok((latest.id, decode::<DialogueSnapshot>(&latest.head)?.is_done()))).transpose()
    }

    /// The last reply, marked done if the dialogue has ended in any way. For a channel that resumes a call.
    pub async fn last_reply(&self, access: &Access, id: &str) -> Result<ReplyView> {
        let cursor = self.load(access, id).await?;
        let (_, reply) = self
            .store
            .read()
            .await?
            .exchange(cursor.key, cursor.saved.dialogue.turn)
            .await?
            .ok_or(ServiceError::UnknownDialogue)?;
        Ok(ReplyView { done: cursor.saved.is_done(), ..Reply(reply).view()? })
    }

    /// Erases all that the caller said, also in a domain that is no longer served. The transitions stay.
    pub async fn erase_dialogue(&self, access: &Access, id: &str) -> Result<()> {
        let latest = self.latest(id).await?;
        let latest = latest.filter(|latest| access.may_use(&latest.domain)).ok_or(ServiceError::UnknownDialogue)?;
        // A call that has just ended cannot wait for its outcome any longer, but can still be learnt from.
        let cursor = self.domain(access, &latest.domain).ok().and_then(|served| Cursor::at(&latest, served).ok());
        if let Some(mut cursor) = cursor.filter(|cursor| cursor.saved.is_done() && cursor.saved.outcome.is_none()) {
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
