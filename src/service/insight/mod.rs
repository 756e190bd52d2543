//! Looking back over stored dialogues, and into the policy. Nothing here stores anything.

mod missed;
mod progress;
mod recognise;
mod search;
mod threshold;

pub use missed::Missed;
pub use progress::Period;
pub use recognise::{Recognition, Speech};
pub use search::{Page, Search};
pub use threshold::{Threshold, thresholds};
