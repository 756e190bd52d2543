//! Asking the back end in mid-call: what is said and believed once it has answered.

mod answer;
mod choices;
mod hearing;
mod resume;

pub use answer::LookupAnswer;
pub(super) use choices::{keep_limit, offer, offer_again};
pub use resume::{BackEnd, PlayedBackEnd, check_played};

use self::answer::Finding;
use super::result::scalar;
use super::{Dialogue, HandoffReason, InputError, Manager, SubmitResult};
use crate::act::{Act, ActType, Item, Text};
use crate::belief::Heard;
use crate::domain::{FormStatus, Lookup, Manner, WayOut};
use crate::task::{Answered, Utterance};

/// In one run of a task, however often the caller changes their mind.
const MOST_LOOKUPS: u8 = 30;

/// What a rule demands after an answer, and what is said before that or before the policy's choice.
type Taken = (Option<Utterance>, Manner);

fn items(facts: &[(Text, Text)]) -> impl Iterator<Item = Item> {
    facts.iter().map(|(name, value)| Item::new(name.clone(), value.clone()))
}

fn hand_off(dialogue: &mut Dialogue, sentence: String) -> Utterance {
    Utterance::new(dialogue.hand_off(HandoffReason::BackEndFailed), Manner::Told(sentence))
}

impl Manager {
    pub(super) fn take_answer(
        &self,
        dialogue: &mut Dialogue,
        answer: &LookupAnswer,
        warnings: &mut Vec<String>,
    ) -> Result<Taken, InputError> {
        let domain = &*self.domain;
        // A reload may have taken it away.
        let Some(lookup) = domain.lookup_of(&dialogue.reply.act) else { return Ok((None, Manner::Plain)) };
        dialogue.state.memory.form_mut().forget_notices();
        let findings = &mut dialogue.state.findings;
        findings.asked = findings.asked.saturating_add(1);
        if findings.asked > MOST_LOOKUPS {
            return Ok(self.way_out(dialogue, lookup, domain.say_prompt("lookup_failed")));
        }
        match answer.finding(domain, lookup) {
            Ok(Finding::Something { facts, offering }) => {
                let sent = dialogue.state.values_for(domain, lookup);
                let answered = Answered { lookup: lookup.name.clone(), sent, facts, offering };
                let sentence = answer.sentence().unwrap_or_else(|| self.news(lookup, &answered));
                dialogue.state.findings.answers.push(answered);
                Ok((None, Manner::told(sentence)))
            }
            Ok(Finding::Nothing) => self.found_nothing(dialogue, lookup, answer),
            Err(why) => {
                warnings.extend((!answer.failed).then(|| format!("look-up \"{}\": {why}", lookup.name)));
                let apology = answer.sentence().filter(|_| answer.failed);
                Ok(self.way_out(dialogue, lookup, apology.unwrap_or_else(|| domain.say_prompt("lookup_failed"))))
            }
        }
    }

    /// The facts that are told, if there are any.
    fn news(&self, lookup: &Lookup, answered: &Answered) -> String {
        let is_told = |item: &Item| item.slot.as_ref().is_some_and(|name| lookup.told.contains(name));
        let told = Act::new(ActType::Inform, items(&answered.facts).filter(is_told));
        if told.items.is_empty() { String::new() } else { self.domain.say(&told, &Manner::Plain, 0) }
    }

    fn way_out(&self, dialogue: &mut Dialogue, lookup: &Lookup, sentence: String) -> Taken {
        let utterance = match lookup.on_failure {
            WayOut::Handoff => hand_off(dialogue, sentence),
            WayOut::End => Utterance::new(ActType::Bye, Manner::GaveUp(sentence)),
            WayOut::Continue => {
                let sent = dialogue.state.values_for(&self.domain, lookup);
                let answered = Answered { lookup: lookup.name.clone(), sent, facts: Vec::new(), offering: None };
                dialogue.state.findings.answers.push(answered);
                return (None, Manner::Told(sentence));
            }
        };
        (Some(utterance), Manner::Plain)
    }

    /// Asks again for a slot that was sent. With none to ask for, there is nothing to be done in this task.
    fn found_nothing(
        &self,
        dialogue: &mut Dialogue,
        lookup: &Lookup,
        answer: &LookupAnswer,
    ) -> Result<Taken, InputError> {
        let domain = &*self.domain;
        let sent = || dialogue.reply.act.stated().filter(|(slot, _)| domain.is_field(slot));
        let blamed = sent().find(|(slot, _)| answer.slot.as_deref() == Some(slot)).or_else(|| sent().last());
        let Some(blamed) = blamed.map(|(slot, value)| Item::new(slot, value)) else {
            let chosen = lookup.chosen.map(|slot| Item::bare(domain.slots[slot].name.clone()));
            let sentence = answer.sentence().unwrap_or_else(|| domain.say_about("not_found", chosen));
            return Ok((Some(Utterance::new(ActType::Bye, Manner::GaveUp(sentence))), Manner::Plain));
        };
        let others = sent().map(|(slot, value)| Item::new(slot, value)).filter(|item| *item != blamed);
        let sent = self.as_said(dialogue, &Act::new(ActType::Confirm, others.chain([blamed.clone()]))).items.clone();
        let sentence = answer.sentence().unwrap_or_else(|| domain.say_about("not_found", sent));
        dialogue.state.findings.in_vain += 1;
        if dialogue.state.findings.in_vain >= lookup.tries {
            return Ok(match lookup.on_failure {
                WayOut::Continue => (Some(hand_off(dialogue, sentence)), Manner::Plain),
                _ => self.way_out(dialogue, lookup, sentence),
            });
        }
        let refusal = SubmitResult {
            slot: blamed.slot,
            choices: answer.choices.iter().flatten().filter_map(scalar).take(choices::MOST_SHOWN).collect(),
            say: Some(sentence),
            ..SubmitResult::of(FormStatus::Rejected)
        };
        Ok((Some(refusal.settle(domain, dialogue)?), Manner::Plain))
    }

    /// The facts that the caller asks to hear again.
    pub(super) fn facts_asked_for(&self, dialogue: &Dialogue, heard: &Heard) -> Option<Manner> {
        let answers = &dialogue.state.findings.answers;
        let asked = |item: &Item| {
            let names = |&attribute: &u32| item.slot.as_ref() == Some(&self.domain.attributes[attribute as usize].name);
            heard.likeliest().requests.iter().any(names)
        };
        let facts = Vec::from_iter(answers.iter().flat_map(|answer| items(&answer.facts)).filter(asked));
        (!facts.is_empty()).then(|| Manner::Told(self.domain.say(&Act::new(ActType::Inform, facts), &Manner::Plain, 0)))
    }

    /// Ends a form that submits nothing, with the facts that it was for.
    pub(super) fn finish_by_telling(&self, dialogue: &mut Dialogue, manner: &Manner) -> Utterance {
        let is_told = |(name, _): &&(Text, Text)| self.domain.attribute_index(name).is_some();
        let answers = &dialogue.state.findings.answers;
        dialogue.data = answers.iter().flat_map(|answer| &answer.facts).filter(is_told).cloned().collect();
        dialogue.state.memory.form_mut().is_accepted = true;
        let act = Act::new(ActType::Inform, items(&dialogue.data));
        let manner = match manner {
            Manner::Told(sentence) => Manner::Verbatim(sentence.clone()),
            _ if act.items.is_empty() => Manner::Verbatim(String::new()),
            other => other.clone(),
        };
        Utterance { act, manner }
    }
}
