//! API keys: who may do what, in which domains, and how fast.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{Result, ServiceError};
use crate::domain::{DomainError, decode};

#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// Sends chat messages, and nothing else, so a web page may publish it.
    Chat,
    /// Holds, reads and erases dialogues.
    Frontend,
    /// Also uses `/v1/admin`.
    Admin,
}

/// What the holder of a key may do.
pub struct Access {
    /// For the audit trail.
    pub name: String,
    role: Role,
    /// `None` is all of them.
    domains: Option<Vec<String>>,
    limiter: Option<DefaultDirectRateLimiter>,
}

impl Access {
    /// For a server with no keys, and for a channel whose signature has been checked.
    pub fn unlimited(name: &str, role: Role) -> Self {
        Self { name: name.into(), role, domains: None, limiter: None }
    }

    pub fn may_use(&self, domain: &str) -> bool {
        self.domains.as_ref().is_none_or(|domains| domains.iter().any(|allowed| allowed == domain))
    }

    /// Whether anyone at all may hold this key.
    pub fn is_public(&self) -> bool {
        self.role == Role::Chat
    }

    pub fn require(&self, role: Role) -> Result<()> {
        match role {
            _ if self.role >= role => Ok(()),
            Role::Admin => Err(ServiceError::Forbidden("this needs a key with the admin role")),
            _ => Err(ServiceError::Forbidden("a key with the chat role can only send chat messages")),
        }
    }
}

/// Where keys come from.
#[derive(Clone, Default)]
pub struct KeySources {
    pub chat: Vec<String>,
    pub frontend: Vec<String>,
    pub admin: Vec<String>,
    pub file: Option<PathBuf>,
    /// Requests a second for a key that sets no rate of its own.
    pub rate: Option<NonZeroU32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct KeyFile {
    keys: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    key: String,
    role: Role,
    domains: Option<Vec<String>>,
    rate: Option<NonZeroU32>,
}

/// Only digests are kept, so no key can reach a log.
pub struct Keys {
    known: Vec<([u8; 32], Arc<Access>)>,
    anonymous: Arc<Access>,
}

impl KeySources {
    pub fn load(&self) -> std::result::Result<Keys, DomainError> {
        let mut entries = Vec::new();
        let lists = [
            (Role::Chat, "chat", &self.chat),
            (Role::Frontend, "frontend", &self.frontend),
            (Role::Admin, "admin", &self.admin),
        ];
        for (role, label, keys) in lists {
            let keys = keys.iter().map(|key| key.trim()).filter(|key| !key.is_empty());
            entries.extend((1..).zip(keys).map(|(number, key)| Entry {
                name: format!("{label} key {number}"),
                key: key.into(),
                role,
                domains: None,
                rate: None,
            }));
        }
        if let Some(path) = &self.file {
            let name = path.display().to_string();
            let text = decode(&name, &std::fs::read(path).map_err(|error| DomainError::in_file(&name, error))?)?;
            // The parser's own message may quote a key, so only its place is passed on.
            let file: KeyFile = toml::from_str(&text).map_err(|error| DomainError {
                message: "expected [[keys]] tables, each with a name, a key, a role (\"chat\", \"frontend\" or \"admin\"), and perhaps domains and a rate".into(),
                ..DomainError::from_toml(&name, &text, &error)
            })?;
            if file.keys.is_empty() || file.keys.iter().any(|entry| entry.key.trim().is_empty()) {
                return Err(DomainError::in_file(name, "expected at least one key, and no empty one"));
            }
            entries.extend(file.keys);
        }
        for public in entries.iter().filter(|entry| entry.role == Role::Chat) {
            if let Some(other) = entries.iter().find(|it| it.role != Role::Chat && it.key.trim() == public.key.trim()) {
                let message = format!("a chat key is public, so it cannot also be \"{}\"", other.name);
                return Err(DomainError::in_file(&public.name, message));
            }
        }
        let known = entries.into_iter().map(|Entry { name, key, role, domains, rate }| {
            let limiter = rate.or(self.rate).map(|rate| RateLimiter::direct(Quota::per_second(rate)));
            (Sha256::digest(key.trim()).into(), Arc::new(Access { name, role, domains, limiter }))
        });
        Ok(Keys { known: known.collect(), anonymous: Arc::new(Access::unlimited("anonymous", Role::Admin)) })
    }
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
    }

    /// In time that does not depend on the key.
    fn find(&self, key: Option<&str>) -> Option<&Arc<Access>> {
        let digest: [u8; 32] = Sha256::digest(key?).into();
        self.known
            .iter()
            .fold(None, |found, (known, access)| if known.ct_eq(&digest).into() { Some(access) } else { found })
    }

    pub fn is_public(&self, key: Option<&str>) -> bool {
        self.find(key).is_some_and(|access| access.is_public())
    }

    /// Checks a key and its role. Counts the request against its rate.
    pub fn admit(&self, key: Option<&str>, least: Role) -> Result<Arc<Access>> {
        if self.is_empty() {
            return Ok(Arc::clone(&self.anonymous));
        }
        let access = self.find(key).ok_or(ServiceError::Unauthorized)?;
        access.require(least)?;
        match access.limiter.as_ref().is_none_or(|limiter| limiter.check().is_ok()) {
            true => Ok(Arc::clone(access)),
            false => Err(ServiceError::RateLimited),
        }
    }
}
