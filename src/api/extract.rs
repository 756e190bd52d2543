//! The parts of a request, each refused with a problem document that names what is wrong.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::operation::{Documented, JSON, Operation};
use super::problem::{Answer, Problem};
use super::{App, LARGEST_BODY};
use crate::service::{Access, Registry, Role, Served, ServiceError};

/// Every connection may hold a body of this size. A larger one counts as a request in hand while it arrives.
const SMALL_BODY: u64 = 16 << 10;

pub fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, key) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| key.trim())
}

/// With no keys, only this machine's own programs and our own pages may call. Another site's page gives
/// itself away by its `Origin`, or, if it has pointed its name at the loopback address, by its `Host`.
fn check_local(headers: &HeaderMap) -> Result<(), ServiceError> {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let is_loopback = |host: &str| {
        host.parse::<Authority>().is_ok_and(|authority| {
            let name = authority.host();
            name.eq_ignore_ascii_case("localhost")
                || name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
        })
    };
    let host = text(header::HOST);
    let is_own = |origin: &str| origin.strip_prefix("http://").is_some_and(|origin| Some(origin) == host);
    match host.is_none_or(is_loopback) && text(header::ORIGIN).is_none_or(is_own) {
        true => Ok(()),
        false => Err(ServiceError::Forbidden(
            "a server with no keys answers only requests made to localhost, and no other site's pages",
        )),
    }
}

impl App {
    /// Admits a request that presents `key`, if that has at least the role `least`.
    pub(super) fn admit(
        &self,
        headers: &HeaderMap,
        key: Option<&str>,
        least: Role,
    ) -> Result<Arc<Access>, ServiceError> {
        let keys = self.service.keys.load();
        if keys.is_empty() {
            check_local(headers)?;
        }
        keys.admit(key, least)
    }
}

/// The holder of a front end's key, or an admin's.
pub struct Caller(pub Arc<Access>);

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        Ok(Self(app.admit(&parts.headers, bearer(&parts.headers), Role::Frontend)?))
    }
}

impl Documented for Caller {
    fn document(operation: &mut Operation) {
        operation.schemes.push("key");
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct DomainPath {
    /// The domain's name, or a bot's task such as `clinic.book`.
    #[schemars(length(min = 1), example = &"town")]
    pub name: String,
}

/// The holder of an admin key for the domain that the path calls `{name}`.
pub struct Admin {
    pub app: Arc<App>,
    pub access: Arc<Access>,
    pub served: Arc<Served>,
    pub snapshot: Arc<crate::service::DomainSnapshot>,
}

impl Admin {
    pub fn registry(&self) -> Registry<'_> {
        Registry::new(&self.app.service.store, &self.snapshot.agent, &self.access.name)
    }

    /// Makes this replica serve a change before the operator is told of it.
    pub async fn serve_change(&self) -> Result<(), ServiceError> {
        self.served.refresh(&self.app.service.store).await
    }
}

impl Documented for Admin {
    fn document(operation: &mut Operation) {
        Caller::document(operation);
        Path::<DomainPath>::document(operation);
    }
}

impl FromRequestParts<Arc<App>> for Admin {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let access = app.admit(&parts.headers, bearer(&parts.headers), Role::Admin)?;
        let Path(DomainPath { name }) = Path::from_request_parts(parts, app).await?;
        let served = app.service.domain_or_task(&access, &name)?;
        Ok(Self { app: Arc::clone(app), access, snapshot: served.snapshot(), served })
    }
}

macro_rules! url_part {
    ($name:ident, $place:literal) => {
        pub struct $name<T>(pub T);

        impl<T: JsonSchema> Documented for $name<T> {
            fn document(operation: &mut Operation) {
                operation.parameters::<T>($place);
            }
        }

        impl<T: DeserializeOwned + Send> FromRequestParts<Arc<App>> for $name<T> {
            type Rejection = Problem;

            async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
                let part = axum::extract::$name::from_request_parts(parts, app).await;
                part.map(|part| Self(part.0)).map_err(|rejection| {
                    Problem::new(StatusCode::BAD_REQUEST, "invalid_request", rejection.body_text())
                })
            }
        }
    };
}
url_part!(Path, "path");
url_part!(Query, "query");

/// A body of at most `LIMIT` bytes, sent in good time.
pub struct Body<const LIMIT: usize = LARGEST_BODY>(pub Bytes);

/// Its route says what the bytes hold.
impl<const LIMIT: usize> Documented for Body<LIMIT> {}

impl<const LIMIT: usize> FromRequest<Arc<App>> for Body<LIMIT> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Answer<Self> {
        let too_large = || {
            Problem::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "body_too_large",
                format!("body: expected at most {LIMIT} bytes"),
            )
        };
        let body = request.into_body();
        let size = axum::body::HttpBody::size_hint(&body);
        // A body that is only somewhat too large is read up to the limit, so that its sender is listening for the answer.
        if size.lower() > 4 * LIMIT as u64 {
            return Err(too_large());
        }
        let _permit = size.upper().is_none_or(|size| size > SMALL_BODY).then(|| app.permit()).transpose()?;
        match tokio::time::timeout(app.limits.client_timeout, Limited::new(body, LIMIT).collect()).await {
            Ok(Ok(body)) => Ok(Self(body.to_bytes())),
            Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
            Ok(Err(_)) => Err(Problem::new(StatusCode::BAD_REQUEST, "malformed_body", "body: it was cut short")),
            Err(_) => {
                Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "body_too_slow", "body: it did not arrive in time"))
            }
        }
    }
}

/// Reads a JSON object. The error names the field, and what was expected there.
pub fn parse<T: DeserializeOwned>(json: &[u8]) -> Answer<T> {
    // serde would read a list as a struct's fields in order.
    if !json.trim_ascii_start().starts_with(b"{") {
        return Err(Problem::new(StatusCode::BAD_REQUEST, "malformed_body", "body: expected a JSON object"));
    }
    crate::json::read(json).map_err(|(field, error)| {
        let detail: String = format!("{}: {error}", field.as_deref().unwrap_or("body")).chars().take(500).collect();
        match error.is_data() {
            true => Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid_request", detail),
            false => Problem::new(StatusCode::BAD_REQUEST, "malformed_body", detail),
        }
    })
}

/// A JSON body, whatever its `Content-Type` says. An empty one is `{}`.
pub struct JsonBody<T>(pub T);

impl<T: JsonSchema> Documented for JsonBody<T> {
    fn document(operation: &mut Operation) {
        operation.takes::<T>(JSON);
    }
}

impl<T: DeserializeOwned> FromRequest<Arc<App>> for JsonBody<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, app: &Arc<App>) -> Answer<Self> {
        let Body(body) = <Body>::from_request(request, app).await?;
        parse(if body.is_empty() { b"{}" } else { &body }).map(Self)
    }
}
