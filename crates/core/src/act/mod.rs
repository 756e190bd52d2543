//! Dialogue acts, their notation, and the N-best lists that carry them.

mod json;
mod nbest;
mod notation;
mod op;

pub use nbest::{Hypothesis, Scale, Score, ScoreError, weigh};
pub use notation::{NotationError, parse_acts, write_acts};
pub use op::Op;

use compact_str::CompactString;

/// Slot names and values are short, so they live inline.
pub type Text = CompactString;

/// The value that lifts a constraint.
pub const DONTCARE: &str = "dontcare";

macro_rules! act_types {
    ($($variant:ident $name:literal),* $(,)?) => {
        /// What an act does. Callers and the system share one vocabulary.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum ActType {
            $($variant,)*
            /// A type that only some recogniser or corpus knows.
            Other(Text),
        }

        impl ActType {
            pub fn name(&self) -> &str {
                match self {
                    $(Self::$variant => $name,)*
                    Self::Other(name) => name,
                }
            }

            pub fn named(name: &str) -> Self {
                match name.trim() {
                    $(name if name.eq_ignore_ascii_case($name) => Self::$variant,)*
                    other => Self::Other(other.into()),
                }
            }
        }
    };
}

act_types! {
    Inform "inform", Request "request", Null "null", Confirm "confirm", Affirm "affirm",
    Negate "negate", Deny "deny", Reqalts "reqalts", Reqmore "reqmore", Hello "hello",
    Repeat "repeat", Restart "restart", Help "help", Ack "ack", Thankyou "thankyou", Bye "bye",
    Silence "silence", Handoff "handoff", Cancel "cancel", Select "select", Confreq "confreq",
    Offer "offer", Canthelp "canthelp", Submit "submit", Start "start", Wait "wait",
    Lookup "lookup", Sort "sort", Count "count", List "list", Recall "recall",
}

/// One argument of an act: `food=thai`, `food|=greek`, `area!=north`, `rent<=1400`, `phone` or `=dontcare`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Item {
    pub slot: Option<Text>,
    pub value: Option<Text>,
    pub negated: bool,
    /// Makes the value a bound.
    pub op: Option<Op>,
    /// The value suits as well as that of the item before. Without this, two values of one slot are rivals.
    pub or: bool,
}

impl Item {
    pub fn new(slot: impl Into<Text>, value: impl Into<Text>) -> Self {
        Self { slot: Some(slot.into()), value: Some(value.into()), ..Self::default() }
    }

    pub fn bare(slot: impl Into<Text>) -> Self {
        Self { slot: Some(slot.into()), ..Self::default() }
    }

    /// A value for whichever slot was just asked for.
    pub fn unslotted(value: impl Into<Text>) -> Self {
        Self { value: Some(value.into()), ..Self::default() }
    }

    #[must_use]
    pub fn negate(self) -> Self {
        Self { negated: true, ..self }
    }

    /// The slot and its value, when the item has both and is neither negated nor a bound.
    pub fn stated(&self) -> Option<(&str, &str)> {
        (!self.negated && self.op.is_none()).then_some((self.slot.as_deref()?, self.value.as_deref()?))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Act {
    pub kind: ActType,
    pub items: Vec<Item>,
}

impl Act {
    pub fn new(kind: ActType, items: impl IntoIterator<Item = Item>) -> Self {
        Self { kind, items: items.into_iter().collect() }
    }

    pub fn bare(kind: ActType) -> Self {
        Self { kind, items: Vec::new() }
    }

    pub fn request(slot: impl Into<Text>) -> Self {
        Self::new(ActType::Request, [Item::bare(slot)])
    }

    pub fn inform(slot: impl Into<Text>, value: impl Into<Text>) -> Self {
        Self::new(ActType::Inform, [Item::new(slot, value)])
    }

    /// The slot that this system act invites the caller to talk about.
    pub fn asked_slot(&self) -> Option<&str> {
        match self.kind {
            ActType::Request | ActType::Select | ActType::Confreq => self.items.last()?.slot.as_deref(),
            ActType::Confirm if self.statements().count() == 1 => self.items[0].slot.as_deref(),
            _ => None,
        }
    }

    /// The items one by one, except that a lower and an upper bound on one slot go together, as do this or that.
    pub fn statements(&self) -> impl DoubleEndedIterator<Item = &[Item]> {
        self.items.chunk_by(|first, second| {
            let is_range = |(first, second): (Op, Op)| first.is_lower_bound() && !second.is_lower_bound();
            (second.or || first.op.zip(second.op).is_some_and(is_range))
                && first.slot == second.slot
                && first.negated == second.negated
                && self.kind != ActType::Select
        })
    }

    /// Every `slot=value` in the act.
    pub fn stated(&self) -> impl Iterator<Item = (&str, &str)> {
        self.items.iter().filter_map(Item::stated)
    }

    pub fn value_of(&self, slot: &str) -> Option<&str> {
        self.stated().find(|(name, _)| *name == slot).map(|(_, value)| value)
    }

    /// Puts this value in place of whatever it says of a slot.
    pub fn restate(&mut self, slot: &str, value: &Text) {
        let about_slot = self.items.iter_mut().filter(|item| item.slot.as_deref() == Some(slot));
        about_slot.for_each(|item| item.value = Some(value.clone()));
    }
}
