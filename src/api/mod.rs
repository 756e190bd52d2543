//! HTTP and WebSocket: thin layers over the service.

mod admin;
mod channels;
mod console;
mod dialogues;
mod domains;
mod extract;
mod insight;
mod openapi;
mod operation;
mod problem;
mod respond;
mod routes;
mod server;
mod socket;
mod submissions;
mod system;
mod teaching;
mod write_timeout;

pub use channels::{ChannelSettings, MADE_UP, is_apology};
pub use server::serve;

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, SemaphorePermit};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::routes::Route;
use crate::service::{Service, ServiceError};

/// The largest body of a request or WebSocket message, but for a policy file.
const LARGEST_BODY: usize = 256 << 10;
const LARGEST_POLICY: usize = 32 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub connections: usize,
    pub sockets: usize,
    /// Dialogue requests being handled at once.
    pub requests: usize,
    /// For a client to send a body, or take a WebSocket message.
    pub client_timeout: Duration,
    /// For a client to begin and finish its next request's headers.
    pub keep_alive: Duration,
}

pub struct App {
    service: Arc<Service>,
    limits: Limits,
    channels: ChannelSettings,
    memory: channels::Memory,
    requests: Semaphore,
    sockets: Arc<Semaphore>,
    /// Cancelled when no more requests are to be taken.
    closing: CancellationToken,
    /// Connections and sockets, which a shutdown waits for.
    tasks: TaskTracker,
}

type Shared = axum::extract::State<Arc<App>>;

/// A place among the open WebSockets.
struct SocketPlace {
    _permit: OwnedSemaphorePermit,
    _task: tokio_util::task::task_tracker::TaskTrackerToken,
    gauge: prometheus::IntGauge,
}

impl Drop for SocketPlace {
    fn drop(&mut self) {
        self.gauge.dec();
    }
}

impl App {
    pub fn new(service: Arc<Service>, limits: Limits, channels: ChannelSettings) -> Arc<Self> {
        let (requests, sockets) = (Semaphore::new(limits.requests), Arc::new(Semaphore::new(limits.sockets)));
        Arc::new(Self {
            service,
            limits,
            channels,
            memory: channels::Memory::default(),
            requests,
            sockets,
            closing: CancellationToken::new(),
            tasks: TaskTracker::new(),
        })
    }

    /// A place among the requests being handled. Without one, load is shed at once.
    fn permit(&self) -> Result<SemaphorePermit<'_>, ServiceError> {
        self.requests.try_acquire().map_err(|_| ServiceError::Overloaded("requests in hand"))
    }

    fn socket_place(&self) -> Result<SocketPlace, ServiceError> {
        let permit =
            Arc::clone(&self.sockets).try_acquire_owned().map_err(|_| ServiceError::Overloaded("open sockets"))?;
        let gauge = self.service.metrics.sockets.clone();
        gauge.inc();
        Ok(SocketPlace { _permit: permit, _task: self.tasks.token(), gauge })
    }

    fn router(self: &Arc<Self>) -> Router {
        console::mount(channels::mount_widget(routes::router(routes())))
            .fallback(problem::no_such_route)
            .method_not_allowed_fallback(problem::no_such_method)
            .with_state(Arc::clone(self))
    }
}

fn routes() -> Vec<Route> {
    let resources = [
        system::routes(),
        dialogues::routes(),
        socket::routes(),
        domains::routes(),
        admin::routes(),
        teaching::routes(),
        submissions::routes(),
        insight::routes(),
        channels::routes(),
    ];
    resources.into_iter().flatten().collect()
}
