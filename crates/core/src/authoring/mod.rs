//! What a bot's builder does before serving it: draft a domain from a catalog, and script its conversations.

mod draft;
mod script;

pub use draft::{Draft, draft};
pub use script::{Failure, Script, slot_and_value, typed};
