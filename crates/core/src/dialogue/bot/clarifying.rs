//! What a caller's next turn shows about a sentence that was missed, or whose meaning was only guessed.
//!
//! It is worked out from stored turns, and never during a call.

use jiff::Timestamp;

use super::switchboard::Switchboard;
use super::{Bot, BotTurn};
use crate::act::{Act, ActType, DONTCARE, Hypothesis, Item};
use crate::belief::{Cue, Mention, Reading, Stance};
use crate::dialogue::{Dialogue, Input, Manager, Opening, rules};
use crate::domain::{Domain, Kind, Manner};
use crate::understand::{Context, Example};

/// The share of the next turn that one meaning must have.
const CLEAR: f32 = 0.6;
/// A caller who says one of these is steering the call or answering it, and not putting a sentence another way.
const NO_REPHRASING: [Cue; 11] = [
    Cue::Null,
    Cue::Bye,
    Cue::Handoff,
    Cue::Cancel,
    Cue::Restart,
    Cue::Help,
    Cue::Repeat,
    Cue::Affirm,
    Cue::Negate,
    Cue::Book,
    Cue::Check,
];

/// A turn that was not understood, and the caller's next one.
pub struct Doubt {
    pub before: Dialogue,
    pub input: Input,
    pub after: Dialogue,
    pub next: Input,
    pub at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sign {
    /// The caller said yes to the guess.
    Confirmed,
    Refused,
    Rephrased,
    /// The next turn may as well be a change of subject, so one call proves nothing.
    Followed,
}

#[derive(Debug, PartialEq)]
pub struct Clarification {
    /// Who is to be taught it: a task, or else the domain itself.
    pub task: Option<usize>,
    pub acts: Vec<Act>,
    pub sign: Sign,
}

impl Dialogue {
    /// Whether the last reply says that the caller was not understood.
    pub fn has_missed(&self) -> bool {
        matches!(self.speaking().reply.manner, Manner::Missed(_))
    }
}

/// A value from a list, as an example gives it. A name, a number, an entry and a secret are no such thing.
fn listed_value(manager: &Manager, mention: &Mention, asked: Option<&str>) -> Option<Act> {
    let domain = &manager.domain;
    let slot = &domain.slots[mention.slot];
    let is_listed = domain.vocabulary(slot).is_some() && Some(mention.slot) != domain.key_slot();
    let is_number = slot.measure.is_some() || mention.value.contains(char::is_numeric);
    let is_asked = asked == Some(&slot.name);
    // "You bet" means yes, whichever slot it happened to answer.
    let is_bare_answer = is_asked && manager.understander.is_yes_or_no(slot.attribute);
    let is_entry = domain.unnumbered(&slot.name) != slot.name;
    if !is_listed || is_number || is_bare_answer || is_entry || domain.attributes[slot.attribute].sensitive {
        return None;
    }
    let item = match is_asked && mention.value == DONTCARE {
        true => Item::unslotted(DONTCARE),
        false => Item::new(slot.name.clone(), mention.value.clone()),
    };
    Some(Act::new(if mention.stance == Stance::Denied { ActType::Deny } else { ActType::Inform }, [item]))
}

/// All that a reading says, or nothing if any part of it cannot be taught.
fn teachable(manager: &Manager, reading: &Reading, asked: Option<&str>) -> Option<Vec<Act>> {
    let domain = &manager.domain;
    if NO_REPHRASING.iter().any(|&cue| reading.has(cue)) || reading.disallowed.is_some() || reading.names_offer {
        return None;
    }
    let values = reading.mentions.iter().map(|mention| listed_value(manager, mention, asked));
    let attributes = reading.requests.iter().map(|&attribute| &domain.attributes[attribute as usize]);
    let requests = attributes.map(|attribute| (!attribute.sensitive).then(|| Act::request(&*attribute.name)));
    let mut acts: Vec<Act> = values.chain(requests).collect::<Option<_>>()?;
    let asides = reading.aside.into_iter().chain(reading.further_aside);
    acts.extend(asides.map(|answer| Act::request(&*domain.answers[answer].name)));
    if acts.is_empty() && reading.has(Cue::Reqalts) {
        acts.push(Act::bare(ActType::Reqalts));
    }
    acts.sort();
    (!acts.is_empty()).then_some(acts)
}

/// Whether a reply asks for a value that is in no list, so that a missed answer is an attempt at one.
fn asks_for_open_value(domain: &Domain, said: &Act) -> bool {
    let is_open = |slot: usize| domain.vocabulary(&domain.slots[slot]).is_none() || Some(slot) == domain.key_slot();
    said.asked_slot().is_some_and(|slot| domain.slot_index(slot).is_none_or(is_open))
}

impl Bot<'_> {
    /// Whether the last reply asks the caller about a guess at what their words meant.
    pub fn checks_guess(&self, dialogue: &Dialogue, taken: &BotTurn) -> bool {
        let reply = &dialogue.speaking().reply;
        if reply.act.kind != ActType::Confirm || reply.act.items.len() != 1 {
            return false;
        }
        let domain = self.speaker(self.listener(dialogue)).manager.domain.as_ref();
        match domain.kind {
            _ if domain.answer_checked_by(&reply.act).is_some() => true,
            Kind::Bot => reply.manner != Manner::GoingOn,
            _ => {
                let has_model = domain.encoder.is_some() || domain.endpoint.is_some();
                let last = taken.turns.last().filter(|_| has_model);
                last.and_then(|last| rules::guess(domain, &last.turn.heard)).is_some_and(|act| act == reply.act)
            }
        }
    }

    /// The task that hears the next turn, unless the bot does.
    fn listener(&self, dialogue: &Dialogue) -> Option<usize> {
        self.domain().task_index(&dialogue.runs.as_ref()?.speaking()?.task)
    }

    /// A stored dialogue as the present files would go on with it, unless they lack one of its tasks.
    fn brought_up_to_date(&self, stored: &Dialogue) -> Option<Dialogue> {
        let mut dialogue = stored.clone();
        self.own.manager.follow_reload(&mut dialogue);
        for run in dialogue.runs.iter_mut().flat_map(|runs| &mut runs.runs) {
            self.task_named(&run.task)?.manager.follow_reload(&mut run.dialogue);
        }
        (dialogue.has_tasks() != self.tasks.is_empty()).then_some(dialogue)
    }

    pub fn clarification(&self, doubt: &Doubt) -> Option<Clarification> {
        let sentence = doubt.input.sentence().filter(|sentence| !sentence.contains(char::is_numeric))?;
        let before = self.brought_up_to_date(&doubt.before)?;
        let after = self.brought_up_to_date(&doubt.after)?;
        // In shadow mode the caller was answering somebody else.
        let is_shadowed = doubt.input.said.is_some() || doubt.next.said.is_some();
        // "The first one" means nothing away from its question.
        let is_choosing = before.speaking().reply.act.kind == ActType::Select;
        if !after.learn || is_shadowed || is_choosing || self.is_private(&before) {
            return None;
        }
        let found = match after.has_missed() {
            true => self.rephrasing(sentence, &before, &after, doubt)?,
            false => self.answer_to_guess(&after, doubt)?,
        };
        let example = Example { text: sentence.into(), acts: found.acts, weight: 1.0 };
        let acts = example.checked(&self.speaker(found.task).manager.domain).ok()?.acts;
        (!self.has_personal_details(sentence, doubt.at)).then_some(Clarification { acts, ..found })
    }

    /// The next turn as its listener hears it, if it has one clear meaning.
    fn next_reading(&self, after: &Dialogue, doubt: &Doubt) -> Option<Reading> {
        let manager = self.speaker(self.listener(after)).manager;
        let mut dialogue = after.speaking().clone();
        manager.note_said(&mut dialogue, &doubt.next);
        let heard = manager.hear(&dialogue, &doubt.next, doubt.at, &mut Vec::new()).ok()?;
        Some(heard.likeliest().clone()).filter(|reading| reading.score >= CLEAR && heard.unmet.is_none())
    }

    fn answer_to_guess(&self, after: &Dialogue, doubt: &Doubt) -> Option<Clarification> {
        let task = self.listener(after);
        let manager = self.speaker(task).manager;
        let domain = &manager.domain;
        let asked = &after.speaking().reply.act;
        let aside = domain.answer_checked_by(asked);
        let act = match (aside, asked.stated().next()) {
            (Some(answer), _) => Act::request(&*domain.answers[answer].name),
            (None, Some((_, task))) if domain.kind == Kind::Bot => Act::start(task),
            (None, Some((slot, value))) => {
                let mention = Mention { slot: domain.slot_index(slot)?, value: value.into(), stance: Stance::Given };
                listed_value(manager, &mention, doubt.before.speaking().reply.act.asked_slot())?
            }
            (None, None) => return None,
        };
        let reading = self.next_reading(after, doubt)?;
        let sign = if reading.has(Cue::Negate) || reading.has(Cue::Deny) {
            Sign::Refused
        } else if reading.has(Cue::Affirm) || aside.is_some() && reading.aside == aside {
            Sign::Confirmed
        } else {
            return None;
        };
        Some(Clarification { task, acts: vec![act], sign })
    }

    /// The one task that the next turn clearly asks for.
    fn task_asked_for(&self, after: &Dialogue, doubt: &Doubt) -> Option<usize> {
        let mut own = after.clone();
        let mut runs = own.runs.take()?;
        let switchboard =
            Switchboard { bot: self, own: &mut own, runs: &mut runs, now: doubt.at, taken: BotTurn::default() };
        let wishes = switchboard.wishes(None, &doubt.next).ok().filter(|wishes| wishes.also.is_empty())?;
        wishes.likeliest().filter(|&task| wishes.odds[task] >= CLEAR)
    }

    fn rephrasing(&self, sentence: &str, before: &Dialogue, after: &Dialogue, doubt: &Doubt) -> Option<Clarification> {
        let listener = self.listener(after);
        let manager = self.speaker(listener).manager;
        let question = &before.speaking().reply.act;
        if self.listener(before) != listener || asks_for_open_value(&manager.domain, question) {
            return None;
        }
        let understander = &manager.understander;
        let stems = understander.telling_stems(doubt.next.sentence()?);
        let is_alike = understander.telling_stems(sentence).iter().any(|stem| stems.contains(stem));
        let sign = |is_on_subject: bool| if is_on_subject || is_alike { Sign::Rephrased } else { Sign::Followed };

        if let Some(task) = self.task_asked_for(after, doubt).filter(|&task| Some(task) != listener) {
            let acts = vec![Act::start(&*self.domain().tasks[task].name)];
            return Some(Clarification { task: None, acts, sign: sign(listener.is_none()) });
        }
        let reading = self.next_reading(after, doubt)?;
        let asked_again = after.speaking().reply.act.asked_slot();
        let slots = || reading.mentions.iter().map(|mention| manager.domain.slots[mention.slot].name.as_str());
        let is_on_subject = match question.asked_slot().filter(|_| manager.domain.kind != Kind::Bot) {
            // One who asks something and is not understood may give up, and answer what they were asked.
            Some(_) if understander.may_be_question(sentence) => reading.mentions.is_empty(),
            Some(asked) => slots().any(|slot| slot == asked),
            // The miss may have brought a new question, and this may only be its answer.
            None => reading.mentions.is_empty() || slots().any(|slot| Some(slot) != asked_again),
        };
        let acts = teachable(manager, &reading, asked_again)?;
        Some(Clarification { task: listener, acts, sign: sign(is_on_subject) })
    }

    /// Whether any task would take a name, a code or a secret from the sentence.
    fn has_personal_details(&self, sentence: &str, at: Timestamp) -> bool {
        let said = Act::bare(ActType::Hello);
        self.tasks.iter().chain([&self.own]).any(|speaker| {
            let manager = speaker.manager;
            let domain = &manager.domain;
            let is_personal = |name: &str| {
                domain.slot_named(name).is_some_and(|slot| {
                    domain.attributes[slot.attribute].sensitive || slot.field().is_some_and(|field| field.is_dictated())
                })
            };
            let context = Context { said: &said, now: manager.local_time(None, at), in_form: true, belief: None };
            let meanings = || manager.understander.understand(domain, sentence, &context);
            domain.slots.iter().any(|slot| is_personal(&slot.name))
                && meanings().iter().flat_map(|it| &it.acts).flat_map(Act::stated).any(|(slot, _)| is_personal(slot))
        })
    }

    /// Takes a turn of nothing but the input's best sentence, as if the recogniser had no doubt of it.
    fn hear_clearly(&self, dialogue: &mut Dialogue, input: &Input, at: Timestamp) -> Option<BotTurn> {
        let words = Input::of(vec![Hypothesis::of_text(input.sentence()?, None)]);
        self.turn(dialogue, &Input { said: input.said.clone(), ..words }, at).ok()
    }

    /// Whether the input's sentence, if it were clearly heard today, would still be missed.
    pub fn still_misses(&self, before: &Dialogue, input: &Input, at: Timestamp) -> bool {
        self.brought_up_to_date(before)
            .is_some_and(|mut dialogue| self.hear_clearly(&mut dialogue, input, at).is_some() && dialogue.has_missed())
    }

    /// Whether the sentence, if it were clearly heard today, would still be missed or checked.
    pub fn still_doubts(&self, doubt: &Doubt, task: Option<usize>) -> bool {
        let trial = || {
            // A sentence for a task may be checked in mid-task, and yet be known well.
            let mut dialogue = match task.is_none() && !self.tasks.is_empty() {
                true => self.open(Opening::default(), doubt.at).ok()?,
                false => self.brought_up_to_date(&doubt.before)?,
            };
            let taken = self.hear_clearly(&mut dialogue, &doubt.input, doubt.at)?;
            Some(dialogue.has_missed() || self.checks_guess(&dialogue, &taken))
        };
        trial().unwrap_or(false)
    }
}
