//! The draw that gives a dialogue to the live policy, or to one that it is measured against.

use serde::{Deserialize, Serialize};

use crate::learn::evaluate::holdout::{Draw, Side};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Holder {
    Live,
    Baseline,
    Start,
}

/// A version that the live policy is measured against, and its share of the dialogues that no canary holds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub version: i64,
    pub share: f64,
}

/// A draw and its odds. They stay with the dialogue, since they may change before it ends, and failures end latest.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lot {
    pub holder: Holder,
    pub baseline: Control,
    /// It has no share while the baseline is the same policy, and stands for it.
    pub start: Control,
}

impl Lot {
    /// `chance` is uniform from 0 to 1.
    pub fn draw(chance: f64, baseline: Control, start: Control) -> Self {
        let holder = if chance > 1.0 - baseline.share {
            Holder::Baseline
        } else if chance < start.share {
            Holder::Start
        } else {
            Holder::Live
        };
        Self { holder, baseline, start }
    }

    fn against(self, control: Holder, control_share: f64) -> Draw {
        let side = match self.holder {
            Holder::Live => Side::Live,
            holder if holder == control => Side::Control,
            _ => Side::Neither,
        };
        Draw { side, live_share: 1.0 - self.baseline.share - self.start.share, control_share }
    }

    pub fn against_baseline(self) -> Draw {
        self.against(Holder::Baseline, self.baseline.share)
    }

    pub fn against_start(self) -> Draw {
        if self.start.share > 0.0 { self.against(Holder::Start, self.start.share) } else { self.against_baseline() }
    }
}
