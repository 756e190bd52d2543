//! Builds a domain's task and learner from its settings, and refuses combinations that make no sense.

mod discovered;
mod features;
mod learners;
mod options;
#[cfg(test)]
mod tests;
mod with_recogniser;

pub use learners::learner_names;

use std::sync::{Arc, OnceLock};

use self::features::Ground;
use self::options::Options;
use self::with_recogniser::WithRecogniser;
use crate::belief::Tracker;
use crate::dialogue::{Bot, Chooser, Manager, Speaker, check_played};
use crate::domain::{Domain, DomainError, Folder, Kind};
use crate::learn::{KtdSettings, Learner};
use crate::policy::{Gaussian, Layout, PolicyFile};
use crate::understand::Understander;

/// A domain's own tracker, as `turnwise calibrate` writes it.
pub const TRACKER_FILE: &str = "tracker.json";
/// A domain's own starting policy, as `turnwise policy export` and `turnwise simulate --save` write it.
pub const POLICY_FILE: &str = "policy.json";

type NewLearner = dyn Fn() -> Box<dyn Learner> + Send + Sync;

/// Everything that one domain needs to hold dialogues and learn from them.
#[derive(Clone)]
pub struct Agent {
    pub manager: Manager,
    /// The linear policy that learning starts from and is drawn toward, where the learner has one.
    pub prior: Option<Prior>,
    /// A bot's tasks, in order. Each learns by itself.
    pub tasks: Vec<Agent>,
    new_learner: Arc<NewLearner>,
    own_start: Option<Arc<PolicyFile>>,
}

#[derive(Clone)]
pub struct Prior {
    pub policy: Arc<Gaussian>,
    pub settings: KtdSettings,
}

impl Agent {
    pub fn load(folder: Folder) -> Result<Self, DomainError> {
        Self::new(Domain::load(folder)?)
    }

    pub fn new(mut domain: Domain) -> Result<Self, DomainError> {
        check_played(&domain)?;
        let tasks = domain.load_tasks()?.into_iter().map(Self::new).collect::<Result<_, _>>()?;
        let (task, (new_learner, prior)) = if domain.kind == Kind::Discovered {
            discovered::parts(&domain).map(|(task, new_learner)| (task, (new_learner, None)))?
        } else {
            let mut options = Options::of(&domain);
            let ground = Ground::new(&mut options)?;
            (Arc::clone(&ground.task), learners::build(&ground, &mut options)?)
        };
        let (tracker, understander) = (tracker_of(&domain)?, Understander::new(&domain)?);
        let manager = Manager::new(Arc::new(domain), task, tracker, understander);
        let mut agent = Self { manager, prior, tasks, new_learner, own_start: None };

        let folder = &agent.domain().folder;
        if let Some(text) = folder.read_if_present(POLICY_FILE)? {
            let invalid = |message| DomainError::in_file(folder.path_of(POLICY_FILE), message);
            let file = PolicyFile::from_json(&text).map_err(|error| invalid(error.to_string()))?;
            agent.restore(&file).map_err(invalid)?;
            agent.own_start = Some(Arc::new(file));
        }
        Ok(agent)
    }

    pub fn domain(&self) -> &Domain {
        &self.manager.domain
    }

    /// This one, and then its tasks.
    pub fn with_tasks(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.tasks)
    }

    /// The starting policy of each of [`Self::with_tasks`].
    pub fn start_all(&self) -> Vec<Box<dyn Learner>> {
        self.with_tasks().map(Self::start).collect()
    }

    /// Ready for calls, under one policy for each of [`Self::with_tasks`].
    pub fn bot<'a>(&'a self, policies: &'a [Box<dyn Learner>]) -> Bot<'a> {
        let speaker = |agent: &'a Self, at: usize| Speaker {
            manager: &agent.manager,
            chooser: Chooser::of(agent.domain(), &*policies[at]),
        };
        Bot { own: speaker(self, 0), tasks: self.tasks.iter().zip(1..).map(|(task, at)| speaker(task, at)).collect() }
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
        if file.recogniser.is_empty() {
            return Ok(learner);
        }
        file.recogniser.check()?;
        Ok(Box::new(WithRecogniser { learner, recogniser: file.recogniser.clone() }))
    }

    pub fn save(&self, learner: &dyn Learner) -> PolicyFile {
        let mut file = PolicyFile::new(&self.domain().learning.learner, &self.layout().id, learner.parameters());
        file.recogniser = learner.recogniser().cloned().unwrap_or_default();
        file
    }
}

fn tracker_of(domain: &Domain) -> Result<Arc<Tracker>, DomainError> {
    static FITTED: OnceLock<Arc<Tracker>> = OnceLock::new();
    let tracker = match (domain.folder.read_if_present(TRACKER_FILE)?, FITTED.get()) {
        (Some(text), _) => Tracker::from_json(&text).map(Arc::new),
        (None, Some(fitted)) => Ok(Arc::clone(fitted)),
        (None, None) => Tracker::fitted().map(|fitted| Arc::clone(FITTED.get_or_init(|| fitted.into()))),
    };
    tracker.map_err(|error| DomainError::in_file(domain.folder.path_of(TRACKER_FILE), error))
}
