//! Words that steer a call, and that a domain also uses for a value or a task of its own.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::language::Pack;
use super::lexicon::{Match, Sense};
use super::template::Template;
use super::term::Term;
use super::words::Word;
use crate::act::{Act, ActType};
use crate::domain::{Domain, Source};

/// The most words, fillers aside, in a control phrase or in a value that holds one.
const LONGEST_PHRASE: usize = 5;

/// Whether an act throws away what the caller has said, so that any doubt goes against it.
pub fn is_drastic(act: &Act) -> bool {
    matches!(act.kind, ActType::Cancel | ActType::Restart)
}

/// The act of a built-in example, if it steers the call.
fn control_act(associations: &[(Template, f32)]) -> Option<&Act> {
    use ActType::{Bye, Cancel, Handoff, Help, Repeat, Restart, Submit};
    let act = associations.first()?.0.acts().first()?;
    matches!(act.kind, Bye | Cancel | Handoff | Help | Repeat | Restart | Submit).then_some(act)
}

/// What a word does when it is said alone, if that is to steer the call.
pub fn act_of<'a>(pack: &'a Pack, word: &Word) -> Option<&'a Act> {
    control_act(pack.examples.exact(&[Term::of(&word.text)]))
}

/// The words from `start` on that are no fillers, each with its index, as far as the next pause.
fn clause(words: &[Word], start: usize) -> impl Iterator<Item = (usize, &Word)> {
    let unbroken = words.iter().enumerate().skip(start).take_while(move |(at, word)| *at == start || !word.after_pause);
    unbroken.filter(|(_, word)| !word.is_filler()).take(LONGEST_PHRASE)
}

/// The end of the longest control phrase that begins at `start`.
fn phrase_end(pack: &Pack, words: &[Word], start: usize) -> Option<usize> {
    let phrases = pack.examples.openings(clause(words, start).map(|(_, word)| Term::of(&word.text)));
    let (length, _) = phrases.filter(|(_, associations)| control_act(associations).is_some()).last()?;
    clause(words, start).nth(length - 1).map(|(last, _)| last + 1)
}

/// Whether a word is only part of a longer control phrase, as in "repeat that" and "speak to an agent".
pub fn is_inside_phrase(pack: &Pack, words: &[Word], at: usize) -> bool {
    let leads = || phrase_end(pack, words, at).is_some_and(|end| end > at + 1);
    let follows = |start| phrase_end(pack, words, start).is_some_and(|end| end > at);
    match act_of(pack, &words[at]) {
        Some(act) => {
            !is_drastic(act)
                && (leads()
                    || (at.saturating_sub(LONGEST_PHRASE)..at).any(|start| !words[start].is_filler() && follows(start)))
        }
        None => leads(),
    }
}

/// What a domain means by phrases that hold a control word, by their words without the fillers. Most have none.
#[derive(Default)]
pub struct Homonyms(HashMap<Term, SmallVec<Sense, 1>>);

impl Homonyms {
    pub fn new(domain: &Domain, pack: &Pack) -> Self {
        let mut whole = Self::default();
        let mut implied = Self::default();
        let mut add = |phrase: &str, sense: Sense, is_task: bool| {
            let mut words = pack.splitter.split(phrase);
            words.retain(|word| !word.is_filler());
            if words.iter().any(|word| act_of(pack, word).is_some()) {
                whole.add(Term::joined(words.iter().map(|word| &word.text)), sense);
            }
            // "Cancel" asks for a "cancellation", or to "cancel an order".
            let is_implied = |control: &&Word| words.iter().any(|word| word.stem == control.stem);
            for control in pack.drastic_words.iter().filter(is_implied).filter(|_| is_task || words.len() == 1) {
                implied.add(Term::of(&control.text), sense);
            }
        };
        for slot in domain.slots.iter().filter(|slot| !matches!(slot.source, Source::Key) && slot.is_listened_for()) {
            let forms = domain.vocabulary(slot).into_iter().flat_map(|vocabulary| vocabulary.forms());
            let mut forms: Vec<_> = forms.map(|(form, id)| (id, form)).collect();
            forms.sort_unstable();
            for (id, form) in forms {
                let sense = Sense::Value { attribute: slot.attribute as u32, id, needs_cue: false };
                add(form, sense, slot.field().is_some());
            }
        }
        add(&domain.entity, Sense::Entity, true);
        implied.0.extend(whole.0);
        implied
    }

    fn add(&mut self, phrase: Term, sense: Sense) {
        let senses = self.0.entry(phrase).or_default();
        if !senses.contains(&sense) {
            senses.push(sense);
        }
    }

    /// The longest that begins at `start`.
    pub fn find(&self, pack: &Pack, words: &[Word], start: usize) -> Option<Match<'_>> {
        if self.0.is_empty() || words[start].is_filler() {
            return None;
        }
        let mut phrase = Term::EMPTY;
        let found = clause(words, start).filter_map(|(at, word)| {
            phrase = phrase.and(&word.text);
            Some((at + 1, self.0.get(&phrase)?))
        });
        let (mut end, senses) = found.last()?;
        // "Cancel my booking" is one wish, and not also one for a booking.
        if act_of(pack, &words[start]).is_some_and(is_drastic) {
            end = end.max(phrase_end(pack, words, start).unwrap_or(end));
        }
        Some(Match { words: start..end, senses, is_near_miss: false })
    }
}
