//! What a bot's builder does before serving it: draft a domain from a catalog, and script its conversations.

mod draft;
mod guess;
mod report;
mod script;
#[cfg(test)]
mod tests;

pub use draft::{Draft, Drafted, draft};
pub use report::{guesses, misfits};
pub use script::{Failure, Script, Start, Taught, slot_and_value, typed};
