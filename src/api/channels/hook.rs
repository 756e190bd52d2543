//! A vendor's request: whom it is from, which domain it is for, and where the next one should go.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, Uri};
use schemars::JsonSchema;
use serde::Deserialize;

use super::call::Line;
use super::phone::Progress;
use super::visitors::Peer;
use crate::api::App;
use crate::api::extract::{Path, bearer};
use crate::api::operation::{Documented, Operation};
use crate::api::problem::{Answer, Problem};
use crate::service::{Access, Role, ServiceError};

pub struct Hook {
    pub app: Arc<App>,
    pub uri: Uri,
    domain: String,
    headers: HeaderMap,
    peer: Option<Peer>,
}

#[derive(Deserialize, JsonSchema)]
struct ChannelPath {
    /// The domain's name.
    #[schemars(example = &"town")]
    domain: String,
}

impl Documented for Hook {
    fn document(operation: &mut Operation) {
        operation.schemes.push("key");
        Path::<ChannelPath>::document(operation);
    }
}

impl FromRequestParts<Arc<App>> for Hook {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Answer<Self> {
        let Path(ChannelPath { domain }) = Path::from_request_parts(parts, app).await?;
        Ok(Self {
            app: Arc::clone(app),
            uri: parts.uri.clone(),
            domain,
            headers: parts.headers.clone(),
            peer: parts.extensions.get().copied(),
        })
    }
}

impl Hook {
    /// Empty if there is none.
    pub fn header(&self, name: &str) -> &str {
        self.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
    }

    /// This server as the vendor sees it.
    pub fn base(&self) -> String {
        self.app.channels.public_url.clone().unwrap_or_else(|| format!("http://{}", self.header("host")))
    }

    /// This route again, for a call that has got so far. Vendors resolve a relative URL against the one they called.
    pub fn again(&self, progress: Progress) -> String {
        format!("{}{}?{progress}", self.app.channels.public_url.as_deref().unwrap_or_default(), self.uri.path())
    }

    /// Another route of the same channel and domain.
    pub fn beside(&self, name: &str) -> String {
        let (channel, _) = self.uri.path().rsplit_once('/').unwrap_or_default();
        format!("{}{channel}/{name}", self.app.channels.public_url.as_deref().unwrap_or_default())
    }

    fn admit(&self, least: Role) -> Result<Line, ServiceError> {
        self.line(self.app.admit(&self.headers, bearer(&self.headers), least)?)
    }

    /// Admits a chat message with any key in the usual header, or else with a chat key as the URL's `token`.
    pub fn admit_chat(&self, token: Option<&str>) -> Result<Line, ServiceError> {
        // The visitor's own rate comes first, or one of them could use up the key's.
        let is_public = self.app.service.keys.load().is_public(bearer(&self.headers).or(token));
        if let Some(peer) = self.peer.filter(|_| is_public) {
            self.app.memory.visitors.count(&self.app.channels.visitors, peer, &self.headers)?;
        }
        if bearer(&self.headers).is_some() || self.app.service.keys.load().is_empty() {
            return self.admit(Role::Chat);
        }
        let access = self.app.admit(&self.headers, token, Role::Chat)?;
        if !access.is_public() {
            return Err(ServiceError::Forbidden(
                "token: expected a key with the chat role, since pages and proxies' logs give URLs away; replace this key",
            ));
        }
        self.line(access)
    }

    /// Admits a request that `verify` finds signed with the secret of `flag`. With no secret, the usual rules hold.
    pub fn admit_signed(
        &self,
        flag: &str,
        secret: Option<&str>,
        verify: impl FnOnce(&str) -> Result<(), String>,
    ) -> Answer<Line> {
        // Anyone could sign with an empty secret.
        let Some(secret) = secret.filter(|secret| !secret.is_empty()) else {
            return self.admit(Role::Frontend).map_err(|error| match error {
                ServiceError::Unauthorized | ServiceError::Forbidden(_) => {
                    let detail = format!("no signature can be checked, since the server was started without {flag}");
                    Problem::new(StatusCode::FORBIDDEN, "channel_not_configured", detail)
                }
                error => error.into(),
            });
        };
        verify(secret).map_err(|reason| Problem::new(StatusCode::FORBIDDEN, "bad_signature", reason))?;
        Ok(self.line(Arc::new(Access::unlimited("channel", Role::Frontend)))?)
    }

    fn line(&self, access: Arc<Access>) -> Result<Line, ServiceError> {
        let served = self.app.service.domain(&access, &self.domain)?;
        Ok(Line { app: Arc::clone(&self.app), access, served, made_up: self.headers.get(super::MADE_UP).cloned() })
    }
}
