//! The policy registry, for the command line and the admin API alike. Every change is one audited transaction.

use serde_json::{Value, json};

use super::{Result, ServiceError, guard, retrain};
use crate::assemble::Bot;
use crate::policy::PolicyFile;
use crate::store::{AuditEntry, Canary, Ledger, Link, Origin, PolicyInfo, Store, Tally, Trial};

/// A canary needs the live policy to keep enough calls to be compared with.
const LARGEST_CANARY: f64 = 0.9;
const AUDIT_ENTRIES: i64 = 500;

#[derive(Clone, Copy)]
pub struct Registry<'a> {
    pub(super) store: &'a Store,
    pub(super) bot: &'a Bot,
    actor: &'a str,
}

impl<'a> Registry<'a> {
    pub fn new(store: &'a Store, bot: &'a Bot, actor: &'a str) -> Self {
        Self { store, bot, actor }
    }

    pub(super) fn name(&self) -> &'a str {
        &self.bot.domain().name
    }

    pub async fn ledger(&self) -> Result<Ledger> {
        Ok(self.store.read().await?.status(self.name()).await?.ledger)
    }

    /// The ledger, which a domain that has never been served gets now. One that a server keeps is left as it is.
    pub async fn existing(&self) -> Result<Ledger> {
        let ledger = self.ledger().await?;
        if ledger.live == 0 { self.prepare().await } else { Ok(ledger) }
    }

    async fn find(&self, link: &mut Link, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        link.policy(self.name(), version)
            .await?
            .ok_or_else(|| ServiceError::NotFound(format!("version {version} of this domain's policy")))
    }

    pub async fn stored(&self, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        self.find(&mut self.store.read().await?, version).await
    }

    /// A stored policy that this domain can serve.
    async fn usable(&self, link: &mut Link, version: i64) -> Result<(PolicyInfo, PolicyFile)> {
        let (info, file) = self.find(link, version).await?;
        self.bot.restore(&file).map_err(ServiceError::Refused)?;
        Ok((info, file))
    }

    pub(super) async fn open(&self) -> Result<(Link, Ledger)> {
        let mut link = self.store.begin().await?;
        let ledger = link.lock_ledger(self.name()).await?;
        Ok((link, ledger))
    }

    pub(super) async fn close(&self, mut link: Link, ledger: &Ledger, action: &str) -> Result<()> {
        link.save_ledger(self.name(), ledger).await?;
        link.record(self.name(), self.actor, action).await?;
        link.commit().await?;
        tracing::info!(domain = self.name(), actor = self.actor, action, "admin action");
        Ok(())
    }

    /// Sees that the live policy is one that the domain can serve. A policy of another learner or feature set
    /// stays in the registry, and the newest that fits, or else the starting policy, takes its place.
    pub async fn prepare(&self) -> Result<Ledger> {
        let ledger = self.ledger().await?;
        match self.usable(&mut self.store.read().await?, ledger.live).await {
            Ok(_) => return Ok(ledger),
            Err(ServiceError::NotFound(_) | ServiceError::Refused(_)) => {}
            Err(error) => return Err(error),
        }
        let (mut link, mut ledger) = self.open().await?;
        let start = self.bot.save(&*self.bot.start());
        let has_served = |info: &&PolicyInfo| {
            !matches!(info.origin, Origin::Imported | Origin::Retrained) || info.version == ledger.live
        };
        let policies = link.policies(self.name()).await?;
        let earlier = policies
            .iter()
            .filter(has_served)
            .find(|info| info.learner == start.learner && info.features == start.features);
        match earlier {
            Some(info) if self.usable(&mut link, info.version).await.is_ok() => {
                // Another replica may have got here first.
                if info.version == ledger.live {
                    return Ok(ledger);
                }
                self.restore(
                    &mut link,
                    &mut ledger,
                    info.version,
                    "the domain's learner or features changed back",
                    None,
                )
                .await?;
            }
            _ => {
                let info = PolicyInfo { seen: ledger.episodes, ..PolicyInfo::default() };
                let version = link.add_policy(self.name(), &mut ledger, info, &start).await?.version;
                put_in_charge(&mut ledger, version);
            }
        }
        (ledger.canary, ledger.previous) = (None, None);
        self.close(
            link,
            &ledger,
            &format!("started {} on features {} as version {}", start.learner, start.features, ledger.live),
        )
        .await?;
        Ok(ledger)
    }

    /// Makes a copy of `version` live, as having seen every episode so far, so that none is replayed into it.
    pub(super) async fn restore(
        &self,
        link: &mut Link,
        ledger: &mut Ledger,
        version: i64,
        why: &str,
        counts: Option<&PolicyInfo>,
    ) -> Result<()> {
        let (info, file) = self.usable(link, version).await?;
        let (origin, note) = (Origin::Restored, format!("version {version} again: {why}"));
        let info =
            PolicyInfo { origin, note, seen: ledger.episodes, estimate: None, ..counts.cloned().unwrap_or(info) };
        let copy = link.add_policy(self.name(), ledger, info, &file).await?.version;
        put_in_charge(ledger, copy);
        Ok(())
    }

    /// The live policy and what stands around it.
    pub async fn overview(&self) -> Result<Value> {
        let ledger = self.ledger().await?;
        Ok(overview(self.bot, &ledger, &self.stored(ledger.live).await?.0))
    }

    pub async fn list(&self) -> Result<Vec<PolicyInfo>> {
        Ok(self.store.read().await?.policies(self.name()).await?)
    }

    pub async fn audit(&self) -> Result<Vec<AuditEntry>> {
        Ok(self.store.read().await?.audit(self.name(), AUDIT_ENTRIES).await?)
    }

    /// Adds a policy as a candidate. It serves no one until it is promoted or made a canary.
    pub async fn import(&self, file: &PolicyFile) -> Result<PolicyInfo> {
        self.bot.restore(file).map_err(|reason| crate::dialogue::InputError::Invalid(format!("policy: {reason}")))?;
        let (mut link, mut ledger) = self.open().await?;
        let info = PolicyInfo { origin: Origin::Imported, seen: ledger.episodes, ..PolicyInfo::default() };
        let info = link.add_policy(self.name(), &mut ledger, info, file).await?;
        self.close(link, &ledger, &format!("imported version {}", info.version)).await?;
        Ok(info)
    }

    /// Makes a version live; the learner then replays into it the episodes that it has not seen.
    /// Unless forced, a version is refused if the log shows it to be worse than the live one, or the guard objects.
    pub async fn promote(&self, version: i64, force: bool) -> Result<()> {
        let (_, file) = self.usable(&mut self.store.read().await?, version).await?;
        if !force && let Some(objection) = self.objection(version, &file).await? {
            return Err(ServiceError::Refused(format!("{objection} Force it to promote it all the same.")));
        }
        let (mut link, mut ledger) = self.open().await?;
        self.find(&mut link, version).await?;
        promote_in(&mut ledger, version);
        self.close(link, &ledger, &format!("promoted version {version}{}", if force { ", by force" } else { "" })).await
    }

    async fn objection(&self, version: i64, file: &PolicyFile) -> Result<Option<String>> {
        if self.bot.prior.is_some() {
            let comparison = retrain::compare(self, version, self.ledger().await?.live).await?;
            if comparison.verdict == retrain::Verdict::Worse {
                return Ok(Some(comparison.explanation));
            }
        }
        Ok(guard::objection(self.bot, file).await?.map(|reason| format!("The guard refuses it: {reason}.")))
    }

    /// Goes back to `version`, or to what was live before the last promotion, or else to the baseline.
    pub async fn roll_back(&self, version: Option<i64>) -> Result<()> {
        let (mut link, mut ledger) = self.open().await?;
        let previous = ledger.previous.take();
        let version = version.or(previous).unwrap_or(ledger.baseline);
        self.restore(&mut link, &mut ledger, version, "rolled back", None).await?;
        self.close(link, &ledger, &format!("rolled back to version {version}")).await
    }

    /// A frozen policy serves and does not learn. What ends meanwhile is kept for retraining, and not replayed.
    pub async fn set_frozen(&self, frozen: bool) -> Result<()> {
        let (mut link, mut ledger) = self.open().await?;
        let now = link.now().await?;
        if frozen && !ledger.frozen {
            let oldest = link.first_episode(self.name()).await?;
            ledger.freezes.retain(|freeze| freeze.episodes.end >= oldest);
            ledger.begin_freeze(now, ledger.episodes);
        } else if ledger.frozen && !frozen {
            let (live, baseline) = (ledger.live, ledger.baseline);
            // The first release did not note when a freeze began, but the live policy has learnt nothing since.
            if ledger.freezes.is_empty() {
                ledger.begin_freeze(now, self.find(&mut link, live).await?.0.seen);
            }
            ledger.end_freeze(now);
            self.restore(&mut link, &mut ledger, live, "resumed", None).await?;
            ledger.baseline = baseline;
        }
        ledger.frozen = frozen;
        self.close(link, &ledger, if frozen { "froze the policy" } else { "resumed learning" }).await
    }

    pub async fn start_canary(&self, version: i64, share: f64) -> Result<()> {
        if !(share > 0.0 && share <= LARGEST_CANARY) {
            return Err(ServiceError::invalid("share", format!("a number above 0, up to {LARGEST_CANARY}")));
        }
        let (mut link, mut ledger) = self.open().await?;
        self.usable(&mut link, version).await?;
        ledger.canary = Some(Canary { version, share, trial: Trial::default() });
        self.close(link, &ledger, &format!("made version {version} a canary for a share of {share}")).await
    }

    pub async fn withdraw_canary(&self) -> Result<()> {
        let (link, mut ledger) = self.open().await?;
        let canary = ledger.canary.take().ok_or_else(|| ServiceError::NotFound("canary".into()))?;
        self.close(link, &ledger, &format!("withdrew canary {}", canary.version)).await
    }
}

fn put_in_charge(ledger: &mut Ledger, version: i64) {
    (ledger.live, ledger.baseline, ledger.watch) = (version, version, Trial::default());
}

pub(super) fn promote_in(ledger: &mut Ledger, version: i64) {
    ledger.previous = Some(ledger.live);
    ledger.canary = ledger.canary.filter(|canary| canary.version != version);
    put_in_charge(ledger, version);
}

pub(super) fn overview(bot: &Bot, ledger: &Ledger, live: &PolicyInfo) -> Value {
    let arms = |trial: Trial| {
        let arm = |tally: Tally| {
            json!({
                "dialogues": tally.calls.max(tally.weight).round(),
                "reward": tally.mean().filter(|_| trial.has_telling_rewards()),
                "failed": tally.failure_rate(),
            })
        };
        json!({"canary": arm(trial.challenger), "live": arm(trial.control)})
    };
    json!({
        "domain": bot.domain().name,
        "version": live.version,
        "origin": live.origin,
        "learner": live.learner,
        "features": live.features,
        "behaviour": bot.domain().learning.behaviour,
        "created_at": live.created_at,
        "dialogues_learnt": live.dialogues_learnt,
        "transitions_learnt": live.transitions_learnt,
        "dialogues_finished": ledger.episodes,
        "frozen": ledger.frozen,
        "baseline": ledger.baseline,
        "canary": ledger.canary.map(|canary| json!({
            "version": canary.version,
            "share": canary.share,
            "arms": arms(canary.trial),
        })),
    })
}

impl super::Edition {
    /// The policy that this replica serves now.
    pub fn overview(&self) -> Value {
        overview(&self.bot, &self.ledger, &self.live.info)
    }
}
