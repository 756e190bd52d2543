//! Where a dialogue's run of events ends, and the event that comes next.

use std::sync::Arc;

use super::Served;
use super::saved::DialogueSnapshot;
use crate::store::{self, Append, EventKind, Latest, encode};

/// The end of a dialogue's run, as last seen. If it is stale, the next append loses.
#[derive(Clone)]
pub struct Cursor {
    pub key: i64,
    pub served: Arc<Served>,
    pub sequence: i64,
    pub saved: DialogueSnapshot,
}

impl Cursor {
    pub fn at(latest: &Latest, served: Arc<Served>) -> store::Result<Self> {
        Ok(Self { key: latest.key, served, sequence: latest.sequence, saved: store::decode(&latest.head)? })
    }

    /// Moves on by one event, which stores the snapshot as it now is.
    pub fn advance(&mut self, kind: EventKind) -> store::Result<Append> {
        self.sequence += 1;
        Ok(Append {
            dialogue: self.key,
            domain: Arc::clone(&self.served.name),
            sequence: self.sequence,
            kind,
            turn: self.saved.dialogue.turn,
            request: None,
            input: None,
            reply: None,
            head: encode(&self.saved)?,
            lesson: None,
            header: None,
            due: None,
            outcome: None,
            form: None,
        })
    }
}
