//! Which sites' pages may chat, and the CORS headers that tell a browser so.

use axum::http::{HeaderValue, Uri, header};
use axum::response::{IntoResponse, NoContent, Response};

use super::hook::Hook;
use crate::api::operation::{Documented, Operation};
use crate::api::problem::Answer;
use crate::service::ServiceError;

/// An origin as a browser writes it.
pub fn parse(text: &str) -> Result<String, &'static str> {
    let expected = "expected an origin such as https://www.example.com, with no path or wildcard";
    let url: Uri = text.trim().to_lowercase().parse().map_err(|_| expected)?;
    let (scheme, authority) = url.scheme_str().zip(url.authority()).ok_or(expected)?;
    let usual_port = match scheme {
        "http" => ":80",
        "https" => ":443",
        _ => return Err(expected),
    };
    if url.path() != "/" || text.contains(['*', '@', '?', '#']) {
        return Err(expected);
    }
    Ok(format!("{scheme}://{}", authority.as_str().trim_end_matches(usual_port)))
}

fn is_allowed(hook: &Hook, origin: &str) -> bool {
    let is_own = origin.split_once("://").is_some_and(|(_, host)| host == hook.header("host"));
    is_own || hook.app.channels.visitors.chat_origins.iter().any(|allowed| allowed == origin)
}

/// A request with no origin is not from another site's page.
pub fn check(hook: &Hook) -> Result<(), ServiceError> {
    match hook.header("origin") {
        origin if origin.is_empty() || is_allowed(hook, origin) => Ok(()),
        _ => Err(ServiceError::Forbidden("Origin: expected one of the server's --chat-origins")),
    }
}

/// An answer, or a refusal, that an allowed page may read.
pub struct ForPage<T> {
    origin: Option<HeaderValue>,
    answer: Answer<T>,
}

impl<T> ForPage<T> {
    pub fn new(hook: &Hook, answer: Answer<T>) -> Self {
        let origin = Some(hook.header("origin")).filter(|origin| is_allowed(hook, origin));
        Self { origin: origin.and_then(|origin| origin.parse().ok()), answer }
    }
}

impl<T: IntoResponse> IntoResponse for ForPage<T> {
    fn into_response(self) -> Response {
        let allowed = self.origin.map(|origin| [(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin)]);
        (allowed, [(header::VARY, "origin")], self.answer).into_response()
    }
}

impl<T: Documented> Documented for ForPage<T> {
    fn document(operation: &mut Operation) {
        T::document(operation);
    }
}

pub async fn preflight(hook: Hook) -> Response {
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, content-type"),
        // The longest that Chromium keeps one.
        (header::ACCESS_CONTROL_MAX_AGE, "7200"),
    ];
    ForPage::new(&hook, check(&hook).map(|()| (headers, NoContent)).map_err(Into::into)).into_response()
}
