//! Gives every flag of `serve` a variable and a place in the settings file, without naming any twice.

use std::path::Path;

use anyhow::{Context, bail};
use clap::Command;

use super::terminal::read_text;
use crate::domain::DOMAIN_FILE;

/// `--idle-timeout` is also `TURNWISE_IDLE_TIMEOUT`. Values are hidden from the help, since some are secrets.
pub fn with_variables(serve: Command) -> Command {
    serve.mut_args(|arg| {
        let variable = format!("TURNWISE_{}", arg.get_id().as_str().to_uppercase());
        arg.env(variable).hide_env_values(true)
    })
}

/// Makes a file's settings the defaults, so that flags and variables still win. Its paths are relative to itself.
pub fn with_file(mut serve: Command, path: &Path) -> anyhow::Result<Command> {
    let (text, name) = (read_text(path)?, path.display().to_string());
    let settings: std::collections::BTreeMap<toml::Spanned<String>, toml::Value> =
        crate::domain::read_toml(&name, &text)?;
    for (setting, value) in settings {
        let place = crate::domain::DomainError::at_offset(&name, &text, setting.span().start, &setting);
        let id = setting.get_ref().replace('-', "_");
        let known =
            || serve.get_arguments().map(|arg| arg.get_id().as_str()).filter(|id| !matches!(*id, "config" | "help"));
        if !known().any(|known| known == id) {
            bail!("{place}: there is no such setting ({})", crate::domain::suggest(&id, known()));
        }
        let as_flag = |value: &toml::Value| match value.as_str() {
            Some(file) if matches!(id.as_str(), "domains" | "keys_file") => {
                path.with_file_name("").join(file).display().to_string()
            }
            Some(folder) if id == "domain" && path.with_file_name(folder).join(DOMAIN_FILE).exists() => {
                path.with_file_name(folder).display().to_string()
            }
            Some(text) => text.to_owned(),
            None => value.to_string(),
        };
        let values: Vec<String> =
            value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter().map(as_flag).collect();
        // Tried as a flag first, so that a bad value is reported at its line.
        let flags =
            values.iter().filter(|_| !value.is_bool()).map(|value| format!("--{}={value}", id.replace('_', "-")));
        let tried = serve.clone().try_get_matches_from(["serve".to_owned()].into_iter().chain(flags));
        tried
            .map_err(|error| {
                anyhow::anyhow!(
                    "{}",
                    std::error::Error::source(&error).map_or_else(|| error.kind().to_string(), ToString::to_string)
                )
            })
            .context(place)?;
        // DATABASE_URL is a variable too.
        if id != "database" || std::env::var_os("DATABASE_URL").is_none() {
            serve = serve.mut_arg(id, |arg| arg.default_values(values));
        }
    }
    Ok(serve)
}
