//! Builds a domain's task and learner from its settings, and refuses combinations that make no sense.

mod discovered;

use std::sync::Arc;

use serde::de::DeserializeOwned;

use crate::belief::Tracker;
use crate::dialogue::Manager;
use crate::domain::{Domain, DomainError, Folder, Kind, Reward};
use crate::learn::{Ktd, KtdSettings, Learner};
use crate::policy::{Gaussian, Layout, PolicyFile};
use crate::task::{Booking, Form, Search, Task};
use crate::understand::Understander;

/// A domain's own tracker, as `turnwise calibrate` writes it.
pub const TRACKER_FILE: &str = "tracker.json";
/// A domain's own starting policy, as `turnwise policy export` and `turnwise simulate --save` write it.
pub const POLICY_FILE: &str = "policy.json";

const SEARCH_POLICY: &str = include_str!("../../config/fitted/search.json");
const FORM_POLICY: &str = include_str!("../../config/fitted/form.json");

type NewLearner = dyn Fn() -> Box<dyn Learner> + Send + Sync;

/// Everything that one domain needs to hold dialogues and learn from them.
#[derive(Clone)]
pub struct Bot {
    pub manager: Manager,
    /// The linear policy that learning starts from and is drawn toward, where the learner has one.
    pub prior: Option<Prior>,
    new_learner: Arc<NewLearner>,
    own_start: Option<Arc<PolicyFile>>,
}

#[derive(Clone)]
pub struct Prior {
    pub policy: Arc<Gaussian>,
    pub settings: KtdSettings,
}

impl Bot {
    pub fn load(folder: Folder) -> Result<Self, DomainError> {
        Self::new(Domain::load(folder)?)
    }

    pub fn new(domain: Domain) -> Result<Self, DomainError> {
        let (task, (new_learner, prior)) = if domain.kind == Kind::Discovered {
            discovered::parts(&domain).map(|(task, new_learner)| (task, (new_learner, None)))?
        } else {
            let (task, start) = task_of(&domain)?;
            (task, learner_of(&domain, start)?)
        };
        let (tracker, understander) = (tracker_of(&domain)?, Understander::new(&domain)?);
        let manager = Manager::new(Arc::new(domain), task, tracker, understander);
        let mut bot = Self { manager, prior, new_learner, own_start: None };

        let folder = &bot.domain().folder;
        if let Some(text) = folder.read_if_present(POLICY_FILE)? {
            let invalid = |message| DomainError::in_file(folder.path_of(POLICY_FILE), message);
            let file = PolicyFile::from_json(&text).map_err(|error| invalid(error.to_string()))?;
            bot.restore(&file).map_err(invalid)?;
            bot.own_start = Some(Arc::new(file));
        }
        Ok(bot)
    }

    pub fn domain(&self) -> &Domain {
        &self.manager.domain
    }

    pub fn layout(&self) -> &Layout {
        self.manager.task.layout()
    }

    /// A learner that has seen no dialogue of this domain.
    pub fn start(&self) -> Box<dyn Learner> {
        self.own_start.as_ref().and_then(|file| self.restore(file).ok()).unwrap_or_else(|| (self.new_learner)())
    }

    /// A learner that goes on from a saved policy, unless that was made by another learner or feature set.
    pub fn restore(&self, file: &PolicyFile) -> Result<Box<dyn Learner>, String> {
        let (name, features) = (&self.domain().learning.learner, &self.layout().id);
        if (file.learner.as_str(), &file.features) != (name, features) {
            return Err(format!(
                "the policy is for {} with features {}, and this domain uses {name} with features {features}",
                file.learner, file.features
            ));
        }
        let mut learner = (self.new_learner)();
        learner.restore(&file.parameters)?;
        Ok(learner)
    }

    pub fn save(&self, learner: &dyn Learner) -> PolicyFile {
        PolicyFile::new(&self.domain().learning.learner, &self.layout().id, learner.parameters())
    }
}

fn tracker_of(domain: &Domain) -> Result<Tracker, DomainError> {
    let tracker =
        domain.folder.read_if_present(TRACKER_FILE)?.map_or_else(Tracker::fitted, |text| Tracker::from_json(&text));
    tracker.map_err(|error| DomainError::in_file(domain.folder.path_of(TRACKER_FILE), error))
}

/// The shipped policy for a task. While a changed feature set waits for `turnwise fit`, it is a blank one.
fn shipped(text: &str, layout: &Layout) -> Gaussian {
    let file = PolicyFile::from_json(text).ok().filter(|file| file.features == layout.id);
    let policy = file.and_then(|file| Gaussian::from_parameters(&file.parameters, layout.width()).ok());
    policy.unwrap_or_else(|| Gaussian::diffuse(layout.width(), 10.0))
}

/// The task, and its starting policy for the default rewards.
fn task_of(domain: &Domain) -> Result<(Arc<dyn Task>, Gaussian), DomainError> {
    if let Some(name) = domain.learning.features.as_deref().filter(|&name| name != "default") {
        return Err(domain.setting_error("features", format!("unknown features \"{name}\"; expected \"default\"")));
    }
    let (search, form) = (Search::default(), Form::default());
    let (for_search, for_form) = (|| shipped(SEARCH_POLICY, search.layout()), || shipped(FORM_POLICY, form.layout()));
    Ok(match domain.kind {
        Kind::Search if domain.fields().next().is_some() => {
            let booking = Booking::default();
            let start = booking.join(&for_search(), &for_form());
            (Arc::new(booking), start)
        }
        Kind::Search => (Arc::new(Search::default()), for_search()),
        Kind::Form => (Arc::new(Form::default()), for_form()),
        Kind::Tutor | Kind::Discovered => return Err(domain.setting_error("kind", "expected \"search\" or \"form\"")),
    })
}

/// The rest of the `[learning]` table, as the chosen learner's settings.
fn options<T: DeserializeOwned>(domain: &Domain) -> Result<T, DomainError> {
    serde_path_to_error::deserialize(toml::Value::Table(domain.learning.options.clone())).map_err(|error| {
        let setting = error.path().to_string();
        domain.setting_error(&setting, format!("[learning] {setting}: {}", error.inner().message()))
    })
}

fn learner_of(domain: &Domain, start: Gaussian) -> Result<(Arc<NewLearner>, Option<Prior>), DomainError> {
    if domain.learning.learner != "ktd-q" {
        return Err(domain
            .setting_error("learner", format!("unknown learner \"{}\"; expected \"ktd-q\"", domain.learning.learner)));
    }
    let mut settings: KtdSettings = options(domain)?;
    if let Some((setting, expected)) = settings.fault() {
        return Err(domain.setting_error(setting, format!("[learning] {setting}: expected {expected}")));
    }
    let scale = f64::from(domain.reward.success / Reward::default().success);
    settings.noise *= scale * scale;
    let prior = Prior { policy: Arc::new(start.scaled(scale)), settings };
    let policy = Arc::clone(&prior.policy);
    Ok((Arc::new(move || Box::new(Ktd::new(Arc::clone(&policy), settings))), Some(prior)))
}
