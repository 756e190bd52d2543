//! Whole dialogues in and out, for `export` and `import`.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::args::{Arg, args};
use super::connection::{Row, integers};
use super::shorthand::Texts;
use super::{Connection, Event, Result, Store, StoredEnding, StoredEpisode, Submission};

/// All that is stored of one dialogue. After erasure, only its episodes are left.
pub struct Archived {
    pub key: i64,
    pub id: String,
    pub policy: i64,
    pub started_at: i64,
    pub outcome: Option<String>,
    pub ending: StoredEnding,
    pub events: Vec<Event>,
    pub episodes: Vec<ArchivedEpisode>,
    pub submissions: Vec<Submission>,
}

pub struct ArchivedEpisode {
    /// A task's episodes are stored under the name `domain.task`.
    pub task: Option<String>,
    pub stored: StoredEpisode,
}

impl ArchivedEpisode {
    fn of(row: &Row, domain: &str) -> Result<Self> {
        let task = row.get::<&str>("domain")?.strip_prefix(domain).and_then(|rest| rest.strip_prefix('.'));
        Ok(Self { task: task.map(str::to_owned), stored: StoredEpisode::of(row)? })
    }

    fn stored_under(&self, domain: &str) -> String {
        self.task.as_ref().map_or_else(|| domain.to_owned(), |task| format!("{domain}.{task}"))
    }
}

/// Some dialogues in the order of their keys. One that cannot be read does not spoil the rest.
pub struct Page {
    /// Each with its id.
    pub dialogues: Vec<(String, Result<Archived>)>,
    /// The key to go on after, unless this is the end.
    pub last_key: Option<i64>,
}

impl Connection {
    /// A table's rows for each of some dialogues, in the order of a column.
    async fn rows_of(&mut self, table: &str, order: &str, keys: &[i64]) -> Result<HashMap<i64, Vec<Row>>> {
        let sql = format!("SELECT * FROM {table} WHERE dialogue = ANY ($1) ORDER BY dialogue, {order}");
        let mut groups: HashMap<i64, Vec<Row>> = HashMap::default();
        for row in self.rows(&sql, &[Arg::List(keys)]).await? {
            groups.entry(row.get("dialogue")?).or_default().push(row);
        }
        Ok(groups)
    }

    pub async fn archive(&mut self, domain: &str, after: i64, most: i64) -> Result<Page> {
        let sql =
            "SELECT * FROM dialogues WHERE domain || '' = $1 AND key > $2 AND is_made_up = 0 ORDER BY key LIMIT $3";
        let headers = self.rows(sql, args![domain, after, most]).await?;
        let keys: Vec<i64> = integers(&headers, "key")?;
        let events = self.rows_of("events", "sequence", &keys).await?;
        let episodes = self.rows_of("episodes", "part", &keys).await?;
        let forms = self.rows_of("submissions", "turn", &keys).await?;
        let archived = |header: &Row| {
            let key = header.get("key")?;
            let id = header.get("id")?;
            Ok(Archived {
                key,
                id: String::from(id),
                policy: header.get("policy")?,
                started_at: header.get("started_at")?,
                outcome: header.get("outcome")?,
                ending: StoredEnding::of(header)?,
                events: read_group(&events, key, |row| Event::of(row, id))?,
                episodes: read_group(&episodes, key, |row| ArchivedEpisode::of(row, domain))?,
                submissions: read_group(&forms, key, Submission::of)?,
            })
        };
        let dialogues = headers.iter().map(|header| Ok((header.get("id")?, archived(header))));
        Ok(Page { dialogues: dialogues.collect::<Result<_>>()?, last_key: keys.last().copied() })
    }

    /// The same for the dialogues that have been erased. It looks through `most` episodes, so a page may be empty.
    pub async fn archive_erased(&mut self, domain: &str, after: i64, most: i64) -> Result<Page> {
        let sql = "SELECT dialogue, (SELECT key FROM dialogues WHERE key = dialogue) AS header FROM episodes \
                   WHERE dialogue > $2 AND substr(domain || '.', 1, length($1) + 1) = $1 || '.' ORDER BY dialogue LIMIT $3";
        let mut last_key = None;
        let mut keys = Vec::new();
        for row in self.rows(sql, args![domain, after, most]).await? {
            let key = row.get("dialogue")?;
            if last_key.replace(key) != Some(key) && row.get::<Option<i64>>("header")?.is_none() {
                keys.push(key);
            }
        }
        let episodes = self.rows_of("episodes", "part", &keys).await?;
        let erased = |key: i64| {
            let id = format!("erased-{key}");
            let read = read_group(&episodes, key, |row| ArchivedEpisode::of(row, domain)).map(|episodes| Archived {
                key,
                id: id.clone(),
                policy: episodes.first().map_or(0, |first| first.stored.policy),
                started_at: episodes.first().map_or(0, |first| first.stored.at),
                outcome: None,
                ending: StoredEnding::default(),
                events: Vec::new(),
                episodes,
                submissions: Vec::new(),
            });
            (id, read)
        };
        // Retention may have taken some since the first query.
        Ok(Page {
            dialogues: keys.into_iter().filter(|key| episodes.contains_key(key)).map(erased).collect(),
            last_key,
        })
    }
}

fn read_group<T>(groups: &HashMap<i64, Vec<Row>>, key: i64, read: impl Fn(&Row) -> Result<T>) -> Result<Vec<T>> {
    groups.get(&key).into_iter().flatten().map(read).collect()
}

#[derive(Clone, Copy, PartialEq)]
pub enum Arrival {
    New,
    Known,
    /// Another dialogue has its id, so it was not stored.
    IdTaken,
}

impl Store {
    /// Stores the dialogues that are new, and says how each fared. One with no episode is left for the sweeper and the learner.
    pub async fn import(&self, domain: &str, batch: &[Archived]) -> Result<Vec<Arrival>> {
        let mut connection = self.begin().await?;
        // The lock keeps two imports from both taking a dialogue for new.
        connection.lock_policy_state(domain).await?;
        let now = connection.now().await?;
        let keys: Vec<i64> = batch.iter().map(|archived| archived.key).collect();
        // An episode without its dialogue marks an erasure, which an import must not undo.
        let learnt = connection
            .rows(
                "SELECT dialogue FROM episodes WHERE dialogue = ANY ($1) \
                 UNION SELECT key FROM dialogues WHERE key = ANY ($1)",
                &[Arg::List(&keys)],
            )
            .await?;
        let mut taken: HashSet<i64> = integers(&learnt, "dialogue")?;
        let mut arrivals: Vec<_> =
            keys.iter().map(|&key| if taken.insert(key) { Arrival::New } else { Arrival::Known }).collect();

        let whole = batch
            .iter()
            .zip(&arrivals)
            .filter(|(archived, arrival)| **arrival == Arrival::New && !archived.events.is_empty());
        let headers: Vec<_> = whole
            .map(|(it, _)| {
                // Retention counts from this, and an import must not give a call a second life.
                let stored_at = it.started_at.min(now);
                let outcome = it.outcome.as_deref();
                let own = args![it.key, it.id.as_str(), domain, it.policy, it.started_at, stored_at, outcome];
                [&own[..], &it.ending.columns()].concat()
            })
            .collect();
        let into =
            "dialogues (key, id, domain, policy, started_at, stored_at, outcome, ending, task, question, tasks_done)";
        let opened: HashSet<i64> =
            integers(&connection.insert(into, &headers, "ON CONFLICT DO NOTHING RETURNING key").await?, "key")?;

        let mut events = Vec::new();
        let mut agenda = Vec::new();
        let mut episodes = BTreeMap::<String, Vec<StoredEpisode>>::new();
        for (archived, arrival) in batch.iter().zip(&mut arrivals).filter(|(_, arrival)| **arrival == Arrival::New) {
            if !archived.events.is_empty() && !opened.contains(&archived.key) {
                *arrival = Arrival::IdTaken;
                continue;
            }
            for (sequence, event) in (0_i64..).zip(&archived.events) {
                let texts = Texts::new(event.request.as_deref(), event.input.as_deref(), event.reply.as_deref());
                events.push((archived.key, sequence, event, texts));
            }
            for episode in &archived.episodes {
                episodes.entry(episode.stored_under(domain)).or_default().push(episode.stored.clone());
            }
            if archived.episodes.is_empty() {
                let due = if archived.outcome.is_some() { 0 } else { now };
                agenda.push(args![archived.key, domain, archived.events.len() as i64 - 1, due].to_vec());
            }
        }
        let events = events.iter().map(|(key, sequence, event, texts)| {
            let Event { kind, turn, at, head, lesson, .. } = event;
            let [request, input, reply] = [&texts.request, &texts.input, &texts.reply].map(Option::as_deref);
            args![*key, *sequence, *kind as i64, *turn, *at, request, input, reply, &head[..], lesson.as_deref()]
                .to_vec()
        });
        let into = "events (dialogue, sequence, kind, turn, at, request, input, reply, head, lesson)";
        connection.insert(into, &Vec::from_iter(events), "").await?;
        connection.insert("agenda (dialogue, domain, sequence, due)", &agenda, "").await?;
        for (name, mut episodes) in episodes {
            let mut policy_state = connection.lock_policy_state(&name).await?;
            for episode in &mut episodes {
                policy_state.episodes += 1;
                episode.number = policy_state.episodes;
            }
            connection.add_episodes(&name, &episodes).await?;
            connection.save_policy_state(&name, &policy_state).await?;
        }
        let forms = batch.iter().filter(|archived| opened.contains(&archived.key)).flat_map(|it| &it.submissions);
        connection.add_submissions(&Vec::from_iter(forms), now).await?;

        connection.commit().await?;
        Ok(arrivals)
    }
}
