//! What may be kept in a Postgres session, which a pooler in transaction mode lends to one client after another.

use std::sync::LazyLock;

use sqlx::{AssertSqlSafe, PgConnection, Row};

/// Every query is a lookup by key, but a plan cached while a table was new and small would scan it
/// for ever after, and planning a small batch afresh costs more than running it. The time-out frees
/// the locks of a replica that was paused inside a transaction.
const SETTINGS: [&str; 8] = [
    "enable_seqscan = off",
    "enable_bitmapscan = off",
    "enable_hashjoin = off",
    "enable_mergejoin = off",
    "jit = off",
    "plan_cache_mode = force_generic_plan",
    "idle_in_transaction_session_timeout = '4s'",
    "client_min_messages = warning",
];

fn set_all(scope: &str) -> String {
    SETTINGS.map(|setting| format!("SET {scope} {setting}")).join("; ")
}

#[derive(Clone, Copy, PartialEq)]
pub enum Session {
    /// It lasts as long as the connection, and keeps settings and prepared statements.
    Own,
    /// It lasts for one transaction. Even a single statement needs one, since sqlx parses and runs it in two
    /// exchanges, and between them a pooler could give the session to another client.
    Shared,
}

impl Session {
    /// The `application_name` of the connection that [`Self::detect`] is given.
    pub(super) const PROBE_NAME: &str = "turnwise start-up";

    /// Postgres takes a parameter of the start-up message as the session's default. A pooler has opened the session
    /// itself, and passes the parameter on with `SET`. Its mode cannot be seen, so the safe one is assumed.
    pub(super) async fn detect(connection: &mut PgConnection) -> sqlx::Result<Self> {
        let sql = "SELECT reset_val FROM pg_settings WHERE name = 'application_name'";
        let rows = sqlx::raw_sql(sql).fetch_all(connection).await?;
        let is_direct = rows.iter().any(|row| row.try_get(0).is_ok_and(|name: &str| name == Self::PROBE_NAME));
        Ok(if is_direct { Self::Own } else { Self::Shared })
    }

    pub(super) async fn set_up(self, connection: &mut PgConnection) -> sqlx::Result<()> {
        match self {
            Self::Own => sqlx::raw_sql(AssertSqlSafe(set_all("SESSION"))).execute(connection).await.map(drop),
            Self::Shared => Ok(()),
        }
    }

    /// The SQL that begins a transaction with the settings in force.
    pub fn begin(self) -> &'static str {
        static WITH_SETTINGS: LazyLock<String> = LazyLock::new(|| format!("BEGIN; {}", set_all("LOCAL")));
        match self {
            Self::Own => "BEGIN",
            Self::Shared => &WITH_SETTINGS,
        }
    }
}
