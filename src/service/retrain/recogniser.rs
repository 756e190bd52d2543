//! Learns the recogniser afresh, from those dialogues of the log that are still kept.

use super::Options;
use super::spool::PAGE;
use crate::policy::Recogniser;
use crate::service::learner::CallLabels;
use crate::service::{Registry, Result};

/// From the episodes up to number `last`.
pub async fn refit(registry: &Registry<'_>, last: i64, options: &Options) -> Result<Recogniser> {
    let start = registry.agent.start().recogniser().cloned();
    let mut recogniser = start.filter(|_| !options.from_zero).unwrap_or_default();
    if !registry.agent.domain().learns_recogniser() {
        return Ok(recogniser);
    }
    let first = registry.store.read().await?.first_episode(registry.name()).await?;
    for from in (first..=last).step_by(PAGE as usize) {
        let mut connection = registry.store.read().await?;
        let episodes = connection.episodes(registry.name(), from..=last.min(from + PAGE - 1), &options.filter).await?;
        let dialogues = Vec::from_iter(episodes.iter().map(|episode| episode.dialogue));
        let labels = CallLabels::read(&mut connection, &dialogues).await?;
        episodes.iter().for_each(|episode| labels.teach(&mut recogniser, episode));
    }
    Ok(recogniser)
}
