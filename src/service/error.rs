//! Why a request was not carried out, with the status and the stable code that clients see.

use std::fmt::Display;

use crate::dialogue::InputError;
use crate::store::StoreError;

#[derive(Debug, thiserror::Error)]
pub enum ServiceError {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error("expected a valid key in the header Authorization: Bearer")]
    Unauthorized,
    #[error("{0}")]
    Forbidden(&'static str),
    #[error("domain: expected one of: {0}")]
    UnknownDomain(String),
    #[error("there is no dialogue with this id")]
    UnknownDialogue,
    #[error("there is no {0}")]
    NotFound(String),
    #[error("id: a dialogue with this id was started with another body")]
    IdTaken,
    #[error("turn: turn {0} was taken with another body")]
    TurnTaken(u32),
    #[error("turn: expected {0}")]
    OutOfOrder(u32),
    #[error("the dialogue has ended")]
    Ended,
    #[error("the dialogue has expired, after too long without a turn")]
    Expired,
    #[error("the dialogue already has another outcome")]
    OutcomeTaken,
    #[error("too many requests are racing for this dialogue; send this one again")]
    Busy,
    #[error("{0}")]
    Refused(String),
    #[error("nothing was changed: {0}")]
    PolicyMoved(String),
    #[error("this key has gone past its rate")]
    RateLimited,
    #[error("this address has gone past a visitor's rate")]
    VisitorTooFast,
    #[error("the server has too many {0}")]
    Overloaded(&'static str),
    #[error("the server is shutting down")]
    Draining,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{0}")]
    Internal(String),
}

impl ServiceError {
    pub fn invalid(field: &str, expected: impl Display) -> Self {
        InputError::at(field, expected).into()
    }

    /// Whether the same request may well succeed a moment later.
    pub fn is_passing(&self) -> bool {
        matches!(self.status_and_code(), (429 | 503, _))
    }

    pub fn status_and_code(&self) -> (u16, &'static str) {
        match self {
            Self::Input(InputError::Invalid(_)) => (422, "invalid_request"),
            Self::Input(InputError::ResultExpected) => (409, "result_expected"),
            Self::Input(InputError::NothingSubmitted) => (409, "nothing_submitted"),
            Self::Input(InputError::AnswerExpected) => (409, "lookup_expected"),
            Self::Input(InputError::NothingAsked) => (409, "nothing_asked"),
            Self::Unauthorized => (401, "unauthorized"),
            Self::Forbidden(_) => (403, "forbidden"),
            Self::UnknownDomain(_) => (404, "unknown_domain"),
            Self::UnknownDialogue => (404, "unknown_dialogue"),
            Self::NotFound(_) => (404, "not_found"),
            Self::IdTaken => (409, "id_conflict"),
            Self::TurnTaken(_) => (409, "turn_conflict"),
            Self::OutOfOrder(_) => (409, "turn_out_of_order"),
            Self::Ended => (409, "dialogue_ended"),
            Self::Expired => (409, "dialogue_expired"),
            Self::OutcomeTaken => (409, "outcome_conflict"),
            Self::PolicyMoved(_) => (409, "moved"),
            Self::Refused(_) => (409, "refused"),
            Self::Busy => (429, "dialogue_busy"),
            Self::RateLimited | Self::VisitorTooFast => (429, "rate_limited"),
            Self::Overloaded(_) => (503, "overloaded"),
            Self::Draining => (503, "shutting_down"),
            Self::Store(StoreError::Database(_) | StoreError::Timeout) => (503, "database_unavailable"),
            Self::Store(_) | Self::Internal(_) => (500, "internal"),
        }
    }
}

/// A size that a client chose, if it is from 1 to `most`.
pub(super) fn from_one_to<T: PartialOrd + From<u8> + Display>(
    most: T,
    field: &str,
    given: T,
) -> Result<T, ServiceError> {
    match given >= T::from(1) && given <= most {
        true => Ok(given),
        false => Err(ServiceError::invalid(field, format!("a number from 1 to {most}"))),
    }
}

impl From<serde_json::Error> for ServiceError {
    fn from(error: serde_json::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<std::io::Error> for ServiceError {
    fn from(error: std::io::Error) -> Self {
        Self::Internal(error.to_string())
    }
}

impl From<crate::learn::lspi::LspiError> for ServiceError {
    fn from(error: crate::learn::lspi::LspiError) -> Self {
        Self::Internal(error.to_string())
    }
}
