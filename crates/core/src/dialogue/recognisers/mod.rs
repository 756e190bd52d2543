//! Other recognisers' and understanders' output, taken unchanged.

mod deepgram;
mod duckling;
mod intents;
mod lex;
pub mod rasa;
mod speech;
#[cfg(test)]
mod tests;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Input, InputError};
use crate::act::Hypothesis;

/// The tail of a longer list weighs next to nothing.
const MOST_KEPT: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
pub enum Source {
    Rasa,
    Lex,
    Google,
    Azure,
    Deepgram,
}

/// A turn's `recognised`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"an object such as {"source": "azure", "output": {...}}"#)]
pub struct Recognised {
    pub source: Source,
    /// For Deepgram, it may be a list of all the messages of the turn.
    #[schemars(extend("type" = ["object", "array"]))]
    pub output: Value,
}

impl Recognised {
    /// An empty list is silence.
    pub fn hypotheses(&self) -> Result<Vec<Hypothesis>, InputError> {
        let mut hypotheses = match self.source {
            Source::Rasa => rasa::parsed(read(&self.output)?),
            Source::Lex => lex::interpreted(read(&*lex::unpacked(&self.output)?)?),
            Source::Google => speech::google(&self.output)?,
            Source::Azure => speech::azure(read(&self.output)?)?,
            Source::Deepgram => deepgram::heard(&self.output)?,
        };
        hypotheses.truncate(MOST_KEPT);
        Ok(hypotheses)
    }
}

/// Reads the fields that we use, and lets the rest be: vendors add to their formats.
fn read<'a, T: Deserialize<'a>>(output: &'a Value) -> Result<T, InputError> {
    serde_path_to_error::deserialize(output).map_err(|error| {
        let path = error.path().to_string();
        let dot = if path.starts_with(['.', '[']) { "" } else { "." };
        let reason: String = error.inner().to_string().chars().take(300).collect();
        InputError::Invalid(format!("recognised.output{dot}{}: {reason}", path.trim_start_matches('.')))
    })
}

/// The turn with its `recognised`, if it has one, turned into hypotheses.
pub fn adapt(mut input: Input) -> Result<Input, InputError> {
    let Some(recognised) = input.recognised.take() else { return Ok(input) };
    if input.hypotheses.is_some() || input.dtmf.is_some() || input.result.is_some() || input.scale.is_some() {
        return Err(InputError::at("recognised", "no hypotheses, scale, dtmf or result beside it"));
    }
    Ok(Input { hypotheses: Some(recognised.hypotheses()?), ..input })
}
