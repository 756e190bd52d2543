//! Submitted forms, and the back ends that they go to. A form is stored with its turn, so it survives a restart.

use std::ops::Range;
use std::time::Duration;

use serde::Deserialize;
use serde::de::value::StrDeserializer;

use super::args::{Arg, args};
use super::connection::Row;
use super::{Connection, Result, StoreError};
use crate::domain::FormStatus;

/// The forms that a back end should have and does not. Retention leaves their dialogues alone.
pub(super) const OWED: &str = "status IN ('pending', 'failed')";

/// Which form: the key of its dialogue, and the turn of its `submit`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FormKey {
    pub dialogue: i64,
    pub turn: i64,
}

pub struct FormFilter<'a> {
    pub domain: &'a str,
    pub task: Option<&'a str>,
    pub status: Option<FormStatus>,
    pub submitted: Range<i64>,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub key: FormKey,
    pub domain: String,
    /// Which of a bot's tasks it is for.
    pub task: Option<String>,
    /// What a webhook is sent.
    pub body: String,
    pub status: FormStatus,
    pub result: Option<String>,
    pub note: Option<String>,
    pub attempts: i64,
    pub submitted_at: i64,
    pub back_end: Option<i64>,
    pub is_retried: bool,
    pub is_late: bool,
}

impl Submission {
    pub(super) fn of(row: &Row) -> Result<Self> {
        let status = StrDeserializer::<serde::de::value::Error>::new(row.get("status")?);
        Ok(Self {
            key: FormKey { dialogue: row.get("dialogue")?, turn: row.get("turn")? },
            domain: row.get("domain")?,
            task: row.get("task")?,
            body: row.get("body")?,
            status: FormStatus::deserialize(status).map_err(StoreError::unreadable)?,
            result: row.get("result")?,
            note: row.get("note")?,
            attempts: row.get("attempts")?,
            submitted_at: row.get("submitted_at")?,
            back_end: row.get("back_end")?,
            is_retried: row.get::<i64>("is_retried")? != 0,
            is_late: row.get::<i64>("is_late")? != 0,
        })
    }
}

impl Connection {
    async fn submissions_by(&mut self, sql: &str, args: &[Arg<'_>]) -> Result<Vec<Submission>> {
        self.rows(sql, args).await?.iter().map(Submission::of).collect()
    }

    pub async fn submission(&mut self, key: FormKey) -> Result<Option<Submission>> {
        let sql = "SELECT * FROM submissions WHERE dialogue = $1 AND turn = $2";
        Ok(self.submissions_by(sql, args![key.dialogue, key.turn]).await?.pop())
    }

    pub async fn submissions_of(&mut self, dialogues: &[i64]) -> Result<Vec<Submission>> {
        let sql = "SELECT * FROM submissions WHERE dialogue = ANY ($1) ORDER BY dialogue, turn";
        self.submissions_by(sql, &[Arg::List(dialogues)]).await
    }

    /// A domain's forms that come before `end`, from the newest dialogue back.
    pub async fn list_submissions(
        &mut self,
        filter: &FormFilter<'_>,
        end: FormKey,
        most: i64,
    ) -> Result<Vec<Submission>> {
        let FormFilter { domain, task, status, submitted } = filter;
        // Said outright, so that the small index of owed forms is used.
        let owed = if status.is_some_and(FormStatus::is_owed) { OWED } else { "true" };
        let sql = format!(
            "SELECT * FROM submissions WHERE domain = $1 AND {owed} AND ($2 IS NULL OR status = $2) \
             AND ($6 IS NULL OR task = $6) AND submitted_at >= $7 AND submitted_at < $8 \
             AND (dialogue, turn) < ($3, $4) ORDER BY dialogue DESC, turn DESC LIMIT $5"
        );
        let status = status.map(FormStatus::name);
        let args = args![*domain, status, end.dialogue, end.turn, most, *task, submitted.start, submitted.end];
        self.submissions_by(&sql, args).await
    }

    /// Stores imported forms. Those that are pending go at once to wherever their domain now sends forms.
    pub(super) async fn add_submissions(&mut self, forms: &[&Submission], now: i64) -> Result<()> {
        let rows = forms.iter().map(|form| {
            let due = (form.status == FormStatus::Pending).then_some(now);
            args![
                form.key.dialogue,
                form.key.turn,
                form.domain.as_str(),
                form.task.as_deref(),
                form.body.as_str(),
                form.status.name(),
                form.result.as_deref(),
                form.submitted_at,
                i64::from(form.is_late),
                due
            ]
            .to_vec()
        });
        let into = "submissions (dialogue, turn, domain, task, body, status, result, submitted_at, is_late, due)";
        self.insert(into, &Vec::from_iter(rows), "ON CONFLICT DO NOTHING").await.map(drop)
    }

    pub async fn has_due_submissions(&mut self) -> Result<bool> {
        Ok(self.row("SELECT turn FROM submissions WHERE due <= (SELECT now FROM clock) LIMIT 1", &[]).await?.is_some())
    }

    /// Claims the forms that are due, and counts an attempt. Unless it is settled or put off, each is due again after `term`.
    pub async fn claim_submissions(&mut self, term: Duration, most: i64) -> Result<Vec<Submission>> {
        let sql = "UPDATE submissions SET attempts = attempts + 1, due = (SELECT now FROM clock) + $1 \
                   WHERE due <= (SELECT now FROM clock) AND (dialogue, turn) IN \
                   (SELECT dialogue, turn FROM submissions WHERE due <= (SELECT now FROM clock) ORDER BY due LIMIT $2) \
                   RETURNING *";
        self.submissions_by(sql, args![term.as_millis() as i64, most]).await
    }

    pub async fn put_off_submission(&mut self, key: FormKey, delay: Duration, note: Option<&str>) -> Result<()> {
        let sql = "UPDATE submissions SET due = (SELECT now FROM clock) + $3, note = coalesce($4, note) \
                   WHERE dialogue = $1 AND turn = $2 AND status = 'pending'";
        self.run(sql, args![key.dialogue, key.turn, delay.as_millis() as i64, note]).await
    }

    /// Gives an owed form its last status, and returns it, unless it had one already.
    pub async fn settle_submission(
        &mut self,
        key: FormKey,
        status: FormStatus,
        result: Option<&str>,
        note: Option<&str>,
    ) -> Result<Option<Submission>> {
        let sql = format!(
            "UPDATE submissions SET due = NULL, status = $3, result = $4, note = $5 \
             WHERE dialogue = $1 AND turn = $2 AND {OWED} RETURNING *"
        );
        Ok(self.submissions_by(&sql, args![key.dialogue, key.turn, status.name(), result, note]).await?.pop())
    }

    /// Notes that the caller has stopped waiting, unless the answer has just come.
    pub async fn mark_late(&mut self, key: FormKey) -> Result<bool> {
        let sql =
            format!("UPDATE submissions SET is_late = 1 WHERE dialogue = $1 AND turn = $2 AND {OWED} RETURNING turn");
        Ok(self.row(&sql, args![key.dialogue, key.turn]).await?.is_some())
    }

    /// Makes a form due now, with all of its attempts before it, unless a back end has answered it with a yes or a no.
    pub async fn retry_submission(&mut self, key: FormKey) -> Result<Option<Submission>> {
        let sql = "UPDATE submissions SET status = 'pending', result = NULL, attempts = 0, is_retried = 1, \
                   due = (SELECT now FROM clock) \
                   WHERE dialogue = $1 AND turn = $2 AND status NOT IN ('accepted', 'rejected') RETURNING *";
        Ok(self.submissions_by(sql, args![key.dialogue, key.turn]).await?.pop())
    }

    /// For each domain, the forms that have failed, or have been pending for longer than `age`.
    pub async fn count_stuck(&mut self, age: Duration) -> Result<Vec<(String, i64)>> {
        let sql = format!(
            "SELECT domain, count(*) AS stuck FROM submissions \
             WHERE {OWED} AND (status = 'failed' OR submitted_at < (SELECT now FROM clock) - $1) GROUP BY domain"
        );
        let rows = self.rows(&sql, args![age.as_millis() as i64]).await?;
        rows.iter().map(|row| Ok((row.get("domain")?, row.get("stuck")?))).collect()
    }

    pub async fn add_back_end(&mut self, id: i64, settings: &str) -> Result<()> {
        self.run("INSERT INTO back_ends (id, settings) VALUES ($1, $2) ON CONFLICT DO NOTHING", args![id, settings])
            .await
    }

    pub async fn back_end(&mut self, id: i64) -> Result<Option<String>> {
        self.row("SELECT settings FROM back_ends WHERE id = $1", args![id])
            .await?
            .map(|row| row.get("settings"))
            .transpose()
    }
}
