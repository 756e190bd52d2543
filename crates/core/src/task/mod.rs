//! From the belief to the acts that make sense now, each with features that name no slot and no value.

mod booking;
pub mod discovered;
mod echo;
mod features;
mod findings;
mod form;
mod grounding;
mod identity;
mod memory;
mod reception;
mod released;
mod rules_only;
mod search;
mod summary;
pub mod tutor;

pub use booking::Booking;
pub use echo::{Echo, EchoSettings};
pub use findings::{Answered, Choice, Findings, Offering};
pub use form::{Form, FormMemory};
pub use identity::{Questioning, Tries};
pub use memory::Memory;
pub use reception::Reception;
pub use released::StateV1;
pub use search::{Search, SearchMemory, browsing, remarks};
pub use summary::{Encoding, Summary};

use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType};
use crate::belief::{Belief, Cue, Cues, Heard, Situation};
use crate::domain::{Domain, Manner};
use crate::policy::{Choices, Layout};

/// All that a task decides from. It is bounded, and holds values, never row numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub belief: Belief,
    /// The system act that the caller last answered.
    pub said: Act,
    /// What they did in that answer.
    pub cues: Cues,
    /// Caller turns since the start, or the last restart.
    pub turns: u32,
    /// How often the system has said the same thing twice running.
    pub repeats: u8,
    /// A running mean of the weight on "none of these": how bad the line is.
    pub noise: f32,
    pub memory: Memory,
    /// What a feature set that wraps the task, such as an echo state network, carries from turn to turn.
    pub feature_memory: Vec<f32>,
    #[serde(default)]
    pub findings: Findings,
}

impl State {
    pub fn new(domain: &Domain) -> Self {
        Self {
            belief: Belief::new(domain),
            said: Act::bare(ActType::Null),
            cues: Cues::default(),
            turns: 0,
            repeats: 0,
            noise: 0.0,
            memory: Memory::Blank,
            feature_memory: Vec::new(),
            findings: Findings::default(),
        }
    }

    /// What the caller's next turn is heard against.
    pub fn situation(&self) -> Situation<'_> {
        Situation { said: &self.said, offered: self.memory.search().offered() }
    }

    pub fn note_said(&mut self, said: Act) {
        self.repeats = self.repeats.saturating_add((said == self.said).into());
        self.said = said;
    }

    pub fn note_heard(&mut self, heard: &Heard) {
        self.cues = heard.cues;
        self.turns += 1;
        self.noise += (heard.cues.of(Cue::Null) - self.noise) / (self.turns + 1).min(10) as f32;
    }
}

/// The acts to choose among, in step with their features.
#[derive(Clone, Debug)]
pub struct Menu {
    pub acts: Vec<Act>,
    pub choices: Choices,
    /// What plain rules would choose.
    pub preferred: usize,
}

/// An act that a rule has decided on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Utterance {
    pub act: Act,
    pub manner: Manner,
}

impl Utterance {
    pub fn new(kind: ActType, manner: Manner) -> Self {
        Self { act: Act::bare(kind), manner }
    }
}

pub trait Task: Send + Sync {
    fn layout(&self) -> &Layout;

    fn opening(&self, _domain: &Domain, _state: &State) -> Utterance {
        Utterance::new(ActType::Hello, Manner::Plain)
    }

    /// Takes note of `state.said`, before the caller's answer is heard.
    fn note_said(&self, _domain: &Domain, _state: &mut State) {}

    /// Takes note of the caller's answer, after the tracker has.
    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard);

    /// What the task's own rules demand now, whatever the policy thinks.
    fn demand(&self, _domain: &Domain, _state: &State, _heard: &Heard) -> Option<Utterance> {
        None
    }

    /// At least one candidate.
    fn menu(&self, domain: &Domain, state: &State) -> Menu;

    /// The features of a turn in which a rule says `act`: one candidate.
    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices;

    /// The menu of such a turn.
    fn only(&self, domain: &Domain, state: &State, act: Act) -> Menu {
        Menu { choices: self.scripted(domain, state, &act), acts: vec![act], preferred: 0 }
    }

    /// The features of an act that another system chose, as one candidate, if it has a counterpart here.
    fn describe(&self, domain: &Domain, state: &State, act: &Act) -> Option<Choices> {
        let menu = self.menu(domain, state);
        let mut choices = Choices::new(menu.choices.common().to_vec());
        choices.adopt(menu.choices.get(menu.acts.iter().position(|known| known == act)?));
        Some(choices)
    }

    /// The task's own words for an act of its menu, in place of the domain's prompts.
    fn wording(&self, _domain: &Domain, _state: &State, _act: &Act) -> Option<String> {
        None
    }

    /// The outcome of a dialogue that ends here, where what the caller did settles it.
    /// It must not rest on the belief: a learner that marks its own work stops confirming.
    fn verdict(&self, state: &State) -> Option<bool>;

    /// The share of the success reward that a dialogue ending here has earned, for a task that grades itself.
    fn grade(&self, _state: &State) -> Option<f32> {
        None
    }
}
