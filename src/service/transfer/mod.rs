//! Stored dialogues to and from corpus calls.

mod export;
mod import;
pub(super) mod record;
mod replay;

pub use export::Exporter;
pub use import::{Imported, archive};
