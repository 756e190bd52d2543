//! Simulated callers on noisy lines, and the runs that learn from them or judge a policy.

mod channel;
pub mod fit;
mod form_caller;
mod habits;
mod invented;
mod limits;
mod run;
mod search_caller;
pub mod student;
#[cfg(test)]
mod tests;
mod whole_calls;
mod wishes;

pub use channel::Channel;
pub use form_caller::draw_value;
pub use habits::{Habits, Population};
pub use run::{Call, Figures, MOST_TURNS, Simulation, clock};
pub use whole_calls::{Traffic, WholeCall};

use rand::rngs::ChaCha8Rng;

use crate::act::Act;
use crate::dialogue::SubmitResult;
use crate::domain::Domain;
use crate::domain::FormStatus;

/// The generator behind every simulation. Its output is the same in every release.
pub type Dice = ChaCha8Rng;

/// One caller, for one call.
pub trait Caller {
    /// What they mean to say. A `bye` ends the call once it has been answered.
    fn respond(&mut self, said: &Act, dice: &mut Dice) -> Act;

    /// The back end's answer to a submitted form.
    fn receive(&mut self, _form: &Act) -> SubmitResult {
        SubmitResult::of(FormStatus::Accepted)
    }

    /// The share of the success reward that the call has earned: 0 or 1 for most tasks.
    fn satisfaction(&self) -> f32;

    /// The value that they now want for a slot, if they have a wish about it.
    fn wish(&self, _slot: usize) -> Option<&str> {
        None
    }
}

/// Where callers come from.
pub trait Callers: Send + Sync {
    fn dial<'a>(&'a self, domain: &'a Domain, dice: &mut Dice) -> Box<dyn Caller + 'a>;
}
