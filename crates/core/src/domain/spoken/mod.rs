//! One statement about a slot, in words: a value, a range, this or that, or neither.

mod browsing;
mod codes;
mod entries;
mod facts;
mod heard;
mod remembered;
mod sentences;
mod values;
mod ways;

pub(super) use remembered::Remembered;
pub(super) use ways::{Diction, Sort, Way};

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Attribute, Domain, FieldType, NOT_AVAILABLE, fold};
use crate::act::{Act, ActType, DONTCARE, Item, Text};

/// A shorter word after a value may end the value too by chance.
const SHORTEST_ECHO: usize = 4;

/// What a statement is about.
pub(super) struct Subject<'a> {
    pub attribute: Option<&'a Attribute>,
    pub kind: Option<FieldType>,
    pub diction: Cow<'a, Diction>,
}

impl Subject<'_> {
    /// A unit that only its label names is left to the builder's own phrases and templates to say.
    pub fn declares_unit(&self) -> bool {
        self.attribute.is_some_and(|attribute| attribute.unit.is_some() || attribute.per.is_some())
    }

    fn own_phrase(&self, value: &str) -> Option<&Text> {
        self.attribute?.phrases.iter().find(|(of, _)| of == value).map(|(_, phrase)| phrase)
    }
}

/// A statement in words.
pub(super) struct Spoken<'a> {
    pub item: &'a Item,
    pub label: &'a str,
    pub value: String,
    /// A clause: "it is in the north".
    pub phrase: String,
    /// What stands before a noun to say the same, if anything does, with its place among such words: "cheap".
    pub before: Option<(usize, String)>,
    /// What follows a noun, where the language's rules cannot make that from the clause.
    pub after: Option<String>,
}

/// What the holes of a pattern stand for.
#[derive(Clone, Copy)]
struct Holes<'a> {
    diction: &'a Diction,
    stem: &'a str,
    value: &'a str,
    last: &'a str,
}

/// The statements of an act, where the values that are denied of one slot make one.
pub(super) fn statements(act: &Act) -> SmallVec<&[Item], 8> {
    let is_denial = |item: &Item| item.negated && item.op.is_none() && item.slot.is_some();
    let mut all: SmallVec<&[Item], 8> = SmallVec::new();
    let mut end = 0;
    for items in act.statements() {
        end += items.len();
        match all.last_mut() {
            Some(last)
                if act.kind != ActType::Select
                    && last[0].slot == items[0].slot
                    && is_denial(&last[0])
                    && is_denial(&items[0]) =>
            {
                *last = &act.items[end - items.len() - last.len()..end];
            }
            _ => all.push(items),
        }
    }
    all
}

impl Domain {
    pub(super) fn subject(&self, slot: &str) -> Subject<'_> {
        let index = if slot.is_empty() { None } else { self.attribute_index(slot) };
        let attribute = index.map(|index| &self.attributes[index]);
        let field = self.slots.iter().find(|slot| Some(slot.attribute) == index).and_then(|slot| slot.field());
        let kind = field.map(|field| field.kind).or_else(|| attribute?.kind);
        Subject { attribute, kind, diction: self.diction(slot, index) }
    }

    pub(super) fn spoken<'a>(&'a self, item: &'a Item) -> Spoken<'a> {
        self.spoken_together(std::slice::from_ref(item))
    }

    /// One of an act's statements.
    pub(super) fn spoken_together<'a>(&'a self, items: &'a [Item]) -> Spoken<'a> {
        let item = &items[0];
        let words = &self.prompts.words;
        let slot = item.slot.as_deref().unwrap_or_default();
        let subject = self.subject(slot);
        let label = subject.attribute.map_or(slot, |attribute| &attribute.label);
        let sorts = items.iter().map(|item| self.sort_of(&subject, written(item)));
        let sort = sorts.reduce(|all, next| if all == next { all } else { Sort::Odd }).unwrap_or_default();
        let figure =
            |item| self.figure(&subject, self.sort_of(&subject, written(item)), written(item), item.op.is_some());
        let figures = Vec::from_iter(items.iter().map(figure));
        let value = self.joined(sort, items, &figures);
        let value = if subject.declares_unit() { self.with_unit(&subject, sort, value) } else { value };
        let mut spoken = Spoken { item, label, value, phrase: String::new(), before: None, after: None };
        let holes = Holes { diction: &subject.diction, stem: label, value: &spoken.value, last: "" };
        let phrase = match written(item) {
            _ if item.negated => None,
            "" => Some(self.filled(&words.stated, holes)),
            DONTCARE => Some(self.said_of(&subject, |way| way.any.as_ref(), &words.any)),
            NOT_AVAILABLE => Some(self.said_to_be_unknown(&subject, slot)),
            _ => self.in_own_words(&subject, sort, items, holes),
        };
        match phrase {
            Some(phrase) => spoken.phrase = phrase,
            None => self.in_built_in_words(&subject, sort, items, &figures, &mut spoken),
        }
        spoken
    }

    /// The question that asks for a slot.
    pub(super) fn question(&self, slot: &str) -> String {
        self.said_of(&self.subject(slot), |way| way.ask.as_ref(), &self.prompts.words.ask)
    }

    fn joined(&self, sort: Sort, items: &[Item], figures: &[String]) -> String {
        match items[0].op {
            Some(_) => self.spoken_bounds(sort, items, figures),
            None => self.prompts.join(figures, &self.prompts.words.either),
        }
    }

    /// What is said of a subject whatever its value.
    fn said_of(&self, subject: &Subject<'_>, pick: fn(&Way) -> Option<&Text>, usual: &Text) -> String {
        let diction = &*subject.diction;
        let found = self.ways(diction, diction.sort).find_map(|(way, stem)| Some((pick(way)?, stem)));
        let (pattern, stem) = found.unwrap_or((usual, ""));
        self.filled(pattern, Holes { diction, stem, value: "", last: "" })
    }

    fn said_to_be_unknown(&self, subject: &Subject<'_>, slot: &str) -> String {
        let words = &self.prompts.words;
        if subject.diction.sort != Sort::YesNo {
            return self.said_of(subject, |way| way.unknown.as_ref(), &words.unknown);
        }
        let yes = Item::new(slot, "yes");
        let value = &self.spoken(&yes).phrase;
        self.filled(&words.whether, Holes { diction: &subject.diction, stem: "", value, last: "" })
    }

    /// The builder's `say`.
    fn in_own_words(&self, subject: &Subject<'_>, sort: Sort, items: &[Item], holes: Holes<'_>) -> Option<String> {
        subject.attribute.filter(|attribute| !attribute.phrases.is_empty())?;
        let by_value = |item: &Item| {
            let phrase = subject.own_phrase(&fold(written(item))).filter(|_| item.op.is_none())?;
            let value = &self.spoken_value(item.slot.as_deref()?, written(item));
            Some(self.filled(phrase, Holes { value, ..holes }))
        };
        if let Some(each) = items.iter().map(by_value).collect::<Option<Vec<_>>>() {
            return Some(self.clauses(&each, &self.prompts.words.either));
        }
        // "It leaves at {}" has no room for "at or after", nor "it has {} rooms" for "Studio".
        let has_room = sort != Sort::Odd && (items[0].op.is_none() || sort.is_numeric());
        // A phrase for every value says nothing of this one unless it has a place for it.
        let phrase = subject.own_phrase("").filter(|phrase| has_room && phrase.contains("{}"))?;
        Some(self.filled(phrase, holes))
    }

    /// The first of the language's ways that can say every value.
    fn in_built_in_words(
        &self,
        subject: &Subject<'_>,
        sort: Sort,
        items: &[Item],
        figures: &[String],
        spoken: &mut Spoken<'_>,
    ) {
        let words = &self.prompts.words;
        let diction = &*subject.diction;
        let first = &items[0];
        // Not yes is no.
        let is_turned = first.negated && sort == Sort::YesNo && items.len() == 1;
        let is_denied = first.negated && !is_turned;
        let is_neither = is_denied && first.op.is_none() && items.len() > 1;
        let key = |item: &Item| match (sort == Sort::YesNo).then(|| self.truth(written(item))).flatten() {
            Some(truth) => Text::from(if truth == is_turned { "no" } else { "yes" }),
            None if item.op.is_some() => Text::default(),
            None => fold(written(item)),
        };
        let keys: SmallVec<Text, 2> = items.iter().map(key).collect();
        let found = self.ways(diction, sort).find_map(|(way, stem)| {
            let pattern = match (is_denied, is_neither) {
                (_, true) => &way.neither,
                (true, _) => &way.not,
                _ => &way.is,
            };
            let pattern = pattern.as_ref()?;
            let each = keys.iter().map(|key| way.pattern_of(sort, key)).collect::<Option<SmallVec<_, 2>>>()?;
            Some((way, stem, pattern, each))
        });
        let said = |figures: &[String]| self.with_unit(subject, sort, self.joined(sort, items, figures));
        let state = |pattern: &str, stem: &str, figures: &[String]| match figures.split_last().filter(|_| is_neither) {
            Some((last, rest)) => {
                let last = &self.with_unit(subject, sort, last.clone());
                self.filled(pattern, Holes { diction, stem, value: &rest.join(", "), last })
            }
            None => self.filled(pattern, Holes { diction, stem, value: &said(figures), last: "" }),
        };
        let Some((way, stem, pattern, each)) = found else {
            let usual = match (first.negated, is_neither) {
                (_, true) => &words.neither,
                (true, _) => &words.excluded,
                _ => &words.stated,
            };
            spoken.phrase = state(usual, "", figures);
            return;
        };
        let wrap = |(pattern, value): (&&str, &String)| match first.op {
            Some(_) => value.clone(),
            None => self.filled(pattern, Holes { diction, stem, value, last: "" }),
        };
        let wrapped = Vec::from_iter(each.iter().zip(figures).map(wrap));
        spoken.phrase = state(pattern, stem, &wrapped);
        if !is_denied {
            let before = |pattern: &Text| match pattern.as_str() {
                "{written}" => said(figures),
                _ => state(pattern, stem, &wrapped),
            };
            spoken.before = way.before.as_ref().map(|pattern| (way.rank, before(pattern)));
            spoken.after = way.with.as_ref().map(|pattern| state(pattern, stem, &wrapped));
        }
    }

    /// Braces in what is put in stay as they are.
    fn filled(&self, pattern: &str, holes: Holes<'_>) -> String {
        let Holes { diction, stem, value, last } = holes;
        let mut text = String::with_capacity(pattern.len() + value.len() + diction.label.len());
        let mut rest = pattern;
        while let Some((before, (hole, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
        {
            text += before;
            rest = after;
            match hole {
                "" => {
                    text += value;
                    rest = without_echo(value, after);
                }
                "oblique" => {
                    let forms = diction
                        .unit
                        .as_ref()
                        .and_then(|unit| Some((value.strip_suffix(unit.many.as_str())?, unit.oblique.as_deref()?)));
                    let (start, noun) = forms.filter(|(start, _)| *start != "1 ").unwrap_or((value, ""));
                    text.extend([start, noun]);
                }
                "last" => text += last,
                "label" => text += &diction.label,
                "the" => text += diction.the.as_ref().unwrap_or(&diction.label),
                "stem" => text += stem,
                "entity" => text += &self.entity,
                "a" => text += self.prompts.words.article(value),
                _ => text.extend(["{", hole, "}"]),
            }
        }
        text + rest
    }
}

fn written(item: &Item) -> &str {
    item.value.as_deref().unwrap_or_default()
}

/// What follows a value, less a first word that the value ends in: seafood is not "seafood food".
fn without_echo<'a>(value: &str, after: &'a str) -> &'a str {
    let word = after.strip_prefix(' ').and_then(|rest| rest.split(' ').next()).unwrap_or_default();
    let ending = value.len().checked_sub(word.len()).and_then(|start| value.get(start..));
    let is_echo = word.len() >= SHORTEST_ECHO && ending.is_some_and(|ending| ending.eq_ignore_ascii_case(word));
    if is_echo { &after[word.len() + 1..] } else { after }
}
