//! Other recognisers' and understanders' output, taken unchanged.

use serde::{Deserialize, Serialize};

use super::{Input, InputError};

/// A turn's `recognised`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recognised {}

/// The turn with its `recognised`, if it has one, turned into hypotheses.
pub fn adapt(input: Input) -> Result<Input, InputError> {
    Ok(input)
}
