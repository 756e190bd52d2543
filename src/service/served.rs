//! A domain as one replica serves it: an immutable snapshot, swapped whole when anything changes.

use std::sync::Arc;

use arc_swap::ArcSwap;
use foldhash::HashSet;
use tokio::sync::{Mutex, Notify};

use super::lot::{Control, Holder, Lot};
use super::metrics::DomainMetrics;
use super::saved::Arm;
use super::{Metrics, Overview, Registry, Result, compute, submissions, teaching};
use crate::assemble::Agent;
use crate::dialogue::Dialogue;
use crate::domain::{Behaviour, Domain};
use crate::learn::Learner;
use crate::store::{PolicyInfo, PolicyState, Status, Store};

/// The share of learning dialogues that the starting policy keeps once another is the baseline, to measure gains against.
const START_SHARE: f64 = 0.02;
const MOST_TAUGHT_NOTED: usize = 16;

pub struct Version {
    pub info: PolicyInfo,
    pub learner: Box<dyn Learner>,
    /// False when the stored policy is of other features, and the starting policy stands in for it.
    pub fits: bool,
}

#[derive(Clone)]
pub struct DomainSnapshot {
    pub agent: Agent,
    /// A bot's tasks, in order. Each has its own policies and examples, and a reload replaces them all with the bot.
    pub tasks: Vec<Arc<Served>>,
    pub policy_state: PolicyState,
    pub live: Arc<Version>,
    pub(super) baseline: Arc<Version>,
    pub(super) start: Arc<Version>,
    /// Whether the baseline is the starting policy, or a copy of it.
    is_baseline_start: bool,
    canary: Option<Arc<Version>>,
    taught: Arc<HashSet<i64>>,
}

impl DomainSnapshot {
    /// The policy that this replica serves now.
    pub fn overview(&self) -> Overview {
        Overview::new(&self.agent, &self.policy_state, &self.live.info)
    }

    /// The share of new learning dialogues that the baseline holds, apart from a canary's.
    pub(super) fn baseline_share(&self) -> f64 {
        let is_learning_to_act = !self.policy_state.frozen
            && self.agent.tasks.is_empty()
            && self.agent.domain().learning.behaviour != Behaviour::Rules;
        if is_learning_to_act { self.policy_state.watch.baseline_share() } else { 0.0 }
    }

    pub(super) fn draw_arm(&self, dialogue: &Dialogue) -> Arm {
        let draw = (dialogue.seed() >> 11) as f64 / (1_u64 << 53) as f64;
        let canary_share = self.policy_state.canary.map_or(0.0, |canary| canary.share);
        let baseline = Control { version: self.policy_state.baseline, share: self.baseline_share() };
        let start =
            Control { version: self.start.info.version, share: if self.is_baseline_start { 0.0 } else { START_SHARE } };
        match self.policy_state.canary {
            _ if !dialogue.learn => Arm::Live,
            Some(canary) if draw < canary.share => Arm::Canary(canary.version),
            _ if baseline.share == 0.0 => Arm::Live,
            _ => Arm::Drawn(Lot::draw((draw - canary_share) / (1.0 - canary_share), baseline, start)),
        }
    }

    /// A dialogue whose policy has been withdrawn goes on with the live one.
    pub(super) fn policy(&self, arm: Arm) -> &Version {
        let own = match arm {
            Arm::Live | Arm::Drawn(Lot { holder: Holder::Live, .. }) => None,
            Arm::Drawn(Lot { holder: Holder::Start, .. }) => Some(&self.start),
            Arm::Baseline(version) => Some(&self.baseline).filter(|baseline| baseline.info.version == version),
            Arm::Drawn(lot) if lot.baseline.version == self.baseline.info.version => Some(&self.baseline),
            // A baseline that stood for the starting policy must do so to the dialogue's end.
            Arm::Drawn(lot) => (lot.start.share == 0.0).then_some(&self.start),
            Arm::Canary(version) => self.canary.as_ref().filter(|canary| canary.info.version == version),
        };
        own.unwrap_or(&self.live)
    }

    pub(super) fn note_taught(&self, sentence: Option<&str>, used: &mut Vec<i64>) {
        let id = sentence.filter(|_| !self.taught.is_empty() && used.len() < MOST_TAUGHT_NOTED).map(teaching::id_of);
        used.extend(id.filter(|id| self.taught.contains(id) && !used.contains(id)));
    }

    /// The snapshot for `policy_state`, keeping from `earlier` what has not changed.
    async fn read(store: &Store, mut agent: Agent, policy_state: PolicyState, earlier: Option<&Self>) -> Result<Self> {
        // No dialogue is held under a snapshot until its sensitive slots are on record.
        if earlier.is_none() || policy_state.sensitivity.is_none() {
            store.note_sensitive_slots(agent.domain()).await?;
        }
        let name = agent.domain().name.clone();
        let mut versions: Vec<Arc<Version>> = earlier
            .into_iter()
            .flat_map(|it| [&it.live, &it.baseline, &it.start].into_iter().chain(&it.canary))
            .cloned()
            .collect();
        let mut version = async |number: i64| -> Result<Arc<Version>> {
            if let Some(known) = versions.iter().find(|known| known.info.version == number) {
                return Ok(Arc::clone(known));
            }
            let (info, file) = Registry::new(store, &agent, "").stored(number).await?;
            let agent = agent.clone();
            let restore = move || {
                let restored = agent.restore(&file).ok();
                Ok(Version { info, fits: restored.is_some(), learner: restored.unwrap_or_else(|| agent.start()) })
            };
            let version = Arc::new(compute(restore).await?);
            versions.push(Arc::clone(&version));
            Ok(version)
        };
        let (live, baseline) = (version(policy_state.live).await?, version(policy_state.baseline).await?);
        let canary = match policy_state.canary {
            Some(canary) => Some(version(canary.version).await?),
            None => None,
        };
        let (start, is_baseline_start) = match earlier.filter(|it| it.policy_state.baseline == policy_state.baseline) {
            Some(earlier) => (Arc::clone(&earlier.start), earlier.is_baseline_start),
            None => {
                let number = Registry::new(store, &agent, "").start_of(&baseline.info).await?;
                let start = version(number.unwrap_or(policy_state.baseline)).await?;
                let is_same = agent.save(&*start.learner) == agent.save(&*baseline.learner);
                (start, is_same)
            }
        };
        let taught = match earlier.filter(|earlier| earlier.policy_state.examples == policy_state.examples) {
            Some(earlier) => Arc::clone(&earlier.taught),
            None => {
                let examples = store.read().await?.examples(&name).await?;
                let ids = examples.iter().map(|example| example.id).collect();
                agent = compute(move || Ok(teaching::apply(agent, &examples))).await?;
                Arc::new(ids)
            }
        };
        let tasks = earlier.map_or_default(|earlier| earlier.tasks.clone());
        Ok(Self { agent, tasks, policy_state, live, baseline, start, is_baseline_start, canary, taught })
    }

    /// The first snapshot of a domain's files.
    async fn first(store: &Store, metrics: &Metrics, agent: Agent) -> Result<Self> {
        let mut tasks = Vec::new();
        for task in &agent.tasks {
            tasks.push(Arc::new(Box::pin(Served::new(store, metrics, task.clone())).await?));
        }
        submissions::remember_back_end(store, agent.domain()).await?;
        let policy_state = Registry::new(store, &agent, "server").prepare().await?;
        Ok(Self { tasks, ..Self::read(store, agent, policy_state, None).await? })
    }

    pub fn task(&self, name: &str) -> Option<&Arc<Served>> {
        self.agent.domain().task_index(name).map(|task| &self.tasks[task])
    }

    /// A task's domain, or with no such task this one.
    pub fn domain_of(&self, task: Option<&str>) -> &Arc<Domain> {
        let task = task.and_then(|task| self.agent.domain().task_index(task));
        &task.map_or(&self.agent, |task| &self.agent.tasks[task]).manager.domain
    }
}

/// A domain or one of its tasks, with its status as last read.
pub struct Member {
    pub served: Arc<Served>,
    pub status: Status,
}

pub struct Served {
    pub name: Arc<str>,
    pub(super) metrics: DomainMetrics,
    /// Wakes its worker, which sleeps while the domain is idle.
    pub(super) has_stirred: Notify,
    snapshot: ArcSwap<DomainSnapshot>,
    /// Held while a new snapshot is made, so that an older one never overwrites it.
    revising: Mutex<()>,
}

impl Served {
    pub(super) async fn new(store: &Store, metrics: &Metrics, agent: Agent) -> Result<Self> {
        let name: Arc<str> = agent.domain().name.as_str().into();
        let snapshot = DomainSnapshot::first(store, metrics, agent).await?;
        let metrics = metrics.of_domain(&name);
        metrics.show(&snapshot);
        Ok(Self {
            name,
            metrics,
            has_stirred: Notify::new(),
            snapshot: ArcSwap::from_pointee(snapshot),
            revising: Mutex::new(()),
        })
    }

    pub fn snapshot(&self) -> Arc<DomainSnapshot> {
        self.snapshot.load_full()
    }

    fn publish(&self, snapshot: DomainSnapshot) {
        self.metrics.show(&snapshot);
        self.snapshot.store(Arc::new(snapshot));
    }

    pub(super) async fn replace(&self, store: &Store, metrics: &Metrics, agent: Agent) -> Result<()> {
        let _revising = self.revising.lock().await;
        self.publish(DomainSnapshot::first(store, metrics, agent).await?);
        Ok(())
    }

    /// This domain and then its tasks, each caught up with its policy state. One query asks after them all.
    pub(super) async fn catch_up(self: &Arc<Self>, store: &Store) -> Result<Vec<Member>> {
        let mut statuses = store.read().await?.statuses(&self.name).await?;
        let mut members = Vec::new();
        for served in std::iter::once(Arc::clone(self)).chain(self.snapshot().tasks.clone()) {
            let status = statuses.remove(&*served.name).unwrap_or_default();
            if status.policy_state != served.snapshot().policy_state {
                served.refresh(store).await?;
            }
            members.push(Member { served, status });
        }
        Ok(members)
    }

    /// Catches up with the policy state in the database.
    pub async fn refresh(&self, store: &Store) -> Result<()> {
        let _revising = self.revising.lock().await;
        let (earlier, policy_state) = (self.snapshot(), store.read().await?.status(&self.name).await?.policy_state);
        self.publish(DomainSnapshot::read(store, earlier.agent.clone(), policy_state, Some(&earlier)).await?);
        Ok(())
    }
}
