//! Openings that change how the rest of a sentence is taken: "hang on" and "yeah no".

use super::sentence::Sentence;
use super::words::Word;
use super::{Context, Meaning, Understander};
use crate::act::{Act, ActType};
use crate::domain::{Domain, FieldType};

fn is_only(meanings: &[Meaning], kinds: &[ActType]) -> bool {
    let is_among = |act: &Act| act.items.is_empty() && kinds.contains(&act.kind);
    meanings.first().is_none_or(|best| best.acts.iter().all(is_among))
}

fn asks_for_words(domain: &Domain, said: &Act) -> bool {
    let field = said.asked_slot().and_then(|slot| domain.field_named(slot));
    field.is_some_and(|field| matches!(field.kind, FieldType::Name | FieldType::Text))
}

impl Understander {
    /// Whether the domain has said what these very words mean.
    pub(super) fn is_example(&self, words: &[Word]) -> bool {
        let sentence = Sentence::new(words, Vec::new());
        self.libraries().iter().any(|library| library.verbatim(&sentence).is_some())
    }
    /// The meanings of a sentence that has such an opening.
    pub(super) fn understand_opening(
        &self,
        domain: &Domain,
        sentence: &str,
        context: &Context<'_>,
    ) -> Option<Vec<Meaning>> {
        use ActType::{Ack, Affirm, Hello, Repeat, Thankyou};
        let cues = &self.pack.cues;
        let words = self.pack.splitter.split(sentence);
        let understand = |part: &str| self.understand_whole(domain, part, context);
        if let Some(rest) = cues.after_turnabout(&words).map(|start| understand(&sentence[start..]))
            && !rest.is_empty()
            && is_only(&rest, &[Affirm, Ack, Thankyou])
        {
            return Some(rest);
        }
        let wait = cues.wait(&words).filter(|_| !self.is_example(&words))?;
        let resumes = wait.resumes.filter(|_| wait.is_set_apart || !asks_for_words(domain, context.said));
        let rest = resumes.map_or_default(|start| understand(&sentence[start..]));
        let is_polite = is_only(&understand(&sentence[..wait.start]), &[Affirm, Ack, Hello, Repeat, Thankyou]);
        match is_only(&rest, &[Ack, Hello, Thankyou]) {
            true => is_polite.then(|| vec![Meaning { acts: vec![Act::bare(ActType::Wait)], weight: 1.0 }]),
            // Among the entries of a group, "wait" marks a second thought.
            false => domain.groups.is_empty().then_some(rest),
        }
    }
}
