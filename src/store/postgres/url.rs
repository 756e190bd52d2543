//! Reading a Postgres URL.

use std::str::FromStr;

use sqlx::ConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use tracing::subscriber::{NoSubscriber, with_default};

use super::Session;
use crate::store::open::bad_url;
use crate::store::{Result, StoreError};

/// The other parameters that sqlx reads, besides `options[…]`.
const OTHER_PARAMETERS: &str = "sslmode ssl-mode sslcert ssl-cert sslkey ssl-key \
    statement-cache-capacity host hostaddr port dbname user password application_name options";

/// How to connect, and the kind of session if the URL states one.
pub fn parse(url: &str) -> Result<(PgConnectOptions, Option<Session>)> {
    // sqlx logs what it cannot use of a URL or a password file, secrets included. Only the names are logged here.
    let mut options = with_default(NoSubscriber::new(), || PgConnectOptions::from_str(url)).map_err(bad_url)?;
    let mut has_root_certificate = std::env::var_os("PGSSLROOTCERT").is_some_and(|file| !file.is_empty());
    let mut session = None;
    let (_, query) = url.split_once('?').unwrap_or_default();
    for (name, value) in form_urlencoded::parse(query.as_bytes()) {
        match (&*name, &*value) {
            ("sslrootcert" | "ssl-root-cert" | "ssl-ca", file) => has_root_certificate = !file.is_empty(),
            ("pool_mode", "session") => session = Some(Session::Own),
            ("pool_mode", "transaction") => session = Some(Session::Shared),
            ("pool_mode", _) => return Err(StoreError::Url(", whose pool_mode is session or transaction".into())),
            _ if name.starts_with("options[") || OTHER_PARAMETERS.split(' ').any(|known| known == name) => {}
            _ => {
                tracing::warn!(parameter = %name, "a parameter of the database's URL is not supported, and is ignored")
            }
        }
    }
    // As libpq does. sqlx would ignore the certificate.
    if has_root_certificate && matches!(options.get_ssl_mode(), PgSslMode::Require) {
        options = options.ssl_mode(PgSslMode::VerifyCa);
    }
    // PgBouncer refuses `extra_float_digits`, which does nothing for numbers that travel in binary.
    Ok((options.extra_float_digits(None).disable_statement_logging(), session))
}
