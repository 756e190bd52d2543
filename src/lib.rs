//! Turnwise: a dialogue manager that keeps a belief about what a caller wants, and learns from
//! every call when to ask, confirm or offer. `docs/architecture.md` maps the modules.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo))]

pub mod api;
pub mod cli;
pub mod service;
pub mod store;

use turnwise_core::json;
pub use turnwise_core::{act, assemble, authoring, belief, dialogue, domain, simulate, task, understand};
pub use turnwise_lab::{corpus, map, plot, reproduce};
pub use turnwise_learn::{learn, policy};
