//! The policy registry, for the command line and the admin API alike. Every change is one audited transaction.

use super::error::from_one_to;
use super::{Expectation, Overview, Result, ServiceError};
use crate::assemble::Agent;
use crate::learn::evaluate::holdout::Watch;
use crate::policy::PolicyFile;
use crate::store::{AuditPage, Canary, Connection, Origin, PolicyInfo, PolicyState, Store, Trial};

/// A canary needs the live policy to keep enough calls to be compared with.
pub const LARGEST_CANARY: f64 = 0.9;
pub const LARGEST_AUDIT_PAGE: i64 = 500;

#[derive(Clone, Copy)]
pub struct Registry<'a> {
    pub(super) store: &'a Store,
    pub(super) agent: &'a Agent,
    actor: &'a str,
    pub(super) expectation: Expectation,
}

impl<'a> Registry<'a> {
    pub fn new(store: &'a Store, agent: &'a Agent, actor: &'a str) -> Self {
        Self { store, agent, actor, expectation: Expectation::default() }
    }

    /// A registry that refuses every change unless things stand as expected.
    pub fn expecting(self, expectation: Expectation) -> Self {
        Self { expectation, ..self }
    }

    pub(super) fn name(&self) -> &'a str {
        &self.agent.domain().name
    }

    /// A bot only finds out which task is meant, and learns nothing by it.
    pub fn require_policy(&self) -> Result<()> {
        if self.agent.tasks.is_empty() {
            return Ok(());
        }
        let tasks = Vec::from_iter(self.agent.tasks.iter().map(|task| task.domain().name.as_str())).join(", ");
        Err(ServiceError::Refused(format!(
            "each task of \"{}\" has its own policy; expected one of: {tasks}",
            self.name()
        )))
    }

    pub async fn policy_state(&self) -> Result<PolicyState> {
        Ok(self.store.read().await?.status(self.name()).await?.policy_state)
    }

    /// The policy state, which a domain that has never been served gets now. One that a server keeps is left as it is.
    pub async fn existing(&self) -> Result<PolicyState> {
        let policy_state = self.policy_state().await?;
        if policy_state.live == 0 { self.prepare().await } else { Ok(policy_state) }
    }

    pub(super) async fn find(&self, connection: &mut Connection, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        connection
            .policy(self.name(), version)
            .await?
            .ok_or_else(|| ServiceError::NotFound(format!("version {version} of this domain's policy")))
    }

    pub async fn stored(&self, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        self.find(&mut self.store.read().await?, version).await
    }

    /// A stored policy that this domain can serve.
    pub(super) async fn usable(&self, connection: &mut Connection, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        let (info, file) = self.find(connection, version).await?;
        self.agent.restore(&file).map_err(ServiceError::Refused)?;
        Ok((info, file))
    }

    pub(super) async fn open(&self) -> Result<(Connection, PolicyState)> {
        let mut connection = self.store.begin().await?;
        let policy_state = connection.lock_policy_state(self.name()).await?;
        self.expectation.check(&policy_state)?;
        Ok((connection, policy_state))
    }

    pub(super) async fn close(
        &self,
        mut connection: Connection,
        policy_state: &PolicyState,
        action: &str,
    ) -> Result<()> {
        connection.save_policy_state(self.name(), policy_state).await?;
        connection.record(self.name(), self.actor, action).await?;
        connection.commit().await?;
        tracing::info!(domain = self.name(), actor = self.actor, action, "admin action");
        Ok(())
    }

    /// Sees that the live policy is one that the domain can serve. A policy of another learner or feature set
    /// stays in the registry, and the newest that fits, or else the starting policy, takes its place.
    pub async fn prepare(&self) -> Result<PolicyState> {
        let policy_state = self.policy_state().await?;
        match self.usable(&mut self.store.read().await?, policy_state.live).await {
            Ok(_) => return Ok(policy_state),
            Err(ServiceError::NotFound(_) | ServiceError::Refused(_)) => {}
            Err(error) => return Err(error),
        }
        let (mut connection, mut policy_state) = self.open().await?;
        let start = self.agent.save(&*self.agent.start());
        let has_served = |info: &&PolicyInfo| {
            !matches!(info.origin, Origin::Imported | Origin::Retrained) || info.version == policy_state.live
        };
        let policies = connection.policies(self.name()).await?;
        let earlier = policies
            .iter()
            .filter(has_served)
            .find(|info| info.learner == start.learner && info.features == start.features);
        match earlier {
            Some(info) if self.usable(&mut connection, info.version).await.is_ok() => {
                // Another replica may have got here first.
                if info.version == policy_state.live {
                    return Ok(policy_state);
                }
                self.restore(
                    &mut connection,
                    &mut policy_state,
                    info.version,
                    "the domain's learner or features changed back",
                    None,
                )
                .await?;
            }
            _ => {
                let info = PolicyInfo { seen: policy_state.episodes, ..PolicyInfo::default() };
                let version = connection.add_policy(self.name(), &mut policy_state, info, &start).await?.version;
                put_in_charge(&mut policy_state, version);
            }
        }
        (policy_state.canary, policy_state.previous) = (None, None);
        self.close(
            connection,
            &policy_state,
            &format!("started {} on features {} as version {}", start.learner, start.features, policy_state.live),
        )
        .await?;
        Ok(policy_state)
    }

    /// Makes a copy of `version` live, as having seen every episode so far, so that none is replayed into it.
    pub(super) async fn restore(
        &self,
        connection: &mut Connection,
        policy_state: &mut PolicyState,
        version: i64,
        why: &str,
        counts: Option<&PolicyInfo>,
    ) -> Result<()> {
        let (info, file) = self.usable(connection, version).await?;
        let (origin, note) = (Origin::Restored, format!("version {version} again: {why}"));
        let info =
            PolicyInfo { origin, note, seen: policy_state.episodes, estimate: None, ..counts.cloned().unwrap_or(info) };
        let copy = connection.add_policy(self.name(), policy_state, info, &file).await?.version;
        put_in_charge(policy_state, copy);
        Ok(())
    }

    /// The live policy and what stands around it.
    pub async fn overview(&self) -> Result<Overview> {
        let policy_state = self.policy_state().await?;
        Ok(Overview::new(self.agent, &policy_state, &self.stored(policy_state.live).await?.0))
    }

    pub async fn list(&self) -> Result<Vec<PolicyInfo>> {
        Ok(self.store.read().await?.policies(self.name()).await?)
    }

    /// The version that a policy of this learner and these features started from.
    pub(super) async fn start_of(&self, policy: &PolicyInfo) -> Result<Option<i64>> {
        let is_start = |info: &&PolicyInfo| {
            info.origin == Origin::Start && info.learner == policy.learner && info.features == policy.features
        };
        Ok(self.list().await?.iter().find(is_start).map(|info| info.version))
    }

    pub async fn audit(&self, before: Option<i64>, limit: Option<i64>) -> Result<AuditPage> {
        let limit = from_one_to(LARGEST_AUDIT_PAGE, "limit", limit.unwrap_or(LARGEST_AUDIT_PAGE))?;
        Ok(self.store.read().await?.audit(self.name(), before.unwrap_or(i64::MAX), limit).await?)
    }

    /// Adds a policy as a candidate. It serves no one until it is promoted or made a canary.
    pub async fn import(&self, file: &PolicyFile) -> Result<PolicyInfo> {
        self.require_policy()?;
        self.agent.restore(file).map_err(|reason| crate::dialogue::InputError::Invalid(format!("policy: {reason}")))?;
        let (mut connection, mut policy_state) = self.open().await?;
        let info = PolicyInfo { origin: Origin::Imported, seen: policy_state.episodes, ..PolicyInfo::default() };
        let info = connection.add_policy(self.name(), &mut policy_state, info, file).await?;
        self.close(connection, &policy_state, &format!("imported version {}", info.version)).await?;
        Ok(info)
    }

    /// Goes back to `version`, or to what was live before a version was last chosen, or else to the baseline.
    pub async fn roll_back(&self, version: Option<i64>) -> Result<()> {
        self.require_policy()?;
        let (mut connection, mut policy_state) = self.open().await?;
        let target = policy_state.rollback_target();
        // Choosing a version may be a mistake, which a plain rollback undoes. That is never undone by another.
        policy_state.previous = version.map(|_| policy_state.live);
        let version = version.unwrap_or(target);
        self.restore(&mut connection, &mut policy_state, version, "rolled back", None).await?;
        self.close(connection, &policy_state, &format!("rolled back to version {version}")).await
    }

    /// A frozen policy serves and does not learn. What ends meanwhile is kept for retraining, and not replayed.
    pub async fn set_frozen(&self, frozen: bool) -> Result<()> {
        self.require_policy()?;
        let (mut connection, mut policy_state) = self.open().await?;
        let now = connection.now().await?;
        if frozen && !policy_state.frozen {
            let oldest = connection.first_episode(self.name()).await?;
            policy_state.freezes.retain(|freeze| freeze.episodes.end >= oldest);
            policy_state.begin_freeze(now, policy_state.episodes);
        } else if policy_state.frozen && !frozen {
            let PolicyState { live, baseline, watch, term, .. } = policy_state;
            // The first release did not note when a freeze began, but the live policy has learnt nothing since.
            if policy_state.freezes.is_empty() {
                policy_state.begin_freeze(now, self.find(&mut connection, live).await?.0.seen);
            }
            policy_state.end_freeze(now);
            self.restore(&mut connection, &mut policy_state, live, "resumed", None).await?;
            policy_state.baseline = baseline;
            policy_state.watch = watch;
            policy_state.term = term;
        }
        policy_state.frozen = frozen;
        self.close(connection, &policy_state, if frozen { "froze the policy" } else { "resumed learning" }).await
    }

    pub async fn start_canary(&self, version: i64, share: f64) -> Result<()> {
        self.require_policy()?;
        if !(share > 0.0 && share <= LARGEST_CANARY) {
            return Err(ServiceError::invalid("share", format!("a number above 0, up to {LARGEST_CANARY}")));
        }
        let (mut connection, mut policy_state) = self.open().await?;
        self.usable(&mut connection, version).await?;
        let id = connection.now().await?.unsigned_abs();
        let replaced = policy_state.canary.replace(Canary { id, version, share, trial: Trial::default() });
        let instead = replaced.map_or_default(|canary| format!(", in place of canary {}", canary.version));
        let action = format!("made version {version} a canary for a share of {share}{instead}");
        self.close(connection, &policy_state, &action).await
    }

    pub async fn withdraw_canary(&self) -> Result<()> {
        self.require_policy()?;
        let (connection, mut policy_state) = self.open().await?;
        let canary = policy_state.canary.take().ok_or_else(|| ServiceError::NotFound("canary".into()))?;
        self.close(connection, &policy_state, &format!("withdrew canary {}", canary.version)).await
    }
}

fn put_in_charge(policy_state: &mut PolicyState, version: i64) {
    policy_state.live = version;
    policy_state.baseline = version;
    policy_state.term += 1;
    policy_state.watch = Watch::default();
}

pub(super) fn promote_in(policy_state: &mut PolicyState, version: i64) {
    policy_state.previous = Some(policy_state.live);
    policy_state.canary = policy_state.canary.filter(|canary| canary.version != version);
    put_in_charge(policy_state, version);
}
