//! The states and actions of the caller's MDP. They name no slot and no value, so they fit any domain.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::act::ActType;

/// What the system has just done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Prompt {
    Hello,
    Request,
    Confirm,
    Offer,
    Inform,
    Canthelp,
    Reqmore,
    Other,
}

impl Prompt {
    pub fn of(said: &ActType) -> Self {
        match said {
            ActType::Hello => Self::Hello,
            ActType::Request | ActType::Select | ActType::Confreq => Self::Request,
            ActType::Confirm => Self::Confirm,
            ActType::Offer => Self::Offer,
            ActType::Inform => Self::Inform,
            ActType::Canthelp => Self::Canthelp,
            ActType::Reqmore => Self::Reqmore,
            _ => Self::Other,
        }
    }
}

/// How far the caller has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// They have a wish that they have not told.
    Telling,
    /// They have told all, and have no offer.
    Waiting,
    /// They have an offer, and a question about it.
    Asking,
    Served,
}

/// The call as the caller sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct View {
    pub prompt: Prompt,
    pub stage: Stage,
    /// The system has said something that goes against a wish.
    pub is_wrong: bool,
    /// It said the very same thing the turn before.
    pub is_repeated: bool,
}

/// What a caller does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Move {
    /// Says nothing that the domain knows.
    Silent,
    Greet,
    /// Gives the wish that is in question.
    Tell,
    /// Gives that, and the wishes still untold.
    TellAll,
    /// Gives a new value for a wish.
    Change,
    Affirm,
    Negate,
    /// "No, Thai."
    Correct,
    /// "Anything else?"
    Browse,
    /// "How about Thai?", as they wanted all along.
    Suggest,
    /// "How about Greek?", which they did not want before.
    Switch,
    Ask,
    /// "Is it in the north?"
    Check,
    Thank,
    Leave,
}

impl View {
    pub fn all() -> impl Iterator<Item = Self> {
        use {Prompt::*, Stage::*};
        let flags = [(false, false), (false, true), (true, false), (true, true)];
        [Hello, Request, Confirm, Offer, Inform, Canthelp, Reqmore, Other].into_iter().flat_map(move |prompt| {
            [Telling, Waiting, Asking, Served].into_iter().flat_map(move |stage| {
                flags.map(|(is_wrong, is_repeated)| Self { prompt, stage, is_wrong, is_repeated })
            })
        })
    }

    /// What a cooperative caller does, for a view that the corpus does not show.
    pub fn plain_move(self) -> Move {
        match (self.prompt, self.stage) {
            _ if self.is_wrong => Move::Correct,
            (Prompt::Hello | Prompt::Request, _) => Move::Tell,
            (Prompt::Confirm, _) => Move::Affirm,
            (_, Stage::Asking) => Move::Ask,
            (_, Stage::Served) => Move::Leave,
            (Prompt::Canthelp, _) => Move::Change,
            _ => Move::Tell,
        }
    }
}

impl fmt::Display for View {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let wrong = if self.is_wrong { "wrong " } else { "" };
        let again = if self.is_repeated { " again" } else { "" };
        f.pad(&format!("{wrong}{:?}{again}, while {:?}", self.prompt, self.stage).to_lowercase())
    }
}
