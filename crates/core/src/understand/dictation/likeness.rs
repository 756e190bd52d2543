//! Whether a value on record is what a caller gave. It is judged against what else they may have said, and never
//! against other records, so a near relative is told apart whether or not they have a record of their own.

use super::attempt::Spellings;
use super::codes::IRRELEVANT;
use super::known_names::NameLikeness;

use crate::act::Text;
use crate::belief::{Attempt, Dictated, Weighted};
use crate::domain::names::Names;
use crate::domain::shape::{SYMBOLS, Shape, character, symbols};
use crate::domain::{Domain, Field, FieldType, Tag, squeeze};
use crate::understand::Understander;

/// The least weight that a whole value must have had in some attempt, as a share of that attempt's best.
const LEAST_SHARE: f32 = 0.02;
/// How many times likelier than under any other string a code must make its dictation.
const TELLING: f32 = 200.0;
/// The least that a code may explain of its dictation, beside the string that explains it best. It allows a letter
/// that sounds like the one heard, but not one that does not.
const NEAR_BEST: f32 = 0.01;
/// The same for a postcode, which may have one character of any kind misheard: it tells no two relatives apart.
const NEAR_BEST_POSTCODE: f32 = 1e-4;
/// How many of the likeliest codes are compared with, and have their neighbours looked up.
const MOST_RIVALS: usize = 3;

/// All attempts at one detail, ready to be held against records.
pub struct Likeness<'a> {
    field: &'a Field,
    names: &'a Names,
    dictated: &'a Dictated,
    way: Way<'a>,
}

enum Way<'a> {
    /// Only whole values count.
    Whole,
    Code(CodeLikeness<'a>),
    Name(NameLikeness<'a>),
}

struct CodeLikeness<'a> {
    spellings: Spellings<'a>,
    /// For each attempt, its chance if any string at all was said.
    unrelated: Vec<f32>,
    rivals: Vec<Vec<u8>>,
    best: f32,
}

impl Understander {
    pub fn likeness<'a>(&'a self, domain: &'a Domain, field: &'a Field, dictated: &'a Dictated) -> Likeness<'a> {
        let names = domain.language.names();
        let spellings = self.spellings(field, dictated);
        let way = match field.kind {
            FieldType::Name => Way::Name(NameLikeness::new(names, dictated.said().collect(), spellings)),
            _ if dictated.attempts.iter().all(|attempt| written_value(field, attempt).is_some()) => Way::Whole,
            _ if spellings.hearings.is_empty() => Way::Whole,
            _ => Way::Code(CodeLikeness::new(field, dictated, spellings)),
        };
        Likeness { field, names, dictated, way }
    }
}

/// A code that came whole and with no alternative, as a typed one does. There is nothing to guess about it.
fn written_value(field: &Field, attempt: &Attempt) -> Option<Text> {
    let (Attempt::Said(texts) | Attempt::Spelt(texts)) = attempt;
    let [(text, _)] = &texts[..] else { return None };
    field.canonical(text).filter(|value| text.split(' ').count() <= value.split(' ').count())
}

impl Likeness<'_> {
    /// Orders details so that the quickest to judge come first.
    pub fn cost(&self) -> u8 {
        match self.way {
            Way::Whole => 0,
            Way::Code(_) => 1,
            Way::Name(_) => 2,
        }
    }

    /// Where to look for the records that may fit.
    pub fn tags(&self) -> Vec<Tag> {
        let tag = |value: &str| Tag::of(self.field, self.names, value);
        let values = self.dictated.said().flatten().chain(&self.dictated.candidates);
        let mut tags = Vec::from_iter(values.map(|(value, _)| tag(value)));
        match &self.way {
            Way::Whole => {}
            Way::Code(code) => code.tag_neighbours(&mut tags),
            Way::Name(name) => tags.extend(name.pairs().map(|value| tag(&value))),
        }
        tags.sort_unstable();
        tags.dedup();
        tags
    }

    /// How well a value explains what was heard, where the best has about 1, or `None` if it is not what was said.
    pub fn fit(&self, value: &str) -> Option<f32> {
        match &self.way {
            _ if value.is_empty() => None,
            Way::Whole => self.fit_whole(value),
            Way::Code(code) => self.fit_whole(value).or_else(|| code.fit(self.field, value)),
            Way::Name(name) => name.fit(value),
        }
    }

    fn fit_whole(&self, value: &str) -> Option<f32> {
        let is_same = |heard: &Text| match self.field.kind {
            FieldType::Text => squeeze(heard) == squeeze(value),
            _ => heard == value,
        };
        let share = |values: &Weighted| {
            let best = values.iter().map(|(_, weight)| *weight).fold(f32::MIN_POSITIVE, f32::max);
            values.iter().filter(|(heard, _)| is_same(heard)).map(|(_, weight)| weight / best).sum::<f32>()
        };
        let mut written = self.dictated.attempts.iter().filter_map(|attempt| written_value(self.field, attempt));
        if written.any(|heard| is_same(&heard)) {
            return Some(1.0);
        }
        self.dictated.said().map(share).reduce(f32::max).filter(|&share| share >= LEAST_SHARE)
    }
}

impl<'a> CodeLikeness<'a> {
    fn new(field: &Field, dictated: &Dictated, spellings: Spellings<'a>) -> Self {
        let mut unrelated = vec![0.0; spellings.letters.len()];
        for (hearing, shape) in
            spellings.hearings.iter().flat_map(|it| field.shapes.iter().map(move |shape| (it, shape)))
        {
            let positions = shape.positions.iter().rev();
            let row = positions
                .fold(hearing.lattice.finish(), |row, it| hearing.lattice.retreat(&row, it.class, it.is_fixed));
            unrelated[hearing.attempt] += hearing.weight * row[0] / field.shapes.len() as f32;
        }
        let rivals = dictated.candidates.iter().take(MOST_RIVALS).map(|(value, _)| symbols(value)).collect();
        let mut code = Self { spellings, unrelated, rivals, best: 0.0 };
        code.best = code.rivals.iter().map(|rival| code.odds(field, rival)).fold(f32::MIN_POSITIVE, f32::max);
        code
    }

    /// How many times likelier the dictation is if this was said than if any string was.
    fn odds(&self, field: &Field, said: &[u8]) -> f32 {
        let has_shape = |shape: &&Shape| shape.positions.len() == said.len() && shape.fit(said).is_some();
        let Some(shape) = field.shapes.iter().find(has_shape) else { return 0.0 };
        let mut odds = vec![IRRELEVANT; self.unrelated.len()];
        for hearing in self.spellings.hearings.iter().filter(|it| self.unrelated[it.attempt].is_normal()) {
            odds[hearing.attempt] +=
                hearing.weight * hearing.lattice.chance(shape, said) / self.unrelated[hearing.attempt];
        }
        // A recogniser repeats its mistakes, so several attempts count as one of their mean strength.
        odds.iter().map(|one| one.powf(1.0 / odds.len() as f32)).product()
    }

    fn fit(&self, field: &Field, value: &str) -> Option<f32> {
        let said = symbols(value);
        self.rivals.iter().find(|rival| 2 * strsim::generic_levenshtein(*rival, &said) <= said.len())?;
        let odds = self.odds(field, &said);
        let least = if field.kind == FieldType::Postcode { NEAR_BEST_POSTCODE } else { NEAR_BEST };
        Some(odds / self.best).filter(|&share| share >= least && odds >= TELLING)
    }

    /// Adds the tags of the strings that differ from a likely one in one character.
    fn tag_neighbours(&self, tags: &mut Vec<Tag>) {
        let byte = |symbol: u8| character(symbol).to_ascii_lowercase() as u8;
        for rival in &self.rivals {
            let mut written = Vec::from_iter(rival.iter().copied().map(byte));
            for (at, &own) in rival.iter().enumerate() {
                for symbol in 0..SYMBOLS as u8 {
                    written[at] = byte(symbol);
                    tags.push(Tag::of_squeezed(&written));
                }
                written[at] = byte(own);
            }
        }
    }
}
