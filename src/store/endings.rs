//! How dialogues ended, and the hourly counts of that, which the database's triggers keep.

use super::args::{Arg, args};
use super::connection::Row;
use super::{Connection, Result};

/// In milliseconds, as in the triggers.
pub const HOUR: i64 = 3_600_000;

/// What a dialogue's header says of its end. A text is empty where there is nothing to say.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StoredEnding {
    pub name: String,
    pub task: String,
    pub question: String,
    /// A line each.
    pub tasks_done: String,
}

impl Default for StoredEnding {
    fn default() -> Self {
        Self { name: "unknown".into(), task: String::new(), question: String::new(), tasks_done: String::new() }
    }
}

impl StoredEnding {
    pub(super) fn of(row: &Row) -> Result<Self> {
        Ok(Self {
            name: row.get("ending")?,
            task: row.get("task")?,
            question: row.get("question")?,
            tasks_done: row.get("tasks_done")?,
        })
    }

    /// Each of a bot's tasks that the call had, with the name of its own ending.
    pub fn by_task(&self) -> impl Iterator<Item = (&str, &str)> {
        let last = Some((self.task.as_str(), self.name.as_str())).filter(|(task, _)| !task.is_empty());
        self.tasks_done.lines().map(|task| (task, "done")).chain(last)
    }

    /// For the columns `ending, task, question, tasks_done`.
    pub(super) fn columns(&self) -> [Arg<'_>; 4] {
        [&self.name, &self.task, &self.question, &self.tasks_done].map(|text| text.as_str().into())
    }
}

impl Connection {
    /// How many dialogues ended in each way, of those that began in this hour since 1970 or later.
    pub async fn count_endings(&mut self, domain: &str, first_hour: i64) -> Result<Vec<(StoredEnding, i64)>> {
        let sql = "SELECT ending, task, question, tasks_done, CAST(sum(calls) AS BIGINT) AS total FROM ending_counts \
                   WHERE domain = $1 AND hour >= $2 GROUP BY ending, task, question, tasks_done HAVING sum(calls) > 0";
        let rows = self.rows(sql, args![domain, first_hour]).await?;
        rows.iter().map(|row| Ok((StoredEnding::of(row)?, row.get("total")?))).collect()
    }

    /// How many of them have no outcome yet.
    pub async fn count_open(&mut self, domain: &str, first_hour: i64) -> Result<i64> {
        // As a subquery it is a look-up by key, whatever the planner believes of the table.
        let sql = "SELECT count(*) AS open FROM agenda WHERE domain = $1 AND due > 0 \
                   AND (SELECT stored_at FROM dialogues WHERE key = dialogue AND is_made_up = 0) >= $2";
        self.row(sql, args![domain, first_hour * HOUR]).await?.map_or(Ok(0), |row| row.get("open"))
    }

    /// Drops the counts of the hours before this moment whose dialogues are all gone.
    pub(super) async fn forget_ending_counts(&mut self, domain: &str, before: i64) -> Result<()> {
        let sql = format!(
            "DELETE FROM ending_counts WHERE domain = $1 AND hour < $2 AND NOT EXISTS (SELECT 1 FROM dialogues \
             WHERE domain = $1 AND stored_at >= hour * {HOUR} AND stored_at < (hour + 1) * {HOUR})"
        );
        self.run(&sql, args![domain, before / HOUR]).await
    }
}
