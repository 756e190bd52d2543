//! From candidates' features to a choice, and from episodes to a better policy. Nothing here knows of slots or acts.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo))]

pub mod learn;
pub mod policy;
