//! Stored structures: a version byte, then postcard.
//!
//! Postcard does not describe itself. To change a stored type, raise the version and keep a reader for the old one.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, StoreError};

const VERSION: u8 = 1;

pub fn encode(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(1024);
    bytes.push(VERSION);
    postcard::to_io(value, bytes).unwrap_or_default()
}

pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    match bytes.split_first() {
        Some((&VERSION, body)) => postcard::from_bytes(body).map_err(StoreError::unreadable),
        other => Err(StoreError::Unreadable(format!("version {:?}", other.map(|(version, _)| version)))),
    }
}
