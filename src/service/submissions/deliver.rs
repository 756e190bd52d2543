//! Delivers pending forms until their back end answers. One task a replica does it for every domain, served or not.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::form_id;
use crate::dialogue::SubmitResult;
use crate::domain::{FormStatus, Webhook};
use crate::service::webhook::{self, Answer};
use crate::service::{Result, Service};
use crate::store::{FormKey, Submission};

/// With the pause doubling up to an hour, this is about a day.
const MOST_ATTEMPTS: i64 = 36;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_hours(1);
const AT_ONCE: i64 = 64;
/// How long a claim lasts before its attempt renews it, and how far past the webhook's time-out it then goes.
const GRACE: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(200);
const COUNT_EVERY: Duration = Duration::from_secs(2);
/// A form that has been pending for this long counts as stuck.
const STUCK_AFTER: Duration = Duration::from_mins(10);

pub async fn deliver_forms(service: Arc<Service>) {
    let mut counted: Option<Instant> = None;
    let mut stuck = BTreeMap::<String, i64>::new();
    loop {
        let round = async {
            if counted.is_none_or(|counted| counted.elapsed() > COUNT_EVERY) {
                let counts = service.store.read().await?.count_stuck(STUCK_AFTER).await?;
                stuck.values_mut().for_each(|count| *count = 0);
                stuck.extend(counts);
                for (domain, count) in &stuck {
                    service.metrics.stuck_forms.with_label_values(&[domain]).set(*count);
                }
                counted = Some(Instant::now());
            }
            start_due(&service).await
        };
        let rest = round.await.unwrap_or_else(|error| {
            service.trouble("delivering forms", &error);
            3 * LOOK_EVERY
        });
        tokio::select! {
            go_on = service.pause(rest) => if !go_on { return },
            () = service.has_forms.notified() => {}
        }
    }
}

/// Says how long to rest.
async fn start_due(service: &Arc<Service>) -> Result<Duration> {
    if !service.store.read().await?.has_due_submissions().await? {
        return Ok(LOOK_EVERY);
    }
    for form in service.store.write().await?.claim_submissions(GRACE, AT_ONCE).await? {
        let service = Arc::clone(service);
        service.tasks.clone().spawn(async move {
            if let Err(error) = attempt(&service, &form).await {
                service.trouble("recording a delivery", &error);
            }
        });
    }
    Ok(LOOK_EVERY)
}

async fn attempt(service: &Service, form: &Submission) -> Result<()> {
    let id = form_id(form.key);
    let domain = form.domain.as_str();
    let answer = match service.webhook_for(form).await? {
        Some(hook) => {
            service.store.write().await?.put_off_submission(form.key, hook.timeout + GRACE, None).await?;
            webhook::post(&hook, &id, &form.body).await
        }
        None => Err("its domain has no webhook here".to_owned()),
    };
    let label = answer.as_ref().map_or("failed", |answer| answer.result.status.name());
    service.metrics.deliveries.with_label_values(&[domain, label]).inc();
    match answer {
        Ok(answer) => settle(service, form.key, answer).await,
        Err(reason) if form.attempts < MOST_ATTEMPTS => {
            tracing::warn!(
                domain,
                form = id,
                attempts = form.attempts,
                reason,
                "the webhook did not answer, and will be tried again"
            );
            let pause = (FIRST_PAUSE * (1 << (form.attempts - 1).clamp(0, 16))).min(LONGEST_PAUSE);
            Ok(service.store.write().await?.put_off_submission(form.key, pause, Some(&reason)).await?)
        }
        Err(reason) => {
            // The dialogue's own id may hold a caller's details. The form's id leads to it.
            tracing::error!(
                domain,
                form = id,
                reason,
                "gave up on delivering a form; it is kept until it is sent again"
            );
            let mut transaction = service.store.begin().await?;
            transaction.settle_submission(form.key, FormStatus::Failed, None, Some(&reason)).await?;
            transaction.record(domain, "server", &format!("gave up on delivering form {id}")).await?;
            Ok(transaction.commit().await?)
        }
    }
}

async fn settle(service: &Service, key: FormKey, Answer { result, note }: Answer) -> Result<()> {
    let written = serde_json::to_string(&result)?;
    let mut connection = service.store.write().await?;
    let settled = connection.settle_submission(key, result.status, Some(&written), note.as_deref()).await?;
    if let Some(form) = settled.filter(|form| form.is_late && form.status.is_finished()) {
        let id = form_id(key);
        tracing::warn!(domain = form.domain, form = id, "a form went through after its caller was passed to a person");
        service.metrics.late_forms.with_label_values(&[&form.domain]).inc();
        connection
            .record(&form.domain, "server", &format!("form {id} went through after its caller was passed to a person"))
            .await?;
    }
    Ok(())
}

impl Service {
    /// The webhook's answer. If none comes in time the form is still pending, and is marked as late.
    pub(in crate::service) async fn await_result(&self, hook: &Webhook, key: FormKey) -> Result<SubmitResult> {
        let began = Instant::now();
        let mut pause = Duration::from_millis(5);
        loop {
            let form = self.store.read().await?.submission(key).await?;
            match form.map(|form| (form.status, form.result)) {
                Some((_, Some(result))) => return Ok(serde_json::from_str(&result)?),
                Some((FormStatus::Pending | FormStatus::Failed, None)) => {}
                _ => return Ok(SubmitResult::of(FormStatus::Failed)),
            }
            if began.elapsed() > hook.timeout + GRACE && self.store.write().await?.mark_late(key).await? {
                return Ok(SubmitResult::of(FormStatus::Pending));
            }
            tokio::time::sleep(pause).await;
            pause = (2 * pause).min(Duration::from_millis(100));
        }
    }
}
