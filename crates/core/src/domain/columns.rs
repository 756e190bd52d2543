//! A search's catalog, with each column read as its entry in `domain.toml` says.

use toml::Spanned;

use super::cells::{Cell, CellReader, Heading, Notation, is_error, listed};
use super::file::{CatalogEntry, DomainFile, Limit, Scalar, SlotEntry, in_order};
use super::parts::Parts;
use super::*;
use crate::act::Op;

/// A caller who asks about a list hears all of it.
const MOST_LISTED: usize = 100;

/// A column and its entry.
struct Described<'a> {
    table: &'a Table,
    column: usize,
    name: &'a Spanned<String>,
    entry: &'a SlotEntry,
}

impl Described<'_> {
    /// An error at the first row that has this cell.
    fn error(&self, cell: &str, advice: &str) -> DomainError {
        let row = self.table.column(self.column).position(|other| other == cell).unwrap_or(0);
        self.table.row_error(row, &format!("has \"{cell}\" for \"{}\", {advice}", self.name))
    }

    fn check_lists(&self) -> Result<(), DomainError> {
        let too_long = self.table.column(self.column).position(|cell| listed(cell).nth(MOST_LISTED).is_some());
        let message = format!("lists more than {MOST_LISTED} values for \"{}\"; keep those that matter", self.name);
        too_long.map_or(Ok(()), |row| Err(self.table.row_error(row, &message)))
    }
}

impl Parts<'_> {
    pub fn add_catalog(
        &mut self,
        file: &DomainFile,
        entry: &CatalogEntry,
        mut table: Table,
    ) -> Result<Catalog, DomainError> {
        let listing = self.listing;
        let headings = table.headings.clone();
        let column_of = |role: &str, name: &Spanned<String>| {
            position(&headings, name.get_ref(), |heading| heading).ok_or_else(|| {
                let hint = suggest(name.get_ref(), headings.iter().map(Text::as_str));
                listing.error(name, format!("{role} \"{name}\" is not a column of {} ({hint})", entry.file))
            })
        };
        let key = column_of("key", &entry.key)?;
        if let Some(row) = table.column(key).position(Text::is_empty) {
            return Err(table.row_error(row, &format!("has no \"{}\", which an offer needs", entry.key)));
        }
        let reference = entry.reference.as_ref().map(|name| column_of("reference", name)).transpose()?;
        let renamed = reference.map_or_default(|reference| table.tell_apart(key, reference));
        let mut catalog = Catalog::new(&table, key);
        for (shared, own) in renamed {
            let names = catalog.vocabulary_mut(key);
            // The name that they share stays with the first of them.
            let _ = names.find(&own).map(|id| names.add_synonym(&shared, id));
        }
        self.attributes = headings.iter().map(|name| self.attribute(name, &SlotEntry::default())).collect();
        self.attributes[key].name = entry.key.get_ref().into();

        let mut described = Vec::new();
        for (role, entries) in [("slot", &file.slots), ("column", &file.columns)] {
            for (name, entry) in in_order(entries) {
                let column = column_of(role, entry.column.as_ref().unwrap_or(name))?;
                if described.contains(&column) {
                    return Err(listing.error(name, format!("the column \"{name}\" is described twice")));
                }
                described.push(column);
                if position(&self.attributes, name.get_ref(), |attribute| &attribute.name) != Some(column) {
                    self.check_unused(name)?;
                }
                let is_searched = role == "slot" && column != key;
                let measure = self.measure(name, entry, is_searched, column == key)?;
                self.attributes[column] = self.attribute(name.get_ref(), entry);
                self.read_cells(&mut catalog, &Described { table: &table, column, name, entry }, measure)?;
                if is_searched {
                    catalog.build_index(column);
                    let bound = entry.bound.map(|limit| match limit {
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
        is_key: bool,
    ) -> Result<Option<Measure>, DomainError> {
        let measure = entry.kind.and_then(Measure::of);
        let has_other_type = entry.kind.is_some_and(|kind| kind != FieldType::YesNo);
        let problem = if entry.has_field_settings() {
            "is a catalog column: optional, min, max, future, past, after and closed_on are for a form's slots"
        } else if is_key && (entry.kind.is_some() || entry.list || !entry.means.is_empty()) {
            "is the key, so it cannot have a type, a list or means"
        } else if !is_searched && entry.bound.is_some() {
            "cannot have a bound: that is for the [slots] of a search, other than its key"
        } else if measure.is_none() && (has_other_type || entry.bound.is_some()) {
            "needs type = \"number\", \"time\" or \"date\" to be compared, or else \"yes_no\" or no type, and no bound"
        } else if measure != Some(Measure::Number) && notation(entry) != Notation::default() {
            "needs type = \"number\" to have a currency, a per or a unit"
        } else if entry.list && entry.kind.is_some() {
            "is a list, whose values are text and have no type"
        } else {
            return Ok(measure);
        };
        Err(self.listing.error(name, format!("\"{name}\" {problem}")))
    }

    fn read_cells(
        &self,
        catalog: &mut Catalog,
        described: &Described<'_>,
        measure: Option<Measure>,
    ) -> Result<(), DomainError> {
        let Described { column, entry, .. } = *described;
        if entry.kind.is_none() && !entry.list && entry.means.is_empty() {
            return self.add_values(catalog.vocabulary_mut(column), entry);
        }
        let reader = CellReader::with(self.language, self.region, self.phrasebook);
        let means = self.means(described, measure, &reader)?;
        let meaning = |cell: &str| means.iter().find(|(written, _)| *written == fold(cell)).map(|(_, it)| it.clone());
        let as_text = |cell: &str| match (entry.kind == Some(FieldType::YesNo)).then(|| reader.truth(cell)).flatten() {
            Some(truth) => yes_or_no(truth),
            None if entry.kind.is_some() && is_error(cell) => Cell::Unknown,
            None => Cell::Text(cell.into()),
        };
        let read = |cell: &str| meaning(cell).unwrap_or_else(|| as_text(cell));
        let spellings = catalog.vocabulary(column).spellings();
        match measure {
            None if entry.list => {
                described.check_lists()?;
                catalog.split(column, read);
            }
            None => catalog.retype(column, &Vec::from_iter(spellings.iter().map(|cell| read(cell))), None),
            Some(measure) => {
                let open: Vec<&str> = spellings.iter().map(Text::as_str).filter(|it| meaning(it).is_none()).collect();
                let heading = Heading::parse(&described.table.titles[column], self.language);
                let sizes = reader.sizes(described.table, &open, measure, &notation(entry).or(heading.notation));
                let sizes = sizes.map_err(|doubt| described.error(open[doubt.cell], &doubt.advice))?;
                if open.len() == spellings.len() && !open.is_empty() && sizes.iter().all(Option::is_none) {
                    let advice = format!("and no cell fits the column's type; expected {}", measure.example());
                    return Err(described.error(open[0], &advice));
                }
                let mut sizes = sizes.into_iter();
                let mut sized = |cell: &Text| sizes.next().flatten().map_or_else(|| as_text(cell), Cell::Size);
                let mut cells: Vec<Cell> =
                    spellings.iter().map(|it| meaning(it).unwrap_or_else(|| sized(it))).collect();
                for Scalar(value) in &entry.values {
                    cells.push(Cell::Size(self.size(described.name, "lists", value, measure)?));
                }
                cells.extend(means.iter().map(|(_, cell)| cell.clone()));
                catalog.retype(column, &cells, Some(measure));
            }
        }
        let vocabulary = catalog.vocabulary_mut(column);
        if entry.kind == Some(FieldType::YesNo) {
            vocabulary.add("yes");
            vocabulary.add("no");
        }
        // Callers may ask for a value in the sheet's own words: "a studio".
        for (written, cell) in &means {
            if let Some(value) = cell.value(measure) {
                let id = vocabulary.add(&value);
                let _ = vocabulary.add_synonym(written, id);
            }
        }
        if measure.is_some() { self.add_synonyms(vocabulary, entry) } else { self.add_values(vocabulary, entry) }
    }

    /// Each folded cell that is given a meaning, and that meaning.
    fn means(
        &self,
        described: &Described<'_>,
        measure: Option<Measure>,
        reader: &CellReader<'_>,
    ) -> Result<Vec<(Text, Cell)>, DomainError> {
        let is_yes_no = described.entry.kind == Some(FieldType::YesNo);
        let meaning = |(written, Scalar(value)): (&Spanned<String>, &Scalar)| {
            let cell = match measure {
                _ if value.is_empty() => Cell::Unknown,
                Some(measure) => Cell::Size(self.size(written, "means", value, measure)?),
                None => reader.truth(value).filter(|_| is_yes_no).map_or_else(|| Cell::Text(value.into()), yes_or_no),
            };
            Ok((fold(written.get_ref()), cell))
        };
        in_order(&described.entry.means).into_iter().map(meaning).collect()
    }

    fn size(&self, name: &Spanned<String>, verb: &str, value: &str, measure: Measure) -> Result<f64, DomainError> {
        let message = || format!("\"{name}\" {verb} \"{value}\"; expected {}", measure.example());
        measure.read(value).ok_or_else(|| self.listing.error(name, message()))
    }
}

fn yes_or_no(truth: bool) -> Cell {
    Cell::Text(if truth { "yes" } else { "no" }.into())
}

fn notation(entry: &SlotEntry) -> Notation {
    Notation { currency: entry.currency.clone(), per: entry.per, unit: entry.unit.clone() }
}

impl Domain {
    /// The cells of a column that do not fit its type, each with how many rows have it, commonest first.
    pub fn misfits(&self, column: usize) -> Vec<(&Text, usize)> {
        let fits = |value: &str| match self.attributes[column].kind {
            Some(FieldType::YesNo) => matches!(value, "yes" | "no"),
            kind => kind.and_then(Measure::of).is_none_or(|measure| measure.read(value).is_some()),
        };
        let values = self.catalog.vocabulary(column).spellings().iter().zip(self.catalog.counts(column));
        let mut misfits: Vec<_> = values.filter(|(value, count)| *count > 0 && !fits(value)).collect();
        misfits.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        misfits
    }
}
