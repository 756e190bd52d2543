//! Finding out who is calling: what has been heard of each detail, and which to ask for next.
//!
//! Nothing here sees a record. So the questions, their order and their number can tell a caller nothing about one.

use serde::{Deserialize, Serialize};

use super::{FormMemory, Memory, Menu, State, Task, Utterance, rules_only};
use crate::act::{Act, ActType, DONTCARE, Text};
use crate::belief::{Attempt, Cue, Dictated, Heard, Weighted, weight_of};
use crate::domain::{Domain, FieldType, Identity, Manner};
use crate::policy::{Choices, Layout};

/// Values that a turn gives with less weight than this in all are no try at a detail.
const FAINT: f32 = 0.25;
/// How many values of one turn count.
const MOST_VALUES: usize = 6;
/// What each try adds to how well a detail counts as heard, so that one detail does not take every question.
const TRIED: f32 = 0.25;
/// How well a name that has not been spelt counts as heard, at most.
const UNSPELT: f32 = 0.5;

/// How often each detail has been tried in this call. It outlasts "start over".
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tries(Vec<(Text, u8)>);

impl Tries {
    pub fn of(&self, slot: &str) -> u8 {
        self.0.iter().find(|(name, _)| name == slot).map_or(0, |(_, count)| *count)
    }

    fn add(&mut self, slot: &Text) {
        let count = self.of(slot).saturating_add(1);
        self.0.retain(|(name, _)| name != slot);
        self.0.push((slot.clone(), count));
    }
}

impl Memory {
    pub fn tries(&self) -> Option<&Tries> {
        if let Self::Identity(tries, _) = self { Some(tries) } else { None }
    }

    /// What is left of it after "start over".
    #[must_use]
    pub fn lasting(&self) -> Self {
        self.tries().map_or(Self::Blank, |tries| Self::Identity(tries.clone(), FormMemory::default()))
    }

    fn identity_mut(&mut self) -> (&mut Tries, &mut FormMemory) {
        if let Self::Identity(tries, form) = self {
            return (tries, form);
        }
        *self = Self::Identity(Tries::default(), FormMemory::default());
        self.identity_mut()
    }
}

/// Rules do it all, so nothing is learnt.
pub struct Questioning {
    layout: Layout,
}

impl Default for Questioning {
    fn default() -> Self {
        Self { layout: rules_only::layout("identity/1") }
    }
}

/// The values that a turn gives for a slot outside dictation: as acts, on the keypad, or in passing.
fn values_given(heard: &Heard, slot: usize) -> Option<Weighted> {
    let mut values = Weighted::new();
    for reading in &heard.readings {
        for mention in reading.wanted().filter(|mention| mention.slot == slot && mention.value != DONTCARE) {
            let weight = weight_of(&values, &mention.value) + reading.score;
            values.retain(|(value, _)| *value != mention.value);
            values.push((mention.value.clone(), weight));
        }
    }
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    values.truncate(MOST_VALUES);
    (values.iter().map(|(_, weight)| weight).sum::<f32>() > FAINT).then_some(values)
}

/// `so_far` with whole values as one more attempt.
fn with_values(so_far: Option<&Dictated>, slot: &Text, values: Weighted) -> Dictated {
    let mut dictated = so_far.cloned().unwrap_or_else(|| Dictated { slot: slot.clone(), ..Dictated::default() });
    dictated.is_unfinished = false;
    dictated.conclude(values.clone());
    dictated.add(Attempt::Said(values));
    dictated
}

impl Questioning {
    /// The detail that was heard least well and has a try left, or `None` when it is time to give up.
    pub fn next_question(domain: &Domain, state: &State) -> Option<Act> {
        let most = domain.identity.as_ref()?.tries;
        let mut weakest: Option<(f32, &Text)> = None;
        for (slot, field) in domain.fields() {
            let name = &domain.slots[slot].name;
            let tries = state.memory.tries().map_or(0, |tries| tries.of(name));
            let dictated = state.memory.form().dictated(name).filter(|dictated| !dictated.attempts.is_empty());
            let clarity = match dictated {
                None if tries >= most => return None,
                _ if tries >= most => continue,
                None if state.belief.slots[slot].firm().is_none() => -1.0,
                None => 1.0,
                Some(dictated) if dictated.is_unfinished => -2.0,
                Some(dictated) => {
                    let is_spelt = dictated.attempts.iter().any(|attempt| matches!(attempt, Attempt::Spelt(_)));
                    let cap = if field.kind == FieldType::Name && !is_spelt { UNSPELT } else { 1.0 };
                    dictated.candidates.first().map_or(0.0, |(_, p)| p.min(cap)) + TRIED * f32::from(tries)
                }
            };
            if weakest.is_none_or(|(least, _)| clarity < least) {
                weakest = Some((clarity, name));
            }
        }
        weakest.map(|(_, name)| Act::request(name.clone()))
    }

    /// Takes what the front end or another task knows as heard.
    pub fn note_known(identity: &Identity, state: &mut State) {
        let (tries, form) = state.memory.identity_mut();
        for belief in &state.belief.slots {
            let is_new = form.dictated(&belief.slot).is_none() && tries.of(&belief.slot) < identity.tries;
            if let Some(value) = belief.firm().filter(|_| is_new) {
                tries.add(&belief.slot);
                form.dictated.push(with_values(None, &belief.slot, Weighted::from_iter([(value.clone(), 1.0)])));
            }
        }
    }
}

impl Task for Questioning {
    fn layout(&self) -> &Layout {
        &self.layout
    }

    fn opening(&self, domain: &Domain, state: &State) -> Utterance {
        match Self::next_question(domain, state) {
            Some(act) if state.belief.slots.iter().any(|slot| slot.firm().is_none()) => {
                Utterance { act, manner: Manner::Told(domain.say(&Act::bare(ActType::Hello), &Manner::Plain, 0)) }
            }
            _ => Utterance::new(ActType::Hello, Manner::Plain),
        }
    }

    fn note_heard(&self, domain: &Domain, state: &mut State, heard: &Heard) {
        let most = domain.identity.as_ref().map_or(0, |identity| identity.tries);
        let (tries, form) = state.memory.identity_mut();
        let asides = [Cue::Aside, Cue::Help, Cue::Repeat, Cue::Hello, Cue::Restart, Cue::Cancel];
        let is_other_detail = heard.likeliest().wanted().any(|given| tries.of(&domain.slots[given.slot].name) == 0);
        let is_answer = !is_other_detail && asides.into_iter().all(|cue| heard.scored.of(cue) <= 0.5);
        for (slot, belief) in state.belief.slots.iter_mut().enumerate() {
            let name = &domain.slots[slot].name;
            let so_far = form.dictated(name);
            let dictated = heard.dictated.as_deref().filter(|fresh| fresh.slot == name).cloned();
            // The next piece of a value is no new try, and nor is the piece that ends it.
            let is_piece = dictated.as_ref().zip(so_far).is_some_and(|(fresh, so_far)| fresh.tries == so_far.tries);
            let fresh = dictated.or_else(|| {
                let mut fresh = with_values(so_far, name, values_given(heard, slot)?);
                fresh.tries = fresh.tries.saturating_add(1);
                Some(fresh)
            });
            if tries.of(name) < most || is_piece {
                let is_asked = is_answer && state.said.asked_slot() == Some(name);
                if !is_piece && (fresh.is_some() || is_asked) {
                    tries.add(name);
                }
                if let Some(fresh) = fresh {
                    form.dictated.retain(|dictated| dictated.slot != name);
                    form.dictated.push(fresh);
                }
            }
            // The tracker's own guess would come back as something known, and so as a try that was not counted.
            match form.dictated(name) {
                Some(dictated) => dictated.show_in(belief),
                None => belief.set(None),
            }
        }
    }

    fn menu(&self, domain: &Domain, state: &State) -> Menu {
        let act = Self::next_question(domain, state).unwrap_or(Act::bare(ActType::Handoff));
        self.only(domain, state, act)
    }

    fn scripted(&self, _domain: &Domain, _state: &State, _act: &Act) -> Choices {
        rules_only::choices(&self.layout)
    }

    fn verdict(&self, _state: &State) -> Option<bool> {
        None
    }
}
