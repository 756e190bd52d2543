//! A domain's policy state (which policy serves, and how far learning has got), its lease, and its audit trail.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::args::args;
use super::connection::Row;
use super::{Connection, Result, Sensitivity, StoreError, StoredEpisode};
use crate::learn::evaluate::holdout::{Gains, Watch};

/// Sums over dialogues.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    /// All of them, and those known to have failed.
    pub calls: f64,
    pub failures: f64,
    /// Those with a known outcome, and their rewards.
    pub weight: f64,
    pub sum: f64,
    pub squares: f64,
}

/// A policy on trial, beside the one that it must not fall far behind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    pub challenger: Tally,
    pub control: Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Canary {
    /// When it started, in the database's milliseconds. It tells two trials of one version apart.
    #[serde(default = "id_from_the_first_release")]
    pub id: u64,
    pub version: i64,
    pub share: f64,
    pub trial: Trial,
}

/// That release kept none, and 0 stands for no canary.
fn id_from_the_first_release() -> u64 {
    1
}

/// A time when the policy was frozen, in the database's milliseconds, and the episodes that were numbered in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Freeze {
    pub time: std::ops::Range<i64>,
    pub episodes: std::ops::Range<i64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PolicyState {
    /// The version that serves and learns; 0 before there is one.
    pub live: i64,
    /// The last version that an operator chose, or the starting one. Online learning is held against it.
    pub baseline: i64,
    /// What was live before an operator last chose a version.
    pub previous: Option<i64>,
    /// Rises when another policy is put in charge, and not as one learns.
    pub term: u64,
    pub canary: Option<Canary>,
    /// The live policy against the baseline. Release 0.1.0 keeps other sums as `watch`, and each ignores the other's.
    #[serde(rename = "baseline_watch")]
    pub watch: Watch,
    /// A starting policy's version, and what live policies have gained over it. Promotions and rollbacks leave it be.
    pub gains: (i64, Gains),
    pub frozen: bool,
    /// Oldest first. One that is still on has no end.
    pub freezes: Vec<Freeze>,
    /// The last numbers given to a policy and to an episode.
    pub versions: i64,
    pub episodes: i64,
    /// How many stored episodes have had their outcome replaced.
    pub late_outcomes: u64,
    /// Rises whenever the taught examples change.
    pub examples: i64,
    /// Release 0.1.0 kept none, and drops it when it writes the policy state.
    pub sensitivity: Option<Sensitivity>,
}

impl PolicyState {
    /// Where a rollback goes, unless it is told.
    pub fn rollback_target(&self) -> i64 {
        self.previous.unwrap_or(self.baseline)
    }

    /// A change of learner or features brings another starting policy, and the count begins again.
    pub fn gains_over(&self, start: i64) -> Gains {
        let (version, gains) = self.gains;
        if version == start { gains } else { Gains::default() }
    }
    pub fn was_frozen_at(&self, time: i64) -> bool {
        self.freezes.iter().any(|freeze| freeze.time.contains(&time))
    }

    /// Whether an episode is kept from online learning for good.
    pub fn withholds(&self, episode: &StoredEpisode) -> bool {
        self.was_frozen_at(episode.at) || self.freezes.iter().any(|freeze| freeze.episodes.contains(&episode.number))
    }

    /// Notes a freeze that begins at `time`, after the episode numbered `last_episode`.
    pub fn begin_freeze(&mut self, time: i64, last_episode: i64) {
        self.freezes.push(Freeze { time: time..i64::MAX, episodes: last_episode + 1..i64::MAX });
    }

    pub fn end_freeze(&mut self, time: i64) {
        if let Some(freeze) = self.freezes.last_mut() {
            freeze.time.end = time;
            freeze.episodes.end = self.episodes + 1;
        }
    }
}

/// A policy state as read, and the work that waits.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub policy_state: PolicyState,
    /// Rises with every write of the policy state.
    pub revision: i64,
    pub has_finished: bool,
    pub has_overdue: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct AuditEntry {
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub at: Timestamp,
    pub actor: String,
    pub action: String,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Audit")]
pub struct AuditPage {
    pub entries: Vec<AuditEntry>,
    /// The `before` of the next page, if there are older entries.
    pub next: Option<i64>,
}

fn policy_state_of(row: &Row) -> Result<PolicyState> {
    serde_json::from_str(row.get("ledger")?).map_err(StoreError::unreadable)
}

pub(super) fn timestamp(row: &Row, column: &str) -> Result<Timestamp> {
    Timestamp::from_millisecond(row.get(column)?).map_err(StoreError::unreadable)
}

const STATUSES: &str = "SELECT name, ledger, revision, \
    (SELECT dialogue FROM agenda WHERE domain = name AND due = 0 LIMIT 1) AS finished, \
    (SELECT dialogue FROM agenda WHERE domain = name AND due > 0 AND due <= (SELECT now FROM clock) LIMIT 1) AS overdue \
    FROM domains";

impl Status {
    fn of(row: &Row) -> Result<Self> {
        let has = |column| row.get::<Option<i64>>(column).map(|found| found.is_some());
        Ok(Self {
            policy_state: policy_state_of(row)?,
            revision: row.get("revision")?,
            has_finished: has("finished")?,
            has_overdue: has("overdue")?,
        })
    }
}

impl Connection {
    pub async fn status(&mut self, domain: &str) -> Result<Status> {
        let row = self.row(&format!("{STATUSES} WHERE name = $1"), args![domain]).await?;
        row.as_ref().map_or(Ok(Status::default()), Status::of)
    }

    /// The status of a bot and of each of its tasks, by name.
    pub async fn statuses(&mut self, bot: &str) -> Result<BTreeMap<String, Status>> {
        let sql = format!("{STATUSES} WHERE name = $1 OR name > $1 || '.' AND name < $1 || '/'");
        self.rows(&sql, args![bot]).await?.iter().map(|row| Ok((row.get("name")?, Status::of(row)?))).collect()
    }

    /// The domains that have a dialogue which is open, or waits for the learner.
    pub async fn busy_domains(&mut self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM domains WHERE (SELECT due FROM agenda WHERE domain = name AND due >= 0 ORDER BY due LIMIT 1) IS NOT NULL";
        self.rows(sql, &[]).await?.iter().map(|row| row.get("name")).collect()
    }

    /// Each domain's revision, or nothing if they still add up to `total`.
    pub async fn revisions_unless(&mut self, total: i64) -> Result<BTreeMap<String, i64>> {
        let sql = "SELECT name, revision FROM domains WHERE (SELECT CAST(sum(revision) AS BIGINT) FROM domains) <> $1";
        self.rows(sql, args![total]).await?.iter().map(|row| Ok((row.get("name")?, row.get("revision")?))).collect()
    }

    /// Locks a policy state for the rest of the transaction, making it if need be. A learner that read it earlier will fail to commit.
    pub async fn lock_policy_state(&mut self, domain: &str) -> Result<PolicyState> {
        let sql = "INSERT INTO domains (name, revision) VALUES ($1, 1) \
                   ON CONFLICT (name) DO UPDATE SET revision = domains.revision + 1 RETURNING ledger";
        self.row(sql, args![domain]).await?.as_ref().map_or(Ok(PolicyState::default()), policy_state_of)
    }

    /// Locks a policy state for the lease holder, unless it has changed or the lease has passed to another.
    /// A task has no lease of its own, and is locked after its bot.
    pub async fn lock_policy_state_as_learner(
        &mut self,
        domain: &str,
        revision: i64,
        fence: Option<i64>,
    ) -> Result<bool> {
        let sql = "UPDATE domains SET revision = revision + 1 \
                   WHERE name = $1 AND revision = $2 AND fence = coalesce($3, fence) RETURNING revision";
        Ok(self.row(sql, args![domain, revision, fence]).await?.is_some())
    }

    /// Writes a policy state that this transaction has locked.
    pub async fn save_policy_state(&mut self, domain: &str, policy_state: &PolicyState) -> Result<()> {
        let json = serde_json::to_string(policy_state).map_err(StoreError::unwritable)?;
        self.run("UPDATE domains SET ledger = $2 WHERE name = $1", args![domain, json.as_str()]).await
    }

    /// Takes or renews the lease for `term`, and returns its fencing number. A term of zero gives it up.
    pub async fn lease(&mut self, domain: &str, holder: &str, term: Duration) -> Result<Option<i64>> {
        let sql = "UPDATE domains SET fence = CASE holder WHEN $2 THEN fence ELSE fence + 1 END, holder = $2, \
                   lease_until = (SELECT now FROM clock) + $3 \
                   WHERE name = $1 AND (holder = $2 OR lease_until <= (SELECT now FROM clock)) RETURNING fence";
        self.row(sql, args![domain, holder, term.as_millis() as i64]).await?.map(|row| row.get("fence")).transpose()
    }

    pub async fn record(&mut self, domain: &str, actor: &str, action: &str) -> Result<()> {
        self.run(
            "INSERT INTO audit (domain, at, actor, action) VALUES ($1, (SELECT now FROM clock), $2, $3)",
            args![domain, actor, action],
        )
        .await
    }

    /// The latest entries before a time, newest first. A page goes past `most` sooner than part those of one millisecond.
    pub async fn audit(&mut self, domain: &str, before: i64, most: i64) -> Result<AuditPage> {
        let earlier = "FROM audit WHERE domain = $1 AND at < $2";
        let floor = format!("SELECT at {earlier} ORDER BY at DESC LIMIT 1 OFFSET $3");
        let sql = format!("SELECT * {earlier} AND at >= coalesce(({floor}), 0) ORDER BY at DESC");
        let entry = |row: &Row| {
            Ok(AuditEntry { at: timestamp(row, "at")?, actor: row.get("actor")?, action: row.get("action")? })
        };
        let rows = self.rows(&sql, args![domain, before, most - 1]).await?;
        let entries = rows.iter().map(entry).collect::<Result<Vec<_>>>()?;
        let oldest = entries.last().map_or(0, |entry| entry.at.as_millisecond());
        let older = self.row(&format!("SELECT at {earlier} LIMIT 1"), args![domain, oldest]).await?;
        Ok(AuditPage { entries, next: older.map(|_| oldest) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_releases_policy_state_opens_with_a_new_watch() {
        let tally = r#"{"weight":40.5,"sum":500.0,"squares":7000.0}"#;
        let stored = format!(r#"{{"live":9,"baseline":1,"watch":{{"challenger":{tally},"control":{tally}}}}}"#);
        let opened: PolicyState = serde_json::from_str(&stored).unwrap();
        assert_eq!(opened, PolicyState { live: 9, baseline: 1, ..PolicyState::default() });
        assert!(serde_json::to_value(opened).unwrap().get("watch").is_none(), "that release would misread it");
    }
}
