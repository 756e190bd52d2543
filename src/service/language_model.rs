//! Puts a question to a domain's OpenAI-compatible endpoint.

use super::webhook;
use crate::dialogue::{Input, Question};
use crate::domain::{Domain, DomainError};

const LONGEST_ANSWER: usize = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("it did not answer in time")]
    Late,
    #[error("{0}")]
    Failed(String),
    #[error("{0}")]
    Invalid(&'static str),
}

impl From<reqwest::Error> for Failure {
    fn from(error: reqwest::Error) -> Self {
        if error.is_timeout() { Self::Late } else { Self::Failed(error.without_url().to_string()) }
    }
}

/// Says what would stop it from being asked, so that it is known before the first caller.
pub fn check(domain: &Domain) -> Result<(), DomainError> {
    let Some(endpoint) = &domain.endpoint else { return Ok(()) };
    let problem =
        |setting, what: String| Err(domain.setting_error(setting, format!("[understanding.endpoint] {what}")));
    match &endpoint.key_env {
        _ if !webhook::is_web_url(&endpoint.url) => problem("url", "url: expected an http or https URL".to_owned()),
        Some(name) if !webhook::is_set(name) => problem("key_env", format!("key_env: the variable {name} is not set")),
        _ => Ok(()),
    }
}

/// The turn with the endpoint's proposal, if it makes one.
pub async fn ask(question: &Question<'_>) -> Result<Option<Input>, Failure> {
    let endpoint = question.endpoint;
    let url = format!("{}/chat/completions", endpoint.url.trim_end_matches('/'));
    let request = webhook::client().map_err(Failure::Failed)?.post(url).timeout(endpoint.deadline);
    let key = endpoint.key_env.as_ref().and_then(|name| std::env::var(name).ok());
    let request = key.into_iter().fold(request, reqwest::RequestBuilder::bearer_auth);
    let request = request.header("content-type", "application/json").body(question.request().to_string());
    let mut response = request.send().await?;
    if !response.status().is_success() {
        return Err(Failure::Failed(format!("it answered {}", response.status())));
    }
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        body.extend(chunk);
        if body.len() > LONGEST_ANSWER {
            return Err(Failure::Invalid("its answer is too long"));
        }
    }
    question.input_with(&body).map_err(Failure::Invalid)
}
