//! The slow parts of understanding: a sentence encoder, and a language model's second opinion.

use std::time::Instant;

use jiff::Timestamp;
use tokio::runtime::{Handle, RuntimeFlavor};

use crate::dialogue::{Bot, Dialogue, Input};
use crate::service::Service;
use crate::service::language_model::{self, Failure};

/// Does work that may encode sentences. That takes milliseconds, so this thread's other tasks move elsewhere first.
pub(in crate::service) fn encoding<T>(has_encoder: bool, work: impl FnOnce() -> T) -> T {
    match has_encoder && Handle::current().runtime_flavor() == RuntimeFlavor::MultiThread {
        true => tokio::task::block_in_place(work),
        false => work(),
    }
}

pub(super) fn has_encoder(bot: &Bot<'_>) -> bool {
    bot.tasks.iter().chain([&bot.own]).any(|speaker| speaker.manager.domain.encoder.is_some())
}

impl Service {
    /// The turn with what the domain's endpoint proposes, if it is asked and proposes something in time.
    pub(super) async fn second_opinion(&self, bot: &Bot<'_>, dialogue: &Dialogue, input: &Input) -> Option<Input> {
        let question = encoding(has_encoder(bot), || bot.question(dialogue, input, Timestamp::now()))?;
        let domain = question.domain.name.as_str();
        let began = Instant::now();
        let answer = language_model::ask(&question).await;
        let result = match &answer {
            Ok(Some(_)) => "proposed",
            Ok(None) => "none",
            Err(Failure::Late) => "late",
            Err(Failure::Failed(_)) => "failed",
            Err(Failure::Invalid(_)) => "invalid",
        };
        self.metrics.endpoint_seconds.with_label_values(&[domain]).observe(began.elapsed().as_secs_f64());
        self.metrics.endpoint_requests.with_label_values(&[domain, result]).inc();
        answer.inspect_err(|error| tracing::warn!(domain, %error, "the language model failed")).ok()?
    }
}
