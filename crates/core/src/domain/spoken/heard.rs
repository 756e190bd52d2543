//! Which values a text has said, and what need not be said again.

use std::ops::Range;

use super::Spoken;
use super::sentences::Part;
use crate::act::{Act, ActType, DONTCARE, Item, Text};
use crate::domain::{Domain, fold};

/// Where `words` stand whole in `text`. Both are folded.
fn find_words(text: &str, words: &str) -> Option<Range<usize>> {
    text.match_indices(words).map(|(at, _)| at..at + words.len()).find(|place| {
        let beside = [text[..place.start].chars().next_back(), text[place.end..].chars().next()];
        !beside.into_iter().flatten().any(char::is_alphanumeric)
    })
}

impl Domain {
    /// Whether a value has been said in `spoken`, the folded beginning of the folded prompt `whole`.
    pub fn is_spoken_in(&self, item: &Item, spoken: &str, whole: &str) -> bool {
        let words = &self.prompts.words;
        let said = self.spoken(item);
        let mut phrases = vec![fold(words.split_subject(&said.phrase).1)];
        match words.part(&said) {
            Part::Before(_, part) | Part::After(part) if self.is_wish(item) => {
                phrases.push(fold(words.split_lead(&part).1))
            }
            _ => {}
        }
        let has_phrase = |text: &str| phrases.iter().any(|phrase| find_words(text, phrase).is_some());
        // The value alone may be part of another, as 12 guests are of 12 Mill Road.
        let needs_phrase = whole.starts_with(spoken) && has_phrase(whole);
        let subject = self.subject(item.slot.as_deref().unwrap_or_default());
        let written = item.value.as_deref().unwrap_or_default();
        let figure = self.figure(&subject, self.sort_of(&subject, written), written, item.op.is_some());
        has_phrase(spoken) || !needs_phrase && find_words(spoken, &fold(&figure)).is_some()
    }

    /// A slot of `act` whose value `text` does not say. No words count for two values.
    pub(in crate::domain) fn left_out_of<'a>(&'a self, text: &str, act: &'a Act) -> Option<&'a Text> {
        let mut rest = fold(text);
        let mut take = |words: &str| find_words(&rest, &fold(words)).map(|at| rest.replace_range(at, "|")).is_some();
        let stated = act.items.iter().filter(|item| item.stated().is_some_and(|(_, value)| value != DONTCARE));
        let mut unsaid: Vec<Spoken> = stated.map(|item| self.spoken(item)).collect();
        unsaid.retain(|spoken| !take(self.prompts.words.split_subject(&spoken.phrase).1));
        unsaid.sort_by_key(|spoken| std::cmp::Reverse(spoken.value.len()));
        // "Please say yes or no" states no value.
        unsaid.retain(|spoken| {
            !(take(&spoken.value) && (self.language.truth(&spoken.value).is_none() || take(spoken.label)))
        });
        unsaid.first()?.item.slot.as_ref()
    }

    /// Shorter words for an act that follows on from `last`: an answer about the same row goes without its name, and
    /// another offer without the facts that the two share, but for those that `is_asked` about.
    pub fn say_following(&self, last: &Act, act: &Act, is_asked: impl Fn(&str) -> bool) -> Option<String> {
        let key = Some(&self.slots[self.key_slot()?].name);
        let (name, facts) = act.items.split_first().filter(|(name, _)| name.slot.as_ref() == key)?;
        let earlier = last.items.first().filter(|name| name.slot.as_ref() == key)?;
        let is_reworded = |prompt: &str| {
            let for_slot =
                |item: &Item| self.rewords(&format!("{prompt}.{}", item.slot.as_deref().unwrap_or_default()));
            self.prompts.has_own() && (self.rewords(prompt) || act.items.last().is_some_and(for_slot))
        };
        match (&last.kind, &act.kind) {
            (ActType::Offer | ActType::Inform, ActType::Inform) if earlier == name && !facts.is_empty() => {
                (self.rewords("inform_more") || !is_reworded("inform")).then(|| self.render("inform_more", act, 0))
            }
            (ActType::Offer, ActType::Offer) if earlier != name => {
                let is_news = |item: &&Item| !last.items.contains(item) || item.slot.as_deref().is_some_and(&is_asked);
                let news = Act::new(ActType::Offer, act.items.iter().filter(is_news).cloned());
                (self.rewords("offer_more") || !is_reworded("offer")).then(|| self.render("offer_more", &news, 0))
            }
            _ => None,
        }
    }
}
