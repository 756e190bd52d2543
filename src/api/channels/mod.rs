//! The channels that people use, each a thin layer over the same turn.

mod agents;
mod call;
mod chat;
mod hook;
mod jambonz;
mod origins;
mod phone;
mod rasa;
mod settings;
mod signature;
mod speech;
mod transfer;
mod twilio;
mod visitors;
mod widget;

pub use call::MADE_UP;
pub use settings::ChannelSettings;
pub use speech::is_apology;
pub use visitors::Peer;
pub use widget::mount as mount_widget;

use std::sync::Arc;

use quick_cache::sync::Cache;

use super::routes::Route;

/// What saves the channels work. Any of it can be found again, so nothing rests on it.
pub struct Memory {
    /// A recogniser's hints, by the domain's fingerprint and the slot that is asked for.
    hints: Cache<(u64, Option<usize>), Arc<[String]>>,
    /// The dialogue that each Rasa sender last had open, by what all of that sender's ids begin with.
    chats: Cache<String, String>,
    visitors: visitors::Visitors,
}

impl Default for Memory {
    fn default() -> Self {
        Self { hints: Cache::new(500), chats: Cache::new(50_000), visitors: visitors::Visitors::default() }
    }
}

pub fn routes() -> Vec<Route> {
    [twilio::routes(), jambonz::routes(), agents::routes(), rasa::routes(), widget::routes()]
        .into_iter()
        .flatten()
        .collect()
}
