//! Reads a language's files, one folder laid over another, and says all that a file lacks.

use std::borrow::Cow;
use std::collections::BTreeMap;

use include_dir::Dir;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::{FILES, PROMPTS_FILE, reference};
use crate::domain::{DomainError, Folder, read_toml};

/// The one table of what is said whose keys are each language's own.
const LABELS: &str = "labels";
/// The lists of grammar for which a language may have no use.
const MAY_BE_EMPTY: [&str; 3] = ["subjects", "nouns", "relatives"];

/// The texts of one folder.
pub struct Layer {
    folder: String,
    files: BTreeMap<&'static str, Cow<'static, str>>,
}

impl Layer {
    pub fn bundled(folder: &'static Dir<'static>) -> Self {
        let name = |file: &str| folder.path().join(file);
        let text = |file| Some((file, Cow::Borrowed(folder.get_file(name(file))?.contents_utf8()?)));
        Self { folder: folder.path().display().to_string(), files: FILES.into_iter().filter_map(text).collect() }
    }

    pub fn read(folder: &Folder) -> Result<Self, DomainError> {
        let mut files = BTreeMap::new();
        for file in FILES {
            files.extend(folder.read_if_present(file)?.map(|text| (file, Cow::Owned(text))));
        }
        Ok(Self { folder: folder.to_string(), files })
    }

    pub fn path_of(&self, file: &str) -> String {
        std::path::Path::new(&self.folder).join(file).display().to_string()
    }

    pub fn text(&self, file: &str) -> Option<&str> {
        self.files.get(file).map(|text| &**text)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(file, text)| (*file, &**text))
    }

    pub fn forget(&mut self, file: &str) {
        self.files.remove(file);
    }

    /// Empty if there is no such file.
    fn table(&self, file: &str) -> Result<Table, DomainError> {
        let text = self.text(file).unwrap_or_default();
        read_toml(&self.path_of(file), text)
    }
}

/// Tables are merged key by key. Anything else is replaced.
fn lay_over(under: &mut Table, over: Table) {
    for (key, value) in over {
        match (under.get_mut(&key), value) {
            (Some(Value::Table(under)), Value::Table(over)) => lay_over(under, over),
            (_, value) => drop(under.insert(key, value)),
        }
    }
}

pub fn read<T: DeserializeOwned>(base: Option<&Layer>, top: &Layer, file: &str) -> Result<T, DomainError> {
    let is_bundled = matches!(top.files.get(file), Some(Cow::Borrowed(_)));
    if let Some(Ok(whole)) = top.text(file).filter(|_| is_bundled).map(toml::from_str) {
        return Ok(whole);
    }
    let mut table = base.map_or_else(|| Ok(Table::new()), |base| base.table(file))?;
    lay_over(&mut table, top.table(file)?);
    let model = reference().map_or_else(|| Ok(Table::new()), |reference| reference.table(file))?;
    let mut lacking = Vec::new();
    if file == PROMPTS_FILE {
        lacking = keys_lacking(&table, &model);
        lacking.retain(|key| !key.starts_with(LABELS));
    }
    // Serde stops at the first missing key, so each is borrowed from the model to find the next.
    let outcome = loop {
        let error = match serde_path_to_error::deserialize(table.clone()) {
            Ok(whole) => break Ok(whole),
            Err(error) => error,
        };
        let place = error.path().to_string();
        let message = error.inner().message();
        let missing = message.strip_circumfix("missing field `", '`');
        let Some(key) = missing.map(|key| format!("{place}.{key}").trim_start_matches('.').to_owned()) else {
            break Err(format!("{place}: {message}").trim_start_matches(['.', ':', ' ']).to_owned());
        };
        let is_borrowed = borrow(&mut table, &model, &key).is_some();
        if !lacking.contains(&key) {
            lacking.push(key);
        }
        if !is_borrowed {
            break Err(String::new());
        }
    };
    let outcome = if lacking.is_empty() { outcome } else { Err(format!("it lacks {}", lacking.join(", "))) };
    outcome.map_err(|message| DomainError::in_file(top.path_of(file), message))
}

/// Copies the model's value for a dotted key.
fn borrow(table: &mut Table, model: &Table, key: &str) -> Option<()> {
    match key.split_once('.') {
        Some((first, rest)) => borrow(table.get_mut(first)?.as_table_mut()?, model.get(first)?.as_table()?, rest),
        None => table.insert(key.into(), model.get(key)?.clone()).is_none().then_some(()),
    }
}

/// The dotted keys of `model` for which `table` has nothing.
pub fn keys_lacking(table: &Table, model: &Table) -> Vec<String> {
    let lacking = |(key, value): (&String, &Value)| match (table.get(key), value) {
        (None, _) => vec![key.clone()],
        (Some(Value::Array(own)), _) if own.is_empty() && !MAY_BE_EMPTY.contains(&key.as_str()) => vec![key.clone()],
        (Some(Value::Table(own)), Value::Table(model)) => {
            keys_lacking(own, model).into_iter().map(|inner| format!("{key}.{inner}")).collect()
        }
        _ => Vec::new(),
    };
    model.iter().flat_map(lacking).collect()
}

/// Fails with the names of all the files that neither layer has, if there are any.
pub fn with_missing_files<T>(
    outcome: Result<T, DomainError>,
    base: Option<&Layer>,
    top: &Layer,
) -> Result<T, DomainError> {
    let is_missing = |file: &&str| base.into_iter().chain([top]).all(|layer| layer.text(file).is_none());
    let missing: Vec<&str> = FILES.into_iter().filter(is_missing).collect();
    let advice = match base {
        Some(_) => "what is said is never taken from another language",
        None => "write them, or name a bundled language as the base in language.toml",
    };
    match missing[..] {
        [] => outcome,
        _ => Err(DomainError::in_file(&top.folder, format!("the language lacks {}; {advice}", missing.join(", ")))),
    }
}
