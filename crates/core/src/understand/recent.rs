//! The words of the sentences that this thread has just split. Many readers look at each sentence of a turn.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use super::words::Word;
use crate::act::Text;

/// Enough for the alternatives that several tasks read.
const MOST_SENTENCES: usize = 12;

thread_local! {
    static RECENT: RefCell<VecDeque<(Edition, Text, Vec<Word>)>> = const { RefCell::new(VecDeque::new()) };
}

/// Tells one splitter from another, and from itself before it learnt a word.
#[derive(Clone, Copy, PartialEq)]
pub struct Edition(u64);

impl Edition {
    pub fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed))
    }
}

pub fn words(edition: Edition, sentence: &str, split: impl FnOnce() -> Vec<Word>) -> Vec<Word> {
    RECENT.with_borrow_mut(|recent| {
        if let Some((.., words)) = recent.iter().find(|known| known.0 == edition && known.1 == sentence) {
            return words.clone();
        }
        recent.truncate(MOST_SENTENCES - 1);
        let words = split();
        recent.push_front((edition, sentence.into(), words.clone()));
        words
    })
}

/// For the end of a turn, after which a caller's words are kept only where erasure reaches them.
pub fn forget_sentences() {
    RECENT.with_borrow_mut(VecDeque::clear);
}
