//! Looking back over stored dialogues, and into the policy. Only accepting or dismissing a suggestion stores anything.

mod missed;
mod progress;
mod recognise;
mod search;
mod suggestions;
mod threshold;

pub use missed::Missed;
pub use progress::Period;
pub use recognise::{Recognition, Speech};
pub use search::{Page, Search};
pub use suggestions::{Group, SENTENCES_IN_GROUP};
pub use threshold::{Threshold, thresholds};
