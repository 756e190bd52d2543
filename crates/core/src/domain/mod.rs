//! A domain: what a bot talks about, read from a folder and checked once.

mod browse;
mod catalog;
pub mod cells;
mod columns;
mod comparison;
mod contact;
mod course;
mod desk;
mod either;
mod error;
mod file;
mod folder;
mod form_parts;
mod group;
mod hours;
mod identity;
mod interval;
mod language;
mod load;
mod lookup;
pub mod names;
mod outline;
mod parts;
mod phrasebook;
pub mod played;
mod prompts;
mod records;
mod rehearsal;
mod row_index;
mod rows;
mod saved;
mod settings;
pub mod shape;
mod slot;
mod spelling;
mod spoken;
mod status;
mod table;
mod tasks;
mod templates;
mod understanding;
mod workbook;

pub use browse::{Browse, Earlier, End};
pub use catalog::Catalog;
pub use comparison::ValueIds;
pub use course::{ANSWER, Course, Question};
pub use desk::{Desk, dialable, is_sip};
pub use either::{MOST_OPTIONS, OR};
pub use error::{DomainError, read_toml, suggest};
pub use folder::{DOMAIN_FILE, Folder, decode, read_at_most};
pub use group::{Condition, DONE, Group, MORE, Notice, Place};
pub use identity::{Identity, Lockout};
pub use interval::{Bound, Interval, Measure};
pub use language::{DEFAULT_LANGUAGE, Grammar, Language, LanguageSettings, NumberWords};
pub use lookup::{FactCondition, Lookup, RowFormat, WayOut};
pub use outline::{Cut, Outline};
pub use phrasebook::{ChannelWords, WidgetWords};
pub use prompts::{Manner, Prompts, Stage};
pub use records::{Records, Tag};
pub use rows::{Row, Rows};
pub use settings::{Behaviour, Kind, Learning, Limits, Reward, Webhook};
pub use slot::{Field, FieldType, Per, Slot, Source};
pub use spelling::{ValueId, Vocabulary, fingerprint, fold, identifier, on_one_line, squeeze};
pub use status::FormStatus;
pub use table::{Table, WORKBOOKS};
pub use tasks::{QUALIFIER, TASK, TaskSettings};
pub use understanding::Endpoint;

use jiff::tz::TimeZone;
use turnwise_encoder::Encoder;

use crate::act::{Act, ActType, Item, Text};

/// What an `inform` says of an empty cell.
pub const NOT_AVAILABLE: &str = "not available";

/// Something that a caller can ask about or give a value for: a catalog column or a form field.
#[derive(Debug, Default)]
pub struct Attribute {
    pub name: Text,
    /// What prompts call it.
    pub label: Text,
    /// Other things that callers call it.
    pub aliases: Vec<Text>,
    /// How prompts state a value, by value; the key `""` covers the rest. `{}` stands for the value.
    pub phrases: Vec<(Text, Text)>,
    /// Kept out of logs, metrics and exports.
    pub sensitive: bool,
    /// The type that its entry sets. A typed column keeps a cell that does not fit, such as `POA`, as it is written.
    pub kind: Option<FieldType>,
    /// The sign or code of a sum of money, such as `£`.
    pub currency: Option<Text>,
    pub per: Option<Per>,
    /// What a number counts: a singular noun, or a symbol.
    pub unit: Option<Text>,
    /// A cell holds several values, and its row is found by each.
    pub is_list: bool,
}

/// A side question with a fixed answer. Callers ask it as `request(name)`.
#[derive(Clone, Debug)]
pub struct Answer {
    pub name: Text,
    /// What follows "Is it about".
    pub label: Text,
    pub questions: Vec<String>,
    pub text: String,
}

#[derive(Debug)]
pub struct Domain {
    pub name: String,
    pub kind: Kind,
    /// What one row of the catalog is, or what the form books.
    pub entity: Text,
    pub language: Language,
    /// The callers' zone, where a dialogue names none.
    pub time_zone: TimeZone,
    /// Empty unless the domain searches.
    pub catalog: Catalog,
    /// The catalog's columns in order, then the form's fields.
    pub attributes: Vec<Attribute>,
    /// What the belief tracks: the search constraints, the catalog's key, then the form's fields.
    pub slots: Vec<Slot>,
    /// The form's groups of slots that repeat.
    pub groups: Vec<Group>,
    pub answers: Vec<Answer>,
    /// Empty unless the domain is a bot.
    pub tasks: Vec<TaskSettings>,
    /// The slots that a bot asks for once in a call.
    pub shared: Vec<Text>,
    /// What is sensitive and is no attribute: facts that are only kept, and its tasks' slots, such as `patient.name`.
    pub other_secrets: Vec<Text>,
    /// For a bot's task, the sentences that ask for it.
    pub openers: Vec<String>,
    /// Empty unless the domain is a tutor.
    pub course: Course,
    /// Set if the domain is an identity.
    pub identity: Option<Identity>,
    pub prompts: Prompts,
    pub reward: Reward,
    pub limits: Limits,
    pub learning: Learning,
    /// The sentence encoder, if the domain names one.
    pub encoder: Option<std::sync::Arc<Encoder>>,
    /// The language model that is asked about puzzling sentences, if any is.
    pub endpoint: Option<Endpoint>,
    pub webhook: Option<Webhook>,
    /// What its form asks the back end in mid-call, in order.
    pub lookups: Vec<Lookup>,
    /// False for a form that only looks something up.
    pub submits: bool,
    /// The answers of a back end that is only played.
    pub played: played::Played,
    /// Whether a server, too, takes those answers.
    pub is_demo: bool,
    /// Who takes its calls over.
    pub desk: Desk,
    /// Where the domain came from, for the files that other modules read.
    pub folder: Folder,
    /// Its files as they were read, for a reload to compare.
    pub outlines: Vec<Outline>,
    /// Changes whenever the domain file or the catalog does.
    pub fingerprint: u64,
}

/// The index of the one entry called `name`, however it is spelt.
fn position<T>(entries: &[T], name: &str, name_of: impl Fn(&T) -> &str) -> Option<usize> {
    entries.iter().position(|entry| name_of(entry) == name).or_else(|| {
        let name = spelling::squeeze(name);
        entries.iter().position(|entry| spelling::squeeze(name_of(entry)) == name)
    })
}

impl Domain {
    pub fn slot_index(&self, name: &str) -> Option<usize> {
        let attribute = self.attribute_index(name)?;
        self.slots.iter().position(|slot| slot.attribute == attribute)
    }

    pub fn slot_named(&self, name: &str) -> Option<&Slot> {
        self.slot_index(name).map(|slot| &self.slots[slot])
    }

    pub fn field_named(&self, name: &str) -> Option<&Field> {
        self.slot_named(name)?.field()
    }

    pub fn attribute_index(&self, name: &str) -> Option<usize> {
        position(&self.attributes, name, |attribute| &attribute.name)
    }

    pub fn answer_index(&self, name: &str) -> Option<usize> {
        position(&self.answers, name, |answer| &answer.name)
    }

    /// The side question that an act of ours asks whether the caller meant.
    pub fn answer_checked_by(&self, act: &Act) -> Option<usize> {
        match &act.items[..] {
            [Item { slot: Some(name), value: None, .. }] if act.kind == ActType::Confirm => self.answer_index(name),
            _ => None,
        }
    }

    /// The slots that narrow a search. They come first, so their indices are slot indices.
    pub fn constraints(&self) -> &[Slot] {
        &self.slots[..self.key_slot().unwrap_or(0)]
    }

    /// The slot for asking by name.
    pub fn key_slot(&self) -> Option<usize> {
        self.slots.iter().position(|slot| matches!(slot.source, Source::Key))
    }

    /// The form's fields, each with its slot index.
    pub fn fields(&self) -> impl Iterator<Item = (usize, &Field)> {
        self.slots.iter().enumerate().filter_map(|(index, slot)| Some((index, slot.field()?)))
    }

    pub fn is_field(&self, name: &str) -> bool {
        self.field_named(name).is_some()
    }

    /// The values that a slot can take, or `None` when they are open.
    pub fn vocabulary<'a>(&'a self, slot: &'a Slot) -> Option<&'a Vocabulary> {
        match &slot.source {
            Source::Column | Source::Key => Some(self.catalog.vocabulary(slot.attribute)),
            Source::Field(field) => field.choices.as_ref(),
        }
    }

    /// A value as the domain spells it, or `None` if the slot cannot hold it.
    pub fn canonical(&self, slot: &Slot, value: &str) -> Option<Text> {
        if self.options(slot, value).len() > 1 {
            return self.either(slot, [value]);
        }
        if let Some(interval) = slot.interval(value) {
            return Some(interval.text());
        }
        match self.vocabulary(slot) {
            Some(vocabulary) => vocabulary.find(value).map(|id| vocabulary.spelling(id).clone()),
            None => slot.field()?.canonical(value),
        }
    }
}

#[cfg(test)]
mod tests;
