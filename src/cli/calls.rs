//! The arguments of the commands that listen to recorded calls.

use std::path::Path;

use super::domain::DomainArgs;
use crate::corpus::{self, Record, Source};
use crate::domain::Domain;
use crate::service::transfer::Exporter;
use crate::store::Store;

#[derive(clap::Args)]
pub struct Listener {
    #[command(flatten)]
    pub domain: DomainArgs,
    /// Listen to the understood acts (slu), the recognised words (asr), or both
    #[arg(long, default_value = "slu")]
    pub input: Source,
}

pub type Records = Box<dyn Iterator<Item = anyhow::Result<Record>>>;

/// The calls of a corpus, or a database's calls to `domain`, one at a time.
pub fn calls(corpus: &str, domain: &Domain) -> anyhow::Result<Records> {
    if !Store::is_url(corpus) {
        return Ok(Box::new(corpus::read(Path::new(corpus))?.map(|record| Ok(record?))));
    }
    let runtime = tokio::runtime::Runtime::new()?;
    let mut exporter = Some(Exporter::new(runtime.block_on(Store::open(corpus, false))?, domain));
    let pages = std::iter::from_fn(move || {
        let page = runtime.block_on(exporter.as_mut()?.page()).transpose();
        if !matches!(page, Some(Ok(_))) {
            exporter.iter().for_each(super::export::explain_withheld);
            // A pool lets go of its connections on the runtime.
            runtime.block_on(async { exporter = None });
        }
        page
    });
    Ok(Box::new(pages.flat_map(|page| {
        match page {
            Ok(calls) => calls
                .into_iter()
                .filter(|call| !call.turns.is_empty())
                .map(|call| Ok(Record { place: format!("dialogue {}", call.id), call }))
                .collect(),
            Err(error) => vec![Err(error.into())],
        }
    })))
}
