//! The sentences that a domain has worded, so that each is worded once.

use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;

use crate::act::Act;

/// Past this many acts, it starts again.
const MOST_REMEMBERED: usize = 8192;

/// For each act, its sentence in each wording, by that wording's name.
#[derive(Debug, Default)]
pub struct Remembered(RwLock<HashMap<Act, Vec<(String, String)>>>);

impl Remembered {
    pub fn get_or_word<E>(
        &self,
        act: &Act,
        wording: &str,
        word: impl FnOnce() -> Result<String, E>,
    ) -> Result<String, E> {
        let known = self.0.read().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, sentence)) = known.get(act).into_iter().flatten().find(|(name, _)| name == wording) {
            return Ok(sentence.clone());
        }
        drop(known);
        let sentence = word()?;
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() >= MOST_REMEMBERED {
            known.clear();
        }
        known.entry(act.clone()).or_default().push((wording.to_owned(), sentence.clone()));
        Ok(sentence)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_act_is_worded_once_in_each_wording_until_there_are_too_many() {
        let remembered = Remembered::default();
        let say = |slot: &str, wording, text: &str| {
            remembered.get_or_word(&Act::request(slot), wording, || Ok::<_, ()>(text.into()))
        };
        assert_eq!(say("area", "first", "Where?").unwrap(), "Where?");
        assert_eq!(say("area", "second", "Which area?").unwrap(), "Which area?");
        assert_eq!(say("area", "first", "anew").unwrap(), "Where?");
        (0..MOST_REMEMBERED).for_each(|number| drop(say(&number.to_string(), "first", "")));
        assert_eq!(say("area", "first", "anew").unwrap(), "anew");
    }
}
