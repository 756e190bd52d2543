//! N-best lists, and how their scores become weights.

use std::fmt;

use schemars::JsonSchema;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Act, Text};

/// The weight that a list shares when its scores do not say how sure the recogniser is.
const UNSCORED_CONFIDENCE: f64 = 0.9;
/// What an unscored hypothesis weighs against the unscored one before it.
const RANK_DECAY: f64 = 0.3;

/// One guess at what the caller said, as acts, as words, or as both.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = r#"a hypothesis such as {"act": "inform(food=thai)", "score": 0.8}"#)]
pub struct Hypothesis {
    #[serde(rename = "act", default, deserialize_with = "super::json::one_or_many")]
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<super::json::OneOrMany>")]
    pub acts: Option<Vec<Act>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>", length(max = Hypothesis::LONGEST_TEXT))]
    pub text: Option<Text>,
    /// Evidence, not a probability.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("type" = ["number", "string", "null"]), with = "Option<f64>")]
    pub score: Option<Score>,
}

impl Hypothesis {
    /// In characters, for a sentence, a value or keys.
    pub const LONGEST_TEXT: usize = 2_000;

    pub fn of_acts(acts: Vec<Act>, score: Option<f64>) -> Self {
        Self { acts: Some(acts), text: None, score: score.map(Score) }
    }

    pub fn of_text(text: impl Into<Text>, score: Option<f64>) -> Self {
        Self { acts: None, text: Some(text.into()), score: score.map(Score) }
    }
}

/// A finite number, which some front ends quote.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Score(pub f64);

impl<'de> Deserialize<'de> for Score {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Number;
        impl Visitor<'_> for Number {
            type Value = Score;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a finite number")
            }

            fn visit_f64<E>(self, score: f64) -> Result<Score, E> {
                Ok(Score(score))
            }

            fn visit_i64<E>(self, score: i64) -> Result<Score, E> {
                Ok(Score(score as f64))
            }

            fn visit_u64<E>(self, score: u64) -> Result<Score, E> {
                Ok(Score(score as f64))
            }

            fn visit_str<E: de::Error>(self, quoted: &str) -> Result<Score, E> {
                let score = quoted.trim().parse().ok().filter(|score: &f64| score.is_finite());
                score.map(Score).ok_or_else(|| E::invalid_value(de::Unexpected::Str(quoted), &self))
            }
        }
        deserializer.deserialize_any(Number)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    #[default]
    Linear,
    Log,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("[{0}].score: expected 0 or more; for logarithms, send \"scale\": \"log\"")]
pub struct ScoreError(usize);

/// One weight for each hypothesis. They sum to at most 1; the rest is "none of these".
pub fn weigh(hypotheses: &[Hypothesis], scale: Scale) -> Result<Vec<f32>, ScoreError> {
    let scores = || hypotheses.iter().map(|hypothesis| hypothesis.score.map(|score| score.0));
    if scale == Scale::Linear
        && let Some(index) = scores().position(|score| score.is_some_and(|score| score < 0.0))
    {
        return Err(ScoreError(index));
    }
    let top = scores().flatten().fold(f64::NEG_INFINITY, f64::max);
    // Dividing by the top score first keeps huge scores from overflowing their sum.
    let relative = |score: f64| match scale {
        Scale::Log => Some((score - top).exp()),
        Scale::Linear => (top > 0.0).then(|| score / top.max(1.0)),
    };
    let (scored, lowest) = scores()
        .filter_map(|score| relative(score?))
        .fold((0.0, 1.0_f64), |(sum, lowest), weight| (sum + weight, lowest.min(weight)));

    let is_confidence = scale == Scale::Linear && top > 0.0;
    let mut next_unscored = if is_confidence { lowest.min(1.0 - scored).max(0.0) } else { lowest };
    let mut weights: Vec<f64> = Vec::with_capacity(hypotheses.len());
    for score in scores() {
        weights.push(score.and_then(relative).unwrap_or_else(|| {
            next_unscored *= RANK_DECAY;
            next_unscored
        }));
    }
    let total: f64 = weights.iter().sum();
    let divisor = if is_confidence { total.max(1.0) } else { total / UNSCORED_CONFIDENCE };
    Ok(weights.iter().map(|weight| (weight / divisor) as f32).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    fn weights(scores: &[Option<f64>], scale: Scale) -> Result<Vec<f32>, ScoreError> {
        weigh(&scores.iter().map(|&score| Hypothesis::of_text("", score)).collect::<Vec<_>>(), scale)
    }

    #[test]
    fn confidences_are_kept_and_larger_sums_are_scaled_down() {
        assert_eq!(weights(&[Some(0.25), Some(0.5)], Scale::Linear), Ok(vec![0.25, 0.5]));
        assert_eq!(weights(&[Some(100.0), Some(300.0)], Scale::Linear), Ok(vec![0.25, 0.75]));
        assert_eq!(weights(&[Some(-900.0), Some(-900.0)], Scale::Log), Ok(vec![0.45, 0.45]));
    }

    #[test]
    fn a_list_of_zeros_is_an_unscored_list() {
        let unscored = weights(&[None, None], Scale::Linear).unwrap();
        assert!(unscored[0] > unscored[1]);
        assert_eq!(weights(&[Some(0.0), Some(0.0)], Scale::Linear), Ok(unscored));
    }

    #[test]
    fn a_negative_score_needs_the_log_scale() {
        assert_eq!(weights(&[Some(0.5), Some(-2.0)], Scale::Linear), Err(ScoreError(1)));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_scores_give_a_distribution(scores in prop::collection::vec(prop::option::of(0.0..f64::MAX), 0..8), log: bool) {
            let weights = weights(&scores, if log { Scale::Log } else { Scale::Linear }).unwrap();
            prop_assert!(weights.iter().all(|weight| (0.0..=1.0).contains(weight)));
            prop_assert!(weights.iter().sum::<f32>() < 1.0001);
        }
    }
}
