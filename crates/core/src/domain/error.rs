//! What is wrong with a domain, and where.

use std::fmt;

use serde::de::DeserializeOwned;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub struct DomainError {
    pub file: String,
    pub line: Option<usize>,
    pub message: String,
}

impl DomainError {
    pub fn in_file(file: impl Into<String>, message: impl fmt::Display) -> Self {
        Self { file: file.into(), line: None, message: message.to_string() }
    }

    pub fn at_line(file: impl Into<String>, line: usize, message: impl fmt::Display) -> Self {
        Self { line: Some(line), ..Self::in_file(file, message) }
    }

    /// An error at the line of `text` that holds byte `offset`.
    pub fn at_offset(file: impl Into<String>, text: &str, offset: usize, message: impl fmt::Display) -> Self {
        Self::at_line(file, 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count(), message)
    }

    pub fn from_toml(file: impl Into<String>, text: &str, error: &toml::de::Error) -> Self {
        Self::at_offset(file, text, error.span().map_or(0, |span| span.start), error.message())
    }
}

impl fmt::Display for DomainError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(f, "{}:{line}: {}", self.file, self.message),
            None => write!(f, "{}: {}", self.file, self.message),
        }
    }
}

/// Parses the text of a TOML file, with any error at its line.
pub fn read_toml<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, DomainError> {
    toml::from_str(text).map_err(|error| DomainError::from_toml(file, text, &error))
}

/// The likeliest intended name, or else all of them, to end a message with.
pub fn suggest<'a>(wrong: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.collect();
    let distance = |name: &str| strsim::damerau_levenshtein(wrong, name);
    match known.iter().min_by_key(|name| distance(name)) {
        Some(name) if distance(name) <= 2 => format!("did you mean \"{name}\"?"),
        _ => format!("expected one of: {}", known.join(", ")),
    }
}
