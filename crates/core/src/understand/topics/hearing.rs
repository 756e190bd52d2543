//! Weighs a sentence's topics against what its phrases and values say, sentence by sentence in a long turn.

use std::sync::Arc;

use super::{Evidence, Topics, wording};
use crate::act::{Act, ActType};
use crate::domain::{Domain, FieldType, TASK};
use crate::understand::lexicon::Sense;
use crate::understand::library::is_side_question;
use crate::understand::meaning::{Meaning, ranked, scaled};
use crate::understand::words::{Familiarity, Word, written};
use crate::understand::{Context, Example, Understander};

/// A reading by phrases must account for nearly all of a sentence to outweigh a likely topic.
const CLAIM_POWER: i32 = 4;
/// Any words at all can be free text, so a topic needs this much to take them from such a slot.
const OPEN_VALUE_CLAIM: f32 = 0.9;
/// One sentence of several has less to go by than the whole turn, and is believed from this probability on.
const SURE_PART: f32 = 0.75;
/// A sentence may be this many times as likely to have a topic as it is without its values.
const FRAME_DOUBT: f32 = 1.5;
/// The least success with which a taught example still counts.
const TRUSTED: f32 = 0.3;
/// Only this many of a turn's sentences are classified by themselves.
const MOST_PARTS: usize = 4;

fn lead(meanings: &[Meaning]) -> f32 {
    meanings.first().map_or(0.0, |best| best.weight)
}

fn has_values(meaning: &Meaning) -> bool {
    meaning.acts.iter().any(|act| act.items.iter().any(|item| item.value.is_some()))
}

impl Understander {
    /// Whether an example's meaning is in its whole sentence, and not in values that could be swapped for others.
    pub(in crate::understand) fn is_whole(&self, domain: &Domain, example: &Example) -> bool {
        let names_task = example.acts.iter().any(|act| act.kind == ActType::Start);
        names_task
            || is_side_question(&example.acts, domain)
            || self.count_values(&example.text) == 0 && example.acts.len() == 1
    }

    /// Fits the classifier to the domain's examples, and to those of the `taught` ones that have not proved wrong.
    pub(in crate::understand) fn with_classifier(self, domain: &Domain, taught: &[Example]) -> Self {
        let taught = taught.iter().filter(|example| example.weight >= TRUSTED && self.is_whole(domain, example));
        let examples =
            self.whole_examples.iter().chain(taught).map(|example| (example.text.as_str(), &example.acts[..]));
        let examples = Vec::from_iter(examples);
        let is_of_use = examples.iter().any(|(_, acts)| !acts.iter().all(|act| act.kind == ActType::Hello));
        let topics = is_of_use
            .then(|| Topics::fit(examples.into_iter(), &self.pack.splitter, domain.encoder.as_ref()))
            .flatten();
        Self { topics: topics.map(Arc::new), ..self }
    }
    /// The classifier, with what it makes of a sentence before calibration.
    pub fn topic_evidence(&self, sentence: &str) -> Option<(&Topics, Evidence)> {
        let words = self.pack.splitter.split(sentence);
        let topics = self.topics.as_deref()?;
        Some((topics, topics.evidence_from(sentence, &wording::features(&words), words.len())))
    }

    /// How likely a sentence is to ask for each of a bot's tasks, by index.
    pub fn task_odds(&self, domain: &Domain, sentence: &str) -> Vec<(usize, f32)> {
        let meanings =
            self.topics.iter().flat_map(|topics| topics.classify(sentence, &self.pack.splitter.split(sentence)));
        meanings.filter_map(|it| Some((domain.task_index(it.acts.first()?.value_of(TASK)?)?, it.weight))).collect()
    }

    /// Tasks compete with the other topics, but it is for the bot to weigh them. Nor does a mere likeness confirm or end anything.
    fn topics_of(&self, topics: &Topics, sentence: &str, words: &[Word]) -> Vec<Meaning> {
        let mut meanings = topics.classify(written(sentence, words), words);
        use ActType::{Affirm, Bye, Cancel, Hello, Null, Restart, Start, Submit};
        let is_silent = |act: &Act| matches!(act.kind, Start | Hello | Null | Affirm | Bye | Cancel | Restart | Submit);
        meanings.retain(|meaning| !meaning.acts.iter().all(is_silent));
        // "A large pepperoni" has most of the words of "how much is a large pepperoni", and none of the question.
        if let Some(frame) = (!meanings.is_empty()).then(|| self.without_values(words)).flatten() {
            let text = Vec::from_iter(frame.iter().map(|word| &sentence[word.span.clone()])).join(" ");
            let by_frame = topics.classify(&text, &frame);
            for meaning in &mut meanings {
                let support = by_frame.iter().find(|it| it.acts == meaning.acts).map_or(0.0, |it| it.weight);
                meaning.weight = meaning.weight.min(FRAME_DOUBT * support);
            }
            meanings = ranked(meanings.into_iter().filter(|meaning| meaning.weight > 0.0));
        }
        meanings
    }

    /// Nothing if the words name none of the domain's values.
    fn without_values(&self, words: &[Word]) -> Option<Vec<Word>> {
        let mut values = self.lexicon.matches(words);
        values.retain(|found| found.senses.iter().any(|sense| matches!(sense, Sense::Value { needs_cue: false, .. })));
        let others = words.iter().enumerate().filter(|(at, _)| values.iter().all(|found| !found.words.contains(at)));
        (!values.is_empty()).then(|| others.map(|(_, word)| word.clone()).collect())
    }

    /// The sentences of a turn, and the questions that are added to one after a pause or an "and".
    fn parts<'a>(&self, sentence: &str, words: &'a [Word]) -> Vec<&'a [Word]> {
        let questions = &self.pack.cues.questions;
        let begins_part = |at: usize| {
            let gap = &sentence[words[at - 1].span.end..words[at].span.start];
            let is_joined = words[at].after_pause || self.pack.cues.values.and.holds(&words[at - 1]);
            gap.contains(['.', '?', '!', ';']) && gap.contains(char::is_whitespace)
                || is_joined && questions.holds(&words[at])
        };
        let starts = Vec::from_iter((0..=words.len()).filter(|&at| at == 0 || at == words.len() || begins_part(at)));
        starts.array_windows().map(|&[start, end]| &words[start..end]).collect()
    }

    /// The weight that a topic must have to be preferred to the reading by phrases.
    fn claim(&self, domain: &Domain, by_phrases: &[Meaning], words: &[Word]) -> f32 {
        let Some(best) = by_phrases.first() else { return 0.0 };
        let is_question = words.first().is_some_and(|first| self.pack.cues.questions.holds(first));
        let kinds = || best.acts.iter().flat_map(Act::stated).filter_map(|(slot, _)| domain.field_named(slot));
        let claim = by_phrases.iter().map(|meaning| meaning.weight).sum::<f32>().powi(CLAIM_POWER);
        match kinds().map(|field| field.kind).next() {
            // "Are you open on Sunday" gives no date.
            Some(_) if is_question => claim.min(0.5),
            // "Friday Jones" does not ask whether we open on Fridays, but "chest pain" is nobody's name.
            Some(FieldType::Name) if self.topics.as_ref().is_some_and(|it| it.by_words.knows_all(words)) => 0.5,
            Some(FieldType::Name) => 1.0,
            Some(FieldType::Text) => OPEN_VALUE_CLAIM,
            _ => claim,
        }
    }

    /// `by_phrases` understands a text without the classifier.
    pub(in crate::understand) fn with_topics(
        &self,
        domain: &Domain,
        sentence: &str,
        context: &Context<'_>,
        by_phrases: impl Fn(&str) -> Vec<Meaning>,
    ) -> Vec<Meaning> {
        let plain = by_phrases(sentence);
        let Some(topics) = self.topics.as_deref() else { return plain };
        let words = self.pack.splitter.split(sentence);
        let claim = self.claim(domain, &plain, &words);
        if claim > 0.99 || self.is_example(&words) || words.iter().all(|word| word.familiarity == Familiarity::Filler) {
            return plain;
        }
        let whole = self.topics_of(topics, sentence, &words);
        let parts = self.parts(sentence, &words);
        if parts.len() > 1
            && let Some(meanings) = self.by_parts(domain, topics, sentence, &parts, &whole, &by_phrases)
        {
            return meanings;
        }
        // An answer to a read-back is no place for a guess.
        let least = if context.said.kind == ActType::Confirm && !plain.is_empty() { claim.max(0.5) } else { claim };
        if lead(&whole) <= least {
            return plain;
        }
        let rest = 1.0 - whole.iter().map(|meaning| meaning.weight).sum::<f32>();
        // The values in what is probably a question are not the caller's wishes.
        let rest = if lead(&whole) > 0.5 { 0.0 } else { rest.min(lead(&whole)) };
        ranked(scaled(plain, rest).filter(|meaning| meaning.weight > 0.0).chain(whole))
    }

    /// Side questions beside something else: values, a yes, or one another. Nothing if the turn has only one thing to say.
    fn by_parts(
        &self,
        domain: &Domain,
        topics: &Topics,
        sentence: &str,
        parts: &[&[Word]],
        whole: &[Meaning],
        by_phrases: &impl Fn(&str) -> Vec<Meaning>,
    ) -> Option<Vec<Meaning>> {
        let mut questions: Vec<Meaning> = Vec::new();
        let mut rest = Vec::new();
        for (at, part) in parts.iter().enumerate() {
            let text = written(sentence, part);
            let asked = (at + MOST_PARTS >= parts.len())
                .then(|| self.topics_of(topics, sentence, part).into_iter().next())
                .flatten();
            let is_sure = |asked: &Meaning| asked.weight > SURE_PART.max(self.claim(domain, &by_phrases(text), part));
            match asked.filter(|asked| is_side_question(&asked.acts, domain) && is_sure(asked)) {
                Some(asked) if questions.iter().any(|known| known.acts == asked.acts) => {}
                Some(asked) => questions.push(asked),
                None => rest.push(text),
            }
        }
        // The question that the whole turn points to is answered first.
        let support = |asked: &Meaning| whole.iter().find(|it| it.acts == asked.acts).map_or(0.0, |it| it.weight);
        questions.sort_by(|a, b| support(b).total_cmp(&support(a)));
        let first = questions.first()?;
        if lead(whole) > SURE_PART && whole[0].acts != first.acts {
            return None;
        }
        let says_more = |it: &Meaning| {
            has_values(it) || it.acts.iter().any(|act| matches!(act.kind, ActType::Affirm | ActType::Negate))
        };
        let others = by_phrases(&rest.join(". ")).into_iter().next().filter(|it| it.weight > 0.5 && says_more(it));
        let all = Vec::from_iter(others.into_iter().chain(questions));
        let weight = all.iter().map(|meaning| meaning.weight).fold(1.0, f32::min);
        Some(vec![Meaning { acts: all.into_iter().flat_map(|meaning| meaning.acts).collect(), weight }])
    }
}
