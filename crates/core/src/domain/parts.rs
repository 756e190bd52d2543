//! A domain's attributes, slots and side questions, from their entries in `domain.toml`.

use toml::Spanned;

use super::contact::PHONE_DIGITS;
use super::file::{DomainFile, Listing, Phrases, Scalar, SlotEntry, in_order};
use super::phrasebook::Phrasebook;
use super::shape::{LONGEST_CODE, Region, Shape};
use super::*;

/// Digits whose length is freer than this have no shape to go by.
const MOST_LENGTHS: usize = 6;

/// The attributes and slots gathered so far.
pub(super) struct Parts<'a> {
    pub listing: &'a Listing,
    pub phrasebook: &'a Phrasebook,
    pub language: &'a super::Language,
    pub region: Option<&'static Region>,
    pub attributes: Vec<Attribute>,
    pub slots: Vec<Slot>,
}

impl Parts<'_> {
    pub fn attribute(&self, name: &str, entry: &SlotEntry) -> Attribute {
        Attribute {
            name: name.into(),
            label: entry.label.clone().unwrap_or_else(|| self.phrasebook.label(name)),
            aliases: entry.aliases.clone(),
            phrases: match &entry.say {
                None => Vec::new(),
                Some(Phrases::Every(phrase)) => vec![(Text::default(), phrase.clone())],
                Some(Phrases::ByValue(phrases)) => {
                    phrases.iter().map(|(value, phrase)| (fold(value), phrase.clone())).collect()
                }
            },
            sensitive: entry.sensitive.unwrap_or(false),
            kind: entry.kind,
            currency: entry.currency.clone(),
            per: entry.per,
            unit: entry.unit.clone(),
            is_list: entry.list,
        }
    }

    pub fn slot(&self, attribute: usize, source: Source) -> Slot {
        Slot { name: self.attributes[attribute].name.clone(), attribute, source, measure: None, bound: None }
    }

    pub fn add_slot(&mut self, attribute: usize, source: Source) {
        self.slots.push(self.slot(attribute, source));
    }

    pub fn add_values(&self, vocabulary: &mut Vocabulary, entry: &SlotEntry) -> Result<(), DomainError> {
        for Scalar(value) in entry.values.iter().filter(|value| !value.0.is_empty()) {
            vocabulary.add(value);
        }
        self.add_synonyms(vocabulary, entry)
    }

    pub fn add_synonyms(&self, vocabulary: &mut Vocabulary, entry: &SlotEntry) -> Result<(), DomainError> {
        for (value, synonyms) in in_order(&entry.synonyms) {
            let Some(id) = vocabulary.find(value.get_ref()) else {
                let hint = suggest(value.get_ref(), vocabulary.spellings().iter().take(50).map(Text::as_str));
                return Err(self.listing.error(value, format!("\"{value}\" is not a value of this slot ({hint})")));
            };
            for synonym in synonyms {
                vocabulary.add_synonym(synonym, id).map_err(|other| {
                    self.listing.error(value, format!("\"{synonym}\" already means \"{}\"", vocabulary.spelling(other)))
                })?;
            }
        }
        Ok(())
    }

    pub fn check_unused(&self, name: &Spanned<String>) -> Result<(), DomainError> {
        match position(&self.attributes, name.get_ref(), |attribute| &attribute.name) {
            Some(_) => Err(self
                .listing
                .error(name, format!("\"{name}\" already names a column or a slot; choose another name"))),
            None => Ok(()),
        }
    }

    pub fn field(&self, name: &Spanned<String>, entry: &SlotEntry) -> Result<Field, DomainError> {
        if entry.bound.is_some() {
            return Err(self
                .listing
                .error(name, format!("slot \"{name}\": bound is for a search; a form has min and max")));
        }
        if entry.list || entry.column.is_some() || !entry.means.is_empty() {
            return Err(self.listing.error(name, format!("slot \"{name}\": column, list and means are for a catalog")));
        }
        let has_values = !entry.values.is_empty();
        let kind = entry.kind.unwrap_or(if has_values { FieldType::Choice } else { FieldType::Text });
        let closed_on: Vec<_> = entry.closed_on.iter().map(|day| day.0).collect();
        if has_values != (kind == FieldType::Choice) {
            return Err(self.listing.error(name, format!("slot \"{name}\": type = \"choice\" and values go together")));
        }
        if kind != FieldType::Date && (entry.future || entry.past || !closed_on.is_empty()) {
            return Err(self
                .listing
                .error(name, format!("slot \"{name}\": future, past and closed_on need type = \"date\"")));
        }
        if entry.future && entry.past {
            return Err(self.listing.error(name, format!("slot \"{name}\": no date is both future and past")));
        }
        let mut field = Field {
            kind,
            optional: entry.optional,
            future: entry.future,
            past: entry.past,
            closed_on,
            ..Field::default()
        };
        if matches!(kind, FieldType::Choice | FieldType::YesNo) {
            let choices = field.choices.insert(Vocabulary::default());
            if kind == FieldType::YesNo {
                choices.add("yes");
                choices.add("no");
            }
            self.add_values(choices, entry)?;
        }
        let bound = |bound: &Option<Spanned<Scalar>>| {
            let Some(bound) = bound else { return Ok(None) };
            let (size, example) = match kind {
                FieldType::Date => (field.magnitude(&bound.get_ref().0), "a date such as \"2030-01-31\""),
                FieldType::Time => (field.magnitude(&bound.get_ref().0), "a time such as \"08:00\""),
                _ => (bound.get_ref().0.parse().ok(), "a number"),
            };
            size.map(Some).ok_or_else(|| self.listing.error(bound, format!("slot \"{name}\": expected {example}")))
        };
        (field.min, field.max) = (bound(&entry.min)?, bound(&entry.max)?);
        if field.min.zip(field.max).is_some_and(|(min, max)| min > max) {
            return Err(self.listing.error(name, format!("slot \"{name}\": min is above max")));
        }
        field.region = self.region;
        field.shapes =
            self.shapes(&field, entry).map_err(|why| self.listing.error(name, format!("slot \"{name}\": {why}")))?;
        Ok(field)
    }

    fn shapes(&self, field: &Field, entry: &SlotEntry) -> Result<Vec<Shape>, &'static str> {
        if entry.pattern.is_some() != (field.kind == FieldType::Code) {
            return Err("type = \"code\" and a pattern such as \"AA-99999\" go together");
        }
        let lengths = field.min.zip(field.max).map(|(min, max)| (min as usize).max(1)..=max as usize);
        let lengths = lengths.filter(|all| *all.end() <= LONGEST_CODE && all.clone().count() <= MOST_LENGTHS);
        Ok(match (field.kind, self.region) {
            (FieldType::Postcode, None) => return Err("a postcode needs the domain's region, such as region = \"GB\""),
            (FieldType::Postcode, Some(region)) => region.postcodes.clone(),
            (FieldType::Phone, Some(region)) => region.phones.clone(),
            (FieldType::Phone, None) => PHONE_DIGITS.map(Shape::digits).collect(),
            (FieldType::Digits, _) => lengths.into_iter().flatten().map(Shape::digits).collect(),
            _ => entry.pattern.iter().cloned().collect(),
        })
    }

    pub fn answers(&self, file: &DomainFile) -> Result<Vec<Answer>, DomainError> {
        let mut answers = Vec::new();
        for (name, entry) in in_order(&file.answers) {
            self.check_unused(name)?;
            let label = entry.label.clone().unwrap_or_else(|| self.phrasebook.label(name.get_ref()));
            answers.push(Answer {
                name: name.get_ref().into(),
                label,
                questions: entry.ask.clone(),
                text: entry.say.clone(),
            });
        }
        Ok(answers)
    }
}
