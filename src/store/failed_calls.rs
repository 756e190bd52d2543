//! The calls that came close to a record and were not let in. Enough of them lock it for a while.

use super::args::{Arg, args};
use super::{Connection, Result, Store};
use crate::domain::Lockout;

const IS_LIVE: &str = "expires_at > (SELECT now FROM clock)";

/// An event in a dialogue's run.
#[derive(Clone, Copy)]
pub struct Place {
    pub dialogue: i64,
    pub sequence: i64,
}

/// The calls that count against a record, as one call sees them.
#[derive(Default)]
pub struct FailedCalls {
    pub others: i64,
    pub includes_this: bool,
}

impl Connection {
    /// Counts a call once against a mark. Calls to a locked record are not counted, so they do not prolong the lock.
    /// Nor is a turn that follows an event which is no longer the last. A replica that is behind took the caller's words
    /// for the answer to an old question, and its reply is never sent.
    pub async fn note_failed_call(&mut self, after: Place, mark: i64, lockout: Lockout) -> Result<()> {
        let sql = format!(
            "INSERT INTO failed_calls (mark, dialogue, expires_at) SELECT $1, $2, now + $3 FROM clock \
             WHERE (SELECT count(*) FROM failed_calls WHERE mark = $1 AND {IS_LIVE}) < $4 \
             AND NOT EXISTS (SELECT 1 FROM events WHERE dialogue = $2 AND sequence > $5) \
             ON CONFLICT (mark, dialogue) DO UPDATE SET expires_at = excluded.expires_at"
        );
        let (window, most) = (lockout.window.as_millis() as i64, i64::from(lockout.failed_calls));
        self.run(&sql, args![mark, after.dialogue, window, most, after.sequence]).await
    }

    /// The calls that have failed against any of a record's marks.
    pub async fn failed_calls(&mut self, dialogue: i64, marks: &[i64]) -> Result<FailedCalls> {
        let sql = format!(
            "SELECT count(DISTINCT dialogue) FILTER (WHERE dialogue <> $1) AS others, \
             count(*) FILTER (WHERE dialogue = $1) AS own FROM failed_calls WHERE mark = ANY ($2) AND {IS_LIVE}"
        );
        let Some(row) = self.row(&sql, &[dialogue.into(), Arg::List(marks)]).await? else {
            return Ok(FailedCalls::default());
        };
        Ok(FailedCalls { others: row.get("others")?, includes_this: row.get::<i64>("own")? > 0 })
    }

    /// A caller who was misheard at first has not failed. What they tried of other records still counts.
    pub async fn withdraw_failed_call(&mut self, dialogue: i64, marks: &[i64]) -> Result<()> {
        let sql = "DELETE FROM failed_calls WHERE dialogue = $1 AND mark = ANY ($2)";
        self.run(sql, &[dialogue.into(), Arg::List(marks)]).await
    }
}

impl Store {
    pub async fn forget_failed_calls(&self) -> Result<()> {
        let expired = "FROM failed_calls WHERE expires_at <= (SELECT now FROM clock)";
        let has_expired = self.read().await?.row(&format!("SELECT mark {expired} LIMIT 1"), &[]).await?.is_some();
        if has_expired { self.write().await?.run(&format!("DELETE {expired}"), &[]).await } else { Ok(()) }
    }
}
