//! Stored structures: a version byte, then postcard.
//!
//! Postcard does not describe itself. To change a stored type, raise its version and read the old one in `upgrade`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Result, StoreError};
use crate::learn::Episode;

pub trait Stored: Serialize + DeserializeOwned {
    const VERSION: u8;

    /// Reads what an earlier release stored, or gives `None` for a version that there never was.
    fn upgrade(_version: u8, _body: &[u8]) -> Option<postcard::Result<Self>> {
        None
    }
}

impl Stored for Episode {
    const VERSION: u8 = 1;
}

pub fn encode<T: Stored>(value: &T) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    bytes.push(T::VERSION);
    postcard::to_io(value, bytes).map_err(StoreError::unwritable)
}

pub fn decode<T: Stored>(bytes: &[u8]) -> Result<T> {
    let (&version, body) = bytes.split_first().ok_or_else(|| StoreError::unreadable("it is empty"))?;
    let read = if version == T::VERSION { Some(postcard::from_bytes(body)) } else { T::upgrade(version, body) };
    read.ok_or_else(|| StoreError::Unreadable(format!("version {version}")))?.map_err(StoreError::unreadable)
}
