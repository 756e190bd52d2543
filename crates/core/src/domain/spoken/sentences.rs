//! Several statements as one sentence: "it is a cheap restaurant in the north, and plays jazz".

use super::Spoken;
use crate::act::{DONTCARE, Item, Text};
use crate::domain::phrasebook::Words;
use crate::domain::{Domain, NOT_AVAILABLE};

/// What a statement can be within a noun phrase.
pub enum Part {
    /// With its place among such words.
    Before(usize, String),
    Noun,
    After(String),
}

/// What follows `word` and a space at the start of `text`.
fn after_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.strip_prefix(word)?.strip_prefix(' ')
}

fn is_unknown(fact: &Spoken<'_>) -> bool {
    fact.item.value.as_deref() == Some(NOT_AVAILABLE)
}

impl Words {
    /// The indefinite article that goes before some words.
    pub fn article(&self, words: &str) -> &str {
        let begins = |start: &str| words.get(..start.len()).is_some_and(|first| first.eq_ignore_ascii_case(start));
        let fits = |starts: &[_]| starts.is_empty() || starts.iter().any(|start: &Text| begins(start));
        let mut articles = self.articles.iter().filter_map(|entry| entry.split_first());
        articles.find(|(_, starts)| fits(starts)).map_or("", |(article, _)| article)
    }

    /// A clause's subject, if a run of clauses can share it, and the rest.
    pub fn split_subject<'a>(&self, clause: &'a str) -> (Option<usize>, &'a str) {
        let mut subjects = self.subjects.iter().enumerate();
        subjects.find_map(|(at, subject)| Some((Some(at), after_word(clause, subject)?))).unwrap_or((None, clause))
    }

    /// The same for the word that leads what follows a noun.
    pub fn split_lead<'a>(&self, words: &'a str) -> (Option<usize>, &'a str) {
        let mut leads = self.links.iter().chain(&self.relatives).enumerate();
        leads.find_map(|(at, lead)| Some((Some(at), after_word(words, lead)?))).unwrap_or((None, words))
    }

    pub fn part(&self, spoken: &Spoken<'_>) -> Part {
        match (&spoken.before, &spoken.after) {
            (Some((rank, before)), _) => Part::Before(*rank, before.clone()),
            (_, Some(after)) => Part::After(after.clone()),
            _ if self.nouns.iter().any(|start| after_word(&spoken.phrase, start) == Some(&spoken.value)) => Part::Noun,
            _ => Part::After(self.modifier(&spoken.phrase)),
        }
    }

    fn modifier(&self, clause: &str) -> String {
        let rewritten = |[old, new]: &[Text; 2]| Some(format!("{new}{}", clause.strip_prefix(old.as_str())?));
        self.modifiers.iter().find_map(rewritten).unwrap_or_else(|| clause.to_owned())
    }
}

/// A noun phrase in the making.
#[derive(Default)]
struct NounPhrase {
    before: Vec<(usize, String)>,
    noun: Option<String>,
    after: Vec<String>,
}

impl Domain {
    /// Neighbours with one subject say it once: "it has a garden and is cheap".
    pub(in crate::domain) fn clauses(&self, clauses: &[String], conjunction: &str) -> String {
        let words = &self.prompts.words;
        let subject = |clause: &String| words.split_subject(clause).0;
        let run = |run: &[String]| {
            let rest = run[1..].iter().map(|clause| words.split_subject(clause).1.to_owned());
            self.prompts.join(&Vec::from_iter([run[0].clone()].into_iter().chain(rest)), conjunction)
        };
        let runs = Vec::from_iter(clauses.chunk_by(|a, b| subject(a).is_some() && subject(a) == subject(b)).map(run));
        match runs.split_last() {
            Some((last, rest)) if !rest.is_empty() && runs.len() < clauses.len() => {
                format!("{}, {conjunction} {last}", rest.join(", "))
            }
            _ => self.prompts.join(&runs, conjunction),
        }
    }

    /// Whether an item is something that can be wanted of a row.
    pub(in crate::domain) fn is_wish(&self, item: &Item) -> bool {
        let column = item.slot.as_deref().and_then(|slot| self.attribute_index(slot));
        column.is_some_and(|column| column < self.catalog.width())
            && item.value.as_deref().is_some_and(|value| !matches!(value, DONTCARE | NOT_AVAILABLE))
    }

    /// What has all of these wishes, without an article: "cheap flat with two bedrooms that is not in the centre".
    pub(in crate::domain) fn sought(&self, wishes: &[Spoken<'_>]) -> String {
        let words = &self.prompts.words;
        let mut phrase = NounPhrase::default();
        for wish in wishes.iter().filter(|wish| wish.item.value.as_deref() != Some(DONTCARE)) {
            match words.part(wish) {
                Part::Before(rank, word) => phrase.before.push((rank, word)),
                Part::Noun if phrase.noun.is_none() => phrase.noun = Some(wish.value.clone()),
                Part::Noun => phrase.after.push(words.modifier(&wish.phrase)),
                Part::After(after) => phrase.after.push(after),
            }
        }
        self.noun_phrase(phrase)
    }

    pub(in crate::domain) fn with_article(&self, words: &str) -> String {
        [self.prompts.words.article(words), words].join(" ").trim().to_owned()
    }

    /// A row's facts as one sentence, which begins by saying what the row is if they tell that.
    pub(in crate::domain) fn description(&self, facts: &[Spoken<'_>]) -> String {
        let words = &self.prompts.words;
        let mut phrase = NounPhrase::default();
        let mut clauses = Vec::new();
        let is_attached = |after: &str| words.split_lead(after).0.is_none_or(|lead| lead < words.links.len());
        for fact in facts {
            match words.part(fact) {
                _ if is_unknown(fact) => {}
                Part::Before(rank, word) => phrase.before.push((rank, word)),
                Part::Noun if phrase.noun.is_none() => phrase.noun = Some(fact.value.clone()),
                Part::After(after) if is_attached(&after) => phrase.after.push(after),
                _ => clauses.push(fact.phrase.clone()),
            }
        }
        if phrase.noun.is_none() && phrase.before.is_empty() {
            return self.facts_of_row(facts);
        }
        // The builder's "they are a" is kept.
        let named = facts.iter().find(|fact| matches!(words.part(fact), Part::Noun));
        let is_own = |start: &&Text| named.is_none_or(|fact| after_word(&fact.phrase, start).is_some());
        let start = words.nouns.iter().find(is_own).and_then(|start| start.rsplit_once(' ')).unwrap_or_default().0;
        clauses.insert(0, format!("{start} {}", self.with_article(&self.noun_phrase(phrase))));
        self.about_one_row(clauses, facts)
    }

    /// The same in clauses alone.
    pub(in crate::domain) fn facts_of_row(&self, facts: &[Spoken<'_>]) -> String {
        let known = facts.iter().filter(|fact| !is_unknown(fact));
        self.about_one_row(known.map(|fact| fact.phrase.clone()).collect(), facts)
    }

    /// Clauses that share a subject are put together. What is not known of `facts` comes last.
    fn about_one_row(&self, mut known: Vec<String>, facts: &[Spoken<'_>]) -> String {
        let words = &self.prompts.words;
        known.sort_by_key(|clause| words.split_subject(clause).0.unwrap_or(usize::MAX));
        let known = self.clauses(&known, &words.and);
        let unknown = facts.iter().filter(|fact| is_unknown(fact)).map(|fact| fact.phrase.clone());
        match self.prompts.list(&Vec::from_iter(unknown)) {
            unknown if known.is_empty() => unknown,
            unknown if unknown.is_empty() => known,
            unknown => format!("{known}, {} {unknown}", words.but),
        }
    }

    fn noun_phrase(&self, NounPhrase { mut before, noun, mut after }: NounPhrase) -> String {
        let words = &self.prompts.words;
        let lead = |after: &String| words.split_lead(after).0;
        after.sort_by_key(lead);
        let run = |run: &[String]| {
            let rest = run[1..].iter().map(|after| words.split_lead(after).1.to_owned());
            self.prompts.list(&Vec::from_iter([run[0].clone()].into_iter().chain(rest)))
        };
        let after = Vec::from_iter(after.chunk_by(|a, b| lead(a).is_some() && lead(a) == lead(b)).map(run));
        // "Cheap Thai", never "Thai cheap".
        before.sort_by_key(|(rank, _)| *rank);
        let noun = noun.unwrap_or_else(|| words.unnamed.replace("{entity}", &self.entity));
        let parts = before.into_iter().map(|(_, word)| word).chain([noun, after.join(&words.beside)]);
        Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" ")
    }
}
