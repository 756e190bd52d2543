//! A policy at rest: JSON in a file, compact bytes in the database.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use compact_str::CompactString;

use super::Recogniser;

const FORMAT: u32 = 1;

/// All that a learner needs to go on exactly where it stopped.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    pub mean: Vec<f64>,
    /// The lower triangle, row by row; empty for a learner that keeps none.
    #[serde(default)]
    pub covariance: Vec<f64>,
    /// Whatever else the learner keeps.
    #[serde(default)]
    pub extra: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyFile {
    #[schemars(extend("const" = FORMAT))]
    format: u32,
    #[schemars(with = "String")]
    pub learner: CompactString,
    /// The feature set that the weights multiply.
    #[schemars(with = "String")]
    pub features: CompactString,
    pub parameters: Parameters,
    #[serde(default, skip_serializing_if = "Recogniser::is_empty")]
    pub recogniser: Recogniser,
}

#[derive(Debug, thiserror::Error)]
pub enum PolicyFileError {
    #[error("not a policy file: {0}")]
    Malformed(String),
    #[error("this policy is in format {0}, and this release reads format {FORMAT}")]
    Format(u32),
}

impl PolicyFile {
    pub fn new(learner: &str, features: &str, parameters: Parameters) -> Self {
        let recogniser = Recogniser::default();
        Self { format: FORMAT, learner: learner.into(), features: features.into(), parameters, recogniser }
    }

    fn checked(read: Result<Self, impl ToString>) -> Result<Self, PolicyFileError> {
        let file = read.map_err(|error| PolicyFileError::Malformed(error.to_string()))?;
        if file.format == FORMAT { Ok(file) } else { Err(PolicyFileError::Format(file.format)) }
    }

    pub fn from_json(text: &str) -> Result<Self, PolicyFileError> {
        Self::checked(serde_json::from_str(text))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, PolicyFileError> {
        // The bytes end after the parameters if nothing is known of the recogniser.
        let read = postcard::take_from_bytes(bytes).and_then(|((format, learner, features, parameters), rest)| {
            let recogniser = if rest.is_empty() { Recogniser::default() } else { postcard::from_bytes(rest)? };
            Ok(Self { format, learner, features, parameters, recogniser })
        });
        Self::checked(read)
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, impl std::error::Error + use<>> {
        postcard::to_vec(self)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::policy::Gaussian;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn weights_survive_both_forms_to_the_last_bit(mean in prop::collection::vec(-1e9..1e9, 0..9)) {
            let file = PolicyFile::new("ktd-q", "search/1", Parameters { mean, ..Parameters::default() });
            prop_assert_eq!(&PolicyFile::from_json(&serde_json::to_string(&file).unwrap()).unwrap(), &file);
            prop_assert_eq!(PolicyFile::from_bytes(&file.to_bytes().unwrap()).unwrap(), file);
        }

        #[test]
        fn a_damaged_policy_is_refused_or_still_sound(at in 0..90_usize, byte: u8) {
            let mut bytes = PolicyFile::new("ktd-q", "f", Gaussian::diffuse(3, 1.0).parameters()).to_bytes().unwrap();
            let at = at % bytes.len();
            bytes[at] = byte;
            if let Some(gaussian) = PolicyFile::from_bytes(&bytes).ok().and_then(|file| Gaussian::from_parameters(&file.parameters, 3).ok()) {
                prop_assert!(gaussian.mean.iter().all(|weight| weight.is_finite()));
                prop_assert!((0..3).all(|i| gaussian.entry(i, i) > 0.0));
            }
        }
    }
}
