//! Turns a folder into a checked domain, or into an error that names the file and line.

use std::fmt::Display;

use jiff::tz::TimeZone;
use toml::Spanned;

use super::file::{CatalogEntry, DomainFile, Named, Phrases, Scalar, SlotEntry, in_order};
use super::prompts::Phrasebook;
use super::*;

/// `domain.toml`, kept at hand to turn spans into lines.
struct Listing {
    path: String,
    text: String,
}

impl Listing {
    fn error<T>(&self, at: &Spanned<T>, message: impl Display) -> DomainError {
        DomainError::at_offset(&self.path, &self.text, at.span().start, message)
    }
}

impl Domain {
    pub fn load(folder: Folder) -> Result<Self, DomainError> {
        let listing = Listing { path: folder.path_of(DOMAIN_FILE), text: folder.read(DOMAIN_FILE)? };
        let file: DomainFile = toml::from_str(&listing.text)
            .map_err(|error| DomainError::from_toml(&listing.path, &listing.text, &error))?;
        check_settings(&file, &listing)?;
        let time_zone = match &file.time_zone {
            Some(name) => TimeZone::get(name.get_ref())
                .map_err(|_| listing.error(name, "time_zone: expected a name such as \"Europe/Paris\""))?,
            None => TimeZone::UTC,
        };
        let phrasebook = Phrasebook::of(file.language)?;
        let mut rows = String::new();
        let mut parts = Parts { listing: &listing, phrasebook: &phrasebook, attributes: Vec::new(), slots: Vec::new() };

        let catalog = match &file.catalog {
            Some(entry) => {
                let name = &entry.get_ref().file;
                rows = folder.read_if_present(name.get_ref())?.ok_or_else(|| {
                    listing.error(name, format!("there is no file {}", folder.path_of(name.get_ref())))
                })?;

                parts.add_catalog(&file, entry.get_ref(), &folder.path_of(name.get_ref()), &rows)?
            }
            None => Catalog::default(),
        };
        parts.add_fields(if file.catalog.is_some() { &file.form } else { &file.slots })?;
        let answers = parts.answers(&file)?;

        let mut domain = Self {
            name: file.name.get_ref().clone(),
            kind: file.kind,
            entity: file.entity.clone().unwrap_or_else(|| phrasebook.entity(file.kind)),
            language: file.language,
            time_zone,
            catalog,
            attributes: parts.attributes,
            slots: parts.slots,
            answers,
            prompts: Prompts::new(&phrasebook)?,
            reward: file.reward,
            limits: file.limits,
            learning: file.learning,
            webhook: file.webhook,
            folder,
            fingerprint: fingerprint(&[&listing.text, &rows]),
        };
        for (name, wordings) in in_order(&file.prompts) {
            domain.override_prompt(name.get_ref(), wordings).map_err(|message| listing.error(name, message))?;
        }
        Ok(domain)
    }

    /// An error about a setting, placed at the line of `domain.toml` that sets it.
    pub fn setting_error(&self, setting: &str, message: impl Display) -> DomainError {
        let text = self.folder.read(DOMAIN_FILE).unwrap_or_default();
        let line = text.lines().position(|line| line.split('=').next().is_some_and(|key| key.trim() == setting));
        DomainError {
            line: line.map(|line| line + 1),
            ..DomainError::in_file(self.folder.path_of(DOMAIN_FILE), message)
        }
    }
}

fn check_settings(file: &DomainFile, listing: &Listing) -> Result<(), DomainError> {
    let name = file.name.get_ref();
    let fits_a_url = name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_'));
    let problem = if !fits_a_url || !(1..=64).contains(&name.len()) {
        "name: expected 1 to 64 letters, digits, \"-\" or \"_\""
    } else if file.kind == Kind::Search && file.catalog.is_none() {
        "a search needs a [catalog] with a file and a key"
    } else if matches!(file.kind, Kind::Search | Kind::Form) && file.slots.is_empty() {
        "there are no slots; add a table such as [slots.area]"
    } else if file.kind == Kind::Form && file.catalog.is_some() {
        "a form has no [catalog]; for a search that leads into a form, use kind = \"search\" and [form.SLOT] tables"
    } else if file.catalog.is_none() && !(file.form.is_empty() && file.columns.is_empty()) {
        "[form] and [columns] belong to a search; the fields of a form go under [slots]"
    } else if !(file.reward.success.is_finite()
        && file.reward.success > 0.0
        && (-1e6..=0.0).contains(&file.reward.turn))
    {
        "[reward]: expected a success above 0 and a turn of 0 or less"
    } else if file.limits.turns == 0 || file.limits.misses == 0 {
        "[limits]: expected turns and misses of 1 or more"
    } else if !(0.0..=1.0).contains(&file.learning.rules_exploration) {
        "[learning]: expected a rules_exploration from 0 to 1"
    } else {
        return Ok(());
    };
    Err(listing.error(&file.name, problem))
}

/// The attributes and slots gathered so far.
struct Parts<'a> {
    listing: &'a Listing,
    phrasebook: &'a Phrasebook,
    attributes: Vec<Attribute>,
    slots: Vec<Slot>,
}

impl Parts<'_> {
    fn attribute(&self, name: &str, entry: &SlotEntry) -> Attribute {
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
            sensitive: entry.sensitive,
        }
    }

    fn add_catalog(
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
            let (place, message) = (table.places[row], format!("has no \"{}\", which an offer needs", entry.key));
            return Err(match Table::is_json(path) {
                true => DomainError::in_file(path, format!("object {place} {message}")),
                false => DomainError::at_line(path, place, format!("this row {message}")),
            });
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
                if settings.has_field_settings() {
                    return Err(listing.error(
                        name,
                        format!("\"{name}\" is a catalog column: only a form's slots have a type or bounds"),
                    ));
                }
                described.push(column);
                self.attributes[column] = self.attribute(name.get_ref(), settings);
                self.add_values(catalog.vocabulary_mut(column), settings)?;
                if role == "slot" && column != key {
                    catalog.build_index(column);
                    self.add_slot(column, Source::Column);
                }
            }
        }
        self.add_slot(key, Source::Key);
        Ok(catalog)
    }

    fn add_slot(&mut self, attribute: usize, source: Source) {
        self.slots.push(Slot { name: self.attributes[attribute].name.clone(), attribute, source });
    }

    fn add_values(&self, vocabulary: &mut Vocabulary, entry: &SlotEntry) -> Result<(), DomainError> {
        for Scalar(value) in entry.values.iter().filter(|value| !value.0.is_empty()) {
            vocabulary.add(value);
        }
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

    fn check_unused(&self, name: &Spanned<String>) -> Result<(), DomainError> {
        match position(&self.attributes, name.get_ref(), |attribute| &attribute.name) {
            Some(_) => Err(self
                .listing
                .error(name, format!("\"{name}\" already names a column or a slot; choose another name"))),
            None => Ok(()),
        }
    }

    fn add_fields(&mut self, entries: &Named<SlotEntry>) -> Result<(), DomainError> {
        for (name, entry) in in_order(entries) {
            self.check_unused(name)?;
            let field = self.field(name, entry)?;
            self.attributes.push(self.attribute(name.get_ref(), entry));
            self.add_slot(self.attributes.len() - 1, Source::Field(Box::new(field)));
        }
        Ok(())
    }

    fn field(&self, name: &Spanned<String>, entry: &SlotEntry) -> Result<Field, DomainError> {
        let has_values = !entry.values.is_empty();
        let kind = entry.kind.unwrap_or(if has_values { FieldType::Choice } else { FieldType::Text });
        let closed_on: Vec<_> = entry.closed_on.iter().map(|day| day.0).collect();
        if has_values != (kind == FieldType::Choice) {
            return Err(self.listing.error(name, format!("slot \"{name}\": type = \"choice\" and values go together")));
        }
        if kind != FieldType::Date && (entry.future || !closed_on.is_empty()) {
            return Err(self
                .listing
                .error(name, format!("slot \"{name}\": future and closed_on need type = \"date\"")));
        }
        let mut field = Field { kind, optional: entry.optional, future: entry.future, closed_on, ..Field::default() };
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
        Ok(field)
    }

    fn answers(&self, file: &DomainFile) -> Result<Vec<Answer>, DomainError> {
        let mut answers = Vec::new();
        for (name, entry) in in_order(&file.answers) {
            self.check_unused(name)?;
            answers.push(Answer { name: name.get_ref().into(), questions: entry.ask.clone(), text: entry.say.clone() });
        }
        Ok(answers)
    }
}
