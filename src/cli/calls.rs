//! The CORPUS argument: a file, a folder, or the URL of a database.

use std::path::Path;

use crate::corpus::{self, Record};
use crate::domain::Domain;

pub type Records = Box<dyn Iterator<Item = anyhow::Result<Record>>>;

/// The calls of a corpus, or a database's calls to `domain`, one at a time.
pub fn calls(corpus: &str, _domain: &Domain) -> anyhow::Result<Records> {
    Ok(Box::new(corpus::read(Path::new(corpus))?.map(|record| Ok(record?))))
}
