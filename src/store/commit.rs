//! Commits many dialogues' next events at once. One row's conflict does not fail the others.

use std::sync::Arc;
use std::time::Duration;

use super::link::{Arg, args, integers};
use super::{EventKind, Link, Pools, Result, Store};

/// What a dialogue's first event brings with it.
pub struct Header {
    pub id: String,
    pub policy: i64,
}

/// When a dialogue next needs looking at.
#[derive(Clone, Copy)]
pub enum Due {
    /// It is finished, and waits for the learner.
    Now,
    In(Duration),
}

/// One event for the end of a dialogue's run. It is lost if its place is taken, or the dialogue is erased.
pub struct Append {
    pub dialogue: i64,
    pub domain: Arc<str>,
    pub sequence: i64,
    pub kind: EventKind,
    pub turn: u32,
    pub request: Option<String>,
    pub reply: Option<String>,
    pub head: Vec<u8>,
    pub lesson: Option<Vec<u8>>,
    pub header: Option<Header>,
    /// Most turns leave this alone: the old deadline finds that the dialogue has moved on.
    pub due: Option<Due>,
    pub outcome: Option<&'static str>,
    /// A form for the domain's webhook.
    pub delivery: Option<String>,
}

impl Append {
    /// Milliseconds until it is due, or 0 for the learner's queue.
    fn delay(&self) -> Option<i64> {
        self.due.map(|due| match due {
            Due::Now => 0,
            Due::In(delay) => (delay.as_millis() as i64).max(1),
        })
    }

    fn event(&self) -> [Arg<'_>; 8] {
        *args![
            self.dialogue,
            self.sequence,
            self.kind as i64,
            i64::from(self.turn),
            self.request.as_deref(),
            self.reply.as_deref(),
            &self.head[..],
            self.lesson.as_deref()
        ]
    }
}

/// The row lock makes an erasure wait for this batch, or this batch see the erasure.
const POSTGRES: &str = "
    WITH batch AS (
        SELECT *, (SELECT now FROM clock) AS now
        FROM unnest($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14) AS batch
            (dialogue, sequence, kind, turn, request, reply, head, lesson, domain, id, policy, delay, outcome, delivery)
    ), opened AS (
        INSERT INTO dialogues (key, id, domain, policy, started_at, stored_at)
        SELECT dialogue, id, domain, policy, now, now FROM batch WHERE id IS NOT NULL
        ON CONFLICT DO NOTHING RETURNING key
    ), written AS (
        INSERT INTO events (dialogue, sequence, kind, turn, request, reply, head, lesson, at)
        SELECT dialogue, sequence, kind, turn, request, reply, head, lesson, now FROM batch
        WHERE CASE WHEN id IS NULL THEN EXISTS (SELECT FROM dialogues WHERE key = dialogue FOR KEY SHARE)
                   ELSE dialogue = ANY (ARRAY(SELECT key FROM opened)) END
        ON CONFLICT DO NOTHING RETURNING dialogue
    ), notable AS (
        SELECT dialogue, sequence, turn, domain, delay, outcome, delivery, now FROM batch
        WHERE (delay IS NOT NULL OR delivery IS NOT NULL) AND dialogue = ANY (ARRAY(SELECT dialogue FROM written))
    ), scheduled AS (
        INSERT INTO agenda (dialogue, domain, sequence, due)
        SELECT dialogue, domain, sequence, CASE delay WHEN 0 THEN 0 ELSE now + delay END FROM notable WHERE delay IS NOT NULL
        ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due
    ), judged AS (
        UPDATE dialogues SET outcome = notable.outcome FROM notable WHERE key = dialogue AND notable.outcome IS NOT NULL
    ), posted AS (
        INSERT INTO deliveries (dialogue, turn, domain, body, due)
        SELECT dialogue, turn, domain, delivery, now FROM notable WHERE delivery IS NOT NULL
    )
    SELECT ARRAY(SELECT dialogue FROM written) AS written";

impl Store {
    /// Commits a batch that is sorted by dialogue, with one event for each, and returns the dialogues that were written.
    /// After an error, the batch may or may not be committed.
    pub async fn append(&self, batch: &[Append]) -> Result<Vec<i64>> {
        if let Pools::Sqlite { .. } = self.pools {
            let mut transaction = self.begin().await?;
            let written = step_by_step(&mut transaction, batch).await?;
            return transaction.commit().await.map(|()| written);
        }
        let rows: Vec<Vec<Arg<'_>>> = batch
            .iter()
            .map(|append| {
                let (id, policy) = append.header.as_ref().map(|header| (header.id.as_str(), header.policy)).unzip();
                [
                    &append.event()[..],
                    args![&*append.domain, id, policy, append.delay(), append.outcome, append.delivery.as_deref()],
                ]
                .concat()
            })
            .collect();
        match self.write().await?.by_column(POSTGRES, &rows).await?.pop() {
            Some(super::link::Row::Postgres(row)) => Ok(sqlx::Row::try_get(&row, "written")?),
            _ => Ok(Vec::new()),
        }
    }
}

/// The same, inside SQLite's one write transaction.
async fn step_by_step(link: &mut Link, batch: &[Append]) -> Result<Vec<i64>> {
    let now = link.now().await?;
    let headers = batch.iter().filter_map(|append| {
        append
            .header
            .as_ref()
            .map(|header| args![append.dialogue, header.id.as_str(), &*append.domain, header.policy, now, now].to_vec())
    });
    link.insert(
        "dialogues (key, id, domain, policy, started_at, stored_at)",
        &headers.collect::<Vec<_>>(),
        "ON CONFLICT DO NOTHING",
    )
    .await?;
    let keys: Vec<i64> = batch.iter().map(|append| append.dialogue).collect();
    let known = integers(
        &link.rows("SELECT key FROM dialogues WHERE key IN (SELECT unnest($1))", &[Arg::List(&keys)]).await?,
        "key",
    )?;

    let events: Vec<_> = batch
        .iter()
        .filter(|append| known.contains(&append.dialogue))
        .map(|append| [&append.event()[..], args![now]].concat())
        .collect();
    let into = "events (dialogue, sequence, kind, turn, request, reply, head, lesson, at)";
    let written =
        integers(&link.insert(into, &events, "ON CONFLICT DO NOTHING RETURNING dialogue").await?, "dialogue")?;

    let mut agenda = Vec::new();
    for append in batch.iter().filter(|append| written.contains(&append.dialogue)) {
        if let Some(delay) = append.delay() {
            agenda.push(
                args![append.dialogue, &*append.domain, append.sequence, if delay == 0 { 0 } else { now + delay }]
                    .to_vec(),
            );
        }
        if let Some(outcome) = append.outcome {
            link.run("UPDATE dialogues SET outcome = $2 WHERE key = $1", args![append.dialogue, outcome]).await?;
        }
        if let Some(body) = append.delivery.as_deref() {
            let row = args![append.dialogue, i64::from(append.turn), &*append.domain, body, now].to_vec();
            link.insert("deliveries (dialogue, turn, domain, body, due)", &[row], "").await?;
        }
    }
    let replace = "ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due";
    link.insert("agenda (dialogue, domain, sequence, due)", &agenda, replace).await?;
    Ok(written)
}
