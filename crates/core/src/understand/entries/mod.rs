//! Sentences about the entries of a group: "a large pepperoni and two small Hawaiians", "take off the second one".
//!
//! The words about entries are read here, and the rest of the sentence as any other.

mod order;
mod phrases;

pub use phrases::EntryWords;

use super::form::Hearing;
use super::meaning::{Meaning, ranked};
use super::reader::Reader;
use super::sentence::Sentence;
use super::words::{Familiarity, Word};
use super::{Context, Understander};
use crate::act::{Act, ActType, Item};
use crate::belief::Belief;
use crate::domain::Domain;
use order::Order;

/// A side question less likely than this takes no statement away from the entries.
const LEAST_ASIDE: f32 = 0.25;

impl Understander {
    pub(super) fn understand_entries(&self, domain: &Domain, sentence: &str, context: &Context<'_>) -> Vec<Meaning> {
        let unnumbered = |item: &Item| Item {
            slot: item.slot.as_deref().map(|slot| domain.unnumbered(slot).into()),
            ..item.clone()
        };
        let said = Act::new(context.said.kind.clone(), context.said.items.iter().map(unnumbered));
        let plain = Context { said: &said, ..*context };
        let whole = self.understand_plainly(domain, sentence, &plain);
        // "How much is a large pepperoni?" orders none.
        let is_aside =
            |act: &Act| act.items.iter().any(|it| domain.answers.iter().any(|one| Some(&one.name) == it.slot.as_ref()));
        let words = self.pack.splitter.split(sentence);
        let is_question = words.first().is_some_and(|first| self.pack.cues.questions.holds(first));
        let is_only_aside = |meaning: &Meaning| match is_question {
            true => meaning.acts.iter().any(is_aside),
            false => meaning.weight >= LEAST_ASIDE && meaning.acts.iter().all(is_aside),
        };
        if whole.first().is_some_and(is_only_aside) {
            return whole;
        }

        let libraries = self.libraries();
        let reader = Reader { pack: &self.pack, libraries: &libraries, setting: self.setting(domain, &plain) };
        let setting = &reader.setting;
        let steers = &|words: &[Word], mentions| reader.steers(&Sentence::new(words, mentions));
        let mentions = self.mentions(&words, setting);
        let cues = &self.pack.cues;
        let mentions = Hearing {
            sounds: &self.pack.sounds,
            sentence,
            words: &words,
            cues,
            setting,
            context: &plain,
            steers,
            mentions,
        }
        .mentions();
        let blank = Belief::new(domain);
        let order = Order::new(domain, context.belief.unwrap_or(&blank), context.said);
        let found = phrases::find(domain, &cues.entries, &words, &mentions, &order);
        if found.phrases.is_empty() && !found.is_enough {
            return whole;
        }
        // To change or remove the wrong entry is worse than to ask again.
        let Some(own) = order.acts_for(found.phrases, found.is_enough) else { return Vec::new() };

        let mut rest = sentence.to_owned();
        for (word, _) in words.iter().zip(&found.is_used).filter(|(_, is_used)| **is_used) {
            rest.replace_range(word.span.clone(), &format!("{:<1$}", ",", word.span.len()));
        }
        // What is left of "oh, I want a Hawaiian too" is nobody's name.
        let is_chatter = words
            .iter()
            .zip(&found.is_used)
            .all(|(word, &is_used)| is_used || word.familiarity != Familiarity::Unknown);
        let nothing = Act::bare(ActType::Null);
        let said = if is_chatter && said.kind != ActType::Confirm { &nothing } else { &said };
        let mut others = self.understand_plainly(domain, &rest, &Context { said, ..plain });
        // Scraps such as "should be" are a little like any question, and must not divide the turn's weight.
        others.retain(|meaning| meaning.weight > 0.5 || !meaning.acts.iter().all(is_aside));
        let unexplained = 1.0 - others.iter().map(|meaning| meaning.weight).sum::<f32>();
        others.push(Meaning { acts: Vec::new(), weight: unexplained.max(0.0) });
        let joined = others.into_iter().map(|Meaning { mut acts, weight }| {
            acts.retain(|act| !matches!(act.kind, ActType::Reqalts | ActType::Ack | ActType::Hello));
            Meaning { acts: own.iter().cloned().chain(acts).collect(), weight: weight * found.certainty }
        });
        ranked(joined.filter(|meaning| meaning.weight >= super::LEAST_WEIGHT))
    }
}
