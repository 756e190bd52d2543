//! "The first one", in answer to a choice of two.

use foldhash::HashMap;
use serde::Deserialize;

use super::words::Word;
use crate::act::{Act, ActType, Text};
use crate::domain::{Domain, FieldType};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChoiceWords {
    places: HashMap<Text, usize>,
    /// "The first" may be a day of the month, and "the first one" may not.
    pub pronouns: Vec<Text>,
    pub beside: Vec<Text>,
}

impl ChoiceWords {
    /// The value that a sentence picks by its place, if it says nothing else.
    pub fn picked(&self, domain: &Domain, said: &Act, words: &[Word]) -> Option<Act> {
        let is_pronoun = |word: &Word| self.pronouns.contains(&word.text);
        let mut telling =
            words.iter().filter(|word| !word.is_filler() && !is_pronoun(word) && !self.beside.contains(&word.text));
        let place = telling.next().filter(|_| said.kind == ActType::Select && telling.next().is_none())?;
        let item = said.items.get(self.places.get(&place.text)? - 1)?;
        let field = domain.slot_named(item.slot.as_deref()?)?.field();
        let may_be_day = field.is_some_and(|field| field.kind == FieldType::Date) && place.is_numeric();
        (!may_be_day || words.iter().any(is_pronoun)).then(|| Act::new(ActType::Inform, [item.clone()]))
    }
}
