//! Delivers submitted forms to a domain's webhook: signed, with an idempotency key, until it answers.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;

use super::{Result, Served, Service};
use crate::dialogue::{Dialogue, Submission};
use crate::domain::{Domain, Webhook};
use crate::store::{Delivery, Store};

/// With the pause doubling up to an hour, this is about a day.
const MOST_ATTEMPTS: i64 = 36;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
const AT_ONCE: i64 = 64;
const LONGEST_ANSWER: usize = 64 << 10;
const UNANSWERED: Submission = Submission { accepted: false, slot: None };

static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring is what the Postgres driver already links, and it builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would take a caller's details somewhere that the operator did not name.
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()
});

/// Says what would stop deliveries, so that it is known before the first caller.
pub fn check(domain: &Domain) -> std::result::Result<(), crate::domain::DomainError> {
    let Some(hook) = &domain.webhook else { return Ok(()) };
    if !reqwest::Url::parse(&hook.url).is_ok_and(|url| matches!(url.scheme(), "http" | "https")) {
        return Err(domain.setting_error("url", "[webhook] url: expected an http or https URL"));
    }
    match std::env::var(&hook.secret_env) {
        Ok(secret) if !secret.is_empty() => Ok(()),
        _ => Err(domain.setting_error("secret_env", format!("[webhook]: the variable {} is not set", hook.secret_env))),
    }
}

/// The `v1` of a header `t=SECONDS,v1=HEX`. jambonz signs its own webhooks in the same way.
pub fn signature(secret: &str, seconds: &str, body: &[u8]) -> Option<String> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?;
    Some(hex::encode(mac.chain_update(seconds).chain_update(".").chain_update(body).finalize().into_bytes()))
}

pub fn body(id: &str, domain: &Domain, dialogue: &Dialogue, now: Timestamp) -> String {
    let slots: serde_json::Map<_, _> =
        dialogue.reply.act.stated().map(|(slot, value)| (slot.to_owned(), value.into())).collect();
    let time_zone = dialogue.time_zone().or(domain.time_zone.iana_name());
    json!({"dialogue": id, "domain": domain.name, "turn": dialogue.turn, "slots": slots, "time_zone": time_zone, "submitted_at": now}).to_string()
}

/// The webhook's answer. If none comes in time the call goes to a person, and delivery is still tried.
pub async fn await_result(store: &Store, hook: &Webhook, dialogue: i64, turn: u32) -> Result<Submission> {
    let (began, mut pause) = (Instant::now(), Duration::from_millis(5));
    loop {
        if let Some(result) = store.read().await?.delivery_result(dialogue, turn).await? {
            return Ok(serde_json::from_str(&result)?);
        }
        if began.elapsed() > hook.timeout + 2 * FIRST_PAUSE {
            return Ok(UNANSWERED);
        }
        tokio::time::sleep(pause).await;
        pause = (2 * pause).min(Duration::from_millis(100));
    }
}

pub async fn deliver_due(service: &Arc<Service>, served: &Arc<Served>) -> Result<()> {
    let domain = Arc::clone(&served.edition().bot.manager.domain);
    let Some(hook) = &domain.webhook else { return Ok(()) };
    let due =
        service.store.write().await?.claim_deliveries(&served.name, hook.timeout + 2 * FIRST_PAUSE, AT_ONCE).await?;
    for delivery in due {
        let (service, domain, hook) = (Arc::clone(service), Arc::clone(&domain), hook.clone());
        service.tasks.clone().spawn(async move {
            if let Err(error) = attempt(&service, &domain, &hook, &delivery).await {
                service.trouble("recording a delivery", &error);
            }
        });
    }
    Ok(())
}

async fn attempt(service: &Service, domain: &Domain, hook: &Webhook, delivery: &Delivery) -> Result<()> {
    let answer = post(hook, delivery).await;
    let label = answer.as_ref().map_or("failed", |result| if result.accepted { "accepted" } else { "rejected" });
    service.metrics.deliveries.with_label_values(&[domain.name.as_str(), label]).inc();
    let mut link = service.store.write().await?;
    let result = match answer {
        // A slot that the form does not have cannot be asked for again.
        Ok(result) => Submission { slot: result.slot.filter(|slot| domain.is_field(slot)), ..result },
        Err(reason) if delivery.attempts < MOST_ATTEMPTS => {
            tracing::warn!(
                domain = domain.name,
                attempts = delivery.attempts,
                reason,
                "the webhook did not answer, and will be tried again"
            );
            let pause = (FIRST_PAUSE * (1 << (delivery.attempts - 1).clamp(0, 16))).min(LONGEST_PAUSE);
            return Ok(link.put_off_delivery(delivery, pause).await?);
        }
        Err(reason) => {
            tracing::error!(domain = domain.name, reason, "gave up on delivering a form; it is still in its dialogue");
            UNANSWERED
        }
    };
    Ok(link.settle_delivery(delivery, &serde_json::to_string(&result)?).await?)
}

/// The reason for a failure holds neither the URL nor the answer, which may hold secrets or a caller's values.
async fn post(hook: &Webhook, delivery: &Delivery) -> std::result::Result<Submission, String> {
    #[derive(Deserialize)]
    struct Answer {
        accepted: bool,
        slot: Option<crate::act::Text>,
    }
    let reason = |error: reqwest::Error| error.without_url().to_string();
    let (secret, now) =
        (std::env::var(&hook.secret_env).map_err(|error| error.to_string())?, Timestamp::now().as_second());
    let signature = signature(&secret, &now.to_string(), delivery.body.as_bytes()).ok_or("the secret is unusable")?;
    let request =
        CLIENT.as_ref().map_err(ToString::to_string)?.post(&hook.url).timeout(hook.timeout).body(delivery.body.clone());
    let mut response = request
        .header("content-type", "application/json")
        .header("idempotency-key", format!("{}-{}", delivery.dialogue, delivery.turn))
        .header("turnwise-signature", format!("t={now},v1={signature}"))
        .send()
        .await
        .map_err(reason)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reason)?.filter(|_| body.len() < LONGEST_ANSWER) {
        body.extend(chunk);
    }
    let status = response.status();
    match serde_json::from_slice::<Answer>(&body) {
        Ok(Answer { accepted, slot }) if status.is_success() || status.is_client_error() && !accepted => {
            Ok(Submission { accepted, slot })
        }
        // A plain 200 from a hook that only stores what it gets.
        Err(_) if status.is_success() && !body.windows(10).any(|word| word == b"\"accepted\"") => {
            Ok(Submission { accepted: true, slot: None })
        }
        _ => Err(format!("it answered {status} without a result")),
    }
}
