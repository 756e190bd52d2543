//! The rest of the `[learning]` table. Each part takes its own settings out, and what none takes is an error.

use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::domain::{Domain, DomainError};

pub struct Options<'a> {
    pub domain: &'a Domain,
    table: toml::Table,
}

impl<'a> Options<'a> {
    pub fn of(domain: &'a Domain) -> Self {
        Self { domain, table: domain.learning.options.clone() }
    }

    pub fn error(&self, setting: &str, reason: impl Display) -> DomainError {
        self.domain.setting_error(setting, format!("[learning] {setting}: {reason}"))
    }

    /// Refuses a setting if it is there.
    pub fn forbid(&self, setting: &str, reason: impl Display) -> Result<(), DomainError> {
        if self.has(setting) { Err(self.error(setting, reason)) } else { Ok(()) }
    }

    pub fn has(&self, setting: &str) -> bool {
        self.table.contains_key(setting)
    }

    /// Takes out the settings of these names.
    pub fn take<T: DeserializeOwned>(&mut self, settings: &[&str]) -> Result<T, DomainError> {
        let part = settings.iter().filter_map(|&setting| self.table.remove_entry(setting)).collect();
        self.read(part)
    }

    /// Takes out all that is left.
    pub fn rest<T: DeserializeOwned>(&mut self) -> Result<T, DomainError> {
        let rest = std::mem::take(&mut self.table);
        self.read(rest)
    }

    fn read<T: DeserializeOwned>(&self, table: toml::Table) -> Result<T, DomainError> {
        serde_path_to_error::deserialize(toml::Value::Table(table))
            .map_err(|error| self.error(&error.path().to_string(), error.inner().message()))
    }
}
