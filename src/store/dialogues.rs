//! Reading a dialogue's run of events, and its deadline.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::args::{Arg, args};
use super::connection::Row;
use super::shorthand::{expand, expand_reply};
use super::{Connection, Result, StoreError};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EventKind {
    Start = 0,
    Turn = 1,
    /// A turn whose words were not understood.
    MissedTurn = 2,
    Expiry = 3,
    Outcome = 4,
    /// The place of a turn that was never spoken. It holds only the dialogue as it stood before that turn.
    TakenBack = 5,
}

impl EventKind {
    pub(super) fn of(row: &Row) -> Result<Self> {
        let code: i64 = row.get("kind")?;
        let kinds = [Self::Start, Self::Turn, Self::MissedTurn, Self::Expiry, Self::Outcome, Self::TakenBack];
        kinds
            .into_iter()
            .find(|&kind| kind as i64 == code)
            .ok_or_else(|| StoreError::Unreadable(format!("event kind {code}")))
    }

    pub fn has_reply(self) -> bool {
        matches!(self, Self::Start | Self::Turn | Self::MissedTurn)
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub kind: EventKind,
    pub turn: i64,
    pub at: i64,
    /// What the client sent. A retry must match it.
    pub request: Option<String>,
    /// What the turn was run on, where that is not its request.
    pub input: Option<String>,
    pub reply: Option<String>,
    /// The dialogue as it stood after the event.
    pub head: Vec<u8>,
    /// What the event leaves for the learner.
    pub lesson: Option<Vec<u8>>,
}

impl Event {
    /// What the event was run on.
    pub fn real_input(&self) -> Option<&str> {
        self.input.as_deref().or(self.request.as_deref())
    }
    /// An event of the dialogue with this id.
    pub(super) fn of(row: &Row, id: &str) -> Result<Self> {
        let text = |column| row.get::<Option<&str>>(column);
        Ok(Self {
            kind: EventKind::of(row)?,
            turn: row.get("turn")?,
            at: row.get("at")?,
            request: text("request")?.map(expand),
            input: text("input")?.map(expand),
            reply: text("reply")?.map(|reply| expand_reply(reply, id)),
            head: row.get::<Option<_>>("head")?.unwrap_or_default(),
            lesson: row.get("lesson")?,
        })
    }
}

/// The end of a dialogue's run.
pub struct Latest {
    pub key: i64,
    pub id: String,
    pub domain: String,
    pub sequence: i64,
    pub head: Vec<u8>,
    /// When that event was stored, and how long ago that is, in milliseconds.
    pub at: i64,
    pub age: i64,
}

const LATEST: &str = "
    SELECT key, id, dialogues.domain, events.sequence, head, at, (SELECT now FROM clock) - at AS age
    FROM dialogues JOIN events ON events.dialogue = key
        AND events.sequence = (SELECT max(sequence) FROM events WHERE dialogue = key)";

impl Latest {
    fn of(row: &Row) -> Result<Self> {
        Ok(Self {
            key: row.get("key")?,
            id: row.get("id")?,
            domain: row.get("domain")?,
            sequence: row.get("sequence")?,
            head: row.get("head")?,
            at: row.get("at")?,
            age: row.get("age")?,
        })
    }
}

impl Connection {
    /// Each of these dialogues as it last stood, unless it is erased.
    pub async fn last_heads(&mut self, dialogues: &[i64]) -> Result<Vec<(i64, Vec<u8>)>> {
        let sql = "SELECT key, head FROM dialogues JOIN events ON events.dialogue = key \
                   AND events.sequence = (SELECT max(sequence) FROM events WHERE dialogue = key) \
                   WHERE key = ANY ($1) AND head IS NOT NULL";
        let rows = self.rows(sql, &[super::args::Arg::List(dialogues)]).await?;
        rows.iter().map(|row| Ok((row.get("key")?, row.get("head")?))).collect()
    }
    pub async fn latest(&mut self, id: &str) -> Result<Option<Latest>> {
        self.row(&format!("{LATEST} WHERE id = $1"), args![id]).await?.as_ref().map(Latest::of).transpose()
    }

    /// The same for the last of a domain's dialogues with ids in a range. Past the length of the range's
    /// start, ids are ordered as numbers are.
    pub async fn latest_among(&mut self, domain: &str, ids: Range<&str>) -> Result<Option<Latest>> {
        // The concatenation keeps the planner on the index of ids.
        let last = "SELECT key FROM dialogues WHERE id >= $2 AND id < $3 AND domain || '' = $1 \
            ORDER BY substr(id, 1, length($2)) DESC, length(id) DESC, id DESC LIMIT 1";
        let row = self.row(&format!("{LATEST} WHERE key = ({last})"), args![domain, ids.start, ids.end]).await?;
        row.as_ref().map(Latest::of).transpose()
    }

    /// The dialogue as it stood after one of its events, unless it is erased.
    pub async fn head_at(&mut self, dialogue: i64, sequence: i64) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT head FROM events WHERE dialogue = $1 AND sequence = $2 AND head IS NOT NULL";
        self.row(sql, args![dialogue, sequence]).await?.map(|row| row.get("head")).transpose()
    }

    /// The request and reply of one turn.
    pub async fn exchange(&mut self, dialogue: i64, turn: u32) -> Result<Option<(String, String)>> {
        let sql = "SELECT id, request, reply FROM events JOIN dialogues ON key = dialogue \
                   WHERE dialogue = $1 AND sequence >= $2 AND turn = $2 AND kind <= 2 \
                   AND reply IS NOT NULL ORDER BY sequence LIMIT 1";
        self.row(sql, args![dialogue, i64::from(turn)])
            .await?
            .map(|row| Ok((expand(row.get("request")?), expand_reply(row.get("reply")?, row.get("id")?))))
            .transpose()
    }

    pub async fn events(&mut self, dialogue: i64) -> Result<Vec<Event>> {
        let sql =
            "SELECT id, events.* FROM events JOIN dialogues ON key = dialogue WHERE dialogue = $1 ORDER BY sequence";
        self.rows(sql, args![dialogue]).await?.iter().map(|row| Event::of(row, row.get("id")?)).collect()
    }

    /// Dialogues whose deadline has passed, though they may have moved on since it was set.
    pub async fn overdue(&mut self, domain: &str, most: i64) -> Result<Vec<Latest>> {
        let due = "SELECT dialogue FROM agenda WHERE domain = $1 AND due > 0 AND due <= (SELECT now FROM clock) ORDER BY due LIMIT $2";
        self.rows(&format!("{LATEST} WHERE key IN ({due})"), args![domain, most])
            .await?
            .iter()
            .map(Latest::of)
            .collect()
    }

    /// Sets deadlines to `delay` milliseconds after each dialogue's last event, unless a later event has just set them.
    pub async fn postpone(&mut self, dialogues: &[i64], delay: i64) -> Result<()> {
        let sql = "UPDATE agenda SET due = $2 + (SELECT at FROM events WHERE dialogue = agenda.dialogue ORDER BY sequence DESC LIMIT 1) \
                   WHERE dialogue = ANY ($1) AND due > 0 AND due <= (SELECT now FROM clock)";
        self.run(sql, &[Arg::List(dialogues), delay.into()]).await
    }

    /// How many dialogues have no outcome yet, and how many wait for the learner.
    pub async fn backlog(&mut self, domain: &str) -> Result<(i64, i64)> {
        let sql = "SELECT count(*) FILTER (WHERE due > 0) AS open, count(*) FILTER (WHERE due = 0) AS waiting FROM agenda WHERE domain = $1";
        self.row(sql, args![domain]).await?.map_or(Ok((0, 0)), |row| Ok((row.get("open")?, row.get("waiting")?)))
    }
}
