//! Finds a model in the cache that Hugging Face's own clients keep.

use std::path::{Path, PathBuf};

use crate::{FILES, ModelError};

/// The file of a model's folder that names its current commit.
pub const MAIN_REF: &str = "refs/main";

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> Option<PathBuf> {
    let under = |name: &str, rest: &str| Some(Path::new(&variable(name)?).join(rest));
    under("HF_HUB_CACHE", "")
        .or_else(|| under("HF_HOME", "hub"))
        .or_else(|| under("XDG_CACHE_HOME", "huggingface/hub"))
        .or_else(|| Some(std::env::home_dir()?.join(".cache/huggingface/hub")))
}

fn is_hub_name(name: &str) -> bool {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.'))
    };
    name.split_once('/').is_some_and(|(owner, model)| is_plain(owner) && is_plain(model))
}

pub fn snapshot_at(model: &Path, commit: &str) -> PathBuf {
    model.join("snapshots").join(commit.trim())
}

/// The folder with the model's files. One that is cached is never fetched again, so it does not change under a bot.
pub fn snapshot(name: &str, local: &Path) -> Result<PathBuf, ModelError> {
    let missing = |why: &str| ModelError(format!("there is no folder {}, and {why}", local.display()));
    if !is_hub_name(name) {
        return Err(missing("a name on the hub looks like \"sentence-transformers/all-MiniLM-L6-v2\""));
    }
    let cache = cache().ok_or_else(|| missing("nowhere to keep models; set HF_HOME"))?;
    let model = cache.join(format!("models--{}", name.replace('/', "--")));
    let cached = std::fs::read_to_string(model.join(MAIN_REF)).map(|commit| snapshot_at(&model, &commit));
    if let Some(folder) = cached.ok().filter(|folder| FILES.iter().all(|file| folder.join(file).is_file())) {
        return Ok(folder);
    }
    let is_on = |value: String| matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on");
    if variable("HF_HUB_OFFLINE").is_some_and(is_on) {
        return Err(missing(&format!("the model is not in {}, and HF_HUB_OFFLINE is set", cache.display())));
    }
    #[cfg(feature = "download")]
    let fetched = crate::download::fetch(name, &model);
    #[cfg(not(feature = "download"))]
    let fetched = Err("this build downloads nothing");
    fetched.map_err(|why| missing(&format!("the model cannot be fetched into {}: {why}", cache.display())))
}
