//! `turnwise serve --demo`: simulated callers, so that a newcomer can watch it learn.

use std::sync::Arc;

use crate::assemble::Bot;
use crate::service::Service;

/// The bots as the demo serves them.
pub fn prepare(bots: Vec<Bot>) -> anyhow::Result<Vec<Bot>> {
    Ok(bots)
}

/// Runs until it is aborted.
pub async fn keep_calling(_service: Arc<Service>) {}
