//! What callers say around their values: requests to wait, turns of phrase, and questions.

use serde::Deserialize;

use super::cues::{Cues, Cursor};
use super::party::PartyWords;
use super::phrases::Phrases;
use crate::understand::words::{Familiarity, Word};

/// The `[talk]` table of `forms.toml`, which describes each entry.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TalkWords {
    pub waits: Phrases,
    pub turnabouts: Phrases,
    pub repairs: Phrases,
    pub negations: Phrases,
    pub courtesies: Phrases,
    pub asking: Phrases,
    pub auxiliaries: Phrases,
    pub inversions: Phrases,
    pub question_fields: Vec<String>,
    pub bounds: Phrases,
    pub bounds_after: Phrases,
    pub range_links: Phrases,
    pub periods: Phrases,
    pub from: Phrases,
    pub to: Phrases,
    pub destination_fields: Vec<String>,
    pub determiners: Phrases,
    pub exclamations: Phrases,
    pub prepositions: Phrases,
    pub other_numbers: Phrases,
    pub titles: Phrases,
    pub name_parts: Phrases,
    pub before_name: Phrases,
    pub after_name: Phrases,
    pub party: PartyWords,
}

/// The numbers that `waits` gives to a phrase that must end its clause, and to one that runs on to its end.
const WHOLE_CLAUSE: i32 = 0;
const RUNS_ON: i32 = 2;

/// A sentence that opens with a request to wait.
pub struct Wait {
    /// Where in the text the request begins, after any lead-in.
    pub start: usize,
    /// Where the caller goes on, if they do.
    pub resumes: Option<usize>,
    /// Whether a pause, a lead-in or a number sets what follows apart from more talk about waiting.
    pub is_set_apart: bool,
}

impl Cues {
    /// "Sorry, hang on, let me find my card"
    pub fn wait(&self, words: &[Word]) -> Option<Wait> {
        let mut cursor = Cursor { words, at: 0 };
        let start = loop {
            let start = cursor.peek()?.span.start;
            if cursor.attempt(|cursor| self.one_wait(cursor)).is_some() {
                break start;
            }
            self.pass_lead(&mut cursor)?;
        };
        let another = |cursor: &mut Cursor<'_>| {
            while cursor.attempt(|cursor| self.one_wait(cursor)).is_none() {
                self.pass_lead(cursor)?;
            }
            Some(())
        };
        while cursor.attempt(another).is_some() {}
        let is_set_apart = !cursor.runs_on()
            || { cursor }.skip(&self.leads)
            || words[cursor.at..].iter().any(|word| word.is_in_figures());
        Some(Wait { start, resumes: cursor.peek().map(|word| word.span.start), is_set_apart })
    }

    fn pass_lead(&self, cursor: &mut Cursor<'_>) -> Option<()> {
        cursor.take(&self.leads).map(drop).or_else(|| cursor.word(|word| word.is_filler().then_some(())))
    }

    fn one_wait(&self, cursor: &mut Cursor<'_>) -> Option<()> {
        let is_over = |mut cursor: Cursor<'_>| {
            !cursor.runs_on() || cursor.skip(&self.talk.waits) || cursor.skip(&self.talk.courtesies)
        };
        match cursor.take(&self.talk.waits)? {
            WHOLE_CLAUSE => is_over(*cursor).then_some(()),
            RUNS_ON => {
                // What is looked for is no value, but "let me see, it's 12" goes on to one.
                let is_object = cursor.peek().is_some_and(|word| word.familiarity != Familiarity::Unknown);
                while is_object && cursor.runs_on() && !self.leads_to_value(*cursor) {
                    cursor.at += 1;
                }
                Some(())
            }
            _ => Some(()),
        }
    }

    fn leads_to_value(&self, mut cursor: Cursor<'_>) -> bool {
        cursor.peek().is_some_and(Word::is_numeric)
            || !cursor.peek().is_some_and(|word| word.is_filler() || self.talk.determiners.holds(word))
                && !cursor.behind().last().is_some_and(|word| word.is_filler())
                && cursor.skip(&self.leads)
    }

    /// Where the text goes on after an opening that is neither yes nor no: "yeah no, that's fine".
    pub fn after_turnabout(&self, words: &[Word]) -> Option<usize> {
        let mut cursor = Cursor { words, at: words.iter().take_while(|word| word.is_filler()).count() };
        cursor.take(&self.talk.turnabouts)?;
        Some(cursor.peek()?.span.start)
    }

    /// Whether a question begins here: "why do you need it", "is that required".
    pub fn opens_question(&self, mut cursor: Cursor<'_>) -> bool {
        match cursor.skip(&self.talk.asking) {
            true => !cursor.runs_on() || cursor.skip(&self.talk.auxiliaries),
            false => cursor.skip(&self.talk.inversions),
        }
    }
}
