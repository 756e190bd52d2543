//! Fetches one commit of a model from the hub into the cache.

use std::error::Error;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use reqwest::redirect::Policy;
use reqwest::{Client, Method, Response};
use tempfile::NamedTempFile;

use crate::hub::{MAIN_REF, snapshot_at, variable};
use crate::{CONFIG_FILE, FILES};

const HUB: &str = "https://huggingface.co";
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

pub fn fetch(name: &str, model: &Path) -> Result<PathBuf> {
    #[expect(deprecated, reason = "ring is what the server already links, and it builds without CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    // On a thread of its own, since the calling one may belong to another runtime.
    let run = || tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(fetch_files(name, model));
    std::thread::scope(|scope| scope.spawn(run).join()).map_err(|_| "the download broke off")?
}

async fn fetch_files(name: &str, model: &Path) -> Result<PathBuf> {
    tracing::info!(model = name, "downloading the sentence encoder");
    // Only the hub's own answer names the commit, not the one that it redirects to.
    let head = request(Method::HEAD, Policy::none(), name, "main", CONFIG_FILE).await?;
    let commit = head.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|commit| !commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit()));
    let commit = commit.ok_or("the hub names no commit for it; has it been renamed?")?;
    let folder = snapshot_at(model, commit);
    for file in FILES.iter().filter(|file| !folder.join(file).is_file()) {
        let mut response = request(Method::GET, Policy::default(), name, commit, file).await?;
        let path = folder.join(file);
        let mut partial = beside(&path)?;
        while let Some(chunk) = response.chunk().await? {
            partial.write_all(&chunk)?;
        }
        put_in_place(partial, &path)?;
    }
    let path = model.join(MAIN_REF);
    let mut partial = beside(&path)?;
    partial.write_all(commit.as_bytes())?;
    put_in_place(partial, &path)?;
    Ok(folder)
}

async fn request(method: Method, redirects: Policy, name: &str, revision: &str, file: &str) -> Result<Response> {
    let hub = variable("HF_ENDPOINT").unwrap_or_else(|| HUB.to_owned());
    let client = Client::builder().redirect(redirects).connect_timeout(LONGEST_SILENCE).read_timeout(LONGEST_SILENCE);
    let url = format!("{}/{name}/resolve/{revision}/{file}", hub.trim_end_matches('/'));
    let mut request = client.build()?.request(method, url);
    if let Some(token) = variable("HF_TOKEN") {
        request = request.bearer_auth(token);
    }
    let response = request.send().await?;
    match response.status() {
        status if status.as_u16() >= 400 => Err(format!("the hub answered {status} for its {file}").into()),
        _ => Ok(response),
    }
}

/// A file that takes the name `path` only once it is whole.
fn beside(path: &Path) -> Result<NamedTempFile> {
    let folder = path.parent().ok_or("the cache is no folder")?;
    std::fs::create_dir_all(folder)?;
    // Not private, as temporary files are: one user may fetch a model that another serves.
    let create = |path: &Path| std::fs::File::create_new(path);
    Ok(tempfile::Builder::new().make_in(folder, create)?)
}

fn put_in_place(partial: NamedTempFile, path: &Path) -> Result<()> {
    partial.as_file().sync_all()?;
    partial.persist(path)?;
    Ok(())
}
