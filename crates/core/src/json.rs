//! JSON in and out, with errors that name the field.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The error comes with the path of the field that it is about, if it is about one.
pub fn read<T: DeserializeOwned>(json: &[u8]) -> Result<T, (Option<String>, serde_json::Error)> {
    serde_json::from_slice(json).map_err(|error| {
        // Keeping track of the path is slower, so it is only done to explain.
        let located = serde_path_to_error::deserialize::<_, T>(&mut serde_json::Deserializer::from_slice(json)).err();
        (located.map(|error| error.path().to_string()).filter(|path| !matches!(path.as_str(), "." | "?")), error)
    })
}

/// Like `serde_json::to_string`, but with room for a usual turn or reply from the start.
pub fn write(value: &impl Serialize) -> serde_json::Result<String> {
    let mut json = Vec::with_capacity(512);
    serde_json::to_writer(&mut json, value)?;
    String::from_utf8(json).map_err(serde::ser::Error::custom)
}

/// Stores a field as a string of JSON. Postcard cannot read back a type that leaves fields out or has several shapes.
pub(crate) mod embedded {
    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(value: &impl Serialize, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&super::write(value).map_err(serde::ser::Error::custom)?)
    }

    pub fn deserialize<'de, T: DeserializeOwned, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        serde_json::from_str(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
