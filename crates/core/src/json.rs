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
