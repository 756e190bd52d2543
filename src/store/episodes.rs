//! The learner's queue of finished dialogues, and the numbered episodes that they become.

use super::args::{Arg, args};
use super::connection::Row;
use super::{Connection, Result};
use crate::learn::{Ending, Episode};

/// A finished dialogue, with nothing that a caller said.
pub struct Finished {
    pub dialogue: i64,
    /// Its last event when it was read. A late outcome after that keeps it in the queue.
    pub sequence: i64,
    pub is_erased: bool,
    /// It is back for a late outcome.
    pub has_episode: bool,
    /// When its last event was stored.
    pub at: i64,
    /// When the lesson before that was.
    pub last_turn_at: i64,
    pub lessons: Vec<Vec<u8>>,
}

#[derive(Clone, Debug)]
pub struct StoredEpisode {
    pub number: i64,
    pub dialogue: i64,
    /// Its place among the episodes of that dialogue, from 0.
    pub part: i64,
    /// When the dialogue ended.
    pub at: i64,
    /// The version that was live when it began.
    pub policy: i64,
    /// The live policy chose its acts: no baseline, canary or other system did.
    pub is_live: bool,
    pub features: String,
    pub outcome: String,
    /// The outcome's reward, if it is known. A late outcome changes this and not the body.
    pub bonus: Option<f64>,
    pub turns: i64,
    pub body: Vec<u8>,
}

/// A stored episode, ending on the latest word about its outcome.
pub fn decode_episode(body: &[u8], bonus: Option<f64>) -> Result<Episode> {
    let episode: Episode = super::decode(body)?;
    Ok(Episode { ending: bonus.map_or(episode.ending, |bonus| Ending::Bonus(bonus as f32)), ..episode })
}

impl StoredEpisode {
    pub fn episode(&self) -> Result<Episode> {
        decode_episode(&self.body, self.bonus)
    }

    pub(super) fn of(row: &Row) -> Result<Self> {
        Ok(Self {
            number: row.get("number")?,
            dialogue: row.get("dialogue")?,
            part: row.get("part")?,
            at: row.get("at")?,
            policy: row.get("policy")?,
            is_live: row.get::<i64>("is_live")? != 0,
            features: row.get("features")?,
            outcome: row.get("outcome")?,
            bonus: row.get("bonus")?,
            turns: row.get("turns")?,
            body: row.get("body")?,
        })
    }
}

/// Inclusive bounds on when episodes ended, and on the policy that held them.
#[derive(Clone, Debug)]
pub struct EpisodeFilter {
    pub ended: std::ops::RangeInclusive<i64>,
    pub policies: std::ops::RangeInclusive<i64>,
}

impl Default for EpisodeFilter {
    fn default() -> Self {
        Self { ended: i64::MIN..=i64::MAX, policies: i64::MIN..=i64::MAX }
    }
}

impl Connection {
    /// The oldest finished dialogues: at least one, and then as many as have `most_events` between them.
    pub async fn finished(&mut self, domain: &str, most: i64, most_events: i64) -> Result<Vec<Finished>> {
        let sql = "SELECT dialogue, sequence, (SELECT key FROM dialogues WHERE key = agenda.dialogue) AS header, \
                   (SELECT number FROM episodes WHERE dialogue = agenda.dialogue LIMIT 1) AS episode \
                   FROM agenda WHERE domain = $1 AND due = 0 LIMIT $2";
        let (mut queue, mut events) = (Vec::new(), 0);
        for row in self.rows(sql, args![domain, most]).await? {
            let (is_erased, has_episode) =
                (row.get::<Option<i64>>("header")?.is_none(), row.get::<Option<i64>>("episode")?.is_some());
            let finished = Finished {
                dialogue: row.get("dialogue")?,
                sequence: row.get("sequence")?,
                is_erased,
                has_episode,
                at: 0,
                last_turn_at: 0,
                lessons: Vec::new(),
            };
            events += finished.sequence;
            queue.push(finished);
            if events >= most_events {
                break;
            }
        }
        queue.sort_by_key(|finished| finished.dialogue);
        let keys: Vec<i64> = queue.iter().map(|finished| finished.dialogue).collect();
        let sql = "SELECT dialogue, sequence, at, lesson FROM events WHERE dialogue = ANY ($1) AND lesson IS NOT NULL";
        let lesson = |row: &Row| {
            Ok(((row.get::<i64>("dialogue")?, row.get::<i64>("sequence")?), row.get("at")?, row.get("lesson")?))
        };
        let mut lessons = self.rows(sql, &[Arg::List(&keys)]).await?.iter().map(lesson).collect::<Result<Vec<_>>>()?;
        // The database would copy every lesson to sort them.
        lessons.sort_unstable_by_key(|(place, ..)| *place);
        for ((dialogue, _), at, lesson) in lessons {
            if let Ok(index) = keys.binary_search(&dialogue) {
                queue[index].last_turn_at = std::mem::replace(&mut queue[index].at, at);
                queue[index].lessons.push(lesson);
            }
        }
        Ok(queue)
    }

    /// Takes dialogues off the queue.
    pub async fn dequeue(&mut self, finished: &[Finished]) -> Result<()> {
        let keys = |wanted: fn(&Finished) -> bool| -> Vec<i64> {
            finished.iter().filter(|finished| wanted(finished)).map(|finished| finished.dialogue).collect()
        };
        let sql = "DELETE FROM agenda WHERE dialogue = ANY ($1) RETURNING dialogue, domain, sequence";
        for row in self.rows(sql, &[Arg::List(&keys(|_| true))]).await? {
            let (dialogue, sequence): (i64, i64) = (row.get("dialogue")?, row.get("sequence")?);
            if finished
                .binary_search_by_key(&dialogue, |finished| finished.dialogue)
                .is_ok_and(|index| finished[index].sequence != sequence)
            {
                let again = args![dialogue, row.get::<&str>("domain")?, sequence, 0].to_vec();
                self.insert("agenda (dialogue, domain, sequence, due)", &[again], "").await?;
            }
        }
        let erased = keys(|finished| finished.is_erased);
        if !erased.is_empty() {
            self.run("DELETE FROM events WHERE dialogue = ANY ($1)", &[Arg::List(&erased)]).await?;
        }
        Ok(())
    }

    /// Keeps finished dialogues out of the queue until [`Self::requeue`]. A deadline below zero is never due.
    pub async fn set_aside(&mut self, dialogues: &[i64]) -> Result<()> {
        if dialogues.is_empty() {
            return Ok(());
        }
        self.run("UPDATE agenda SET due = -1 WHERE dialogue = ANY ($1)", &[Arg::List(dialogues)]).await
    }

    pub async fn requeue(&mut self, domain: &str) -> Result<()> {
        self.run("UPDATE agenda SET due = 0 WHERE domain = $1 AND due < 0", args![domain]).await
    }

    pub async fn add_episodes(&mut self, domain: &str, episodes: &[StoredEpisode]) -> Result<()> {
        let now = self.now().await?;
        let rows: Vec<_> = episodes
            .iter()
            .map(|it| {
                args![
                    domain,
                    it.number,
                    it.dialogue,
                    it.part,
                    it.at,
                    now,
                    it.policy,
                    i64::from(it.is_live),
                    it.features.as_str(),
                    it.outcome.as_str(),
                    it.bonus,
                    it.turns,
                    &it.body[..]
                ]
                .to_vec()
            })
            .collect();
        self.insert(
            "episodes (domain, number, dialogue, part, at, kept_at, policy, is_live, features, outcome, bonus, turns, body)",
            &rows,
            "",
        )
        .await
        .map(drop)
    }

    pub async fn amend_episode(
        &mut self,
        domain: &str,
        dialogue: i64,
        part: i64,
        outcome: &str,
        bonus: Option<f64>,
    ) -> Result<()> {
        let sql =
            "UPDATE episodes SET outcome = $4, bonus = $5 WHERE domain || '' = $1 AND dialogue = $2 AND part = $3";
        self.run(sql, args![domain, dialogue, part, outcome, bonus]).await
    }

    /// The episodes with numbers in a range, in order.
    pub async fn episodes(
        &mut self,
        domain: &str,
        numbers: std::ops::RangeInclusive<i64>,
        filter: &EpisodeFilter,
    ) -> Result<Vec<StoredEpisode>> {
        let sql = "SELECT * FROM episodes WHERE domain = $1 AND number BETWEEN $2 AND $3 AND at BETWEEN $4 AND $5 \
                   AND policy BETWEEN $6 AND $7 ORDER BY number";
        let EpisodeFilter { ended, policies } = filter;
        let bounds = args![
            domain,
            *numbers.start(),
            *numbers.end(),
            *ended.start(),
            *ended.end(),
            *policies.start(),
            *policies.end()
        ];
        self.rows(sql, bounds).await?.iter().map(StoredEpisode::of).collect()
    }

    /// The number of the oldest episode that retention has left.
    pub async fn first_episode(&mut self, domain: &str) -> Result<i64> {
        let row =
            self.row("SELECT number FROM episodes WHERE domain = $1 ORDER BY number LIMIT 1", args![domain]).await?;
        row.map_or(Ok(1), |row| row.get("number"))
    }
}
