//! What a task remembers beside the belief. Each kind of task has its own type.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::tutor::Progress;
use super::{FormMemory, SearchMemory};

/// A task's memory is made when it first has something to keep, in place of any that a task of another kind left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Memory {
    #[default]
    Blank,
    Search(SearchMemory),
    Form(FormMemory),
    /// A search that has led into its form.
    Booking(SearchMemory, FormMemory),
    Tutor(Progress),
    Identity(super::Tries, FormMemory),
}

static NO_SEARCH: LazyLock<SearchMemory> = LazyLock::new(SearchMemory::default);
static NO_FORM: LazyLock<FormMemory> = LazyLock::new(FormMemory::default);

impl Memory {
    pub fn search(&self) -> &SearchMemory {
        match self {
            Self::Search(search) | Self::Booking(search, _) => search,
            _ => &NO_SEARCH,
        }
    }

    pub fn search_mut(&mut self) -> &mut SearchMemory {
        match self {
            Self::Search(search) | Self::Booking(search, _) => search,
            _ => {
                *self = Self::Search(SearchMemory::default());
                self.search_mut()
            }
        }
    }

    pub fn form(&self) -> &FormMemory {
        match self {
            Self::Form(form) | Self::Booking(_, form) | Self::Identity(_, form) => form,
            _ => &NO_FORM,
        }
    }

    /// For a search, this opens its form.
    pub fn form_mut(&mut self) -> &mut FormMemory {
        match self {
            Self::Form(form) | Self::Booking(_, form) | Self::Identity(_, form) => return form,
            Self::Search(search) => *self = Self::Booking(std::mem::take(search), FormMemory::default()),
            _ => *self = Self::Form(FormMemory::default()),
        }
        self.form_mut()
    }

    pub fn is_booking(&self) -> bool {
        matches!(self, Self::Booking(..))
    }

    /// Leads a search into its form.
    pub fn open_form(&mut self) {
        self.search_mut();
        self.form_mut();
    }

    /// Goes back to the search. A new offer needs a new yes to everything.
    pub fn close_form(&mut self) {
        if let Self::Booking(search, _) = self {
            *self = Self::Search(std::mem::take(search));
        }
    }

    /// Forgets that the caller said yes to a slot's value.
    pub fn forget_assent(&mut self, slot: &str) {
        if let Self::Form(form) | Self::Booking(_, form) | Self::Identity(_, form) = self {
            form.forget(slot);
            form.dictated.retain(|dictated| dictated.slot != slot);
        }
    }
}
