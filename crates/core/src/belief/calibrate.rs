//! Fits the tracker to labelled dialogues, by running it through each and correcting it turn by turn.

use rand::Rng;
use rand::seq::SliceRandom;

use super::scorer::{Contest, Trainer};
use super::slots::{self, FIRST_VALUE, NOT_SAID, UNCAUGHT};
use super::tracker::Onlooker;
use super::{Belief, Heard, Reading, Situation, Tracker, weigher};
use crate::act::{Act, Text};
use crate::domain::Domain;

/// Dialogues between two steps of the optimiser.
const BATCH: usize = 16;
/// A hypothesis counts as right when it shares at least this much with what was meant.
const NEAR_ENOUGH: f32 = 0.7;

/// What the caller has really said of a slot so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Truth {
    #[default]
    NotSaid,
    Value(Text),
    /// They want something that they have not put into words.
    Unspoken,
}

pub struct LabelledTurn {
    pub said: Act,
    pub offered: Option<Text>,
    pub heard: Heard,
    /// What the caller really said, if that is known.
    pub meant: Option<Reading>,
    /// One for each slot of the domain.
    pub goal: Vec<Truth>,
}

impl LabelledTurn {
    pub fn situation(&self) -> Situation<'_> {
        Situation { said: &self.said, offered: self.offered.as_deref() }
    }

    /// What the caller meant, by the label if there is one and else by the recogniser.
    pub fn reference(&self) -> &Reading {
        self.meant.as_ref().unwrap_or(self.heard.likeliest())
    }
}

pub struct LabelledDialogue<'a> {
    pub domain: &'a Domain,
    pub turns: Vec<LabelledTurn>,
}

#[derive(Clone, Copy)]
pub struct Schedule {
    pub epochs: usize,
    pub rate: f32,
    /// How strongly the weights are drawn back to where they started.
    pub pull: f32,
}

struct Teacher<'a> {
    tracker: &'a Tracker,
    trainers: &'a mut (Trainer, Trainer),
    turn: &'a LabelledTurn,
    loss: f32,
}

impl Onlooker for Teacher<'_> {
    fn hypotheses(&mut self, contest: &Contest<{ weigher::SHARED }, { weigher::OWN }>, heard: &Heard) {
        let Some(meant) = &self.turn.meant else { return };
        let overlaps = heard.readings.iter().map(|reading| reading.overlap(meant)).enumerate().rev();
        let nearest = overlaps.filter(|(_, overlap)| *overlap >= NEAR_ENOUGH).max_by(|a, b| a.1.total_cmp(&b.1));
        let winner = nearest.map_or(heard.readings.len() - 1, |(rank, _)| rank);
        self.trainers.0.see(&self.tracker.hypotheses, contest, winner);
    }

    fn slot(&mut self, slot: usize, contest: &Contest<{ slots::SHARED }, { slots::OWN }>, values: &[Text]) {
        let winner = match &self.turn.goal[slot] {
            Truth::NotSaid => NOT_SAID,
            Truth::Unspoken => UNCAUGHT,
            Truth::Value(value) => {
                values.iter().position(|known| known == value).map_or(UNCAUGHT, |at| FIRST_VALUE + at)
            }
        };
        self.loss += self.trainers.1.see(&self.tracker.slots, contest, winner);
    }
}

/// Trains from `start`. After each epoch, `progress` hears the slots' cross-entropy a turn.
pub fn calibrate(
    start: &Tracker,
    dialogues: &[LabelledDialogue<'_>],
    schedule: Schedule,
    rng: &mut impl Rng,
    mut progress: impl FnMut(f32),
) -> Tracker {
    let mut tracker = start.clone();
    let mut trainers = (Trainer::new(&tracker.hypotheses), Trainer::new(&tracker.slots));
    let mut order: Vec<&LabelledDialogue<'_>> = dialogues.iter().collect();
    let turns: usize = dialogues.iter().map(|dialogue| dialogue.turns.len()).sum();
    let steps = schedule.epochs * dialogues.len().div_ceil(BATCH);
    let mut steps_left = steps;
    for _ in 0..schedule.epochs {
        order.shuffle(rng);
        let mut loss = 0.0;
        for batch in order.chunks(BATCH) {
            loss += batch.iter().map(|dialogue| teach(&tracker, &mut trainers, dialogue)).sum::<f32>();
            let rate = schedule.rate * steps_left as f32 / steps as f32;
            trainers.0.step(&mut tracker.hypotheses, &start.hypotheses, rate, schedule.pull);
            trainers.1.step(&mut tracker.slots, &start.slots, rate, schedule.pull);
            steps_left -= 1;
        }
        progress(loss / turns.max(1) as f32);
    }
    tracker
}

fn teach(tracker: &Tracker, trainers: &mut (Trainer, Trainer), dialogue: &LabelledDialogue<'_>) -> f32 {
    let mut belief = Belief::new(dialogue.domain);
    let mut loss = 0.0;
    for turn in &dialogue.turns {
        let mut teacher = Teacher { tracker, trainers, turn, loss: 0.0 };
        tracker.observe_before(&mut teacher, dialogue.domain, &mut belief, &mut turn.heard.clone(), turn.situation());
        loss += teacher.loss;
    }
    loss
}
