//! Accepts connections within limits, and closes them gracefully.

use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tower::ServiceExt;

use super::App;
use super::channels::Peer;
use super::problem::{Code, Problem};
use super::write_timeout::WriteTimeout;
use crate::service::ServiceError;

/// How long requests in hand get to finish at shutdown.
const GRACE: Duration = Duration::from_secs(15);
const LARGEST_HEADERS: usize = 64 << 10;

/// Serves until `shutdown`, then finishes the requests in hand.
pub async fn serve(app: Arc<App>, listener: TcpListener, shutdown: impl Future<Output = ()>) {
    let (router, places) = (app.router(), Arc::new(Semaphore::new(app.limits.connections)));
    let mut shutdown = pin!(shutdown);
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            () = &mut shutdown => break,
        };
        match (accepted, Arc::clone(&places).try_acquire_owned()) {
            (Ok((stream, peer)), Ok(place)) => {
                let connection = converse(Arc::clone(&app), router.clone(), stream, Peer(peer.ip()));
                app.tasks.spawn(async move { (connection.await, place).0 });
            }
            (Ok((stream, _)), Err(_)) => {
                app.service.metrics.refusals.with_label_values(&["overloaded"]).inc();
                tokio::spawn(tokio::time::timeout(Duration::from_secs(1), turn_away(stream)));
            }
            (Err(error), _) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        }
    }
    drop(listener);
    app.closing.cancel();
    app.tasks.close();
    if tokio::time::timeout(GRACE, app.tasks.wait()).await.is_err() {
        tracing::warn!(connections = app.tasks.len(), "some connections did not finish in time");
    }
}

async fn converse(app: Arc<App>, router: Router, stream: TcpStream, peer: Peer) {
    let _ = stream.set_nodelay(true);
    let handle = hyper::service::service_fn(|mut request: hyper::Request<_>| {
        request.extensions_mut().insert(peer);
        let (response, app) = (router.clone().oneshot(request), Arc::clone(&app));
        async move {
            let response = response.await?;
            if let Some(Code(code)) = response.extensions().get() {
                app.service.metrics.refusals.with_label_values(&[code]).inc();
            }
            Ok::<_, Infallible>(response)
        }
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(app.limits.keep_alive).max_buf_size(LARGEST_HEADERS);
    let stream = WriteTimeout::new(stream, app.limits.client_timeout);
    let mut connection = pin!(http.serve_connection(TokioIo::new(stream), handle).with_upgrades());
    // It is asked at every wake, under a lock, which all connections would otherwise share.
    let closing = app.closing.child_token();
    if closing.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

async fn turn_away(mut stream: TcpStream) -> io::Result<()> {
    let body = Problem::from(ServiceError::Overloaded("connections")).to_json().to_string();
    let head = "HTTP/1.1 503 Service Unavailable\r\nretry-after: 1\r\nconnection: close\r\ncontent-type: application/problem+json";
    stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes()).await?;
    stream.shutdown().await?;
    // Closing with the request unread would reset the connection, and lose the answer.
    tokio::io::copy(&mut stream.take(super::LARGEST_BODY as u64), &mut tokio::io::sink()).await.map(drop)
}
