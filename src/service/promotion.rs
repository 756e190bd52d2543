//! Making a policy live, unless the log or the guard speaks against it.

use super::registry::promote_in;
use super::{Registry, Result, ServiceError, guard, retrain};
use crate::policy::PolicyFile;

impl Registry<'_> {
    /// Makes a version live; the learner then replays into it the episodes that it has not seen.
    /// Unless forced, a version is refused if the log shows it to be worse than the live one, or the guard objects.
    pub async fn promote(&self, version: i64, force: bool) -> Result<()> {
        self.require_policy()?;
        // Checked again under the lock. Here it keeps a stale request from being told to use force.
        self.expectation.check(&self.policy_state().await?)?;
        let (_, file) = self.usable(&mut self.store.read().await?, version).await?;
        if !force && let Some(objection) = self.objection(version, &file).await? {
            return Err(ServiceError::Refused(format!("{objection} Force it to promote it all the same.")));
        }
        let (mut connection, mut policy_state) = self.open().await?;
        self.find(&mut connection, version).await?;
        promote_in(&mut policy_state, version);
        self.close(
            connection,
            &policy_state,
            &format!("promoted version {version}{}", if force { ", by force" } else { "" }),
        )
        .await
    }

    async fn objection(&self, version: i64, file: &PolicyFile) -> Result<Option<String>> {
        if self.agent.prior.is_some() {
            let comparison = retrain::compare(self, version, self.policy_state().await?.live).await?;
            if comparison.verdict == retrain::Verdict::Worse {
                return Ok(Some(comparison.explanation));
            }
        }
        Ok(guard::objection(self.agent, file).await?.map(|reason| format!("The guard refuses it: {reason}.")))
    }
}
