//! A discovered model as it is stored and served. Nothing here knows of corpora.

mod classifier;
mod concepts;
mod pomdp;
mod svm;
mod task;

pub use classifier::{Classifier, Example, Method};
pub use concepts::{Concept, Known, Lexicon, Vector, action_of};
pub use pomdp::{Belief, Pomdp, ValueFunction};
pub use task::{Discovered, Greedy};

use serde::{Deserialize, Serialize};

use crate::policy::best;

/// The model's name in a domain's folder.
pub const MODEL_FILE: &str = "model.json";
/// What `[learning]` calls the policy that the solver found.
pub const LEARNER: &str = "pbvi";

const FORMAT: u32 = 1;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    format: u32,
    pub lexicon: Lexicon,
    /// Its answers are the POMDP's observations.
    pub classifier: Classifier,
    pub pomdp: Pomdp,
    pub values: ValueFunction,
}

impl Model {
    pub fn new(lexicon: Lexicon, classifier: Classifier, pomdp: Pomdp, values: ValueFunction) -> Self {
        Self { format: FORMAT, lexicon, classifier, pomdp, values }
    }

    /// Q(b, a), by looking one step ahead.
    pub fn worth(&self, belief: &Belief, action: usize) -> f64 {
        self.pomdp.back_up(&self.values, belief, action).dot(belief)
    }

    pub fn best_action(&self, belief: &Belief) -> usize {
        best(&Vec::from_iter((0..self.pomdp.actions.len()).map(|action| self.worth(belief, action))))
    }

    pub fn from_json(text: &str) -> Result<Self, String> {
        let model: Self = serde_json::from_str(text)
            .map_err(|error| format!("not a model that `turnwise discover` wrote: {error}"))?;
        if model.format != FORMAT {
            return Err(format!("this model is in format {}, and this release reads format {FORMAT}", model.format));
        }
        let fits = model.pomdp.fits(&model.values) && model.classifier.states() <= model.pomdp.observations.len();
        if fits { Ok(model) } else { Err("its tables disagree in size; run `turnwise discover` again".into()) }
    }
}
