//! Submitted forms on their way to a webhook. They are stored with their turn, so they survive a restart.

use std::time::Duration;

use super::args::args;
use super::{Link, Result};

pub struct Delivery {
    pub dialogue: i64,
    pub turn: i64,
    pub body: String,
    /// This one included.
    pub attempts: i64,
}

impl Link {
    /// Claims the deliveries that are due. Unless it is settled or put off, each is due again after `term`.
    pub async fn claim_deliveries(&mut self, domain: &str, term: Duration, most: i64) -> Result<Vec<Delivery>> {
        let sql = "UPDATE deliveries SET attempts = attempts + 1, due = (SELECT now FROM clock) + $2 \
                   WHERE due <= (SELECT now FROM clock) AND (dialogue, turn) IN \
                   (SELECT dialogue, turn FROM deliveries WHERE domain = $1 AND due <= (SELECT now FROM clock) ORDER BY due LIMIT $3) \
                   RETURNING dialogue, turn, body, attempts";
        let rows = self.rows(sql, args![domain, term.as_millis() as i64, most]).await?;
        rows.iter()
            .map(|row| {
                Ok(Delivery {
                    dialogue: row.get("dialogue")?,
                    turn: row.get("turn")?,
                    body: row.get("body")?,
                    attempts: row.get("attempts")?,
                })
            })
            .collect()
    }

    pub async fn put_off_delivery(&mut self, delivery: &Delivery, delay: Duration) -> Result<()> {
        let sql = "UPDATE deliveries SET due = (SELECT now FROM clock) + $3 WHERE dialogue = $1 AND turn = $2 AND result IS NULL";
        self.run(sql, args![delivery.dialogue, delivery.turn, delay.as_millis() as i64]).await
    }

    pub async fn settle_delivery(&mut self, delivery: &Delivery, result: &str) -> Result<()> {
        let sql = "UPDATE deliveries SET due = NULL, result = $3 WHERE dialogue = $1 AND turn = $2 AND result IS NULL";
        self.run(sql, args![delivery.dialogue, delivery.turn, result]).await
    }

    pub async fn delivery_result(&mut self, dialogue: i64, turn: u32) -> Result<Option<String>> {
        let row = self
            .row("SELECT result FROM deliveries WHERE dialogue = $1 AND turn = $2", args![dialogue, i64::from(turn)])
            .await?;
        row.map_or(Ok(None), |row| row.get("result"))
    }
}
