//! What is built in for each language: everyday words, what columns are called, and examples.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use super::choosing::ChoiceWords;
use super::compose::ALONE;
use super::control;
use super::engine::Engine;
use super::form::Cues;
use super::mention::Role;
use super::template::Template;
use super::term::Term;
use super::wishes::WishWords;
use super::words::{Familiarity, Splitter, Word};
use crate::act::parse_acts;
use crate::domain::{DomainError, Language};

/// What callers call any of some columns.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    pub names: Vec<String>,
    pub called: Vec<String>,
    /// Ways to say that any value will do.
    pub any: Option<super::form::Phrases>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WordsFile {
    fillers: String,
    grammar: String,
    negators: String,
    common: String,
    articles: Vec<String>,
    synonyms: Vec<Vec<String>>,
    columns: Vec<Column>,
    wishes: WishWords,
    choices: ChoiceWords,
    picks: super::picking::PickWords,
    tasks: super::tasks::TaskCues,
}

pub struct Pack {
    pub splitter: Splitter,
    /// What a name may begin with, or go without.
    pub articles: Vec<String>,
    /// Groups of words for the same value.
    pub synonyms: Vec<Vec<String>>,
    pub columns: Vec<Column>,
    /// Words that reverse the phrase after them, where no example says what they do.
    pub negators: Vec<Term>,
    /// The first of them.
    pub negator: Option<Word>,
    pub cues: Cues,
    pub sounds: super::dictation::Sounds,
    pub wishes: WishWords,
    pub choices: ChoiceWords,
    pub picks: super::picking::PickWords,
    pub browsing: super::browsing::BrowseWords,
    pub tasks: super::tasks::TaskCues,
    /// The words that alone cancel or restart a call.
    pub drastic_words: Vec<Word>,
    /// The built-in examples, by their words rather than their stems: "cancellation" is no "cancel".
    pub examples: Engine<Template>,
}

const EXAMPLES_FILE: &str = "examples.toml";

impl Pack {
    /// Read once, and shared by the domains in that language.
    pub fn of(language: &Language) -> Result<Arc<Self>, DomainError> {
        language.indexes(|| Self::load(language))
    }

    pub fn synonyms_of(&self, word: &str) -> &[String] {
        self.synonyms.iter().find(|group| group.iter().any(|known| known == word)).map_or(&[], Vec::as_slice)
    }

    fn load(language: &Language) -> Result<Self, DomainError> {
        let WordsFile {
            fillers,
            grammar,
            negators,
            common,
            articles,
            synonyms,
            columns,
            wishes,
            choices,
            picks,
            tasks,
        } = language.read("words.toml")?;
        let sentences: BTreeMap<String, Vec<String>> = language.read(EXAMPLES_FILE)?;
        let mut splitter = Splitter::new(language);
        if !splitter.reads_numbers() {
            let message = "[numbers]: expected a table of words, or a reader that text2num has";
            return Err(DomainError::in_file(language.path_of("language.toml"), message));
        }
        fillers.split_whitespace().for_each(|word| splitter.learn(word, Familiarity::Filler));
        grammar.split_whitespace().for_each(|word| splitter.learn(word, Familiarity::Grammar));
        common.split_whitespace().for_each(|word| splitter.learn(word, Familiarity::Common));

        splitter.learn(&negators, Familiarity::Common);
        let negator = splitter.split(&negators).into_iter().next();
        let negators = splitter.pieces(&negators).map(|(_, word)| Term::of(&word)).collect();

        let mut associations = Vec::new();
        for (acts, sentences) in &sentences {
            let acts =
                parse_acts(acts).map_err(|error| DomainError::in_file(language.path_of(EXAMPLES_FILE), error))?;
            for terms in sentences.iter().flat_map(|sentence| expand(&mut splitter, sentence)) {
                let template = Template::free(acts.clone(), terms.iter().copied().filter_map(Role::of_term).collect());
                associations.push((terms, template, 1.0));
            }
        }
        let mut pack = Self {
            splitter,
            articles,
            synonyms,
            columns,
            negators,
            negator,
            cues: language.read("forms.toml")?,
            sounds: language.read("dictation.toml")?,
            wishes,
            choices,
            picks,
            tasks,
            browsing: language.read("browsing.toml")?,
            drastic_words: Vec::new(),
            examples: Engine::new(associations),
        };
        let words = sentences.values().flatten().flat_map(|sentence| pack.splitter.split(sentence));
        pack.drastic_words =
            words.filter(|word| control::act_of(&pack, word).is_some_and(control::is_drastic)).collect();
        Ok(pack)
    }
}

/// Every sentence that a built-in example stands for: `a/b` is either word, and `a?` may be left out.
fn expand(splitter: &mut Splitter, example: &str) -> Vec<Vec<Term>> {
    let mut sentences = vec![Vec::new()];
    for part in example.split_whitespace() {
        let mut choices: Vec<Vec<Term>> = if part.ends_with('?') { vec![Vec::new()] } else { Vec::new() };
        for choice in part.trim_end_matches('?').split('/') {
            match Role::placeheld_by(choice) {
                [] if choice == ALONE => choices.push(vec![Term::of(ALONE)]),
                [] => {
                    splitter.learn(choice, Familiarity::Common);
                    let words = splitter.split(choice).into_iter().filter(|word| !word.is_filler());
                    choices.push(words.map(|word| Term::of(&word.text)).collect());
                }
                roles => choices.extend(roles.iter().map(|role| vec![role.term()])),
            }
        }
        sentences = sentences.iter().flat_map(|start| choices.iter().map(|end| [&start[..], end].concat())).collect();
    }
    sentences
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_built_in_example_has_two_meanings() {
        for language in Language::bundled_names().map(|name| Language::bundled(name).unwrap()) {
            let pack = Pack::of(&language).unwrap();
            let examples: BTreeMap<String, Vec<String>> = language.read(EXAMPLES_FILE).unwrap();
            let text = &Vec::from_iter(examples.values().flatten().cloned()).join(" ");
            let mut splitter = Splitter::new(&language);
            for word in pack.splitter.pieces(text).flat_map(|(_, word)| pack.splitter.split(&word)) {
                splitter.learn(&word.text, word.familiarity);
            }

            let mut unclear: Vec<&String> = examples.values().flatten().collect();
            unclear.retain(|example| expand(&mut splitter, example).iter().any(|t| pack.examples.exact(t).len() != 1));
            assert_eq!(unclear, [""; 0]);
        }
    }
}
