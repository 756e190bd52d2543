//! The running product: turns handled and committed, deadlines swept, and one learner a domain.

mod bookmark;
mod calls;
mod cursor;
mod earnings;
mod ending;
mod error;
mod expectation;
mod guard;
mod history;
pub mod insight;
mod keys;
pub mod language_model;
mod learner;
mod lineup;
mod lot;
mod metrics;
mod overview;
mod promotion;
mod registry;
mod released;
mod reload;
mod reply;
mod requests;
pub mod retrain;
mod saved;
mod served;
pub mod submissions;
mod sweeper;
mod teaching;
mod transcript;
pub mod transfer;
mod verdicts;
mod versions;
pub mod webhook;
mod worker;
mod writer;

pub use calls::{Followed, Start, WhileSlow};
pub use earnings::Earnings;
pub use error::ServiceError;
pub use expectation::Expectation;
pub use history::History;
pub use keys::{Access, KeySources, Keys, Role};
pub use metrics::Metrics;
pub use overview::Overview;
pub use registry::{LARGEST_AUDIT_PAGE, LARGEST_CANARY, Registry};
pub use reload::DomainSource;
pub use reply::{Offered, Reply, ReplyView, TurnReply};
pub use requests::{OutcomeReply, OutcomeRequest, StartRequest};
pub use served::{DomainSnapshot, Served};
pub use submissions::{FormPage, FormSearch, FormSelection, SubmittedForm};
pub use teaching::{LONGEST_SENTENCE, id_of as sentence_id};
pub use transcript::Transcript;
pub use versions::Versions;
pub use webhook::signature;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI64, Ordering};
use std::time::Duration;

use arc_swap::ArcSwap;
use jiff::Timestamp;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::cursor::Cursor;
use self::writer::Writer;
use crate::assemble::Agent;
use crate::domain::QUALIFIER;
use crate::store::{Store, StoreError};

pub type Result<T> = std::result::Result<T, ServiceError>;

/// Dialogues kept in memory. Any other is read back from the database.
const CACHED_DIALOGUES: usize = 50_000;
/// Any other is asked again.
const HELD_LOOKUPS: usize = 2_000;

#[derive(Clone, Debug)]
pub struct Settings {
    /// A dialogue with no turn for this long expires.
    pub idle: Duration,
    /// How long an ended dialogue waits for an outcome before one is inferred.
    pub outcome_window: Duration,
    pub keep_dialogues: Duration,
    pub keep_episodes: Duration,
    /// In each domain.
    pub most_open_dialogues: i64,
}

pub struct Service {
    pub store: Store,
    pub settings: Settings,
    pub metrics: Metrics,
    pub keys: ArcSwap<Keys>,
    /// Cancelled when background work should stop.
    stopping: CancellationToken,
    is_draining: AtomicBool,
    domains: ArcSwap<BTreeMap<String, Arc<Served>>>,
    cache: quick_cache::sync::Cache<String, Box<Cursor>>,
    /// The look-ups whose callers have been put on hold.
    held_lookups: quick_cache::sync::Cache<u64, calls::Asking>,
    writer: Writer,
    /// Wakes the delivery of forms before its next look.
    has_forms: tokio::sync::Notify,
    tasks: TaskTracker,
    /// Names this process in a lease.
    holder: String,
    /// Since when, in milliseconds, this replica has been able to take turns without a break.
    healthy_since: AtomicI64,
}

impl Service {
    /// Starts serving `bots`, with their learners and timers.
    pub async fn start(store: Store, settings: Settings, keys: Keys, agents: Vec<Agent>) -> Result<Arc<Self>> {
        let metrics = Metrics::new().map_err(|error| ServiceError::Internal(error.to_string()))?;
        let service = Arc::new(Self {
            writer: Writer::start(&store, &metrics),
            store,
            settings,
            metrics,
            keys: ArcSwap::from_pointee(keys),
            stopping: CancellationToken::new(),
            is_draining: AtomicBool::new(false),
            domains: ArcSwap::default(),
            cache: quick_cache::sync::Cache::new(CACHED_DIALOGUES),
            held_lookups: quick_cache::sync::Cache::new(HELD_LOOKUPS),
            has_forms: tokio::sync::Notify::new(),
            tasks: TaskTracker::new(),
            holder: uuid::Uuid::new_v4().to_string(),
            healthy_since: AtomicI64::new(Timestamp::now().as_millisecond()),
        });
        for agent in agents {
            service.install(agent).await?;
        }
        service.tasks.spawn(worker::wake_workers(Arc::clone(&service)));
        service.tasks.spawn(sweeper::forget_old(Arc::clone(&service)));
        service.tasks.spawn(submissions::deliver_forms(Arc::clone(&service)));
        service.tasks.spawn(sweeper::finish_erasures(Arc::clone(&service)));
        Ok(service)
    }

    /// Serves a domain, in place of any that has its name. Open dialogues go on.
    pub async fn install(self: &Arc<Self>, agent: Agent) -> Result<()> {
        let name = agent.domain().name.clone();
        if let Some(served) = self.domains.load_full().get(&name) {
            return served.replace(&self.store, &self.metrics, agent).await;
        }
        let served = Arc::new(Served::new(&self.store, &self.metrics, agent).await?);
        self.domains.rcu(|domains| {
            domains
                .iter()
                .chain([(&name, &served)])
                .map(|(name, served)| (name.clone(), Arc::clone(served)))
                .collect::<BTreeMap<_, _>>()
        });
        self.tasks.spawn(worker::run(Arc::clone(self), served));
        Ok(())
    }

    /// The domains that `access` may use.
    pub fn domains(&self, access: &Access) -> Vec<Arc<Served>> {
        self.domains.load().values().filter(|served| access.may_use(&served.name)).cloned().collect()
    }

    /// A domain that a key may not use looks like one that does not exist.
    pub fn domain(&self, access: &Access, name: &str) -> Result<Arc<Served>> {
        self.domains.load().get(name).filter(|_| access.may_use(name)).cloned().ok_or_else(|| {
            let known: Vec<String> = self.domains(access).iter().map(|served| served.name.to_string()).collect();
            ServiceError::UnknownDomain(known.join(", "))
        })
    }

    /// What has policies and examples of its own: a domain, or a bot's task such as `clinic.book`.
    pub fn domain_or_task(&self, access: &Access, name: &str) -> Result<Arc<Served>> {
        let Some((bot, task)) = name.split_once(QUALIFIER) else { return self.domain(access, name) };
        let bot = self.domain(access, bot)?;
        let snapshot = bot.snapshot();
        snapshot.task(task).cloned().ok_or_else(|| {
            let known = Vec::from_iter([&bot].into_iter().chain(&snapshot.tasks).map(|served| &*served.name));
            ServiceError::UnknownDomain(known.join(", "))
        })
    }

    pub async fn check_ready(&self) -> Result<()> {
        if self.is_draining.load(Ordering::Relaxed) {
            return Err(ServiceError::Draining);
        }
        Ok(self.store.ping().await?)
    }

    /// Tells load balancers to look elsewhere, while turns are still served.
    pub fn drain(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    /// Lets the learners finish their batches and give up their leases.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        self.store.close().await;
    }

    /// Notes a failure of background work.
    fn trouble(&self, doing: &str, error: &ServiceError) {
        if matches!(error, ServiceError::Store(StoreError::Database(_) | StoreError::Timeout)) {
            self.metrics.database_errors.inc();
            self.healthy_since.store(Timestamp::now().as_millisecond(), Ordering::Relaxed);
        }
        tracing::warn!(%error, "{doing} failed, and will be tried again");
    }

    /// Sleeps, and says whether to go on.
    async fn pause(&self, time: Duration) -> bool {
        self.stopping.run_until_cancelled(tokio::time::sleep(time)).await.is_some()
    }
}

/// Runs arithmetic off the threads that serve turns.
async fn compute<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(|error| ServiceError::Internal(error.to_string()))?
}
