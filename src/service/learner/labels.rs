//! What finished dialogues show of the recogniser. It is kept with each dialogue's words, so it goes when they do.

use std::collections::BTreeMap;

use crate::policy::{Labels, Recogniser};
use crate::service::Result;
use crate::service::saved::DialogueSnapshot;
use crate::store::{Connection, StoredEpisode, decode};

/// By dialogue and part.
#[derive(Default)]
pub struct CallLabels(BTreeMap<(i64, i64), Labels>);

impl CallLabels {
    /// A dialogue that was erased, or cannot be read, shows nothing.
    pub async fn read(connection: &mut Connection, dialogues: &[i64]) -> Result<Self> {
        let mut all = BTreeMap::new();
        for (dialogue, head) in connection.last_heads(dialogues).await? {
            let parts = decode::<DialogueSnapshot>(&head).map(|saved| saved.dialogue.labels()).unwrap_or_default();
            all.extend(parts.into_iter().map(|(part, labels)| ((dialogue, part.into()), labels)));
        }
        Ok(Self(all))
    }

    pub fn teach(&self, recogniser: &mut Recogniser, episode: &StoredEpisode) {
        if let Some(labels) = self.0.get(&(episode.dialogue, episode.part)) {
            recogniser.learn(labels);
        }
    }
}
