//! A call as a voice-agent platform has it. Each request holds all that has really been said so far.

use crate::act::Hypothesis;
use crate::domain::squeeze;

/// A platform may rewrite the numbers in a reply. If this many of its last words were said, so was the rest.
const CLOSING_WORDS: usize = 3;

/// What the agent said, and then the caller. Either may be empty.
#[derive(Default)]
pub(super) struct Exchange {
    pub prompt: String,
    words: String,
}

impl Exchange {
    /// The caller's words. Marks alone, or words past the limit of a turn, are taken as silence.
    pub fn words(&self) -> &str {
        let words = &self.words;
        let is_usable = words.contains(char::is_alphanumeric) && words.chars().count() <= Hypothesis::LONGEST_TEXT;
        if is_usable { words } else { "" }
    }

    /// The same, without the case and punctuation that a recogniser may revise.
    pub fn plain_words(&self) -> String {
        let lower = self.words().to_lowercase();
        Vec::from_iter(lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())).join(" ")
    }
}

/// Messages in a row from one side count as one, since platforms split and join them as they please.
pub struct Transcript {
    /// Never empty. The last is the one to answer.
    pub(super) exchanges: Vec<Exchange>,
    is_callers_turn: bool,
    /// The platform has shown that the caller's last words are all of their turn.
    pub is_final: bool,
}

impl Default for Transcript {
    fn default() -> Self {
        Self { exchanges: vec![Exchange::default()], is_callers_turn: false, is_final: false }
    }
}

fn add(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push(' ');
    }
    text.push_str(more);
}

impl Transcript {
    pub fn agent_said(&mut self, text: &str) {
        let text = text.trim();
        if !text.is_empty() && std::mem::take(&mut self.is_callers_turn) {
            self.exchanges.push(Exchange::default());
        }
        if let Some(last) = self.exchanges.last_mut() {
            add(&mut last.prompt, text);
        }
    }

    pub fn caller_said(&mut self, text: &str) {
        self.is_callers_turn = true;
        if let Some(last) = self.exchanges.last_mut() {
            add(&mut last.words, text.trim());
        }
    }

    /// Whether nobody has spoken yet.
    pub fn is_empty(&self) -> bool {
        matches!(&self.exchanges[..], [only] if only.prompt.is_empty() && only.words.is_empty())
    }

    /// How many of the agent's latest turns in a row began with `text`.
    pub fn times_begun_with(&self, text: &str) -> usize {
        self.exchanges.iter().rev().take_while(|exchange| is_start_of(text, &exchange.prompt)).count()
    }
}

/// Whether `part` is `whole`, or some of it from its start.
pub(super) fn is_start_of(part: &str, whole: &str) -> bool {
    let part = squeeze(part);
    !part.is_empty() && squeeze(whole).starts_with(&*part)
}

/// What was heard of `reply`, unless that is all of it. With `is_same_reply`, `spoken` is known to be no other's words.
pub(super) fn heard_of(reply: &str, spoken: &str, is_same_reply: bool) -> Option<String> {
    let (whole, said) = (squeeze(reply), squeeze(spoken));
    if said.contains(&*whole) {
        return None;
    }
    if whole.starts_with(&*said) {
        // In our own spelling, which is how the values are looked for.
        let mut length = 0;
        let is_said = |word: &&str| {
            length += squeeze(word).len();
            length <= said.len()
        };
        return Some(Vec::from_iter(reply.split_whitespace().take_while(is_said)).join(" "));
    }
    let words = Vec::from_iter(reply.split_whitespace());
    let closing = squeeze(&words[words.len().saturating_sub(CLOSING_WORDS)..].concat());
    let is_finished = is_same_reply && whole.matches(&*closing).count() == 1 && said.ends_with(&*closing);
    (!is_finished).then(|| spoken.to_owned())
}

#[cfg(test)]
mod tests {
    use super::heard_of;

    const REPLY: &str = "So it is on Tuesday, at 9:30 am. Is that right?";

    #[test]
    fn a_reply_is_heard_as_far_as_its_last_whole_word_however_it_is_punctuated() {
        assert_eq!(heard_of(REPLY, "One moment. so it is on tuesday at 9 30 AM is that right", false), None);
        assert_eq!(heard_of(REPLY, "so it is on tuesday at 9...", true).unwrap(), "So it is on Tuesday, at");
        assert_eq!(heard_of(REPLY, "", true).unwrap(), "");
    }

    #[test]
    fn closing_words_vouch_only_for_a_reply_that_is_known_to_be_the_one_spoken() {
        let spoken = "So it is on Tuesday at nine thirty AM. Is that right?";
        assert_eq!(heard_of(REPLY, spoken, true), None);
        assert_eq!(heard_of(REPLY, spoken, false).unwrap(), spoken);
    }
}
