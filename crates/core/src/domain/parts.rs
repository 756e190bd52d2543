//! A domain's attributes, slots and side questions, from their entries in `domain.toml`.

use toml::Spanned;

use super::contact::PHONE_DIGITS;
use super::file::{CatalogEntry, DomainFile, Limit, Listing, Phrases, Scalar, SlotEntry, in_order};
use super::phrasebook::Phrasebook;
use super::shape::{LONGEST_CODE, Region, Shape};
use super::*;
use crate::act::Op;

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

    pub fn add_catalog(
        &mut self,
        file: &DomainFile,
        entry: &CatalogEntry,
        path: &str,
        text: &str,
    ) -> Result<Catalog, DomainError> {
        let table = Table::parse(path, text)?;
        let listing = self.listing;
        let column_of = |role: &str, name: &Spanned<String>| {
            position(&table.headings, name.get_ref(), |heading| heading).ok_or_else(|| {
                let hint = suggest(name.get_ref(), table.headings.iter().map(Text::as_str));
                listing.error(name, format!("{role} \"{name}\" is not a column of {} ({hint})", entry.file))
            })
        };
        let key = column_of("key", &entry.key)?;
        if let Some(row) = table.column(key).position(Text::is_empty) {
            return Err(table.row_error(path, row, &format!("has no \"{}\", which an offer needs", entry.key)));
        }
        let mut catalog = Catalog::new(&table, key);
        self.attributes = table.headings.iter().map(|name| self.attribute(name, &SlotEntry::default())).collect();
        self.attributes[key].name = entry.key.get_ref().into();

        let mut described = Vec::new();
        for (role, entries) in [("slot", &file.slots), ("column", &file.columns)] {
            for (name, settings) in in_order(entries) {
                let column = column_of(role, name)?;
                if described.contains(&column) {
                    return Err(listing.error(name, format!("the column \"{name}\" is described twice")));
                }
                let is_searched = role == "slot" && column != key;
                let measure = self.measure(name, settings, is_searched)?;
                if let Some(measure) = measure {
                    let listed = self.listed_sizes(name, settings, measure)?;
                    catalog.order_by(column, measure, listed).map_err(|(row, cell)| {
                        let message =
                            format!("has \"{cell}\" for \"{name}\"; expected {}, or an empty cell", measure.example());
                        table.row_error(path, row, &message)
                    })?;
                }
                described.push(column);
                self.attributes[column] = self.attribute(name.get_ref(), settings);
                match measure {
                    Some(_) => self.add_synonyms(catalog.vocabulary_mut(column), settings)?,
                    None => self.add_values(catalog.vocabulary_mut(column), settings)?,
                }
                if is_searched {
                    catalog.build_index(column);
                    let bound = settings.bound.map(|limit| match limit {
                        Limit::Min => Op::AtLeast,
                        Limit::Max => Op::AtMost,
                    });
                    self.slots.push(Slot { measure, bound, ..self.slot(column, Source::Column) });
                }
            }
        }
        self.add_slot(key, Source::Key);
        Ok(catalog)
    }

    /// The type of a catalog column, once its settings are found to suit one.
    fn measure(
        &self,
        name: &Spanned<String>,
        entry: &SlotEntry,
        is_searched: bool,
    ) -> Result<Option<Measure>, DomainError> {
        let measure = entry.kind.and_then(Measure::of);
        let problem = if entry.has_field_settings() {
            "is a catalog column: optional, min, max, future, past, after and closed_on are for a form's slots"
        } else if !is_searched && entry.bound.is_some() {
            "cannot have a bound: that is for the [slots] of a search, other than its key"
        } else if measure.is_none()
            && (entry.kind.is_some_and(|kind| kind != FieldType::YesNo) || entry.bound.is_some())
        {
            "needs type = \"number\", \"time\" or \"date\" to be compared, or else no type and no bound"
        } else {
            return Ok(measure);
        };
        Err(self.listing.error(name, format!("\"{name}\" {problem}")))
    }

    fn listed_sizes(
        &self,
        name: &Spanned<String>,
        entry: &SlotEntry,
        measure: Measure,
    ) -> Result<Vec<f64>, DomainError> {
        let size = |Scalar(value): &Scalar| {
            let message = || format!("slot \"{name}\" lists \"{value}\"; expected {}", measure.example());
            measure.read(value).ok_or_else(|| self.listing.error(name, message()))
        };
        entry.values.iter().map(size).collect()
    }

    fn slot(&self, attribute: usize, source: Source) -> Slot {
        Slot { name: self.attributes[attribute].name.clone(), attribute, source, measure: None, bound: None }
    }

    pub fn add_slot(&mut self, attribute: usize, source: Source) {
        self.slots.push(self.slot(attribute, source));
    }

    fn add_values(&self, vocabulary: &mut Vocabulary, entry: &SlotEntry) -> Result<(), DomainError> {
        for Scalar(value) in entry.values.iter().filter(|value| !value.0.is_empty()) {
            vocabulary.add(value);
        }
        self.add_synonyms(vocabulary, entry)
    }

    fn add_synonyms(&self, vocabulary: &mut Vocabulary, entry: &SlotEntry) -> Result<(), DomainError> {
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
