//! LSPI as a domain's learner: it gathers a batch of dialogues, fits them, and takes the fit as its next prior.
//!
//! So a checkpoint holds one batch at most. `turnwise retrain` fits a whole log at once.

use std::sync::Arc;

use super::{Episode, KtdSettings, Learner, Refusal, Update, lspi};
use crate::policy::{Appraisal, Choices, Gaussian, Layout, Occasion, Parameters, Policy, are_sound};

#[derive(Clone)]
pub struct BatchLspi {
    layout: Layout,
    belief: Gaussian,
    prior: Arc<Gaussian>,
    waiting: Vec<Episode>,
    settings: KtdSettings,
    /// How many steps make a batch.
    batch: usize,
}

/// Episodes as numbers that any policy file holds exactly: four bytes of their compact form in each.
fn pack(episodes: &[Episode]) -> Vec<f64> {
    #[allow(clippy::expect_used, reason = "an episode is only numbers and lists of known length")]
    let bytes = postcard::to_vec(episodes).expect("episodes always encode");
    bytes.chunks(4).map(|chunk| chunk.iter().rfold(0.0, |number, &byte| 256.0 * number + f64::from(byte))).collect()
}

fn unpack(numbers: &[f64]) -> Option<Vec<Episode>> {
    let bytes: Vec<u8> = numbers.iter().flat_map(|&number| (number as u32).to_le_bytes()).collect();
    if bytes.is_empty() { Some(Vec::new()) } else { postcard::from_bytes(&bytes).ok() }
}

impl BatchLspi {
    pub fn new(layout: &Layout, prior: Arc<Gaussian>, settings: KtdSettings, batch: usize) -> Self {
        Self { layout: layout.clone(), belief: Gaussian::clone(&prior), prior, waiting: Vec::new(), settings, batch }
    }

    fn can_fit(&self, episode: &Episode) -> bool {
        let is_on_menu = |step: &super::Step| step.chosen.is_none_or(|chosen| usize::from(chosen) < step.choices.len());
        are_sound(&[episode.total()])
            && episode.steps.iter().all(|step| step.choices.fits(&self.layout) && is_on_menu(step))
    }

    fn fitted(&self) -> Option<Gaussian> {
        let mut policy = lspi::fit(&&self.waiting[..], &self.belief, self.settings.into(), || ()).ok()?.policy;
        // The same evolution noise as the filter would have had over these dialogues.
        let kept = (1.0 - self.settings.evolution).powi(self.waiting.len() as i32);
        policy.covariance = policy.covariance * kept + &(&self.prior.covariance * (1.0 - kept));
        are_sound(policy.weights()).then_some(policy)
    }
}

impl Policy for BatchLspi {
    fn appraise(&self, choices: &Choices, occasion: Occasion) -> Appraisal {
        self.belief.appraise(choices, occasion)
    }

    fn deviation(&self, choices: &Choices, candidate: usize) -> f64 {
        self.belief.deviation(choices, candidate)
    }
}

impl Learner for BatchLspi {
    fn learn(&mut self, episode: &Episode) -> Result<Update, Refusal> {
        if !self.can_fit(episode) {
            return Err(Refusal::NonFinite);
        }
        self.waiting.push(episode.clone());
        if self.waiting.iter().map(|episode| episode.steps.len().max(1)).sum::<usize>() >= self.batch {
            let Some(policy) = self.fitted() else {
                self.waiting.pop();
                return Err(Refusal::NonFinite);
            };
            (self.belief, self.waiting) = (policy, Vec::new());
        }
        let transitions = episode.backwards(1.0).filter(|(step, ..)| step.chosen.is_some()).count();
        Ok(Update { transitions, ..Update::default() })
    }

    fn parameters(&self) -> Parameters {
        Parameters { extra: pack(&self.waiting), ..self.belief.parameters() }
    }

    fn restore(&mut self, parameters: &Parameters) -> Result<(), String> {
        let belief = Gaussian::from_parameters(parameters, self.prior.width())?;
        let waiting = unpack(&parameters.extra).filter(|batch| batch.iter().all(|episode| self.can_fit(episode)));
        (self.belief, self.waiting) = (belief, waiting.ok_or("expected a batch of episodes with these features")?);
        Ok(())
    }
}
