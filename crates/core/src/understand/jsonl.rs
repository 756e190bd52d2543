//! Reads files of examples, one JSON object a line.

use serde::de::DeserializeOwned;

use crate::domain::DomainError;

/// Each line that is not blank, as `check` accepts it. `shape` shows a good line to whoever wrote a bad one.
pub fn read<L: DeserializeOwned, T>(
    file: &str,
    text: &str,
    shape: &str,
    check: impl Fn(L) -> Result<T, String>,
) -> Result<Vec<T>, DomainError> {
    let parse = |line: &str| {
        serde_json::from_str(line).map_err(|error| {
            // The parser saw one line, so its own line number would mislead.
            let problem = error.to_string().replace(" at line 1 column ", " at column ");
            format!("{problem}; expected one object a line, such as {shape}")
        })
    };
    let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    lines
        .map(|(number, line)| parse(line).and_then(&check).map_err(|why| DomainError::at_line(file, number, why)))
        .collect()
}
