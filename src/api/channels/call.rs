//! A dialogue as every channel holds it: begun or resumed by its id, with submitted forms seen through.

use std::sync::Arc;

use axum::http::HeaderValue;

use crate::act::ActType;
use crate::api::App;
use crate::dialogue::{Input, InputError, LookupAnswer, SubmitResult, Transfer};
use crate::domain::Domain;
use crate::domain::FormStatus;
use crate::service::{Access, ReplyView, Result, Served, ServiceError, Start, StartRequest, WhileSlow};

/// The header that marks a channel's call as made up. With the value `learn`, it is learnt from all the same.
pub const MADE_UP: &str = "turnwise-made-up";

/// A domain, with the key that was admitted to hold dialogues in it.
#[derive(Clone)]
pub struct Line {
    pub app: Arc<App>,
    pub access: Arc<Access>,
    pub served: Arc<Served>,
    pub made_up: Option<HeaderValue>,
}

impl Line {
    pub fn domain(&self) -> Arc<Domain> {
        self.domain_of(None)
    }

    /// The domain whose slots a reply names: its task's, if it has one.
    pub fn domain_of(&self, task: Option<&str>) -> Arc<Domain> {
        Arc::clone(self.served.snapshot().domain_of(task))
    }

    /// The id of the dialogue that `channel` knows as `name`.
    pub fn id(&self, channel: &str, name: &str) -> String {
        format!("{channel}:{}:{name}", self.served.name)
    }

    /// A phone call.
    pub fn call(&self, channel: &str, name: &str) -> Call {
        let transfer = if self.app.channels.handoff_number.is_some() { Transfer::Any } else { Transfer::Number };
        Call { line: self.clone(), id: self.id(channel, name), transfer, while_slow: WhileSlow::Hold }
    }

    /// Counts and logs a failure that the caller is spared. The text of an input's error may hold their words.
    pub fn note(&self, error: &ServiceError) {
        let (domain, (status, code)) = (&*self.served.name, error.status_and_code());
        self.app.service.metrics.refusals.with_label_values(&[code]).inc();
        match status {
            500 => tracing::error!(domain, %error, "a channel's turn failed"),
            _ => tracing::warn!(domain, code, "a channel's turn was refused"),
        }
    }
}

pub struct Call {
    pub line: Line,
    pub id: String,
    pub transfer: Transfer,
    /// With [`WhileSlow::Hold`], a reply may be a `lookup`, which any next turn goes on from.
    pub while_slow: WhileSlow,
}

impl Call {
    /// Boxed, as it is rare and large.
    pub async fn last_reply(&self) -> Result<ReplyView> {
        Box::pin(self.line.app.service.last_reply(&self.line.access, &self.id)).await
    }

    /// What the caller should be answering now.
    pub async fn resume(&self) -> Result<ReplyView> {
        Box::pin(self.see_through(self.last_reply().await?)).await
    }

    /// As [`Self::resume`], but an ending is given only if it is news: the answer to a form that was waiting.
    pub async fn resume_if_open(&self) -> Result<ReplyView> {
        let last = Some(self.last_reply().await?).filter(|last| !last.done).ok_or(ServiceError::Ended)?;
        Box::pin(self.see_through(last)).await
    }

    pub async fn start_or_resume(&self) -> Result<ReplyView> {
        let Line { app, access, served, made_up } = &self.line;
        let request = StartRequest {
            domain: served.name.to_string(),
            id: Some(self.id.clone()),
            learn: made_up.as_ref().map(|value| value == "learn"),
            made_up: made_up.is_some(),
            transfer: Some(self.transfer),
            ..Default::default()
        };
        match app.service.start_if_new(access, &request, false).await {
            Ok(Start::New(greeting)) => greeting.view(),
            Ok(Start::Existing(_)) => self.resume().await,
            // A call that is under way needs no write to go on.
            Err(error) => self.resume().await.map_err(|_| error),
        }
    }

    /// Takes a turn. If the dialogue has moved on, a reply was lost on its way, and the caller gets that.
    pub async fn answer(&self, input: Input) -> Result<ReplyView> {
        match async { self.see_through(self.turn(input).await?).await }.await {
            Err(
                ServiceError::TurnTaken(_)
                | ServiceError::OutOfOrder(_)
                | ServiceError::Input(InputError::ResultExpected | InputError::AnswerExpected),
            ) => self.resume().await,
            reply => reply,
        }
    }

    async fn turn(&self, input: Input) -> Result<ReplyView> {
        self.line
            .app
            .service
            .take_turn_holding(&self.line.access, &self.id, input, false, self.while_slow)
            .await?
            .view()
    }

    /// No channel can answer for a back end. A look-up that is left to it has failed.
    pub async fn see_through(&self, mut reply: ReplyView) -> Result<ReplyView> {
        while !reply.done {
            let domain = || self.line.domain_of(reply.task.as_deref());
            let is_ours = || domain().lookup_of(&reply.act).is_some_and(|lookup| domain().asks_front_end(lookup));
            let turn = Some(reply.turn + 1);
            reply = match reply.act.kind {
                ActType::Submit => self.result_of(&reply).await?,
                ActType::Lookup if is_ours() => {
                    tracing::warn!(domain = domain().name, "a look-up has no url, and a channel cannot answer it");
                    self.turn(Input { turn, lookup: Some(LookupAnswer::failure()), ..Input::default() }).await?
                }
                ActType::Lookup if self.while_slow == WhileSlow::Wait => {
                    self.turn(Input { turn, ..Input::of(Vec::new()) }).await?
                }
                _ => break,
            };
        }
        Ok(reply)
    }

    /// The service waits for the domain's webhook. With none, a form is only taken.
    async fn result_of(&self, reply: &ReplyView) -> Result<ReplyView> {
        let turn = Some(reply.turn + 1);
        if self.line.domain_of(reply.task.as_deref()).has_back_end() {
            match self.turn(Input { turn, ..Input::of(Vec::new()) }).await {
                // The dialogue began before the domain had a webhook.
                Err(ServiceError::Input(InputError::ResultExpected)) => {}
                answered => return answered,
            }
        }
        self.turn(Input { turn, result: Some(SubmitResult::of(FormStatus::Taken)), ..Input::default() }).await
    }
}
