//! One connection to the server under load, over HTTP or a WebSocket.

use std::time::Duration;

use anyhow::{Context, ensure};
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, header};
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::Args;

const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub enum Request<'a> {
    Start,
    Turn(&'a str),
    Outcome(&'a str),
    Get(&'a str),
}

pub enum Line {
    Http(SendRequest<Full<Bytes>>, HeaderMap),
    Socket(Box<WebSocketStream<TcpStream>>),
}

impl Line {
    pub async fn open(args: &Args, websocket: bool) -> anyhow::Result<Self> {
        let authority = args.url.authority().context("--url: expected http://HOST:PORT")?;
        let stream = TcpStream::connect(format!("{}:{}", authority.host(), authority.port_u16().unwrap_or(80))).await?;
        stream.set_nodelay(true)?;
        let mut headers = HeaderMap::from_iter([(header::HOST, authority.as_str().parse()?)]);
        if let Some(key) = &args.key {
            headers.insert(header::AUTHORIZATION, format!("Bearer {key}").parse()?);
        }
        if websocket {
            let mut request = format!("ws://{authority}/v1/ws").into_client_request()?;
            request.headers_mut().extend(headers);
            let config = WebSocketConfig::default().read_buffer_size(4096);
            return Ok(Self::Socket(Box::new(
                tokio_tungstenite::client_async_with_config(request, stream, Some(config)).await?.0,
            )));
        }
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self::Http(sender, headers))
    }

    /// Sends a JSON object, and returns the answer unless it is a refusal.
    pub async fn send(&mut self, request: Request<'_>, body: String) -> anyhow::Result<Bytes> {
        let (is_granted, answer) = tokio::time::timeout(PATIENCE, self.exchange(request, body)).await??;
        ensure!(is_granted, "the server answered {}", String::from_utf8_lossy(&answer));
        Ok(answer)
    }

    async fn exchange(&mut self, request: Request<'_>, body: String) -> anyhow::Result<(bool, Bytes)> {
        match self {
            Self::Http(sender, headers) => {
                let (method, path) = match request {
                    Request::Start => (Method::POST, "/v1/dialogues".to_owned()),
                    Request::Turn(id) => (Method::POST, format!("/v1/dialogues/{id}/turns")),
                    Request::Outcome(id) => (Method::POST, format!("/v1/dialogues/{id}/outcome")),
                    Request::Get(path) => (Method::GET, path.to_owned()),
                };
                let mut request = hyper::Request::builder().method(method).uri(path).body(Full::from(body))?;
                request.headers_mut().clone_from(headers);
                sender.ready().await?;
                let response = sender.send_request(request).await?;
                Ok((response.status().is_success(), response.collect().await?.to_bytes()))
            }
            Self::Socket(socket) => {
                let envelope = match request {
                    Request::Turn(id) => format!(r#""type":"turn","id":"{id}""#),
                    Request::Outcome(id) => format!(r#""type":"outcome","id":"{id}""#),
                    Request::Start | Request::Get(_) => r#""type":"start""#.to_owned(),
                };
                socket.send(Message::text(format!("{{{envelope},{}", &body[1..]))).await?;
                loop {
                    if let Message::Text(answer) = socket.next().await.context("the socket closed")?? {
                        // A problem document's first member is its code.
                        return Ok((!answer.starts_with(r#"{"code":"#), answer.into()));
                    }
                }
            }
        }
    }
}
