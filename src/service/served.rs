//! A domain as one replica serves it: an immutable edition, swapped whole when anything changes.

use std::sync::Arc;

use arc_swap::ArcSwap;
use foldhash::HashSet;
use tokio::sync::Mutex;

use super::head::Arm;
use super::metrics::DomainMetrics;
use super::{Metrics, Registry, Result, compute, teaching};
use crate::assemble::Bot;
use crate::dialogue::Dialogue;
use crate::learn::Learner;
use crate::store::{Ledger, PolicyInfo, Store};

/// The share of learning dialogues that the baseline holds, so that the live policy has something to be measured against.
const BASELINE_SHARE: f64 = 0.05;
const MOST_TAUGHT_NOTED: usize = 16;

pub struct Version {
    pub info: PolicyInfo,
    pub learner: Box<dyn Learner>,
    /// False when the stored policy is of other features, and the starting policy stands in for it.
    pub fits: bool,
}

#[derive(Clone)]
pub struct Edition {
    pub bot: Bot,
    pub ledger: Ledger,
    pub live: Arc<Version>,
    pub(super) baseline: Arc<Version>,
    canary: Option<Arc<Version>>,
    taught: Arc<HashSet<i64>>,
}

impl Edition {
    pub(super) fn draw_arm(&self, dialogue: &Dialogue) -> Arm {
        let draw = (dialogue.seed() >> 11) as f64 / (1_u64 << 53) as f64;
        match self.ledger.canary {
            _ if !dialogue.learn => Arm::Live,
            Some(canary) if draw < canary.share => Arm::Canary(canary.version),
            _ if draw > 1.0 - BASELINE_SHARE && !self.ledger.frozen => Arm::Baseline(self.ledger.baseline),
            _ => Arm::Live,
        }
    }

    /// A dialogue whose policy has been withdrawn goes on with the live one.
    pub(super) fn policy(&self, arm: Arm) -> &Version {
        let own = match arm {
            Arm::Live => None,
            Arm::Baseline(version) => Some(&self.baseline).filter(|baseline| baseline.info.version == version),
            Arm::Canary(version) => self.canary.as_ref().filter(|canary| canary.info.version == version),
        };
        own.unwrap_or(&self.live)
    }

    pub(super) fn note_taught(&self, sentence: Option<&str>, used: &mut Vec<i64>) {
        let id = sentence.filter(|_| !self.taught.is_empty() && used.len() < MOST_TAUGHT_NOTED).map(teaching::id_of);
        used.extend(id.filter(|id| self.taught.contains(id) && !used.contains(id)));
    }

    /// The edition for `ledger`, keeping from `earlier` what has not changed.
    async fn read(store: &Store, mut bot: Bot, ledger: Ledger, earlier: Option<&Self>) -> Result<Self> {
        // No dialogue is held under an edition until its sensitive slots are on record.
        if earlier.is_none() || ledger.sensitivity.is_none() {
            store.note_sensitive_slots(bot.domain()).await?;
        }
        let name = bot.domain().name.clone();
        let mut versions: Vec<Arc<Version>> = earlier
            .into_iter()
            .flat_map(|it| [&it.live, &it.baseline].into_iter().chain(&it.canary))
            .cloned()
            .collect();
        let mut version = async |number: i64| -> Result<Arc<Version>> {
            if let Some(known) = versions.iter().find(|known| known.info.version == number) {
                return Ok(Arc::clone(known));
            }
            let (info, file) = Registry::new(store, &bot, "").stored(number).await?;
            let bot = bot.clone();
            let restore = move || {
                let restored = bot.restore(&file).ok();
                Ok(Version { info, fits: restored.is_some(), learner: restored.unwrap_or_else(|| bot.start()) })
            };
            let version = Arc::new(compute(restore).await?);
            versions.push(Arc::clone(&version));
            Ok(version)
        };
        let (live, baseline) = (version(ledger.live).await?, version(ledger.baseline).await?);
        let canary = match ledger.canary {
            Some(canary) => Some(version(canary.version).await?),
            None => None,
        };
        let taught = match earlier.filter(|earlier| earlier.ledger.examples == ledger.examples) {
            Some(earlier) => Arc::clone(&earlier.taught),
            None => {
                let examples = store.read().await?.examples(&name).await?;
                let ids = examples.iter().map(|example| example.id).collect();
                bot = compute(move || Ok(teaching::apply(bot, &examples))).await?;
                Arc::new(ids)
            }
        };
        Ok(Self { bot, ledger, live, baseline, canary, taught })
    }
}

pub struct Served {
    pub name: Arc<str>,
    pub(super) metrics: DomainMetrics,

    edition: ArcSwap<Edition>,
    /// Held while a new edition is made, so that an older one never overwrites it.
    revising: Mutex<()>,
}

impl Served {
    pub(super) async fn new(store: &Store, metrics: &Metrics, bot: Bot) -> Result<Self> {
        let name: Arc<str> = bot.domain().name.as_str().into();
        let ledger = Registry::new(store, &bot, "server").prepare().await?;
        let edition = Edition::read(store, bot, ledger, None).await?;
        let metrics = metrics.of_domain(&name);
        metrics.version.set(edition.ledger.live);
        Ok(Self { name, metrics, edition: ArcSwap::from_pointee(edition), revising: Mutex::new(()) })
    }

    pub fn edition(&self) -> Arc<Edition> {
        self.edition.load_full()
    }

    fn publish(&self, edition: Edition) {
        self.metrics.version.set(edition.ledger.live);
        self.edition.store(Arc::new(edition));
    }

    pub(super) async fn replace(&self, store: &Store, bot: Bot) -> Result<()> {
        let _revising = self.revising.lock().await;
        let ledger = Registry::new(store, &bot, "server").prepare().await?;
        self.publish(Edition::read(store, bot, ledger, None).await?);
        Ok(())
    }

    /// Catches up with the ledger in the database.
    pub async fn refresh(&self, store: &Store) -> Result<()> {
        let _revising = self.revising.lock().await;
        let (earlier, ledger) = (self.edition(), store.read().await?.status(&self.name).await?.ledger);
        self.publish(Edition::read(store, earlier.bot.clone(), ledger, Some(&earlier)).await?);
        Ok(())
    }
}
