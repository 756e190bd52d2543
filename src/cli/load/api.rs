//! A dialogue over `/v1`, by HTTP or on a WebSocket.

use axum::body::Bytes;

use super::caller::{Brief, Caller, Reply};
use super::line::{Http, Socket, granted};
use super::pace::Pace;
use super::{Args, answers};
use crate::act::ActType;
use crate::service::StartRequest;

#[derive(Clone, Copy)]
enum Request<'a> {
    Start,
    Turn(&'a str),
    Outcome(&'a str),
}

pub enum Api {
    Http(Http),
    Socket(Socket),
}

impl Api {
    pub async fn open(args: &Args) -> anyhow::Result<Self> {
        Ok(match args.websocket {
            true => Self::Socket(Socket::open(args, "/v1/ws").await?),
            false => Self::Http(Http::open(args).await?),
        })
    }

    /// `body` is a JSON object.
    async fn send(&mut self, request: Request<'_>, body: String) -> anyhow::Result<Bytes> {
        match self {
            Self::Http(line) => {
                let path = match request {
                    Request::Start => "/v1/dialogues".to_owned(),
                    Request::Turn(id) => format!("/v1/dialogues/{id}/turns"),
                    Request::Outcome(id) => format!("/v1/dialogues/{id}/outcome"),
                };
                line.post(path, body).await
            }
            Self::Socket(socket) => {
                let envelope = match request {
                    Request::Start => r#""type":"start""#.to_owned(),
                    Request::Turn(id) => format!(r#""type":"turn","id":"{id}""#),
                    Request::Outcome(id) => format!(r#""type":"outcome","id":"{id}""#),
                };
                let answer = socket.send(format!("{{{envelope},{}", &body[1..])).await?;
                // A problem document's first member is its code.
                granted(!answer.starts_with(br#"{"code":"#), answer)
            }
        }
    }

    /// Holds one dialogue, or as much of it as there is time for.
    pub async fn converse(&mut self, brief: &Brief, args: &Args, pace: &mut Pace) -> anyhow::Result<()> {
        let start = serde_json::to_string(&StartRequest {
            domain: brief.name.clone(),
            learn: Some(args.learn || args.as_real),
            made_up: !args.as_real,
            ..StartRequest::default()
        })?;
        let mut reply: Reply = serde_json::from_slice(&self.send(Request::Start, start).await?)?;
        let (mut caller, id) = (Caller::new(brief, args.words), std::mem::take(&mut reply.id));
        let mut has_submitted = false;
        while !reply.done {
            if args.abandon_after.is_some_and(|turns| reply.turn >= turns) {
                return Ok(());
            }
            let Some(due) = pace.tick().await else { return Ok(()) };
            has_submitted |= reply.act.kind == ActType::Submit;
            let turn = match args.say.is_empty() {
                true => caller.answer(&reply)?,
                false => serde_json::to_string(&answers::next_turn(&args.say, &reply))?,
            };
            reply = serde_json::from_slice(&self.send(Request::Turn(&id), turn).await?)?;
            pace.note_reply(due);
        }
        self.send(Request::Outcome(&id), format!(r#"{{"success":{}}}"#, has_submitted || caller.is_content()))
            .await
            .map(drop)
    }
}
