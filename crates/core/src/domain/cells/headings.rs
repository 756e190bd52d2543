//! What a heading such as `Rent (pcm)` says of its column.

use super::{Notation, is_currency_sign};
use crate::act::Text;
use crate::domain::{Language, fold};

pub struct Heading {
    /// What is left without the notation and the idle words at either end.
    pub subject: Text,
    pub notation: Notation,
}

impl Heading {
    pub fn parse(title: &str, language: &Language) -> Self {
        let (outside, inside) = title.split_once(['(', '[']).unwrap_or((title, ""));
        let inside = Notation::parse(inside.split([')', ']']).next().unwrap_or_default(), language);
        let inside = inside.normalised(language);
        let outside = Notation::parse(outside.trim_end_matches(['?', ':', '*', ' ']), language);
        let is_idle = |word: &&str| language.sheets.idle_in_headings.contains(&fold(word));
        let words = outside.unit.as_deref().unwrap_or_default().split(' ');
        let mut words: Vec<&str> = words.skip_while(is_idle).collect();
        while words.pop_if(|word| is_idle(&&**word)).is_some() {}
        let subject = Text::from(words.join(" "));
        let is_known = |unit: &Text| language.sheets.units.contains_key(unit);
        let notation = Notation { unit: inside.unit.clone().filter(is_known), ..inside };
        // A column that is called "Day" or "Monthly" is about that.
        if subject.is_empty() {
            return Self { subject: title.trim_matches(is_currency_sign).into(), notation };
        }
        Self { subject, notation: notation.or(Notation { unit: None, ..outside }) }
    }
}
