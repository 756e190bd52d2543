//! A sentence with its parameters abstracted and its fillers gone, ready to be compared with examples.

use std::ops::Range;

use smallvec::SmallVec;

use super::mention::{Mention, Role, mark_redundant};
use super::term::Term;
use super::words::{Familiarity, Word};

/// A word, or the placeholder of a mention.
pub struct Token {
    pub word: Term,
    pub stem: Term,
    /// Its words in the sentence.
    pub words: Range<usize>,
    pub is_mention: bool,
    pub is_number: bool,
    /// That of its first word.
    pub familiarity: Familiarity,
    pub after_pause: bool,
}

impl Token {
    pub fn is_unknown(&self) -> bool {
        !self.is_mention && self.familiarity == Familiarity::Unknown
    }
}

pub struct Sentence {
    /// All its words as they were said, fillers and values too.
    pub verbatim: Term,
    pub tokens: Vec<Token>,
    pub names_entity: bool,
    /// One for each placeholder among the tokens, in order.
    pub mentions: Vec<Mention>,
}

impl Sentence {
    /// `mentions` must not overlap.
    pub fn new(words: &[Word], mut mentions: Vec<Mention>) -> Self {
        mentions.sort_by_key(|mention| mention.words.start);
        let names_entity = mentions.iter().any(|mention| mention.role == Role::Redundant && !mention.is_unsaid());
        mark_redundant(&mut mentions);
        let mut tokens = Vec::with_capacity(words.len());
        let mut ahead = mentions.iter().peekable();
        let (mut at, mut after_pause) = (0, false);
        while let Some(word) = words.get(at) {
            let mention = ahead.next_if(|mention| mention.words.start == at);
            let words = mention.map_or(at..at + 1, |mention| mention.words.clone());
            at = words.end;
            after_pause |= word.after_pause;
            let (term, stem) = match mention {
                Some(Mention { role: Role::Redundant, .. }) => continue,
                Some(mention) => (mention.role.term(), mention.role.term()),
                None if word.is_filler() => continue,
                None if word.familiarity == Familiarity::Grammar => {
                    (Term::of(&word.text), Term::of(&word.stem).faint())
                }
                None => (Term::of(&word.text), Term::of(&word.stem)),
            };
            let (is_mention, familiarity) = (mention.is_some(), word.familiarity);
            tokens.push(Token {
                word: term,
                stem,
                words,
                is_mention,
                is_number: word.is_numeric(),
                familiarity,
                after_pause,
            });
            after_pause = false;
        }
        mentions.retain(|mention| mention.role != Role::Redundant);
        let verbatim = words.iter().fold(Term::EMPTY, |sum, word| sum.then(Term::of(&word.text)));
        Self { verbatim, tokens, names_entity, mentions }
    }

    pub fn stems(&self) -> SmallVec<Term, 16> {
        self.tokens.iter().map(|token| token.stem).collect()
    }

    /// How far its mentions are trusted: as far as the weakest.
    pub fn certainty(&self) -> f32 {
        self.mentions.iter().map(|mention| mention.certainty).fold(1.0, f32::min)
    }

    /// Swaps the first ambiguous mention for its rival, if there is one.
    pub fn take_rival(&mut self) -> bool {
        self.mentions.iter_mut().any(|mention| mention.rival.take().map(|rival| mention.referent = rival).is_some())
    }
}
