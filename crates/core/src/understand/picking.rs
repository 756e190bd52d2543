//! "The later one", "anything earlier?", "the one on Friday": a sentence about choices that were just read out.

use foldhash::HashMap;
use serde::Deserialize;

use super::words::{Familiarity, Word};
use super::{Context, Understander, likely_has};
use crate::act::{Act, ActType, DONTCARE, Text};
use crate::domain::{Domain, FieldType, Measure};
use crate::task::{Choice, Offering};

const NOON: f64 = 12.0 * 60.0;

/// Choices, by their place among all that the back end listed.
#[derive(Debug, PartialEq)]
pub enum Pick {
    One(usize),
    Among(Vec<usize>),
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Pointer {
    First,
    Second,
    Third,
    Middle,
    Last,
    Other,
    Earlier,
    Later,
    Earliest,
    Latest,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PickWords {
    pointers: HashMap<Text, Pointer>,
    /// "The later" is one of them, and "later" asks for others.
    articles: Vec<Text>,
    pub negations: Vec<Text>,
    morning: Vec<Text>,
    afternoon: Vec<Text>,
}

/// "14th" is 14, and "9:30" is 9 and 30.
fn terms(word: &Word) -> Vec<Text> {
    match word.is_numeric() {
        true => word.stem.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()).map(Text::from).collect(),
        false => vec![word.stem.clone()],
    }
}

impl Pointer {
    fn pick(self, offering: &Offering, said: &Act, is_definite: bool) -> Option<Pick> {
        let shown = &offering.shown;
        let last = offering.choices.len() - 1;
        let one = match self {
            Self::First => shown.first(),
            Self::Second => shown.get(1),
            Self::Third => shown.get(2),
            Self::Middle => shown.get(1).filter(|_| shown.len() == 3),
            Self::Last => shown.last(),
            Self::Other if !is_definite => None,
            Self::Other => {
                let is_other = |at: &usize| said.value_of(&offering.slot) != Some(&offering.choices[*at].value);
                return Some(Pick::Among(shown.iter().copied().filter(is_other).collect()));
            }
            _ if !offering.is_ordered => None,
            Self::Earliest => Some(&0),
            Self::Latest => Some(&last),
            Self::Earlier if is_definite && shown.len() > 1 => shown.iter().min(),
            Self::Later if is_definite && shown.len() > 1 => shown.iter().max(),
            Self::Earlier => {
                return Some(Pick::Among(Vec::from_iter(shown.iter().min()?.saturating_sub(3)..*shown.iter().min()?)));
            }
            Self::Later => return Some(Pick::Among(Vec::from_iter(shown.iter().max()? + 1..=last))),
        };
        one.copied().map(Pick::One)
    }
}

impl Understander {
    /// Nothing if the sentence is better understood as any other.
    pub fn pick(&self, domain: &Domain, sentence: &str, context: &Context<'_>, offering: &Offering) -> Option<Pick> {
        let known = &self.pack.picks;
        let words = self.pack.splitter.split(sentence);
        let is_pronoun = |word: &Word| self.pack.choices.pronouns.contains(&word.text);
        let is_negated = words.iter().any(|word| known.negations.contains(&word.text));
        let mut pointers =
            words.iter().enumerate().filter_map(|(at, word)| Some((at, *known.pointers.get(&word.text)?)));
        let pointer = pointers.next().filter(|_| !is_negated && pointers.next().is_none());
        let field = domain.field_named(&offering.slot)?;
        let is_asked = context.said.asked_slot() == Some(&offering.slot);

        // Without "one" to tie it to the choices, "the first of March" and "are you open on Friday" mean what they say.
        let means = |is_other: &dyn Fn(&Act) -> bool| likely_has(&self.understand(domain, sentence, context), is_other);
        let steers = |act: &Act| {
            !matches!(act.kind, ActType::Inform | ActType::Confirm | ActType::Deny | ActType::Affirm | ActType::Negate)
                && !matches!(act.kind, ActType::Ack | ActType::Thankyou | ActType::Reqalts | ActType::Hello)
        };
        let pointed = pointer.and_then(|(at, pointer)| {
            let has_pronoun = words.get(at + 1).is_some_and(is_pronoun);
            let is_definite = at > 0 && known.articles.contains(&words[at - 1].text);
            let is_alone = words
                .iter()
                .enumerate()
                .all(|(other, word)| other == at || word.is_filler() || self.pack.choices.beside.contains(&word.text));
            let is_meant = has_pronoun
                || is_alone && is_asked && field.kind != FieldType::Date
                || is_asked && !means(&|act| steers(act) || act.stated().any(|(_, value)| value != DONTCARE));
            pointer.pick(offering, context.said, is_definite).filter(|_| is_meant)
        });
        let may_describe = field.is_picked && (words.iter().any(is_pronoun) || is_asked && !means(&steers));
        pointed.or_else(|| {
            let telling = words.iter().filter(|word| word.familiarity > Familiarity::Grammar && !is_pronoun(word));
            may_describe.then(|| self.described(offering, telling.flat_map(terms).collect(), is_negated))?
        })
    }

    /// The choices that have all those of the sentence's terms by which the choices differ.
    fn described(&self, offering: &Offering, said: Vec<Text>, is_negated: bool) -> Option<Pick> {
        let described = Vec::from_iter(offering.choices.iter().map(|choice| self.terms_of(choice)));
        let holders = |term: &Text| described.iter().filter(|terms| terms.contains(term)).count();
        let is_telling = |term: &Text| holders(term) > 0 && (holders(term) < described.len() || described.len() == 1);
        let telling = Vec::from_iter(said.into_iter().filter(is_telling));
        let fits = |at: &usize| telling.iter().all(|term| described[*at].contains(term)) != is_negated;
        match Vec::from_iter((0..described.len()).filter(fits))[..] {
            _ if telling.is_empty() => None,
            [] => None,
            [only] if !is_negated => Some(Pick::One(only)),
            ref several => Some(Pick::Among(several.to_vec())),
        }
    }

    fn terms_of(&self, choice: &Choice) -> Vec<Text> {
        let known = &self.pack.picks;
        let time = choice.columns.iter().find_map(|(_, cell)| Measure::Time.read(cell));
        let period = time.map_or(&[][..], |time| if time < NOON { &known.morning } else { &known.afternoon });
        let texts = period.iter().chain([&choice.words]);
        texts.flat_map(|text| self.pack.splitter.split(text)).flat_map(|word| terms(&word)).collect()
    }
}
