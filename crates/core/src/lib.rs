//! The dialogue core. A turn is a pure function here: there is no socket, database or clock.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo))]

pub mod act;
pub mod assemble;
pub mod authoring;
pub mod belief;
pub mod dialogue;
pub mod domain;
pub mod json;
pub mod simulate;
pub mod task;
pub mod understand;

use turnwise_learn::{learn, policy};

#[cfg(test)]
mod testing;
