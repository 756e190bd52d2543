//! The `[understanding]` table: the models that help a domain to understand.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;
use turnwise_encoder::Encoder;

use super::file::Listing;
use super::{Attribute, Domain, DomainError, Folder, Place, Slot, Source};
use crate::act::Text;

/// Among more values than this, a model's guess is seldom right.
const FEW_VALUES: usize = 40;
const LONGEST_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UnderstandingEntry {
    model: Option<Spanned<String>>,
    endpoint: Option<Spanned<Endpoint>>,
}

/// A language model behind an OpenAI-compatible API, which is asked what a puzzling sentence means.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// What comes before `/chat/completions`.
    pub url: String,
    pub model: String,
    /// The variable that holds its key, if it needs one.
    pub key_env: Option<String>,
    #[serde(default = "default_deadline", with = "humantime_serde")]
    pub deadline: Duration,
}

/// About as long a pause as a caller takes for thought.
fn default_deadline() -> Duration {
    Duration::from_millis(1500)
}

impl UnderstandingEntry {
    pub fn encoder(
        &self,
        listing: &Listing,
        folder: &Folder,
        bot: Option<&Domain>,
    ) -> Result<Option<Arc<Encoder>>, DomainError> {
        let Some(name) = &self.model else { return Ok(bot.and_then(|bot| bot.encoder.clone())) };
        let encoder = Encoder::open(name.get_ref(), Path::new(&folder.to_string()));
        encoder.map(Some).map_err(|error| listing.error(name, format!("model: {error}")))
    }

    pub fn endpoint(&self, listing: &Listing, bot: Option<&Domain>) -> Result<Option<Endpoint>, DomainError> {
        let Some(entry) = &self.endpoint else { return Ok(bot.and_then(|bot| bot.endpoint.clone())) };
        let endpoint = entry.get_ref();
        if endpoint.deadline.is_zero() || endpoint.deadline > LONGEST_DEADLINE {
            let message = format!("deadline: expected more than 0s, and at most {LONGEST_DEADLINE:?}");
            return Err(listing.error(entry, message));
        }
        Ok(Some(endpoint.clone()))
    }
}

impl Domain {
    /// The slots whose value a model may guess, each with its values.
    pub(crate) fn few_values(&self) -> impl Iterator<Item = (&Slot, &[Text])> {
        let is_plain = |slot: &&Slot| {
            let is_own = !matches!(slot.source, Source::Key) && self.tasks.is_empty();
            is_own && slot.place() == Place::Alone && !self.attributes[slot.attribute].sensitive
        };
        let values =
            self.slots.iter().filter(is_plain).filter_map(|slot| Some((slot, self.vocabulary(slot)?.spellings())));
        values.filter(|(_, values)| values.len() <= FEW_VALUES)
    }

    /// The catalog's columns that are only ever asked about.
    pub(crate) fn told_columns(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes.iter().filter(|attribute| !attribute.sensitive && self.slot_index(&attribute.name).is_none())
    }
}
