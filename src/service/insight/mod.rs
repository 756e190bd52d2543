//! Looking back over stored dialogues, and into the policy. Only accepting or dismissing a sentence stores anything.

mod endings;
mod meanings;
mod missed;
mod progress;
mod recognise;
mod script;
mod search;
mod suggestions;
mod threshold;

pub use endings::{Endings, Recent};
pub use meanings::{Meaning, meanings};
pub use missed::{Missed, SENTENCES_LISTED};
pub use progress::Period;
pub use recognise::{Recognition, Speech};
pub use script::SavedScript;
pub use search::{Page, Search};
pub use suggestions::{Group, SENTENCES_IN_GROUP};
pub use threshold::{Threshold, thresholds};
