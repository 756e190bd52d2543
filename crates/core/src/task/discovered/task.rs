//! Holds dialogues by a discovered model: the POMDP picks the kind of act, and the domain's own task its values.

use std::sync::Arc;

use super::{Belief, Known, Model, action_of};
use crate::act::{Act, ActType};
use crate::belief::Heard;
use crate::domain::Domain;
use crate::learn::{Episode, Learner, Refusal, Update};
use crate::policy::{Appraisal, Choices, Layout, Occasion, Parameters, Policy};
use crate::task::{Menu, State, Task, Utterance};

pub struct Discovered {
    model: Model,
    /// The search or form that the corpus's calls were about.
    inner: Arc<dyn Task>,
    layout: Layout,
}

impl Discovered {
    pub fn new(model: Model, inner: Arc<dyn Task>) -> Self {
        Self { model, inner, layout: Layout::new("discovered/1", Vec::new(), [("value", vec!["worth".into()])]) }
    }

    /// The POMDP's belief and the slots given, which `State::feature_memory` holds one after the other.
    fn recall(&self, domain: &Domain, state: &State) -> (Belief, Known) {
        let start = &self.model.pomdp.start;
        match state.feature_memory.split_at_checked(start.len()).filter(|(_, known)| known.len() == domain.slots.len())
        {
            Some((belief, known)) => {
                (belief.iter().copied().map(f64::from).collect(), Known(known.iter().map(|&flag| flag > 0.0).collect()))
            }
            None => (start.clone(), Known::nothing(domain)),
        }
    }

    fn action(&self, domain: &Domain, act: &Act) -> Option<usize> {
        let name = action_of(domain, act);
        self.model.pomdp.actions.iter().position(|action| *action == name)
    }

    /// Each act's one feature is Q(b, a), or V(b) for an act that the corpus never shows.
    fn choices(&self, domain: &Domain, state: &State, acts: &[Act]) -> Choices {
        let (belief, _) = self.recall(domain, state);
        let mut choices = Choices::new(Vec::new());
        for act in acts {
            let value = match self.action(domain, act) {
                Some(action) => self.model.worth(&belief, action),
                None => self.model.values.at(&belief).1,
            };
            choices.push(&self.layout, 0, [value as f32]);
        }
        choices
    }
}

impl Task for Discovered {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn opening(&self, domain: &Domain, state: &State) -> Utterance {
        self.inner.opening(domain, state)
    }

    fn note_said(&self, domain: &Domain, state: &mut State) {
        self.inner.note_said(domain, state);
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        let (Model { lexicon, classifier, pomdp, values, .. }, (belief, known)) =
            (&self.model, self.recall(domain, state));
        let situation = state.situation();
        let vectors = lexicon.encode_all(domain, situation, &known, heard);
        let observed = Vec::from_iter(vectors.iter().map(|(vector, score)| (classifier.classify(vector), *score)));
        // An act that the corpus never shows is taken for the one that the policy would have made.
        let action = self.action(domain, &state.said).unwrap_or_else(|| values.action(&belief));
        let belief = pomdp.update(&belief, action, &observed);
        let Known(known) = known.after(domain, &state.said, heard.likeliest());
        state.feature_memory =
            belief.iter().map(|&share| share as f32).chain(known.into_iter().map(f32::from)).collect();
        self.inner.note_heard(domain, state, heard);
    }

    fn demand(&self, domain: &Domain, state: &State, heard: &Heard) -> Option<Utterance> {
        self.inner.demand(domain, state, heard)
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let Menu { mut acts, preferred, .. } = self.inner.menu(domain, state);
        let by_rules = acts[preferred].clone();
        let is_exhausted = acts.iter().any(|act| act.kind == ActType::Canthelp);
        acts.retain(|act| self.action(domain, act).is_some() && !(is_exhausted && act.kind == ActType::Offer));
        // A state is too coarse to tell that this very act has just been tried. Only an answer bears repeating.
        acts.retain(|act| *act != state.said || act.kind == ActType::Inform);
        if acts.is_empty() {
            acts.push(by_rules.clone());
        }
        let preferred = acts.iter().position(|act| *act == by_rules).unwrap_or(0);
        Menu { choices: self.choices(domain, state, &acts), acts, preferred }
    }

    fn scripted(&self, domain: &Domain, state: &State, act: &Act) -> Choices {
        self.choices(domain, state, std::slice::from_ref(act))
    }

    fn verdict(&self, state: &State) -> Option<bool> {
        self.inner.verdict(state)
    }
}

/// Takes the act of the highest value. It neither explores nor learns: a model changes when it is discovered again.
pub struct Greedy;

impl Policy for Greedy {
    fn appraise(&self, choices: &Choices, _occasion: Occasion) -> Appraisal {
        Appraisal::greedy(choices.values(&[1.0]))
    }
}

impl Learner for Greedy {
    fn learn(&mut self, _episode: &Episode) -> Result<Update, Refusal> {
        Ok(Update::default())
    }

    fn parameters(&self) -> Parameters {
        Parameters::default()
    }

    fn restore(&mut self, _parameters: &Parameters) -> Result<(), String> {
        Ok(())
    }
}
