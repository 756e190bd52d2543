//! Reads a sentence as a row of examples, so that short ones combine into sentences that nobody wrote.

use std::ops::Range;

use smallvec::SmallVec;

use super::mention::Role;
use super::reader::Reader;
use super::sentence::{Sentence, Token};
use super::template::Template;
use super::term::Term;
use super::words::Familiarity;
use crate::act::{Act, ActType, DONTCARE};

/// Begins a built-in example that counts only as a whole sentence: "what?".
pub const ALONE: &str = "=";
/// What a mention counts for against a word: a value is rarely said by chance.
const MENTION: f32 = 4.0;
/// What each word that no example accounts for takes away.
const STRAY_GRAMMAR: f32 = 0.02;
const STRAY_COMMON: f32 = 0.1;
const STRAY_UNKNOWN: f32 = 0.4;
/// How many tokens ahead a stray negation reaches.
const NEGATION_REACH: usize = 3;

/// The tokens that one example accounts for.
struct Phrase<'a> {
    tokens: Range<usize>,
    template: &'a Template,
}

pub struct Composed {
    pub acts: Vec<Act>,
    /// How much of the sentence the acts account for, from 0 to 1.
    pub share: f32,
    /// Whether every token is part of some example.
    pub is_complete: bool,
}

/// The examples that `tokens` begin with, each with its length. None runs across a pause.
fn openings<'a>(reader: &Reader<'a>, tokens: &[Token]) -> impl Iterator<Item = (usize, &'a Template)> {
    let tokens = &tokens[..1 + tokens[1..].iter().take_while(|token| !token.after_pause).count()];
    // A domain's example joins in where it adds something: words of its own, or a whole question.
    let adds = move |&(length, _): &(usize, _)| {
        let own = &tokens[..length];
        own.iter().any(|token| token.is_unknown()) || (length > 2 && own.iter().all(|token| !token.is_mention))
    };
    let stems = move || tokens.iter().map(|token| token.stem);
    let own = reader.libraries.iter().rev().flat_map(move |library| library.engine.openings(stems()).filter(adds));
    let all = reader.pack.examples.openings(tokens.iter().map(|token| token.word)).chain(own);
    all.filter_map(|(length, associations)| Some((length, &associations.iter().max_by(|a, b| a.1.total_cmp(&b.1))?.0)))
}

/// The examples that account for most of `tokens`, long ones by preference.
fn phrases<'a>(reader: &Reader<'a>, tokens: &[Token]) -> SmallVec<Phrase<'a>, 8> {
    let whole: SmallVec<Term, 17> = [Term::of(ALONE)].into_iter().chain(tokens.iter().map(|t| t.word)).collect();
    if let [(template, _), ..] = reader.pack.examples.exact(&whole) {
        return SmallVec::from([Phrase { tokens: 0..tokens.len(), template }]);
    }
    // For each start: the best score of the rest, and the example that begins it.
    type Best<'a> = (usize, Option<(usize, &'a Template)>);
    let mut best: SmallVec<Best<'_>, 17> = std::iter::repeat_n((0, None), tokens.len() + 1).collect();
    for start in (0..tokens.len()).rev() {
        best[start] = (best[start + 1].0, None);
        for (length, template) in openings(reader, &tokens[start..]) {
            let score = 4 * length - 1 + best[start + length].0;
            if score >= best[start].0 {
                best[start] = (score, Some((length, template)));
            }
        }
    }
    let (mut phrases, mut at) = (SmallVec::new(), 0);
    while at < tokens.len() {
        let length = best[at].1.map_or(1, |(length, _)| length);
        phrases.extend(best[at].1.map(|(_, template)| Phrase { tokens: at..at + length, template }));
        at += length;
    }
    phrases
}

/// "No" and "right" answer only where an answer can begin, and not in "there is no hurry".
fn is_interjection(phrase: &Phrase<'_>) -> bool {
    use ActType::{Ack, Affirm, Hello, Negate};
    phrase.tokens.len() == 1 && matches!(phrase.template.acts(), [Act { kind: Affirm | Negate | Ack | Hello, .. }])
}

/// Whether a stray "not" comes shortly before the last of `tokens`, with no pause between.
fn is_negated(reader: &Reader<'_>, tokens: &[Token]) -> bool {
    let pairs = tokens.windows(2).rev().take(NEGATION_REACH).take_while(|pair| !pair[1].after_pause);
    pairs.into_iter().any(|pair| reader.pack.negators.contains(&pair[0].word))
}

/// "I am not keen on Thai" denies it, and "I don't need a person" asks for none.
fn reversed(act: Act, is_booking: bool) -> Act {
    use ActType::{Ack, Affirm, Cancel, Deny, Handoff, Inform, Negate, Null, Restart, Submit};
    match act.kind {
        Inform if act.stated().any(|(_, value)| value != DONTCARE) => Act { kind: Deny, ..act },
        Affirm | Ack => Act::bare(Negate),
        Submit if is_booking => Act::bare(Cancel),
        Cancel | Handoff | Restart | Submit => Act::bare(Null),
        _ => act,
    }
}

pub fn compose(reader: &Reader<'_>, sentence: &Sentence) -> Composed {
    let tokens = &sentence.tokens;
    let count_mentions = |tokens: &[Token]| tokens.iter().filter(|token| token.is_mention).count();
    let cost = |token: &Token| match token.familiarity {
        Familiarity::Filler | Familiarity::Grammar => STRAY_GRAMMAR,
        Familiarity::Common => STRAY_COMMON,
        Familiarity::Unknown => STRAY_UNKNOWN,
    };
    let (mut acts, mut support, mut end, mut covered) = (Vec::new(), 0.0, 0, 0);
    let mut doubt: f32 = tokens.iter().map(cost).sum();
    for phrase in phrases(reader, tokens) {
        let (before, own) = (&tokens[..phrase.tokens.start], &tokens[phrase.tokens.clone()]);
        let mentions = &sentence.mentions[count_mentions(before)..][..count_mentions(own)];
        let follows_stray = before.len() > end && !own[0].after_pause;
        // "Klingon food" names a value that we do not know; it does not ask about the food.
        let is_unknown_value = own[0].word == Role::Slot.term()
            && before.last().is_some_and(|last| last.is_unknown() && last.words.end == own[0].words.start);
        let is_negated = is_negated(reader, &tokens[end..=phrase.tokens.start]);
        if follows_stray && !is_negated && (is_interjection(&phrase) || is_unknown_value) {
            continue;
        }
        // "A 2 person room" asks for no person.
        let is_counted = before.last().is_some_and(|last| last.is_number) && !own[0].after_pause && own.len() == 1;
        if is_counted && matches!(phrase.template.acts(), [Act { kind: ActType::Handoff, .. }]) {
            continue;
        }
        let Some(filled) = phrase.template.fill(mentions, &reader.setting) else { continue };
        if filled.iter().any(|act| act.kind != ActType::Null) {
            support += own.iter().map(|token| if token.is_mention { MENTION } else { 1.0 }).sum::<f32>();
            let is_booking = reader.setting.in_form && reader.setting.domain.key_slot().is_some();
            acts.extend(filled.into_iter().map(|act| if is_negated { reversed(act, is_booking) } else { act }));
        }
        doubt -= own.iter().map(cost).sum::<f32>();
        (end, covered) = (phrase.tokens.end, covered + own.len());
    }
    let share = if acts.is_empty() { 0.0 } else { support / (support + doubt.max(0.0)) };
    Composed { acts, share, is_complete: covered == tokens.len() }
}
