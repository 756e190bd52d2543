//! Decides what a sentence means, between the examples that were taught, the domain's own, and the built-in ones.

use super::compose::{self, Composed};
use super::control::is_drastic;
use super::language::Pack;
use super::library::Library;
use super::meaning::{Meaning, scaled};
use super::mention::Setting;
use super::sentence::Sentence;
use super::term::Term;
use super::words::Word;
use crate::act::{Act, ActType, DONTCARE};

/// A composed reading that accounts for less of its sentence than this is no reading.
const LEAST_SHARE: f32 = 0.5;
/// The share from which a control phrase is no longer part of a value: "John Person" stays just below.
const STEERING_SHARE: f32 = 0.72;
/// The similarity at which a domain's example ties with phrases that account for the whole sentence.
const COMPOSED: f32 = 0.9;
/// How sharply the better of those two readings wins.
const RIVALRY: i32 = 12;

pub struct Reader<'a> {
    pub pack: &'a Pack,
    /// The first that knows a sentence overrides the rest.
    pub libraries: &'a [&'a Library],
    pub setting: Setting<'a>,
}

impl Reader<'_> {
    /// By an example that fits exactly.
    pub fn recall(&self, sentence: &Sentence) -> Option<Vec<Meaning>> {
        let libraries = || self.libraries.iter();
        let verbatim = libraries().find_map(|library| library.verbatim(sentence));
        verbatim.or_else(|| libraries().find_map(|library| library.same(sentence, &self.setting)))
    }

    fn nearest(&self, sentence: &Sentence) -> Option<(Vec<Meaning>, f32)> {
        let votes = self.libraries.iter().rev().filter_map(|library| library.alike(sentence, &self.setting));
        votes.max_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Where a side question is about cancelling, "I'd like to cancel" asks it, and does not end the call.
    fn question_about_control(&self, sentence: &Sentence) -> Option<Act> {
        let is_said = |word: &&Word| sentence.tokens.iter().any(|token| token.word == Term::of(&word.text));
        let control = self.pack.drastic_words.iter().find(is_said)?;
        let uses = |question: &String| self.pack.splitter.split(question).iter().any(|word| word.stem == control.stem);
        let answer = self.setting.domain.answers.iter().find(|answer| answer.questions.iter().any(uses))?;
        Some(Act::request(answer.name.clone()))
    }

    /// When no example fits exactly, the nearest examples and a row of shorter ones share the weight.
    pub fn infer(&self, sentence: &Sentence) -> Vec<Meaning> {
        let Composed { mut acts, share, is_complete } = compose::compose(self, sentence);
        for act in acts.iter_mut().filter(|act| is_drastic(act) && !is_complete) {
            if let Some(question) = self.question_about_control(sentence) {
                *act = question;
            }
        }
        let share = if share < LEAST_SHARE { 0.0 } else { share };
        let (alike, similarity) = self.nearest(sentence).unwrap_or_default();
        let (composed, voted) = ((COMPOSED * share).powi(RIVALRY), similarity.powi(RIVALRY));
        if composed + voted == 0.0 {
            // "I need a hotel" says no more than a greeting does, but is no failure to understand.
            let opens = sentence.names_entity && sentence.tokens.iter().all(|token| !token.is_unknown());
            let hello = || Meaning { acts: vec![Act::bare(ActType::Hello)], weight: sentence.certainty() };
            return (opens && sentence.mentions.is_empty()).then(hello).into_iter().collect();
        }
        let scale = share.max(similarity.sqrt()) * sentence.certainty() / (composed + voted);
        scaled(alike, voted * scale).chain([Meaning { acts, weight: composed * scale }]).collect()
    }

    /// Whether the words steer the call, or merely fill a pause, so that they cannot be a name or free text.
    pub fn steers(&self, sentence: &Sentence) -> bool {
        use ActType::{Bye, Cancel, Deny, Handoff, Help, Inform, Repeat, Request, Restart, Submit};
        let Composed { acts, share, is_complete } = compose::compose(self, sentence);
        let has_strangers = sentence.tokens.iter().any(|token| token.is_unknown());
        let is_control = acts.iter().any(|act| match act.kind {
            Help | Repeat | Cancel | Restart | Handoff | Bye | Deny | Submit => true,
            Inform => !has_strangers && act.items.iter().any(|item| item.value.as_deref() == Some(DONTCARE)),
            Request => !has_strangers && sentence.tokens.len() > 2,
            _ => false,
        });
        is_complete || (is_control && share >= STEERING_SHARE) || self.nearest(sentence).is_some()
    }
}
