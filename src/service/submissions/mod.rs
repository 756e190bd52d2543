//! Submitted forms: each has a stored status, which operators can list, and one that is stuck can be sent again.

mod back_end;
mod deliver;
mod listing;
mod secrets;
mod table;

pub use back_end::{back_end_id, remember_back_end};
pub use deliver::deliver_forms;
pub use listing::{FormPage, FormSearch, FormSelection};
pub use table::{BYTE_ORDER_MARK, FormTable};

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use self::secrets::Secrets;
use super::{Access, Result, Service, ServiceError};
use crate::act::Text;
use crate::dialogue::Dialogue;
use crate::domain::{Domain, FormStatus, QUALIFIER};
use crate::store::{FormKey, Submission};

/// The values of each task that the submitting one needs.
type Needs = [(Text, Vec<(Text, Text)>)];

/// What a back end is sent for the dialogue's last reply, a `submit` or a `lookup` in `domain`, which may be a bot's task.
pub fn body(id: &str, domain: &Domain, dialogue: &Dialogue, needs: &Needs, now: Timestamp) -> String {
    let slots = domain.submitted_values(dialogue.act());
    let time_zone = dialogue.time_zone().or(domain.time_zone.iana_name());
    let name = domain.name.split(QUALIFIER).next();
    let mut body =
        json!({"dialogue": id, "domain": name, "turn": dialogue.turn, "slots": slots, "time_zone": time_zone});
    match domain.lookup_of(dialogue.act()) {
        Some(lookup) => body["lookup"] = lookup.name.as_str().into(),
        None => body["submitted_at"] = json!(now),
    }
    if let Some(task) = dialogue.task() {
        let values = |values: &[(Text, Text)]| json!(BTreeMap::from_iter(values.iter().cloned()));
        body["task"] = task.into();
        body["needs"] = Map::from_iter(needs.iter().map(|(need, known)| (need.to_string(), values(known)))).into();
    }
    body.to_string()
}

/// A form's id, which is also its idempotency key.
pub fn form_id(key: FormKey) -> String {
    format!("{}-{}", key.dialogue, key.turn)
}

fn form_key(id: &str) -> Option<FormKey> {
    let (dialogue, turn) = id.rsplit_once('-')?;
    Some(FormKey { dialogue: dialogue.parse().ok()?, turn: turn.parse().ok()? })
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Submission")]
pub struct SubmittedForm {
    /// Also its idempotency key.
    id: String,
    /// All that a webhook is sent.
    #[serde(flatten)]
    #[schemars(with = "FormBody")]
    body: Map<String, Value>,
    status: FormStatus,
    #[schemars(with = "Option<Map<String, Value>>")]
    result: Option<Value>,
    /// The caller was passed to a person before the back end had answered.
    late: bool,
    attempts: i64,
    /// Why the last attempt failed, or an answer that was neither yes nor no.
    note: Option<String>,
}

/// The fields that every stored form has, however it came to be stored.
#[derive(JsonSchema)]
#[schemars(description = "")]
#[expect(dead_code, reason = "only its schema is used")]
struct FormBody {
    dialogue: String,
    /// Each slot's text, and a list of entries for each repeated group.
    slots: BTreeMap<String, FormValue>,
    /// The bot's task that it is for.
    task: Option<String>,
    /// The values of each task that this one needs.
    needs: Option<BTreeMap<String, BTreeMap<String, String>>>,
}

#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum FormValue {
    Text(String),
    Entries(Vec<BTreeMap<String, String>>),
}

impl SubmittedForm {
    pub(super) fn of(stored: Submission) -> Result<Self> {
        let mut body: Map<String, Value> = serde_json::from_str(&stored.body)?;
        // The first release did not send it.
        body.entry("submitted_at").or_insert_with(|| json!(Timestamp::from_millisecond(stored.submitted_at).ok()));
        Ok(Self {
            id: form_id(stored.key),
            body,
            status: stored.status,
            result: stored.result.as_deref().map(serde_json::from_str).transpose()?,
            late: stored.is_late,
            attempts: stored.attempts,
            note: stored.note,
        })
    }
}

impl Service {
    pub async fn retry_form(&self, access: &Access, id: &str) -> Result<SubmittedForm> {
        let unknown = || ServiceError::NotFound("submitted form with this id".into());
        let key = form_key(id).ok_or_else(unknown)?;
        let form = self.store.read().await?.submission(key).await?;
        let form = form.filter(|form| access.may_use(&form.domain)).ok_or_else(unknown)?;
        if self.webhook_for(&Submission { is_retried: true, ..form }).await?.is_none() {
            return Err(ServiceError::Refused("this form's domain has no webhook to send it to".into()));
        }
        let mut transaction = self.store.begin().await?;
        let retried = transaction.retry_submission(key).await?;
        let retried = retried.ok_or_else(|| ServiceError::Refused("the back end has answered this form".into()))?;
        transaction.record(&retried.domain, &access.name, &format!("sent form {id} again")).await?;
        transaction.commit().await?;
        self.has_forms.notify_one();
        let owner = self.owner_of_forms(access, &retried.domain)?;
        let secrets = Secrets::of(&self.store, &retried.domain, owner.as_ref().map(|owner| &owner.agent)).await?;
        Ok(secrets.withhold(SubmittedForm::of(retried)?))
    }
}
