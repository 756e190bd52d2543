//! Whole dialogues in and out, for `export` and `import`.

use foldhash::{HashMap, HashSet};

use super::args::{Arg, args};
use super::connection::integers;
use super::{Connection, Event, Result, Store, StoredEpisode, Submission};

/// All that is stored of one dialogue. After erasure, only its episode is left.
pub struct Archived {
    pub key: i64,
    pub id: String,
    pub policy: i64,
    pub started_at: i64,
    pub outcome: Option<String>,
    pub events: Vec<Event>,
    pub episode: Option<StoredEpisode>,
    pub submissions: Vec<Submission>,
}

impl Connection {
    /// A page of a domain's dialogues, in the order of their keys.
    pub async fn archive(&mut self, domain: &str, after: i64, most: i64) -> Result<Vec<Archived>> {
        let headers = self
            .rows(
                "SELECT * FROM dialogues WHERE domain || '' = $1 AND key > $2 AND is_made_up = 0 ORDER BY key LIMIT $3",
                args![domain, after, most],
            )
            .await?;
        let keys: Vec<i64> = integers(&headers, "key")?;
        let mut events: HashMap<i64, Vec<Event>> = HashMap::default();
        for row in self
            .rows("SELECT * FROM events WHERE dialogue = ANY ($1) ORDER BY dialogue, sequence", &[Arg::List(&keys)])
            .await?
        {
            events.entry(row.get("dialogue")?).or_default().push(Event::of(&row)?);
        }
        let episodes = self.rows("SELECT * FROM episodes WHERE dialogue = ANY ($1)", &[Arg::List(&keys)]).await?;
        let mut episodes = episodes
            .iter()
            .map(|row| Ok((row.get("dialogue")?, StoredEpisode::of(row)?)))
            .collect::<Result<HashMap<i64, _>>>()?;
        let mut submissions = self.submissions_of(&keys).await?;
        let archived = |(row, key): (&super::connection::Row, i64)| {
            let (events, episode) = (events.remove(&key).unwrap_or_default(), episodes.remove(&key));
            Ok(Archived {
                key,
                id: row.get("id")?,
                policy: row.get("policy")?,
                started_at: row.get("started_at")?,
                outcome: row.get("outcome")?,
                events,
                episode,
                submissions: submissions.extract_if(.., |form| form.key.dialogue == key).collect(),
            })
        };
        headers.iter().zip(keys).map(archived).collect()
    }

    /// A page of the episodes whose dialogues have been erased, in the order of their numbers.
    pub async fn bare_episodes(
        &mut self,
        domain: &str,
        numbers: std::ops::RangeInclusive<i64>,
    ) -> Result<Vec<StoredEpisode>> {
        let sql = "SELECT * FROM episodes WHERE domain = $1 AND number BETWEEN $2 AND $3 \
                   AND NOT EXISTS (SELECT 1 FROM dialogues WHERE key = dialogue) ORDER BY number";
        self.rows(sql, args![domain, *numbers.start(), *numbers.end()]).await?.iter().map(StoredEpisode::of).collect()
    }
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
        let (mut policy_state, now) = (connection.lock_policy_state(domain).await?, connection.now().await?);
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
                args![it.key, it.id.as_str(), domain, it.policy, it.started_at, stored_at, it.outcome.as_deref()]
                    .to_vec()
            })
            .collect();
        let into = "dialogues (key, id, domain, policy, started_at, stored_at, outcome)";
        let opened: HashSet<i64> =
            integers(&connection.insert(into, &headers, "ON CONFLICT DO NOTHING RETURNING key").await?, "key")?;

        let (mut events, mut agenda, mut episodes) = (Vec::new(), Vec::new(), Vec::new());
        for (archived, arrival) in batch.iter().zip(&mut arrivals).filter(|(_, arrival)| **arrival == Arrival::New) {
            if !archived.events.is_empty() && !opened.contains(&archived.key) {
                *arrival = Arrival::IdTaken;
                continue;
            }
            for (sequence, it) in (0..).zip(&archived.events) {
                events.push(
                    args![
                        archived.key,
                        sequence,
                        it.kind as i64,
                        it.turn,
                        it.at,
                        it.request.as_deref(),
                        it.input.as_deref(),
                        it.reply.as_deref(),
                        &it.head[..],
                        it.lesson.as_deref()
                    ]
                    .to_vec(),
                );
            }
            match &archived.episode {
                Some(episode) => {
                    policy_state.episodes += 1;
                    episodes.push(StoredEpisode { number: policy_state.episodes, ..episode.clone() });
                }
                None => agenda.push(
                    args![
                        archived.key,
                        domain,
                        archived.events.len() as i64 - 1,
                        if archived.outcome.is_some() { 0 } else { now }
                    ]
                    .to_vec(),
                ),
            }
        }
        connection
            .insert("events (dialogue, sequence, kind, turn, at, request, input, reply, head, lesson)", &events, "")
            .await?;
        connection.insert("agenda (dialogue, domain, sequence, due)", &agenda, "").await?;
        connection.add_episodes(domain, &episodes).await?;
        let forms = batch.iter().filter(|archived| opened.contains(&archived.key)).flat_map(|it| &it.submissions);
        connection.add_submissions(&Vec::from_iter(forms), now).await?;
        connection.save_policy_state(domain, &policy_state).await?;
        connection.commit().await?;
        Ok(arrivals)
    }
}
