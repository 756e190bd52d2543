//! The first half of a turn: from what the front end sent to a revised belief.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

use super::{Dialogue, Input, InputError, Manager};
use crate::act::{Act, ActType, Hypothesis, Item, weigh};
use crate::belief::{Heard, LabelledTurn, Reading, Situation, Truth};
use crate::domain::{Kind, fold};
use crate::understand::{Context, Meaning};

impl Manager {
    /// The time on the caller's own clock.
    pub(super) fn local_time(&self, time_zone: Option<&str>, now: Timestamp) -> DateTime {
        let zone = time_zone.and_then(|name| TimeZone::get(name).ok());
        zone.as_ref().unwrap_or(&self.domain.time_zone).to_datetime(now)
    }

    /// Another system's act in the domain's spelling.
    pub(super) fn respelt(&self, act: &Act) -> Act {
        let domain = &self.domain;
        let respell = |item: &Item| {
            let Some(attribute) = item.slot.as_deref().and_then(|slot| domain.attribute_index(slot)) else {
                return item.clone();
            };
            let slot = domain.slots.iter().find(|slot| slot.attribute == attribute);
            let value = item
                .value
                .as_ref()
                .map(|value| slot.and_then(|slot| domain.canonical(slot, value)).unwrap_or_else(|| value.clone()));
            Item { slot: Some(domain.attributes[attribute].name.clone()), value, negated: item.negated }
        };
        Act::new(act.kind.clone(), act.items.iter().map(respell))
    }

    /// What the caller heard of the system's last turn.
    fn spoken(&self, dialogue: &Dialogue, input: &Input) -> Act {
        let mut said = input.said.as_ref().map_or_else(|| dialogue.reply.act.clone(), |said| self.respelt(said));
        if let Some(spoken) = input.interrupted_after.as_deref().map(fold) {
            let had_items = !said.items.is_empty();
            said.items.retain(|item| {
                item.stated().is_none_or(|(slot, value)| self.domain.is_spoken_in(slot, value, &spoken))
            });
            if had_items && said.items.is_empty() {
                said.kind = ActType::Null;
            }
        }
        said
    }

    /// The turn's evidence, before context has weighed it.
    pub fn hear(
        &self,
        dialogue: &Dialogue,
        input: &Input,
        now: Timestamp,
        warnings: &mut Vec<String>,
    ) -> Result<Heard, InputError> {
        let (domain, state) = (&*self.domain, &dialogue.state);
        let now = self.local_time(dialogue.time_zone.as_deref(), now);
        let situation = Situation { said: &state.said, offered: state.search.offered() };
        let context = Context { said: &state.said, now, in_form: domain.kind == Kind::Form || state.form.is_open };
        let weigh = |field: &str, list: &[Hypothesis]| {
            weigh(list, input.scale.unwrap_or_default()).map_err(|error| InputError::Invalid(format!("{field}{error}")))
        };
        // Each meaning once, with the weight of every sentence that has it.
        let add = |meanings: &mut Vec<Meaning>, found: Vec<Meaning>, share: f32| {
            for Meaning { acts, weight } in found {
                match meanings.iter_mut().find(|known| known.acts == acts) {
                    Some(known) => known.weight += weight * share,
                    None => meanings.push(Meaning { acts, weight: weight * share }),
                }
            }
        };
        let understood = |text: &str| self.understander.understand(domain, text, &context);

        let (mut readings, mut meanings, mut second_opinion) = (Vec::new(), Vec::new(), Vec::new());
        let hypotheses = input.hypotheses.as_deref().unwrap_or_default();
        let weights = weigh("hypotheses", hypotheses)?;
        for (rank, hypothesis) in hypotheses.iter().enumerate() {
            if let Some(text) = &hypothesis.text {
                add(
                    if hypothesis.acts.is_some() { &mut second_opinion } else { &mut meanings },
                    understood(text),
                    weights[rank],
                );
            }
            let is_same = |other: &Hypothesis| other.acts == hypothesis.acts;
            if let Some(acts) = hypothesis.acts.as_ref().filter(|_| !hypotheses[..rank].iter().any(is_same)) {
                let weight = hypotheses
                    .iter()
                    .zip(&weights)
                    .skip(rank)
                    .filter(|(other, _)| is_same(other))
                    .map(|(_, weight)| weight)
                    .sum();
                readings.push(Reading::of(domain, situation, now.date(), acts, weight, warnings));
            }
        }
        if let Some(transcripts) = &input.transcripts {
            second_opinion.clear();
            let list = if hypotheses.is_empty() { &mut meanings } else { &mut second_opinion };
            for (transcript, weight) in transcripts.iter().zip(weigh("transcripts", transcripts)?) {
                add(list, transcript.text.as_deref().map(understood).unwrap_or_default(), weight);
            }
        }
        if let Some(keys) = &input.dtmf {
            add(&mut meanings, self.understander.understand_keys(domain, keys, &context), 1.0);
        }
        let read = |meaning: &Meaning| {
            Reading::of(domain, situation, now.date(), &meaning.acts, meaning.weight, &mut Vec::new())
        };
        readings.extend(meanings.iter().map(read));
        second_opinion.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        Ok(Heard::new(readings, second_opinion.iter().map(read).collect()))
    }

    /// Takes note of what the system said before `input`.
    pub fn note_said(&self, dialogue: &mut Dialogue, input: &Input) {
        let said = self.spoken(dialogue, input);
        dialogue.state.note_said(said);
        self.task.note_said(&self.domain, &mut dialogue.state);
    }

    /// A turn as the tracker is trained on it, with its goal left for the labeller to fill in.
    pub fn label(
        &self,
        dialogue: &mut Dialogue,
        input: &Input,
        meant: Option<&[Act]>,
        now: Timestamp,
    ) -> Result<LabelledTurn, InputError> {
        self.note_said(dialogue, input);
        let state = &dialogue.state;
        let situation = Situation { said: &state.said, offered: state.search.offered() };
        let today = self.local_time(dialogue.time_zone.as_deref(), now).date();
        Ok(LabelledTurn {
            said: state.said.clone(),
            offered: situation.offered.map(Into::into),
            heard: self.hear(dialogue, input, now, &mut Vec::new())?,
            meant: meant.map(|acts| Reading::of(&self.domain, situation, today, acts, 1.0, &mut Vec::new())),
            goal: vec![Truth::NotSaid; self.domain.slots.len()],
        })
    }

    /// Revises the belief and the task's memory by what was heard.
    pub fn note_heard(&self, dialogue: &mut Dialogue, heard: &mut Heard) {
        let state = &mut dialogue.state;
        // A refused value leaves all as it was.
        if heard.top().disallowed.is_none() || !heard.top().mentions.is_empty() {
            let situation = Situation { said: &state.said, offered: state.search.offered() };
            self.tracker.observe(&self.domain, &mut state.belief, heard, situation);
            self.task.note_heard(&self.domain, state, heard);
        }
        state.note_heard(heard);
    }
}
