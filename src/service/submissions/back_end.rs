//! Where a form goes. A dialogue keeps the back end that it began with, whatever becomes of its domain's files.

use crate::domain::{Domain, Webhook, fingerprint};
use crate::service::{Result, Service};
use crate::store::{Store, Submission};

/// The id of having no webhook, so that the front end answers a `submit`.
const FRONT_END: i64 = 0;

/// The same on every replica, and for as long as the settings are.
pub fn back_end_id(domain: &Domain) -> i64 {
    let id =
        |hook: &Webhook| fingerprint(&[&hook.url, "\n", &hook.secret_env, "\n", &hook.timeout.as_millis().to_string()]);
    domain.webhook.as_ref().map_or(FRONT_END, |hook| id(hook).cast_signed())
}

/// Must be done before the domain takes calls.
pub async fn remember_back_end(store: &Store, domain: &Domain) -> Result<()> {
    let Some(hook) = &domain.webhook else { return Ok(()) };
    Ok(store.write().await?.add_back_end(back_end_id(domain), &serde_json::to_string(hook)?).await?)
}

impl Service {
    /// The webhook with this id. Without an id, or with one from another database, it is the domain's present one.
    pub(in crate::service) async fn webhook(
        &self,
        id: Option<i64>,
        domain: Option<&Domain>,
    ) -> Result<Option<Webhook>> {
        let present = || domain.and_then(|domain| domain.webhook.clone());
        Ok(match id {
            Some(FRONT_END) => None,
            Some(id) if domain.map(back_end_id) != Some(id) => match self.store.read().await?.back_end(id).await? {
                Some(settings) => Some(serde_json::from_str(&settings)?),
                None => present(),
            },
            _ => present(),
        })
    }

    /// An operator who sends a form again may have mended the webhook, so it then goes to the present one.
    pub(super) async fn webhook_for(&self, form: &Submission) -> Result<Option<Webhook>> {
        let snapshot = self.domains.load().get(&form.domain).map(|served| served.snapshot());
        let domain = snapshot.as_ref().map(|snapshot| &**snapshot.domain_of(form.task.as_deref()));
        let goes_to_present = form.is_retried && domain.is_some_and(|domain| domain.webhook.is_some());
        self.webhook(form.back_end.filter(|_| !goes_to_present), domain).await
    }
}
