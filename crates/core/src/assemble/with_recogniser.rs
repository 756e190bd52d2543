//! A learner that carries what its policy file knows of the recogniser, so the two are always served together.

use crate::learn::{Episode, Learner, Refusal, Update};
use crate::policy::{Appraisal, Choices, Occasion, Parameters, Policy, Recogniser};

pub struct WithRecogniser {
    pub learner: Box<dyn Learner>,
    pub recogniser: Recogniser,
}

// A method that is left to its default here would hide the learner's own.
#[deny(clippy::missing_trait_methods)]
impl Policy for WithRecogniser {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        self.learner.appraise(choices, occasion)
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        self.learner.deviation(choices, candidate)
    }

    fn recogniser(&self) -> Option<&Recogniser> {
        Some(&self.recogniser)
    }
}

#[deny(clippy::missing_trait_methods)]
impl Learner for WithRecogniser {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        self.learner.learn(episode)
    }

    fn parameters(&self) -> Parameters {
        self.learner.parameters()
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        self.learner.restore(parameters)
    }
}
