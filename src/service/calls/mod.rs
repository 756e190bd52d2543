//! The three requests of a front end: start, turn and outcome.
//!
//! Each tries to append to the dialogue's run, from the cache if it can. A replica that is behind loses the
//! append, reads the database and tries again. Refusals are only ever made from what the database says.
//!
//! The rare paths are boxed: a request's future is copied several times, and would carry room for them.

mod follow;
mod lockout;
mod lookup;
pub(super) mod models;
mod outcome;
mod start;
mod submit;
mod turn;

pub use follow::Followed;
pub use lookup::{Asking, WhileSlow};
pub use start::Start;

use std::time::{Duration, Instant};

use super::cursor::Cursor;
use super::{Access, Reply, Result, Service, ServiceError};
use crate::store::Latest;

const MOST_ATTEMPTS: usize = 32;

/// Racers that keep losing spread out, or those who read the database would always be behind.
async fn back_off(attempt: usize, began: Instant) {
    if attempt > 1 {
        tokio::time::sleep(began.elapsed().min(Duration::from_millis(200)).mul_f64(rand::random())).await;
    }
}

impl Service {
    /// The stored reply to a turn, if it answered this request in one of these forms: as sent, or once adapted.
    async fn replay<T: PartialEq + serde::de::DeserializeOwned>(
        &self,
        key: i64,
        turn: u32,
        forms: &[&T],
    ) -> Result<Option<Reply>> {
        let stored = self.store.read().await?.exchange(key, turn).await?;
        Ok(stored
            .filter(|(stored, _)| serde_json::from_str::<T>(stored).is_ok_and(|stored| forms.contains(&&stored)))
            .map(|(_, reply)| Reply(reply)))
    }

    pub(super) async fn latest(&self, id: &str) -> Result<Option<Latest>> {
        Ok(self.store.read().await?.latest(id).await?)
    }

    /// The dialogue as the database has it.
    pub(super) async fn load(&self, access: &Access, id: &str) -> Result<Box<Cursor>> {
        let latest = Box::pin(self.latest(id)).await?.ok_or(ServiceError::UnknownDialogue)?;
        let served = self.domain(access, &latest.domain).map_err(|_| ServiceError::UnknownDialogue)?;
        Ok(Box::new(Cursor::at(&latest, served)?))
    }

    /// Takes a dialogue out of the cache. It goes back only once its next event is committed.
    fn take_cached(&self, access: &Access, id: &str) -> Option<Box<Cursor>> {
        self.cache.remove(id).map(|(_, cursor)| cursor).filter(|cursor| access.may_use(&cursor.served.name))
    }

    async fn cached_or_stored(&self, cached: Option<Box<Cursor>>, access: &Access, id: &str) -> Result<Box<Cursor>> {
        match cached {
            Some(cursor) => Ok(cursor),
            None => self.load(access, id).await,
        }
    }
}
