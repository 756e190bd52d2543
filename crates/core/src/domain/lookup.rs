//! What a form asks its back end in mid-call, from the `[lookups]` and `[facts]` of `domain.toml`.

use std::time::Duration;

use serde::Deserialize;
use toml::Spanned;

use super::file::{DomainFile, Scalar, SlotEntry, in_order};
use super::form_parts::When;
use super::parts::Parts;

use super::{Domain, DomainError, FieldType, Kind, Place, QUALIFIER, Source, Webhook, fold, position, suggest};
use crate::act::{Act, ActType, Item, Text};

const USUAL_TRIES: u8 = 4;
const USUAL_TIMEOUT: Duration = Duration::from_secs(4);
/// A phone vendor gives up on a turn soon after this.
const LONGEST_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct LookupEntry {
    send: Vec<Spanned<String>>,
    url: Option<String>,
    secret_env: Option<String>,
    #[serde(with = "humantime_serde")]
    timeout: Option<Duration>,
    tell: Vec<Spanned<String>>,
    keep: Vec<Spanned<String>>,
    choices: Option<Spanned<String>>,
    key: Option<Text>,
    say: Option<Text>,
    on_failure: WayOut,
    tries: Option<u8>,
}

/// What follows the apology for a look-up that failed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WayOut {
    #[default]
    Handoff,
    /// The form goes on without the answer.
    Continue,
    /// The task is dropped.
    End,
}

/// How the rows of an answer become choices.
#[derive(Debug)]
pub struct RowFormat {
    /// The column that the slot then holds.
    pub key: Text,
    /// What a row is called aloud, with columns in braces.
    pub say: Text,
}

#[derive(Debug)]
pub struct Lookup {
    pub name: Text,
    /// The slots that go with the question.
    pub sends: Vec<usize>,
    /// Without one, the front end is asked.
    pub hook: Option<Webhook>,
    /// The facts that the caller hears, and may ask for again.
    pub told: Vec<Text>,
    /// The facts that are only for conditions and prompts.
    pub kept: Vec<Text>,
    /// The slot whose values the answer lists.
    pub chosen: Option<usize>,
    pub rows: Option<RowFormat>,
    pub on_failure: WayOut,
    /// How often it may find nothing before the way out is taken.
    pub tries: u8,
}

/// A fact must be one of these values.
#[derive(Clone, Debug, PartialEq)]
pub struct FactCondition {
    pub fact: Text,
    values: Vec<Text>,
}

impl FactCondition {
    pub fn holds_for(&self, value: &str) -> bool {
        self.values.contains(&fold(value))
    }
}

impl Lookup {
    /// Facts and rows are about somebody. For a misheard value they would be about somebody else.
    pub fn waits_for_yes(&self) -> bool {
        self.chosen.is_none() || self.rows.is_some() || !self.told.is_empty() || !self.kept.is_empty()
    }

    /// The question, given a value or none for each slot that is sent.
    pub fn act(&self, domain: &Domain, sent: &[Option<Text>]) -> Act {
        let item =
            |(&slot, value): (&usize, &Option<Text>)| Some(Item::new(domain.slots[slot].name.clone(), value.clone()?));
        let items = self.sends.iter().zip(sent).filter_map(item);
        Act::new(ActType::Lookup, std::iter::once(Item::unslotted(self.name.clone())).chain(items))
    }
}

impl DomainFile {
    fn facts(&self) -> impl Iterator<Item = &Spanned<String>> {
        self.lookups.values().flat_map(|entry| entry.tell.iter().chain(&entry.keep))
    }

    /// Those that are told are attributes, which say so themselves.
    pub(super) fn sensitive_kept_facts(&self) -> Vec<Text> {
        let kept = self.lookups.values().flat_map(|entry| &entry.keep);
        kept.filter(|name| self.facts.get(*name).is_some_and(|it| it.sensitive == Some(true)))
            .map(|name| name.get_ref().into())
            .collect()
    }

    /// Splits a `when` into its conditions on slots and those on facts, such as `insured` or `patient.plan`.
    pub(super) fn split_conditions(&self, when: &When, language: &super::Language) -> (When, Vec<FactCondition>) {
        let mut on_slots = When::new();
        let mut on_facts = Vec::new();
        for (name, written) in when {
            if name.get_ref().contains(QUALIFIER) || self.facts().any(|fact| fact == name) {
                let written = written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice);
                let mut values: Vec<Text> = written.iter().map(|value| fold(&Scalar::from(value.clone()).0)).collect();
                // A yes is a yes however the back end writes it.
                let truths: Vec<bool> = values.iter().filter_map(|value| language.truth(value)).collect();
                let is_wanted = |word: &&str| language.truth(word).is_some_and(|truth| truths.contains(&truth));
                values.extend(language.truths().flatten().filter(is_wanted).map(fold));
                on_facts.push(FactCondition { fact: name.get_ref().into(), values });
            } else {
                on_slots.insert(name.clone(), written.clone());
            }
        }
        (on_slots, on_facts)
    }
}

impl Parts<'_> {
    pub fn add_lookups(&mut self, file: &DomainFile, webhook: Option<&Webhook>) -> Result<Vec<Lookup>, DomainError> {
        if let Some(stray) = file.facts.keys().find(|name| file.facts().all(|fact| fact != *name)) {
            let hint = suggest(stray.get_ref(), file.facts().map(|fact| fact.get_ref().as_str()));
            return Err(self.listing.error(stray, format!("no look-up tells or keeps \"{stray}\" ({hint})")));
        }
        let mut lookups: Vec<Lookup> = Vec::new();
        for (name, entry) in in_order(&file.lookups) {
            let lookup = self.lookup(name, entry, webhook)?;
            let problem = if matches!(file.kind, Kind::Bot | Kind::Tutor | Kind::Discovered) {
                "belongs in a form, such as one of a bot's tasks"
            } else if lookup.chosen.is_some() && lookups.iter().any(|other| other.chosen == lookup.chosen) {
                "lists the choices of a slot that another look-up lists"
            } else if lookup.chosen.is_some_and(|chosen| lookup.sends.iter().any(|&sent| sent >= chosen)) {
                "must send only slots that come before the one whose choices it lists"
            } else if entry.key.is_some() != entry.say.is_some() || lookup.rows.is_some() && lookup.chosen.is_none() {
                "needs all of choices, key and say to offer rows, such as key = \"id\" and say = \"{date} at {time}\""
            } else if lookup.on_failure == WayOut::Continue && (file.submit == Some(false) || self.is_picked(&lookup)) {
                "cannot continue after a failure, since the form is of no use without its answer"
            } else if lookup.tries == 0 || entry.timeout.is_some_and(|it| it.is_zero() || it > LONGEST_TIMEOUT) {
                "needs tries of 1 or more, and a timeout of at most 10 seconds"
            } else {
                self.add_facts(file, entry)?;
                let is_picked = self.is_picked(&lookup);
                if let Some(Source::Field(field)) = lookup.chosen.map(|slot| &mut self.slots[slot].source) {
                    field.is_picked = is_picked;
                }
                lookups.push(lookup);
                continue;
            };
            return Err(self.listing.error(name, format!("look-up \"{name}\" {problem}")));
        }
        if file.submit == Some(false) && lookups.iter().all(|lookup| lookup.told.is_empty()) {
            return Err(self
                .listing
                .error(&file.name, "submit = false needs a look-up that tells the caller something"));
        }
        Ok(lookups)
    }

    /// Whether its slot has no values but those that the back end names.
    fn is_picked(&self, lookup: &Lookup) -> bool {
        let field = lookup.chosen.and_then(|slot| self.slots[slot].field());
        field.is_some_and(|field| field.kind == FieldType::Text || lookup.rows.is_some())
    }

    fn add_facts(&mut self, file: &DomainFile, entry: &LookupEntry) -> Result<(), DomainError> {
        entry.keep.iter().try_for_each(|name| self.check_unused(name))?;
        for name in &entry.tell {
            self.check_unused(name)?;
            let attribute = self.attribute(name.get_ref(), file.facts.get(name).unwrap_or(&SlotEntry::default()));
            self.attributes.push(attribute);
        }
        Ok(())
    }

    /// A slot of the form that is in no group, or the offer that the form is for.
    fn slot_to_look_up(&self, name: &Spanned<String>) -> Result<usize, DomainError> {
        let is_usable = |&slot: &usize| {
            !matches!(self.slots[slot].source, Source::Column) && self.slots[slot].place() == Place::Alone
        };
        position(&self.slots, name.get_ref(), |slot| &slot.name).filter(is_usable).ok_or_else(|| {
            let usable = (0..self.slots.len()).filter(is_usable).map(|slot| self.slots[slot].name.as_str());
            let hint = suggest(name.get_ref(), usable);
            self.listing.error(name, format!("\"{name}\" is not a slot that a look-up can use ({hint})"))
        })
    }

    fn lookup(
        &self,
        name: &Spanned<String>,
        entry: &LookupEntry,
        webhook: Option<&Webhook>,
    ) -> Result<Lookup, DomainError> {
        let hook = |url: &String| {
            let secret_env = entry.secret_env.clone().or_else(|| Some(webhook?.secret_env.clone()));
            let unsigned = || self.listing.error(name, format!("look-up \"{name}\" needs a secret_env to sign with"));
            let timeout = entry.timeout.unwrap_or(USUAL_TIMEOUT);
            Ok(Webhook { url: url.clone(), lookup_url: None, secret_env: secret_env.ok_or_else(unsigned)?, timeout })
        };
        let names = |names: &[Spanned<String>]| Vec::from_iter(names.iter().map(|name| Text::from(name.get_ref())));
        Ok(Lookup {
            name: name.get_ref().into(),
            sends: entry.send.iter().map(|slot| self.slot_to_look_up(slot)).collect::<Result<_, _>>()?,
            hook: entry.url.as_ref().or_else(|| webhook?.lookup_url.as_ref()).map(hook).transpose()?,
            told: names(&entry.tell),
            kept: names(&entry.keep),
            chosen: entry.choices.as_ref().map(|slot| self.slot_to_look_up(slot)).transpose()?,
            rows: entry.key.clone().zip(entry.say.clone()).map(|(key, say)| RowFormat { key, say }),
            on_failure: entry.on_failure,
            tries: entry.tries.unwrap_or(USUAL_TRIES),
        })
    }
}

impl Domain {
    pub fn lookup_named(&self, name: &str) -> Option<&Lookup> {
        self.lookups.iter().find(|lookup| lookup.name == name)
    }

    /// Whether a server leaves a look-up to the front end.
    pub fn asks_front_end(&self, lookup: &Lookup) -> bool {
        lookup.hook.is_none() && !(self.is_demo && self.played.plays(&lookup.name))
    }

    /// Whether a server has the result of a `submit` from elsewhere than the front end.
    pub fn has_back_end(&self) -> bool {
        self.webhook.is_some() || self.is_demo && self.played.plays(super::played::SUBMIT)
    }

    /// The look-up that an act asks for.
    pub fn lookup_of(&self, act: &Act) -> Option<&Lookup> {
        self.lookup_named(act.items.first().filter(|_| act.kind == ActType::Lookup)?.value.as_deref()?)
    }

    /// The names that a prompt may use after `known.`, apart from those of needed tasks.
    pub(super) fn own_facts(&self) -> impl Iterator<Item = &Text> {
        let rows = self.lookups.iter().filter(|lookup| lookup.rows.is_some()).filter_map(|lookup| lookup.chosen);
        let facts = self.lookups.iter().flat_map(|lookup| lookup.told.iter().chain(&lookup.kept));
        facts.chain(rows.map(|slot| &self.slots[slot].name))
    }

    /// Fails for a condition or a prompt that names a fact which this task will never have.
    /// Outside its bot, nothing tells which tasks it `needs`.
    pub(super) fn check_facts(&self, needs: Option<&[&str]>) -> Result<(), DomainError> {
        let sources = || self.own_facts().map(Text::as_str).chain(needs.into_iter().flatten().copied());
        let in_conditions = self.fields().flat_map(|(_, field)| &field.when_known).map(|it| it.fact.to_string());
        for fact in in_conditions.chain(self.prompts.templates.facts_used()) {
            let source = fact.split(QUALIFIER).next().unwrap_or_default();
            if sources().all(|known| known != source) && (needs.is_some() || source == fact) {
                let hint = suggest(source, sources());
                let message =
                    format!("\"{fact}\" comes from no look-up, and from no task that this one needs ({hint})");
                return Err(self.setting_error("when", message));
            }
        }
        Ok(())
    }
}
