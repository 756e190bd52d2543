//! Connecting to Postgres, directly or through a pooler.

mod migrate;
mod session;
mod url;

use std::time::Duration;

use sqlx::postgres::PgPoolOptions;
use sqlx::{ConnectOptions, Connection, PgPool};

pub(super) use self::session::Session;
use super::Result;
use super::connection::in_time;

/// A connection that has been idle for longer is pinged before it is used.
pub(super) const TRUSTED_FOR: Duration = Duration::from_secs(1);
/// Short enough that a request can pass over a few dead connections, and still open a new one in time.
const PING_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Clone)]
pub(super) struct Pool {
    pub connections: PgPool,
    pub session: Session,
}

/// Connects and migrates.
pub(super) async fn open(url: &str) -> Result<Pool> {
    let (options, stated_session) = url::parse(url)?;
    // A connection of its own reports why a database cannot be reached, where a pool would only time out.
    // With no cache its statements have no names, and so it leaves none behind in a pooler.
    let first_options = options.clone().application_name(Session::PROBE_NAME).statement_cache_capacity(0);
    let mut first = in_time(first_options.connect()).await?;
    let detected_session = in_time(Session::detect(&mut first)).await?;
    let session = stated_session.unwrap_or(detected_session);
    if session == Session::Shared {
        tracing::info!("Postgres is behind a pooler, so nothing is kept in its sessions");
    }
    migrate::run(&mut first).await?;
    let _ = in_time(first.close()).await;

    let pool = PgPoolOptions::new()
        .max_connections(12)
        .acquire_timeout(Duration::from_secs(2))
        .test_before_acquire(false)
        .after_connect(move |connection, _| Box::pin(session.set_up(connection)))
        .before_acquire(|connection, metadata| {
            Box::pin(async move {
                if metadata.idle_for >= TRUSTED_FOR {
                    let ping = tokio::time::timeout(PING_PATIENCE, connection.ping());
                    ping.await.map_err(std::io::Error::from)??;
                }
                Ok(true)
            })
        });
    Ok(Pool { connections: pool.connect_lazy_with(options), session })
}
