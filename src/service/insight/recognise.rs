//! What a turn would mean in a dialogue, and what a recogniser that errs would make of it.

use jiff::Timestamp;
use rand::RngExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::act::{Act, ActType, Hypothesis};
use crate::dialogue::{Dialogue, Input, Manager};
use crate::domain::Domain;
use crate::service::lineup::Lineup;
use crate::service::{Access, Result, Served, Service, ServiceError};
use crate::simulate::{Channel, Dice, Simulation};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Speech {
    /// The id of the dialogue whose last reply this answers.
    dialogue: String,
    meant: Hypothesis,
    /// How often the top hypothesis is wrong.
    #[serde(default)]
    #[schemars(range(min = 0, max = 1))]
    error_rate: f64,
    /// Makes the noise repeatable.
    seed: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct Recognition {
    /// What the words may mean, best first. Acts mean themselves, and have none.
    meanings: Vec<Hypothesis>,
    /// The list to send as the turn.
    hypotheses: Vec<Hypothesis>,
}

fn meanings(manager: &Manager, dialogue: &Dialogue, text: &str) -> Vec<Hypothesis> {
    let context = manager.context(dialogue, &dialogue.reply.act, Timestamp::now());
    let understand = || manager.understander.understand(&manager.domain, text, &context);
    let found = crate::service::calls::models::encoding(manager.domain.encoder.is_some(), understand);
    found.into_iter().map(|meaning| Hypothesis::of_acts(meaning.acts, Some(meaning.weight.into()))).collect()
}

/// The channel carries one act, so of several it garbles one and the rest come through.
fn garble(domain: &Domain, meant: &[Act], error_rate: f64, dice: &mut Dice) -> Vec<Hypothesis> {
    let exposed = dice.random_range(0..meant.len());
    let mut hypotheses = Channel::with_error_rate(error_rate).transmit(domain, &meant[exposed], dice);
    for heard in hypotheses.iter_mut().filter_map(|hypothesis| hypothesis.acts.as_mut()) {
        *heard = [&meant[..exposed], &heard[..], &meant[exposed + 1..]].concat();
    }
    hypotheses
}

impl Service {
    pub async fn recognise(&self, access: &Access, served: &Served, speech: Speech) -> Result<Recognition> {
        let Speech { dialogue, meant, error_rate, seed } = speech;
        if !(0.0..=1.0).contains(&error_rate) {
            return Err(ServiceError::invalid("error_rate", "a number from 0 to 1"));
        }
        Input::of(vec![meant.clone()]).check()?;
        let cursor = self.load_in(access, served, &dialogue).await?;
        let lineup = Lineup::of(served);
        // After a task's last words, it is the bot that listens.
        let dialogue = cursor.saved.dialogue.speaking();
        let task = lineup.speaking(&cursor.saved.dialogue).filter(|_| !dialogue.has_tasks());
        let manager = &lineup.member(task).agent.manager;
        let domain = &*manager.domain;
        let words = meant.text.as_deref().filter(|_| meant.acts.is_none());
        let meanings = words.map_or_default(|text| meanings(manager, dialogue, text));
        // Words that mean nothing go through as words, so that they are listed as not understood.
        let acts = meanings.first().unwrap_or(&meant).acts.as_deref().unwrap_or_default();
        let is_noisy = error_rate > 0.0 && domain.tasks.is_empty() && !domain.attributes.is_empty();
        let hypotheses = match is_noisy && acts.iter().any(|act| act.kind != ActType::Null) {
            true => garble(domain, acts, error_rate, &mut Simulation::dice(seed.unwrap_or_else(rand::random), 0)),
            false => vec![meant],
        };
        Ok(Recognition { meanings, hypotheses })
    }
}
