//! The settings of a domain that are plain values, with their defaults.

use std::time::Duration;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Search,
    Form,
    Tutor,
    /// A model that `turnwise discover` made from a corpus.
    Discovered,
    /// Several searches and forms on one line.
    Bot,
    /// Finds the caller among records.
    Identity,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reward {
    pub success: f32,
    /// Added for each system turn after the greeting.
    pub turn: f32,
}

impl Default for Reward {
    fn default() -> Self {
        Self { success: 20.0, turn: -1.0 }
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The dialogue is handed off at this turn.
    pub turns: u32,
    /// It is handed off after this many turns in a row of silence or noise.
    pub misses: u8,
}

impl Default for Limits {
    fn default() -> Self {
        Self { turns: 10_000, misses: 4 }
    }
}

/// Who chooses the acts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Behaviour {
    #[default]
    Policy,
    /// Plain rules act, and the learner only watches.
    Rules,
}

/// The `[learning]` table. Learners and feature sets are named here and checked where they are built.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Learning {
    pub learner: String,
    pub features: Option<String>,
    pub behaviour: Behaviour,
    /// The share of the rules' choices that are made at random, so that their log can be learnt from.
    pub rules_exploration: f32,
    /// The chosen learner's own settings.
    #[serde(flatten)]
    pub options: toml::Table,
}

impl Default for Learning {
    fn default() -> Self {
        Self {
            learner: "ktd-q".into(),
            features: None,
            behaviour: Behaviour::default(),
            rules_exploration: 0.1,
            options: toml::Table::new(),
        }
    }
}

/// Where completed forms are sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Webhook {
    pub url: String,
    /// For the look-ups that have no `url` of their own.
    #[serde(skip_serializing)]
    pub lookup_url: Option<String>,
    /// The environment variable that holds the signing secret.
    pub secret_env: String,
    #[serde(default = "Webhook::default_timeout", with = "humantime_serde")]
    pub timeout: Duration,
}

impl Webhook {
    fn default_timeout() -> Duration {
        Duration::from_secs(5)
    }
}
