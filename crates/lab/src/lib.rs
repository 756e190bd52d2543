//! What is done with corpora and papers, away from any call.

#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::todo))]

pub mod corpus;
pub mod map;
pub mod plot;
pub mod reproduce;

use turnwise_core::{act, assemble, belief, dialogue, domain, json, simulate, task, understand};
use turnwise_learn::{learn, policy};
