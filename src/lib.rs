//! Turnwise: a dialogue manager that keeps a belief about what a caller wants, and learns from
//! every call when to ask, confirm or offer. `docs/architecture.md` maps the modules.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo))]

pub mod act;
pub mod api;
pub mod assemble;
pub mod authoring;
pub mod belief;
pub mod cli;
pub mod corpus;
pub mod dialogue;
pub mod domain;
mod json;
pub mod learn;
pub mod policy;
pub mod reproduce;
pub mod service;
pub mod simulate;
pub mod store;
pub mod task;
pub mod understand;

#[cfg(test)]
mod testing;
