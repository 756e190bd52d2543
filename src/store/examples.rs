//! Sentences taught while running, and how the dialogues that used them went.

use schemars::JsonSchema;
use serde::Serialize;

use super::args::{Arg, args};
use super::connection::integers;
use super::{Connection, Result};

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Example")]
pub struct StoredExample {
    pub id: i64,
    pub text: String,
    pub act: String,
    pub successes: i64,
    pub failures: i64,
}

impl Connection {
    pub async fn examples(&mut self, domain: &str) -> Result<Vec<StoredExample>> {
        let rows = self.rows("SELECT * FROM examples WHERE domain = $1 ORDER BY sentence", args![domain]).await?;
        rows.iter()
            .map(|row| {
                Ok(StoredExample {
                    id: row.get("id")?,
                    text: row.get("sentence")?,
                    act: row.get("act")?,
                    successes: row.get("successes")?,
                    failures: row.get("failures")?,
                })
            })
            .collect()
    }

    pub async fn count_examples(&mut self, domain: &str) -> Result<i64> {
        let sql = "SELECT count(*) AS taught FROM examples WHERE domain = $1";
        self.row(sql, args![domain]).await?.map_or(Ok(0), |row| row.get("taught"))
    }

    /// Teaching a sentence again starts its record afresh.
    pub async fn put_example(&mut self, domain: &str, example: &StoredExample) -> Result<()> {
        let sql = "INSERT INTO examples (domain, id, sentence, act) VALUES ($1, $2, $3, $4) \
                   ON CONFLICT (domain, id) DO UPDATE SET sentence = $3, act = $4, successes = 0, failures = 0";
        self.run(sql, args![domain, example.id, example.text.as_str(), example.act.as_str()]).await
    }

    pub async fn remove_example(&mut self, domain: &str, id: i64) -> Result<bool> {
        Ok(self
            .row("DELETE FROM examples WHERE domain = $1 AND id = $2 RETURNING id", args![domain, id])
            .await?
            .is_some())
    }

    pub async fn dismiss_suggestion(&mut self, domain: &str, id: i64) -> Result<()> {
        let sql = "INSERT INTO dismissed_suggestions (domain, id) VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.run(sql, args![domain, id]).await
    }

    pub async fn dismissed_among(&mut self, domain: &str, ids: &[i64]) -> Result<Vec<i64>> {
        let sql = "SELECT id FROM dismissed_suggestions WHERE domain = $1 AND id = ANY ($2)";
        integers(&self.rows(sql, &[domain.into(), Arg::List(ids)]).await?, "id")
    }

    pub async fn credit_example(&mut self, domain: &str, id: i64, successes: i64, failures: i64) -> Result<()> {
        let sql =
            "UPDATE examples SET successes = successes + $3, failures = failures + $4 WHERE domain = $1 AND id = $2";
        self.run(sql, args![domain, id, successes, failures]).await
    }
}
