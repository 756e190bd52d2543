//! Forgetting: on request, and by age.

use std::time::Duration;

use super::args::{Arg, args};
use super::connection::integers;
use super::submissions::OWED;
use super::{Connection, Result, Store};

/// Rows deleted in one transaction, so that no lock is held for long.
const BATCH: i64 = 500;

impl Connection {
    /// Erases all that callers said in these dialogues. Call it inside a transaction.
    pub async fn erase(&mut self, dialogues: &[i64]) -> Result<()> {
        let listed = "= ANY ($1)";
        // The header goes first and alone: that waits for any batch which is appending, so the rest sees its rows.
        for statement in [
            format!("DELETE FROM dialogues WHERE key {listed}"),
            format!("DELETE FROM submissions WHERE dialogue {listed}"),
            format!("DELETE FROM agenda WHERE dialogue {listed} AND due > 0"),
            // A learner that read the dialogue before now must read it again, or it would leave the events behind.
            format!("UPDATE agenda SET sequence = sequence + 1 WHERE dialogue {listed}"),
            format!(
                "DELETE FROM events WHERE dialogue {listed} AND NOT EXISTS (SELECT 1 FROM agenda WHERE agenda.dialogue = events.dialogue)"
            ),
            // A finished dialogue keeps its features until the learner has had them.
            format!(
                "UPDATE events SET request = NULL, input = NULL, reply = NULL, head = NULL WHERE dialogue {listed}"
            ),
        ] {
            self.run(&statement, &[Arg::List(dialogues)]).await?;
        }
        Ok(())
    }
}

impl Store {
    /// The domains that have stored anything, whether or not they are still served.
    pub async fn domain_names(&self) -> Result<Vec<String>> {
        self.read()
            .await?
            .rows("SELECT name FROM domains ORDER BY name", &[])
            .await?
            .iter()
            .map(|row| row.get("name"))
            .collect()
    }

    /// Deletes a batch of what is past keeping, and says whether there may be more.
    pub async fn forget_old(&self, domain: &str, keep_dialogues: Duration, keep_episodes: Duration) -> Result<bool> {
        let mut connection = self.read().await?;
        let now = connection.now().await?;
        let before = |age: Duration| now.saturating_sub(age.as_millis().try_into().unwrap_or(i64::MAX));
        let sql = &format!(
            "SELECT key FROM dialogues WHERE domain = $1 AND stored_at < $2 \
             AND NOT EXISTS (SELECT 1 FROM submissions WHERE dialogue = key AND {OWED}) ORDER BY stored_at LIMIT $3"
        );
        let dialogues: Vec<i64> =
            integers(&connection.rows(sql, args![domain, before(keep_dialogues), BATCH]).await?, "key")?;
        let sql = "SELECT number FROM (SELECT number, kept_at FROM episodes WHERE domain = $1 ORDER BY number LIMIT $3) AS oldest WHERE kept_at < $2";
        let episodes: Vec<i64> =
            integers(&connection.rows(sql, args![domain, before(keep_episodes), BATCH]).await?, "number")?;
        let sql = "SELECT at FROM audit WHERE domain = $1 AND at < $2 LIMIT 1";
        let has_old_audit = connection.row(sql, args![domain, before(keep_episodes)]).await?.is_some();
        drop(connection);
        if dialogues.is_empty() && episodes.is_empty() && !has_old_audit {
            return Ok(false);
        }
        let mut transaction = self.begin().await?;
        transaction.erase(&dialogues).await?;
        transaction
            .run("DELETE FROM episodes WHERE domain = $1 AND number = ANY ($2)", &[domain.into(), Arg::List(&episodes)])
            .await?;
        transaction
            .run("DELETE FROM audit WHERE domain = $1 AND at < $2", args![domain, before(keep_episodes)])
            .await?;
        transaction.commit().await?;
        self.write().await?.forget_ending_counts(domain, before(keep_dialogues)).await?;
        self.flush_log().await.map(|()| true)
    }
}
