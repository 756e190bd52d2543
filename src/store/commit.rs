//! Commits many dialogues' next events at once. One row's conflict does not fail the others.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::args::{Arg, args};
use super::connection::{Row, integers};
use super::postgres::TRUSTED_FOR;
use super::shorthand::Texts;
use super::{Connection, EventKind, Pools, Result, Store, StoredEnding};
use crate::domain::FormStatus;

/// What a dialogue's first event brings with it.
pub struct Header {
    pub id: String,
    pub policy: i64,
    pub is_made_up: bool,
}

/// What a turn does to the dialogue's forms.
pub enum FormChange {
    /// Its reply is a `submit`, for this back end or else for the front end.
    Submitted { task: Option<String>, body: String, back_end: Option<i64> },
    /// It has the front end's answer to the `submit` of the turn before.
    Answered { status: FormStatus, result: String },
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
    /// What the turn was run on, where that is not its request.
    pub input: Option<String>,
    pub reply: Option<String>,
    pub head: Vec<u8>,
    pub lesson: Option<Vec<u8>>,
    pub header: Option<Header>,
    /// Most turns leave this alone: the old deadline finds that the dialogue has moved on.
    pub due: Option<Due>,
    /// The outcome's name, and how the dialogue ended.
    pub outcome: Option<(&'static str, Box<StoredEnding>)>,
    pub form: Option<FormChange>,
}

impl Append {
    /// Milliseconds until it is due, or 0 for the learner's queue.
    fn delay(&self) -> Option<i64> {
        self.due.map(|due| match due {
            Due::Now => 0,
            Due::In(delay) => (delay.as_millis() as i64).max(1),
        })
    }

    /// How many of the statement's parameters it needs.
    fn width(&self) -> usize {
        match (&self.form, &self.outcome) {
            (Some(_), _) => COLUMNS,
            (None, Some(_)) => COLUMNS_WITHOUT_FORM,
            (None, None) => COLUMNS_WITHOUT_OUTCOME,
        }
    }

    fn texts(&self) -> Texts {
        Texts::new(self.request.as_deref(), self.input.as_deref(), self.reply.as_deref())
    }

    /// The statement's parameters, of which the first [`EVENT_COLUMNS`] are the event's own.
    fn row<'a>(&'a self, texts: &'a Texts) -> [Arg<'a>; COLUMNS] {
        let header = self.header.as_ref();
        let [ending, last_task, question, tasks_done] =
            self.outcome.as_ref().map_or([Arg::Text(None); 4], |(_, ending)| ending.columns());
        let (task, body, back_end, status, result) = match &self.form {
            None => (None, None, None, None, None),
            Some(FormChange::Submitted { task, body, back_end }) => {
                let status = if back_end.is_some() { FormStatus::Pending } else { FormStatus::Unanswered };
                (task.as_deref(), Some(body.as_str()), *back_end, Some(status.name()), None)
            }
            Some(FormChange::Answered { status, result }) => {
                (None, None, None, Some(status.name()), Some(result.as_str()))
            }
        };
        *args![
            self.dialogue,
            self.sequence,
            self.kind as i64,
            i64::from(self.turn),
            texts.request.as_deref(),
            texts.reply.as_deref(),
            &self.head[..],
            self.lesson.as_deref(),
            texts.input.as_deref(),
            &*self.domain,
            header.map(|header| header.id.as_str()),
            header.map(|header| header.policy),
            self.delay(),
            header.map(|header| i64::from(header.is_made_up)),
            self.outcome.as_ref().map(|(name, _)| *name),
            ending,
            last_task,
            question,
            tasks_done,
            body,
            back_end,
            status,
            result,
            task
        ]
    }
}

const EVENT_COLUMNS: usize = 9;
const COLUMNS: usize = 24;
/// The last of them are a form's, and are sent only with a batch that has one.
const COLUMNS_WITHOUT_FORM: usize = 19;
/// So are those before them, which are an outcome's.
const COLUMNS_WITHOUT_OUTCOME: usize = 14;

/// The row lock makes an erasure wait for this batch, or this batch see the erasure. In a select list,
/// arrays are unnested side by side without being copied first.
const WRITTEN: &str = "written AS (
    INSERT INTO events (dialogue, sequence, kind, turn, request, reply, head, lesson, input, at)
    SELECT *, (SELECT now FROM clock) FROM (
        SELECT unnest($1) AS dialogue, unnest($2) AS sequence, unnest($3), unnest($4),
            unnest($5), unnest($6), unnest($7), unnest($8), unnest($9)
    ) AS batch
    WHERE CASE sequence WHEN 0 THEN dialogue = ANY (ARRAY(SELECT key FROM opened))
        ELSE EXISTS (SELECT FROM dialogues WHERE key = dialogue FOR KEY SHARE) END
    ON CONFLICT DO NOTHING RETURNING dialogue)";
/// In order, so that two batches with the same ids do not each wait for the other.
const OPENED: &str = "opened AS (
    INSERT INTO dialogues (key, domain, id, policy, is_made_up, started_at, stored_at)
    SELECT *, (SELECT now FROM clock), (SELECT now FROM clock)
    FROM (SELECT unnest($1), unnest($10), unnest($11) AS id, unnest($12), unnest($14)) AS batch
    WHERE id IS NOT NULL ORDER BY id COLLATE \"C\"
    ON CONFLICT DO NOTHING RETURNING key)";
const NONE_OPENED: &str = "opened AS (SELECT 0::BIGINT AS key WHERE false)";
const NOTABLE: &str = "notable AS (
    SELECT *, (SELECT now FROM clock) FROM (
        SELECT unnest($1) AS dialogue, unnest($2) AS sequence, unnest($10) AS domain, unnest($13) AS delay
    ) AS batch
    WHERE delay IS NOT NULL AND dialogue = ANY (ARRAY(SELECT dialogue FROM written)))";
const SCHEDULED: &str = "scheduled AS (
    INSERT INTO agenda (dialogue, domain, sequence, due)
    SELECT dialogue, domain, sequence, CASE delay WHEN 0 THEN 0 ELSE now + delay END FROM notable
    ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due)";
const JUDGED: &str = "judged AS (
    UPDATE dialogues SET (outcome, ending, task, question, tasks_done)
        = (batch.outcome, batch.ending, batch.task, batch.question, batch.tasks_done)
    FROM (
        SELECT unnest($1) AS dialogue, unnest($15) AS outcome,
            unnest($16) AS ending, unnest($17) AS task, unnest($18) AS question, unnest($19) AS tasks_done
    ) AS batch
    WHERE key = dialogue AND batch.outcome IS NOT NULL AND dialogue = ANY (ARRAY(SELECT dialogue FROM written)))";
const FORMS: &str = "forms AS (
    SELECT *, (SELECT now FROM clock) FROM (
        SELECT unnest($1) AS dialogue, unnest($4) AS turn, unnest($10) AS domain,
            unnest($20) AS body, unnest($21) AS back_end, unnest($22) AS status, unnest($23) AS result, unnest($24) AS task
    ) AS batch
    WHERE status IS NOT NULL AND dialogue = ANY (ARRAY(SELECT dialogue FROM written))),
  submitted AS (
    INSERT INTO submissions (dialogue, turn, domain, task, body, back_end, status, submitted_at, due)
    SELECT dialogue, turn, domain, task, body, back_end, status, now, CASE status WHEN 'pending' THEN now END
    FROM forms WHERE body IS NOT NULL),
  answered AS (
    UPDATE submissions SET status = forms.status, result = forms.result FROM forms
    WHERE submissions.dialogue = forms.dialogue AND submissions.turn = forms.turn - 1
        AND submissions.status = 'unanswered' AND forms.result IS NOT NULL)";

/// One Postgres statement, with only the parts that the batch needs: setting a part up costs more than a row does.
fn statement(batch: &[Append]) -> String {
    let needed = |part, needs: fn(&Append) -> bool| batch.iter().any(needs).then_some(part);
    let parts = [
        needed(OPENED, |append| append.header.is_some()).or(Some(NONE_OPENED)),
        Some(WRITTEN),
        Some(NOTABLE),
        needed(SCHEDULED, |append| append.due.is_some()),
        needed(JUDGED, |append| append.outcome.is_some()),
        needed(FORMS, |append| append.form.is_some()),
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
    kept: Option<(Connection, Instant)>,
}

impl Store {
    /// Postgres can work on one batch while it waits for another to reach the disk. SQLite has one writer.
    pub fn lanes(&self) -> Vec<Lane> {
        let count = if let Pools::Postgres(_) = self.pools { 2 } else { 1 };
        (0..count).map(|_| Lane { store: self.clone(), kept: None }).collect()
    }

    /// Appends an event that goes on from the one at `kept`, and empties those between, unless the append loses.
    /// They keep their places, so a replica that has cached one of them loses its next append.
    pub async fn append_taking_back(&self, append: &Append, kept: i64) -> Result<bool> {
        let mut transaction = self.begin().await?;
        let batch = std::slice::from_ref(append);
        let written = match self.pools {
            Pools::Sqlite { .. } => step_by_step(&mut transaction, batch).await?,
            _ => all_at_once(&mut transaction, batch).await?,
        };
        if !written.is_empty() {
            let sql = "UPDATE events SET kind = $4, request = NULL, input = NULL, reply = NULL, lesson = NULL, \
                       (turn, head) = (SELECT turn, head FROM events AS kept WHERE dialogue = $1 AND sequence = $2) \
                       WHERE dialogue = $1 AND sequence > $2 AND sequence < $3";
            transaction.run(sql, args![append.dialogue, kept, append.sequence, EventKind::TakenBack as i64]).await?;
        }
        transaction.commit().await.map(|()| !written.is_empty())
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
        let mut connection = match self.kept.take().filter(|(_, used)| used.elapsed() < TRUSTED_FOR) {
            Some((connection, _)) => connection,
            None => self.store.write().await?,
        };
        let written = all_at_once(&mut connection, batch).await?;
        self.kept = Some((connection, Instant::now()));
        Ok(written)
    }
}

/// Runs [`statement`] on Postgres.
async fn all_at_once(connection: &mut Connection, batch: &[Append]) -> Result<Vec<i64>> {
    let width = batch.iter().map(Append::width).max().unwrap_or(COLUMNS);
    let texts = Vec::from_iter(batch.iter().map(Append::texts));
    let whole_rows = Vec::from_iter(batch.iter().zip(&texts).map(|(append, texts)| append.row(texts)));
    let rows = Vec::from_iter(whole_rows.iter().map(|row| &row[..width]));
    Ok(match connection.by_column(&statement(batch), &rows).await?.pop() {
        Some(Row::Postgres(row)) => sqlx::Row::try_get(&row, "written")?,
        _ => Vec::new(),
    })
}

/// Does what [`statement`] does, inside SQLite's one write transaction.
async fn step_by_step(connection: &mut Connection, batch: &[Append]) -> Result<Vec<i64>> {
    let now = connection.now().await?;
    let headers = batch.iter().filter_map(|append| {
        let Header { id, policy, is_made_up } = append.header.as_ref()?;
        Some(args![append.dialogue, id.as_str(), &*append.domain, *policy, i64::from(*is_made_up), now, now].to_vec())
    });
    connection
        .insert(
            "dialogues (key, id, domain, policy, is_made_up, started_at, stored_at)",
            &headers.collect::<Vec<_>>(),
            "ON CONFLICT DO NOTHING",
        )
        .await?;
    // It asks for the losers, who are few, because every row that comes back crosses between threads.
    let (keys, sequences): (Vec<i64>, Vec<i64>) = batch.iter().map(|append| (append.dialogue, append.sequence)).unzip();
    let sql = "SELECT batch.value FROM json_each($1) AS batch WHERE NOT EXISTS (SELECT 1 FROM dialogues WHERE key = batch.value) \
        OR EXISTS (SELECT 1 FROM events WHERE dialogue = batch.value AND sequence = $2 ->> batch.key)";
    let losers: HashSet<i64> =
        integers(&connection.rows(sql, &[Arg::List(&keys), Arg::List(&sequences)]).await?, "value")?;
    let written = || batch.iter().filter(|append| !losers.contains(&append.dialogue));
    let texts = Vec::from_iter(written().map(Append::texts));
    let rows = || written().zip(&texts);
    let events =
        Vec::from_iter(rows().map(|(append, texts)| [&append.row(texts)[..EVENT_COLUMNS], args![now]].concat()));
    connection
        .insert("events (dialogue, sequence, kind, turn, request, reply, head, lesson, input, at)", &events, "")
        .await?;

    let (mut agenda, mut judged) = (Vec::new(), BTreeMap::<_, Vec<i64>>::new());
    let mut forms = Vec::new();
    for (append, texts) in rows() {
        if let Some(delay) = append.delay() {
            agenda.push(
                args![append.dialogue, &*append.domain, append.sequence, if delay == 0 { 0 } else { now + delay }]
                    .to_vec(),
            );
        }
        if let Some(outcome) = &append.outcome {
            judged.entry(outcome).or_default().push(append.dialogue);
        }
        let turn = i64::from(append.turn);
        match &append.form {
            None => {}
            Some(FormChange::Submitted { back_end, .. }) => {
                let own = args![append.dialogue, turn, &*append.domain, now, back_end.map(|_| now)];
                forms.push([own, &append.row(texts)[COLUMNS_WITHOUT_FORM..]].concat());
            }
            Some(FormChange::Answered { status, result }) => {
                let sql = "UPDATE submissions SET status = $3, result = $4 WHERE dialogue = $1 AND turn = $2 AND status = 'unanswered'";
                connection.run(sql, args![append.dialogue, turn - 1, status.name(), result.as_str()]).await?;
            }
        }
    }
    connection
        .insert(
            "submissions (dialogue, turn, domain, submitted_at, due, body, back_end, status, result, task)",
            &forms,
            "",
        )
        .await?;
    for ((outcome, ending), keys) in judged {
        let sql = "UPDATE dialogues SET (outcome, ending, task, question, tasks_done) = ($2, $3, $4, $5, $6) \
                   WHERE key = ANY ($1)";
        connection.run(sql, &[&[Arg::List(&keys), Arg::from(*outcome)][..], &ending.columns()].concat()).await?;
    }
    let replace = "ON CONFLICT (dialogue) DO UPDATE SET sequence = excluded.sequence, due = excluded.due";
    connection.insert("agenda (dialogue, domain, sequence, due)", &agenda, replace).await?;
    Ok(written().map(|append| append.dialogue).collect())
}
