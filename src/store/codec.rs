//! Stored structures: a version byte, then postcard, compressed.
//!
//! Postcard does not describe itself. To change a stored type, raise its version and read the old one in `upgrade`.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::compress::{compress, decompress};
use super::{Result, StoreError};
use crate::learn::Episode;

/// Every structure's first version is postcard alone.
const UNCOMPRESSED: u8 = 1;

pub type Read<T> =
    std::result::Result<T, postcard::DeserializerError<postcard::UnexpectedEnd, std::convert::Infallible>>;

pub trait Stored: Serialize + DeserializeOwned {
    const VERSION: u8;

    /// Reads the postcard of an earlier version, or gives `None` for a version that there never was.
    /// Until a structure's fields change, that is the same as reading the present one.
    fn upgrade(version: u8, body: &[u8]) -> Option<Read<Self>> {
        (version == UNCOMPRESSED).then(|| postcard::from_bytes(body))
    }
}

impl Stored for Episode {
    const VERSION: u8 = 2;
}

pub fn encode<T: Stored>(value: &T) -> Result<Vec<u8>> {
    const { assert!(T::VERSION > UNCOMPRESSED, "a new structure starts at version 2") };
    let mut plain = Vec::with_capacity(1024);
    postcard::to_extend(value, &mut plain).map_err(StoreError::unwritable)?;
    let mut bytes = Vec::with_capacity(plain.len());
    bytes.push(T::VERSION);
    compress(&plain, &mut bytes);
    Ok(bytes)
}

pub fn decode<T: Stored>(bytes: &[u8]) -> Result<T> {
    let (&version, body) = bytes.split_first().ok_or_else(|| StoreError::unreadable("it is empty"))?;
    let plain = || decompress(body).ok_or_else(|| StoreError::unreadable("it is damaged"));
    let read = match version {
        UNCOMPRESSED => T::upgrade(version, body),
        _ if version < T::VERSION => T::upgrade(version, &plain()?),
        _ if version == T::VERSION => Some(postcard::from_bytes(&plain()?)),
        _ => None,
    };
    read.ok_or_else(|| StoreError::Unreadable(format!("version {version}")))?.map_err(StoreError::unreadable)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(serde::Deserialize)]
    struct Refusing;

    impl Serialize for Refusing {
        fn serialize<S: serde::Serializer>(&self, _: S) -> std::result::Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("no"))
        }
    }

    impl Stored for Refusing {
        const VERSION: u8 = 2;
    }

    #[test]
    fn what_cannot_be_encoded_is_an_error() {
        assert!(matches!(encode(&Refusing), Err(StoreError::Unwritable(_))));
    }
}
