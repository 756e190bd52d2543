//! Queries for looking back over stored dialogues. Each reads a bounded number of rows, however many there are.

use std::ops::RangeInclusive;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::args::{Arg, args};
use super::connection::Row;
use super::policy_state::timestamp;
use super::shorthand::expand;
use super::{Connection, Result, StoredEnding, StoredEpisode};

/// The most rows that one search looks through.
const REACH: i64 = 10_000;

/// A place in the order in which dialogues were stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub stored_at: i64,
    pub key: i64,
}

impl Place {
    fn of(row: &Row) -> Result<Self> {
        Ok(Self { stored_at: row.get("stored_at")?, key: row.get("key")? })
    }
}

pub struct DialogueFilter<'a> {
    pub since: i64,
    pub before: Place,
    /// An outcome's name, or `open` for none.
    pub outcome: Option<&'a str>,
    pub policies: RangeInclusive<i64>,
    /// With a `task`, it is that task's ending, and otherwise the whole call's.
    pub ending: Option<&'a str>,
    pub task: Option<&'a str>,
    pub question: Option<&'a str>,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ListedDialogue")]
pub struct Listed {
    pub id: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub started_at: Timestamp,
    /// The version that gave the greeting.
    pub policy: i64,
    #[schemars(extend("enum" = ["success", "failure", "reward", "unknown", null]))]
    pub outcome: Option<String>,
    /// How it ended. Null until it has an outcome.
    pub ending: Option<String>,
    /// The bot's task that it ended in.
    pub task: Option<String>,
    /// The question at which the caller left, such as `request:date`.
    pub question: Option<String>,
    pub turns: i64,
    /// The caller's first turn.
    #[schemars(extend("type" = ["object", "null"]))]
    pub opening: Option<Value>,
}

impl Listed {
    fn of(row: &Row) -> Result<Self> {
        let outcome: Option<String> = row.get("outcome")?;
        let StoredEnding { name, task, question, .. } = StoredEnding::of(row)?;
        let known = |text: String| Some(text).filter(|text| outcome.is_some() && !text.is_empty());
        Ok(Self {
            ending: known(name),
            task: known(task),
            question: known(question),
            id: row.get("id")?,
            started_at: timestamp(row, "started_at")?,
            policy: row.get("policy")?,
            outcome,
            turns: row.get::<Option<i64>>("turns")?.unwrap_or(0),
            opening: row.get::<Option<&str>>("opening")?.and_then(|input| serde_json::from_str(&expand(input)).ok()),
        })
    }
}

/// A turn whose words were not understood, or only guessed at.
pub struct MissedTurn {
    pub dialogue: String,
    pub turn: i64,
    pub at: Timestamp,
    pub input: String,
    /// The dialogue after the turn.
    pub head: Vec<u8>,
    pub head_before: Option<Vec<u8>>,
    /// If the caller has spoken again.
    pub next_input: Option<String>,
}

/// An episode without its steps.
pub struct Score {
    pub number: i64,
    pub at: Timestamp,
    pub policy: i64,
    pub is_live: bool,
    pub bonus: Option<f64>,
    pub turns: i64,
}

const NEWEST_FIRST: &str = "ORDER BY stored_at DESC, key DESC";

impl Connection {
    /// Up to `most` dialogues, newest first, and the place to go on from unless there are no more.
    /// A page may be short and still have a sequel: few of the dialogues within reach may match.
    pub async fn search_dialogues(
        &mut self,
        domain: &str,
        filter: &DialogueFilter<'_>,
        most: usize,
    ) -> Result<(Vec<Listed>, Option<Place>)> {
        let DialogueFilter { since, before, outcome, policies, ending, task, question } = filter;
        let ended_so = "($9 IS NULL OR $9 = CASE WHEN outcome IS NULL THEN 'open' ELSE ending END) \
            AND ($10 IS NULL OR task = $10) AND ($11 IS NULL OR question = $11)";
        // The databases share no function that finds one text in another.
        let did_task_before = "coalesce($9, 'done') = 'done' AND $11 IS NULL \
            AND replace('\n' || tasks_done || '\n', '\n' || $10 || '\n', '') <> '\n' || tasks_done || '\n'";
        let bounded =
            "FROM dialogues WHERE domain = $1 AND stored_at <= $3 AND (stored_at < $3 OR key < $4) AND stored_at >=";
        // The index gives this without a sort. However the rest is planned, it then has few rows to sort.
        let floor = format!("SELECT stored_at {bounded} $2 ORDER BY stored_at DESC LIMIT 1 OFFSET {}", REACH - 1);
        let in_range = format!("SELECT * {bounded} coalesce(({floor}), $2) {NEWEST_FIRST}");
        let range = args![domain, *since, before.stored_at, before.key];
        let sql = format!(
            "SELECT *, (SELECT turn FROM events WHERE dialogue = page.key ORDER BY sequence DESC LIMIT 1) AS turns, \
                (SELECT coalesce(input, request) FROM events WHERE dialogue = page.key AND kind IN (1, 2) \
                    ORDER BY sequence LIMIT 1) AS opening \
             FROM (SELECT * FROM ({in_range} LIMIT {REACH}) AS reached \
                WHERE ($5 IS NULL OR coalesce(outcome, 'open') = $5) AND policy BETWEEN $6 AND $7 AND is_made_up = 0 \
                AND ({ended_so} OR {did_task_before}) {NEWEST_FIRST} LIMIT $8) AS page {NEWEST_FIRST}"
        );
        let wanted = args![*outcome, *policies.start(), *policies.end(), most as i64 + 1, *ending, *task, *question];
        let mut rows = self.rows(&sql, &[&range[..], wanted].concat()).await?;
        let next = if rows.len() > most {
            rows.truncate(most);
            rows.last().map(Place::of)
        } else {
            self.row(&format!("{in_range} LIMIT 1 OFFSET {}", REACH - 1), range).await?.as_ref().map(Place::of)
        };
        Ok((rows.iter().map(Listed::of).collect::<Result<_>>()?, next.transpose()?))
    }

    /// This domain's share of the latest missed turns, newest first.
    pub async fn missed_turns(&mut self, domain: &str, most: i64) -> Result<Vec<MissedTurn>> {
        // As subqueries they are look-ups by key, whatever the planner believes of the table.
        let neighbour = |column: &str, side: &str, order: &str| {
            format!(
                "(SELECT {column} FROM events WHERE events.dialogue = own.dialogue \
                    AND events.sequence {side} own.sequence AND kind <= 2 ORDER BY events.sequence {order} LIMIT 1)"
            )
        };
        let before = neighbour("events.head", "<", "DESC");
        let next = neighbour("coalesce(events.input, request)", ">", "ASC");
        let sql = format!(
            "SELECT id, turn, at, input, head, {before} AS head_before, {next} AS next_input \
             FROM (SELECT id, missed.* \
                FROM (SELECT dialogue, sequence, turn, at, head, coalesce(input, request) AS input FROM events \
                    WHERE kind = 2 ORDER BY at DESC LIMIT {REACH}) AS missed \
                CROSS JOIN dialogues WHERE key = dialogue AND domain = $1 AND input IS NOT NULL \
                ORDER BY at DESC, turn DESC LIMIT $2) AS own \
             ORDER BY at DESC, turn DESC"
        );
        let missed = |row: &Row| {
            Ok(MissedTurn {
                head_before: row.get("head_before")?,
                next_input: row.get::<Option<&str>>("next_input")?.map(expand),
                dialogue: row.get("id")?,
                turn: row.get("turn")?,
                at: timestamp(row, "at")?,
                input: expand(row.get("input")?),
                head: row.get("head")?,
            })
        };
        self.rows(&sql, args![domain, most]).await?.iter().map(missed).collect()
    }

    /// The episodes with these numbers, in order.
    pub async fn scores(&mut self, domain: &str, numbers: &[i64]) -> Result<Vec<Score>> {
        let sql = "SELECT number, at, policy, is_live, bonus, turns FROM episodes \
                   WHERE domain = $1 AND number = ANY ($2)";
        let score = |row: &Row| {
            Ok(Score {
                number: row.get("number")?,
                at: timestamp(row, "at")?,
                policy: row.get("policy")?,
                is_live: row.get::<i64>("is_live")? != 0,
                bonus: row.get("bonus")?,
                turns: row.get("turns")?,
            })
        };
        let rows = self.rows(sql, &[domain.into(), Arg::List(numbers)]).await?;
        let mut scores = rows.iter().map(score).collect::<Result<Vec<_>>>()?;
        // With an ORDER BY, Postgres may walk all of the domain's episodes.
        scores.sort_unstable_by_key(|score| score.number);
        Ok(scores)
    }

    /// Those of these episodes that were made with `features`.
    pub async fn episodes_among(
        &mut self,
        domain: &str,
        features: &str,
        numbers: &[i64],
    ) -> Result<Vec<StoredEpisode>> {
        let sql = "SELECT * FROM episodes WHERE domain = $1 AND features = $2 AND number = ANY ($3)";
        self.rows(sql, &[domain.into(), features.into(), Arg::List(numbers)])
            .await?
            .iter()
            .map(StoredEpisode::of)
            .collect()
    }
}
