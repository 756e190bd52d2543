//! A domain's own examples, checked against what the domain holds.

use serde::Deserialize;

use super::jsonl;
use crate::act::{Act, ActType, DONTCARE, Item, parse_acts};
use crate::domain::{Browse, Domain, DomainError};

pub const EXAMPLES_FILE: &str = "examples.jsonl";
const SHAPE: &str = r#"{"text": "something spicy", "act": "inform(food=thai)"}"#;

/// A sentence and what it means. With no acts, or `null()`, it means nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Example {
    pub text: String,
    pub acts: Vec<Act>,
    /// Its success so far, from 0 to 1; 0.5 when it is newly taught.
    pub weight: f32,
}

#[derive(Deserialize)]
struct Line {
    text: String,
    act: String,
}

impl Example {
    /// The examples in the text of a `.jsonl` file.
    pub fn read_all(domain: &Domain, file: &str, text: &str) -> Result<Vec<Self>, DomainError> {
        jsonl::read(file, text, SHAPE, |Line { text, act }| {
            let acts = parse_acts(&act).map_err(|error| format!("act: {error}"))?;
            Self { text, acts, weight: 1.0 }.checked(domain)
        })
    }

    /// Those in the domain's folder, and the wordings of its side questions.
    pub(super) fn of_domain(domain: &Domain) -> Result<Vec<Self>, DomainError> {
        let text = domain.folder.read_if_present(EXAMPLES_FILE)?.unwrap_or_default();
        let mut examples = Self::read_all(domain, &domain.folder.path_of(EXAMPLES_FILE), &text)?;
        for answer in &domain.answers {
            let acts = vec![Act::request(answer.name.clone())];
            let example = |question: &String| Self { text: question.clone(), acts: acts.clone(), weight: 1.0 };
            examples.extend(answer.questions.iter().map(example));
        }
        Ok(examples)
    }

    /// The sentences and the label of each task that a bot offers.
    pub(super) fn of_tasks(domain: &Domain) -> impl Iterator<Item = Self> {
        domain.tasks.iter().filter(|task| task.is_offered).flat_map(|task| {
            let acts = vec![Act::start(task.name.clone())];
            let texts = task.sentences.iter().cloned().chain([task.label.to_string()]);
            texts.map(move |text| Self { text, acts: acts.clone(), weight: 1.0 })
        })
    }

    /// With its slots and values spelt as the domain spells them, or else what the domain lacks.
    pub fn checked(mut self, domain: &Domain) -> Result<Self, String> {
        if !self.text.contains(char::is_alphanumeric) {
            return Err("text: expected a sentence".into());
        }
        for act in &mut self.acts {
            if let ActType::Other(name) = &act.kind {
                return Err(format!("act: \"{name}\" is not an act type; expected one such as inform or request"));
            }
            if Browse::is_meant_by(act) {
                Browse::of(domain, act).ok_or_else(|| format!("act: this domain cannot do {act}"))?;
                continue;
            }
            act.items.iter_mut().try_for_each(|item| respell(item, domain)).map_err(|why| format!("act: {why}"))?;
        }
        Ok(self)
    }
}

fn respell(item: &mut Item, domain: &Domain) -> Result<(), String> {
    let Some(name) = &mut item.slot else { return Ok(()) };
    let attribute = domain.attribute_index(name).map(|index| &domain.attributes[index].name);
    let Some(known) = attribute.or_else(|| domain.answer_index(name).map(|index| &domain.answers[index].name)) else {
        let names: Vec<&str> = domain.attributes.iter().map(|attribute| attribute.name.as_str()).collect();
        return Err(format!("there is no slot \"{name}\"; expected one of: {}", names.join(", ")));
    };
    name.clone_from(known);
    if let Some(value) = item.value.as_mut().filter(|value| *value != DONTCARE) {
        let canonical = domain.slot_index(name).and_then(|slot| domain.canonical(&domain.slots[slot], value));
        *value =
            canonical.ok_or_else(|| format!("\"{value}\" is not a value that a caller can give for \"{name}\""))?;
    }
    Ok(())
}
