//! The words for each system act: built-in templates, which a domain may override.

use std::collections::BTreeMap;

use foldhash::HashMap;
use jiff::civil::{Date, Time};
use minijinja::{AutoEscape, Environment, UndefinedBehavior, Value, context};
use serde::{Deserialize, Serialize};

use super::error::suggest;
use super::file::Wordings;
use super::spelling::squeeze;
use super::{Domain, DomainError, FieldType, Kind, Language, NOT_AVAILABLE, fold};
use crate::act::{Act, ActType, DONTCARE, Item, Text};

/// Why an act is being said, which decides the sentence before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Manner {
    #[default]
    Plain,
    /// After this many turns in a row of silence or noise.
    Missed(u8),
    Help,
    /// After answering the side question of this name.
    Aside(Text),
    /// The caller gave a value that the slot does not allow.
    Disallowed(Item),
    /// The submitted form came back with this slot refused.
    Rejected(Text),
    Accepted,
    Cancelled,
    Restarted,
    /// The task's own words, in place of any prompt.
    Verbatim(String),
    /// The caller wants to book, and the domain has no form.
    CannotBook,
}

/// How far a search has got, which decides what "anything else?" means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Blank,
    Searching,
    /// Something has been offered, or this is no search.
    Settled,
}

/// The built-in wording of one language.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Phrasebook {
    prompts: BTreeMap<String, Vec<String>>,
    labels: BTreeMap<Text, Text>,
    words: Words,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Words {
    search_entity: Text,
    form_entity: Text,
    and: Text,
    stated: Text,
    count: Text,
    any: Text,
    unknown: Text,
    yes: Text,
    no: Text,
    date: Text,
    time: Text,
    weekdays: [Text; 7],
    months: [Text; 12],
}

impl Phrasebook {
    pub fn of(language: Language) -> Result<Self, DomainError> {
        let text = match language {
            Language::En => include_str!("../../config/languages/en/prompts.toml"),
            Language::Fr => include_str!("../../config/languages/fr/prompts.toml"),
        };
        toml::from_str(text).map_err(|error| DomainError::from_toml("prompts.toml", text, &error))
    }

    pub fn entity(&self, kind: Kind) -> Text {
        if kind == Kind::Form { self.words.form_entity.clone() } else { self.words.search_entity.clone() }
    }

    pub fn label(&self, name: &str) -> Text {
        self.labels.get(&squeeze(name)).cloned().unwrap_or_else(|| name.replace('_', " ").into())
    }
}

#[derive(Debug)]
pub struct Prompts {
    templates: Environment<'static>,
    /// For `request` or `request.food`, the names of its templates: the first wording, then rephrasings.
    wordings: HashMap<Text, Vec<String>>,
    words: Words,
}

impl Prompts {
    pub(super) fn new(phrasebook: &Phrasebook) -> Result<Self, DomainError> {
        let mut templates = Environment::new();
        templates.set_undefined_behavior(UndefinedBehavior::Strict);
        templates.set_auto_escape_callback(|_| AutoEscape::None);
        let mut prompts = Self { templates, wordings: HashMap::default(), words: phrasebook.words.clone() };
        for (name, wordings) in &phrasebook.prompts {
            prompts.set(name, wordings).map_err(|error| DomainError::in_file("prompts.toml", error))?;
        }
        Ok(prompts)
    }

    fn set(&mut self, prompt: &str, wordings: &[String]) -> Result<(), minijinja::Error> {
        let names: Vec<String> = (1..=wordings.len()).map(|number| format!("{prompt} #{number}")).collect();
        for (name, wording) in names.iter().zip(wordings) {
            self.templates.add_template_owned(name.clone(), wording.clone())?;
        }
        self.wordings.insert(prompt.into(), names);
        Ok(())
    }

    fn list(&self, phrases: &[&str]) -> String {
        match phrases {
            [] => String::new(),
            [only] => (*only).to_owned(),
            [rest @ .., last] => format!("{} {} {last}", rest.join(", "), self.words.and),
        }
    }
}

/// What a cell such as `yes` or `Non` says.
fn truth(value: &str) -> Option<bool> {
    let is_among = |words: [&str; 3]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
    if is_among(["yes", "oui", "true"]) { Some(true) } else { is_among(["no", "non", "false"]).then_some(false) }
}

/// An item in words.
struct Spoken<'a> {
    item: &'a Item,
    label: &'a str,
    value: String,
    phrase: String,
}

impl Domain {
    pub(super) fn override_prompt(&mut self, name: &str, wordings: &Wordings) -> Result<(), String> {
        let wordings = match wordings {
            Wordings::One(wording) => std::slice::from_ref(wording),
            Wordings::Many(wordings) => wordings,
            Wordings::BySlot(slots) => {
                return slots
                    .iter()
                    .try_for_each(|(slot, wordings)| self.override_prompt(&format!("{name}.{slot}"), wordings));
            }
        };
        let (prompt, slot) = name.split_once('.').map_or((name, None), |(prompt, slot)| (prompt, Some(slot)));
        if !self.prompts.wordings.contains_key(prompt) {
            let mut known: Vec<&str> = self.prompts.wordings.keys().map(Text::as_str).collect();
            known.sort_unstable();
            return Err(format!("there is no prompt \"{prompt}\" ({})", suggest(prompt, known.into_iter())));
        }
        if let Some(slot) = slot.filter(|&slot| self.attributes.iter().all(|attribute| attribute.name != slot)) {
            let hint = suggest(slot, self.attributes.iter().map(|attribute| attribute.name.as_str()));
            return Err(format!("prompt \"{name}\": there is no slot \"{slot}\" ({hint})"));
        }
        if wordings.is_empty() {
            return Err(format!("prompt \"{name}\": expected at least one template"));
        }
        self.prompts.set(name, wordings).map_err(|error| format!("prompt \"{name}\": {error}"))?;
        // A misspelt variable should fail now, not in a call.
        let item = Item::new(slot.unwrap_or("slot"), "value");
        let trial = self.prompt_context(&Act::new(ActType::Select, [item.clone(), item]));
        for template in &self.prompts.wordings[name] {
            let rendered =
                self.prompts.templates.get_template(template).and_then(|template| template.render(trial.clone()));
            rendered.map_err(|error| {
                format!(
                    "prompt \"{name}\": {error}; a template knows entity, name, label, value, facts, choices and items"
                )
            })?;
        }
        Ok(())
    }

    /// The words for an act. `attempt` counts how often it has just been said, and picks the rephrasing.
    pub fn say(&self, act: &Act, manner: &Manner, attempt: u8) -> String {
        self.say_at(Stage::Settled, act, manner, attempt)
    }

    /// The same at some stage of a search.
    pub fn say_at(&self, stage: Stage, act: &Act, manner: &Manner, attempt: u8) -> String {
        let about = |item: &Item| Act::new(ActType::Confirm, [item.clone()]);
        let preface = match manner {
            Manner::Plain => String::new(),
            Manner::Verbatim(text) => return text.clone(),
            Manner::Missed(count) if act.kind == ActType::Repeat => {
                return self.render("repeat", act, count.saturating_sub(1));
            }
            Manner::Missed(count) => self.render("missed", act, count.saturating_sub(1)),
            Manner::Help => self.render("help", act, 0),
            Manner::Aside(name) => {
                self.answer_index(name).map(|index| self.answers[index].text.clone()).unwrap_or_default()
            }
            Manner::Disallowed(item) => self.render("disallowed", &about(item), 0),
            Manner::Rejected(slot) => self.render("rejected", &about(&Item::bare(slot.clone())), 0),
            Manner::CannotBook => self.render("cannot_book", act, 0),
            Manner::Accepted => self.render("accepted", act, 0),
            Manner::Cancelled => self.render("cancelled", act, 0),
            Manner::Restarted => self.render("restarted", act, 0),
        };
        let key = self.key_slot().map(|slot| &self.slots[slot].name);
        let prompt = match act.kind {
            ActType::Canthelp if act.items.last().and_then(|item| item.slot.as_ref()) == key => "exhausted",
            ActType::Hello if self.kind == Kind::Form => "hello_form",
            ActType::Reqmore if stage == Stage::Blank => "invite_first",
            ActType::Reqmore if stage == Stage::Searching => "invite",
            ActType::Request | ActType::Confreq if self.is_yes_or_no(act) => "request_yes_no",
            ActType::Confreq => "request",
            ActType::Reqmore if self.kind == Kind::Search && self.fields().next().is_some() => "offer_form",
            _ => act.kind.name(),
        };
        let in_passing = if act.kind == ActType::Confreq { self.render("confreq", act, 0) } else { String::new() };
        let mut text = self.render(prompt, act, attempt);
        for earlier in [in_passing, preface].iter().filter(|earlier| !earlier.is_empty()) {
            text = format!("{earlier} {text}");
        }
        text
    }

    /// Whether a request is for a slot that holds only yes or no, and has no wording of its own.
    fn is_yes_or_no(&self, request: &Act) -> bool {
        let Some(slot) = request.asked_slot().and_then(|slot| self.slot_index(slot)).map(|slot| &self.slots[slot])
        else {
            return false;
        };
        let is_flag = |values: &[Text]| values.len() <= 2 && values.iter().all(|value| truth(value).is_some());
        self.vocabulary(slot).is_some_and(|vocabulary| is_flag(vocabulary.spellings()))
            && !self.prompts.wordings.contains_key(&compact_str::format_compact!("request.{}", slot.name))
    }

    fn render(&self, prompt: &str, act: &Act, attempt: u8) -> String {
        let Prompts { templates, wordings, .. } = &self.prompts;
        let subject = act.asked_slot().or_else(|| act.items.last()?.slot.as_deref());
        let for_slot = subject.and_then(|slot| wordings.get(&compact_str::format_compact!("{prompt}.{slot}")));
        let rendered = for_slot.or_else(|| wordings.get(prompt)).and_then(|names| {
            let template = templates.get_template(&names[usize::from(attempt).min(names.len() - 1)]).ok()?;
            template.render(self.prompt_context(act)).ok()
        });
        rendered.unwrap_or_else(|| act.to_string())
    }

    fn prompt_context(&self, act: &Act) -> Value {
        let key = self.key_slot().map(|slot| &self.slots[slot].name);
        let names_entity = matches!(act.kind, ActType::Offer | ActType::Inform);
        let name = act.items.first().filter(|item| names_entity && item.slot.as_ref() == key);
        let items: Vec<Spoken<'_>> =
            act.items.iter().skip(usize::from(name.is_some())).map(|item| self.spoken(item)).collect();
        let facts: Vec<&str> =
            items.iter().filter(|spoken| spoken.item.stated().is_some()).map(|spoken| &*spoken.phrase).collect();
        let slot = act.asked_slot().and_then(|slot| self.slot_index(slot)).map(|slot| &self.slots[slot]);
        let choices = slot.and_then(|slot| self.vocabulary(slot)).map_or(&[][..], |vocabulary| vocabulary.spellings());
        context! {
            entity => self.entity.as_str(),
            name => name.and_then(|item| item.value.as_deref()).unwrap_or_default(),
            label => items.last().map_or("", |spoken| spoken.label),
            value => items.last().map_or("", |spoken| &spoken.value),
            facts => self.prompts.list(&facts),
            choices => choices.iter().take(3).map(Text::as_str).collect::<Vec<_>>().join(", "),
            items => items.iter().map(|spoken| context! {
                slot => spoken.item.slot.as_deref().unwrap_or_default(),
                label => spoken.label,
                value => spoken.value.as_str(),
                phrase => spoken.phrase.as_str(),
                negated => spoken.item.negated,
            }).collect::<Value>(),
        }
    }

    fn spoken<'a>(&'a self, item: &'a Item) -> Spoken<'a> {
        let words = &self.prompts.words;
        let slot = item.slot.as_deref().unwrap_or_default();
        let attribute = self.attribute_index(slot).map(|index| &self.attributes[index]);
        let label = attribute.map_or(slot, |attribute| &attribute.label);
        let written = item.value.as_deref().unwrap_or_default();
        let own_phrase = |value: &str| attribute?.phrases.iter().find(|(of, _)| of == value).map(|(_, phrase)| phrase);
        let pattern = match written {
            DONTCARE => &words.any,
            NOT_AVAILABLE => &words.unknown,
            _ => own_phrase(&fold(written)).or_else(|| own_phrase("")).unwrap_or(match truth(written) {
                Some(true) => &words.yes,
                Some(false) => &words.no,
                None if label.ends_with('s') && !label.ends_with("ss") && written.parse::<u8>().is_ok() => &words.count,
                None => &words.stated,
            }),
        };
        let value = self.spoken_value(slot, written);
        // The value goes in last, so that braces in it stay as they are.
        let phrase = pattern.replace("{label}", label).replace("{}", &value);
        Spoken { item, label, value, phrase }
    }

    /// Whether a value has been said in `spoken`, the folded beginning of a prompt.
    pub fn is_spoken_in(&self, slot: &str, value: &str, spoken: &str) -> bool {
        let item = Item::new(slot, value);
        let Spoken { value, phrase, .. } = self.spoken(&item);
        let has_words = |words: Text| {
            spoken.match_indices(words.as_str()).any(|(at, _)| {
                let beside = [spoken[..at].chars().next_back(), spoken[at + words.len()..].chars().next()];
                !beside.into_iter().flatten().any(char::is_alphanumeric)
            })
        };
        has_words(fold(&value)) || has_words(fold(&phrase))
    }

    /// A value as prompts say it: dates in words, digits one by one.
    fn spoken_value(&self, slot: &str, written: &str) -> String {
        let words = &self.prompts.words;
        let kind = self.slot_index(slot).and_then(|slot| self.slots[slot].field()).map(|field| field.kind);
        let spoken = match kind {
            _ if written == DONTCARE => None,
            Some(FieldType::Date) => written.parse::<Date>().ok().map(|date| {
                let weekday = &words.weekdays[date.weekday().to_monday_zero_offset() as usize];
                let month = &words.months[date.month() as usize - 1];
                date.strftime(&words.date.replace("{weekday}", weekday).replace("{month}", month)).to_string()
            }),
            Some(FieldType::Time) => {
                written.parse::<Time>().ok().map(|time| time.strftime(words.time.as_str()).to_string())
            }
            Some(FieldType::Digits) => Some(written.chars().map(String::from).collect::<Vec<_>>().join(" ")),
            _ => None,
        };
        spoken.unwrap_or_else(|| written.to_owned())
    }
}
