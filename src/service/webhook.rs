//! One signed request to a domain's back end, and what its answer means.

use std::sync::LazyLock;

use hmac::{Hmac, KeyInit, Mac};
use jiff::Timestamp;
use reqwest::StatusCode;

use sha2::Sha256;

use crate::dialogue::{LookupAnswer, SubmitResult};
use crate::domain::{Domain, FormStatus, Webhook};

const LONGEST_ANSWER: usize = 64 << 10;
/// How many characters of an answer that is neither yes nor no are kept for the operator.
const LONGEST_NOTE: usize = 500;

static CLIENT: LazyLock<reqwest::Result<reqwest::Client>> = LazyLock::new(|| {
    #[expect(deprecated, reason = "ring is what the Postgres driver already links, and it builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // A redirect would take a caller's details somewhere that the operator did not name.
    reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).build()
});

pub(super) fn client() -> Result<&'static reqwest::Client, String> {
    CLIENT.as_ref().map_err(ToString::to_string)
}

pub(super) fn is_web_url(url: &str) -> bool {
    reqwest::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

pub(super) fn is_set(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| !value.is_empty())
}

/// Says what would stop deliveries, so that it is known before the first caller.
pub fn check(domain: &Domain) -> std::result::Result<(), crate::domain::DomainError> {
    let lookups = domain.lookups.iter().filter_map(|it| Some((format!("[lookups.{}]", it.name), it.hook.as_ref()?)));
    for (table, hook) in domain.webhook.iter().map(|hook| ("[webhook]".to_owned(), hook)).chain(lookups) {
        if !is_web_url(&hook.url) {
            return Err(domain.setting_error("url", format!("{table} url: expected an http or https URL")));
        }
        if !is_set(&hook.secret_env) {
            return Err(
                domain.setting_error("secret_env", format!("{table}: the variable {} is not set", hook.secret_env))
            );
        }
    }
    Ok(())
}

/// The `v1` of a header `t=SECONDS,v1=HEX`. jambonz signs its own webhooks in the same way.
pub fn signature(secret: &str, seconds: &str, body: &[u8]) -> Option<String> {
    let mac = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).ok()?;
    Some(hex::encode(mac.chain_update(seconds).chain_update(".").chain_update(body).finalize().into_bytes()))
}

pub struct Answer {
    pub result: SubmitResult,
    /// What it said, if that was neither yes nor no.
    pub note: Option<String>,
}

struct Response {
    status: StatusCode,
    is_html: bool,
    /// Cut a little past the longest answer.
    body: String,
}

/// Sends a form. The reason for a failure holds neither the URL nor the answer, which may hold secrets or a caller's values.
pub async fn post(hook: &Webhook, key: &str, form: &str) -> Result<Answer, String> {
    let Response { status, is_html, body } = send(hook, Some(key), form).await?;
    meaning(status, is_html, &body)
}

/// Asks one of the domain's look-ups. A failure's reason is as discreet as that of [`post`].
pub async fn look_up(hook: &Webhook, domain: &Domain, name: &str, question: &str) -> Result<LookupAnswer, String> {
    let lookup = domain.lookup_named(name).ok_or("there is no such look-up")?;
    let Response { status, body, .. } = send(hook, None, question).await?;
    if body.len() > LONGEST_ANSWER {
        return Err(format!("its answer is longer than {} KiB", LONGEST_ANSWER >> 10));
    }
    let answer = serde_json::from_str(body.trim_start_matches('\u{feff}'))
        .map_err(|_| format!("it answered {status} without JSON"))?;
    match LookupAnswer::of_back_end(answer, domain, lookup) {
        // A bare 404 may only mean that the URL is wrong.
        Ok(answer) if status == StatusCode::NOT_FOUND && answer.found == Some(false) => Ok(answer),
        _ if !status.is_success() => Err(format!("it answered {status}")),
        answer => answer,
    }
}

async fn send(hook: &Webhook, key: Option<&str>, form: &str) -> Result<Response, String> {
    let reason = |error: reqwest::Error| match error.is_timeout() {
        true => "it did not answer in time".to_owned(),
        false => error.without_url().to_string(),
    };
    let (secret, now) =
        (std::env::var(&hook.secret_env).map_err(|error| error.to_string())?, Timestamp::now().as_second());
    let signature = signature(&secret, &now.to_string(), form.as_bytes()).ok_or("the secret is unusable")?;
    let request = client()?.post(&hook.url).timeout(hook.timeout).body(form.to_owned());
    let request = key.into_iter().fold(request, |request, key| request.header("idempotency-key", key));
    let mut response = request
        .header("content-type", "application/json")
        .header("turnwise-signature", format!("t={now},v1={signature}"))
        .send()
        .await
        .map_err(reason)?;
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(reason)?.filter(|_| body.len() <= LONGEST_ANSWER) {
        body.extend(chunk);
    }
    let is_html = response.headers().get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    Ok(Response { status: response.status(), is_html, body: String::from_utf8_lossy(&body).into_owned() })
}

fn meaning(status: StatusCode, is_html: bool, body: &str) -> Result<Answer, String> {
    let body = body.trim_start_matches('\u{feff}').trim();
    // Some frameworks label a bare "OK" as HTML, so the label alone does not make a page.
    let start = body.chars().take(20).collect::<String>().to_lowercase();
    let is_page =
        is_html && start.starts_with('<') || ["<!doctype html", "<html"].iter().any(|tag| start.starts_with(tag));
    match serde_json::from_str(body).ok().and_then(|answer| SubmitResult::of_webhook(&answer)) {
        Some(result) if status.is_success() || status.is_client_error() && result.status == FormStatus::Rejected => {
            Ok(Answer { result, note: None })
        }
        _ if is_page => Err(format!("it answered {status} with a web page")),
        _ if status.is_success() => Ok(Answer {
            result: SubmitResult::of(FormStatus::Unconfirmed),
            note: Some(format!("{status} {}", body.chars().take(LONGEST_NOTE).collect::<String>())),
        }),
        _ => Err(format!("it answered {status} without a result")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_explicit_yes_is_an_acceptance() {
        use FormStatus::{Accepted, Rejected, Unconfirmed};
        for (status, is_html, body, expected) in [
            (200, false, r#"{"accepted": true, "id": 7}"#, Some(Accepted)),
            (200, false, r#"{"accepted": true, "data": {"lines": [1]}, "say": 3, "choices": {}}"#, Some(Accepted)),
            (409, false, r#"{"accepted": false, "slot": "time"}"#, Some(Rejected)),
            (200, false, r#"{"ok": false, "error": "slot taken"}"#, Some(Unconfirmed)),
            (202, false, r#"{"status": "accepted"}"#, Some(Unconfirmed)),
            (200, false, r#"{"accepted": "true"}"#, Some(Unconfirmed)),
            (200, false, "[true, null]", Some(Unconfirmed)),
            (204, false, "", Some(Unconfirmed)),
            (200, true, "OK", Some(Unconfirmed)),
            (200, true, "\n<head><title>Sign in</title>", None),
            (200, false, "<!DOCTYPE html><p>Sign in", None),
            (500, false, r#"{"accepted": true}"#, None),
            (302, false, "", None),
        ] {
            let answer = meaning(StatusCode::from_u16(status).unwrap(), is_html, body);
            assert_eq!(answer.ok().map(|answer| answer.result.status), expected, "{status} {body}");
        }
    }
}
