//! The stored versions of a domain's policy.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::args::args;
use super::connection::Row;
use super::policy_state::timestamp;
use super::{Connection, PolicyState, Result, StoreError};
use crate::policy::PolicyFile;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    #[default]
    Start,
    /// A checkpoint of online learning. Only these are ever thinned out.
    Online,
    Retrained,
    Imported,
    /// An earlier version put back, by a rollback or on resuming.
    Restored,
}

#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[schemars(rename = "Policy")]
pub struct PolicyInfo {
    pub version: i64,
    pub origin: Origin,
    pub learner: String,
    pub features: String,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub created_at: Timestamp,
    /// The number of the last episode that it has had the chance to learn from.
    pub seen: i64,
    pub dialogues_learnt: i64,
    pub transitions_learnt: i64,
    pub note: String,
    /// Its off-policy evaluation, a `Comparison`, if it has had one.
    #[schemars(extend("type" = ["object", "null"]))]
    pub estimate: Option<serde_json::Value>,
}

const INFO: &str = "version, origin, learner, features, created_at, seen, dialogues, transitions, note, estimate";

impl PolicyInfo {
    fn of(row: &Row) -> Result<Self> {
        Ok(Self {
            version: row.get("version")?,
            origin: serde_json::from_value(row.get::<&str>("origin")?.into()).map_err(StoreError::unreadable)?,
            learner: row.get("learner")?,
            features: row.get("features")?,
            created_at: timestamp(row, "created_at")?,
            seen: row.get("seen")?,
            dialogues_learnt: row.get("dialogues")?,
            transitions_learnt: row.get("transitions")?,
            note: row.get("note")?,
            estimate: row
                .get::<Option<&str>>("estimate")?
                .map(serde_json::from_str)
                .transpose()
                .map_err(StoreError::unreadable)?,
        })
    }
}

impl Connection {
    /// Stores a policy under the next version of a locked policy state.
    pub async fn add_policy(
        &mut self,
        domain: &str,
        policy_state: &mut PolicyState,
        info: PolicyInfo,
        file: &PolicyFile,
    ) -> Result<PolicyInfo> {
        policy_state.versions += 1;
        let (origin, estimate) =
            (format!("{:?}", info.origin).to_lowercase(), info.estimate.map(|estimate| estimate.to_string()));
        let sql = format!(
            "INSERT INTO policies (domain, body, {INFO}) VALUES ($1, $2, $3, $4, $5, $6, (SELECT now FROM clock), $7, $8, $9, $10, $11) RETURNING {INFO}"
        );
        let body = file.to_bytes().map_err(StoreError::unwritable)?;
        let values = args![
            domain,
            &body[..],
            policy_state.versions,
            origin.as_str(),
            file.learner.as_str(),
            file.features.as_str(),
            info.seen,
            info.dialogues_learnt,
            info.transitions_learnt,
            info.note.as_str(),
            estimate.as_deref(),
        ];
        PolicyInfo::of(
            &self.row(&sql, values).await?.ok_or_else(|| StoreError::unreadable("an insert returned nothing"))?,
        )
    }

    pub async fn policy(&mut self, domain: &str, version: i64) -> Result<Option<(PolicyInfo, PolicyFile)>> {
        let row = self.row("SELECT * FROM policies WHERE domain = $1 AND version = $2", args![domain, version]).await?;
        row.map(|row| {
            Ok((PolicyInfo::of(&row)?, PolicyFile::from_bytes(row.get("body")?).map_err(StoreError::unreadable)?))
        })
        .transpose()
    }

    /// Newest first.
    pub async fn policies(&mut self, domain: &str) -> Result<Vec<PolicyInfo>> {
        let sql = format!("SELECT {INFO} FROM policies WHERE domain = $1 ORDER BY version DESC");
        self.rows(&sql, args![domain]).await?.iter().map(PolicyInfo::of).collect()
    }

    pub async fn set_estimate(&mut self, domain: &str, version: i64, estimate: &str) -> Result<()> {
        let sql = "UPDATE policies SET estimate = $3 WHERE domain = $1 AND version = $2";
        self.run(sql, args![domain, version, estimate]).await
    }
}
