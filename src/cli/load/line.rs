//! One connection to the server under load, over HTTP or a WebSocket.

use std::time::Duration;

use anyhow::{Context, ensure};
use axum::body::Bytes;
use axum::http::{HeaderMap, Method, header};
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper::client::conn::http1::{self, SendRequest};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::Args;

const PATIENCE: Duration = Duration::from_secs(30);

/// A stream to the server, and the headers that every request on it has.
async fn connect(args: &Args) -> anyhow::Result<(TcpStream, HeaderMap)> {
    let authority = args.url.authority().context("--url: expected http://HOST:PORT")?;
    let stream = TcpStream::connect(format!("{}:{}", authority.host(), authority.port_u16().unwrap_or(80))).await?;
    stream.set_nodelay(true)?;
    let mut headers = HeaderMap::from_iter([(header::HOST, authority.as_str().parse()?)]);
    if let Some(key) = &args.key {
        headers.insert(header::AUTHORIZATION, format!("Bearer {key}").parse()?);
    }
    if args.channel.is_some() && !args.as_real {
        headers.insert(crate::api::MADE_UP, if args.learn { "learn" } else { "true" }.parse()?);
    }
    Ok((stream, headers))
}

/// The answer, unless it is a refusal.
pub fn granted(is_granted: bool, answer: Bytes) -> anyhow::Result<Bytes> {
    ensure!(is_granted, "the server answered {}", String::from_utf8_lossy(&answer));
    Ok(answer)
}

pub struct Http(SendRequest<Full<Bytes>>, HeaderMap);

impl Http {
    pub async fn open(args: &Args) -> anyhow::Result<Self> {
        let (stream, headers) = connect(args).await?;
        let (sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
        tokio::spawn(connection);
        Ok(Self(sender, headers))
    }

    pub async fn get(&mut self, path: &str) -> anyhow::Result<Bytes> {
        self.send(Method::GET, path.into(), String::new()).await
    }

    pub async fn post(&mut self, path: String, body: String) -> anyhow::Result<Bytes> {
        self.send(Method::POST, path, body).await
    }

    /// The whole of a streamed answer, and when its first chunk came.
    pub async fn stream(&mut self, path: String, body: String) -> anyhow::Result<(Bytes, Instant)> {
        let exchange = async {
            let mut response = self.request(Method::POST, path, body).await?;
            let first = response.frame().await.context("the answer is empty")??.into_data().unwrap_or_default();
            let arrival = Instant::now();
            let is_granted = response.status().is_success();
            let whole = [first, response.collect().await?.to_bytes()].concat();
            Ok((granted(is_granted, whole.into())?, arrival))
        };
        timeout(PATIENCE, exchange).await?
    }

    async fn send(&mut self, method: Method, path: String, body: String) -> anyhow::Result<Bytes> {
        let exchange = async {
            let response = self.request(method, path, body).await?;
            granted(response.status().is_success(), response.collect().await?.to_bytes())
        };
        timeout(PATIENCE, exchange).await?
    }

    async fn request(
        &mut self,
        method: Method,
        path: String,
        body: String,
    ) -> anyhow::Result<hyper::Response<Incoming>> {
        let Self(sender, headers) = self;
        let mut request = hyper::Request::builder().method(method).uri(path).body(Full::from(body))?;
        request.headers_mut().clone_from(headers);
        sender.ready().await?;
        Ok(sender.send_request(request).await?)
    }
}

pub struct Socket(Box<WebSocketStream<TcpStream>>);

impl Socket {
    pub async fn open(args: &Args, path: &str) -> anyhow::Result<Self> {
        let (stream, headers) = connect(args).await?;
        let mut request = format!("ws://{}{path}", headers[header::HOST].to_str()?).into_client_request()?;
        request.headers_mut().extend(headers);
        let config = WebSocketConfig::default().read_buffer_size(4096);
        let opening = tokio_tungstenite::client_async_with_config(request, stream, Some(config));
        Ok(Self(Box::new(timeout(PATIENCE, opening).await??.0)))
    }

    /// Queues a message that has no answer, to go with the next one.
    pub async fn queue(&mut self, message: String) -> anyhow::Result<()> {
        Ok(timeout(PATIENCE, self.0.feed(Message::text(message))).await??)
    }

    /// Sends a message, and returns the next one.
    pub async fn send(&mut self, message: String) -> anyhow::Result<Bytes> {
        timeout(PATIENCE, self.0.send(Message::text(message))).await??;
        self.receive().await
    }

    pub async fn receive(&mut self) -> anyhow::Result<Bytes> {
        let exchange = async {
            loop {
                if let Message::Text(answer) = self.0.next().await.context("the socket closed")?? {
                    return Ok(answer.into());
                }
            }
        };
        timeout(PATIENCE, exchange).await?
    }
}
