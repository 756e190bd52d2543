//! The words for each system act: built-in templates, which a domain may override.

use std::sync::{Arc, OnceLock};

use minijinja::{Value, context};
use serde::{Deserialize, Serialize};

use super::error::suggest;
use super::file::Wordings;
use super::phrasebook::{Phrasebook, Words};
use super::spoken::{Diction, Remembered, Sort, Spoken, Way, statements};
use super::templates::{KNOWN, Templates, Unsayable, VARIABLES, Wording};
use super::{Domain, FormStatus, Kind, Notice, Place};
use crate::act::{Act, ActType, Item, Text};

/// A caller cannot keep more than these in mind.
const MOST_TASKS_NAMED: usize = 5;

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
    /// A submitted form came back with this status, and with no slot to ask for again.
    Submitted(FormStatus),
    /// The offer of this name has left the catalog.
    Gone(Text),
    /// The caller made a wish that cannot be searched for: a value that its slot lacks, or words without a slot.
    Unmet(Item),
    /// After a sentence that is already worded, such as the back end's own.
    Told(String),
    /// The caller wants to change a form that has gone through.
    AlreadySent,
    /// A bot offers a task that the caller asked for earlier.
    GoingOn,
    /// What a form did with the caller's last turn.
    Notices(Vec<Notice>),
    /// The caller asked for time. The act still stands, and is not said again.
    Waiting,
    /// The task cannot be done, for the reason in this sentence.
    GaveUp(String),
    /// Help, while there is no person to ask for.
    HelpAlone,
}

impl Manner {
    /// After this sentence, if it has any words.
    pub fn told(sentence: String) -> Self {
        if sentence.is_empty() { Self::Plain } else { Self::Told(sentence) }
    }
}

/// How far a search has got, which decides what "anything else?" means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Blank,
    Searching,
    /// Something has been offered, or this is no search.
    Settled,
    /// Its form has gone through.
    Finished,
}

#[derive(Debug)]
pub struct Prompts {
    pub(super) templates: Templates,
    pub(super) words: Arc<Words>,
    pub(super) ways: Arc<[Way]>,
    /// By attribute.
    pub(super) dictions: OnceLock<Vec<Diction>>,
    remembered: Remembered,
}

impl Prompts {
    pub(super) fn new(Phrasebook { prompts, words, ways, .. }: &Phrasebook) -> Self {
        let templates = Templates::new(Arc::clone(prompts));
        Self {
            templates,
            words: Arc::clone(words),
            ways: Arc::clone(ways),
            dictions: OnceLock::new(),
            remembered: Remembered::default(),
        }
    }

    pub(super) fn has_own(&self) -> bool {
        !self.templates.own.wordings.is_empty()
    }

    fn is_reworded(&self, prompt: &str) -> bool {
        self.templates.own.wordings.contains_key(prompt)
    }

    pub(super) fn list(&self, phrases: &[String]) -> String {
        self.join(phrases, &self.words.and)
    }

    pub(super) fn join(&self, phrases: &[String], conjunction: &str) -> String {
        match phrases {
            [] => String::new(),
            [only] => only.clone(),
            [rest @ .., last] => format!("{} {conjunction} {last}", rest.join(", ")),
        }
    }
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
        self.prompts.remembered = Remembered::default();
        let (prompt, slot) = name.split_once('.').map_or((name, None), |(prompt, slot)| (prompt, Some(slot)));
        if !self.prompts.templates.built_in.wordings.contains_key(prompt) {
            let mut known: Vec<&str> = self.prompts.templates.built_in.wordings.keys().map(Text::as_str).collect();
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
        self.prompts.templates.add_own(name, wordings).map_err(|error| format!("prompt \"{name}\": {error}"))?;
        // A misspelt variable should fail now, not in a call.
        for wording in &self.prompts.templates.own.wordings[name] {
            self.check_can_work(wording, slot)
                .map_err(|error| format!("prompt \"{name}\": {error}; a template knows {}", VARIABLES.join(", ")))?;
        }
        Ok(())
    }

    /// The words for an act. `attempt` counts how often it has just been said, and picks the rephrasing.
    pub fn say(&self, act: &Act, manner: &Manner, attempt: u8) -> String {
        self.say_at(Stage::Settled, act, manner, attempt, &[])
    }

    /// A prompt that is about no act.
    pub fn say_prompt(&self, prompt: &str) -> String {
        self.render(prompt, &Act::bare(ActType::Null), 0)
    }

    /// A prompt that states these items.
    pub fn say_about(&self, prompt: &str, items: impl IntoIterator<Item = Item>) -> String {
        self.render(prompt, &Act::new(ActType::Confirm, items), 0)
    }

    /// Whether the domain has its own wording of a prompt.
    pub fn rewords(&self, prompt: &str) -> bool {
        self.prompts.is_reworded(prompt)
    }

    /// The values that a back end has for a slot, in place of one that it refused.
    pub fn say_choices(&self, slot: &str, values: &[Text]) -> String {
        let spoken = Vec::from_iter(values.iter().map(|value| self.spoken(&Item::new(slot, value.clone())).value));
        self.say_listed("choices", slot, Vec::new(), &spoken)
    }

    /// What is said before an act, for the manner in which it is said.
    pub fn preface(&self, manner: &Manner, act: &Act) -> String {
        let about = |item: &Item| Act::new(ActType::Confirm, [item.clone()]);
        match manner {
            Manner::Plain | Manner::GoingOn | Manner::Verbatim(_) => String::new(),
            Manner::Told(sentence) | Manner::GaveUp(sentence) => sentence.clone(),
            Manner::AlreadySent => self.say_prompt("already_sent"),
            Manner::Help | Manner::HelpAlone if self.kind == Kind::Bot => self.say_prompt("help_bot"),
            Manner::Missed(count) => self.render("missed", act, count.saturating_sub(1)),
            Manner::Help | Manner::HelpAlone => {
                let [usual, alone] = if self.identity.is_some() {
                    ["help_identity", "help_identity_alone"]
                } else {
                    ["help", "help_alone"]
                };
                let is_alone = *manner == Manner::HelpAlone && (self.rewords(alone) || !self.rewords(usual));
                self.render(if is_alone { alone } else { usual }, act, 0)
            }
            Manner::Aside(name) => {
                self.answer_index(name).map(|index| self.answers[index].text.clone()).unwrap_or_default()
            }
            Manner::Waiting => self.say_prompt("waiting"),
            Manner::Disallowed(limit) if limit.op.is_some() => self.render("inexact", &about(limit), 0),
            Manner::Disallowed(item) => self.render("disallowed", &about(item), 0),
            Manner::Rejected(slot) => self.render("rejected", &about(&Item::bare(slot.clone())), 0),
            Manner::Unmet(wish) => self.render("unmet", &about(wish), 0),
            Manner::Notices(notices) => notices.iter().map(|it| self.say_notice(it)).collect::<Vec<_>>().join(" "),
            Manner::CannotBook => self.render("cannot_book", act, 0),
            Manner::Accepted => self.render("accepted", act, 0),
            Manner::Submitted(status) => self.render(status.prompt(), act, 0),
            Manner::Gone(name) => self.render("gone", &about(&Item::unslotted(name.clone())), 0),
            Manner::Cancelled => self.render("cancelled", act, 0),
            Manner::Restarted => self.render("restarted", act, 0),
        }
    }

    /// The words for an act at some stage of a search, given the `facts` that have been looked up.
    pub fn say_at(&self, stage: Stage, act: &Act, manner: &Manner, attempt: u8, facts: &[(Text, Text)]) -> String {
        let preface = match manner {
            Manner::Verbatim(text) => return text.clone(),
            Manner::Missed(count) if act.kind == ActType::Repeat => {
                return self.render("repeat", act, count.saturating_sub(1));
            }
            _ => self.preface(manner, act),
        };
        if let Some(answer) = self.answer_checked_by(act) {
            return self.say_about("about", [Item::unslotted(self.answers[answer].label.clone())]);
        }
        let key = self.key_slot().map(|slot| &self.slots[slot].name);
        let is_bot = self.kind == Kind::Bot;
        let asked =
            act.asked_slot().filter(|_| act.kind != ActType::Confirm).map_or(Place::Alone, |slot| self.place_of(slot));
        let invited = if let Place::List { group } = asked { Some(&self.groups[group]) } else { None };
        let prompt = match act.kind {
            _ if invited.is_some_and(|group| group.optional) => "add",
            _ if invited.is_some() => "another",
            ActType::Hello if is_bot && !self.prompts.is_reworded("hello") => "hello_bot",
            ActType::Request if is_bot => "request_task",
            ActType::Confirm if is_bot && *manner == Manner::GoingOn => "go_on",
            ActType::Confirm if is_bot => "confirm_task",
            ActType::Select if is_bot => "select_task",
            ActType::Inform if key.is_none() || act.items.first().and_then(|item| item.slot.as_ref()) != key => {
                "details"
            }
            ActType::Reqmore if stage == Stage::Finished => "reqmore",
            ActType::Canthelp if act.items.last().is_some_and(|item| item.negated && item.slot.as_ref() == key) => {
                "exhausted"
            }
            ActType::Hello if self.prompts.is_reworded("hello") && !self.prompts.is_reworded("hello_form") => "hello",
            ActType::Hello if self.kind == Kind::Form => "hello_form",
            ActType::Hello if self.kind == Kind::Identity => "hello_identity",
            ActType::Request if self.kind == Kind::Identity => self.request_of_detail(act),
            // Saying it again would not help.
            ActType::Repeat if matches!(manner, Manner::Unmet(_)) => "invite",
            ActType::Reqmore if stage == Stage::Blank => "invite_first",
            ActType::Reqmore if stage == Stage::Searching => "invite",
            ActType::Request | ActType::Confreq if self.is_yes_or_no(act) => "request_yes_no",
            ActType::Confreq => "request",
            ActType::Reqmore if self.kind == Kind::Search && self.fields().next().is_some() => "offer_form",
            _ => act.kind.name(),
        };
        let in_passing = if act.kind == ActType::Confreq { self.render("confreq", act, 0) } else { String::new() };
        let mut text = self.render_knowing(prompt, subject(act), act, attempt, facts);
        let which_entry = match asked {
            Place::Entry { group, number: number @ 2.., .. } => {
                let entry = Item::new(self.groups[group].name.clone(), number.to_string());
                self.render("which_entry", &Act::new(ActType::Confirm, [entry]), 0)
            }
            _ => String::new(),
        };
        for earlier in [which_entry, in_passing, preface].iter().filter(|earlier| !earlier.is_empty()) {
            text = format!("{earlier} {text}");
        }
        text
    }

    /// An identity's prompt for a request. A domain's own `request` comes first.
    fn request_of_detail(&self, request: &Act) -> &'static str {
        let slot = request.asked_slot().unwrap_or_default();
        match self.slot_index(slot).and_then(|slot| self.slots[slot].field()) {
            _ if self.prompts.is_reworded("request") || self.prompts.is_reworded(&format!("request.{slot}")) => {
                "request"
            }
            Some(field) if field.kind == super::FieldType::Name => "request_name",
            _ => "request_detail",
        }
    }

    fn say_notice(&self, notice: &Notice) -> String {
        let (prompt, items) = match notice {
            Notice::Unneeded { slot, because } => ("unneeded", vec![because.clone(), Item::bare(slot.clone())]),
            Notice::Removed(group) => ("removed", vec![Item::bare(group.clone())]),
            Notice::Full(name) => {
                let max = self.groups.iter().find(|group| group.name == name).map_or(0, |group| group.max);
                ("full", vec![Item::new(name.clone(), max.to_string())])
            }
        };
        self.render(prompt, &Act::new(ActType::Confirm, items), 0)
    }

    /// What is said after an offer that does not meet these wishes.
    pub fn say_shortfall(&self, wishes: Vec<Item>) -> String {
        self.render("shortfall", &Act::new(ActType::Confirm, wishes), 0)
    }

    /// Whether a request is for a slot that holds only yes or no, and has no wording of its own.
    fn is_yes_or_no(&self, request: &Act) -> bool {
        let Some(slot) = request.asked_slot().and_then(|slot| self.slot_index(slot)).map(|slot| &self.slots[slot])
        else {
            return false;
        };
        self.diction(&slot.name, Some(slot.attribute)).sort == Sort::YesNo
            && !self.prompts.is_reworded(&compact_str::format_compact!("request.{}", self.unnumbered(&slot.name)))
    }

    pub(super) fn render(&self, prompt: &str, act: &Act, attempt: u8) -> String {
        self.render_knowing(prompt, subject(act), act, attempt, &[])
    }

    /// The first that can be said of the domain's wording for the slot, its wording for all, and the built-in one.
    pub(super) fn render_knowing(
        &self,
        prompt: &str,
        subject: Option<&str>,
        act: &Act,
        attempt: u8,
        facts: &[(Text, Text)],
    ) -> String {
        let (own, built_in) = (&self.prompts.templates.own.wordings, &self.prompts.templates.built_in.wordings);
        let subject = subject.map(|slot| self.unnumbered(slot));
        let for_slot = subject.and_then(|slot| own.get(&compact_str::format_compact!("{prompt}.{slot}")));
        for wording in [for_slot, own.get(prompt)].into_iter().filter_map(|all| rephrasing(all?, attempt)) {
            match self.fill_own(prompt, wording, act, facts) {
                Ok(text) => return text,
                // A wording for one value at a time is not at fault when several are read back.
                Err(Unsayable::LeavesOut(_)) if act.kind == ActType::Confirm && act.items.len() > 1 => {}
                Err(why) => wording.log(&self.name, &why),
            }
        }
        let wording = built_in.get(prompt).and_then(|all| rephrasing(all, attempt));
        wording.and_then(|wording| self.fill(wording, act, facts).ok()).unwrap_or_else(|| act.to_string())
    }

    /// Fills a wording of the domain's. One that reads a form's values back must say them all.
    pub(super) fn fill_own(
        &self,
        prompt: &str,
        wording: &Wording,
        act: &Act,
        facts: &[(Text, Text)],
    ) -> Result<String, Unsayable> {
        let text = self.fill(wording, act, facts)?;
        let reads_back =
            matches!(prompt, "confirm" | "confreq" | "select") && act.stated().any(|(slot, _)| self.is_field(slot));
        match reads_back.then(|| self.left_out_of(&text, act)).flatten() {
            Some(slot) => Err(Unsayable::LeavesOut(slot.clone())),
            None => Ok(text),
        }
    }

    pub(super) fn fill(&self, wording: &Wording, act: &Act, facts: &[(Text, Text)]) -> Result<String, Unsayable> {
        // Only what the catalog holds is remembered. A caller's own details must not outlast their call.
        let is_public = |item: &Item| {
            let column = item.slot.as_deref().and_then(|slot| self.attribute_index(slot));
            let column = column.filter(|&it| it < self.catalog.width() && !self.attributes[it].sensitive);
            item.value.is_none() || column.is_some() && !self.is_lookup()
        };
        let word = || self.word(wording, act, facts);
        match !wording.variables.contains(&KNOWN) && act.items.iter().all(is_public) {
            true => self.prompts.remembered.get_or_word(act, &wording.name, word),
            false => word(),
        }
    }

    fn word(&self, wording: &Wording, act: &Act, facts: &[(Text, Text)]) -> Result<String, Unsayable> {
        let key = self.key_slot().map(|slot| &self.slots[slot].name);
        let names_entity = matches!(act.kind, ActType::Offer | ActType::Inform);
        let name = act.items.first().filter(|item| names_entity && item.slot.as_ref() == key);
        let statements = statements(act);
        let statements = &statements[usize::from(name.is_some())..];
        let items = || statements.iter().map(|items| self.spoken_together(items));
        let is_fact = |items: &&&[Item]| match items[0].negated {
            true => items[0].slot.as_ref() != key,
            false => items[0].slot.is_some() && items[0].value.is_some(),
        };
        let stated = || Vec::from_iter(statements.iter().filter(is_fact).map(|items| self.spoken_together(items)));
        let are_wishes = || {
            let mut facts = statements.iter().filter(is_fact).peekable();
            facts.peek().is_some() && facts.all(|items| self.is_wish(&items[0]))
        };
        let describe = |Spoken { item, label, value, phrase, .. }| {
            context! { slot => item.slot.as_deref().unwrap_or_default(), label, value, phrase, negated => item.negated }
        };
        let value = |variable| match variable {
            KNOWN => self.known_variable(facts),
            "entity" => Value::from(self.entity.as_str()),
            "name" => name.and_then(|item| item.value.as_deref()).unwrap_or_default().into(),
            "label" => items().next_back().map_or("", |spoken| spoken.label).into(),
            "value" => items().next_back().map(|spoken| spoken.value).unwrap_or_default().into(),
            "facts" if name.is_some() => self.facts_of_row(&stated()).into(),
            "facts" => self.clauses(&self.phrases(stated()), &self.prompts.words.and).into(),
            "description" => self.description(&stated()).into(),
            "sought" => self.sought(&stated()).into(),
            "wish" if are_wishes() => self.with_article(&self.sought(&stated())).into(),
            "options" if are_wishes() => {
                Value::from_iter(stated().chunks(1).map(|wish| self.with_article(&self.sought(wish))))
            }
            "wish" | "options" => "".into(),
            "question" => self.question(subject(act).unwrap_or_default()).into(),
            "choices" if self.kind == Kind::Bot => {
                let labels = self.tasks.iter().filter(|task| task.is_offered).map(|task| task.label.to_string());
                self.prompts.join(&Vec::from_iter(labels.take(MOST_TASKS_NAMED)), &self.prompts.words.either).into()
            }
            "choices" => {
                // The keys of a lookup are other people's.
                let is_public = |&slot: &usize| !self.is_lookup() || Some(slot) != self.key_slot();
                let slot = act.asked_slot().and_then(|slot| self.slot_index(slot)).filter(is_public);
                let values =
                    slot.and_then(|slot| self.vocabulary(&self.slots[slot])).map_or(&[][..], |it| it.spellings());
                let said = values.iter().take(3).map(|it| self.spoken_value(act.asked_slot().unwrap_or_default(), it));
                self.prompts.join(&Vec::from_iter(said), &self.prompts.words.either).into()
            }
            _ => items().map(describe).collect(),
        };
        let context = Value::from_pairs(wording.variables.iter().map(|&variable| (variable, value(variable))));
        self.prompts.templates.render(wording, context)
    }
}

/// The slot whose own wording an act is said in.
fn subject(act: &Act) -> Option<&str> {
    act.asked_slot().or_else(|| act.items.last()?.slot.as_deref())
}

fn rephrasing(wordings: &[Wording], attempt: u8) -> Option<&Wording> {
    wordings.get(usize::from(attempt)).or(wordings.last())
}
