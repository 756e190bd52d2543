//! Offering a slot's looked-up choices: which to read out, and what to say to a wish that none meets.

use std::borrow::Cow;

use crate::act::{Act, ActType, Item};
use crate::belief::{Cue, Heard, revise, weight_of};
use crate::dialogue::{Dialogue, Manager};
use crate::domain::{Domain, Interval, Manner, Measure};
use crate::task::{Choice, Offering, State, Utterance};

/// A caller cannot keep more than these in mind.
pub const MOST_SHOWN: usize = 3;

/// Takes a limit such as "after three" out of the turn, if it is on a slot whose choices are looked up.
pub fn keep_limit(domain: &Domain, state: &mut State, heard: &mut Heard) {
    let is_looked_up = |item: &mut Box<Item>| {
        let slot = item.slot.as_deref().and_then(|slot| domain.slot_index(slot));
        item.op.is_some() && slot.is_some() && domain.lookups.iter().any(|lookup| lookup.chosen == slot)
    };
    if !domain.lookups.is_empty()
        && !state.findings.is_made_up
        && let Some(limit) = heard.readings[0].disallowed.take_if(is_looked_up)
    {
        state.findings.limit = Some(limit);
    }
}

/// What the caller's turn leaves of the choices, and the prompt that says why it is not what they asked for.
struct Shortlist {
    choices: Vec<usize>,
    apology: Option<(&'static str, Item)>,
}

impl Shortlist {
    fn of(choices: Vec<usize>) -> Self {
        Self { choices, apology: None }
    }
}

/// The first, the last and some between, so that a caller hears the whole range.
fn spread(all: &[usize]) -> Vec<usize> {
    match all.len() {
        ..=MOST_SHOWN => all.to_vec(),
        count => (0..MOST_SHOWN).map(|step| all[step * (count - 1) / (MOST_SHOWN - 1)]).collect(),
    }
}

fn nearest(offering: &Offering, mut open: Vec<usize>, measure: Option<Measure>, value: &str) -> Vec<usize> {
    let Some((measure, wanted)) = measure.and_then(|measure| Some((measure, measure.read(value)?))) else {
        return spread(&open);
    };
    let distance = |&at: &usize| measure.read(&offering.choices[at].value).map_or(f64::MAX, |it| (it - wanted).abs());
    open.sort_by(|a, b| distance(a).total_cmp(&distance(b)));
    open.truncate(MOST_SHOWN);
    open.sort_unstable();
    open
}

/// Nothing if the turn changes nothing about what is offered.
fn shortlist(domain: &Domain, slot: usize, state: &State, offering: &Offering, heard: &Heard) -> Option<Shortlist> {
    let belief = &state.belief.slots[slot];
    let measure = domain.slots[slot].field().and_then(|field| Measure::of(field.kind));
    let is_open = |&at: &usize| weight_of(&belief.denied, &offering.choices[at].value) <= 0.5;
    let open = Vec::from_iter((0..offering.choices.len()).filter(is_open));
    let is_asked = state.said.items.iter().any(|item| item.slot.as_ref() == Some(&offering.slot));
    let says = |cue| is_asked && heard.scored.of(cue) > 0.5;
    let all_there_is = || Some(("no_more_choices", Item::bare(offering.slot.clone())));

    if let Some(limit) = state.findings.limit.as_deref().filter(|limit| limit.slot.as_ref() == Some(&offering.slot)) {
        let (measure, value) = measure.zip(limit.value.as_deref())?;
        let interval = Interval::new(measure, limit.op, value)?;
        let admits = |at: &usize| measure.read(&offering.choices[*at].value).is_some_and(|size| interval.admits(size));
        let within = Vec::from_iter(open.iter().copied().filter(admits));
        let apology = within.is_empty().then(|| ("no_such_choice", limit.clone()));
        let among = if within.is_empty() { open } else { within };
        return Some(Shortlist { choices: nearest(offering, among, Some(measure), value), apology });
    }
    if let Some(value) = belief.firm() {
        let apology = Some(("no_such_choice", Item::new(offering.slot.clone(), value.clone())));
        // The key of a row that has gone means nothing to the caller.
        let apology = apology.filter(|_| offering.choices.iter().all(|choice| choice.columns.is_empty()));
        let is_gone = offering.choice(value).is_none();
        if is_gone || heard.narrowed.is_none() {
            return is_gone.then(|| Shortlist { choices: nearest(offering, open, measure, value), apology });
        }
    }
    match heard.narrowed.as_deref() {
        Some([]) => return Some(Shortlist { choices: offering.shown.clone(), apology: all_there_is() }),
        Some(narrowed) => return Some(Shortlist::of(narrowed.iter().copied().take(MOST_SHOWN).collect())),
        None => {}
    }
    if says(Cue::Reqalts) || says(Cue::Negate) && state.said.kind == ActType::Request {
        let unheard = Vec::from_iter(open.iter().copied().filter(|at| !offering.heard.contains(at)));
        return Some(match unheard.is_empty() {
            true if says(Cue::Negate) => Shortlist::of(Vec::new()),
            true => Shortlist { choices: spread(&open), apology: all_there_is() },
            false => Shortlist::of(spread(&unheard)),
        });
    }
    let is_outdated = offering.shown.is_empty() || !offering.shown.iter().all(is_open);
    is_outdated.then(|| Shortlist::of(spread(&open)))
}

/// A choice that we proposed is believed only until the caller says no to it.
fn note_refusal(state: &mut State, slot: usize, heard: &Heard) {
    let belief = &mut state.belief.slots[slot];
    let is_checked = state.said.kind == ActType::Confirm && state.said.asked_slot() == Some(&belief.slot);
    let is_refused = heard.scored.of(Cue::Negate) > 0.5 && heard.top().wanted().next().is_none();
    if let Some(value) = state.said.value_of(&belief.slot).filter(|_| is_checked && is_refused) {
        revise(&mut belief.denied, &value.into(), 2 * MOST_SHOWN, |_| 1.0);
        belief.set(None);
    }
}

/// The values that a slot's choices were looked up for, where the caller has yet to confirm them.
fn unconfirmed(domain: &Domain, state: &State, slot: usize) -> Vec<Item> {
    let sent = domain.lookups.iter().filter(|lookup| lookup.chosen == Some(slot)).flat_map(|lookup| &lookup.sends);
    let sent = sent.filter(|&&sent| domain.slots[sent].field().is_some_and(|field| !field.is_picked));
    let sent = sent.map(|&sent| &state.belief.slots[sent]).filter(|sent| !state.memory.form().is_confirmed(sent));
    sent.filter_map(|sent| Some(Item::new(sent.slot.clone(), sent.firm()?.clone()))).collect()
}

/// Keeps each slot within its choices, and asks for it if the caller's turn has changed what is on offer.
pub fn offer(domain: &Domain, state: &mut State, heard: &Heard) -> Option<Utterance> {
    domain.lookups.iter().find_map(|lookup| {
        let slot = lookup.chosen?;
        let name = &domain.slots[slot].name;
        note_refusal(state, slot, heard);
        let is_news = state.findings.offering(name)?.shown.is_empty();
        let Shortlist { choices, apology } = shortlist(domain, slot, state, state.findings.offering(name)?, heard)?;
        state.findings.limit.take_if(|limit| limit.slot.as_ref() == Some(name));
        state.belief.slots[slot].set(None);
        state.memory.forget_assent(name);
        if choices.is_empty() {
            return Some(run_out(domain, state, slot, &lookup.sends));
        }
        let offering = state.findings.offering_mut(name)?;
        offering.heard.extend(Vec::from_iter(choices.iter().filter(|at| !offering.heard.contains(at)).copied()));
        offering.shown = choices;
        let sentence = apology.map(|(prompt, item)| domain.say_about(prompt, [item]));
        if let [only] = offering.shown[..] {
            let Choice { value, words, columns } = offering.choices[only].clone();
            state.belief.slots[slot].set(Some(value.clone()));
            // A row is too long to say twice.
            let listed = || domain.say_listed("choices", name, unconfirmed(domain, state, slot), &[words.into()]);
            let sentences = sentence.into_iter().chain(columns.is_empty().then(listed));
            let manner = Manner::told(Vec::from_iter(sentences).join(" "));
            return Some(Utterance { act: Act::new(ActType::Confirm, [Item::new(name.clone(), value)]), manner });
        }
        // The form asks for the slot in its turn.
        let act = (sentence.is_some() || !is_news).then(|| Act::request(name.clone()))?;
        Some(Utterance { act, manner: Manner::told(sentence.unwrap_or_default()) })
    })
}

/// The question for a slot whose value the back end has refused, with what is left of its choices.
pub fn offer_again(domain: &Domain, state: &mut State, request: Utterance) -> Utterance {
    match offer(domain, state, &Heard::new(Vec::new(), Vec::new())) {
        Some(offer) => offer.after(domain.preface(&request.manner, &request.act), domain),
        None => request,
    }
}

impl Utterance {
    /// The same, with a sentence before it.
    #[must_use]
    pub(in crate::dialogue) fn after(self, sentence: String, domain: &Domain) -> Self {
        if sentence.is_empty() {
            return self;
        }
        let joined = |rest: &str| format!("{sentence} {rest}").trim_end().to_owned();
        let manner = match &self.manner {
            Manner::GaveUp(rest) => Manner::GaveUp(joined(rest)),
            Manner::Verbatim(rest) => Manner::Verbatim(joined(rest)),
            manner => Manner::Told(joined(&domain.preface(manner, &self.act))),
        };
        Self { manner, ..self }
    }
}

/// The caller wants none of the choices. Another value of a slot that was sent may bring others.
fn run_out(domain: &Domain, state: &mut State, slot: usize, sends: &[usize]) -> Utterance {
    let sentence = domain.say_about("no_more_choices", [Item::bare(domain.slots[slot].name.clone())]);
    state.belief.slots[slot].denied.clear();
    let Some(&sent) = sends.iter().rev().find(|&&sent| domain.slots[sent].field().is_some()) else {
        return Utterance::new(ActType::Bye, Manner::GaveUp(sentence));
    };
    let sent = &mut state.belief.slots[sent];
    sent.set(None);
    state.memory.forget_assent(&sent.slot);
    Utterance { act: Act::request(sent.slot.clone()), manner: Manner::Told(sentence) }
}

impl Dialogue {
    /// The looked-up choices that the last reply reads out.
    pub fn offered_choices(&self) -> impl Iterator<Item = &Choice> {
        let Self { reply, state, .. } = self.speaking();
        let asks = matches!(reply.act.kind, ActType::Request | ActType::Confreq);
        let offering = reply.act.asked_slot().filter(|_| asks).and_then(|slot| state.findings.offering(slot));
        offering.into_iter().flat_map(|offering| offering.shown.iter().map(|&at| &offering.choices[at]))
    }
}

impl Manager {
    /// An act with each row's words in place of its key.
    pub(in crate::dialogue) fn as_said<'a>(&self, dialogue: &Dialogue, act: &'a Act) -> Cow<'a, Act> {
        let findings = &dialogue.state.findings;
        if findings.answers.is_empty() {
            return Cow::Borrowed(act);
        }
        let as_said = |item: &Item| {
            let choice = item.stated().and_then(|(slot, value)| findings.offering(slot)?.choice(value));
            let row = choice.filter(|choice| !choice.columns.is_empty());
            Item { value: row.map(|row| row.words.clone()).or_else(|| item.value.clone()), ..item.clone() }
        };
        Cow::Owned(Act::new(act.kind.clone(), act.items.iter().map(as_said)))
    }

    /// A question, followed by the choices that it is asked with.
    pub(in crate::dialogue) fn with_choices(&self, dialogue: &Dialogue, question: String) -> String {
        let words = Vec::from_iter(dialogue.offered_choices().map(|choice| choice.words.to_string()));
        let offering = dialogue.reply.act.asked_slot().and_then(|slot| dialogue.state.findings.offering(slot));
        let Some(offering) = offering.filter(|_| !words.is_empty()) else { return question };
        let prompt = if offering.heard.len() < offering.choices.len() { "some_choices" } else { "choices" };
        let slot = self.domain.slot_index(&offering.slot).filter(|_| dialogue.reply.act.kind == ActType::Request);
        let given = slot.map_or_default(|slot| unconfirmed(&self.domain, &dialogue.state, slot));
        format!("{question} {}", self.domain.say_listed(prompt, &offering.slot, given, &words))
    }
}
