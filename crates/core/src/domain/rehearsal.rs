//! Tries a domain's own templates on acts like those that they will be given, so that they fail before a call.

use minijinja::ErrorKind;

use super::templates::{Unsayable, VARIABLES, Wording};
use super::{Domain, DomainError, FieldType, Slot};
use crate::act::{Act, ActType, Item, Text};

/// How many rows of the catalog, or values of a slot, each template is tried on.
const MOST_SAMPLES: usize = 200;

impl Domain {
    /// Fails for a wording that works with no number of items at all, such as one with a misspelt variable.
    pub(super) fn check_can_work(&self, wording: &Wording, slot: Option<&str>) -> Result<(), Unsayable> {
        let item = Item::new(slot.unwrap_or("slot"), "value");
        let facts = self.sample_facts();
        let with = |count| self.fill(wording, &Act::new(ActType::Select, vec![item.clone(); count]), &facts).map(drop);
        with(2).or_else(|error| (1..=self.attributes.len()).find_map(|count| with(count).ok()).ok_or(error))
    }

    /// The templates that would fail in some call, where the built-in wording would stand in for them.
    pub(super) fn failing_prompts(&self) -> Vec<DomainError> {
        let mut prompts: Vec<_> = self.prompts.templates.own.wordings.iter().collect();
        prompts.sort_by_key(|(name, _)| *name);
        let failure = |(name, wordings): (&Text, &Vec<Wording>)| {
            let why = wordings.iter().find_map(|wording| self.rehearse(name, wording).err())?;
            Some(self.setting_error(name, format!("prompt \"{name}\": {why}")))
        };
        prompts.into_iter().filter_map(failure).collect()
    }

    fn rehearse(&self, name: &str, wording: &Wording) -> Result<(), String> {
        if let Some(unknown) = self.prompts.templates.unknown_variable(wording) {
            return Err(format!("there is no variable \"{unknown}\"; a template knows {}", VARIABLES.join(", ")));
        }
        let (prompt, subject) = name.split_once('.').map_or((name, None), |(prompt, slot)| (prompt, Some(slot)));
        let facts = self.sample_facts();
        for sample in 0..MOST_SAMPLES {
            for fullest in self.fullest_acts(prompt, subject, sample) {
                for skipped in 0..fullest.items.len().max(1) {
                    let act = Act::new(fullest.kind.clone(), fullest.items[skipped..].iter().cloned());
                    match self.fill_own(prompt, wording, &act, &facts) {
                        // A wording may be meant only for long lists, or only for one value at a time.
                        Err(Unsayable::Failed(error)) if skipped > 0 && error.kind() == ErrorKind::UndefinedError => {}
                        Err(Unsayable::LeavesOut(_)) if skipped > 0 || act.items.len() > 1 => {}
                        Err(why) => return Err(format!("{why}, when saying {act}")),
                        Ok(_) => {}
                    }
                }
                if prompt == "confirm" {
                    self.check_reads_back(wording, &fullest, &facts)?;
                }
            }
        }
        Ok(())
    }

    /// Fails if the wording can read back neither the whole form nor its last value alone.
    fn check_reads_back(&self, wording: &Wording, whole: &Act, facts: &[(Text, Text)]) -> Result<(), String> {
        let last = Act::new(ActType::Confirm, whole.items.last().cloned());
        match [whole, &last].map(|act| self.fill_own("confirm", wording, act, facts)) {
            [Err(_), Err(why @ Unsayable::LeavesOut(_))] => Err(why.to_string()),
            _ => Ok(()),
        }
    }

    /// The acts with the most items that `prompt` is said for. A wording for one slot has that as its last item.
    fn fullest_acts(&self, prompt: &str, subject: Option<&str>, sample: usize) -> Vec<Act> {
        let is_subject = |item: &Item| item.slot.as_deref() == subject;
        let stated = |slot: &Slot| Item::new(slot.name.clone(), self.sample_value(slot, sample));
        let listing = |kind, mut items: Vec<Item>| {
            items.sort_by_key(is_subject);
            vec![Act::new(kind, items)]
        };
        let each = |act: &dyn Fn(&Slot) -> Act| {
            self.slots
                .iter()
                .filter(|slot| subject.map_or(slot.is_listened_for(), |subject| slot.name == subject))
                .map(act)
                .collect()
        };
        match prompt {
            "offer" | "offer_more" | "inform" | "inform_more" => listing(ActType::Offer, self.sample_row(sample)),
            "confirm" | "submit" | "canthelp" | "exhausted" => {
                listing(ActType::Confirm, self.slots.iter().filter(|slot| slot.is_listened_for()).map(stated).collect())
            }
            "select" => each(&|slot| {
                Act::new(
                    ActType::Select,
                    [stated(slot), Item::new(slot.name.clone(), self.sample_value(slot, sample + 1))],
                )
            }),
            "disallowed" | "inexact" | "gone" | "not_found" | "no_such_choice" | "choices" | "some_choices" => {
                each(&|slot| Act::new(ActType::Confirm, [stated(slot)]))
            }
            "confreq" => each(&|slot| Act::new(ActType::Confreq, [stated(slot), Item::bare(slot.name.clone())])),
            _ if subject.is_some() || matches!(prompt, "request" | "request_yes_no" | "rejected") => {
                each(&|slot| Act::request(slot.name.clone()))
            }
            _ => vec![Act::bare(ActType::Bye)],
        }
    }

    /// A row of the catalog, with its key first.
    fn sample_row(&self, sample: usize) -> Vec<Item> {
        let catalog = &self.catalog;
        let Some(row) = sample.checked_rem(catalog.height()) else { return Vec::new() };
        let mut columns: Vec<usize> = (0..catalog.width()).collect();
        columns.sort_by_key(|&column| column != catalog.key());
        let cell = |column: usize| {
            let value = catalog.value(row as u32, column).map_or(super::NOT_AVAILABLE, Text::as_str);
            Item::new(self.attributes[column].name.clone(), value)
        };
        columns.into_iter().map(cell).collect()
    }

    fn sample_value(&self, slot: &Slot, sample: usize) -> Text {
        let values = self.vocabulary(slot).map_or(&[][..], |vocabulary| vocabulary.spellings());
        if let Some(index) = sample.checked_rem(values.len()) {
            return values[index].clone();
        }
        match slot.field().map(|field| field.kind) {
            Some(FieldType::Date) => compact_str::format_compact!("2030-01-{:02}", 1 + sample % 31),
            Some(FieldType::Time) => compact_str::format_compact!("{:02}:30", sample % 24),
            Some(FieldType::Number | FieldType::Digits) => compact_str::format_compact!("{}", 1 + sample),
            Some(FieldType::Email) => "ada@example.com".into(),
            _ => match slot.field().and_then(|field| field.shapes.first()) {
                Some(shape) => {
                    shape.write(shape.positions.iter().filter_map(|it| it.class.members().cycle().nth(sample)))
                }
                None => "Ada Byron".into(),
            },
        }
    }
}
