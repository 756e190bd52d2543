//! The comparison that makes an item's value a bound.

use serde::{Deserialize, Serialize};

/// The numbers are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Op {
    #[serde(rename = "<")]
    Below = 1,
    #[serde(rename = "<=")]
    AtMost = 2,
    #[serde(rename = ">")]
    Above = 3,
    #[serde(rename = ">=")]
    AtLeast = 4,
}

impl Op {
    /// Each comes before any whose sign begins its own.
    pub const ALL: [Self; 4] = [Self::AtMost, Self::Below, Self::AtLeast, Self::Above];

    pub fn sign(self) -> &'static str {
        match self {
            Self::Below => "<",
            Self::AtMost => "<=",
            Self::Above => ">",
            Self::AtLeast => ">=",
        }
    }

    /// The comparison that `text` begins with, and the rest.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        Self::ALL.into_iter().find_map(|op| Some((op, text.strip_prefix(op.sign())?)))
    }

    pub fn is_lower_bound(self) -> bool {
        matches!(self, Self::Above | Self::AtLeast)
    }

    pub fn holds(self, value: f64, bound: f64) -> bool {
        match self {
            Self::Below => value < bound,
            Self::AtMost => value <= bound,
            Self::Above => value > bound,
            Self::AtLeast => value >= bound,
        }
    }
}
