//! Which exchange of a platform's transcript a dialogue last answered, and so what a new transcript asks of it.

use serde::{Deserialize, Serialize};

use super::transcript::{Exchange, is_start_of};
use crate::dialogue::{BotTurn, Dialogue};
use crate::domain::{fingerprint, squeeze};

/// A platform may ask three times while one detail is being said. After more near misses than that have been taken
/// back, the call is let in as nobody.
const MOST_MISSES_TAKEN_BACK: u8 = 3;
/// In a shortened transcript, how many exchanges from the end the last answered one is looked for.
const REACH: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bookmark {
    /// The exchanges in the transcript, up to the one that was answered. It is 0 at the greeting.
    count: usize,
    /// Marks of the call's first words, of those before the answered exchange, and of that one's prompt.
    first: u32,
    previous: u32,
    prompt: u32,
    prompt_length: usize,
    /// What the caller said.
    words: String,
    /// The event before the turn, while the turn can still be taken back.
    pub before: Option<i64>,
    /// The turn was taken after the agent had answered those words, perhaps in another way.
    pub is_belated: bool,
    /// The turn came close to a record of an identity, and was not let in.
    has_missed: bool,
    misses_taken_back: u8,
}

pub(super) enum Step {
    /// The last reply is the answer.
    Repeat,
    /// The exchanges from this one on have had no turn.
    Answer(usize),
    /// The last turn stood for this exchange, and ran on something else.
    Redo(usize),
    /// The dialogue is past this transcript, or it is another call's.
    Refuse,
}

fn mark(text: &str) -> u32 {
    fingerprint(&[&squeeze(text)]) as u32
}

fn mark_before(exchanges: &[Exchange], index: usize) -> u32 {
    mark(exchanges[..index].last().map_or("", Exchange::words))
}

impl Bookmark {
    /// Moves on to `exchanges[index]`, whose turn will follow the event `before`.
    pub(super) fn move_to(&mut self, exchanges: &[Exchange], index: usize, before: i64) {
        let exchange = &exchanges[index];
        *self = Self {
            count: index + 1,
            first: mark(exchanges[0].words()),
            previous: mark_before(exchanges, index),
            prompt: mark(&exchange.prompt),
            prompt_length: squeeze(&exchange.prompt).len(),
            words: exchange.plain_words(),
            before: Some(before),
            is_belated: index + 1 < exchanges.len(),
            has_missed: false,
            misses_taken_back: self.misses_taken_back,
        };
    }

    pub fn note_turn(&mut self, dialogue: &Dialogue, taken: &BotTurn) {
        let mut claims = taken.turns.iter().filter_map(|taken| taken.turn.claim.as_ref());
        self.has_missed |= claims.any(|claim| !claim.is_admitted);
        if dialogue.awaits_result() {
            self.before = None;
        }
    }

    /// Becomes the last again. Its own reply has been answered, so its turn stands.
    pub fn come_back_from(&mut self, discarded: &Self) {
        self.before = None;
        self.misses_taken_back = discarded.misses_taken_back.saturating_add(discarded.has_missed.into());
    }

    pub fn has_guessed_too_often(&self) -> bool {
        self.misses_taken_back > MOST_MISSES_TAKEN_BACK
    }

    /// Whether the last turn ran on more than these words. Words grow while a caller speaks, so a request with fewer
    /// was overtaken on its way here.
    pub(super) fn is_ahead_of(&self, exchange: &Exchange) -> bool {
        let words = exchange.plain_words();
        words.is_empty() || self.words.strip_prefix(&words).is_some_and(|rest| rest.starts_with(' '))
    }

    /// What a transcript asks of the dialogue, whose last reply is `reply`.
    pub(super) fn step(&self, exchanges: &[Exchange], reply: &str) -> Step {
        if self.count == 0 {
            return Step::Answer(0);
        }
        let last = exchanges.len() - 1;
        let has_prompt = |index: usize| mark(&exchanges[index].prompt) == self.prompt;
        let has_previous = |index| mark_before(exchanges, index) == self.previous;
        let follows_reply = || is_start_of(&exchanges[last].prompt, reply);
        let is_whole = match (self.count, exchanges.len()) {
            (1, 1) => has_prompt(last) || self.words.is_empty() || !follows_reply(),
            (_, 1) => !follows_reply(),
            (1, _) => true,
            (count, length) => mark(exchanges[0].words()) == self.first && (length != count || has_previous(last)),
        };
        if is_whole {
            return if self.count > exchanges.len() { Step::Refuse } else { self.step_at(exchanges, self.count - 1) };
        }
        // The platform has dropped or revised earlier messages, so counting tells nothing.
        let found = (0..=last).rev().take(REACH).find(|&index| has_prompt(index) && has_previous(index));
        match found {
            Some(index) => self.step_at(exchanges, index),
            None if last > 0 && mark_before(exchanges, last) == mark(&self.words) => Step::Answer(last),
            None if last > 0 && has_prompt(last) => self.step_at(exchanges, last),
            None if follows_reply() => Step::Answer(last),
            None => Step::Refuse,
        }
    }

    /// The same, once `exchanges[index]` is known to be the one that was answered.
    fn step_at(&self, exchanges: &[Exchange], index: usize) -> Step {
        let exchange = &exchanges[index];
        let is_last = index + 1 == exchanges.len();
        // Nothing parts the reply to a silence from the prompt before it.
        if self.words.is_empty() && squeeze(&exchange.prompt).len() > self.prompt_length {
            return Step::Answer(index);
        }
        let is_same = exchange.plain_words() == self.words && mark(&exchange.prompt) == self.prompt;
        match is_same || self.before.is_none() {
            true if is_last => Step::Repeat,
            true => Step::Answer(index + 1),

            false => Step::Redo(index),
        }
    }
}
