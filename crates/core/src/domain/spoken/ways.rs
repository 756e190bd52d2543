//! A language's ways of stating and asking for a value, and which of them suit each attribute.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use crate::act::Text;
use crate::domain::phrasebook::Words;
use crate::domain::{Attribute, Domain, FieldType, Source, fold, squeeze};

/// So many of a column's values show what it holds, where no type is declared.
const VALUES_SAMPLED: usize = 20;
/// In bytes. No word for yes or no is longer, so longer values are not looked up.
const LONGEST_TRUTH: usize = 16;

/// What a value is, as far as that changes how it is said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sort {
    #[default]
    Text,
    Choice,
    List,
    YesNo,
    Number,
    /// So many of what the label names: "two bedrooms".
    Count,
    /// In some other unit: a size of "40 m²".
    Quantity,
    Money,
    Date,
    Time,
    /// A cell that does not fit its column's type.
    Odd,
}

impl Sort {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Count | Self::Quantity | Self::Money)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Scope {
    Column,
    Form,
}

/// The English `prompts.toml` describes each entry.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Way {
    names: Vec<Text>,
    of: Option<Scope>,
    types: Vec<Sort>,
    listed: Vec<Text>,
    values: BTreeMap<Text, Text>,
    value: Option<Text>,
    pub is: Option<Text>,
    pub not: Option<Text>,
    pub neither: Option<Text>,
    pub with: Option<Text>,
    pub before: Option<Text>,
    pub any: Option<Text>,
    pub unknown: Option<Text>,
    pub ask: Option<Text>,
    /// Its place in the language's list.
    #[serde(skip)]
    pub rank: usize,
}

impl Way {
    /// With its values folded, as they are looked up.
    pub fn prepared(&self, rank: usize) -> Self {
        let listed = self.listed.iter().map(|value| (fold(value), "{}".into()));
        let values = self.values.iter().map(|(value, said)| (fold(value), said.clone())).chain(listed);
        Self { values: values.collect(), listed: Vec::new(), rank, ..self.clone() }
    }

    fn takes(&self, sort: Sort) -> bool {
        self.types.is_empty() || self.types.contains(&sort)
    }

    /// The pattern for one value, if this way can say it.
    pub fn pattern_of(&self, sort: Sort, folded: &str) -> Option<&str> {
        // An area of "45 m2" is no part of town.
        let is_figure = sort == Sort::Text && folded.starts_with(|c: char| c.is_ascii_digit());
        match (self.values.get(folded).or_else(|| self.values.get(folded.trim_end_matches('.'))), &self.value) {
            (Some(pattern), _) => Some(pattern),
            (None, Some(pattern)) => (!is_figure).then_some(pattern),
            (None, None) => self.values.is_empty().then_some("{}"),
        }
    }
}

/// What the `*` of a name such as `has *` stands for in a label. A name without one must be the whole label.
fn stem<'a>(name: &str, label: &'a str) -> Option<&'a str> {
    let Some((start, end)) = name.split_once('*') else {
        return (squeeze(name) == squeeze(label)).then_some(label);
    };
    let (first, rest) = label.split_at_checked(start.len())?;
    let (stem, last) = rest.split_at_checked(rest.len().checked_sub(end.len())?)?;
    (first.to_lowercase() == start && last.to_lowercase() == end).then_some(stem)
}

#[derive(Clone, Debug)]
pub struct Unit {
    pub one: Text,
    pub many: Text,
    /// The plural after "with", where that differs.
    pub oblique: Option<Text>,
}

/// How one attribute is spoken of, worked out once for its domain.
#[derive(Clone, Debug, Default)]
pub struct Diction {
    pub label: Text,
    /// The label with its definite article, if the language knows that.
    pub the: Option<Text>,
    pub sort: Sort,
    /// Its own, or else the one that its label names.
    pub unit: Option<Unit>,
    pub is_column: bool,
    /// The ways that suit it, best first, each with its `{stem}`.
    ways: Vec<(usize, Text)>,
}

impl Words {
    fn listed_unit(&self, word: &str) -> Option<Unit> {
        let word = word.to_lowercase();
        let forms = self.units.iter().find(|forms| forms.iter().any(|form| form.to_lowercase() == word))?;
        Some(Unit { one: forms.first()?.clone(), many: forms.get(1)?.clone(), oblique: forms.get(2).cloned() })
    }

    fn with_article(&self, label: &str) -> Option<Text> {
        let fits = |names: &[Text]| names.iter().any(|name| stem(name, label).is_some());
        let mut genders = self.genders.iter().filter_map(|gender| gender.split_first());
        genders.find(|(_, names)| fits(names)).map(|(pattern, _)| pattern.replace("{}", label).into())
    }
}

impl Domain {
    /// A back end may tell facts that the domain has not declared.
    pub(in crate::domain) fn diction(&self, name: &str, index: Option<usize>) -> Cow<'_, Diction> {
        let all = || self.attributes.iter().zip(0..).map(|(it, index)| self.diction_of(it, Some(index))).collect();
        match index.and_then(|index| self.prompts.dictions.get_or_init(all).get(index)) {
            Some(diction) => Cow::Borrowed(diction),
            None if name.is_empty() => Cow::Owned(Diction::default()),
            None => {
                let attribute = Attribute { name: name.into(), label: name.replace('_', " ").into(), ..<_>::default() };
                Cow::Owned(self.diction_of(&attribute, None))
            }
        }
    }

    fn diction_of(&self, attribute: &Attribute, index: Option<usize>) -> Diction {
        let words = &self.prompts.words;
        let label = attribute.label.trim_end_matches('?');
        let is_column = index.is_some_and(|index| index < self.catalog.width());
        let counted = words.listed_unit(label).filter(|unit| fold(&unit.many) == fold(label));
        let unit = match &attribute.unit {
            // A sheet writes "2 bed" under "Bedrooms".
            Some(unit) if counted.as_ref().is_some_and(|it| fold(&it.one).starts_with(&*fold(unit))) => counted,
            Some(unit) => words.listed_unit(unit).or_else(|| Some(self.unit_called(unit))),
            None => counted.filter(|_| is_column && attribute.currency.is_none()),
        };
        let is_counted = unit.as_ref().is_some_and(|unit| {
            let is_named = |form: &&Text| format!(" {}", fold(label)).ends_with(&format!(" {}", fold(form)));
            unit.one.chars().count() > 2 && [&unit.one, &unit.many].iter().any(is_named)
        });
        let sort = match self.declared_sort(attribute, index) {
            Sort::Number if attribute.currency.is_some() => Sort::Money,
            Sort::Number if is_counted => Sort::Count,
            Sort::Number if unit.is_some() => Sort::Quantity,
            sort => sort,
        };
        let the = words.with_article(label);
        // The key of a lookup is a fact that the caller gives, as a form's are.
        let is_given = !is_column || self.is_lookup() && index == Some(self.catalog.key());
        let scope = if is_given { Scope::Form } else { Scope::Column };
        let suits = |(number, way): (usize, &Way)| {
            let needs_article = [&way.is, &way.ask, &way.unknown].into_iter().flatten().any(|it| it.contains("{the}"));
            if way.of.is_some_and(|of| of != scope) || needs_article && the.is_none() {
                return None;
            }
            let by_name = |name: &Text| stem(name, label);
            let stem = if way.names.is_empty() { Some(label) } else { way.names.iter().find_map(by_name) };
            Some((number, stem?.into()))
        };
        let ways = self.prompts.ways.iter().enumerate().filter_map(suits).collect();
        Diction { label: label.into(), the, sort, unit, is_column, ways }
    }

    /// A symbol has no plural.
    fn unit_called(&self, unit: &Text) -> Unit {
        let is_noun = unit.chars().count() > 3 && unit.chars().skip(1).all(char::is_lowercase);
        Unit { one: unit.clone(), many: if is_noun { self.language.plural(unit) } else { unit.clone() }, oblique: None }
    }

    fn declared_sort(&self, attribute: &Attribute, index: Option<usize>) -> Sort {
        let source = self.slots.iter().find(|slot| Some(slot.attribute) == index).map(|slot| &slot.source);
        let (kind, values) = match (source, index) {
            (Some(Source::Field(field)), _) => (Some(field.kind), field.choices.as_ref()),
            (Some(Source::Key), _) => (None, None),
            (_, Some(column)) if column < self.catalog.width() => {
                (attribute.kind, Some(self.catalog.vocabulary(column)))
            }
            _ => (attribute.kind, None),
        };
        let values = values.map_or(&[][..], |values| values.spellings());
        let all_are =
            |sort| !values.is_empty() && values.iter().take(VALUES_SAMPLED).all(|it| self.sort_by_form(it) == sort);
        match kind {
            Some(FieldType::Number) => Sort::Number,
            Some(FieldType::Date) => Sort::Date,
            Some(FieldType::Time) => Sort::Time,
            Some(FieldType::YesNo) => Sort::YesNo,
            _ if attribute.is_list => Sort::List,
            _ if all_are(Sort::YesNo) => Sort::YesNo,
            Some(FieldType::Choice) => Sort::Choice,
            _ if all_are(Sort::Number) => Sort::Number,
            _ => Sort::Text,
        }
    }

    pub(in crate::domain) fn truth(&self, written: &str) -> Option<bool> {
        (written.len() <= LONGEST_TRUTH).then(|| self.language.truth(written))?
    }

    /// What a value of no declared type looks like. A longer run of digits is a code.
    pub(super) fn sort_by_form(&self, written: &str) -> Sort {
        match written.parse::<u16>() {
            Ok(number) if number < 1000 && (written == "0" || !written.starts_with(['0', '+'])) => Sort::Number,
            _ if self.truth(written).is_some() => Sort::YesNo,
            _ => Sort::Text,
        }
    }

    /// The ways that suit values of one sort, each with its `{stem}`.
    pub(super) fn ways<'a, 'd>(
        &'a self,
        diction: &'d Diction,
        sort: Sort,
    ) -> impl Iterator<Item = (&'a Way, &'d str)> + use<'a, 'd> {
        let ways = diction.ways.iter().map(|(number, stem)| (&self.prompts.ways[*number], stem.as_str()));
        ways.filter(move |(way, _)| way.takes(sort))
    }
}
