//! How the server reaches Postgres.

/// The role that `deploy/postgres/data_rights.sql` names.
pub const DATA_ROLE: &str = "turnwise_data";

/// By default it is direct, and as the database's owner.
#[derive(Clone, Copy, Default)]
pub struct Route {
    /// Through PgBouncer, in this mode.
    pub pool_mode: Option<&'static str>,
    pub is_data_only: bool,
}

impl Route {
    /// Reads a list such as `transaction,data-only`.
    pub fn named(list: &str) -> Self {
        list.split_terminator(',').fold(Self::default(), |route, word| match word {
            "session" => Self { pool_mode: Some("session"), ..route },
            "transaction" => Self { pool_mode: Some("transaction"), ..route },
            "data-only" => Self { is_data_only: true, ..route },
            _ => panic!("TURNWISE_TEST_POSTGRES: expected session, transaction or data-only, but found {word:?}"),
        })
    }

    /// The route of every test that does not ask for its own.
    pub fn of_this_run() -> Self {
        Self::named(&std::env::var("TURNWISE_TEST_POSTGRES").unwrap_or_default())
    }
}
