//! Words to N-best acts.

use jiff::civil::DateTime;

use crate::act::Act;
use crate::domain::{Domain, DomainError};

/// What a sentence is heard against.
pub struct Context<'a> {
    /// The system act that the caller is answering.
    pub said: &'a Act,
    /// The time on the caller's own clock.
    pub now: DateTime,
    /// Whether a form is being filled, so that its open slots are listened for.
    pub in_form: bool,
}

/// One meaning of a sentence. The weights of a sentence's meanings sum to at most 1.
#[derive(Clone, Debug, PartialEq)]
pub struct Meaning {
    pub acts: Vec<Act>,
    pub weight: f32,
}

pub struct Understander {}

impl Understander {
    pub fn new(_domain: &Domain) -> Result<Self, DomainError> {
        Ok(Self {})
    }

    /// The meanings of one sentence, best first; none when it is not understood.
    pub fn understand(&self, _domain: &Domain, _sentence: &str, _context: &Context<'_>) -> Vec<Meaning> {
        Vec::new()
    }

    /// The meanings of keys pressed on a keypad.
    pub fn understand_keys(&self, _domain: &Domain, _keys: &str, _context: &Context<'_>) -> Vec<Meaning> {
        Vec::new()
    }
}
