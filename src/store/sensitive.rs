//! Which of a domain's slots have ever been sensitive. The database keeps this, since the domain's files can change.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::args::args;
use super::{Connection, Result, Store};
use crate::domain::Domain;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Sensitivity {
    /// Sensitive in any version of the domain that has been served or imported into. None is ever removed.
    pub slots: BTreeSet<String>,
    /// The fingerprint of the first such version.
    pub first_version: u64,
    /// When this record began, if there were dialogues already. It cannot speak for those.
    pub unknown_until: Option<i64>,
}

impl Sensitivity {
    /// Whether it speaks for a dialogue that began at this time.
    pub fn covers(&self, started_at: i64) -> bool {
        self.unknown_until.is_none_or(|until| started_at > until)
    }
}

impl Connection {
    pub async fn sensitive_slots(&mut self, domain: &str) -> Result<BTreeSet<String>> {
        Ok(self.status(domain).await?.policy_state.sensitivity.unwrap_or_default().slots)
    }
}

impl Store {
    /// Adds a domain's sensitive slots to its record. Call it before storing any dialogue under this version.
    pub async fn note_sensitive_slots(&self, domain: &Domain) -> Result<()> {
        let slots: BTreeSet<String> = domain.sensitive_slots().map(ToString::to_string).collect();
        let known = self.read().await?.status(&domain.name).await?.policy_state.sensitivity;
        if known.is_some_and(|known| known.slots.is_superset(&slots)) {
            return Ok(());
        }
        let mut connection = self.begin().await?;
        let mut policy_state = connection.lock_policy_state(&domain.name).await?;
        let sql = "SELECT (SELECT now FROM clock) AS now FROM dialogues WHERE domain = $1 LIMIT 1";
        let unknown_until =
            connection.row(sql, args![domain.name.as_str()]).await?.map(|row| row.get("now")).transpose()?;
        let new = Sensitivity { slots: BTreeSet::new(), first_version: domain.fingerprint, unknown_until };
        policy_state.sensitivity.get_or_insert(new).slots.extend(slots);
        connection.save_policy_state(&domain.name, &policy_state).await?;
        connection.commit().await
    }
}
