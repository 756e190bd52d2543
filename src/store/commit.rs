//! Commits many dialogues' next events at once. One row's conflict does not fail the others.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::args::{Arg, args};
use super::link::{Row, integers};
use super::open::TRUSTED_FOR;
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

    /// The statement's parameters, of which the first [`EVENT_COLUMNS`] are the event's own.
    fn row(&self) -> [Arg<'_>; 14] {
        let (id, policy) = self.header.as_ref().map(|header| (header.id.as_str(), header.policy)).unzip();
        *args![
            self.dialogue,
            self.sequence,
            self.kind as i64,
            i64::from(self.turn),
            self.request.as_deref(),
            self.reply.as_deref(),
            &self.head[..],
            self.lesson.as_deref(),
            &*self.domain,
            id,
            policy,
            self.delay(),
            self.outcome,
            self.delivery.as_deref()
        ]
    }
}

const EVENT_COLUMNS: usize = 8;

/// The row lock makes an erasure wait for this batch, or this batch see the erasure. In a select list,
/// arrays are unnested side by side without being copied first.
const WRITTEN: &str = "written AS (
    INSERT INTO events (dialogue, sequence, kind, turn, request, reply, head, lesson, at)
    SELECT *, (SELECT now FROM clock) FROM (
        SELECT unnest($1) AS dialogue, unnest($2) AS sequence, unnest($3), unnest($4), unnest($5), unnest($6), unnest($7), unnest($8)
    ) AS batch
    WHERE CASE sequence WHEN 0 THEN dialogue = ANY (ARRAY(SELECT key FROM opened))
        ELSE EXISTS (SELECT FROM dialogues WHERE key = dialogue FOR KEY SHARE) END
    ON CONFLICT DO NOTHING RETURNING dialogue)";
/// In order, so that two batches with the same ids do not each wait for the other.
const OPENED: &str = "opened AS (
    INSERT INTO dialogues (key, domain, id, policy, started_at, stored_at)
    SELECT *, (SELECT now FROM clock), (SELECT now FROM clock)
    FROM (SELECT unnest($1), unnest($9), unnest($10) AS id, unnest($11)) AS batch
    WHERE id IS NOT NULL ORDER BY id COLLATE \"C\"
    ON CONFLICT DO NOTHING RETURNING key)";
const NONE_OPENED: &str = "opened AS (SELECT 0::BIGINT AS key WHERE false)";
const NOTABLE: &str = "notable AS (
    SELECT *, (SELECT now FROM clock) FROM (
        SELECT unnest($1) AS dialogue, unnest($2) AS sequence, unnest($4) AS turn, unnest($9) AS domain,
            unnest($12) AS delay, unnest($13) AS outcome, unnest($14) AS delivery
    ) AS batch
    WHERE (delay IS NOT NULL OR delivery IS NOT NULL) AND dialogue = ANY (ARRAY(SELECT dialogue FROM written)))";
const SCHEDULED: &str = "scheduled AS (
    INSERT INTO agenda (dialogue, domain, sequence, due)
    SELECT dialogue, domain, sequence, CASE delay WHEN 0 THEN 0 ELSE now + delay END FROM notable WHERE delay IS NOT NULL
    ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due)";
const JUDGED: &str = "judged AS (
    UPDATE dialogues SET outcome = notable.outcome FROM notable WHERE key = dialogue AND notable.outcome IS NOT NULL)";
const POSTED: &str = "posted AS (
    INSERT INTO deliveries (dialogue, turn, domain, body, due)
    SELECT dialogue, turn, domain, delivery, now FROM notable WHERE delivery IS NOT NULL)";

/// One Postgres statement, with only the parts that the batch needs: setting a part up costs more than a row does.
fn statement(batch: &[Append]) -> String {
    let needed = |part, needs: fn(&Append) -> bool| batch.iter().any(needs).then_some(part);
    let parts = [
        needed(OPENED, |append| append.header.is_some()).or(Some(NONE_OPENED)),
        Some(WRITTEN),
        Some(NOTABLE),
        needed(SCHEDULED, |append| append.due.is_some()),
        needed(JUDGED, |append| append.outcome.is_some()),
        needed(POSTED, |append| append.delivery.is_some()),
    ];
    format!(
        "WITH {} SELECT ARRAY(SELECT dialogue FROM written) AS written",
        Vec::from_iter(parts.into_iter().flatten()).join(", ")
    )
}

/// Commits one batch at a time.
pub struct Lane {
    store: Store,
    /// The Postgres connection of the last batch, and when that ended. Taking turns on the pool's costs
    /// a ping each time, and meets a backend whose caches are cold.
    kept: Option<(Link, Instant)>,
}

impl Store {
    /// Postgres can work on one batch while it waits for another to reach the disk. SQLite has one writer.
    pub fn lanes(&self) -> Vec<Lane> {
        let count = if let Pools::Postgres(_) = self.pools { 2 } else { 1 };
        (0..count).map(|_| Lane { store: self.clone(), kept: None }).collect()
    }
}

impl Lane {
    /// Commits a batch that is sorted by dialogue, with one event for each, and returns the dialogues that were written.
    /// After an error, the batch may or may not be committed.
    pub async fn append(&mut self, batch: &[Append]) -> Result<Vec<i64>> {
        if let Pools::Sqlite { .. } = self.store.pools {
            let mut transaction = self.store.begin().await?;
            let written = step_by_step(&mut transaction, batch).await?;
            return transaction.commit().await.map(|()| written);
        }
        let mut link = match self.kept.take().filter(|(_, used)| used.elapsed() < TRUSTED_FOR) {
            Some((link, _)) => link,
            None => self.store.write().await?,
        };
        let rows = Vec::from_iter(batch.iter().map(Append::row));
        let written = match link.by_column(&statement(batch), &rows).await?.pop() {
            Some(Row::Postgres(row)) => sqlx::Row::try_get(&row, "written")?,
            _ => Vec::new(),
        };
        self.kept = Some((link, Instant::now()));
        Ok(written)
    }
}

/// Does what [`statement`] does, inside SQLite's one write transaction.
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
    // It asks for the losers, who are few, because every row that comes back crosses between threads.
    let (keys, sequences): (Vec<i64>, Vec<i64>) = batch.iter().map(|append| (append.dialogue, append.sequence)).unzip();
    let sql = "SELECT batch.value FROM json_each($1) AS batch WHERE NOT EXISTS (SELECT 1 FROM dialogues WHERE key = batch.value) \
        OR EXISTS (SELECT 1 FROM events WHERE dialogue = batch.value AND sequence = $2 ->> batch.key)";
    let losers: HashSet<i64> = integers(&link.rows(sql, &[Arg::List(&keys), Arg::List(&sequences)]).await?, "value")?;
    let written = || batch.iter().filter(|append| !losers.contains(&append.dialogue));
    let events = Vec::from_iter(written().map(|append| [&append.row()[..EVENT_COLUMNS], args![now]].concat()));
    link.insert("events (dialogue, sequence, kind, turn, request, reply, head, lesson, at)", &events, "").await?;

    let (mut agenda, mut judged) = (Vec::new(), BTreeMap::<_, Vec<i64>>::new());
    for append in written() {
        if let Some(delay) = append.delay() {
            agenda.push(
                args![append.dialogue, &*append.domain, append.sequence, if delay == 0 { 0 } else { now + delay }]
                    .to_vec(),
            );
        }
        if let Some(outcome) = append.outcome {
            judged.entry(outcome).or_default().push(append.dialogue);
        }
        if let Some(body) = append.delivery.as_deref() {
            let row = args![append.dialogue, i64::from(append.turn), &*append.domain, body, now].to_vec();
            link.insert("deliveries (dialogue, turn, domain, body, due)", &[row], "").await?;
        }
    }
    for (outcome, keys) in judged {
        link.run("UPDATE dialogues SET outcome = $2 WHERE key = ANY ($1)", &[Arg::List(&keys), outcome.into()]).await?;
    }
    let replace = "ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due";
    link.insert("agenda (dialogue, domain, sequence, due)", &agenda, replace).await?;
    Ok(written().map(|append| append.dialogue).collect())
}
